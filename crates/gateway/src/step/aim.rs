//! From what the agent said to an action in the phone's pixels, on the screen as it is now.

use std::time::Duration;

use phonegate_driver::{Action, Drag, InstalledApp, Pinch, Typing};
use phonegate_screen::{AgentSpace, Element, Point, Rect, Ref, Role, States, Taker};

use super::stroke::{check_clear_of_keyboard, page, stroke};
use crate::request::{Act, Spot};
use crate::sight::Sight;
use crate::{Reply, Status};

const PINCH: Duration = Duration::from_millis(500);
/// Fingers closer than this read as one.
const MIN_SPAN: f64 = 60.0;

#[derive(Clone)]
pub(super) struct Aim {
    pub action: Action,
    /// Where the finger goes, from first to last; for typing, the field's middle.
    pub path: Vec<Point>,
    /// The one that an errand names.
    pub app: Option<InstalledApp>,
}

pub(super) fn aim(act: &Act, sight: &Sight) -> Result<Aim, Reply> {
    let place = |spot: &Spot| locate(*spot, sight);
    let (action, path) = match act {
        Act::Tap { at, long_press } => {
            let at = place(at)?;
            (Action::Tap { at, long_press: *long_press }, vec![at])
        }
        Act::Swipe { from, to, duration } => {
            let (from, to) = (place(from)?, place(to)?);
            check_clear_of_keyboard(from, to, &sight.raw)?;
            (Action::Swipe { from, to, duration: *duration }, vec![from, to])
        }
        Act::Scroll { direction, within, duration } => {
            let within = within.map(|within| sight.element(within)).transpose()?;
            let (from, to) = stroke(*direction, within, &sight.shown.screen)?;
            (Action::Swipe { from, to, duration: *duration }, vec![from, to])
        }
        Act::Drag { from, via, to, hold, duration } => {
            let drag = Drag {
                from: place(from)?,
                via: via.iter().map(place).collect::<Result<_, _>>()?,
                // What is dropped is not a tap, and others inside the place do not take it.
                to: match to {
                    Spot::Ref(reference) => sight.element(*reference)?.point(),
                    Spot::Point(_) => place(to)?,
                },
                hold: *hold,
                duration: *duration,
            };
            let path = [&[drag.from], &drag.via[..], &[drag.to]].concat();
            (Action::Drag(drag), path)
        }
        Act::Pinch { at, scale, rotation } => {
            let screen = sight.raw.size.rect();
            let (center, area) = match at {
                Some(Spot::Ref(reference)) => {
                    sight.element(*reference).map(|element| (element.bounds.center(), element.bounds))?
                }
                Some(point) => (place(point)?, screen),
                None => (page(&sight.raw).center(), page(&sight.raw)),
            };
            (Action::Pinch(pinch(center, area, *scale, *rotation)?), vec![center])
        }
        Act::Type { text, field, append, submit } => {
            let (named, field) = (*field, text_field(*field, sight)?);
            let point = match (named, &field) {
                // Typing starts with a tap on a field that lacks the focus.
                (Some(named), Some(field)) if !field.states.contains(States::FOCUSED) && !field.bounds.is_empty() => {
                    Some(reach(named, sight)?)
                }
                (_, field) => field.as_ref().map(Element::point),
            };
            let path = point.into_iter().collect();
            (Action::Type(Typing { text: text.clone(), field, append: *append, submit: *submit }), path)
        }
        Act::Key(key) => (Action::Key(*key), Vec::new()),
        Act::Errand(_) => return Err(Reply::new(Status::Internal, "This step has no place on the screen.")),
    };
    Ok(Aim { action, path, app: None })
}

fn locate(spot: Spot, sight: &Sight) -> Result<Point, Reply> {
    match spot {
        Spot::Ref(reference) => reach(reference, sight),
        Spot::Point(point) => {
            let space = AgentSpace::new(sight.raw.size);
            space.to_phone(point).ok_or_else(|| {
                let (Point { x, y }, size) = (point, space.size());
                Reply::new(
                    Status::InvalidArgument,
                    format!("{x},{y} is off the screen, which is {}x{}.", size.width, size.height),
                )
            })
        }
    }
}

/// Where a finger reaches the element and no other.
fn reach(reference: Ref, sight: &Sight) -> Result<Point, Reply> {
    let element = sight.element(reference)?;
    element.tap_point().ok_or_else(|| {
        let all = sight.refs.iter().zip(&sight.shown.screen.elements);
        let taken = element.taken_by(&[Taker::Over, Taker::Inside]);
        let takers = all.filter(|(other, one)| **other != reference && one.is_target() && taken.contains(&one.bounds));
        let takers: Vec<String> = takers.take(5).map(|(other, _)| other.to_string()).collect();
        let (why, advice) = match &takers[..] {
            _ if element.bounds.is_empty() => ("has no place on the screen".into(), "Scroll to it, or tap a point."),
            [] => ("is covered by something that would take the touch".into(), "Close what covers it, or scroll."),
            _ => (format!("leaves every touch on it to {}", takers.join(" ")), "Use the ref of the one that you mean."),
        };
        Reply::new(Status::NotFound, format!("{reference} {why}, so nothing was done.")).advice(advice)
    })
}

/// As wide as `area` allows, since Android stops following fingers that come within 27 mm.
fn pinch(center: Point, area: Rect, scale: f64, rotation: f64) -> Result<Pinch, Reply> {
    let across = f64::from((center.x - area.left).min(area.right - center.x));
    let down = f64::from((center.y - area.top).min(area.bottom - center.y));
    let (reach, angle) = match (rotation == 0.0, across >= down) {
        (true, true) => (across, 0.0),
        (true, false) => (down, 90.0),
        (false, _) => (across.min(down), 0.0),
    };
    let wide = reach * 2.0 * 0.8;
    let narrow = wide / scale.max(1.0 / scale);
    if narrow < MIN_SPAN {
        return Err(Reply::new(Status::InvalidArgument, "There is no room for two fingers there.")
            .advice("Pinch nearer the middle, or by less."));
    }
    let (from_span, to_span) = if scale >= 1.0 { (narrow, wide) } else { (wide, narrow) };
    Ok(Pinch { center, from_span, to_span, angle, rotation, duration: PINCH })
}

/// The field as the phone gave it, since the driver compares its text.
fn text_field(reference: Option<Ref>, sight: &Sight) -> Result<Option<Element>, Reply> {
    let Some(reference) = reference else {
        return match sight.raw.focused_input() {
            None if !sight.raw.keyboard && sight.shown.hidden.is_none() => {
                Err(Reply::new(Status::NotFound, "No field has the focus, so nothing was typed.")
                    .advice("Give the `ref` of an input."))
            }
            focused => Ok(focused.cloned()),
        };
    };
    let shown = sight.element(reference)?;
    let same = |raw: &&Element| {
        raw.role == Role::Input && (raw.role, raw.path, raw.bounds) == (shown.role, shown.path, shown.bounds)
    };
    sight.raw.elements.iter().find(same).cloned().map(Some).ok_or_else(|| {
        Reply::new(Status::InvalidArgument, format!("{reference} is not an input, so nothing was typed."))
            .advice("Give the `ref` of an input, or tap this first and type without one.")
    })
}
