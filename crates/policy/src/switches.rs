//! Switches, and the rows and buttons that act as switches, that guard the person's security or privacy.

use phonegate_screen::{Element, Role};

use crate::Category;
use crate::labels::{Reading, identifiers, read_identifier};
use crate::layout::{has_details, is_button, is_icon, is_in_top_bar, is_level_with, is_tall, is_wide, reaches};
use crate::scene::{Line, Scene};
use crate::touch::is_toggle;
use crate::words::{Class, Classes};

/// A longer text is no heading of a section.
const MAX_HEADING_WORDS: usize = 4;
/// A switch that is named so does by itself, from then on, what a button would ask for.
const STANDING_ORDERS: &[Class] = &[Class::Delete, Class::Send, Class::Publish, Class::Payment, Class::Grant];

/// How a switch says its state, which a tree may join to its name.
const STATES: [&str; 14] = [
    "on",
    "off",
    "enabled",
    "disabled",
    "an",
    "ein",
    "aus",
    "activado",
    "desactivado",
    "activé",
    "désactivé",
    "вкл",
    "выкл",
    "checked",
];

fn without_state(text: &str) -> &str {
    let is_state = |word: &str| STATES.contains(&word.to_lowercase().as_str());
    let text = text.split_once([' ', ',', '\n']).filter(|(first, _)| is_state(first)).map_or(text, |(_, rest)| rest);
    let text = text.rsplit_once([' ', ',', '\n']).filter(|(_, last)| is_state(last)).map_or(text, |(rest, _)| rest);
    if is_state(text) { "" } else { text }
}

/// Material gives the pages of a drawer as checkboxes, to mark the open one.
pub(crate) fn is_drawer_item(toggle: &Element) -> bool {
    toggle.role == Role::Checkbox && identifiers(toggle).any(|id| id == "design_menu_item_text")
}

