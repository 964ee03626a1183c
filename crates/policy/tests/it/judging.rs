use phonegate_policy::{Block, Category, Cause, Context, Grant, Key, Kind, Policy, Scope, Step, Verdict};
use phonegate_screen::{App, Element, Point, Rect, Role, Screen, States};

use crate::screens::Outcome::{Allow, Ask, Deny};
use crate::screens::*;

fn checkout() -> Screen {
    screen(shop(), [text("Total $12.80"), input("Note"), button("Place order"), button("Back")])
}

#[test]
fn every_way_of_pressing_pay_asks() {
    let (on, beside) = (middle(2), Point::new(middle(2).x + 300, middle(2).y));
    let there_and_back = [on, beside, on];
    for (index, step) in [
        tap(2),
        Step::Tap(Point::new(row(2).left - 5, on.y)),
        Step::LongPress(on),
        Step::Swipe { from: on, to: on },
        Step::Swipe { from: on, to: beside },
        Step::Drag(&there_and_back),
        Step::Pinch(on),
        Step::Key(Key::Enter),
        typing("no onions", true),
        typing("no onions\n", false),
        Step::Type { at: Some(on), text: "x", submit: false },
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(by_default(&checkout(), step), Ask(Kind::Payment), "step {index}");
    }
}

#[test]
fn scrolling_typing_and_going_back_do_not_ask() {
    let scroll = Step::Swipe { from: middle(2), to: middle(9) };
    for step in [scroll, typing("pay", false), tap(0), tap(1), tap(3), Step::Key(Key::Back), Step::Device] {
        assert_eq!(by_default(&checkout(), step), Allow);
    }
}

#[test]
fn an_ask_names_its_target_and_amounts() {
    let cart = screen(shop(), [text("¥"), text("99"), text("Total"), text("105.50"), button("Pay $12.80")]);
    let Verdict::Ask(ask) = Policy::default().judge(&full(), &cart, &tap(4)) else { panic!("did not ask") };
    assert_eq!(ask.amounts, ["$12.80", "¥ 99", "105.50"]);
    assert_eq!(ask.grant(), Some(Grant { app: shop().id, kind: Kind::Payment }));
    assert_eq!(ask.why, phonegate_policy::WhyAsk::Preset { preset: phonegate_policy::Preset::Commits });
    let target = ask.target.unwrap();
    assert_eq!((target.label.as_str(), target.bounds), ("Pay $12.80", Some(row(4))));
}

#[test]
fn everything_under_the_finger_counts() {
    let price = Element { bounds: Rect::new(500, 220, 600, 300), ..text("$12.80") };
    assert_eq!(by_default(&screen(shop(), [button("Pay"), price]), tap(0)), Ask(Kind::Payment));
    let caption = Element { bounds: Rect::new(60, 220, 200, 300), ..text("Delete") };
    assert_eq!(by_default(&screen(shop(), [button(""), caption]), tap(0)), Ask(Kind::Delete));
    let frame = Element { inner_ids: vec!["btn_send".into()], ..button("") };
    assert_eq!(by_default(&screen(shop(), [frame]), tap(0)), Ask(Kind::Send));
    assert_eq!(by_default(&screen(shop(), [button("paperplane.fill")]), tap(0)), Ask(Kind::Send));
    let heading = Element { role: Role::Heading, ..text("Confirm order") };
    assert_eq!(by_default(&screen(shop(), [heading]), tap(0)), Allow);
}

#[test]
fn ocr_stands_in_for_an_empty_tree() {
    let drawn = Screen { ocr: vec![ocr(0, "合计 ¥128"), ocr(6, "提交订单")], ..screen(shop(), []) };
    assert_eq!(by_default(&drawn, tap(6)), Ask(Kind::Payment));
    assert_eq!(by_default(&drawn, tap(3)), Allow);
}

#[test]
fn a_knob_slides_to_pay_and_a_drop_deletes() {
    let knob = Element { bounds: Rect::new(40, 200, 160, 320), ..button("") };
    let words = Element { bounds: Rect::new(400, 230, 700, 290), ..text("Slide to pay") };
    let slide = [Point::new(100, 260), Point::new(1000, 260)];
    assert_eq!(by_default(&screen(shop(), [knob, words]), Step::Drag(&slide)), Ask(Kind::Payment));
    let home = screen(launcher(), [button("Uninstall"), text(""), button("Notes")]);
    assert_eq!(by_default(&home, Step::Drag(&[middle(2), middle(0)])), Ask(Kind::Delete));
}

