//! What an agent gets back: a status, lines of text, and what to do next.

use std::fmt;
use std::sync::Arc;

use phonegate_driver::{Error, Picture};

use crate::sight::Sight;

/// What a model can afford to read at once, and what clients pass on whole.
pub(crate) const MAX_RESULT_BYTES: usize = 40_000;
const LEFT_OUT: &str = "cut: lines are left out here. Ask for less, such as with a `query`, a `ref` or one `device`.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Settled,
    Uncertain,
    ApprovalPending,
    Running,
    ApprovalDenied,
    BlockedByPolicy,
    Stale,
    UserTookOver,
    Paused,
    Stopped,
    DeviceLocked,
    DeviceNeedsSetup,
    NotFound,
    InvalidArgument,
    Unsupported,
    ScopeDenied,
    LeaseHeld,
    DeviceOffline,
    Internal,
}

impl Status {
    /// Its name, and the advice that holds unless the reply has better.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Settled => ("settled", ""),
            Self::Uncertain => ("uncertain", "Look at the screen before you try again, since it may have happened."),
            Self::ApprovalPending => ("approval_pending", "Repeat the same call with this approval_id."),
            Self::Running => ("running", "Repeat the same call with this resume."),
            Self::ApprovalDenied => ("approval_denied", "Do not try this another way; ask the person what they want."),
            Self::BlockedByPolicy => ("blocked_by_policy", "Do not work around this; tell the person."),
            Self::Stale => ("stale", "Nothing was done, so decide again from the screen as it is now."),
            Self::UserTookOver => ("user_took_over", "Call phone_handoff to wait until they hand the phone back."),
            Self::Paused => ("paused", "Ask the person to resume this phone in the console."),
            Self::Stopped => ("stopped", "Do not start again unless the person asks you to."),
            Self::DeviceLocked => ("device_locked", "Call phone_handoff so that the person unlocks it."),
            Self::DeviceNeedsSetup => ("device_needs_setup", "Call phone_handoff so that the person does this step."),
            Self::NotFound => ("error: not_found", "Call phone_observe to see what is there now."),
            Self::InvalidArgument => ("error: invalid_argument", "Correct the call and send it again."),
            Self::Unsupported => ("error: unsupported", "Find another way, or tell the person."),
            Self::ScopeDenied => ("error: scope_denied", "Ask the person to widen your scope in the console."),
            Self::LeaseHeld => ("error: lease_held", "Use another phone, or try again later."),
            Self::DeviceOffline => {
                ("error: device_offline", "Ask the person to check the phone's connection, then try again.")
            }
            Self::Internal => ("error: internal", "Try once more, then ask the person to run `phonegate doctor`."),
        }
    }

    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// The work goes on, and the caller is to come back for it.
    pub(crate) fn is_interim(self) -> bool {
        matches!(self, Self::Running | Self::ApprovalPending)
    }

    pub fn is_error(self) -> bool {
        self.name().starts_with("error")
    }
}

/// It displays as the text block that a model reads.
#[derive(Clone)]
pub struct Reply {
    pub status: Status,
    pub image: Option<Picture>,
    /// Becomes `screen` as the reply is delivered, so that a diff starts from what the agent really got.
    pub(crate) sight: Option<Arc<Sight>>,
    notes: Vec<String>,
    screen: Option<Box<str>>,
    advice: Option<Box<str>>,
}

/// A message may quote a phone or a file, and must not start a line of its own.
fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

impl Reply {
    pub(crate) fn bare(status: Status) -> Self {
        Self { status, image: None, sight: None, notes: Vec::new(), screen: None, advice: None }
    }

    pub fn new(status: Status, message: impl AsRef<str>) -> Self {
        Self::bare(status).note(message)
    }

    pub fn note(mut self, line: impl AsRef<str>) -> Self {
        self.notes.push(one_line(line.as_ref()));
        self
    }

    pub(crate) fn notes(self, lines: impl IntoIterator<Item = String>) -> Self {
        lines.into_iter().fold(self, Self::note)
    }

    /// `text` is a view or a diff, whose lines are already escaped.
    pub(crate) fn screen(mut self, text: String) -> Self {
        self.screen = Some(text.into());
        self
    }

    pub(crate) fn showing(mut self, sight: &Arc<Sight>) -> Self {
        self.sight = Some(sight.clone());
        self
    }

    pub fn advice(mut self, sentence: impl AsRef<str>) -> Self {
        self.advice = Some(one_line(sentence.as_ref()).into());
        self
    }

    /// Its notes and screen go through `reword` as one text, whose lines that must keep.
    pub(crate) fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let told =
            reword(&self.notes.iter().map(String::as_str).chain(self.screen.as_deref()).collect::<Vec<_>>().join("\n"));
        let mut lines = told.splitn(self.notes.len() + 1, '\n');
        self.notes = lines.by_ref().take(self.notes.len()).map(Into::into).collect();
        self.screen = self.screen.and(lines.next().map(Into::into));
        self
    }

    pub(crate) fn advised(&self) -> &str {
        self.advice.as_deref().unwrap_or(self.status.words().1)
    }

    pub(crate) fn messages(&self) -> &[String] {
        &self.notes
    }

    fn lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        let screen = self.screen.as_deref().unwrap_or_default().split('\n');
        let told = self.notes.iter().map(String::as_str).chain(screen).chain([self.advised()]);
        [self.status.name()].into_iter().chain(told).filter(|line| !line.is_empty())
    }

    /// The bytes that are left for a screen.
    pub(crate) fn room(&self) -> usize {
        MAX_RESULT_BYTES.saturating_sub(self.lines().map(|line| line.len() + 1).sum())
    }

    /// Its text in at most `bytes`. Lines go from the middle, since the first and the last say what to do next.
    pub(crate) fn within(&self, bytes: usize) -> String {
        let lines: Vec<&str> = self.lines().collect();
        if lines.iter().map(|line| line.len() + 1).sum::<usize>() <= bytes + 1 {
            return lines.join("\n");
        }
        let fitting = |lines: &mut dyn Iterator<Item = &&str>, mut room: usize| {
            lines.map_while(|line| room.checked_sub(line.len() + 1).map(|left| room = left)).count()
        };
        let room = bytes.saturating_sub(LEFT_OUT.len());
        let first = fitting(&mut lines.iter(), room - room / 8).max(1);
        let last = fitting(&mut lines[first..].iter().rev(), room / 8);
        [&lines[..first], &[LEFT_OUT], &lines[lines.len() - last..]].concat().join("\n")
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.within(MAX_RESULT_BYTES))
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.status, f)
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::NeedsSetup(step) => {
                return Self::new(Status::DeviceNeedsSetup, format!("setup: {}", step.id)).note(error.to_string());
            }
            Error::Offline(_) => Status::DeviceOffline,
            Error::Locked => Status::DeviceLocked,
            Error::NotFound(_) => Status::NotFound,
            Error::InvalidArgument(_) => Status::InvalidArgument,
            Error::Unsupported(_) => Status::Unsupported,
            Error::Uncertain(_) => Status::Uncertain,
            Error::Cancelled => Status::Stopped,
            Error::Failed(_) => Status::Internal,
        };
        Self::new(status, error.to_string())
    }
}

impl From<phonegate_history::Error> for Reply {
    fn from(error: phonegate_history::Error) -> Self {
        Self::new(Status::Internal, format!("Nothing was done, because it could not be recorded: {error}"))
            .advice("Pass this on to the person.")
    }
}
