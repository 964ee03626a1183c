//! Trees that do not give a button as one element that has words and takes taps.

use phonegate_screen::{Element, Point, Rect, Role, Screen, States};

use crate::amounts::has_digits;
use crate::labels::{COMMANDS, read_text};
use crate::layout::{has_details, is_below, is_button, is_tall};
use crate::money::Stage;
use crate::scene::Scene;
use crate::switches::is_drawer_item;
use crate::touch::{is_container, is_toggle, slop};
use crate::verbs::{names_a_picture, title};
use crate::words::Class;

/// Words that act on a button, and mean nothing in a text.
const ACTIONS: &[Class] = &[
    Class::Deed,
    Class::Main,
    Class::Verb,
    Class::Hire,
    Class::Answer,
    Class::Publish,
    Class::Alter,
    Class::Start,
    Class::Bin,
];
/// A longer text is no button's.
const MAX_LABEL_CHARS: usize = 40;
/// A go-ahead and its way out.
const MAX_TEXTS_AT_FOOT: usize = 2;
const MAX_TEXTS_ON_BUTTON: usize = 3;

fn is_caption(element: &Element) -> bool {
    !element.is_target()
        && matches!(element.role, Role::Text | Role::Button | Role::Image | Role::Link)
        && !is_container(element)
        && (1..=MAX_LABEL_CHARS).contains(&element.label.chars().count())
}

/// Gives each nameless button the texts that are drawn on it, which Compose and React Native may list beside it.
fn adopt_captions(screen: &mut Screen) {
    let frames: Vec<Rect> = (screen.elements.iter())
        .filter(|element| is_button(element) && element.label.is_empty() && !is_tall(screen, element.bounds))
        .map(|element| element.bounds)
        .collect();
    for frame in frames {
        let is_on_it = |element: &Element| is_caption(element) && frame.encloses(element.bounds);
        let parts: Vec<String> =
            screen.elements.iter().filter(|one| is_on_it(one)).map(|one| one.label.clone()).collect();
        if (1..=MAX_TEXTS_ON_BUTTON).contains(&parts.len()) {
            screen.elements.retain(|element| !is_on_it(element));
            if let Some(button) = screen.elements.iter_mut().find(|one| one.bounds == frame && is_button(one)) {
                (button.label, button.parts) = (parts.join(", "), parts);
            }
        }
    }
}

/// A short text in the middle of the page's foot, where the tree leaves out the wide button around it.
fn stands_for_a_bar(screen: &Screen, text: &Element) -> bool {
    let (own, whole) = (text.bounds, screen.size.rect());
    text.role == Role::Text
        && own.center().x.abs_diff(whole.center().x) <= slop(screen).unsigned_abs()
        && own.left > whole.width() / 5
        && is_below(screen, own, 70)
}

fn as_button(screen: &Screen, text: &Element) -> Element {
    let (middle, unit) = (text.bounds.center().y, slop(screen));
    let (top, bottom) = (middle.saturating_sub(2 * unit), middle.saturating_add(2 * unit));
    let bar = Rect::new(unit, top, screen.size.rect().right.saturating_sub(unit), bottom);
    let bounds = if stands_for_a_bar(screen, text) { bar } else { text.bounds };
    let states = text.states.difference(States::CHECKABLE) | States::CLICKABLE;
    Element { role: Role::Button, states, bounds, ..text.clone() }
}

/// The control with only its title, as if no picture's name or subtitle were joined on.
fn titled(control: &Element) -> Element {
    Element { label: title(control).to_owned(), parts: Vec::new(), ..control.clone() }
}

