//! What lies over what in one window, and where a tap goes.

use phonegate_screen::{Element, Point};
use proptest::prelude::*;

use super::*;

const WHOLE: [i32; 4] = [0, 0, 600, 1200];

fn drawn(drawing_order: u32, node: Node) -> Node {
    Node { drawing_order, ..node }
}

fn listed(parts: &[&[Node]]) -> Vec<Element> {
    screen_of(&[window([&[node(0, "", WHOLE)][..], &parts.concat()].concat())]).elements
}

fn labels(parts: &[&[Node]]) -> Vec<String> {
    listed(parts).into_iter().map(|element| element.label).filter(|label| !label.is_empty()).collect()
}

fn tap(parts: &[&[Node]], label: &str) -> Option<Point> {
    listed(parts).into_iter().find(|element| element.label == label).unwrap().tap_point()
}

fn inbox(order: u32) -> [Node; 4] {
    [
        drawn(order, node(1, "", WHOLE)),
        node(2, "Inbox", [20, 50, 300, 100]),
        button(2, "Drafts", [20, 400, 580, 480]),
        button(2, "Compose", [20, 1000, 580, 1080]),
    ]
}

fn dialog(order: u32) -> [Node; 3] {
    [
        drawn(order, node(1, "", [100, 550, 500, 850])),
        node(2, "Leave?", [120, 570, 480, 620]),
        button(2, "Stay", [300, 760, 480, 830]),
    ]
}

fn scrim(order: u32) -> [Node; 1] {
    [drawn(order, button(1, "", WHOLE))]
}

fn rows(order: u32) -> Vec<Node> {
    let row = |at: i32| button(2, &format!("Row {at}"), [0, at * 200, 600, at * 200 + 200]);
    [drawn(order, Node { depth: 1, ..list(WHOLE) })].into_iter().chain((0..6).map(row)).collect()
}

#[test]
fn a_page_hides_the_one_that_is_drawn_before_it_wherever_it_is_listed() {
    let scrolling = |order| [drawn(order, Node { depth: 1, ..list(WHOLE) }), node(2, "Profile", [320, 50, 580, 100])];
    assert_eq!(labels(&[&inbox(1), &scrolling(2)]), ["Profile"]);
    assert_eq!(labels(&[&scrolling(2), &inbox(1)]), ["Profile"]);
}

#[test]
fn a_page_that_takes_no_touches_is_known_by_its_words_lying_on_others() {
    let profile = |order| {
        [
            drawn(order, node(1, "", WHOLE)),
            node(2, "Profile", [20, 50, 300, 100]),
            button(2, "Share", [20, 700, 580, 780]),
        ]
    };
    assert_eq!(labels(&[&profile(2), &inbox(1)]), ["Profile", "Share"]);
    assert_eq!(labels(&[&inbox(0), &profile(0)]), ["Profile", "Share"]);
}

#[test]
fn without_an_order_a_later_page_or_overlay_hides_a_page_and_spares_a_bar() {
    let inside =
        |nodes: &[Node]| nodes.iter().map(|one| Node { depth: one.depth + 1, ..one.clone() }).collect::<Vec<_>>();
    assert_eq!(labels(&[&inbox(0), &scrim(0), &inside(&dialog(0))]), ["Leave?", "Stay"]);
    assert_eq!(
        labels(&[&inbox(0), &[node(1, "", WHOLE)], &inside(&scrim(0)), &inside(&dialog(0))]),
        ["Leave?", "Stay"]
    );
    assert_eq!(labels(&[&inbox(0), &[Node { depth: 1, ..list(WHOLE) }, node(2, "Me", [320, 150, 580, 200])]]), ["Me"]);
    let sticky = [button(1, "Save", [0, 1060, 600, 1200])];
    assert_eq!(tap(&[&sticky, &rows(0)], "Save"), Some(Point::new(300, 1130)));
    let swiped =
        [node(2, "", [0, 0, 600, 200]), button(3, "Archive", [450, 0, 600, 200]), button(3, "", [0, 0, 600, 200])];
    assert_eq!(labels(&[&rows(0)[..1], &swiped, &[node(4, "Mail", [20, 20, 300, 90])]]), ["Mail"]);
}

