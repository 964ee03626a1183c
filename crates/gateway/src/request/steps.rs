//! The arguments of the tools that can be steps of a batch.

use std::time::Duration;

use phonegate_driver::Key;

use super::spellings::{ORIGIN, as_object};
use super::{Act, Arguments, Direction, Errand, MAX_BATCH_STEPS, Spot, Step, StepKind};

/// Slow enough that a list flings little, so that no row goes by unseen.
pub(crate) const SWIPE: Duration = Duration::from_millis(500);
/// Longer than Android's and iOS's long press, which is what picks an item up.
pub(crate) const HOLD: Duration = Duration::from_millis(800);
pub(crate) const DRAG: Duration = Duration::from_millis(500);
const WAIT: Duration = Duration::from_secs(10);

pub(super) fn intent_and_quiet(arguments: &mut Arguments) -> Result<(Option<String>, Option<Duration>), String> {
    Ok((arguments.words("intent")?, arguments.millis("settle_ms", 10_000)?))
}

/// `None` for a tool that is not a step.
pub(super) fn kind(tool: &str, arguments: &mut Arguments) -> Result<Option<StepKind>, String> {
    let act = match tool {
        "phone_tap" => Act::Tap {
            at: arguments.ref_or_point()?.ok_or("Say where to tap: `ref`, or `x` and `y`.")?,
            long_press: arguments.flag("long_press")?,
        },
        "phone_type" => Act::Type {
            text: arguments.text("text")?.ok_or("`text` is missing.")?,
            field: arguments.reference("ref")?,
            append: arguments.flag("append")?,
            submit: arguments.flag("submit")?,
        },
        "phone_swipe" => swipe(arguments)?,
        "phone_drag" => drag(arguments)?,
        "phone_pinch" => {
            match (arguments.number("scale", 0.1..=10.0)?, arguments.number("rotation", -360.0..=360.0)?) {
                (None, None | Some(0.0)) => {
                    return Err("Give `scale` (2 zooms in, 0.5 out), `rotation` in degrees, or both.".into());
                }
                (scale, rotation) => Act::Pinch {
                    // Two fingers have no room in the corner, so that is a placeholder.
                    at: arguments.ref_or_point()?.filter(|&at| at != ORIGIN),
                    scale: scale.unwrap_or(1.0),
                    rotation: rotation.unwrap_or(0.0),
                },
            }
        }
        "phone_key" => Act::Key(key(arguments)?),
        "phone_launch" => Act::Errand(Errand::Launch(
            arguments.words("app")?.ok_or("`app` is missing: give its name or id, or a link.")?,
        )),
        "phone_wait_for" => {
            return Ok(Some(StepKind::WaitFor {
                text: arguments.words("text")?.ok_or("`text` is missing: give the words to wait for.")?,
                gone: arguments.flag("gone")?,
                timeout: arguments.millis("timeout_ms", 300_000)?.unwrap_or(WAIT),
            }));
        }
        _ => return Ok(None),
    };
    Ok(Some(StepKind::Act(act)))
}

/// Every movement takes time, so 0 is a placeholder.
fn duration(arguments: &mut Arguments, most: u32) -> Result<Option<Duration>, String> {
    Ok(arguments.millis("duration_ms", most)?.filter(|duration| !duration.is_zero()))
}

fn swipe(arguments: &mut Arguments) -> Result<Act, String> {
    let duration = duration(arguments, 10_000)?.unwrap_or(SWIPE).max(Duration::from_millis(20));
    let direction = arguments.word("direction")?.map(|word| word.to_lowercase());
    let (from, to) = match (arguments.spot("from")?, arguments.spot("to")?) {
        (None | Some(ORIGIN), None | Some(ORIGIN)) => (None, None),
        ends => ends,
    };
    let direction = match (direction.as_deref(), from, to) {
        (None, Some(from), Some(to)) => return Ok(Act::Swipe { from, to, duration }),
        (Some("up"), None, None) => Direction::Up,
        (Some("down"), None, None) => Direction::Down,
        (Some("left"), None, None) => Direction::Left,
        (Some("right"), None, None) => Direction::Right,
        _ => return Err("Give `direction` (up, down, left or right), or else `from` and `to`.".into()),
    };
    Ok(Act::Scroll { direction, within: arguments.reference("ref")?, duration })
}

fn drag(arguments: &mut Arguments) -> Result<Act, String> {
    let mut end = |reference, point| {
        let filled_in = arguments.is_given(reference);
        match (arguments.reference(reference)?, arguments.spot(point)?) {
            (Some(reference), None | Some(ORIGIN)) => Ok(Spot::Ref(reference)),
            (None, Some(spot)) if spot != ORIGIN || !filled_in => Ok(spot),
            _ => Err(format!("Give either `{reference}` or `{point}`.")),
        }
    };
    Ok(Act::Drag {
        from: end("ref", "from")?,
        to: end("to_ref", "to")?,
        via: arguments.spots("via")?.unwrap_or_default(),
        hold: arguments.millis("hold_ms", 5_000)?.unwrap_or(HOLD),
        duration: duration(arguments, 5_000)?.unwrap_or(DRAG),
    })
}

fn key(arguments: &mut Arguments) -> Result<Key, String> {
    let name = arguments.word("key")?.unwrap_or_default().to_lowercase().replace([' ', '-'], "_");
    serde_json::from_value(name.trim_start_matches("arrow_").into()).map_err(|_| {
        "`key` must be back, home, recents, enter, tab, delete, escape, up, down, left, right, page_up or page_down."
            .into()
    })
}

/// The batch's own `intent` and `settle_ms` hold for each step that has none.
pub(super) fn batch(
    arguments: &mut Arguments,
    intent: Option<String>,
    quiet: Option<Duration>,
) -> Result<Vec<Step>, String> {
    let objects = arguments.list("steps", MAX_BATCH_STEPS, "objects", as_object)?;
    let objects = objects.filter(|steps| !steps.is_empty()).ok_or("`steps` is missing or empty.")?;
    let read = |step: &mut Arguments| {
        let tool = step.word("tool")?.or(step.word("action")?).unwrap_or_default().to_lowercase();
        for name in ["device", "approval_id", "resume"] {
            if step.word(name)?.is_some() {
                return Err(format!("`{name}` is an argument of the batch, and not of a step."));
            }
        }
        let (own_intent, own_quiet) = intent_and_quiet(step)?;
        let kind = kind(&format!("phone_{}", tool.trim_start_matches("phone_")), step)?
            .ok_or("`tool` must be tap, type, swipe, drag, pinch, key, launch or wait_for.")?;
        Ok(Step { kind, intent: own_intent.or_else(|| intent.clone()), quiet: own_quiet.or(quiet) })
    };
    let mut steps = Vec::new();
    for (number, fields) in (1..).zip(objects) {
        let (step, ignored) = Arguments::read(fields, read).map_err(|problem| format!("Step {number}: {problem}"))?;
        arguments.ignored.extend(ignored);
        steps.push(step);
    }
    Ok(steps)
}
