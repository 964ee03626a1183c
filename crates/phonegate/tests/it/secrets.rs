use phonegate_practice::AppId;
use phonegate_practice::model::Notification;
use phonegate_practice::model::apps::SignIn;
use serde_json::{Value, json};

use crate::support::*;

const TYPED_PASSWORD: &str = "planted-password-77";
const CLIPBOARD: &str = "planted-clipboard-78";
const NOTIFICATION: &str = "planted-notification-79";
const BANK_ALERT: &str = "planted-bank-alert-80";
const BALANCE: &str = "219.07";

fn holds(bytes: &[u8], secret: &str) -> bool {
    bytes.windows(secret.len()).any(|window| window == secret.as_bytes())
}

#[tokio::test(flavor = "multi_thread")]
async fn planted_secrets_reach_no_result_log_or_file() {
    let computer = Installed::new().await;
    let (phone, serving) = (&computer.phone, computer.serve(&[]).await);
    let token = computer.output(&["agents", "token", "bob"]).await;
    let ada = computer.agent("ada").await;
    let mut results = String::new();
    let mut call = async |tool: &str, arguments: Value| {
        let result = ada.call(tool, arguments).await;
        results += &result;
        result
    };
    phone.edit(|phone| phone.clipboard = CLIPBOARD.into());
    call("phone_connect", json!({ "task": "Sign in" })).await;
    // On a busy computer the next input overtakes a picture, so this one is waited for.
    call("phone_key", json!({ "key": "home" })).await;
    call("phone_observe", json!({ "save": "home" })).await;
    let is_picture = |file: &std::path::PathBuf| file.extension().is_some_and(|extension| extension == "jpg");
    eventually("a step's picture", || files_under(&computer.home).into_iter().find(is_picture)).await;
    let form = call("phone_launch", json!({ "app": "Notebook" })).await;
    assert_status(
        &call("phone_type", json!({ "ref": ref_of(&form, "Email"), "text": "ada@example.org" })).await,
        "settled",
    );
    let typing =
        json!({ "ref": ref_of(&form, "Password"), "text": TYPED_PASSWORD, "intent": format!("Type {TYPED_PASSWORD}") });
    assert_status(&call("phone_type", typing).await, "blocked_by_policy");
    assert_status(&call("phone_type", json!({ "text": [TYPED_PASSWORD] })).await, "error: invalid_argument");
    phone.edit(|phone| phone.apps.sign_in.password.text = SignIn::PASSWORD.into());
    let verification = call("phone_tap", json!({ "ref": ref_of(&form, "Continue") })).await;
    assert_status(
        &call("phone_type", json!({ "ref": ref_of(&verification, "Verification code"), "text": SignIn::CODE })).await,
        "blocked_by_policy",
    );

    phone.edit(|phone| {
        phone.notify(Notification::new(AppId::Lunchbox, "News", NOTIFICATION));
        phone.notify(Notification::new(AppId::Bank, "Alert", BANK_ALERT));
    });
    assert!(call("phone_launch", json!({ "app": "Messages" })).await.contains("verification code"));
    let shade = call("phone_swipe", json!({ "from": [350, 2], "to": [350, 900] })).await;
    assert!(shade.contains(NOTIFICATION), "{shade}");
    call("phone_key", json!({ "key": "back" })).await;
    phone.open(AppId::Bank);
    call("phone_observe", json!({ "screenshot": true, "save": "bank" })).await;
    call("phone_tap", json!({ "x": 300, "y": 500 })).await;
    call("phone_key", json!({ "key": "recents" })).await;
    call("phone_observe", json!({ "save": "recents" })).await;
    call("phone_key", json!({ "key": "home" })).await;
    call("phone_release", json!({ "export": true, "summary": format!("The code was {}", SignIn::CODE) })).await;
    let history = computer.output(&["history", "export", "--json"]).await;
    assert!(history.contains("ada@example.org"), "the history must hold ordinary steps");
    computer.output(&["stop", "--quit"]).await;

    let key = serving.ready["console"].as_str().unwrap().split_once("key=").unwrap().1;
    let unseen = [TYPED_PASSWORD, SignIn::PASSWORD, SignIn::CODE, CLIPBOARD, BANK_ALERT, BALANCE, token.trim(), key];
    let commands = phone.commands().concat().join(" ");
    for secret in unseen {
        assert!(!results.contains(secret), "{secret} is in a result:\n{results}");
        assert!(!commands.contains(secret), "{secret} is in a command line");
    }
    for file in files_under(&computer.home) {
        let bytes = std::fs::read(&file).unwrap();
        for secret in unseen.into_iter().chain([NOTIFICATION]) {
            assert!(
                !holds(&bytes, secret) && !history.contains(secret),
                "{secret} is in {} or the export",
                file.display()
            );
        }
    }
    if crate::ocr::has_engine().await && pixels::has_ffmpeg() {
        let pictures = pixels::pictures_under(&computer.home);
        for kind in [".jpg", ".mp4", ".html", ".png"] {
            assert!(pictures.iter().any(|(file, _)| file.ends_with(kind)), "no picture was kept in a {kind} file");
        }
        let text = pixels::assert_none_shows(&pictures, &[&unseen[..], &[NOTIFICATION]].concat()).await;
        assert!(text.contains("Calculator"), "OCR must read what was kept:\n{text}");
    }
}
