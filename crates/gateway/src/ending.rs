//! How a task ends.

use std::sync::Arc;

use jiff::Timestamp;
use tokio::task::JoinHandle;

use crate::gateway::Shared;
use crate::tasks::Task;
use crate::{Reply, Status, heap};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Ending {
    Released { outcome: String, summary: Option<String> },
    Stopped,
    Idle,
    CallerGone,
    PhoneGone,
    DisplayLost,
    Shutdown,
}

impl Ending {
    fn outcome(&self) -> &str {
        match self {
            Self::Released { outcome, .. } => outcome,
            Self::Stopped | Self::Shutdown => "stopped",
            Self::Idle | Self::CallerGone => "abandoned",
            Self::PhoneGone | Self::DisplayLost => "disconnected",
        }
    }

    pub fn reply(&self) -> Reply {
        let (status, why) = match self {
            Self::Stopped => return Reply::new(Status::Stopped, "The person stopped the task."),
            Self::Shutdown => return Reply::new(Status::Stopped, "The gateway is shutting down."),
            Self::PhoneGone => (Status::DeviceOffline, "The task ended, because the phone was gone for 60 s."),
            Self::DisplayLost => {
                (Status::NotFound, "The task ended, because its hidden display could not be had again.")
            }
            Self::Idle => (Status::NotFound, "The task ended after 10 idle minutes."),
            Self::Released { .. } | Self::CallerGone => (Status::NotFound, "You have no task on a phone."),
        };
        Reply::new(status, why).advice("Call phone_connect to start a task.")
    }
}

impl Shared {
    /// No input is sent for the task once this returns. The handle ends when the phone has been
    /// put back and the history is complete.
    pub fn end_task(self: &Arc<Self>, task: &Arc<Task>, ending: Ending) -> Option<JoinHandle<()>> {
        let (caller, knows_secrets) = {
            let mut state = task.state.lock();
            if state.ending.is_some() {
                return None;
            }
            (state.ending, state.snapshot) = (Some(ending.clone()), None);
            (state.caller_gone.is_none().then(|| state.caller.clone()), state.knows_bank || state.used_secret)
        };
        task.over.cancel();
        self.tasks.ended.lock().extend(caller.map(|caller| (caller, ending.clone())));
        self.tasks.running.lock().retain(|running| running.id != task.id);
        self.mark_changed();
        let (shared, task) = (self.clone(), task.clone());
        Some(self.chores.spawn(async move {
            task.desk.clear().await;
            task.writers.close();
            task.writers.wait().await;
            shared.tell_driver(&task.phone).await;
            let closing = tokio::task::spawn_blocking(move || {
                // A summary of work in a bank would be that bank's text, and one of a flow may repeat its inputs.
                let summary = match (&ending, shared.settings.latest()) {
                    (Ending::Released { summary: Some(summary), .. }, Some(policy)) if !knows_secrets => {
                        Some(task.secrets.mask_agents_text(&policy, summary))
                    }
                    _ => None,
                };
                if let Ok(history) = shared.history() {
                    let _ = shared.recorded(history.end_task(
                        task.id,
                        ending.outcome(),
                        summary.as_deref(),
                        Timestamp::now(),
                    ));
                }
                shared.mark_changed();
                heap::trim();
            });
            let _ = closing.await;
        }))
    }
}
