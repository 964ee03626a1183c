//! Video packets to pictures, for browsers that cannot decode the phone's codec.

use std::sync::Arc;

use openh264::formats::YUVSource;
use phonegate_driver::{Codec, MAX_FRAME_BYTES, VideoConfig, VideoPacket};
use phonegate_screen::Size;
use rust_h265::PixelData;
use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

use crate::bitmap::rgb_len;
use crate::quarantine::Quarantine;
use crate::{Bitmap, Error, Result, annex_b, parameters};

static H264: Quarantine = Quarantine::new("H.264");
static HEVC: Quarantine = Quarantine::new("HEVC");

/// Follows a stream through turns and changes of codec. After an error it waits for a key frame.
#[derive(Default)]
pub struct VideoDecoder {
    stream: Option<Stream>,
}

impl VideoDecoder {
    /// The packet's picture, cropped and upright. `None` if it holds none, or while a key frame is awaited.
    pub fn decode(&mut self, packet: &VideoPacket) -> Result<Option<Bitmap>> {
        self.feed(packet, true)
    }

    /// Takes in a packet whose picture will not be shown, which saves converting it.
    pub fn advance(&mut self, packet: &VideoPacket) -> Result<()> {
        self.feed(packet, false).map(drop)
    }

    pub fn wants_key_frame(&self) -> bool {
        self.stream.is_none()
    }

    fn feed(&mut self, packet: &VideoPacket, show: bool) -> Result<Option<Bitmap>> {
        let current = self.stream.take().filter(|stream| stream.config == packet.config);
        if packet.data.len() > MAX_FRAME_BYTES {
            return Err(Error::TooManyBytes);
        }
        let mut stream = match current {
            Some(stream) => stream,
            None if packet.key => Stream::new(&packet.config)?,
            None => return Ok(None),
        };
        let quarantine = match packet.config.codec {
            Codec::H264 => &H264,
            Codec::Hevc => &HEVC,
        };
        let (own_packet, colours) = (packet.clone(), show.then_some(stream.colours));
        let (picture, stream) = quarantine.run(move || {
            let data = annex_b::with_parameter_sets(&own_packet);
            let picture = match &mut stream.decoder {
                Decoder::H264(decoder) => decode_h264(decoder, &data, colours)?,
                Decoder::Hevc(decoder) => decode_hevc(decoder, &data, colours)?,
            };
            Ok((picture, stream))
        })?;
        self.stream = Some(stream);
        picture.map(|picture| picture.framed(packet.config.framing)).transpose()
    }
}

type Colours = (YuvRange, YuvStandardMatrix);

struct Stream {
    config: Arc<VideoConfig>,
    colours: Colours,
    decoder: Decoder,
}

enum Decoder {
    H264(Box<openh264::decoder::Decoder>),
    Hevc(Box<rust_h265::Decoder>),
}

impl Stream {
    fn new(config: &Arc<VideoConfig>) -> Result<Self> {
        let decoder = match config.codec {
            Codec::H264 => Decoder::H264(Box::new(openh264::decoder::Decoder::new().map_err(Error::video)?)),
            Codec::Hevc => Decoder::Hevc(Box::new(rust_h265::Decoder::new())),
        };
        Ok(Self { config: config.clone(), colours: parameters::colours(config), decoder })
    }
}

fn decode_h264(
    decoder: &mut openh264::decoder::Decoder,
    data: &[u8],
    colours: Option<Colours>,
) -> Result<Option<Bitmap>> {
    // OpenH264 takes an empty packet for the end of the stream.
    if data.is_empty() {
        return Ok(None);
    }
    let Some((frame, colours)) = decoder.decode(data).map_err(Error::video)?.zip(colours) else { return Ok(None) };
    let ((width, height), (y_stride, u_stride, v_stride)) = (frame.dimensions(), frame.strides());
    let planes = YuvPlanarImage {
        y_plane: frame.y(),
        y_stride: y_stride as u32,
        u_plane: frame.u(),
        u_stride: u_stride as u32,
        v_plane: frame.v(),
        v_stride: v_stride as u32,
        width: width as u32,
        height: height as u32,
    };
    to_bitmap(&planes, false, colours).map(Some)
}

fn decode_hevc(decoder: &mut rust_h265::Decoder, data: &[u8], colours: Option<Colours>) -> Result<Option<Bitmap>> {
    let mut latest = None;
    for unit in annex_b::units(data).filter_map(rust_h265::parse_nal) {
        latest = decoder.decode_nal(&unit).map_err(Error::video)?.or(latest);
    }
    // A packet is a whole frame, and on a still screen no next one comes to push it out.
    while let Some(frame) = decoder.flush() {
        latest = Some(frame);
    }
    let Some((frame, colours)) = latest.zip(colours) else { return Ok(None) };
    let full_chroma = frame.chroma_format_idc == 3;
    let chroma_stride = if full_chroma { frame.width } else { frame.width.div_ceil(2) };
    let depth = frame.bit_depth;
    let [y, u, v] = [frame.y, frame.u, frame.v].map(|plane| eight_bits(plane, depth));
    let planes = YuvPlanarImage {
        y_plane: y.as_slice(),
        y_stride: frame.width,
        u_plane: u.as_slice(),
        u_stride: chroma_stride,
        v_plane: v.as_slice(),
        v_stride: chroma_stride,
        width: frame.width,
        height: frame.height,
    };
    to_bitmap(&planes, full_chroma, colours).map(Some)
}

fn eight_bits(plane: PixelData, depth: u8) -> Vec<u8> {
    match plane {
        PixelData::U8(samples) => samples,
        PixelData::U16(samples) => samples.iter().map(|&sample| (sample >> (depth.clamp(8, 16) - 8)) as u8).collect(),
    }
}

fn to_bitmap(planes: &YuvPlanarImage<'_, u8>, full_chroma: bool, (range, matrix): Colours) -> Result<Bitmap> {
    let size = Size::new(planes.width, planes.height);
    let mut rgb = vec![0u8; rgb_len(size)?];
    let converted = if full_chroma {
        yuv::yuv444_to_rgb(planes, &mut rgb, size.width * 3, range, matrix)
    } else {
        yuv::yuv420_to_rgb(planes, &mut rgb, size.width * 3, range, matrix)
    };
    converted.map_err(Error::video)?;
    Bitmap::from_rgb(size, rgb)
}
