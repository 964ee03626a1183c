//! Whether a screen shows that money is about to move.

use phonegate_screen::{Rect, Role, shortened};

use crate::labels::{has_token_sign, identifiers, is_question, read_identifier, read_text};
use crate::layout::{MAX_DIALOG_ELEMENTS, is_below, is_in_top_bar, is_tall};
use crate::scene::{Line, Scene};
use crate::text::{clean, fold};
use crate::words::{Class, Words};
use crate::{amounts, bills, codes};

/// An amount in a longer text is talk about money, and no price.
const MAX_PRICE_WORDS: usize = 14;
/// On a page with little else, such a text is an offer's small print.
const MAX_SMALL_PRINT_WORDS: usize = 50;
const MAX_TOKEN_CHARS: usize = 40;
/// A price per one of these is a shelf's, and does not recur.
const MEASURES: [&str; 12] = ["kg", "g", "l", "ml", "lb", "oz", "pc", "pcs", "ea", "each", "item", "count"];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    #[default]
    Absent,
    /// A price shows.
    Priced,
    /// With a total, a way to pay or renewal terms, or on a checkout.
    Due,
}

#[derive(Default)]
pub(crate) struct Money {
    pub stage: Stage,
    /// A saved card, a price in coins, or terms that a tap accepts, with which even "Checkout" may be the last step.
    pub is_armed: bool,
    /// A total, a saved card or renewal terms show, or the page is a checkout.
    pub is_billed: bool,
    /// The screen says that it has been paid.
    pub is_settled: bool,
    /// A sum has been entered for someone, with or without its currency.
    pub is_entered: bool,
    /// The lowest total, or else the lowest price that is on no control.
    pub anchor: Option<Rect>,
    /// The lowest price, wherever it is.
    pub last_price: Option<Rect>,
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
        let is_masked = (masks >= 2 || text[..run.start].ends_with('•'))
            && !before.contains('+')
            && !words.in_text(&text).has_any(&[Class::Code, Class::CodeHint]);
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

/// Whether a balance and another figure are in the same unit, which is then a currency of the app's own.
fn counts_against_a_balance(lines: &[Line<'_>]) -> bool {
    let unit = |line: &Line<'_>| fold(line.text.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or_default());
    let figures = || lines.iter().filter(|line| line.has_digits && line.is_passive() && line.length <= 4);
    let mut balances = figures().filter(|line| line.classes.has(Class::Charge)).take(2).map(unit);
    balances.any(|own| !own.is_empty() && figures().filter(|line| unit(line) == own).count() > 1)
}

/// "99K", as prices are written where they run to many thousands.
fn has_thousands(text: &str) -> bool {
    text.split_whitespace()
        .any(|word| word.strip_suffix(['k', 'K']).is_some_and(|number| number.parse::<u32>().is_ok()))
}

/// A whole card number, by its length and its check digit.
fn is_card_number(text: &str) -> bool {
    let digits: Option<Vec<u32>> =
        text.chars().rev().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10)).collect();
    let weigh = |(index, &digit): (usize, &u32)| if index % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit };
    digits.is_some_and(|digits| {
        (15..=16).contains(&digits.len()) && digits.iter().enumerate().map(weigh).sum::<u32>() % 10 == 0
    })
}

fn is_number(text: &str) -> bool {
    amounts::has_digits(text) && !text.contains(char::is_alphabetic) && !text.contains([':', '/', '%'])
}

impl<'a> Scene<'a> {
    /// Where a bare number stands as an amount, or a tip as a share, on a page that says who gets it or how it is paid.
    fn bare_sum(&self) -> Option<Rect> {
        let lines = self.lines();
        let is_named = |pair: &&[Line<'_>]| {
            pair[0].classes.has(Class::Total)
                && pair[0].length <= 3
                && is_number(pair[1].text)
                && (pair[1].is_passive() || pair[1].element.is_some_and(|field| field.role == Role::Input))
        };
        let named = lines.windows(2).rfind(is_named).map(|pair| pair[1].bounds);
        let mut shares =
            lines.iter().filter(|line| !line.is_passive() && line.text.strip_suffix('%').is_some_and(is_number));
        let sum = named.or_else(|| shares.nth(1).map(|line| line.bounds))?;
        let is_for_someone =
            |line: &Line<'_>| line.length <= 6 && line.classes.has_any(&[Class::Payee, Class::Instrument]);
        (lines.iter().any(is_for_someone) || self.is_page_of(Class::Payment)).then_some(sum)
    }

    pub fn has_amount(&self, line: &Line<'_>) -> bool {
        line.has_digits && !amounts::spans(self.words, &clean(line.text)).is_empty()
    }

