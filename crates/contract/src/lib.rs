//! What every phone must do, on either platform and by whichever path. It uses only the home screen
//! and Settings, and changes nothing, so it may run on a real, unlocked phone.

pub mod capture;
mod finding;
mod queries;
mod settings_page;
mod tour;
mod visit;

use std::time::Instant;

use phonegate_driver::Device;
use phonegate_driver::trail::{Answer, Trail};
use tokio_util::sync::CancellationToken;

pub use crate::finding::{Finding, Verdict};
use crate::finding::{Miss, Outcome};
use crate::visit::Visit;

/// The ids of the Settings app on Android and on iOS.
const SETTINGS: [&str; 2] = ["com.android.settings", "com.apple.Preferences"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    Wake,
    Battery,
    Apps,
    Notifications,
    Read,
    Home,
    UnknownApp,
    Launch,
    Screenshot,
    Cancel,
    Scroll,
    Tap,
    Type,
    Video,
    Links,
    Touches,
    Restore,
}

const CHECKS: [(Check, &str); 17] = [
    (Check::Wake, "wake"),
    (Check::Battery, "battery"),
    (Check::Apps, "apps"),
    (Check::Notifications, "notifications"),
    (Check::Read, "read"),
    (Check::Home, "home"),
    (Check::UnknownApp, "unknown_app"),
    (Check::Launch, "launch"),
    (Check::Screenshot, "screenshot"),
    (Check::Cancel, "cancel"),
    (Check::Scroll, "scroll"),
    (Check::Tap, "tap"),
    (Check::Type, "type"),
    (Check::Video, "video"),
    (Check::Links, "links"),
    (Check::Touches, "touches"),
    (Check::Restore, "restore"),
];

impl Check {
    /// A driver need not have it, and its own tests cover it.
    fn is_extra(self) -> bool {
        matches!(self, Self::Video | Self::Links | Self::Touches)
    }

    async fn run(self, visit: &mut Visit<'_>) -> Outcome {
        match self {
            Self::Wake => visit.wake().await,
            _ if !visit.is_awake => Err(Miss::skipped("The phone is not awake and unlocked")),
            Self::Battery => visit.battery().await,
            Self::Apps => visit.apps().await,
            Self::Notifications => visit.notifications().await,
            Self::Read => visit.read().await,
            Self::Home => visit.home().await,
            Self::UnknownApp => visit.unknown_app().await,
            Self::Launch => visit.launch().await,
            Self::Screenshot => visit.screenshot().await,
            Self::Cancel => visit.cancel().await,
            Self::Scroll => visit.scroll().await,
            Self::Tap => visit.tap().await,
            Self::Type => visit.type_text().await,
            Self::Video => visit.video().await,
            Self::Links => visit.links().await,
            Self::Touches => visit.touches().await,
            Self::Restore => visit.restore().await,
        }
    }
}

/// Runs every check, and reports each as it ends, with the phone's raw answers during it. Once `stop`
/// fires, the rest are skipped, but the phone is still put back.
pub async fn selftest(
    device: &dyn Device,
    trail: &Trail,
    stop: CancellationToken,
    mut report: impl FnMut(Finding, Vec<Answer>),
) {
    let mut visit = Visit::new(device, &SETTINGS, stop);
    for (check, name) in CHECKS {
        let finding = timed(&mut visit, check, name).await;
        let marks = trail.take();
        report(Finding { paths: marks.paths.into_iter().map(Into::into).collect(), ..finding }, marks.answers);
    }
}

/// For tests: panics at the first thing that `device` gets wrong, or that cannot be tried on it.
/// `settings` is the id of its Settings app.
pub async fn check(device: &dyn Device, settings: &str) {
    let settings = [settings];
    let mut visit = Visit::new(device, &settings, CancellationToken::new());
    for (check, name) in CHECKS.into_iter().filter(|(check, _)| !check.is_extra()) {
        let finding = timed(&mut visit, check, name).await;
        let may_lack = check == Check::Notifications && finding.verdict == Verdict::Unsupported;
        assert!(finding.verdict == Verdict::Passed || may_lack, "{finding:#?}");
    }
}

async fn timed(visit: &mut Visit<'_>, check: Check, name: &str) -> Finding {
    let began = Instant::now();
    let outcome = Box::pin(check.run(visit)).await;
    let mut finding = Finding::new(name, outcome, began.elapsed());
    if std::mem::take(visit.clipboard_changed.get_mut()) {
        finding.detail += ". The phone's clipboard is no longer as it was";
    }
    finding
}
