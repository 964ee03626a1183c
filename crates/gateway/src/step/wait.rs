//! `phone_wait_for`. It looks at the redacted screen, so that waiting cannot be used to guess a hidden text.

use std::sync::Arc;
use std::time::Duration;

use phonegate_flow::folded;
use phonegate_screen::{Element, OcrLine, Role, Screen, quoted, shortened};
use tokio::time::Instant;

use super::{Run, WAIT_POLL};
use crate::ocr::Ocr;
use crate::sight::Sight;
use crate::{Reply, Status};

fn is_in_tree(screen: &Screen, wanted: &str) -> bool {
    screen
        .elements
        .iter()
        .flat_map(|element| [&element.label, &element.value])
        .any(|text| folded(text).contains(wanted))
}

/// A painted text may wrap, and OCR is unsure of its spaces and punctuation.
fn is_painted(screen: &Screen, wanted: &str) -> bool {
    let squeezed = |text: &str| folded(text).replace(|c: char| !c.is_alphanumeric(), "");
    let letters = squeezed(wanted);
    screen.ocr.iter().any(|line| folded(&line.text).contains(wanted))
        || (letters.chars().count() >= 4
            && !letters.contains(char::is_numeric)
            && screen.ocr.iter().map(|line| squeezed(&line.text)).collect::<String>().contains(&letters))
}

/// Why a text that was not found may be on the screen even so. One that the tree had is not looked for in images.
fn doubt(sight: &Sight, was_in_tree: bool) -> Option<String> {
    let screen = &sight.raw;
    let is_canvas = |one: &Element| {
        matches!(one.role, Role::Image | Role::Web) && one.bounds.area() >= screen.size.rect().area() / 8
    };
    let is_drawn = !screen.unread.areas.is_empty() || (!was_in_tree && screen.elements.iter().any(is_canvas));
    let is_withheld = |line: &OcrLine| {
        [&screen.unread.banners, &screen.unread.areas]
            .iter()
            .all(|all| all.iter().any(|area| area.overlaps(line.bounds)))
    };
    if sight.shown.hidden.is_some() {
        Some("this app is hidden".into())
    } else if screen.unread.partial || screen.asleep {
        Some("not all of the screen could be read".into())
    } else if !was_in_tree && screen.ocr.iter().any(is_withheld) {
        Some("what is painted where a notification may show is not told".into())
    } else {
        sight.ocr_failure.as_ref().filter(|_| is_drawn).map(|why| format!("what is painted could not be read ({why})"))
    }
}

impl Run {
    pub(super) async fn wait_for(&self, text: &str, gone: bool, timeout: Duration) -> Result<Reply, Reply> {
        let (wanted, deadline) = (folded(text), Instant::now() + timeout);
        if wanted.is_empty() {
            return Err(Reply::new(
                Status::InvalidArgument,
                "`text` has nothing that shows, so there is nothing to wait for.",
            ));
        }
        let mut was_in_tree = self.task.was_told(&wanted);
        let shows =
            |sight: &Sight| is_in_tree(&sight.shown.screen, &wanted) || is_painted(&sight.shown.screen, &wanted);
        loop {
            let mut sight = self.look_for_text(Ocr::WhereNeeded).await?;
            was_in_tree |= is_in_tree(&sight.shown.screen, &wanted);
            let is_late = Instant::now() >= deadline;
            if !gone && (shows(&sight) || self.passed_by(&wanted)) {
                return Ok(Reply::bare(Status::Settled).showing(&sight));
            }
            // A tree can look whole and still say nothing of a map's or a picture's words.
            if !shows(&sight) && (gone || is_late) {
                let pixels = self.look_for_text(Ocr::Everywhere).await?;
                if shows(&pixels) || (gone && doubt(&pixels, was_in_tree).is_some()) {
                    sight = pixels;
                }
            }
            let doubt = doubt(&sight, was_in_tree).filter(|_| !shows(&sight));
            if shows(&sight) != gone && doubt.is_none() {
                return Ok(Reply::bare(Status::Settled).showing(&sight));
            } else if is_late {
                let (text, millis) = (quoted(&shortened(text, 100)), timeout.as_millis());
                let missed = match (gone, doubt) {
                    (true, Some(why)) => format!("It is not known whether {text} has gone, since {why}."),
                    (true, None) => format!("{text} did not go within {millis} ms."),
                    (false, _) => format!("{text} did not show within {millis} ms."),
                };
                let advice = "Wait longer, or go on from the screen as it is.";
                return Err(Reply::new(Status::NotFound, missed).showing(&sight).advice(advice));
            }
            tokio::time::sleep_until(deadline.min(Instant::now() + WAIT_POLL)).await;
        }
    }

    async fn look_for_text(&self, ocr: Ocr) -> Result<Arc<Sight>, Reply> {
        if let Some(hindrance) = self.task.hindrance(&*self.shared.settings.policy()?) {
            return Err(hindrance);
        }
        self.shared.see_unlocked(&self.task, ocr).await
    }

    /// In a toast or a notification since the last input.
    fn passed_by(&self, wanted: &str) -> bool {
        let state = self.task.state.lock();
        state.events.iter().rev().take(state.events_since_input).any(|event| folded(&event.text).contains(wanted))
    }
}

impl crate::tasks::Task {
    /// Whether an element of the screen that the agent last got has the folded text.
    fn was_told(&self, wanted: &str) -> bool {
        let state = self.state.lock();
        state.shown.iter().flat_map(|shown| &shown.view.lines).any(|line| folded(&line.text).contains(wanted))
    }
}
