//! What is left of an area once others lie over it.

use std::cmp::Reverse;

use crate::Rect;

/// A strip thinner than this cannot be read or hit.
const MIN_USEFUL_SIDE: i32 = 12;
/// Real phones have a handful; the bound keeps a read linear in its nodes.
const MAX_COVERS: usize = 128;
/// Only the largest parts are followed, which bounds the work.
const MAX_PARTS: usize = 32;

/// The regions of the windows above one.
#[derive(Default)]
pub(crate) struct Covers(Vec<Rect>);

impl Covers {
    pub fn add(&mut self, region: &[Rect]) {
        let room = MAX_COVERS.saturating_sub(self.0.len());
        self.0.extend(region.iter().filter(|rect| !rect.is_empty()).take(room));
    }

    pub fn over(&self, area: Rect) -> impl Iterator<Item = Rect> {
        self.0.iter().copied().filter(move |cover| cover.overlaps(area))
    }

    pub fn reachable(&self, area: Rect) -> Rect {
        uncovered(area, &self.over(area).collect::<Vec<_>>())
    }
}

/// The largest useful rectangles of `area` that no cover touches, largest first. They may overlap.
pub(crate) fn free_parts(area: Rect, covers: impl IntoIterator<Item = Rect>) -> Vec<Rect> {
    let is_useful = |part: &Rect| {
        part.width() >= MIN_USEFUL_SIDE.min(area.width()) && part.height() >= MIN_USEFUL_SIDE.min(area.height())
    };
    let mut parts = if area.is_empty() { Vec::new() } else { vec![area] };
    for cover in covers {
        let split: Vec<Rect> = parts.extract_if(.., |part| part.overlaps(cover)).collect();
        for part in split {
            let sides = [
                Rect { bottom: cover.top, ..part },
                Rect { top: cover.bottom, ..part },
                Rect { right: cover.left, ..part },
                Rect { left: cover.right, ..part },
            ];
            for side in sides.into_iter().filter(is_useful) {
                if !parts.iter().any(|known| known.encloses(side)) {
                    parts.push(side);
                }
            }
        }
        parts.sort_by_key(|part| Reverse(part.area()));
        parts.truncate(MAX_PARTS);
    }
    parts
}

/// The box around what shows of `area`; empty when nothing useful does.
pub(crate) fn showing(area: Rect, covers: &[Rect]) -> Rect {
    if covers.is_empty() {
        return area;
    }
    free_parts(area, covers.iter().copied()).into_iter().fold(Rect::default(), Rect::union)
}

/// The largest part of `area` between the covers that cross it, such as bars and the keyboard.
/// Empty when nothing useful is left.
pub fn uncovered(area: Rect, covers: &[Rect]) -> Rect {
    let crosses = |cover: &Rect| {
        let under = cover.intersection(area);
        !under.is_empty() && (under.width() >= area.width() / 8 * 7 || under.height() >= area.height() / 8 * 7)
    };
    let between = free_parts(area, covers.iter().copied().filter(crosses));
    showing(between.first().copied().unwrap_or_default(), covers)
}
