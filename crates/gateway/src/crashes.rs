//! Telling the agent that the app in front has crashed or hangs.
//!
//! The phone is asked only when the app has left the screen unbidden, so other steps wait for nothing.

use std::time::Duration;

use phonegate_api::{Note, Refusal, Status};
use phonegate_driver::{Crash, Error};
use phonegate_policy::{Category, Step, Verdict};
use phonegate_screen::{App, shortened};
use tokio::time::{Instant, timeout};

use crate::core::Core;
use crate::reading::see::standing;
use crate::reading::sight::Sight;
use crate::report::Report;
use crate::task::Task;

const FIRST_LINES: usize = 12;
const LINE_CHARS: usize = 300;
const PATIENCE: Duration = Duration::from_secs(6);

/// From now on `app` should be in front, or with `None`, any app may be.
pub(crate) async fn expect(task: &Task, app: Option<&App>, sight: &Sight) {
    let policy = &sight.standing.policy;
    let app = app.filter(|app| !app.id.is_empty() && policy.category(app) != Category::System).cloned();
    if let Some(tested) = app.as_ref().filter(|app| policy.is_test_app(app))
        && let Ok(device) = task.phone.device().await
    {
        let _ = timeout(PATIENCE, device.follow(&tested.id)).await;
    }
    task.tell(move |state| {
        let earlier =
            state.expected().take().filter(|(earlier, _)| Some(&earlier.id) == app.as_ref().map(|app| &app.id));
        *state.expected() = earlier.or_else(|| Some((app?, Instant::now())));
    });
}

/// What became of the expected app, by `report`'s screen. That screen's app is expected next.
pub(crate) async fn news(core: &Core, task: &Task, report: &Report) -> Option<Note> {
    let (sight, began) = (report.sight.as_deref(), Instant::now());
    let is_unreadable = task.facts().unreadable.is_some() && !report.status().is_interim();
    let is_persons = matches!(report.status(), Status::UserTookOver) || task.phone.person_has_it();
    if is_persons || task.over.is_cancelled() || sight.map_or(!is_unreadable, |sight| sight.raw.locked) {
        return None;
    }
    let (front, expected) = (sight.map(|sight| &sight.raw.app), task.ask(|state| state.expected().take()).await);
    let asking = async {
        let (app, since) = expected?;
        let has_left = front.is_none_or(|front| front.id != app.id);
        if !has_left {
            let app = app.clone();
            task.tell(move |state| *state.expected() = Some((app, began)));
        }
        let query = async { Some(task.phone.device().await.ok()?.crash(&app.id, since.elapsed(), has_left).await) };
        match timeout(PATIENCE, query).await.ok().flatten() {
            Some(Ok(crash)) => Some((app, Some(crash?))),
            Some(Err(Error::Unsupported(_))) => {
                sight.is_some_and(|sight| has_left && looks_like_a_crash(&app, sight)).then_some((app, None))
            }
            // Silence does not show that the app lives. A phone that has gone is news enough.
            Some(Err(_)) | None => (report.status() != Status::DeviceOffline).then_some((app, None)),
        }
    };
    let crashed = task.interrupt().run_until_cancelled(asking).await.flatten();
    if let Some(sight) = sight {
        expect(task, front, sight).await;
    }
    // A doubt adds nothing to what the step has told.
    let (app, crash) = crashed.filter(|(_, crash)| crash.is_some() || failure(&report.reply.notes).is_none())?;
    as_allowed(core, task, app, crash).await
}

/// For a phone that keeps no record of crashes. A test must not pass on the home screen, or under a hang's dialog.
fn looks_like_a_crash(gone: &App, sight: &Sight) -> bool {
    let policy = &sight.standing.policy;
    policy.is_test_app(gone) && policy.category(&sight.raw.app) == Category::System
}

pub(crate) fn is_crash(note: &Note) -> bool {
    matches!(note, Note::Crashed { .. } | Note::MayHaveCrashed { .. })
}

/// Why a step that was done has failed all the same.
pub(crate) fn failure(notes: &[Note]) -> Option<Refusal> {
    let is_sure = notes.iter().any(|note| matches!(note, Note::Crashed { .. }));
    notes.iter().any(is_crash).then_some(if is_sure { Refusal::AppCrashed } else { Refusal::AppMayHaveCrashed })
}

/// Nothing of a blocked app, and no lines where the rules deny its log. With no `crash`, the phone did not tell.
async fn as_allowed(core: &Core, task: &Task, app: App, crash: Option<Crash>) -> Option<Note> {
    let standing = standing(core, task).await.ok()?;
    let (policy, context) = (&standing.policy, standing.context(None));
    if policy.closed(&context, &app).is_some() {
        return None;
    }
    let Some(Crash { hung, lines }) = crash else { return Some(Note::MayHaveCrashed { app }) };
    let is_denied =
        matches!(policy.judge(&context, &Default::default(), &Step::ReadLogs(Some(&app))), Verdict::Deny(_));
    let lines = standing.secrets.mask_log(policy, if is_denied { &[] } else { &lines });
    let lines = lines.iter().take(FIRST_LINES).map(|line| shortened(line, LINE_CHARS).into_owned()).collect();
    Some(Note::Crashed { app, hung, lines })
}

/// As the history may have it: no log is stored but a test app's.
pub(crate) fn for_keeping(core: &Core, note: &Note) -> Note {
    match note {
        Note::Crashed { app, hung, .. } if !core.settings.latest().is_some_and(|policy| policy.is_test_app(app)) => {
            Note::Crashed { app: app.clone(), hung: *hung, lines: Vec::new() }
        }
        note => note.clone(),
    }
}
