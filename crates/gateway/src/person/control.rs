//! Answering cards, taking over, handing back and stopping.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use phonegate_driver::Steering;
use phonegate_policy::{Agent, Grant, edit};

use super::{Answer, Control, Refusal, Subject};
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

fn within_limit(text: Option<&str>) -> Result<(), Refusal> {
    match text.and_then(|text| text.chars().nth(MAX_TEXT_CHARS)) {
        Some(_) => Err(Refusal::Invalid("The text is longer than the limit of 16,384 characters.".into())),
        None => Ok(()),
    }
}

impl Gateway {
    /// A card is answered once. One whose answer could not be saved stays open.
    pub fn answer(&self, id: &str, answer: Answer) -> Result<(), Refusal> {
        let (settings, mut open) = (&self.0.settings, self.0.cards.open.lock());
        let Some(at) = open.iter().position(|posted| posted.card.id == id) else {
            return Err(Refusal::Gone("That card has been answered or withdrawn.".into()));
        };
        let card = &open[at].card;
        match (&card.subject, &answer) {
            (Subject::NewAgent, &Answer::Admit { scope }) => {
                settings.edit_config(|text| edit::set_agent(text, &card.agent, &Agent { scope, apps: Vec::new() }))?;
            }
            (Subject::Step { grantable: true, app, kind, .. }, Answer::Always) => {
                settings
                    .edit_rules(|text| edit::add_always_allow(text, &Grant { app: app.id.clone(), kind: *kind }))?;
            }
            (Subject::Step { .. } | Subject::OpenApp { .. } | Subject::NewAgent, Answer::Deny { note }) => {
                within_limit(note.as_deref())?
            }
            (Subject::Step { .. } | Subject::OpenApp { .. }, Answer::Once | Answer::TakeOver)
            | (Subject::Step { grantable: true, .. } | Subject::OpenApp { .. }, Answer::Task) => {}
            _ => return Err(Refusal::Invalid("That card does not take this answer.".into())),
        }
        let posted = open.remove(at);
        drop(open);
        if answer == Answer::TakeOver {
            self.take_over(&posted.card.device)?;
        }
        let _ = posted.answer.send(answer);
        self.0.mark_changed();
        Ok(())
    }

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

    /// Ends the phone's task, and says whether it had one.
    pub fn stop(&self, device: &str) -> Result<bool, Refusal> {
        Ok(self.stop_phone(&self.phone(device)?))
    }

    /// Ends every task and turns away every agent that waits to be let in. Says how many tasks it ended.
    pub fn stop_all(&self) -> usize {
        self.0.tasks.lobby.lock().values().for_each(|desk| desk.withdraw());
        self.0.tasks.all().iter().filter(|task| self.stop_phone(&task.phone)).count()
    }

    fn stop_phone(&self, phone: &Arc<Phone>) -> bool {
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
        Ok(phone.device().await?.steer(steering).await?)
    }

    pub async fn clipboard(&self, device: &str) -> Result<String, Refusal> {
        Ok(self.phone(device)?.device().await?.clipboard().await?)
    }

    /// Turns the screen on, for a person who looks at a dark mirror.
    pub async fn wake(&self, device: &str) -> Result<(), Refusal> {
        Ok(self.phone(device)?.device().await?.wake().await?)
    }
}
