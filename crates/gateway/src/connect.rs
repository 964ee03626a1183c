//! `phone_devices` and `phone_connect`: choosing a phone, letting a new agent in, and taking the lease.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use phonegate_driver::{DeviceState, Error};
use phonegate_history::NewTask;
use phonegate_policy::{Policy, Scope};
use phonegate_screen::{quoted, shortened};
use tokio::sync::mpsc;

use crate::cards::{Card, Subject};
use crate::desk::{Operation, Visit};
use crate::ending::Ending;
use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::phones::Phone;
use crate::request::{Connect, Request};
use crate::tasks::{Display, Task, paused, paused_after_miss};
use crate::telling::Whole;
use crate::{Caller, Reply, Status, recording};

const NO_PHONE: &str = "No phone is connected. The person plugs one in (an Android phone with USB debugging turned on); `phonegate doctor` tells what is missing.";

impl Shared {
    pub async fn list_phones(&self, caller: &Caller, policy: &Policy) -> Reply {
        self.phones.refresh().await;
        let phones = self.phones.offered(policy);
        if phones.is_empty() {
            return self.phones.failures().pop().map_or_else(|| Reply::new(Status::Settled, NO_PHONE), unlistable);
        }
        let line = |phone: &Arc<Phone>| {
            let info = phone.info();
            let state = match (info.state, self.tasks.on(phone)) {
                (DeviceState::Offline, _) => "offline".into(),
                (DeviceState::NeedsSetup(step), _) => format!("needs_setup {}: {}. {}", step.id, step.title, step.fix),
                _ if phone.choices(Some(policy)).paused => "paused".into(),
                (_, Some(task)) if task.state.lock().caller == *caller => "yours".into(),
                (_, Some(task)) => format!("in use by {}", quoted(&task.agent)),
                (_, None) => "ready".into(),
            };
            let (id, name) = (quoted(&phone.id), phone.name(Some(policy)));
            format!("device: {id} {} {} {} {state}", quoted(&name), info.system, info.connection)
        };
        Reply::bare(Status::Settled).notes(phones.iter().map(line))
    }

    pub async fn connect(
        self: &Arc<Self>,
        caller: &Caller,
        terms: &Connect,
        request: &Request,
        visit: &Visit<'_>,
    ) -> Reply {
        let desk = self.tasks.lobby.lock().entry(caller.clone()).or_default().clone();
        let work = |operation: Arc<Operation>| {
            let (shared, caller, terms, device) = (self.clone(), caller.clone(), terms.clone(), request.device.clone());
            async move {
                shared.begin(&caller, terms, device.as_deref(), &operation).await.unwrap_or_else(|refusal| refusal)
            }
        };
        let reply = desk.run(request, visit, work).await;
        let policy = self.settings.latest();
        match policy.and_then(|policy| self.tasks.of(caller, request.device.as_deref(), &policy).ok()) {
            Some(task) if reply.sight.is_some() => task.deliver(reply, Some(Whole::default())),
            _ => reply,
        }
    }

    async fn begin(
        self: &Arc<Self>,
        caller: &Caller,
        terms: Connect,
        device: Option<&str>,
        operation: &Operation,
    ) -> Result<Reply, Reply> {
        let phone = self.choose_phone(device).await?;
        if let Some(pause) = paused_after_miss(&phone, caller.agent()) {
            return Err(pause);
        }
        self.admit(caller, &terms, &phone, operation).await?;
        operation.attention().await?;
        let route = terms.route.clone();
        let (task, adopted) = self.lease(caller, terms, &phone)?;
        let standing = self.standing(&task)?;
        if let DeviceState::NeedsSetup(step) = phone.info().state {
            return Err(Error::NeedsSetup(step).into());
        }
        let first_look = async {
            self.tell_driver(&phone).await;
            let background = match &task.state.lock().display {
                Some(Display::Hidden) => Some("background: you work on a hidden display.".to_owned()),
                Some(Display::Main { why: Some(why) }) => {
                    Some(format!("background: no, so you work on the phone's own screen: {why}"))
                }
                _ => None,
            };
            let route = match route.filter(|_| standing.scope != Scope::WatchOnly && !phone.person_has_it()) {
                Some(route) => phone.device().await?.prefer_route(&route).await?,
                None => None,
            };
            // Without names, an app is still known by its id.
            let _ = phone.read_apps().await;
            let seen = match self.see_unlocked(&task, Ocr::WhereNeeded).await {
                Ok(sight) => Reply::bare(Status::Settled).showing(&sight),
                Err(refusal) => task
                    .despite_unreadable(Reply::bare(Status::Settled))
                    .ok_or_else(|| refusal.notes(background.clone()))?,
            };
            let scope = (standing.scope != Scope::Full).then(|| format!("scope: {}", standing.scope));
            let adopted = adopted
                .then(|| format!("You carry on with your earlier task {}.", quoted(&shortened(&task.terms.task, 200))));
            Ok(seen.notes(scope).notes(adopted).notes(background).notes(route))
        };
        Ok(task.unless_interrupted(first_look).await)
    }

