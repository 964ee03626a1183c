//! What an agent may do and see. No I/O.
//!
//! A [`Policy`] is the person's [`Config`] and [`Rules`]. [`Policy::judge`] decides on a [`Step`]
//! before it is taken, and [`Policy::redact`] prepares a screen before anyone else gets it.

mod amounts;
mod apps;
mod classify;
mod codes;
mod config;
mod credentials;
pub mod edit;
mod file;
#[doc(hidden)]
pub mod fuzz;
mod hidden;
mod judge;
mod labels;
mod names;
mod policy;
mod redact;
mod rules;
mod step;
mod text;
mod touch;
mod words;

pub use classify::{Classification, Fingerprint, Target};
pub use config::{Agent, Android, Approvals, CONNECTIONS, Config, History, Iphone, Phone};
pub use credentials::keypad;
pub use file::{FileError, MAX_FILE_BYTES, parse as parse_toml};
pub use hidden::needs_notifications;
pub use judge::{Ask, Cause, Denial, Verdict};
pub use names::{Action, Category, Kind, Preset, Scope, UnknownName};
pub use policy::{Block, Context, Grant, Notification, Policy};
pub use redact::{HiddenApp, Redacted};
pub use rules::{Blocked, Rule, Rules};
pub use step::{Key, Step};
pub use words::{Words, WordsError};
