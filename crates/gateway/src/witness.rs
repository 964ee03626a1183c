//! The reads on both sides of a picture. A screen can change at any moment, so a read vouches for a
//! picture only together with one that begins after it, before any input.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use phonegate_policy::Redacted;
use phonegate_screen::{Rect, Screen, Size};
use tokio::sync::broadcast;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::sight::{Look, Sight};
use crate::tasks::Task;

/// An app is still drawn sliding out after the tree has dropped it.
const TRANSITION: Duration = Duration::from_millis(500);
/// How long the agent's next read is waited for, which saves one.
const GRACE: Duration = Duration::from_millis(250);
/// A later read says too little of the picture: a banner stays about this long.
const MAX_GAP: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

/// What two reads must agree on: which screen it is, and what its tree hides.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    app: String,
    beneath: Option<String>,
    page: String,
    size: Size,
    rotation: u8,
    /// Its pixels may not even be read.
    closed: bool,
    /// Masks that differ are of something that moved, which the picture may show anywhere between.
    pub masks: Vec<Rect>,
}

impl Outline {
    /// `shown` is `raw` redacted before any OCR.
    pub fn of(raw: &Screen, shown: &Redacted) -> Self {
        Self {
            app: raw.app.id.clone(),
            beneath: raw.beneath.as_ref().map(|app| app.id.clone()),
            page: raw.page.clone(),
            size: raw.size,
            rotation: raw.rotation,
            closed: !shown.may_ocr || raw.locked,
            masks: shown.black_out.clone(),
        }
    }
}

#[derive(Default)]
struct Latest {
    outline: Outline,
    hides_something: bool,
    steady_from: Option<Instant>,
    read_time: Duration,
}

/// Hears of each of a task's reads.
pub(crate) struct Witness {
    /// `None` for one that vouches for nothing.
    reads: broadcast::Sender<Option<Arc<Sight>>>,
    latest: Mutex<Latest>,
}

impl Default for Witness {
    fn default() -> Self {
        Self { reads: broadcast::Sender::new(8), latest: Mutex::default() }
    }
}

impl Witness {
    /// `is_undisturbed` says that neither the agent nor the person touched the phone during the read.
    pub fn saw(&self, sight: &Arc<Sight>, is_undisturbed: bool) {
        let mut latest = self.latest.lock();
        let hides_something = !sight.shown.may_capture || !sight.outline.masks.is_empty();
        if latest.outline != sight.outline && (hides_something || latest.hides_something) {
            latest.steady_from = Some(Instant::now() + TRANSITION);
        }
        (latest.outline, latest.hides_something) = (sight.outline.clone(), hides_something);
        latest.read_time = sight.read_time.unwrap_or(latest.read_time);
        let _ = self.reads.send(is_undisturbed.then(|| sight.clone()));
    }

    pub fn saw_nothing(&self) {
        let _ = self.reads.send(None);
    }

    /// How long the phone took over its last read.
    pub fn read_time(&self) -> Duration {
        self.latest.lock().read_time
    }
}

/// The reads from just before a picture on.
pub(crate) struct Vigil<'a> {
    task: &'a Task,
    before: &'a Sight,
    reads: broadcast::Receiver<Option<Arc<Sight>>>,
}

impl<'a> Vigil<'a> {
    /// Waits until nothing private can be sliding in or out. `None` once the screen is no longer that of `before`.
    pub async fn begin(task: &'a Task, before: &'a Sight) -> Option<Self> {
        let reads = task.witness.reads.subscribe();
        let steady_from = task.witness.latest.lock().steady_from;
        if let Some(steady_from) = steady_from.filter(|from| Instant::now() < *from) {
            sleep_until(steady_from).await;
        }
        let vigil = Self { task, before, reads };
        let is_same = task.witness.latest.lock().outline == before.outline;
        (is_same && vigil.is_undisturbed()).then_some(vigil)
    }

    fn is_undisturbed(&self) -> bool {
        let phone = &self.task.phone;
        phone.inputs.load(Ordering::SeqCst) == self.before.inputs && !phone.person_has_it()
    }

    fn agrees(&self, after: &Sight) -> bool {
        (after.inputs, &after.outline) == (self.before.inputs, &self.before.outline)
            && after.shown.may_capture
            && (after.shown.may_keep_text || !self.before.shown.may_keep_text)
    }

    /// The read that vouches for the picture just taken. It makes one itself if none comes, though
    /// not in the middle of a step unless `hurry` is cancelled.
    pub async fn end(mut self, shared: &Arc<Shared>, hurry: &CancellationToken) -> Option<Arc<Sight>> {
        let (taken, task) = (Instant::now(), self.task);
        loop {
            if self.reads.is_empty() {
                let is_prepared = task.state.lock().prepared;
                if !is_prepared || !self.is_undisturbed() || taken.elapsed() > MAX_GAP {
                    return None;
                }
                let is_due = hurry.is_cancelled() || (taken.elapsed() >= GRACE && task.phone.hands.try_lock().is_ok());
                if is_due && task.phone.eyes.try_lock().is_ok() {
                    Box::pin(shared.see(task, Look::Read, Ocr::Never)).await.ok()?;
                }
            }
            if let Ok(read) = timeout(POLL, self.reads.recv()).await {
                let after = read.ok()?.filter(|after| self.agrees(after))?;
                if after.began >= taken {
                    return (after.began <= taken + MAX_GAP).then_some(after);
                }
            }
        }
    }
}
