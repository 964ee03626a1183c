//! Clients as they are, over stdio and from a shell.

use std::time::Duration;

use phonegate_practice::AppId;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use crate::support::*;

struct Session {
    server: Child,
    output: Lines<BufReader<ChildStdout>>,
}

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

fn ping(id: u32) -> Value {
    request(id, "ping", Value::Null)
}

fn tool_call(id: u32, tool: &str, arguments: Value) -> Value {
    request(id, "tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// Each answer's id, with its error's code if it has one.
fn outcomes(answers: &Value) -> Vec<String> {
    let each = answers.as_array().map_or(std::slice::from_ref(answers), Vec::as_slice);
    let mut outcomes: Vec<_> = each.iter().map(|one| format!("{} {}", one["id"], one["error"]["code"])).collect();
    outcomes.sort();
    outcomes
}

impl Session {
    async fn open(computer: &Installed, version: &str) -> Self {
        let mut server = computer.start_mcp();
        let mut session = Self { output: BufReader::new(server.stdout.take().unwrap()).lines(), server };
        assert_eq!(outcomes(&session.ask("Starting up").await), ["null -32700"]);
        let hello =
            json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "ada", "version": "1" } });
        session.ask(request(1, "initialize", hello)).await;
        session.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string()).await;
        session
    }

    async fn send(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\r\n"].concat()).await.unwrap();
    }

    async fn next(&mut self) -> Value {
        let line = tokio::time::timeout(Duration::from_secs(60), self.output.next_line()).await;
        serde_json::from_str(&line.unwrap().unwrap().unwrap()).unwrap()
    }

    async fn ask(&mut self, message: impl ToString) -> Value {
        self.send(message.to_string()).await;
        self.next().await
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.ask(tool_call(9, tool, arguments)).await;
        answer["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_line_gets_its_error_and_the_session_goes_on() {
    let computer = Installed::new().await;
    let mut session = Session::open(&computer, "2025-11-25").await;
    let overlong = tool_call(5, "phone_type", json!({ "text": "x".repeat(17 << 20) }));
    for (line, outcome) in [
        (br#"{"jsonrpc":"2.0","id":2,"method":"#.to_vec(), "null -32700"),
        (b"\"\xff\"".to_vec(), "null -32700"),
        (b"[".repeat(100_000), "null -32700"),
        (b"7".to_vec(), "null -32600"),
        (br#"{"id":3,"method":"ping"}"#.to_vec(), "3 -32600"),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#.to_vec(), "null -32600"),
        (json!([ping(2), ping(3)]).to_string().into(), "null -32600"),
        (tool_call(4, "phone_tap", json!(3)).to_string().into(), "4 -32602"),
        (overlong.to_string().into(), "5 -32600"),
        (format!("\u{feff}{}", ping(6)).into(), "6 null"),
    ] {
        session.send(line).await;
        assert_eq!(outcomes(&session.next().await), [outcome]);
    }
    // An error that is echoed back must not start an exchange without end.
    session.send(r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":""}}"#).await;
    session.send("  ").await;
    assert_eq!(outcomes(&session.ask(ping(7)).await), ["7 null"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_array_gets_one_array_under_the_version_that_has_them() {
    let computer = Installed::new().await;
    let mut session = Session::open(&computer, "2025-03-26").await;
    let notice = |method: &str, params| json!({ "jsonrpc": "2.0", "method": method, "params": params });
    let quiet = notice("notifications/roots/list_changed", json!({}));
    let mixed =
        json!([ping(2), quiet, tool_call(3, "phone_devices", Value::Null), 1, request(4, "fly", json!({})), ping(2)]);
    assert_eq!(outcomes(&session.ask(mixed).await), ["2 -32600", "2 null", "3 null", "4 -32601", "null -32600"]);
    assert!(session.ask(json!([ping(5)])).await.is_array());
    session.send(json!([quiet]).to_string()).await;
    assert_eq!(session.ask("[]").await["error"]["code"], -32600);

    session.call("phone_connect", json!({ "task": "Wait" })).await;
    let wait = tool_call(6, "phone_wait_for", json!({ "text": "Never", "timeout_ms": 300_000 }));
    session.send(json!([wait, ping(7)]).to_string()).await;
    assert_eq!(outcomes(&session.ask(ping(8)).await), ["8 null"]);
    let answers = session.ask(notice("notifications/cancelled", json!({ "requestId": 6 }))).await;
    assert_eq!(outcomes(&answers), ["7 null"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn bent_arguments_do_the_step_that_was_meant() {
    let computer = Installed::new().await;
    computer.phone.open(AppId::Calculator);
    let mut session = Session::open(&computer, "2025-06-18").await;
    let screen = session.call("phone_connect", json!(r#"{"task": "Count", "apps": [""], "device": ""}"#)).await;
    let seven = ref_of(&screen, "\"7\"");
    let filled = json!({ "ref": seven, "x": 0, "y": 0, "long_press": "False", "approval_id": "", "toolCallId": "c1" });
    let tapped = session.call("phone_tap", filled).await;
    assert!(tapped.starts_with("settled\nignored: \"toolCallId\""), "{tapped}");
    let refused = session.call("phone_tap", json!({ "ref": seven, "longPress": true })).await;
    assert!(refused.contains("\"longPress\"") && refused.contains("`long_press`"), "{refused}");
    assert_eq!(computer.phone.apps().calculator.display, "7");
    let looked = session.ask(tool_call(2, "phone_observe", json!({ "screenshot": "True", "ref": 0 }))).await;
    assert_eq!(looked["result"]["content"][1]["type"], "image");
    assert_status(&session.call("phone_release", Value::Null).await, "settled");

    assert_status(&computer.output(&["call", "phone_devices", "null"]).await, "settled");
    assert!(computer.output(&["call", "phone_devices", r#"{"wait_for_previous": true}"#]).await.contains("ignored:"));
}
