//! A flow's required inputs, which a field may give back capitalised, grouped or cut.

use std::ops::Range;

use phonegate_screen::quoted;

use super::marks::{Marks, SHORTEST, replaced};

/// A piece of an input that is shorter than this tells little, and may well be chance.
const SHORTEST_PIECE: usize = 4;
/// From here on a whole input, or a piece with a digit, is no chance anywhere.
const UNMISTAKABLE: usize = 6;
/// The same for a piece that is only letters, and so might be a word such as "password".
const UNMISTAKABLE_LETTERS: usize = 10;
/// Only pieces that start this early in an input are looked for, which bounds the search.
const LATEST_START: usize = 256;
const MOST_READINGS: usize = 32;

/// Where in a result a stretch of text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Outside quotes, among refs, positions and tickets.
    Bare,
    Quoted,
    /// What a field reads.
    Field,
}

struct Input {
    /// Its name in braces.
    stand_in: String,
    /// As it reads between quotes.
    exact: String,
    signs: Vec<char>,
    /// Whether a word of it starts at each sign.
    edges: Vec<bool>,
    /// The punctuation before its first sign, and after its last.
    ends: (String, String),
    /// What fields have left of it, which later screens may echo.
    readings: Vec<Vec<char>>,
}

/// It has no `Debug`, since it holds secrets.
#[derive(Default)]
pub struct RequiredInputs(Vec<Input>);

/// The stretches of `text` between its quotes and line ends.
fn stretches(text: &str) -> Vec<(Range<usize>, Place)> {
    let (mut found, mut start, mut place, mut is_escaped) = (Vec::new(), 0, Place::Bare, false);
    for (at, c) in text.char_indices() {
        if c == '\n' || (c == '"' && !is_escaped) {
            found.push((start..at, place));
            let before = &text[start..at];
            place = match (c, place) {
                ('"', Place::Bare) if before.ends_with("= ") || before.ends_with("reads ") => Place::Field,
                ('"', Place::Bare) => Place::Quoted,
                _ => Place::Bare,
            };
            start = at + 1;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    found.push((start..text.len(), place));
    found
}

impl Input {
    /// Whether a field that holds these signs may have got them by cutting or filtering it.
    fn may_read(&self, reading: &[char]) -> bool {
        let mut rest = self.signs.iter();
        match reading.len() {
            0 => false,
            // One box for each character.
            count @ 1..SHORTEST => self.signs.windows(count).any(|piece| piece == reading),
            _ => reading.iter().all(|sign| rest.any(|own| own == sign)),
        }
    }

    /// How many signs from `index` on are the whole of it, or of a reading.
    fn whole_at(&self, marks: &Marks<'_>, index: usize, place: Place) -> Option<usize> {
        let forms = std::iter::once(&self.signs).chain(&self.readings);
        let present = forms.filter(|form| marks.run(index, form) == form.len()).map(Vec::len);
        let stands_out = |&count: &usize| match place {
            Place::Bare => count >= SHORTEST_PIECE && marks.is_apart(index) && marks.is_apart(index + count),
            Place::Quoted | Place::Field => {
                count >= UNMISTAKABLE || (count >= SHORTEST && marks.is_edge(index) && marks.is_edge(index + count))
            }
        };
        present.filter(stands_out).max()
    }

    /// How many signs from `index` on are a telling piece of it.
    fn piece_at(&self, marks: &Marks<'_>, index: usize, place: Place) -> Option<usize> {
        let from = |start: usize| {
            let run = marks.run(index, &self.signs[start..]);
            let fills_field = place == Place::Field && index + run == marks.signs.len();
            if start == 0 && run > 1 && (fills_field || (run >= SHORTEST && marks.is_cut(index + run))) {
                return Some(run);
            }
            let count = (SHORTEST_PIECE..=run).rev().find(|count| marks.is_edge(index + count))?;
            let is_telling = if self.signs[start..start + count].iter().any(char::is_ascii_digit) {
                count >= UNMISTAKABLE || start == 0 || start + count == self.signs.len()
            } else {
                count >= UNMISTAKABLE_LETTERS || (start == 0 && self.edges.get(count) == Some(&false))
            };
            is_telling.then_some(count)
        };
        let starts = 0..self.signs.len().min(LATEST_START);
        (place != Place::Bare && marks.is_edge(index)).then(|| starts.filter_map(from).max()).flatten()
    }

    fn find(&self, marks: &Marks<'_>, place: Place) -> Vec<Range<usize>> {
        let (text, mut found) = (marks.text, Vec::new());
        if place == Place::Field && (text == self.exact || self.may_read(&marks.signs)) {
            found.push(0..text.len());
            return found;
        }
        if place != Place::Bare && self.exact.len() >= SHORTEST {
            found.extend(text.match_indices(&self.exact).map(|(at, exact)| at..at + exact.len()));
        }
        let mut index = 0;
        while index < marks.signs.len() {
            let count = self.whole_at(marks, index, place).max(self.piece_at(marks, index, place));
            found.extend(count.map(|count| {
                let (span, (first, last)) = (marks.span(index, count), &self.ends);
                let start = text[..span.start].strip_suffix(first.as_str()).map_or(span.start, str::len);
                start..span.end + if text[span.end..].starts_with(last.as_str()) { last.len() } else { 0 }
            }));
            index += count.unwrap_or(1);
        }
        found
    }
}

impl RequiredInputs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, name: &str, value: &str) {
        let written = quoted(value);
        let exact = &written[1..written.len() - 1];
        if exact.is_empty() || self.0.iter().any(|input| input.exact == exact) {
            return;
        }
        let marks = Marks::of(exact);
        self.0.push(Input {
            stand_in: format!("{{{name}}}"),
            exact: exact.into(),
            edges: (0..marks.signs.len()).map(|index| marks.is_edge(index)).collect(),
            ends: (marks.gap(0).into(), marks.gap(marks.signs.len()).into()),
            signs: marks.signs,
            readings: Vec::new(),
        });
    }

    /// A result's `text` with `{name}` in place of each input. What its fields read is remembered.
    pub fn hide(&mut self, text: &str) -> String {
        if self.is_empty() {
            return text.into();
        }
        let stretches: Vec<_> =
            stretches(text).into_iter().map(|(span, place)| (span.start, Marks::of(&text[span]), place)).collect();
        let fields = stretches.iter().filter(|(_, marks, place)| *place == Place::Field && !marks.text.contains('{'));
        for reading in fields.map(|(_, marks, _)| &marks.signs).filter(|signs| signs.len() >= SHORTEST) {
            for input in self.0.iter_mut().filter(|input| input.readings.len() < MOST_READINGS) {
                if input.may_read(reading) && !input.readings.contains(reading) {
                    input.readings.push(reading.clone());
                }
            }
        }
        let named = self.0.iter().flat_map(|input| text.match_indices(&input.stand_in));
        let named: Vec<_> = named.map(|(at, name)| at..at + name.len()).collect();
        let mut spans = Vec::new();
        for (offset, marks, place) in &stretches {
            for input in &self.0 {
                let found = input.find(marks, *place).into_iter().map(|span| offset + span.start..offset + span.end);
                let is_new = |span: &Range<usize>| !named.iter().any(|it| it.start <= span.start && span.end <= it.end);
                spans.extend(found.filter(is_new).map(|span| (span, input.stand_in.as_str())));
            }
        }
        replaced(text, spans)
    }
}
