//! A step's row in the history. It is written before the input is sent, so a crash leaves it `uncertain`.

use std::sync::Arc;

use jiff::Timestamp;
use phonegate_driver::{Action, Typing};
use phonegate_history::{Moment, NewStep, StepId, StepResult, Target};
use phonegate_policy::{Kind, Secrets, Verdict};
use phonegate_screen::{Point, ViewOptions};
use tokio::time::Instant;

use super::aim::Aim;
use super::{Run, words};
use crate::darkroom::Lane;
use crate::request::Act;
use crate::scale::Scale;
use crate::sight::Sight;
use crate::snapshot::snapshot_size;
use crate::{Reply, Status};

pub(crate) struct Entry {
    row: NewStep,
    pub(super) id: Option<StepId>,
    at: Timestamp,
    began: Instant,
    /// The agent's reason, kept out of the row until the screen is known to allow it.
    intent: Option<String>,
    /// Nothing that the screen, the driver or the agent said may be kept.
    pub(super) private: bool,
    /// A flow has used a required input, which even a link or a refusal may quote.
    after_secret: bool,
    /// The digits that it types have been counted.
    is_counted: bool,
    pub(super) commits: bool,
    /// A flow goes on after it, and would have to wait for each picture.
    pub(super) hurries: bool,
}

impl Entry {
    fn new(tool: &str, description: String, intent: Option<String>) -> Self {
        let row = NewStep { tool: tool.into(), description, ..NewStep::default() };
        Self {
            row,
            id: None,
            at: Timestamp::now(),
            began: Instant::now(),
            intent,
            private: false,
            after_secret: false,
            is_counted: false,
            commits: false,
            hurries: false,
        }
    }

    pub(super) fn describe(&mut self, act: &Act, aim: &Aim, sight: &Sight, kind: Kind, verdict: &Verdict) {
        let (policy, app) = (&sight.standing.policy, aim.app.as_ref().map_or(&sight.raw.app, |named| &named.app));
        let row = &mut self.row;
        (row.app_id, row.app_name, row.kind) =
            (Some(app.id.clone()), Some(app.name_or_id().into()), Some(kind.to_string()));
        if row.verdict.as_deref() != Some("ask") || matches!(verdict, Verdict::Deny(_)) {
            let (word, by) = match verdict {
                Verdict::Allow => ("allow", Some("the rules".into())),
                Verdict::Ask(_) => ("ask", None),
                Verdict::Deny(_) => ("deny", None),
            };
            (row.verdict, row.allowed_by) = (Some(word.into()), by);
        }
        // What the agent read in a bank may turn up in its later texts and intents.
        let (secrets, after_bank) = (&sight.standing.secrets, sight.standing.knows_bank);
        // Text that was refused, or typed into an app under test, may be a password or a code.
        let secret_text = match aim.action {
            Action::Type(_) => after_bank || matches!(verdict, Verdict::Deny(_)) || policy.is_test_app(app),
            Action::OpenLink { .. } => after_bank,
            _ => false,
        };
        if let Action::Type(Typing { text, .. }) | Action::OpenLink { url: text, .. } = &aim.action {
            // A step is described again after its approval.
            if !std::mem::replace(&mut self.is_counted, true) {
                secrets.count_typed(text);
            }
            if after_bank || (secret_text && matches!(verdict, Verdict::Deny(_))) {
                secrets.withhold(text);
            }
        }
        let intent = self.intent.as_deref().map(|intent| secrets.mask_agents_text(policy, intent));
        self.commits = kind != Kind::Ordinary;
        self.private = secret_text || self.after_secret || !sight.shown.may_keep_text;
        if self.after_secret || (!sight.shown.may_keep_text && !matches!(act, Act::Errand(_))) {
            return;
        }
        row.description = words::describe(act, aim, sight, !secret_text);
        row.intent = intent.filter(|_| !self.private && !after_bank);
        if let Some(&point) = aim.path.first() {
            let Point { x, y } = Scale::new(sight.raw.size, snapshot_size(sight.raw.size)).point(point);
            row.point = Some(phonegate_history::Point { x, y });
            let given = |text: &String| (!text.is_empty()).then(|| text.clone());
            row.target = words::touched(sight, point).map(|element| Target {
                role: element.role.name().into(),
                label: given(&element.label),
                identifier: given(&element.id),
            });
        }
    }

