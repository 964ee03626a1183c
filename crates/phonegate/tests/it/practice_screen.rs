//! `phonegate practice android --screen`, as a script drives it.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::*;

const START: [&str; 7] = ["practice", "android", "--listen", "127.0.0.1:0", "--json", "--screen", "screen.xml"];

fn dump(label: &str) -> String {
    format!(
        r#"<hierarchy rotation="0"><node package="com.example.shop" bounds="[0,0][1080,2400]">
        <node clickable="true" bounds="[0,0][500,500]"><node text="{label}" bounds="[0,0][90,90]"/></node>
        </node></hierarchy>"#
    )
}

/// A packet of the protocol between an adb server and a phone.
fn packet(command: &[u8; 4], arguments: [u32; 2], data: &str) -> Vec<u8> {
    let (command, sum) = (u32::from_le_bytes(*command), data.bytes().map(u32::from).sum());
    let header = [command, arguments[0], arguments[1], data.len() as u32, sum, !command];
    [&header.map(u32::to_le_bytes).concat(), data.as_bytes()].concat()
}

#[tokio::test(flavor = "multi_thread")]
async fn input_is_printed_with_its_view_and_the_file_can_be_replaced() {
    let computer = Installed::new().await;
    let save = |text: &str| {
        std::fs::write(computer.folder.path().join("next"), text).unwrap();
        std::fs::rename(computer.folder.path().join("next"), computer.folder.path().join("screen.xml")).unwrap();
    };
    assert!(computer.complaint(&START).await.contains("cannot read screen.xml"));
    save("ERROR: could not get idle state.");
    assert!(computer.complaint(&START).await.contains("uiautomator dump"));

    save(&dump("Tea"));
    let mut phone = computer.command(&START).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(phone.stdout.take().unwrap()).lines();
    let mut next = async || -> Value {
        let line = tokio::time::timeout(Duration::from_secs(60), output.next_line()).await;
        serde_json::from_str(&line.unwrap().unwrap().unwrap()).unwrap()
    };
    let mut cable = TcpStream::connect(next().await["address"].as_str().unwrap()).await.unwrap();
    cable.write_all(&packet(b"CNXN", [0x0100_0001, 4096], "host::")).await.unwrap();
    let mut run = async |stream, script: &str| {
        cable.write_all(&packet(b"OPEN", [stream, 0], &format!("shell:{script}\0"))).await.unwrap();
    };

    run(1, "input tap 300 400; input tap 900 900; input keyevent BACK; input text hi").await;
    let tap = next().await;
    assert_eq!(json!([tap["input"], tap["x"], tap["y"], tap["node"]["label"]]), json!(["tap", 300, 400, "Tea"]));
    assert_eq!(next().await["node"], Value::Null);
    assert_eq!(
        [next().await, next().await],
        [json!({"input": "key", "key": "back"}), json!({"input": "text", "text": "hi"})]
    );

    save(&dump("Coffee"));
    assert_eq!(next().await["screen"], "com.example.shop");
    save("<hierarchy>");
    assert!(next().await["error"].as_str().unwrap().contains("cut short"));
    run(2, "input tap 1 1").await;
    assert_eq!(next().await["node"]["label"], "Coffee");
}
