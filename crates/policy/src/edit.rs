//! Changing the files as the console does: from text to text, keeping comments and line endings.
//!
//! A text that does not parse is refused, and so is a change whose result would not.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::file::{FileError, without_mark};
use crate::{Agent, Config, Grant, History, Phone, Preset, Rule, Rules};

type Edited = Result<String, FileError>;

pub fn set_preset(config: &str, preset: Preset) -> Edited {
    change(config, Config::parse, |root| {
        set(table(root, "approvals")?, "preset", preset.name());
        Some(())
    })
}

pub fn set_test_apps(config: &str, apps: &[String]) -> Edited {
    change(config, Config::parse, |root| {
        set(table(root, "approvals")?, "test_apps", list(apps));
        Some(())
    })
}

/// Adds the agent, or replaces its scope and apps.
pub fn set_agent(config: &str, name: &str, agent: &Agent) -> Edited {
    change(config, Config::parse, |root| {
        let entry = inner_table(root, "agents", name)?;
        set(entry, "scope", agent.scope.name());
        set_or_remove(entry, "apps", (!agent.apps.is_empty()).then(|| list(&agent.apps)));
        Some(())
    })
}

pub fn remove_agent(config: &str, name: &str) -> Edited {
    change(config, Config::parse, |root| {
        if let Some(agents) = root.get_mut("agents").and_then(Item::as_table_like_mut) {
            agents.remove(name);
        }
        Some(())
    })
}

pub fn set_history(config: &str, history: &History) -> Edited {
    change(config, Config::parse, |root| {
        let entry = table(root, "history")?;
        set(entry, "keep_days", i64::try_from(history.keep_days).unwrap_or(i64::MAX));
        set(entry, "max_megabytes", i64::try_from(history.max_megabytes).unwrap_or(i64::MAX));
        set(entry, "record", history.record);
        Some(())
    })
}

pub fn set_phone(config: &str, id: &str, phone: &Phone) -> Edited {
    change(config, Config::parse, |root| {
        let entry = inner_table(root, "phones", id)?;
        set_or_remove(entry, "name", phone.name.as_deref());
        set_or_remove(entry, "paused", phone.paused.then_some(true));
        set_or_remove(entry, "removed", phone.removed.then_some(true));
        set_or_remove(entry, "background", phone.background.then_some(true));
        set_or_remove(entry, "connection", phone.connection.as_deref());
        Some(())
    })
}

pub fn set_iphone_wifi(config: &str, wifi: bool) -> Edited {
    change(config, Config::parse, |root| {
        set(table(root, "iphone")?, "wifi", wifi);
        Some(())
    })
}

pub fn add_rule(rules: &str, rule: &Rule) -> Edited {
    if Rules::parse(rules)?.rules.contains(rule) {
        return Ok(rules.to_owned());
    }
    let mut entry = InlineTable::new();
    entry.insert("action", rule.action.name().into());
    let conditions = [
        ("apps", list(&rule.apps)),
        ("categories", list(&rule.categories)),
        ("kinds", list(&rule.kinds)),
        ("words", list(&rule.words)),
    ];
    for (key, values) in conditions.into_iter().filter(|(_, values)| !values.is_empty()) {
        entry.insert(key, values.into());
    }
    change(rules, Rules::parse, |root| push(root, "rule", entry))
}

/// Takes the rule and not its place, which may have changed since the file was shown.
pub fn remove_rule(rules: &str, rule: &Rule) -> Edited {
    let keep: Vec<bool> = Rules::parse(rules)?.rules.iter().map(|known| known != rule).collect();
    change(rules, Rules::parse, |root| {
        retain(root, "rule", &keep);
        Some(())
    })
}

pub fn add_always_allow(rules: &str, grant: &Grant) -> Edited {
    if Rules::parse(rules)?.always_allow.contains(grant) {
        return Ok(rules.to_owned());
    }
    let mut entry = InlineTable::new();
    entry.insert("app", grant.app.as_str().into());
    entry.insert("kind", grant.kind.name().into());
    change(rules, Rules::parse, |root| push(root, "always_allow", entry))
}

