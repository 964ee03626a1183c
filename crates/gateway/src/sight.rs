//! Reading a screen. Every read is redacted and given refs here, before anything else sees it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use phonegate_driver::{Action, Device, Error, InstalledApp, Settle};
use phonegate_policy::{Context, Grant, Notification, Policy, Redacted, Scope, Secrets, needs_notifications};
use phonegate_screen::{Element, Ref, Screen, States, Unread, View, ViewOptions};
use tokio::time::Instant;

use crate::cover::app_cards;
use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::phones::{Apps, Phone};
use crate::recording::{Cue, cue_of};
use crate::tasks::{Task, paused};
use crate::witness::Outline;
use crate::{Reply, Status};

/// Longer than a notification's banner or a toast stays.
const BANNER: Duration = Duration::from_secs(8);
/// How long an app may take to show after it was told to open.
const LAUNCH: Duration = Duration::from_secs(3);
const WAYS_OUT: &str = "Back, Home and phone_launch work without a read.";
const MAX_UNTOLD_EVENTS: usize = 20;

/// What a task may do, as things stand.
pub(crate) struct Standing {
    pub policy: Arc<Policy>,
    pub scope: Scope,
    /// A bank has been open in the task.
    pub knows_bank: bool,
    pub secrets: Secrets,
    agent_apps: Vec<String>,
    task_apps: Vec<String>,
    grants: Vec<Grant>,
    opened: Vec<String>,
    apps: Arc<Apps>,
}

impl Standing {
    /// That of an agent with a full scope and no task.
    pub fn general(policy: Arc<Policy>, phone: &Phone) -> Self {
        let (secrets, agent_apps, task_apps, grants, opened) = Default::default();
        Self {
            policy,
            scope: Scope::Full,
            knows_bank: false,
            secrets,
            agent_apps,
            task_apps,
            grants,
            opened,
            apps: phone.apps(),
        }
    }

    /// By the policy, and by what the task has recognised so far.
    pub fn redact(&self, context: &Context<'_>, raw: &Screen) -> Redacted {
        let mut shown = self.policy.redact(context, raw);
        self.secrets.heed(&self.policy, context, raw, &mut shown);
        shown
    }

