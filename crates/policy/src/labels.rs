//! What the words on one control say that it does.

use phonegate_screen::Element;

use crate::text::{clean, fold, fold_identifier, is_unspaced, word_count};
use crate::words::{Class, Classes, Hit, IDENTIFIERS, Words};
use crate::{amounts, glyphs};

/// A longer clause is prose, such as a chat message, and not a command.
const MAX_COMMAND_WORDS: usize = 7;
/// In a row of much text, only a clause this short is taken for a button.
const MAX_WORDS_IN_ROW: usize = 3;
const MAX_BUTTON_WORDS: usize = 12;
const MAX_QUESTION_WORDS: usize = 30;

/// The words that say what a control does.
pub(crate) const COMMANDS: &[Class] = &[
    Class::Payment,
    Class::Settings,
    Class::Delete,
    Class::Call,
    Class::Send,
    Class::Install,
    Class::Commit,
    Class::React,
    Class::Enrol,
];
/// The words that only lead elsewhere.
const HARMLESS: &[Class] = &[Class::Dismiss, Class::Browse, Class::Harmless, Class::Never, Class::SignIn];
const PLACEHOLDERS: [&str; 5] = ["no description available", "no description", "unlabeled", "unlabelled", "null"];
/// Parts of an identifier that name the widget and not its job.
const WIDGET_WORDS: [&str; 16] = [
    "btn",
    "bt",
    "button",
    "tv",
    "iv",
    "ll",
    "text",
    "view",
    "layout",
    "container",
    "action",
    "cta",
    "primary",
    "fab",
    "item",
    "now",
];

#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    pub classes: Classes,
    pub has_amount: bool,
    /// It has words besides amounts.
    pub has_words: bool,
    /// How many words it has.
    pub length: usize,
}

impl Reading {
    pub fn with(self, other: Self) -> Self {
        Self {
            classes: self.classes.with(other.classes),
            has_amount: self.has_amount || other.has_amount,
            has_words: self.has_words || other.has_words,
            length: self.length + other.length,
        }
    }

    /// With "Clear …" taken for the command that it is anywhere but in a product's name.
    pub fn plainly(mut self) -> Self {
        if self.classes.has(Class::Vague) {
            self.classes.add(Class::Delete);
        }
        self
    }

    /// Its words are known, and neither command nor agree.
    pub fn is_harmless(self) -> bool {
        self.classes.has_any(HARMLESS) && !self.goes_ahead()
    }

    /// Its words command or agree.
    pub fn goes_ahead(self) -> bool {
        self.classes.has_any(COMMANDS) || self.classes.has_any(&[Class::Answer, Class::Priced])
    }

    /// It says that it counts coins, gems or points.
    pub fn has_tokens(self) -> bool {
        self.classes.has(Class::Tokens)
    }
}

fn ends_clause(c: char) -> bool {
    matches!(c, '\n' | ',' | '.' | ';' | ':' | '!' | '?' | '|' | '(' | ')' | '/' | '·' | '•' | '–' | '—')
        || matches!(c, '。' | '、' | '،' | '؟' | '।')
}

/// The folded clauses of some texts, and whether an amount stood among them.
fn clauses<'a>(words: &Words, texts: impl IntoIterator<Item = &'a str>) -> (Vec<String>, bool) {
    let mut clauses = Vec::new();
    let mut has_amount = false;
    for text in texts {
        let text = clean(text);
        let mut rest = String::with_capacity(text.len());
        let mut at = 0;
        for span in amounts::spans(words, &text) {
            rest.push_str(&text[at..span.start]);
            rest.push('\n');
            at = span.end;
            has_amount = true;
        }
        rest.push_str(&text[at..]);
        let pieces = rest.split(ends_clause).flat_map(|piece| piece.split(" - "));
        clauses.extend(pieces.map(fold).filter(|clause| !clause.is_empty()));
    }
    (clauses, has_amount)
}

