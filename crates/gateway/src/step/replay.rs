//! Running a flow. Each of its steps takes the path of any other, and only the waiting differs.

use std::sync::Arc;
use std::time::Duration;

use phonegate_driver::{Adjustment, FolderPath, Location};
use phonegate_flow::{self as flow, Direction, Flow, Place, Scroll, Target, Values};
use phonegate_screen::{AgentSpace, quoted, shortened};
use tokio::time::{Instant, sleep};

use super::Run;
use super::list::STILL_SWIPES;
use crate::flows::read_flow;
use crate::ocr::Ocr;
use crate::person::Refusal;
use crate::request::{Act, DRAG, Errand, HOLD, MAX_TEXT_CHARS, Replay, SWIPE, Spot, Step, StepKind};
use crate::sight::Sight;
use crate::{Reply, Status};

/// Two frames, so that what moves is somewhere else in the next read.
const BETWEEN_READS: Duration = Duration::from_millis(35);
/// What has not come at once is looked for less often.
const SOON: Duration = Duration::from_secs(1);
const BETWEEN_LATE_READS: Duration = Duration::from_millis(200);
/// A read that takes this long has outlasted any transition, and the step reads again anyway.
const SLOW_READ: Duration = Duration::from_secs(1);
const MOST_SWIPES_EACH_WAY: usize = 60;

/// A step of a flow, as it is being run.
pub(super) struct FlowStep<'a> {
    written: &'a flow::Step,
    values: &'a Values,
    /// The agent gets the screen that follows it.
    pub is_last: bool,
    intent: &'a str,
    /// The read in which its targets were found.
    pub found_on: Option<&'a Sight>,
}

async fn pause(waiting_since: Instant) {
    sleep(if waiting_since.elapsed() < SOON { BETWEEN_READS } else { BETWEEN_LATE_READS }).await;
}

fn invalid(problem: impl AsRef<str>) -> Reply {
    Reply::new(Status::InvalidArgument, problem)
}

/// A tall row may only have moved, and a drawn one has no ref.
fn has_moved(before: &Sight, after: &Sight) -> bool {
    let places = |sight: &Sight| -> Vec<_> {
        let screen = &sight.shown.screen;
        screen.elements.iter().map(|one| one.bounds).chain(screen.ocr.iter().map(|line| line.bounds)).collect()
    };
    before.refs != after.refs || places(before) != places(after)
}

