//! What lies over what within one window.
//!
//! Android gives the order in which siblings are drawn, but not in every dump, and an iPhone never does.
//! The tree's order is then a poor guide, since siblings are listed by their places. So a guess hides
//! something only where sizes or clashing words bear it out, and otherwise only steers the finger away.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::bands::{self, Bands};
use crate::layers::{self, Layer};
use crate::shape::{Shape, has_words, is_target, scrolls};
use crate::{Obstacle, Rect, Role, States, Taker};

/// More than any screen shows. The bounds keep a read linear in its nodes.
const MAX_BLOCKERS: usize = bands::MAX_AREAS;
const MAX_OBSTACLES: usize = 128;

/// Which sibling is drawn over which.
pub(crate) struct Order<'a> {
    pub shape: &'a Shape<'a>,
    /// The nodes among whose siblings no two have the same drawing order.
    ranked: Vec<bool>,
}

impl<'a> Order<'a> {
    fn new(shape: &'a Shape<'a>) -> Self {
        let (mut ranked, mut seen) = (vec![false; shape.nodes.len()], HashSet::new());
        for siblings in shape.families() {
            seen.clear();
            if siblings.iter().all(|&sibling| seen.insert(shape.nodes[sibling].drawing_order)) {
                siblings.iter().for_each(|&sibling| ranked[sibling] = true);
            }
        }
        Self { shape, ranked }
    }

    /// Whether the sibling `one` is drawn over `other`, if the phone says. Compose counts from 0, which
    /// elsewhere means that it does not.
    pub fn is_over(&self, one: usize, other: usize) -> Option<bool> {
        let [upper, lower] = [one, other].map(|index| self.shape.nodes[index].drawing_order);
        (upper != lower && (self.ranked[one] || upper.min(lower) > 0)).then_some(upper > lower)
    }

    /// For any two nodes of which neither holds the other.
    pub fn is_likely_over(&self, one: usize, other: usize) -> bool {
        let (one, other) = self.shape.fork(one, other);
        self.is_over(one, other).unwrap_or(one > other)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// It hides everything: a page that scrolls or takes taps, or a scrim with a dialog on it.
    Wall,
    /// It is large and takes every touch, but may be see-through.
    Veil,
    /// A target with words.
    Control,
    /// A target without words, which is often laid over those that it stands for.
    Pane,
    /// A frame around controls, under which lists scroll.
    Bar,
}

#[derive(Clone, Copy)]
enum Effect {
    Hides,
    Takes(Taker),
}

/// What the rest of its window does to one node.
#[derive(Default)]
pub(crate) struct Exposure {
    /// What keeps it from being seen.
    pub covers: Vec<Rect>,
    /// What takes touches on it besides.
    pub obstacles: Vec<Obstacle>,
    /// Where a touch is sure not to reach it. Elsewhere one may fall through what covers it.
    pub shields: Vec<Rect>,
}

pub(crate) struct Stack<'a> {
    order: Order<'a>,
    blockers: Vec<(usize, Rect, Sort)>,
    /// Of the blockers.
    bands: Bands,
    layers: Vec<Layer>,
}

impl<'a> Stack<'a> {
    pub fn new(shape: &'a Shape<'a>) -> Self {
        let order = Order::new(shape);
        let mut blockers: Vec<_> = (0..shape.nodes.len())
            .filter_map(|index| Some((index, shape.area(index), sort_of(shape, index)?)))
            .collect();
        blockers.sort_by_key(|(_, area, _)| Reverse(area.area()));
        blockers.truncate(MAX_BLOCKERS);
        let veils = blockers.iter_mut().filter(|(index, ..)| layers::is_scrim(shape, *index));
        for (scrim, area, sort) in veils.take(layers::MAX_SCRIMS) {
            let is_on_it = |&other: &usize| {
                has_words(&shape.nodes[other])
                    && shape.area(other).overlaps(*area)
                    && !shape.holds(other, *scrim)
                    && order.is_likely_over(other, *scrim)
            };
            if (0..shape.nodes.len()).any(|other| is_on_it(&other)) {
                *sort = Sort::Wall;
            }
        }
        let bands = Bands::new(shape.screen, blockers.iter().map(|&(_, area, _)| area));
        Self { layers: layers::find(&order), order, blockers, bands }
    }

