//! Which controls are shaped like buttons, and which of them lead the page on.

use phonegate_screen::{Element, Role, States};

use crate::amounts::has_digits;
use crate::labels::Reading;
use crate::layout::{
    MAX_DIALOG_ELEMENTS, has_details, is_below, is_button, is_icon, is_in_top_bar, is_level_with, is_tall, is_wide,
    reaches, sides,
};
use crate::money::has_card_digits;
use crate::scene::Scene;
use crate::text::reads_leftward;
use crate::touch::{is_toggle, slop};
use crate::words::Class;

/// A control with more words than this is a paragraph that can be tapped.
const MAX_BUTTON_WORDS: usize = 14;
/// The go-ahead is looked for among this many of the lowest controls, which keeps a long page linear.
const MAX_CONTROLS: usize = 48;
/// A go-ahead, a second way to pay and a way out.
const MAX_STACKED: usize = 3;
/// A page with more controls than this is for browsing, and keeps its go-ahead low down.
const MAX_SHEET_CONTROLS: usize = 8;

/// The controls that stand where a page puts its go-ahead.
#[derive(Default)]
pub(crate) struct Leads<'a> {
    controls: Vec<&'a Element>,
    /// The page's main button has known words, so other controls need not be guessed at.
    pub is_named: bool,
}

impl<'a> Leads<'a> {
    pub fn is_empty(&self) -> bool {
        self.controls.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a Element> {
        self.controls.iter().copied()
    }
}

impl<'a> Scene<'a> {
    pub fn near(&self, one: i32, other: i32) -> bool {
        one.abs_diff(other) <= slop(self.screen).unsigned_abs() / 2
    }

    /// One of three or more controls side by side, none much wider than the rest: tabs, chips or keys.
    pub fn is_in_strip(&self, element: &Element) -> bool {
        let own = element.bounds;
        let beside = self.screen.elements.iter().filter(|other| {
            other.is_target()
                && !other.bounds.overlaps(own)
                && self.near(other.bounds.center().y, own.center().y)
                && reaches(other.bounds.width(), 55, own.width())
        });
        beside.take(2).count() == 2
    }

    /// One of three or more rows of the same make in a list.
    pub fn is_in_list(&self, element: &Element) -> bool {
        let own = element.bounds;
        let alike = self.screen.elements.iter().filter(|other| {
            other.is_target()
                && !other.bounds.overlaps(own)
                && self.near(other.bounds.left, own.left)
                && self.near(other.bounds.right, own.right)
                && other.id == element.id
                && other.states.contains(States::IN_LIST)
                && has_details(other) == has_details(element)
                && has_digits(&other.label) == has_digits(&element.label)
        });
        element.states.contains(States::IN_LIST) && alike.take(2).count() == 2
    }

    /// Whether it could be a button at all, and not a tile, a tab, a paragraph or a frame around something else.
    pub fn is_button_shaped(&self, element: &Element, reading: Reading) -> bool {
        let (screen, own) = (self.screen, element.bounds);
        let is_framed = |inner: &Element| {
            let stands_alone = inner.role == Role::Input || is_toggle(inner);
            let names_it = element.label.is_empty() && inner.is_target() && !inner.label.is_empty();
            (stands_alone || names_it) && !inner.bounds.is_empty() && own.encloses(inner.bounds)
        };
        // "Visa •••• 4242" chooses how to pay.
        let chooses_card = has_card_digits(self.words, &element.label) && !reading.has_amount && !reading.goes_ahead();
        is_button(element)
            && !own.is_empty()
            && !is_tall(screen, own)
            && reading.length <= MAX_BUTTON_WORDS
            && !chooses_card
            && !self.is_in_strip(element)
            && !(has_details(element) && self.is_in_list(element))
            && !screen.elements.iter().any(is_framed)
    }

    /// As small as an icon, and not one of a dialog's short words.
    pub fn is_glyph(&self, element: &Element, reading: Reading) -> bool {
        let in_dialog = reading.has_words
            && self.screen.elements.len() <= MAX_DIALOG_ELEMENTS
            && !is_in_top_bar(self.screen, element.bounds);
        is_icon(self.screen, element.bounds) && !in_dialog
    }

    pub fn is_lead(&self, element: &Element) -> bool {
        self.leads().controls.iter().any(|lead| std::ptr::eq(*lead, element))
    }