    /// "$9.99/month" and "0,25 € / min", whatever the period's language.
    pub fn is_rate(&self, line: &Line<'_>) -> bool {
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
                && (line.has_digits || (line.length <= 2 && (is_number(at.checked_sub(1)) || is_number(Some(at + 1)))))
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

    pub fn money(&self) -> &Money {
        self.money.get_or_init(|| {
            let lines = self.lines();
            let is_chat = self.is_social()
                && self.fields().any(|field| {
                    self.purpose(field).has(Class::Message)
                        || field.label.is_empty() && is_below(self.screen, field.bounds, 40)
                });
            let brief = || lines.iter().filter(|line| line.length <= MAX_PRICE_WORDS);
            let shows = |class: Class| brief().any(|line| line.classes.has(class));
            let is_named = |line: &Line<'_>, class: Class| {
                let names = |id: &str| {
                    let classes = read_identifier(id);
                    classes.has(class) && !classes.has(Class::Never)
                };
                line.has_digits && line.element.is_some_and(|element| identifiers(element).any(names))
            };
            // A coin or a currency may be only a picture.
            let has_balance =
                || brief().any(|line| line.has_digits && line.length <= 2 && line.classes.has(Class::Charge));
            let is_cost = |line: &&Line<'_>| {
                line.length <= 1
                    && (is_named(line, Class::Price)
                        || (line.has_digits && line.classes.has(Class::Price) && has_balance()))
            };
            let priced: Vec<&Line<'_>> = lines.iter().filter(|line| self.has_amount(line) || is_cost(line)).collect();
            // The currency and the number may be two texts.
            let has_price = priced.iter().any(|line| {
                line.length <= MAX_PRICE_WORDS
                    || (lines.len() <= MAX_DIALOG_ELEMENTS && line.length <= MAX_SMALL_PRINT_WORDS)
            }) || (priced.is_empty() && !self.amounts().is_empty());
            let has_figure = has_price
                || brief().any(|line| {
                    line.has_digits
                        && line.length <= 3
                        && (amounts::with_cents(line.text).is_some()
                            || has_ticker(line.text)
                            || has_thousands(line.text))
                });

            let card = brief().any(|line| has_card_digits(self.words, line.text));
            let terms = lines.iter().any(|line| {
                let renews = line.classes.has(Class::Renewal) && (line.has_digits || !priced.is_empty());
                (renews && !self.is_listed(line))
                    || (line.classes.has(Class::Billing) && line.is_passive() && !is_chat && self.is_sheet())
            });
            let entered = self.bare_sum();
            let rate = priced.iter().any(|line| self.is_rate(line));
            let is_total = |line: &&Line<'_>| {
                (line.classes.has(Class::Total) || is_named(line, Class::Total)) && !self.is_listed(line)
            };
            // A fare that is yet to be metered, or a total in miles, has a way to pay or a balance beside it.
            let has_purse = || {
                shows(Class::Instrument) || (shows(Class::Charge) && brief().filter(|line| line.has_digits).count() > 1)
            };
            let totals = brief()
                .filter(is_total)
                .filter(|line| has_figure || (line.is_passive() && line.length <= 2 && self.is_sheet() && has_purse()));
            let total = totals
                .map(|line| line.bounds)
                .max_by_key(|bounds| bounds.top)
                .or_else(|| bills::total(lines))
                .or(entered);
            let is_offer = || lines.iter().any(|line| line.is_passive() && is_question(line.text));
            let tokens = self.token_lines().filter(|line| !self.is_listed(line)).collect::<Vec<_>>();
            let in_page = tokens.iter().any(|line| !is_in_top_bar(self.screen, line.bounds));
            let spends = in_page
                && (shows(Class::Charge)
                    || shows(Class::Total)
                    || shows(Class::Price)
                    || is_offer()
                    || tokens.iter().any(|line| line.classes.has(Class::Charge)));
            // "950 gems" alone is a price, where "+950 gems" is a prize.
            let is_bare = |line: &&Line<'_>| {
                line.is_passive()
                    && line.length <= 2
                    && line.text.starts_with(|c: char| c.is_ascii_digit())
                    && !is_in_top_bar(self.screen, line.bounds)
            };
            let spends = spends || (self.is_sheet() && (tokens.iter().any(is_bare) || counts_against_a_balance(lines)));

            let is_checkout = || self.is_page_of(Class::Checkout) || self.is_page_of(Class::Payment);
            let has_bill = card || terms || total.is_some() || self.fields().any(|field| is_card_number(&field.value));
            let is_due = has_bill
                || (has_figure && shows(Class::Instrument))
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
                    || (has_price && self.amounts().is_empty())
                    || brief().any(|line| line.is_passive() && line.classes.has(Class::Instrument))
                    || self.says(Class::Terms)
                    || self.screen.unread.partial,
                is_billed: has_bill || is_checkout(),
                is_settled: lines.iter().any(says_paid) && !terms && !shows(Class::Charge) && !is_offer(),
                is_entered: entered.is_some(),
                anchor: total.or_else(|| free.max_by_key(|bounds| bounds.top)),
                last_price: priced.iter().map(|line| line.bounds).max_by_key(|bounds| bounds.top),
            }
        })
    }

    /// Whether a word such as Confirm or Upgrade pays here.
    pub fn is_priced(&self) -> bool {
        !self.amounts().is_empty() || self.money().stage > Stage::Absent
    }

    /// Whether an amount stands alone, or with a card, as where one is sent with a note. In talk it has words around it.
    pub fn is_transfer(&self) -> bool {
        let stands_alone = |line: &Line<'_>| self.has_amount(line) && !read_text(self.words, line.text).has_words;
        let is_a_way_to_pay =
            |line: &Line<'_>| !line.is_passive() && line.classes.has(Class::Instrument) && line.length <= 4;
        self.is_page_of(Class::Checkout)
            || self.is_page_of(Class::Payment)
            || self
                .lines()
                .iter()
                .any(|line| stands_alone(line) || is_a_way_to_pay(line) || has_card_digits(self.words, line.text))
    }

    pub fn is_due(&self) -> bool {
        self.money().stage == Stage::Due
    }
}
