use phonegate_policy::{Cause, Context, Notification, Policy, Redacted, needs_notifications};
use phonegate_screen::{App, Element, Event, EventKind, Rect, Screen, States};

use crate::screens::Outcome::{Allow, Deny};
use crate::screens::*;

fn redact(context: &Context<'_>, screen: &Screen) -> Redacted {
    Policy::default().redact(context, screen)
}

fn shows(redacted: &Redacted, text: &str) -> bool {
    format!("{:?}", redacted.screen).contains(text)
}

/// Picture, video and history text.
fn leave(redacted: &Redacted) -> [bool; 3] {
    [redacted.may_capture, redacted.may_record, redacted.may_keep_text]
}

fn toast(app: App, text: &str) -> Event {
    Event { kind: EventKind::Toast, app, text: text.into() }
}

#[test]
fn an_ordinary_screen_is_untouched() {
    let page = screen(shop(), [text("Order 482913"), text("Promo code SAVE20"), text("ZIP code 94103"), text("2048")]);
    let redacted = redact(&full(), &page);
    assert_eq!((&redacted.screen, leave(&redacted), redacted.black_out.len()), (&page, [true; 3], 0));
}

#[test]
fn a_blocked_app_its_clone_and_prompts_over_it_show_nothing() {
    let balance = || [text("Balance $9,120")];
    let installed = [bank()];
    for mut page in [
        screen(bank(), balance()),
        screen(App::new("com.example.first@999", ""), balance()),
        Screen { beneath: Some(bank()), ..screen(system_ui(), balance()) },
    ] {
        page.ocr.push(ocr(0, "Balance $9,120"));
        page.events.push(toast(bank(), "Sent $9,120"));
        let redacted = redact(&Context { installed: &installed, ..full() }, &page);
        assert!(!shows(&redacted, "9,120") && redacted.hidden.is_some() && !redacted.may_ocr);
        assert_eq!(leave(&redacted), [false; 3]);
    }
}

#[test]
fn a_bank_opened_for_the_task_gives_its_text_only() {
    let opened = [bank().id];
    let redacted = redact(&Context { opened: &opened, ..full() }, &screen(bank(), [text("Balance $9,120")]));
    assert!(shows(&redacted, "9,120") && redacted.may_ocr);
    assert_eq!(leave(&redacted), [false; 3]);
}

#[test]
fn no_picture_is_taken_of_an_app_that_cannot_be_named() {
    assert!(!redact(&full(), &screen(App::default(), [text("Hello")])).may_capture);
}

#[test]
fn a_blocked_apps_window_and_toast_over_another_app_are_hidden() {
    let floating = Element { app: "com.paypal.android.p2pmobile".into(), ..button("Balance $9,120") };
    let split = screen(shop(), [button("Menu"), floating]);
    let redacted = redact(&full(), &split);
    assert!(shows(&redacted, "Menu") && !shows(&redacted, "9,120") && !redacted.may_capture);
    assert_eq!(by_default(&split, tap(1)), Deny(Cause::HiddenRegion));

    let events = vec![toast(bank(), "Sent $9,120"), toast(shop(), "Added")];
    let redacted = redact(&full(), &Screen { events, ..screen(shop(), []) });
    assert!(shows(&redacted, "Added") && !shows(&redacted, "9,120") && !redacted.may_capture);
}

#[test]
fn a_card_in_recents_is_hidden_and_an_icon_is_not() {
    let installed = [bank(), shop()];
    let context = Context { installed: &installed, ..full() };
    let card = Rect::new(200, 400, 880, 1900);
    let mut recents = screen(launcher(), [Element { bounds: card, ..button("First Bank") }]);
    recents.ocr.push(ocr(5, "Balance $9,120"));
    let redacted = redact(&context, &recents);
    assert!(!shows(&redacted, "9,120") && redacted.may_capture && !redacted.may_record);
    assert_eq!(redacted.black_out, [card]);

    let home = screen(launcher(), [Element { bounds: Rect::new(40, 400, 240, 640), ..button("First Bank") }]);
    assert_eq!(redact(&context, &home).screen, home);
}

