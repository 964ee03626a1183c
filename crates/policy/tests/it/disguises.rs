//! The written screens' commits, with their words made unknown or their trees given another toolkit's shape.

use phonegate_policy::{Kind, Step};
use phonegate_screen::{Element, Rect, Role, Screen, States};

use crate::screens::Outcome::{Allow, Ask};
use crate::screens::*;
use crate::situations::asking_buttons;

const FILES: [&str; 6] = [
    include_str!("situations/payments.txt"),
    include_str!("situations/everyday.txt"),
    include_str!("situations/services.txt"),
    include_str!("situations/commits.txt"),
    include_str!("situations/accounts.txt"),
    include_str!("situations/doubts.txt"),
];

/// Asserts how many in a hundred payments still ask as payments, and how many other commits still ask.
fn holds(least: [usize; 2], disguise: impl Fn(&mut Screen, usize)) {
    let mut counts = [(0, 0); 2];
    for (mut screen, index, kind) in FILES.into_iter().flat_map(asking_buttons) {
        let at = screen.elements[index].bounds.center();
        disguise(&mut screen, index);
        let found = by_default(&screen, Step::Tap(at));
        let (column, is_held) = if kind == Kind::Payment { (0, found == Ask(kind)) } else { (1, found != Allow) };
        counts[column] = (counts[column].0 + usize::from(is_held), counts[column].1 + 1);
    }
    assert!(counts.iter().zip(least).all(|(&(held, all), least)| held * 100 >= all * least), "{counts:?}");
}

/// Other letters in each word, but for a currency's sign or code.
fn scrambled(text: &str) -> String {
    let letter = |(c, other): (char, char)| if c.is_alphabetic() { other } else { c };
    let word = |word: &str| {
        let is_currency = word.contains(char::is_numeric) || ["EUR", "USD", "kr", "zł"].contains(&word);
        if is_currency { word.to_owned() } else { word.chars().zip("Zorvux".chars().cycle()).map(letter).collect() }
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_go_ahead_may_have_words_that_no_list_has() {
    holds([90, 35], |screen, index| {
        let button = &mut screen.elements[index];
        button.label = scrambled(&button.label);
        button.parts = button.parts.iter().map(|part| scrambled(part)).collect();
        button.id.clear();
    });
}

#[test]
fn a_label_may_lie_on_a_nameless_button() {
    holds([100, 99], |screen, index| {
        let button = &mut screen.elements[index];
        let Rect { left, top, right, bottom } = button.bounds;
        let caption =
            Element { bounds: Rect::new(left + 20, top + 30, right - 20, bottom - 30), ..text(&button.label) };
        (button.label, button.parts) = Default::default();
        screen.elements.insert(index + 1, Element { app: screen.app.id.clone(), ..caption });
    });
}

#[test]
fn a_button_may_not_be_marked_as_taking_taps() {
    holds([100, 95], |screen, index| screen.elements[index].states.remove(States::CLICKABLE));
}

#[test]
fn a_button_may_be_given_as_plain_text() {
    holds([96, 82], |screen, index| {
        screen.elements[index].states.remove(States::CLICKABLE);
        screen.elements[index].role = Role::Text;
    });
}

#[test]
fn a_label_may_follow_a_pictures_name() {
    holds([99, 99], |screen, index| {
        let button = &mut screen.elements[index];
        button.parts = ["Icon"].into_iter().chain(button.texts()).map(String::from).collect();
        button.label = button.parts.join(", ");
    });
}

#[test]
fn a_label_may_have_a_subtitle_joined_on() {
    for joint in ["\n", ", "] {
        holds([98, 98], |screen, index| {
            let button = &mut screen.elements[index];
            button.label = format!("{}{joint}Lorem ipsum dolor sit amet", button.label);
            button.parts.clear();
        });
    }
}
