//! Taking over, handing back and stopping.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use phonegate_driver::Steering;

use super::{Control, Refusal};
use crate::ending::Ending;
use crate::gateway::Shared;
use crate::phones::Phone;
use crate::{Gateway, MAX_TEXT_CHARS};

impl Shared {
    /// Changes who has the phone. No agent's input is sent once it has passed to the person.
    pub fn pass_phone(self: &Arc<Self>, phone: &Arc<Phone>, to: impl FnOnce(Control) -> Control) {
        let task = self.tasks.on(phone);
        let mut state = task.as_ref().map(|task| task.state.lock());
        let passed = phone.control.send_if_modified(|control| {
            let next = to(*control);
            std::mem::replace(control, next) != next
        });
        if !passed {
            return;
        }
        phone.inputs.fetch_add(1, Ordering::SeqCst);
        if let (Some(task), Some(state)) = (&task, &mut state) {
            state.interrupt.cancel();
            // What the phone shows from here on may be the person's own doing.
            state.watch = None;
            if !phone.person_has_it() {
                state.interrupt = task.over.child_token();
            }
        }
        drop(state);
        self.mark_changed();
        let (shared, phone) = (self.clone(), phone.clone());
        self.chores.spawn(async move { shared.tell_driver(&phone).await });
    }
}

pub(super) fn within_limit(text: Option<&str>) -> Result<(), Refusal> {
    match text.and_then(|text| text.chars().nth(MAX_TEXT_CHARS)) {
        Some(_) => Err(Refusal::Invalid("The text is longer than the limit of 16,384 characters.".into())),
        None => Ok(()),
    }
}

impl Gateway {
    /// Agents get nothing from the phone until it is handed back.
    pub fn take_over(&self, device: &str) -> Result<(), Refusal> {
        self.0.pass_phone(&self.phone(device)?, |_| Control::Person);
        Ok(())
    }

    /// The agent gets `note` with its next result.
    pub fn hand_back(&self, device: &str, note: Option<&str>) -> Result<(), Refusal> {
        within_limit(note)?;
        let phone = self.phone(device)?;
        if let Some(task) = self.0.tasks.on(&phone) {
            task.state.lock().persons_note = note.map(str::trim).filter(|note| !note.is_empty()).map(str::to_owned);
        }
        self.0.pass_phone(&phone, |_| Control::Agent);
        Ok(())
    }

    /// Ends the phone's task, and says whether it had one. Its agent gets a phone again only through a card.
    pub fn stop(&self, device: &str) -> Result<bool, Refusal> {
        Ok(self.stop_phone(&self.phone(device)?))
    }

    /// Stops every task and turns away every agent that waits to be let in. Says how many tasks it ended.
    pub fn stop_all(&self) -> usize {
        self.0.tasks.lobby.lock().values().for_each(|desk| desk.withdraw());
        self.0.tasks.all().iter().filter(|task| self.stop_phone(&task.phone)).count()
    }

    /// Ends every task for a gateway that is about to quit, which holds nothing against their agents.
    pub fn end_all(&self) -> usize {
        self.0.tasks.all().iter().filter(|task| self.end_work_on(&task.phone)).count()
    }

    fn stop_phone(&self, phone: &Arc<Phone>) -> bool {
        if let Some(task) = self.0.tasks.on(phone) {
            self.0.stops.add(&task.agent);
        }
        self.end_work_on(phone)
    }

    pub(super) fn end_work_on(&self, phone: &Arc<Phone>) -> bool {
        let stopped = self.0.tasks.on(phone).and_then(|task| self.0.end_task(&task, Ending::Stopped)).is_some();
        self.0.pass_phone(phone, |control| if control == Control::Person { control } else { Control::Agent });
        stopped
    }

    /// The person's own input. While an agent has a task, the first takes over.
    pub async fn steer(&self, device: &str, steering: Steering) -> Result<(), Refusal> {
        if let Steering::Text { text } = &steering {
            within_limit(Some(text))?;
        }
        let phone = self.phone(device)?;
        if self.0.tasks.on(&phone).is_some() {
            self.0.pass_phone(&phone, |_| Control::Person);
        }
        // The agent's finger has to be up before the person's goes down.
        drop(phone.hands.lock().await);
        phone.inputs.fetch_add(1, Ordering::SeqCst);
        if !matches!(steering, Steering::Text { .. }) {
            return Ok(phone.device().await?.steer(steering).await?);
        }
        // Dropped with its tab, a paste would leave the text on the phone's clipboard.
        let pasting = self.0.chores.spawn(async move { phone.device().await?.steer(steering).await });
        Ok(pasting.await.map_err(|error| Refusal::Failed(error.to_string()))??)
    }

    pub async fn clipboard(&self, device: &str) -> Result<String, Refusal> {
        Ok(self.phone(device)?.device().await?.clipboard().await?)
    }

    /// Turns the screen on, for a person who looks at a dark mirror.
    pub async fn wake(&self, device: &str) -> Result<(), Refusal> {
        Ok(self.phone(device)?.device().await?.wake().await?)
    }
}
