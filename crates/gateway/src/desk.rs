//! Work that outlasts a call.
//!
//! A call may block for 45 s, but an approval or a batch can take longer. So each runs as an
//! [`Operation`] of its own, and calls only attend to it. An operation sends input only while a call
//! attends; a repeated call picks it up where it stands, which is why no step is ever done twice.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::request::{Command, ReadList, Request};
use crate::{Reply, Status};

/// Short of 45 s by enough to send the reply.
pub(crate) const CALL_LIMIT: Duration = Duration::from_millis(44_500);
/// How long an operation waits for its caller to come back.
const UNATTENDED_LIMIT: Duration = Duration::from_secs(600);
/// How long the result of a call that broke is kept for the same call sent again.
const RESEND_WINDOW: Duration = Duration::from_secs(120);

/// Short, since a model repeats it. It is good only for the caller that it was given to.
pub(crate) fn short_id() -> String {
    format!("a{:08x}", rand::random::<u32>())
}

/// An open card, as the agent is told of it.
#[derive(Debug, Clone)]
pub(crate) struct Asking {
    pub id: String,
    pub question: String,
}

#[derive(Default)]
struct State {
    attended: bool,
    asking: Option<Asking>,
    progress: String,
    /// Input has been sent, so the caller must learn the result.
    acted: bool,
    /// The id that the caller was last given to come back with.
    ticket: Option<String>,
    finished: Option<(Reply, Instant)>,
    /// The caller has the result, but will repeat the call for the sake of other phones.
    kept: bool,
    /// What it read is not for whoever comes for the result.
    veiled: bool,
}

pub(crate) struct Operation {
    command: Command,
    state: watch::Sender<State>,
    abandoned: CancellationToken,
}

impl Operation {
    pub fn abandoned(&self) -> &CancellationToken {
        &self.abandoned
    }

    pub fn reads_a_list(&self) -> bool {
        matches!(self.command, Command::ReadList(_))
    }

    pub fn abandoned_reply() -> Reply {
        Reply::new(Status::Stale, "The call was withdrawn before this step.")
    }

    /// Waits until a call attends, and says whether that took any waiting.
    pub async fn attention(&self) -> Result<bool, Reply> {
        let mut state = self.state.subscribe();
        let waited = !state.borrow().attended;
        let attended = timeout(UNATTENDED_LIMIT, async { state.wait_for(|state| state.attended).await.is_ok() });
        match self.abandoned.run_until_cancelled(attended).await {
            Some(Ok(true)) => Ok(waited),
            _ => Err(Self::abandoned_reply()),
        }
    }

    pub fn set_asking(&self, asking: Option<Asking>) {
        self.state.send_modify(|state| state.asking = asking);
    }

    pub fn set_progress(&self, progress: String) {
        self.state.send_modify(|state| state.progress = progress);
    }

    pub fn mark_acted(&self) {
        self.state.send_modify(|state| state.acted = true);
    }

    async fn reached(&self, condition: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(condition).await;
    }

    /// Whether `request`, its ticket aside, is this operation's own call sent again.
    fn is_repeated_by(&self, request: &Request) -> bool {
        let state = self.state.borrow();
        if state.kept {
            return !request.devices.is_empty() && same_call(&self.command, &request.command);
        }
        let recent = state.finished.as_ref().is_none_or(|(_, at)| at.elapsed() < RESEND_WINDOW);
        let owed = state.acted || (state.ticket.is_some() && !self.abandoned.is_cancelled());
        same_call(&self.command, &request.command)
            && recent
            && (owed || state.finished.is_none() && !self.abandoned.is_cancelled())
    }
}

/// Models reword their `intent` when they repeat a call, and it changes nothing that is done.
fn same_call(first: &Command, again: &Command) -> bool {
    match (first, again) {
        (Command::Step(first), Command::Step(again)) => first.kind == again.kind,
        (Command::Batch(first), Command::Batch(again)) => {
            first.iter().map(|step| &step.kind).eq(again.iter().map(|step| &step.kind))
        }
        (Command::ReadList(first), Command::ReadList(again)) => {
            *first == ReadList { intent: first.intent.clone(), ..again.clone() }
        }
        _ => first == again,
    }
}

