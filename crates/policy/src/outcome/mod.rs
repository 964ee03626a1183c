//! Noticing, from what follows a step, that it paid, ordered, sent or deleted something.

mod phrases;

use std::collections::HashSet;

use phonegate_screen::{App, Element, EventKind, Point, Role, Screen, States};

use crate::apps::id_matches;
use crate::layout::is_row;
use crate::{Action, Category, Context, Kind, Policy, Preset, needs_notifications};
use phrases::{Saying, is_list_title};

/// A page's title, or its headline, is among its first texts.
const TOP_TEXTS: usize = 4;
/// A snackbar and its Undo, or a message with its time and state, add no more to a page.
const FEW_NEW_TEXTS: usize = 4;
/// A page with more is about something else than one piece of news.
const SPARSE_PAGE_TEXTS: usize = 10;

/// What the phone said had been done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// `Payment`, `Send` or `Delete`.
    pub kind: Kind,
    /// As on the screen, and not masked.
    pub text: String,
}

/// How a step can have brought a text onto the screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stir {
    /// It set something off, at this point if it has one.
    Pressed(Option<Point>),
    /// It may only have moved a list, whose rows are then no news.
    Scrolled,
    /// It led to a page that was as it is, or wrote its own words there. Only a toast is news.
    Revealed,
}

/// One text, with its element unless it is only drawn.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    element: Option<&'a Element>,
}

impl Line<'_> {
    fn is_in_list(&self) -> bool {
        self.element.is_some_and(|element| element.states.contains(States::IN_LIST))
    }

    /// A control or a row names what it leads to. A whole sheet may take taps, and still be news.
    fn is_control(&self) -> bool {
        self.element.is_some_and(|element| {
            matches!(element.role, Role::Button | Role::Link | Role::Tab | Role::Input)
                || (element.is_target() && self.is_in_list())
        })
    }

    fn is_target(&self) -> bool {
        self.element.is_some_and(Element::is_target)
    }
}

fn lines(screen: &Screen) -> Vec<Line<'_>> {
    let in_tree = screen.elements.iter().flat_map(|element| {
        let value = Some(element.value.as_str()).filter(|value| !value.is_empty());
        element.texts().chain(value).map(move |text| Line { text, element: Some(element) })
    });
    in_tree.chain(screen.ocr.iter().map(|line| Line { text: &line.text, element: None })).collect()
}

