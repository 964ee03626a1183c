//! Websites, which are blocked like their apps. A site goes by an id such as `site:example.com`.

use std::sync::LazyLock;

use phonegate_screen::{App, Element, Role, Screen, States};

use crate::apps::listing;
use crate::text::{clean, fold_identifier};
use crate::words::Class;
use crate::{Category, Policy};

const PREFIX: &str = "site:";
/// Words of the identifiers that Chromium, Firefox, Samsung Internet, Opera, DuckDuckGo and Safari give their address bars.
const BAR_WORDS: [&str; 8] =
    ["url", "location bar", "address bar", "addressbar", "omnibar", "omnibox", "origin view", "tab bar item title"];
const BANK_STARTS: [&str; 6] = ["bankof", "bank-", "banco", "banque", "banca", "onlinebank"];
const BANK_ENDS: [&str; 4] = ["bank", "banking", "banken", "creditunion"];
const BANK_WORDS: [&str; 3] = ["sparkasse", "volksbank", "raiffeisen"];
const NOT_BANKS: [&str; 8] =
    ["foodbank", "databank", "bloodbank", "powerbank", "questionbank", "testbank", "riverbank", "burbank"];
const MAX_HOST_BYTES: usize = 253;

static KNOWN: LazyLock<Vec<(&'static str, Category)>> = LazyLock::new(|| listing(include_str!("../data/sites.txt")));

pub fn is_site(app: &App) -> bool {
    app.id.starts_with(PREFIX)
}

/// The category of a site's id, and `None` for an app's.
pub(crate) fn category(id: &str) -> Option<Category> {
    let domain = id.strip_prefix(PREFIX)?;
    let name = domain.split('.').next().unwrap_or_default();
    let is_bank = domain.ends_with(".bank") && domain.matches('.').count() == 1
        || BANK_STARTS.iter().any(|start| name.starts_with(start))
        || BANK_ENDS.iter().any(|end| name.ends_with(end))
        || BANK_WORDS.iter().any(|word| name.contains(word));
    let guessed =
        if is_bank && !NOT_BANKS.iter().any(|word| name.ends_with(word)) { Category::Banking } else { Category::Other };
    Some(KNOWN.iter().find(|(known, _)| *known == domain).map_or(guessed, |&(_, category)| category))
}

/// The host of a link or of a bare address, as a browser would read it.
fn host(address: &str) -> Option<String> {
    let address = clean(address).replace(['\t', '\n', '\r'], "").replace('。', ".").to_lowercase();
    let address = address.trim();
    let rest = ["https:", "http:"].iter().find_map(|scheme| address.strip_prefix(scheme));
    let rest = rest.or_else(|| address.split_once("://").map(|(_, rest)| rest)).unwrap_or(address);
    let authority = rest.trim_start_matches(['/', '\\']).split(['/', '\\', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let host = percent_encoding::percent_decode_str(host).decode_utf8_lossy().to_lowercase();
    let host = host.trim_end_matches('.');
    let is_valid = host.len() <= MAX_HOST_BYTES
        && host.contains('.')
        && host.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-' | '_'));
    is_valid.then(|| host.to_owned())
}

impl Policy {
    /// The blocked site that an address is on: the shortest of its domains that is blocked.
    pub(crate) fn blocked_site(&self, address: &str) -> Option<App> {
        let host = host(address)?;
        let starts = host.rmatch_indices('.').skip(1).map(|(at, _)| at + 1).chain([0]);
        let mut sites = starts.map(|at| App::new(format!("{PREFIX}{}", &host[at..]), &host[at..]));
        // Lifting a site from the list lifts its subdomains.
        let site = sites.find(|site| self.blocked(site).is_some() || self.category(site) != Category::Other)?;
        self.blocked(&site).map(|_| site)
    }

    fn is_address_bar(&self, element: &Element, in_browser: bool) -> bool {
        let is_named = |id: &String| {
            let id = format!(" {} ", fold_identifier(id));
            let is_link_field = id == " url " && element.role == Role::Input && !in_browser;
            !is_link_field
                && BAR_WORDS.iter().any(|word| {
                    id.starts_with(&format!(" {word} "))
                        || (*word != "url" || id.contains(" toolbar ")) && id.contains(&format!(" {word} "))
                })
        };
        let is_in_page =
            element.states.contains(States::IN_LIST) && !element.id.eq_ignore_ascii_case("TabBarItemTitle");
        let is_labelled = || {
            element.label == "Address"
                || (element.role == Role::Input && self.words.in_text(&element.label).has(Class::Search))
        };
        !is_in_page
            && ([&element.id].into_iter().chain(&element.inner_ids).any(is_named) || (in_browser && is_labelled()))
    }

    /// The blocked site that a browser, a custom tab or an app's own web view shows, by its address bar.
    pub(crate) fn site_on(&self, screen: &Screen) -> Option<App> {
        let in_browser = [Some(&screen.app), screen.beneath.as_ref()]
            .into_iter()
            .flatten()
            .any(|app| self.category(app) == Category::Browser);
        let has_dot = |element: &&Element| element.label.contains('.') || element.value.contains('.');
        let bars = screen.elements.iter().filter(has_dot).filter(|element| self.is_address_bar(element, in_browser));
        // Safari adds words such as "secure and validated connection".
        let texts = bars.flat_map(|bar| bar.texts().chain([bar.value.as_str()]));
        texts.flat_map(|text| text.split([' ', ','])).take(64).find_map(|word| self.blocked_site(word))
    }
}
