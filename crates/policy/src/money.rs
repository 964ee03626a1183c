//! Whether a screen shows that money is about to move, and which of its controls could be the go-ahead.

use phonegate_screen::{Element, Rect, Role, States, shortened};

use crate::dialog::MAX_DIALOG_ELEMENTS;
use crate::labels::{Reading, has_token_sign, identifiers, is_question, read_identifier};
use crate::layout::{
    has_details, is_below, is_button, is_icon, is_in_top_bar, is_level_with, is_row, is_tall, is_wide,
};
use crate::scene::{Line, Scene};
use crate::text::clean;
use crate::touch::Touched;
use crate::words::{Class, Words};
use crate::{Category, amounts, codes};

/// An amount in a longer text is talk about money, and no price.
const MAX_PRICE_WORDS: usize = 14;
/// A page with more controls than this is for browsing, and keeps its go-ahead low down.
const MAX_SHEET_CONTROLS: usize = 8;
/// A longer label that counts points is a headline.
const MAX_COST_WORDS: usize = 6;
/// On a page with little else, such a text is an offer's small print.
const MAX_SMALL_PRINT_WORDS: usize = 50;
const MAX_TOKEN_CHARS: usize = 40;
/// A price per one of these is a shelf's, and does not recur.
const MEASURES: [&str; 12] = ["kg", "g", "l", "ml", "lb", "oz", "pc", "pcs", "ea", "each", "item", "count"];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    #[default]
    Absent,
    /// A price shows.
    Priced,
    /// With a total, a way to pay or renewal terms, or on a checkout.
    Due,
}

#[derive(Default)]
pub(crate) struct Money {
    stage: Stage,
    /// A saved card, or terms that a tap accepts, with which even "Checkout" may be the last step.
    is_armed: bool,
    /// The screen says that it has been paid.
    is_settled: bool,
    /// The lowest total, or else the lowest price that is on no control.
    anchor: Option<Rect>,
}

/// Whether it gives a card's last digits: "•••• 4242", "Visa 4242" or "ending in 4242".
pub(crate) fn has_card_digits(words: &Words, text: &str) -> bool {
    if !amounts::has_digits(text) || text.len() > 120 {
        return false;
    }
    let text = clean(text);
    let is_mask = |c: char| matches!(c, '•' | '*' | '·' | '●' | '∙' | '⋅' | '.' | 'x' | 'X' | '×');
    let mut runs = codes::runs(&text, |c| c.is_ascii_digit()).into_iter().filter(|run| run.len() == 4);
    runs.any(|run| {
        let before = text[..run.start].trim_end();
        let masks = before.chars().rev().take_while(|&c| is_mask(c)).count();
        // A masked phone number has digits or a plus before its mask.
        let is_masked =
            masks >= 2 && !before.contains('+') && !words.in_text(&text).has_any(&[Class::Code, Class::CodeHint]);
        let is_priced = amounts::spans(words, &text).iter().any(|span| span.contains(&run.start));
        !is_priced && (is_masked || words.in_text(before).has(Class::Instrument))
    })
}

/// A number of something that is traded, as in "12.5 ARB".
fn has_ticker(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_ticker = |word: &str| (3..=5).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase());
    words.windows(2).any(|pair| pair[0].ends_with(|c: char| c.is_ascii_digit()) && is_ticker(pair[1]))
}

impl<'a> Scene<'a> {
    fn has_amount(&self, line: &Line<'_>) -> bool {
        line.has_digits && !amounts::spans(self.words, &clean(line.text)).is_empty()
    }

    /// "$9.99/month" and "0,25 € / min", whatever the period's language.
    fn is_rate(&self, line: &Line<'_>) -> bool {
        let text = clean(line.text);
        amounts::spans(self.words, &text).into_iter().any(|span| {
            let after = text[span.end..].trim_start().strip_prefix('/').unwrap_or_default().trim_start();
            let unit = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            line.classes.has(Class::Period) || (!unit.is_empty() && !MEASURES.contains(&unit.to_lowercase().as_str()))
        })
    }

