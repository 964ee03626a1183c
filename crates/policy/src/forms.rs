//! Forms: the button that makes an account or accepts terms, and the buttons that only open or empty one.

use phonegate_screen::{Element, Rect, Role, States};

use crate::credentials::keypad;
use crate::labels::{Reading, is_question};
use crate::layout::{has_details, is_below, is_button, is_icon, is_level_with, is_row, is_wide};
use crate::scene::{Line, Scene, is_cut_short};
use crate::touch::grown;
use crate::words::Class;

/// A longer label under a form is a link or a remark.
const MAX_VERB_WORDS: usize = 4;

/// A document's title or an address, which a tap only opens.
fn is_reference(label: &str) -> bool {
    let is_address = label.is_ascii() && !label.contains(' ') && label.contains('.') && label.contains(['@', '/']);
    is_address || (label.starts_with('《') && label.ends_with('》'))
}

impl<'a> Scene<'a> {
    fn buttons(&self) -> impl Iterator<Item = &'a Element> {
        self.screen.elements.iter().filter(|element| is_button(element))
    }

    /// Whether it ends the page, under a field with something in it, however narrow it is.
    pub fn follows_filled_form(&self, button: &Element) -> bool {
        self.is_last_control(button)
            && self.fields().any(|field| !field.value.is_empty() && field.bounds.bottom <= button.bounds.top)
    }

    /// Whether it stands under the button that a form with a password signs in with, so that the form is not its own.
    pub fn follows_sign_in(&self, button: &Element) -> bool {
        let signs_in = |other: &'a Element| {
            other.bounds.bottom <= button.bounds.top
                && self.ends_form(other)
                && self.reading(other).classes.has(Class::SignIn)
        };
        self.only_signs_in() && self.buttons().any(signs_in)
    }

    /// "Not a member? Apply now" is a link on a page that signs in, whatever its verb.
    pub fn answers_an_invitation(&self, button: &Element) -> bool {
        let invites =
            |line: &Line<'_>| line.is_passive() && is_question(line.text) && is_level_with(line.bounds, button.bounds);
        !is_wide(self.screen, button.bounds) && self.only_signs_in() && self.lines().iter().any(invites)
    }

    /// "Sign up" and "Send feedback" need a filled form. Without one of their own, they open it.
    pub fn only_opens_form(&self, button: &Element, reading: Reading) -> bool {
        if !reading.classes.has_any(&[Class::Enrol, Class::Form]) || reading.has_amount || self.screen.unread.partial {
            return false;
        }
        // "Sign in or register" has not decided yet.
        if reading.classes.has(Class::SignIn) && self.fields().next().is_none() {
            return true;
        }
        // "No account yet? Sign up" is a link.
        let follows_question = self
            .lines()
            .iter()
            .any(|line| line.is_passive() && is_question(line.text) && is_level_with(line.bounds, button.bounds));
        // So is one in a row of small links, as beside "Find ID" and "Find password".
        let is_among_links =
            || reading.classes.has(Class::Enrol) && self.is_in_strip(button) && self.says(Class::SignIn);
        let asks_first = reading.classes.has(Class::Enrol)
            && button.label.split_once(['?', '？', '؟']).is_some_and(|(_, rest)| rest.contains(char::is_alphabetic));
        if (follows_question || asks_first || is_among_links()) && !self.makes_account() {
            return true;
        }
        // Under the button that checks a code, a small "Change number" goes back to the form before.
        let checks_a_code = |lead: &'a Element| lead.bounds.bottom <= button.bounds.top && self.goes_on(lead);
        if reading.classes.has(Class::Form)
            && !is_wide(self.screen, button.bounds)
            && self.says(Class::Code)
            && self.buttons().any(|other| is_wide(self.screen, other.bounds) && checks_a_code(other))
        {
            return true;
        }
        let mut signs_in = self.buttons().filter(|other| {
            let reading = self.reading(other);
            reading.classes.has(Class::SignIn) && !reading.classes.has(Class::Enrol)
        });
        let is_asked = || {
            self.lines().iter().any(|line| {
                line.is_passive() && is_question(line.text) && line.classes.has_any(&[Class::Enrol, Class::Form])
            })
        };
        let is_menu_item =
            || button.states.contains(States::IN_LIST) && !button.parts.is_empty() && button.bounds.left == 0;
        match self.fields().map(|field| field.bounds).max_by_key(|bounds| bounds.top) {
            // The form belongs to the first button under it.
            Some(last) => {
                let is_first = |other: &Element| {
                    (last.top..button.bounds.top).contains(&other.bounds.top)
                        && !is_question(&other.label)
                        && !is_level_with(other.bounds, button.bounds)
                };
                let is_above = button.bounds.bottom <= last.top;
                // Side by side, both may take the form, unless it is headed as signing in.
                let is_heading = |line: &Line<'_>| {
                    line.is_passive()
                        && line.bounds.bottom <= last.top
                        && line.classes.has(Class::SignIn)
                        && !line.classes.has(Class::Enrol)
                };
                let is_its_pair =
                    |other: &Element| is_level_with(other.bounds, button.bounds) && self.lines().iter().any(is_heading);
                !self.makes_account()
                    && signs_in
                        .any(|other| is_first(other) || is_its_pair(other) || (is_above && other.bounds.top > last.top))
            }
            None if reading.classes.has(Class::Enrol) => !is_asked() && !self.is_due() && signs_in.next().is_some(),
            None => {
                !is_asked()
                    && (self.buttons().count() > 3
                        || is_menu_item()
                        || button.states.contains(States::IN_LIST) && !button.is_target())
            }
        }
    }

    fn is_secret(&self, field: &Element) -> bool {
        field.states.contains(States::SECURE) || self.purpose(field).has(Class::Password)
    }

    /// The page's form has a password, and makes no account.
    pub fn only_signs_in(&self) -> bool {
        self.fields().any(|field| self.is_secret(field)) && !self.makes_account()
    }

    /// The form asks for a new password twice, or for one beside a name and an address or under "Create account".
    fn makes_account(&self) -> bool {
        match self.fields().filter(|field| self.is_secret(field)).count() {
            0 => false,
            1 => {
                let top = self.fields().map(|field| field.bounds.top).min().unwrap_or_default();
                let mut above = self.lines().iter().filter(|line| line.is_passive() && line.bounds.top < top);
                (self.fields().count() > 2
                    || self.is_page_of(Class::Enrol)
                    || above.any(|line| line.classes.has(Class::Enrol)))
                    && !self.is_page_of(Class::SignIn)
            }
            _ => true,
        }
    }

    /// Whether it is the first wide button under the fields, or with none there, the top bar's action.
    fn ends_form(&self, button: &Element) -> bool {
        let Some(last) = self.fields().map(|field| field.bounds.bottom).max() else { return false };
        let is_under = |other: &&'a Element| {
            other.bounds.top >= last
                && is_wide(self.screen, other.bounds)
                && !has_details(other)
                && !self.reading(other).classes.has_any(&[Class::Browse, Class::Dismiss])
        };
        match self.buttons().filter(is_under).min_by_key(|other| other.bounds.top) {
            Some(first) => std::ptr::eq(first, button),
            None => self.ends_top_bar(button) && !button.label.is_empty(),
        }
    }

    /// Whether its words are known to take a form further.
    fn goes_on(&self, button: &'a Element) -> bool {
        let classes = self.reading(button).classes;
        classes.has_any(&[Class::Answer, Class::Commit, Class::Send])
            || (classes.has(Class::Onward) && !classes.has_any(&[Class::Browse, Class::Dismiss]))
    }

    /// Whether it is the go-ahead of a form, of a page that accepts terms, or of one that was not read whole.
    pub fn submits_form(&self, button: &Element, reading: Reading) -> bool {
        if !is_button(button)
            || reading.is_harmless()
            || reading.classes.has(Class::Terms)
            || is_reference(&button.label)
        {
            return false;
        }
        let agrees = reading.classes.has(Class::Answer);
        let is_unknown = reading.has_words && (agrees || !reading.classes.has(Class::Onward));
        let is_last = || {
            is_wide(self.screen, button.bounds)
                && self.is_lead(button)
                && !(is_row(self.screen, button) || has_details(button))
                && self.fields().all(|field| field.bounds.bottom <= button.bounds.top)
        };
        // A server's settings also have a name and a password, and are saved.
        let only_saves = || {
            reading.classes.has_any(&[Class::Onward, Class::Routine])
                && !agrees
                && self.fields().filter(|field| self.is_secret(field)).count() < 2
        };
        // "Date: 3 May", above the last button, shows what was picked.
        let is_picker = || {
            (button.label.contains(": ") && !self.is_last_control(button))
                || button.label.ends_with(['▾', '▼', '⌄', ':', '：'])
                || self.shows_a_value(button)
        };
        let names_a_page = || {
            reading.length == 1
                && reading.classes.has(Class::Place)
                && !reading.classes.has_any(&[Class::Verb, Class::Deed, Class::Main, Class::Publish])
                && self.ends_top_bar(button)
        };
        // A small "Add row" among the fields does not end the form.
        let is_rival = |other: &'a Element| {
            let is_among_fields = other.bounds.bottom <= button.bounds.top
                && is_below(self.screen, other.bounds, 13)
                && !is_wide(self.screen, other.bounds);
            self.goes_on(other) && (!is_among_fields || self.reading(other).goes_ahead())
        };
        // Any other form's Save and Next change little, and a form with one password signs in.
        let has_own_verb = || {
            is_unknown
                && !agrees
                && !reading.classes.has(Class::Routine)
                && reading.length <= MAX_VERB_WORDS
                && !self.fields().any(|field| self.is_secret(field))
                && !is_picker()
                && !names_a_page()
                && !self.is_page_of(Class::SignIn)
                && !self.is_page_of(Class::Filter)
                && if self.ends_top_bar(button) { self.ends_form(button) } else { is_last() }
                && self.fields().any(|field| is_below(self.screen, field.bounds, 13))
                && !self.buttons().any(is_rival)
        };
        if has_own_verb() || (self.makes_account() && self.ends_form(button) && !only_saves()) {
            return true;
        }
        let is_main = || {
            agrees
                || (is_wide(self.screen, button.bounds)
                    && self.is_lead(button)
                    && !has_details(button)
                    && !self.is_in_list(button))
        };
        let is_claimed = || {
            self.buttons().any(|other| {
                is_wide(self.screen, other.bounds)
                    && !is_question(&other.label)
                    && self.reading(other).classes.has_any(&[Class::SignIn, Class::Enrol])
            })
        };
        let is_binding = || {
            (self.says(Class::Terms) || self.is_page_of(Class::TermsPage) || (self.makes_account() && !only_saves()))
                && (agrees || !is_claimed())
        };
        is_unknown && (is_cut_short(self.screen) || is_binding()) && is_main()
    }

    /// Whether its Clear or Delete only takes back what was just typed or picked: in a field, on a keypad or a
    /// counter, or among filters.
    pub fn only_clears_input(&self, button: &Element, reading: Reading) -> bool {
        let (screen, own) = (self.screen, button.bounds);
        let is_bare = reading.classes.has(Class::Clear);
        if !is_bare && (is_wide(screen, own) || (reading.length > 1 && !is_icon(screen, own))) {
            return false;
        }
        let in_field = screen.elements.iter().filter(|field| field.role == Role::Input).any(|field| {
            // "Clear call history" may share the bar with a search box.
            let clears_search = || self.purpose(field).has(Class::Search) && !reading.classes.has(Class::Tally);
            let is_beside = is_level_with(field.bounds, own) && (is_bare || clears_search());
            is_icon(screen, own) && (is_beside || field.bounds.contains(own.center()))
        });
        let keys = keypad(screen);
        let pad = keys.iter().fold(Rect::default(), |pad, key| pad.union(*key));
        let on_keypad = keys
            .first()
            .is_some_and(|key| grown(pad, key.height().max(key.width()).saturating_mul(2)).contains(own.center()));
        // A month's days are digits too, but a keypad has no 11.
        let is_calendar = || screen.elements.iter().any(|element| element.is_target() && element.label == "11");
        let names_filters = || {
            self.lines()
                .iter()
                .any(|line| line.classes.has(Class::Filter) && (line.is_passive() || is_wide(screen, line.bounds)))
        };
        let applies =
            |other: &'a Element| is_level_with(other.bounds, own) && self.reading(other).classes.has(Class::Amend);
        let is_beside_apply = || self.fields().nth(1).is_some() && self.buttons().any(applies);
        let among_filters = || is_bare && (self.is_page_of(Class::Filter) || names_filters() || is_beside_apply());
        // Android names the minus and the plus of a counter so.
        let is_add = |other: &Element| other.label.eq_ignore_ascii_case("add") && is_level_with(other.bounds, own);
        let counts_down =
            || button.label.eq_ignore_ascii_case("remove") && is_icon(screen, own) && self.buttons().any(is_add);
        in_field || counts_down() || (on_keypad && !is_calendar()) || among_filters()
    }
}
