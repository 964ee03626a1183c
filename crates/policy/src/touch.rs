//! What a finger sets off, whichever gesture it makes.

use phonegate_screen::{Element, Point, Rect, Role, Screen, States};

use crate::labels::{Reading, read_element, read_text};
use crate::layout::{is_icon, is_tall};
use crate::words::{Class, Words};

/// One thing that a step may set off.
pub(crate) struct Touched<'a> {
    /// `None` for text that only OCR saw.
    pub element: Option<&'a Element>,
    pub label: &'a str,
    pub bounds: Rect,
    pub reading: Reading,
}

pub(crate) fn is_toggle(element: &Element) -> bool {
    matches!(element.role, Role::Switch | Role::Checkbox)
}

pub(crate) fn touched<'a>(words: &Words, element: &'a Element) -> Touched<'a> {
    let commands = !matches!(element.role, Role::Tab | Role::Heading | Role::Input) && !is_toggle(element);
    let reading = if commands { read_element(words, element) } else { Reading::default() };
    Touched { element: Some(element), label: &element.label, bounds: element.bounds, reading }
}

pub(crate) fn is_container(element: &Element) -> bool {
    matches!(element.role, Role::List | Role::Web) || element.states.contains(States::SCROLLABLE)
}

pub(crate) fn grown(rect: Rect, by: i32) -> Rect {
    Rect::new(
        rect.left.saturating_sub(by),
        rect.top.saturating_sub(by),
        rect.right.saturating_add(by),
        rect.bottom.saturating_add(by),
    )
}

/// How far a finger may stray and still press: about 12 dp on a phone.
pub(crate) fn slop(screen: &Screen) -> i32 {
    (screen.size.rect().width().min(screen.size.rect().height()) / 32).max(8)
}

/// Whether the app draws what is at `point` itself, and the tree names no control there.
pub(crate) fn is_drawn(screen: &Screen, point: Point) -> bool {
    let is_control = |element: &Element| element.is_target() && element.bounds.area() < screen.size.rect().area() / 8;
    (screen.unread.partial || screen.unread.areas.iter().any(|area| area.contains(point)))
        && !screen.under(point).any(is_control)
}

