//! The gateway's shared state, from start to shutdown.

use std::sync::Arc;

use parking_lot::Mutex;
use phonegate_driver::Provider;
use phonegate_history::{History, TaskId};
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::cards::Cards;
use crate::ending::Ending;
use crate::ocr::Reader;
use crate::person::Touch;
use crate::phones::Phones;
use crate::settings::Settings;
use crate::stops::Stops;
use crate::tasks::Tasks;
use crate::{Home, Tokens, WallClock, upkeep};

/// Renders a task as one HTML page, for `phone_release {export}`.
pub type ReportWriter = Box<dyn Fn(&History, TaskId) -> phonegate_history::Result<String> + Send + Sync>;

pub struct Options {
    /// It exists, and no other gateway uses it.
    pub home: Home,
    pub providers: Vec<Arc<dyn Provider>>,
    pub report: ReportWriter,
}

/// A handle; clones share one gateway.
#[derive(Clone)]
pub struct Gateway(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub home: Home,
    pub settings: Settings,
    pub tokens: Tokens,
    pub phones: Phones,
    pub tasks: Tasks,
    pub cards: Cards,
    pub stops: Stops,
    pub clock: WallClock,
    pub report: ReportWriter,
    pub ocr: Reader,
    /// Marked whenever the person's overview may be another.
    pub changed: watch::Sender<()>,
    pub touches: broadcast::Sender<Touch>,
    pub stopping: CancellationToken,
    /// Work that a shutdown waits for.
    pub chores: TaskTracker,
    /// The latest failure to write the history, for the person.
    pub history_problem: Mutex<Option<String>>,
    history: Mutex<Option<History>>,
}

impl Gateway {
    /// Needs a Tokio runtime.
    pub fn start(options: Options) -> Self {
        Self::start_with_clock(options, WallClock::default())
    }

    /// Cards and consent expire by `clock`, as well as by the runtime's timers.
    pub fn start_with_clock(options: Options, clock: WallClock) -> Self {
        options.home.clear_arriving();
        let changed = watch::Sender::new(());
        let shared = Arc::new(Shared {
            settings: Settings::new(&options.home, options.providers.clone(), changed.clone()),
            tokens: Tokens::new(options.home.tokens_file()),
            phones: Phones::new(options.providers, changed.clone()),
            tasks: Tasks::default(),
            cards: Cards::new(changed.clone(), clock.clone()),
            stops: Stops::new(&options.home),
            clock,
            report: options.report,
            ocr: Reader::default(),
            home: options.home,
            changed,
            touches: broadcast::Sender::new(32),
            stopping: CancellationToken::new(),
            chores: TaskTracker::new(),
            history_problem: Mutex::default(),
            history: Mutex::default(),
        });
        upkeep::start(&shared);
        Self(shared)
    }

    pub fn home(&self) -> &Home {
        &self.0.home
    }

    pub fn tokens(&self) -> &Tokens {
        &self.0.tokens
    }

    /// Its calls block.
    pub fn history(&self) -> phonegate_history::Result<History> {
        self.0.history()
    }

    /// Ends every task and puts every phone back as it was found.
    pub async fn shutdown(&self) {
        self.0.stopping.cancel();
        for task in self.0.tasks.all() {
            self.0.end_task(&task, Ending::Shutdown);
        }
        self.0.chores.close();
        self.0.chores.wait().await;
        for provider in self.0.phones.providers() {
            provider.shutdown().await;
        }
    }
}

impl Shared {
    /// Opened on first use, and again after a failure, so that a repair needs no restart.
    pub fn history(&self) -> phonegate_history::Result<History> {
        let mut slot = self.history.lock();
        if let Some(history) = &*slot {
            return Ok(history.clone());
        }
        let opened = History::open(self.home.history()).and_then(|history| {
            for task in history.close_interrupted()? {
                if let Err(error) = phonegate_media::Recording::repair(&history.task_folder(task)) {
                    tracing::warn!("the recording of task {task} could not be completed: {error}");
                }
            }
            Ok(history)
        });
        Ok(slot.insert(self.recorded(opened)?).clone())
    }

    /// Passes on the result of a write to the history, and shows a failure to the person.
    pub fn recorded<T>(&self, result: phonegate_history::Result<T>) -> phonegate_history::Result<T> {
        let problem = result.as_ref().err().map(ToString::to_string);
        let mut known = self.history_problem.lock();
        if *known != problem {
            problem.iter().for_each(|problem| tracing::error!("{problem}"));
            *known = problem;
            self.mark_changed();
        }
        result
    }

    pub fn mark_changed(&self) {
        self.changed.send_replace(());
    }
}
