//! One run of a flow: what it has seen, and what it has to tell.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use phonegate_api::{Act, Hook, Note, OwnIntent, Refusal, Replay};
use phonegate_driver::Adjustment;
use phonegate_flow::Platform;
use phonegate_screen::shortened;
use phonegate_script::{Limits, Scope};
use phonegate_suite::Node;
use tokio::time::Instant;

use crate::apps::find_app;
use crate::crashes;
use crate::pictures::ocr::Ocr;
use crate::reading::sight::{Sight, as_judged};
use crate::report::Report;
use crate::step::arrive::{Manner, Sign, Until};
use crate::step::run::Run;

/// For so long, the read that ended one step serves as the next one's first.
const FRESH: Duration = Duration::from_secs(1);
const MOST_NOTES: usize = 200;

pub(super) struct Player<'a> {
    pub run: Run,
    pub replay: &'a Replay,
    pub platform: Platform,
    /// Shared with the thread on which scripts are waited for.
    pub scope: Arc<Mutex<Scope>>,

    /// The step of the outermost file that is under way, from 1.
    pub number: usize,
    /// Or else its hook.
    pub hook: Option<Hook>,
    pub is_last: bool,
    /// The innermost step, as its file has it and with its place.
    pub at: String,
    pub began: Instant,
    /// That step has a secret filled in.
    pub uses_secret: bool,
    pub steps_begun: usize,
    /// How many of the steps around it would survive its failure.
    pub safety_nets: usize,

    pub seen: Option<Arc<Sight>>,
    /// When that was, while it is fresh.
    pub seen_at: Option<Instant>,
    /// The screen has held still since the last input.
    pub has_settled: bool,
    /// When the last step with input began, and when it was over.
    pub last_input: (Instant, Instant),

    pub notes: Vec<Note>,
    pub pictures: usize,
    pub has_pictured_failure: bool,
    /// The app that it has last launched or named.
    pub app: Option<String>,
    /// What it has set on the phone.
    pub set: Adjustment,
}

pub(super) fn fault(problem: impl ToString) -> Report {
    Refusal::FlowFault { problem: problem.to_string() }.into()
}

/// A step in which the app died, or may have, has failed, whatever else it found: on a home screen, much is absent.
fn unless_crashed(report: Report) -> Report {
    let hides_it = report.is_settled() || matches!(report.reply.outcome, Err(Refusal::UnreadAfterInput));
    let Some(refusal) = crashes::failure(&report.reply.notes).filter(|_| hides_it) else { return report };
    let crashes = report.reply.notes.into_iter().filter(crashes::is_crash);
    Report { sight: report.sight, ..Report::from(refusal).notes(crashes) }
}

impl<'a> Player<'a> {
    pub fn new(run: Run, replay: &'a Replay) -> Self {
        let (platform, now) = (Platform::of_system(&run.task.phone.info().system), Instant::now());
        Self {
            run,
            replay,
            platform,
            scope: Arc::new(Mutex::new(Scope::new(platform.name(), Limits::default()))),
            number: replay.from,
            hook: None,
            is_last: false,
            at: String::new(),
            began: now,
            uses_secret: false,
            steps_begun: 0,
            safety_nets: 0,
            seen: None,
            seen_at: None,
            has_settled: false,
            last_input: (now, now),
            notes: Vec::new(),
            pictures: 0,
            has_pictured_failure: false,
            app: None,
            set: Adjustment::default(),
        }
    }

    pub fn note(&mut self, note: Note) {
        if self.notes.len() < MOST_NOTES || crashes::is_crash(&note) {
            self.notes.push(self.placed(note));
        }
    }

    /// As one of the step or the hook at hand.
    pub fn placed(&self, note: Note) -> Note {
        let note = Box::new(note);
        match self.hook {
            Some(hook) => Note::OfHook { hook, note },
            None => Note::OfStep { number: self.number, note },
        }
    }

