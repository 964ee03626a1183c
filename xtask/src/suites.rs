//! `cargo xtask test` and `cargo xtask bench`.

use std::env;
use std::io::{Error, Result};
use std::process::Command;

use crate::programs::{built, cargo, root, run};

const FIGURES: [&str; 10] = [
    "tunnel_figures",
    "wda_figures",
    "wifi_figures",
    "tree_figures",
    "video_figures",
    "ocr_figures",
    "screen_figures",
    "android_figures",
    "history_figures",
    "media_figures",
];
const NODE_SET_UP: &str = "They need Node 22, Chromium, ffmpeg, `npm ci --prefix tests` and `.ci/peers-adb`";

/// Outside CI, a suite whose programs are missing is skipped.
fn npm(script: &str, profile: &str, what: &str) -> Result<()> {
    let folder = root().join("tests");
    if !folder.join("node_modules").exists() {
        if env::var_os("CI").is_some() {
            return Err(Error::other(format!("{what} cannot run. {NODE_SET_UP}")));
        }
        println!("skipped: {what}. {NODE_SET_UP}.");
        return Ok(());
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    run(Command::new(npm)
        .args(["run", "--silent", script])
        .env("PHONEGATE_BIN", built(profile, "phonegate"))
        .current_dir(folder))
}

pub fn test() -> Result<()> {
    let rust = cargo(&["test", "--workspace", "--locked", "--no-fail-fast"]);
    let node = npm("test", "debug", "the tests with a browser and outside MCP clients");
    rust.and(node)
}

pub fn bench() -> Result<()> {
    cargo(&["build", "--release", "--workspace", "--locked", "--bins", "--examples"])?;
    for example in FIGURES {
        println!("\n{example}");
        run(Command::new(built("release/examples", example)).current_dir(root()))?;
    }
    println!("\ncrowd_figures");
    run(&mut Command::new(built("release", "crowd_figures")))?;
    println!();
    npm("bench", "release", "the figures beside mobile-mcp")
}
