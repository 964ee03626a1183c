//! The word files, and finding their phrases in folded text.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::text::{clean, fold, without_accents};

macro_rules! sections {
    ($($class:ident $name:literal)*) => {
        /// A section of a word file. crates/policy/README.md says what each holds.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Class {
            $($class),*
        }

        const SECTIONS: &[(&str, Class)] = &[$(($name, Class::$class)),*];
    };
}

sections! {
    Payment "[payment]"
    Send "[send]"
    Delete "[delete]"
    Commit "[commit]"
    Priced "[priced]"
    Settings "[settings]"
    Call "[call]"
    Install "[install]"
    Answer "[answer]"
    Joiner "[joiner]"
    Slide "[slide]"
    Harmless "[harmless]"
    Never "[never]"
    Sensitive "[sensitive]"
    Password "[password]"
    Code "[code]"
    CodeHint "[code hint]"
    Reference "[reference]"
    Search "[search]"
    Message "[message]"
    Total "[total]"
    Price "[price]"
    Currency "[currency]"
    BankingApp "[banking app]"
    PasswordApp "[password app]"
    MessagingApp "[messaging app]"
    Dismiss "[dismiss]"
    Browse "[browse]"
    Onward "[onward]"
    Tally "[tally]"
    Acknowledge "[acknowledge]"
    Settled "[settled]"
    Instrument "[instrument]"
    Renewal "[renewal]"
    Period "[period]"
    Charge "[charge]"
    Tokens "[tokens]"
    Checkout "[checkout]"
    Terms "[terms]"
    Loss "[loss]"
    Publish "[publish]"
    Editor "[editor]"
    React "[react]"
    Enrol "[enrol]"
    Form "[form]"
    SignIn "[sign in]"
    Bin "[bin]"
    Clear "[clear]"
    Filter "[filter]"
    Privacy "[privacy]"
    PrivacyPage "[privacy page]"
    Purpose "[purpose]"
    Amend "[amend]"
    Vague "[vague]"
    Mild "[mild]"
    Social "[social]"
    TermsPage "[terms page]"
    AccountPage "[account page]"
    Deed "[deed]"
    Routine "[routine]"
    Main "[main]"
    Flip "[flip]"
    Grant "[grant]"
    Alter "[alter]"
    Standing "[standing]"
    Start "[start]"
    Plan "[plan]"
    ReviewPage "[review page]"
    Notice "[notice]"
    Billing "[billing]"
    Payee "[payee]"
    Medium "[medium]"
    Greeting "[greeting]"
    Recipients "[recipients]"
    Hire "[hire]"
    Ride "[ride]"
    Refusal "[refusal]"
    Decline "[decline]"
    Perk "[perk]"
    Verb "[verb]"
    Idle "[idle]"
    Place "[place]"
    Infinitives "[infinitives]"
    Date "[date]"
    Ledger "[ledger]"
    Entry "[entry]"
    Tab "[tab]"
    Guard "[guard]"
    Power "[power]"
    Goods "[goods]"
    Street "[street]"
    Pager "[pager]"
    Download "[download]"
}

const _: () = assert!(SECTIONS.len() <= u128::BITS as usize, "`Classes` has one bit a section");

macro_rules! languages {
    ($($code:literal)*) => { [$(($code, include_str!(concat!("../words/", $code, ".txt")))),*] };
}

static BUNDLED: LazyLock<Arc<Words>> = LazyLock::new(|| {
    let files = languages!("ar" "de" "en" "es" "fr" "hi" "id" "it" "ja" "ko" "pt" "ru" "tr" "vi" "zh" "others");
    Arc::new(Words::parse(files).expect("the bundled word files are valid"))
});

