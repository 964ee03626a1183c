//! Links a release for Linux so that it is small and takes little memory. The program does the same without any of this.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const ORDER: &str = "link-order.txt";
/// A release never unwinds, and debuggers can follow its frame pointers. The tables are a tenth of the program.
const WITHOUT_UNWINDING: &str = "SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;\n";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={ORDER}");
    let variable = |name| env::var(name).unwrap_or_default();
    let target = variable("TARGET");
    let has_own_linker = variable("CARGO_ENCODED_RUSTFLAGS").contains("link") || env::var_os("RUSTC_LINKER").is_some();
    // What follows asks this computer's tools, and not every linker takes the script.
    if variable("PROFILE") != "release"
        || !target.ends_with("linux-gnu")
        || target != variable("HOST")
        || has_own_linker
    {
        return Ok(());
    }

    let script = PathBuf::from(variable("OUT_DIR")).join("order.ld");
    fs::write(&script, ordering(&fs::read_to_string(ORDER)?) + WITHOUT_UNWINDING)?;
    println!("cargo::rustc-link-arg-bins=-Wl,--no-eh-frame-hdr");
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());

    // OpenH264 needs a few functions of C++'s library, and loading all of it would cost every process memory.
    let library = printed("c++", "-print-file-name=libstdc++.a");
    if let Some(folder) = Path::new(&library).parent().filter(|folder| folder.is_absolute()) {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=static:-bundle=stdc++");
    }

    // Packed relocations save a megabyte, and glibc reads them from 2.36 on.
    let glibc = printed("getconf", "GNU_LIBC_VERSION");
    if glibc.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok()) >= Some(36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

fn printed(program: &str, argument: &str) -> String {
    let output = Command::new(program).arg(argument).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()).unwrap_or_default()
}

/// Linux loads a program in pieces of 64 KB, so the functions that run are put side by side.
fn ordering(functions: &str) -> String {
    // Another compiler, or other dependencies, give a function another hash.
    let with_any_hash =
        functions.lines().filter_map(|function| Some(format!("{}17h*", function.rsplit_once("17h")?.0)));
    let mut patterns: Vec<String> = functions.lines().map(String::from).chain(with_any_hash).collect();
    patterns.dedup();
    let sections: String = patterns.iter().map(|name| format!("*(.text.{name} .text.unlikely.{name})\n")).collect();
    format!("SECTIONS {{ .text : {{\n{sections}*(.text .text.*)\n}} }} INSERT AFTER .init;\n")
}
