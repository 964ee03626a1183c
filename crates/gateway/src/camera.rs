//! Pictures. None is taken unless a read has just said that the screen may be captured.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared as SharedFuture};
use phonegate_driver::Picture;
use phonegate_media::Bitmap;
use phonegate_screen::{Rect, Size};
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::darkroom::Lane;
use crate::phones::Phone;
use crate::recording::Cue;
use crate::scale::Scale;
use crate::sight::Sight;
use crate::tasks::Task;
use crate::{Reply, Status};

/// The longer side of a picture on a card or in the history.
const SNAPSHOT_SIDE: u32 = 960;
const SNAPSHOT_QUALITY: u8 = 75;
/// How long input waits for a snapshot that it would spoil.
const SHUTTER_WAIT: Duration = Duration::from_millis(300);
/// A picture of another shape is of a screen that has turned, where the masks would miss.
const MAX_DISTORTION: f64 = 0.1;

/// A screenshot as the phone gave it, not yet fit to be seen.
pub(crate) struct Negative {
    picture: Picture,
    screen: Size,
    black_out: Vec<Rect>,
}

fn changed_meanwhile() -> Reply {
    Reply::new(Status::Stale, "The screen changed while its picture was taken.").advice("Ask for it again.")
}

pub(crate) async fn shoot(phone: &Phone, sight: &Sight) -> Result<Negative, Reply> {
    if !sight.shown.may_capture {
        return Err(
            Reply::new(Status::BlockedByPolicy, "No picture is taken of this screen.").advice("Work from its text.")
        );
    }
    let picture = phone.device().await?.screenshot().await?;
    if phone.inputs.load(Ordering::SeqCst) != sight.inputs {
        return Err(changed_meanwhile());
    }
    Ok(Negative { picture, screen: sight.raw.size, black_out: sight.shown.black_out.clone() })
}

impl Negative {
    /// Paints over what is hidden, and hands the picture to `print`, on a blocking thread of `runtime`.
    pub async fn develop<T: Send + 'static>(
        self,
        runtime: Handle,
        print: impl FnOnce(Bitmap) -> phonegate_media::Result<T> + Send + 'static,
    ) -> Result<T, Reply> {
        let unreadable = |error: &dyn std::fmt::Display| {
            Reply::new(Status::Internal, format!("The phone's picture could not be used: {error}"))
        };
        let developing = runtime.spawn_blocking(move || {
            let mut bitmap = Bitmap::decode(&self.picture.bytes).map_err(|error| unreadable(&error))?;
            let to_picture = Scale::new(self.screen, bitmap.size());
            if to_picture.distortion() > MAX_DISTORTION {
                return Err(changed_meanwhile());
            }
            self.black_out.into_iter().for_each(|area| bitmap.black_out(to_picture.covering(area)));
            print(bitmap).map_err(|error| unreadable(&error))
        });
        developing.await.map_err(|error| unreadable(&error))?
    }
}

/// The size of a snapshot of `screen`. Its sides are even, as video wants them.
pub(crate) fn snapshot_size(screen: Size) -> Size {
    let scale = (f64::from(SNAPSHOT_SIDE) / f64::from(screen.width.max(screen.height).max(1))).min(1.0);
    let side = |pixels: u32| ((f64::from(pixels) * scale / 2.0).round() as u32).max(1) * 2;
    Size::new(side(screen.width), side(screen.height))
}

/// A small picture for a card or the history, made in the background.
#[derive(Clone)]
pub(crate) struct Snapshot {
    of: Arc<Sight>,
    lane: Lane,
    shot: CancellationToken,
    picture: SharedFuture<BoxFuture<'static, Option<Picture>>>,
}

impl Snapshot {
    pub async fn picture(self) -> Option<Picture> {
        self.picture.await
    }

    pub async fn let_shutter_close(&self) {
        let _ = timeout(SHUTTER_WAIT, self.shot.cancelled()).await;
    }
}

impl Task {
    /// One step's after picture is the next one's before, unless the screen has changed since.
    pub fn snapshot(&self, sight: &Arc<Sight>, lane: Lane) -> Snapshot {
        let mut state = self.state.lock();
        let same = |kept: &&Snapshot| {
            kept.lane.serves(lane, matches!(kept.picture.peek(), Some(Some(_))))
                && kept.of.inputs == sight.inputs
                && kept.of.raw.elements == sight.raw.elements
                && kept.of.shown.may_capture == sight.shown.may_capture
                && kept.of.shown.black_out == sight.shown.black_out
        };
        if let Some(kept) = state.snapshot.as_ref().filter(same) {
            return kept.clone();
        }
        let shot = CancellationToken::new();
        let (phone, of, shutter, recorder) =
            (self.phone.clone(), sight.clone(), shot.clone().drop_guard(), self.recorder.clone());
        let making = self.writers.spawn(async move {
            let place = lane.enter()?;
            let negative = timeout(Duration::from_secs(5), shoot(&phone, &of)).await.ok()?.ok()?;
            drop(shutter);
            let (taken, size) = (Instant::now(), snapshot_size(of.raw.size));
            let print = move |bitmap: Bitmap| bitmap.scaled(size)?.to_jpeg(SNAPSHOT_QUALITY);
            let picture = negative.develop(place.runtime.clone(), print).await.ok()?;
            if of.shown.may_record {
                let _ = recorder.try_send(Cue::Still { picture: picture.clone(), taken });
            }
            Some(picture)
        });
        let picture = making.map(|made| made.ok().flatten()).boxed().shared();
        state.snapshot.insert(Snapshot { of: sight.clone(), lane, shot, picture }).clone()
    }
}
