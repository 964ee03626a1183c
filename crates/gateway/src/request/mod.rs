//! What an agent can ask for, read from a tool's name and arguments.

mod arguments;
mod errands;
mod series;
mod spellings;
mod steps;
mod strangers;
#[cfg(test)]
mod tests;

use std::time::Duration;

use phonegate_driver::{Adjustment, FolderPath, Key};
use phonegate_policy::CONNECTIONS;
use phonegate_screen::{Point, Ref};
use serde_json::{Map, Value};

use crate::{Reply, Status};
use arguments::Arguments;
pub(crate) use phonegate_flow::Direction;
pub(crate) use series::{ReadList, Replay};
pub use spellings::as_object;
pub(crate) use steps::{DRAG, HOLD, SWIPE};

pub const MAX_REQUEST_BYTES: usize = 4 << 20;
pub const MAX_TEXT_CHARS: usize = 16_384;
pub const MAX_BATCH_STEPS: usize = 50;
const MOST_NAMES_NOTED: usize = 5;
const OUTCOMES: [&str; 3] = ["done", "failed", "cancelled"];

/// A checked tool call.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub(crate) command: Command,
    pub(crate) device: Option<String>,
    /// The phones of a flow that runs on several at once.
    pub(crate) devices: Vec<String>,
    /// The `approval_id` or `resume` of a call that is being repeated.
    pub(crate) ticket: Option<String>,
    /// The arguments that its client seems to have added.
    pub(crate) ignored: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Command {
    Devices,
    Connect(Connect),
    Release { outcome: Option<String>, summary: Option<String>, export: bool },
    Observe(Observe),
    Apps { query: Option<String> },
    Files,
    Step(Step),
    Batch(Vec<Step>),
    ReadList(ReadList),
    Flows,
    Replay(Replay),
    Handoff { reason: String },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Connect {
    pub task: String,
    pub apps: Option<Vec<String>>,
    pub read_only: bool,
    /// `None` leaves it to the person's choice for the phone.
    pub background: Option<bool>,
    pub route: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Observe {
    pub reference: Option<Ref>,
    pub screenshot: bool,
    pub ocr: bool,
    pub positions: bool,
    /// The lines that come before `from_line`.
    pub skipped: usize,
    pub wait: Duration,
    pub save: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub intent: Option<String>,
    pub quiet: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum StepKind {
    Act(Act),
    WaitFor { text: String, gone: bool, timeout: Duration },
}

/// An element, or a point in the agent's space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Spot {
    Ref(Ref),
    Point(Point),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Act {
    Tap { at: Spot, long_press: bool },
    Type { text: String, field: Option<Ref>, append: bool, submit: bool },
    Scroll { direction: Direction, within: Option<Ref>, duration: Duration },
    Swipe { from: Spot, to: Spot, duration: Duration },
    Drag { from: Spot, via: Vec<Spot>, to: Spot, hold: Duration, duration: Duration },
    Pinch { at: Option<Spot>, scale: f64, rotation: f64 },
    Key(Key),
    Errand(Errand),
}

/// An act that names no place on the screen. Apps are named as the agent wrote them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Errand {
    /// An app or a link.
    Launch(String),
    Install(FolderPath),
    Uninstall(String),
    Stop(String),
    Logs(String),
    Push(FolderPath),
    Pull(FolderPath),
    Adjust(Adjustment),
}

impl Act {
    pub fn tool(&self) -> &'static str {
        match self {
            Self::Tap { .. } => "phone_tap",
            Self::Type { .. } => "phone_type",
            Self::Scroll { .. } | Self::Swipe { .. } => "phone_swipe",
            Self::Drag { .. } => "phone_drag",
            Self::Pinch { .. } => "phone_pinch",
            Self::Key(_) => "phone_key",
            Self::Errand(Errand::Launch(_)) => "phone_launch",
            Self::Errand(Errand::Push(_) | Errand::Pull(_)) => "phone_files",
            Self::Errand(Errand::Adjust(_)) => "phone_device",
            Self::Errand(_) => "phone_app",
        }
    }

    /// Whether it names a place by coordinates, which mean nothing once the screen has turned.
    pub fn uses_points(&self) -> bool {
        let is_point = |spot: &Spot| matches!(spot, Spot::Point(_));
        match self {
            Self::Tap { at, .. } | Self::Pinch { at: Some(at), .. } => is_point(at),
            Self::Swipe { from, to, .. } => is_point(from) || is_point(to),
            Self::Drag { from, via, to, .. } => via.iter().chain([from, to]).any(is_point),
            _ => false,
        }
    }
}

impl Request {
    /// The error is the `invalid_argument` reply, naming the argument and what it takes.
    pub fn parse(tool: &str, arguments: Map<String, Value>) -> Result<Self, Reply> {
        let (request, mut ignored) = Arguments::read(arguments, |arguments| Self::read(tool, arguments))
            .map_err(|problem| Reply::new(Status::InvalidArgument, problem))?;
        ignored.sort();
        ignored.dedup();
        Ok(Self { ignored, ..request })
    }

    /// For the reply, so that a model that did mean one of them learns that it had no effect.
    pub(crate) fn note_on_ignored(&self) -> Option<String> {
        let names: Vec<_> = self.ignored.iter().take(MOST_NAMES_NOTED).map(|name| strangers::shown(name)).collect();
        let more = if self.ignored.len() > names.len() { " and more" } else { "" };
        (!names.is_empty()).then(|| format!("ignored: {}{more}, which this call does not take.", names.join(", ")))
    }

    fn read(tool: &str, arguments: &mut Arguments) -> Result<Self, String> {
        let device = arguments.word("device")?;
        let ticket = arguments.word("approval_id")?;
        let ticket = arguments.word("resume")?.or(ticket);
        let (intent, quiet) = steps::intent_and_quiet(arguments)?;
        let errand =
            |errand| Command::Step(Step { kind: StepKind::Act(Act::Errand(errand)), intent: intent.clone(), quiet });
        let command = match tool {
            "phone_devices" => Command::Devices,
            "phone_connect" => {
                Command::Connect(Connect {
                    task: arguments.words("task")?.ok_or("`task` is missing: say in a sentence what you will do.")?,
                    apps: arguments.word_list("apps")?.filter(|apps| !apps.is_empty()),
                    read_only: arguments.flag("read_only")?,
                    background: arguments.optional_flag("background")?,
                    // Any other word, such as "usb", leaves it to the driver too.
                    route: arguments
                        .word("connection")?
                        .map(|word| word.to_lowercase())
                        .filter(|word| CONNECTIONS[1..].contains(&word.as_str())),
                })
            }
            "phone_release" => Command::Release {
                outcome: match arguments.word("outcome")?.map(|word| word.to_lowercase()) {
                    Some(word) if !OUTCOMES.contains(&word.as_str()) => {
                        return Err("`outcome` must be done, failed or cancelled.".into());
                    }
                    outcome => outcome,
                },
                summary: arguments.words("summary")?,
                export: arguments.flag("export")?,
            },
            "phone_observe" => Command::Observe(Observe {
                reference: arguments.reference("ref")?,
                screenshot: arguments.flag("screenshot")?,
                ocr: arguments.flag("ocr")?,
                positions: arguments.flag("positions")?,
                skipped: (arguments.number("from_line", 0.0..=1e9)?.unwrap_or(0.0) as usize).saturating_sub(1),
                wait: arguments.millis("wait_ms", 30_000)?.unwrap_or_default(),
                save: arguments.file_name("save")?,
            }),
            "phone_apps" => Command::Apps { query: arguments.words("query")? },
            "phone_handoff" => Command::Handoff {
                reason: arguments.words("reason")?.ok_or("`reason` is missing: say what the person should do.")?,
            },
            "phone_files" => match errands::action(arguments)?.as_str() {
                "list" | "" => arguments.words("path").map(|_| Command::Files)?,
                action => errand(errands::transfer(action, arguments)?),
            },
            "phone_app" => errand(errands::app(arguments)?),
            "phone_device" => errand(errands::device(arguments)?),
            "phone_read_list" => Command::ReadList(series::read_list(arguments, intent, quiet)?),
            "phone_flow" => series::flow(arguments)?,
            "phone_batch" => Command::Batch(steps::batch(arguments, intent, quiet)?),
            _ => match steps::kind(tool, arguments)? {
                Some(kind) => Command::Step(Step { kind, intent, quiet }),
                None => return Err(format!("There is no tool named {}.", strangers::shown(tool))),
            },
        };
        let mut devices = if tool == "phone_flow" { arguments.word_list("devices")? } else { None }.unwrap_or_default();
        // A call that is taken up again is one phone's.
        devices.retain(|_| device.is_none() && matches!(command, Command::Replay(_)));
        devices.sort();
        devices.dedup();
        Ok(Self { command, device, devices, ticket, ignored: Vec::new() })
    }
}
