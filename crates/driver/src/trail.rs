//! What the drivers did, for `phonegate selftest`: which path they took, and what the phone answered.
//!
//! Nothing is kept unless a [`Trail`] is held. There is one for the process, which then drives one phone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Answers past this are left out.
const MAX_ANSWER_BYTES: usize = 256 << 20;

/// A reply as the phone sent it. It may hold anything on the screen, so it has no `Debug`.
#[derive(Clone, PartialEq, Eq)]
pub struct Answer {
    /// Which reader takes it, such as `android.uiautomator`.
    pub kind: &'static str,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Marks {
    /// Each once, in the order of first use.
    pub paths: Vec<&'static str>,
    /// Each once, in the order of arrival.
    pub answers: Vec<Answer>,
}

static IS_HELD: AtomicBool = AtomicBool::new(false);
static MARKS: Mutex<Marks> = Mutex::new(Marks { paths: Vec::new(), answers: Vec::new() });

fn marks() -> MutexGuard<'static, Marks> {
    MARKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A driver says which of its ways served a call, such as "companion" or "uiautomator".
pub fn took(path: &'static str) {
    if IS_HELD.load(Ordering::Relaxed) {
        let mut marks = marks();
        if !marks.paths.contains(&path) {
            marks.paths.push(path);
        }
    }
}

/// A driver hands over a reply before it reads it, so that one that it cannot read is kept too.
/// `bytes` is called only while a trail is held.
pub fn heard(kind: &'static str, bytes: impl FnOnce() -> Vec<u8>) {
    if IS_HELD.load(Ordering::Relaxed) {
        let (answer, mut marks) = (Answer { kind, bytes: bytes() }, marks());
        let held: usize = marks.answers.iter().map(|answer| answer.bytes.len()).sum();
        if held + answer.bytes.len() <= MAX_ANSWER_BYTES && !marks.answers.contains(&answer) {
            marks.answers.push(answer);
        }
    }
}

pub struct Trail(());

impl Trail {
    /// `None` while another is held.
    pub fn start() -> Option<Self> {
        if IS_HELD.swap(true, Ordering::Relaxed) { None } else { Some(Self(())) }
    }

    /// The marks since the last call.
    pub fn take(&self) -> Marks {
        std::mem::take(&mut marks())
    }
}

impl Drop for Trail {
    fn drop(&mut self) {
        self.take();
        IS_HELD.store(false, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_kept_once_and_only_while_a_trail_is_held() {
        took("before");
        heard("kind", || unreachable!("nobody listens"));
        let trail = Trail::start().unwrap();
        assert!(Trail::start().is_none());
        for name in ["fast", "plain", "fast"] {
            took(name);
            heard("kind", || name.into());
        }
        let marks = trail.take();
        assert_eq!(marks.paths, ["fast", "plain"]);
        assert_eq!(marks.answers.iter().map(|answer| &answer.bytes[..]).collect::<Vec<_>>(), [&b"fast"[..], b"plain"]);
        assert!(trail.take().paths.is_empty());
    }
}
