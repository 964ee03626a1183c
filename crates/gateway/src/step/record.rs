//! A step's row in the history. It is written before the input is sent, so a crash leaves it `uncertain`.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use phonegate_api::{Act, Command, Deed, OwnIntent, Refusal, Reply, Status, SystemAct};
use phonegate_driver::{Action, Typing};
use phonegate_history::{History, Moment, NewStep, StepId, StepResult, Target, WITHDRAWN};
use phonegate_policy::{Kind, Secrets, Verdict};
use phonegate_screen::{Point, ViewOptions, shortened};
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;

use super::aim::Aim;
use super::deed;
use super::recipe::{Recipes, Sent};
use super::run::Run;
use super::verdict::AllowedBy;
use crate::crashes;
use crate::pictures::queue::Lane;
use crate::pictures::scale::Scale;
use crate::pictures::snapshot::snapshot_size;
use crate::pictures::stills::snapshot;
use crate::reading::sight::Sight;
use crate::report::Report;

/// A step whose row takes longer is refused, and the screen that it was judged on is no older for the wait.
const ROW_LIMIT: Duration = Duration::from_secs(2);
/// How long a result waits for its row, so that a crash leaves none in doubt that the agent knows to be done.
const RESULT_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Entry {
    row: NewStep,
    deed: Deed,
    /// Set by the writer, once the step has a row.
    id: Arc<OnceLock<StepId>>,
    /// Its input is about to be sent, or has been.
    is_begun: bool,
    /// The screen on which the rules asked about it or denied it.
    held_on: Option<Arc<Sight>>,
    at: Timestamp,
    began: Instant,
    /// The agent's reason, kept out of the row until the screen is known to allow it.
    intent: Option<String>,
    own_intent: Option<OwnIntent>,
    /// Nothing that the screen, the driver or the agent said may be kept.
    private: bool,
    /// A flow has used a required input, which even a link or a refusal may quote.
    after_secret: bool,
    /// The digits that it types have been counted.
    is_counted: bool,
    pub(super) commits: bool,
    /// A flow or a scroll goes on after it, and would have to wait for each picture.
    pub(super) hurries: bool,
}

impl Entry {
    fn new(tool: &str, deed: Deed, intent: Option<String>) -> Self {
        let row = NewStep { tool: tool.into(), ..NewStep::default() };
        Self {
            row,
            deed,
            id: Arc::default(),
            is_begun: false,
            held_on: None,
            at: Timestamp::now(),
            began: Instant::now(),
            intent,
            own_intent: None,
            private: false,
            after_secret: false,
            is_counted: false,
            commits: false,
            hurries: false,
        }
    }

    pub(super) fn describe(&mut self, act: &Act, aim: &Aim, sight: &Arc<Sight>, kind: Kind, verdict: &Verdict) {
        if *verdict != Verdict::Allow {
            self.held_on.get_or_insert_with(|| sight.clone());
        }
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
        // In an app under test, only the input itself is kept out.
        self.after_secret &= !policy.is_test_app(app);
        self.private = secret_text || self.after_secret || !sight.shown.may_keep_text;
        if self.after_secret || (!sight.shown.may_keep_text && !matches!(act, Act::System(_))) {
            return;
        }
        // A launch argument is often a key.
        let has_arguments = matches!(aim.action, Action::Restart { .. });
        self.deed = deed::describe(act, aim, sight, !secret_text && !has_arguments);
        row.intent = intent.filter(|_| !self.private && !after_bank);
        if let Some(&point) = aim.path.first() {
            let Point { x, y } = Scale::new(sight.raw.size, snapshot_size(sight.raw.size)).point(point);
            row.point = Some(phonegate_history::Point { x, y });
            let given = |text: &String| (!text.is_empty()).then(|| text.clone());
            row.target = deed::touched(sight, point).map(|element| Target {
                role: element.role.name().into(),
                label: given(&element.label),
                identifier: given(&element.id),
            });
        }
    }

    /// The row as it may be stored, and so be searched.
    fn row_without(&self, secrets: &Secrets) -> NewStep {
        let mut row = self.row.clone();
        row.description = secrets.for_keeping(&phonegate_english::deed(&self.deed));
        row.deed = as_stored(&self.deed, secrets);
        row.intent = row.intent.map(|intent| secrets.for_keeping(&intent));
        // It is kept only where its English is, whole.
        let is_kept = |intent: &&OwnIntent| row.intent == Some(phonegate_english::own_intent(intent));
        row.own_intent = self.own_intent.as_ref().filter(is_kept).and_then(|intent| as_stored(intent, secrets));
        for name in row.target.iter_mut().flat_map(|target| [&mut target.label, &mut target.identifier]) {
            name.take_if(|name| secrets.are_in(name));
        }
        row
    }

