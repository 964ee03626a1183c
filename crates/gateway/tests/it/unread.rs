//! Screens that cannot be read, or not whole, or not told in one result.

use phonegate_driver::Error;
use phonegate_screen::{Element, Rect, Role, States, TreeTooLarge};
use serde_json::json;

use crate::support::*;

const MAX_BYTES: usize = 40_000;

#[tokio::test(start_paused = true)]
async fn on_a_screen_that_cannot_be_read_only_the_ways_out_work() {
    for failure in [TreeTooLarge::Nodes.into(), Error::Failed("it never holds still".into())] {
        let rig = Rig::new(CONFIG);
        rig.phone.edit(|shop| shop.unreadable = Some(failure.clone()));
        let ada = rig.agent("ada");
        let connected = ada.connect().await;
        assert_status(&connected, "settled");
        assert_eq!(field(&connected, "unreadable"), failure.to_string());
        for (tool, arguments) in [
            ("phone_tap", json!({ "x": 200, "y": 150 })),
            ("phone_key", json!({ "key": "enter" })),
            ("phone_swipe", json!({ "direction": "up" })),
            ("phone_observe", json!({ "screenshot": true })),
        ] {
            let refused = ada.call(tool, arguments).await;
            assert!(refused.starts_with("error") && refused.contains("Back, Home"), "{refused}");
        }
        assert!(rig.phone.inputs().is_empty());
        for (tool, arguments) in [
            ("phone_key", json!({ "key": "back" })),
            ("phone_key", json!({ "key": "home" })),
            ("phone_launch", json!({ "app": "example.notes" })),
        ] {
            let done = ada.call(tool, arguments).await;
            assert!(done.starts_with("settled\nunreadable: "), "{done}");
        }
        rig.phone.edit(|shop| shop.locked = true);
        assert_status(&ada.call("phone_key", json!({ "key": "back" })).await, "device_locked");
        rig.phone.edit(|shop| (shop.locked, shop.unreadable) = (false, None));
        assert!(ada.call("phone_key", json!({ "key": "back" })).await.contains("Show more"));
        assert_eq!(rig.phone.inputs().len(), 4);
    }
}

#[tokio::test(start_paused = true)]
async fn a_text_is_not_gone_where_it_could_be_in_what_was_not_read() {
    let cases: [(Redraw, &str); 4] = [
        (|_| {}, "settled"),
        (|screen| screen.unread.partial = true, "error: not_found"),
        (|screen| screen.unread.areas = vec![screen.size.rect()], "error: not_found"),
        (
            |screen| {
                screen.elements.push(Element { role: Role::Image, bounds: screen.size.rect(), ..Element::default() })
            },
            "error: not_found",
        ),
    ];
    for (redraw, status) in cases {
        let (rig, ada) = Rig::working().await;
        rig.phone.edit(|shop| shop.redraw = Some(redraw));
        let result = ada.call("phone_wait_for", json!({ "text": "Loading", "gone": true, "timeout_ms": 500 })).await;
        assert_status(&result, status);
        assert_eq!(result.contains("It is not known"), status != "settled", "{result}");
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_sees_through_typography() {
    let (rig, ada) = Rig::working().await;
    rig.phone.edit(|shop| {
        shop.redraw = Some(|screen| {
            screen.elements[0].label =
                "\u{200e}Don’t sub\u{ad}scribe to “Cafe\u{301}\u{a0}Ｘ” – ﬁne…\u{202c} «\u{a0}Straße\u{a0}»".into();
        });
    });
    let text = "don't subscribe to \"Café X\" - fine... \"STRASSE\"";
    assert_status(&ada.call("phone_wait_for", json!({ "text": "\u{200e}" })).await, "error: invalid_argument");
    assert_status(&ada.call("phone_wait_for", json!({ "text": text, "timeout_ms": 100 })).await, "settled");
    let stays = ada.call("phone_wait_for", json!({ "text": text, "gone": true, "timeout_ms": 100 })).await;
    assert_status(&stays, "error: not_found");
}

/// Follows each result's word on how to get the rest.
async fn all_parts(ada: &Agent, mut arguments: serde_json::Value) -> Vec<String> {
    let mut lines = Vec::new();
    for _ in 0..100 {
        let result = ada.call("phone_observe", arguments.clone()).await;
        assert!(result.len() <= MAX_BYTES, "{} bytes", result.len());
        lines.extend(result.lines().filter(|line| line.starts_with(['[', '…'])).map(str::to_owned));
        let Some((_, next)) = result.split_once("`from_line` ") else { return lines };
        arguments["from_line"] = next.split(' ').next().unwrap().parse::<u64>().unwrap().into();
    }
    panic!("the parts do not end");
}

#[tokio::test(start_paused = true)]
async fn a_long_screen_comes_in_parts_that_add_up_to_it() {
    let (rig, ada) = Rig::working().await;
    rig.phone.edit(|shop| {
        shop.redraw = Some(|screen| {
            let row = |at: i32| Element {
                label: format!("Row {at} {}", "語".repeat(300)),
                bounds: Rect::new(0, 200 + at * 2, 400, 202 + at * 2),
                states: States::IN_LIST,
                ..Element::default()
            };
            screen.elements.extend((0..190).map(row));
            screen.elements[2].label = "é\"".repeat(30_000);
            let states = States::SCROLLABLE | States::MORE_BEFORE;
            screen.elements.push(Element {
                role: Role::List,
                states,
                bounds: screen.size.rect(),
                ..Element::default()
            });
        });
    });
    let tapped = ada.tap(MORE).await;
    assert!(tapped.len() <= MAX_BYTES && tapped.contains("`from_line`"), "{} bytes", tapped.len());
    let lines = all_parts(&ada, json!({})).await;
    assert!(lines.iter().zip(1..).all(|(line, at)| line.starts_with(&format!("[{at}] "))) && lines.len() == 193);
    let whole = all_parts(&ada, json!({ "ref": 3 })).await.concat().replace('…', "");
    assert_eq!(whole.matches("é\\\"").count(), 30_000);

    let mut rows = 0;
    for _ in 0..20 {
        let result = ada.call("phone_read_list", json!({})).await;
        assert!(result.len() <= MAX_BYTES, "{} bytes", result.len());
        rows += result.lines().filter(|line| line.starts_with('"')).count();
        if field(&result, "stopped") == "the list ends." {
            break;
        }
    }
    assert_eq!(rows, 190);
}
