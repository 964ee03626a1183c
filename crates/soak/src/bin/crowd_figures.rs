//! Prints, as JSON, what each further phone costs the gateway: `crowd_figures [PHONES]`.
//!
//! Each phone has an agent that taps a button through `phonegate mcp`, with the latency profile and
//! no recording. A step's own time is all of it but the waits that are meant: the finger's rest, the
//! app's response and the quiet window. So it also holds the work of `phonegate mcp`, adb and the
//! practice phone, which share this computer. The gateway's CPU time is its alone, and is mostly the
//! step's picture, which is made after the reply.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use phonegate_practice::Latency;
use phonegate_soak::{Kind, Phone, Programs, Rig, Session, Setup};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until};

/// The Android driver's.
const FINGER_REST: Duration = Duration::from_millis(50);
const QUIET_WINDOW: Duration = Duration::from_millis(300);
/// From one of an agent's steps to its next: quicker than a model decides.
const CROWD_PACE: Duration = Duration::from_secs(2);
/// Gives one phone enough steps for a median, and warmer caches than the crowd has.
const LONE_PACE: Duration = Duration::from_millis(700);
const ANDROID_SPAN: Duration = Duration::from_secs(14);
const IPHONE_SPAN: Duration = Duration::from_secs(6);
/// Each encodes its own screen on this computer.
const IPHONES: usize = 9;

struct Measured {
    phones: usize,
    /// Sorted.
    steps: Vec<Duration>,
    cpu: Duration,
    resident_bytes: u64,
}

fn main() -> Result<()> {
    const WORKERS: usize = 2;
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    // The threads after the workers draw the phones' screens, which a real phone does on its own processor.
    let give_way = || {
        if THREADS.fetch_add(1, Ordering::Relaxed) >= WORKERS {
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(19);
        }
    };
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.worker_threads(WORKERS).on_thread_start(give_way).enable_all().build()?.block_on(print_figures())
}

async fn print_figures() -> Result<()> {
    let phones: usize = std::env::args().nth(1).map_or(Ok(50), |count| count.parse())?;
    ensure!(phones >= 2, "a crowd has at least two phones");
    let programs = Programs::find()?;

    let one = measure(&programs, Kind::Android, 1, ANDROID_SPAN).await?;
    let many = measure(&programs, Kind::Android, phones, ANDROID_SPAN).await?;
    let mut megabytes = json!({ Kind::Android.to_string(): megabytes_per_phone(&one, &many) });
    for kind in [Kind::Ios18, Kind::Ios27] {
        let one = measure(&programs, kind, 1, IPHONE_SPAN / 2).await?;
        let many = measure(&programs, kind, phones.min(IPHONES), IPHONE_SPAN).await?;
        megabytes[kind.to_string()] = megabytes_per_phone(&one, &many).into();
    }
    let figures = json!({
        "one_phone": one.figures()?,
        "crowd": many.figures()?,
        "own_time_ratio": rounded(many.own_ms(50)? / one.own_ms(50)?),
        "cpu_time_ratio": rounded(many.cpu_ms() / one.cpu_ms()),
        "megabytes_per_phone": megabytes,
    });
    println!("{figures:#}");
    Ok(())
}

async fn measure(programs: &Programs, kind: Kind, phones: usize, span: Duration) -> Result<Measured> {
    let rig = Rig::start(programs, &Setup { phones: vec![kind; phones], video: false, small_screens: false }).await?;
    let pace = if phones == 1 { LONE_PACE } else { CROWD_PACE };
    let turn = |number: usize| pace.mul_f64(number as f64 / phones as f64);
    let starts = rig.phones.iter().enumerate().map(|(number, phone)| Tapper::start(&rig, phone, turn(number)));
    let tappers = try_join_all(starts).await?;
    // For the pictures of those first taps.
    sleep(Duration::from_secs(1)).await;

    let (before, began) = (rig.usage().await?, Instant::now());
    let tapping =
        tappers.iter().enumerate().map(|(number, one)| one.tap_between(began + turn(number), began + span, pace));
    let mut steps = try_join_all(tapping).await?.concat();
    let busy = rig.usage().await?;
    sleep(Duration::from_millis(500)).await;
    let cpu = rig.usage().await?.cpu - before.cpu;
    steps.sort();
    Ok(Measured { phones, steps, cpu, resident_bytes: busy.resident_bytes })
}

struct Tapper {
    session: Session,
    button: Value,
}

impl Tapper {
    async fn start(rig: &Rig, phone: &Phone, delay: Duration) -> Result<Self> {
        sleep(delay).await;
        let session = rig.session(phone).await?;
        let screen = session.call("phone_connect", json!({ "task": "Count", "device": phone.id() })).await?;
        let line = screen.lines().find(|line| line.contains("Tapped 0 times"));
        let button = line.and_then(|line| line.split(['[', ']']).nth(1)?.parse::<u64>().ok());
        let button = button.with_context(|| format!("no counter in: {screen}"))?;
        let tapper = Self { session, button: json!({ "ref": button }) };
        tapper.tap().await?;
        Ok(tapper)
    }

    async fn tap(&self) -> Result<Duration> {
        let began = Instant::now();
        let reply = self.session.call("phone_tap", self.button.clone()).await?;
        ensure!(reply.starts_with("settled"), "a tap failed: {reply}");
        Ok(began.elapsed())
    }

    async fn tap_between(&self, mut due: Instant, end: Instant, pace: Duration) -> Result<Vec<Duration>> {
        let mut steps = Vec::new();
        while due.max(Instant::now()) < end {
            sleep_until(due).await;
            steps.push(self.tap().await?);
            due += pace;
        }
        Ok(steps)
    }
}

impl Measured {
    fn own_ms(&self, percentile: usize) -> Result<f64> {
        let step = self.steps.get(self.steps.len() * percentile / 100).context("no step was made")?;
        let own = step.checked_sub(FINGER_REST + Latency::MODELLED.apps.response + QUIET_WINDOW);
        Ok(own.context("a step was shorter than its waits, so those have changed")?.as_secs_f64() * 1000.0)
    }

    fn cpu_ms(&self) -> f64 {
        self.cpu.as_secs_f64() * 1000.0 / self.steps.len() as f64
    }

    fn figures(&self) -> Result<Value> {
        Ok(json!({
            "phones": self.phones,
            "steps": self.steps.len(),
            "own_ms": { "median": rounded(self.own_ms(50)?), "p95": rounded(self.own_ms(95)?) },
            "gateway_cpu_ms_per_step": rounded(self.cpu_ms()),
            "resident_megabytes": rounded(self.resident_bytes as f64 / 1e6),
        }))
    }
}

fn megabytes_per_phone(one: &Measured, many: &Measured) -> f64 {
    rounded((many.resident_bytes as f64 - one.resident_bytes as f64) / 1e6 / (many.phones - one.phones) as f64)
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
