//! What the person has allowed for one task, and when that ends.

use std::time::Duration;

use jiff::Timestamp;
use phonegate_policy::Grant;
use tokio::time::Instant;

use crate::tasks::{Task, TaskState};

/// After this long without a call, a task ends. If the computer slept through it, only its consent does.
pub(crate) const IDLE_LIMIT: Duration = Duration::from_secs(600);

/// It is for one task in one process.
pub(crate) struct Consent {
    pub grants: Vec<Grant>,
    /// Ids of the banking apps that are open.
    pub opened: Vec<String>,
    /// By the wall clock.
    last_active: Timestamp,
}

impl Consent {
    pub fn none(now: Timestamp) -> Self {
        Self { grants: Vec::new(), opened: Vec::new(), last_active: now }
    }
}

impl Task {
    /// The agent has called, or has to wait for the person.
    pub fn note_activity(&self) {
        let mut state = self.state.lock();
        self.drop_lapsed_consent(&mut state);
        (state.last_call, state.consent.last_active) = (Instant::now(), self.clock.now());
    }

    pub fn drop_lapsed_consent(&self, state: &mut TaskState) {
        if self.clock.has_passed(IDLE_LIMIT, state.consent.last_active) {
            state.consent = Consent::none(self.clock.now());
        }
    }

    /// Whoever calls next may be another process. It gets no grant, no open card, and nothing that was read in a bank.
    pub fn change_hands(&self) {
        // First, so that an answer which is on its way grants nothing.
        self.desk.withdraw();
        let knows_bank = {
            let mut state = self.state.lock();
            state.consent = Consent::none(self.clock.now());
            if state.knows_bank {
                (state.events, state.events_since_input, state.shown) = Default::default();
            }
            state.knows_bank
        };
        if knows_bank {
            self.desk.veil_result();
            *self.unfinished_list.lock() = None;
        }
    }
}
