use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use phonegate_driver::MAX_FRAME_BYTES;
use phonegate_screen::Size;

use crate::{MAX_PIXELS, MAX_SIDE};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a picture or video frame is over the limit of {} MiB", MAX_FRAME_BYTES / (1 << 20))]
    TooManyBytes,
    #[error(
        "a picture of {}x{} is outside the limits of 1 to {} pixels a side and {} in all",
        .0.width, .0.height, MAX_SIDE, MAX_PIXELS
    )]
    BadSize(Size),
    #[error("the picture cannot be used: {0}. Take it again")]
    Picture(String),
    #[error("the video cannot be used: {0}")]
    Video(String),
    #[error("the {decoder} decoder failed ({cause}). Try again")]
    DecoderFailed { decoder: &'static str, cause: String },
    #[error("the {decoder} decoder has failed too often. Run `phonegate stop --quit`, and start phonegate again")]
    DecoderRetired { decoder: &'static str },
    #[error(
        "cannot use the recording at {}: {detail}. Check the disk's free space and the folder's permissions",
        .path.display()
    )]
    Storage { path: PathBuf, detail: String },
    #[error(
        "the recording's index {} is damaged ({detail}). The MP4 files beside it still play in any player",
        .path.display()
    )]
    DamagedIndex { path: PathBuf, detail: String },
    #[error("the recording {} was made by a newer phonegate (format {found}). Update phonegate", .path.display())]
    NewerIndex { path: PathBuf, found: u32 },
}

impl Error {
    pub(crate) fn picture(cause: impl Display) -> Self {
        Self::Picture(cause.to_string())
    }

    pub(crate) fn video(cause: impl Display) -> Self {
        Self::Video(cause.to_string())
    }

    pub(crate) fn storage(path: &Path, error: &io::Error) -> Self {
        Self::Storage { path: path.to_owned(), detail: error.to_string() }
    }
}
