//! The agents' way in: each call goes to its task's desk.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use phonegate_screen::quoted;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::desk::{CALL_LIMIT, Visit};
use crate::ending::Ending;
use crate::gateway::Shared;
use crate::reply::MAX_RESULT_BYTES;
use crate::request::{Command, Request};
use crate::step::Run;
use crate::tasks::{Task, paused_after_miss};
use crate::telling::Whole;
use crate::{Caller, Gateway, Reply, Status};

impl Gateway {
    /// Returns within 45 s. `cancelled` fires when the caller takes the call back or is cut off.
    pub async fn call(&self, caller: &Caller, request: &Request, cancelled: &CancellationToken) -> Reply {
        self.call_each(caller, request, cancelled).await.notes(request.note_on_ignored())
    }

    async fn call_each(&self, caller: &Caller, request: &Request, cancelled: &CancellationToken) -> Reply {
        if request.devices.is_empty() {
            return self.call_one(caller, request, cancelled).await;
        }
        let (command, policy) = (&request.command, self.0.settings.policy().ok());
        let task_on = |device: &String| self.0.tasks.of(caller, Some(device.as_str()), policy.as_deref()?).ok();
        let tasks: Vec<Option<Arc<Task>>> = request.devices.iter().map(task_on).collect();
        let drop_results = || tasks.iter().flatten().for_each(|task| task.desk.drop_result(command));
        // The slower phones of the last run may have been seen to their end one by one.
        if !tasks.iter().flatten().any(|task| task.desk.owes(command)) {
            drop_results();
        }
        let each = |device: &String| Request { device: Some(device.clone()), ..request.clone() };
        let requests: Vec<Request> = request.devices.iter().map(each).collect();
        let calls: Vec<_> = requests.iter().map(|request| self.call_one(caller, request, cancelled)).collect();
        let replies = join_all(calls).await;
        // Until the caller has every result, the same call must not start a phone that has finished again.
        if !cancelled.is_cancelled() {
            if replies.iter().any(|reply| reply.status.is_interim()) {
                let told = tasks.iter().zip(&replies).filter(|(_, reply)| !reply.status.is_interim());
                told.filter_map(|(task, _)| task.as_ref()).for_each(|task| task.desk.keep_result(command));
            } else {
                drop_results();
            }
        }
        side_by_side(&request.devices, &replies)
    }

    async fn call_one(&self, caller: &Caller, request: &Request, cancelled: &CancellationToken) -> Reply {
        Box::pin(self.0.call(caller, request, cancelled)).await.unwrap_or_else(|refusal| refusal)
    }

    /// Its tasks wait two minutes for the same agent to come back, without their grants.
    pub fn caller_gone(&self, caller: &Caller) {
        self.0.tasks.caller_gone(caller);
    }
}

/// Its status is that of the first phone that has not settled.
fn side_by_side(devices: &[String], replies: &[Reply]) -> Reply {
    let parts = devices.iter().zip(replies).map(|(device, reply)| {
        let heading = format!("device: {}", quoted(device));
        // Each has an equal share, and the rest is for the status and the advice.
        let share = ((MAX_RESULT_BYTES - 200) / replies.len()).saturating_sub(heading.len() + 2);
        format!("{heading}\n{}", reply.within(share))
    });
    let text = parts.collect::<Vec<_>>().join("\n");
    match replies.iter().find(|reply| reply.status != Status::Settled) {
        Some(first) if replies.iter().any(|reply| reply.status.is_interim()) => Reply::bare(first.status)
            .screen(text)
            .advice("Repeat the same call to go on. A phone that has finished is not started again."),
        Some(first) => Reply::bare(first.status).screen(text).advice("Take up each phone on its own, with `device`."),
        None => Reply::bare(Status::Settled).screen(text),
    }
}

