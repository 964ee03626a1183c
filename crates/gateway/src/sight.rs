//! Reading a screen. Every read is redacted and given refs here, before anything else sees it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use phonegate_driver::{Error, Freshness, Settle};
use phonegate_policy::{Block, Context, Grant, Notification, Policy, Redacted, Scope, needs_notifications};
use phonegate_screen::{Element, Ref, Screen, View, ViewOptions};
use tokio::time::Instant;

use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::phones::{Apps, Phone};
use crate::recording::Cue;
use crate::tasks::{Display, Shown, Task, paused};
use crate::{Reply, Status};

/// Longer than a notification's banner or a toast stays.
const BANNER: Duration = Duration::from_secs(8);
const MAX_UNTOLD_EVENTS: usize = 20;

/// What a task may do, as things stand.
pub(crate) struct Standing {
    pub policy: Arc<Policy>,
    pub scope: Scope,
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
        Self { policy, scope: Scope::Full, agent_apps, task_apps, grants, opened, apps: phone.apps() }
    }

    pub fn context<'a>(&'a self, notifications: Option<&'a [Notification]>) -> Context<'a> {
        let Self { scope, agent_apps, task_apps, grants, opened, apps, .. } = self;
        Context { scope: *scope, agent_apps, task_apps, grants, opened, installed: &apps.names, notifications }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Look {
    Read(Freshness),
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
        let state = task.state.lock();
        Ok(Standing {
            scope: agent.scope.max(if task.terms.read_only { Scope::ReadOnly } else { Scope::Full }),
            agent_apps: agent.apps,
            task_apps: task.terms.apps.clone().unwrap_or_default(),
            grants: state.grants.clone(),
            opened: state.opened.clone(),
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
                return Err(error.into());
            }
        };
        let mut state = task.state.lock();
        state.found_locked = sight.raw.locked;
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
            Look::Read(Freshness::Now) => Some(Cue::Clear { began, ended: Instant::now() }),
            _ => None,
        };
        if let Some(cue) = cue {
            let _ = task.recorder.try_send(cue);
        }
        Ok(Arc::new(sight))
    }

    /// As [`Self::see`], after waking the phone if need be. A locked phone shows agents nothing.
    pub async fn see_unlocked(
        self: &Arc<Self>,
        task: &Task,
        freshness: Freshness,
        ocr: Ocr,
    ) -> Result<Arc<Sight>, Reply> {
        let mut sight = self.see(task, Look::Read(freshness), ocr).await?;
        if sight.raw.asleep && sight.standing.scope != Scope::WatchOnly {
            task.phone.device().await?.wake().await?;
            sight = self.see(task, Look::Read(Freshness::Now), ocr).await?;
        }
        if sight.raw.locked { Err(Error::Locked.into()) } else { Ok(sight) }
    }

    pub async fn read(&self, phone: &Phone, standing: Standing, look: Look, ocr: Ocr) -> Result<Sight, Error> {
        let device = phone.device().await?;
        let mut table = phone.eyes.lock().await;
        let inputs = phone.inputs.load(Ordering::SeqCst);
        let (mut raw, settle_timed_out) = match look {
            Look::Read(freshness) => (device.read(freshness).await?, false),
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
        let refs = if raw.locked { Vec::new() } else { table.assign(&shown.screen.elements) };
        Ok(Sight { raw, shown, refs, standing, settle_timed_out, ocr_failure, inputs, notifications })
    }
}

impl Task {
    /// Puts the reply's sight into words: in whole with `whole`, or else as what changed.
    pub fn present(&self, mut reply: Reply, whole: Option<ViewOptions>) -> Reply {
        let Some(sight) = reply.sight.take() else { return reply };
        let mut state = self.state.lock();
        let passing = Screen { events: std::mem::take(&mut state.events), ..Screen::default() };
        let events = View::new(&passing, &[], ViewOptions::default()).events;
        let view = View { events: events.clone(), ..sight.view(ViewOptions::default()) };
        let text = match (whole, &state.shown) {
            (Some(options), _) if options.positions => View { events, ..sight.view(options) }.to_string(),
            (None, Some(shown)) => view.since(&shown.view),
            _ => view.to_string(),
        };
        state.shown = Some(Shown { view, size: sight.raw.size, rotation: sight.raw.rotation });
        if let Some(hidden) = &sight.shown.hidden {
            let way_in = if hidden.block == Block::Banking { " phone_launch asks them to." } else { "" };
            reply = reply.note(format!("hidden: this app {}.{way_in} Back and Home work.", hidden.block.in_words()));
        }
        if matches!(state.display, Some(Display::Hidden)) && sight.raw.app.id.is_empty() {
            reply = reply.note("The display is empty and has no home screen. Open an app with phone_launch.");
        }
        reply.screen(text)
    }
}
