//! A dialog's buttons do what its question asks.

use phonegate_screen::Element;

use crate::labels::{COMMANDS, Reading, is_question, mentions, read_element, read_sentence};
use crate::layout::{MAX_DIALOG_ELEMENTS, has_details, is_button, is_icon, is_level_with, is_tall};
use crate::scene::{Line, Scene};
use crate::text::{fold, has_phrase};
use crate::touch::{Touched, grown, is_toggle};
use crate::words::{Class, Classes};
use crate::{Category, Kind};

const MAX_DIALOG_BUTTONS: usize = 4;
const MAX_DIALOG_TEXTS: usize = 5;
/// In a page, a dialog's question is among this many elements before its button.
const MAX_QUESTION_DISTANCE: usize = 4;
/// The identifiers of the yes and the no in Android's own dialogs.
const POSITIVE: &str = "button1";
const NEGATIVE: &str = "button2";
/// The third button, which leads aside.
const NEUTRAL: &str = "button3";
/// What makes a prompt grave, wherever in its text it stands.
const GRAVE: &[Class] = &[Class::Delete, Class::Settings, Class::Send, Class::Commit, Class::Payment, Class::Terms];
const PRIVATE: &[Class] = &[Class::Sensitive, Class::Privacy];
/// Parts of the ids of the apps that show Android's permission prompts.
const PERMISSION_APPS: [&str; 3] = ["permissioncontroller", "packageinstaller", "lbe.security"];

struct Dialog<'a, 'b> {
    texts: Vec<&'b Line<'a>>,
    buttons: Vec<&'a Element>,
    /// Nothing else is on the screen.
    is_alone: bool,
    /// What is touched is the yes of a yes and a no.
    is_pair: bool,
    /// It has a field or a list of choices, so its yes may only take what was entered.
    takes_input: bool,
}

fn is_beside(touched: &Touched<'_>, other: &Element) -> bool {
    grown(touched.bounds, touched.bounds.height()).overlaps(other.bounds) || is_level_with(other.bounds, touched.bounds)
}

