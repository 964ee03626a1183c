//! Taking a call's arguments one by one. Some clients fill in every argument, so a placeholder counts as none
//! wherever it could have no meaning of its own.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use phonegate_screen::Ref;
use serde_json::{Map, Value};

use super::spellings::{
    ORIGIN, as_flag, as_number, as_object, as_ref, as_spot, as_text, is_empty, is_nothing, is_placeholder, point,
};
use super::strangers::{self, Verdict};
use super::{MAX_TEXT_CHARS, Spot};

type Read<T> = Result<Option<T>, String>;

/// Each argument is taken once.
pub(super) struct Arguments {
    left: Map<String, Value>,
    asked: Vec<(&'static str, bool)>,
    /// Names that nothing here takes, and that a client seems to have added.
    pub ignored: Vec<String>,
}

impl Arguments {
    /// Reads a call or a step with `read`, and then judges what is left over. Also gives the names that it ignored.
    pub fn read<T>(
        given: Map<String, Value>,
        read: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<(T, Vec<String>), String> {
        let mut arguments = Self { left: given, asked: Vec::new(), ignored: Vec::new() };
        let outcome = ["arguments", "args"].into_iter().try_for_each(|name| arguments.flatten(name));
        let outcome = outcome.and_then(|()| read(&mut arguments));
        let Self { left, asked, mut ignored } = arguments;
        // What is missing may be there under another name.
        let outcome = outcome.map_err(|problem| {
            let miss = left.iter().find_map(|(name, value)| strangers::near_miss(name, value, &asked));
            miss.map_or_else(|| problem.clone(), |miss| format!("{miss} {problem}"))
        })?;
        for (name, value) in left {
            match strangers::judge(&name, &value, &asked) {
                Verdict::Blank => {}
                Verdict::Ignored => ignored.push(name),
                Verdict::Refused(problem) => return Err(problem),
            }
        }
        Ok((outcome, ignored))
    }

    /// Errors never repeat the value, which may be a secret.
    fn take<T>(
        &mut self,
        name: &'static str,
        is_absent: fn(&Value) -> bool,
        expected: &str,
        read: impl FnOnce(Value) -> Option<T>,
    ) -> Read<T> {
        let value = self.left.remove(name).filter(|value| !is_absent(value));
        self.asked.push((name, value.is_some()));
        value.map(|value| read(value).ok_or_else(|| format!("`{name}` must be {expected}."))).transpose()
    }

    /// Even as a placeholder, but not as `null`. Ask before it is taken.
    pub fn is_given(&self, name: &str) -> bool {
        self.left.get(name).is_some_and(|value| !value.is_null())
    }

    fn limited_text(&mut self, name: &'static str, is_absent: fn(&Value) -> bool) -> Read<String> {
        match self.take(name, is_absent, "a string", as_text)? {
            Some(text) if text.chars().nth(MAX_TEXT_CHARS).is_some() => {
                Err(format!("`{name}` is longer than the limit of 16,384 characters."))
            }
            text => Ok(text),
        }
    }

    /// Exactly as given, even if empty.
    pub fn text(&mut self, name: &'static str) -> Read<String> {
        self.limited_text(name, |value| !value.is_string() && is_empty(value))
    }

    /// Whoever parses it limits it.
    pub fn file_text(&mut self, name: &'static str) -> Read<String> {
        self.take(name, is_placeholder, "a string", as_text)
    }

    pub fn texts_by_name(&mut self, name: &'static str) -> Result<BTreeMap<String, String>, String> {
        let texts = self.take(name, Value::is_null, "an object of strings", |value| {
            let fields = as_object(value)?.into_iter().filter(|(_, value)| !value.is_null());
            fields.map(|(name, value)| Some((name, as_text(value)?))).collect()
        })?;
        Ok(texts.unwrap_or_default())
    }

    /// Free text, which may well be "0" or "None". Trimmed, and none when empty.
    pub fn words(&mut self, name: &'static str) -> Read<String> {
        Ok(self.limited_text(name, |value| is_empty(value) || *value == false)?.map(|text| text.trim().to_owned()))
    }

    /// An id, or one of a few words. Trimmed.
    pub fn word(&mut self, name: &'static str) -> Read<String> {
        let is_absent = |value: &Value| if value.is_string() { is_nothing(value) } else { is_placeholder(value) };
        Ok(self.limited_text(name, is_absent)?.map(|text| text.trim().to_owned()))
    }

    /// A flag whose absence differs from `false`.
    pub fn optional_flag(&mut self, name: &'static str) -> Read<bool> {
        self.take(name, is_nothing, "true or false", |value| as_flag(&value))
    }

    pub fn flag(&mut self, name: &'static str) -> Result<bool, String> {
        Ok(self.optional_flag(name)?.unwrap_or(false))
    }

    pub fn numbers(&mut self, name: &'static str, most: usize) -> Read<Vec<f64>> {
        self.list(name, most, "numbers", |value| as_number(&value))
    }

    /// 0 is a placeholder where `range` leaves it out.
    pub fn number(&mut self, name: &'static str, range: RangeInclusive<f64>) -> Read<f64> {
        let expected = format!("a number from {} to {}", range.start(), range.end());
        let is_absent = if range.contains(&0.0) { is_nothing } else { is_placeholder };
        self.take(name, is_absent, &expected, |value| as_number(&value).filter(|number| range.contains(number)))
    }

    pub fn millis(&mut self, name: &'static str, most: u32) -> Read<Duration> {
        Ok(self.number(name, 0.0..=most.into())?.map(|millis| Duration::from_millis(millis as u64)))
    }

    /// Refs start at 1.
    pub fn reference(&mut self, name: &'static str) -> Read<Ref> {
        self.take(name, is_placeholder, "the number in an element's brackets", |value| as_ref(&value))
    }

    /// Whether 0,0 is meant depends on the other arguments.
    pub fn spot(&mut self, name: &'static str) -> Read<Spot> {
        let is_absent = |value: &Value| is_placeholder(value) && as_spot(value) != Some(ORIGIN);
        self.take(name, is_absent, "[x, y]", |value| as_spot(&value))
    }

    /// `ref`, or `x` and `y`.
    pub fn ref_or_point(&mut self) -> Read<Spot> {
        let filled_in = self.is_given("ref");
        let mut coordinate = |name| self.take(name, is_nothing, "a number", |value| as_number(&value));
        match (coordinate("x")?, coordinate("y")?, self.reference("ref")?) {
            (None | Some(0.0), None | Some(0.0), Some(reference)) => Ok(Some(Spot::Ref(reference))),
            (None, None, None) => Ok(None),
            // All three are placeholders, and none says where.
            (None | Some(0.0), None | Some(0.0), None) if filled_in => Ok(None),
            (Some(x), Some(y), None) => Ok(Some(point(x, y))),
            (_, _, Some(_)) => Err("Give `ref`, or `x` and `y`, but not both.".into()),
            _ => Err("`x` and `y` go together.".into()),
        }
    }

    pub fn list<T>(
        &mut self,
        name: &'static str,
        most: usize,
        each: &str,
        read: impl Fn(Value) -> Option<T>,
    ) -> Read<Vec<T>> {
        let expected = format!("a list of {each}");
        let is_absent = |value: &Value| is_nothing(value) || !value.is_array() && is_placeholder(value);
        let items: Option<Vec<Value>> = self.take(name, is_absent, &expected, |value| match value {
            Value::Array(items) => Some(items),
            Value::String(json) => serde_json::from_str(&json).ok(),
            _ => None,
        })?;
        let Some(items) = items else { return Ok(None) };
        if items.len() > most {
            return Err(format!("`{name}` has {} entries, and the limit is {most}.", items.len()));
        }
        let items: Option<Vec<T>> = items.into_iter().map(read).collect();
        items.map(Some).ok_or_else(|| format!("`{name}` must be {expected}."))
    }

    pub fn word_list(&mut self, name: &'static str) -> Read<Vec<String>> {
        let words = self.list(name, 100, "strings", |value| Some(value.as_str()?.trim().to_owned()))?;
        Ok(words.map(|words| words.into_iter().filter(|word| !word.is_empty()).collect()))
    }

    pub fn spots(&mut self, name: &'static str) -> Read<Vec<Spot>> {
        if self.left.get(name).is_some_and(is_placeholder) {
            self.left.remove(name);
        }
        self.list(name, 10, "[x, y] points", |value| as_spot(&value))
    }

    /// A name that can only mean a file directly inside a folder, on every system.
    pub fn file_name(&mut self, name: &'static str) -> Read<String> {
        let expected = "a file name of up to 100 letters, digits, spaces, dots, dashes and underscores, with no folder";
        let is_absent = |value: &Value| is_nothing(value) || !value.is_string() && is_placeholder(value);
        let file = self.take(name, is_absent, expected, |value| match value {
            Value::String(file) if !["true", "false"].contains(&file.to_lowercase().as_str()) => {
                let plain = file.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '.' | '-' | '_'));
                (plain && file.len() <= 100 && !file.starts_with('.') && !file.contains("..")).then_some(file)
            }
            flag => Some(if as_flag(&flag)? { "screenshot".to_owned() } else { String::new() }),
        })?;
        Ok(file.filter(|file| !file.is_empty()))
    }

    /// Lifts the fields of a nested object, such as a step's `arguments`, to the top.
    fn flatten(&mut self, name: &'static str) -> Result<(), String> {
        for (name, value) in self.take(name, Value::is_null, "an object", as_object)?.unwrap_or_default() {
            if !is_placeholder(&value) || self.left.get(&name).is_none_or(is_placeholder) {
                self.left.insert(name, value);
            }
        }
        Ok(())
    }
}
