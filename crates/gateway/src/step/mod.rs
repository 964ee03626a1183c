//! The one path that every action takes: read, judge, ask, check again, record, act, settle, read.

mod aim;
mod errand;
mod judge;
mod list;
mod miss;
mod recipe;
mod record;
mod replay;
mod stroke;
mod wait;
mod words;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use phonegate_driver::{Acted, Error, Permit, Settle};
use phonegate_history::Moment;
use tokio_util::sync::CancellationToken;

use crate::desk::Operation;
use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::request::{Act, Command, Step, StepKind};
use crate::sight::{Look, Sight};
use crate::tasks::Task;
use crate::{Reply, Status};
use judge::Cleared;
pub(crate) use list::ListReading;
pub(crate) use miss::Watch;
pub(crate) use recipe::Recipes;
use recipe::Sent;
use replay::FlowStep;

const SETTLE_LIMIT: Duration = Duration::from_secs(3);
const WAIT_POLL: Duration = Duration::from_millis(100);

/// One operation on a task's phone.
pub(crate) struct Run {
    pub shared: Arc<Shared>,
    pub task: Arc<Task>,
    pub operation: Arc<Operation>,
    /// The one in force at the start, so that a takeover ends the run even if it is over in a moment.
    interrupt: CancellationToken,
}

impl Run {
    pub fn new(shared: Arc<Shared>, task: Arc<Task>, operation: Arc<Operation>) -> Self {
        let interrupt = task.state.lock().interrupt.clone();
        Self { shared, task, operation, interrupt }
    }

    pub async fn carry_out(self, command: Command) -> Reply {
        let done = match &command {
            Command::Step(step) => self.step(step).await,
            Command::Batch(steps) => Ok(self.batch(steps).await),
            Command::ReadList(wanted) => self.read_list(wanted).await,
            Command::Replay(replay) => self.replay(replay).await,
            Command::Handoff { reason } => self.hand_off(reason).await,
            _ => Err(Reply::new(Status::Internal, "This call is not an operation.")),
        };
        done.unwrap_or_else(|refusal| refusal)
    }

    async fn batch(&self, steps: &[Step]) -> Reply {
        let mut notes = Vec::new();
        let mut last = Reply::bare(Status::Settled);
        for (done, step) in steps.iter().enumerate() {
            let progress = format!("steps: {done} of {} done", steps.len());
            self.operation.set_progress(progress.clone());
            let mut reply = self.step(step).await.unwrap_or_else(|refusal| refusal);
            if reply.status != Status::Settled {
                if !self.interrupt.is_cancelled() {
                    reply.sight = reply.sight.or(last.sight);
                }
                return reply.note(format!("{progress}; this is about step {}", done + 1)).notes(notes);
            }
            if done + 1 < steps.len() {
                notes.extend(reply.messages().iter().map(|note| format!("step {}: {note}", done + 1)));
            }
            last = reply;
        }
        last.note(format!("steps: {0} of {0} done", steps.len())).notes(notes)
    }

    async fn step(&self, step: &Step) -> Result<Reply, Reply> {
        match &step.kind {
            StepKind::Act(act) => self.act(act, step, None).await,
            StepKind::WaitFor { text, gone, timeout } => {
                let reply = self.unless_cut_short(self.wait_for(text, *gone, *timeout)).await?;
                reply.sight.iter().for_each(|sight| self.keep_wait(text, *gone, *timeout, sight));
                Ok(reply)
            }
        }
    }

    /// For waits in which no input has been sent.
    async fn unless_cut_short<T>(&self, waiting: impl Future<Output = Result<T, Reply>>) -> Result<T, Reply> {
        tokio::select! {
            biased;
            () = self.interrupt.cancelled() => Err(self.task.interruption()),
            () = self.operation.abandoned().cancelled() => Err(Operation::abandoned_reply()),
            result = waiting => result,
        }
    }

    async fn glance(&self) -> Result<Arc<Sight>, Reply> {
        if let Some(hindrance) = self.task.hindrance(&*self.shared.settings.policy()?) {
            return Err(hindrance);
        }
        self.unless_cut_short(self.shared.see_unlocked(&self.task, Ocr::WhereNeeded)).await
    }

