//! The user-only socket, by which commands and `phonegate mcp` reach the gateway: one JSON message a line.
//!
//! Nothing that can be asked here answers a card, trusts a phone, starts an emulator or widens what an agent may do.

mod address;
mod client;
mod server;

use phonegate_driver::{Stage, Way};
use phonegate_gateway::person::PhoneView;
use phonegate_mcp::ToolCall;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use address::Listener;
pub use client::{Client, Lost, Unsent};
pub use server::serve;

/// Room for the largest request, and for a result with the largest tree.
const MAX_LINE_BYTES: usize = 96 << 20;

/// A pairing's progress is a place in this list.
pub const STAGES: [Stage; 4] = [Stage::Searching, Stage::Blocked, Stage::Pairing, Stage::Connecting];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// Gives a `ToolResult`. Its task belongs to this connection.
    AgentCall(ToolCall),
    /// Gives a `ToolResult`. Its task outlasts this connection.
    ShellCall(ToolCall),
    /// Takes back the request with the same id, and gives nothing itself.
    Cancel,
    /// Gives a [`Status`].
    Status,
    OpenBrowser,
    EntryLink,
    /// Gives the number of tasks that were ended.
    Stop {
        quit: bool,
    },
    /// Gives a list of `Checkup`.
    Checkups {
        device: Option<String>,
    },
    /// Gives an `Invitation`.
    Invite,
    /// Gives a `PhoneView`, of a phone that is trusted no more than before.
    Pair(Way),
    /// Gives what was done, in words.
    Accept {
        platform: String,
        offer: String,
        device: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub pid: u32,
    /// It lets nobody in.
    pub console: String,
    pub mcp: Option<String>,
    pub phones: Vec<PhoneView>,
    /// How many wait for the person.
    pub cards: usize,
    pub problems: Vec<String>,
    /// How many are alive in its runtime. A leak shows here.
    #[serde(default)]
    pub async_tasks: usize,
}

#[derive(Serialize, Deserialize)]
enum Told {
    Done(Value),
    Refused(String),
    /// Bytes done, and in all.
    Progress(u64, Option<u64>),
}

#[derive(Serialize, Deserialize)]
struct Message<Body> {
    id: u64,
    body: Body,
}
