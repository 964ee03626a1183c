//! Steps that name an app, a link or a file, and no place on the screen.

use futures_util::TryFutureExt;
use phonegate_driver::{Acted, Action, Error, InstalledApp};
use phonegate_policy::{Cause, Step, Verdict};
use phonegate_screen::{App, quoted, shortened};
use tempfile::TempPath;

use super::Run;
use super::aim::Aim;
use super::judge::refusal;
use crate::apps::{app_words, find_app, whole_app};
use crate::request::{Act, Errand};
use crate::sight::Sight;
use crate::{Reply, Status};

/// What a model can afford to read of a log.
const MAX_LOG_CHARS: usize = 16_000;
const MAX_LOG_LINE_CHARS: usize = 400;

/// As `https://example.org` or `tel:5550100`, and not an app's name such as "Mail: Fast".
fn is_link(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(scheme, rest)| !scheme.contains(' ') && !rest.is_empty() && !rest.starts_with(' '))
}

impl Run {
    /// `arrival` is the file that a pull fills.
    pub(super) async fn plan(&self, errand: &Errand, sight: &Sight, arrival: Option<&TempPath>) -> Result<Aim, Reply> {
        let home = &self.shared.home;
        let on_app = |app: InstalledApp, action: fn(String) -> Action| (action(app.app.id.clone()), Some(app));
        let whole = |name| self.any_app_named(name).map_ok(whole_app);
        let (action, app) = match errand {
            Errand::Launch(link) if is_link(link) && find_app(&self.task.phone.apps().installed, link).is_err() => {
                let app = self.opener(link, sight).await?;
                (Action::OpenLink { url: link.clone(), app_id: app.app.id.clone() }, Some(app))
            }
            Errand::Launch(app) => on_app(self.any_app_named(app).await?, |app_id| Action::Launch { app_id }),
            Errand::Uninstall(app) => on_app(whole(app).await?, |app_id| Action::Uninstall { app_id }),
            Errand::Stop(app) => on_app(whole(app).await?, |app_id| Action::StopApp { app_id }),
            Errand::Logs(app) => on_app(whole(app).await?, |app_id| Action::ReadLogs { app_id }),
            Errand::Install(path) => (Action::Install { files: home.packages(path)? }, None),
            Errand::Push(path) => (Action::Push { from: home.shared_file(path)?, to: path.clone() }, None),
            Errand::Pull(path) => {
                home.place_of(path)?;
                let to = arrival.ok_or_else(|| Reply::new(Status::Internal, "There is no file to pull into."))?;
                (Action::Pull { from: path.clone(), to: to.to_path_buf() }, None)
            }
            Errand::Adjust(adjustment) => (Action::Adjust(*adjustment), None),
        };
        Ok(Aim { action, path: Vec::new(), app })
    }

    /// The list is read again before giving up, since the app may be new.
    async fn app_named(&self, name: &str) -> Result<InstalledApp, Reply> {
        match find_app(&self.task.phone.apps().installed, name) {
            Ok(found) => Ok(found),
            Err(_) => find_app(&self.task.phone.read_apps().await?.installed, name),
        }
    }

    /// An app with no icon is not listed, and some drivers can list few, so an id is left for the phone to find.
    async fn any_app_named(&self, name: &str) -> Result<InstalledApp, Reply> {
        let is_id =
            name.contains('.') && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-'));
        match self.app_named(name).await {
            Err(missing) if is_id && missing.status == Status::NotFound => {
                Ok(InstalledApp { app: App::new(name, ""), ..InstalledApp::default() })
            }
            found => found,
        }
    }

    /// The app that the phone would open `url` in, or its clone if the agent is at work in that.
    async fn opener(&self, url: &str, sight: &Sight) -> Result<InstalledApp, Reply> {
        // A link that is never opened does not reach the phone even as a question.
        let verdict = sight.standing.policy.judge(&sight.context(), &sight.raw, &Step::OpenLink { url, app: None });
        if let Verdict::Deny(denial) = verdict
            && denial.cause == Cause::Link
        {
            return Err(refusal(&denial));
        }
        let known = self.task.phone.apps();
        let named = |app: App| {
            let listed = known.installed.iter().find(|one| one.app.id == app.id);
            listed.cloned().unwrap_or(InstalledApp { app, ..InstalledApp::default() })
        };
        let mut apps: Vec<_> = self.task.phone.device().await?.link_apps(url).await?.into_iter().map(named).collect();
        if apps.len() > 1 {
            return Err(Reply::new(
                Status::Unsupported,
                "Several apps open that link, and the person has chosen none:",
            )
            .notes(apps.iter().take(10).map(|one| app_words(&one.app)))
            .advice("Launch one of them, or ask the person to choose a default."));
        }
        let app = apps.pop().ok_or_else(|| {
            Reply::new(Status::NotFound, "No app on the phone opens that link.")
                .advice("Check the link, or launch the app by its name.")
        })?;
        let launched = self.task.state.lock().launched.clone().filter(|_| sight.raw.app.id == app.app.id);
        Ok(launched
            .filter(|launched| launched.clone_of.as_ref().is_some_and(|original| original.id == app.app.id))
            .unwrap_or(app))
    }

    /// The result of an errand that changes nothing on the screen; `None` for any other.
    pub(super) fn result_without_screen(
        &self,
        act: &Act,
        acted: &Acted,
        arrival: Option<TempPath>,
        sight: &Sight,
    ) -> Option<Reply> {
        let Act::Errand(errand) = act else { return None };
        let reply = Reply::bare(Status::Settled).notes(acted.note.clone());
        Some(match (errand, arrival) {
            (Errand::Push(path), _) => reply.note(format!("pushed: {}", quoted(path.as_str()))),
            (Errand::Pull(path), Some(arrival)) => match self.shared.home.keep_arrival(arrival, path) {
                Ok(place) => reply.note(format!("saved: {}", place.display())),
                Err(refusal) => refusal,
            },
            (Errand::Logs(_), _) if acted.output.is_empty() => reply.note("The log holds nothing of this app."),
            (Errand::Logs(_), _) => reply.screen(log_text(&acted.output, sight)),
            _ => return None,
        })
    }

    /// Keeps up what the gateway knows of the phone's apps.
    pub(super) async fn note_errand(&self, action: &Action, app: Option<InstalledApp>) -> Result<(), Error> {
        match action {
            Action::Launch { .. } | Action::OpenLink { .. } => self.task.state.lock().launched = app,
            Action::Install { .. } | Action::Uninstall { .. } => drop(self.task.phone.read_apps().await?),
            _ => {}
        }
        Ok(())
    }
}

/// The latest lines that fit, each masked and quoted.
fn log_text(lines: &[String], sight: &Sight) -> String {
    let mut room = MAX_LOG_CHARS;
    let masked = sight.standing.secrets.mask_log(&sight.standing.policy, lines);
    let shown = masked.iter().rev().map_while(|line| {
        let line = quoted(&shortened(line, MAX_LOG_LINE_CHARS));
        room = room.checked_sub(line.len())?;
        Some(line)
    });
    let mut shown: Vec<String> = shown.collect();
    shown.extend(
        (shown.len() < lines.len()).then(|| format!("{} earlier lines are left out.", lines.len() - shown.len())),
    );
    shown.reverse();
    shown.join("\n")
}
