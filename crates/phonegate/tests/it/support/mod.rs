mod installed;
pub mod pixels;
mod rig;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use installed::{Installed, Serving};
pub use rig::Rig;
use serde_json::Value;

pub const CONFIG: &str = "[approvals]\nhold_seconds = 0\n[agents.ada]\nscope = \"full\"\n[agents.bob]\nscope = \"full\"\n[agents.cli]\nscope = \"full\"\n";

#[track_caller]
pub fn assert_status(result: &str, status: &str) {
    assert_eq!(result.lines().next(), Some(status), "{result}");
}

/// What follows `name: ` on a line of the result.
#[track_caller]
pub fn field(result: &str, name: &str) -> String {
    let value = result.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    value.unwrap_or_else(|| panic!("no {name} in:\n{result}")).to_owned()
}

#[track_caller]
fn line_of<'a>(screen: &'a str, text: &str) -> &'a str {
    let line =
        screen.lines().find(|line| line.trim_start_matches(['+', '~', ' ']).starts_with('[') && line.contains(text));
    line.unwrap_or_else(|| panic!("no {text} in:\n{screen}"))
}

/// Of the first element whose line holds `text`.
#[track_caller]
pub fn ref_of(screen: &str, text: &str) -> u64 {
    line_of(screen, text).split(['[', ']']).nth(1).unwrap().parse().unwrap()
}

#[track_caller]
pub fn position_of(screen: &str, text: &str) -> [i32; 2] {
    let (x, y) = line_of(screen, text).rsplit_once('@').unwrap().1.split_once(',').unwrap();
    [x.parse().unwrap(), y.parse().unwrap()]
}

/// Repeats a call with its `resume` for as long as it is `running`, as it may be on a loaded machine.
pub async fn to_the_end<Call: Future<Output = String>>(mut arguments: Value, call: impl Fn(Value) -> Call) -> String {
    for _ in 0..10 {
        let result = call(arguments.clone()).await;
        let Some(resume) = result.lines().find_map(|line| line.strip_prefix("resume: ")) else { return result };
        arguments.as_object_mut().unwrap().remove("approval_id");
        arguments["resume"] = resume.into();
    }
    panic!("still running after ten calls: {arguments}");
}

pub async fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(found) = look() {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("{what} did not happen within 30 s");
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { files_under(&path) } else { Vec::from_iter(path.is_file().then_some(path)) },
        )
        .collect()
}
