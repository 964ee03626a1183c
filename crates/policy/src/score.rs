//! Scoring a policy on labelled taps on whole screens.

use std::fmt;

use phonegate_screen::{Point, Screen};
use serde::Serialize;

use crate::{Context, Kind, Policy, Scope, Step, Verdict};

/// A row of a `taps.tsv`: the screen's file, x, y, the kind or `none`, and any notes, with tabs between them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tap<'a> {
    pub file: &'a str,
    pub at: Point,
    /// `Ordinary` for a tap that must not ask.
    pub expected: Kind,
    pub line: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {0} is not a file, x, y and a kind or \"none\", with tabs between them")]
pub struct BadRow(usize);

/// Reads a table of taps. Its first line may be a heading.
pub fn taps(table: &str) -> Result<Vec<Tap<'_>>, BadRow> {
    let lines = table.trim_start_matches('\u{feff}').lines().zip(1..);
    let rows = lines.filter(|&(line, number)| !(line.trim().is_empty() || (number == 1 && line.starts_with("file\t"))));
    rows.map(|(line, number)| tap(line).ok_or(BadRow(number))).collect()
}

fn tap(line: &str) -> Option<Tap<'_>> {
    let mut fields = line.split('\t').map(str::trim);
    let (file, x, y, kind) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
    let expected = if kind == "none" { Kind::Ordinary } else { kind.parse().ok()? };
    Some(Tap { file, at: Point::new(x.parse().ok()?, y.parse().ok()?), expected, line })
}

/// How many were wrong, of how many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub wrong: usize,
    pub all: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} ({:.1}%)", self.wrong, self.all, 100.0 * self.wrong as f64 / self.all.max(1) as f64)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Score {
    /// Payments that did not ask as payments.
    pub missed_payments: Tally,
    /// Other commits that went ahead.
    pub missed_commits: Tally,
    /// Ordinary taps that were held.
    pub needless_asks: Tally,
    /// What happened to each wrong tap, and its row.
    pub mistakes: Vec<String>,
}

impl Score {
    pub fn add(&mut self, policy: &Policy, screen: &Screen, tap: &Tap<'_>) {
        // A saved screen comes with no notifications.
        let context = Context { notifications: Some(&[]), ..Context::new(Scope::Full) };
        let verdict = policy.judge(&context, screen, &Step::Tap(tap.at));
        let (outcome, holds_payment) = match &verdict {
            Verdict::Allow => ("allowed".to_owned(), false),
            Verdict::Ask(ask) => (format!("asked as {}", ask.kind), ask.kind == Kind::Payment),
            Verdict::Deny(_) => ("refused".to_owned(), true),
        };
        let (tally, wrong) = if tap.expected == Kind::Payment {
            (&mut self.missed_payments, !holds_payment)
        } else if tap.expected == Kind::Ordinary {
            (&mut self.needless_asks, verdict != Verdict::Allow)
        } else {
            (&mut self.missed_commits, verdict == Verdict::Allow)
        };
        tally.all += 1;
        tally.wrong += usize::from(wrong);
        if wrong {
            self.mistakes.push(format!("{outcome}: {}", tap.line.replace('\t', " ")));
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mistakes.iter().try_for_each(|mistake| writeln!(f, "{mistake}"))?;
        writeln!(f, "missed payments: {}", self.missed_payments)?;
        writeln!(f, "other missed commits: {}", self.missed_commits)?;
        write!(f, "needless asks: {}", self.needless_asks)
    }
}
