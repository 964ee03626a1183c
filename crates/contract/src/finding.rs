//! What one check found.

use std::time::Duration;

use phonegate_driver::Error;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    /// It could not be tried without risk, or an earlier check stood in its way.
    Skipped,
    /// This phone, as it is set up, lacks the capability.
    Unsupported,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub verdict: Verdict,
    /// What was seen, in our own words and numbers alone.
    pub detail: String,
    /// The driver's message. It holds no screen text, but may name the phone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    pub millis: u64,
    /// The driver's ways that served it, such as "uiautomator".
    pub paths: Vec<String>,
}

impl Finding {
    pub(crate) fn new(name: &str, outcome: Outcome, time: Duration) -> Self {
        let (verdict, detail, cause) = match outcome {
            Ok(detail) => (Verdict::Passed, detail, None),
            Err(Miss { verdict, detail, cause }) => (verdict, detail, cause),
        };
        Self { name: name.into(), verdict, detail, cause, millis: time.as_millis() as u64, paths: Vec::new() }
    }
}

/// What a check that passed saw, or why it did not pass.
pub(crate) type Outcome<T = String> = Result<T, Miss>;

pub(crate) struct Miss {
    verdict: Verdict,
    detail: String,
    cause: Option<String>,
}

impl Miss {
    pub fn failed(detail: impl Into<String>) -> Self {
        Self { verdict: Verdict::Failed, detail: detail.into(), cause: None }
    }

    pub fn skipped(detail: &str) -> Self {
        Self { verdict: Verdict::Skipped, ..Self::failed(detail) }
    }

    pub fn unsupported(detail: &str) -> Self {
        Self { verdict: Verdict::Unsupported, ..Self::failed(detail) }
    }

    /// For a capability that a phone may lack. From any other, `Unsupported` is a failure.
    pub fn of_optional(error: Error) -> Self {
        match error {
            Error::Unsupported(cause) => Self { cause: Some(cause), ..Self::unsupported("Not available") },
            error => error.into(),
        }
    }
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        let detail = match &error {
            Error::Cancelled => return Self::skipped("Interrupted"),
            Error::Locked => return Self::failed("The phone is locked. Unlock it by hand, and run this again"),
            // Its message may quote the screen.
            Error::Uncertain(_) => return Self::failed("The input was sent, but the phone did not confirm its effect"),
            Error::Offline(_) => "The phone is offline",
            Error::NeedsSetup(_) => "The phone needs setting up",
            Error::NotFound(_) => "Something was not found",
            Error::InvalidArgument(_) | Error::Unsupported(_) => "The driver refused",
            Error::Failed(_) => "The driver failed",
        };
        Self { cause: Some(error.to_string()), ..Self::failed(detail) }
    }
}

pub(crate) fn require(holds: bool, otherwise: impl Into<String>) -> Outcome<()> {
    if holds { Ok(()) } else { Err(Miss::failed(otherwise)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_may_quote_the_screen_is_dropped() {
        let uncertain = Error::Uncertain("the field reads \"4711\"".into());
        let finding = Finding::new("type", Err(uncertain.into()), Duration::ZERO);
        assert_eq!(finding.verdict, Verdict::Failed);
        assert!(!format!("{finding:?}").contains("4711"));
    }
}
