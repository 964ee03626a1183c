//! The judging step: the only place where a [`Permit`] is made.

// A new action, key, verdict or answer must not be allowed by omission.
#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use phonegate_driver::{Action, Adjustment, InstalledApp, Key, Permit};
use phonegate_policy::{Ask, Cause, Context, Denial, Fingerprint, Kind, Policy, Step, Verdict};
use phonegate_screen::{Element, Role};
use tempfile::TempPath;

use super::aim::{Aim, aim};
use super::record::Entry;
use super::{Run, Watch, words};
use crate::cards::{Answer, Card, Subject};
use crate::consent::IDLE_LIMIT;
use crate::darkroom::Lane;
use crate::desk::Operation;
use crate::ocr::Ocr;
use crate::person::{Area, Touch};
use crate::request::{Act, Errand};
use crate::sight::Sight;
use crate::{Reply, Status, apps};

pub(super) struct Cleared {
    pub permit: Permit,
    pub sight: Arc<Sight>,
    pub touch: Option<Touch>,
    pub app: Option<InstalledApp>,
    /// The file that a pull fills.
    pub arrival: Option<TempPath>,
}

impl Aim {
    /// A tap where the tree names nothing, so that only the pixels can tell what it does.
    fn presses_the_unknown(&self, sight: &Sight) -> bool {
        let Action::Tap { at, .. } = self.action else { return false };
        let is_named = |element: &Element| {
            element.role == Role::Input || !element.label.is_empty() || (element.is_target() && !element.id.is_empty())
        };
        sight.shown.may_ocr && !sight.raw.under(at).any(is_named)
    }

    /// Each finger of a pinch can press what it lands on, and the strictest verdict holds.
    pub(super) fn judge<'a>(
        &'a self,
        act: &'a Act,
        policy: &Policy,
        context: &Context<'_>,
        sight: &Sight,
    ) -> Result<(Step<'a>, Verdict), Reply> {
        let judged = |step| (step, policy.judge(context, &sight.raw, &step));
        let unknown = || Reply::new(Status::Internal, "This step cannot be judged, so nothing was done.");
        let mut strictest = judged(self.as_judged(act).ok_or_else(unknown)?);
        if let Action::Pinch(pinch) = &self.action {
            for (from, to) in pinch.fingers(0.0).into_iter().zip(pinch.fingers(1.0)) {
                let finger = judged(Step::Swipe { from, to });
                if matches!((&strictest.1, &finger.1), (Verdict::Allow, Verdict::Ask(_)) | (_, Verdict::Deny(_))) {
                    strictest = finger;
                }
            }
        }
        Ok(strictest)
    }

    /// `None` for an action that lacks what it is judged by.
    fn as_judged<'a>(&'a self, act: &'a Act) -> Option<Step<'a>> {
        let app = self.app.as_ref().map(apps::as_judged);
        Some(match &self.action {
            &Action::Tap { at, long_press: false } => Step::Tap(at),
            &Action::Tap { at, long_press: true } => Step::LongPress(at),
            &Action::Swipe { from, to, .. } => Step::Swipe { from, to },
            Action::Drag(_) => Step::Drag(&self.path),
            Action::Pinch(pinch) => Step::Pinch(pinch.center),
            Action::Type(typing) => {
                Step::Type { at: self.path.first().copied(), text: &typing.text, submit: typing.submit }
            }
            Action::Key(key) => Step::Key(key_as_judged(*key)),
            Action::Launch { .. } => Step::Launch(app?),
            Action::OpenLink { url, .. } => Step::OpenLink { url, app },
            Action::Uninstall { .. } => Step::Uninstall(app?),
            Action::StopApp { .. } => Step::StopApp(app?),
            Action::ReadLogs { .. } => Step::ReadLogs(app),
            Action::Install { .. } => {
                let Act::Errand(Errand::Install(path)) = act else { return None };
                Step::Install { path: path.as_str() }
            }
            Action::Push { to, .. } => Step::WriteFile { path: to.as_str() },
            Action::Adjust(Adjustment { location: Some(_), .. }) => Step::Locate,
            // Every field is named, so that a new one has to be decided here.
            Action::Adjust(Adjustment { location: None, orientation: _, appearance: _ }) | Action::Pull { .. } => {
                Step::Device
            }
        })
    }
}

