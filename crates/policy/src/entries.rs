//! Controls that only lead somewhere, though their words would commit on another button.

use phonegate_screen::{Element, Role};

use crate::labels::{Reading, identifiers, read_identifier, read_text};
use crate::layout::{is_below, is_button, is_level_with};
use crate::scene::Scene;
use crate::verbs::title;
use crate::words::Class;

/// With fewer beside it, a button at the foot may be one of the page's actions.
const MIN_OTHER_TABS: usize = 3;
/// What a bar's tab may be named after. Deleting, calling and signing out are never a tab's.
const OPENED: &[Class] =
    &[Class::Send, Class::Commit, Class::Enrol, Class::Deed, Class::Main, Class::Verb, Class::Publish];
const ON_SALE: &[Class] = &[Class::Tokens, Class::Perk, Class::Plan, Class::Renewal, Class::Payee];

impl<'a> Scene<'a> {
    fn alike_beside(&self, control: &'a Element) -> impl Iterator<Item = &'a Element> {
        self.screen.elements.iter().filter(|other| {
            is_button(other)
                && !other.bounds.overlaps(control.bounds)
                && is_level_with(other.bounds, control.bounds)
                && self.near(other.bounds.width(), control.bounds.width())
        })
    }

    /// One of the equal items of the app's bottom bar, which another such as Home tells from a bar of actions.
    fn is_bottom_tab(&self, control: &'a Element) -> bool {
        let said = || self.alike_beside(control).map(|other| read_text(self.words, title(other)));
        is_below(self.screen, control.bounds, 88)
            && self.alike_beside(control).count() >= MIN_OTHER_TABS
            && said().any(|other| other.classes.has(Class::Tab) && !other.goes_ahead())
            && !said().any(|other| other.classes.has_any(&[Class::Delete, Class::React]))
            && self.fields().next().is_none()
    }

    /// "Sign up with email" opens a form, on a page that has none.
    fn is_way_in(&self, reading: Reading) -> bool {
        reading.classes.has(Class::Entry)
            && !self.screen.unread.partial
            && self.fields().next().is_none()
            && !self.is_priced()
    }

    /// Its words, less those that only name where it leads.
    pub fn as_entry(&self, control: &'a Element, mut reading: Reading) -> Reading {
        if reading.has_amount || !reading.has_words {
            return reading;
        }
        let is_invited =
            || reading.classes.has(Class::Commit) && self.answers_an_invitation(control) && !self.is_priced();
        if self.is_way_in(reading) || is_invited() {
            reading.classes = reading.classes.without(&[Class::Commit, Class::Enrol, Class::Answer]);
            reading.classes.add(Class::Harmless);
        } else if (reading.classes.has_any(OPENED) || reading.classes.has(Class::Tab))
            && self.is_bottom_tab(control)
            && !self.is_priced()
        {
            // A reader's feeds are named as its Subscribe button is.
            if reading.classes.has(Class::Tab) {
                reading.classes = reading.classes.without(&[Class::Payment, Class::React]);
            }
            reading.classes = reading.classes.without(OPENED);
            reading.classes.add(Class::Harmless);
        }
        reading
    }

    /// A result or a suggestion under a search box may be titled with anything.
    pub fn is_search_result(&self, control: &Element) -> bool {
        let searches = |field: &Element| {
            field.role == Role::Input
                && !field.value.is_empty()
                && field.bounds.bottom <= control.bounds.top
                && self.purpose(field).has(Class::Search)
        };
        let is_named_so = || identifiers(control).any(|id| read_identifier(id).has(Class::Search));
        self.is_in_list(control) && (is_named_so() || self.screen.elements.iter().any(searches))
    }

    /// One of a grid of tiles, whose titles are names.
    pub fn is_in_grid(&self, control: &'a Element) -> bool {
        self.alike_beside(control).next().is_some() && self.is_in_list(control)
    }

    /// A product's picture over its price, on a shelf of them.
    pub fn is_on_a_shelf(&self, control: &'a Element, reading: Reading) -> bool {
        reading.has_amount
            && !reading.has_words
            && control.bounds.height() > control.bounds.width()
            && control.inner_ids.iter().any(|id| read_identifier(id).has(Class::Goods))
            && self.alike_beside(control).nth(1).is_some()
            && !self.is_sheet()
            && !self.lines().iter().any(|line| line.classes.has_any(ON_SALE))
    }
}
