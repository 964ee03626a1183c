//! `phone_read_list`: swiping through a list, and telling its rows once.

use std::sync::Arc;
use std::time::Duration;

use phonegate_driver::Freshness;
use phonegate_flow::{Direction, Page, Transcript, folded};
use phonegate_screen::{Element, Rect, Ref, Role, States, ViewOptions, quoted};

use super::Run;
use crate::request::{Act, ReadList, SWIPE, Step, StepKind};
use crate::sight::Sight;
use crate::{Reply, Status};

/// What a model can afford to read at once.
const MAX_BYTES: usize = 40_000;
/// A list that loads more at its end stands still for one swipe.
pub(super) const STILL_SWIPES: usize = 2;
const GO_ON: &str = "Call again to go on from here.";
const ACTED_ON_A_ROW: &str = "stopped: only some rows moved, so the swipe may have deleted or changed one. \
                              Check the screen, and do not repeat this call.";

/// Across a list that scrolls up and down, such a swipe may delete or archive the row under it.
fn is_sideways(finger: Direction) -> bool {
    matches!(finger, Direction::Left | Direction::Right)
}

impl Sight {
    /// The largest element that scrolls, and of two alike the inner one.
    pub(super) fn main_list(&self) -> Option<Ref> {
        let all = self.refs.iter().zip(&self.shown.screen.elements);
        let lists = all.filter(|(_, element)| element.states.contains(States::SCROLLABLE));
        lists.max_by_key(|(_, list)| list.bounds.area()).map(|(reference, _)| *reference)
    }

    pub(super) fn may_scroll(&self) -> bool {
        self.main_list().is_some() || self.shown.screen.unread.lists
    }

    /// Where `list` of the screen `before` is now. Without a list, the same app's page stands for it.
    fn same_list(&self, before: &Self, list: Option<Ref>) -> Result<Option<Option<Ref>>, Reply> {
        let Some(list) = list else {
            return Ok((self.may_scroll() && self.raw.app == before.raw.app).then_some(None));
        };
        // A list whose rows are all new may get a new ref.
        let path = before.element(list)?.path;
        let all = self.refs.iter().zip(&self.shown.screen.elements);
        let same = all.filter(|(other, one)| **other == list || (one.path, one.role) == (path, Role::List));
        Ok(same.min_by_key(|(other, _)| **other != list).map(|(found, _)| Some(*found)))
    }

    /// Without `list`, of the whole screen.
    fn page(&self, list: Option<&Element>, finger: Direction) -> Page {
        let screen = &self.shown.screen;
        let view = list.map_or(screen.size.rect(), |list| list.bounds);
        let is_inside = |bounds: Rect| view.contains(bounds.center());
        let is_marked = list.is_some_and(|list| list.states.contains(States::SCROLLABLE));
        let is_row = |one: &Element| {
            let says_something = !one.label.is_empty() || !one.value.is_empty();
            says_something && one.role != Role::List && (!is_marked || one.states.contains(States::IN_LIST))
        };
        let lines = self.view(ViewOptions { positions: true, ..ViewOptions::default() }).lines;
        let rows = screen.elements.iter().zip(lines).filter(|(one, _)| is_row(one) && is_inside(one.bounds));
        let rows = rows.map(|(element, line)| {
            let text = line.text.rsplit_once(" @").map_or(&*line.text, |(text, _)| text);
            (text.trim_start_matches("button ").trim_start_matches("text ").to_owned(), element.bounds)
        });
        let drawn = screen.ocr.iter().filter(|line| is_inside(line.bounds));
        Page::new(view, finger, rows.chain(drawn.map(|line| (format!("ocr {}", quoted(&line.text)), line.bounds))))
    }
}

impl Run {
    /// One swipe, judged and recorded as any step is, and the screen that it settled on.
    pub(super) async fn scroll(
        &self,
        direction: Direction,
        within: Option<Ref>,
        intent: Option<String>,
        quiet: Option<Duration>,
    ) -> Result<Arc<Sight>, Reply> {
        let swipe = Act::Scroll { direction, within, duration: SWIPE };
        let reply = self.act(&swipe, &Step { kind: StepKind::Act(swipe.clone()), intent, quiet }, None).await?;
        reply.sight.clone().filter(|_| reply.status == Status::Settled).ok_or(reply)
    }

