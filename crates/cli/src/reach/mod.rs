//! How a command gets to the gateway: it starts one if none runs, and replaces one that is older than itself.

mod first_release;
mod older;
mod start;

use std::fs;
use std::sync::Once;
use std::time::Duration;

use anyhow::Result;
use phonegate_gateway::Home;
use tokio::time::{Instant, sleep};

use self::older::Older;
use self::start::Met;
pub use self::start::{Variables, as_heir, detach, vacated};
use crate::handover::{Starter, Yielding};
use crate::socket::{Ask, Client};
use crate::station;
use crate::terminal::remark;

/// Held by the one process that waits for a busy gateway.
const HEIRS_LOCK: &str = "heir.lock";
const HEIRS_PAUSE: Duration = Duration::from_secs(1);
/// A gateway with no task is still busy until a listing or a check that was asked for has ended.
const LAST_REQUESTS: Duration = Duration::from_secs(5);

/// `None` when no gateway runs.
pub async fn running(home: &Home) -> Result<Option<Client>> {
    let Some(met) = start::meet(home).await? else { return Ok(None) };
    let Some(older) = Older::of(home, &met).await else { return Ok(Some(met.client)) };
    let news = match older.ask_to_yield(&met.client).await {
        Some(Yielding::Leaves) => return as_heir(home, older.variables).await.map(Some),
        Some(Yielding::Restarts) | None => return start::when_vacant(home).await.map(Some),
        Some(Yielding::Busy) => {
            if station::lock_file(home, HEIRS_LOCK)?.is_some()
                && let Err(error) = detach(home, &["succeed"], "heir.log", &Variables::new())
            {
                tracing::warn!("nothing waits to replace the gateway: {error:#}");
            }
            "An older gateway is at work. It will be replaced once its tasks and cards have ended."
        }
        Some(Yielding::Stays) => {
            "An older gateway runs, which you or a service started. To upgrade it, run `phonegate stop --quit`, and \
             start it again with this program."
        }
    };
    static TOLD: Once = Once::new();
    TOLD.call_once(|| remark(news));
    Ok(Some(met.client))
}

/// A gateway that this starts goes on after this process.
pub async fn running_or_started(home: &Home) -> Result<Client> {
    match running(home).await? {
        Some(client) => Ok(client),
        None => start::when_vacant(home).await,
    }
}

/// `phonegate succeed`: waits until an older gateway is idle, and replaces it.
pub async fn succeed(home: &Home) -> Result<()> {
    let Some(_only_heir) = station::lock_file(home, HEIRS_LOCK)? else { return Ok(()) };
    let Some(met) = start::meet(home).await? else { return Ok(()) };
    let Some(older) = Older::of(home, &met).await else { return Ok(()) };
    while home.data.join(HEIRS_LOCK).exists() {
        match older.ask_to_yield(&met.client).await {
            Some(Yielding::Busy) => sleep(HEIRS_PAUSE).await,
            Some(Yielding::Leaves) => return as_heir(home, older.variables).await.map(drop),
            Some(Yielding::Restarts | Yielding::Stays) | None => break,
        }
    }
    Ok(())
}

/// For a person who wants no gateway at all.
pub fn dismiss_heir(home: &Home) {
    let _ = fs::remove_file(home.data.join(HEIRS_LOCK));
}

/// Ends an older gateway that is idle and that nobody keeps, for a caller that is to be the next.
pub async fn displace_older(home: &Home) -> Result<()> {
    if let Some(met) = start::meet(home).await?
        && let Some(older) = Older::of(home, &met).await.filter(|older| older.starter == Starter::Demand)
        && older.ask_to_yield(&met.client).await == Some(Yielding::Leaves)
    {
        vacated(home).await?;
    }
    Ok(())
}

/// Has a gateway of any age end, if it is idle and nobody keeps it. Gives what to start the next one with.
pub async fn borrow_phones(home: &Home) -> Result<Result<Variables, Yielding>> {
    let Some(Met { client, identity, .. }) = start::meet(home).await? else { return Ok(Ok(Variables::new())) };
    let Some(identity) = identity.filter(|identity| identity.starter == Starter::Demand) else {
        return Ok(Err(Yielding::Stays));
    };
    let deadline = Instant::now() + LAST_REQUESTS;
    loop {
        match client.ask(Ask::Yield).await? {
            Yielding::Leaves => return Ok(Ok(identity.variables)),
            Yielding::Busy if Instant::now() < deadline => sleep(LAST_REQUESTS / 50).await,
            refusal => return Ok(Err(refusal)),
        }
    }
}
