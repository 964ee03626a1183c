//! What an agent is told about typing, on a phone that has only adb.

use phonegate_practice::{AppId, Config, Fault, Key};
use serde_json::json;

use crate::support::*;

/// With the focus on a field that has a description and holds `text`.
async fn focused_on(id: &'static str, text: &str) -> Rig {
    let config = Config { api: 31, faults: [Fault::ShellHostFails].into(), ..Config::default() };
    let rig = Rig::working_on(config, AppId::Fields).await;
    rig.phone.edit(|model| {
        let field = model.field(id).unwrap();
        (field.text, field.description) = (text.into(), "Recipe search");
        model.focus_field(id);
    });
    rig.screen().await;
    rig
}

#[tokio::test]
async fn a_formatted_number_is_settled_with_what_it_reads() {
    let rig = focused_on("phone", "").await;
    let result = rig.step("phone_type", json!({ "text": "2025550143", "submit": true })).await;
    assert!(result.contains("formatted the text, and reads \"(202) 555-0143\""), "{result}");
    assert_eq!(rig.phone.apps().fields.submitted, [("phone", "(202) 555-0143".into())]);
}

#[tokio::test]
async fn text_is_appended_past_a_cursor_in_the_middle() {
    let old = "the quick order for the north office needs twelve blue folders and a lamp";
    let rig = focused_on("ordinary", old).await;
    rig.phone.edit(|model| (20..old.len()).for_each(|_| model.press(Key::Left)));
    rig.step("phone_type", json!({ "text": " today", "append": true })).await;
    assert_eq!(rig.phone.apps().fields.text("ordinary").unwrap(), format!("{old} today"));
}

#[tokio::test]
async fn an_emptied_field_is_said_to_show_its_hint() {
    for id in ["ordinary", "chat"] {
        let rig = focused_on(id, "lentil soup").await;
        let result = rig.step("phone_type", json!({ "text": "" })).await;
        assert!(result.contains("is empty, and shows its hint"), "{result}");
        assert_eq!(rig.phone.apps().fields.text(id), Some(""));
    }
}