    fn begun_id(&self) -> Option<StepId> {
        self.id.get().copied().filter(|_| self.is_begun)
    }

    /// The picture after it is the next step's before, and costs a flow little. One before it would hold up the input.
    pub(super) fn wants_picture_before(&self) -> bool {
        !self.after_secret && (self.commits || !self.hurries)
    }

    pub(super) fn lane(&self) -> Lane {
        if self.commits { Lane::Express } else { Lane::Queue }
    }

    pub(super) fn allowed_by(&mut self, who: AllowedBy, from: Option<&str>) {
        // These are the stored names, by which the console finds its own words.
        let name = match who {
            AllowedBy::Once => "the person, once",
            AllowedBy::ForTask => "the person, for this task",
            AllowedBy::Always => "the person, always in this app",
        };
        self.row.allowed_by = Some(from.map_or_else(|| name.into(), |device| format!("{name}, from {device}")));
    }
}

/// `None` if it holds anything that may not be kept. The row's English then stands for it, with that part masked.
fn as_stored(typed: &impl Serialize, secrets: &Secrets) -> Option<Value> {
    fn is_clean(value: &Value, secrets: &Secrets) -> bool {
        match value {
            Value::String(text) => secrets.for_keeping(text) == *text,
            Value::Array(items) => items.iter().all(|item| is_clean(item, secrets)),
            Value::Object(fields) => fields.values().all(|field| is_clean(field, secrets)),
            Value::Null | Value::Bool(_) | Value::Number(_) => true,
        }
    }
    serde_json::to_value(typed).ok().filter(|value| is_clean(value, secrets))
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
        let (after_secret, own_intent) = (self.task.facts().used_secret, self.own_intent.clone());
        Entry { after_secret, own_intent, ..Entry::new(act.tool(), deed::bare(act), intent.map(str::to_owned)) }
    }

    /// A handoff sends no input, and so goes ahead even when it cannot be recorded.
    pub async fn begin_handoff_entry(&self, reason: &str) -> Entry {
        let (mut entry, secrets) = (Entry::new("phone_handoff", Deed::HandOff, None), &self.task.secrets);
        entry.after_secret = self.task.facts().used_secret;
        if !entry.after_secret && !self.task.facts().knows_bank {
            entry.row.intent = self.core.settings.latest().map(|policy| secrets.mask_agents_text(&policy, reason));
        }
        let _ = self.begin_entry(&mut entry).await;
        entry
    }

    pub(super) async fn begin_entry(&self, entry: &mut Entry) -> Result<(), Refusal> {
        let (task, at, row) = (self.task.id, Timestamp::now(), Arc::new(entry.row_without(&self.task.secrets)));
        let (stored, id) = (row.clone(), entry.id.clone());
        let begin = move |history: &History| match id.get() {
            Some(asked) => history.begin_answered_step(*asked, &stored, at),
            None => history.begin_step(task, &stored, at).map(|begun| *id.get_or_init(|| begun)),
        };
        // If that succeeds too late, the refusal is written into the same row.
        let begun = self.core.store.write_within(ROW_LIMIT, begin, |_, _| Ok(())).await;
        if let Err(error) = begun {
            let unrecorded = Refusal::Unrecorded { problem: error.to_string() };
            return Err(if self.interrupt.is_cancelled() { self.task.interruption() } else { unrecorded });
        }
        (entry.at, entry.is_begun) = (at, true);
        self.task.ask(|state| state.set_last_step(row)).await;
        self.core.store.revise();
        Ok(())
    }

    /// Before its card opens, so that the step has a row whatever becomes of the gateway.
    pub(super) async fn record_asking(&self, entry: &Entry) {
        let (task, at, id, row) = (self.task.id, entry.at, entry.id.clone(), entry.row_without(&self.task.secrets));
        let ask = move |history: &History| history.ask_about_step(task, &row, at).map(|asked| _ = id.set(asked));
        self.core.store.write_later(ask).wait_at_most(RESULT_WAIT).await;
    }

    /// For a step of a flow that sent no input: a wait, one that was needless, or one that could not start.
    pub async fn record_flow_step(&self, written: &str, began: Instant, report: Report) -> Report {
        let Some(policy) = self.core.settings.latest() else { return report };
        let written = shortened(&policy.mask_text(written), 400).to_string();
        let deed = match self.own_intent {
            Some(OwnIntent::FlowStep { number, .. }) => Deed::FlowStep { number, written },
            Some(OwnIntent::FlowHook { hook, .. }) => Deed::FlowHook { hook, written },
            Some(OwnIntent::RunFlow { .. } | OwnIntent::InstallBuild) | None => return report,
        };
        let mut entry = Entry::new("phone_flow", deed, None);
        (entry.began, entry.held_on) = (began, report.sight.clone());
        if let Some(app) = report.sight.as_ref().map(|sight| &sight.raw.app) {
            (entry.row.app_id, entry.row.app_name) = (Some(app.id.clone()), Some(app.name_or_id().into()));
        }
        self.close_with_crash(entry, report, None).await
    }

    pub async fn close_entry(&self, entry: Entry, report: &Report, before: Option<&Sight>) {
        let (secrets, reply): (_, &Reply) = (&self.task.secrets, &report.reply);
        // A refusal's words are ours, but a driver's may quote the screen.
        let is_the_flows = matches!(reply.outcome, Err(Refusal::DidNotFollow { .. }));
        let is_ours = !entry.is_begun || is_the_flows || (!entry.private && reply.status() != Status::Uncertain);
        let kept = Some(reply).filter(|_| is_ours && (is_the_flows || !entry.after_secret));
        let is_held_up = matches!(reply.outcome, Err(Refusal::FlowHeldUp { .. } | Refusal::AssertionFailed { .. }));
        let after = report.sight.as_deref().filter(|_| (entry.is_begun || is_held_up) && !entry.private);
        let lines =
            kept.into_iter().flat_map(phonegate_english::account).chain(after.and_then(|after| changes(before, after)));
        // The agent's status words would tell the person of a change that did not happen.
        let status = match &reply.outcome {
            Err(Refusal::Withdrawn) if !entry.is_begun || entry.row.tool == "phone_handoff" => WITHDRAWN,
            _ => reply.status().name(),
        };
        let in_vain = status == WITHDRAWN || reply.status() == Status::Unanswered;
        if in_vain || entry.is_begun {
            self.task.tell(move |state| state.waited_in_vain = in_vain);
        }
        let result = StepResult {
            status: status.into(),
            text: secrets.for_keeping(&lines.collect::<Vec<_>>().join("\n")),
            refusal: kept
                .and_then(|reply| as_stored(&reply.outcome.clone().err().or(crashes::failure(&reply.notes))?, secrets)),
            duration: entry.began.elapsed(),
        };
        let (task, at, id, row) = (self.task.id, entry.at, entry.id.clone(), entry.row_without(secrets));
        let written = self.core.store.write_later(move |history| match id.get() {
            Some(id) => history.finish_step(*id, &result),
            None => history.record_step(task, &row, &result, at).map(|recorded| _ = id.set(recorded)),
        });
        // One who has been stopped, or refused for want of a row, hears of it at once.
        if !self.interrupt.is_cancelled() && !matches!(reply.outcome, Err(Refusal::Unrecorded { .. })) {
            written.wait_at_most(RESULT_WAIT).await;
        }
        if let Some(sight) = entry.held_on.as_ref().filter(|_| !entry.is_begun) {
            self.attach_picture(&entry, Moment::Before, sight).await;
        }
    }

    pub(super) async fn attach_picture(&self, entry: &Entry, moment: Moment, sight: &Arc<Sight>) {
        // A picture of a screen whose text may not be kept would keep it all the same.
        let Some(id) = entry.id.get().copied().filter(|_| !entry.private && sight.shown.may_keep_text) else { return };
        let (snapshot, store) = (snapshot(&self.core, &self.task, sight, entry.lane()).await, self.core.store.clone());
        self.task.writers.spawn(async move {
            let Some(picture) = snapshot.picture().await else { return };
            let _ = store.beside(move |history| history.attach_picture(id, moment, &picture.bytes)).await;
            store.revise();
        });
    }

    pub(super) async fn keep_recipe(&self, entry: &Entry, sent: Sent) {
        let only_reads = matches!(self.operation.command, Command::ReadList(_))
            || matches!(sent.act, Act::System(SystemAct::Logs(..)));
        let (Some(id), private, commits) = (entry.begun_id().filter(|_| !only_reads), entry.private, entry.commits)
        else {
            return;
        };
        self.store_recipe(move |recipes| recipes.add_step(id, &sent, private, commits)).await;
    }

    pub async fn keep_handoff(&self, entry: &Entry) {
        let id = entry.begun_id();
        self.store_recipe(move |recipes| recipes.add_handoff(id?)).await;
    }

    pub async fn keep_wait(&self, text: &str, gone: bool, timeout: Duration, sight: &Arc<Sight>) {
        let (text, sight) = (text.to_owned(), sight.clone());
        self.store_recipe(move |recipes| recipes.add_wait(&text, gone, timeout, &sight)).await;
    }

    async fn store_recipe(&self, add: impl FnOnce(&mut Recipes) -> Option<(StepId, String)> + Send + 'static) {
        if let Some((id, recipe)) = self.task.ask(|state| add(state.recipes())).await {
            self.core.store.write_later(move |history| history.set_recipe(id, &recipe));
        }
    }
}
