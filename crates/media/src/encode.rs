//! Pictures to H.264, so that a phone that gives only pictures can be mirrored and recorded.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use openh264::OpenH264API;
use openh264::encoder::{
    BitRate, Encoder, EncoderConfig, FrameRate, MatrixCoefficients, RateControlMode, UsageType, VuiConfig,
};
use openh264::formats::{RgbSliceU8, YUVBuffer};
use phonegate_driver::{Codec, VideoConfig, VideoPacket};
use phonegate_screen::Size;
use tokio::time::Instant;

use crate::annex_b::{self, Frame};
use crate::{Bitmap, Error, Result};

/// OpenH264's limits.
const MIN_SIDE: u32 = 16;
const MAX_SHORT_SIDE: f64 = 2160.0;
const MAX_LONG_SIDE: f64 = 3840.0;

/// Starts again with a key frame whenever the pictures change size, and after a rest or an error.
#[derive(Default)]
pub struct VideoEncoder {
    stream: Option<Stream>,
    began: Option<Instant>,
    hasher: RandomState,
    /// The hash of the last picture.
    last: Option<u64>,
    /// Whether the last frame was the first that its stream made.
    last_was_first: bool,
}

struct Stream {
    encoder: Encoder,
    size: Size,
    config: Option<Arc<VideoConfig>>,
}

impl VideoEncoder {
    /// A screen that has been still for this long mostly stays so until the next step.
    pub const REST_AFTER: Duration = Duration::from_secs(1);

    /// `None` if the picture is the same as the last one, and no key frame is asked for.
    pub fn encode(&mut self, picture: &Bitmap, taken: Instant, key: bool) -> Result<Option<VideoPacket>> {
        let hash = self.hasher.hash_one(picture);
        if !key && self.last == Some(hash) {
            return Ok(None);
        }
        self.last = None;
        let planes = planes(picture)?;
        let mut stream = match self.stream.take().filter(|stream| stream.size == picture.size()) {
            Some(stream) => stream,
            None => Stream::new(picture.size())?,
        };
        let is_new = stream.config.is_none();
        // Two key frames in a row must differ in `idr_pic_id`, which every stream counts from the same start.
        if is_new && self.last_was_first {
            stream.encode(&planes, true)?;
        }
        let is_first = stream.config.is_none();
        let (config, frame) = stream.encode(&planes, key || is_new)?;
        (self.stream, self.last, self.last_was_first) = (Some(stream), Some(hash), is_first);
        let pts = taken.saturating_duration_since(*self.began.get_or_insert(taken));
        Ok(Some(VideoPacket { config, key: frame.key, pts, received: taken, data: frame.data.into() }))
    }

    /// Gives back the encoder's memory, some 24 bytes for each pixel. The video goes on with a key frame.
    pub fn rest(&mut self) {
        self.stream = None;
    }
}

impl Stream {
    fn new(size: Size) -> Result<Self> {
        // Pictures come seldom and unevenly, so quality is held constant and none is skipped.
        // The frame rate and bit rate only choose the level.
        let settings = EncoderConfig::new()
            .usage_type(UsageType::ScreenContentRealTime)
            .rate_control_mode(RateControlMode::Off)
            .skip_frames(false)
            .max_frame_rate(FrameRate::from_hz(30.0))
            .bitrate(BitRate::from_bps(8_000_000))
            .adaptive_quantization(false)
            .background_detection(false)
            .num_threads(1)
            // `YUVBuffer` converts with the BT.601 matrix.
            .vui(VuiConfig::bt709().matrix_coefficients(MatrixCoefficients::Smpte170M));
        let encoder = Encoder::with_api_config(OpenH264API::from_source(), settings).map_err(Error::video)?;
        Ok(Self { encoder, size, config: None })
    }

    fn encode(&mut self, planes: &YUVBuffer, key: bool) -> Result<(Arc<VideoConfig>, Frame)> {
        if key && self.config.is_some() {
            self.encoder.force_intra_frame();
        }
        let encoded = self.encoder.encode(planes).map_err(Error::video)?.to_vec();
        let mut frame = Frame::from_units(Codec::H264, annex_b::units(&encoded));
        if !frame.parameter_sets.is_empty() {
            let (size, parameter_sets) = (encodable(self.size), mem::take(&mut frame.parameter_sets).into());
            self.config =
                Some(Arc::new(VideoConfig { codec: Codec::H264, size, parameter_sets, framing: Default::default() }));
        }
        match self.config.clone() {
            Some(config) if !frame.data.is_empty() => Ok((config, frame)),
            _ => Err(Error::video("the encoder gave no frame")),
        }
    }
}

fn planes(picture: &Bitmap) -> Result<YUVBuffer> {
    let size = encodable(picture.size());
    let fitted = if size == picture.size() { Cow::Borrowed(picture) } else { Cow::Owned(picture.scaled(size)?) };
    Ok(YUVBuffer::from_rgb8_source(RgbSliceU8::new(fitted.rgb(), (size.width as usize, size.height as usize))))
}

/// The nearest size that the encoder takes: within its limits, with even sides.
fn encodable(size: Size) -> Size {
    let (short, long) = (f64::from(size.width.min(size.height)), f64::from(size.width.max(size.height)));
    let scale = (MAX_SHORT_SIDE / short).min(MAX_LONG_SIDE / long).min(1.0);
    let fit = |side: u32| ((f64::from(side) * scale) as u32 & !1).max(MIN_SIDE);
    Size::new(fit(size.width), fit(size.height))
}
