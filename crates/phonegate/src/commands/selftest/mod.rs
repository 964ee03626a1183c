//! `phonegate selftest`.

mod phone;
mod report;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use phonegate_contract::capture::{Capture, Recorder};
use phonegate_contract::{Finding, Verdict};
use phonegate_driver::trail::Trail;
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use self::phone::Phone;
use crate::cli::Listing;
use crate::{home, station, terminal};

/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
pub struct Selftest {
    /// A phone's id or name, or practice-android or practice-iphone
    device: String,
    /// Also write the phone's answers to this new file, with screen text and identifiers replaced
    #[arg(long, value_name = "FILE")]
    capture: Option<PathBuf>,
    #[command(flatten)]
    listing: Listing,
}

pub async fn run(options: Selftest) -> Result<ExitCode> {
    let (home, interrupted, stop) = (home::find()?, terminal::interruption()?, CancellationToken::new());
    let stopping = stop.clone();
    tokio::spawn(async move {
        interrupted.await;
        stopping.cancel();
        terminal::remark("Putting the phone back…");
    });
    let file = options.capture.as_deref().map(CaptureFile::reserve).transpose()?;
    let Some(_lock) = station::lock(&home)? else {
        bail!("a running gateway holds the phones. End it with `phonegate stop --quit`, and run this again");
    };
    let trail = Trail::start().context("another selftest runs in this process")?;
    let Some(phone) = Phone::find(&home, &options.device, &trail, &stop).await? else {
        return Ok(INTERRUPTED.into());
    };
    let tested = test(&phone, &trail, &stop, &options).await;
    phone.close().await;
    let (findings, capture) = tested?;

    let passed = !stop.is_cancelled() && findings.iter().all(|finding| finding.verdict != Verdict::Failed);
    report::closing(&phone.info, &findings, passed, options.listing);
    if let Some((file, capture)) = file.zip(capture) {
        file.save(&capture)?;
    }
    Ok(if stop.is_cancelled() { INTERRUPTED } else { u8::from(!passed) }.into())
}

async fn test(
    phone: &Phone,
    trail: &Trail,
    stop: &CancellationToken,
    options: &Selftest,
) -> Result<(Vec<Finding>, Option<Capture>)> {
    let (info, device) = (&phone.info, phone.open().await?);
    let readers: Vec<_> = phonegate_android::capture::READERS.iter().chain(phonegate_ios::capture::READERS).collect();
    let mut recorder =
        options.capture.as_ref().map(|_| Recorder::new(&readers, &info.system, &info.connection, phone.is_practice()));
    let mut findings = Vec::new();
    report::opening(info, options.listing);
    device.set_agent_working(true).await;
    phonegate_contract::selftest(&*device, trail, stop.clone(), |finding, answers| {
        report::finding(&finding, options.listing);
        recorder.iter_mut().for_each(|recorder| recorder.add(&finding, &answers));
        findings.push(finding);
    })
    .await;
    device.set_agent_working(false).await;
    device.end_task().await;
    Ok((findings, recorder.map(Recorder::finish)))
}

/// Made before the run, so that a wrong path costs none. It gets its name only once it is whole.
struct CaptureFile<'a> {
    path: &'a Path,
    unfinished: NamedTempFile,
}

impl<'a> CaptureFile<'a> {
    fn reserve(path: &'a Path) -> Result<Self> {
        let name = path.display();
        ensure!(path.symlink_metadata().is_err(), "{name} is already there. Give --capture a new file");
        let unfinished = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))
            .with_context(|| format!("cannot write {name}. Give --capture a file in a folder that you can write to"))?;
        Ok(Self { path, unfinished })
    }

    fn save(mut self, capture: &Capture) -> Result<()> {
        let name = self.path.display();
        let blame = || format!("cannot write {name}");
        writeln!(self.unfinished, "{}", serde_json::to_string_pretty(capture)?).with_context(blame)?;
        self.unfinished.persist_noclobber(self.path).with_context(blame)?;
        terminal::remark(format_args!(
            "Saved {} answers in {name}. Read it before you share it.",
            capture.answers.len()
        ));
        Ok(())
    }
}
