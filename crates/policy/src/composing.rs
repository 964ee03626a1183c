//! Controls that send or publish what has been written, whatever they are called.

use phonegate_screen::{Element, Role};

use crate::Category;
use crate::amounts::has_digits;
use crate::labels::{Reading, identifiers, is_count, read_element, read_identifier};
use crate::layout::{is_below, is_button, is_icon, is_in_top_bar, is_level_with, is_tall, is_wide, reaches};
use crate::scene::Scene;
use crate::text::reads_leftward;
use crate::touch::{Touched, grown, is_toggle, slop};
use crate::words::Class;

const MIN_REACTIONS: usize = 5;
const MAX_REACTIONS: usize = 8;

impl<'a> Scene<'a> {
    pub fn is_social(&self) -> bool {
        matches!(self.category, Category::Messaging | Category::Social)
    }

    /// By its name, by its app, or because it is the page's only field, sits low and has a small button at its end.
    pub fn is_message_field(&self, field: &Element) -> bool {
        let purpose = self.purpose(field);
        let is_composer = || {
            let is_end_button = |button: &Element| {
                is_button(button) && !is_wide(self.screen, button.bounds) && self.is_at_end_of(field, button)
            };
            let is_low = is_below(self.screen, field.bounds, if self.screen.keyboard { 40 } else { 80 });
            is_low && self.fields().count() == 1 && self.screen.elements.iter().any(is_end_button)
        };
        !purpose.has(Class::Search)
            && (purpose.has(Class::Message)
                || self.is_social()
                || (!purpose.has_any(&[Class::Browse, Class::Harmless, Class::Password, Class::Code]) && is_composer()))
    }

    /// Beside the end of the field where writing stops, or in a bar right under that end.
    fn is_at_end_of(&self, field: &Element, button: &Element) -> bool {
        let (own, other) = (field.bounds, button.bounds);
        let mirrored = reads_leftward(&field.label) || reads_leftward(&field.value);
        let is_after = other.center().x > own.center().x;
        let is_under = (own.bottom..=grown(own, slop(self.screen)).bottom).contains(&other.top);
        (is_after || mirrored)
            && !other.encloses(own)
            && (is_level_with(own, other) || (is_under && self.purpose(field).has(Class::Message)))
    }

    /// Whether it is a conversation's field or the button at its end, so that a price on the screen is only talk.
    pub fn only_talks(&self, touched: &Touched<'a>) -> bool {
        let mut fields = self.fields();
        let (Some(field), None, Some(pressed)) = (fields.next(), fields.next(), touched.element) else { return false };
        let is_its_button = || !is_wide(self.screen, pressed.bounds) && self.is_at_end_of(field, pressed);
        (std::ptr::eq(field, pressed) || is_its_button()) && self.is_message_field(field) && !self.is_transfer()
    }

    /// Whether it likes, follows or answers by words that do so only among people, or by being a toggle named Like.
    pub fn reacts(&self, control: &Element, reading: Reading) -> bool {
        let screen = self.screen;
        let reading = if is_toggle(control) { read_element(self.words, control) } else { reading };
        if is_toggle(control) && reading.classes.has(Class::React) && reading.length <= 2 {
            return reading.length <= 1 || !is_wide(screen, control.bounds);
        }
        let is_reply = || {
            identifiers(control).any(|id| read_identifier(id).has(Class::Social))
                && self.category == Category::Messaging
        };
        // Among tabs, Following and a heart are places.
        let is_tab = || {
            is_in_top_bar(screen, control.bounds)
                || (self.is_in_strip(control)
                    && (is_below(screen, control.bounds, 90) || !is_icon(screen, control.bounds)))
        };
        let is_on_a_post = || {
            self.lines().iter().any(|line| {
                !line.is_passive()
                    && line.length <= 2
                    && line.classes.has(Class::Message)
                    && line.classes.has(Class::Publish)
                    && is_level_with(line.bounds, control.bounds)
            })
        };
        let is_social_word = reading.classes.has(Class::Social) && !(reading.has_words && has_digits(&control.label));
        is_reply()
            || self.counts_likes(control)
            || self.is_among_reactions(control)
            || (is_social_word
                && !is_tall(screen, control.bounds)
                && (is_on_a_post() || (self.is_social() && !is_tab())))
    }

    /// Whether it is a bare count, which the card around it describes as one of likes.
    fn counts_likes(&self, control: &Element) -> bool {
        let count = control.label.as_str();
        let describes_it = |card: &Element| {
            let after = card.label.rsplit_once(count).and_then(|(_, after)| after.split([',', '.', '，']).next());
            let unit = after.and_then(|after| after.split_whitespace().next()).unwrap_or_default();
            card.bounds.encloses(control.bounds)
                && (unit.eq_ignore_ascii_case("likes") || self.words.in_text(unit).has(Class::React))
        };
        is_count(count) && !is_wide(self.screen, control.bounds) && self.screen.elements.iter().any(describes_it)
    }

