//! FFmpeg as the other end: it makes streams for us, and reads what we wrote.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use phonegate_driver::{Codec, VideoConfig, VideoPacket};
use phonegate_media::annex_b::{self, Frame, UnitKind};
use phonegate_screen::Size;
use tokio::time::Instant;

use crate::ms;

pub const SIZE: Size = Size::new(180, 320);
pub const FRAME_BYTES: usize = 180 * 320 * 3;
pub const FRAMES: usize = 20;

pub fn is_missing() -> bool {
    let missing = ["ffmpeg", "ffprobe"].iter().any(|program| Command::new(program).arg("-version").output().is_err());
    if missing {
        assert!(std::env::var_os("CI").is_none(), "CI needs ffmpeg and ffprobe");
        eprintln!("skipped: ffmpeg and ffprobe are not installed");
    }
    missing
}

/// Fails on any complaint, also one that the program carries on from.
fn run(program: &str, input: Option<&Path>, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.args(["-v", "error"]);
    if let Some(input) = input {
        command.arg("-i").arg(input);
    }
    let output = command.args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn probe(file: &Path, entries: &str) -> Vec<String> {
    let output = run("ffprobe", Some(file), &format!("-show_entries {entries} -of csv=p=0"));
    String::from_utf8(output).unwrap().split_whitespace().map(str::to_owned).collect()
}

/// Each value that the video's headers give to this field of the standard.
pub fn header_values(file: &Path, field: &str) -> Vec<String> {
    let arguments = "-c copy -bsf:v trace_headers -f null -".split(' ');
    let log = Command::new("ffmpeg").arg("-i").arg(file).args(arguments).output().unwrap().stderr;
    let log = String::from_utf8(log).unwrap();
    log.lines().filter(|line| line.contains(field)).filter_map(|line| Some(line.rsplit_once(" = ")?.1.into())).collect()
}

/// Every frame of a file as RGB, one after another.
pub fn frames(file: &Path) -> Vec<u8> {
    run("ffmpeg", Some(file), "-fps_mode passthrough -enc_time_base 1/1000 -f rawvideo -pix_fmt rgb24 -")
}

/// A moving picture with a key frame every ten frames, as Annex B.
pub fn stream(codec: Codec) -> Vec<u8> {
    let encoder = match codec {
        Codec::H264 => "libx264 -profile:v high -level 3.1 -x264-params aud=1:keyint=10:scenecut=0:bframes=0 -f h264",
        Codec::Hevc => "libx265 -x265-params log-level=none:aud=1:keyint=10:scenecut=0:bframes=0:open-gop=0 -f hevc",
    };
    let source = format!("-f lavfi -i testsrc=size=180x320:rate=10 -frames:v {FRAMES}");
    run("ffmpeg", None, &format!("{source} -pix_fmt yuv420p -colorspace bt709 -c:v {encoder} -"))
}

/// The stream as a phone would deliver it, at ten frames a second.
pub fn packets(codec: Codec, stream: &[u8], start: Instant) -> Vec<VideoPacket> {
    let units: Vec<&[u8]> = annex_b::units(stream).collect();
    let frames: Vec<Frame> = units
        .split(|unit| UnitKind::of(codec, unit) == UnitKind::Delimiter)
        .map(|units| Frame::from_units(codec, units.iter().copied()))
        .collect();
    let parameter_sets = frames.iter().map(|frame| &frame.parameter_sets).find(|sets| !sets.is_empty()).unwrap();
    let config = Arc::new(VideoConfig {
        codec,
        size: SIZE,
        parameter_sets: parameter_sets.clone().into(),
        framing: Default::default(),
    });
    let packets: Vec<VideoPacket> = frames
        .into_iter()
        .filter(|frame| !frame.data.is_empty())
        .zip((0..).map(|number| ms(number * 100)))
        .map(|(frame, pts)| VideoPacket {
            config: config.clone(),
            key: frame.key,
            pts,
            received: start + pts,
            data: frame.data.into(),
        })
        .collect();
    assert_eq!(packets.len(), FRAMES);
    packets
}
