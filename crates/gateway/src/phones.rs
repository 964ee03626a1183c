//! The phones that the providers list, and what the gateway keeps about each.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::future::join_all;
use parking_lot::Mutex;
use phonegate_driver::{Device, DeviceInfo, DeviceState, Error, FOUND_ON_WIFI, InstalledApp, Provider, Vitals};
use phonegate_policy::Policy;
use phonegate_screen::{App, RefTable};
use serde::{Deserialize, Serialize};
use tokio::sync::{OnceCell, watch};
use tokio::time::Instant;

use crate::driver_sync::Told;
use crate::keypad::KeypadCheck;
use crate::ocr::LastRead;

/// Who has the phone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Agent,
    /// The agent handed off, and the person has not touched the mirror.
    HandedOff,
    Person,
}

#[derive(Default)]
pub(crate) struct Apps {
    pub installed: Vec<InstalledApp>,
    /// The same, as the policy takes them.
    pub names: Vec<App>,
}

pub(crate) struct Presence {
    pub info: DeviceInfo,
    pub listed: bool,
    pub gone_since: Option<Instant>,
    pub vitals: Option<Vitals>,
}

/// It is kept after the phone has left, so that its refs are never given out again.
pub(crate) struct Phone {
    pub id: String,
    pub provider: Arc<dyn Provider>,
    pub presence: Mutex<Presence>,
    pub control: watch::Sender<Control>,
    /// Held through each read, so that reads do not overlap.
    pub eyes: tokio::sync::Mutex<RefTable>,
    /// Held while input is sent, so that a new task cannot overlap the end of a stopped one.
    pub hands: tokio::sync::Mutex<()>,
    /// The agents that are paused here until the person has seen what they did unasked.
    pub misses: Mutex<std::collections::HashMap<String, phonegate_policy::Kind>>,
    pub told: tokio::sync::Mutex<Told>,
    /// Held through an attempt to unlock.
    pub unlocking: tokio::sync::Mutex<()>,
    pub last_ocr: LastRead,
    pub keypad: KeypadCheck,
    /// Counts input, to tell whether a picture is of the screen that was read.
    pub inputs: AtomicU64,
    apps: Mutex<Arc<Apps>>,
    device: OnceCell<Arc<dyn Device>>,
}

impl Phone {
    pub async fn device(&self) -> Result<&Arc<dyn Device>, Error> {
        self.device.get_or_try_init(|| self.provider.open(&self.id)).await
    }

    pub fn info(&self) -> DeviceInfo {
        self.presence.lock().info.clone()
    }

    /// The person's name for it, or its own.
    pub fn name(&self, policy: Option<&Policy>) -> String {
        let given = policy.and_then(|policy| policy.config.phones.get(&self.id)?.name.clone());
        given.unwrap_or_else(|| self.info().name)
    }

    pub fn choices(&self, policy: Option<&Policy>) -> phonegate_policy::Phone {
        policy.and_then(|policy| policy.config.phones.get(&self.id).cloned()).unwrap_or_default()
    }

    pub fn goes_by(&self, wanted: &str, policy: &Policy) -> bool {
        self.id == wanted || self.name(Some(policy)).to_lowercase() == wanted.to_lowercase()
    }

    pub fn person_has_it(&self) -> bool {
        *self.control.borrow() != Control::Agent
    }

    /// As last read.
    pub fn apps(&self) -> Arc<Apps> {
        self.apps.lock().clone()
    }

    pub async fn read_apps(&self) -> Result<Arc<Apps>, Error> {
        let installed = self.device().await?.apps().await?;
        let apps = Arc::new(Apps { names: installed.iter().map(|one| one.app.clone()).collect(), installed });
        *self.apps.lock() = apps.clone();
        Ok(apps)
    }
}

struct Source {
    provider: Arc<dyn Provider>,
    listings_begun: AtomicU64,
    /// The number of the last that ended. Held through a listing, so that an older answer cannot overwrite a newer one.
    last_listing: tokio::sync::Mutex<u64>,
    failure: Mutex<Option<Error>>,
}

pub(crate) struct Phones {
    sources: Vec<Source>,
    known: Mutex<BTreeMap<String, Arc<Phone>>>,
    changed: watch::Sender<()>,
}

impl Phones {
    pub fn new(providers: Vec<Arc<dyn Provider>>, changed: watch::Sender<()>) -> Self {
        let source = |provider| Source {
            provider,
            listings_begun: AtomicU64::default(),
            last_listing: tokio::sync::Mutex::default(),
            failure: Mutex::default(),
        };
        Self { sources: providers.into_iter().map(source).collect(), known: Mutex::default(), changed }
    }

