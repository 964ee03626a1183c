//! Screens that a picture does not show.

use phonegate_practice::{AppId, Config, Fault};
use serde_json::json;

use crate::support::*;

async fn secure(api: u32, app: AppId) -> Rig {
    Rig::working_on(Config { api, faults: vec![Fault::SecureWindows], ..Config::default() }, app).await
}

#[tokio::test]
async fn a_secure_window_says_why_it_is_black_or_missing() {
    for (api, line) in [(29, "no picture"), (34, "picture")] {
        let rig = secure(api, AppId::Settings).await;
        for arguments in [json!({ "screenshot": true }), json!({ "save": "shot" })] {
            let why = field(&rig.step("phone_observe", arguments).await, line);
            assert!(why.contains("the app forbids screenshots") && why.contains("Use the elements"), "{why}");
        }
        rig.phone.set_fault(Fault::SecureWindows, false);
        for app in [AppId::Settings, AppId::Calculator, AppId::Arcade] {
            rig.phone.open(app);
            let shown = rig.result_for("ada", "phone_observe", json!({ "screenshot": true })).await;
            assert!(shown.image.is_some() && !shown.text.contains("picture"), "{}", shown.text);
        }
    }
}

#[tokio::test]
async fn a_secure_canvas_is_unread_and_not_empty() {
    if !crate::ocr::has_engine().await {
        return;
    }
    let rig = secure(34, AppId::Arcade).await;
    let screen = rig.step("phone_observe", json!({ "ocr": true })).await;
    assert!(field(&screen, "no OCR").contains("forbids screenshots") && screen.contains("no_ocr @"), "{screen}");
}

#[tokio::test]
async fn a_secure_keypad_takes_no_tap_whether_its_picture_is_black_or_missing() {
    for api in [29, 34] {
        let rig = secure(api, AppId::Calculator).await;
        let seven = ref_of(&rig.screen().await, "\"7\"");
        assert_status(&rig.call("phone_tap", json!({ "ref": seven })).await, "blocked_by_policy");
        assert_eq!(rig.phone.inputs(), [], "API {api}");
    }
}