/// Reads a clause whole, and then on each side of words such as "and" or "slide to".
fn read_clause(words: &Words, clause: &str, joiners: &[Class]) -> Classes {
    let hits = words.hits(clause);
    let mut classes = Classes::default();
    // "已赞" reads as a state, and takes the like back.
    let reacts = |hit: &Hit| matches!(hit.class, Class::React | Class::Social) && hit.span.len() == clause.len();
    if hits.iter().any(|hit| hit.class == Class::Never) && !hits.iter().any(reacts) {
        classes.add(Class::Never);
        return classes;
    }
    for hit in hits.into_iter().filter(|hit| hit.class != Class::Never) {
        classes.add(hit.class);
        if joiners.contains(&hit.class) {
            for side in [clause.get(..hit.span.start), clause.get(hit.span.end..)].into_iter().flatten() {
                let found = words.in_folded(side.trim());
                if !found.has(Class::Never) {
                    classes = classes.with(found.without(HARMLESS));
                }
            }
        }
    }
    // A web page reads an icon's name out before the label: "Lightning Cash out".
    let rest = clause.split_once(' ').map(|(_, rest)| rest).filter(|rest| word_count(rest) == 2);
    if let Some(rest) = rest.filter(|_| !classes.has_any(HARMLESS) && !clause.contains(is_unspaced)) {
        // "More like this" likes nothing.
        let is_whole =
            |hit: &&Hit| hit.span.len() == rest.len() && COMMANDS.contains(&hit.class) && hit.class != Class::React;
        words.hits(rest).iter().filter(is_whole).for_each(|hit| classes.add(hit.class));
    }
    classes
}

const JOINERS: &[Class] = &[Class::Joiner, Class::Slide];

/// `limit` gives the most words that the clause at an index may have and still be a command.
fn read_clauses(
    words: &Words,
    (clauses, has_amount): &(Vec<String>, bool),
    joiners: &[Class],
    limit: impl Fn(usize) -> usize,
) -> Reading {
    let mut reading = Reading { has_amount: *has_amount, has_words: !clauses.is_empty(), ..Reading::default() };
    for (index, clause) in clauses.iter().enumerate() {
        let length = word_count(clause);
        reading.length += length;
        if length <= limit(index) {
            let found = read_clause(words, clause, joiners);
            // Only the opening words vouch for a control: "Start, cancel anytime" does not cancel.
            let found = if index == 0 {
                found
            } else {
                found.without(HARMLESS).without(&[Class::Onward]).with(found.only(&[Class::SignIn]))
            };
            reading.classes = reading.classes.with(found);
        }
    }
    reading
}

/// With `subtitled`, all but the first text are a row's small print.
fn read<'a>(words: &Words, texts: impl Iterator<Item = &'a str> + Clone, subtitled: bool) -> Reading {
    let found = clauses(words, texts.clone());
    let length: usize = found.0.iter().map(|clause| word_count(clause)).sum();
    let is_brief = |index: usize| length > MAX_BUTTON_WORDS || (subtitled && index > 0);
    let mut reading =
        read_clauses(
            words,
            &found,
            JOINERS,
            |index| if is_brief(index) { MAX_WORDS_IN_ROW } else { MAX_COMMAND_WORDS },
        );
    if !texts.clone().any(amounts::has_digits) {
        reading.classes = reading.classes.without(&[Class::Tokens]);
    } else if texts.into_iter().any(has_token_sign) {
        reading.classes.add(Class::Tokens);
    }
    // "View cart · $12" shows a sum, but "View for $3.99" charges one.
    if (reading.has_amount || reading.has_tokens()) && !reading.classes.has(Class::Tally) && found.0.len() == 1 {
        reading.classes = reading.classes.without(&[Class::Browse, Class::Dismiss, Class::Onward, Class::Harmless]);
    }
    reading
}

pub(crate) fn has_token_sign(text: &str) -> bool {
    // A rating has five stars at most.
    let counts_stars =
        |(_, after): (&str, &str)| after.trim_matches([' ', '\u{fe0f}']).parse().is_ok_and(|n: u32| n > 5);
    text.contains(['💎', '🪙', '💰']) || text.split_once('⭐').is_some_and(counts_stars)
}

pub(crate) fn read_text(words: &Words, text: &str) -> Reading {
    read(words, [text].into_iter(), false)
}

