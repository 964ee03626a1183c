//! Reading arguments as models really write them: `"12"` for 12, `null` for none, JSON in a string.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use phonegate_screen::{Point, Ref, quoted, shortened};
use serde_json::{Map, Value};

use super::{MAX_TEXT_CHARS, Spot};

type Read<T> = Result<Option<T>, String>;

/// Each argument is taken once, and any that is left over is an error.
pub(super) struct Arguments(Map<String, Value>);

fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn as_ref(value: &Value) -> Option<Ref> {
    let number = as_number(value).or_else(|| value.as_str()?.trim().trim_matches(['[', ']']).parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(Ref(number as u64))
}

fn point(x: f64, y: f64) -> Spot {
    Spot::Point(Point::new(x.round() as i32, y.round() as i32))
}

fn as_spot(value: &Value) -> Option<Spot> {
    match value {
        Value::Array(pair) if pair.len() == 2 => Some(point(as_number(&pair[0])?, as_number(&pair[1])?)),
        Value::Object(fields) if fields.contains_key("ref") => as_ref(&fields["ref"]).map(Spot::Ref),
        Value::Object(fields) => Some(point(as_number(fields.get("x")?)?, as_number(fields.get("y")?)?)),
        Value::String(text) if text.contains(',') => {
            let (x, y) = text.trim_matches(['@', '[', ']', ' ']).split_once(',')?;
            Some(point(as_number(&x.into())?, as_number(&y.into())?))
        }
        other => as_ref(other).map(Spot::Ref),
    }
}

impl Arguments {
    pub fn new(arguments: Map<String, Value>) -> Self {
        Self(arguments)
    }

    /// Errors never repeat the value, which may be a secret.
    fn take<T>(&mut self, name: &str, expected: &str, read: impl FnOnce(Value) -> Option<T>) -> Read<T> {
        match self.0.remove(name) {
            None | Some(Value::Null) => Ok(None),
            Some(value) => read(value).map(Some).ok_or_else(|| format!("`{name}` must be {expected}.")),
        }
    }

    /// Exactly as given.
    pub fn text(&mut self, name: &str) -> Read<String> {
        match self.file_text(name)? {
            Some(text) if text.chars().nth(MAX_TEXT_CHARS).is_some() => {
                Err(format!("`{name}` is longer than the limit of 16,384 characters."))
            }
            text => Ok(text),
        }
    }

    /// Whoever parses it limits it.
    pub fn file_text(&mut self, name: &str) -> Read<String> {
        self.take(name, "a string", as_text)
    }

    pub fn texts_by_name(&mut self, name: &str) -> Result<BTreeMap<String, String>, String> {
        let texts = self.take(name, "an object of strings", |value| {
            let fields: Map<String, Value> = match value {
                Value::String(json) => serde_json::from_str(&json).ok()?,
                other => serde_json::from_value(other).ok()?,
            };
            fields.into_iter().map(|(name, value)| Some((name, as_text(value)?))).collect()
        })?;
        Ok(texts.unwrap_or_default())
    }

    /// Trimmed, and none when empty.
    pub fn words(&mut self, name: &str) -> Read<String> {
        Ok(self.text(name)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    /// A flag whose absence differs from `false`.
    pub fn optional_flag(&mut self, name: &str) -> Read<bool> {
        self.take(name, "true or false", |value| value.as_bool().or_else(|| value.as_str()?.parse().ok()))
    }

    pub fn flag(&mut self, name: &str) -> Result<bool, String> {
        Ok(self.optional_flag(name)?.unwrap_or(false))
    }

    pub fn numbers(&mut self, name: &str, most: usize) -> Read<Vec<f64>> {
        self.list(name, most, "numbers", |value| as_number(&value))
    }

    pub fn number(&mut self, name: &str, range: RangeInclusive<f64>) -> Read<f64> {
        let expected = format!("a number from {} to {}", range.start(), range.end());
        self.take(name, &expected, |value| as_number(&value).filter(|number| range.contains(number)))
    }

    pub fn millis(&mut self, name: &str, most: u32) -> Read<Duration> {
        Ok(self.number(name, 0.0..=most.into())?.map(|millis| Duration::from_millis(millis as u64)))
    }

    pub fn reference(&mut self, name: &str) -> Read<Ref> {
        self.take(name, "the number in an element's brackets", |value| as_ref(&value))
    }

    pub fn spot(&mut self, name: &str) -> Read<Spot> {
        self.take(name, "[x, y]", |value| as_spot(&value))
    }

    /// `ref`, or `x` and `y`.
    pub fn ref_or_point(&mut self) -> Read<Spot> {
        let mut coordinate = |name| self.take(name, "a number", |value| as_number(&value));
        match (coordinate("x")?, coordinate("y")?, self.reference("ref")?) {
            (None, None, reference) => Ok(reference.map(Spot::Ref)),
            (Some(x), Some(y), None) => Ok(Some(point(x, y))),
            (_, _, Some(_)) => Err("Give `ref`, or `x` and `y`, but not both.".into()),
            _ => Err("`x` and `y` go together.".into()),
        }
    }

    pub fn list<T>(&mut self, name: &str, most: usize, each: &str, read: impl Fn(Value) -> Option<T>) -> Read<Vec<T>> {
        let expected = format!("a list of {each}");
        let items: Option<Vec<Value>> = self.take(name, &expected, |value| match value {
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

    pub fn word_list(&mut self, name: &str) -> Read<Vec<String>> {
        self.list(name, 100, "strings", |value| Some(value.as_str()?.trim().to_owned()))
    }

    pub fn spots(&mut self, name: &str) -> Read<Vec<Spot>> {
        self.list(name, 10, "[x, y] points", |value| as_spot(&value))
    }

    /// A name that can only mean a file directly inside a folder, on every system.
    pub fn file_name(&mut self, name: &str) -> Read<String> {
        let expected = "a file name of up to 100 letters, digits, spaces, dots, dashes and underscores, with no folder";
        let file = self.take(name, expected, |value| match value {
            Value::Bool(save) => Some(if save { "screenshot".to_owned() } else { String::new() }),
            Value::String(file) => {
                let plain = file.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '.' | '-' | '_'));
                (plain && file.len() <= 100 && !file.starts_with('.') && !file.contains("..")).then_some(file)
            }
            _ => None,
        })?;
        Ok(file.filter(|file| !file.is_empty()))
    }

    /// Lifts the fields of a nested object, such as a step's `arguments`, to the top.
    pub fn flatten(&mut self, name: &str) -> Result<(), String> {
        let nested = self.take(name, "an object", |value| serde_json::from_value::<Map<String, Value>>(value).ok())?;
        self.0.extend(nested.unwrap_or_default());
        Ok(())
    }

    pub fn finish(&self) -> Result<(), String> {
        match self.0.iter().find(|(_, value)| !value.is_null()) {
            Some((name, _)) => Err(format!("This call takes no argument named {}.", quoted(&shortened(name, 60)))),
            None => Ok(()),
        }
    }
}
