//! The checks that send input: to the home screen, through Settings, and back to where the phone was.

use std::time::Duration;

use phonegate_driver::{Action, Error, Key, Typing};
use phonegate_screen::{Point, Screen};
use tokio_util::sync::CancellationToken;

use crate::finding::{Miss, Outcome, require};
use crate::queries::measure;
use crate::settings_page::{self as page, Shift};
use crate::visit::Visit;

/// What is typed, whether it is appended, and what the field then reads.
const TYPINGS: [(&str, bool, &str); 3] =
    [("it's $5", false, "it's $5"), (" & up", true, "it's $5 & up"), ("a", false, "a")];
const IOS_HOME: &str = "com.apple.springboard";
const MOST_SWIPES_TO_THE_TOP: usize = 6;
/// One for the keyboard, and one for the search page.
const MOST_BACKS: usize = 2;

impl Visit<'_> {
    pub async fn home(&mut self) -> Outcome {
        if self.found_in.is_none() {
            return Err(Miss::skipped("The screen was not read"));
        }
        self.left_that_app = true;
        self.is_going_home = true;
        let screen = self.go_home().await?;
        self.is_going_home = false;
        require(!self.is_settings(&screen), "Settings stayed in front")?;
        self.home = Some(screen.app.id.clone());
        measure(&screen)
    }

    /// An older iPhone without its helper has no keys, but launches its home screen like an app.
    async fn go_home(&self) -> Outcome<Screen> {
        match self.act(Action::Key(Key::Home)).await {
            Err(Error::Unsupported(_)) if self.settings_id().is_some_and(|id| id.starts_with("com.apple.")) => {
                self.step(Action::Launch { app_id: IOS_HOME.into() }).await
            }
            Err(error) => Err(Miss::of_optional(error)),
            Ok(()) => Ok(self.settled().await?),
        }
    }

    pub async fn unknown_app(&self) -> Outcome {
        match self.send(Action::Launch { app_id: "no.such.app".into() }, CancellationToken::new()).await {
            Err(Error::NotFound(_)) => Ok("An app that is not there is refused".into()),
            Err(error) => Err(error.into()),
            Ok(_) => Err(Miss::failed("An app that is not there was said to open")),
        }
    }

    pub async fn launch(&mut self) -> Outcome {
        let settings = self.settings_id().filter(|_| self.found_in.is_some());
        let settings = settings.ok_or_else(|| Miss::skipped("It needs the list of apps and a read of the screen"))?;
        self.left_that_app = true;
        let screen = self.step(Action::Launch { app_id: settings.into() }).await?;
        self.is_going_home = false;
        require(self.is_settings(&screen), "Another app than Settings is in front")?;
        require(!screen.elements.is_empty(), "Settings was read as empty")?;
        measure(&screen)
    }

    pub async fn cancel(&self) -> Outcome {
        self.look_at_settings().await?;
        let stopped = CancellationToken::new();
        stopped.cancel();
        match self.send(Action::Key(Key::Home), stopped).await {
            Err(Error::Cancelled) => {}
            Err(error) => return Err(Miss::of_optional(error)),
            Ok(_) => return Err(Miss::failed("A cancelled key was sent")),
        }
        require(self.is_settings(&self.look().await?), "A cancelled key reached the phone")?;
        Ok("A cancelled key is not sent".into())
    }

    pub async fn scroll(&self) -> Outcome {
        let (mut before, mut after) = self.swipe(Shift::Up).await?;
        if page::shift(&before, &after) == Shift::None {
            // The list may have been at its end.
            self.swipe(Shift::Down).await?;
            (before, after) = self.swipe(Shift::Up).await?;
        }
        match page::shift(&before, &after) {
            Shift::Up => {}
            Shift::Down => return Err(Miss::failed("The list moved against the finger")),
            Shift::None if page::fits(&after) => return Err(Miss::skipped("This page of Settings is too short")),
            Shift::None => return Err(Miss::failed("The list did not move")),
        }
        for swipes in 0..MOST_SWIPES_TO_THE_TOP {
            let (before, after) = self.swipe(Shift::Down).await?;
            if page::shift(&before, &after) == Shift::None {
                require(swipes > 0, "The list moved up, but not down again")?;
                break;
            }
        }
        Ok("The list follows the finger both ways".into())
    }

    /// Gives the screen before and after.
    async fn swipe(&self, way: Shift) -> Outcome<(Screen, Screen)> {
        let before = self.look_at_settings().await?;
        if !page::is_safe_to_swipe(&before) {
            return Err(Miss::skipped("A swipe could change something here. Leave Settings on its first page"));
        }
        let middle = before.size.rect().center();
        let (low, high) = (Point::new(middle.x, middle.y / 2 * 3), Point::new(middle.x, middle.y / 3 * 2));
        let (from, to) = if way == Shift::Up { (low, high) } else { (high, low) };
        let after = self.step(Action::Swipe { from, to, duration: Duration::from_millis(300) }).await?;
        Ok((before, after))
    }

    pub async fn tap(&mut self) -> Outcome {
        let before = self.look_at_settings().await?;
        let unknown = || Miss::skipped("No empty search was recognised in Settings, and nothing else is tapped");
        let at = page::search(&before).ok_or_else(unknown)?.bounds.center();
        self.before_search = Some(before);
        let after = self.step(Action::Tap { at, long_press: false }).await?;
        self.search_is_open = self.is_settings(&after) && page::open_field(&after).is_some();
        require(self.search_is_open, "No field opened after the tap on Settings' search")?;
        Ok("Settings' search opened".into())
    }

    pub async fn type_text(&mut self) -> Outcome {
        let closed = || Miss::skipped("Settings' empty search field is not open");
        let mut holds = "";
        for (text, append, reads) in TYPINGS {
            let screen = self.look_at_settings().await?;
            let field = page::open_field(&screen).filter(|_| self.search_is_open);
            field.filter(|field| page::text_in(field) == holds).ok_or_else(closed)?;
            self.has_typed = true;
            let after = self.step(typing(&screen, text, append)).await?;
            // As on an iPhone, while results show.
            let gone = || Miss::skipped("The field left the screen's tree, so what was typed cannot be read back");
            let field = page::open_field(&after).ok_or_else(gone)?;
            let length = field.value.chars().count();
            require(field.value == reads, format!("The field holds {length} characters that are not {reads:?}"))?;
            holds = reads;
        }
        Ok("Text is typed, appended and replaced".into())
    }

    /// It runs to its end after an interruption too.
    pub async fn restore(&mut self) -> Outcome {
        self.stop = CancellationToken::new();
        if !self.left_that_app {
            return Ok("Nothing was touched".into());
        }
        let closed = match self.settled().await {
            Err(error @ (Error::Locked | Error::Offline(_))) => return Err(error.into()),
            // A page that cannot be read is left all the same.
            Err(error) => Err(error.into()),
            Ok(screen) if self.is_settings(&screen) => self.close_search(screen).await,
            Ok(screen) if self.found_in.as_ref() == Some(&screen.app.id) && self.before_search.is_none() => {
                return Ok("The app that was in front still is".into());
            }
            Ok(screen) if self.is_going_home || self.home.as_ref() == Some(&screen.app.id) => Ok(()),
            Ok(_) => return Err(Miss::skipped("Another app has come to the front, and is left there")),
        };
        let homed = self.return_home().await;
        // Also where keys fail, since a launch needs none.
        let Some(app_id) = self.found_in.clone().filter(|id| self.has_app(id) && homed.as_ref().ok() != Some(id))
        else {
            return closed.and(homed).map(|_| "Back on the home screen".into());
        };
        // The driver's own message would name the app.
        let front = self.step(Action::Launch { app_id: app_id.clone() }).await;
        require(front.is_ok_and(|screen| screen.app.id == app_id), "The app that was in front did not come back")?;
        closed.and(homed).map(|_| "Back in the app that was in front".into())
    }

    /// Gives the home screen's app.
    async fn return_home(&self) -> Outcome {
        let home = self.go_home().await?.app.id;
        require(self.home.as_ref().is_none_or(|known| *known == home), "Home did not lead to the home screen")?;
        Ok(home)
    }

    async fn close_search(&self, mut screen: Screen) -> Outcome<()> {
        let Some(before) = &self.before_search else { return Ok(()) };
        // A field that has left the tree still takes keys.
        let may_hold_ours = |screen: &Screen| {
            let field = page::open_field(screen);
            self.has_typed && field.map_or(screen.keyboard, |field| !page::text_in(field).is_empty())
        };
        if may_hold_ours(&screen) {
            screen = self.step(typing(&screen, "", false)).await?;
        }
        let is_emptied = !may_hold_ours(&screen);
        for _ in 0..MOST_BACKS {
            let is_open = screen.keyboard || (&screen.app.id, &screen.page) != (&before.app.id, &before.page);
            if is_open && self.is_settings(&screen) {
                screen = self.step(Action::Key(Key::Back)).await?;
            }
        }
        require(is_emptied || page::search(&screen).is_some(), "Settings' search may still hold what was typed")
    }
}

/// Never submitted, so that Settings keeps no record of the search.
fn typing(screen: &Screen, text: &str, append: bool) -> Action {
    Action::Type(Typing { text: text.into(), field: screen.focused_input().cloned(), append, submit: false })
}
