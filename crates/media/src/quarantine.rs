//! Keeps a panic in a library's decoder from ending the program, which does not unwind.
//!
//! Each job has a thread of its own. One that panics stays parked in the panic's hook for good, with all that it holds.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Once, mpsc};
use std::{panic, thread};

use crate::{Error, Result};

/// Each costs the memory of one decoder until the program ends.
const MOST_PANICS: u32 = 8;

/// Takes the panic's message and place.
type Report = Box<dyn FnOnce(String)>;

thread_local! {
    /// What this thread does in place of ending the program.
    static ON_PANIC: Cell<Option<Report>> = const { Cell::new(None) };
}

pub(crate) struct Quarantine {
    decoder: &'static str,
    panics: AtomicU32,
}

impl Quarantine {
    pub const fn new(decoder: &'static str) -> Self {
        Self { decoder, panics: AtomicU32::new(0) }
    }

    /// Blocks until the job is done. The job must take no lock that others need.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let decoder = self.decoder;
        if self.panics.load(Ordering::Relaxed) >= MOST_PANICS {
            return Err(Error::DecoderRetired { decoder });
        }
        install_hook();
        let (finished, outcome) = mpsc::channel();
        let panicked = finished.clone();
        let work = move || {
            ON_PANIC.set(Some(Box::new(move |place| drop(panicked.send(Err(place))))));
            let _ = finished.send(Ok(job()));
        };
        let failed = |cause: String| Error::DecoderFailed { decoder, cause };
        thread::Builder::new().spawn(work).map_err(|error| failed(error.to_string()))?;
        outcome.recv().map_err(|error| failed(error.to_string()))?.unwrap_or_else(|place| {
            self.panics.fetch_add(1, Ordering::Relaxed);
            Err(failed(place))
        })
    }
}

fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let Some(report) = ON_PANIC.try_with(Cell::take).ok().flatten() else { return usual(panic) };
            report(panic.to_string().replace('\n', " "));
            // A build that unwinds, as tests do, ends only this thread.
            if cfg!(panic = "abort") {
                loop {
                    thread::park();
                }
            }
        }));
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_until_there_have_been_too_many() {
        let (broken, other) = (Quarantine::new("broken"), Quarantine::new("other"));
        for _ in 0..MOST_PANICS {
            assert_eq!(broken.run(|| Ok(1)).unwrap(), 1);
            let error = broken.run::<()>(|| panic!("out of bounds")).unwrap_err();
            assert!(matches!(&error, Error::DecoderFailed { cause, .. } if cause.contains("out of bounds")), "{error}");
        }
        assert!(matches!(broken.run(|| Ok(1)), Err(Error::DecoderRetired { decoder: "broken" })));
        assert_eq!(other.run(|| Ok(2)).unwrap(), 2);
    }
}
