//! The short soak. It is a test program of its own, so that it has the computer to itself.

#![cfg(target_os = "linux")]

use phonegate_soak::{Length, Options, Programs, soak};

#[tokio::test(flavor = "multi_thread")]
async fn no_fault_loses_or_doubles_input_or_leaves_a_task_stuck() {
    let programs = Programs::new(env!("CARGO_BIN_EXE_phonegate"));
    if !programs.adb.exists() {
        assert!(std::env::var_os("CI").is_none(), "no real adb; run .ci/peers-adb");
        return eprintln!("skipped: no real adb; run .ci/peers-adb");
    }
    let report = soak(&Options { programs, phones: 4, length: Length::EveryFaultOnce, seed: 1 }).await.unwrap();
    assert!(report.passed(), "{report}");
    println!("{report}");
}
