//! Which way a list scrolls, where the phone does not say.

use crate::States;
use crate::shape::Shape;

const AXES: States = States::SCROLLS_SIDEWAYS.union(States::SCROLLS_VERTICALLY);
/// By the end of a class's name. Earlier rows win.
const CLASSES: [(&[&str], States); 2] = [
    (&["HorizontalScrollView", "HorizontalGridView", "ViewPager", "Gallery"], States::SCROLLS_SIDEWAYS),
    (&["widget.ScrollView", "NestedScrollView", "ListView", "GridView", "Table"], States::SCROLLS_VERTICALLY),
];

/// Empty when nothing tells.
pub(crate) fn of(shape: &Shape<'_>, list: usize) -> States {
    let (node, branch) = (&shape.nodes[list], &shape.branches[list]);
    let by_class = |class: &str| {
        let known = CLASSES.iter().find(|(endings, _)| endings.iter().any(|ending| class.ends_with(ending)));
        known.map(|&(_, axis)| axis)
    };
    // AndroidX's newer pager leaves the scrolling to a list that fills it.
    let pager = branch
        .parent
        .filter(|&parent| shape.area(parent) == branch.area && shape.nodes[parent].class.ends_with("ViewPager"));
    Some(node.states & AXES)
        .filter(|said| !said.is_empty())
        .or_else(|| by_class(&node.class))
        .or(pager.map(|_| States::SCROLLS_SIDEWAYS))
        .unwrap_or_else(|| by_rows(shape, list))
}

/// Rows that stand one above another scroll that way, and so do those on one line.
fn by_rows(shape: &Shape<'_>, list: usize) -> States {
    let mut holder = list;
    while let [only] = shape.branches[holder].children[..]
        && shape.area(only).height() >= shape.area(list).height() / 10 * 9
    {
        holder = only;
    }
    let rows = shape.branches[holder].children.iter().map(|&row| shape.area(row)).filter(|row| !row.is_empty());
    let (lowest_top, highest_bottom) =
        (rows.clone().map(|row| row.top).max(), rows.clone().map(|row| row.bottom).min());
    let (last_left, first_right) = (rows.clone().map(|row| row.left).max(), rows.map(|row| row.right).min());
    match lowest_top {
        None => States::empty(),
        Some(_) if lowest_top >= highest_bottom => States::SCROLLS_VERTICALLY,
        Some(_) if last_left >= first_right => States::SCROLLS_SIDEWAYS,
        Some(_) => States::empty(),
    }
}
