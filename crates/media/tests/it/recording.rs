use std::fs;
use std::path::Path;

use jiff::Timestamp;
use phonegate_driver::{Codec, VideoPacket};
use phonegate_media::{
    Error, GapReason, Gate, GateLimits, INDEX_FILE, Passed, Position, Recorder, Recording, VideoDecoder, VideoEncoder,
};
use phonegate_screen::Size;
use tokio::time::Instant;

use crate::{difference, ffmpeg, ms, plain};

fn wall(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(1_800_000_000_000 + millis).unwrap()
}

/// In batches of three, so that fragments of one, two and three frames occur.
fn record(folder: &Path, start: Instant, packets: &[VideoPacket]) -> Recorder {
    let mut recorder = Recorder::new(folder, start, wall(0));
    for batch in packets.chunks(3) {
        recorder.write(batch.iter().cloned().map(Passed::Packet)).unwrap();
    }
    recorder
}

#[test]
fn ffmpeg_reads_back_every_frame_at_its_time() {
    if ffmpeg::is_missing() {
        return;
    }
    for (codec, name) in [(Codec::H264, "h264"), (Codec::Hevc, "hevc")] {
        let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
        let stream = ffmpeg::stream(codec);
        let mut packets = ffmpeg::packets(codec, &stream, start);
        // The screen is still for a minute, and the phone's clock then starts again.
        for packet in &mut packets[10..] {
            packet.received += ms(60_000);
            packet.pts -= ms(1000);
        }
        let recording = record(folder.path(), start, &packets).finish(start + ms(70_000)).unwrap().unwrap();
        assert_eq!(recording.parts.len(), 1);

        let file = folder.path().join(&recording.parts[0].file);
        assert_eq!(ffmpeg::probe(&file, "stream=codec_name,width,height"), [format!("{name},180,320")]);
        assert_eq!(ffmpeg::probe(&file, "format=duration"), ["70.000000"]);
        let listed = ffmpeg::probe(&file, "packet=pts,flags");
        assert_eq!(listed.len(), packets.len());
        for (line, packet) in listed.iter().zip(&packets) {
            let expected = format!("{},{}", (packet.received - start).as_millis(), if packet.key { 'K' } else { '_' });
            assert!(line.starts_with(&expected), "{line} for {expected}");
        }
        let source = folder.path().join(format!("source.{name}"));
        fs::write(&source, &stream).unwrap();
        assert!(ffmpeg::frames(&file) == ffmpeg::frames(&source));
    }
}

#[test]
fn a_recording_cut_off_by_a_crash_plays_and_is_repaired() {
    if ffmpeg::is_missing() {
        return;
    }
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    let packets = ffmpeg::packets(Codec::H264, &ffmpeg::stream(Codec::H264), start);
    drop(record(folder.path(), start, &packets));
    let file = folder.path().join("video-1.mp4");
    assert_eq!(ffmpeg::frames(&file).len(), ffmpeg::FRAMES * ffmpeg::FRAME_BYTES);

    let (bytes, index) = (fs::read(&file).unwrap(), fs::read(folder.path().join(INDEX_FILE)).unwrap());
    let fragment = bytes.windows(4).rposition(|kind| kind == b"moof").unwrap() - 4;
    for length in [fragment + 3, fragment + 40, bytes.len() - 1] {
        fs::write(&file, &bytes[..length]).unwrap();
        fs::write(folder.path().join(INDEX_FILE), &index).unwrap();
        let recording = Recording::repair(folder.path()).unwrap().unwrap();
        assert_eq!(recording.parts[0].duration_ms, Some(1800));
        assert_eq!(ffmpeg::frames(&file).len(), 18 * ffmpeg::FRAME_BYTES);
        assert_eq!(Recording::open(folder.path()).unwrap(), Some(recording));
    }
}

#[test]
fn a_moment_maps_to_its_part_across_turns_and_gaps() {
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    let mut encoder = VideoEncoder::default();
    let mut frame = |width: u32, height: u32, at: u64| {
        let picture = plain(Size::new(width, height), [200; 3]);
        Passed::Packet(encoder.encode(&picture, start + ms(at), true).unwrap().unwrap())
    };
    let gap = Passed::Gap { from: start + ms(2000), reason: GapReason::Takeover };
    let mut recorder = Recorder::new(folder.path(), start, wall(0));
    recorder.write([frame(48, 96, 1000), gap, frame(48, 96, 5000), frame(96, 48, 6000)]).unwrap();
    recorder.finish(start + ms(8000)).unwrap();

    let recording = Recording::open(folder.path()).unwrap().unwrap();
    let parts: Vec<_> = recording.parts.iter().map(|part| (part.size.width, part.duration_ms)).collect();
    assert_eq!(parts, [(48, Some(5000)), (96, Some(2000))]);
    let places = [
        (0, 0, 0, None),
        (3000, 0, 2000, Some(GapReason::Takeover)),
        (5500, 0, 4500, None),
        (6500, 1, 500, None),
        (99_000, 1, 2000, None),
    ];
    for (at, part, offset_ms, gap) in places {
        assert_eq!(recording.locate(wall(at)), Some(Position { part, offset_ms, gap }));
    }
}