#[test]
fn a_row_in_the_shade_is_found_by_its_text_or_its_apps_name() {
    let listed = |label: &str| Element { states: States::CLICKABLE | States::IN_LIST, ..button(label) };
    let action = Element { bounds: Rect::new(60, 270, 300, 310), ..listed("Approve") };
    let rows =
        [listed("Card used, $9,120 at the grocer's"), listed("Ada, See you at noon"), listed("First Bank, Hi"), action];
    let shade = Screen { page: "NotificationShade".into(), ..screen(system_ui(), rows) };
    assert!(needs_notifications(&shade) && !needs_notifications(&screen(shop(), [])));

    let installed = [bank(), chat()];
    let held = [Notification { app: bank().id, texts: vec!["Card used".into(), "$9,120 at the grocer's".into()] }];
    let context = Context { installed: &installed, notifications: Some(&held[..]), ..full() };
    let redacted = redact(&context, &shade);
    assert!(shows(&redacted, "noon") && ["9,120", "Approve", "First Bank"].iter().all(|text| !shows(&redacted, text)));
    assert_eq!((redacted.black_out.len(), leave(&redacted)), (2, [true, false, false]));
    let judge = |index| outcome(&Policy::default(), &context, &shade, tap(index));
    assert_eq!((judge(0), judge(1)), (Deny(Cause::HiddenRegion), Allow));

    let unread = redact(&Context { notifications: None, ..context }, &shade);
    assert!(!shows(&unread, "9,120") && !shows(&unread, "noon"));
}

#[test]
fn codes_are_masked_in_any_language_and_shape() {
    for (message, code) in [
        ("Your verification code is 482913.", "482913"),
        ("G-482913 is your code", "482913"),
        ("Use code 482 913 to sign in", "913"),
        ("Your one-time code: K7P2QX", "P2QX"),
        ("Your OTP is 2019", "2019"),
        ("Security code 48\u{200b}29\u{200b}13", "29"),
        ("【商店】验证码482913,5分钟内有效", "482913"),
        ("認証コード：４８２９１３", "４８２"),
        ("인증번호 [482913]", "482913"),
        ("Код подтверждения: 4829", "4829"),
        ("رمز التحقق هو ٤٨٢٩١٣", "٤٨٢"),
        ("Tu código es 482-913", "482"),
    ] {
        let mut page = screen(chat(), [text(message), Element { value: message.into(), ..input("Message") }]);
        page.ocr.push(ocr(5, message));
        let redacted = redact(&full(), &page);
        assert!(!shows(&redacted, code), "{:?}", redacted.screen);
        assert_eq!(redacted.black_out, [row(0), row(1), row(5)]);
        assert_eq!(leave(&redacted), [true, false, true]);

        let redacted = redact(&full(), &Screen { events: vec![toast(chat(), message)], ..screen(shop(), []) });
        assert!(!shows(&redacted, code) && !redacted.may_capture);
    }
}

#[test]
fn a_code_apart_from_its_caption_is_masked() {
    let parts = vec!["Your code".to_owned(), "482913".to_owned()];
    let merged = Element { parts, ..button("Your code, 482913") };
    for elements in [vec![text("Verification code"), text("Valid for 5 minutes"), text("482913")], vec![merged]] {
        assert!(!shows(&redact(&full(), &screen(chat(), elements)), "482913"));
    }
}

#[test]
fn credential_and_lock_screens_are_not_recorded() {
    let revealed = Element { value: "hunter2".into(), ..input("Password") };
    let redacted = redact(&full(), &screen(shop(), [revealed]));
    assert!(!shows(&redacted, "hunter2") && redacted.black_out == [row(0)] && !redacted.may_record);
    for page in [
        screen(shop(), [secure()]),
        screen(shop(), keypad().into_iter().chain([text("Enter passcode")])),
        Screen { locked: true, ..screen(system_ui(), []) },
    ] {
        assert!(!redact(&full(), &page).may_record);
    }
}

#[test]
fn a_banner_known_only_by_a_name_is_hidden_if_a_blocked_app_has_that_name() {
    let installed = [App::new("com.example.trust", "Trust"), App::new("com.apple.passbook", "Trust")];
    let page = Screen { events: vec![toast(App::new("", "Trust"), "You received $90")], ..screen(shop(), []) };
    assert!(shows(&redact(&full(), &page), "$90"));
    assert!(!shows(&redact(&Context { installed: &installed, ..full() }, &page), "$90"));
}

#[test]
fn a_makers_permission_prompt_or_installer_is_the_systems_and_a_second_icon_is_its_app() {
    let policy = phonegate_policy::Policy::new(Default::default(), Default::default());
    let only_the_shop = [shop().id];
    let context = Context { agent_apps: &only_the_shop, ..full() };
    for id in [
        "com.samsung.android.permissioncontroller",
        "com.samsung.android.packageinstaller",
        "com.huawei.permissioncontroller",
        "com.miui.global.packageinstaller",
        "com.oplus.appdetail",
        "com.oplus.securitypermission",
        "com.vivo.permissionmanager",
    ] {
        assert_eq!(policy.category(&App::new(id, "")), phonegate_policy::Category::System, "{id}");
    }
    assert!(policy.closed(&context, &App::new("com.example.shop/.Scanner", "Scan")).is_none());
    assert!(policy.closed(&full(), &App::new("com.venmo/.Scanner", "Scan")).is_some());
}