    /// The row as it may be stored, and so be searched.
    fn row_without(&self, secrets: &Secrets) -> NewStep {
        let mut row = self.row.clone();
        row.description = secrets.for_keeping(&row.description);
        row.intent = row.intent.map(|intent| secrets.for_keeping(&intent));
        for name in row.target.iter_mut().flat_map(|target| [&mut target.label, &mut target.identifier]) {
            name.take_if(|name| secrets.are_in(name));
        }
        row
    }

    pub(super) fn wants_pictures(&self) -> bool {
        !self.after_secret && (self.commits || !self.hurries)
    }

    pub(super) fn lane(&self) -> Lane {
        if self.commits { Lane::Express } else { Lane::Queue }
    }

    pub(super) fn allowed_by(&mut self, who: &str) {
        self.row.allowed_by = Some(who.into());
    }
}

/// What changed, without the notifications, whose text is never stored.
fn changes(before: Option<&Sight>, after: &Sight) -> Option<String> {
    let view = |sight: &Sight| {
        let mut view = sight.view(ViewOptions::default());
        view.events.retain(|event| event.starts_with("toast"));
        view
    };
    let before = before.filter(|before| before.shown.may_keep_text).map(view);
    after.shown.may_keep_text.then(|| view(after).since(&before.unwrap_or_default()))
}

impl Run {
    pub(super) fn draft_entry(&self, act: &Act, intent: Option<&str>) -> Entry {
        let after_secret = self.task.state.lock().used_secret;
        Entry { after_secret, ..Entry::new(act.tool(), words::bare(act), intent.map(str::to_owned)) }
    }

    /// For a step that sends no input, and so goes ahead even when it cannot be recorded.
    pub fn open_entry(&self, tool: &str, description: &str, intent: &str) -> Entry {
        let (mut entry, secrets) = (Entry::new(tool, description.into(), None), &self.task.secrets);
        entry.after_secret = self.task.state.lock().used_secret;
        if !entry.after_secret && !self.task.state.lock().knows_bank {
            entry.row.intent = self.shared.settings.latest().map(|policy| secrets.mask_agents_text(&policy, intent));
        }
        let _ = self.begin_entry(&mut entry);
        entry
    }

    pub(super) fn begin_entry(&self, entry: &mut Entry) -> Result<(), Reply> {
        (entry.at, entry.row) = (Timestamp::now(), entry.row_without(&self.task.secrets));
        entry.id = Some(self.shared.recorded(self.shared.history()?.begin_step(self.task.id, &entry.row, entry.at))?);
        self.task.state.lock().last_step = Some(entry.row.description.clone());
        self.shared.mark_changed();
        Ok(())
    }

    pub fn close_entry(&self, entry: Entry, reply: &Reply, before: Option<&Sight>) {
        // A refusal's words are ours, but a driver's may quote the screen.
        let ours = entry.id.is_none() || (!entry.private && reply.status != Status::Uncertain);
        let messages = reply.messages().iter().filter(|_| ours && !entry.after_secret).cloned();
        let changes = reply
            .sight
            .as_deref()
            .filter(|_| entry.id.is_some() && !entry.private)
            .and_then(|after| changes(before, after));
        let secrets = &self.task.secrets;
        let text = secrets.for_keeping(&messages.chain(changes).collect::<Vec<_>>().join("\n"));
        let result = StepResult { status: reply.status.name().into(), text, duration: entry.began.elapsed() };
        let Ok(history) = self.shared.history() else { return };
        let written = match entry.id {
            Some(id) => history.finish_step(id, &result),
            None => history.record_step(self.task.id, &entry.row_without(secrets), &result, entry.at).map(drop),
        };
        let _ = self.shared.recorded(written);
        self.shared.mark_changed();
    }

    pub(super) fn attach_picture(&self, entry: &Entry, moment: Moment, sight: &Arc<Sight>) {
        let (Some(id), shared) = (entry.id, self.shared.clone()) else { return };
        // A picture of a screen whose text may not be kept would keep it all the same.
        if entry.private || !sight.shown.may_keep_text {
            return;
        }
        let snapshot = shared.snapshot(&self.task, sight, entry.lane());
        self.task.writers.spawn(async move {
            let Some(picture) = snapshot.picture().await else { return };
            let store = move || shared.recorded(shared.history()?.attach_picture(id, moment, &picture.bytes));
            let _ = tokio::task::spawn_blocking(store).await;
        });
    }
}
