//! Phones, tasks, approvals and the action path. It names no platform.
//!
//! Agents come in through [`Gateway::call`], and the person through the methods in [`person`].

mod apps;
mod blank;
mod caller;
mod calls;
mod camera;
mod cards;
mod clock;
mod connect;
mod consent;
mod cover;
mod darkroom;
mod desk;
mod driver_sync;
mod ending;
pub mod files;
pub mod flows;
mod folder;
#[doc(hidden)]
pub mod fuzz;
mod gateway;
mod handoff;
mod heap;
mod keypad;
mod looking;
mod ocr;
pub mod person;
mod phones;
mod recording;
mod reply;
mod request;
mod scale;
mod settings;
mod sight;
mod snapshot;
mod step;
mod stops;
mod tasks;
mod telling;
mod tokens;
mod upkeep;
pub mod wishes;
mod witness;

pub use caller::Caller;
pub use clock::WallClock;
pub use files::Home;
pub use gateway::{Gateway, Options, ReportWriter};
pub use heap::keep_heap_compact;
pub use reply::{Reply, Status};
pub use request::{MAX_BATCH_STEPS, MAX_REQUEST_BYTES, MAX_TEXT_CHARS, Request, as_object};
pub use tokens::Tokens;
