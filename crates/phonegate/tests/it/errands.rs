//! Files, apps, links and changes to the phone.

use std::fs;

use phonegate_gateway::person::Subject;
use phonegate_policy::Kind;
use phonegate_practice::{AppId, Fault, practice_apk};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_file_is_pushed_on_approval_and_a_pull_replaces_nothing() {
    let rig = Rig::working_in(AppId::Launcher).await;
    let folder =
        std::path::PathBuf::from(field(&rig.step("phone_files", json!({ "action": "list" })).await, "computer"));
    fs::write(folder.join("note.txt"), "first").unwrap();
    let [push, pull] = ["push", "pull"].map(|action| json!({ "action": action, "path": "note.txt" }));
    rig.allowed("phone_files", push, Kind::WriteFile).await;
    assert_eq!(rig.phone.file("/sdcard/phonegate/note.txt").unwrap(), b"first");

    rig.phone.put_file("/sdcard/phonegate/note.txt", b"second");
    let listed = rig.step("phone_files", json!({ "action": "list" })).await;
    assert!(listed.contains("phone:\n\"note.txt\" 6 bytes") && listed.contains("\"note.txt\" 5 bytes"), "{listed}");
    let saved = field(&rig.step("phone_files", pull).await, "saved");
    assert_eq!(std::path::Path::new(&saved), folder.join("note (2).txt"));
    assert_eq!([fs::read(saved).unwrap(), fs::read(folder.join("note.txt")).unwrap()], [&b"second"[..], b"first"]);

    rig.phone.put_file("/sdcard/phonegate/large", &vec![7; 300_000]);
    rig.phone.set_fault(Fault::TransferCut, true);
    assert_status(
        &rig.call("phone_files", json!({ "action": "pull", "path": "large" })).await,
        "error: device_offline",
    );
    assert_eq!(files_under(&folder).len() + files_under(&rig.home.path().join("arriving")).len(), 2);
}

#[cfg(unix)]
#[tokio::test]
async fn no_path_leads_out_of_the_computers_folder() {
    let rig = Rig::working_in(AppId::Launcher).await;
    let folder = rig.home.path().join("files");
    fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(rig.home.path(), folder.join("up")).unwrap();
    rig.phone.put_file("/sdcard/phonegate/up/rules.toml", b"");
    for path in ["../config.toml", "/etc/hostname", "up/config.toml", "up/rules.toml", "a\nb"] {
        for (tool, action) in [("phone_files", "push"), ("phone_files", "pull"), ("phone_app", "install")] {
            assert_status(&rig.call(tool, json!({ "action": action, "path": path })).await, "error: invalid_argument");
        }
    }
    assert!(!rig.home.path().join("rules.toml").exists());
    let listed = rig.step("phone_files", json!({ "action": "list" })).await;
    assert!(listed.ends_with("files"), "{listed}");
}

#[tokio::test]
async fn apps_are_installed_stopped_read_and_removed_under_the_rules() {
    let rig = Rig::working_in(AppId::Lunchbox).await;
    let splits = rig.home.path().join("files/game");
    fs::create_dir_all(&splits).unwrap();
    fs::write(splits.join("base.apk"), practice_apk("my.game", 1, "", &["config.en"])).unwrap();
    fs::write(splits.join("en.apk"), practice_apk("my.game", 1, "config.en", &[])).unwrap();
    rig.allowed("phone_app", json!({ "action": "install", "path": "game" }), Kind::Install).await;
    assert_eq!(rig.phone.splits("my.game"), ["config.en"]);
    rig.allowed("phone_app", json!({ "action": "uninstall", "app": "my.game" }), Kind::Delete).await;
    assert!(!rig.phone.is_installed("my.game"));

    rig.phone.log(AppId::Lunchbox, "Your verification code is 481516");
    rig.phone.crash(AppId::Lunchbox, "java.lang.IllegalStateException: no cart");
    let log = rig.allowed("phone_app", json!({ "action": "logs", "app": "Lunchbox" }), Kind::ReadLogs).await;
    assert!(log.contains("no cart") && log.contains("verification code") && !log.contains("481516"), "{log}");
    assert!(log.lines().skip(1).all(|line| line.starts_with('"')), "{log}");
    assert_status(
        &rig.call("phone_app", json!({ "action": "logs", "app": "Practice Bank" })).await,
        "blocked_by_policy",
    );
    rig.allowed("phone_app", json!({ "action": "stop", "app": "Lunchbox" }), Kind::Commit).await;
    assert_eq!(rig.phone.front(), AppId::Launcher);
    let report =
        fs::read_to_string(field(&rig.step("phone_release", json!({ "export": true })).await, "saved")).unwrap();
    assert!(report.contains("Read the log of") && !report.contains("no cart"));
}

