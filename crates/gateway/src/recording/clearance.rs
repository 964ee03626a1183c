//! What a read says of the video around it. Video cannot be painted over, so any doubt leaves it out.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use phonegate_media::Bitmap;
use tokio::time::Instant;

use super::Cue;
use crate::cover::{app_cards, masks_with};
use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::sight::{Look, Sight};
use crate::tasks::Task;

/// `None` where only the pixels can tell. `drawn_secret` is the task's.
pub(crate) fn cue_of(sight: &Sight, drawn_secret: bool) -> Option<Cue> {
    let unread = &sight.raw.unread;
    if !unread.banners.is_empty() {
        Some(Cue::Unfilmable)
    } else if !sight.shown.may_record || app_cards(&sight.standing.policy, &sight.raw).is_some() {
        Some(Cue::Private)
    } else if unread.partial || (unread.no_ocr && !unread.areas.is_empty()) {
        Some(Cue::ReadFailed)
    } else if drawn_secret || (!unread.areas.is_empty() && !sight.ran_ocr) {
        None
    } else {
        Some(Cue::Clear { began: sight.began, ended: Instant::now() })
    }
}

/// The recorder's own look. It says how long it kept the phone from other reads, which its OCR does not.
pub(super) async fn look(shared: Arc<Shared>, task: Arc<Task>) -> Duration {
    let began = Instant::now();
    let seen = shared.see(&task, Look::Read, Ocr::Never).await;
    let took = began.elapsed();
    let drawn_secret = task.state.lock().drawn_secret;
    if let Some(sight) = seen.ok().filter(|sight| cue_of(sight, drawn_secret).is_none()) {
        let cue = check_pixels(&shared, &task, &sight).await.unwrap_or(Cue::ReadFailed);
        let _ = task.recorder.try_send(cue);
    }
    took
}

async fn check_pixels(shared: &Shared, task: &Task, sight: &Sight) -> Option<Cue> {
    shared.ocr.engine().await.ok()?;
    let _turn = shared.ocr.turn().await?;
    let picture = task.phone.device().await.ok()?.glimpse().await.ok()?;
    let (bytes, ended) = (picture.bytes.clone(), Instant::now());
    let bitmap = tokio::task::spawn_blocking(move || Bitmap::decode(&bytes)).await.ok()?.ok()?;
    let lines = shared.ocr.check(picture, &bitmap, sight.raw.size, &task.phone.last_ocr).await?;
    if task.phone.inputs.load(Ordering::SeqCst) != sight.inputs {
        return None;
    }
    let has_secret = !masks_with(sight, &lines).is_empty();
    task.state.lock().drawn_secret = has_secret;
    Some(if has_secret { Cue::Private } else { Cue::Clear { began: sight.began, ended } })
}
