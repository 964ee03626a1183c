use phonegate_policy::{Block, Cause, Context, Grant, Key, Kind, Policy, Step, Verdict};
use phonegate_screen::{App, Element, Role, Screen};

use crate::screens::Outcome::{Allow, Ask, Deny};
use crate::screens::*;

fn chrome() -> App {
    App::new("com.android.chrome", "Chrome")
}

fn page(app: App, bar: Element) -> Screen {
    screen(app, [bar, text("Balance $9,120"), button("Statements"), button("Transfer")])
}

fn bar(id: &str, address: &str) -> Element {
    Element { role: Role::Input, id: id.into(), value: address.into(), ..button("") }
}

fn is_hidden(policy: &Policy, page: &Screen) -> bool {
    let redacted = policy.redact(&full(), page);
    redacted.screen.elements.is_empty() && !redacted.may_capture
}

#[test]
fn a_banks_site_is_hidden_in_any_browser_and_can_be_left() {
    let safari = App::new("com.apple.mobilesafari", "Safari");
    for page in [
        page(chrome(), bar("url_bar", "secure.chase.com/web/auth")),
        page(chrome(), Element { id: "url_bar".into(), ..text("online.firstbank.example") }),
        page(App::new("org.mozilla.firefox", ""), bar("mozac_browser_toolbar_url_view", "https://www.paypal.com/")),
        page(App::new("com.sec.android.app.sbrowser", ""), bar("location_bar_edit_text", "\u{200e}banking.dkb.de")),
        page(safari, bar("TabBarItemTitle", "\u{200e}vault.bitwarden.com, secure and validated connection")),
        page(shop(), Element { id: "URL".into(), value: "wise.com".into(), ..button("Address") }),
    ] {
        assert!(is_hidden(&Policy::default(), &page), "{:?}", page.elements[0]);
        assert!(matches!(by_default(&page, tap(2)), Deny(Cause::Blocked { .. })));
        assert_eq!(by_default(&page, Step::Key(Key::Back)), Allow);
    }
}

#[test]
fn other_sites_and_mere_mentions_are_not_hidden() {
    for address in ["example.com/chase.com", "purchase.com", "cityfoodbank.org", "data.worldbank.org", "best bank"] {
        assert!(!is_hidden(&Policy::default(), &page(chrome(), bar("url_bar", address))), "{address}");
    }
    assert!(!is_hidden(&Policy::default(), &page(chrome(), button("chase.com"))));
    let changed = policy("", "[blocked]\nadd = ['site:diary.example']\nremove = ['site:chase.com']");
    let hides = |address| is_hidden(&changed, &page(chrome(), bar("url_bar", address)));
    assert_eq!((hides("my.diary.example"), hides("secure.chase.com")), (true, false));
}

#[test]
fn a_banks_site_opens_for_one_task_and_a_vault_never() {
    let (policy, browser, elsewhere) = (Policy::default(), chrome(), screen(shop(), []));
    let link = |url| Step::OpenLink { url, app: Some(&browser) };
    for url in ["https://secure.chase.com/a", "HTTPS://example.com@CHASE.com.:443", "https:\\\\ch%61se.com"] {
        let Verdict::Ask(ask) = policy.judge(&full(), &elsewhere, &link(url)) else { panic!("did not ask: {url}") };
        assert_eq!((ask.kind, ask.app.id.as_str()), (Kind::OpenBanking, "site:chase.com"));
    }
    let vault = by_default(&elsewhere, link("https://my.1password.com"));
    assert!(matches!(vault, Deny(Cause::Blocked { block: Block::Passwords, .. })));

    let (opened, grants) = (["site:chase.com".to_owned()], [Grant { app: browser.id.clone(), kind: Kind::Payment }]);
    let context = Context { opened: &opened, grants: &grants, ..full() };
    let inside = page(chrome(), bar("url_bar", "secure.chase.com"));
    let shown = policy.redact(&context, &inside);
    assert!(!shown.screen.elements.is_empty() && !shown.may_capture && !shown.may_keep_text);
    assert_eq!(
        outcome(&policy, &context, &inside, tap(3)),
        Ask(Kind::Payment),
        "the browser's grant does not reach it"
    );
    assert!(policy.redact(&context, &page(chrome(), bar("url_bar", "wise.com"))).hidden.is_some());
}