    /// The texts that count coins, gems or points. The number may be a text of its own.
    fn token_lines(&self) -> impl Iterator<Item = &Line<'a>> {
        let lines = self.lines();
        let is_number = |index: Option<usize>| {
            index.and_then(|at| lines.get(at)).is_some_and(|line| line.has_digits && line.length <= 1)
        };
        let counts = move |&(at, line): &(usize, &Line<'_>)| {
            (line.classes.has(Class::Tokens) || has_token_sign(line.text))
                && line.length <= 2 * MAX_PRICE_WORDS
                && (line.has_digits || (line.length <= 1 && (is_number(at.checked_sub(1)) || is_number(Some(at + 1)))))
        };
        lines.iter().enumerate().filter(counts).map(|(_, line)| line)
    }

    /// What the person is shown as the price: the amounts, or else the counts of coins.
    pub fn prices(&self) -> Vec<String> {
        if !self.amounts().is_empty() {
            return self.amounts().to_vec();
        }
        let counts = self.token_lines().filter(|line| line.has_digits);
        counts.map(|line| shortened(&codes::masked(self.words, line.text), MAX_TOKEN_CHARS).into_owned()).collect()
    }

    /// On a tile or on one of a list's rows, where it is about that item and not about the page.
    fn is_listed(&self, line: &Line<'_>) -> bool {
        line.element.is_some_and(|element| {
            element.is_target() && (is_tall(self.screen, element.bounds) || self.is_in_list(element))
        })
    }

    fn money(&self) -> &Money {
        self.money.get_or_init(|| {
            let lines = self.lines();
            let is_chat = self.is_social()
                && self.fields().any(|field| {
                    self.purpose(field).has(Class::Message)
                        || field.label.is_empty() && is_below(self.screen, field.bounds, 40)
                });
            let brief = || lines.iter().filter(|line| line.length <= MAX_PRICE_WORDS);
            let shows = |class: Class| brief().any(|line| line.classes.has(class));
            let priced: Vec<&Line<'_>> = lines.iter().filter(|line| self.has_amount(line)).collect();
            // The currency and the number may be two texts.
            let has_price = priced.iter().any(|line| {
                line.length <= MAX_PRICE_WORDS
                    || (lines.len() <= MAX_DIALOG_ELEMENTS && line.length <= MAX_SMALL_PRINT_WORDS)
            }) || (priced.is_empty() && !self.amounts().is_empty());
            let has_figure = has_price
                || brief().any(|line| {
                    line.has_digits
                        && line.length <= 3
                        && (amounts::with_cents(line.text).is_some() || has_ticker(line.text))
                });

            let card = brief().any(|line| has_card_digits(self.words, line.text));
            let terms = lines.iter().any(|line| {
                line.classes.has(Class::Renewal) && (line.has_digits || !priced.is_empty()) && !self.is_listed(line)
            });
            let rate = priced.iter().any(|line| self.is_rate(line));
            let is_total = |line: &&Line<'_>| {
                let named = || {
                    line.element
                        .is_some_and(|element| identifiers(element).any(|id| read_identifier(id).has(Class::Total)))
                };
                (line.classes.has(Class::Total) || (line.has_digits && named())) && !self.is_listed(line)
            };
            let total =
                brief().filter(|_| has_figure).filter(is_total).map(|line| line.bounds).max_by_key(|bounds| bounds.top);
            let is_offer = || lines.iter().any(|line| line.is_passive() && is_question(line.text));
            let tokens = self.token_lines().filter(|line| !self.is_listed(line)).collect::<Vec<_>>();
            let in_page = tokens.iter().any(|line| !is_in_top_bar(self.screen, line.bounds));
            let spends = in_page
                && (shows(Class::Charge)
                    || shows(Class::Total)
                    || shows(Class::Price)
                    || is_offer()
                    || tokens.iter().any(|line| line.classes.has(Class::Charge)));

            let is_checkout = || self.is_page_of(Class::Checkout) || self.is_page_of(Class::Payment);
            let is_due = card
                || terms
                || (has_figure && (total.is_some() || shows(Class::Instrument)))
                || ((has_figure || shows(Class::Instrument)) && is_checkout())
                || (rate && priced.iter().any(|line| !self.is_listed(line)));
            let stage = match (is_due, (has_price && !is_chat) || rate || spends || (in_page && tokens.len() > 1)) {
                (true, _) => Stage::Due,
                (false, true) => Stage::Priced,
                (false, false) => Stage::Absent,
            };
            let says_paid = |line: &Line<'_>| {
                let reach = if line.length > 1 { 60 } else { 15 };
                line.classes.has(Class::Settled)
                    && line.is_passive()
                    && line.length <= 7
                    && !is_below(self.screen, line.bounds, reach)
            };
            let free = priced.iter().copied().chain(tokens).filter(|line| line.is_passive()).map(|line| line.bounds);
            Money {
                stage,
                is_armed: card
                    || terms
                    || rate
                    || brief().any(|line| line.is_passive() && line.classes.has(Class::Instrument))
                    || self.says(Class::Terms)
                    || self.screen.unread.partial,
                is_settled: lines.iter().any(says_paid) && !terms && !shows(Class::Charge) && !is_offer(),
                anchor: total.or_else(|| free.max_by_key(|bounds| bounds.top)),
            }
        })
    }

    /// Whether a word such as Confirm or Upgrade pays here.
    pub fn is_priced(&self) -> bool {
        !self.amounts().is_empty() || self.money().stage > Stage::Absent
    }

    pub fn is_due(&self) -> bool {
        self.money().stage == Stage::Due
    }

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
        reading.has_amount && (!reading.has_words || is_offer) && !is_choice()
    }

    /// Whether pressing it could move money, though its words are not those of a payment.
    pub fn could_pay(&self, touched: &Touched<'a>) -> bool {
        let (reading, classes) = (touched.reading, touched.reading.classes);
        if reading.is_harmless() || classes.has_any(&[Class::Delete, Class::Settings, Class::Call, Class::React]) {
            return false;
        }
        let control = touched.element.filter(|element| element.is_target());
        if control.is_some_and(|control| !is_button(control)) {
            return false;
        }
        let agrees = classes.has(Class::Answer);
        if (agrees && reading.has_amount) || control.is_some_and(|control| self.names_its_price(control, reading)) {
            return true;
        }
        let money = self.money();
        let leads_on = classes.has(Class::Onward) && !agrees && !reading.has_amount;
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
            return is_command
                && (touched.element.is_none() || !on_control)
                && money.stage > Stage::Absent
                && (agrees
                    || ((self.is_due() || (touched.element.is_none() && is_below(self.screen, touched.bounds, 70)))
                        && unclaimed()));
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
        if self.is_lead(control) || (self.is_top_action(control, reading) && !leads.is_named) {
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
        let is_large = is_tall(screen, control.bounds) && reading.length <= 3 && !reading.has_amount;
        (is_plain && follows_price && (is_wallet || (!leads.is_named && !is_icon(screen, control.bounds))))
            || (is_large && leads.is_empty() && !self.is_in_strip(control))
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
        if agrees && (follows_price || self.is_top_action(control, reading)) && !self.is_in_strip(control) {
            return true;
        }
        let is_sheet = || screen.elements.iter().filter(|element| element.is_target()).count() <= MAX_SHEET_CONTROLS;
        let is_shown = if reading.has_words {
            !self.is_glyph(control, reading) || agrees
        } else {
            is_wide(screen, control.bounds) && !control.states.contains(States::IN_LIST)
        };
        // What scrolls is at the foot only by chance, unless it has a button's margins.
        let (left, right) = (control.bounds.left, screen.size.rect().right.saturating_sub(control.bounds.right));
        let is_centred = left > 0 && left.abs_diff(right) <= 8 && !has_details(control);
        let is_foot = is_below(screen, control.bounds, 70) && (is_centred || !control.states.contains(States::IN_LIST));
        let ends_page = is_foot || agrees || ((follows_price || reading.has_amount) && is_sheet());
        is_shown && ends_page && self.is_lead(control) && (agrees || !self.is_in_list(control))
    }
}
