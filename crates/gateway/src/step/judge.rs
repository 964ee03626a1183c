//! The judging step: the only place where a [`Permit`] is made.

use std::sync::Arc;
use std::time::Duration;

use phonegate_driver::{Action, Adjustment, InstalledApp, Key, Permit};
use phonegate_policy::{Ask, Cause, Context, Denial, Fingerprint, Kind, Verdict};
use phonegate_screen::{Element, Role};
use tempfile::TempPath;

use super::aim::{Aim, aim};
use super::record::Entry;
use super::{Run, words};
use crate::cards::{Answer, Card, Subject};
use crate::darkroom::Lane;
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
    fn judge<'a>(
        &'a self,
        act: &'a Act,
        sight: &Sight,
        context: &Context<'_>,
    ) -> (phonegate_policy::Step<'a>, Verdict) {
        let judged = |step| (step, sight.standing.policy.judge(context, &sight.raw, &step));
        let mut strictest = judged(self.as_judged(act));
        if let Action::Pinch(pinch) = &self.action {
            for (from, to) in pinch.fingers(0.0).into_iter().zip(pinch.fingers(1.0)) {
                let finger = judged(phonegate_policy::Step::Swipe { from, to });
                if matches!((&strictest.1, &finger.1), (Verdict::Allow, Verdict::Ask(_)) | (_, Verdict::Deny(_))) {
                    strictest = finger;
                }
            }
        }
        strictest
    }

    fn as_judged<'a>(&'a self, act: &'a Act) -> phonegate_policy::Step<'a> {
        use phonegate_policy::{Key as Judged, Step};
        match (&self.action, self.app.as_ref().map(apps::as_judged)) {
            (&Action::Tap { at, long_press: false }, _) => Step::Tap(at),
            (&Action::Tap { at, long_press: true }, _) => Step::LongPress(at),
            (&Action::Swipe { from, to, .. }, _) => Step::Swipe { from, to },
            (Action::Drag(_), _) => Step::Drag(&self.path),
            (Action::Pinch(pinch), _) => Step::Pinch(pinch.center),
            (Action::Type(typing), _) => {
                Step::Type { at: self.path.first().copied(), text: &typing.text, submit: typing.submit }
            }
            (Action::Key(Key::Back), _) => Step::Key(Judged::Back),
            (Action::Key(Key::Home), _) => Step::Key(Judged::Home),
            (Action::Key(Key::Recents), _) => Step::Key(Judged::Recents),
            (Action::Key(Key::Enter), _) => Step::Key(Judged::Enter),
            (Action::Key(_), _) => Step::Key(Judged::Other),
            (Action::Launch { .. }, Some(app)) => Step::Launch(app),
            (Action::OpenLink { url, .. }, app) => Step::OpenLink { url, app },
            (Action::Uninstall { .. }, Some(app)) => Step::Uninstall(app),
            (Action::StopApp { .. }, Some(app)) => Step::StopApp(app),
            (Action::ReadLogs { .. }, app) => Step::ReadLogs(app),
            (Action::Adjust(Adjustment { location: Some(_), .. }), _) => Step::Locate,
            (Action::Push { to, .. }, _) => Step::WriteFile { path: to.as_str() },
            _ => match act {
                Act::Errand(Errand::Install(path)) => Step::Install { path: path.as_str() },
                _ => Step::Device,
            },
        }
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
        let mut approved: Option<Fingerprint> = None;
        loop {
            self.operation.attention().await?;
            if let Some(hindrance) = self.task.hindrance(&*self.shared.settings.policy()?) {
                return Err(hindrance);
            }
            let sight = self.sight_for(act, ocr).await?;
            let aimed = match act {
                // On each pass, since its file or its link's app may have changed during an approval.
                Act::Errand(errand) => Ok(self.plan(errand, &sight, arrival.as_ref()).await?),
                _ => self.check_orientation(act, found_on, &sight).and_then(|()| aim(act, &sight)),
            };
            let aimed =
                aimed.map_err(|missed| if approved.is_some() { stale_approval() } else { missed }.showing(&sight))?;
            if ocr == Ocr::WhereNeeded && aimed.presses_the_unknown(&sight) && self.shared.ocr.engine().await.is_ok() {
                ocr = Ocr::Everywhere;
                continue;
            }

            let (policy, context) = (&sight.standing.policy, Context { intent, ..sight.context() });
            let (judged, verdict) = aimed.judge(act, &sight, &context);
            let kind = policy.classify(&context, &sight.raw, &judged).kind();
            entry.describe(act, &aimed, &sight, kind, &verdict);
            let fingerprint = || policy.fingerprint(&context, &sight.raw, &judged);
            match (&verdict, approved) {
                (Verdict::Deny(denial), _) => return Err(refusal(denial)),
                (_, Some(approved)) if approved != fingerprint() => return Err(stale_approval().showing(&sight)),
                (Verdict::Ask(ask), None) => {
                    approved = Some(fingerprint());
                    entry.allowed_by(self.ask(ask, words::describe(act, &aimed, &sight, true), intent, &sight).await?);
                    continue;
                }
                _ => {}
            }
            if entry.wants_pictures() {
                self.task.snapshot(&sight, entry.lane()).let_shutter_close().await;
            }
            if self.operation.attention().await? {
                continue;
            }
            let touch = Touch::along(&self.task.phone.id, &aimed.path, sight.raw.size)
                .filter(|_| !matches!(act, Act::Type { .. }));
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
            let picture = task.snapshot(sight, Lane::Express).picture().await;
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
        if answer == Answer::TakeOver {
            return Err(task.interruption());
        }
        let mut state = task.state.lock();
        Ok(match answer {
            Answer::Always => "the person, always in this app",
            _ if ask.kind == Kind::OpenBanking => {
                state.opened.push(ask.app.id.clone());
                "the person, for this task"
            }
            // Allowed once, the app would open and then show nothing.
            _ if answer == Answer::Task || ask.kind == Kind::OtherApp => {
                state.grants.extend(ask.grant());
                "the person, for this task"
            }
            _ => "the person, once",
        })
    }
}
