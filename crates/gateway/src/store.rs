//! The history's one writer. Writes queue for a blocking thread, so a locked or slow database holds up only those
//! who need a row before they can go on, and each of those only until a deadline.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use phonegate_history::{Error, History, Result};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::person::problem::Problem;

/// More than many phones write while the database is locked for an hour.
const MAX_QUEUED: usize = 20_000;
const OPEN_LIMIT: Duration = Duration::from_secs(10);
/// SQLite has waited for the lock already, unless it gave up at once.
const RETRY_PAUSE: Duration = Duration::from_millis(50);

type Job = Box<dyn FnOnce(&Writer) + Send>;

#[derive(Default)]
struct Queue {
    rows: VecDeque<Job>,
    /// Each gives way to the rows between its own transactions.
    removals: VecDeque<Job>,
    has_thread: bool,
}

struct Writer {
    folder: PathBuf,
    history: OnceLock<History>,
    queue: Mutex<Queue>,
    problem: Mutex<Option<Problem>>,
    revision: AtomicU64,
    changed: watch::Sender<()>,
    stopping: CancellationToken,
}

#[derive(Clone)]
pub(crate) struct Store(Arc<Writer>);

/// A write that is done in its turn, whether or not anybody waits for it.
pub(crate) struct Queued(oneshot::Receiver<()>);

impl Queued {
    pub async fn wait_at_most(self, limit: Duration) {
        let _ = timeout(limit, self.0).await;
    }
}

impl Store {
    pub fn new(folder: PathBuf, changed: watch::Sender<()>, stopping: CancellationToken) -> Self {
        let (history, queue, problem, revision) = Default::default();
        Self(Arc::new(Writer { folder, history, queue, problem, revision, changed, stopping }))
    }

    /// The latest failure to write, for the person.
    pub fn problem(&self) -> Option<Problem> {
        self.0.problem.lock().clone()
    }

    /// Grows whenever a page that shows the history may be out of date.
    pub fn revision(&self) -> u64 {
        self.0.revision.load(Ordering::SeqCst)
    }

    /// After a change that was made beside the writer.
    pub fn revise(&self) {
        self.0.revise();
    }

    /// For reading, and for the tasks' folders. Its calls block.
    pub async fn history(&self) -> Result<History> {
        match self.0.history.get() {
            Some(history) => Ok(history.clone()),
            None => self.write_within(OPEN_LIMIT, |history| Ok(history.clone()), |_, _| Ok(())).await,
        }
    }

    /// For a row that something waits on. If `write` turns out to have succeeded too late, `retract` gets its result.
    pub async fn write_within<T: Send + 'static>(
        &self,
        limit: Duration,
        write: impl FnOnce(&History) -> Result<T> + Send + 'static,
        retract: impl Fn(&History, &T) -> Result<()> + Send + 'static,
    ) -> Result<T> {
        let (sender, mut written) = oneshot::channel();
        self.push(
            |queue| &mut queue.rows,
            move |writer| {
                if !sender.is_closed()
                    && let Err(Ok(late)) = sender.send(writer.run(write))
                {
                    writer.insist(|history| retract(history, &late));
                }
            },
        );
        if let Ok(Ok(result)) = timeout(limit, &mut written).await {
            return result;
        }
        written.close();
        written.try_recv().unwrap_or_else(|_| self.0.noted(Err(self.0.busy())))
    }

    /// For a row that nothing depends on. It outwaits another program's lock.
    pub fn write_later(&self, write: impl Fn(&History) -> Result<()> + Send + 'static) -> Queued {
        let (sender, written) = oneshot::channel();
        self.push(
            |queue| &mut queue.rows,
            move |writer| {
                writer.insist(write);
                writer.revise();
                let _ = sender.send(());
            },
        );
        Queued(written)
    }

    /// `remove` is given what to call between its transactions.
    pub async fn remove<T: Send + 'static>(
        &self,
        remove: impl FnOnce(&History, &mut dyn FnMut()) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, removed) = oneshot::channel();
        self.push(
            |queue| &mut queue.removals,
            move |writer| {
                let removed = writer.open().and_then(|history| {
                    remove(history, &mut || writer.write_waiting_rows()).inspect(|_| history.keep_spare_room())
                });
                writer.revise();
                let _ = sender.send(removed);
            },
        );
        removed.await.unwrap_or_else(|_| Err(self.0.busy()))
    }

    /// For work that needs no turn at the database, such as storing a picture.
    pub async fn beside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&History) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let history = self.history().await?;
        let done = tokio::task::spawn_blocking(move || work(&history)).await.unwrap_or_else(|_| Err(self.0.busy()));
        done.or_else(|error| self.0.noted(Err(error)))
    }

    fn push(&self, lane: fn(&mut Queue) -> &mut VecDeque<Job>, job: impl FnOnce(&Writer) + Send + 'static) {
        let mut queue = self.0.queue.lock();
        if lane(&mut queue).len() >= MAX_QUEUED {
            return;
        }
        lane(&mut queue).push_back(Box::new(job));
        if !std::mem::replace(&mut queue.has_thread, true) {
            let writer = self.0.clone();
            tokio::task::spawn_blocking(move || writer.work());
        }
    }
}

impl Writer {
    fn work(&self) {
        loop {
            let mut queue = self.queue.lock();
            let Some(job) = queue.rows.pop_front().or_else(|| queue.removals.pop_front()) else {
                queue.has_thread = false;
                return;
            };
            drop(queue);
            job(self);
        }
    }

    fn write_waiting_rows(&self) {
        let waiting = std::mem::take(&mut self.queue.lock().rows);
        waiting.into_iter().for_each(|job| job(self));
    }

    /// On first use, and again after a failure, so that a repair needs no restart.
    fn open(&self) -> Result<&History> {
        if let Some(history) = self.history.get() {
            return Ok(history);
        }
        let history = History::open(&self.folder)?;
        for task in history.close_interrupted()? {
            if let Err(error) = phonegate_media::Recording::repair(&history.task_folder(task)) {
                tracing::warn!("the recording of task {task} could not be completed: {error}");
            }
        }
        history.keep_spare_room();
        Ok(self.history.get_or_init(|| history))
    }

    fn run<T>(&self, write: impl FnOnce(&History) -> Result<T>) -> Result<T> {
        self.noted(self.open().and_then(write))
    }

    fn insist(&self, write: impl Fn(&History) -> Result<()>) {
        while matches!(self.run(&write), Err(Error::Busy { .. })) && !self.stopping.is_cancelled() {
            std::thread::sleep(RETRY_PAUSE);
        }
    }

    fn revise(&self) {
        self.revision.fetch_add(1, Ordering::SeqCst);
        self.changed.send_replace(());
    }

    fn busy(&self) -> Error {
        Error::Busy { path: self.folder.clone() }
    }

    /// Shows a failure to the person, until a write succeeds.
    fn noted<T>(&self, result: Result<T>) -> Result<T> {
        let problem = result.as_ref().err().map(Problem::from);
        if std::mem::replace(&mut *self.problem.lock(), problem.clone()) != problem {
            problem.iter().for_each(|problem| tracing::error!("{problem}"));
            self.changed.send_replace(());
        }
        result
    }
}
