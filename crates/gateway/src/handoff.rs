//! `phone_handoff`: the agent asks the person to do something, and waits.

use std::time::Duration;

use phonegate_driver::{DeviceState, Error};

use crate::cards::{Card, Subject};
use crate::desk::Operation;
use crate::ocr::Ocr;
use crate::phones::{Control, Phone};
use crate::step::Run;
use crate::{Reply, Status};

const POLL: Duration = Duration::from_secs(1);

/// Whether the phone is locked or lacks a setup step; `None` when it cannot be asked.
async fn is_in_the_way(phone: &Phone) -> Option<bool> {
    if matches!(phone.info().state, DeviceState::NeedsSetup(_)) {
        return Some(true);
    }
    match phone.device().await.ok()?.vitals().await {
        Ok(vitals) => Some(vitals.locked),
        Err(Error::NeedsSetup(_)) => Some(true),
        Err(_) => None,
    }
}

impl Run {
    pub async fn hand_off(&self, reason: &str) -> Result<Reply, Reply> {
        let (shared, task, phone) = (&self.shared, &self.task, &self.task.phone);
        let name = phone.name(shared.settings.latest().as_deref());
        let card =
            Card::new((&phone.id, name), &task.agent, &task.terms.task, Subject::Handoff { reason: reason.into() });
        // A person who took the phone by their own choice gives it back themselves.
        let agents_choice = !phone.person_has_it();
        let ends_by_itself = agents_choice && !task.is_in_background() && is_in_the_way(phone).await == Some(true);
        if agents_choice {
            shared.pass_phone(phone, |control| if control == Control::Agent { Control::HandedOff } else { control });
        }
        let posting = shared.cards.post(card, None)?;
        self.operation.set_progress(
            "The person has the phone. They hand it back in the console, which `phonegate open` shows them.".into(),
        );
        let entry = self.open_entry("phone_handoff", "Hand the phone to the person", reason);

        let mut control = phone.control.subscribe();
        let cleared = async {
            while is_in_the_way(phone).await != Some(false) {
                tokio::time::sleep(POLL).await;
            }
            shared.pass_phone(phone, |_| Control::Agent);
        };
        let back = tokio::select! {
            biased;
            () = task.over.cancelled() => Err(task.interruption()),
            () = self.operation.abandoned().cancelled() => Err(Operation::abandoned_reply()),
            _ = async { control.wait_for(|control| *control == Control::Agent).await.is_ok() } => Ok("The person handed the phone back."),
            () = cleared, if ends_by_itself => Ok("The phone is ready."),
        };
        drop(posting);
        // An agent that stops waiting does not get the phone back by that.
        shared.pass_phone(phone, |control| if control == Control::HandedOff { Control::Person } else { control });
        let reply = match back {
            Ok(how) => {
                let look = async {
                    self.operation.attention().await?;
                    shared.tell_driver(phone).await;
                    Ok(Reply::new(Status::Settled, how).showing(&shared.see_unlocked(task, Ocr::WhereNeeded).await?))
                };
                task.unless_interrupted(look).await
            }
            Err(reply) => reply,
        };
        self.keep_handoff(&entry);
        self.close_entry(entry, &reply, None);
        Ok(reply)
    }
}
