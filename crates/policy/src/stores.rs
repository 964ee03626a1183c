//! A shop's shelves and pagers, which pay for nothing, and an app store's Download, which installs.

use phonegate_screen::Element;

use crate::Category;
use crate::apps::id_matches;
use crate::labels::Reading;
use crate::layout::{has_details, is_below, is_button, is_icon, is_in_top_bar, is_level_with, is_tall};
use crate::scene::{Line, Scene};
use crate::words::Class;

/// The stores whose ids do not say what they are.
const APP_STORES: [&str; 12] = [
    "com.android.vending",
    "com.tencent.android.qqdownloader",
    "com.xiaomi.market",
    "com.xiaomi.mipicks",
    "com.oppo.market",
    "com.heytap.market",
    "com.baidu.appsearch",
    "com.wandoujia.phoenix2",
    "com.sec.android.app.samsungapps",
    "com.amazon.venezia",
    "com.apkpure.aegon",
    "cm.aptoide.pt",
];
/// A tile with one of these may buy by itself.
const SELLS: &[Class] =
    &[Class::Perk, Class::Plan, Class::Tokens, Class::Period, Class::Hire, Class::Start, Class::Verb, Class::Charge];

impl<'a> Scene<'a> {
    /// A name and a price right under a picture of that name, beside another such.
    fn captions_goods(&self, control: &'a Element, reading: Reading) -> bool {
        let buttons = || self.screen.elements.iter().filter(|element| is_button(element));
        let is_caption = |caption: &'a Element| {
            let own = caption.bounds;
            let pictures_it = |picture: &Element| {
                is_tall(self.screen, picture.bounds)
                    && self.near(picture.bounds.left, own.left)
                    && self.near(picture.bounds.right, own.right)
                    && (0..own.height() / 2).contains(&own.top.saturating_sub(picture.bounds.bottom))
                    && picture.label.contains(char::is_alphabetic)
                    && caption.label.contains(&picture.label)
            };
            buttons().any(pictures_it) && self.reading(caption).has_amount
        };
        let is_beside =
            |other: &&Element| !other.bounds.overlaps(control.bounds) && is_level_with(other.bounds, control.bounds);
        reading.has_amount
            && !(reading.goes_ahead() || reading.classes.has_any(SELLS) || self.money().is_armed)
            && is_caption(control)
            && buttons().filter(is_beside).any(is_caption)
    }

    /// A small Next in line with Previous, over what they page through. A form has its own pair under the price.
    fn turns_the_page(&self, control: &Element, reading: Reading) -> bool {
        let (screen, own) = (self.screen, control.bounds);
        let turns_back = |line: &Line<'_>| {
            line.classes.has(Class::Pager) && !line.bounds.overlaps(own) && is_level_with(line.bounds, own)
        };
        let names_a_way_to_pay =
            |line: &Line<'_>| line.is_passive() && line.length <= 6 && line.classes.has(Class::Instrument);
        reading.classes.has(Class::Pager)
            && !reading.has_amount
            && is_icon(screen, own)
            && !(is_in_top_bar(screen, own) || is_below(screen, own, 70) || self.is_sheet())
            && self.lines().iter().any(turns_back)
            && self.money().last_price.is_some_and(|price| price.top >= own.bottom)
            && !self.lines().iter().any(names_a_way_to_pay)
    }

    /// Whether it only opens a product or shows the next one, on a page with nothing to settle.
    pub fn only_browses(&self, control: &'a Element, reading: Reading) -> bool {
        (self.turns_the_page(control, reading) || self.captions_goods(control, reading))
            && !(self.money().is_billed || self.screen.unread.partial || self.category == Category::Banking)
    }

    /// In an app store's top bar, Download only lists what has been fetched.
    pub fn downloads_an_app(&self, control: &Element, reading: Reading) -> bool {
        let id = &self.screen.app.id;
        let is_store = || {
            ["appstore", "appmarket"].iter().any(|name| id.to_ascii_lowercase().contains(name))
                || APP_STORES.iter().any(|store| id_matches(store, id))
        };
        reading.classes.has(Class::Download)
            && is_button(control)
            && !(has_details(control) || is_in_top_bar(self.screen, control.bounds))
            && is_store()
    }
}
