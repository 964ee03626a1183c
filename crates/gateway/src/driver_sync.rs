//! Keeping a phone's driver in step with its task, and noticing the person's own touch.

use std::sync::Arc;
use std::time::Duration;

use phonegate_driver::{Device, Error};
use phonegate_history::TaskId;
use phonegate_policy::Scope;

use crate::ending::Ending;
use crate::gateway::Shared;
use crate::phones::{Control, Phone};
use crate::tasks::{Display, Task};

const WATCH_RETRY: Duration = Duration::from_secs(2);

/// What a driver was last told.
#[derive(Default)]
pub(crate) struct Told {
    task: Option<TaskId>,
    working: bool,
}

impl Shared {
    /// Brings the driver up to date. That goes on to its end even if this call is dropped.
    pub async fn tell_driver(self: &Arc<Self>, phone: &Arc<Phone>) {
        let (shared, phone) = (self.clone(), phone.clone());
        let _ = self.chores.spawn(async move { shared.catch_up(&phone).await }).await;
    }

    async fn catch_up(self: &Arc<Self>, phone: &Phone) {
        let mut told = phone.told.lock().await;
        let choices = phone.choices(self.settings.latest().as_deref());
        // A paused phone is put back, and made ready again when it is resumed.
        let mut task = self.tasks.on(phone);
        if let Some(paused) = task.take_if(|_| choices.paused) {
            paused.state.lock().prepared = false;
        }
        if task.is_none() && told.task.is_none() {
            return;
        }
        let Ok(device) = phone.device().await else { return };
        if told.task != task.as_ref().map(|task| task.id) {
            if told.task.is_some() {
                device.set_agent_working(false).await;
                device.end_task().await;
                phone.last_ocr.forget();
            }
            *told = Told { task: task.as_ref().map(|task| task.id), working: false };
            if let Some(task) = &task {
                self.choose_display(task, &**device, choices.background).await;
                self.mark_changed();
            }
        }
        let working = task.is_some() && !phone.person_has_it();
        if told.working != working {
            device.set_agent_working(working).await;
            told.working = working;
        }
    }

    async fn choose_display(self: &Arc<Self>, task: &Arc<Task>, device: &dyn Device, hidden_is_allowed: bool) {
        let main = |why: Option<String>| Display::Main { why };
        let was_hidden = task.state.lock().display.as_ref().map(|display| matches!(display, Display::Hidden));
        let display = match (was_hidden.or(task.terms.background), hidden_is_allowed) {
            // There is nothing to watch on a display of one's own.
            _ if self.only_watches(task) => main(None),
            (Some(false), _) | (None, false) => main(None),
            (Some(true), false) => main(Some("the person has not turned background work on for this phone".into())),
            (_, true) => device
                .set_background(true)
                .await
                .map_or_else(|error| main(Some(error.to_string())), |()| Display::Hidden),
        };
        // Work that began out of sight never moves to the person's own screen.
        if was_hidden == Some(true) && !matches!(display, Display::Hidden) {
            self.end_task(task, Ending::DisplayLost);
        }
        let mut state = task.state.lock();
        (state.display, state.prepared) = (Some(display), true);
    }

    fn only_watches(&self, task: &Task) -> bool {
        self.standing(task).is_ok_and(|standing| standing.scope == Scope::WatchOnly)
    }

    /// For as long as the task lasts, a touch on the phone itself takes over.
    pub async fn watch_for_touches(self: Arc<Self>, task: Arc<Task>) {
        let watching = async {
            loop {
                self.tell_driver(&task.phone).await;
                // The phone's own screen stays the person's while the agent has another.
                if task.is_in_background() {
                    return;
                }
                match async { task.phone.device().await?.persons_touches().await }.await {
                    Ok(mut touches) => {
                        while touches.recv().await.is_some() {
                            self.heed_touch(&task);
                        }
                    }
                    Err(Error::Unsupported(_)) => return,
                    Err(_) => {}
                }
                tokio::time::sleep(WATCH_RETRY).await;
            }
        };
        task.over.run_until_cancelled(watching).await;
    }

    /// Unlocking the phone for an agent, or using it while one only watches, is no takeover.
    fn heed_touch(self: &Arc<Self>, task: &Task) {
        if !self.only_watches(task) && !task.state.lock().found_locked {
            self.pass_phone(&task.phone, |control| if control == Control::Agent { Control::Person } else { control });
        }
    }
}
