//! `phone_apps`, and finding an app by what an agent calls it.

use phonegate_driver::InstalledApp;
use phonegate_screen::{App, bare_or_quoted, quoted, shortened};

use crate::gateway::Shared;
use crate::tasks::Task;
use crate::{Reply, Status};

/// Rules know a clone as the app that it copies, and a further icon as its app.
pub(crate) fn as_judged(installed: &InstalledApp) -> &App {
    installed.clone_of.as_ref().or(installed.icon_of.as_ref()).unwrap_or(&installed.app)
}

/// What is uninstalled, stopped or has a log: for a further icon, its app.
pub(crate) fn whole_app(installed: InstalledApp) -> InstalledApp {
    match installed.icon_of {
        Some(app) => InstalledApp { app, ..InstalledApp::default() },
        None => installed,
    }
}

impl Shared {
    pub async fn list_apps(&self, task: &Task, query: Option<&str>) -> Result<Reply, Reply> {
        let apps = task.phone.read_apps().await?;
        let standing = self.standing(task)?;
        let mut found: Vec<&InstalledApp> =
            apps.installed.iter().filter(|one| query.is_none_or(|query| is_near(one, query))).collect();
        if found.is_empty() {
            return Ok(Reply::new(Status::Settled, "No app matches."));
        }
        found.sort_by_key(|one| one.app.name_or_id().to_lowercase());
        let line = |one: &InstalledApp| {
            let blocked = standing.policy.closed(&standing.context(None), as_judged(one)).is_some();
            let original = one.clone_of.as_ref().map(|original| format!(" clone of {}", app_words(original)));
            let original = original.or_else(|| Some(format!(" icon of {}", app_words(one.icon_of.as_ref()?))));
            format!("{}{}{}", app_words(&one.app), original.unwrap_or_default(), if blocked { " blocked" } else { "" })
        };
        Ok(Reply::bare(Status::Settled).notes(found.into_iter().map(line)))
    }
}

pub(crate) fn app_words(app: &App) -> String {
    let id = bare_or_quoted(&app.id, false);
    if app.name.is_empty() { id.into_owned() } else { format!("{} {id}", quoted(&app.name)) }
}

fn names(installed: &InstalledApp) -> impl Iterator<Item = String> {
    [&installed.app.name].into_iter().chain(&installed.aliases).map(|name| name.to_lowercase())
}

fn is_near(installed: &InstalledApp, query: &str) -> bool {
    let query = query.to_lowercase();
    names(installed).chain([installed.app.id.to_lowercase()]).any(|name| name.contains(&query))
}

/// By id, whole name or alias. Part of a name finds nothing, since it could open the wrong app.
pub(crate) fn find_app(installed: &[InstalledApp], wanted: &str) -> Result<InstalledApp, Reply> {
    if let Some(exact) = installed.iter().find(|one| one.app.id == wanted) {
        return Ok(exact.clone());
    }
    let listed = |apps: &mut dyn Iterator<Item = &InstalledApp>| {
        apps.take(10).map(|one| app_words(&one.app)).collect::<Vec<_>>()
    };
    let folded = wanted.to_lowercase();
    let is_named = |one: &InstalledApp| names(one).any(|name| name == folded);
    // An icon without a label of its own has its app's.
    let yields = |one: &InstalledApp| {
        one.icon_of.as_ref().is_some_and(|app| installed.iter().any(|own| own.app.id == app.id && is_named(own)))
    };
    let named: Vec<&InstalledApp> = installed.iter().filter(|one| is_named(one) && !yields(one)).collect();
    match named[..] {
        [one] => Ok(one.clone()),
        [] => {
            let near = listed(&mut installed.iter().filter(|one| is_near(one, wanted)));
            let reply = Reply::new(Status::NotFound, format!("No app is called {}.", quoted(&shortened(wanted, 100))));
            Err(reply
                .notes(near.into_iter().map(|app| format!("near: {app}")))
                .advice("Give a whole name or an id; phone_apps lists them."))
        }
        _ => Err(Reply::new(Status::InvalidArgument, "Several apps have that name:")
            .notes(listed(&mut named.into_iter()))
            .advice("Give the id of one.")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_further_icon_is_found_by_its_own_name_and_never_hides_its_app() {
        let contacts = App::new("a.contacts", "Contacts");
        let icon =
            |id, name| InstalledApp { app: App::new(id, name), icon_of: Some(contacts.clone()), ..Default::default() };
        let own = InstalledApp { app: contacts.clone(), ..Default::default() };
        let installed = [icon("a.contacts/.Alias", "Contacts"), icon("a.contacts/.Dialer", "Phone"), own];
        let found = |name| find_app(&installed, name).ok().unwrap();
        assert_eq!((found("contacts").app, &*found("phone").app.id), (contacts.clone(), "a.contacts/.Dialer"));
        assert_eq!((as_judged(&found("phone")), &whole_app(found("phone")).app), (&contacts, &contacts));
    }
}