    async fn choose_phone(&self, wanted: Option<&str>) -> Result<Arc<Phone>, Reply> {
        match wanted.and_then(|id| self.phones.get(id)) {
            Some(known) => self.phones.refresh_only(&known.provider).await,
            None => self.phones.refresh().await,
        }
        let policy = self.settings.policy()?;
        let mut phones = self.phones.offered(&policy);
        if phones.is_empty() {
            return Err(self
                .phones
                .failures()
                .pop()
                .map_or_else(|| Reply::new(Status::DeviceOffline, NO_PHONE), unlistable));
        }
        let all: Vec<String> = phones.iter().map(|phone| quoted(&phone.id)).collect();
        let usable =
            |phone: &Arc<Phone>| phone.info().state == DeviceState::Ready && !phone.choices(Some(&policy)).paused;
        match wanted {
            Some(wanted) => phones.retain(|phone| phone.goes_by(wanted, &policy)),
            None if phones.iter().any(usable) => phones.retain(usable),
            None => {}
        }
        let choose = format!("Give `device` as one of {}.", all.join(", "));
        match &phones[..] {
            [phone] if phone.choices(Some(&policy)).paused => Err(paused()),
            [phone] if phone.info().state == DeviceState::Offline => {
                Err(Reply::new(Status::DeviceOffline, "The phone is listed, but does not answer."))
            }
            [phone] => Ok(phone.clone()),
            [] => Err(Reply::new(Status::NotFound, "No connected phone has that id or name.").advice(choose)),
            _ => Err(Reply::new(Status::InvalidArgument, "Several phones are connected.").advice(choose)),
        }
    }

    /// A new agent's first connection is an approval, as is a stopped one's next. The answer writes its scope to the config.
    async fn admit(&self, caller: &Caller, terms: &Connect, phone: &Phone, operation: &Operation) -> Result<(), Reply> {
        let policy = self.settings.policy()?;
        let (agent, name) = (caller.agent(), quoted(caller.agent()));
        let (subject, question) = match policy.config.agent(agent) {
            None => (
                Subject::NewAgent,
                format!("The person has not let {name} use their phones before, and is being asked."),
            ),
            Some(known) if self.stops.has(agent) => (
                Subject::StoppedAgent { scope: known.scope },
                format!("The person stopped {name}, and is being asked whether it may start again."),
            ),
            Some(_) => return Ok(()),
        };
        let card = Card::new((&phone.id, phone.name(Some(&policy))), agent, &terms.task, subject);
        let asking = self.cards.ask(
            card,
            None,
            question,
            Duration::from_secs(policy.config.approvals.expire_seconds),
            operation,
        );
        // Another card of the same agent, or an edit of the file, lets it in as well.
        let let_in = async {
            while self.settings.latest().is_none_or(|policy| policy.config.agent(agent).is_none())
                || self.stops.has(agent)
            {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        };
        tokio::select! {
            answer = asking => drop(answer?),
            () = let_in => {}
            () = self.stopping.cancelled() => return Err(Ending::Shutdown.reply()),
        }
        Ok(())
    }

    /// The task, and whether it is one that an earlier process of this agent left.
    fn lease(
        self: &Arc<Self>,
        caller: &Caller,
        terms: Connect,
        phone: &Arc<Phone>,
    ) -> Result<(Arc<Task>, bool), Reply> {
        let policy = self.settings.policy()?;
        if let Some(task) = self.tasks.on(phone) {
            let own = task.state.lock().caller == *caller;
            if task.passes_to(caller) {
                let same_terms = (&task.terms.apps, task.terms.read_only, task.terms.background)
                    == (&terms.apps, terms.read_only, terms.background);
                if same_terms && task.terms.task == terms.task {
                    // Another script, or another client with the token, begins with this very call.
                    if caller.is_shared() {
                        task.change_hands();
                    }
                    return Ok((task, !own));
                }
                self.end_task(&task, Ending::Released { outcome: "replaced".into(), summary: None });
            }
        }
        let history = self.history()?;
        let device_name = phone.name(Some(&policy));
        let mut running = self.tasks.running.lock();
        if self.stopping.is_cancelled() {
            return Err(Ending::Shutdown.reply());
        }
        if self.stops.has(caller.agent()) {
            return Err(Ending::Stopped.reply());
        }
        if let Some(holder) = running.iter().find(|task| task.phone.id == phone.id) {
            return Err(Reply::new(
                Status::LeaseHeld,
                format!("The agent {} is using this phone.", quoted(&holder.agent)),
            ));
        }
        let row = NewTask {
            agent: caller.agent().into(),
            device_id: phone.id.clone(),
            device_name,
            description: policy.mask_text(&terms.task),
        };
        let id = self.recorded(history.begin_task(&row, Timestamp::now()))?;
        let (recorder, cues) = mpsc::channel(recording::MAX_CUES);
        let task = Arc::new(Task::new(id, caller, terms, phone.clone(), recorder, self.clock.clone()));
        running.push(task.clone());
        drop(running);
        self.tasks.ended.lock().remove(caller);
        if policy.config.history.record {
            task.writers.spawn(recording::record(self.clone(), task.clone(), history.task_folder(id), cues));
        }
        task.writers.spawn(self.clone().watch_for_touches(task.clone()));
        // Finding the engine has it load its models.
        let shared = self.clone();
        if cfg!(target_os = "macos") {
            tokio::spawn(async move { shared.ocr.engine().await.is_ok() });
        }
        self.mark_changed();
        Ok((task, false))
    }
}

/// There is no task yet, so there is nothing to hand off.
fn unlistable(failure: Error) -> Reply {
    Reply::from(failure).advice("Pass this on to the person, then try again.")
}
