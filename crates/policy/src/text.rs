//! Bringing text to the one form in which it is compared.

use std::borrow::Cow;

pub(crate) use phonegate_screen::is_invisible;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The zero of each script's digits.
const ZEROS: [char; 16] = [
    '\u{660}', '\u{6f0}', '\u{966}', '\u{9e6}', '\u{a66}', '\u{ae6}', '\u{b66}', '\u{be6}', '\u{c66}', '\u{ce6}',
    '\u{d66}', '\u{e50}', '\u{ed0}', '\u{1040}', '\u{17e0}', '\u{ff10}',
];

/// The ASCII form of a digit of any script.
pub(crate) fn as_digit(c: char) -> Option<char> {
    if c < ZEROS[0] {
        return c.is_ascii_digit().then_some(c);
    }
    ZEROS.iter().find_map(|&zero| char::from_digit(u32::from(c).checked_sub(u32::from(zero))?, 10))
}

/// Scripts in which each character is matched as a word of its own.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Whether it has Hebrew or Arabic letters, whose pages are mirrored.
pub(crate) fn reads_leftward(text: &str) -> bool {
    text.contains(|c| ('\u{590}'..='\u{6ff}').contains(&c))
}

/// NFKC with ASCII digits and nothing invisible. Case and punctuation stay.
pub(crate) fn clean(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let visible = text.chars().filter(|&c| !is_invisible(c));
    visible.nfkc().map(|c| as_digit(c).unwrap_or(c)).collect::<String>().into()
}

/// One spelling for letters that people and fonts swap; `None` for marks that are optional.
fn plain_letter(c: char) -> Option<char> {
    match c {
        '\u{307}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{93c}' => None,
        'ı' => Some('i'),
        'ё' => Some('е'),
        'ς' => Some('σ'),
        'أ' | 'إ' | 'آ' => Some('ا'),
        'ى' => Some('ي'),
        'ة' => Some('ه'),
        '\u{901}' => Some('\u{902}'),
        c => Some(c),
    }
}

/// Lower-case words with one space between them. A count is dropped and a long number becomes `#`,
/// so that "Delete (3)" reads as "delete" while "Order 10432" does not read as "order".
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len() + 8);
    let mut word = String::new();
    for c in clean(text).chars() {
        if matches!(c, '#' | '&') || (is_unspaced(c) && c != '・') {
            end_word(&mut folded, &mut word);
            word.push(c);
            end_word(&mut folded, &mut word);
        } else if c == 'ß' || c == 'ẞ' {
            word.push_str("ss");
        } else if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && (c.is_alphanumeric() || is_combining_mark(c)) {
            word.extend(c.to_lowercase().filter_map(plain_letter));
        } else {
            end_word(&mut folded, &mut word);
        }
    }
    end_word(&mut folded, &mut word);
    folded
}

fn end_word(folded: &mut String, word: &mut String) {
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    if !is_number || word.len() >= 4 {
        if !folded.is_empty() {
            folded.push(' ');
        }
        folded.push_str(if is_number { "#" } else { word.as_str() });
    }
    word.clear();
}

/// How long folded text reads, with three unspaced characters counting as a word.
pub(crate) fn word_count(folded: &str) -> usize {
    let thirds = folded.split_whitespace().map(|word| if word.starts_with(is_unspaced) { 1 } else { 3 });
    thirds.sum::<usize>().div_ceil(3)
}

/// Whether folded `text` holds folded `phrase` as whole words.
pub(crate) fn has_phrase(text: &str, phrase: &str) -> bool {
    !phrase.is_empty() && format!(" {text} ").contains(&format!(" {phrase} "))
}

/// `btnSend2` and `btn_send` as folded words.
pub(crate) fn fold_identifier(id: &str) -> String {
    let mut spaced = String::with_capacity(id.len() + 4);
    let mut previous = ' ';
    for c in id.chars() {
        if previous.is_lowercase() && (c.is_uppercase() || c.is_ascii_digit()) {
            spaced.push(' ');
        }
        spaced.push(c);
        previous = c;
    }
    fold(&spaced)
}

/// Capitals and OCR often lose their accents.
pub(crate) fn without_accents(text: &str) -> String {
    text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_fold_together() {
        for (text, folded) in [
            ("ＰＡＹ  Now!", "pay now"),
            ("P\u{200b}a\u{ad}y", "pay"),
            ("SİL", "sil"),
            ("SATIN AL", "satin al"),
            ("Abschließen", "abschliessen"),
            ("删除(3)", "删 除"),
            ("Order ١٠٤٣٢", "order #"),
            ("إِرْسَال", "ارسال"),
        ] {
            assert_eq!(fold(text), folded);
        }
        assert_eq!(fold_identifier("btnSend2"), "btn send");
    }
}