#[test]
fn an_open_drawer_hides_the_page_beside_it_too() {
    let layout = Node { class: "androidx.drawerlayout.widget.DrawerLayout".into(), ..node(0, "", WHOLE) };
    let drawer = [node(1, "", [0, 0, 400, 1200]), button(2, "Starred", [0, 200, 400, 300])];
    assert_eq!(labels(&[std::slice::from_ref(&layout), &inbox(0), &drawer]), ["Starred"]);
    assert_eq!(labels(&[&[layout], &inbox(0)]).len(), 3);
}

#[test]
fn a_row_whose_words_are_under_a_bar_keeps_them() {
    let row = [button(2, "", [0, 0, 600, 200]), node(3, "One", [20, 50, 400, 150])];
    let bar = [drawn(2, node(1, "", [0, 30, 600, 170])), button(2, "Up", [0, 30, 600, 170])];
    assert!(tap(&[&bar, &[drawn(1, Node { depth: 1, ..list([0, -50, 600, 1200]) })], &row], "One").is_some());
}

#[test]
fn a_scrim_hides_the_page_and_never_its_own_dialog() {
    let orders: [&[&[Node]]; 5] = [
        &[&inbox(1), &scrim(2), &dialog(3)],
        &[&dialog(3), &scrim(2), &inbox(1)],
        &[&inbox(0), &scrim(0), &dialog(0)],
        &[&inbox(0), &dialog(0), &scrim(0)],
        &[&dialog(0), &scrim(0)],
    ];
    for parts in orders {
        assert_eq!(labels(parts), ["Leave?", "Stay"]);
        assert_eq!(tap(parts, "Stay"), Some(Point::new(390, 795)));
    }
}

#[test]
fn a_tap_on_a_scrim_keeps_off_its_dialog() {
    let dismiss = |order| [Node { description: "Dismiss".into(), ..scrim(order)[0].clone() }];
    for parts in [[&dismiss(1)[..], &dialog(2)], [&dialog(0), &dismiss(0)]] {
        assert!(!Rect::new(100, 550, 500, 850).contains(tap(&parts, "Dismiss").unwrap()));
    }
}

#[test]
fn under_a_bare_scrim_the_words_stay_and_take_no_tap() {
    let parts: &[&[Node]] = &[&inbox(1), &scrim(2)];
    assert_eq!(labels(parts), ["Inbox"]);
    assert_eq!(tap(parts, "Inbox"), None);
}

#[test]
fn a_see_through_frame_of_bars_hides_only_what_is_under_them() {
    let bars = |order| {
        [
            drawn(order, node(1, "", WHOLE)),
            node(2, "", [0, 0, 600, 120]),
            button(3, "Back", [0, 0, 300, 120]),
            node(2, "", [0, 1040, 600, 1200]),
            button(3, "Home", [0, 1040, 250, 1200]),
            button(3, "Me", [350, 1040, 600, 1200]),
        ]
    };
    for parts in [[&rows(1)[..], &bars(2)], [&bars(2), &rows(1)], [&rows(0), &bars(0)], [&bars(0), &rows(0)]] {
        assert_eq!(labels(&parts).len(), 9);
        assert!(tap(&parts, "Row 5").unwrap().y < 1040 && tap(&parts, "Row 0").unwrap().y >= 120);
        assert_eq!(tap(&parts, "Home"), Some(Point::new(125, 1120)));
    }
}