/// One call's limits.
pub(crate) struct Visit<'a> {
    pub started: Instant,
    /// How long it waits for the person.
    pub hold: Duration,
    /// The caller took the call back.
    pub cancelled: &'a CancellationToken,
    /// The call is for several phones, so a result stays on the desk until [`Desk::drop_result`].
    pub is_one_of_several: bool,
}

/// Ends a call's attendance, however the call ends.
struct Attendance<'a>(&'a Operation);

impl Drop for Attendance<'_> {
    fn drop(&mut self) {
        self.0.state.send_modify(|state| state.attended = false);
    }
}

/// Where one caller's calls for one phone take turns.
#[derive(Default)]
pub(crate) struct Desk {
    turn: tokio::sync::Mutex<()>,
    current: Mutex<Option<Arc<Operation>>>,
}

impl Desk {
    fn current(&self) -> Option<Arc<Operation>> {
        self.current.lock().clone()
    }

    /// Withdraws the operation, and waits until it has let go of the phone.
    pub async fn clear(&self) {
        if let Some(operation) = self.current() {
            operation.abandoned.cancel();
            operation.reached(|state| state.finished.is_some()).await;
            self.current.lock().take_if(|current| Arc::ptr_eq(current, &operation));
        }
    }

    /// Voids the id that an earlier caller was given.
    pub fn withdraw(&self) {
        if let Some(operation) = self.current() {
            operation.abandoned.cancel();
            operation.state.send_modify(|state| state.ticket = None);
        }
    }

    /// A repeated call still learns how the operation ended, and no more.
    pub fn veil_result(&self) {
        if let Some(operation) = self.current() {
            operation.state.send_modify(|state| state.veiled = true);
        }
    }

    /// The caller has learnt where things stand some other way, and means it if it repeats a call.
    pub fn forget_result(&self) {
        self.current.lock().take_if(|operation| {
            let state = operation.state.borrow();
            state.finished.is_some() && state.ticket.is_none() && !state.kept
        });
    }

    /// Whether `command` is under way here, or has a result that the caller has not got.
    pub fn owes(&self, command: &Command) -> bool {
        self.current().is_some_and(|operation| same_call(&operation.command, command) && !operation.state.borrow().kept)
    }

    /// The caller has the result of `command`, and gets it again for as long as other phones are at it.
    pub fn keep_result(&self, command: &Command) {
        if let Some(operation) = self.current().filter(|operation| same_call(&operation.command, command)) {
            operation.state.send_modify(|state| state.kept = state.finished.is_some());
        }
    }

    /// Lets `command` start anew, if it has finished.
    pub fn drop_result(&self, command: &Command) {
        self.current
            .lock()
            .take_if(|operation| same_call(&operation.command, command) && operation.state.borrow().finished.is_some());
    }

    /// Runs a call that only looks, after the calls before it, or beside one that waits on a card.
    pub async fn look(&self, visit: &Visit<'_>, looking: impl Future<Output = Reply>) -> Reply {
        let in_turn = async {
            let _turn = tokio::select! {
                biased;
                turn = self.turn.lock() => Some(turn),
                _ = self.card_opens() => None,
            };
            self.forget_result();
            looking.await
        };
        tokio::select! {
            reply = in_turn => reply,
            () = visit.cancelled.cancelled() => Operation::abandoned_reply(),
            () = sleep_until(visit.started + CALL_LIMIT) => busy(),
        }
    }

