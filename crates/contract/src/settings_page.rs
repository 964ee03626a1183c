//! What may be touched on a page of Settings, from any maker and in any language. In doubt, nothing.

use phonegate_screen::{Element, Role, Screen, States};

/// What an identifier may hold beside "search". Any other word, as in `voice_search`, rules it out.
const ID_WORDS: [&str; 14] =
    ["action", "bar", "box", "btn", "button", "edit", "field", "icon", "input", "menu", "src", "text", "title", "view"];
/// Parts of the hint in a search field.
const HINTS: [&str; 26] = [
    "search",
    "such",
    "durchsuch",
    "prohled",
    "recherch",
    "busca",
    "cerca",
    "pesquis",
    "zoek",
    "sök",
    "søg",
    "søk",
    "szukaj",
    "hled",
    "keres",
    "поиск",
    "пошук",
    "αναζήτηση",
    "搜索",
    "搜尋",
    "検索",
    "검색",
    "بحث",
    "חיפוש",
    "ค้นหา",
    "tìm kiếm",
];

/// Which way the rows moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shift {
    None,
    Up,
    Down,
}

/// At a word's start, so that "research" is none. Scripts from Hebrew on need not mark where words start.
fn is_hint(text: &str) -> bool {
    let text = text.to_lowercase();
    let starts_word = |at: usize| !text[..at].ends_with(char::is_alphabetic);
    let is_unspaced = |hint: &str| hint.starts_with(|letter: char| letter >= '\u{590}');
    HINTS.into_iter().any(|hint| text.match_indices(hint).any(|(at, _)| starts_word(at) || is_unspaced(hint)))
}

/// An empty field may read as its hint, which older dumps give in no other way.
pub(crate) fn text_in(field: &Element) -> &str {
    let shows_hint = field.value == field.label || (field.label.is_empty() && is_hint(&field.value));
    if shows_hint { "" } else { &field.value }
}

fn is_search_id(id: &str) -> bool {
    id.split('_').any(|word| word == "search") && id.split('_').all(|word| word == "search" || ID_WORDS.contains(&word))
}

/// A button's label is not enough, since "Search for networks" is one too.
fn is_search(element: &Element) -> bool {
    let has_id = element.inner_ids.iter().chain([&element.id]).any(|id| is_search_id(id));
    match element.role {
        _ if element.states.intersects(States::SECURE | States::CHECKABLE | States::DISABLED) => false,
        Role::Input => has_id || is_hint(&element.label),
        Role::Text | Role::Button | Role::Image => has_id && element.is_target(),
        _ => false,
    }
}

/// The search field or button, if it holds nothing of the person's and nothing else lies at its middle.
/// A page with several fields is a form, and a picture-in-picture window is not in every tree.
pub(crate) fn search(screen: &Screen) -> Option<&Element> {
    let fields = screen.elements.iter().filter(|element| element.role == Role::Input).count();
    if fields > 1 || screen.keyboard || screen.beneath.is_some() {
        return None;
    }
    let is_clear = |search: &&Element| {
        let is_other = |other: &Element| other.is_target() && !is_search(other);
        let is_smaller = |other: &&Element| other.bounds.area() <= search.bounds.area();
        !search.bounds.is_empty() && !screen.under(search.bounds.center()).filter(is_smaller).any(is_other)
    };
    let is_ours = |element: &&Element| element.app.is_empty() || element.app == screen.app.id;
    let searches = screen.elements.iter().filter(|element| is_search(element)).filter(is_ours).filter(is_clear);
    let search = searches.min_by_key(|element| element.role != Role::Input)?;
    (search.role != Role::Input || text_in(search).is_empty()).then_some(search)
}

/// The field that has the cursor. Some trees show only the keyboard, and then it must be the only one.
pub(crate) fn open_field(screen: &Screen) -> Option<&Element> {
    let mut fields = screen.elements.iter().filter(|element| element.role == Role::Input);
    let only = fields.next().filter(|_| screen.keyboard && fields.next().is_none());
    screen.focused_input().or(only).filter(|field| !field.states.contains(States::SECURE))
}

/// A swipe moves sliders and wheels, and types on a keyboard. Android's wheels hold a field.
pub(crate) fn is_safe_to_swipe(screen: &Screen) -> bool {
    let moves =
        |element: &Element| element.role == Role::Slider || (element.role == Role::Input && !is_search(element));
    !screen.keyboard && screen.beneath.is_none() && !screen.elements.iter().any(moves)
}

/// Whether the page ends well above the screen's lower edge.
pub(crate) fn fits(screen: &Screen) -> bool {
    let low = screen.size.rect().bottom / 5 * 4;
    screen.elements.iter().all(|element| element.label.is_empty() || element.bounds.bottom < low)
}

