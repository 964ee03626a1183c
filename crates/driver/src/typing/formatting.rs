//! Telling a field that formatted a text from one that changed it. In doubt, it was changed.

/// A mask on fewer characters could as well make a fraction or a range.
const SHORTEST_MASKED: usize = 4;
/// From here on a number is a phone's or a card's, whose hyphens mean nothing.
const SHORTEST_NUMBER: usize = 7;
/// From here on it is no date, whose groups must stay as they are.
const SHORTEST_REGROUPED: usize = 9;

/// Whether `reads` is `typed` in another case, with other spaces, or in a mask such as a phone number's.
pub fn only_formats(typed: &str, reads: &str) -> bool {
    let (from, to) = (Parts::of(typed), Parts::of(reads));
    if from.marks != to.marks || from.marks.is_empty() {
        return typed == reads;
    }
    is_respaced(&from, &to) || (is_code(&to, reads) && is_masked(&from, &to))
}

/// A text as the characters that carry its meaning, and the gaps around them.
struct Parts {
    /// In upper case.
    marks: Vec<char>,
    /// One before each mark, and one after the last.
    gaps: Vec<Gap>,
}

#[derive(Default, PartialEq)]
struct Gap {
    spaced: bool,
    punctuation: String,
}

impl Gap {
    fn separates(&self) -> bool {
        self.spaced || !self.punctuation.is_empty()
    }
}

impl Parts {
    fn of(text: &str) -> Self {
        let (mut marks, mut gaps, mut gap) = (Vec::new(), Vec::new(), Gap::default());
        let direction_mark =
            |c: &char| matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}');
        let mut characters = text.chars().filter(|c| !direction_mark(c)).flat_map(char::to_uppercase).peekable();
        let mut previous = ' ';
        while let Some(character) = characters.next() {
            let is_sign = !(previous.is_alphanumeric() || previous == ')')
                && characters.peek().is_some_and(|next| !next.is_whitespace());
            match character {
                _ if character.is_whitespace() => gap.spaced = true,
                '-' | '\u{2010}' | '\u{2011}' if !is_sign => gap.punctuation.push('-'),
                '(' | ')' | '.' | '/' | ':' => gap.punctuation.push(character),
                _ => {
                    marks.push(character);
                    gaps.push(std::mem::take(&mut gap));
                }
            }
            previous = character;
        }
        gaps.push(gap);
        Self { marks, gaps }
    }

    fn inner_gaps(&self) -> &[Gap] {
        self.gaps.get(1..self.marks.len()).unwrap_or_default()
    }

    fn count(&self, sign: char) -> usize {
        self.gaps.iter().map(|gap| gap.punctuation.matches(sign).count()).sum()
    }

    fn digits(&self) -> usize {
        self.marks.iter().filter(|mark| mark.is_numeric()).count()
    }
}

/// The words are the same, or all were run together. One space more or less is a correction: "a lot".
fn is_respaced(from: &Parts, to: &Parts) -> bool {
    let same_punctuation = from.gaps.iter().zip(&to.gaps).all(|(from, to)| from.punctuation == to.punctuation);
    let same_words = from.inner_gaps().iter().zip(to.inner_gaps()).all(|(from, to)| from.separates() == to.separates());
    // "1 1/2" is not "11/2".
    let joined = to.inner_gaps().iter().all(|gap| !gap.spaced) && from.count('/') == 0;
    same_punctuation && (same_words || joined)
}

/// A number, or letters that are no prose: capitals, or groups of one length.
fn is_code(parts: &Parts, text: &str) -> bool {
    let marks = parts.marks.strip_prefix(&['+']).unwrap_or(&parts.marks);
    let groups: Vec<_> = text.split([' ', '-']).map(|group| group.chars().count()).collect();
    let is_even = groups.len() > 2 && groups.windows(2).all(|pair| pair[0] == pair[1]);
    let is_capitals = text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
    marks.iter().all(|mark| mark.is_alphanumeric()) && (parts.digits() * 2 >= marks.len() || is_capitals || is_even)
}

