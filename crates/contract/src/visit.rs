//! One run's hold on the phone, and what it has to put back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use phonegate_driver::{Acted, Action, Device, Error, InstalledApp, Permit, Result, Settle};
use phonegate_screen::Screen;
use tokio_util::sync::CancellationToken;

use crate::finding::{Miss, Outcome};

const SETTLE: Settle = Settle { quiet: None, limit: Duration::from_secs(10) };

pub(crate) struct Visit<'a> {
    pub device: &'a dyn Device,
    /// The ids that Settings may have.
    pub settings_ids: &'a [&'a str],
    pub stop: CancellationToken,
    pub is_awake: bool,
    pub apps: Vec<InstalledApp>,
    /// The app that was in front at the start.
    pub found_in: Option<String>,
    pub left_that_app: bool,
    /// The home screen's app.
    pub home: Option<String>,
    /// Settings, just before its search was tapped.
    pub before_search: Option<Screen>,
    /// Home was sent, and what it led to was not read.
    pub is_going_home: bool,
    pub search_is_open: bool,
    pub has_typed: bool,
    /// A driver has said that it could not leave the clipboard as it was.
    pub clipboard_changed: AtomicBool,
}

impl<'a> Visit<'a> {
    pub fn new(device: &'a dyn Device, settings_ids: &'a [&'a str], stop: CancellationToken) -> Self {
        Self {
            device,
            settings_ids,
            stop,
            is_awake: false,
            apps: Vec::new(),
            found_in: None,
            left_that_app: false,
            home: None,
            before_search: None,
            is_going_home: false,
            search_is_open: false,
            has_typed: false,
            clipboard_changed: AtomicBool::new(false),
        }
    }

    /// For any call but `act`, which must not be dropped.
    pub async fn ask<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(call).await.unwrap_or(Err(Error::Cancelled))
    }

    pub async fn look(&self) -> Result<Screen> {
        let screen = self.ask(self.device.read()).await?;
        if screen.locked { Err(Error::Locked) } else { Ok(screen) }
    }

    #[allow(clippy::disallowed_methods, reason = "these steps are the person's own, and no agent's")]
    pub async fn send(&self, action: Action, cancelled: CancellationToken) -> Result<Acted> {
        if self.stop.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.device.act(Permit::issue(action, cancelled)).await
    }

    /// An action that has begun runs to its end, since a swipe that is cut short may land as a tap.
    pub async fn act(&self, action: Action) -> Result<()> {
        // A note may quote the screen, so only its subject is passed on.
        let note = self.send(action, CancellationToken::new()).await?.note.unwrap_or_default();
        self.clipboard_changed.fetch_or(note.contains("clipboard") || note.contains("pasteboard"), Ordering::Relaxed);
        Ok(())
    }

    pub async fn step(&self, action: Action) -> Outcome<Screen> {
        self.act(action).await.map_err(Miss::of_optional)?;
        Ok(self.settled().await?)
    }

    pub async fn settled(&self) -> Result<Screen> {
        let screen = self.ask(self.device.settle(SETTLE)).await?.screen;
        if screen.locked { Err(Error::Locked) } else { Ok(screen) }
    }

    pub fn has_app(&self, id: &str) -> bool {
        self.apps.iter().any(|installed| installed.app.id == id)
    }

    pub fn settings_id(&self) -> Option<&'a str> {
        self.settings_ids.iter().copied().find(|id| self.has_app(id))
    }

    /// On Android, Settings' search may be an app of its own.
    pub fn is_settings(&self, screen: &Screen) -> bool {
        let id = screen.app.id.as_str();
        self.settings_ids.contains(&id) || id.ends_with(".android.settings.intelligence")
    }

    /// Read anew before each touch, since a call or a prompt may have come in front.
    pub async fn look_at_settings(&self) -> Outcome<Screen> {
        let screen = self.look().await?;
        if self.is_settings(&screen) { Ok(screen) } else { Err(Miss::skipped("Settings is not in front")) }
    }
}