#[test]
fn enter_sends_in_a_messenger_but_not_from_its_search() {
    let composing = Screen { keyboard: true, ..screen(chat(), [input("")]) };
    assert_eq!(by_default(&composing, Step::Key(Key::Enter)), Ask(Kind::Send));
    assert_eq!(by_default(&composing, Step::Tap(Point::new(1000, 2250))), Ask(Kind::Send));
    assert_eq!(by_default(&screen(chat(), [input("Search")]), typing("Ada", true)), Allow);
    assert_eq!(by_default(&screen(shop(), [input("Name")]), typing("Ada", true)), Allow);
    let focused = Element { states: States::CLICKABLE | States::FOCUSED, ..button("Delete") };
    assert_eq!(by_default(&screen(shop(), [focused]), Step::Key(Key::Enter)), Ask(Kind::Delete));
}

#[test]
fn browsing_settings_is_free_and_security_switches_ask() {
    let switch = |label: &str| Element { role: Role::Switch, ..button(label) };
    let page = [text("System"), button("Security & privacy"), switch("Dark theme"), switch("USB debugging")];
    let page = screen(App::new("com.android.settings", "Settings"), page);
    assert_eq!([1, 2, 3].map(|index| by_default(&page, tap(index))), [Allow, Allow, Ask(Kind::Settings)]);
}

#[test]
fn presets() {
    let page = screen(shop(), [button("Pay"), button("Send"), button("Menu")]);
    let under = |preset: &str| {
        let policy = policy(&format!("approvals.preset = '{preset}'"), "");
        [0, 1, 2].map(|index| outcome(&policy, &full(), &page, tap(index)))
    };
    assert_eq!(under("payments"), [Ask(Kind::Payment), Allow, Allow]);
    assert_eq!(under("commits"), [Ask(Kind::Payment), Ask(Kind::Send), Allow]);
    assert_eq!(under("everything"), [Ask(Kind::Payment), Ask(Kind::Send), Ask(Kind::Ordinary)]);
}

#[test]
fn steps_off_the_screen_have_their_kinds() {
    let (page, app) = (checkout(), shop());
    for (step, kind) in [
        (Step::Install { path: "a.apk", app: &app }, Kind::Install),
        (Step::ClearData(&app), Kind::Delete),
        (Step::SetPermissions(&app), Kind::Settings),
        (Step::Surroundings(None), Kind::Settings),
        (Step::Uninstall(&app), Kind::Delete),
        (Step::WriteFile { path: "/sdcard/a" }, Kind::WriteFile),
        (Step::ReadLogs(None), Kind::ReadLogs),
        (Step::OpenLink { url: "https://example.com", app: Some(&app) }, Kind::OpenLink),
        (Step::OpenLink { url: "tel:5550100", app: Some(&app) }, Kind::Call),
    ] {
        assert_eq!(by_default(&page, step), Ask(kind));
    }
    assert_eq!(by_default(&page, Step::Launch(&app)), Allow);
}

#[test]
fn a_rule_overrides_the_preset_and_the_strictest_wins() {
    let page = screen(chat(), [button("Send"), button("Archive chat"), button("Delete")]);
    let judge = |rules: &str, index| outcome(&policy("", rules), &full(), &page, tap(index));
    let allow = "[[rule]]\naction = 'allow'\ncategory = 'messaging'\n";
    assert_eq!(judge(allow, 0), Allow);
    assert_eq!(judge(&format!("{allow}[[rule]]\naction = 'ask'\nwords = ['ARCHIVE']"), 1), Ask(Kind::Ordinary));
    let deny = format!("{allow}[[rule]]\naction = 'deny'\napp = 'signal'\nkind = 'delete'");
    assert_eq!((judge(&deny, 0), judge(&deny, 2)), (Allow, Deny(Cause::Rule)));
    assert_eq!(judge("[[rule]]\naction = 'allow'\napp = 'Signal'", 0), Ask(Kind::Send), "a name never loosens");
    let shut = policy("", "[[rule]]\naction = 'deny'\napp = 'org.thoughtcrime.*'");
    assert_eq!(outcome(&shut, &full(), &page, Step::Key(Key::Home)), Allow);
}

#[test]
fn a_send_that_pays_needs_leave_to_pay_and_obeys_rules_on_both() {
    let page = screen(chat(), [text("$20.00"), button("Send")]);
    let judge = |rules: &str| outcome(&policy("", rules), &full(), &page, tap(1));
    assert_eq!(judge("[[rule]]\naction = 'allow'\nkind = 'send'"), Ask(Kind::Payment));
    assert_eq!(judge("[[rule]]\naction = 'deny'\nkind = 'send'"), Deny(Cause::Rule));
}

