//! What the gateway does by itself: following the phones, ending tasks that are left, and tidying up.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use phonegate_driver::DeviceState;
use phonegate_history::Retention;
use tokio::time::{Instant, sleep};

use crate::cards::{Card, Subject};
use crate::consent::IDLE_LIMIT;
use crate::ending::Ending;
use crate::gateway::Shared;
use crate::tasks::Task;

const TICK: Duration = Duration::from_secs(1);
const CALLER_GRACE: Duration = Duration::from_secs(120);
const PHONE_GRACE: Duration = Duration::from_secs(60);
const VITALS_PERIOD: Duration = Duration::from_secs(5);
const RETENTION_PERIOD: Duration = Duration::from_secs(600);

pub(crate) fn start(shared: &Arc<Shared>) {
    for provider in shared.phones.providers() {
        let (mut changes, provider) = (provider.changes(), provider.clone());
        until_shutdown(shared, async move |shared| {
            loop {
                shared.phones.refresh_only(&provider).await;
                if changes.changed().await.is_err() {
                    return;
                }
            }
        });
    }
    until_shutdown(shared, async |shared| {
        loop {
            sleep(TICK).await;
            shared.settings.reload();
            for task in shared.tasks.all() {
                if let Some(ending) = shared.due_ending(&task) {
                    shared.end_task(&task, ending);
                }
            }
        }
    });
    until_shutdown(shared, async |shared| {
        loop {
            sleep(TICK).await;
            // The person may have paused or resumed a phone at work.
            let tasks = shared.tasks.all();
            futures_util::future::join_all(tasks.iter().map(|task| shared.tell_driver(&task.phone))).await;
        }
    });
    until_shutdown(shared, async |shared| {
        let mut due = Instant::now();
        loop {
            // Phones are asked only while somebody watches the overview.
            if shared.changed.receiver_count() > 0 && Instant::now() >= due {
                due = Instant::now() + VITALS_PERIOD;
                shared.read_vitals().await;
            }
            sleep(TICK).await;
        }
    });
    until_shutdown(shared, async |shared| {
        loop {
            let shared = shared.clone();
            let _ = tokio::task::spawn_blocking(move || shared.apply_retention()).await;
            sleep(RETENTION_PERIOD).await;
        }
    });
}

fn until_shutdown<Work: Future<Output = ()> + Send + 'static>(
    shared: &Arc<Shared>,
    work: impl FnOnce(Arc<Shared>) -> Work,
) {
    tokio::spawn(shared.stopping.clone().run_until_cancelled_owned(work(shared.clone())));
}

impl Shared {
    fn due_ending(&self, task: &Task) -> Option<Ending> {
        let past = |since: Option<Instant>, limit| since.is_some_and(|since| since.elapsed() >= limit);
        let policy = self.settings.latest()?;
        let is_awaited = |card: &Card| {
            card.device == task.phone.id && card.agent == task.agent && !matches!(card.subject, Subject::Miss { .. })
        };
        let card_open = self.cards.open.lock().iter().any(|posted| is_awaited(&posted.card));
        let choices = task.phone.choices(Some(&policy));
        let shows_token = task.state.lock().caller.shows_token();
        let withdrawn = policy.config.agent(&task.agent).is_none()
            || (shows_token && self.tokens.list().is_ok_and(|tokens| !tokens.contains_key(&task.agent)))
            || (task.is_in_background() && !choices.background)
            || choices.removed;
        let gone_since = task.phone.presence.lock().gone_since;
        if card_open || task.phone.person_has_it() {
            task.note_activity();
        }
        let state = task.state.lock();
        if withdrawn {
            Some(Ending::Stopped)
        } else if past(state.caller_gone, CALLER_GRACE) {
            Some(Ending::CallerGone)
        } else if past(gone_since, PHONE_GRACE) {
            Some(Ending::PhoneGone)
        } else {
            past(Some(state.last_call), IDLE_LIMIT).then_some(Ending::Idle)
        }
    }

    async fn read_vitals(&self) {
        let Some(policy) = self.settings.latest() else { return };
        let mut phones = self.phones.offered(&policy);
        phones.retain(|phone| phone.info().state == DeviceState::Ready && !phone.choices(Some(&policy)).paused);
        let reads = phones.iter().map(async |phone| {
            let asking = async { phone.device().await.ok()?.vitals().await.ok() };
            let vitals = tokio::time::timeout(VITALS_PERIOD, asking).await.ok().flatten();
            if std::mem::replace(&mut phone.presence.lock().vitals, vitals) != vitals {
                self.mark_changed();
            }
        });
        futures_util::future::join_all(reads).await;
    }

    /// Blocks. Nothing is removed while the person's limits cannot be read.
    fn apply_retention(&self) {
        let (Ok(history), Some(policy)) = (self.history(), self.settings.latest()) else { return };
        let kept = &policy.config.history;
        let retention = Retention {
            max_age: Some(Duration::from_secs(kept.keep_days * 86_400)),
            max_bytes: Some(kept.max_megabytes << 20),
        };
        if let Err(error) = history.apply_retention(retention, Timestamp::now()) {
            let _ = self.recorded::<()>(Err(error));
        }
    }
}
