//! Tasks: each leases one phone to one caller.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use phonegate_driver::InstalledApp;
use phonegate_history::TaskId;
use phonegate_policy::{Policy, Secrets};
use phonegate_screen::{Event, Size, View};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::consent::Consent;
use crate::desk::Desk;
use crate::ending::Ending;
use crate::phones::Phone;
use crate::recording::Cue;
use crate::request::Connect;
use crate::snapshot::Snapshot;
use crate::step::{ListReading, Recipes, Watch};
use crate::witness::Witness;
use crate::{Caller, Reply, Status, WallClock};

/// The screen as the agent last got it.
pub(crate) struct Shown {
    pub view: View,
    pub size: Size,
    pub rotation: u8,
}

/// Where a task's work is done.
pub(crate) enum Display {
    /// With the reason, if a hidden one was wanted.
    Main {
        why: Option<String>,
    },
    Hidden,
}

pub(crate) struct TaskState {
    pub caller: Caller,
    pub caller_gone: Option<Instant>,
    pub last_call: Instant,
    /// Cancelled by a takeover, and replaced at hand-back.
    pub interrupt: CancellationToken,
    pub ending: Option<Ending>,
    pub consent: Consent,
    /// A bank has been open, and what was read there may turn up in the agent's words even once it is closed.
    pub knows_bank: bool,
    pub watch: Option<Watch>,
    pub shown: Option<Shown>,
    /// Redacted, and not yet told to the agent.
    pub events: Vec<Event>,
    /// How many of those came after the last input. Only they can end a wait.
    pub events_since_input: usize,
    /// A toast or banner may show a secret until then.
    pub private_until: Option<Instant>,
    /// A blocked app was told to open, and may come up until then.
    pub blocked_app_due: Option<Instant>,
    /// OCR has found a secret, which a read without OCR would miss.
    pub drawn_secret: bool,
    /// A flow has used a required input, which any later screen may echo.
    pub used_secret: bool,
    /// By the latest read.
    pub found_locked: bool,
    /// Why the latest read failed, if the fault was the screen's.
    pub unreadable: Option<String>,
    /// The driver has been told of the task.
    pub prepared: bool,
    pub display: Option<Display>,
    /// The app that the agent opened last.
    pub launched: Option<InstalledApp>,
    pub persons_note: Option<String>,
    pub last_step: Option<String>,
    pub snapshot: Option<Snapshot>,
}

pub(crate) struct Task {
    pub id: TaskId,
    pub agent: String,
    pub terms: Connect,
    pub started: Timestamp,
    pub phone: Arc<Phone>,
    pub desk: Desk,
    pub state: Mutex<TaskState>,
    pub secrets: Secrets,
    pub recipes: Mutex<Recipes>,
    /// Where `phone_read_list` stopped short, for the next call to go on.
    pub unfinished_list: Mutex<Option<ListReading>>,
    pub clock: WallClock,
    pub over: CancellationToken,
    /// Pictures and video still being written.
    pub writers: TaskTracker,
    /// Those of them that make a picture, which the recording waits for.
    pub snapshots: TaskTracker,
    pub witness: Witness,
    pub recorder: mpsc::Sender<Cue>,
}

impl Task {
    pub fn new(
        id: TaskId,
        caller: &Caller,
        terms: Connect,
        phone: Arc<Phone>,
        recorder: mpsc::Sender<Cue>,
        clock: WallClock,
    ) -> Self {
        let over = CancellationToken::new();
        let state = TaskState {
            caller: caller.clone(),
            caller_gone: None,
            last_call: Instant::now(),
            interrupt: over.child_token(),
            ending: None,
            consent: Consent::none(clock.now()),
            knows_bank: false,
            watch: None,
            shown: None,
            events: Vec::new(),
            events_since_input: 0,
            private_until: None,
            blocked_app_due: None,
            drawn_secret: false,
            used_secret: false,
            found_locked: false,
            unreadable: None,
            prepared: false,
            display: None,
            launched: None,
            persons_note: None,
            last_step: None,
            snapshot: None,
        };
        let (agent, started) = (caller.agent().to_owned(), Timestamp::now());
        let secrets = Secrets::default();
        Self {
            id,
            agent,
            terms,
            started,
            phone,
            desk: Desk::default(),
            state: Mutex::new(state),
            recipes: Mutex::new(Recipes::keeping_out(secrets.clone())),
            secrets,
            unfinished_list: Mutex::default(),
            clock,
            over,
            writers: TaskTracker::new(),
            snapshots: TaskTracker::new(),
            witness: Witness::default(),
            recorder,
        }
    }