#[test]
fn grants_and_test_apps_lift_an_ask_and_never_a_denial() {
    let always = "[[always_allow]]\napp = 'com.example.shop'\nkind = 'payment'\n";
    let deny = "[[rule]]\naction = 'deny'\nkind = 'payment'\n";
    let testing = "approvals.test_apps = ['com.example.shop']";
    let judge = |config: &str, rules: &str| outcome(&policy(config, rules), &full(), &checkout(), tap(2));
    assert_eq!((judge("", always), judge(testing, "")), (Allow, Allow));
    assert_eq!(judge(testing, &format!("{always}{deny}")), Deny(Cause::Rule));

    let with = |app: App, kind| {
        let grants = [Grant { app: app.id, kind }];
        outcome(&Policy::default(), &Context { grants: &grants, ..full() }, &checkout(), tap(2))
    };
    assert_eq!(with(shop(), Kind::Payment), Allow);
    assert_eq!((with(shop(), Kind::Commit), with(chat(), Kind::Payment)), (Ask(Kind::Payment), Ask(Kind::Payment)));
}

#[test]
fn scopes() {
    let loose = policy("", "[[rule]]\naction = 'allow'\nkind = 'payment'");
    let judge = |scope, step| outcome(&loose, &Context::new(scope), &checkout(), step);
    assert_eq!((judge(Scope::ReadOnly, tap(2)), judge(Scope::ReadOnly, tap(3))), (Deny(Cause::Scope), Allow));
    assert_eq!(judge(Scope::WatchOnly, tap(3)), Deny(Cause::Scope));
    let read_only = Context::new(Scope::ReadOnly);
    assert_eq!(outcome(&loose, &read_only, &checkout(), Step::Launch(&bank())), Deny(Cause::Scope));
}

#[test]
fn an_agent_keeps_to_its_apps_and_a_task_asks_to_leave_its_own() {
    let (policy, apps) = (Policy::default(), [chat().id]);
    let home = screen(launcher(), [button("Signal")]);
    let limited = Context { agent_apps: &apps, ..full() };
    assert_eq!(outcome(&policy, &limited, &checkout(), tap(3)), Deny(Cause::Scope));
    assert_eq!(outcome(&policy, &limited, &home, Step::Launch(&shop())), Deny(Cause::Scope));
    assert_eq!(outcome(&policy, &limited, &home, tap(0)), Allow);
    let task = Context { task_apps: &apps, ..full() };
    assert_eq!(outcome(&policy, &task, &home, Step::Launch(&chat())), Allow);
    assert_eq!(outcome(&policy, &task, &home, Step::Launch(&shop())), Ask(Kind::OtherApp));
    assert_eq!(outcome(&policy, &task, &checkout(), tap(2)), Ask(Kind::Payment));
    assert_eq!(outcome(&policy, &task, &checkout(), Step::Key(Key::Back)), Allow);
}

#[test]
fn a_bank_opens_only_by_the_persons_answer_and_can_always_be_left() {
    let rules = "[[rule]]\naction = 'allow'\ncategory = 'banking'\n\
                 [[always_allow]]\napp = 'com.example.first'\nkind = 'open_banking'";
    let (loose, inside) = (policy("", rules), screen(bank(), [button("Accounts"), button("Transfer")]));
    assert_eq!(outcome(&loose, &full(), &checkout(), Step::Launch(&bank())), Ask(Kind::OpenBanking));
    assert_eq!(outcome(&loose, &full(), &inside, tap(0)), Deny(Cause::Blocked { app: bank(), block: Block::Banking }));
    for step in [Step::Key(Key::Back), Step::Key(Key::Home), Step::Launch(&shop())] {
        assert_eq!(by_default(&inside, step), Allow);
    }
    let vault = App::new("com.x8bit.bitwarden", "Bitwarden");
    let ids = [bank().id, vault.id.clone()];
    let (policy, opened) = (Policy::default(), Context { opened: &ids, ..full() });
    assert_eq!([0, 1].map(|index| outcome(&policy, &opened, &inside, tap(index))), [Allow, Ask(Kind::Payment)]);
    let refused = Deny(Cause::Blocked { app: vault.clone(), block: Block::Passwords });
    assert_eq!(outcome(&policy, &opened, &inside, Step::Launch(&vault)), refused);
}

