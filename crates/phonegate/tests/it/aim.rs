//! Steps on screens where other windows are in the way, or that cannot be read.

use std::sync::Arc;

use phonegate_practice::model::SavedScreen;
use phonegate_practice::{AppId, Fault, Input};
use serde_json::json;

use crate::support::*;

/// A bubble lies on the middle of one button, and a taskbar on most of the other.
const OVERLAID: &str = r#"<hierarchy>
  <node package="com.example.shop" bounds="[0,0][1080,2400]">
    <node class="android.widget.Button" text="Next" clickable="true" bounds="[40,1000][1040,1160]"/>
    <node class="android.widget.Button" text="More" clickable="true" bounds="[40,2140][1040,2400]"/>
  </node>
  <node package="com.example.chat" clickable="true" content-desc="Chat" bounds="[440,980][640,1180]"/>
  <node package="com.example.launcher" clickable="true" content-desc="Apps" bounds="[0,2200][1080,2400]"/>
</hierarchy>"#;

fn take_the_companion_away(rig: &Rig) {
    rig.phone.set_fault(Fault::ShellHostFails, true);
    rig.phone.set_fault(Fault::HostKilled, true);
}

#[tokio::test]
async fn a_tap_keeps_off_other_apps_windows_with_the_companion_and_without() {
    let rig = Rig::working_in(AppId::Calculator).await;
    let saved = Arc::new(SavedScreen::parse(OVERLAID.as_bytes(), None).unwrap());
    rig.phone.handset().with(|model| model.show_saved(saved.clone()));
    for _ in 0..2 {
        for label in ["Next", "More"] {
            assert_status(&rig.tap(label).await, "settled");
            let Some(Input::Tap(at)) = rig.phone.inputs().pop() else { panic!("no tap on {label}") };
            assert_eq!(saved.landing(at).node.map(|number| saved.nodes[number].get("text")), Some(label));
        }
        take_the_companion_away(&rig);
    }
}

#[tokio::test]
async fn a_screen_that_never_rests_can_be_left() {
    let rig = Rig::working_in(AppId::Calculator).await;
    take_the_companion_away(&rig);
    rig.phone.set_fault(Fault::DumpNeverIdle, true);
    rig.step("phone_release", json!({})).await;
    assert!(field(&rig.step("phone_connect", json!({ "task": "Leave" })).await, "unreadable").contains("idle"));
    assert!(rig.outcome("phone_tap", json!({ "x": 300, "y": 900 })).await.starts_with("error"));
    rig.step("phone_key", json!({ "key": "home" })).await;
    assert_eq!(rig.phone.edit(|phone| phone.front), AppId::Launcher);
    rig.step("phone_launch", json!({ "app": "Lunchbox" })).await;
    assert_eq!(rig.phone.edit(|phone| phone.front), AppId::Lunchbox);
}
