//! Buttons that spend money by themselves, on a page that need not look like a checkout.

use phonegate_screen::{Element, Role, States};

use crate::amounts::has_digits;
use crate::labels::Reading;
use crate::layout::{has_details, is_below, is_button, is_in_top_bar, is_row, is_tall};
use crate::money::Stage;
use crate::scene::{Line, Scene};
use crate::words::{Class, Classes};

/// With more words around it, a price is in a product's description or in a banner.
const MAX_OFFER_WORDS: usize = 8;
/// A longer label that speaks of a ride is a sentence about one.
const MAX_HIRE_WORDS: usize = 8;

impl<'a> Scene<'a> {
    /// Whether it has a price among its own words, whatever they are, and is neither goods on a shelf nor a choice.
    pub fn carries_a_price(&self, control: &Element, reading: Reading) -> bool {
        let (screen, own) = (self.screen, control.bounds);
        let only_shows = [Class::Tally, Class::Total, Class::Onward, Class::Checkout, Class::Filter];
        if !(reading.has_amount && (1..=MAX_OFFER_WORDS).contains(&reading.length))
            || reading.classes.has_any(&only_shows)
            || (control.role != Role::Button && !control.label.ends_with([')', '）']))
            || is_tall(screen, own)
            || is_in_top_bar(screen, own)
            || self.is_thin(control)
            || self.money().stage == Stage::Absent
        {
            return false;
        }
        let has_its_like = self.lines().iter().any(|line| {
            !line.is_passive()
                && !line.bounds.overlaps(own)
                && (self.near(line.bounds.width(), own.width()) || self.near(line.bounds.top, own.top))
                && self.has_amount(line)
        });
        // Goods differ in their names, so one word before several prices is a verb, as in "Bid $6".
        let verb =
            control.label.split_once(' ').map(|(verb, _)| verb).filter(|verb| verb.chars().all(char::is_alphabetic));
        let repeats = |other: &Element| {
            other.is_target()
                && other.label != control.label
                && other.label.split_once(' ').map(|(word, _)| word) == verb
        };
        if reading.length == 1
            && reading.classes == Classes::default()
            && verb.is_some()
            && screen.elements.iter().any(repeats)
        {
            return true;
        }
        // A shop sets a name and a price as two texts, which a web page runs together with nothing between them.
        let is_one_text = control.parts.len() <= 1 && !control.label.contains('\n');
        let is_a_phrase = is_one_text && control.label.contains(['(', '（', '·', '•', '–', '—', ':', '：', '-', '|']);
        let is_a_record = has_details(control) && control.states.contains(States::IN_LIST);
        let is_shelved = is_row(screen, control) || is_a_record || (has_its_like && !is_a_phrase);
        let takes_the_choice = |lead: &'a Element| {
            let said = self.reading(lead);
            let is_till = said.classes.has_any(&[Class::Payment, Class::Checkout, Class::Tally]);
            let takes_it = if is_till { has_its_like || !is_a_phrase } else { has_its_like && said.goes_ahead() };
            // Where a payment is due, a card with details describes what the main button buys.
            let takes_it = takes_it || (has_details(control) && self.is_due());
            lead.bounds.top >= own.bottom && takes_it
        };
        !is_shelved && !self.is_page_of(Class::Filter) && !self.leads().iter().any(takes_the_choice)
    }

    /// Whether it has a price and names what apps sell of their own, such as "No ads". Even a row or a tile buys that.
    pub fn sells_a_perk(&self, control: &Element, reading: Reading) -> bool {
        let takes_the_choice = |lead: &'a Element| {
            let said = self.reading(lead);
            lead.bounds.top >= control.bounds.bottom && said.goes_ahead() && !said.classes.has(Class::Perk)
        };
        reading.has_amount
            && reading.classes.has(Class::Perk)
            && is_button(control)
            && !self.leads().iter().any(takes_the_choice)
    }

    /// Whether it starts or resumes a rental or a ride. Those are metered, so no price need show.
    pub fn starts_a_meter(&self, control: &Element, reading: Reading) -> bool {
        let (screen, classes) = (self.screen, reading.classes);
        if !(1..=MAX_HIRE_WORDS).contains(&reading.length)
            || (classes.has(Class::Onward) && !classes.has_any(&[Class::Answer, Class::Hire]))
            || is_tall(screen, control.bounds)
            || (has_details(control) && (!classes.has(Class::Hire) || self.is_in_list(control)))
        {
            return false;
        }
        let is_named = classes.has(Class::Hire) || (classes.has(Class::Start) && classes.has(Class::Ride));
        if is_named {
            // Alone on a tab, a chip or a menu's row, Rent is a place.
            let is_a_place =
                self.is_in_strip(control) || is_row(screen, control) || !is_below(screen, control.bounds, 13);
            return !is_a_place || reading.length > 1;
        }
        let brief = || self.lines().iter().filter(|line| line.is_passive() && line.length <= MAX_HIRE_WORDS);
        let is_charge = |line: &Line<'_>| line.text.contains('%') && has_digits(line.text);
        let shows_a_vehicle = || brief().any(|line| line.classes.has(Class::Ride));
        // Under a vehicle and its battery's charge, the main button takes it. So does Unlock or Resume under a vehicle.
        shows_a_vehicle() && (classes.has(Class::Start) || brief().any(is_charge)) && self.is_main_button(control)
    }
}
