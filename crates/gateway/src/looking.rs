//! `phone_observe` and the listing of files, which only look.

use std::sync::Arc;

use jiff::Timestamp;
use phonegate_driver::{Error, FileEntry, Picture};
use phonegate_screen::{AgentSpace, ViewOptions, quoted};

use crate::blank::Expected;
use crate::camera::Sitting;
use crate::cover::Cover;
use crate::gateway::Shared;
use crate::ocr::Ocr;
use crate::request::Observe;
use crate::sight::Sight;
use crate::tasks::Task;
use crate::telling::part_of_line;
use crate::{Reply, Status};

const SCREENSHOT_QUALITY: u8 = 80;
const USE_ELEMENTS: &str = "Use the elements, which still work.";
const MAX_FILE_LINES: usize = 300;

impl Shared {
    pub async fn observe(self: &Arc<Self>, task: &Task, observe: &Observe) -> Result<Reply, Reply> {
        if !observe.wait.is_zero() {
            tokio::time::sleep(observe.wait).await;
        }
        let ocr = if observe.ocr { Ocr::Everywhere } else { Ocr::WhereNeeded };
        let sight = self.see_unlocked(task, ocr).await?;
        let mut reply = match observe.reference {
            None => Reply::bare(Status::Settled).showing(&sight),
            Some(reference) => {
                sight.element(reference).map_err(|missing| missing.showing(&sight))?;
                let view = sight.view(ViewOptions { positions: true, whole_labels: true });
                let line = view.lines.iter().filter(|line| line.reference == reference).map(ToString::to_string);
                // Notes on a picture may follow.
                let reply = Reply::bare(Status::Settled);
                let room = reply.room() - 1000;
                reply.screen(part_of_line(&line.collect::<String>(), observe.skipped, room))
            }
        };
        if observe.ocr {
            reply = reply.notes(sight.ocr_failure.iter().map(|why| format!("no OCR: {why}")));
        }
        if observe.screenshot || observe.save.is_some() {
            // The text is still good without the picture.
            match self.take_screenshot(task, &sight, observe).await {
                Ok((image, notes)) => {
                    reply = reply.notes(notes);
                    reply.image = image;
                }
                Err(refusal) => {
                    let why = refusal.messages().join(" ");
                    // A refusal of the gateway's own has its advice.
                    let is_the_phones = !matches!(refusal.status, Status::BlockedByPolicy | Status::Stale);
                    let why =
                        if is_the_phones { format!("{}. {USE_ELEMENTS}", why.trim_end_matches('.')) } else { why };
                    reply = reply.note(format!("no picture: {why}"));
                }
            }
        }
        Ok(reply)
    }

    /// The agent's picture, and lines on what it lacks and on where the full-size one was saved.
    async fn take_screenshot(
        self: &Arc<Self>,
        task: &Task,
        sight: &Arc<Sight>,
        observe: &Observe,
    ) -> Result<(Option<Picture>, Vec<String>), Reply> {
        let negative = self.shoot(task, sight, Sitting::Agent).await?;
        let secure = task.phone.device().await?.secure_areas().await.ok();
        let size = observe.screenshot.then(|| AgentSpace::new(sight.raw.size).size());
        let (home, name, sight) = (self.home.clone(), observe.save.clone(), sight.clone());
        let print = move |bitmap: phonegate_media::Bitmap, cover: &Cover| {
            let expected = Expected::new(&sight.shown.screen, &cover.areas(), secure);
            let image = size.map(|size| bitmap.scaled(size)?.to_jpeg(SCREENSHOT_QUALITY)).transpose()?;
            let mut notes =
                Vec::from_iter(expected.explain(&bitmap).map(|why| format!("picture: {why}. {USE_ELEMENTS}")));
            notes.extend(cover.notes());
            let Some(name) = name else { return Ok((image, notes)) };
            let saved = match home.export(name.trim_end_matches(".png"), "png", &bitmap.to_png()?.bytes) {
                Ok(path) => format!("saved: {}", path.display()),
                Err(error) => format!("not saved: {error}"),
            };
            notes.push(saved);
            Ok((image, notes))
        };
        self.develop(task, negative, &tokio::runtime::Handle::current(), print).await
    }

    pub async fn list_files(&self, task: &Task) -> Result<Reply, Reply> {
        let device = task.phone.device().await?;
        if !task.is_in_background() && device.vitals().await?.locked {
            return Err(Error::Locked.into());
        }
        let on_phone = device.files().await?;
        let home = self.home.clone();
        let here = tokio::task::spawn_blocking(move || home.list_shared_files())
            .await
            .map_err(std::io::Error::other)
            .flatten();
        let folder = self.home.shared_files();
        let here = here.map_err(|error| Reply::new(Status::Internal, format!("{}: {error}", folder.display())))?;
        let reply = Reply::new(Status::Settled, "phone:").notes(file_lines(&on_phone));
        Ok(reply.note(format!("computer: {}", folder.display())).notes(file_lines(&here)))
    }
}

fn file_lines(files: &[FileEntry]) -> impl Iterator<Item = String> {
    let lines = files.iter().take(MAX_FILE_LINES).map(|file| match (file.bytes, Timestamp::try_from(file.modified)) {
        (None, _) => quoted(&format!("{}/", file.path)),
        (Some(bytes), time) => {
            format!("{} {bytes} bytes {}", quoted(&file.path), time.unwrap_or_default().strftime("%FT%RZ"))
        }
    });
    lines.chain((files.len() > MAX_FILE_LINES).then(|| format!("{} more", files.len() - MAX_FILE_LINES)))
}