#[test]
fn the_empty_part_of_a_frame_around_a_bar_hides_nothing() {
    let tabs =
        [drawn(2, node(1, "", [0, 0, 600, 400])), node(2, "", [0, 0, 600, 200]), button(3, "Home", [0, 0, 600, 200])];
    assert_eq!(labels(&[&rows(1), &tabs])[..2], ["Home", "Row 1"]);
}

#[test]
fn a_floating_button_is_reached_and_so_is_the_row_under_it() {
    let floating = [button(1, "New", [250, 650, 350, 750])];
    for parts in [[&rows(0)[..], &floating], [&floating, &rows(0)]] {
        assert_eq!(tap(&parts, "New"), Some(Point::new(300, 700)));
        assert!(!floating[0].bounds.contains(tap(&parts, "Row 3").unwrap()));
    }
}

#[test]
fn an_element_that_others_fill_takes_no_tap() {
    let halves = [
        button(1, "Answer", [0, 0, 600, 100]),
        button(2, "Yes", [0, 0, 300, 100]),
        button(2, "No", [300, 0, 600, 100]),
    ];
    assert_eq!(tap(&[&halves], "Answer"), None);
    let glass = [drawn(1, button(1, "Pay", [0, 0, 600, 100])), drawn(2, button(1, "", [0, 0, 600, 100]))];
    assert_eq!(tap(&[&glass], "Pay"), None);
}

#[test]
fn words_under_the_button_that_stands_for_them_are_kept() {
    let parts: &[&[Node]] =
        &[&[drawn(1, node(1, "Soup", [20, 20, 200, 80])), drawn(2, button(1, "", [0, 0, 600, 100]))]];
    assert_eq!(tap(parts, "Soup"), Some(Point::new(110, 50)));
}

#[test]
fn what_is_covered_is_kept_for_the_pictures() {
    let nodes = [&[node(0, "", WHOLE)][..], &inbox(1), &scrim(2), &dialog(3)].concat();
    let behind = phonegate_screen::list(SIZE, &[window(nodes)]).unwrap().behind;
    assert_eq!(behind.iter().map(|one| &*one.label).collect::<Vec<_>>(), ["Inbox", "Drafts", "Compose"]);
}

#[test]
fn a_touch_may_reach_what_is_only_guessed_to_be_covered() {
    let may_reach = |order: u32, y: i32| {
        let upper = [
            drawn(order * 2, node(1, "", WHOLE)),
            node(2, "Profile", [20, 50, 300, 100]),
            button(2, "Next", [20, 400, 580, 480]),
        ];
        let nodes = [&[node(0, "", WHOLE)][..], &inbox(order), &upper].concat();
        let behind = phonegate_screen::list(SIZE, &[window(nodes)]).unwrap().behind;
        Screen { behind, ..Screen::default() }.behind_at(Point::new(300, y)).count()
    };
    assert_eq!([may_reach(0, 440), may_reach(1, 440), may_reach(1, 1040)], [1, 0, 1]);
}

/// A view as Android has it, for a hit test that knows nothing of elements.
#[derive(Debug, Clone)]
struct Widget {
    /// Shares of its parent's sides, in percent: left, top, width and height.
    place: [i32; 4],
    clickable: bool,
    scrolls: bool,
    elevation: u8,
    children: Vec<Widget>,
}

fn widgets() -> impl Strategy<Value = Vec<Widget>> {
    let side = || prop_oneof![Just((0, 100)), (0..90, 10..100)];
    let widget = move |children: BoxedStrategy<Vec<Widget>>| {
        (side(), side(), prop::bool::weighted(0.6), prop::bool::weighted(0.15), any::<u8>(), children).prop_map(
            |((left, width), (top, height), clickable, scrolls, elevation, children)| {
                let place = [left, top, width.min(100 - left), height.min(100 - top)];
                Widget { place, clickable, scrolls, elevation, children }
            },
        )
    };
    let leaf = widget(Just(Vec::new()).boxed());
    let tree = leaf.prop_recursive(3, 24, 4, move |inner| widget(prop::collection::vec(inner, 0..4).boxed()));
    prop::collection::vec(tree, 1..5)
}