/// Everything that a tap at `point` may set off, smallest first.
pub(crate) fn at<'a>(words: &Words, screen: &'a Screen, point: Point) -> Vec<Touched<'a>> {
    let mut under: Vec<&Element> = screen.under(point).filter(|element| !is_container(element)).collect();
    if !under.iter().any(|element| element.is_target()) {
        // Both systems give a small button a larger area for touches than it draws.
        let near = |element: &&Element| {
            element.is_target()
                && !is_container(element)
                && !element.bounds.is_empty()
                && grown(element.bounds, slop(screen)).contains(point)
        };
        under.extend(screen.elements.iter().filter(near));
    }
    under.sort_by_key(|element| element.bounds.area());
    let target = under.iter().copied().find(|element| element.is_target());
    if let Some(target) = target {
        // A control takes the tap from the card or dialog that it lies on, which is read before it.
        let is_ground = |element: &Element| {
            is_tall(screen, element.bounds)
                && element.bounds.encloses(target.bounds)
                && std::ptr::from_ref(element) < std::ptr::from_ref(target)
        };
        let own = read_element(words, target);
        if own.has_words || own.is_harmless() || is_icon(screen, target.bounds) {
            under.retain(|element| !is_ground(element));
        }
        // So does a named one from a text that fills the page, and a harmless one from the line that it sits in.
        let is_backing = |element: &Element| {
            let fills_page = element.bounds.area() > screen.size.rect().area() / 2;
            let is_its_line = own.is_harmless()
                && std::ptr::from_ref(element) < std::ptr::from_ref(target)
                && element.bounds.area() > target.bounds.area().saturating_mul(3)
                && element.bounds.contains(target.bounds.center())
                && !read_element(words, element).classes.has_any(&[Class::Payment, Class::Slide]);
            !element.is_target() && element.role == Role::Text && (fills_page || is_its_line)
        };
        if own.has_words && !is_tall(screen, target.bounds) {
            under.retain(|element| !is_backing(element));
        }
    }
    // The text on a tab or a switch is its name, and no command.
    let names_only = target.filter(|target| matches!(target.role, Role::Tab | Role::Input) || is_toggle(target));
    if let Some(target) = names_only {
        under.retain(|element| element.is_target() || !target.bounds.encloses(element.bounds));
    }
    let mut found: Vec<Touched<'a>> = under.iter().map(|&element| touched(words, element)).collect();
    // The touch may fall through to what is only taken to be covered.
    found.extend(screen.behind_at(point).map(|Element { label, bounds, .. }| Touched {
        element: None,
        label,
        bounds: *bounds,
        reading: read_text(words, label),
    }));
    if names_only.is_some() {
        return found;
    }
    // A button with no words of its own is named by whatever is drawn on it.
    let frame = target
        .filter(|target| {
            target.bounds.area() <= screen.size.rect().area() / 4 && !read_element(words, target).has_words
        })
        .map(|target| target.bounds);
    let on_frame = |bounds: Rect| frame.is_some_and(|frame| frame.contains(bounds.center()));
    let drawn = screen.elements.iter().filter(|element| {
        !element.is_target() && !is_container(element) && on_frame(element.bounds) && !element.bounds.contains(point)
    });
    found.extend(drawn.map(|element| touched(words, element)));
    let tree_says_little = is_drawn(screen, point) || !found.iter().any(|one| one.reading.has_words);
    for line in &screen.ocr {
        // A drawn button is larger than its text, most of all sideways.
        let padded = grown(line.bounds, line.bounds.height());
        let wide = grown(line.bounds, line.bounds.height().saturating_mul(8));
        let beside = tree_says_little && Rect { left: wide.left, right: wide.right, ..padded }.contains(point);
        if line.bounds.contains(point) || on_frame(line.bounds) || beside {
            let reading = read_text(words, &line.text);
            found.push(Touched { element: None, label: &line.text, bounds: line.bounds, reading });
        }
    }
    found
}

/// What a finger that moves sets off: a button that it never leaves or crosses sideways, and a
/// slider such as "Slide to pay". A scroll that happens to start on a button sets off nothing.
pub(crate) fn along<'a>(words: &Words, screen: &'a Screen, from: Point, to: Point) -> Vec<Touched<'a>> {
    let sideways = from.x.abs_diff(to.x) > from.y.abs_diff(to.y);
    let slides = |one: &Touched<'_>| {
        one.reading.classes.has(Class::Slide) || one.element.is_some_and(|element| element.role == Role::Slider)
    };
    let mut found = at(words, screen, from);
    if from.distance(to) <= f64::from(slop(screen)) {
        return found;
    }
    found.retain(|one| sideways || slides(one) || grown(one.bounds, slop(screen)).contains(to));
    if sideways {
        // The knob and the words of a slider are often separate elements.
        let level = |bounds: Rect| {
            let reach = grown(bounds, slop(screen).saturating_mul(2));
            (reach.top..reach.bottom).contains(&from.y)
        };
        let elements = screen.elements.iter().filter(|element| level(element.bounds) && !is_container(element));
        found.extend(elements.map(|element| touched(words, element)).filter(slides));
        let lines = screen.ocr.iter().filter(|line| level(line.bounds)).map(|line| Touched {
            element: None,
            label: &line.text,
            bounds: line.bounds,
            reading: read_text(words, &line.text),
        });
        found.extend(lines.filter(slides));
    }
    found
}

/// The keyboard's keys are not in the tree, so any point low on the screen that holds nothing may be one.
pub(crate) fn is_on_keyboard(screen: &Screen, point: Point) -> bool {
    let whole = screen.size.rect();
    let of_the_page = |element: &Element| element.bounds.area() <= whole.area() / 2;
    screen.keyboard && point.y > whole.height() / 5 * 2 && !screen.under(point).any(of_the_page)
}