#[test]
fn an_encoder_that_rests_goes_on_in_the_same_file() {
    if ffmpeg::is_missing() {
        return;
    }
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    let (mut encoder, mut recorder) = (VideoEncoder::default(), Recorder::new(folder.path(), start, wall(0)));
    let pictures = [30, 90, 150, 210].map(|grey| plain(Size::new(32, 32), [grey; 3]));
    for (at, picture) in (0..).step_by(3000).zip(&pictures) {
        recorder.write(encoder.encode(picture, start + ms(at), false).unwrap().map(Passed::Packet)).unwrap();
        encoder.rest();
        assert!(encoder.encode(picture, start + ms(at + 1), false).unwrap().is_none());
    }
    assert_eq!(recorder.finish(start + ms(10_000)).unwrap().unwrap().parts.len(), 1);

    let file = folder.path().join("video-1.mp4");
    assert_eq!(ffmpeg::probe(&file, "packet=pts_time"), ["0.000000", "3.000000", "6.000000", "9.000000"]);
    let expected: Vec<u8> = pictures.iter().flat_map(|picture| picture.rgb()).copied().collect();
    assert!(difference(&ffmpeg::frames(&file), &expected) < 6.0);
    let ids = ffmpeg::header_values(&file, "idr_pic_id");
    assert!(ids.len() == 4 && ids.windows(2).all(|pair| pair[0] != pair[1]), "{ids:?}");
}

#[test]
fn no_frame_of_the_file_shows_a_private_screen() {
    if ffmpeg::is_missing() {
        return;
    }
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    let (mut encoder, mut gate) = (VideoEncoder::default(), Gate::new(GateLimits::default(), start));
    let mut recorder = Recorder::new(folder.path(), start, wall(0));
    for at in (0..9000).step_by(100) {
        let now = start + ms(at);
        // The red screen is drawn for longer than reads can see it.
        let red = if (3800..5300).contains(&at) { 255 } else { 0 };
        let picture = plain(Size::new(32, 32), [red, (at / 50) as u8, 0]);
        gate.push(encoder.encode(&picture, now, gate.wants_key_frame(now)).unwrap().unwrap());
        if (4100..5000).contains(&at) {
            gate.read_private(now);
        } else {
            gate.read_clear(now, now);
        }
        recorder.write(gate.take()).unwrap();
    }
    recorder.write(gate.finish(start + ms(9000))).unwrap();
    let recording = recorder.finish(start + ms(9000)).unwrap().unwrap();
    let reasons: Vec<GapReason> = recording.gaps.iter().map(|gap| gap.reason).collect();
    assert_eq!(reasons, [GapReason::Private, GapReason::Unconfirmed]);

    let pixels = ffmpeg::frames(&folder.path().join("video-1.mp4"));
    assert_eq!(pixels.len() / (32 * 32 * 3), 61);
    assert!(pixels.chunks(3).all(|pixel| pixel[0] < 60));
}

#[test]
fn a_task_without_video_leaves_no_files() {
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    assert_eq!(Recorder::new(folder.path(), start, wall(0)).finish(start).unwrap(), None);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    assert_eq!(Recording::open(folder.path()).unwrap(), None);
}

#[test]
fn version_1_of_the_index_opens_and_bad_ones_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let open = |index: &str| {
        fs::write(folder.path().join(INDEX_FILE), index).unwrap();
        Recording::open(folder.path())
    };
    let index = r#"{"version": 1, "parts": [{"file": "video-1.mp4", "codec": "avc1.42C01F",
        "size": {"width": 48, "height": 96}, "started_at": "2026-01-01T00:00:00Z", "duration_ms": 5000}],
        "gaps": [{"from": "2026-01-01T00:00:02Z", "to": null, "reason": "private"}]}"#;
    let position = open(index).unwrap().unwrap().locate("2026-01-01T00:00:03Z".parse().unwrap());
    assert_eq!(position, Some(Position { part: 0, offset_ms: 3000, gap: Some(GapReason::Private) }));
    assert!(matches!(open(&index.replace("video-1", "../other")), Err(Error::DamagedIndex { .. })));
    assert!(matches!(open(&index[..50]), Err(Error::DamagedIndex { .. })));
    assert!(matches!(open(r#"{"version": 2}"#), Err(Error::NewerIndex { found: 2, .. })));
}

#[test]
fn a_turned_video_is_upright_in_ffmpeg_as_in_our_decoder() {
    if ffmpeg::is_missing() {
        return;
    }
    let stream = ffmpeg::stream(Codec::H264);
    for turns in 1..4 {
        let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
        let mut first = ffmpeg::packets(Codec::H264, &stream, start).remove(0);
        std::sync::Arc::make_mut(&mut first.config).framing.turns = turns;
        let recording = record(folder.path(), start, &[first.clone()]).finish(start + ms(100)).unwrap().unwrap();
        let theirs = ffmpeg::frames(&folder.path().join(&recording.parts[0].file));
        let ours = VideoDecoder::default().decode(&first).unwrap().unwrap();
        assert!(crate::difference(ours.rgb(), &theirs) < 4.0, "{turns} turns");

        std::sync::Arc::make_mut(&mut first.config).framing.visible = Some(Size::new(170, 170));
        assert_eq!(VideoDecoder::default().decode(&first).unwrap().unwrap().size(), Size::new(170, 170));
    }
}