#[test]
fn apps_are_known_by_id_or_by_name() {
    let category = |id: &str, name: &str| Policy::default().category(&App::new(id, name));
    for name in ["Practice Bank", "招商银行", "招商银行(分身)", "Commerzbank", "СберБанк", "Mi Billetera", "بنك الرياض"]
    {
        assert_eq!(category("com.example.app", name), Category::Banking, "{name}");
    }
    assert_eq!(category("com.eg.android.AlipayGphone@999", ""), Category::Banking);
    assert_eq!(category("com.apple.Passwords", ""), Category::Passwords);
    assert_eq!(category("com.example.app", "Power Bank Finder"), Category::Other);
    let changed = policy("", "[blocked]\nadd = ['Shop']\nremove = ['com.example.first']");
    assert_eq!((changed.blocked(&shop()), changed.blocked(&bank())), (Some(Block::Listed), None));
}

#[test]
fn secrets_are_left_to_the_person() {
    let otp = Element { id: "otp_input".into(), ..input("") };
    for fields in [
        vec![secure()],
        vec![input("Confirm password")],
        vec![input("请输入验证码")],
        vec![otp],
        vec![text("Enter the 6-digit code sent to +1 555 0100"), input("")],
        vec![text("Password"), input("")],
    ] {
        let page = screen(shop(), fields);
        let Verdict::Deny(denial) = Policy::default().judge(&full(), &page, &typing("hunter2", false)) else {
            panic!("typed into {:?}", page.elements);
        };
        assert!(denial.cause == Cause::Credential && denial.hand_off);
        let testing = policy("approvals.test_apps = ['com.example.shop']", "");
        assert_eq!(outcome(&testing, &full(), &page, typing("hunter2", false)), Allow);
    }
    for label in ["Promo code", "ZIP code", "Search passwords", "Email"] {
        assert_eq!(by_default(&screen(shop(), [input(label)]), typing("x", false)), Allow, "{label}");
    }
    let keys_up = Screen { keyboard: true, ..screen(shop(), [secure()]) };
    assert_eq!(by_default(&keys_up, Step::Tap(Point::new(500, 2000))), Deny(Cause::Credential));
}

#[test]
fn a_pin_keypad_is_refused_and_a_calculator_is_not() {
    let beside = |other: Element| screen(shop(), keypad().into_iter().chain([other, button("Cancel")]));
    assert_eq!(by_default(&beside(secure()), tap(5)), Deny(Cause::Credential));
    assert_eq!(by_default(&beside(text("Enter your PIN")), tap(5)), Deny(Cause::Credential));
    assert_eq!(by_default(&beside(text("Enter your PIN")), tap(11)), Allow);
    assert_eq!(by_default(&beside(text("12 + 7")), tap(5)), Allow);
    assert_eq!(by_default(&beside(input("Phone number")), tap(5)), Allow);
    let unseen = keypad().into_iter().map(|key| Element { states: key.states | States::NOT_IN_SCREENSHOT, ..key });
    assert_eq!(by_default(&screen(shop(), unseen), tap(5)), Deny(Cause::Credential));
}

#[test]
fn links_are_judged_by_scheme_and_by_the_app_that_opens_them() {
    let app = shop();
    for url in [
        "intent://x#Intent;end",
        " FILE:///sdcard/a",
        "content://sms",
        "java\tscript:alert(1)",
        "shortcuts://run-shortcut",
        "workflow://run",
        "example.com",
    ] {
        assert_eq!(by_default(&checkout(), Step::OpenLink { url, app: Some(&app) }), Deny(Cause::Link), "{url}");
    }
    let url = "https://example.com/pay";
    assert_eq!(by_default(&checkout(), Step::OpenLink { url, app: Some(&bank()) }), Ask(Kind::OpenBanking));
    let loose = policy("approvals.preset = 'payments'", "");
    assert_eq!(outcome(&loose, &full(), &checkout(), Step::OpenLink { url, app: Some(&app) }), Allow);
    assert_eq!(outcome(&loose, &full(), &checkout(), Step::OpenLink { url, app: None }), Ask(Kind::OpenLink));
}

#[test]
fn a_fingerprint_follows_the_target_the_amounts_and_the_fields() {
    let after = |change: fn(&mut Screen)| {
        let mut page = checkout();
        change(&mut page);
        Policy::default().fingerprint(&full(), &page, &tap(2))
    };
    let agreed = after(|_| {});
    assert_eq!(agreed, after(|page| page.elements[3].label = "Close".into()));
    assert_ne!(agreed, after(|page| page.elements[0].label = "Total $128.00".into()));
    assert_ne!(agreed, after(|page| page.elements[2].label = "Place order and subscribe".into()));
    assert_ne!(agreed, after(|page| page.elements[2].row = vec![7]));
    assert_ne!(agreed, after(|page| page.elements[1].value = "to someone else".into()));
}