    pub fn exposure(&self, index: usize) -> Exposure {
        let (area, mut exposure) = (self.order.shape.area(index), Exposure::default());
        let by_layers = self.layers.iter().filter(|layer| layer.area.overlaps(area));
        let by_layers = by_layers.filter_map(|layer| Some((layer.area, self.effect_of_layer(layer, index)?)));
        let by_nodes = self.bands.near(area).map(|number| &self.blockers[number]);
        let by_nodes = by_nodes.filter(|(_, other, _)| other.overlaps(area));
        let mut shields = Vec::new();
        let by_nodes = by_nodes.filter_map(|&(other, area, sort)| {
            let (effect, is_sure) = self.effect(other, sort, index)?;
            shields.extend((is_sure && sort != Sort::Bar).then_some(area));
            Some((area, effect))
        });
        for (count, (other, effect)) in by_layers.chain(by_nodes).enumerate() {
            match effect {
                // What is left unexamined may take any touch.
                _ if count == MAX_OBSTACLES => {
                    exposure.obstacles.push(Obstacle { area, taker: Taker::Inside });
                    break;
                }
                Effect::Hides => exposure.covers.push(other),
                Effect::Takes(taker) => exposure.obstacles.push(Obstacle { area: other, taker }),
            }
        }
        Exposure { shields, ..exposure }
    }

    fn effect_of_layer(&self, layer: &Layer, index: usize) -> Option<Effect> {
        let (shape, area) = (self.order.shape, self.order.shape.area(index));
        // React Native lists a card's words beside the card, and not inside it.
        let is_its_card =
            area.encloses(layer.area) && area.area() < shape.screen.area() / 2 && !scrolls(&shape.nodes[index]);
        layer.over.contains(&index).then_some(if is_its_card { Effect::Takes(Taker::Rival) } else { Effect::Hides })
    }

    /// Of the node `other` on the node `index`, which it overlaps, and whether it is surely the upper one.
    fn effect(&self, other: usize, sort: Sort, index: usize) -> Option<(Effect, bool)> {
        let shape = self.order.shape;
        if shape.holds(other, index) {
            return None;
        } else if shape.holds(index, other) {
            return Some((self.effect_of_inner(other, index)?, false));
        }
        let (branch, own_branch) = shape.fork(other, index);
        let (is_over, is_sure) = match self.order.is_over(branch, own_branch) {
            Some(false) => return None,
            Some(true) => (true, true),
            None if self.layers.iter().any(|layer| layer.buries(other, shape.area(other))) => return None,
            None if branch < own_branch => (false, false),
            None => self.guess((other, branch), sort, (index, own_branch)),
        };
        let node = &shape.nodes[index];
        let list = if scrolls(node) { Some(index) } else { shape.branches[index].list };
        let scrolls_under = list.is_some_and(|list| !shape.holds(list, other));
        let effect = match (is_over, sort) {
            (false, _) => is_target(node).then_some(Effect::Takes(Taker::Rival)),
            (true, Sort::Wall) => Some(Effect::Hides),
            (true, Sort::Control | Sort::Bar) if scrolls_under => Some(Effect::Hides),
            (true, Sort::Veil | Sort::Control) if is_target(node) => Some(Effect::Hides),
            (true, Sort::Pane) if !is_target(node) && !scrolls_under => None,
            (true, Sort::Bar) => Some(Effect::Takes(Taker::Rival)),
            // A field's floating label, or the words that a button is laid over.
            (true, Sort::Control) if names(shape, index, other) => None,
            (true, Sort::Veil | Sort::Control | Sort::Pane) => Some(Effect::Takes(Taker::Over)),
        };
        Some((effect?, is_sure))
    }

