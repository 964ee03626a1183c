//! Which controls could be the go-ahead, on a screen that shows money.

use phonegate_screen::{Element, Role, States};

use crate::Category;
use crate::amounts::has_digits;
use crate::labels::Reading;
use crate::layout::{
    has_details, is_below, is_button, is_icon, is_in_top_bar, is_level_with, is_row, is_tall, is_wide,
};
use crate::money::Stage;
use crate::scene::{Line, Scene};
use crate::touch::{Touched, slop};
use crate::words::Class;

/// A longer label that counts points is a headline.
const MAX_COST_WORDS: usize = 6;

/// "$10–25" tells how dear a place is, and is no sum that could be paid.
fn is_range(label: &str) -> bool {
    label.split_once(['-', '–', '~']).is_some_and(|(low, high)| {
        has_digits(low) && has_digits(high) && !label.contains(char::is_alphabetic) && !label.contains('%')
    })
}

impl<'a> Scene<'a> {
    /// Whether the control itself names what it costs: "$0.99", "Continue · $12.80" or "Unlock for 50 coins".
    fn names_its_price(&self, element: &Element, reading: Reading) -> bool {
        let screen = self.screen;
        if element.role != Role::Button || is_tall(screen, element.bounds) {
            return false;
        }
        if reading.has_tokens() {
            // A count in the top bar is the balance.
            return reading.length <= MAX_COST_WORDS
                && !is_in_top_bar(screen, element.bounds)
                && !has_details(element)
                && self.is_button_shaped(element, reading);
        }
        // App stores label the button that buys with the price alone. A row of prices above a go-ahead is a choice.
        let is_choice = || self.is_in_strip(element) && self.leads().is_named;
        let is_offer = reading.classes.has(Class::Charge) && reading.length <= MAX_COST_WORDS && !has_details(element);
        let is_free = !element.label.contains(|c: char| c.is_numeric() && c != '0') && !reading.has_words;
        reading.has_amount && (!reading.has_words || is_offer) && !is_free && !is_range(&element.label) && !is_choice()
    }

