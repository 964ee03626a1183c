//! Whether a control's title is a verb, by its form where its meaning is not known.

use phonegate_screen::Element;

use crate::scene::Scene;
use crate::text::fold;
use crate::words::{Class, Classes};

/// How Spanish, Portuguese and French infinitives end.
const ENDINGS: [&str; 6] = ["ar", "er", "ir", "arse", "erse", "irse"];
const NOUN_ENDINGS: [&str; 9] = ["s", "ing", "ed", "ion", "ment", "ity", "ance", "ive", "est"];
const MIN_INFINITIVE_CHARS: usize = 4;

/// "Icon", "trash icon" and `ic_trash` name a picture that stands before the title.
pub(crate) fn names_a_picture(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    text.ends_with("icon") || text == "image" || (text.contains('_') && !text.contains(' '))
}

/// Its first words, without a picture's name before them or a subtitle after, however they are joined.
pub(crate) fn title(control: &Element) -> &str {
    let texts = || control.texts().flat_map(str::lines).flat_map(|line| line.split(", "));
    let worded = || texts().filter(|text| text.contains(char::is_alphabetic));
    worded().find(|text| !names_a_picture(text)).or_else(|| worded().next()).unwrap_or_default().trim()
}

/// Whether it opens with an English plural, participle or abstract noun, or is a code such as "EN".
pub(crate) fn is_noun(title: &str) -> bool {
    let first = title.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    let lower = first.to_ascii_lowercase();
    let has_ending = NOUN_ENDINGS.iter().any(|ending| lower.ends_with(ending)) && !lower.ends_with("ss");
    let is_code = title.len() <= 3 && (lower == title || !title.contains(char::is_lowercase));
    first.is_ascii() && (is_code || (has_ending && first.len() > 4))
}

/// "Updating my details" is a topic. Shorter words, such as Bring, are verbs.
fn opens_with_gerund(title: &str) -> bool {
    title.split(' ').next().is_some_and(|first| first.len() > 5 && first.to_ascii_lowercase().ends_with("ing"))
}

impl Scene<'_> {
    /// English nouns end as infinitives do, so the ending counts only on a page in a language that has them.
    fn opens_with_infinitive(&self, title: &str) -> bool {
        let folded = fold(title);
        let first = folded.trim_start_matches("se ").split(' ').next().unwrap_or_default();
        first.chars().count() >= MIN_INFINITIVE_CHARS
            && ENDINGS.iter().any(|ending| first.ends_with(ending))
            && (!first.ends_with("ier") || first.ends_with("fier") || first.ends_with("lier"))
            && self.lines().iter().filter(|line| line.classes.has(Class::Infinitives)).nth(1).is_some()
    }

    /// Whether the title tells the app to do something. `said` is what its words are known as.
    pub fn is_verb(&self, title: &str, said: Classes) -> bool {
        let is_a_name = said.has(Class::Place) && !title.contains(' ');
        (said.has(Class::Verb) && !opens_with_gerund(title)) || (!is_a_name && self.opens_with_infinitive(title))
    }
}