    pub fn is_in_background(&self) -> bool {
        matches!(self.state.lock().display, Some(Display::Hidden))
    }

    /// Why the agent may not use the phone now.
    pub fn hindrance(&self, policy: &Policy) -> Option<Reply> {
        if self.over.is_cancelled() || self.phone.person_has_it() {
            return Some(self.interruption());
        }
        self.phone.choices(Some(policy)).paused.then(paused).or_else(|| paused_after_miss(&self.phone, &self.agent))
    }

    /// What to say once the task's `interrupt` has fired.
    pub fn interruption(&self) -> Reply {
        let ending = self.state.lock().ending.clone();
        ending.map_or_else(|| Reply::new(Status::UserTookOver, "The person took the phone."), |ending| ending.reply())
    }

    /// Whether it is `caller`'s, or has just become so because the same agent was started again.
    /// Its consent has ended with the earlier process.
    pub fn passes_to(&self, caller: &Caller) -> bool {
        let mut state = self.state.lock();
        if state.caller_gone.is_some() && self.agent == caller.agent() {
            (state.caller, state.caller_gone, state.shown) = (caller.clone(), None, None);
        }
        state.caller == *caller
    }
}

pub(crate) fn paused() -> Reply {
    Reply::new(Status::Paused, "The person has paused this phone for agents.")
}

pub(crate) fn paused_after_miss(phone: &Phone, agent: &str) -> Option<Reply> {
    let done = phone.misses.lock().get(agent)?.in_words();
    let why = format!("paused: by what the phone showed, a step that did not ask did {done}.");
    Some(Reply::new(Status::Paused, why).advice("Tell the person. They let you go on in the phonegate console."))
}

#[derive(Default)]
pub(crate) struct Tasks {
    pub running: Mutex<Vec<Arc<Task>>>,
    /// How each caller's latest task ended, until it starts another.
    pub ended: Mutex<HashMap<Caller, Ending>>,
    /// Where callers wait to be let in.
    pub lobby: Mutex<HashMap<Caller, Arc<Desk>>>,
}

impl Tasks {
    pub fn all(&self) -> Vec<Arc<Task>> {
        self.running.lock().clone()
    }

    pub fn on(&self, phone: &Phone) -> Option<Arc<Task>> {
        self.running.lock().iter().find(|task| task.phone.id == phone.id).cloned()
    }

    pub fn of(&self, caller: &Caller, device: Option<&str>, policy: &Policy) -> Result<Arc<Task>, Reply> {
        let mut tasks = self.all();
        tasks.retain(|task| device.is_none_or(|device| task.phone.goes_by(device, policy)));
        // A caller with a task of its own does not pick up what another process left.
        let has_own = tasks.iter().any(|task| task.state.lock().caller == *caller);
        tasks.retain(|task| if has_own { task.state.lock().caller == *caller } else { task.passes_to(caller) });
        match &tasks[..] {
            [task] => Ok(task.clone()),
            [] => Err(self.ended.lock().get(caller).unwrap_or(&Ending::CallerGone).reply()),
            _ => Err(Reply::new(Status::InvalidArgument, "You have tasks on several phones, so give `device`.")),
        }
    }

    pub fn caller_gone(&self, caller: &Caller) {
        for task in self.all() {
            if task.state.lock().caller == *caller {
                task.change_hands();
                task.state.lock().caller_gone = Some(Instant::now());
            }
        }
        self.ended.lock().remove(caller);
        if let Some(desk) = self.lobby.lock().remove(caller) {
            desk.withdraw();
        }
    }
}
