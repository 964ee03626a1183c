//! The order of a flow's steps: sub-flows, hooks, conditions, repeats, retries and optional steps.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use phonegate_api::{Hook, Note, Progress, Refusal, Status};
use phonegate_flow::Values;
use phonegate_suite::{Body, Does, Given, Node, When};
use tokio::time::Instant;

use super::player::{Player, fault};
use crate::report::Report;

const MOST_ROUNDS: usize = 10_000;
const MOST_STEPS: usize = 100_000;

/// Whether the app was not as the flow says. What the person, the rules or the phone refused is no such failure, and
/// neither is input whose fate is unknown.
fn is_the_apps(failure: &Report) -> bool {
    matches!(failure.status(), Status::NotFound | Status::Unsupported)
        || matches!(
            failure.reply.outcome,
            Err(Refusal::KeyboardStays | Refusal::OffScreen { .. } | Refusal::StartsOnKeyboard | Refusal::OnlyDrawn)
        )
}

fn allows_cleaning_up(failure: &Report) -> bool {
    is_the_apps(failure) || matches!(failure.status(), Status::InvalidArgument | Status::Uncertain)
}

impl Player<'_> {
    /// `values` are those of the file around it.
    pub(super) async fn play_body(
        &mut self,
        body: &Body,
        values: &Arc<Values>,
        is_outermost: bool,
    ) -> Result<(), Report> {
        let values = Box::pin(self.declare(body)).await?.map_or_else(|| values.clone(), Arc::new);
        // A run that goes on at a later step has had its start, which may clear the app or send something.
        let has_started = is_outermost && self.replay.from > 1;
        let mut played =
            if has_started { Ok(()) } else { self.play_hook(Hook::Start, body, &values, is_outermost).await };
        if played.is_ok() {
            played = if is_outermost {
                self.play_numbered(body, &values).await
            } else {
                self.play_all(&body.steps, &values).await
            };
        }
        match played {
            Ok(()) => self.play_hook(Hook::Complete, body, &values, is_outermost).await,
            Err(failure) if !body.on_complete.is_empty() && allows_cleaning_up(&failure) => {
                Box::pin(self.picture_failure()).await;
                let (at, hook, failure) = (self.at.clone(), self.hook, self.run.or_showing(failure, self.seen.clone()));
                let cleaned = self.play_hook(Hook::Complete, body, &values, is_outermost).await;
                let failure = match cleaned {
                    // The person's word goes before the first failure.
                    Err(refusal) if !allows_cleaning_up(&refusal) => refusal.notes(failure.into_notes()),
                    Err(second) => failure.notes(second.into_notes().map(|note| self.placed(note))),
                    Ok(()) => failure,
                };
                self.at = at;
                self.move_to(hook);
                Err(failure)
            }
            failed => failed,
        }
    }

    /// A sub-flow's hooks are a part of the step that runs it.
    async fn play_hook(
        &mut self,
        hook: Hook,
        body: &Body,
        values: &Arc<Values>,
        is_outermost: bool,
    ) -> Result<(), Report> {
        let nodes = match hook {
            Hook::Start => &body.on_start,
            Hook::Complete => &body.on_complete,
        };
        if is_outermost && !nodes.is_empty() {
            self.move_to(Some(hook));
        }
        self.play_all(nodes, values).await
    }

    async fn play_numbered(&mut self, body: &Body, values: &Arc<Values>) -> Result<(), Report> {
        let (of, first) = (body.steps.len(), self.replay.from);
        let mut passed_over = body.on_start.iter().filter(|_| first > 1).chain(body.steps.iter().take(first - 1));
        if passed_over.any(|node| self.may_use_secret(node, values)) {
            self.use_secret().await;
        }
        for (done, node) in body.steps.iter().enumerate().skip(first - 1) {
            self.run.operation.set_progress(Progress::Steps { done, of });
            self.number = done + 1;
            self.move_to(None);
            self.is_last = self.number == of && matches!(node.does, Does::Step(_) | Does::Command { .. });
            self.play(node, body.steps.get(done + 1), values).await?;
        }
        Ok(())
    }

    async fn play_all(&mut self, nodes: &[Node], values: &Arc<Values>) -> Result<(), Report> {
        for (index, node) in nodes.iter().enumerate() {
            self.play(node, nodes.get(index + 1), values).await?;
        }
        Ok(())
    }

    fn play<'a>(
        &'a mut self,
        node: &'a Node,
        next: Option<&'a Node>,
        values: &'a Arc<Values>,
    ) -> BoxFuture<'a, Result<(), Report>> {
        Box::pin(async move {
            self.begin(node).await?;
            if !self.allows(node.when.as_ref(), values).await? {
                return Ok(());
            }
            self.safety_nets += usize::from(node.optional);
            let played = self.carry_out(node, next, values).await;
            self.safety_nets -= usize::from(node.optional);
            match played {
                Err(failure) if node.optional && is_the_apps(&failure) => {
                    self.survive(failure, Note::OptionalFailed { step: self.at.clone() });
                    Ok(())
                }
                played => played,
            }
        })
    }

    fn survive(&mut self, failure: Report, note: Note) {
        let crashes = failure.reply.notes.into_iter().filter(crate::crashes::is_crash);
        crashes.chain([note]).for_each(|note| self.note(note));
    }

    fn stand_at(&mut self, node: &Node) {
        let Node { origin, written, .. } = node;
        self.at = if origin.file.is_empty() { written.clone() } else { format!("{written} ({origin})") };
        (self.began, self.uses_secret) = (Instant::now(), false);
        self.run.operation.set_step(self.at.clone());
    }

    async fn begin(&mut self, node: &Node) -> Result<(), Report> {
        self.stand_at(node);
        self.steps_begun += 1;
        if self.steps_begun > MOST_STEPS {
            return Err(fault(format_args!("the run has taken more steps than the limit of {MOST_STEPS}")));
        }
        // Steps that never wait must not keep a stop, or other phones, waiting.
        tokio::task::yield_now().await;
        if self.run.unless_cut_short(async { Ok(self.run.operation.attention().await?) }).await? {
            self.seen_at = None;
        }
        Ok(())
    }

    /// Boxed apart, so that a step's room is not taken again at each depth.
    fn allows<'a>(&'a mut self, when: Option<&'a When>, values: &'a Values) -> BoxFuture<'a, Result<bool, Report>> {
        Box::pin(self.is_met(when, values))
    }

    fn carry_out<'a>(
        &'a mut self,
        node: &'a Node,
        next: Option<&'a Node>,
        values: &'a Arc<Values>,
    ) -> BoxFuture<'a, Result<(), Report>> {
        match &node.does {
            Does::Step(step) => Box::pin(async move {
                if step.uses_secret(values) {
                    self.use_secret().await;
                }
                self.own_step(node, step, values).await
            }),
            Does::Command { name, arguments } => Box::pin(self.command(node, name, arguments, next)),
            Does::Script { source, given } => Box::pin(self.script(source.clone(), given, values)),
            Does::Run { body, given } => Box::pin(self.sub_flow(body, given, values)),
            Does::Repeat { times, as_long_as, steps } => {
                Box::pin(self.repeat(node, times.as_deref(), as_long_as.as_ref(), steps, values))
            }
            Does::Retry { times, most, steps } => Box::pin(self.retry(times, *most as usize, steps, values)),
        }
    }

    async fn script(&mut self, source: Arc<str>, given: &Given, values: &Values) -> Result<(), Report> {
        self.scope.lock().enter();
        self.give(given, values).await?;
        self.with_scripts(move |scope| {
            let ran = scope.run(&source);
            scope.leave();
            ran.map(drop)
        })
        .await
    }

    async fn sub_flow(&mut self, body: &Body, given: &Given, values: &Arc<Values>) -> Result<(), Report> {
        self.scope.lock().enter();
        Box::pin(self.give(given, values)).await?;
        let played = self.play_body(body, values, false).await;
        // After a stop, a script may still have the scope.
        if let Some(mut scope) = self.scope.try_lock() {
            scope.leave();
        }
        played
    }

    async fn repeat(
        &mut self,
        node: &Node,
        times: Option<&str>,
        as_long_as: Option<&When>,
        steps: &[Node],
        values: &Arc<Values>,
    ) -> Result<(), Report> {
        let times = match times {
            Some(times) => Box::pin(self.count(times)).await?,
            None => None,
        };
        for round in 0..times.unwrap_or(usize::MAX) {
            self.begin(node).await?;
            if !self.allows(as_long_as, values).await? {
                break;
            } else if round == MOST_ROUNDS {
                return Err(fault(format_args!("it has been repeated {MOST_ROUNDS} times, which is the limit")));
            }
            let before = self.last_input;
            self.play_all(steps, values).await?;
            // A round with no input waits for the screen to change by itself.
            self.seen_at.take_if(|_| self.last_input == before);
        }
        Ok(())
    }

    async fn retry(&mut self, times: &str, most: usize, steps: &[Node], values: &Arc<Values>) -> Result<(), Report> {
        for _ in 0..Box::pin(self.count(times)).await?.unwrap_or(1).min(most) {
            self.safety_nets += 1;
            let played = self.play_all(steps, values).await;
            self.safety_nets -= 1;
            match played {
                Err(failure) if is_the_apps(&failure) => self.survive(failure, Note::Retried { step: self.at.clone() }),
                played => return played,
            }
            self.seen_at = None;
        }
        self.play_all(steps, values).await
    }
}
