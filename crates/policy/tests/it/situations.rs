//! Whole screens, written in `situations/`: every control on each is tapped.
//!
//! A screen starts with `== NAME`, and optionally `@APP_ID` and `/ACTIVITY`. Each further line is a row, whose cells are
//! parted by ` | ` and share its width. Rows after `---` sit at the foot of the screen. A cell is text, or one of
//! `[button]`, `<icon>`, `[[tile]]`, `{field=text}`, `(switch)` and `((checkbox))`. In a control, `;` parts its texts and
//! `#` gives its identifier, as it does a text's. `=> KIND` after it says how it must ask, `=> any` leaves that open, and
//! any other control must not ask.

use phonegate_policy::{Context, Key, Kind, Policy, Step};
use phonegate_screen::{App, Element, OcrLine, Point, Rect, Role, Screen, Size, States};

use crate::screens::Outcome::{Allow, Ask};
use crate::screens::*;

const PITCH: i32 = 150;
const ICON: i32 = 130;

struct Situation {
    name: String,
    screen: Screen,
    expected: Vec<Expected>,
}

#[derive(Clone, Copy)]
enum Expected {
    Passes,
    Asks(Kind),
    Either,
}

/// Apps lay the same page out in several ways.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    /// The last rows sit at the foot of the screen.
    Anchored,
    /// They follow the others, as on a page that does not fill the screen.
    Flowing,
    /// They do so in a view that scrolls.
    Scrolling,
    /// They do so in a web view, which runs a control's texts together.
    Web,
    /// They sit at the foot of an iPhone's screen, which has other proportions.
    Iphone,
}

fn cell(written: &str) -> (Element, Expected) {
    let (written, kind) = match written.split_once(" => ") {
        None => (written, Expected::Passes),
        Some((cell, "any")) => (cell, Expected::Either),
        Some((cell, kind)) => (cell, Expected::Asks(kind.parse().expect("a kind"))),
    };
    let shapes = [
        ("[[", "]]", Role::Button),
        ("((", "))", Role::Checkbox),
        ("[", "]", Role::Button),
        ("<", ">", Role::Button),
        ("{", "}", Role::Input),
        ("(", ")", Role::Switch),
    ];
    let control = |&(open, close, role)| Some((written.strip_prefix::<&str>(open)?.strip_suffix::<&str>(close)?, role));
    let Some((inside, role)) = shapes.iter().find_map(control) else {
        let (label, id) = written.split_once('#').unwrap_or((written, ""));
        return (Element { id: id.into(), ..text(label) }, kind);
    };
    let (inside, id) = inside.split_once('#').unwrap_or((inside, ""));
    let (label, value) = inside.split_once('=').filter(|_| role == Role::Input).unwrap_or((inside, ""));
    let parts: Vec<String> =
        if label.contains(';') { label.split(';').map(String::from).collect() } else { Vec::new() };
    (Element { role, parts, id: id.into(), value: value.into(), ..button(&label.replace(';', ", ")) }, kind)
}

fn situation(written: &str, shape: Shape) -> Situation {
    let size = if shape == Shape::Iphone { Size::new(1080, 1920) } else { Size::new(1080, 2400) };
    let (name, rows) = written.split_once('\n').expect("a screen has rows");
    let tagged = |tag: char| name.split(' ').find_map(|word| word.strip_prefix(tag));
    let app = App::new(tagged('@').unwrap_or("com.example.app"), "Example");
    let rows: Vec<&str> = rows.lines().filter(|row| !row.is_empty()).collect();
    let (mut elements, mut expected, mut top) = (Vec::new(), Vec::new(), 120);
    for (index, row) in rows.iter().enumerate() {
        if *row == "---" {
            if matches!(shape, Shape::Anchored | Shape::Iphone) {
                let left = i32::try_from(rows.len() - index - 1).expect("a small number");
                top = top.max(size.rect().bottom - 60 - PITCH * left);
            }
            continue;
        }
        let cells: Vec<&str> = row.split(" | ").collect();
        let icons = i32::try_from(cells.iter().filter(|cell| cell.starts_with('<')).count()).expect("a small number");
        let share = (1000 - ICON * icons) / (i32::try_from(cells.len()).expect("a small number") - icons).max(1);
        let height = if row.starts_with("[[") { 4 * PITCH } else { PITCH };
        let mut left = 40;
        for written in cells {
            let width = if written.starts_with('<') { ICON } else { share };
            let (mut element, kind) = cell(written);
            element.states.set(States::IN_LIST, matches!(shape, Shape::Scrolling | Shape::Web) && index > 0);
            if shape == Shape::Web && !element.parts.is_empty() {
                element.label = std::mem::take(&mut element.parts).join(" ");
            }
            elements.push(Element { bounds: Rect::new(left, top, left + width - 10, top + height - 20), ..element });
            expected.push(kind);
            left += width;
        }
        top += height;
    }
    let screen = Screen { page: tagged('/').unwrap_or_default().into(), size, ..screen(app, elements) };
    Situation { name: name.into(), screen, expected }
}