    pub fn context<'a>(&'a self, notifications: Option<&'a [Notification]>) -> Context<'a> {
        let Self { scope, agent_apps, task_apps, grants, opened, apps, .. } = self;
        Context {
            scope: *scope,
            agent_apps,
            task_apps,
            grants,
            opened,
            installed: &apps.names,
            notifications,
            intent: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Look {
    Read,
    Settle(Settle),
}

pub(crate) struct Sight {
    /// For judging only.
    pub raw: Screen,
    pub shown: Redacted,
    /// Of the shown elements.
    pub refs: Vec<Ref>,
    pub standing: Standing,
    pub settle_timed_out: bool,
    /// Why OCR that was due did not run.
    pub ocr_failure: Option<String>,
    /// The phone's count of inputs when the read began.
    pub inputs: u64,
    pub began: Instant,
    /// How long the phone took, unless it also waited for the screen to settle.
    pub read_time: Option<Duration>,
    pub ran_ocr: bool,
    pub outline: Outline,
    notifications: Option<Vec<Notification>>,
}

impl Sight {
    fn new(raw: Screen, shown: Redacted, standing: Standing, inputs: u64, began: Instant) -> Self {
        Self {
            outline: Outline::of(&raw, &shown),
            raw,
            shown,
            refs: Vec::new(),
            standing,
            settle_timed_out: false,
            ocr_failure: None,
            inputs,
            began,
            read_time: None,
            ran_ocr: false,
            notifications: None,
        }
    }

    fn redact(&mut self) {
        self.shown = self.standing.redact(&self.context(), &self.raw);
    }

    pub fn context(&self) -> Context<'_> {
        self.standing.context(self.notifications.as_deref())
    }

    pub fn element(&self, wanted: Ref) -> Result<&Element, Reply> {
        let found = self.refs.iter().zip(&self.shown.screen.elements).find(|(reference, _)| **reference == wanted);
        found.map(|(_, element)| element).ok_or_else(|| {
            Reply::new(Status::NotFound, format!("{wanted} is not on the screen now, so nothing was done."))
                .advice("Use a ref from the screen as it is now.")
        })
    }

    pub fn view(&self, options: ViewOptions) -> View {
        View::new(&self.shown.screen, &self.refs, options)
    }
}

impl Shared {
    pub fn standing(&self, task: &Task) -> Result<Standing, Reply> {
        let policy = self.settings.policy()?;
        let Some(agent) = policy.config.agent(&task.agent).cloned() else {
            return Err(Reply::new(Status::ScopeDenied, "The person has withdrawn this agent's access."));
        };
        let mut state = task.state.lock();
        task.drop_lapsed_consent(&mut state);
        Ok(Standing {
            knows_bank: state.knows_bank,
            scope: agent.scope.max(if task.terms.read_only { Scope::ReadOnly } else { Scope::Full }),
            secrets: task.secrets.clone(),
            agent_apps: agent.apps,
            task_apps: task.terms.apps.clone().unwrap_or_default(),
            grants: state.consent.grants.clone(),
            opened: state.consent.opened.clone(),
            ..Standing::general(policy, &task.phone)
        })
    }

    /// A read for a task. What it shows in passing is kept for the agent, and the recorder is told.
    pub async fn see(self: &Arc<Self>, task: &Task, look: Look, ocr: Ocr) -> Result<Arc<Sight>, Reply> {
        if !task.state.lock().prepared {
            self.tell_driver(&task.phone).await;
            // While its hidden display is closed, a read would be of the person's own screen.
            if task.is_in_background() && !task.state.lock().prepared {
                return Err(paused());
            }
        }
        let began = Instant::now();
        let banner_is_up = task.state.lock().private_until.is_some_and(|until| began < until);
        let allowed = if banner_is_up { Ocr::Never } else { ocr };
        let mut sight = match Box::pin(self.read(&task.phone, self.standing(task)?, look, allowed)).await {
            Ok(sight) => sight,
            Err(error) => {
                let _ = task.recorder.try_send(Cue::ReadFailed);
                task.witness.saw_nothing();
                let is_unreadable = matches!(error, Error::Unsupported(_) | Error::Failed(_));
                task.state.lock().unreadable = is_unreadable.then(|| error.to_string());
                return Err(if is_unreadable { Reply::from(error).note(WAYS_OUT) } else { error.into() });
            }
        };
        self.notice_miss(task, &sight);
        let mut state = task.state.lock();
        (state.found_locked, state.unreadable) = (sight.raw.locked, None);
        if ocr != Ocr::Never && banner_is_up {
            (sight.raw.unread.no_ocr, sight.shown.screen.unread.no_ocr) = (true, true);
            sight.ocr_failure = Some("a notification may be showing a secret".into());
        }
        state.drawn_secret |= sight.outline.masks.is_empty() && !sight.shown.black_out.is_empty();
        state.blocked_app_due = state.blocked_app_due.filter(|due| began < *due && sight.shown.may_capture);
        if !sight.raw.events.is_empty() && !sight.shown.may_capture {
            state.private_until = Some(Instant::now() + BANNER);
        }
        if state.private_until.is_some_and(|until| Instant::now() < until) || state.blocked_app_due.is_some() {
            (sight.shown.may_capture, sight.shown.may_record) = (false, false);
        }
        if state.used_secret {
            (sight.shown.may_keep_text, sight.shown.may_record) = (false, false);
        }
        if !task.phone.person_has_it() && !sight.raw.locked {
            state.events.extend(sight.shown.screen.events.iter().cloned());
            state.events_since_input += sight.shown.screen.events.len();
            let excess = state.events.len().saturating_sub(MAX_UNTOLD_EVENTS);
            state.events.drain(..excess);
        }
        // A settled screen may have been read at any time since the wait began.
        let counts = |cue: &Cue| matches!(look, Look::Read) || !matches!(cue, Cue::Clear { .. });
        if let Some(cue) = cue_of(&sight, state.drawn_secret).filter(counts) {
            let _ = task.recorder.try_send(cue);
        }
        drop(state);
        let is_undisturbed = task.phone.inputs.load(Ordering::SeqCst) == sight.inputs && !task.phone.person_has_it();
        let sight = Arc::new(sight);
        task.witness.saw(&sight, is_undisturbed);
        Ok(sight)
    }

    /// As [`Self::see`], after waking the phone if need be. A locked phone shows agents nothing.
    pub async fn see_unlocked(self: &Arc<Self>, task: &Task, ocr: Ocr) -> Result<Arc<Sight>, Reply> {
        if let Some(pending) = task.latest_snapshot() {
            pending.let_phone_give_it().await;
        }
        let mut sight = self.see(task, Look::Read, ocr).await?;
        if sight.raw.asleep && sight.standing.scope != Scope::WatchOnly {
            task.phone.device().await?.wake().await?;
            sight = self.see(task, Look::Read, ocr).await?;
        }
        if sight.raw.locked { Err(Error::Locked.into()) } else { Ok(sight) }
    }

    /// Stands in for a screen that cannot be read, for the steps that leave it. It holds nothing, and gives no picture.
    pub async fn see_nothing(&self, task: &Task) -> Result<Arc<Sight>, Reply> {
        if !task.is_in_background() {
            let device = task.phone.device().await?;
            if device.vitals().await?.locked {
                return Err(Error::Locked.into());
            }
        }
        let (standing, inputs) = (self.standing(task)?, task.phone.inputs.load(Ordering::SeqCst));
        let raw = Screen { unread: Unread { partial: true, ..Unread::default() }, ..Screen::default() };
        let shown = standing.policy.redact(&standing.context(None), &raw);
        Ok(Arc::new(Sight::new(raw, shown, standing, inputs, Instant::now())))
    }

    pub async fn read(&self, phone: &Phone, standing: Standing, look: Look, ocr: Ocr) -> Result<Sight, Error> {
        let device = phone.device().await?;
        let mut table = phone.eyes.lock().await;
        let (inputs, began) = (phone.inputs.load(Ordering::SeqCst), Instant::now());
        let (mut raw, settle_timed_out, read_time) = match look {
            Look::Read => (device.read().await?, false, Some(began.elapsed())),
            Look::Settle(settle) => device.settle(settle).await.map(|done| (done.screen, done.timed_out, None))?,
        };
        let (shown, notifications) = redacted(&**device, &standing, &mut raw).await;
        let mut sight =
            Sight { settle_timed_out, read_time, notifications, ..Sight::new(raw, shown, standing, inputs, began) };
        let is_lit = !sight.raw.locked && !sight.raw.asleep;
        if phone.keypad.mark(&**device, &mut sight.raw, ocr != Ocr::Never && sight.shown.may_ocr && is_lit).await {
            sight.redact();
        }
        let ocr_is_due = ocr == Ocr::Everywhere || (ocr == Ocr::WhereNeeded && !sight.raw.unread.areas.is_empty());
        if ocr_is_due && is_lit {
            Box::pin(self.add_ocr(phone, &**device, &mut sight, ocr == Ocr::Everywhere)).await;
        }
        let Sight { raw, shown, refs, .. } = &mut sight;
        if raw.locked {
            shown.screen.elements.clear();
            shown.screen.events.clear();
            (shown.may_capture, shown.may_record) = (false, false);
        } else {
            // The app under a lock screen keeps its refs.
            *refs = table.assign(&mut shown.screen.elements);
        }
        name_cut_rows(raw, &shown.screen);
        Ok(sight)
    }

    async fn add_ocr(&self, phone: &Phone, device: &dyn Device, sight: &mut Sight, everywhere: bool) {
        let mut later = None;
        let read_again = async {
            let again = later.insert(device.read().await.map_err(|error| error.to_string())?);
            let (shown, _) = redacted(device, &sight.standing, again).await;
            let agrees = Outline::of(again, &shown) == sight.outline;
            if agrees { Ok(()) } else { Err("the screen changed meanwhile".to_owned()) }
        };
        let lines = if sight.shown.may_ocr {
            self.ocr.lines(device, &sight.raw, &phone.last_ocr, read_again).await
        } else {
            drop(read_again);
            Err("no picture is taken of this screen".into())
        };
        let raw = &mut sight.raw;
        if let Some(Screen { mut events, unread, .. }) = later {
            // A driver tells each event once, so those of the second read would be lost.
            events.retain(|event| !raw.events.contains(event));
            raw.events.extend(events);
            raw.unread.banners.extend(unread.banners);
            raw.unread.banners.dedup();
        }
        sight.ran_ocr = lines.is_ok();
        match lines {
            Ok(lines) => raw.add_ocr(lines, everywhere),
            Err(why) => (raw.unread.no_ocr, sight.ocr_failure) = (true, Some(why)),
        }
        sight.redact();
        // Nothing tells whose words these are. They still count when a tap is judged.
        let cards = app_cards(&sight.standing.policy, &sight.raw);
        let nameless = || sight.raw.unread.banners.iter().chain(&cards);
        sight.shown.screen.ocr.retain(|line| !nameless().any(|area| area.overlaps(line.bounds)));
    }
}

/// Also names the app, and gives the phone's notifications where the screen may show them.
async fn redacted(device: &dyn Device, standing: &Standing, raw: &mut Screen) -> (Redacted, Option<Vec<Notification>>) {
    if raw.app.name.is_empty()
        && let Some(known) = standing.apps.names.iter().find(|app| app.id == raw.app.id)
    {
        raw.app.name.clone_from(&known.name);
    }
    let held = if needs_notifications(raw) { device.notifications().await.ok() } else { None };
    let notifications: Option<Vec<_>> =
        held.map(|held| held.into_iter().map(|one| Notification { app: one.app.id, texts: one.texts }).collect());
    (standing.redact(&standing.context(notifications.as_deref()), raw), notifications)
}

/// A half-scrolled row is judged by the whole label that the agent knows it by.
fn name_cut_rows(raw: &mut Screen, shown: &Screen) {
    for whole in shown.elements.iter().filter(|one| one.states.contains(States::CUT) && !one.parts.is_empty()).take(64)
    {
        let is_it = |one: &&mut Element| (one.path, one.bounds) == (whole.path, whole.bounds);
        if let Some(row) = raw.elements.iter_mut().find(is_it).filter(|row| row.parts.len() < whole.parts.len()) {
            (row.label, row.parts) = (whole.label.clone(), whole.parts.clone());
        }
    }
}

impl Task {
    /// After input that opens a blocked app. A read that is too early to see it must not clear a picture or video.
    pub fn expect_app(&self, action: &Action, app: Option<&InstalledApp>, before: &Sight) {
        let opens = matches!(action, Action::Launch { .. } | Action::OpenLink { .. });
        if opens && app.is_some_and(|app| before.standing.policy.blocked(crate::apps::as_judged(app)).is_some()) {
            self.state.lock().blocked_app_due = Some(Instant::now() + LAUNCH);
        }
    }

    /// `reply` with the reason, if the latest read failed because of the screen.
    pub fn despite_unreadable(&self, reply: Reply) -> Option<Reply> {
        let why = self.state.lock().unreadable.clone()?;
        Some(reply.note(format!("unreadable: {why}")).note(WAYS_OUT))
    }
}
