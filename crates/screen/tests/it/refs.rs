use std::collections::HashMap;

use phonegate_screen::Ref;
use proptest::prelude::*;

use super::*;

/// Rows of a name, a shared price and a Delete button, scrolled by `offset` pixels.
fn basket(names: &[u32], offset: i32) -> Vec<Node> {
    let mut nodes = vec![list([0, 100, 600, 1100])];
    for (name, top) in names.iter().zip((100 - offset..).step_by(100)) {
        nodes.extend([
            node(1, "", [0, top, 600, top + 100]),
            Node { id: "name".into(), ..node(2, &format!("Item {name}"), [0, top, 300, top + 100]) },
            node(2, "$5", [300, top, 400, top + 100]),
            button(2, "Delete", [400, top, 600, top + 100]),
        ]);
    }
    nodes
}

fn ref_of(view: &View, text: &str) -> Ref {
    view.lines.iter().find(|line| line.text.contains(text)).unwrap().reference
}

#[test]
fn the_last_rows_button_does_not_inherit_another_rows_ref() {
    let mut table = RefTable::default();
    let first = ref_of(&view(&mut table, basket(&[1], 0)), "Delete");
    assert_ne!(ref_of(&view(&mut table, basket(&[2], 0)), "Delete"), first);
}

#[test]
fn an_element_whose_words_change_in_place_keeps_its_ref() {
    let page = |display: &str| {
        vec![Node { id: "display".into(), ..node(0, display, [0, 0, 600, 100]) }, button(0, "8", [0, 100, 100, 200])]
    };
    let mut table = RefTable::default();
    let before = view(&mut table, page("0"));
    assert_eq!(view(&mut table, page("72")).since(&before), r#"~ [1] text "72""#);
}

#[test]
fn a_row_keeps_its_ref_when_its_summary_changes() {
    let page = |summary| {
        vec![
            list([0, 0, 600, 1200]),
            button(1, "", [0, 0, 600, 100]),
            node(2, "Wi-Fi", [0, 0, 600, 50]),
            node(2, summary, [0, 50, 600, 100]),
        ]
    };
    let mut table = RefTable::default();
    let before = view(&mut table, page("Off"));
    assert_eq!(view(&mut table, page("On")).since(&before), r#"~ [2] button "Wi-Fi, On""#);
}

#[test]
fn a_button_keeps_its_ref_through_a_new_count_and_not_through_new_words() {
    let mut table = RefTable::default();
    let refs = ["Cart (0)", "Cart (12)", "Leave team"].map(|label| {
        let page = vec![
            button(0, label, [0, 0, 600, 100]),
            button(0, "Home", [0, 1100, 300, 1200]),
            button(0, "Me", [300, 1100, 600, 1200]),
        ];
        table.assign(&mut screen_of(&[window(page)]).elements)[0]
    });
    assert_eq!(refs, [Ref(1), Ref(1), Ref(4)]);
}

#[test]
fn another_pages_elements_get_new_refs_even_in_the_same_places() {
    let mut table = RefTable::default();
    let pages = [("Main", "Next"), ("Main", "Pay"), ("Other", "Pay")].map(|(name, label)| {
        let page = Window { name: name.into(), ..window(vec![button(0, label, [0, 0, 600, 100])]) };
        table.assign(&mut screen_of(&[page]).elements)
    });
    assert_eq!(pages, [[Ref(1)], [Ref(2)], [Ref(3)]]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn refs_follow_their_rows_through_scrolls_inserts_and_removals(edits in prop::collection::vec((0..3u8, 0..30usize, 0..2000), 1..12)) {
        let (mut names, mut offset): (Vec<u32>, i32) = ((0..25).collect(), 0);
        let mut table = RefTable::default();
        let (mut owners, mut refs) = (HashMap::new(), HashMap::new());
        for (new_name, (edit, at, scroll)) in (100..).zip(edits) {
            match edit {
                0 => offset = scroll,
                1 => names.insert(at % names.len(), new_name),
                _ => drop(names.remove(at % names.len())),
            }
            let mut screen = screen_of(&[window(basket(&names, offset))]);
            let assigned = table.assign(&mut screen.elements);
            let mut row = String::new();
            for (element, reference) in screen.elements.iter().zip(assigned) {
                if element.id == "name" {
                    row.clone_from(&element.label);
                }
                let who = format!("{} of {row}", element.label);
                prop_assert_eq!(&*owners.entry(reference).or_insert_with(|| who.clone()), &who);
                prop_assert_eq!(*refs.entry(who).or_insert(reference), reference);
            }
        }
    }
}

/// As uiautomator gives them: cut at the list's edges, and without the texts that are out of sight.
fn settings(offset: i32) -> Vec<Node> {
    let mut nodes = vec![list([0, 100, 600, 1100])];
    for (name, top) in (0..30).zip((100 - offset..).step_by(200)) {
        let within = |from: i32, to: i32| [0, (top + from).max(100), 600, (top + to).min(1100)];
        let row = [
            button(1, "", within(0, 200)),
            node(2, &format!("Setting {name}"), within(30, 90)),
            node(2, "On", within(110, 170)),
        ];
        nodes.extend(row.into_iter().filter(|node| !node.bounds.is_empty()));
    }
    nodes
}

#[test]
fn a_half_scrolled_row_keeps_its_ref_and_its_label() {
    let mut table = RefTable::default();
    let first = view(&mut table, settings(0)).lines[1].clone();
    assert_eq!(first.text, r#"button "Setting 0, On""#);
    for offset in [100, 180, 180, 100, 0] {
        assert_eq!(view(&mut table, settings(offset)).lines[1], first, "at {offset}");
    }
}

#[test]
fn a_row_that_scrolls_in_keeps_the_ref_that_its_first_part_got() {
    let mut table = RefTable::default();
    let stub = view(&mut table, settings(900)).lines[1].clone();
    assert_eq!(stub.text, r#"button "On""#);
    assert_eq!(ref_of(&view(&mut table, settings(700)), "Setting 4"), stub.reference);
}

#[test]
fn two_rows_cut_down_to_the_same_summary_are_not_one() {
    let mut table = RefTable::default();
    let refs = [900, 2900, 4900].map(|offset| view(&mut table, settings(offset)).lines[1].reference);
    assert!(refs[0] != refs[1] && refs[1] != refs[2] && refs[0] != refs[2], "{refs:?}");
}

#[test]
fn a_row_is_named_whole_where_the_tree_has_its_hidden_texts() {
    let row = [button(1, "", [0, 0, 600, 200]), node(2, "Wi-Fi", [0, 20, 600, 80]), node(2, "On", [0, 120, 600, 180])];
    let shown = view(&mut RefTable::default(), [&[list([0, 100, 600, 1100])], &row[..]].concat());
    assert_eq!(shown.lines[1].text, r#"button "Wi-Fi, On""#);
}

#[test]
fn a_row_that_left_half_shown_comes_back_whole_with_its_ref() {
    let mut table = RefTable::default();
    let half = view(&mut table, settings(100)).lines.pop().unwrap();
    assert_eq!(half.text, r#"button "Setting 5""#);
    view(&mut table, settings(4000));
    assert_eq!(ref_of(&view(&mut table, settings(600)), "Setting 5, On"), half.reference);
}
