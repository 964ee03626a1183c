//! Every booted iOS Simulator is a phone.

mod apps;
mod build;
mod device;
pub(crate) mod names;
mod runner;
pub(crate) mod survey;

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Weak},
    time::Duration,
};

use async_trait::async_trait;
use parking_lot::Mutex;
use phonegate_driver::{
    Check, Device, DeviceInfo, DeviceState, Emulator, EmulatorState, Emulators, Error, Health, Offer, Progress,
    Provider, Result, SetupStep, Wishes,
};
use tokio::{process::Command, sync::watch, task::JoinSet, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use self::{
    build::{Builder, PREPARING},
    device::{Helper, SimulatorDevice},
    survey::{Simulator, Survey, Surveyor},
};
use crate::{
    Config,
    locate::Xcode,
    program::{self, gist},
};

const BUILD_AGAIN: &str = "build_simulator_helper";
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// CoreSimulator's service can take far longer to start.
const LIST_PATIENCE: Duration = Duration::from_secs(3);
const BOOT_PATIENCE: Duration = Duration::from_secs(120);

pub struct SimulatorProvider {
    shared: Arc<Shared>,
    _watcher: AbortOnDropHandle<()>,
}

struct Shared {
    config: Config,
    changed: watch::Sender<()>,
    surveyor: tokio::sync::Mutex<Surveyor>,
    builder: Builder,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The last that `simctl` gave.
    survey: Option<Survey>,
    wishes: Wishes,
    has_shut_down: bool,
    /// Started by the person, and so used even where [`Config::only`] leaves them out.
    admitted: BTreeSet<String>,
    /// Those that are being booted, or failed to.
    boots: HashMap<String, EmulatorState>,
    helpers: HashMap<String, Arc<Helper>>,
}

impl State {
    fn may_use(&self, udid: &str) -> bool {
        let Wishes { unreadable, paused, removed, .. } = &self.wishes;
        !(self.has_shut_down || *unreadable || paused.contains(udid) || removed.contains(udid))
    }

    fn booted(&self, udid: &str) -> Option<(Xcode, Simulator)> {
        let Survey { xcode, simulators } = self.survey.as_ref()?;
        let simulator = simulators.iter().find(|simulator| simulator.udid == udid && simulator.is_booted())?;
        Some((xcode.clone(), simulator.clone()))
    }

    fn stop_unwanted_helpers(&self) {
        let unwanted = self.helpers.iter().filter(|(udid, _)| !self.may_use(udid) || self.booted(udid).is_none());
        unwanted.for_each(|(_, helper)| helper.end_soon());
    }
}

impl Shared {
    async fn survey(&self) -> Result<Survey> {
        let mut surveyor = self.surveyor.lock().await;
        let survey = surveyor.survey(&self.config).await;
        let mut state = self.state.lock();
        // One bad answer of simctl ends no task.
        if !matches!(survey, Err(Error::Failed(_))) && state.survey.as_ref() != survey.as_ref().ok() {
            state.survey = survey.clone().ok();
            state.stop_unwanted_helpers();
            self.changed.send_replace(());
        }
        survey
    }

    async fn survey_afresh(&self) -> Result<Survey> {
        self.surveyor.lock().await.forget();
        self.survey().await
    }

    async fn one(&self, udid: &str) -> Result<(Xcode, Simulator)> {
        let Survey { xcode, simulators } = self.survey().await?;
        let simulator = simulators.into_iter().find(|simulator| simulator.udid == udid);
        Ok((xcode, simulator.ok_or_else(|| Error::NotFound(format!("there is no Simulator {udid:?}")))?))
    }

    /// A Simulator that may be sent requests now.
    fn reach(&self, udid: &str) -> Result<(Xcode, Simulator)> {
        let state = self.state.lock();
        if !state.may_use(udid) {
            return Err(Error::Offline("the Simulator is paused or removed".into()));
        }
        state.booted(udid).ok_or_else(|| Error::Offline("the Simulator is not running. Start it in Add phone".into()))
    }

    async fn boot(&self, xcode: &Xcode, udid: &str) -> Result<()> {
        let output = program::run(xcode.command("simctl").args(["boot", udid]), BOOT_PATIENCE).await?;
        if !output.success && !output.stderr.contains("current state: Booted") {
            return Err(Error::Failed(format!("simctl said {}", gist(&output.stderr))));
        }
        // Xcode 27 has no such app, and the mirror shows the Simulator.
        let window = xcode.developer.join("Applications/Simulator.app");
        if window.is_dir() {
            let mut open = Command::new(self.config.system_programs.join("open"));
            open.arg("-a").arg(window).args(["--args", "-CurrentDeviceUDID", udid]);
            if let Err(error) = program::ask(&mut open).await {
                tracing::debug!(%error, "the Simulator runs without a window");
            }
        }
        Ok(())
    }
}

impl SimulatorProvider {
    /// Needs a Tokio runtime.
    pub fn new(config: Config) -> Self {
        let changed = watch::Sender::new(());
        let builder = Builder::new(config.clone(), changed.clone());
        let shared =
            Arc::new(Shared { config, changed, builder, surveyor: Default::default(), state: Mutex::default() });
        let watcher = tokio::spawn(keep_looking(Arc::downgrade(&shared)));
        Self { shared, _watcher: AbortOnDropHandle::new(watcher) }
    }

    fn helper_check(&self, udid: &str) -> Check {
        let title = "Helper (WebDriverAgent)";
        let xcode = match self.shared.reach(udid) {
            Ok((xcode, _)) => xcode,
            Err(error) => return check("helper", title, Health::Warning, error.to_string(), None),
        };
        match self.shared.builder.products(&xcode) {
            Ok(_) => {
                let detail = format!("{}, built with Xcode {}", self.shared.config.release.version, xcode.version);
                check("helper", title, Health::Ok, detail, None)
            }
            Err(step) if step.id == PREPARING => check("helper", title, Health::Warning, step.title, Some(step.fix)),
            Err(step) => Check {
                offer: Some(Offer { id: BUILD_AGAIN.into(), label: "Try again".into() }),
                ..check("helper", title, Health::Failed, step.title, Some(step.fix))
            },
        }
    }
}

async fn keep_looking(shared: Weak<Shared>) {
    while let Some(shared) = shared.upgrade() {
        let _ = shared.survey().await;
        drop(shared);
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

fn check(id: &str, title: &str, health: Health, detail: String, fix: Option<String>) -> Check {
    Check { id: id.into(), title: title.into(), health, detail, fix, offer: None }
}

#[async_trait]
impl Provider for SimulatorProvider {
    fn platform(&self) -> &'static str {
        "iOS Simulator"
    }

    /// A Mac without Xcode lacks nothing for real phones, so that is no error here.
    async fn list(&self) -> Result<Vec<DeviceInfo>> {
        let _ = timeout(LIST_PATIENCE, self.shared.survey()).await;
        let state = self.shared.state.lock();
        let Some(Survey { xcode, simulators }) = &state.survey else { return Ok(Vec::new()) };
        let only = self.shared.config.only.as_ref();
        let is_listed = |simulator: &&Simulator| {
            simulator.is_booted()
                && !state.wishes.removed.contains(&simulator.udid)
                && (only.is_none_or(|only| only.contains(&simulator.udid)) || state.admitted.contains(&simulator.udid))
        };
        let info = |simulator: &Simulator| DeviceInfo {
            id: simulator.udid.clone(),
            name: simulator.name.clone(),
            system: simulator.system.clone(),
            connection: "simulator".into(),
            state: match state.may_use(&simulator.udid).then(|| self.shared.builder.products(xcode)) {
                Some(Err(step)) => DeviceState::NeedsSetup(step),
                _ => DeviceState::Ready,
            },
        };
        Ok(simulators.iter().filter(is_listed).map(info).collect())
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.shared.changed.subscribe()
    }

    async fn open(&self, id: &str) -> Result<Arc<dyn Device>> {
        if !self.list().await?.iter().any(|listed| listed.id == id) {
            return Err(Error::NotFound(format!("no Simulator {id:?} is running")));
        }
        let new = || Arc::new(Helper::new(id, &self.shared.config));
        let helper = self.shared.state.lock().helpers.entry(id.into()).or_insert_with(new).clone();
        Ok(Arc::new(SimulatorDevice::new(self.shared.clone(), id, helper)))
    }

    async fn checkup(&self, device: Option<&str>) -> Vec<Check> {
        let survey = self.shared.survey().await;
        if let Some(udid) = device {
            return vec![self.helper_check(udid)];
        }
        let (health, detail, fix) = match survey {
            Ok(Survey { xcode, .. }) => {
                (Health::Ok, format!("{} at {}", xcode.version, xcode.developer.display()), None)
            }
            Err(Error::NeedsSetup(step)) if step.id == "xcode" => {
                (Health::Ok, "not installed; only Simulators and installing the iPhone's helper need it".into(), None)
            }
            Err(Error::NeedsSetup(step)) => (Health::Warning, step.title, Some(step.fix)),
            Err(error) => (Health::Warning, error.to_string(), Some("Open Xcode, or restart the Mac.".into())),
        };
        vec![check("xcode", "Xcode", health, detail, fix)]
    }

    async fn setup_guide(&self) -> Vec<(SetupStep, bool)> {
        Vec::new()
    }

    async fn accept(&self, offer: &str, _device: Option<&str>, _progress: Progress<'_>) -> Result<String> {
        if offer != BUILD_AGAIN {
            return Err(Error::NotFound(format!("there is no offer named {offer:?}")));
        }
        self.shared.builder.forget_failure();
        self.list().await?;
        Ok("The helper is being built again.".into())
    }

    fn heed(&self, wishes: &Wishes) {
        let mut state = self.shared.state.lock();
        if state.wishes != *wishes {
            state.wishes = wishes.clone();
            state.stop_unwanted_helpers();
            self.shared.changed.send_replace(());
        }
    }

    fn emulators(&self) -> Option<&dyn Emulators> {
        Some(self)
    }

    async fn shutdown(&self) {
        let stopping: Vec<_> = {
            let mut state = self.shared.state.lock();
            state.has_shut_down = true;
            state.helpers.values().map(|helper| helper.clone().end()).collect()
        };
        self.shared.builder.cancel();
        JoinSet::from_iter(stopping).join_all().await;
    }
}

#[async_trait]
impl Emulators for SimulatorProvider {
    async fn all(&self) -> Result<Vec<Emulator>> {
        let simulators = self.shared.survey().await?.simulators;
        let state = self.shared.state.lock();
        let emulator = |simulator: Simulator| Emulator {
            state: match &*simulator.state {
                "Booted" => EmulatorState::Running,
                "Booting" => EmulatorState::Starting,
                _ => state.boots.get(&simulator.udid).cloned().unwrap_or(EmulatorState::Off),
            },
            device: simulator.is_booted().then(|| simulator.udid.clone()),
            detail: format!("{} Simulator", simulator.system),
            id: simulator.udid,
            name: simulator.name,
        };
        Ok(simulators.into_iter().map(emulator).collect())
    }

    async fn start(&self, id: &str) -> Result<()> {
        let (xcode, Simulator { udid, .. }) = self.shared.one(id).await?;
        let mut state = self.shared.state.lock();
        state.admitted.insert(udid.clone());
        if state.boots.insert(udid.clone(), EmulatorState::Starting) == Some(EmulatorState::Starting) {
            return Ok(());
        }
        let shared = self.shared.clone();
        tokio::spawn(async move {
            let booted = shared.boot(&xcode, &udid).await;
            let _ = shared.survey_afresh().await;
            let failed = |error| SetupStep::new("simulator_failed", "It did not start", format!("{error}."));
            match booted {
                Ok(()) => shared.state.lock().boots.remove(&udid),
                Err(error) => shared.state.lock().boots.insert(udid, EmulatorState::Failed(failed(error))),
            };
            shared.changed.send_replace(());
        });
        Ok(())
    }

    async fn stop(&self, id: &str) -> Result<()> {
        let (xcode, _) = self.shared.one(id).await?;
        let stopping = self.shared.state.lock().helpers.get(id).map(|helper| helper.clone().end());
        if let Some(stopped) = stopping {
            stopped.await;
        }
        let output = program::run(xcode.command("simctl").args(["shutdown", id]), BOOT_PATIENCE).await?;
        if !output.success && !output.stderr.contains("current state: Shutdown") {
            return Err(Error::Failed(format!("simctl did not shut it down, and said {}", gist(&output.stderr))));
        }
        self.shared.survey_afresh().await.map(drop)
    }
}