/// By its title, or by the tab that is chosen.
fn is_titled_as_list(lines: &[Line<'_>]) -> bool {
    let titles = lines.iter().take(TOP_TEXTS * 2).filter(|line| !line.is_target()).take(1);
    let headings =
        lines.iter().take(TOP_TEXTS).filter(|line| line.element.is_some_and(|one| one.role == Role::Heading));
    let chosen = lines.iter().filter(|line| line.element.is_some_and(|one| one.states.contains(States::SELECTED)));
    titles.chain(headings).chain(chosen).any(|line| is_list_title(line.text))
}

/// Rows say the same of one thing after another, where a confirmation says each thing once.
fn repeats_itself(sayings: &[(Line<'_>, Saying)]) -> bool {
    let mut seen = HashSet::new();
    let mut in_tree = sayings.iter().filter(|(line, _)| line.element.is_some());
    sayings.iter().filter(|(line, _)| line.is_in_list()).count() > 3
        || in_tree.any(|(line, saying)| line.is_in_list() && !seen.insert(&saying.phrase))
}

/// The finger was on the way to old news: a link to a list, or one of a list's entries.
fn opens_a_record(before: &Screen, at: Point, now: &[Line<'_>]) -> bool {
    let opening: Vec<&str> = now.iter().filter(|line| !line.is_target()).take(2).map(|line| line.text).collect();
    before.under(at).filter(|element| element.is_target()).any(|element| {
        let is_entry =
            is_row(before, element) || (element.states.contains(States::IN_LIST) && element.role != Role::Button);
        // An entry's own page is headed by its name, where a confirmation is headed by its news.
        let names_the_page = element.texts().next().is_some_and(|name| opening.contains(&name))
            && opening.first().is_some_and(|title| phrases::read(title).is_none());
        element.texts().any(|text| phrases::links_to_the_past(text) || (is_entry && phrases::read(text).is_some()))
            || (is_entry && (names_the_page || (element.parts.len() > 1 && is_titled_as_list(&lines(before)))))
    })
}

impl Policy {
    /// What `after` newly says has been done. Both screens are as the phone gave them.
    pub fn outcome(&self, before: &Screen, stir: Stir, after: &Screen) -> Option<Outcome> {
        let toasts = after.events.iter().filter(|event| event.kind == EventKind::Toast);
        let in_toasts = toasts.filter_map(|toast| Some((toast.text.as_str(), phrases::read(&toast.text)?.kind)));
        let (text, kind) = in_toasts.chain(self.news_on_screen(before, stir, after)).min_by_key(|&(_, kind)| kind)?;
        Some(Outcome { kind, text: text.into() })
    }

    fn news_on_screen<'a>(&self, before: &Screen, stir: Stir, after: &'a Screen) -> Vec<(&'a str, Kind)> {
        // An app that is opened from the home screen shows whatever it was left at.
        let is_resumed = before.app.id != after.app.id
            && self.category(&before.app) == Category::System
            && before.beneath.as_ref().is_none_or(|beneath| beneath.id != after.app.id);
        if stir == Stir::Revealed || is_resumed || needs_notifications(after) {
            return Vec::new();
        }
        let (old, now) = (lines(before), lines(after));
        let known: HashSet<&str> = old.iter().map(|line| line.text).collect();
        let new: Vec<Line<'_>> = now.iter().copied().filter(|line| !known.contains(line.text)).collect();
        let mut sayings: Vec<_> = new.iter().filter_map(|line| Some((*line, phrases::read(line.text)?))).collect();
        // A banner is no news because the time at its end has moved on.
        sayings.retain(|(_, saying)| {
            !old.iter().any(|line| {
                line.text.contains(&saying.clause)
                    && phrases::read(line.text).is_some_and(|said| said.clause == saying.clause)
            })
        });
        if sayings.is_empty() {
            return Vec::new();
        }
        let kept = now.len() - new.len();
        let is_same_page = new.len() <= FEW_NEW_TEXTS && kept >= new.len() && kept * 2 > old.len();
        let is_listing = is_titled_as_list(&now) || repeats_itself(&sayings);
        let is_record = matches!(stir, Stir::Pressed(Some(at)) if opens_a_record(before, at, &now));
        let holds_others_words = matches!(self.category(&after.app), Category::Messaging | Category::Social);
        let is_headline = |line: &Line<'_>| {
            now.len() <= SPARSE_PAGE_TEXTS
                && now.iter().filter(|one| !one.is_target()).take(TOP_TEXTS).any(|one| one.text == line.text)
        };
        // A snackbar may lie over a page that has changed in many places, as when rows move up.
        let is_snackbar = |line: &Line<'_>| {
            let is_low = |one: &Element| i64::from(one.bounds.top) * 4 >= i64::from(after.size.height) * 3;
            kept > 0
                && !line.is_in_list()
                && !line.is_target()
                && line.element.is_some_and(is_low)
                && !is_list_title(line.text)
        };
        let is_news = |line: &Line<'_>, saying: &Saying| {
            if line.is_control() || (stir == Stir::Scrolled && (line.is_in_list() || line.element.is_none())) {
                false
            } else if line.is_in_list() && holds_others_words {
                is_same_page && saying.kind == Kind::Send && saying.is_bare
            } else if is_same_page && !line.is_in_list() {
                saying.is_plain || !line.is_target()
            } else if is_listing || is_record {
                !is_record && !saying.is_bare && is_snackbar(line)
            } else {
                saying.is_plain || is_same_page || (!saying.is_bare && (is_headline(line) || is_snackbar(line)))
            }
        };
        let news = sayings.iter().filter(|(line, saying)| is_news(line, saying));
        news.map(|(line, saying)| (line.text, saying.kind)).collect()
    }

    /// Whether the person expects to be asked before a step of `kind` in `app`.
    pub fn expects_to_be_asked(&self, context: &Context<'_>, app: &App, kind: Kind) -> bool {
        let app = context.named(app);
        let mut grants = context.grants.iter().chain(&self.rules.always_allow);
        if self.is_test_app(&app) || grants.any(|grant| grant.kind == kind && id_matches(&grant.app, &app.id)) {
            return false;
        }
        let rules = self.rules.rules.iter().filter(|rule| rule.matches(&app, self.category(&app), &[kind], ""));
        match rules.map(|rule| rule.action).max() {
            Some(action) => action != Action::Allow,
            None => kind == Kind::Payment || self.config.approvals.preset != Preset::Payments,
        }
    }
}