/// Each target is named after its index. Siblings stay in the order given, whatever their elevation.
fn flatten(siblings: &[Widget], within: Rect, depth: usize, nodes: &mut Vec<Node>) {
    for (at, widget) in siblings.iter().enumerate() {
        let [left, top, width, height] = widget.place;
        let (x, y) =
            (|share| within.left + within.width() * share / 100, |share| within.top + within.height() * share / 100);
        let bounds = Rect::new(x(left), y(top), x(left + width), y(top + height));
        let below =
            siblings.iter().enumerate().filter(|(other, one)| (one.elevation, *other) <= (widget.elevation, at));
        let mut states = States::empty();
        states.set(States::CLICKABLE, widget.clickable);
        states.set(States::SCROLLABLE, widget.scrolls);
        let description = if widget.clickable { format!("<{}>", nodes.len()) } else { String::new() };
        nodes.push(Node { depth, description, states, bounds, drawing_order: below.count() as u32, ..Node::default() });
        flatten(&widget.children, bounds, depth + 1, nodes);
    }
}

/// The last-drawn child under the point is asked first, then the others, then the view itself.
fn dispatch(nodes: &[Node], index: usize, point: Point) -> Option<usize> {
    let view = nodes.get(index).filter(|view| view.bounds.contains(point))?;
    let inside = (index + 1..nodes.len()).take_while(|&other| nodes[other].depth > view.depth);
    let mut children: Vec<usize> = inside.filter(|&other| nodes[other].depth == view.depth + 1).collect();
    children.sort_by_key(|&child| nodes[child].drawing_order);
    let takes = view.states.intersects(States::CLICKABLE | States::SCROLLABLE);
    children.into_iter().rev().find_map(|child| dispatch(nodes, child, point)).or(takes.then_some(index))
}

proptest! {
    #![proptest_config(Config { cases: 1500, ..seeded() })]

    #[test]
    fn a_tap_lands_on_its_own_element_however_views_and_windows_overlap(
        widgets in widgets(),
        bubble in prop::option::of((0..500, 0..1100)),
    ) {
        let mut nodes = vec![node(0, "", WHOLE)];
        flatten(&widgets, SIZE.rect(), 1, &mut nodes);
        let region: Vec<Rect> = bubble.map(|(x, y)| Rect::new(x, y, x + 150, y + 150)).into_iter().collect();
        let screen = screen_of(&[Window { region: region.clone(), ..Window::default() }, window(nodes.clone())]);
        for element in screen.elements.iter().filter(|element| element.is_target()) {
            let Some(point) = element.tap_point() else { continue };
            prop_assert!(!region.iter().any(|bubble| bubble.contains(point)));
            let taker = dispatch(&nodes, 0, point).map(|index| &nodes[index].description);
            prop_assert_eq!(taker, Some(&element.label), "at {:?}", point);
        }
        // Refusing everything would pass too, so the view that is drawn last must be reached.
        let middle = SIZE.rect().center();
        let is_on_top = |index: usize| {
            let Rect { left, top, right, bottom } = nodes[index].bounds;
            let lines = |low: i32, high: i32| (low..high).step_by(3).chain([high - 1]);
            lines(left, right).all(|x| lines(top, bottom).all(|y| dispatch(&nodes, 0, Point::new(x, y)) == Some(index)))
        };
        let small = dispatch(&nodes, 0, middle).filter(|&index| nodes[index].bounds.area() < 20_000);
        if let Some(top) = small.filter(|&top| region.is_empty() && !nodes[top].description.is_empty() && is_on_top(top)) {
            let found = screen.elements.iter().find(|element| element.label == nodes[top].description);
            prop_assert!(found.is_some_and(|element| element.tap_point().is_some()), "{} is lost", nodes[top].description);
        }
    }
}
