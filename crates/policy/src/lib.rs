//! What an agent may do and see. No I/O.
//!
//! A [`Policy`] is the person's [`Config`] and [`Rules`]. [`Policy::judge`] decides on a [`Step`]
//! before it is taken, and [`Policy::redact`] prepares a screen before anyone else gets it.

// A new step, key or kind must not be allowed by omission.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

mod amounts;
mod apps;
mod bills;
mod calling;
mod classify;
mod code_shapes;
mod codes;
mod composing;
mod concluding;
mod credentials;
mod dialog;
pub mod edit;
mod effects;
mod entries;
mod forms;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod glyphs;
mod hidden;
mod judge;
mod labels;
mod layout;
mod leads;
mod meaning;
mod mending;
mod money;
mod names;
mod offers;
mod outcome;
mod paying;
mod policy;
mod presuming;
mod prominence;
mod reasons;
mod records;
mod redact;
mod retrace;
mod rules;
mod scene;
pub mod score;
mod secrets;
mod sites;
mod step;
mod stores;
mod switches;
mod text;
mod titles;
mod touch;
mod verbs;
mod words;

pub use classify::{Classification, Fingerprint, Target};
pub use credentials::keypad;
pub use hidden::needs_notifications;
pub use judge::{Ask, Cause, Denial, Verdict};
pub use names::{Action, Category, Kind};
pub use outcome::{Outcome, Stir};
pub use phonegate_config::file::{FileError, MAX_FILE_BYTES, parse as parse_toml};
pub use phonegate_config::{
    Agent, ApprovalPage, Approvals, CONNECTIONS, Config, DriverSwitch, History, Notify, PhoneConfig, Preset, Scope,
};
pub use policy::{Block, Context, Notification, Policy};
pub use reasons::{WhyAsk, WhyDeny};
pub use redact::{HiddenApp, Redacted};
pub use retrace::{Retrace, SettingsFile};
pub use rules::{Blocked, Grant, Rule, Rules};
pub use secrets::{RequiredInputs, Secrets};
pub use sites::{Tabs, is_site, is_unknown_site};
pub use step::{Key, Step};
pub use words::{Words, WordsError};
