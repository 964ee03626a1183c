//! What is going on.

use std::sync::Arc;

use jiff::Timestamp;
use phonegate_driver::{Check, DeviceInfo, Picture, Route, Vitals};
use phonegate_history::TaskId;
use phonegate_policy::Policy;
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, watch};

use super::{Card, Control, Touch};
use crate::Gateway;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Overview {
    pub phones: Vec<PhoneView>,
    /// Oldest first.
    pub cards: Vec<Card>,
    /// Such as a rules file that does not parse, each with its fix.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PhoneView {
    /// Its `name` is the person's, if they gave one.
    #[serde(flatten)]
    pub info: DeviceInfo,
    pub vitals: Option<Vitals>,
    pub paused: bool,
    /// Its PIN is in the system's keyring.
    pub has_pin: bool,
    pub control: Control,
    pub task: Option<TaskView>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reminder: Option<Check>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskView {
    pub id: TaskId,
    pub agent: String,
    pub description: String,
    pub started_at: Timestamp,
    pub last_step: Option<String>,
    /// It runs on a hidden display, which the mirror then shows.
    pub background: bool,
}

impl Gateway {
    pub fn overview(&self) -> Overview {
        let (shared, policy) = (&self.0, self.0.settings.latest());
        let phones = shared.phones.known().into_iter().filter_map(|phone| {
            let (choices, task) = (phone.choices(policy.as_deref()), shared.tasks.on(&phone));
            let info = DeviceInfo { name: phone.name(policy.as_deref()), ..phone.info() };
            let (listed, vitals) = {
                let presence = phone.presence.lock();
                (presence.listed, presence.vitals)
            };
            let control = *phone.control.borrow();
            let task = task.map(|task| TaskView {
                id: task.id,
                agent: task.agent.clone(),
                description: task.terms.task.clone(),
                started_at: task.started,
                background: task.is_in_background(),
                last_step: task.state.lock().last_step.clone(),
            });
            ((listed || task.is_some()) && !choices.removed).then_some(PhoneView {
                info,
                vitals,
                paused: choices.paused,
                has_pin: shared.home.pin_marker(&phone.id).exists(),
                control,
                task,
                routes: phone.provider.routes(&phone.id),
                reminder: phone.provider.reminder(&phone.id),
            })
        });
        let phones = phones.collect();
        let mut problems = shared.settings.problems();
        problems.extend(shared.history_problem.lock().clone());
        problems.extend(shared.phones.failures().iter().map(ToString::to_string));
        let cards = shared.cards.open.lock().iter().map(|posted| posted.card.clone()).collect();
        Overview { phones, cards, problems }
    }

    /// Asks the providers for their phones first.
    pub async fn fresh_overview(&self) -> Overview {
        self.0.settings.reload();
        self.0.phones.refresh().await;
        self.overview()
    }

    /// The policy in force, and what is wrong with its files. There is none until both have been read once.
    pub fn policy_in_force(&self) -> (Option<Arc<Policy>>, Vec<String>) {
        self.0.settings.reload();
        (self.0.settings.latest(), self.0.settings.problems())
    }

    /// Marked when the overview, the settings or the history may have changed. Batteries and locks
    /// are read only while a receiver is held, so hold one only for an open page.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changed.subscribe()
    }

    /// Each card, as it opens.
    pub fn new_cards(&self) -> broadcast::Receiver<Card> {
        self.0.cards.opened.subscribe()
    }

    pub fn touches(&self) -> broadcast::Receiver<Touch> {
        self.0.touches.subscribe()
    }

    pub fn card_picture(&self, id: &str) -> Option<Picture> {
        self.0.cards.open.lock().iter().find(|posted| posted.card.id == id)?.picture.clone()
    }
}
