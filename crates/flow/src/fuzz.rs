//! Feeds arbitrary bytes to the readers of flow files and their templates.

use crate::template::with_any_numbers;
use crate::{Flow, Values};

type Target = (&'static str, fn(&[u8]));

pub const TARGETS: &[Target] = &[("flow", file)];

fn file(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let none = Values::default();
    for line in text.lines().take(4) {
        assert_eq!(none.fill(line), line);
        none.pattern(&with_any_numbers(line)).matches(line);
    }
    let flow = match Flow::parse(&text) {
        Ok(flow) => flow,
        Err(error) => return assert!(error.line.is_none_or(|line| (1..=text.split('\n').count()).contains(&line))),
    };
    assert_eq!(Flow::parse(&flow.to_string()).as_ref(), Ok(&flow));
    let values = flow.values(&flow.required().map(|name| (name.into(), "{x} 1".into())).collect());
    let values = values.expect("every required input is given");
    for step in &flow.steps {
        assert!(!step.summary().is_empty());
        step.uses_secret(&values);
        step.text.iter().for_each(|text| drop(values.fill(text)));
    }
}
