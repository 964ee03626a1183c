//! Text in which `{name}` stands for an input, and `{number}` for any number.

use std::collections::BTreeMap;

use phonegate_screen::is_invisible;
use unicode_normalization::UnicodeNormalization;

pub(crate) const NUMBER: &str = "number";

/// The inputs of one run. It has no `Debug`, since they may be secrets.
#[derive(Clone, Default)]
pub struct Values {
    pub(crate) by_name: BTreeMap<String, String>,
    /// The names of those that have no default.
    pub(crate) secrets: Vec<String>,
}

pub(crate) fn is_name(name: &str) -> bool {
    (1..=40).contains(&name.len()) && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// Each stretch of plain text, with the name in braces that follows it.
pub(crate) fn pieces(mut template: &str) -> Vec<(&str, Option<&str>)> {
    let mut pieces = Vec::new();
    let name_at = |text: &str, at: usize| {
        let length = text[at + 1..].bytes().take(41).position(|byte| byte == b'}')?;
        is_name(&text[at + 1..][..length]).then_some((at, length))
    };
    while let Some((at, length)) = template.match_indices('{').find_map(|(at, _)| name_at(template, at)) {
        pieces.push((&template[..at], Some(&template[at + 1..][..length])));
        template = &template[at + length + 2..];
    }
    pieces.push((template, None));
    pieces
}

/// Without regard to case, spacing, typography and Unicode's several ways to write one text.
pub fn folded(text: &str) -> String {
    let typed = |c: char| match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | 'ʻ' | '′' | '´' | '`' | '‹' | '›' => '\'',
        '“' | '”' | '„' | '‟' | '″' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '⋯' => '…',
        c => c,
    };
    let plain: String = text.chars().filter(|&c| !is_invisible(c)).map(typed).nfkc().collect();
    // Lower case has two sigmas, and gives a dotted capital I a second dot.
    let lower = plain.to_lowercase().replace('ς', "σ").replace("i\u{307}", "i").replace('ß', "ss");
    let spaced = lower.split_whitespace().collect::<Vec<_>>().join(" ");
    // French has a space inside its quotes, and German points them the other way.
    let is_french = spaced.find('«').is_some_and(|opening| spaced.find('»').is_none_or(|closing| opening < closing));
    let tight = if is_french { spaced.replace("« ", "«").replace(" »", "»") } else { spaced };
    tight.replace(['«', '»'], "\"")
}

/// What follows the number that `text` starts with, such as `1,280.50` or `12:30`.
fn past_number(text: &str) -> Option<&str> {
    let run = text.len() - text.trim_start_matches(|c: char| c.is_numeric() || ".,:".contains(c)).len();
    let number = text[..run].trim_end_matches(['.', ',', ':']);
    text.starts_with(char::is_numeric).then(|| &text[number.len()..])
}

pub(crate) fn with_any_numbers(mut text: &str) -> String {
    let mut template = String::new();
    while let Some(at) = text.find(char::is_numeric) {
        template.extend([&text[..at], "{", NUMBER, "}"]);
        text = past_number(&text[at..]).unwrap_or_default();
    }
    template + text
}

/// A template with its inputs filled in: the folded stretches between its numbers.
pub(crate) struct Pattern(Vec<String>);

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let text = folded(text);
        let mut rest = Some(text.as_str());
        for (index, stretch) in self.0.iter().enumerate() {
            rest = if index == 0 { rest } else { rest.and_then(past_number) };
            rest = rest.and_then(|rest| rest.strip_prefix(stretch.as_str()));
        }
        rest == Some("")
    }
}

impl Values {
    /// Braces around anything but an input's name stay as they are.
    pub fn fill(&self, template: &str) -> String {
        let filled = |(text, name): (&str, Option<&str>)| match name.map(|name| (name, self.by_name.get(name))) {
            Some((_, Some(value))) => format!("{text}{value}"),
            Some((name, None)) => format!("{text}{{{name}}}"),
            None => text.into(),
        };
        pieces(template).into_iter().map(filled).collect()
    }

    /// Whether it is at most `limit` characters once filled. One that is far longer is never built.
    pub fn fits(&self, template: &str, limit: usize) -> bool {
        let length = |(text, name): (&str, Option<&str>)| {
            text.len() + name.and_then(|name| self.by_name.get(name)).map_or(0, String::len)
        };
        let bytes = pieces(template).into_iter().map(length).fold(0, usize::saturating_add);
        bytes / 4 <= limit && self.fill(template).chars().count() <= limit
    }

    /// The inputs that have no default, with their names.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.secrets.iter().filter_map(|name| Some((name.as_str(), self.by_name.get(name)?.as_str())))
    }

    pub fn has_secret(&self, template: &str) -> bool {
        pieces(template).into_iter().any(|(_, name)| self.secrets.iter().any(|secret| Some(&**secret) == name))
    }

    pub(crate) fn pattern(&self, template: &str) -> Pattern {
        Pattern(folded(&self.fill(template)).split(&format!("{{{NUMBER}}}")).map(Into::into).collect())
    }
}
