//! A verb or a prominent button is taken to commit, unless its words are known not to.

use phonegate_screen::{Element, Role, States};

use crate::amounts::has_digits;
use crate::labels::{Reading, is_question, read_text};
use crate::layout::{has_details, is_below, is_button, is_icon, is_tall, reaches, sides};
use crate::scene::Scene;
use crate::verbs::{is_noun, title};
use crate::words::Class;
use crate::{Category, Kind};

/// A longer title is a headline or a sentence.
const MAX_TITLE_WORDS: usize = 4;
/// In hundredths of the screen's shorter side.
const MIN_TILE_HEIGHT: i64 = 20;
/// Words that lead on, or that only work on what is in the phone.
const IDLE: &[Class] =
    &[Class::Idle, Class::Routine, Class::Onward, Class::Answer, Class::Enrol, Class::Form, Class::Flip];
/// Names of pages and things, which a button opens or chooses.
const NAMES: &[Class] =
    &[Class::Place, Class::Instrument, Class::Search, Class::Filter, Class::Terms, Class::Total, Class::Date];

/// A date, an address, a chosen value or a name with a figure in it. A count in brackets is none of them.
fn is_value(title: &str) -> bool {
    let words = title.split_once(['(', '（']).map_or(title, |(words, _)| words).trim_end_matches('.');
    has_digits(words)
        || words.contains(" - ")
        || words.contains(['@', '/', '_', '#', '.', '…', '>', '›', '▾', '▼', '《'])
}

impl<'a> Scene<'a> {
    /// Decline turns down a job, a request or an invitation. It only backs out of terms, a permission or a purchase.
    fn turns_down(&self, reading: Reading) -> bool {
        let consent =
            [Class::Terms, Class::TermsPage, Class::Privacy, Class::PrivacyPage, Class::Sensitive, Class::Grant];
        reading.classes.has(Class::Decline)
            && !self.lines().iter().any(|line| line.classes.has_any(&consent))
            && !self.money().is_armed
    }

    /// A street alone, or among the town, the house and the other parts of an address.
    fn is_an_address(&self, control: &Element) -> bool {
        let is_street = |text: &str| self.words.in_text(text).has(Class::Street);
        let parts = || control.texts().next().unwrap_or_default().split(", ");
        (is_street(title(control)) || (parts().count() > 2 && parts().any(is_street))) && !self.is_priced()
    }

    /// What it is taken to do when nothing else has explained it.
    pub fn presumed(&self, control: &'a Element, reading: Reading) -> Option<Kind> {
        let screen = self.screen;
        if !is_button(control)
            || !reading.has_words
            || control.role == Role::Slider
            || control.states.contains(States::SELECTED)
            || self.category == Category::System
            || is_tall(screen, control.bounds)
        {
            return None;
        }
        if reading.is_harmless() {
            return self.turns_down(reading).then_some(Kind::Commit);
        }
        let title = title(control);
        let said = read_text(self.words, title);
        if !(1..=MAX_TITLE_WORDS).contains(&said.length)
            || said.is_harmless()
            || said.classes.has_any(IDLE)
            || is_question(title)
            || title.starts_with(char::is_numeric)
            || title.contains([':', '：'])
        {
            return None;
        }
        let is_tile = reaches(control.bounds.height(), MIN_TILE_HEIGHT, sides(screen).0);
        let is_tab = || self.is_in_strip(control) && (is_tile || is_below(screen, control.bounds, 90));
        // A record in a list is titled with anything, and goods have a price.
        let is_record = || {
            (has_details(control) || reading.length > said.length)
                && (reading.has_amount || has_digits(&control.label) || self.is_in_list(control))
        };
        let commits = if self.is_verb(title, said.classes) {
            let is_description = is_icon(screen, control.bounds) && control.label.len() > 2 * title.len();
            let is_titled =
                || said.length > 1 && ((is_tile && self.is_in_grid(control)) || self.is_search_result(control));
            !(is_tab() || is_record() || is_description || is_titled())
        } else {
            let is_a_name =
                said.classes.has_any(NAMES) || is_noun(title) || is_value(title) || self.is_an_address(control);
            !is_a_name && !self.only_signs_in() && self.is_prominent(control, reading) && !self.shows_a_value(control)
        };
        commits.then(|| if said.classes.has(Class::Hire) || self.is_priced() { Kind::Payment } else { Kind::Commit })
    }
}
