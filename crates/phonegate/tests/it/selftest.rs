//! `phonegate selftest`, and the replay of the captures that it has made.

use std::fs;
use std::path::Path;
use std::process::Output;

use base64::prelude::*;
use phonegate_contract::capture::Capture;
use phonegate_driver::capture::Reader;
use phonegate_practice::model::Notification;
use phonegate_practice::{AppId, Fault};
use phonegate_practice_iphone::{self as iphone, Iphone, Usbmuxd};
use serde_json::Value;

use crate::support::*;

fn readers() -> Vec<&'static Reader> {
    phonegate_android::capture::READERS.iter().chain(phonegate_ios::capture::READERS).collect()
}

fn checks(output: &Output) -> Vec<Value> {
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["passed"], output.status.success(), "{report:#}");
    report["checks"].as_array().unwrap().clone()
}

fn named<'a>(checks: &'a [Value], name: &str) -> &'a Value {
    checks.iter().find(|check| check["name"] == name).unwrap()
}

fn names_with<'a>(checks: &'a [Value], verdict: &str) -> Vec<&'a str> {
    checks.iter().filter(|check| check["verdict"] == verdict).map(|check| check["name"].as_str().unwrap()).collect()
}

/// The text of `capture.json`, which must replay and be true to the phone's answers.
fn faithful_capture(computer: &Installed, kinds: &[&str]) -> String {
    let text = fs::read_to_string(computer.folder.path().join("capture.json")).unwrap();
    let capture = Capture::parse(text.as_bytes()).unwrap();
    capture.replay(&readers()).unwrap();
    assert!(capture.left_out == 0 && capture.answers.iter().all(|kept| !kept.distorted), "{text}");
    for kind in kinds {
        assert!(capture.answers.iter().any(|kept| kept.kind == *kind && kept.reads.is_some()), "no {kind} in {text}");
    }
    text
}

#[tokio::test(flavor = "multi_thread")]
async fn on_either_path_it_passes_leaves_the_phone_as_found_and_lets_out_no_secret() {
    let fast = (&[][..], "companion (shell)", "companion (shell)", "android.companion.tree");
    let plain = (&[Fault::ShellHostFails, Fault::DumpStackTrace][..], "uiautomator", "input", "android.uiautomator");
    let on = async |(faults, reader, hand, kind): (&[Fault], &str, &str, &str)| {
        let computer = Installed::new().await;
        let phone = &computer.phone;
        faults.iter().for_each(|&fault| phone.set_fault(fault, true));
        phone.edit(|phone| {
            phone.apps.lunchbox.menu[0].name = "Zanzibar 90210417";
            phone.notify(Notification::new(AppId::Messages, "Quokka", "Your code is 55501234"));
        });
        phone.open(AppId::Lunchbox);
        let before = phone.apps().settings;

        let output = computer.run(&["selftest", "practice phone", "--json", "--capture", "capture.json"]).await;
        let checks = checks(&output);
        assert_eq!(
            (names_with(&checks, "passed").len(), names_with(&checks, "unsupported")),
            (16, vec!["video"]),
            "{checks:#?}"
        );
        assert!(named(&checks, "read")["paths"].as_array().unwrap().contains(&reader.into()), "{checks:#?}");
        assert!(named(&checks, "tap")["paths"].as_array().unwrap().contains(&hand.into()), "{checks:#?}");

        let after = phone.apps().settings;
        assert_eq!((phone.front(), phone.running()), (AppId::Lunchbox, vec![]));
        assert_eq!((after.page, after.switched_on, after.opened), (before.page, before.switched_on, before.opened));
        assert_eq!(after.search.text, "");

        let kinds = [kind, "android.windows", "android.vitals", "android.notifications", "android.properties"];
        let capture = faithful_capture(&computer, &kinds);
        assert!(capture.contains("com.android.settings:id/search") && !capture.contains(phone.serial()));
        let everything = [capture.as_bytes(), &output.stdout, &output.stderr].concat();
        let everything = String::from_utf8_lossy(&everything).to_lowercase();
        for secret in ["zanzibar", "90210417", "quokka", "55501234", "lunchbox", "wallpaper &", "bluetooth"] {
            assert!(!everything.contains(secret), "{secret} in {everything}");
        }
    };
    tokio::join!(on(fast), on(plain));
}

