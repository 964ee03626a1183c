//! Pictures, video packets and recordings. Outside [`LivePicture`], every call blocks and none reads a clock.
//!
//! A task's video goes from the phone through a [`Gate`], which lets out only what reads of the
//! screen have cleared, to a [`Recorder`]. Video is taken to have no reordered frames, as a live
//! stream from a phone has none.

pub mod annex_b;
mod bitmap;
mod decode;
mod encode;
mod error;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod gate;
mod live;
mod parameters;
mod quarantine;
mod recording;

pub use bitmap::{Bitmap, MAX_PIXELS, MAX_SIDE};
pub use decode::VideoDecoder;
pub use encode::VideoEncoder;
pub use error::{Error, Result};
pub use gate::{GapReason, Gate, GateLimits, Passed};
pub use live::{Camera, Lens, LivePicture, Shot, Watch};
pub use parameters::{codec_string, picture_size};
pub use recording::{Gap, INDEX_FILE, Part, Position, Recorder, Recording};