    /// Whether a node is over one that is listed before it, and surely so. Each comes with its side of their fork.
    fn guess(&self, (other, later): (usize, usize), sort: Sort, (index, earlier): (usize, usize)) -> (bool, bool) {
        let shape = self.order.shape;
        let size = |index: usize| shape.area(index).area();
        if size(shape.face(later)) < size(shape.face(earlier)) / 10 * 9 {
            return (true, true);
        }
        let is_bar_or_button =
            !shape.branches[earlier].reaches_the_middle || size(shape.face(earlier)) < shape.screen.area() / 50;
        let list = if scrolls(&shape.nodes[other]) { Some(other) } else { shape.branches[other].list };
        let is_over = match list {
            Some(list) if shape.holds(list, index) && sort == Sort::Control && shape.branches[other].words_inside => {
                true
            }
            Some(list) if !shape.holds(list, index) && is_bar_or_button => false,
            _ if sort == Sort::Wall && shape.branches[later].words_inside && !is_bar_or_button => true,
            // A much larger thing that is listed later is more often a backdrop than a cover.
            _ => size(other) / 2 < size(index),
        };
        (is_over, false)
    }

    fn effect_of_inner(&self, inner: usize, outer: usize) -> Option<Effect> {
        let shape = self.order.shape;
        let node = &shape.nodes[inner];
        if !is_target(node) {
            let swallows_taps = node.states.contains(States::SCROLLABLE) && is_target(&shape.nodes[outer]);
            return scrolls(node).then_some(Effect::Takes(if swallows_taps { Taker::Inside } else { Taker::Rival }));
        }
        let fills = shape.area(inner).area() >= shape.area(outer).area() / 10 * 9;
        let is_named = has_words(&shape.nodes[outer]) || shape.branches[outer].words_inside;
        let is_the_same_control = fills && is_named && (!has_words(node) || names(shape, inner, outer));
        Some(Effect::Takes(if is_the_same_control { Taker::Rival } else { Taker::Inside }))
    }
}

/// Whether the words of `label` stand for `control`.
fn names(shape: &Shape<'_>, label: usize, control: usize) -> bool {
    let (label, control) = (&shape.nodes[label], &shape.nodes[control]);
    let is_said = |words: &str| [&control.text, &control.description].iter().any(|said| said.contains(words.trim()));
    control.role == Role::Input || (is_said(&label.text) && is_said(&label.description))
}

fn sort_of(shape: &Shape<'_>, index: usize) -> Option<Sort> {
    let (node, branch, screen) = (&shape.nodes[index], &shape.branches[index], shape.screen);
    let (area, content) = (branch.area, branch.content.intersection(branch.area));
    // A page may scroll over its own heading, which shows through the space above its first row.
    let starts_at_its_top = content.top <= area.top.saturating_add(area.height() / 4);
    let is_filled = content.height() >= area.height() / 5 * 2 && content.area() >= area.area() / 4;
    let is_wide = area.width() >= screen.width() / 10 * 9;
    // A frame around a bar may be larger than it, and empty there.
    let only_places_a_bar = || {
        let mut filled = branch.children.iter().filter(|&&child| !shape.branches[child].content.is_empty());
        let is_bar = |&child: &usize| {
            !shape.branches[child].children.is_empty() && shape.area(child).width() >= area.width() / 10 * 9
        };
        filled.next().is_some_and(is_bar) && filled.next().is_none()
    };
    Some(match () {
        () if area.is_empty() => return None,
        () if node.role == Role::Web || (scrolls(node) && branch.words_inside && starts_at_its_top) => Sort::Wall,
        () if node.states.contains(States::SCROLLABLE) || (scrolls(node) && branch.words_inside) => Sort::Veil,
        () if layers::is_scrim(shape, index) => Sort::Veil,
        () if is_target(node) && branch.words_inside && area.area() >= screen.area() / 2 => Sort::Wall,
        () if is_target(node) && (has_words(node) || branch.words_inside) => Sort::Control,
        () if is_target(node) => Sort::Pane,
        () if (branch.targets_inside || (is_wide && branch.words_inside))
            && is_filled
            && !only_places_a_bar()
            && area.area() <= screen.area() / 5 * 3 =>
        {
            Sort::Bar
        }
        () => return None,
    })
}
