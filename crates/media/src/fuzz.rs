//! Feeds arbitrary bytes to the readers of video streams and recordings. The decoders are libraries, and are left out.

use std::io::Cursor;
use std::path::Path;

use bytes::Bytes;
use jiff::Timestamp;
use phonegate_driver::{Codec, Framing, VideoConfig};
use phonegate_screen::Size;

use crate::annex_b::{Frame, units};
use crate::recording::{mp4, part};
use crate::{Bitmap, Recording, codec_string, parameters, picture_size};

type Target = (&'static str, fn(&[u8]));

pub const TARGETS: &[Target] = &[("media", media)];

fn media(bytes: &[u8]) {
    stream(Codec::H264, bytes);
    stream(Codec::Hevc, bytes);
    let _ = Bitmap::size_of(bytes);
    assert!(part::whole_fragments(&mut Cursor::new(bytes)).is_ok_and(|(whole, _)| whole <= bytes.len() as u64));
    if let Ok(Some(recording)) = Recording::parse(Path::new(""), bytes) {
        for moment in [Timestamp::MIN, Timestamp::UNIX_EPOCH, Timestamp::MAX] {
            assert!(recording.locate(moment).is_some_and(|position| position.part < recording.parts.len()));
        }
    }
}

fn stream(codec: Codec, bytes: &[u8]) {
    let frame = Frame::from_units(codec, units(bytes));
    assert_eq!(Frame::from_units(codec, units(&[&frame.parameter_sets[..], &frame.data].concat())), frame);
    let parameter_sets = Bytes::from(frame.parameter_sets);
    let size = picture_size(codec, &parameter_sets).unwrap_or(Size::new(16, 16));
    let config = VideoConfig { codec, size, parameter_sets, framing: Framing::default() };
    parameters::colours(&config);
    let _ = codec_string(&config);
    if let Ok(header) = mp4::file_header(&config) {
        assert_eq!(part::whole_fragments(&mut Cursor::new(&header)).ok(), Some((header.len() as u64, 0)));
    }
}
