//! How a driver makes a phone's raw answer fit to share, and how a test reads it again.

use std::collections::HashMap;

/// A driver's handling of one kind of [`Answer`](crate::trail::Answer).
pub struct Reader {
    pub kind: &'static str,
    /// The answer in its own format, with all screen text and identifiers replaced. It keeps only
    /// what it knows to be harmless. `None` leaves the answer out.
    pub scrub: fn(&[u8], &mut Disguise) -> Option<Vec<u8>>,
    /// Runs the driver's own parser, and sums up the result in one line, such as "3 windows, 41 nodes".
    pub read: fn(&[u8]) -> Result<String, String>,
}

/// Stand-ins for text. Equal texts get equal stand-ins, and only length, spacing, punctuation and
/// the kind of each character show through.
#[derive(Default)]
pub struct Disguise {
    numbers: HashMap<String, u64>,
}

impl Disguise {
    pub fn text(&mut self, text: &str) -> String {
        let next = self.numbers.len() as u64;
        // Spelling out the text's number, not its letters, leaves nothing to decode.
        let mut rest = *self.numbers.entry(text.to_owned()).or_insert(next);
        let mut digit = |first: char, count: u64| {
            let stand_in = char::from_u32(first as u32 + (rest % count) as u32).unwrap_or(first);
            rest /= count;
            stand_in
        };
        let replace = |character: char| match character {
            'a'..='z' => digit('a', 26),
            'A'..='Z' => digit('A', 26),
            '0'..='9' => digit('0', 10),
            _ if character.is_ascii() || character.is_whitespace() => character,
            _ => match character.len_utf8() {
                2 => digit('\u{3b1}', 16),
                3 => digit('\u{4e00}', 256),
                _ => digit('\u{1f600}', 32),
            },
        };
        text.chars().map(replace).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stand_in_depends_on_the_shape_and_the_order_alone() {
        let disguised = |texts: [&str; 3]| {
            let mut disguise = Disguise::default();
            texts.map(|text| disguise.text(text))
        };
        let first = disguised(["Code 4711!", "né 你好 🙂", "Code 4711!"]);
        assert_eq!(first, ["Aaaa 0000!", "bα 一一 😀", "Aaaa 0000!"]);
        assert_eq!(disguised(["Pins 9035!", "où 日本 🎉", "Pins 9035!"]), first);
    }
}
