//! The time of day. Unlike the clock that timers go by, it moves on while the computer sleeps.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

const POLL: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct WallClock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Default for WallClock {
    fn default() -> Self {
        Self::new(Timestamp::now)
    }
}

impl WallClock {
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.0()
    }

    /// A clock that was set back may hide any time, so that counts too.
    pub(crate) fn has_passed(&self, span: Duration, since: Timestamp) -> bool {
        self.now().duration_since(since).unsigned_abs() >= span
    }

    /// Ends when `span` has passed by either clock.
    pub(crate) async fn sleep(&self, span: Duration, since: Timestamp) {
        let by_the_wall = async {
            while !self.has_passed(span, since) {
                tokio::time::sleep(POLL).await;
            }
        };
        let _ = tokio::time::timeout(span, by_the_wall).await;
    }
}
