//! Adding to a read the text that is only in its pixels.

use parking_lot::Mutex;
use phonegate_driver::{Device, Picture};
use phonegate_media::Bitmap;
use phonegate_ocr::{Engine, Pixels};
use phonegate_screen::{OcrLine, Rect, Screen, Size};
use tokio::sync::OnceCell;

use crate::blank;
use crate::scale::Scale;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ocr {
    Never,
    WhereNeeded,
    Everywhere,
}

/// The computer's engine. One that is installed later is found without a restart.
#[derive(Default)]
pub(crate) struct Reader(OnceCell<Engine>);

/// A phone's last picture with its lines, so that a still screen is read once.
#[derive(Default)]
pub(crate) struct LastRead(Mutex<Option<(Picture, Size, Vec<OcrLine>)>>);

impl LastRead {
    pub fn forget(&self) {
        *self.0.lock() = None;
    }
}

impl Reader {
    pub async fn engine(&self) -> std::io::Result<&Engine> {
        self.0.get_or_try_init(|| Box::pin(Engine::find())).await
    }

    /// All the lines on `screen`, which was just read and may be captured, in its pixels.
    pub async fn lines(&self, device: &dyn Device, screen: &Screen, last: &LastRead) -> Result<Vec<OcrLine>, String> {
        let engine = self.engine().await.map_err(|error| error.to_string())?;
        let (picture, secure) = tokio::join!(device.glimpse(), device.secure_areas());
        let (picture, mut secure) = (picture.map_err(|error| error.to_string())?, secure.unwrap_or_default());
        // A secure keyboard or a small window elsewhere leaves the rest worth reading.
        secure.retain(|area| {
            let is_unread = screen.unread.areas.iter().any(|unread| !unread.intersection(*area).is_empty());
            is_unread || area.area() > screen.size.rect().area() / 2
        });
        if device.window_changed().await.unwrap_or(true) {
            return Err("another window came up meanwhile".into());
        }
        let known = last.0.lock().take().filter(|(known, ..)| *known == picture);
        let (size, mut lines) = match known {
            Some((_, size, lines)) => (size, lines),
            None => read(engine, picture.clone(), screen.size, &secure).await.map_err(|error| error.to_string())?,
        };
        *last.0.lock() = Some((picture, size, lines.clone()));
        let to_screen = Scale::of_same_shape(size, screen.size).ok_or("the screen turned meanwhile")?;
        lines.iter_mut().for_each(|line| line.bounds = to_screen.nearest(line.bounds));
        Ok(lines)
    }
}

/// A black picture of a secure window has no lines, which is no proof that the screen has none.
async fn read(
    engine: &Engine,
    picture: Picture,
    screen: Size,
    secure: &[Rect],
) -> std::io::Result<(Size, Vec<OcrLine>)> {
    let bitmap =
        tokio::task::spawn_blocking(move || Bitmap::decode(&picture.bytes)).await?.map_err(std::io::Error::other)?;
    if blank::hides_any(&bitmap, screen, secure) {
        return Err(std::io::Error::other(blank::FORBIDDEN));
    }
    Ok((bitmap.size(), Box::pin(engine.read(Pixels { size: bitmap.size(), rgb: bitmap.rgb().into() })).await?))
}