fn key_as_judged(key: Key) -> phonegate_policy::Key {
    use phonegate_policy::Key as Judged;
    match key {
        Key::Back => Judged::Back,
        Key::Home => Judged::Home,
        Key::Recents => Judged::Recents,
        Key::Enter => Judged::Enter,
        Key::Tab
        | Key::Delete
        | Key::Escape
        | Key::Up
        | Key::Down
        | Key::Left
        | Key::Right
        | Key::PageUp
        | Key::PageDown => Judged::Other,
    }
}

impl Act {
    /// What it does is the same whatever is on the screen.
    pub(super) fn needs_no_screen(&self) -> bool {
        matches!(self, Self::Key(Key::Back | Key::Home | Key::Recents) | Self::Errand(_))
    }
}

pub(super) fn refusal(denial: &Denial) -> Reply {
    let status = if denial.cause == Cause::Scope { Status::ScopeDenied } else { Status::BlockedByPolicy };
    let reply = Reply::new(status, &denial.reason);
    if denial.hand_off { reply.advice("Call phone_handoff so that the person does this.") } else { reply }
}

fn stale_approval() -> Reply {
    Reply::new(Status::Stale, "The screen changed while the person decided, so their approval no longer holds.")
}

impl Run {
    /// Reads, judges and asks until the action may go to the screen that was just read.
    /// Its points are of `found_on`, or else of the screen that the agent last got.
    pub(super) async fn clear(
        &self,
        act: &Act,
        intent: Option<&str>,
        found_on: Option<&Sight>,
        entry: &mut Entry,
    ) -> Result<Cleared, Reply> {
        let arrival = matches!(act, Act::Errand(Errand::Pull(_))).then(|| self.shared.home.new_arrival()).transpose();
        let arrival = arrival
            .map_err(|error| Reply::new(Status::Internal, format!("No file can be made to pull into: {error}")))?;
        let mut ocr = if matches!(act, Act::Errand(_)) { Ocr::Never } else { Ocr::WhereNeeded };
        let mut approved: Option<(Fingerprint, Timestamp)> = None;
        loop {
            self.operation.attention().await?;
            if let Some(hindrance) = self.task.hindrance(&*self.shared.settings.policy()?) {
                return Err(hindrance);
            }
            let sight = self.sight_for(act, ocr).await?;
            // That read may have shown what the step before did.
            if let Some(hindrance) = self.task.hindrance(&sight.standing.policy) {
                return Err(hindrance);
            }
            let aimed = if let Act::Errand(errand) = act {
                // On each pass, since its file or its link's app may have changed during an approval.
                Ok(self.plan(errand, &sight, arrival.as_ref()).await?)
            } else {
                self.check_orientation(act, found_on, &sight).and_then(|()| aim(act, &sight))
            };
            let aimed =
                aimed.map_err(|missed| if approved.is_some() { stale_approval() } else { missed }.showing(&sight))?;
            if ocr == Ocr::WhereNeeded && aimed.presses_the_unknown(&sight) && self.shared.ocr.engine().await.is_ok() {
                ocr = Ocr::Everywhere;
                continue;
            }

            let (policy, context) = (&sight.standing.policy, Context { intent, ..sight.context() });
            let (judged, verdict) = aimed.judge(act, policy, &context, &sight)?;
            let found = policy.classify(&context, &sight.raw, &judged);
            entry.describe(act, &aimed, &sight, found.kind(), &verdict);
            let fingerprint = || policy.fingerprint(&context, &sight.raw, &judged);
            match (&verdict, approved) {
                (Verdict::Deny(denial), _) => return Err(refusal(denial)),
                (Verdict::Allow | Verdict::Ask(_), Some((approved, at))) => {
                    if approved != fingerprint() {
                        return Err(stale_approval().showing(&sight));
                    } else if self.shared.clock.has_passed(IDLE_LIMIT, at) {
                        let lapsed = "The person's approval is over 10 minutes old, and no longer holds.";
                        return Err(Reply::new(Status::Stale, lapsed).showing(&sight));
                    }
                }
                (Verdict::Ask(ask), None) => {
                    let shown = fingerprint();
                    entry.allowed_by(self.ask(ask, words::describe(act, &aimed, &sight, true), intent, &sight).await?);
                    approved = Some((shown, self.shared.clock.now()));
                    continue;
                }
                (Verdict::Allow, None) => {}
            }
            if entry.wants_pictures() {
                self.shared.snapshot(&self.task, &sight, entry.lane()).let_shutter_close().await;
            }
            if self.operation.attention().await? {
                continue;
            }
            let touch = Touch::along(&self.task.phone.id, &aimed.path, sight.raw.size)
                .filter(|_| !matches!(act, Act::Type { .. }));
            {
                let watch = &mut self.task.state.lock().watch;
                *watch = Watch::after(act, &aimed, &sight, found, watch.take()).filter(|_| approved.is_none());
            }
            #[expect(clippy::disallowed_methods, reason = "this is the judging step")]
            let permit = Permit::issue(aimed.action, self.interrupt.clone());
            return Ok(Cleared { permit, sight, touch, app: aimed.app, arrival });
        }
    }

