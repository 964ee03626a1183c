//! Finding a known text again, in whatever case, grouping or script it comes back.

use std::collections::HashMap;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::as_digit;

/// A shorter text is part of too many others.
pub(super) const SHORTEST: usize = 3;
const LONGEST: usize = 200;
const MOST_KNOWN: usize = 20_000;

/// A text as its letters and digits.
pub(super) struct Marks<'a> {
    pub text: &'a str,
    /// In capitals, with no accents, and with ASCII digits.
    pub signs: Vec<char>,
    places: Vec<Range<usize>>,
}

/// The length of an escape of a quoted text or a link, which stands for no letter.
fn escape_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'\\', b'n' | b'r' | b't' | b'\\', ..] => 2,
        [b'\\', b'u', b'{', rest @ ..] => rest.iter().take(7).position(|&byte| byte == b'}').map_or(0, |at| at + 4),
        [b'%', b'2', b'0', ..] | [b'%', b'0' | b'2' | b'3', b'A'..=b'F' | b'a'..=b'f', ..] => 3,
        _ => 0,
    }
}

impl<'a> Marks<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut signs, mut places, mut escaped_until) = (Vec::new(), Vec::new(), 0);
        for (at, c) in text.char_indices() {
            if at >= escaped_until {
                escaped_until = at + escape_length(&text[at..]);
            }
            if at < escaped_until {
                continue;
            }
            if c.is_ascii() {
                signs.extend(c.is_ascii_alphanumeric().then(|| c.to_ascii_uppercase()));
            } else {
                let plain = std::iter::once(c).nfkd().filter(|&c| c.is_alphanumeric() && !is_combining_mark(c));
                signs.extend(plain.flat_map(char::to_uppercase).map(|c| as_digit(c).unwrap_or(c)));
            }
            places.resize(signs.len(), at..at + c.len_utf8());
        }
        Self { text, signs, places }
    }

    /// What stands before the sign at `index`, since the last one.
    pub fn gap(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.places[before].end);
        self.text.get(start..self.places.get(index).map_or(self.text.len(), |place| place.start)).unwrap_or_default()
    }

    pub fn is_apart(&self, index: usize) -> bool {
        index == 0 || index >= self.signs.len() || !self.gap(index).is_empty()
    }

    /// Whether a word or a number may start at `index`. From Thai on, scripts set no spaces between words.
    pub fn is_edge(&self, index: usize) -> bool {
        self.is_apart(index) || {
            let (before, after) = (self.signs[index - 1], self.signs[index]);
            before.is_ascii_digit() != after.is_ascii_digit() || before.max(after) >= '\u{e00}'
        }
    }

    /// Whether the text was shortened just before `index`.
    pub fn is_cut(&self, index: usize) -> bool {
        let gap = self.gap(index);
        gap.contains('…') || gap.contains("...")
    }

    /// How many of `wanted` stand at `index`.
    pub fn run(&self, index: usize, wanted: &[char]) -> usize {
        self.signs[index..].iter().zip(wanted).take_while(|(here, wanted)| here == wanted).count()
    }

    /// The bytes of `count` signs, which is at least one.
    pub fn span(&self, index: usize, count: usize) -> Range<usize> {
        self.places[index].start..self.places[index + count - 1].end
    }
}

pub(super) fn signs(text: &str) -> Vec<char> {
    Marks::of(text).signs
}

/// How much a text may have changed and still be the known one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    /// It may be grouped, but not as a price, a time or a date is.
    Grouped,
    Punctuated,
    /// Also its start, before an ellipsis. An agent must never learn of such a match, or it could guess digit by digit.
    Shortened,
}

impl Likeness {
    pub fn joins(self, gap: &str) -> bool {
        gap.chars().count() <= 4 && (self != Self::Grouped || gap == ", " || !gap.contains(['.', ',', ':', '/']))
    }
}

/// Texts to look for.
#[derive(Default)]
pub(super) struct Index {
    by_start: HashMap<[char; SHORTEST], Vec<Vec<char>>>,
    count: usize,
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn insert(&mut self, signs: &[char]) {
        let Some(start) = signs.first_chunk().filter(|_| self.count < MOST_KNOWN) else { return };
        let (alike, signs) = (self.by_start.entry(*start).or_default(), &signs[..signs.len().min(LONGEST)]);
        if !alike.iter().any(|known| known == signs) {
            alike.push(signs.into());
            self.count += 1;
        }
    }

    /// Where one stands as words of its own.
    pub fn find(&self, marks: &Marks<'_>, likeness: Likeness) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        // What could no longer be remembered may be anywhere.
        if self.count >= MOST_KNOWN && !marks.signs.is_empty() {
            found.push(marks.span(0, marks.signs.len()));
            return found;
        }
        for index in (0..marks.signs.len()).filter(|&index| marks.is_edge(index)) {
            let alike = marks.signs[index..].first_chunk::<SHORTEST>().and_then(|start| self.by_start.get(start));
            for known in alike.into_iter().flatten() {
                let count = marks.run(index, known);
                let end = index + count;
                let is_whole = count == known.len() && (count == LONGEST || marks.is_edge(end));
                let is_start = likeness == Likeness::Shortened && marks.is_cut(end);
                if (is_whole || is_start) && (index + 1..end).all(|inner| likeness.joins(marks.gap(inner))) {
                    found.push(marks.span(index, count));
                }
            }
        }
        found
    }
}

/// `text` with each span's stand-in in its place. Spans that overlap count as the first.
pub(super) fn replaced(text: &str, mut spans: Vec<(Range<usize>, &str)>) -> String {
    spans.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let (mut result, mut at) = (String::with_capacity(text.len()), 0);
    for (span, stand_in) in spans {
        if span.start >= at {
            result.extend([&text[at..span.start], stand_in]);
        }
        at = at.max(span.end);
    }
    result + &text[at..]
}
