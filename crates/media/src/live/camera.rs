//! Where pictures come from.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phonegate_driver::{Error, Framing, Picture, Result};
use phonegate_screen::Size;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::Bitmap;

const BUSY_PACE: Duration = Duration::from_millis(100);
const IDLE_PACE: Duration = Duration::from_secs(1);
/// How long after a change the busy pace is kept.
const BUSY_FOR: Duration = Duration::from_secs(2);
const FAILURES_IN_A_ROW: u32 = 3;
const TURNED_QUALITY: u8 = 90;
/// A larger picture is halved.
const MAX_VIDEO_SIDE: u32 = 1600;

#[derive(Clone)]
pub struct Shot {
    pub picture: Picture,
    /// Quarter turns clockwise that put it upright.
    pub turns: u8,
    /// When it was asked for, or else when it came.
    pub taken: Instant,
}

impl Shot {
    /// This call blocks, unless the picture is upright already.
    pub fn upright(self) -> crate::Result<Picture> {
        if self.turns == 0 { Ok(self.picture) } else { self.bitmap()?.to_jpeg(TURNED_QUALITY) }
    }

    /// Upright, and no larger than video needs.
    pub(super) fn for_video(&self) -> crate::Result<Bitmap> {
        let bitmap = self.bitmap()?;
        let Size { width, height } = bitmap.size();
        if width.max(height) <= MAX_VIDEO_SIDE {
            return Ok(bitmap);
        }
        bitmap.scaled(Size::new((width / 4 * 2).max(2), (height / 4 * 2).max(2)))
    }

    fn bitmap(&self) -> crate::Result<Bitmap> {
        Bitmap::decode(&self.picture.bytes)?.framed(Framing { visible: None, turns: self.turns })
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.turns == other.turns && self.picture == other.picture
    }
}

#[async_trait]
pub trait Camera: Send + Sync + 'static {
    /// Hands pictures to the lens, unchanged ones too, until it fails or is dropped.
    async fn run(&self, lens: &Lens) -> Error;
}

/// Takes a camera's pictures. Only the newest waits to be looked at.
pub struct Lens {
    shots: watch::Sender<Option<Shot>>,
    /// Counts those who wait for pictures.
    waiting: watch::Sender<()>,
    hurried: Notify,
}

impl Lens {
    pub(super) fn new() -> (Arc<Self>, watch::Receiver<Option<Shot>>) {
        let (shots, receiver) = watch::channel(None);
        (Arc::new(Self { shots, waiting: watch::Sender::default(), hurried: Notify::new() }), receiver)
    }

    pub(super) fn hurry(&self) -> watch::Receiver<()> {
        let waiting = self.waiting.subscribe();
        self.hurried.notify_one();
        waiting
    }

    pub fn put(&self, shot: Shot) {
        self.shots.send_replace(Some(shot));
    }

    /// Asks for upright screenshots: often while the screen changes or somebody waits, else seldom.
    pub async fn poll<F: Future<Output = Result<Picture>>>(&self, take: impl Fn() -> F) -> Error {
        let (mut changed, mut failures) = (Instant::now(), 0);
        loop {
            let taken = Instant::now();
            match take().await {
                Ok(picture) => {
                    let shot = Shot { picture, turns: 0, taken };
                    if !self.shots.borrow().as_ref().is_some_and(|last| last.is_same(&shot)) {
                        changed = Instant::now();
                    }
                    self.put(shot);
                    failures = 0;
                }
                Err(Error::Failed(_)) if failures + 1 < FAILURES_IN_A_ROW => failures += 1,
                Err(error) => return error,
            }
            sleep_until(taken + BUSY_PACE).await;
            if self.waiting.receiver_count() == 0 && changed.elapsed() > BUSY_FOR {
                let _ = timeout_at(taken + IDLE_PACE, self.hurried.notified()).await;
            }
        }
    }
}

pub(super) struct Screenshots<T>(pub T);

#[async_trait]
impl<T, F> Camera for Screenshots<T>
where
    T: Fn() -> F + Send + Sync + 'static,
    F: Future<Output = Result<Picture>> + Send,
{
    async fn run(&self, lens: &Lens) -> Error {
        lens.poll(&self.0).await
    }
}
