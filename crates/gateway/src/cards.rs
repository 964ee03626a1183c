//! The questions that wait for the person.

use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use phonegate_driver::Picture;
use phonegate_policy::{Kind, Rule, Scope};
use phonegate_screen::{App, quoted};
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, oneshot, watch};

use crate::desk::{Asking, Operation};
use crate::person::Area;
use crate::{Reply, Status, WallClock, desk};

/// More than a person can weigh, so that an agent under many names cannot bury a real card.
const MAX_OPEN: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Card {
    pub id: String,
    pub device: String,
    pub device_name: String,
    pub agent: String,
    /// The task, in the agent's words.
    pub task: String,
    pub opened_at: Timestamp,
    /// Unanswered until then, it is a denial.
    pub expires_at: Option<Timestamp>,
    #[serde(flatten)]
    pub subject: Subject,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "sort", rename_all = "snake_case")]
pub enum Subject {
    /// Takes `Once`, `Deny` and `TakeOver`, and `Task` and `Always` when `grantable`.
    Step {
        /// In plain words.
        step: String,
        intent: Option<String>,
        kind: Kind,
        /// What the step would do, and which rule asks.
        rule: String,
        app: App,
        amounts: Vec<String>,
        target: Option<Area>,
        has_picture: bool,
        grantable: bool,
    },
    /// Takes `Task`, `Deny` and `TakeOver`.
    OpenApp { app: App, intent: Option<String> },
    /// Takes `Admit` and `Deny`.
    NewAgent,
    /// The person stopped this agent, and it asks again. Takes `Admit`, `Once` for the `scope` that it had, and `Deny`.
    StoppedAgent { scope: Scope },
    /// A step that did not ask seems to have done something of `kind`. The agent is paused on the phone until the
    /// answer, whatever becomes of its task. Takes `Resume`, `AddRule` when there is a `rule`, and `Deny`, which stops it.
    Miss {
        step: String,
        kind: Kind,
        /// What the phone showed.
        said: String,
        app: App,
        /// One under which the step would have asked.
        rule: Option<Rule>,
    },
    /// Takes no answer: it closes when the phone is handed back or the task is stopped.
    Handoff { reason: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "answer", rename_all = "snake_case")]
pub enum Answer {
    Once,
    Task,
    Always,
    Admit {
        scope: Scope,
    },
    Deny {
        note: Option<String>,
    },
    TakeOver,
    Resume,
    /// And resume.
    AddRule,
}

impl Subject {
    fn is_at_the_door(&self) -> bool {
        matches!(self, Self::NewAgent | Self::StoppedAgent { .. })
    }
}

pub(crate) struct Posted {
    pub card: Card,
    pub picture: Option<Picture>,
    pub answer: oneshot::Sender<Answer>,
}

pub(crate) struct Cards {
    pub open: Mutex<Vec<Posted>>,
    pub opened: broadcast::Sender<Card>,
    changed: watch::Sender<()>,
    clock: WallClock,
}

/// Takes its card down when dropped.
pub(crate) struct Posting<'a> {
    cards: &'a Cards,
    id: String,
    answer: oneshot::Receiver<Answer>,
}

impl Drop for Posting<'_> {
    fn drop(&mut self) {
        self.cards.open.lock().retain(|posted| posted.card.id != self.id);
        self.cards.changed.send_replace(());
    }
}

struct StopAsking<'a>(&'a Operation);

impl Drop for StopAsking<'_> {
    fn drop(&mut self) {
        self.0.set_asking(None);
    }
}

impl Card {
    pub(crate) fn new(device: (&str, String), agent: &str, task: &str, subject: Subject) -> Self {
        Self {
            id: desk::short_id(),
            device: device.0.into(),
            device_name: device.1,
            agent: agent.into(),
            task: task.into(),
            opened_at: Timestamp::now(),
            expires_at: None,
            subject,
        }
    }
}

impl Cards {
    pub fn new(changed: watch::Sender<()>, clock: WallClock) -> Self {
        Self { open: Mutex::default(), opened: broadcast::Sender::new(MAX_OPEN), changed, clock }
    }

    pub fn post(&self, card: Card, picture: Option<Picture>) -> Result<Posting<'_>, Reply> {
        let mut open = self.open.lock();
        if card.subject.is_at_the_door()
            && open.iter().filter(|posted| posted.card.subject.is_at_the_door()).count() >= MAX_OPEN
        {
            return Err(Reply::new(Status::ApprovalDenied, "Too many new agents are waiting for the person."));
        }
        let id = card.id.clone();
        Ok(Posting { cards: self, id, answer: self.put_up(&mut open, card, picture) })
    }

    /// Posts a card that nobody waits on. It stays until it is answered.
    pub fn pin(&self, card: Card) {
        drop(self.put_up(&mut self.open.lock(), card, None));
    }

    fn put_up(&self, open: &mut Vec<Posted>, card: Card, picture: Option<Picture>) -> oneshot::Receiver<Answer> {
        let (sender, answer) = oneshot::channel();
        open.push(Posted { card: card.clone(), picture, answer: sender });
        let _ = self.opened.send(card);
        self.changed.send_replace(());
        answer
    }

    /// Waits for an answer that allows. A denial, expiry or withdrawal is the reply to give instead.
    pub async fn ask(
        &self,
        mut card: Card,
        picture: Option<Picture>,
        question: String,
        expiry: Duration,
        operation: &Operation,
    ) -> Result<Answer, Reply> {
        let opened_at = self.clock.now();
        (card.opened_at, card.expires_at) = (opened_at, opened_at.checked_add(expiry).ok());
        let asking = Asking { id: card.id.clone(), question };
        let mut posting = self.post(card, picture)?;
        operation.set_asking(Some(asking));
        let _asking = StopAsking(operation);
        let answer = tokio::select! {
            biased;
            () = operation.abandoned().cancelled() => return Err(Operation::abandoned_reply()),
            answer = &mut posting.answer => answer.map_err(|_| Operation::abandoned_reply())?,
            () = self.clock.sleep(expiry, opened_at) => {
                let silence = format!("Nobody answered within {} s, and nothing was done.", expiry.as_secs());
                return Err(Reply::new(Status::ApprovalDenied, silence));
            }
        };
        match answer {
            Answer::Deny { note } => {
                let note =
                    note.filter(|note| !note.trim().is_empty()).map(|note| format!("Their note: {}", quoted(&note)));
                Err(Reply::new(Status::ApprovalDenied, "The person said no, and nothing was done.").notes(note))
            }
            Answer::Once
            | Answer::Task
            | Answer::Always
            | Answer::Admit { .. }
            | Answer::TakeOver
            | Answer::Resume
            | Answer::AddRule => Ok(answer),
        }
    }
}