pub(crate) static IDENTIFIERS: LazyLock<Words> = LazyLock::new(|| {
    Words::parse([("identifiers", include_str!("../data/identifiers.txt"))]).expect("the bundled identifiers are valid")
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Classes(u128);

impl Classes {
    pub fn has(self, class: Class) -> bool {
        self.0 & (1 << (class as u32)) != 0
    }

    pub fn has_any(self, classes: &[Class]) -> bool {
        classes.iter().any(|&class| self.has(class))
    }

    pub fn add(&mut self, class: Class) {
        self.0 |= 1 << (class as u32);
    }

    /// None but the broad sections, which only say whether a label is presumed to commit.
    pub fn is_unknown(self) -> bool {
        self.without(&[Class::Verb, Class::Idle, Class::Place, Class::Infinitives, Class::Date, Class::Ledger])
            .without(&[Class::Entry, Class::Tab, Class::Guard, Class::Power])
            .without(&[Class::Street, Class::Pager, Class::Download])
            == Self::default()
    }

    fn each(self) -> impl Iterator<Item = Class> {
        let without_lowest = |&bits: &u128| Some(bits & bits.wrapping_sub(1));
        let remaining = std::iter::successors(Some(self.0), without_lowest);
        remaining.map_while(|bits| Some(SECTIONS.get(bits.trailing_zeros() as usize)?.1))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, classes: &[Class]) -> Self {
        Self(classes.iter().fold(self.0, |kept, &class| kept & !(1 << (class as u32))))
    }

    pub fn only(self, classes: &[Class]) -> Self {
        Self(self.0 & !self.without(classes).0)
    }
}

/// A phrase found in folded text.
pub(crate) struct Hit {
    pub class: Class,
    pub span: Range<usize>,
}

impl Hit {
    /// "Zip code" is no code and "取消订阅" no payment, but "Confirm password" still names a password.
    fn cancels(&self, other: &Self) -> bool {
        let covers = self.span.start <= other.span.start && other.span.end <= self.span.end;
        let excuses = self.class == Class::Harmless
            && !matches!(other.class, Class::Password | Class::Harmless | Class::Perk | Class::Guard);
        let narrows = self.class == Class::Commit && other.class == Class::Payment && self.span != other.span;
        covers && (excuses || narrows)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WordsError {
    #[error("{file}, line {line}: {problem}")]
    Line { file: String, line: usize, problem: &'static str },
    #[error("the word files are too large: {0}")]
    TooLarge(String),
}

/// What comes before a phrase, the phrase, and what comes after, in text framed as `^ words $`.
type Pattern = (&'static str, String, &'static str);

#[derive(Debug)]
struct Entry {
    before: usize,
    after: usize,
    classes: Classes,
}

/// The phrases of every language, matched all at once: a screen does not say what language it is in.
#[derive(Debug)]
pub struct Words {
    automaton: AhoCorasick,
    entries: Vec<Entry>,
    currencies: HashSet<String>,
}

impl Words {
    pub fn bundled() -> Arc<Self> {
        Arc::clone(&BUNDLED)
    }

    /// Reads word files, given as their names and texts.
    pub fn parse<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, WordsError> {
        let mut patterns: BTreeMap<Pattern, Classes> = BTreeMap::new();
        let mut currencies = HashSet::new();
        for (file, text) in files {
            let mut section = None;
            for (index, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
                let fail = |problem: &'static str| WordsError::Line { file: file.to_owned(), line: index + 1, problem };
                if line.is_empty() || line.starts_with('#') {
                    continue;
                }
                if line.starts_with('[') {
                    let known = SECTIONS.iter().find(|(name, _)| *name == line);
                    section = Some(known.ok_or_else(|| fail("no such section; crates/policy/README.md lists them"))?.1);
                    continue;
                }
                let class = section.ok_or_else(|| fail("phrases need a [section] above them"))?;
                for phrase in line.split(',').map(str::trim) {
                    if class == Class::Currency {
                        currencies.insert(clean(phrase).to_lowercase());
                        continue;
                    }
                    let (before, words, after) = pattern(phrase).ok_or_else(|| fail("a phrase has no words"))?;
                    // Short words differ by their accents alone, as Vietnamese "đăng" and "đang" do.
                    let bare = without_accents(&words);
                    if bare != words && bare.chars().count() >= 6 {
                        patterns.entry((before, bare, after)).or_default().add(class);
                    }
                    patterns.entry((before, words, after)).or_default().add(class);
                }
            }
        }
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(patterns.keys().map(|(before, words, after)| format!("{before}{words}{after}")))
            .map_err(|error| WordsError::TooLarge(error.to_string()))?;
        let entries = patterns
            .into_iter()
            .map(|((before, _, after), classes)| Entry { before: before.len(), after: after.len(), classes })
            .collect();
        Ok(Self { automaton, entries, currencies })
    }

    pub(crate) fn is_currency(&self, word: &str) -> bool {
        !word.is_empty() && self.currencies.contains(&word.to_lowercase())
    }

    pub(crate) fn hits(&self, folded: &str) -> Vec<Hit> {
        const FRAME: usize = "^ ".len();
        /// How far apart, in hits, a phrase and one that cancels it can be. Keeps long texts linear.
        const NEAR: usize = 24;
        let framed = format!("^ {folded} $");
        let mut hits = Vec::new();
        for found in self.automaton.find_overlapping_iter(framed.as_str()) {
            let Some(entry) = self.entries.get(found.pattern().as_usize()) else { continue };
            let start = (found.start() + entry.before).saturating_sub(FRAME);
            let end = found.end().saturating_sub(entry.after + FRAME);
            hits.extend(entry.classes.each().map(|class| Hit { class, span: start..end }));
        }
        let stands = |(index, hit): (usize, &Hit)| {
            !hits.iter().skip(index.saturating_sub(NEAR)).take(2 * NEAR).any(|other| other.cancels(hit))
        };
        let standing: Vec<bool> = hits.iter().enumerate().map(stands).collect();
        hits.into_iter().zip(standing).filter_map(|(hit, stands)| stands.then_some(hit)).collect()
    }

    pub(crate) fn in_folded(&self, folded: &str) -> Classes {
        let mut classes = Classes::default();
        for hit in self.hits(folded) {
            classes.add(hit.class);
        }
        classes
    }

    pub(crate) fn in_text(&self, text: &str) -> Classes {
        self.in_folded(&fold(text))
    }
}

/// `*` at an end allows more words there, and `~` more letters.
fn pattern(phrase: &str) -> Option<Pattern> {
    let core = phrase.trim_matches(['*', ' ']);
    let before = match (core.starts_with('~'), phrase.starts_with('*')) {
        (true, _) => "",
        (false, true) => " ",
        (false, false) => "^ ",
    };
    let after = match (core.ends_with('~'), phrase.ends_with('*')) {
        (true, _) => "",
        (false, true) => " ",
        (false, false) => " $",
    };
    let words = fold(core);
    (!words.is_empty()).then_some((before, words, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_stems_and_exceptions() {
        let file = "[payment]\npay *, * kaufen, order, * ~bank~ *\n[harmless]\npay stubs";
        let words = Words::parse([("test", file)]).unwrap();
        let pays = |text: &str| words.in_text(text).has(Class::Payment);
        assert!(["Pay", "Pay now", "Jetzt kaufen", "Order", "My Sberbanking"].into_iter().all(pays));
        assert!(!["Payment", "To pay", "Kaufen bald", "Order history", "Pay stubs"].into_iter().any(pays));
    }

    #[test]
    fn a_bad_file_is_reported_with_its_line() {
        let error = Words::parse([("xx", "[payment]\npay\n[paymnet]")]).unwrap_err();
        assert!(error.to_string().starts_with("xx, line 3: no such section"));
    }
}