impl Scene<'_> {
    /// By its name or its app's, or by the words that it opens with.
    fn is_privacy_page(&self) -> bool {
        let opening = self.lines().iter().take_while(|line| !line.element.is_some_and(is_toggle));
        let mut opening =
            opening.filter(|line| line.is_passive() && self.is_own(line)).take(2).filter(|line| line.length > 6);
        ["permission", "packageinstaller"].iter().any(|name| self.screen.app.id.contains(name))
            || self.is_page_of(Class::PrivacyPage)
            || opening.any(|line| line.classes.has(Class::Privacy))
    }

    /// A section such as "Privacy" runs until the next text that is set like its heading and names no switch.
    fn is_in_privacy_section(&self, toggle: &Element) -> bool {
        let names_a_switch = |line: &Line<'_>| {
            self.screen.elements.iter().any(|other| is_toggle(other) && is_level_with(other.bounds, line.bounds))
        };
        let is_heading = |line: &&Line<'_>| {
            line.is_passive()
                && (1..=MAX_HEADING_WORDS).contains(&line.length)
                && line.bounds.bottom <= toggle.bounds.top
        };
        let above = || self.lines().iter().filter(is_heading);
        above().rfind(|line| line.classes.has(Class::PrivacyPage) && !names_a_switch(line)).is_some_and(|heading| {
            !above().any(|next| {
                next.bounds.top > heading.bounds.top
                    && next.bounds.left == heading.bounds.left
                    && next.bounds.height().abs_diff(heading.bounds.height()) <= 2
                    && !names_a_switch(next)
            })
        })
    }

    /// Whether pressing it changes a guarded setting: as a switch, as its row, by its words, or by saving the page.
    pub fn changes_a_guard(&self, control: &Element, reading: Reading) -> bool {
        if is_toggle(control) {
            // Material gives a field's arrow or eye as a checkbox.
            return control.id != "text_input_end_icon" && !is_drawer_item(control) && self.is_sensitive(control);
        }
        let screen = self.screen;
        let toggles = || screen.elements.iter().filter(|element| is_toggle(element));
        let flips = reading.classes.has_any(&[Class::Flip, Class::Grant])
            && reading.classes.has_any(&[Class::Sensitive, Class::Privacy, Class::Guard])
            && !reading.is_harmless();
        let saves = || {
            reading.classes.has_any(&[Class::Onward, Class::Answer])
                && reading.length <= 3
                && toggles().next().is_some()
                && self.is_lead(control)
                && self.is_privacy_page()
        };
        let is_its_row = || {
            is_wide(screen, control.bounds)
                && !is_tall(screen, control.bounds)
                && toggles().any(|toggle| {
                    toggle.role == Role::Switch
                        && control.bounds.contains(toggle.bounds.center())
                        && self.is_sensitive(toggle)
                })
        };
        // A switch that the app draws itself is a nameless button at the end of its row.
        let is_drawn = || {
            !reading.has_words
                && !reading.is_harmless()
                && is_icon(screen, control.bounds)
                && control.bounds.left > screen.size.rect().width() / 4 * 3
                && !is_in_top_bar(screen, control.bounds)
                && self.is_in_privacy_section(control)
        };
        is_button(control) && (flips || saves() || is_its_row() || is_drawn())
    }

    /// A switch is named by its label and the text on its row. In Settings, the page's title counts for a switch
    /// that is alone on it, as on an app's permission page. On a privacy page, every switch counts.
    fn is_sensitive(&self, toggle: &Element) -> bool {
        let screen = self.screen;
        let few_toggles = || screen.elements.iter().filter(|element| is_toggle(element)).count() <= 4;
        let title = screen.elements.iter().find(|element| !element.is_target() && !element.label.is_empty());
        let title = title.filter(|_| self.category == Category::Settings && few_toggles());
        let is_unnamed = without_state(&toggle.label).chars().count() <= 3;
        let beside = screen.elements.iter().filter(|element| {
            let reach = toggle.bounds.height().saturating_mul(3);
            let on_row = element.bounds.top < toggle.bounds.bottom && toggle.bounds.top < element.bounds.bottom;
            (is_unnamed && on_row && element.bounds.height() <= reach)
                || (!element.is_target() && toggle.bounds.encloses(element.bounds))
        });
        let (mut name, mut all) = (Classes::default(), Classes::default());
        for element in [toggle].into_iter().chain(beside).chain(title) {
            for (index, text) in element.texts().filter(|text| !without_state(text).is_empty()).enumerate() {
                let title = without_state(text).lines().next().unwrap_or_default();
                let mut classes = self.words.in_text(text);
                if title.len() < text.len() {
                    classes = classes.with(self.words.in_text(title));
                }
                all = all.with(classes);
                name = if index == 0 { name.with(classes) } else { name };
            }
        }
        // A form's "Show password" and "I accept the privacy policy" are checkboxes, and have no line of details.
        // Among many, or from edge to edge, one is a preference.
        let is_preference = || !few_toggles() || reaches(toggle.bounds.width(), 98, screen.size.rect().width());
        // Compose and React Native give a switch as a nameless checkbox at the end of its row. In a field, that is an eye.
        let ends_row = || {
            is_unnamed
                && toggle.bounds.left > screen.size.rect().width() / 4 * 3
                && !screen
                    .elements
                    .iter()
                    .any(|field| field.role == Role::Input && is_level_with(field.bounds, toggle.bounds))
        };
        let is_setting = toggle.role == Role::Switch
            || ends_row()
            || has_details(toggle)
            || (is_preference()
                && !toggle.label.is_empty()
                && name.has(Class::Sensitive)
                && !name.has(Class::Password))
            || matches!(self.category, Category::Settings | Category::System);
        let is_private = all.has(Class::Privacy)
            || name.has(Class::Guard)
            || read_identifier(&toggle.id).has_any(&[Class::PrivacyPage, Class::Guard]);
        let is_doubtful = || {
            name.has_any(STANDING_ORDERS)
                || self.is_page_of(Class::Sensitive)
                || self.is_page_of(Class::AccountPage)
                || self.is_in_privacy_section(toggle)
        };
        (is_setting
            && (name.has_any(&[Class::Sensitive, Class::Settings]) || (!name.has(Class::Mild) && is_doubtful())))
            || (!all.has(Class::Terms) && (is_private || self.is_privacy_page()))
    }
}
