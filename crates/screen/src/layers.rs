//! Finding a page or sheet that has come up over another, where nothing in it says that it takes touches.

use std::ops::Range;

use crate::Rect;
use crate::shape::{Shape, has_words, is_target, scrolls};
use crate::stacking::Order;

/// Real screens have a few of each. The bounds keep a read linear in its nodes.
pub(crate) const MAX_SCRIMS: usize = 8;
const MAX_PAIRS: usize = 64;
const MAX_SIBLINGS: usize = 64;
const MAX_COMPARED: usize = 128;

pub(crate) struct Layer {
    pub area: Rect,
    /// The nodes that it lies over.
    pub over: Range<usize>,
}

impl Layer {
    pub fn buries(&self, index: usize, area: Rect) -> bool {
        self.over.contains(&index) && self.area.encloses(area)
    }
}

/// A large, empty target that reaches across the screen. It may be described, as "Dismiss" is.
pub(crate) fn is_scrim(shape: &Shape<'_>, index: usize) -> bool {
    let (node, branch, screen) = (&shape.nodes[index], &shape.branches[index], shape.screen);
    let area = branch.area;
    is_target(node)
        && node.role != crate::Role::Input
        && node.text.is_empty()
        && !(scrolls(node) || branch.words_inside || branch.targets_inside)
        && area.area() >= screen.area() / 4
        && (area.width() >= screen.width() / 10 * 9 || area.height() >= screen.height() / 10 * 8)
}

pub(crate) fn find(order: &Order<'_>) -> Vec<Layer> {
    let (shape, mut layers, mut pairs) = (order.shape, Vec::new(), 0);
    for siblings in shape.families() {
        if layers.len() < MAX_PAIRS {
            layers.extend(under_a_dialog(order, siblings).into_iter().flatten().take(MAX_SIBLINGS));
            layers.extend(under_a_drawer(shape, siblings));
        }
        let is_large =
            |&index: &usize| shape.branches[index].words_inside && shape.area(index).area() >= shape.screen.area() / 50;
        let large: Vec<usize> = siblings.iter().copied().filter(is_large).take(MAX_SIBLINGS).collect();
        for (at, &earlier) in large.iter().enumerate() {
            for &later in &large[at + 1..] {
                if pairs < MAX_PAIRS && shape.branches[earlier].content.overlaps(shape.branches[later].content) {
                    pairs += 1;
                    layers.extend(by_clashing_words(order, earlier, later));
                }
            }
        }
    }
    layers
}

/// Where the order is not given, a scrim with a dialog beside it lies over the page that comes before both.
fn under_a_dialog(order: &Order<'_>, siblings: &[usize]) -> Option<impl Iterator<Item = Layer>> {
    let shape = order.shape;
    let scrim = *siblings.iter().rfind(|&&sibling| is_scrim(shape, sibling))?;
    let dialog = *siblings.iter().rfind(|&&sibling| shape.branches[sibling].words_inside)?;
    let (area, face) = (shape.area(scrim), shape.face(dialog));
    let share = shape.area(face).area() * 100 / area.area().max(1);
    let is_dialog = (5..90).contains(&share) && shape.branches[face].targets_inside;
    let is_page = move |sibling: &&usize| {
        let is_large = shape.area(**sibling).area() >= area.area() / 2;
        **sibling < dialog.min(scrim) && (scrim < dialog || is_large) && order.is_over(scrim, **sibling).is_none()
    };
    let pages = siblings.iter().filter(is_page).map(move |&page| Layer { area, over: shape.subtree(page) });
    is_dialog.then_some(pages)
}

/// AndroidX's drawer layout draws its scrim itself, so no node stands for it.
fn under_a_drawer(shape: &Shape<'_>, siblings: &[usize]) -> Option<Layer> {
    let layout = shape.branches[*siblings.first()?].parent?;
    let whole = Some(shape.area(layout)).filter(|_| shape.nodes[layout].class.ends_with("DrawerLayout"))?;
    let page = *siblings.iter().find(|&&sibling| shape.area(sibling).width() == whole.width())?;
    let is_open = |&sibling: &usize| {
        let area = shape.area(sibling);
        (whole.width() / 5..whole.width()).contains(&area.width())
            && area.height() >= whole.height() / 4 * 3
            && !shape.branches[sibling].content.is_empty()
    };
    siblings.iter().any(is_open).then(|| Layer { area: whole, over: shape.subtree(page) })
}

/// No app shows words over other words, so one of the two siblings hides the other.
fn by_clashing_words(order: &Order<'_>, earlier: usize, later: usize) -> Option<Layer> {
    let (shape, screen) = (order.shape, order.shape.screen);
    let size = |index: usize| shape.area(shape.face(index)).area();
    let (upper, lower) = match order.is_over(later, earlier) {
        Some(false) => (earlier, later),
        None if size(earlier) < size(later) / 3 => return None,
        _ => (later, earlier),
    };
    let area = shape.area(shape.face(upper));
    let words = |branch: usize| -> Vec<usize> {
        let is_small = |index: usize| (1..screen.area() / 8).contains(&shape.area(index).area());
        let worded = shape.subtree(branch).filter(|&index| has_words(&shape.nodes[index]) && is_small(index));
        worded.take(MAX_COMPARED).collect()
    };
    let clash = |over: usize, under: usize| {
        let [one, other] = [over, under].map(|index| (&shape.nodes[index], &shape.branches[index]));
        let shared = one.1.area.intersection(other.1.area);
        // Lists do scroll under the bars of a see-through page.
        let is_at_a_bar = area.area() >= screen.area() / 5 * 3
            && (one.1.list.is_some() || other.1.list.is_some())
            && !shape.is_in_the_middle(shared);
        shared.area() > one.1.area.area().min(other.1.area.area()) / 2
            && (&one.0.text, &one.0.description) != (&other.0.text, &other.0.description)
            && !(other.0.text.is_empty() && other.1.area.encloses(one.1.area))
            && !is_at_a_bar
    };
    let below = words(lower);
    let clashes = words(upper).into_iter().any(|over| below.iter().any(|&under| clash(over, under)));
    clashes.then(|| Layer { area, over: shape.subtree(lower) })
}
