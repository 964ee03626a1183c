//! Amounts that record what was spent, and controls that show a value. Neither goes ahead with anything.

use phonegate_screen::{Element, Role, States};

use crate::Category;
use crate::amounts::has_digits;
use crate::labels::{Reading, read_identifier, read_text};
use crate::layout::{is_icon, is_in_top_bar};
use crate::scene::{Line, Scene};
use crate::verbs::{names_a_picture, title};
use crate::words::Class;

/// A name, a date and a sum.
const MIN_RECORD_TEXTS: usize = 3;
const MAX_DATE_WORDS: usize = 4;
const MAX_CAPTION_WORDS: usize = 4;
/// Signs that something is on sale, or that someone is to be paid.
const SALES: &[Class] =
    &[Class::Perk, Class::Plan, Class::Renewal, Class::Billing, Class::Payee, Class::Checkout, Class::Tokens];

/// Its texts, whether the tree gives them apart or as lines of one label.
pub(crate) fn texts(control: &Element) -> impl Iterator<Item = &str> {
    control.texts().flat_map(str::lines).filter(|text| text.contains(char::is_alphanumeric))
}

/// "01.05.2026", "2026-05-01" or "5/1/26".
fn has_numeric_date(text: &str) -> bool {
    text.split_whitespace().any(|word| {
        let digits = |part: &str| if part.bytes().all(|byte| byte.is_ascii_digit()) { part.len() } else { 0 };
        let lengths: Vec<usize> = word.split(['.', '/', '-']).map(digits).collect();
        matches!(lengths[..], [1 | 2, 1 | 2, 2 | 4] | [4, 1 | 2, 1 | 2])
    })
}

impl Scene<'_> {
    fn is_dated(&self, control: &Element) -> bool {
        let is_date = |text: &str| {
            let said = read_text(self.words, text);
            !said.has_amount
                && said.length <= MAX_DATE_WORDS
                && (said.classes.has(Class::Date) || has_numeric_date(text))
        };
        texts(control).count() >= MIN_RECORD_TEXTS && texts(control).skip(1).any(is_date)
    }

    fn speaks_of_expenses(&self) -> bool {
        let names_them = |line: &Line<'_>| line.length <= MAX_CAPTION_WORDS && line.classes.has(Class::Ledger);
        read_identifier(&self.screen.app.id).has(Class::Ledger) || self.lines().iter().any(names_them)
    }

    fn may_charge(&self) -> bool {
        self.money().is_armed || self.is_page_of(Class::Checkout) || self.is_page_of(Class::Payment)
    }

    /// Whether it is a row with a date of its own, and no word of a sale or of doing anything.
    fn is_dated_record(&self, control: &Element, reading: Reading) -> bool {
        // A booking's button may also give its day and its price, but it stands alone.
        let is_its_like = |other: &Element| {
            other.is_target()
                && !other.bounds.overlaps(control.bounds)
                && other.bounds.width() == control.bounds.width()
                && self.is_dated(other)
        };
        !reading.goes_ahead()
            && !reading.classes.has_any(SALES)
            && !reading.classes.has_any(&[Class::Period, Class::Verb, Class::Start, Class::Hire, Class::Total])
            && self.is_dated(control)
            && !self.may_charge()
            && (self.speaks_of_expenses() || self.screen.elements.iter().any(is_its_like))
    }

    /// Whether the page keeps accounts of income and expenses, and has nothing on sale.
    fn is_ledger(&self) -> bool {
        let sells = |line: &Line<'_>| line.classes.has_any(SALES) || line.classes.has(Class::Payment);
        self.speaks_of_expenses() && !self.lines().iter().any(sells) && !self.may_charge()
    }

    /// Whether the amounts around it are no reason to think that it pays.
    pub fn only_keeps_accounts(&self, control: &Element, reading: Reading) -> bool {
        let (screen, classes) = (self.screen, reading.classes);
        let is_plain = !(reading.goes_ahead() || reading.has_amount || classes.has_any(&[Class::Verb, Class::Start]));
        let opens_a_page = classes.has(Class::Place)
            && !classes.has(Class::Instrument)
            && is_icon(screen, control.bounds)
            && is_in_top_bar(screen, control.bounds);
        let picks_a_day = classes.has(Class::Date) && reading.length == 1 && !self.may_charge();
        let is_known = classes.has_any(&[Class::Place, Class::Routine, Class::Ledger]);
        self.category != Category::Banking
            && (self.is_dated_record(control, reading)
                || (is_plain && (opens_a_page || picks_a_day || (is_known && self.is_ledger()))))
    }

    /// Whether it is set like a form's fields and has one of them under it, as a picker does.
    fn stands_among_fields(&self, control: &Element) -> bool {
        let own = control.bounds;
        let is_alike = |field: &Element| {
            self.near(field.bounds.left, own.left)
                && self.near(field.bounds.right, own.right)
                && self.near(field.bounds.height(), own.height())
        };
        let is_next = |other: &Element| {
            (own.bottom..own.bottom.saturating_add(own.height())).contains(&other.bounds.top)
                && (other.role == Role::Input || (other.is_target() && texts(other).count() > 1))
        };
        texts(control).count() > 1 && self.fields().any(is_alike) && self.screen.elements.iter().any(is_next)
    }

    /// Whether it is a picker, a chosen option, a record or a row with its value, by its texts or its identifier.
    pub fn shows_a_value(&self, control: &Element) -> bool {
        let title = title(control);
        let is_figure = |text: &str| {
            !text.contains(title)
                && has_digits(text)
                && (text.ends_with('%') || control.states.contains(States::IN_LIST))
                && !read_text(self.words, text).has_amount
        };
        let named = read_identifier(&control.id);
        title.ends_with('*')
            || (named.has(Class::Place) && !Reading { classes: named, ..Reading::default() }.goes_ahead())
            || texts(control).filter(|text| !names_a_picture(text)).count() >= MIN_RECORD_TEXTS
            || texts(control).any(|text| is_figure(text) || text.eq_ignore_ascii_case("selected"))
            || self.stands_among_fields(control)
    }
}