#[tokio::test]
async fn a_turned_and_darkened_phone_is_put_back_at_the_tasks_end() {
    let rig = Rig::working_in(AppId::Calculator).await;
    let state = || (rig.phone.setting("system", "user_rotation"), rig.phone.surroundings().night_mode);
    let before = state();
    let turned = rig.step("phone_device", json!({ "rotation": "landscape", "appearance": "Dark" })).await;
    assert!(turned.contains("1568x706") && state().1 == "yes", "{turned}");
    assert_status(&rig.call("phone_device", json!({ "location": [91, 0] })).await, "error: invalid_argument");
    rig.allowed("phone_device", json!({ "location": [48.85, 2.35] }), Kind::Settings).await;
    assert!(rig.phone.surroundings().mock_location().is_some());
    rig.step("phone_release", json!({})).await;
    assert_eq!((state(), rig.phone.surroundings().mock_location().is_some()), (before, false));
}

#[tokio::test]
async fn a_link_is_judged_as_the_app_that_opens_it() {
    let rig = Rig::working_in(AppId::Launcher).await;
    let link = |url: &str| json!({ "app": url });
    rig.phone.clear_log();
    for url in ["intent:#Intent;end", "FILE:///sdcard/a", "content://sms", "javascript:alert(1)"] {
        assert_status(&rig.call("phone_launch", link(url)).await, "blocked_by_policy");
    }
    assert!(!rig.phone.commands().concat().contains(&"resolve-activity".into()));
    assert_status(&rig.call("phone_launch", link("nobody://home")).await, "error: not_found");
    let choice = rig.call("phone_launch", link("https://coupons.example/1")).await;
    assert!(
        choice.starts_with("error: unsupported") && choice.contains("Arcade") && choice.contains("Lunchbox"),
        "{choice}"
    );
    rig.allowed("phone_launch", link("lunchbox://cart"), Kind::OpenLink).await;

    assert_status(&rig.call("phone_launch", link("https://bank.example/pay")).await, "approval_pending");
    assert!(matches!(rig.card().await.subject, Subject::OpenApp { app, .. } if app.name == "Practice Bank"));
    assert_eq!(rig.phone.opened_links(), [(AppId::Lunchbox, "lunchbox://cart".into())]);
}

#[tokio::test]
async fn a_clone_takes_its_links_and_is_blocked_with_its_original() {
    let rig = Rig::working_in(AppId::Launcher).await;
    rig.phone.set_fault(Fault::CloneUser, true);
    assert!(rig.step("phone_apps", json!({ "query": "messages" })).await.contains("clone of \"Messages\""));
    rig.step("phone_launch", json!({ "app": "Messages (clone)" })).await;
    rig.allowed("phone_launch", json!({ "app": "sms:5550100" }), Kind::OpenLink).await;
    assert_eq!(rig.phone.opened_links(), [(AppId::MessagesClone, "sms:5550100".into())]);
    fs::write(rig.home.path().join("rules.toml"), "[blocked]\nadd = [\"dev.practice.messages\"]\n").unwrap();
    assert_status(&rig.call("phone_launch", json!({ "app": "Messages (clone)" })).await, "blocked_by_policy");
}

#[tokio::test]
async fn a_further_icon_is_launched_by_its_name_and_stopped_as_its_app() {
    let faults = vec![Fault::SecondIcons];
    let rig = Rig::working_on(phonegate_practice::Config { faults, ..Default::default() }, AppId::Launcher).await;
    let people = "dev.practice.messages/.PeopleActivity";
    let listed = rig.step("phone_apps", json!({ "query": "people" })).await;
    assert!(listed.contains(people) && listed.contains("icon of \"Messages\" dev.practice.messages"), "{listed}");
    rig.step("phone_launch", json!({ "app": "People" })).await;
    assert!(rig.phone.commands().iter().any(|words| words.last().is_some_and(|last| last == people)));
    rig.allowed("phone_app", json!({ "action": "stop", "app": "People" }), Kind::Commit).await;
    assert_eq!(rig.phone.front(), AppId::Launcher);
}
