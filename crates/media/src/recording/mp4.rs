//! The boxes of a fragmented MP4 with one video track, timed in milliseconds.

use mp4_atom::{
    Atom, Avc1, Decode, Dinf, Dref, DrefEntry, Encode, FixedPoint, FourCC, Ftyp, Hdlr, Header, Hvc1, Matrix, Mdhd,
    Mdia, Mfhd, Minf, Moof, Moov, Mvex, Mvhd, Stbl, Stco, Stsd, Tfdt, Tfhd, Tkhd, Traf, Trak, Trex, Trun, TrunEntry,
    Url, Visual, Vmhd,
};
use phonegate_driver::{Codec, VideoConfig};

use crate::bitmap::rgb_len;
use crate::{Error, Result, parameters};

const TRACK: u32 = 1;
const TIMESCALE: u32 = 1000;
/// Sample flags: depends on no other sample; depends on others and is no sync sample.
const KEY_FRAME: u32 = 0x0200_0000;
const OTHER_FRAME: u32 = 0x0101_0000;
pub(super) const BOX_HEADER_BYTES: usize = 8;

/// Has players turn the picture clockwise, and move it back into view. The numbers are 16.16 fixed point.
fn turning(turns: u8, width: u16, height: u16) -> Matrix {
    let (width, height) = (i32::from(width), i32::from(height));
    let (cos, sin, x, y) = match turns % 4 {
        1 => (0, 1, height, 0),
        2 => (-1, 0, width, height),
        3 => (0, -1, 0, width),
        _ => (1, 0, 0, 0),
    };
    let [a, b, c, d, x, y] = [cos, sin, -sin, cos, x, y].map(|whole: i32| whole << 16);
    Matrix { a, b, c, d, x, y, ..Matrix::default() }
}

pub(super) struct Sample {
    pub at_ms: u64,
    pub bytes: u32,
    pub key: bool,
}

pub(crate) fn file_header(config: &VideoConfig) -> Result<Vec<u8>> {
    rgb_len(config.size)?;
    let (width, height) = (config.size.width as u16, config.size.height as u16);
    let visual = Visual { data_reference_index: 1, width, height, ..Visual::default() };
    let entry = match config.codec {
        Codec::H264 => mp4_atom::Codec::Avc1(Avc1 { visual, avcc: parameters::avc_record(config)?, ..Avc1::default() }),
        Codec::Hevc => {
            mp4_atom::Codec::Hvc1(Hvc1 { visual, hvcc: parameters::hevc_record(config)?, ..Hvc1::default() })
        }
    };
    let minf = Minf {
        vmhd: Some(Vmhd::default()),
        dinf: Dinf { dref: Dref { entries: vec![DrefEntry::Url(Url::default())] } },
        stbl: Stbl { stsd: Stsd { codecs: vec![entry] }, stco: Some(Stco::default()), ..Stbl::default() },
        ..Minf::default()
    };
    let mdia = Mdia {
        mdhd: Mdhd { timescale: TIMESCALE, language: "und".into(), ..Mdhd::default() },
        hdlr: Hdlr { handler: FourCC::from(b"vide"), name: "Screen".into() },
        minf,
    };
    let tkhd = Tkhd {
        track_id: TRACK,
        enabled: true,
        in_movie: true,
        width: FixedPoint::new(width, 0),
        height: FixedPoint::new(height, 0),
        matrix: turning(config.framing.turns, width, height),
        ..Tkhd::default()
    };
    let trex = Trex { track_id: TRACK, default_sample_description_index: 1, ..Trex::default() };
    let moov = Moov {
        mvhd: Mvhd { timescale: TIMESCALE, rate: FixedPoint::new(1, 0), next_track_id: TRACK + 1, ..Mvhd::default() },
        mvex: Some(Mvex { mehd: None, trex: vec![trex] }),
        trak: vec![Trak { tkhd, mdia, ..Trak::default() }],
        ..Moov::default()
    };
    let compatible_brands = [b"iso5", b"iso6", b"mp41"].map(FourCC::from).to_vec();
    let ftyp = Ftyp { major_brand: FourCC::from(b"iso5"), minor_version: 0, compatible_brands };
    Ok([encoded(&ftyp)?, encoded(&moov)?].concat())
}

/// All of a fragment that comes before its samples' data. Each sample lasts until the next.
pub(super) fn fragment_header(sequence_number: u32, samples: &[Sample], end_ms: u64) -> Result<Vec<u8>> {
    let ends = samples.iter().skip(1).map(|next| next.at_ms).chain([end_ms]);
    let entries: Vec<TrunEntry> = samples
        .iter()
        .zip(ends)
        .map(|(sample, end)| TrunEntry {
            duration: Some(duration(sample.at_ms, end)),
            size: Some(sample.bytes),
            flags: Some(if sample.key { KEY_FRAME } else { OTHER_FRAME }),
            cts: None,
        })
        .collect();
    let moof = |data_offset: i32| Moof {
        mfhd: Mfhd { sequence_number },
        traf: vec![Traf {
            tfhd: Tfhd { track_id: TRACK, default_base_is_moof: true, ..Tfhd::default() },
            tfdt: Some(Tfdt { base_media_decode_time: samples.first().map_or(0, |first| first.at_ms) }),
            trun: vec![Trun { data_offset: Some(data_offset), samples: entries.clone().into() }],
            ..Traf::default()
        }],
    };
    let data_offset = encoded(&moof(0))?.len() + BOX_HEADER_BYTES;
    let mut header = encoded(&moof(i32::try_from(data_offset).map_err(Error::video)?))?;
    let mdat_bytes = samples.iter().map(|sample| u64::from(sample.bytes)).sum::<u64>() + BOX_HEADER_BYTES as u64;
    header.extend_from_slice(&u32::try_from(mdat_bytes).map_err(Error::video)?.to_be_bytes());
    header.extend_from_slice(b"mdat");
    Ok(header)
}

/// How far from the end of a fragment's header its last sample's duration is. After it come that
/// sample's size and flags, then `mdat`'s header; but a lone sample has its flags in front.
pub(super) fn last_duration_from_end(samples: usize) -> u64 {
    BOX_HEADER_BYTES as u64 + if samples == 1 { 8 } else { 12 }
}

/// The time at which a fragment ends, from its whole `moof` box.
pub(super) fn fragment_end_ms(moof: &[u8]) -> Option<u64> {
    // `Moof::decode` would bring the readers of every kind of box into the program.
    let traf = body_of::<Traf>(body_of::<Moof>(moof)?)?;
    let start = Tfdt::decode_body(&mut body_of::<Tfdt>(traf)?).ok()?.base_media_decode_time;
    let samples = Trun::decode_body(&mut body_of::<Trun>(traf)?).ok()?.samples;
    start.checked_add(samples.iter().map_while(|sample| sample.duration).map(u64::from).sum())
}

/// What is inside the first box of a kind among `boxes`.
fn body_of<Kind: Atom>(mut boxes: &[u8]) -> Option<&[u8]> {
    loop {
        let header = Header::decode(&mut boxes).ok()?;
        let (body, rest) = boxes.split_at_checked(header.size?)?;
        if header.kind == Kind::KIND {
            return Some(body);
        }
        boxes = rest;
    }
}

pub(super) fn duration(from_ms: u64, to_ms: u64) -> u32 {
    u32::try_from(to_ms.saturating_sub(from_ms)).unwrap_or(u32::MAX)
}

fn encoded(atom: &impl Encode) -> Result<Vec<u8>> {
    let mut bytes: Vec<u8> = Vec::new();
    atom.encode(&mut bytes).map_err(Error::video)?;
    Ok(bytes)
}
