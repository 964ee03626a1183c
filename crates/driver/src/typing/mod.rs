//! Getting text into a field, and knowing that it is there. Every driver's typing ends in these checks.

mod fill;
mod formatting;

pub use fill::{Editor, Field, fill};
pub use formatting::only_formats;
use phonegate_screen::{quoted, shortened};

use crate::Error;

pub const HIDDEN_NOTE: &str = "The field hides its text, so what was typed could not be checked.";
pub const UNREAD_NOTE: &str = "The field is not in the screen's tree, so what was typed could not be checked.";
pub const STAYS_ON_CLIPBOARD: &str =
    "The phone's clipboard could not be put back, and may still hold the text. Copy something else on the phone.";

/// How the text was found in the field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Landed {
    Exactly,
    /// With what the field reads.
    Formatted(String),
    /// The field is empty, and the tree gives this hint as its text.
    ShowsHint(String),
    /// The text equals the field's hint, so the tree gives the field as empty.
    LikeItsHint,
    /// The field left the tree, as its kind does.
    Unread,
}

impl Landed {
    /// `None` when a field that `reads` so holds something other than `wanted`.
    pub fn of(wanted: &str, reads: &str) -> Option<Self> {
        if wanted == reads {
            return Some(Self::Exactly);
        }
        only_formats(wanted, reads).then(|| Self::Formatted(reads.into()))
    }

    /// It may quote the screen.
    pub fn note(&self) -> Option<String> {
        Some(match self {
            Self::Exactly => return None,
            Self::Formatted(reads) => format!("The field formatted the text, and reads {}.", quote(reads)),
            Self::ShowsHint(hint) => format!("The field is empty, and shows its hint {}.", quote(hint)),
            Self::LikeItsHint => "The field holds the text. That equals its hint, so it is listed as empty.".into(),
            Self::Unread => UNREAD_NOTE.into(),
        })
    }
}

fn quote(reading: &str) -> String {
    quoted(&shortened(reading, 2000))
}

pub fn reads_otherwise(reading: &str) -> Error {
    Error::Uncertain(format!(
        "after typing, the field reads {}, which is not the text given. Nothing was submitted. The app or the \
         keyboard may cut or correct what it takes",
        quote(reading)
    ))
}

pub fn partly_typed(cause: impl std::fmt::Display) -> Error {
    Error::Uncertain(format!("the field may hold some or all of the text, and nothing was submitted: {cause}"))
}

pub fn password_focused() -> Error {
    Error::InvalidArgument("the focus is on a password field, so nothing was typed. Hand off".into())
}

pub fn focus_moved_on() -> Error {
    Error::Uncertain(
        "the text was typed, but the field no longer has the focus, so Enter was not pressed. Read the screen".into(),
    )
}

pub fn enter_in_doubt(cause: Error) -> Error {
    Error::Uncertain(format!("the text was typed, but Enter may not have been: {cause}"))
}