    /// Goes to one of the outermost file's hooks, or with `None` to its step `number`.
    pub fn move_to(&mut self, hook: Option<Hook>) {
        let flow = shortened(&self.replay.name, 100).into();
        self.hook = hook;
        self.run.own_intent = Some(match hook {
            Some(hook) => OwnIntent::FlowHook { flow, hook },
            None => OwnIntent::FlowStep { flow, number: self.number },
        });
    }

    /// The id of the app that is called so, or else `name` itself.
    pub fn app_id(&self, name: &str) -> String {
        let apps = self.run.task.phone.apps();
        find_app(&apps.installed, name).map_or_else(|_| name.into(), |found| as_judged(&found).id.clone())
    }

    /// Where in the agent's folder a file is that a step names.
    pub fn staged(&self, node: &Node, path: &str) -> String {
        self.replay.staged.get(&node.origin.beside(path)).map_or(path, String::as_str).into()
    }

    pub fn fresh(&self) -> Option<Arc<Sight>> {
        self.seen.clone().filter(|_| self.seen_at.is_some_and(|at| at.elapsed() < FRESH))
    }

    pub fn saw(&mut self, sight: Arc<Sight>) -> Arc<Sight> {
        self.has_settled |= sight.is_settled();
        (self.seen, self.seen_at) = (Some(sight.clone()), Some(Instant::now()));
        sight
    }

    pub async fn look(&mut self) -> Result<Arc<Sight>, Report> {
        let sight = Box::pin(self.run.glance(Ocr::WhereNeeded)).await?;
        Ok(self.saw(sight))
    }

    pub async fn latest(&mut self) -> Result<Arc<Sight>, Report> {
        match self.fresh() {
            Some(sight) => Ok(sight),
            None => self.look().await,
        }
    }

    pub async fn settle(&mut self) -> Result<Arc<Sight>, Report> {
        // Only a glance finds a phone that is locked or taken.
        self.latest().await?;
        let sight = Box::pin(self.run.unless_cut_short(self.run.see_settled(None))).await?;
        Ok(self.saw(sight))
    }

    pub async fn settled(&mut self) -> Result<Arc<Sight>, Report> {
        if self.has_settled { self.latest().await } else { self.settle().await }
    }

    pub async fn rest(&self, span: Duration) -> Result<(), Report> {
        let resting = async {
            tokio::time::sleep(span).await;
            Ok(())
        };
        self.run.unless_cut_short(resting).await
    }

    /// The outcome of a step that may have sent input.
    pub fn take_in(&mut self, outcome: Result<Report, Report>, began: Instant) -> Result<(), Report> {
        let report = unless_crashed(outcome.unwrap_or_else(|refusal| refusal));
        (self.last_input, self.has_settled, self.seen_at) = ((began, Instant::now()), false, None);
        if !report.is_settled() {
            return Err(report);
        }
        self.seen = report.sight.map(|sight| self.saw(sight));
        report.reply.notes.into_iter().for_each(|note| self.note(note));
        Ok(())
    }

    /// It is over once the screen has `sign`, or else is quiet.
    pub async fn act(&mut self, act: Act, found_on: Option<&Sight>, sign: Option<Sign<'_>>) -> Result<(), Report> {
        let (began, until) = (Instant::now(), if self.is_last { Until::Quiet(None) } else { Until::InFlow(sign) });
        let outcome = Box::pin(self.run.act(&act, Manner { intent: None, found_on, until })).await;
        self.take_in(outcome, began)
    }

    /// Gives the step at hand, which sends no input, its row in the history.
    pub async fn recorded(&self, report: Report) -> Result<(), Report> {
        let report = Box::pin(self.run.record_flow_step(&self.at, self.began, report)).await;
        let report = unless_crashed(report);
        if report.is_settled() { Ok(()) } else { Err(report) }
    }

    /// The same for one that has failed.
    pub async fn failed(&self, report: Report) -> Report {
        Box::pin(self.run.record_flow_step(&self.at, self.began, report)).await
    }
}
