//! Preparing a screen for an agent, a picture, a recording and the history.

use phonegate_screen::{App, Element, Rect, Role, Screen, States};
use serde::Serialize;

use crate::codes::{self, Cue, MASK};
use crate::credentials::Credentials;
use crate::hidden::needs_notifications;
use crate::{Block, Context, Policy};

/// Stands in for a closed app's card, row or window.
const PLACEHOLDER: &str = "(hidden: a blocked app)";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct HiddenApp {
    pub app: App,
    pub block: Block,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Redacted {
    /// What the agent may read.
    pub screen: Screen,
    /// The app for whose sake the whole screen is empty.
    pub hidden: Option<HiddenApp>,
    /// What to paint over in a picture, in the phone's pixels.
    pub black_out: Vec<Rect>,
    /// Whether a picture may be taken, shown and kept, once `black_out` is painted over.
    pub may_capture: bool,
    /// Whether pixels may be read for their text alone. The lines then need redacting too.
    pub may_ocr: bool,
    /// Whether video of it may be kept. Video cannot be masked.
    pub may_record: bool,
    /// Whether its text, a step's target included, may go into the history.
    pub may_keep_text: bool,
}

impl Policy {
    pub fn redact(&self, context: &Context<'_>, screen: &Screen) -> Redacted {
        let mut shown = Screen { behind: Vec::new(), ..screen.clone() };
        let transient_secret = self.redact_events(context, &mut shown);
        if let Some((app, block)) = self.closed_in_front(context, screen) {
            shown.elements.clear();
            shown.ocr.clear();
            shown.unread = Default::default();
            shown.page.clear();
            return Redacted {
                screen: shown,
                hidden: Some(HiddenApp { app, block }),
                black_out: vec![screen.size.rect()],
                may_capture: false,
                may_ocr: false,
                may_record: false,
                may_keep_text: false,
            };
        }

        let credentials = Credentials::of(&self.words, screen);
        let mut black_out = self.mask_codes(&credentials, screen, &mut shown);
        let regions = self.regions(context, screen);
        hide(&mut shown, &regions.closed);
        black_out.extend(regions.closed.iter().chain(&regions.text_only));
        black_out.extend(self.showing_through(context, screen));

        let mut apps = [Some(&screen.app), screen.beneath.as_ref()].into_iter().flatten();
        let in_bank = apps.any(|app| self.blocked(&context.named(app)).is_some());
        let may_ocr = !screen.app.id.is_empty() && !regions.unbounded && !transient_secret;
        let may_capture = may_ocr && !in_bank;
        let takes_secret = screen.locked || credentials.has_field() || credentials.has_keypad();
        Redacted {
            screen: shown,
            hidden: None,
            may_capture,
            may_ocr,
            may_record: may_capture && black_out.is_empty() && !takes_secret && !needs_notifications(screen),
            may_keep_text: !in_bank && regions.text_only.is_empty() && !needs_notifications(screen),
            black_out,
        }
    }

    /// Where a code or a closed app is among the words behind a sheet or a scrim, which may be see-through.
    fn showing_through(&self, context: &Context<'_>, screen: &Screen) -> Vec<Rect> {
        if screen.behind.is_empty() {
            return Vec::new();
        }
        let behind = Screen { elements: screen.behind.clone(), behind: Vec::new(), ocr: Vec::new(), ..screen.clone() };
        let codes = self.mask_codes(&Credentials::of(&self.words, &behind), &behind, &mut behind.clone());
        let regions = self.regions(context, &behind);
        [codes, regions.closed, regions.text_only].concat()
    }

    /// Masks the one-time codes in text from elsewhere, such as a line of the phone's log.
    pub fn mask_text(&self, text: &str) -> String {
        codes::masked(&self.words, text)
    }

    /// Says whether a toast or banner may still show a secret, at a place that is not known.
    fn redact_events(&self, context: &Context<'_>, screen: &mut Screen) -> bool {
        let mut secret = false;
        screen.events.retain_mut(|event| {
            // An iPhone's banner gives only its app's name, which several apps may have.
            let is_namesake =
                |app: &&App| event.app.id.is_empty() && !app.name.is_empty() && app.name == event.app.name;
            let senders = context.installed.iter().filter(is_namesake).chain([&event.app]);
            let concealed = senders.filter_map(|app| self.concealed(context, &context.named(app))).max();
            let cue = codes::cue(&self.words, &event.text);
            secret |= codes::mask(&mut event.text, cue) || concealed.is_some();
            concealed != Some(true)
        });
        secret
    }

    /// Masks codes and the contents of credential fields in `shown`, a copy of `screen`, and says where they are.
    fn mask_codes(&self, credentials: &Credentials<'_>, screen: &Screen, shown: &mut Screen) -> Vec<Rect> {
        let cue = |text: &str| if text.is_empty() { Cue::None } else { codes::cue(&self.words, text) };
        let in_tree = screen.elements.iter().map(|element| cue(&element.label).max(cue(&element.value)));
        let cues: Vec<Cue> = in_tree.chain(screen.ocr.iter().map(|line| cue(&line.text))).collect();
        let floor = if cues.contains(&Cue::Named) { Cue::OnScreen } else { Cue::None };
        // A caption names the number that follows it.
        let cue_at = |index: usize| {
            let follows_cue = index.checked_sub(1).and_then(|before| cues.get(before)).is_some_and(|&c| c != Cue::None);
            cues.get(index).copied().unwrap_or(Cue::None).max(if follows_cue { Cue::OnScreen } else { floor })
        };

        let mut rects = Vec::new();
        for (index, (element, source)) in shown.elements.iter_mut().zip(&screen.elements).enumerate() {
            let mut masked = false;
            if credentials.is_field(source) {
                // The last letter typed into a secure field shows for a moment.
                masked = !element.value.is_empty() || element.states.contains(States::SECURE | States::FOCUSED);
                if !element.value.is_empty() {
                    element.value = MASK.to_owned();
                }
            }
            let cue = cue_at(index);
            let mut in_parts = false;
            for part in &mut element.parts {
                in_parts |= codes::mask(part, cue);
            }
            if in_parts {
                element.label = element.parts.join(", ");
            }
            masked |= in_parts | codes::mask(&mut element.label, cue);
            // A number typed into an ordinary field is no code just because a code is mentioned nearby.
            if element.role != Role::Input || cue > Cue::OnScreen {
                masked |= codes::mask(&mut element.value, cue);
            }
            if masked {
                // iOS repeats a label as the identifier.
                codes::mask(&mut element.id, Cue::Named);
                rects.push(element.bounds);
            }
        }
        let in_tree = rects.len();
        for (index, line) in shown.ocr.iter_mut().enumerate() {
            let at = screen.elements.len() + index;
            // One sentence may be wrapped over several lines.
            let nearby = cues.iter().skip(screen.elements.len() + index.saturating_sub(1)).take(3).copied().max();
            let over_secret = rects.iter().take(in_tree).any(|rect: &Rect| rect.contains(line.bounds.center()));
            let masked = if over_secret {
                line.text = MASK.to_owned();
                true
            } else {
                codes::mask(&mut line.text, cue_at(at).max(nearby.unwrap_or(Cue::None)))
            };
            if masked {
                rects.push(line.bounds);
            }
        }
        rects
    }
}

/// Replaces what lies in each region with one placeholder.
fn hide(screen: &mut Screen, regions: &[Rect]) {
    let mut marked = vec![false; regions.len()];
    screen.elements.retain_mut(|element| {
        let inside = |region: &Rect| {
            region.contains(element.bounds.center()) && (element.role != Role::List || region.encloses(element.bounds))
        };
        let Some(index) = regions.iter().position(inside) else { return true };
        let first = !std::mem::replace(&mut marked[index], true);
        *element = Element { label: PLACEHOLDER.to_owned(), bounds: regions[index], ..Element::default() };
        first
    });
    screen.ocr.retain(|line| !regions.iter().any(|region| region.overlaps(line.bounds)));
}
