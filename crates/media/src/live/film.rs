//! Encoding the pictures for as long as somebody views them.

use std::sync::Arc;
use std::time::Duration;

use phonegate_driver::{VideoHub, VideoPacket};
use tokio::sync::watch::Receiver;
use tokio::time::{Instant, sleep};

use super::{IDLE_CHECK, Seen, Slot, State, lock};
use crate::{Result, VideoEncoder};

const LEAST_STEP: Duration = Duration::from_millis(1);

/// The hub goes with its last viewer, so that the next is not shown an old picture.
pub(super) async fn film(slot: Slot, hub: Arc<VideoHub>, mut state: Receiver<State>) {
    let give_up = |needed: &dyn Fn() -> bool| {
        let mut slot = lock(&slot);
        let gives_up = !needed();
        if let Some(run) = slot.as_mut().filter(|_| gives_up) {
            run.hub.take_if(|current| Arc::ptr_eq(current, &hub));
        }
        gives_up
    };
    let (mut encoder, mut encoded) = (VideoEncoder::default(), Instant::now());
    let (mut filmed, mut last_time, mut key) = (None, None::<Instant>, false);
    while !give_up(&|| hub.viewers() > 0) {
        let seen = state.borrow_and_update().seen.clone();
        if let Some(seen) = seen.filter(|seen| key || filmed != Some(seen.changed)) {
            let time = last_time.map_or(seen.shot.taken, |last| seen.shot.taken.max(last + LEAST_STEP));
            (filmed, last_time) = (Some(seen.changed), Some(time));
            let encoding = tokio::task::spawn_blocking(move || (encode(&mut encoder, seen, time, key), encoder));
            let Ok((Ok(packet), used)) = encoding.await else { break };
            packet.into_iter().for_each(|packet| hub.publish(packet));
            (encoder, key, encoded) = (used, false, Instant::now());
        } else if encoded.elapsed() >= VideoEncoder::REST_AFTER {
            encoder.rest();
        }
        tokio::select! {
            changed = state.changed() => if changed.is_err() { break },
            () = hub.key_frame_wanted() => key = true,
            () = sleep(IDLE_CHECK) => {}
        }
    }
    give_up(&|| false);
}

fn encode(encoder: &mut VideoEncoder, seen: Seen, time: Instant, key: bool) -> Result<Option<VideoPacket>> {
    let bitmap = seen.bitmap.map_or_else(|| seen.shot.for_video().map(Arc::new), Ok)?;
    encoder.encode(&bitmap, time, key)
}