pub fn remove_always_allow(rules: &str, grant: &Grant) -> Edited {
    let keep: Vec<bool> = Rules::parse(rules)?.always_allow.iter().map(|known| known != grant).collect();
    change(rules, Rules::parse, |root| {
        retain(root, "always_allow", &keep);
        Some(())
    })
}

/// Blocks an app (`Some(true)`), takes it off the list (`Some(false)`), or leaves it to the bundled list.
pub fn set_blocked(rules: &str, app: &str, blocked: Option<bool>) -> Edited {
    change(rules, Rules::parse, |root| {
        let entry = table(root, "blocked")?;
        for (key, wanted) in [("add", blocked == Some(true)), ("remove", blocked == Some(false))] {
            let mut apps = match entry.get(key).and_then(Item::as_value) {
                Some(Value::Array(apps)) => apps.clone(),
                Some(one) => list(&[one.as_str()?]),
                None if wanted => Array::new(),
                None => continue,
            };
            apps.retain(|known| !known.as_str().is_some_and(|known| known.trim().eq_ignore_ascii_case(app)));
            if wanted {
                apps.push(app);
            }
            set(entry, key, apps);
        }
        Some(())
    })
}

fn change<T>(
    text: &str,
    parse: fn(&str) -> Result<T, FileError>,
    edit: impl FnOnce(&mut Table) -> Option<()>,
) -> Edited {
    parse(text)?;
    let body = without_mark(text);
    let mut document = body.parse::<DocumentMut>().map_err(|error| FileError::new(error.message()))?;
    // A file of comments alone keeps them at its top.
    let heading =
        if document.is_empty() && !body.trim().is_empty() { format!("{}\n\n", body.trim_end()) } else { String::new() };
    if document.is_empty() {
        document = DocumentMut::new();
    }
    edit(document.as_table_mut()).ok_or_else(|| FileError::new("the file's layout is unusual; edit it by hand"))?;
    let mut edited = format!("{heading}{document}");
    if text.contains("\r\n") {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if body.len() < text.len() {
        edited.insert(0, '\u{feff}');
    }
    parse(&edited).map_err(|error| FileError::new(error.message))?;
    Ok(edited)
}

fn list<T: ToString>(items: &[T]) -> Array {
    items.iter().map(ToString::to_string).collect()
}

fn table<'a>(root: &'a mut Table, key: &str) -> Option<&'a mut dyn TableLike> {
    root.entry(key).or_insert_with(toml_edit::table).as_table_like_mut()
}

/// `[outer.key]`, with no empty `[outer]` above it.
fn inner_table<'a>(root: &'a mut Table, outer: &str, key: &str) -> Option<&'a mut dyn TableLike> {
    let parent = root.entry(outer).or_insert_with(|| {
        let mut parent = Table::new();
        parent.set_implicit(true);
        Item::Table(parent)
    });
    let empty = if parent.is_inline_table() { toml_edit::value(InlineTable::new()) } else { toml_edit::table() };
    parent.as_table_like_mut()?.entry(key).or_insert(empty).as_table_like_mut()
}

/// Keeps the comment that follows the old value.
fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value: Value = value.into();
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        table.insert(key, Item::Value(value));
    }
}

fn set_or_remove(table: &mut dyn TableLike, key: &str, value: Option<impl Into<Value>>) {
    match value {
        Some(value) => set(table, key, value),
        None => drop(table.remove(key)),
    }
}

fn push(root: &mut Table, key: &str, entry: InlineTable) -> Option<()> {
    match root.entry(key).or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(tables) => tables.push(entry.into_table()),
        other @ (Item::None | Item::Value(_) | Item::Table(_)) => other.as_array_mut()?.push(entry),
    }
    Some(())
}

fn retain(root: &mut Table, key: &str, keep: &[bool]) {
    let mut flags = keep.iter().copied();
    match root.get_mut(key) {
        Some(Item::ArrayOfTables(tables)) => tables.retain(|_| flags.next().unwrap_or(true)),
        Some(Item::Value(Value::Array(values))) => values.retain(|_| flags.next().unwrap_or(true)),
        _ => {}
    }
}
