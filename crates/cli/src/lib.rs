//! The command line, and the only place where everything is wired together.

mod advice;
mod alerts;
mod cli;
mod commands;
mod handover;
mod home;
mod practice_phones;
mod program;
mod providers;
mod reach;
mod socket;
mod station;
mod terminal;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use tokio::runtime;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::cli::{Cli, Command};

/// The work is mostly waiting, and each thread costs memory.
const MAX_WORKERS: usize = 4;
/// The status that Rust gives a panic.
const PANICKED: i32 = 101;

pub fn main() -> ExitCode {
    exit_on_panic();
    // Every agent keeps one `phonegate mcp`, which need not hold the parser of every command in its memory.
    let is_mcp = std::env::args_os().skip(1).eq(["mcp"]);
    match run(if is_mcp { Command::Mcp } else { Cli::parse().command }) {
        Ok(code) => code,
        // As when the output is piped into `head`.
        Err(error) if error.is::<terminal::OutputClosed>() => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say_error(&error);
            ExitCode::FAILURE
        }
    }
}

/// A release would abort instead, and a dump of its memory could hold a PIN or a bank's screen.
fn exit_on_panic() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        print(panic);
        std::process::exit(PANICKED);
    }));
}

fn run(command: Command) -> Result<ExitCode> {
    program::running();
    start_logging();
    let runtime = if matches!(command, Command::Mcp | Command::Call(_)) {
        runtime::Builder::new_current_thread().enable_all().build()?
    } else {
        phonegate_gateway::keep_heap_compact();
        let workers = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, MAX_WORKERS);
        runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?
    };
    let outcome = runtime.block_on(commands::run(command));
    // A read of standard input cannot be cancelled, and would hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// Only our own crates log: libraries would print whole requests, with the text that agents type.
fn start_logging() {
    let level = std::env::var("PHONEGATE_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("phonegate", level)).init();
}
