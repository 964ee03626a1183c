#![allow(clippy::unwrap_used)]

mod diffs;
mod reading;
mod refs;
mod space;
mod stacking;
mod unread;

use phonegate_screen::{App, Node, Rect, RefTable, Role, Screen, Size, States, View, ViewOptions, Window};
use proptest::test_runner::{Config, RngSeed};

/// Small enough that the agent's space is the phone's.
const SIZE: Size = Size::new(600, 1200);

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn node(depth: usize, text: &str, [left, top, right, bottom]: [i32; 4]) -> Node {
    Node { depth, text: text.into(), bounds: Rect::new(left, top, right, bottom), ..Node::default() }
}

fn with(states: States, node: Node) -> Node {
    Node { states, ..node }
}

fn button(depth: usize, text: &str, bounds: [i32; 4]) -> Node {
    with(States::CLICKABLE, node(depth, text, bounds))
}

fn list(bounds: [i32; 4]) -> Node {
    Node { role: Role::List, ..with(States::SCROLLABLE, node(0, "", bounds)) }
}

fn window(nodes: Vec<Node>) -> Window {
    Window { app: "shop".into(), name: "Main".into(), region: vec![SIZE.rect()], nodes }
}

fn screen_of(windows: &[Window]) -> Screen {
    Screen {
        app: App::new("shop", "Shop"),
        size: SIZE,
        elements: phonegate_screen::list(SIZE, windows).unwrap().elements,
        ..Screen::default()
    }
}

fn view(table: &mut RefTable, nodes: Vec<Node>) -> View {
    let mut screen = screen_of(&[window(nodes)]);
    let refs = table.assign(&mut screen.elements);
    View::new(&screen, &refs, ViewOptions::default())
}
