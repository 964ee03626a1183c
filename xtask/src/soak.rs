//! `cargo xtask soak`.

use std::io::Result;
use std::process::Command;

use crate::programs::{built, cargo, run};

/// On release builds, unless `--debug` is among the arguments. The rest are the soak's own.
pub fn start(arguments: &[String]) -> Result<()> {
    let (debug, passed_on): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| *argument == "--debug");
    let (profile, folder) = if debug.is_empty() { ("release", "release") } else { ("dev", "debug") };
    cargo(&["build", "--profile", profile, "--workspace", "--locked", "--bins"])?;
    run(Command::new(built(folder, "soak")).args(passed_on))
}