    /// A read that fails can take long, so a step that needs none does not try again after one.
    async fn sight_for(&self, act: &Act, ocr: Ocr) -> Result<Arc<Sight>, Reply> {
        let goes_blind = || act.needs_no_screen() && self.task.state.lock().unreadable.is_some();
        if !goes_blind() {
            let seen = self.shared.see_unlocked(&self.task, ocr).await;
            if seen.is_ok() || !goes_blind() {
                return seen;
            }
        }
        self.shared.see_nothing(&self.task).await
    }

    fn check_orientation(&self, act: &Act, found_on: Option<&Sight>, sight: &Sight) -> Result<(), Reply> {
        let shown = self.task.state.lock().shown.as_ref().map(|shown| (shown.size, shown.rotation));
        match found_on.map(|found_on| (found_on.raw.size, found_on.raw.rotation)).or(shown) {
            Some(aimed_at) if act.uses_points() && aimed_at != (sight.raw.size, sight.raw.rotation) => Err(Reply::new(
                Status::Stale,
                "The screen has turned or changed size since you saw it, so that point is elsewhere.",
            )),
            _ => Ok(()),
        }
    }

    /// Returns how the person allowed it.
    async fn ask(
        &self,
        ask: &Ask,
        step: String,
        intent: Option<&str>,
        sight: &Arc<Sight>,
    ) -> Result<&'static str, Reply> {
        let (task, policy) = (&self.task, &sight.standing.policy);
        let (app, intent) = (ask.app.clone(), intent.map(str::to_owned));
        let (subject, picture) = if ask.kind == Kind::OpenBanking {
            (Subject::OpenApp { app, intent }, None)
        } else {
            let picture = self.shared.snapshot(task, sight, Lane::Express).picture_now().await;
            let target =
                ask.target.as_ref().and_then(|target| target.bounds).map(|bounds| Area::of(bounds, sight.raw.size));
            let (kind, rule, amounts) = (ask.kind, ask.reason.clone(), ask.amounts.clone());
            let (has_picture, grantable) = (picture.is_some(), ask.grant().is_some());
            (Subject::Step { step, intent, kind, rule, app, amounts, target, has_picture, grantable }, picture)
        };
        let card = Card::new((&task.phone.id, task.phone.name(Some(policy))), &task.agent, &task.terms.task, subject);
        let question = format!("The person is being asked. {}", ask.reason);
        let expiry = Duration::from_secs(policy.config.approvals.expire_seconds);
        let answer = self.shared.cards.ask(card, picture, question, expiry, &self.operation).await?;
        task.note_activity();
        let mut state = task.state.lock();
        // The process that asked may have gone since.
        if self.operation.abandoned().is_cancelled() {
            return Err(Operation::abandoned_reply());
        }
        match answer {
            Answer::Once | Answer::Task if ask.kind == Kind::OpenBanking => {
                state.consent.opened.push(ask.app.id.clone());
                state.knows_bank = true;
                Ok("the person, for this task")
            }
            // Another app that was allowed once would open and then show nothing.
            Answer::Once if ask.kind != Kind::OtherApp => Ok("the person, once"),
            Answer::Once | Answer::Task => {
                state.consent.grants.extend(ask.grant());
                Ok("the person, for this task")
            }
            Answer::Always => Ok("the person, always in this app"),
            Answer::TakeOver => {
                drop(state);
                Err(task.interruption())
            }
            Answer::Deny { .. } | Answer::Admit { .. } | Answer::Resume | Answer::AddRule => {
                Err(Reply::new(Status::ApprovalDenied, "The person did not allow it, and nothing was done."))
            }
        }
    }
}