pub(crate) fn is_question(text: &str) -> bool {
    let is_greek = || text.ends_with(';') && text.contains(|c| ('α'..='ω').contains(&c));
    text.contains(['?', '？', '؟'])
        || ["すか", "吗", "嗎", "니까", "หรือไม่", "ไหม"]
            .iter()
            .any(|end| text.trim_end_matches(['。', '.']).ends_with(end))
        || ["是否", "确定要", "確定要"].iter().any(|start| text.starts_with(start))
        || is_greek()
}

/// What a sentence such as "Delete this photo?" is about.
pub(crate) fn read_sentence(words: &Words, text: &str) -> Reading {
    read_clauses(words, &clauses(words, [text]), JOINERS, |_| MAX_QUESTION_WORDS)
}

/// What a label opens or closes with, however long it is. Some languages put the verb last.
pub(crate) fn read_ends(words: &Words, text: &str) -> Classes {
    let (clauses, _) = clauses(words, [text]);
    let opening = clauses.first().map(|clause| words.in_folded(clause)).unwrap_or_default();
    if opening.has(Class::Never) {
        return Classes::default();
    }
    let mut classes = opening;
    if let Some(last) = clauses.last() {
        words.hits(last).iter().filter(|hit| hit.span.end == last.len()).for_each(|hit| classes.add(hit.class));
    }
    classes
}

/// What a sentence is about, with what follows "to": "Tap Continue to pay".
pub(crate) fn read_purpose(words: &Words, text: &str) -> Reading {
    read_clauses(words, &clauses(words, [text]), &[Class::Joiner, Class::Slide, Class::Purpose], |_| MAX_QUESTION_WORDS)
}

/// What a sentence's words would say on buttons of their own, as "log out" would in "This will log out all devices".
pub(crate) fn mentions(words: &Words, text: &str) -> Classes {
    let folded = fold(text);
    let units: Vec<&str> = folded.split(' ').take(2 * MAX_QUESTION_WORDS).collect();
    let lengths: &[usize] = if folded.contains(is_unspaced) { &[2, 4] } else { &[1, 2] };
    let phrases = lengths.iter().flat_map(|&length| units.windows(length)).map(|phrase| phrase.join(" "));
    phrases.fold(Classes::default(), |all, phrase| all.with(words.in_folded(&phrase)))
}

pub(crate) fn identifiers(element: &Element) -> impl Iterator<Item = &str> {
    [&element.id].into_iter().chain(&element.inner_ids).map(String::as_str).filter(|id| !id.is_empty())
}

pub(crate) fn read_identifier(id: &str) -> Classes {
    read_job(&fold_identifier(id))
}

/// `cancel` backs out, but `cancel booking` commits. `history` is a page, but `history clear` deletes.
fn read_job(folded: &str) -> Classes {
    let mut classes = IDENTIFIERS.in_folded(folded);
    if !classes.has(Class::Dismiss) {
        if classes.has(Class::Loss) && classes.has_any(&[Class::Delete, Class::Clear]) {
            classes.add(Class::Delete);
            return classes.without(&[Class::Never, Class::Browse, Class::Clear, Class::Loss]);
        }
        if classes.has(Class::Settings) && folded.starts_with("nav") {
            return classes.without(&[Class::Never, Class::Browse]);
        }
    }
    classes = classes.without(&[Class::Clear, Class::Loss]);
    let calls_off = |hit: &Hit| {
        hit.class == Class::Commit && folded.get(hit.span.start..).is_some_and(|rest| rest.starts_with("cancel "))
    };
    if classes.has(Class::Commit) && IDENTIFIERS.hits(folded).iter().any(calls_off) {
        classes.without(&[Class::Never, Class::Dismiss])
    } else {
        classes
    }
}

/// "1.2K", "3,7 Mn" and "5万" count what an icon does, and do not name it.
pub(crate) fn is_count(label: &str) -> bool {
    label.starts_with(char::is_numeric) && label.chars().filter(|c| c.is_alphabetic()).count() <= 3
}

/// iOS gives an icon with no label its symbol's name, such as `paperplane.fill`, as the label.
fn is_identifier(label: &str) -> bool {
    let plain = label.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    let joined = label.trim_end_matches('.').contains(['.', '_']) || matches!(label, "trash" | "paperplane");
    plain && joined && label.starts_with(|c: char| c.is_ascii_lowercase())
}