#[tokio::test(flavor = "multi_thread")]
async fn on_an_iphone_it_passes_by_either_way_and_lets_out_no_secret() {
    for config in [iphone::Config::ios18(), iphone::Config::ios27()] {
        let (mut computer, phone) =
            (Installed::new().await, Iphone::new(iphone::Config { name: "Quokka".into(), ..config }));
        let usbmuxd = Usbmuxd::start("127.0.0.1:0", [phone.clone()]).await.unwrap();
        computer.variables.push(("USBMUXD_SOCKET_ADDRESS", usbmuxd.address().to_string().into()));
        phone.edit(|phone| phone.apps.lunchbox.menu[0].name = "Zanzibar 90210417");
        phone.open(AppId::Lunchbox);

        let output = computer.run(&["selftest", phone.udid(), "--json", "--capture", "capture.json"]).await;
        let checks = checks(&output);
        assert!(output.status.success() && names_with(&checks, "skipped").is_empty(), "{checks:#?}");
        assert_ne!(named(&checks, "read")["paths"], serde_json::json!([]));
        assert_eq!((phone.front(), &*phone.apps().settings.search.text), (AppId::Lunchbox, ""));
        assert_eq!(computer.phone.services(), [""; 0], "the Android phone beside it is asked nothing");

        let text = fs::read_to_string(computer.folder.path().join("capture.json")).unwrap();
        let capture = Capture::parse(text.as_bytes()).unwrap();
        capture.replay(&readers()).unwrap();
        let of_launch =
            |kind: &str| capture.answers.iter().filter(|kept| kept.check == "launch" && kept.kind == kind).count();
        assert!(of_launch("wda.source") > 0 || of_launch("ios.accessibility") > 10, "a whole tree is kept");
        let json: Value = serde_json::from_str(&text).unwrap();
        let binaries = json["answers"].as_array().unwrap().iter().filter_map(|kept| kept["base64"].as_str());
        let mut bytes: Vec<u8> = binaries.flat_map(|binary| BASE64_STANDARD.decode(binary).unwrap()).collect();
        // Binary property lists may hold UTF-16.
        bytes.retain(|&byte| byte != 0);
        bytes.extend(&output.stdout);
        let everything = (text + &String::from_utf8_lossy(&bytes)).to_lowercase();
        for secret in ["zanzibar", "90210417", "quokka", "lunchbox", "bluetooth", &phone.udid().to_lowercase()] {
            assert!(!everything.contains(secret), "{secret} in {everything}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_iphone_that_takes_no_input_fails_nothing_and_is_put_back() {
    let mut computer = Installed::new().await;
    let phone = Iphone::new(iphone::Config { helper: false, ..iphone::Config::ios18() });
    let (usbmuxd, home) = (Usbmuxd::start("127.0.0.1:0", [phone.clone()]).await.unwrap(), phone.front());
    computer.variables.push(("USBMUXD_SOCKET_ADDRESS", usbmuxd.address().to_string().into()));
    let found = checks(&computer.run(&["selftest", phone.udid(), "--json"]).await);
    assert!(
        names_with(&found, "failed").is_empty() && names_with(&found, "unsupported").contains(&"scroll"),
        "{found:#?}"
    );
    assert_eq!(phone.front(), home);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_phone_that_never_gets_ready_still_gives_a_capture() {
    let computer = Installed::new().await;
    computer.phone.set_fault(Fault::Unauthorized, true);
    let found = checks(&computer.run(&["selftest", "PRACTICE01", "--json", "--capture", "capture.json"]).await);
    assert_eq!(names_with(&found, "failed"), ["connect"]);
    assert!(faithful_capture(&computer, &[]).contains("The setup step"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_locked_phone_gets_no_input_and_its_person_the_fix() {
    let computer = Installed::new().await;
    computer.phone.lock_with("1234");
    let output = computer.run(&["selftest", "PRACTICE01"]).await;
    let said = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1));
    assert!(said.contains("Unlock it by hand") && said.contains("0 passed, 1 failed, 16 skipped"), "{said}");
    assert!(computer.phone.inputs().len() <= 1, "only the key that wakes it: {:?}", computer.phone.inputs());
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_tapped_on_a_page_without_a_search_and_refused_input_fails() {
    let computer = Installed::new().await;
    computer.phone.edit(|phone| phone.apps.settings.page = "Security & privacy");
    let before = computer.phone.apps().settings.switched_on;
    let found = checks(&computer.run(&["selftest", "PRACTICE01", "--json"]).await);
    assert_eq!((names_with(&found, "skipped"), names_with(&found, "failed")), (vec!["scroll", "tap", "type"], vec![]));
    let after = computer.phone.apps().settings;
    assert_eq!((after.page, after.switched_on, after.opened), ("Security & privacy", before, vec![]));

    computer.phone.open(AppId::Calculator);
    [Fault::ShellHostFails, Fault::InputDenied].into_iter().for_each(|fault| computer.phone.set_fault(fault, true));
    let found = checks(&computer.run(&["selftest", "PRACTICE01", "--json"]).await);
    assert_eq!(named(&found, "home")["verdict"], "failed");
    assert!(named(&found, "home")["cause"].as_str().unwrap().contains("USB debugging"), "{found:#?}");
    assert_eq!(computer.phone.front(), AppId::Calculator);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_stands_in_the_way_is_named_before_the_phone_is_touched() {
    let mut computer = Installed::new().await;
    fs::write(computer.folder.path().join("old.json"), "mine").unwrap();
    for (arguments, fix) in [
        (&["selftest", "other"][..], "PRACTICE01 (Practice Phone)"),
        (&["selftest", "PRACTICE01", "--capture", "old.json"], "new file"),
        (&["selftest", "PRACTICE01", "--capture", "new/"], "names a folder"),
        (&["selftest", "PRACTICE01", "--capture", "no/folder.json"], "a folder that you can write to"),
    ] {
        let complaint = computer.complaint(arguments).await;
        assert!(complaint.contains(fix), "{arguments:?}: {complaint}");
    }
    assert_eq!(fs::read_to_string(computer.folder.path().join("old.json")).unwrap(), "mine");
    let complaint = async |computer: &Installed| computer.complaint(&["selftest", "PRACTICE01"]).await;
    for (config, fix) in [("[phones.PRACTICE01]\npaused = true\n", "paused"), ("[phones", "config.toml")] {
        fs::write(computer.home.join("config.toml"), config).unwrap();
        assert!(complaint(&computer).await.contains(fix), "{config}");
    }
    fs::write(computer.home.join("config.toml"), CONFIG).unwrap();
    computer.variables.push(("PHONEGATE_DEVICES", "another".into()));
    assert!(complaint(&computer).await.contains("no phone is connected"));
    let _gateway = computer.serve(&[]).await;
    assert!(complaint(&computer).await.contains("phonegate stop --quit"));
    assert!(computer.phone.inputs().is_empty());
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn ctrl_c_puts_the_phone_back() {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use phonegate_practice::Latency;
    use tokio::io::{AsyncBufReadExt, BufReader};

    let computer = Installed::new().await;
    computer.phone.open(AppId::Calculator);
    let mut command = computer.command(&["selftest", "PRACTICE01"]);
    let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let has_typed = async {
        while computer.phone.apps().settings.search.text.is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(180), has_typed).await.unwrap();
    // Seconds of work are then left, however late the signal comes.
    computer.phone.set_latency(Latency { tree: Duration::from_secs(1), ..Latency::ZERO });
    let kill = format!("kill -INT {}", process.id().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let mut remarks = BufReader::new(process.stderr.take().unwrap()).lines();
    while let Some(line) = remarks.next_line().await.unwrap() {
        if line.contains("Putting the phone back") {
            computer.phone.set_latency(Latency::ZERO);
        }
    }
    assert_eq!(process.wait().await.unwrap().code(), Some(130));
    assert_eq!((computer.phone.front(), computer.phone.running()), (AppId::Calculator, vec![]));
    assert_eq!(computer.phone.apps().settings.search.text, "");
}

#[test]
fn every_capture_still_reads_as_it_did() {
    let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/captures"));
    assert!(!files.is_empty());
    for file in files {
        let replay = Capture::parse(&fs::read(&file).unwrap()).and_then(|capture| capture.replay(&readers()));
        assert_eq!(replay, Ok(()), "{}", file.display());
    }
}
