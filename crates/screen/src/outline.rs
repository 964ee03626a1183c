//! A window as it shows: children in reading order, what is visible, and which row each node is in.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::occlusion::{Covers, showing, uncovered};
use crate::shape::{Shape, has_words, is_target, scrolls};
use crate::stacking::{Exposure, Stack};
use crate::{Obstacle, Rect, States, Taker, Window};

/// More texts than this are a page's worth, not a row's.
pub(crate) const MAX_ROW_TEXTS: usize = 12;

#[derive(Default, Clone)]
pub(crate) struct Place {
    pub children: Vec<usize>,
    /// Its bounds within the screen and its scrolling ancestors, less what covers it.
    pub visible: Rect,
    pub obstacles: Vec<Obstacle>,
    /// Where something in its own window covers a part of it or all, its [`Exposure::shields`].
    pub behind: Option<Vec<Rect>>,
    /// As [`States::CUT`].
    pub is_cut: bool,
    pub path: u64,
    /// How many visible nodes with words its subtree has.
    pub texts: usize,
    /// The nearest ancestor that is small enough to be a list row and says more than this node.
    pub row: Option<usize>,
    /// The box around what its subtree shows, which orders it among its siblings.
    content: Rect,
}

pub(crate) struct Outline {
    pub roots: Vec<usize>,
    pub places: Vec<Place>,
    /// The visible nodes that have words, in tree order.
    worded: Vec<usize>,
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Outline {
    pub fn new(window: &Window, shape: &Shape<'_>, covers: &Covers) -> Self {
        let places = Vec::with_capacity(window.nodes.len());
        let mut outline = Self { roots: shape.roots.clone(), places, worded: Vec::new() };
        outline.descend(window, shape, covers);
        outline.gather(shape);
        outline.find_rows(shape);
        outline
    }

    /// The visible nodes with words in the subtree of `index`.
    pub fn worded_within(&self, index: usize) -> &[usize] {
        let first = self.worded.partition_point(|&other| other < index);
        &self.worded[first..first + self.places[index].texts]
    }

    fn descend(&mut self, window: &Window, shape: &Shape<'_>, windows: &Covers) {
        let stack = Stack::new(shape);
        for (index, (node, branch)) in window.nodes.iter().zip(&shape.branches).enumerate() {
            let above = branch.parent.map_or_else(|| hash_of((&window.app, &window.name)), |up| self.places[up].path);
            let may_be_listed = has_words(node)
                || is_target(node)
                || scrolls(node)
                || !node.hint.is_empty()
                || node.role != crate::Role::Text
                || node.states.intersects(States::CHECKABLE | States::SELECTED);
            let Exposure { mut covers, mut obstacles, shields } =
                if may_be_listed && !branch.area.is_empty() { stack.exposure(index) } else { Exposure::default() };
            let is_behind = !covers.is_empty();
            covers.extend(windows.over(branch.area));
            let visible = if scrolls(node) { uncovered(branch.area, &covers) } else { showing(branch.area, &covers) };
            let is_covered = if scrolls(node) { visible != branch.area } else { !covers.is_empty() };
            obstacles.extend(covers.into_iter().map(|area| Obstacle { area, taker: Taker::Over }));
            obstacles.retain(|obstacle| obstacle.area.overlaps(visible));
            let worded = !visible.is_empty() && has_words(node);
            if worded {
                self.worded.push(index);
            }
            let shows = worded || (!visible.is_empty() && node.states.contains(States::CLICKABLE));
            let is_at_edge = visible.top <= branch.clip.top || visible.bottom >= branch.clip.bottom;
            self.places.push(Place {
                children: branch.children.clone(),
                visible,
                obstacles,
                behind: is_behind.then_some(shields),
                is_cut: is_covered || (branch.list.is_some() && is_at_edge),
                path: hash_of((above, &node.class, &node.id)),
                texts: usize::from(worded),
                content: if shows { visible } else { Rect::default() },
                row: None,
            });
        }
    }

    fn gather(&mut self, shape: &Shape<'_>) {
        for (index, branch) in shape.branches.iter().enumerate().rev() {
            let mut children = std::mem::take(&mut self.places[index].children);
            self.sort_for_reading(&mut children);
            self.places[index].children = children;
            let Place { texts, content, .. } = self.places[index];
            if let Some(parent) = branch.parent {
                let parent = &mut self.places[parent];
                parent.texts += texts;
                parent.content = parent.content.union(content);
            }
        }
        let mut roots = std::mem::take(&mut self.roots);
        self.sort_for_reading(&mut roots);
        self.roots = roots;
    }

    /// Top to bottom. Siblings side by side keep the app's order, which follows its language.
    fn sort_for_reading(&self, siblings: &mut [usize]) {
        let extent = |index: usize| {
            let place = &self.places[index];
            if place.content.is_empty() { place.visible } else { place.content }
        };
        siblings.sort_by_key(|&index| extent(index).top);
        let mut rest = siblings;
        while let Some(&head) = rest.first() {
            let bottom = extent(head).bottom;
            let beside = rest[1..].iter().take_while(|&&index| extent(index).center().y < bottom).count();
            let (line, after) = rest.split_at_mut(beside + 1);
            line.sort_unstable();
            rest = after;
        }
    }

    fn find_rows(&mut self, shape: &Shape<'_>) {
        for (index, branch) in shape.branches.iter().enumerate() {
            let Some(parent) = branch.parent else { continue };
            let above = &self.places[parent];
            let row_sized = shape.branches[parent].list.is_some()
                && above.texts <= MAX_ROW_TEXTS
                && above.visible.height() <= shape.screen.height() / 3;
            self.places[index].row = match row_sized {
                true if above.texts > self.places[index].texts => Some(parent),
                true => above.row,
                false => None,
            };
        }
    }
}