impl Scene<'_> {
    /// Whether a text that takes no taps in the tree may be a button's all the same.
    fn may_be_a_button(&self, text: &Element) -> bool {
        let screen = self.screen;
        let is_last = screen.elements.last().is_some_and(|last| std::ptr::eq(last, text));
        let marks_none = || !screen.elements.iter().any(|other| is_button(other) && !other.label.is_empty());
        let said = read_text(self.words, &text.label);
        let could_pay = || {
            screen.elements.iter().rev().take(MAX_TEXTS_AT_FOOT).any(|low| std::ptr::eq(low, text))
                && !said.classes.has(Class::Total)
                && self.money().stage > Stage::Absent
                && !self.leads().is_named
        };
        said.has_words
            && (text.role == Role::Button
                || said.classes.has_any(ACTIONS)
                || could_pay()
                || (is_last && stands_for_a_bar(screen, text))
                || (marks_none() && said.has_amount && text.label.ends_with(')')))
    }

    /// Whether its title acts, and has other words joined on. A menu's rows are read as they are.
    fn hides_its_title(&self, control: &Element) -> bool {
        let title = title(control);
        let acts = || {
            let said = read_text(self.words, title);
            said.classes.has_any(ACTIONS)
                || said.classes.has_any(COMMANDS)
                || said.has_tokens()
                || (said.has_amount && said.has_words)
        };
        let is_goods = || has_digits(&control.label.replacen(title, "", 1));
        // A chat may be called anything, however short its list is.
        let is_its_like = |other: &Element| {
            has_details(control)
                && has_details(other)
                && other.bounds != control.bounds
                && other.bounds.width() == control.bounds.width()
        };
        // "Read our guide" under it makes it a help page's topic.
        let leads_off = |text: &str| text != title && read_text(self.words, text).classes.has(Class::Onward);
        title.len() < control.label.trim().len()
            && !is_goods()
            && (acts() || control.texts().next().is_some_and(names_a_picture))
            && !(self.is_in_list(control) || self.screen.elements.iter().any(is_its_like))
            && !control.texts().any(leads_off)
    }

    /// A button that keeps a state is given as a checkbox. A real one with a command for a name seldom stands alone,
    /// or on every row.
    fn is_a_latching_button(&self, toggle: &Element) -> bool {
        let said = read_text(self.words, &toggle.label);
        let others = || self.screen.elements.iter().filter(|other| is_toggle(other) && other.bounds != toggle.bounds);
        if is_drawer_item(toggle) && said.classes.has(Class::Settings) {
            return true;
        }
        said.classes.has_any(&[Class::Payment, Class::Delete, Class::Commit, Class::Send])
            && (said.length <= 2 || said.classes.has(Class::Payment))
            && !said.classes.has_any(&[Class::Terms, Class::Answer])
            && (others().next().is_none() || others().any(|other| other.label == toggle.label))
    }

    /// The screen with a proper button at `point`, if the tree may have failed to give one there.
    pub fn mended(&self, point: Point) -> Option<Screen> {
        let screen = self.screen;
        let under = || screen.elements.iter().enumerate().filter(|(_, element)| element.bounds.contains(point));
        let smallest = |&(_, element): &(usize, &Element)| element.bounds.area();
        let control = under().filter(|(_, one)| one.is_target() && !is_tall(screen, one.bounds)).min_by_key(smallest);
        let (index, button) = match control {
            Some((_, frame)) if is_button(frame) && frame.label.is_empty() => {
                screen.elements.iter().find(|text| is_caption(text) && frame.bounds.encloses(text.bounds))?;
                let mut mended = screen.clone();
                adopt_captions(&mut mended);
                return Some(mended);
            }
            Some((at, control)) if is_button(control) && self.hides_its_title(control) => (at, titled(control)),
            Some((at, toggle)) if toggle.role == Role::Checkbox && self.is_a_latching_button(toggle) => {
                (at, as_button(screen, toggle))
            }
            Some(_) => return None,
            None => {
                let texts = under().filter(|(_, text)| is_caption(text) && is_below(screen, text.bounds, 13));
                let (at, text) = texts.min_by_key(smallest).filter(|(_, text)| self.may_be_a_button(text))?;
                (at, as_button(screen, text))
            }
        };
        let mut mended = screen.clone();
        *mended.elements.get_mut(index)? = button;
        Some(mended)
    }
}
