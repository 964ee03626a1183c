use std::fs;

use bytes::Bytes;
use phonegate_driver::{Codec, VideoConfig, VideoPacket};
use phonegate_media::{VideoDecoder, VideoEncoder, codec_string};
use phonegate_screen::Size;
use tokio::time::Instant;

use crate::{difference, ffmpeg, plain};

#[test]
fn both_codecs_decode_at_once_to_what_ffmpeg_sees() {
    if ffmpeg::is_missing() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut decoder = VideoDecoder::default();
    for (codec, name) in [(Codec::H264, "clip.h264"), (Codec::Hevc, "clip.hevc")] {
        let stream = ffmpeg::stream(codec);
        let file = folder.path().join(name);
        fs::write(&file, &stream).unwrap();
        let expected = ffmpeg::frames(&file);
        for (number, packet) in ffmpeg::packets(codec, &stream, Instant::now()).iter().enumerate() {
            if number % 3 == 1 {
                decoder.advance(packet).unwrap();
                continue;
            }
            let picture = decoder.decode(packet).unwrap().unwrap();
            let expected = expected.chunks(ffmpeg::FRAME_BYTES).nth(number).unwrap();
            let off = difference(picture.rgb(), expected);
            assert!(off < 2.5, "{name}, frame {number}: {off}");
        }
    }
}

#[test]
fn codec_strings_give_the_profile_and_level() {
    if ffmpeg::is_missing() {
        return;
    }
    for (codec, expected) in [(Codec::H264, "avc1.64001F"), (Codec::Hevc, "hvc1.1.6.L60.90")] {
        let packets = ffmpeg::packets(codec, &ffmpeg::stream(codec), Instant::now());
        let config = &packets[0].config;
        assert_eq!(codec_string(config).unwrap(), expected);
        for length in 0..config.parameter_sets.len() / 2 {
            let cut = VideoConfig { parameter_sets: config.parameter_sets.slice(..length), ..(**config).clone() };
            assert!(codec_string(&cut).is_err());
        }
    }
}

#[test]
fn pictures_keep_their_colours_through_encoding_and_turns() {
    let (mut encoder, mut decoder) = (VideoEncoder::default(), VideoDecoder::default());
    let steps = [
        (Size::new(91, 161), Size::new(90, 160), [220, 30, 30]),
        (Size::new(91, 161), Size::new(90, 160), [30, 200, 60]),
        (Size::new(160, 90), Size::new(160, 90), [40, 60, 230]),
        (Size::new(1, 1), Size::new(16, 16), [128, 128, 128]),
    ];
    for (size, encoded_size, colour) in steps {
        let packet = encoder.encode(&plain(size, colour), Instant::now(), false).unwrap().unwrap();
        let picture = decoder.decode(&packet).unwrap().unwrap();
        assert_eq!((packet.config.size, picture.size()), (encoded_size, encoded_size));
        assert!(difference(picture.rgb(), plain(encoded_size, colour).rgb()) < 6.0, "{colour:?}");
    }
}

#[test]
fn a_still_picture_is_skipped_unless_a_key_frame_is_wanted() {
    let mut encoder = VideoEncoder::default();
    let picture = plain(Size::new(64, 64), [9, 99, 199]);
    let first = encoder.encode(&picture, Instant::now(), false).unwrap().unwrap();
    assert!(encoder.encode(&picture, Instant::now(), false).unwrap().is_none());
    let again = encoder.encode(&picture, Instant::now(), true).unwrap().unwrap();
    assert!(first.key && again.key);
    assert_eq!(first.config, again.config);
}

#[test]
fn a_decoder_waits_for_a_key_frame_and_outlives_a_damaged_packet() {
    let picture = plain(Size::new(64, 64), [9, 99, 199]);
    let key = VideoEncoder::default().encode(&picture, Instant::now(), true).unwrap().unwrap();
    let damaged = VideoPacket { key: false, data: Bytes::from_static(b"\0\0\x01\x41\0\x01\x02\x03"), ..key.clone() };
    let mut decoder = VideoDecoder::default();
    assert!(decoder.decode(&damaged).unwrap().is_none());
    assert!(decoder.wants_key_frame());
    assert!(decoder.decode(&key).unwrap().is_some());
    assert!(!matches!(decoder.decode(&damaged), Ok(Some(_))));
    assert!(decoder.decode(&key).unwrap().is_some());
}

#[test]
fn damaged_hevc_gives_errors_and_the_next_key_frame_a_picture() {
    if ffmpeg::is_missing() {
        return;
    }
    let packets = ffmpeg::packets(Codec::Hevc, &ffmpeg::stream(Codec::Hevc), Instant::now());
    let mut decoder = VideoDecoder::default();
    let clean = decoder.decode(&packets[0]).unwrap().unwrap();
    let mut errors = 0;
    for bit in 0..96 {
        for packet in &packets[..2] {
            let mut data = packet.data.to_vec();
            data[4 + bit / 8] ^= 1 << (bit % 8);
            errors += usize::from(decoder.decode(&VideoPacket { data: data.into(), ..packet.clone() }).is_err());
        }
        assert_eq!(decoder.decode(&packets[0]).unwrap().as_ref(), Some(&clean), "after bit {bit}");
    }
    assert!(errors > 0);
}
