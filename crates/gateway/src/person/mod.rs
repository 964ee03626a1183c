//! The person's side of the gateway. No agent's call reaches any of it.

mod answers;
mod checkup;
mod choices;
mod control;
mod mirror;
mod overview;
mod reach;
mod unlock;

use std::sync::Arc;

use phonegate_screen::{Point, Rect, Size};
use serde::Serialize;

pub use crate::cards::{Answer, Card, Subject};
pub use crate::phones::Control;
use crate::phones::Phone;
pub use checkup::{Checkup, Guide, GuideStep};
pub use choices::{AgentView, Edit, SettingsView};
pub use mirror::{ElementView, Frame, Mirror};
pub use overview::{Overview, PhoneView, TaskView};

/// Why something that the person asked for was not done. It says what to do.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The phone or card is not there, or not any more.
    #[error("{0}")]
    Gone(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Failed(String),
}

impl From<phonegate_driver::Error> for Refusal {
    fn from(error: phonegate_driver::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// In fractions of the upright screen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

fn fraction(pixels: i32, of: u32) -> f64 {
    f64::from(pixels) / f64::from(of.max(1))
}

impl Area {
    pub(crate) fn of(bounds: Rect, screen: Size) -> Self {
        Self {
            x: fraction(bounds.left, screen.width),
            y: fraction(bounds.top, screen.height),
            width: fraction(bounds.width(), screen.width),
            height: fraction(bounds.height(), screen.height),
        }
    }
}

/// An agent's finger, as it goes down.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Touch {
    pub device: String,
    /// `[x, y]` in fractions of the upright screen: one point for a tap, more for a swipe or drag.
    pub path: Vec<[f64; 2]>,
}

impl Touch {
    pub(crate) fn along(device: &str, path: &[Point], screen: Size) -> Option<Self> {
        let path: Vec<_> =
            path.iter().map(|point| [fraction(point.x, screen.width), fraction(point.y, screen.height)]).collect();
        (!path.is_empty()).then(|| Self { device: device.into(), path })
    }
}

impl crate::Gateway {
    fn phone(&self, device: &str) -> Result<Arc<Phone>, Refusal> {
        let policy = self.0.settings.latest();
        let phone = self.0.phones.get(device).filter(|phone| !phone.choices(policy.as_deref()).removed);
        phone.ok_or_else(|| Refusal::Gone("No phone has that id. `phonegate devices` lists them.".into()))
    }
}
