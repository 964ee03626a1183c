//! Reading a screen. Every read is redacted and given refs here, before anything else sees it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use phonegate_driver::{Error, Settle};
use phonegate_policy::{Context, Grant, Notification, Policy, Redacted, Scope, needs_notifications};
use phonegate_screen::{Element, Ref, Screen, States, Unread, View, ViewOptions};
use tokio::time::Instant;

use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::phones::{Apps, Phone};
use crate::recording::Cue;
use crate::tasks::{Task, paused};
use crate::{Reply, Status};

/// Longer than a notification's banner or a toast stays.
const BANNER: Duration = Duration::from_secs(8);
const WAYS_OUT: &str = "Back, Home and phone_launch work without a read.";
const MAX_UNTOLD_EVENTS: usize = 20;

/// What a task may do, as things stand.
pub(crate) struct Standing {
    pub policy: Arc<Policy>,
    pub scope: Scope,
    /// A bank has been open in the task.
    pub knows_bank: bool,
    agent_apps: Vec<String>,
    task_apps: Vec<String>,
    grants: Vec<Grant>,
    opened: Vec<String>,
    apps: Arc<Apps>,
}

impl Standing {
    /// That of an agent with a full scope and no task.
    pub fn general(policy: Arc<Policy>, phone: &Phone) -> Self {
        let (agent_apps, task_apps, grants, opened) = Default::default();
        Self {
            policy,
            scope: Scope::Full,
            knows_bank: false,
            agent_apps,
            task_apps,
            grants,
            opened,
            apps: phone.apps(),
        }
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
    notifications: Option<Vec<Notification>>,
}

impl Sight {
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
                let is_unreadable = matches!(error, Error::Unsupported(_) | Error::Failed(_));
                task.state.lock().unreadable = is_unreadable.then(|| error.to_string());
                return Err(if is_unreadable { Reply::from(error).note(WAYS_OUT) } else { error.into() });
            }
        };
        self.notice_miss(task, &sight);
        let mut state = task.state.lock();
        (state.found_locked, state.unreadable) = (sight.raw.locked, None);
        if ocr == Ocr::Never {
            sight.shown.may_record &= !state.drawn_secret || sight.raw.unread.areas.is_empty();
        } else if banner_is_up {
            (sight.raw.unread.no_ocr, sight.shown.screen.unread.no_ocr) = (true, true);
            sight.ocr_failure = Some("a notification may be showing a secret".into());
        } else {
            state.drawn_secret = !sight.raw.ocr.is_empty() && !sight.shown.may_record;
        }
        if !sight.raw.events.is_empty() && !sight.shown.may_capture {
            state.private_until = Some(Instant::now() + BANNER);
        }
        if state.private_until.is_some_and(|until| Instant::now() < until) {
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
        let cue = match look {
            _ if !sight.shown.may_record => Some(Cue::Private),
            Look::Read => Some(Cue::Clear { began, ended: Instant::now() }),
            _ => None,
        };
        if let Some(cue) = cue {
            let _ = task.recorder.try_send(cue);
        }
        Ok(Arc::new(sight))
    }

    /// As [`Self::see`], after waking the phone if need be. A locked phone shows agents nothing.
    pub async fn see_unlocked(self: &Arc<Self>, task: &Task, ocr: Ocr) -> Result<Arc<Sight>, Reply> {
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
        let (refs, settle_timed_out, ocr_failure, notifications) = Default::default();
        Ok(Arc::new(Sight { raw, shown, refs, standing, settle_timed_out, ocr_failure, inputs, notifications }))
    }

    pub async fn read(&self, phone: &Phone, standing: Standing, look: Look, ocr: Ocr) -> Result<Sight, Error> {
        let device = phone.device().await?;
        let mut table = phone.eyes.lock().await;
        let inputs = phone.inputs.load(Ordering::SeqCst);
        let (mut raw, settle_timed_out) = match look {
            Look::Read => (device.read().await?, false),
            Look::Settle(settle) => device.settle(settle).await.map(|settled| (settled.screen, settled.timed_out))?,
        };
        if raw.app.name.is_empty()
            && let Some(known) = standing.apps.names.iter().find(|app| app.id == raw.app.id)
        {
            raw.app.name.clone_from(&known.name);
        }
        let held = if needs_notifications(&raw) { device.notifications().await.ok() } else { None };
        let notifications: Option<Vec<_>> =
            held.map(|held| held.into_iter().map(|one| Notification { app: one.app.id, texts: one.texts }).collect());
        let redact = |raw: &Screen| standing.policy.redact(&standing.context(notifications.as_deref()), raw);
        let (mut shown, mut ocr_failure) = (redact(&raw), None);
        let may_look = ocr != Ocr::Never && shown.may_ocr && !raw.locked && !raw.asleep;
        if phone.keypad.mark(&**device, &mut raw, may_look).await {
            shown = redact(&raw);
        }
        let ocr_is_due = ocr == Ocr::Everywhere || (ocr == Ocr::WhereNeeded && !raw.unread.areas.is_empty());
        if ocr_is_due && !raw.locked && !raw.asleep {
            let lines = if shown.may_ocr {
                self.ocr.lines(&**device, &raw, &phone.last_ocr).await
            } else {
                Err("no picture is taken of this screen".into())
            };
            match lines {
                Ok(lines) => raw.add_ocr(lines, ocr == Ocr::Everywhere),
                Err(why) => (raw.unread.no_ocr, ocr_failure) = (true, Some(why)),
            }
            shown = redact(&raw);
        }
        if raw.locked {
            shown.screen.elements.clear();
            shown.screen.events.clear();
            (shown.may_capture, shown.may_record) = (false, false);
        }
        // The app under a lock screen keeps its refs.
        let refs = if raw.locked { Vec::new() } else { table.assign(&mut shown.screen.elements) };
        name_cut_rows(&mut raw, &shown.screen);
        Ok(Sight { raw, shown, refs, standing, settle_timed_out, ocr_failure, inputs, notifications })
    }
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
    /// `reply` with the reason, if the latest read failed because of the screen.
    pub fn despite_unreadable(&self, reply: Reply) -> Option<Reply> {
        let why = self.state.lock().unreadable.clone()?;
        Some(reply.note(format!("unreadable: {why}")).note(WAYS_OUT))
    }
}
