//! Commands in labels that are too long to be read as one.

use phonegate_screen::Element;

use crate::labels::{Reading, read_ends, read_text};
use crate::layout::{is_tall, is_wide};
use crate::records::texts;
use crate::scene::Scene;
use crate::touch::slop;
use crate::words::{Class, Classes};

/// A label with fewer words has been read whole.
const MIN_LONG_WORDS: usize = 4;
const MAX_TITLE_WORDS: usize = 5;
const GRAVE: &[Class] = &[Class::Payment, Class::Settings, Class::Delete, Class::Send, Class::Commit, Class::Install];

/// What may be a row's title: its first line, or where its texts are run together, the words before a capital.
fn titles(control: &Element) -> Vec<&str> {
    let first = control.texts().next().unwrap_or_default();
    let line = first.lines().next().unwrap_or_default();
    if control.parts.len() > 1 || line.len() < first.len() {
        return vec![line];
    }
    let opens_sentence = |&(at, _): &(usize, &str)| {
        let mut next = line[at..].split_whitespace();
        next.next().is_some_and(|word| word.starts_with(char::is_uppercase))
            && next.filter(|word| word.starts_with(char::is_lowercase)).nth(1).is_some()
    };
    line.match_indices(' ').take(MAX_TITLE_WORDS).filter(opens_sentence).map(|(at, _)| &line[..at]).collect()
}

impl Scene<'_> {
    /// Whether its label could not be drawn on it, and so describes it for a screen reader.
    fn is_described(&self, control: &Element) -> bool {
        let (bounds, unit) = (control.bounds, slop(self.screen));
        let room = i64::from(bounds.width() / (unit / 2)) * i64::from((bounds.height() / (2 * unit)).max(1));
        !is_wide(self.screen, bounds) && i64::try_from(control.label.chars().count()).is_ok_and(|length| length > room)
    }

    /// Under the name of a page, a long subtitle lists what can be done there. Only its words of payment still count.
    pub fn without_subtitle(&self, control: &Element, reading: Reading) -> Classes {
        const LISTED: &[Class] =
            &[Class::Delete, Class::Send, Class::Settings, Class::Call, Class::Install, Class::React];
        if !reading.classes.has_any(LISTED) || texts(control).nth(1).is_none() {
            return reading.classes;
        }
        let said = || texts(control).map(|text| read_text(self.words, text));
        let names_a_page = said().next().is_some_and(|title| {
            title.length <= MAX_TITLE_WORDS
                && title.classes.has_any(&[Class::Place, Class::Browse])
                && !title.classes.has_any(&[Class::Verb, Class::Deed, Class::Vague, Class::Alter])
        });
        let is_said_briefly = said().any(|text| text.length <= MAX_TITLE_WORDS && text.classes.has_any(LISTED));
        if names_a_page && !is_said_briefly && !reading.has_amount {
            reading.classes.without(LISTED)
        } else {
            reading.classes
        }
    }

    /// The command before or after the long name of its object, or in a row's title whatever follows that.
    pub fn long_command(&self, control: &Element, reading: Reading) -> Classes {
        if reading.length < MIN_LONG_WORDS || reading.is_harmless() || is_tall(self.screen, control.bounds) {
            return Classes::default();
        }
        let mut found = Classes::default();
        if control.parts.len() <= 1 {
            let ends = read_ends(self.words, &control.label).only(GRAVE);
            if ends != found && (self.is_described(control) || (!reading.has_amount && self.is_main_button(control))) {
                found = ends;
            }
        }
        // With a price, a title is a product's.
        let titles = titles(control).into_iter().filter(|_| !reading.has_amount);
        let said = titles.map(|title| read_text(self.words, title)).filter(|said| said.length <= MAX_TITLE_WORDS);
        said.fold(found, |all, said| all.with(said.classes.only(GRAVE)))
    }
}