impl FlowStep<'_> {
    fn targets(&self) -> impl Iterator<Item = &Target> {
        self.written.target().into_iter().chain(&self.written.to)
    }

    /// Where the step's targets are, or what is in the way.
    fn places(&self, sight: &Sight) -> Result<Vec<Place>, String> {
        let screen = &sight.shown.screen;
        if let Some(app) = self.written.app.as_ref().filter(|app| **app != screen.app.id) {
            return Err(format!("The app {} is not in front", quoted(app)));
        }
        let place = |target: &Target| match target.find(screen, self.values)[..] {
            [place] => Ok(place),
            [] => Err(format!("There is no {target}")),
            ref several => Err(format!("{} elements fit {target} equally well", several.len())),
        };
        self.targets().map(place).collect()
    }

    fn is_out_of_sight(&self, sight: &Sight) -> bool {
        let screen = &sight.shown.screen;
        self.written.app.as_ref().is_none_or(|app| *app == screen.app.id)
            && self.written.target().is_some_and(|target| target.find(screen, self.values).is_empty())
    }

    /// A tap would turn back a switch that is as the step is to leave it.
    fn is_needless(&self, sight: &Sight) -> bool {
        let (Some(tapped), Some(expected)) = (&self.written.tap, &self.written.expect) else { return false };
        let screen = &sight.shown.screen;
        expected.checked.is_some() && expected.find(screen, self.values) == tapped.find(screen, self.values)
    }

    fn act(&self, sight: &Sight, places: &[Place]) -> Result<Act, Reply> {
        let spot = |place: &Place| match *place {
            Place::Element(index) => sight.refs.get(index).copied().map(Spot::Ref),
            drawn => {
                let point = drawn.bounds(&sight.shown.screen)?.center();
                Some(Spot::Point(AgentSpace::new(sight.raw.size).to_agent(point)))
            }
        };
        let (step, first, second) = (self.written, places.first().and_then(spot), places.get(1).and_then(spot));
        let reference = || match first {
            Some(Spot::Ref(reference)) => Ok(Some(reference)),
            Some(Spot::Point(_)) => Err(invalid("That text is only drawn, so it can be tapped and no more.")),
            None => Ok(None),
        };
        let path = |path: &str| FolderPath::new(path).map_err(Reply::from);
        Ok(match (step, first, second) {
            (flow::Step { drag: Some(_), .. }, Some(from), Some(to)) => {
                Act::Drag { from, via: Vec::new(), to, hold: HOLD, duration: DRAG }
            }
            (flow::Step { text: Some(text), .. }, ..) => {
                let (append, submit) = (step.append == Some(true), step.submit == Some(true));
                Act::Type { text: self.values.fill(text), field: reference()?, append, submit }
            }
            (&flow::Step { swipe: Some(direction), .. }, ..) => {
                Act::Scroll { direction, within: reference()?, duration: SWIPE }
            }
            (&flow::Step { pinch: Some(scale), turn, .. }, at, _) => {
                Act::Pinch { at, scale, rotation: turn.unwrap_or(0.0) }
            }
            (_, Some(at), _) => Act::Tap { at, long_press: step.long_press.is_some() },
            (&flow::Step { key: Some(key), .. }, ..) => Act::Key(key),
            (flow::Step { launch: Some(app), .. }, ..) => Act::Errand(Errand::Launch(self.values.fill(app))),
            (flow::Step { stop: Some(app), .. }, ..) => Act::Errand(Errand::Stop(app.clone())),
            (flow::Step { uninstall: Some(app), .. }, ..) => Act::Errand(Errand::Uninstall(app.clone())),
            (flow::Step { install: Some(file), .. }, ..) => Act::Errand(Errand::Install(path(file)?)),
            (flow::Step { push: Some(file), .. }, ..) => Act::Errand(Errand::Push(path(file)?)),
            (flow::Step { pull: Some(file), .. }, ..) => Act::Errand(Errand::Pull(path(file)?)),
            _ => Act::Errand(Errand::Adjust(Adjustment {
                orientation: step.rotation,
                appearance: step.appearance,
                location: step.location.map(|[latitude, longitude]| Location { latitude, longitude }),
            })),
        })
    }
}

impl Run {
    fn load(&self, replay: &Replay) -> Result<(Flow, Values), Reply> {
        let flow = match &replay.source {
            Some(text) => Flow::parse(text).map_err(|mistake| invalid(mistake.to_string()))?,
            None => match self.shared.home.flow_file(&replay.name).and_then(|path| read_flow(&path)) {
                Ok((_, flow)) => flow,
                Err(Refusal::Gone(_)) => {
                    return Err(Reply::new(Status::NotFound, "No flow has that name.").advice("List the flows."));
                }
                Err(problem) => return Err(invalid(problem.to_string()).advice("Pass this on to the person.")),
            },
        };
        let values = flow.values(&replay.inputs).map_err(|problem| invalid(format!("Nothing was done: {problem}.")))?;
        // A field may still hold one from an earlier run.
        values.secrets().for_each(|(name, value)| self.task.secrets.add_input(name, value));
        if replay.from > flow.steps.len() {
            return Err(invalid(format!("`from` is past the flow's {} steps.", flow.steps.len())));
        }
        let fits =
            |step: &flow::Step| step.templates().chain(&step.handoff).all(|text| values.fits(text, MAX_TEXT_CHARS));
        if !flow.steps.iter().all(fits) {
            return Err(invalid("A step's text is longer than the limit of 16,384 characters."));
        }
        Ok((flow, values))
    }