impl Shared {
    async fn call(
        self: &Arc<Self>,
        caller: &Caller,
        request: &Request,
        cancelled: &CancellationToken,
    ) -> Result<Reply, Reply> {
        let policy = self.settings.policy()?;
        let visit = Visit {
            started: Instant::now(),
            hold: Duration::from_secs(policy.config.approvals.hold_seconds),
            cancelled,
            is_one_of_several: !request.devices.is_empty(),
        };
        let task = match &request.command {
            Command::Devices => return Ok(self.list_phones(caller, &policy).await),
            Command::Flows if policy.config.agent(caller.agent()).is_some() => return self.home.flows_in_words(),
            Command::Connect(terms) => return Ok(self.connect(caller, terms, request, &visit).await),
            _ => self.tasks.of(caller, request.device.as_deref(), &policy)?,
        };
        task.note_activity();
        let needs_the_phone = !matches!(request.command, Command::Release { .. } | Command::Handoff { .. });
        // A call that comes back for its result gets that, whoever has the phone now.
        let comes_back = request.ticket.is_some() || (visit.is_one_of_several && task.desk.owes(&request.command));
        if let Some(hindrance) = task.hindrance(&policy).filter(|_| needs_the_phone && !comes_back) {
            task.desk.forget_result();
            return Err(hindrance);
        }
        let mut whole = None;
        let reply = match &request.command {
            Command::Release { outcome, summary, export } => {
                let ending = Ending::Released {
                    outcome: outcome.clone().unwrap_or_else(|| "done".into()),
                    summary: summary.clone(),
                };
                return self.release(&task, ending, *export, &visit).await;
            }
            Command::Observe(observe) => {
                whole = Some(Whole { positions: observe.positions, skipped: observe.skipped });
                task.desk.look(&visit, task.unless_interrupted(self.observe(&task, observe))).await
            }
            Command::Apps { query } => {
                task.desk.look(&visit, task.unless_interrupted(self.list_apps(&task, query.as_deref()))).await
            }
            Command::Files => task.desk.look(&visit, task.unless_interrupted(self.list_files(&task))).await,
            command => {
                let work = |operation| Run::new(self.clone(), task.clone(), operation).carry_out(command.clone());
                task.desk.run(request, &visit, work).await
            }
        };
        Ok(if cancelled.is_cancelled() { reply } else { task.deliver(reply, whole) })
    }

    async fn release(
        self: &Arc<Self>,
        task: &Arc<Task>,
        ending: Ending,
        export: bool,
        visit: &Visit<'_>,
    ) -> Result<Reply, Reply> {
        let reply = Reply::new(Status::Settled, "The task has ended.");
        // Calls sent before this one finish first.
        task.desk.look(visit, async { Reply::bare(Status::Settled) }).await;
        task.finish_last_snapshot().await;
        if let Some(closing) = self.end_task(task, ending) {
            let _ = timeout_at(visit.started + CALL_LIMIT, closing).await;
        }
        if !export {
            return Ok(reply);
        }
        let (shared, id) = (self.clone(), task.id);
        let exporting = tokio::task::spawn_blocking(move || {
            let page =
                shared.history().and_then(|history| (shared.report)(&history, id)).map_err(std::io::Error::other)?;
            shared.home.export(&format!("task-{id}"), "html", page.as_bytes())
        });
        Ok(match exporting.await.map_err(std::io::Error::other).flatten() {
            Ok(path) => reply.note(format!("saved: {}", path.display())),
            Err(error) => reply.note(format!("Its report could not be saved: {error}")),
        })
    }
}

impl Task {
    pub(crate) async fn unless_interrupted(&self, looking: impl Future<Output = Result<Reply, Reply>>) -> Reply {
        let interrupt = self.state.lock().interrupt.clone();
        if self.phone.person_has_it() {
            return self.interruption();
        }
        let looked = interrupt.run_until_cancelled(looking).await.filter(|_| !interrupt.is_cancelled());
        looked.map_or_else(|| self.interruption(), |looked| looked.unwrap_or_else(|refusal| refusal))
    }

    /// The last touches, which depend on how things stand as the reply leaves.
    pub(crate) fn deliver(&self, reply: Reply, whole: Option<Whole>) -> Reply {
        self.note_activity();
        let note = self.state.lock().persons_note.take();
        let mut reply = reply.notes(note.map(|note| format!("The person's note on handing back: {}", quoted(&note))));
        if reply.status == Status::UserTookOver && !self.phone.person_has_it() {
            reply = reply.advice("They have handed it back, so observe and go on.");
        }
        if let Some(pause) = paused_after_miss(&self.phone, &self.agent).filter(|_| reply.status != Status::Paused) {
            reply = reply.notes(pause.messages().iter().cloned());
            if reply.status == Status::Settled {
                reply = reply.advice(pause.advised());
            }
        }
        self.present(reply, whole).reworded(|text| self.secrets.without_inputs(text))
    }
}
