//! The checks that touch nothing on the screen.

use std::time::Duration;

use phonegate_driver::Error;
use phonegate_media::Bitmap;
use phonegate_screen::{Screen, Size};

use crate::finding::{Miss, Outcome, require};
use crate::visit::Visit;

const FRAME_PATIENCE: Duration = Duration::from_secs(20);
/// The phone is asked which apps would open it, and none does.
const LINK: &str = "https://example.com/";

impl Visit<'_> {
    pub async fn wake(&mut self) -> Outcome {
        self.ask(self.device.wake()).await?;
        let vitals = self.ask(self.device.vitals()).await?;
        if vitals.locked {
            return Err(Error::Locked.into());
        }
        require(!vitals.asleep, "The screen stayed off. Turn it on by hand, and run this again")?;
        self.is_awake = true;
        Ok("The screen is on and unlocked".into())
    }

    pub async fn battery(&self) -> Outcome {
        let level = self.ask(self.device.vitals()).await?.battery;
        level.map(|percent| format!("{percent}%")).ok_or_else(|| Miss::unsupported("The phone tells of no battery"))
    }

    pub async fn apps(&mut self) -> Outcome {
        self.apps = self.ask(self.device.apps()).await?;
        let count = self.apps.len();
        require(self.settings_id().is_some(), format!("Settings is not among the {count} apps"))?;
        Ok(format!("{count} apps"))
    }

    pub async fn notifications(&self) -> Outcome {
        let held = self.ask(self.device.notifications()).await.map_err(Miss::of_optional)?;
        Ok(format!("{} held", held.len()))
    }

    pub async fn read(&mut self) -> Outcome {
        let screen = self.look().await?;
        self.found_in = Some(screen.app.id.clone());
        measure(&screen)
    }

    pub async fn screenshot(&self) -> Outcome {
        let screen = self.look_at_settings().await?;
        let picture = self.ask(self.device.screenshot()).await?;
        let size = Bitmap::size_of(&picture.bytes).map_err(|_| Miss::failed("The picture cannot be decoded"))?;
        require(size == screen.size, format!("The picture is {}, and the screen {}", sides(size), sides(screen.size)))?;
        Ok(format!("{}, {} kB", sides(size), picture.bytes.len() / 1000))
    }

    pub async fn video(&self) -> Outcome {
        self.look_at_settings().await?;
        let mut feed = self.ask(self.device.video()).await.map_err(Miss::of_optional)?;
        match self.ask(async { Ok(tokio::time::timeout(FRAME_PATIENCE, feed.next()).await) }).await? {
            Ok(Some(packet)) => Ok(format!("A first frame of {}", sides(packet.config.size))),
            Ok(None) => Err(Miss::failed("The video ended before its first frame")),
            Err(_) => Err(Miss::failed(format!("No frame came within {FRAME_PATIENCE:?}"))),
        }
    }

    pub async fn links(&self) -> Outcome {
        let apps = self.ask(self.device.link_apps(LINK)).await.map_err(Miss::of_optional)?;
        Ok(format!("Apps that would open a web link: {}", apps.len()))
    }

    pub async fn touches(&self) -> Outcome {
        self.ask(self.device.persons_touches()).await.map_err(Miss::of_optional)?;
        Ok("The watch for your own touches starts".into())
    }
}

/// Sums up a screen whose elements all lie on it.
pub(crate) fn measure(screen: &Screen) -> Outcome {
    require(!screen.size.rect().is_empty(), "The screen has no size")?;
    let outside = screen.elements.iter().filter(|element| !screen.size.rect().encloses(element.bounds)).count();
    require(outside == 0, format!("{outside} elements lie outside the screen of {}", sides(screen.size)))?;
    Ok(format!("{} elements on {}", screen.elements.len(), sides(screen.size)))
}

fn sides(size: Size) -> String {
    format!("{}x{}", size.width, size.height)
}