    /// With `of_flow`, it ends as soon as the screen is as that expects.
    async fn act(&self, act: &Act, step: &Step, of_flow: Option<&FlowStep<'_>>) -> Result<Reply, Reply> {
        let mut entry = self.draft_entry(act, step.intent.as_deref());
        entry.hurries = of_flow.is_some_and(|of_flow| !of_flow.is_last);
        let cleared = self.unless_cut_short(async {
            let hands = self.task.phone.hands.lock().await;
            Ok((
                hands,
                self.clear(act, step.intent.as_deref(), of_flow.and_then(|of_flow| of_flow.found_on), &mut entry)
                    .await?,
            ))
        });
        let cleared = cleared.await.and_then(|cleared| self.begin_entry(&mut entry).map(|()| cleared));
        let (hands, Cleared { permit, sight: before, touch, app, arrival }) = match cleared {
            Ok(cleared) => cleared,
            Err(refusal) => {
                self.close_entry(entry, &refusal, None);
                return Err(refusal);
            }
        };
        if entry.wants_pictures() {
            self.attach_picture(&entry, Moment::Before, &before);
        }
        self.operation.mark_acted();
        self.task.state.lock().events_since_input = 0;
        self.task.phone.inputs.fetch_add(1, Ordering::SeqCst);
        touch.into_iter().for_each(|touch| drop(self.shared.touches.send(touch)));
        let action = permit.action().clone();
        let sent = self.send(permit).await;
        self.task.expect_app(&action, app.as_ref(), &before);
        drop(hands);
        let reply = match sent {
            Ok(acted) => {
                // Without the new list, an app is still found once it is asked for.
                let _ = self.note_errand(&action, app).await;
                // A note may quote a field, which is screen text like any other.
                let note =
                    acted.note.as_ref().map(|note| self.task.secrets.mask_phones_text(&before.standing.policy, note));
                let done = Reply::bare(Status::Settled).notes(note);
                match (self.result_without_screen(act, &acted, arrival, &before), of_flow) {
                    (Some(reply), _) => reply,
                    (None, Some(of_flow)) => Box::pin(self.arrive(done, of_flow, &before)).await,
                    (None, None) => {
                        let settled = self.settle(done.clone(), step.quiet).await;
                        // The phone has taken the key or started the app, whatever can be read after it.
                        let is_done = settled.status == Status::Uncertain && act.needs_no_screen();
                        self.task.despite_unreadable(done).filter(|_| is_done).unwrap_or(settled)
                    }
                }
            }
            Err(Error::Uncertain(doubt)) => {
                // The doubt may quote a field, which is screen text like any other.
                let doubt = self.task.secrets.mask_phones_text(&before.standing.policy, &doubt);
                self.settle(Reply::new(Status::Uncertain, doubt), step.quiet).await
            }
            Err(Error::Cancelled) => self.task.interruption().note("This step had no effect."),
            Err(error) => error.into(),
        };
        if let Some(after) = reply.sight.as_ref().filter(|_| entry.wants_pictures() || reply.status != Status::Settled)
        {
            self.attach_picture(&entry, Moment::After, after);
        }
        self.keep_recipe(&entry, &Sent { act, action: &action, before: &before }, &reply);
        self.close_entry(entry, &reply, Some(&before));
        Ok(reply)
    }

    /// Passes a transfer's progress on, for a call that returns before it has ended.
    async fn send(&self, permit: Permit) -> Result<Acted, Error> {
        let mut progress = permit.progress().subscribe();
        let reporting = async {
            while progress.changed().await.is_ok() {
                let (done, total) = *progress.borrow();
                self.operation.set_progress(format!("bytes: {done} of {total}"));
                tokio::time::sleep(WAIT_POLL).await;
            }
            std::future::pending().await
        };
        tokio::select! {
            sent = self.task.phone.device().await?.act(permit) => sent,
            never = reporting => never,
        }
    }

    async fn settle(&self, reply: Reply, quiet: Option<Duration>) -> Reply {
        self.after_input(reply, self.shared.see(&self.task, settling(quiet), Ocr::WhereNeeded)).await
    }

    /// Input has been sent, so whatever goes wrong from here must say so.
    async fn after_input(&self, reply: Reply, seeing: impl Future<Output = Result<Arc<Sight>, Reply>>) -> Reply {
        let seen = self.interrupt.run_until_cancelled(seeing).await;
        match seen.filter(|_| !self.interrupt.is_cancelled()) {
            Some(Ok(sight)) => reply.notes(sight.settle_timed_out.then(|| "settle: timeout".into())).showing(&sight),
            Some(Err(unread)) => {
                Reply::new(Status::Uncertain, "The input was sent, but the screen could not be read after it.")
                    .notes(reply.messages().iter().chain(unread.messages()).cloned())
            }
            None => self.task.interruption().note("This step's input had been sent, and may have taken effect."),
        }
    }
}

fn settling(quiet: Option<Duration>) -> Look {
    Look::Settle(Settle { quiet, limit: SETTLE_LIMIT + quiet.unwrap_or_default() })
}