    pub(super) async fn replay(&self, replay: &Replay) -> Result<Reply, Reply> {
        let (flow, values) = self.load(replay)?;
        let (count, mut notes, mut seen) = (flow.steps.len(), Vec::new(), None);
        let skipped = &flow.steps[..replay.from - 1];
        self.task.state.lock().used_secret |= skipped.iter().any(|step| step.uses_secret(&values));
        let renewed = || Self::new(self.shared.clone(), self.task.clone(), self.operation.clone());
        let mut run = Self { interrupt: self.interrupt.clone(), ..renewed() };
        for (done, step) in flow.steps.iter().enumerate().skip(replay.from - 1) {
            let (number, progress) = (done + 1, format!("steps: {done} of {count} done"));
            self.operation.set_progress(progress.clone());
            let intent = format!("Step {number} of the flow {}", shortened(&replay.name, 100));
            let current =
                FlowStep { written: step, values: &values, is_last: number == count, intent: &intent, found_on: None };
            self.task.state.lock().used_secret |= step.uses_secret(&values);
            let mut reply = Box::pin(run.follow(&current, seen.clone())).await.unwrap_or_else(|refusal| refusal);
            if reply.status != Status::Settled {
                if !run.interrupt.is_cancelled() {
                    reply.sight = reply.sight.or(seen);
                }
                if number > replay.from {
                    let advice = way_on(&reply, replay.from, number, current.is_last);
                    reply = reply.advice(advice);
                }
                let stopped = format!("{progress}; this is about step {number}: {}", shortened(&step.summary(), 400));
                return Ok(reply.note(stopped).notes(notes));
            }
            notes.extend(reply.messages().iter().map(|note| format!("step {number}: {note}")));
            seen = reply.sight;
            // Handing the phone over has interrupted this run, as it does any.
            if step.handoff.is_some() {
                run = renewed();
            }
        }
        let mut reply = Reply::new(Status::Settled, format!("steps: {count} of {count} done")).notes(notes);
        reply.sight = seen;
        Ok(reply)
    }

    /// `seen` is the read that ended the step before.
    async fn follow(&self, current: &FlowStep<'_>, seen: Option<Arc<Sight>>) -> Result<Reply, Reply> {
        let waited = self.operation.attention().await?;
        if let Some(reason) = &current.written.handoff {
            self.operation.mark_acted();
            return self.hand_off(reason).await;
        }
        let (sight, places) = self.find(current, seen.filter(|_| !waited)).await?;
        if let Some(text) = &current.written.wait_for {
            let (text, gone) = (current.values.fill(text), current.written.gone == Some(true));
            let waited = self.unless_cut_short(self.wait_for(&text, gone, current.written.timeout())).await;
            // Its own words would hold the inputs.
            return waited.map_err(|missed| match (missed.status, &missed.sight) {
                (Status::NotFound, Some(sight)) => mismatch("The wait ran out", sight),
                _ => missed,
            });
        }
        if current.is_needless(&sight) {
            return Ok(Reply::new(Status::Settled, "It was so already, and was not tapped.").showing(&sight));
        }
        let act = current.act(&sight, &places)?;
        let step = Step { kind: StepKind::Act(act.clone()), intent: Some(current.intent.into()), quiet: None };
        self.act(&act, &step, Some(&FlowStep { found_on: Some(&*sight), ..*current })).await
    }

    /// Waits until the step's targets are in the same place in two reads.
    async fn find(
        &self,
        current: &FlowStep<'_>,
        mut seen: Option<Arc<Sight>>,
    ) -> Result<(Arc<Sight>, Vec<Place>), Reply> {
        if let Some(sight) = seen.take_if(|sight| current.places(sight).is_ok_and(|places| places.is_empty())) {
            return Ok((sight, Vec::new()));
        }
        let bounds = |sight: &Sight| {
            current
                .places(sight)
                .ok()?
                .iter()
                .map(|place| place.bounds(&sight.shown.screen))
                .collect::<Option<Vec<_>>>()
        };
        let (mut began, mut scroll, mut found_before) = (Instant::now(), current.written.scroll, false);
        loop {
            if seen.is_some() {
                pause(began).await;
            }
            let read_at = Instant::now();
            let sight = self.glance().await?;
            let is_still = read_at.elapsed() >= SLOW_READ || seen.is_some_and(|seen| bounds(&seen) == bounds(&sight));
            let is_late = began.elapsed() >= current.written.timeout();
            match current.places(&sight) {
                Ok(places) if is_still || places.is_empty() => return Ok((sight, places)),
                Ok(_) if is_late && found_before => return Err(mismatch("The target does not hold still", &sight)),
                Ok(_) => found_before = true,
                Err(obstacle) => {
                    // A list that is still loading does not scroll yet.
                    if let Some(first) = scroll.take_if(|_| current.is_out_of_sight(&sight) && sight.may_scroll()) {
                        (seen, began) = (Some(self.search(current, first).await?), Instant::now());
                        continue;
                    }
                    if is_late {
                        return Err(mismatch(&obstacle, &sight));
                    }
                }
            }
            seen = Some(sight);
        }
    }