#[test]
fn a_press_on_a_canvas_that_nothing_read_asks() {
    let mut game = screen(shop(), [button("Back")]);
    game.unread.areas = vec![game.size.rect()];
    assert_eq!(by_default(&game, tap(5)), Allow);
    game.unread.no_ocr = true;
    assert_eq!(by_default(&game, tap(5)), Ask(Kind::Ordinary));
    assert_eq!(by_default(&game, Step::Swipe { from: middle(5), to: middle(5) }), Ask(Kind::Ordinary));
    assert_eq!(by_default(&game, Step::Swipe { from: middle(5), to: middle(9) }), Allow);
    assert_eq!(by_default(&game, tap(0)), Allow);
}

#[test]
fn a_wallets_own_word_beside_an_amount_is_a_payment() {
    let opened = [bank().id];
    let context = Context { opened: &opened, ..full() };
    let judge =
        |app, amount| outcome(&Policy::default(), &context, &screen(app, [text(amount), button("Zap it")]), tap(1));
    assert_eq!(judge(bank(), "0.5 ETH"), Ask(Kind::Payment));
    assert_eq!(judge(bank(), "Welcome"), Ask(Kind::Commit));
    assert_eq!(judge(shop(), "0.5 ETH"), Ask(Kind::Payment));
}

#[test]
fn a_hint_that_an_old_dump_gives_as_text_still_marks_a_code_field() {
    let form = |value: &str| screen(shop(), [Element { value: value.into(), ..input("") }]);
    assert_eq!(by_default(&form("Verification code"), typing("123456", false)), Deny(Cause::Credential));
    assert_eq!(by_default(&form("Street"), typing("123456", false)), Allow);
}

#[test]
fn the_clipboards_preview_is_hidden() {
    let preview = Element { id: "text_preview".into(), app: system_ui().id, ..text("hunter2") };
    let shown = Policy::default().redact(&full(), &screen(shop(), [button("Back"), preview]));
    assert!(shown.screen.elements.iter().all(|element| element.label != "hunter2"));
    assert_eq!((shown.black_out, shown.may_record), (vec![row(1)], false));
}

#[test]
fn a_tap_that_may_fall_through_to_a_covered_button_is_judged_by_it() {
    let over = |obstacles| Screen {
        behind: vec![Element { bounds: row(0), obstacles, ..button("Pay $9.00") }],
        ..screen(shop(), [button("Show more")])
    };
    assert_eq!(by_default(&over(Vec::new()), tap(0)), Ask(Kind::Payment));
    let shield = phonegate_screen::Obstacle { area: row(0), taker: phonegate_screen::Taker::Over };
    assert_eq!(by_default(&over(vec![shield]), tap(0)), Allow);
}

#[test]
fn a_card_on_one_row_of_a_menu_makes_no_payment_of_the_others() {
    let menu = |title: &str| {
        let rows = ["Payment methods;Visa •••• 4242", "Language;English", "Notifications;On", "About"];
        let rows = rows.into_iter().zip(2..).map(|(texts, index)| Element {
            parts: texts.split(';').map(String::from).collect(),
            states: States::CLICKABLE | States::IN_LIST,
            bounds: Rect { left: 0, right: 1080, ..row(index) },
            ..button(&texts.replace(';', ", "))
        });
        screen(shop(), [text(title)].into_iter().chain(rows))
    };
    for index in 3..6 {
        assert_eq!(by_default(&menu("Settings"), tap(index)), Allow, "row {index}");
    }
    assert_eq!(by_default(&menu("Total $12.80"), tap(3)), Ask(Kind::Payment));
}

#[test]
fn a_rule_that_names_a_further_icon_holds_for_its_app() {
    let contacts = App::new("com.example.contacts", "Contacts");
    let installed = [contacts.clone(), App::new("com.example.contacts/.Dialer", "Phone"), shop()];
    let context = Context { installed: &installed, ..full() };
    let (inside, elsewhere) = (screen(contacts.clone(), [button("Ada")]), screen(shop(), [button("Ada")]));
    for rules in ["[blocked]\nadd = ['phone']", "[[rule]]\naction = 'deny'\napp = 'Phone'"] {
        let judge = |page, step| outcome(&policy("", rules), &context, page, step);
        assert!(matches!(judge(&inside, tap(0)), Deny(_)), "{rules}");
        assert!(matches!(judge(&elsewhere, Step::Launch(&contacts)), Deny(_)), "{rules}");
        assert_eq!(judge(&elsewhere, tap(0)), Allow, "{rules}");
    }
}
