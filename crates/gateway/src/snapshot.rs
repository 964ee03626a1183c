//! The small pictures for cards and the history, made in the background.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared as SharedFuture};
use phonegate_driver::Picture;
use phonegate_media::Bitmap;
use phonegate_screen::Size;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::camera::Sitting;
use crate::cover::Cover;
use crate::darkroom::Lane;
use crate::gateway::Shared;
use crate::recording::Cue;
use crate::sight::Sight;
use crate::tasks::Task;

/// The longer side of a picture on a card or in the history.
const SNAPSHOT_SIDE: u32 = 960;
const SNAPSHOT_QUALITY: u8 = 75;
/// How long a step waits for the phone to give a picture that it would spoil.
const SHUTTER_WAIT: Duration = Duration::from_millis(300);
/// How long input then waits for the read after it.
const WITNESS_WAIT: Duration = Duration::from_millis(250);
/// How long the end of a task waits for both.
const LAST_WAIT: Duration = Duration::from_secs(8);

/// The size of a snapshot of `screen`. Its sides are even, as video wants them.
pub(crate) fn snapshot_size(screen: Size) -> Size {
    let scale = (f64::from(SNAPSHOT_SIDE) / f64::from(screen.width.max(screen.height).max(1))).min(1.0);
    let side = |pixels: u32| ((f64::from(pixels) * scale / 2.0).round() as u32).max(1) * 2;
    Size::new(side(screen.width), side(screen.height))
}

#[derive(Clone)]
pub(crate) struct Snapshot {
    of: Arc<Sight>,
    lane: Lane,
    read_time: Duration,
    /// Set by the first to wait, so that one step does not wait twice.
    shutter_deadline: Arc<OnceLock<Instant>>,
    hurry: CancellationToken,
    /// Each is cancelled once its stage is over, for better or worse.
    shot: CancellationToken,
    witnessed: CancellationToken,
    pub checked: CancellationToken,
    picture: SharedFuture<BoxFuture<'static, Option<Picture>>>,
}

impl Snapshot {
    pub async fn picture(self) -> Option<Picture> {
        self.picture.await
    }

    /// For a card, behind which no read follows by itself.
    pub async fn picture_now(self) -> Option<Picture> {
        self.hurry.cancel();
        self.picture.await
    }

    /// Before a read, which can then vouch for the picture. Where reads are slow, so are pictures.
    pub async fn let_phone_give_it(&self) -> bool {
        let deadline = self.shutter_deadline.get_or_init(|| Instant::now() + SHUTTER_WAIT.max(self.read_time / 4));
        timeout_at(*deadline, self.shot.cancelled()).await.is_ok()
    }

    /// Before input. A slow read is not worth the wait, in which the judged screen could change.
    pub async fn let_shutter_close(&self) {
        if self.read_time < WITNESS_WAIT && self.let_phone_give_it().await {
            self.hurry.cancel();
            let _ = timeout(WITNESS_WAIT, self.witnessed.cancelled()).await;
        }
    }
}

impl Task {
    pub fn latest_snapshot(&self) -> Option<Snapshot> {
        self.state.lock().snapshot.clone()
    }

    /// The phone is not read for a task that has ended, so its last picture needs its read first.
    pub async fn finish_last_snapshot(&self) {
        if let Some(last) = self.latest_snapshot() {
            last.hurry.cancel();
            let _ = timeout(LAST_WAIT, last.witnessed.cancelled()).await;
        }
    }
}

impl Shared {
    /// One step's after picture is the next one's before, unless the screen has changed since.
    pub fn snapshot(self: &Arc<Self>, task: &Arc<Task>, sight: &Arc<Sight>, lane: Lane) -> Snapshot {
        let read_time = task.witness.read_time();
        let mut state = task.state.lock();
        let same = |kept: &&Snapshot| {
            let made = kept.picture.clone().now_or_never().map(|picture| picture.is_some());
            made != Some(false)
                && kept.lane.serves(lane, made.is_some())
                && kept.of.inputs == sight.inputs
                && kept.of.raw.elements == sight.raw.elements
                && kept.of.shown.may_capture == sight.shown.may_capture
                && kept.of.shown.black_out == sight.shown.black_out
        };
        if let Some(kept) = state.snapshot.as_ref().filter(same) {
            return kept.clone();
        }
        let [hurry, shot, witnessed, checked] = std::array::from_fn(|_| CancellationToken::new());
        let sitting = Sitting::Background { shutter: shot.clone().drop_guard(), hurry: hurry.clone() };
        let (unwitnessed, unchecked) = (witnessed.clone().drop_guard(), checked.clone().drop_guard());
        let (shared, owner, of) = (self.clone(), task.clone(), sight.clone());
        let making = task.writers.spawn(task.snapshots.track_future(async move {
            let (task, _unchecked) = (owner, unchecked);
            let place = lane.enter()?;
            let negative = task.over.run_until_cancelled(shared.shoot(&task, &of, sitting)).await?.ok()?;
            drop(unwitnessed);
            let _turn = if lane == Lane::Queue { Some(shared.ocr.turn().await?) } else { None };
            let (may_record, taken, size) = (negative.may_record(), negative.taken, snapshot_size(of.raw.size));
            let print = move |bitmap: Bitmap, _: &Cover| bitmap.scaled(size)?.to_jpeg(SNAPSHOT_QUALITY);
            let picture = shared.develop(&task, negative, &place.runtime, print).await.ok()?;
            if may_record {
                let _ = task.recorder.try_send(Cue::Still { picture: picture.clone(), taken });
            }
            Some(picture)
        }));
        let picture = making.map(|made| made.ok().flatten()).boxed().shared();
        let (of, shutter_deadline) = (sight.clone(), Arc::default());
        let snapshot = Snapshot { of, lane, read_time, shutter_deadline, hurry, shot, witnessed, checked, picture };
        state.snapshot.insert(snapshot).clone()
    }
}