    /// Scrolls the main list to one end and then to the other, until the target shows.
    async fn search(&self, current: &FlowStep<'_>, first: Scroll) -> Result<Arc<Sight>, Reply> {
        // The page may still be arriving.
        let mut sight =
            self.unless_cut_short(self.shared.see(&self.task, super::settling(None), Ocr::WhereNeeded)).await?;
        let fingers = match first {
            Scroll::Down => [Direction::Up, Direction::Down],
            Scroll::Up => [Direction::Down, Direction::Up],
        };
        for direction in fingers {
            let mut still = 0;
            for _ in 0..MOST_SWIPES_EACH_WAY {
                if !(sight.may_scroll() && current.is_out_of_sight(&sight)) {
                    return Ok(sight);
                }
                let after = self.scroll(direction, sight.main_list(), Some(current.intent.into()), None).await?;
                still = if has_moved(&sight, &after) { 0 } else { still + 1 };
                sight = after;
                if still == STILL_SWIPES {
                    break;
                }
            }
        }
        Ok(sight)
    }

    /// After the step's input, waits for what it expects in place of the quiet window.
    pub(super) async fn arrive(&self, reply: Reply, current: &FlowStep<'_>, before: &Sight) -> Reply {
        let unmet = |after: &Sight| current.written.unmet(&before.shown.screen, &after.shown.screen, current.values);
        // What held before the step proves nothing. Typing shows at once, and its results only later.
        let needs_quiet = unmet(before).is_none() || current.is_last || current.written.text.is_some();
        let arriving = async {
            let began = Instant::now();
            let mut sight = match needs_quiet {
                true => self.shared.see(&self.task, super::settling(None), Ocr::WhereNeeded).await?,
                false => self.glance().await?,
            };
            while unmet(&sight).is_some() && began.elapsed() < current.written.timeout() {
                pause(began).await;
                sight = self.glance().await?;
            }
            Ok(sight)
        };
        let reply = self.after_input(reply, arriving).await;
        match reply.sight.as_ref().and_then(|sight| Some((unmet(sight)?, sight))) {
            Some((missing, sight)) => {
                Reply::new(Status::Uncertain, format!("The input was sent, but {missing} did not follow."))
                    .showing(sight)
                    .advice("Go on by hand, or run the flow `from` a later step. Do not run it all again.")
            }
            None => reply,
        }
    }
}

/// For a run that began at step `first` and stopped at a later one. A status's own advice is for a
/// single call, and would have the whole flow sent again.
fn way_on(stop: &Reply, first: usize, stopped_at: usize, is_last: bool) -> String {
    let done = match stopped_at - 1 {
        last if last == first => format!("Step {first} is done, so do not run it again"),
        last => format!("Steps {first} to {last} are done, so do not run them again"),
    };
    let meanwhile = match stop.status {
        Status::Stale | Status::InvalidArgument => "Look at the screen.",
        Status::Internal => "If this recurs, ask the person to run `phonegate doctor`.",
        _ => stop.advised(),
    };
    let doubt = match (matches!(stop.status, Status::Uncertain | Status::UserTookOver | Status::Stopped), is_last) {
        (true, false) => format!(", or {} if that step took effect", stopped_at + 1),
        (true, true) => ", unless that step took effect".into(),
        (false, _) => String::new(),
    };
    format!("{meanwhile} {done}: if the flow is to go on, give `from` {stopped_at}{doubt}.")
}

fn mismatch(obstacle: &str, sight: &Arc<Sight>) -> Reply {
    Reply::new(Status::NotFound, format!("{obstacle}, so the flow stopped before this step."))
        .showing(sight)
        .advice("Go on by hand, or clear the way and run the flow `from` this step.")
}