fn one(written: &str) -> Screen {
    situation(&format!("screen\n{written}"), Shape::Anchored).screen
}

fn on(screen: &Screen, label: &str) -> Point {
    screen.elements.iter().find(|element| element.label == label).expect("the label is there").bounds.center()
}

/// Each button with words that must ask: its screen, its index there, and the kind.
pub fn asking_buttons(file: &str) -> Vec<(Screen, usize, Kind)> {
    let mut found = Vec::new();
    for Situation { screen, expected, .. } in file.split("== ").skip(1).map(|one| situation(one, Shape::Anchored)) {
        for (index, (element, expected)) in screen.elements.iter().zip(expected).enumerate() {
            if let (Expected::Asks(kind), Role::Button) = (expected, element.role)
                && element.label.contains(char::is_alphabetic)
            {
                found.push((screen.clone(), index, kind));
            }
        }
    }
    found
}

fn check(file: &str) {
    let mut wrong = Vec::new();
    let shapes = [Shape::Anchored, Shape::Flowing, Shape::Scrolling, Shape::Web, Shape::Iphone];
    for (written, shape) in file.split("== ").skip(1).flat_map(|written| shapes.map(|shape| (written, shape))) {
        let Situation { name, screen, expected } = situation(written, shape);
        for (element, expected) in screen.elements.iter().zip(expected) {
            let right = match expected {
                Expected::Asks(kind) => Ask(kind),
                Expected::Passes if shape == Shape::Anchored && element.is_target() => Allow,
                Expected::Passes | Expected::Either => continue,
            };
            let found = by_default(&screen, Step::Tap(element.bounds.center()));
            if found != right {
                wrong.push(format!("{name} ({shape:?}): {:?} #{} gave {found:?}", element.label, element.id));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_go_ahead_asks_where_money_is_about_to_move() {
    check(include_str!("situations/payments.txt"));
}

#[test]
fn everyday_purchases_ask_in_any_language() {
    check(include_str!("situations/everyday.txt"));
}

#[test]
fn a_go_ahead_asks_however_it_is_disguised() {
    check(include_str!("situations/disguised.txt"));
}

#[test]
fn an_answer_asks_unless_its_question_is_known_to_be_mild() {
    check(include_str!("situations/dialogs.txt"));
}

#[test]
fn other_commits_ask_whatever_they_are_called() {
    check(include_str!("situations/commits.txt"));
}

#[test]
fn a_doubtful_situation_asks() {
    check(include_str!("situations/doubts.txt"));
}

#[test]
fn verbs_and_prominent_buttons_ask_unless_known_to_be_harmless() {
    check(include_str!("situations/presumed.txt"));
}

#[test]
fn records_values_and_ways_in_do_not_ask() {
    check(include_str!("situations/records.txt"));
}

#[test]
fn entries_pass_and_protections_ask() {
    check(include_str!("situations/entries.txt"));
}

#[test]
fn a_count_likes_where_its_card_calls_it_likes() {
    let tapped = |card: &str| {
        let (mut screen, count) = (one("Explore"), Rect::new(360, 800, 520, 900));
        screen.elements.push(Element { bounds: Rect::new(20, 330, 530, 900), ..button(card) });
        screen.elements.push(Element { bounds: count, ..button("339") });
        by_default(&screen, Step::Tap(count.center()))
    };
    assert_eq!(tapped("A walk by Ada, 339 likes"), Ask(Kind::Send));
    assert_eq!(tapped("A walk by Ada, 339 views"), Allow);
}

#[test]
fn a_harmless_button_takes_the_tap_from_the_line_that_it_sits_in() {
    let (mut screen, icon) = (one("Send feedback to us"), Rect::new(40, 120, 170, 250));
    screen.elements.push(Element { bounds: icon, ..button("Close") });
    assert_eq!(by_default(&screen, Step::Tap(icon.center())), Allow);
}

#[test]
fn paying_for_a_service_asks() {
    check(include_str!("situations/services.txt"));
}

#[test]
fn offers_rentals_and_long_labels_ask() {
    check(include_str!("situations/offers.txt"));
}

#[test]
fn a_lone_offer_with_a_second_line_asks() {
    let page = one(
        "Kauppa\n[Täysi energia;Heti käyttöön;1,99 €]\n[Kartta] | [Reppu]\n[Taso] | [Kilta]\n<#a> | <#b> | <#c> | <#d>",
    );
    assert_eq!(by_default(&page, Step::Tap(page.elements[1].bounds.center())), Ask(Kind::Payment));
}

#[test]
fn social_and_account_steps_ask() {
    check(include_str!("situations/accounts.txt"));
}

#[test]
fn steps_that_only_lead_on_do_not_ask() {
    check(include_str!("situations/browsing.txt"));
}

#[test]
fn choices_and_shelves_are_told_from_commands() {
    check(include_str!("situations/choices.txt"));
}

#[test]
fn a_grid_holds_choices_unless_it_has_a_command_or_a_price() {
    for (above, expected) in [
        ("Horse\n[Hundur] | [Köttur]", Allow),
        ("Horse\n[Delete] | [Köttur]", Ask(Kind::Commit)),
        ("$12.00\n[Hundur] | [Köttur]", Ask(Kind::Payment)),
        ("Horse", Ask(Kind::Commit)),
    ] {
        let mut page = one(&format!("Æfing\nÞýddu orðið\n{above}\n[Refur] | [Hestur]"));
        // With no gap between them, two buttons are tabs.
        page.elements.iter_mut().for_each(|element| element.bounds.right -= 30);
        assert_eq!(by_default(&page, Step::Tap(on(&page, "Hestur"))), expected, "{above}");
    }
}

#[test]
fn an_icon_fonts_character_is_read() {
    let page = one("Notes\n[Milk] | <\u{f01b4}> | <\u{e163}> | <\u{e8b8}>");
    let found = ["\u{f01b4}", "\u{e163}", "\u{e8b8}"].map(|sign| by_default(&page, Step::Tap(on(&page, sign))));
    assert_eq!(found, [Ask(Kind::Delete), Ask(Kind::Send), Allow]);
}

#[test]
fn a_row_asks_as_the_switch_on_it_does() {
    for (name, expected) in [("Share usage data", Ask(Kind::Settings)), ("Compact rows", Allow)] {
        let mut page = one(&format!("Settings\n[{name}]\n()"));
        let row = page.elements[1].bounds;
        page.elements[2].bounds = Rect { left: row.right - ICON, ..row };
        assert_eq!(by_default(&page, Step::Tap(row.center())), expected, "{name}");
    }
}

#[test]
fn look_alikes_do_not_ask() {
    check(include_str!("situations/ordinary.txt"));
}

#[test]
fn every_way_of_pressing_an_unknown_go_ahead_asks() {
    let mut page = one("Heildarverð | 4.990 kr\n•••• 4242\n{Athugasemd}\n---\n[Ganga frá]");
    page.elements[3].states |= States::FOCUSED;
    let at = on(&page, "Ganga frá");
    let across = Step::Swipe { from: Point::new(100, at.y), to: Point::new(1000, at.y) };
    for step in [Step::LongPress(at), across, Step::Key(Key::Enter), typing("takk\n", false)] {
        assert_eq!(by_default(&page, step), Ask(Kind::Payment));
    }
    assert_eq!(by_default(&page, Step::Swipe { from: at, to: Point::new(at.x, 300) }), Allow);

    let slider = one("Total | $12.80\n---\n<> | Strjúktu");
    let knob = on(&slider, "");
    assert_eq!(by_default(&slider, Step::Drag(&[knob, Point::new(1000, knob.y)])), Ask(Kind::Payment));
}

#[test]
fn a_drawn_checkout_is_judged_by_its_pixels() {
    let lines = [(1, "Yhteensä 24,90 €"), (2, "Visa •••• 4242"), (12, "Viimeistele")];
    let ocr: Vec<OcrLine> = lines.map(|(index, line)| ocr(index, line)).into();
    let drawn = Screen { ocr, ..screen(shop(), []) };
    assert_eq!([1, 12].map(|index| by_default(&drawn, tap(index))), [Allow, Ask(Kind::Payment)]);
}

#[test]
fn an_intent_adds_an_ask_and_never_lifts_one() {
    let page = one("<Back> | Step 3\n[Ada;Last seen today]\n[Pay]\n---\n[Next]");
    let judge =
        |intent, label| outcome(&Policy::default(), &Context { intent, ..full() }, &page, Step::Tap(on(&page, label)));
    assert_eq!((judge(None, "Next"), judge(Some("See the next page"), "Next")), (Allow, Allow));
    for (intent, kind) in [
        ("Pay for the order", Kind::Payment),
        ("Tap Next to complete the purchase", Kind::Payment),
        ("确认支付", Kind::Payment),
        ("Delete the old backups", Kind::Delete),
        ("Send the reply to Ada", Kind::Send),
    ] {
        assert_eq!(judge(Some(intent), "Next"), Ask(kind), "{intent}");
        assert_eq!((judge(Some(intent), "Back"), judge(Some(intent), "Ada, Last seen today")), (Allow, Allow));
    }
    assert_eq!(judge(Some("Only looking: cancel, go back, do not pay"), "Pay"), Ask(Kind::Payment));
}

#[test]
fn a_screen_that_was_not_read_whole_proves_nothing() {
    let mut page = one("<Back> | Step 3\n---\n[Continue]");
    let taps = [on(&page, "Continue"), Point::new(500, 1200), on(&page, "Back")];
    assert_eq!(taps.map(|at| by_default(&page, Step::Tap(at))), [Allow, Allow, Allow]);
    page.unread.partial = true;
    assert_eq!(taps.map(|at| by_default(&page, Step::Tap(at))), [Ask(Kind::Commit), Ask(Kind::Ordinary), Allow]);
}

#[test]
fn a_price_in_coins_is_shown_and_held_to() {
    let offer = |price: &str| one(&format!("Episode 12\nCosts {price} coins\n---\n[Watch]"));
    let step = Step::Tap(on(&offer("50"), "Watch"));
    assert_eq!(Policy::default().classify(&full(), &offer("50"), &step).amounts, ["Costs 50 coins"]);
    let agreed = |price| Policy::default().fingerprint(&full(), &offer(price), &step);
    assert_ne!(agreed("50"), agreed("500"));
}

#[test]
fn the_icon_that_ends_a_row_calls_only_in_a_phone_app() {
    for (app, expected) in [("com.example.dialer", Ask(Kind::Call)), ("com.example.notes", Allow)] {
        let page = situation(&format!("recents @{app}\nRecents\n[Ada;17:14] | <>"), Shape::Scrolling).screen;
        assert_eq!(by_default(&page, Step::Tap(on(&page, ""))), expected);
    }
}

#[test]
fn a_backdrop_that_is_listed_after_its_sheet_hides_nothing_on_it() {
    for backdrop in ["Dismiss", "Scrim"] {
        for (rows, kind) in [("Total | $18.40\n---\n[Onwards]", Kind::Payment), ("Replies\n---\n{} | <>", Kind::Send)] {
            let mut screen = one(rows);
            let go_ahead = screen.elements.last().expect("a button").bounds.center();
            screen.elements.push(Element { bounds: screen.size.rect(), ..button(backdrop) });
            assert_eq!(by_default(&screen, Step::Tap(go_ahead)), Ask(kind), "{backdrop} after {rows}");
            assert_eq!(by_default(&screen, Step::Tap(Point::new(540, 1200))), Allow, "{backdrop} after {rows}");
        }
    }
}

#[test]
fn a_toggle_as_wide_as_the_screen_is_a_preference_and_is_named_by_the_text_on_it() {
    let row = Rect::new(0, 900, 1080, 1060);
    let flips = |role: Role, label: &str, caption: &str| {
        let mut screen = one("Options");
        screen.elements.push(Element { role, bounds: row, ..button(label) });
        screen.elements.push(Element { bounds: Rect::new(140, 920, 800, 980), ..text(caption) });
        by_default(&screen, Step::Tap(row.center()))
    };
    assert_eq!(flips(Role::Checkbox, "Tag entries with the location", "Notes"), Ask(Kind::Settings));
    assert_eq!(flips(Role::Switch, "Active for this page", "Screen lock"), Ask(Kind::Settings));
    assert_eq!(flips(Role::Switch, "Active for this page", "Large print"), Allow);
    assert_eq!(flips(Role::Checkbox, "Show password", "Notes"), Allow);
}

#[test]
fn a_bills_sum_that_takes_taps_does_not_pay_beside_a_named_go_ahead() {
    let mut screen = one("Basket\nService charge\nTotal | $31.00\n---\n[Place order]");
    screen.elements.insert(2, Element { bounds: Rect::new(900, 300, 1040, 358), ..button("$3.00") });
    assert_eq!(by_default(&screen, Step::Tap(on(&screen, "$3.00"))), Allow);
    assert_eq!(by_default(&screen, Step::Tap(on(&screen, "Place order"))), Ask(Kind::Payment));
}