/// By the labels that both screens show once. When all the lower rows are gone, they have left at the top.
pub(crate) fn shift(before: &Screen, after: &Screen) -> Shift {
    fn top_of(screen: &Screen, label: &str) -> Option<i32> {
        let mut alike = screen.elements.iter().filter(|element| element.label == label);
        alike.next().filter(|_| alike.next().is_none()).map(|element| element.bounds.top)
    }
    let moved = |row: &Element| Some(i64::from(top_of(after, &row.label)?) - i64::from(top_of(before, &row.label)?));
    let is_low = |row: &&Element| row.bounds.top > before.size.rect().center().y;
    let low_rows: Vec<_> = before.elements.iter().filter(is_low).map(moved).collect();
    match before.elements.iter().filter_map(moved).sum::<i64>() {
        ..0 => Shift::Up,
        1.. => Shift::Down,
        0 if !low_rows.is_empty() && low_rows.iter().all(Option::is_none) && before.elements != after.elements => {
            Shift::Up
        }
        0 => Shift::None,
    }
}

#[cfg(test)]
mod tests {
    use phonegate_screen::{Rect, Size};

    use super::*;

    fn element(role: Role, id: &str, label: &str) -> Element {
        let (bounds, states) = (Rect::new(0, 100, 1000, 200), States::CLICKABLE);
        Element { role, id: id.into(), label: label.into(), bounds, states, ..Element::default() }
    }

    fn page(elements: impl Into<Vec<Element>>) -> Screen {
        Screen { size: Size::new(1000, 2000), elements: elements.into(), ..Screen::default() }
    }

    #[test]
    fn only_what_is_known_as_the_search_is_tapped() {
        for known in [
            element(Role::Text, "search_action_bar", "Ayarlarda ara"),
            element(Role::Input, "input", "Поиск в настройках"),
            element(Role::Input, "", "搜索"),
            Element { value: "In den Einstellungen suchen".into(), ..element(Role::Input, "search_src_text", "") },
        ] {
            assert_eq!(search(&page([known.clone()])), Some(&known));
            let microphone = Element { bounds: Rect::new(450, 100, 550, 200), ..element(Role::Button, "mic", "") };
            assert_eq!(search(&page([known, microphone])), None);
        }
        let field = element(Role::Input, "search", "Search");
        assert_eq!(search(&page([field.clone(), field.clone()])), None);
        assert_eq!(search(&Screen { beneath: Some(Default::default()), ..page([field.clone()]) }), None);
        for unknown in [
            element(Role::Input, "edit", "Besucher"),
            Element { value: "research".into(), ..element(Role::Input, "search", "") },
            element(Role::Button, "title", "Search for networks"),
            element(Role::Button, "clear_search_history", "Clear"),
            element(Role::Button, "search_voice_btn", ""),
            element(Role::Switch, "search", "Show in search"),
            element(Role::Input, "edit", "Device name"),
            Element { value: "my own words".into(), ..field.clone() },
            Element { states: States::SECURE, ..field.clone() },
            Element { app: "an.overlay".into(), ..field },
        ] {
            assert_eq!(search(&page([unknown])), None);
        }
    }

    #[test]
    fn a_page_with_something_to_drag_is_not_swiped() {
        let list = page([element(Role::Input, "search", ""), element(Role::Switch, "", "Flight mode")]);
        assert!(is_safe_to_swipe(&list));
        assert!(!is_safe_to_swipe(&Screen { keyboard: true, ..list }));
        assert!(!is_safe_to_swipe(&page([element(Role::Slider, "", "Brightness")])));
        assert!(!is_safe_to_swipe(&page([element(Role::Input, "numberpicker_input", "")])));
    }

    #[test]
    fn rows_tell_which_way_a_list_moved() {
        let rows = |rows: &[(&str, i32)]| {
            let row = |&(label, top): &(&str, i32)| Element {
                bounds: Rect::new(0, top, 1000, top + 100),
                ..element(Role::Button, "", label)
            };
            page(rows.iter().map(row).collect::<Vec<_>>())
        };
        let first = rows(&[("Settings", 0), ("Sound", 1200), ("Display", 1800)]);
        let next = rows(&[("Settings", 0), ("Display", 900), ("About", 1500)]);
        assert_eq!([shift(&first, &next), shift(&next, &first)], [Shift::Up, Shift::Down]);
        assert_eq!(shift(&first, &rows(&[("Settings", 0), ("About", 1500)])), Shift::Up);
        assert_eq!(shift(&first, &rows(&[("Settings", 0), ("Sound", 1200), ("Display, 9:41", 1800)])), Shift::None);
    }
}