    pub(super) async fn read_list(&self, wanted: &ReadList) -> Result<Reply, Reply> {
        let mut sight = self.glance(Freshness::Now).await?;
        let list = wanted.list.or_else(|| sight.main_list());
        let element = list.map(|list| sight.element(list)).transpose().map_err(|missing| missing.showing(&sight))?;
        let names_a_list = wanted.list.is_some() && element.is_some_and(|one| one.states.contains(States::SCROLLABLE));
        if is_sideways(wanted.direction) && !names_a_list {
            return Err(Reply::new(Status::InvalidArgument, "A sideways swipe can delete a row, so nothing was done.")
                .showing(&sight)
                .advice("For left or right, give the `ref` of a list that scrolls sideways."));
        }
        let page = sight.page(element, wanted.direction);
        let unfinished = self.task.unfinished_list.lock().take();
        let mut transcript =
            unfinished.filter(|earlier| earlier.ends_with(&page)).unwrap_or_else(|| Transcript::new(page));
        let ending = if list.is_some() || sight.may_scroll() {
            Box::pin(self.swipe_through(list, wanted, &mut sight, &mut transcript)).await
        } else {
            Ok(("stopped: nothing on this screen scrolls.".into(), false))
        };
        let (lines, doubtful) = transcript.take();
        let (mut reply, ending, may_go_on) = match ending {
            Ok((ending, may_go_on)) => (Reply::bare(Status::Settled), ending, may_go_on),
            Err(refusal) => (refusal, "stopped: the list is not read to its end.".into(), true),
        };
        if may_go_on {
            *self.task.unfinished_list.lock() = Some(transcript);
        }
        if !self.interrupt.is_cancelled() {
            reply.sight = reply.sight.or(Some(sight));
        }
        let doubt = doubtful.then(|| "Many rows in a run are alike, so their number may be off.".into());
        Ok(reply.note(format!("rows: {}", lines.len())).notes(lines).note(ending).notes(doubt))
    }

    /// Says why it stopped, and whether there may be more.
    async fn swipe_through(
        &self,
        mut list: Option<Ref>,
        wanted: &ReadList,
        sight: &mut Arc<Sight>,
        transcript: &mut Transcript,
    ) -> Result<(String, bool), Reply> {
        let until = wanted.until.as_deref().map(|text| folded(quoted(text).trim_matches('"')));
        let (mut screens, mut still) = (usize::from(!transcript.lines().is_empty()), 0);
        loop {
            let lines = transcript.lines();
            if until.iter().any(|until| lines.iter().any(|line| folded(line).contains(until))) {
                return Ok((format!("stopped: a row has the `until` text. {GO_ON}"), true));
            } else if still == STILL_SWIPES && wanted.direction == Direction::Down {
                return Ok(("stopped: this is the list's top. `up` reads what is below.".into(), false));
            } else if still == STILL_SWIPES {
                return Ok(("stopped: the list ends.".into(), false));
            } else if screens >= wanted.max_screens {
                return Ok((format!("stopped: `max_screens` is reached. {GO_ON}"), true));
            } else if lines.iter().map(String::len).sum::<usize>() >= MAX_BYTES {
                return Ok((format!("stopped: one result holds no more. {GO_ON}"), true));
            }
            self.operation.set_progress(format!("rows: {} so far", lines.len()));
            let after = self.scroll(wanted.direction, list, wanted.intent.clone(), wanted.quiet).await?;
            let before = std::mem::replace(sight, after);
            let Some(found) = sight.same_list(&before, list)? else {
                return Ok(("stopped: the list has left the screen.".into(), false));
            };
            let page = sight.page(found.map(|list| sight.element(list)).transpose()?, wanted.direction);
            if is_sideways(wanted.direction) && transcript.changes_in_part(&page) {
                return Ok((ACTED_ON_A_ROW.into(), false));
            }
            let moved = transcript.add(page);
            (list, screens, still) = if moved { (found, screens + 1, 0) } else { (found, screens, still + 1) };
        }
    }
}
