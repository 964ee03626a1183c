//! A page's main button does what the page is for, whatever the button is called.

use phonegate_screen::{Element, Role, States};

use crate::Kind;
use crate::labels::{Reading, read_element};
use crate::layout::{has_details, is_below, is_button, is_icon, is_level_with, is_row, is_tall, is_wide};
use crate::scene::{Line, Scene};
use crate::touch::is_toggle;
use crate::words::Class;

/// A longer label is a link or a remark.
const MAX_MAIN_WORDS: usize = 6;
/// As many as "Add 3 people" has. A longer text is a sentence.
const MAX_TAKING_WORDS: usize = 3;

impl<'a> Scene<'a> {
    /// In a view that scrolls, a form's pickers and its last button may be alike, but only a menu has no field.
    pub fn is_in_menu(&self, control: &Element) -> bool {
        self.is_in_list(control) && !(self.is_last_control(control) && self.fields().next().is_some())
    }

    /// The wide button that ends the page, and no row of a menu.
    pub fn is_main_button(&self, control: &Element) -> bool {
        is_wide(self.screen, control.bounds)
            && self.is_lead(control)
            && !(has_details(control) || is_row(self.screen, control) || self.is_in_menu(control))
    }

    /// What closes a sheet when it is tapped. It lies under the sheet, though Flutter lists it after.
    pub fn is_backdrop(&self, control: &Element) -> bool {
        is_tall(self.screen, control.bounds)
            && is_wide(self.screen, control.bounds)
            && read_element(self.words, control).is_harmless()
    }

    pub fn is_last_control(&self, control: &Element) -> bool {
        let last = self.screen.elements.iter().rfind(|element| element.is_target() && !self.is_backdrop(element));
        last.is_some_and(|last| std::ptr::eq(last, control))
    }

    /// The nameless arrow after a list of people to choose from.
    fn follows_choices(&self, control: &Element) -> bool {
        is_icon(self.screen, control.bounds)
            && control.bounds.left > self.screen.size.rect().width() / 2
            && self.is_last_control(control)
            && self.screen.elements.iter().any(is_toggle)
    }

    /// Whether it takes the choice on a page that is titled as adding people or sending to them.
    fn takes_recipients(&self, control: &Element, reading: Reading) -> bool {
        let is_title = |line: &Line<'_>| {
            line.classes.has(Class::Recipients)
                && !is_below(self.screen, line.bounds, 13)
                && line.bounds != control.bounds
        };
        reading.classes.has_any(&[Class::Answer, Class::Onward])
            && reading.length <= MAX_TAKING_WORDS
            && (self.is_last_control(control) || self.ends_top_bar(control))
            && self.lines().iter().any(is_title)
    }

    /// Whether the page's one field opens as a letter does, so that it is written for someone.
    fn holds_a_greeting(&self) -> bool {
        let mut fields = self.fields();
        let (Some(field), None) = (fields.next(), fields.next()) else { return false };
        let greets = |line: &Line<'_>| {
            line.bounds == field.bounds && line.classes.has(Class::Greeting) && line.length > MAX_TAKING_WORDS
        };
        self.lines().iter().any(greets)
    }

    /// Whether it ends a list of ticked items with a verb of its own, which it then does to them all.
    fn acts_on_selection(&self, control: &Element, reading: Reading) -> bool {
        let boxes = || {
            let above = self.screen.elements.iter().filter(|other| other.bounds.bottom <= control.bounds.top);
            above.filter(|other| other.role == Role::Checkbox)
        };
        let counts =
            |line: &Line<'_>| line.is_passive() && line.has_digits && is_level_with(line.bounds, control.bounds);
        // A page of settings also has ticks, and ends with a row.
        let is_a_preference = || {
            !reading.classes.has(Class::Verb)
                && (self.shows_a_value(control)
                    || (control.states.contains(States::IN_LIST)
                        && !control.parts.is_empty()
                        && reading.classes.has(Class::Place)))
        };
        !reading.classes.has_any(&[Class::Answer, Class::Onward, Class::Routine])
            && reading.length <= MAX_TAKING_WORDS
            && boxes().count() > 1
            && (boxes().any(|one| one.states.contains(States::CHECKED)) || self.lines().iter().any(counts))
            && self.is_last_control(control)
            && self.is_lead(control)
            && !self.is_page_of(Class::Filter)
            && !is_a_preference()
    }

    /// What the page says will happen when it is done with.
    fn foretold(&self, reading: Reading) -> Option<Kind> {
        let is_saving = reading.classes.has(Class::Onward) && !reading.classes.has(Class::Answer);
        let is_filled = || self.fields().any(|field| !field.value.is_empty());
        if self.is_page_of(Class::Settings) && is_filled() {
            return Some(Kind::Settings);
        }
        if is_saving {
            return None;
        }
        let is_routine = reading.classes.has(Class::Routine) && !reading.classes.has(Class::Answer);
        if !is_routine && self.holds_a_greeting() {
            return Some(Kind::Send);
        }
        let warns = |class: Class| self.lines().iter().any(|line| line.is_passive() && line.classes.has(class));
        let has_pledge = || {
            self.lines().iter().any(|line| {
                line.element.is_some_and(|element| element.role == Role::Checkbox)
                    && line.classes.has_any(&[Class::Loss, Class::Notice])
            })
        };
        let is_last_step = || self.is_page_of(Class::ReviewPage) || (self.is_sheet() && warns(Class::Notice));
        if has_pledge() || (!is_routine && is_last_step()) {
            Some(Kind::Commit)
        } else {
            (self.is_sheet() && warns(Class::Loss)).then_some(Kind::Delete)
        }
    }

    /// What it does as the last step of a review, a warning or a change to an account.
    pub fn concludes(&self, control: &Element, reading: Reading) -> Option<Kind> {
        if !is_button(control) || (reading.is_harmless() && !reading.classes.has(Class::Amend)) {
            return None;
        }
        if !reading.has_words {
            return (self.follows_choices(control) && self.is_page_of(Class::Send)).then_some(Kind::Send);
        }
        let takes_it = reading.classes.has_any(&[Class::Answer, Class::Onward]) && self.ends_top_bar(control);
        if reading.is_harmless() {
            // Apply is harmless beside a go-ahead, and is one where it ends a review.
            let is_last =
                self.leads().is_empty() && is_wide(self.screen, control.bounds) && self.is_last_control(control);
            return (is_last && self.is_page_of(Class::ReviewPage)).then_some(Kind::Commit);
        }
        if self.takes_recipients(control, reading) {
            return Some(Kind::Send);
        }
        let is_main = reading.length <= MAX_MAIN_WORDS && (takes_it || self.is_main_button(control));
        let foretold = is_main.then(|| self.foretold(reading)).flatten();
        foretold.or_else(|| self.acts_on_selection(control, reading).then_some(Kind::Commit))
    }
}
