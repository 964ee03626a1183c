//! A phone that gives only pictures: they become video, and tell when the screen holds still.
//! Pictures are taken only while somebody needs them.

mod camera;
mod film;
mod motion;
mod watch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use phonegate_driver::{Error, Picture, Result, VideoFeed, VideoHub};
use tokio::sync::watch::{Receiver, Sender};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use camera::{Camera, Lens, Shot};
pub use watch::Watch;

use crate::Bitmap;

const IDLE_CHECK: Duration = Duration::from_millis(200);
const FIRST_PICTURE: Duration = Duration::from_secs(10);

/// What the pictures have shown so far.
#[derive(Clone)]
struct Seen {
    shot: Shot,
    /// Only of a picture that came while there was video to make of it.
    bitmap: Option<Arc<Bitmap>>,
    /// An app that hides itself from captures gives the same picture whatever it does.
    is_blank: bool,
    /// When a picture last differed at all.
    changed: Instant,
    /// When one last differed by more than a blinking cursor.
    moved: Instant,
}

#[derive(Clone, Default)]
struct State {
    seen: Option<Seen>,
    failure: Option<Error>,
}

/// One stretch of taking pictures.
struct Run {
    state: Sender<State>,
    lens: Arc<Lens>,
    hub: Option<Arc<VideoHub>>,
    kept_until: Instant,
    stop: CancellationToken,
}

type Slot = Arc<Mutex<Option<Run>>>;

fn lock(slot: &Slot) -> MutexGuard<'_, Option<Run>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it ends its feeds.
pub struct LivePicture {
    camera: Arc<dyn Camera>,
    slot: Slot,
}

impl LivePicture {
    pub fn new(camera: impl Camera) -> Self {
        Self { camera: Arc::new(camera), slot: Slot::default() }
    }

    /// `take` gives one upright screenshot, and has a deadline of its own.
    pub fn of_screenshots<F>(take: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Picture>> + Send,
    {
        Self::new(camera::Screenshots(take))
    }

    /// Pictures come at full pace while the watch is held.
    pub fn watch(&self) -> Watch {
        self.with_run(|run| Watch::new(run.state.subscribe(), run.lens.hurry()))
    }

    /// H.264, from the first picture on. The feed ends when the camera fails.
    pub async fn video(&self) -> Result<VideoFeed> {
        let mut watch = self.watch();
        let late = || Error::Failed(format!("the phone gave no picture within {FIRST_PICTURE:?}"));
        timeout(FIRST_PICTURE, watch.next_shot()).await.map_err(|_| late())??;
        Ok(self.with_run(|run| match &run.hub {
            Some(hub) => hub.subscribe(),
            None => {
                let hub = run.hub.insert(Arc::default()).clone();
                let feed = hub.subscribe();
                tokio::spawn(film::film(self.slot.clone(), hub, run.state.subscribe()));
                feed
            }
        }))
    }

    /// Keeps the pictures coming for this long from now, whatever was asked before.
    pub fn linger(&self, duration: Duration) {
        if let Some(run) = &mut *lock(&self.slot) {
            run.kept_until = Instant::now() + duration;
        }
    }

    /// Ends every feed and watch. A later one starts the camera again.
    pub fn stop(&self) {
        if let Some(run) = lock(&self.slot).take() {
            run.stop.cancel();
        }
    }

    fn with_run<T>(&self, visit: impl FnOnce(&mut Run) -> T) -> T {
        visit(lock(&self.slot).get_or_insert_with(|| {
            let (state, stop) = (Sender::default(), CancellationToken::new());
            let (lens, shots) = Lens::new();
            tokio::spawn(run(self.slot.clone(), self.camera.clone(), lens.clone(), shots, state.clone(), stop.clone()));
            Run { state, lens, hub: None, kept_until: Instant::now(), stop }
        }))
    }
}

impl Drop for LivePicture {
    fn drop(&mut self) {
        self.stop();
    }
}

async fn run(
    slot: Slot,
    camera: Arc<dyn Camera>,
    lens: Arc<Lens>,
    shots: Receiver<Option<Shot>>,
    state: Sender<State>,
    stop: CancellationToken,
) {
    let is_ours = |run: &Run| run.state.same_channel(&state);
    let unneeded = async {
        let is_idle = |run: &mut Run| is_ours(run) && state.receiver_count() == 0 && run.kept_until <= Instant::now();
        while lock(&slot).take_if(is_idle).is_none() {
            sleep(IDLE_CHECK).await;
        }
    };
    let is_filmed = || lock(&slot).as_ref().is_some_and(|run| run.hub.is_some());
    let failure = tokio::select! {
        failure = camera.run(&lens) => failure,
        failure = motion::follow(shots, &state, is_filmed) => failure,
        () = unneeded => return,
        () = stop.cancelled() => return,
    };
    lock(&slot).take_if(|run| is_ours(run));
    state.send_modify(|state| state.failure = Some(failure));
}

#[cfg(test)]
mod tests;
