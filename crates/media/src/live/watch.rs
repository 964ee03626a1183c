//! Waiting for a picture, or for the pictures to hold still.

use std::time::Duration;

use phonegate_driver::{Error, Result, Settle, Settled};
use phonegate_screen::Screen;
use tokio::sync::watch::Receiver;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{Shot, State};

const QUIET: Duration = Duration::from_millis(250);
/// An app may take this long to start responding to an input.
const RESPONSE: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(30);
/// Without a picture for this long, the tree has to tell.
const STALL: Duration = Duration::from_secs(3);
const REREAD_PAUSE: Duration = Duration::from_millis(100);

/// Keeps the pictures coming.
pub struct Watch {
    state: Receiver<State>,
    _waiting: Receiver<()>,
}

struct Reading {
    screen: Screen,
    began: Instant,
    ended: Instant,
}

impl Reading {
    async fn of(read: impl Future<Output = Result<Screen>>) -> Result<Self> {
        let began = Instant::now();
        Ok(Self { screen: read.await?, began, ended: Instant::now() })
    }

    fn settled(self, timed_out: bool) -> Result<Settled> {
        Ok(Settled { screen: self.screen, timed_out })
    }
}

impl Watch {
    pub(super) fn new(state: Receiver<State>, waiting: Receiver<()>) -> Self {
        Self { state, _waiting: waiting }
    }

    /// One that is taken after this call. The caller sets the deadline.
    pub async fn next_shot(&mut self) -> Result<Shot> {
        let asked = Instant::now();
        loop {
            let State { seen, failure } = self.state.borrow_and_update().clone();
            if let Some(seen) = seen.filter(|seen| seen.shot.taken >= asked) {
                return Ok(seen.shot);
            }
            if let Some(failure) = failure {
                return Err(failure);
            }
            self.state.changed().await.map_err(|_| Error::Failed("the phone's pictures stopped".into()))?;
        }
    }

    /// Gives what `read` found while the screen held still. The read starts early in the quiet
    /// window and runs beside the rest of it, and is made again if the screen then moves.
    pub async fn settle<F: Future<Output = Result<Screen>>>(
        &mut self,
        settle: Settle,
        last_input: Option<Instant>,
        mut read: impl FnMut() -> F,
    ) -> Result<Settled> {
        let started = Instant::now();
        let (quiet, limit) = (settle.quiet.unwrap_or(QUIET).min(LONGEST), started + settle.limit.min(LONGEST));
        let earliest = last_input.filter(|_| settle.quiet.is_none()).map_or(started, |input| input + RESPONSE);
        let mut reading: Option<Reading> = None;
        loop {
            let times = self.state.borrow_and_update().seen.as_ref().map(|seen| (seen.moved, seen.shot.taken));
            let (moved, seen) = times.unwrap_or((started, started));
            let still_for = seen.saturating_duration_since(moved.max(started));
            let is_still = times.is_some() && still_for >= quiet && seen >= earliest;
            let now = Instant::now();
            match reading.take() {
                Some(last) if moved <= last.began && is_still => {
                    let is_blank = self.state.borrow().seen.as_ref().is_some_and(|seen| seen.is_blank);
                    return if is_blank {
                        reread(Some(last), quiet, earliest, limit, read).await
                    } else {
                        last.settled(false)
                    };
                }
                Some(last) if now >= limit && (moved <= last.began || last.ended >= limit) => {
                    return last.settled(true);
                }
                last => reading = last.filter(|last| moved <= last.began),
            }
            if reading.is_none() && (now >= limit || (times.is_some() && still_for >= quiet / 3)) {
                reading = Some(Reading::of(read()).await?);
                continue;
            }
            let stalls = seen.max(started) + STALL;
            match timeout_at(stalls.min(limit), self.state.changed()).await {
                Ok(Ok(())) => {}
                Err(_) if limit <= stalls => {}
                _ => return reread(reading, quiet, earliest, limit, read).await,
            }
        }
    }
}

/// Reads until two reads agree across the quiet window.
async fn reread<F: Future<Output = Result<Screen>>>(
    first: Option<Reading>,
    quiet: Duration,
    earliest: Instant,
    limit: Instant,
    mut read: impl FnMut() -> F,
) -> Result<Settled> {
    let mut last = match first {
        Some(first) => first,
        None => Reading::of(read()).await?,
    };
    while Instant::now() < limit {
        sleep_until((last.began + quiet).max(earliest).max(last.ended + REREAD_PAUSE).min(limit)).await;
        let next = Reading::of(read()).await?;
        if next.screen == last.screen {
            let too_soon = next.began < last.began + quiet;
            return next.settled(too_soon);
        }
        last = next;
    }
    last.settled(true)
}