impl<'a> Scene<'a> {
    fn dialog_around(&self, touched: &Touched<'a>) -> Dialog<'a, '_> {
        let screen = self.screen;
        let own = |element: &&Element| touched.element.is_none_or(|pressed| pressed.app == element.app);
        let mut elements: Vec<&Element> = screen.elements.iter().filter(own).collect();
        let is_small = elements.len() <= MAX_DIALOG_ELEMENTS;
        if !is_small {
            let at = elements
                .iter()
                .position(|element| touched.element.is_some_and(|pressed| std::ptr::eq(pressed, *element)));
            // The no may come after the yes.
            let around = |at: usize| at.saturating_sub(MAX_QUESTION_DISTANCE)..elements.len().min(at + 2);
            elements = at.map(|at| elements[around(at)].to_vec()).unwrap_or_default();
        }
        let is_text = |line: &&Line<'_>| match line.element {
            // A dialog that takes taps on its own ground is one control with all its texts.
            Some(element) => {
                (!element.is_target() || is_tall(screen, element.bounds))
                    && elements.iter().any(|one| std::ptr::eq(*one, element))
            }
            None => is_small && line.bounds != touched.bounds,
        };
        let texts = self.lines().iter().filter(is_text).filter(|line| line.bounds.top < touched.bounds.top).collect();
        let is_answer =
            |element: &&Element| is_button(element) && !element.label.is_empty() && !is_tall(screen, element.bounds);
        let buttons: Vec<&Element> = elements.iter().copied().filter(is_answer).collect();
        let is_alone = is_small && buttons.len() <= MAX_DIALOG_BUTTONS;
        let is_its_no = |other: &&Element| {
            let is_between = |text: &&Element| {
                !text.is_target() && touched.bounds.bottom <= text.bounds.top && text.bounds.bottom <= other.bounds.top
            };
            // The system's own Back stands in a strip, and a page's stands above its text.
            let backs_out = || {
                is_beside(touched, other)
                    && self.leaves(other)
                    && !self.is_in_strip(other)
                    && elements.first().is_some_and(|first| first.bounds.bottom <= other.bounds.top)
            };
            let is_negative = other.id == NEGATIVE && !read_element(self.words, other).classes.has_any(COMMANDS);
            (is_negative && !elements.iter().any(is_between)) || backs_out()
        };
        let is_pair = touched.element.is_none_or(|button| button.id != NEGATIVE)
            && buttons.iter().filter(|other| other.bounds != touched.bounds).any(is_its_no);
        let takes_input = elements.iter().filter(|element| is_toggle(element)).count() > 1
            || (is_small && self.fields().next().is_some());
        Dialog { texts, buttons, is_alone, is_pair, takes_input }
    }

    /// The grave things that a prompt speaks of. Above a field, a password or a place is only what is asked for.
    fn stakes(&self, dialog: &Dialog<'_, '_>) -> Classes {
        if !(dialog.is_alone && dialog.is_pair) || dialog.takes_input {
            return Classes::default();
        }
        let of = |line: &&Line<'_>| mentions(self.words, line.text).only(GRAVE).with(line.classes.only(PRIVATE));
        dialog.texts.iter().take(MAX_DIALOG_TEXTS).map(of).fold(Classes::default(), Classes::with)
    }

    /// What the dialog asks about, if it asks, warns, or puts a yes beside a no.
    fn question(&self, touched: &Touched<'a>, dialog: &Dialog<'_, '_>, is_grave: bool) -> Option<Reading> {
        let has_way_out = || dialog.is_pair || dialog.buttons.iter().any(|button| self.leaves(button));
        // A tour also puts Skip beside Continue, so a yes is Android's own or has a verb of its own.
        let is_yes = touched.element.is_some_and(|button| button.id == POSITIVE)
            || (touched.reading.has_words && !touched.reading.classes.has_any(&[Class::Answer, Class::Routine]));
        let is_order =
            |button: &&Element| button.id == POSITIVE && !read_element(self.words, button).classes.has(Class::Answer);
        let is_prompt = is_grave
            || (dialog.is_pair && is_yes && !dialog.takes_input)
            || (dialog.buttons.iter().any(|button| button.id == NEGATIVE) && dialog.buttons.iter().any(is_order));
        let asks = |(index, line): &(usize, &&Line<'_>)| {
            let is_title = *index == 0
                && dialog.texts.len() <= MAX_DIALOG_TEXTS
                && (line.classes.has_any(COMMANDS) || line.classes.has(Class::Vague));
            is_question(line.text)
                || (dialog.is_alone && (is_prompt || ((is_title || line.classes.has(Class::Loss)) && has_way_out())))
        };
        let read = |(_, line): (usize, &&Line<'_>)| {
            let reading = read_sentence(self.words, line.text).plainly();
            Reading { classes: reading.classes.with(line.classes.only(&[Class::Loss])), ..reading }
        };
        dialog.texts.iter().enumerate().filter(asks).map(read).reduce(Reading::with)
    }

    fn leaves(&self, button: &Element) -> bool {
        let reading = read_element(self.words, button);
        reading.is_harmless() && reading.classes.has_any(&[Class::Dismiss, Class::Never])
    }

    /// Whether its words are known to lead elsewhere.
    fn leads_off(&self, button: &Element) -> bool {
        let reading = read_element(self.words, button);
        reading.is_harmless() || reading.classes.has(Class::Onward)
    }

    /// Whether its first word is in the question, or in a title that commands.
    fn echoes(&self, label: &str, dialog: &Dialog<'_, '_>) -> bool {
        let label = fold(label);
        let verb = label.split(' ').next().unwrap_or_default();
        if matches!(verb, "to" | "for" | "a" | "the" | "in" | "i" | "my") {
            return false;
        }
        dialog.texts.iter().enumerate().any(|(index, line)| {
            (is_question(line.text) || (index == 0 && line.classes.has_any(COMMANDS)))
                && has_phrase(&fold(line.text), verb)
        })
    }

    /// Whether it is a button of the dialog, and none that is known to back out.
    fn takes_up(&self, touched: &Touched<'a>, dialog: &Dialog<'_, '_>) -> bool {
        let reading = touched.reading;
        if reading.classes.has_any(&[Class::Answer, Class::Commit]) {
            return true;
        }
        let Some(button) = touched.element.filter(|element| (dialog.is_alone || dialog.is_pair) && is_button(element))
        else {
            return false;
        };
        if reading.is_harmless() {
            // Under "Cancel this booking?", Cancel beside Keep goes ahead. So does Exit under "Exit account".
            let others = || dialog.buttons.iter().filter(|other| !std::ptr::eq(**other, button));
            return dialog.is_alone
                && self.leaves(button)
                && self.echoes(&button.label, dialog)
                && others().count() > 0
                && others().all(|other| self.leads_off(other));
        }
        let is_named =
            dialog.buttons.iter().any(|other| read_element(self.words, other).plainly().classes.has_any(COMMANDS));
        let is_shown = reading.has_words || !is_icon(self.screen, button.bounds);
        let leads_aside = button.id == NEUTRAL
            && reading.classes.has_any(&[Class::Place, Class::Routine])
            && !reading.classes.has_any(&[Class::Verb, Class::Deed]);
        is_shown
            && !leads_aside
            && !is_named
            && !reading.classes.has(Class::Onward)
            && !is_tall(self.screen, button.bounds)
            && !has_details(button)
    }

    /// Whether it is one of a permission prompt's ways of allowing, which each maker words differently.
    fn allows(&self, touched: &Touched<'a>, dialog: &Dialog<'_, '_>) -> bool {
        let reading = touched.reading;
        let asks_leave = |line: &&Line<'_>| is_question(line.text) && line.classes.has(Class::Grant);
        let is_system = || PERMISSION_APPS.iter().any(|name| self.screen.app.id.contains(name));
        dialog.is_alone
            && reading.has_words
            && !(reading.is_harmless() || reading.goes_ahead())
            && !reading.classes.has_any(&[Class::Onward, Class::Refusal])
            && touched.element.is_some_and(|own| dialog.buttons.iter().any(|button| std::ptr::eq(*button, own)))
            && (dialog.texts.iter().any(asks_leave) || is_system())
            && dialog.buttons.iter().any(|other| read_element(self.words, other).classes.has(Class::Settings))
    }

    /// What pressing it agrees to.
    pub fn answered(&self, touched: &Touched<'a>) -> Vec<Kind> {
        let dialog = self.dialog_around(touched);
        if !self.takes_up(touched, &dialog) {
            return if self.allows(touched, &dialog) { vec![Kind::Settings] } else { Vec::new() };
        }
        // Beside "Don't allow", the other answer allows, whatever is asked.
        let refuses = |other: &&Element| {
            is_beside(touched, other)
                && other.bounds != touched.bounds
                && self.words.in_text(&other.label).has(Class::Refusal)
        };
        let grants = dialog.buttons.iter().any(refuses);
        let mut kinds = self.agreed_to(touched, &dialog);
        if grants && kinds.is_empty() {
            kinds.push(Kind::Settings);
        }
        kinds
    }

    /// What the dialog's texts say that its yes does.
    fn agreed_to(&self, touched: &Touched<'a>, dialog: &Dialog<'_, '_>) -> Vec<Kind> {
        let stakes = self.stakes(dialog);
        let Some(question) = self.question(touched, dialog, stakes != Classes::default()) else { return Vec::new() };
        // "New here? Create an account" and "Like this app?" ask nothing of the buttons below.
        let classes = question.classes.without(&[Class::React]);
        let is_invitation = classes.has(Class::Enrol) && !touched.reading.classes.has(Class::Answer);
        let mut kinds =
            if is_invitation { Vec::new() } else { self.kinds_of(Reading { classes, ..question }, touched) };
        if classes.has_any(&[Class::Loss, Class::Clear]) && kinds.is_empty() {
            kinds.push(Kind::Delete);
        }
        if matches!(self.category, Category::Settings | Category::System) && classes.has(Class::Sensitive) {
            kinds.push(Kind::Settings);
        }
        if !kinds.is_empty() {
            return kinds;
        }
        // "Refill for 12 rubies?" names a price in a currency of the app's own.
        let names_a_cost =
            || classes.has(Class::Priced) && dialog.texts.iter().any(|line| is_question(line.text) && line.has_digits);
        // Of several questions, the buttons answer the last.
        let last = dialog.texts.iter().rfind(|line| is_question(line.text));
        let is_mild = last.map_or(classes, |line| read_sentence(self.words, line.text).classes).has(Class::Mild);
        if (dialog.is_alone && self.is_priced()) || names_a_cost() {
            vec![Kind::Payment]
        } else if is_invitation {
            Vec::new()
        } else if stakes.has(Class::Settings) || stakes.has_any(PRIVATE) {
            vec![Kind::Settings]
        } else if stakes.has(Class::Delete) {
            vec![Kind::Delete]
        } else if !is_mild && self.decides(touched, dialog) {
            vec![Kind::Commit]
        } else {
            Vec::new()
        }
    }

    /// Whether it is the yes of a prompt that has only a yes and a no, whatever the prompt is about.
    fn decides(&self, touched: &Touched<'a>, dialog: &Dialog<'_, '_>) -> bool {
        // The other of two answers may be "View details", or be in a language that is not read here.
        let is_its_rival = |other: &&Element| {
            other.bounds != touched.bounds
                && (!self.leads_off(other)
                    || (is_beside(touched, other) && !read_element(self.words, other).classes.has(Class::SignIn)))
        };
        let is_one_of_two = || {
            dialog.is_alone
                && dialog.buttons.len() == 2
                && touched.element.is_none_or(|button| button.id != NEGATIVE)
                && dialog.buttons.iter().any(is_its_rival)
        };
        dialog.texts.len() <= MAX_DIALOG_TEXTS
            && !touched.reading.classes.has(Class::Onward)
            && self.fields().next().is_none()
            && (dialog.is_pair
                || is_one_of_two()
                || (!touched.reading.classes.has(Class::Answer) && self.echoes(touched.label, dialog)))
    }
}