    pub fn providers(&self) -> impl Iterator<Item = &Arc<dyn Provider>> {
        self.sources.iter().map(|source| &source.provider)
    }

    /// Why providers could not list their phones.
    pub fn failures(&self) -> Vec<Error> {
        let wanted = self.sources.iter().filter(|source| !self.is_beside_the_point(&source.provider));
        wanted.filter_map(|source| source.failure.lock().clone()).collect()
    }

    /// Whether all of the person's phones are of other platforms. Somebody with an iPhone needs no adb.
    pub fn is_beside_the_point(&self, provider: &Arc<dyn Provider>) -> bool {
        let known = self.known();
        !known.is_empty() && !known.iter().any(|phone| Arc::ptr_eq(&phone.provider, provider))
    }

    pub fn get(&self, id: &str) -> Option<Arc<Phone>> {
        self.known.lock().get(id).cloned()
    }

    pub fn known(&self) -> Vec<Arc<Phone>> {
        self.known.lock().values().cloned().collect()
    }

    /// Those that are there and are the person's: neither removed, nor only seen on the network.
    pub fn offered(&self, policy: &Policy) -> Vec<Arc<Phone>> {
        let mut phones = self.known();
        phones.retain(|phone| phone.presence.lock().listed && !phone.choices(Some(policy)).removed);
        phones.retain(|phone| !matches!(phone.info().state, DeviceState::NeedsSetup(step) if step.id == FOUND_ON_WIFI));
        phones
    }

    pub async fn refresh(&self) {
        join_all(self.sources.iter().map(|source| self.list(source))).await;
    }

    /// So that a provider that is stuck holds up no other's phones.
    pub async fn refresh_only(&self, provider: &Arc<dyn Provider>) {
        if let Some(source) = self.sources.iter().find(|source| Arc::ptr_eq(&source.provider, provider)) {
            self.list(source).await;
        }
    }

    /// Those who wait share the next listing, so that slow ones do not add up.
    async fn list(&self, source: &Source) {
        let too_early = source.listings_begun.load(Ordering::SeqCst);
        let mut last_listing = source.last_listing.lock().await;
        if *last_listing > too_early {
            return;
        }
        let number = source.listings_begun.fetch_add(1, Ordering::SeqCst) + 1;
        let listed = source.provider.list().await;
        *last_listing = number;
        let failure = listed.as_ref().err().cloned();
        let mut changed = std::mem::replace(&mut *source.failure.lock(), failure.clone()) != failure;
        let mut listed: BTreeMap<String, DeviceInfo> =
            listed.into_iter().flatten().map(|info| (info.id.clone(), info)).collect();
        let mut known = self.known.lock();
        for phone in known.values().filter(|phone| Arc::ptr_eq(&phone.provider, &source.provider)) {
            let mut presence = phone.presence.lock();
            let found = listed.remove(&phone.id);
            let is_listed = found.is_some();
            let info = found.unwrap_or_else(|| DeviceInfo { state: DeviceState::Offline, ..presence.info.clone() });
            changed |= presence.listed != is_listed || presence.info != info;
            let gone_since =
                (info.state == DeviceState::Offline).then(|| presence.gone_since.unwrap_or_else(Instant::now));
            *presence = Presence {
                info,
                listed: is_listed,
                gone_since,
                vitals: presence.vitals.filter(|_| gone_since.is_none()),
            };
        }
        for (id, info) in listed {
            changed = true;
            known.entry(id.clone()).or_insert_with(|| {
                Arc::new(Phone {
                    id,
                    provider: source.provider.clone(),
                    presence: Mutex::new(Presence { info, listed: true, gone_since: None, vitals: None }),
                    control: watch::Sender::new(Control::Agent),
                    eyes: tokio::sync::Mutex::default(),
                    hands: tokio::sync::Mutex::default(),
                    misses: Mutex::default(),
                    told: tokio::sync::Mutex::default(),
                    unlocking: tokio::sync::Mutex::default(),
                    last_ocr: LastRead::default(),
                    keypad: KeypadCheck::default(),
                    inputs: AtomicU64::default(),
                    apps: Mutex::default(),
                    device: OnceCell::new(),
                })
            });
        }
        if changed {
            self.changed.send_replace(());
        }
    }
}
