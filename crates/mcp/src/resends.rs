//! Recognising a request that is sent again although we answered it, or are still at it.
//!
//! The gateway covers a break that we saw. One on the far side of a proxy shows only as the same
//! JSON-RPC id with the same arguments.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use crate::messages::Message;
use crate::{ToolCall, ToolResult};

const WINDOW: Duration = Duration::from_secs(120);
pub(crate) const NOT_RUN_AGAIN: &str = "\nThis request repeats the last one's id, so it was not run again.";
const LOOKS: [&str; 3] = ["phone_observe", "phone_apps", "phone_devices"];

/// Closes without a value when the first call was cut off.
type Outcome = watch::Receiver<Option<ToolResult>>;

pub(crate) enum Arrival {
    First(watch::Sender<Option<ToolResult>>),
    Again(Outcome),
}

/// One agent's latest call that acts.
#[derive(Default)]
pub(crate) struct Resends {
    latest: Option<(String, ToolCall, Instant, Outcome)>,
    /// The client has been seen to count. One that starts over for each call uses a single id, and
    /// its second tap on the same button is a second tap.
    ids_differ: bool,
}

impl Resends {
    pub fn arrive(&mut self, id: &str, call: &ToolCall) -> Arrival {
        // A look can be repeated freely, and may come between an action and its resend.
        if LOOKS.contains(&call.tool.as_str()) {
            self.ids_differ |= self.latest.as_ref().is_some_and(|(latest_id, ..)| latest_id != id);
            return Arrival::First(watch::Sender::new(None));
        }
        if let Some((latest_id, latest_call, at, outcome)) = &self.latest {
            let cut_off = outcome.has_changed().is_err() && outcome.borrow().is_none();
            if latest_id != id || latest_call != call {
                self.ids_differ = latest_id != id;
            } else if self.ids_differ && at.elapsed() < WINDOW && !cut_off {
                return Arrival::Again(outcome.clone());
            }
        }
        let (sender, outcome) = watch::channel(None);
        self.latest = Some((id.to_owned(), call.clone(), Instant::now(), outcome));
        Arrival::First(sender)
    }
}

/// An array of messages, with the answers to those that acted. [`Resends`] would know only its last call again.
pub(crate) struct SentArray {
    members: Vec<Message>,
    answers: HashMap<usize, Value>,
}

/// One agent's latest array that acts, unless a single call has acted since.
#[derive(Default)]
pub(crate) struct LatestArray(Option<(Vec<Message>, Instant, Arc<Mutex<SentArray>>)>);

fn acts(message: &Message) -> bool {
    matches!(message, Message::Request(request)
        if request["method"] == "tools/call" && !LOOKS.iter().any(|look| request["params"]["name"] == *look))
}

impl LatestArray {
    pub fn arrive(&mut self, members: Vec<Message>) -> Arc<Mutex<SentArray>> {
        if let Some((_, _, array)) =
            self.0.as_ref().filter(|(latest, at, _)| *latest == members && at.elapsed() < WINDOW)
        {
            return array.clone();
        }
        let array = Arc::new(Mutex::new(SentArray { members: members.clone(), answers: HashMap::new() }));
        if members.iter().any(acts) {
            self.0 = Some((members, Instant::now(), array.clone()));
        }
        array
    }

    pub fn pass(&mut self, single: &Message) {
        self.0.take_if(|_| acts(single));
    }
}

impl SentArray {
    pub fn members(&self) -> &[Message] {
        &self.members
    }

    pub fn earlier_answer(&self, index: usize) -> Option<Value> {
        let mut answer = self.answers.get(&index)?.clone();
        if let Some(Value::String(text)) = answer.pointer_mut("/result/content/0/text") {
            text.push_str(NOT_RUN_AGAIN);
        }
        Some(answer)
    }

    pub fn keep_answer(&mut self, index: usize, answer: &Value) {
        if self.members.get(index).is_some_and(acts) {
            self.answers.insert(index, answer.clone());
        }
    }
}