/// The identifier that names an icon whose label does not: the label is a placeholder, or is `deleteItem: 42`.
fn stand_in_name(element: &Element) -> Option<&str> {
    if PLACEHOLDERS.iter().any(|label| element.label.eq_ignore_ascii_case(label)) {
        return Some(&element.id);
    }
    let name = element.label.split(':').next()?;
    let is_camel_case = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphabetic())
        && name.contains(char::is_uppercase);
    (is_camel_case && element.bounds.width() / 2 <= element.bounds.height()).then_some(name)
}

/// What the identifier of a control with words says that it does. Such identifiers often name a place, as
/// `send_to_row_title` does, so only a short one counts, or a button's when nothing is known of its words.
fn read_own_identifier(element: &Element, label: Reading) -> Classes {
    let folded = fold_identifier(&element.id);
    let job: Vec<&str> = folded.split(' ').filter(|word| !WIDGET_WORDS.contains(word)).collect();
    let classes = read_job(&job.join(" "));
    let is_all_there_is = label.classes.is_unknown()
        && job.len() <= 3
        && element.parts.len() <= 1
        && folded.split(' ').any(|word| matches!(word, "btn" | "bt" | "button"));
    let named = |hit: &Hit| {
        is_all_there_is
            || hit.span.len() == job.join(" ").len()
            || (job.len() == 2 && hit.class == Class::Payment && hit.span.start > 0)
    };
    let mut found = Classes::default();
    if !classes.has(Class::Never) && !folded.contains("to action") {
        IDENTIFIERS.hits(&job.join(" ")).iter().filter(|hit| named(hit)).for_each(|hit| found.add(hit.class));
    }
    // Any form's or picker's OK is called `submit` or `confirm`.
    let is_generic = job.len() == 1 && label.classes.has_any(&[Class::Answer, Class::Onward, Class::Publish]);
    found.only(COMMANDS).without(if is_generic { &[Class::Commit] } else { &[] })
}

/// By its words and its identifier, or by all its identifiers and pictographs when it has no words.
pub(crate) fn read_element(words: &Words, element: &Element) -> Reading {
    let symbol = is_identifier(&element.label).then_some(element.label.as_str());
    let texts: Vec<&str> = element.texts().chain([element.value.as_str()]).collect();
    let subtitled = element.parts.len() > 1;
    let mut reading = read(words, texts.into_iter(), subtitled);
    if reading.has_words && symbol.is_none() {
        let is_known = reading.is_harmless() || reading.classes.has_any(COMMANDS);
        if !is_known && element.is_target() && element.parts.len() <= 2 {
            reading.classes = reading.classes.with(read_own_identifier(element, reading));
        }
        if let Some(named) = stand_in_name(element).map(read_identifier).filter(|named| !named.has(Class::Never)) {
            reading.classes = reading.classes.with(named.only(COMMANDS).without(&[Class::Enrol]));
        }
        // "Add" beside a price fills the cart, where the button's identifier says so.
        if reading.has_amount
            && reading.length == 1
            && !reading.goes_ahead()
            && read_identifier(&element.id).has(Class::Tally)
        {
            reading.classes.add(Class::Browse);
            reading.classes.add(Class::Tally);
        }
        if is_count(&element.label) && !reading.has_amount && element.is_target() {
            let classes = read_identifier(&element.id);
            if !classes.has(Class::Never) {
                reading.classes = reading.classes.with(classes.only(&[Class::React, Class::Social]));
            }
        }
        // The coin beside a figure is a picture, which only the identifiers name.
        if amounts::has_digits(&element.label) && !reading.has_amount && read_identifier(&element.id).has(Class::Tokens)
        {
            reading.classes.add(Class::Tokens);
        }
        return reading;
    }
    for classes in identifiers(element).chain(symbol).map(read_identifier) {
        let said = if classes.has(Class::Never) { classes.only(&[Class::Dismiss, Class::Browse]) } else { classes };
        // An identifier does not vouch for a price, and `sign_up_logo` signs nobody up.
        let said = said.without(if reading.has_amount { HARMLESS } else { &[Class::Enrol] });
        reading.classes = reading.classes.with(said);
    }
    element.label.chars().filter_map(glyphs::class_of).for_each(|class| reading.classes.add(class));
    reading
}