    /// Starts `work` for `request`, or picks up the operation that `request` repeats.
    pub async fn run<Work>(
        &self,
        request: &Request,
        visit: &Visit<'_>,
        work: impl FnOnce(Arc<Operation>) -> Work,
    ) -> Reply
    where
        Work: Future<Output = Reply> + Send + 'static,
    {
        let _turn = tokio::select! {
            biased;
            turn = self.turn.lock() => turn,
            asking = self.card_opens(), if request.ticket.is_none() => return other_card_open(&asking),
            () = visit.cancelled.cancelled() => return Operation::abandoned_reply(),
            () = sleep_until(visit.started + CALL_LIMIT) => return busy(),
        };
        let current = self.current();
        if let Some(ticket) = &request.ticket {
            let issued = |operation: &Arc<Operation>| {
                let is_its_own = operation.state.borrow().ticket.as_ref() == Some(ticket);
                // A call for several phones has room for the id of only one.
                (is_its_own && same_call(&operation.command, &request.command))
                    || (visit.is_one_of_several && operation.is_repeated_by(request))
            };
            return match current.filter(issued) {
                Some(operation) => self.attend(&operation, visit).await,
                None => Reply::new(
                    Status::InvalidArgument,
                    "That id is used up, or was given for another call. Nothing was done.",
                )
                .advice("An id works once, with the very arguments that it was given for; otherwise call without it."),
            };
        }
        if let Some(operation) = current {
            if operation.is_repeated_by(request) {
                let resent = operation.state.borrow().acted;
                let reply = self.attend(&operation, visit).await;
                return if resent {
                    reply.note("This repeats a call that was under way, so it was not started again.")
                } else {
                    reply
                };
            }
            let asking = operation.state.borrow().asking.clone();
            if let Some(asking) = asking {
                return other_card_open(&asking);
            }
            if tokio::time::timeout_at(visit.started + CALL_LIMIT, self.clear()).await.is_err() {
                return busy();
            }
        }
        let operation = Arc::new(Operation {
            command: request.command.clone(),
            state: watch::Sender::new(State { attended: true, ..State::default() }),
            abandoned: CancellationToken::new(),
        });
        *self.current.lock() = Some(operation.clone());
        let (running, finishing) = (tokio::spawn(work(operation.clone())), operation.clone());
        tokio::spawn(async move {
            let reply =
                running.await.unwrap_or_else(|_| Reply::new(Status::Uncertain, "The gateway failed during this call."));
            finishing.state.send_modify(|state| state.finished = Some((reply, Instant::now())));
        });
        self.attend(&operation, visit).await
    }

    async fn card_opens(&self) -> Asking {
        loop {
            let Some(operation) = self.current() else { return std::future::pending().await };
            operation.reached(|state| state.asking.is_some() || state.finished.is_some()).await;
            let asking = operation.state.borrow().asking.clone();
            match asking {
                Some(asking) => return asking,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }

    async fn attend(&self, operation: &Operation, visit: &Visit<'_>) -> Reply {
        operation.state.send_modify(|state| state.attended = true);
        let _attendance = Attendance(operation);
        let held_long_enough = async {
            sleep_until(visit.started + visit.hold.min(CALL_LIMIT)).await;
            operation.reached(|state| state.asking.is_some()).await;
        };
        tokio::select! {
            biased;
            () = visit.cancelled.cancelled() => {
                let state = operation.state.borrow();
                // With input sent it stays parked, for the same call to carry on if that is sent again.
                if state.asking.is_some() || !state.acted {
                    operation.abandoned.cancel();
                }
                return Operation::abandoned_reply();
            }
            () = operation.reached(|state| state.finished.is_some()) => {}
            () = held_long_enough => {}
            () = sleep_until(visit.started + CALL_LIMIT) => {}
        }
        let mut reply = Reply::bare(Status::Running);
        operation.state.send_modify(|state| {
            if let Some((finished, _)) = &state.finished {
                reply = if state.veiled {
                    Reply::new(finished.status, "What this call read was for an earlier process. Observe the screen.")
                } else {
                    finished.clone()
                };
            } else if let Some(asking) = &state.asking {
                state.ticket = Some(asking.id.clone());
                reply = pending(asking).note(&state.progress);
            } else {
                let ticket = state.ticket.get_or_insert_with(short_id);
                reply = Reply::new(Status::Running, format!("resume: {ticket}")).note(&state.progress);
            }
        });
        if !reply.status.is_interim() && !visit.is_one_of_several {
            *self.current.lock() = None;
        }
        reply
    }
}

fn pending(asking: &Asking) -> Reply {
    Reply::new(Status::ApprovalPending, format!("approval_id: {}", asking.id))
        .note(&asking.question)
        .note("They answer in the phonegate console, which `phonegate open` shows them.")
}

fn other_card_open(asking: &Asking) -> Reply {
    pending(asking)
        .note("This call did nothing, because an earlier one is waiting.")
        .advice("Repeat that earlier call with this approval_id first.")
}

fn busy() -> Reply {
    Reply::new(Status::DeviceOffline, "The phone did not get to this call within 45 s, and nothing was done.")
}
