//! How a window's nodes hang together, and where each lies before anything covers it.

use std::ops::Range;

use crate::{Node, Rect, Role, States};

#[derive(Default, Clone)]
pub(crate) struct Branch {
    pub parent: Option<usize>,
    /// In the tree's order.
    pub children: Vec<usize>,
    /// One past its last descendant.
    pub end: usize,
    /// The screen, or the part of it that its scrolling ancestors show.
    pub clip: Rect,
    /// Its bounds within `clip`.
    pub area: Rect,
    /// Its nearest scrolling ancestor.
    pub list: Option<usize>,
    /// The box around the words and targets of its subtree.
    pub content: Rect,
    pub words_inside: bool,
    pub targets_inside: bool,
    /// Its subtree has words or targets in the screen's middle, where no bar is.
    pub reaches_the_middle: bool,
}

pub(crate) struct Shape<'a> {
    pub nodes: &'a [Node],
    pub screen: Rect,
    pub roots: Vec<usize>,
    pub branches: Vec<Branch>,
}

pub(crate) fn has_words(node: &Node) -> bool {
    !node.text.trim().is_empty() || !node.description.trim().is_empty()
}

pub(crate) fn is_target(node: &Node) -> bool {
    node.states.contains(States::CLICKABLE) || matches!(node.role, Role::Input | Role::Slider)
}

pub(crate) fn scrolls(node: &Node) -> bool {
    node.states.contains(States::SCROLLABLE) || matches!(node.role, Role::List | Role::Web)
}

impl<'a> Shape<'a> {
    pub fn new(nodes: &'a [Node], screen: Rect) -> Self {
        let mut shape = Self { nodes, screen, roots: Vec::new(), branches: Vec::with_capacity(nodes.len()) };
        let mut ancestors: Vec<usize> = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            while ancestors.pop_if(|open| nodes[*open].depth >= node.depth).is_some() {}
            let parent = ancestors.last().copied();
            let (clip, list) = parent.map_or((screen, None), |parent| shape.inside(parent));
            let area =
                Some(node.bounds.finite().intersection(clip)).filter(|area| !area.is_empty()).unwrap_or_default();
            let content = if has_words(node) || is_target(node) { area } else { Rect::default() };
            shape.branches.push(Branch { parent, end: index + 1, clip, area, list, content, ..Branch::default() });
            parent.map_or(&mut shape.roots, |parent| &mut shape.branches[parent].children).push(index);
            ancestors.push(index);
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            let Branch { parent, end, area, content, words_inside, targets_inside, .. } = shape.branches[index];
            let is_content = (has_words(node) || is_target(node)) && !area.is_empty();
            shape.branches[index].reaches_the_middle |= is_content && shape.is_in_the_middle(area);
            let reaches_the_middle = shape.branches[index].reaches_the_middle;
            if let Some(parent) = parent {
                let parent = &mut shape.branches[parent];
                parent.reaches_the_middle |= reaches_the_middle;
                parent.end = parent.end.max(end);
                parent.content = parent.content.union(content);
                parent.words_inside |= words_inside || (has_words(node) && !area.is_empty());
                parent.targets_inside |= targets_inside || (is_target(node) && !area.is_empty());
            }
        }
        shape
    }

    /// The clip and the list of a node's children.
    fn inside(&self, parent: usize) -> (Rect, Option<usize>) {
        let (node, branch) = (&self.nodes[parent], &self.branches[parent]);
        // Only scrolling clips: other parents are often reported smaller than their children.
        let clips = node.states.contains(States::SCROLLABLE) && !branch.area.is_empty();
        (if clips { branch.area } else { branch.clip }, if scrolls(node) { Some(parent) } else { branch.list })
    }

    pub fn is_in_the_middle(&self, area: Rect) -> bool {
        (self.screen.bottom / 6..self.screen.bottom / 4 * 3).contains(&area.center().y)
    }

    pub fn area(&self, index: usize) -> Rect {
        self.branches[index].area
    }

    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.branches[index].end
    }

    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        self.subtree(outer).contains(&inner)
    }

    /// Each node's children, and the roots.
    pub fn families(&self) -> impl Iterator<Item = &[usize]> {
        let children = self.branches.iter().map(|branch| &branch.children[..]);
        children.chain([&self.roots[..]]).filter(|siblings| siblings.len() > 1)
    }

    /// The two siblings that hold `one` and `other`, neither of which holds the other.
    pub fn fork(&self, one: usize, other: usize) -> (usize, usize) {
        let below_the_fork = |mut index: usize, apart: usize| {
            while let Some(parent) = self.branches[index].parent.filter(|&parent| !self.holds(parent, apart)) {
                index = parent;
            }
            index
        };
        (below_the_fork(one, other), below_the_fork(other, one))
    }

    /// The node that gives a subtree its outline, inside the empty frames that only place it.
    pub fn face(&self, mut index: usize) -> usize {
        loop {
            let (node, branch) = (&self.nodes[index], &self.branches[index]);
            let mut filled = branch.children.iter().filter(|&&child| !self.branches[child].content.is_empty());
            match (filled.next(), filled.next()) {
                (Some(&only), None) if !has_words(node) && !is_target(node) && !scrolls(node) => index = only,
                _ => return index,
            }
        }
    }
}
