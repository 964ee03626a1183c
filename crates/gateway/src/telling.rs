//! Putting a read into the agent's words, within what one result holds.

use phonegate_policy::Block;
use phonegate_screen::{Screen, View, ViewOptions, uncovered};

use crate::Reply;
use crate::tasks::{Display, Shown, Task};

/// A line that is longer is told in pieces, each of which counts as a line.
const PIECE_BYTES: usize = 30_000;
/// For the line that says how to go on.
const HINT_BYTES: usize = 160;

/// How a whole screen is wanted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whole {
    pub positions: bool,
    /// The lines to leave out, which an earlier result has given.
    pub skipped: usize,
}

impl Task {
    /// Puts the reply's sight into words: in whole with `whole`, or else as what changed.
    pub fn present(&self, mut reply: Reply, whole: Option<Whole>) -> Reply {
        let Some(sight) = reply.sight.take() else { return reply };
        let mut state = self.state.lock();
        if let Some(hidden) = &sight.shown.hidden {
            let way_in = match (hidden.block, phonegate_policy::is_site(&hidden.app)) {
                (Block::Banking, false) => " phone_launch asks them to.".to_owned(),
                (Block::Banking, true) => format!(" Opening the link https://{} asks them to.", hidden.app.name),
                _ => String::new(),
            };
            reply = reply.note(format!("hidden: this app {}.{way_in} Back and Home work.", hidden.block.in_words()));
        }
        if matches!(state.display, Some(Display::Hidden)) && sight.raw.app.id.is_empty() {
            reply = reply.note("The display is empty and has no home screen. Open an app with phone_launch.");
        }
        let screen = &sight.shown.screen;
        if screen.elements.is_empty()
            && !screen.unread.covered.is_empty()
            && uncovered(screen.size.rect(), &screen.unread.covered).area() < screen.size.rect().area() / 10
        {
            reply = reply.note("covered: another window lies over this app and takes every touch. Back may close it.");
        }
        let passing = Screen { events: std::mem::take(&mut state.events), ..Screen::default() };
        let events = View::new(&passing, &[], ViewOptions::default()).events;
        let view = View { events: events.clone(), ..sight.view(ViewOptions::default()) };
        let changes = state.shown.as_ref().filter(|_| whole.is_none()).map(|shown| view.since(&shown.view));
        let text = changes.filter(|changes| changes.len() <= reply.room()).unwrap_or_else(|| {
            let Whole { positions, skipped } = whole.unwrap_or_default();
            let placed = positions.then(|| sight.view(ViewOptions { positions, ..ViewOptions::default() }));
            let View { header, lines, ocr, .. } = placed.as_ref().unwrap_or(&view);
            let opening = [header].into_iter().chain(&events).map(String::as_str).collect::<Vec<_>>().join("\n");
            let lines = lines.iter().map(ToString::to_string).chain(ocr.iter().cloned()).collect();
            let rest = part(lines, skipped, reply.room().saturating_sub(opening.len() + 1), "");
            if rest.is_empty() { opening } else { format!("{opening}\n{rest}") }
        });
        state.shown = Some(Shown { view, size: sight.raw.size, rotation: sight.raw.rotation });
        reply.screen(text)
    }
}

/// One element's uncut line, which may take several results.
pub(crate) fn part_of_line(mut line: &str, skipped: usize, room: usize) -> String {
    let mut pieces = Vec::new();
    if line.len() + HINT_BYTES <= room {
        return part(vec![line.into()], skipped, room, "");
    }
    while !line.is_empty() {
        let (piece, rest) = line.split_at(line.floor_char_boundary(PIECE_BYTES));
        // The mark keeps what follows from passing for a line of its own.
        pieces.push(if pieces.is_empty() { piece.into() } else { format!("…{piece}") });
        line = rest;
    }
    part(pieces, skipped, room, "this `ref` and ")
}

/// As many as fit of the lines after `skipped`, and how to get the rest.
fn part(lines: Vec<String>, skipped: usize, room: usize, arguments: &str) -> String {
    let count = lines.len();
    if skipped >= count && skipped > 0 {
        return format!("There are only {count} lines.");
    }
    let mut told: Vec<String> = lines.into_iter().skip(skipped).collect();
    if told.iter().map(|line| line.len() + 1).sum::<usize>() > room {
        let mut left = room.saturating_sub(HINT_BYTES);
        let fitting = told.iter().map_while(|line| left.checked_sub(line.len() + 1).map(|rest| left = rest)).count();
        told.truncate(fitting);
        let (more, next) = (count - skipped - fitting, skipped + fitting + 1);
        told.push(format!("cut: {more} more lines. phone_observe with {arguments}`from_line` {next} gives the next."));
    }
    told.join("\n")
}
