//! From what the agent said to an action in the phone's pixels, on the screen as it is now.

use std::time::Duration;

use phonegate_driver::{Action, Drag, InstalledApp, Pinch, Typing};
use phonegate_screen::{AgentSpace, Element, Point, Rect, Ref, Role, Screen, States};

use crate::request::{Act, Direction, Spot};
use crate::sight::Sight;
use crate::{Reply, Status};

const PINCH: Duration = Duration::from_millis(500);
/// Fingers closer than this read as one.
const MIN_SPAN: f64 = 60.0;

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
            (Action::Swipe { from, to, duration: *duration }, vec![from, to])
        }
        Act::Scroll { direction, within, duration } => {
            let area = within.map(|within| sight.element(within)).transpose()?.map(|element| element.bounds);
            let (from, to) =
                stroke(*direction, area.unwrap_or_else(|| swipe_area(&sight.shown.screen)), sight.raw.size.rect());
            (Action::Swipe { from, to, duration: *duration }, vec![from, to])
        }
        Act::Drag { from, via, to, hold, duration } => {
            let drag = Drag {
                from: place(from)?,
                via: via.iter().map(place).collect::<Result<_, _>>()?,
                to: place(to)?,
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
                None => (screen.center(), screen),
            };
            (Action::Pinch(pinch(center, area, *scale, *rotation)?), vec![center])
        }
        Act::Type { text, field, append, submit } => {
            let field = text_field(*field, sight)?;
            let path = field.iter().map(|field| field.bounds.center()).collect();
            (Action::Type(Typing { text: text.clone(), field, append: *append, submit: *submit }), path)
        }
        Act::Key(key) => (Action::Key(*key), Vec::new()),
        Act::Errand(_) => return Err(Reply::new(Status::Internal, "This step has no place on the screen.")),
    };
    Ok(Aim { action, path, app: None })
}

fn locate(spot: Spot, sight: &Sight) -> Result<Point, Reply> {
    match spot {
        Spot::Ref(reference) => Ok(clear_point(sight.element(reference)?, &sight.shown.screen)),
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

/// The element's middle, or another point of it where a smaller target lies over that.
fn clear_point(element: &Element, screen: &Screen) -> Point {
    let bounds = element.bounds;
    let at = |(across, down): (i32, i32)| {
        Point::new(bounds.left + bounds.width() / 8 * across, bounds.top + bounds.height() / 8 * down)
    };
    let is_clear = |point: &Point| {
        !screen.under(*point).any(|other| other.is_target() && other.bounds.area() < bounds.area() * 9 / 10)
    };
    let others = [(2, 4), (6, 4), (4, 1), (4, 7), (1, 1), (7, 7)].map(at);
    [bounds.center()].into_iter().chain(others).find(is_clear).unwrap_or(bounds.center())
}

/// Where a swipe that names no element goes.
pub(super) fn swipe_area(screen: &Screen) -> Rect {
    let whole = screen.size.rect();
    if screen.unread.lists {
        // About what a list has between a page's bars, so that a swipe passes over no row.
        return Rect { top: whole.bottom / 6, bottom: whole.bottom / 6 * 5, ..whole };
    }
    let lists = screen.elements.iter().filter(|element| element.states.contains(States::SCROLLABLE));
    lists
        .map(|list| list.bounds)
        .max_by_key(|bounds| bounds.area())
        .filter(|bounds| bounds.area() >= whole.area() / 5)
        .unwrap_or(whole)
}

/// It starts inside `area` and clear of the screen's edges, where a swipe is the system's. Half a
/// list's height leaves room for the fling; sideways it goes further, to turn a page.
fn stroke(direction: Direction, area: Rect, screen: Rect) -> (Point, Point) {
    let middle = area.center();
    let along = |middle: i32, length: i32, screen_length: i32, sign: i32, percent: i32| {
        let travel = length / 100 * percent;
        let from = middle - sign * travel / 2;
        (from, (from + sign * travel.max(screen_length / 5)).clamp(0, (screen_length - 1).max(0)))
    };
    match direction {
        Direction::Up | Direction::Down => {
            let (from, to) =
                along(middle.y, area.height(), screen.height(), if direction == Direction::Up { -1 } else { 1 }, 50);
            (Point::new(middle.x, from), Point::new(middle.x, to))
        }
        Direction::Left | Direction::Right => {
            let (from, to) =
                along(middle.x, area.width(), screen.width(), if direction == Direction::Left { -1 } else { 1 }, 70);
            (Point::new(from, middle.y), Point::new(to, middle.y))
        }
    }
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