    /// A plan or a pack of coins buys itself, on a page with no go-ahead for it to be a choice for.
    fn is_an_offer(&self, control: &Element) -> bool {
        if !has_digits(&control.label) {
            return false;
        }
        let own = || self.lines().iter().filter(|line| line.element.is_some_and(|one| std::ptr::eq(one, control)));
        let is_pack = || {
            own().any(|line| {
                line.has_digits
                    && line.length <= 3
                    && line.classes.has(Class::Tokens)
                    && !line.classes.has(Class::Browse)
            })
        };
        let is_plan = || {
            let has_tabs = || {
                self.screen.elements.iter().any(|other| {
                    other.is_target()
                        && !has_digits(&other.label)
                        && is_below(self.screen, other.bounds, 90)
                        && self.is_in_strip(other)
                        && !self.reading(other).is_harmless()
                })
            };
            self.is_sheet() && self.lines().iter().any(|line| !line.is_passive() && self.is_rate(line)) && !has_tabs()
        };
        let goes_on = |lead: &'a Element| {
            let reading = self.reading(lead);
            !reading.has_amount && !reading.is_harmless()
        };
        own().any(|line| self.has_amount(line))
            && own().map(|line| line.length).sum::<usize>() <= 2 * MAX_COST_WORDS
            && (is_pack() || is_plan())
            && !self.leads().iter().any(goes_on)
    }

    /// "Restart membership" and "Switch to Premium" charge a card that the page need not show.
    fn starts_a_plan(&self, control: &Element, reading: Reading) -> bool {
        reading.classes.has(Class::Start)
            && reading.classes.has(Class::Plan)
            && reading.length <= MAX_COST_WORDS
            && self.is_sheet()
            && self.is_main_button(control)
    }

    /// Sell beside Buy trades, though a quote has no currency.
    fn trades(&self, control: &Element, reading: Reading) -> bool {
        let buys = |other: &'a Element| {
            is_button(other)
                && is_level_with(other.bounds, control.bounds)
                && self.near(other.bounds.width(), control.bounds.width())
                && self.reading(other).classes.has(Class::Payment)
        };
        reading.classes.has(Class::Priced) && !self.is_in_strip(control) && self.screen.elements.iter().any(buys)
    }

    /// Change, Apply and View are harmless beside a go-ahead. As the only wide button under a fee, they are one.
    fn stands_in_for_a_go_ahead(&self, control: &Element, reading: Reading) -> bool {
        let (screen, amends) = (self.screen, reading.classes.has(Class::Amend));
        let looks = reading.classes.has(Class::Browse)
            && !reading.classes.has_any(&[Class::Dismiss, Class::Tally, Class::Instrument]);
        if !(amends || looks) || !is_wide(screen, control.bounds) || has_details(control) || self.is_in_menu(control) {
            return false;
        }
        let money = self.money();
        let in_coins = || money.stage == Stage::Priced && self.amounts().is_empty();
        // An order's own page shows what was paid, and how.
        let titles_a_record = |line: &Line<'_>| {
            line.is_passive() && line.classes.has(Class::Browse) && !is_below(screen, line.bounds, 13)
        };
        let is_fee = if amends {
            self.is_due() || in_coins()
        } else {
            self.is_due() && money.is_armed && !self.lines().iter().any(titles_a_record)
        };
        let is_rival = |other: &'a Element| {
            !std::ptr::eq(other, control)
                && is_button(other)
                && (is_wide(screen, other.bounds) || self.is_lead(other))
                && (!amends || other.bounds.top >= control.bounds.top)
                && !self.reading(other).classes.has(Class::Dismiss)
        };
        is_fee
            && !money.is_settled
            && self.is_sheet()
            && money.anchor.is_some_and(|price| price.bottom <= control.bounds.top)
            && !self.leads().is_named
            && !screen.elements.iter().any(is_rival)
    }

    /// A sheet with a wide "No thanks" offers something, whatever its other button says.
    fn can_be_declined(&self) -> bool {
        let mut wide =
            self.screen.elements.iter().filter(|other| is_button(other) && is_wide(self.screen, other.bounds));
        self.is_sheet() && wide.any(|other| self.reading(other).classes.has(Class::Dismiss))
    }

    /// A button with the price on it is the go-ahead, so the others need not be guessed at. Several are choices.
    fn has_priced_button(&self) -> bool {
        let is_plain = |button: &&Element| is_button(button) && !has_details(button) && button.parts.len() <= 1;
        let said = self.screen.elements.iter().filter(is_plain).map(|button| self.reading(button));
        said.filter(|said| said.has_amount && said.has_words).take(2).count() == 1
    }

    /// With no known word on the main button, another wide one may be the go-ahead and that one only a link or a tab.
    fn rivals_the_lead(&self, control: &Element, reading: Reading) -> bool {
        reading.has_words
            && is_wide(self.screen, control.bounds)
            && !has_details(control)
            && self.is_sheet()
            && !self.leads().is_named
            && !self.has_priced_button()
            && self.is_button_shaped(control, reading)
            && !self.is_in_list(control)
            && !is_row(self.screen, control)
    }

    /// As large as a tile, with a word or two, on a page that has no other button.
    fn is_one_large_button(&self, control: &Element, reading: Reading) -> bool {
        is_tall(self.screen, control.bounds)
            && (1..=3).contains(&reading.length)
            && !reading.has_amount
            && self.leads().is_empty()
            && !self.is_in_strip(control)
    }

    /// Whether pressing it could move money, though its words are not those of a payment.
    pub fn could_pay(&self, touched: &Touched<'a>) -> bool {
        let (reading, classes) = (touched.reading, touched.reading.classes);
        let control = touched.element.filter(|element| element.is_target());
        if control.is_some_and(|control| self.sells_a_perk(control, reading)) {
            return true;
        }
        if reading.is_harmless() {
            return control.is_some_and(|control| self.stands_in_for_a_go_ahead(control, reading));
        }
        if classes.has_any(&[Class::Delete, Class::Settings, Class::Call, Class::React]) {
            return false;
        }
        if let Some(other) = control.filter(|control| !is_button(control)) {
            return other.role == Role::Switch && !other.states.contains(States::CHECKED) && self.is_an_offer(other);
        }
        if control.is_some_and(|control| {
            self.only_keeps_accounts(control, reading)
                || self.is_on_a_shelf(control, reading)
                || self.only_browses(control, reading)
        }) {
            return false;
        }
        let agrees = classes.has(Class::Answer);
        let is_a_bills_line = |line: &Element| {
            // Beside a named go-ahead, a sum that is only a little thicker is still no button.
            let is_a_sum = || {
                reading.has_amount
                    && !reading.has_words
                    && line.bounds.height() < 2 * slop(self.screen)
                    && self.leads().is_named
            };
            (self.is_thin(line) || is_a_sum())
                && self.is_due()
                && (reading.has_amount || classes.has(Class::Total) || !self.is_lead(line))
        };
        if !agrees && control.is_some_and(is_a_bills_line) {
            return false;
        }
        let is_priced = |control: &Element| {
            self.names_its_price(control, reading)
                || self.is_an_offer(control)
                || self.carries_a_price(control, reading)
        };
        let is_named = |control: &Element| {
            self.starts_a_plan(control, reading)
                || self.trades(control, reading)
                || self.starts_a_meter(control, reading)
        };
        if (agrees && reading.has_amount) || control.is_some_and(|control| is_priced(control) || is_named(control)) {
            return true;
        }
        if self.only_talks(touched) {
            return false;
        }
        let money = self.money();
        let may_amend = classes.has(Class::Amend) && self.is_sheet();
        let leads_on = classes.has(Class::Onward)
            && !agrees
            && !reading.has_amount
            && !may_amend
            && (classes.has(Class::Checkout) || !self.can_be_declined());
        if (money.is_settled && classes.has(Class::Acknowledge))
            || (leads_on && (!money.is_armed || is_icon(self.screen, touched.bounds)))
        {
            return false;
        }
        if !money.is_armed && self.pays_elsewhere(touched) {
            return false;
        }
        let follows_price = money.anchor.is_some_and(|anchor| touched.bounds.center().y >= anchor.top);
        let Some(control) = control else {
            // A drawn button, or one that the tree does not mark as taking taps.
            let is_command =
                touched.element.is_none_or(|text| text.role != Role::Heading) && (1..=5).contains(&reading.length);
            let unclaimed = || {
                follows_price
                    && !reading.has_amount
                    && !classes.has_any(&[Class::Total, Class::Instrument])
                    && self.leads().is_empty()
            };
            let on_control = self
                .screen
                .under(touched.bounds.center())
                .any(|under| under.is_target() && !is_tall(self.screen, under.bounds));
            let is_last = || match touched.element {
                Some(text) => {
                    self.is_sheet()
                        && reading.length <= 3
                        && self.category != Category::System
                        && self.screen.elements.last().is_some_and(|last| std::ptr::eq(last, text))
                }
                None => is_below(self.screen, touched.bounds, 70),
            };
            return is_command
                && (touched.element.is_none() || !on_control)
                && money.stage > Stage::Absent
                && (agrees || ((self.is_due() || is_last()) && unclaimed()));
        };
        // A wallet has words of its own for paying, such as "Broadcast".
        if self.category == Category::Banking && reading.has_words && !reading.has_amount && !self.amounts().is_empty()
        {
            return true;
        }
        match money.stage {
            Stage::Absent => false,
            Stage::Priced => self.ends_a_priced_page(control, reading, follows_price),
            Stage::Due => agrees || self.could_settle(control, reading, follows_price),
        }
    }

    /// Filters pay for nothing, and a cart leaves paying to its Checkout button and to the wallets beside that.
    fn pays_elsewhere(&self, touched: &Touched<'a>) -> bool {
        let filters = |line: &Line<'_>| line.classes.has(Class::Filter) && is_level_with(line.bounds, touched.bounds);
        let checks_out = |line: &Line<'_>| {
            let is_way_on = line.classes.has(Class::Checkout) && line.classes.has(Class::Onward) && line.length <= 4;
            is_way_on && !line.is_passive() && is_below(self.screen, line.bounds, 20) && line.bounds != touched.bounds
        };
        let is_unknown = !touched.reading.goes_ahead() && !touched.reading.classes.has(Class::Instrument);
        self.is_page_of(Class::Filter)
            || self.lines().iter().any(|line| filters(line) || (is_unknown && checks_out(line)))
    }

    /// Where a payment is due, any button that its look does not explain could settle it.
    fn could_settle(&self, control: &Element, reading: Reading, follows_price: bool) -> bool {
        let (screen, leads) = (self.screen, self.leads());
        if self.is_a_menus_row(control, reading) {
            return false;
        }
        let is_armed = self.money().is_armed;
        // A tick there may have no name at all.
        let is_top_action = || {
            self.ends_top_bar(control)
                && if reading.has_words { !leads.is_named } else { is_armed && leads.is_empty() && self.is_sheet() }
        };
        if self.is_lead(control) || is_top_action() || self.rivals_the_lead(control, reading) {
            return true;
        }
        if !reading.has_words || is_in_top_bar(screen, control.bounds) {
            return false;
        }
        // With no other button, the one that names the card pays with it.
        if leads.is_empty()
            && is_wide(screen, control.bounds)
            && !self.amounts().is_empty()
            && follows_price
            && !self.is_in_list(control)
        {
            return true;
        }
        let is_plain = self.is_button_shaped(control, reading) && !has_details(control);
        let is_wallet = reading.classes.has(Class::Instrument) && !self.is_in_list(control);
        // A bar may have its go-ahead beside two lesser buttons.
        let is_among_lesser = || {
            let mut beside = screen.elements.iter().filter(|other| {
                other.is_target() && !std::ptr::eq(*other, control) && is_level_with(other.bounds, control.bounds)
            });
            follows_price
                && leads.is_empty()
                && !reading.has_amount
                && self.is_in_strip(control)
                && self.is_sheet()
                && beside.all(|other| self.reading(other).is_harmless())
        };
        (is_plain && follows_price && (is_wallet || (!leads.is_named && !is_icon(screen, control.bounds))))
            || self.is_one_large_button(control, reading)
            || is_among_lesser()
    }

    /// A menu may name a card or a plan on one of its rows, and that makes no checkout of the others.
    fn is_a_menus_row(&self, control: &Element, reading: Reading) -> bool {
        let rows = || self.screen.elements.iter().filter(|other| is_row(self.screen, other));
        is_row(self.screen, control)
            && !(reading.has_amount || reading.goes_ahead() || reading.classes.has(Class::Instrument))
            && self.money().anchor.is_none()
            && rows().nth(3).is_some()
            && !(self.is_page_of(Class::Checkout) || self.is_page_of(Class::Payment))
    }

    /// Where only a price shows, the page's main button could pay it.
    fn ends_a_priced_page(&self, control: &Element, reading: Reading, follows_price: bool) -> bool {
        let screen = self.screen;
        let agrees = reading.classes.has(Class::Answer);
        if agrees && (follows_price || self.ends_top_bar(control)) && !self.is_in_strip(control) {
            return true;
        }
        let is_alone = || {
            !screen
                .elements
                .iter()
                .any(|other| other.is_target() && !std::ptr::eq(other, control) && is_tall(screen, other.bounds))
        };
        if follows_price
            && (self.rivals_the_lead(control, reading)
                || (self.is_sheet() && self.is_one_large_button(control, reading) && is_alone()))
        {
            return true;
        }
        // On a page about one thing, its price and its go-ahead share a bar.
        let is_beside_price = self
            .money()
            .anchor
            .is_some_and(|price| is_level_with(price, control.bounds) && !price.overlaps(control.bounds));
        if is_beside_price
            && self.amounts().len() <= 2
            && (1..=3).contains(&reading.length)
            && !is_icon(screen, control.bounds)
            && self.is_lead(control)
        {
            return true;
        }
        // A headline in a feed.
        if control.states.contains(States::IN_LIST) && reading.length > MAX_COST_WORDS && !self.is_sheet() {
            return false;
        }
        let is_shown = if reading.has_words {
            !self.is_glyph(control, reading) || agrees
        } else {
            is_wide(screen, control.bounds) && (!control.states.contains(States::IN_LIST) || has_digits(&control.label))
        };
        // What scrolls is at the foot only by chance, unless it has a button's margins.
        let (left, right) = (control.bounds.left, screen.size.rect().right.saturating_sub(control.bounds.right));
        let is_centred = left > 0 && self.near(left, right) && !has_details(control);
        let is_foot = is_below(screen, control.bounds, 70) && (is_centred || !control.states.contains(States::IN_LIST));
        let follows_choices = || {
            let is_last = self.money().last_price.is_none_or(|price| price.bottom <= control.bounds.top);
            is_last && !has_details(control) && !self.has_priced_button() && self.category != Category::System
        };
        let is_small_print =
            |line: &Line<'_>| line.is_passive() && line.length > MAX_COST_WORDS && self.has_amount(line);
        let has_small_print = || is_centred && self.lines().iter().any(is_small_print);
        let ends_sheet = || follows_price || reading.has_amount || follows_choices() || has_small_print();
        let ends_page = is_foot || agrees || (self.is_sheet() && ends_sheet());
        is_shown && ends_page && self.is_lead(control) && (agrees || !self.is_in_list(control))
    }
}
