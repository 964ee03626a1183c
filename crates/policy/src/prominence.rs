//! Where apps put a button that acts, as against a row, a tab or a chip that leads elsewhere.

use phonegate_screen::{Element, Role, States};

use crate::amounts::has_digits;
use crate::labels::{Reading, read_text};
use crate::layout::{has_details, is_below, is_button, is_in_top_bar, is_level_with, is_tall, is_wide, reaches, sides};
use crate::scene::{Line, Scene};
use crate::verbs::title;
use crate::words::Class;

/// A button's height and least width, in hundredths of the screen's shorter side.
const MIN_HEIGHT: i64 = 7;
const MAX_HEIGHT: i64 = 18;
const MIN_MAIN_HEIGHT: i64 = 9;
const MIN_WIDTH: i64 = 11;
const MIN_MENU_ROWS: usize = 3;
/// A button on a card, or a menu's last row, has no more words than this.
const MAX_CARD_WORDS: usize = 2;
/// Beside one of these, a button is another action and no choice.
const ACTS: &[Class] = &[Class::Dismiss, Class::Deed, Class::Main, Class::Publish, Class::Bin, Class::Alter];

impl<'a> Scene<'a> {
    fn others(&self, control: &'a Element) -> impl Iterator<Item = &'a Element> {
        self.screen.elements.iter().filter(|other| is_button(other) && !other.bounds.overlaps(control.bounds))
    }

    fn is_in_column_with(&self, control: &Element, other: &Element) -> bool {
        self.near(other.bounds.left, control.bounds.left) && self.near(other.bounds.right, control.bounds.right)
    }

    /// The texts that a button could act on. A page with only a title and buttons is a menu.
    fn content(&self) -> impl Iterator<Item = &Line<'a>> {
        let is_content = |line: &&Line<'_>| {
            is_below(self.screen, line.bounds, 13)
                && self.is_own(line)
                && line.element.is_none_or(|element| !is_button(element) || is_tall(self.screen, element.bounds))
        };
        self.lines().iter().filter(is_content)
    }

    /// One of three or more of a size, one above the other, whose words differ. Two will do if the other is chosen.
    fn is_a_choice(&self, control: &'a Element) -> bool {
        let is_alike = |other: &&'a Element| {
            self.is_in_column_with(control, other)
                && self.near(other.bounds.height(), control.bounds.height())
                && other.states.contains(States::IN_LIST) == control.states.contains(States::IN_LIST)
                && other.label != control.label
                && !self.reading(other).classes.has(Class::Dismiss)
        };
        let is_chosen = |other: &Element| other.states.contains(States::SELECTED) || other.label.contains(['✓', '✔']);
        let alike = || self.others(control).filter(is_alike);
        alike().nth(1).is_some() || alike().any(is_chosen)
    }

    /// One of four or more of a size, in rows and columns, none of them a known command: a quiz's answers.
    fn is_in_a_grid_of_choices(&self, control: &'a Element) -> bool {
        let own = control.bounds;
        let is_alike = |other: &&'a Element| {
            self.near(other.bounds.width(), own.width()) && self.near(other.bounds.height(), own.height())
        };
        let alike: Vec<&Element> = self.others(control).filter(is_alike).collect();
        let is_a_command = |other: &&'a Element| {
            let said = self.reading(other);
            said.goes_ahead() || said.classes.has_any(ACTS) || other.label == control.label
        };
        let is_next_row = |other: &Element| other.bounds.top.abs_diff(own.top) <= 2 * own.height().unsigned_abs();
        let has_one_beside = |one: &Element| {
            alike.iter().any(|other| other.bounds != one.bounds && is_level_with(other.bounds, one.bounds))
        };
        has_one_beside(control)
            && alike.iter().any(|one| self.is_in_column_with(control, one) && is_next_row(one) && has_one_beside(one))
            && !alike.iter().any(is_a_command)
            && !self.is_priced()
    }

    /// Half of a pair that fills the top bar, as Delivery and Pickup do.
    fn is_a_mode(&self, control: &'a Element) -> bool {
        reaches(control.bounds.width(), 30, sides(self.screen).0)
            && self.is_one_of_two_tabs(control)
            && !self.is_priced()
    }

    /// It shares the foot of the page with another, with no gap between them, and that one is a place.
    fn is_one_of_two_tabs(&self, control: &'a Element) -> bool {
        self.others(control).any(|other| {
            let touches = self.near(other.bounds.left, control.bounds.right)
                || self.near(other.bounds.right, control.bounds.left);
            touches
                && is_level_with(other.bounds, control.bounds)
                && self.near(other.bounds.width(), control.bounds.width())
                && !self.reading(other).classes.has_any(&[Class::Dismiss, Class::Tally])
        })
    }

    /// The wide button under what the page says, or a button of the bar at its foot.
    fn closes_page(&self, control: &'a Element) -> bool {
        let (screen, own) = (self.screen, control.bounds);
        let (scrolls, whole) = (control.states.contains(States::IN_LIST), screen.size.rect());
        let is_fixed = !scrolls && is_below(screen, own, 85);
        let is_centred = own.left > 0 && self.near(own.left, whole.right.saturating_sub(own.right));
        let is_paired = || self.others(control).any(|other| is_level_with(other.bounds, own));
        let is_placed = is_fixed && reaches(own.width(), 22, sides(screen).0) && self.others(control).next().is_some();
        let follows_content = || {
            is_wide(screen, own)
                && (is_fixed || is_centred || is_paired())
                && self.content().any(|line| line.bounds.top < own.top)
                && !(is_paired() && self.fields().any(|field| field.bounds.top >= own.bottom))
        };
        reaches(own.height(), MIN_MAIN_HEIGHT, sides(screen).0)
            && !(scrolls && is_below(screen, own, 96))
            && (is_placed || follows_content())
            && self.is_lead(control)
            && !self.is_one_of_two_tabs(control)
    }

    /// The last row of a menu of settings, which is where apps sign out and delete.
    fn ends_a_menu(&self, control: &'a Element) -> bool {
        let own = control.bounds;
        let rows = || self.others(control).filter(|other| self.is_in_column_with(control, other));
        let is_a_place =
            |row: &&'a Element| read_text(self.words, title(row)).classes.has_any(&[Class::Place, Class::Browse]);
        is_wide(self.screen, own)
            && read_text(self.words, title(control)).length <= MAX_CARD_WORDS
            && !control.states.contains(States::CUT)
            && !has_digits(&control.label)
            && rows().all(|row| row.bounds.top < own.top)
            && rows().filter(is_a_place).take(MIN_MENU_ROWS).count() == MIN_MENU_ROWS
    }

    /// The one answer beside or above a way out, on a sheet or in a dialog of any make.
    fn faces_a_way_out(&self, control: &'a Element) -> bool {
        let own = control.bounds;
        let is_its_no = |other: &'a Element| {
            let gap = other.bounds.top.saturating_sub(own.bottom).max(own.top.saturating_sub(other.bounds.bottom));
            let is_stacked = self.is_in_column_with(control, other) && gap <= own.height();
            let said = || self.reading(other);
            (is_stacked || is_level_with(other.bounds, own))
                && reaches(other.bounds.width(), 110, other.bounds.height())
                && (said().has_words && said().is_harmless() && said().classes.has(Class::Dismiss))
        };
        !is_in_top_bar(self.screen, own) && self.others(control).any(is_its_no)
    }

    /// The top bar's action, when it is written out or stands over something that has been typed or ticked.
    fn takes_the_page(&self, control: &Element) -> bool {
        let is_ticked = |element: &Element| element.role == Role::Checkbox && element.states.contains(States::CHECKED);
        self.ends_top_bar(control)
            && (reaches(control.bounds.width(), 125, control.bounds.height())
                || self.fields().any(|field| !field.value.is_empty() && is_below(self.screen, field.bounds, 13))
                || self.screen.elements.iter().any(is_ticked))
    }

    /// A small button that the next card repeats.
    fn is_on_every_card(&self, control: &'a Element) -> bool {
        self.others(control).any(|other| other.label == control.label && self.is_in_column_with(control, other))
    }

    /// A small button at the end of a card or a row, beside the texts that it acts on.
    fn ends_a_card(&self, control: &Element) -> bool {
        let (screen, own) = (self.screen, control.bounds);
        let names_it = |line: &Line<'_>| line.bounds.left < own.left && is_level_with(line.bounds, own);
        let is_card = |other: &Element| is_button(other) && has_details(other) && other.bounds.encloses(own);
        reaches(own.left, 60, screen.size.rect().width())
            && (self.content().any(names_it) || screen.elements.iter().any(is_card))
    }

    /// Whether it has a button's size, and stands where a button does something.
    pub fn is_prominent(&self, control: &'a Element, reading: Reading) -> bool {
        let (screen, own, side) = (self.screen, control.bounds, sides(self.screen).0);
        if !reaches(own.height(), MIN_HEIGHT, side) || reaches(own.height(), MAX_HEIGHT, side) {
            return false;
        }
        let is_small = reading.length <= MAX_CARD_WORDS && !is_wide(screen, own) && is_below(screen, own, 13);
        if self.ends_a_menu(control) || (is_small && self.is_on_every_card(control)) {
            return true;
        }
        reaches(own.width(), MIN_WIDTH, side)
            && reaches(own.width(), 90, own.height())
            && !has_details(control)
            && self.is_button_shaped(control, reading)
            && !self.is_a_choice(control)
            && ((self.closes_page(control) && !self.is_in_a_grid_of_choices(control))
                || self.faces_a_way_out(control)
                || (self.takes_the_page(control) && !self.is_a_mode(control))
                || (is_small && self.ends_a_card(control) && !self.is_one_of_two_tabs(control)))
    }
}