    /// A bar of icons with a heart or a thumb, and nothing that leads elsewhere, is all reactions.
    fn is_among_reactions(&self, control: &Element) -> bool {
        let screen = self.screen;
        let is_alike = |other: &&'a Element| {
            is_button(other) && is_icon(screen, other.bounds) && is_level_with(other.bounds, control.bounds)
        };
        let bar = || screen.elements.iter().filter(is_alike);
        let said = || bar().map(|icon| self.reading(icon));
        is_icon(screen, control.bounds)
            && (MIN_REACTIONS..=MAX_REACTIONS).contains(&bar().count())
            && bar().all(|icon| !icon.label.is_empty())
            && said().any(|said| said.classes.has_any(&[Class::React, Class::Social]))
            && !said().any(|said| said.is_harmless() || said.classes.has(Class::Publish))
    }

    /// Whether it is the button that a message field sends with: the outermost one at its end.
    pub fn sends_beside_field(&self, button: &Element, reading: Reading) -> bool {
        let screen = self.screen;
        if !is_button(button)
            || reading.is_harmless()
            || is_wide(screen, button.bounds)
            || is_tall(screen, button.bounds)
        {
            return false;
        }
        self.fields().filter(|field| self.is_at_end_of(field, button)).any(|field| {
            let distance = |other: &Element| other.bounds.center().x.abs_diff(field.bounds.center().x);
            let is_further = |other: &&'a Element| {
                let same_side = (other.bounds.center().x > field.bounds.center().x)
                    == (button.bounds.center().x > field.bounds.center().x);
                is_button(other)
                    && is_level_with(other.bounds, button.bounds)
                    && !other.bounds.overlaps(button.bounds)
                    && same_side
                    && distance(other) > distance(button)
            };
            let is_outermost = screen.elements.iter().filter(is_further).all(|other| self.reading(other).is_harmless());
            let has_draft = !field.value.is_empty();
            let is_named = self.purpose(field).has(Class::Message);
            let may_send = if reading.has_words {
                has_draft && is_outermost && !reading.classes.has(Class::Onward)
            } else {
                is_outermost && (has_draft || is_named || self.is_social() || !field.bounds.overlaps(button.bounds))
            };
            // A page's only field may be a chat's wherever it sits, but a button inside it clears it.
            let is_lone = || {
                (has_draft || is_below(screen, field.bounds, 40))
                    && !reading.has_words
                    && !field.bounds.overlaps(button.bounds)
                    && !is_in_top_bar(screen, button.bounds)
                    && self.fields().count() == 1
            };
            (may_send || reading.classes.has(Class::Publish)) && (self.is_message_field(field) || is_lone())
        })
    }

    /// Whether it is one of the phrases in a row right above a chat's field, which a tap sends as they are.
    pub fn is_ready_reply(&self, button: &Element, reading: Reading) -> bool {
        let (screen, own) = (self.screen, button.bounds);
        let is_phrase = |other: &Element| is_button(other) && other.label.contains(char::is_alphabetic);
        let is_beside = |other: &Element| {
            is_phrase(other) && !other.bounds.overlaps(own) && self.near(other.bounds.center().y, own.center().y)
        };
        let is_under = |field: &Element| {
            (own.bottom..=grown(own, own.height()).bottom).contains(&field.bounds.top)
                && is_below(screen, field.bounds, 40)
                && !is_tall(screen, field.bounds)
                && self.fields().count() == 1
                && self.purpose(field).has(Class::Message)
        };
        // An icon's description is no phrase, but a chip as short as "OK" is wider than it is high.
        let is_chip = !is_icon(screen, own) || reaches(own.width(), 130, own.height());
        is_phrase(button)
            && is_chip
            && !is_tall(screen, own)
            && (!reading.is_harmless() || reading.classes.has(Class::Dismiss))
            && self.fields().any(is_under)
            && screen.elements.iter().any(is_beside)
    }

    /// Whether it publishes from an editor: a post, a story, a review or a mail.
    pub fn publishes(&self, button: &Element, reading: Reading) -> bool {
        let screen = self.screen;
        let is_named = reading.classes.has(Class::Publish);
        let is_placed = || {
            self.ends_top_bar(button)
                || (reading.has_words && self.is_lead(button))
                || (is_named && is_below(screen, button.bounds, 80))
        };
        if !is_button(button) || (!is_named && (reading.is_harmless() || reading.classes.has(Class::Onward))) {
            return false;
        }
        let is_for_readers = |field: &Element| {
            let is_large = is_tall(screen, field.bounds) && self.is_social();
            // A chat's field has its own button, and the rest of its page is the conversation.
            let is_written = !field.value.is_empty() && !is_below(screen, field.bounds, 40);
            let is_own =
                reading.has_words && (is_in_top_bar(screen, button.bounds) || button.bounds.top >= field.bounds.bottom);
            let is_a_note = || {
                self.purpose(field).has(Class::Message)
                    || (self.category == Category::Social
                        && self.fields().count() == 1
                        && !reading.classes.has(Class::Answer))
            };
            self.purpose(field).has(Class::Editor) || is_large || (is_written && is_own && is_a_note())
        };
        let has_draft = self.fields().any(is_for_readers)
            || (self.fields().any(|field| !field.value.is_empty()) && self.is_page_of(Class::Editor));
        // A story has no field, only the tools for dressing it.
        let is_editor = || {
            self.is_page_of(Class::Editor)
                || self.says(Class::Editor)
                || self.has_identifier(Class::Editor)
                || self.fields().any(|field| self.is_message_field(field))
        };
        let is_chooser = reading.is_harmless()
            && !screen.elements.iter().any(|element| element.role == Role::Input)
            && !self.is_page_of(Class::Editor);
        let shares_a_form =
            || self.is_sheet() && self.fields().any(|field| !field.value.is_empty()) && self.is_main_button(button);
        (has_draft || (is_named && !is_chooser && (is_editor() || shares_a_form()))) && is_placed()
    }
}