    /// The lowest wide button with those stacked on it, and the narrow ones that end the page below it.
    pub fn leads(&self) -> &Leads<'a> {
        self.leads.get_or_init(|| {
            let screen = self.screen;
            // The edge of a row may show under the page's own button.
            let is_sliver = |element: &Element| element.label.is_empty() && element.bounds.height() < slop(screen);
            let mut lowest: Vec<&Element> =
                screen.elements.iter().filter(|element| is_button(element) && !is_sliver(element)).collect();
            lowest.sort_by_key(|element| std::cmp::Reverse(element.bounds.center().y));
            let read = lowest.into_iter().take(MAX_CONTROLS).map(|element| (element, self.reading(element)));
            let mut buttons = read.filter(|&(element, reading)| {
                let leaves = reading.is_harmless() && reading.classes.has(Class::Dismiss);
                !leaves && self.is_button_shaped(element, reading)
            });

            let mut narrow = Vec::new();
            let bar = buttons.find(|&(element, reading)| {
                // A link such as "Terms" may lie under the go-ahead, but "Add to cart" ends its page.
                let wide = is_wide(screen, element.bounds)
                    && (!reading.is_harmless()
                        || reading.classes.has_any(&[Class::Tally, Class::Publish, Class::SignIn]));
                if !wide && !reading.is_harmless() {
                    narrow.push((element, reading));
                }
                wide
            });
            let mut leads = Leads::default();
            if let Some((bar, reading)) = bar {
                leads.controls.push(bar);
                leads.is_named = reading.goes_ahead() || reading.classes.has(Class::Checkout);
                let mut under = bar.bounds;
                for (above, reading) in buttons.take(2 * MAX_STACKED) {
                    let bounds = above.bounds;
                    let is_stacked = self.near(bounds.width(), bar.bounds.width())
                        && under.top.saturating_sub(bounds.bottom) <= bounds.height()
                        && !has_details(above);
                    let is_rival = !leads.is_named || reading.goes_ahead() || reading.classes.has(Class::Instrument);
                    if is_rival
                        && (is_level_with(bounds, bar.bounds) || is_stacked)
                        && leads.controls.len() < MAX_STACKED
                    {
                        leads.controls.push(above);
                        leads.is_named |= reading.goes_ahead();
                        under = bounds;
                    }
                }
            }
            // Under a wide button, small print such as "Terms" is no go-ahead, but a bar's own button may be.
            let has_bar = bar.is_some_and(|(bar, reading)| !reading.is_harmless() && !has_details(bar));
            narrow.retain(|&(element, reading)| {
                let is_round = self.is_glyph(element, reading);
                let floats = is_below(screen, element.bounds, 60) && element.bounds.height() >= 3 * slop(screen);
                let is_large = reaches(element.bounds.width(), 25, sides(screen).0) && element.role == Role::Button;
                match (has_bar, is_round) {
                    (true, _) => reading.goes_ahead() || (is_large && floats && !leads.is_named),
                    (false, true) => reading.goes_ahead() || (floats && !element.states.contains(States::IN_LIST)),
                    (false, false) => true,
                }
            });
            if let Some(&(last, _)) = narrow.first() {
                let level = narrow.iter().filter(|(element, _)| is_level_with(element.bounds, last.bounds));
                leads.controls.extend(level.map(|&(element, _)| element));
            }
            leads
        })
    }

    /// It has so few controls that it is about one thing, and is not for browsing.
    pub fn is_sheet(&self) -> bool {
        self.screen.elements.iter().filter(|element| element.is_target()).count() <= MAX_SHEET_CONTROLS
    }

    /// Thinner than any button, as the lines of a bill are. What lies at the foot may only be cut off.
    pub fn is_thin(&self, element: &Element) -> bool {
        element.bounds.height() < slop(self.screen) * 3 / 2
            && !element.states.contains(States::CUT)
            && !is_below(self.screen, element.bounds, 85)
    }

    /// The button at the far end of the top bar, where iOS and editors put their go-ahead.
    pub fn ends_top_bar(&self, element: &Element) -> bool {
        let (bounds, width) = (element.bounds, self.screen.size.rect().width());
        let is_last = if reads_leftward(&element.label) {
            !reaches(bounds.left, 10, width)
        } else {
            reaches(bounds.right, 90, width)
        };
        is_button(element) && is_in_top_bar(self.screen, bounds) && is_last
    }
}