fn is_masked(from: &Parts, to: &Parts) -> bool {
    // Anything else at an end is a sign or a decimal point, as in "(500)" and ".5".
    let ends = |parts: &Parts| {
        let (first, last) = (parts.gaps.first()?, parts.gaps.last()?);
        Some((first.punctuation.replace('(', ""), last.punctuation.clone()))
    };
    // A single dot is a decimal point.
    let dots_are_a_mask = from.count('.') != 1 && to.count('.') != 1;
    let (mut adds, mut drops) = (false, false);
    for (typed, read) in from.inner_gaps().iter().zip(to.inner_gaps()) {
        let is_dropped = typed.separates() && !read.separates();
        let is_allowed = match typed.punctuation.as_str() {
            "" if is_dropped => from.count('/') == 0,
            same if same == read.punctuation => true,
            _ if !dots_are_a_mask && (typed.punctuation.contains('.') || read.punctuation.contains('.')) => false,
            signs if is_dropped => !signs.contains(['.', '/', ':']) && from.digits() >= SHORTEST_NUMBER,
            _ => from.marks.len() >= SHORTEST_MASKED,
        };
        if !is_allowed {
            return false;
        }
        adds |= read.separates() && !typed.separates();
        drops |= is_dropped && !typed.punctuation.is_empty();
    }
    ends(from) == ends(to) && (!(adds && drops) || from.digits() >= SHORTEST_REGROUPED)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn case_spaces_and_masks_are_formatting() {
        for (typed, reads) in [
            ("2025550143", "(202) 555-0143"),
            ("2025550143", "202.555.0143"),
            ("202-555-0143", "2025550143"),
            ("202.555.0143", "(202) 555-0143"),
            ("(202) 555-0143", "20 25 55 01 43"),
            ("+12025550143", "\u{202a}+1 (202) 555\u{2011}0143\u{202c}"),
            ("4111111111111111", "4111 1111 1111 1111 "),
            ("4111 1111 1111 1111", "4111-1111-1111-1111"),
            ("1227", "12 / 27"),
            ("12345678901", "123.456.789-01"),
            ("123 456", "123456"),
            ("1234.50", "1\u{202f}234.50"),
            ("sw1a1aa", "SW1A 1AA"),
            ("gb82west12345698765432", "GB82 WEST 1234 5698 7654 32"),
            ("abcdefghijkl", "abcd-efgh-ijkl"),
            ("straße 5", "STRASSE 5"),
            ("Ana@Example.com ", "ana@example.com"),
            ("  two  words", "Two Words"),
            ("user name", "username"),
        ] {
            assert!(only_formats(typed, reads), "{typed} as {reads}");
        }
    }

    #[test]
    fn anything_else_is_a_change() {
        for (typed, reads) in [
            ("abcdefg", "abcd"),
            ("teh", "the"),
            ("well", "we'll"),
            ("email", "e-mail"),
            ("alot", "a lot"),
            ("One two three", "Onetwo three"),
            ("cafe", "café"),
            ("1250", "12.50"),
            ("12.50", "1250"),
            ("12.50", "1.250"),
            ("12.50", "12,50"),
            ("12.50", "12 50"),
            ("12.5", "12.50"),
            ("1000", "1,000"),
            ("12345678", "123 456.78"),
            ("1234.567", "1.234.567"),
            (".5000", "5000"),
            ("-5000", "5000"),
            ("5000", "-5000"),
            ("5000", "- 5000"),
            ("5000", "5000-"),
            ("5000", "(5000)"),
            ("USD5000", "USD -5000"),
            ("25", "$25"),
            ("1/2", "12"),
            ("12", "1/2"),
            ("1 1/2", "11/2"),
            ("10-20", "1020"),
            ("10:30", "1030"),
            ("1-12-2027", "11-2-2027"),
            ("192.168.11.1", "192.168.1.11"),
            ("2025550143", "+20 2555 0143"),
            ("2025550143", "+1 (202) 555-0143"),
            ("a.b@example.com", "AB@EXAMPLE.COM"),
            (" ", ""),
            ("", "()"),
        ] {
            assert!(!only_formats(typed, reads), "{typed} as {reads}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn formatting_never_changes_an_amount(typed in "-?[12]{0,3}\\.?[12]{1,3}", reads in "-?[12]{0,3}\\.?[12]{1,3}") {
            prop_assert!(only_formats(&typed, &typed));
            prop_assert_eq!(only_formats(&typed, &reads), typed == reads);
            let digits = typed.replace(['-', '.'], "");
            prop_assert_eq!(only_formats(&typed, &digits) || only_formats(&digits, &typed), typed == digits);
        }
    }
}
