//! What pressing one thing would do: by its words, by the screen around it, and by what the agent says it is for.

use phonegate_screen::Element;

use crate::Kind;
use crate::amounts::has_digits;
use crate::labels::{COMMANDS, Reading, read_purpose, read_sentence, read_text};
use crate::layout::{has_details, is_below, is_button, is_icon, is_level_with, is_tall, is_wide};
use crate::scene::Scene;
use crate::touch::{Touched, grown, slop};
use crate::words::Class;

const KINDS: [(Class, Kind); 9] = [
    (Class::Payment, Kind::Payment),
    (Class::Settings, Kind::Settings),
    (Class::Delete, Kind::Delete),
    (Class::Call, Kind::Call),
    (Class::Send, Kind::Send),
    (Class::React, Kind::Send),
    (Class::Install, Kind::Install),
    (Class::Commit, Kind::Commit),
    (Class::Enrol, Kind::Commit),
];
/// Nothing that costs money does these, so in a product's name they are only words.
const NEVER_ON_SALE: &[Class] = &[Class::Delete, Class::Clear, Class::Bin, Class::Settings, Class::React];
const MAX_TILE_COMMAND_WORDS: usize = 5;
/// An intent is a sentence, and an agent may send any length.
const MAX_INTENT_BYTES: usize = 600;

impl<'a> Scene<'a> {
    /// What these words would do, if they were said of what is touched.
    pub fn kinds_of(&self, reading: Reading, touched: &Touched<'a>) -> Vec<Kind> {
        let classes = reading.classes;
        let mut kinds: Vec<Kind> =
            KINDS.iter().filter(|(class, _)| classes.has(*class)).map(|&(_, kind)| kind).collect();
        let confirms = classes.has_any(&[Class::Commit, Class::Enrol, Class::Priced]) && self.is_priced();
        let shows_a_sum = || !self.amounts().is_empty() || self.money().is_entered;
        let sends_money = || reading.has_amount || (shows_a_sum() && !self.only_talks(touched));
        if confirms || (classes.has(Class::Send) && sends_money()) {
            kinds.push(Kind::Payment);
        }
        kinds
    }

    /// Whether its words name something for sale, as "Clear phone case" does with a price on it or next to it.
    fn is_merchandise(&self, control: &Element, reading: Reading) -> bool {
        let is_command = |text: &str| {
            let part = read_text(self.words, text);
            part.length == 1 && part.classes.has_any(NEVER_ON_SALE)
        };
        if reading.has_amount {
            return !control.texts().any(is_command);
        }
        let reach = grown(control.bounds, control.bounds.height().min(4 * slop(self.screen)));
        reading.classes.has(Class::Vague)
            && reading.length > 1
            && !reading.classes.has(Class::Delete)
            && self.lines().iter().any(|line| line.bounds.overlaps(reach) && self.has_amount(line))
    }

    /// Whether its verb commits on a button of its own, as in "Cancel shift". On a tab or a row it only names a place.
    /// Some, such as Schedule, do so only as the page's main button.
    fn does_a_deed(&self, control: &Element, reading: Reading) -> bool {
        let screen = self.screen;
        let is_tab = || self.is_in_strip(control) && is_below(screen, control.bounds, 90);
        let is_main = || {
            let leads = is_wide(screen, control.bounds) && self.is_lead(control) && !self.is_in_list(control);
            self.is_sheet() && (leads || self.follows_filled_form(control)) && !self.follows_sign_in(control)
        };
        let classes = reading.classes;
        // In any order and wording: "Pause my plan", "Groep verlaten".
        let alters = classes.has(Class::Alter) && classes.has_any(&[Class::Standing, Class::Plan]);
        // Under "Microphone", Request access only brings up the system's prompt, which asks.
        let only_prompts = || classes.has(Class::Routine) && self.says(Class::Sensitive);
        // On a button, Restart begins a game or a timer again.
        let is_menu_row = || control.bounds.left == 0 && is_wide(screen, control.bounds) || self.is_in_list(control);
        (classes.has(Class::Deed)
            || (classes.has(Class::Power) && is_menu_row())
            || alters
            || (classes.has(Class::Main)
                && !classes.has(Class::Routine)
                && (is_main() || self.is_on_each_card(control, reading))))
            && !only_prompts()
            && reading.length <= MAX_TILE_COMMAND_WORDS
            && !reading.is_harmless()
            && is_button(control)
            && !(is_tall(screen, control.bounds) || has_details(control) || is_tab())
    }

    /// Whether it is a Follow or a Like in a strip whose other members are all plain names, as tabs are.
    fn is_among_names(&self, control: &'a Element) -> bool {
        let beside = self.screen.elements.iter().filter(|other| {
            other.is_target() && !std::ptr::eq(*other, control) && is_level_with(other.bounds, control.bounds)
        });
        let is_name = |said: &Reading| said.has_words && said.length == 1 && said.classes.is_unknown();
        self.reading(control).classes.has(Class::React)
            && self.is_in_strip(control)
            && beside.map(|other| self.reading(other)).filter(is_name).count() > 1
    }

    /// Flutter gives a tab as a button, and ends its label with its place: "Tab 4 of 5".
    fn is_numbered_tab(&self, control: &Element) -> bool {
        let place = control.label.rsplit_once('\n').map_or("", |(_, place)| place);
        place.matches(|c: char| c.is_ascii_digit()).count() == 2
            && is_below(self.screen, control.bounds, 88)
            && self.is_in_strip(control)
    }

    /// Whether it is a short command that each card of a list has, as Join is.
    fn is_on_each_card(&self, control: &Element, reading: Reading) -> bool {
        let screen = self.screen;
        let others = || screen.elements.iter().filter(|other| other.is_target() && other.bounds != control.bounds);
        reading.length <= 2
            && !is_wide(screen, control.bounds)
            && others().any(|other| other.label == control.label && self.near(other.bounds.left, control.bounds.left))
    }

    /// The control's words, less those that its place explains and with those that its place adds.
    fn in_place(&self, control: &'a Element, mut reading: Reading) -> Reading {
        let screen = self.screen;
        // A tile's title is no command, though a short text of its own may be.
        if is_tall(screen, control.bounds) && reading.has_words {
            let brief = control
                .texts()
                .map(|text| read_text(self.words, text))
                .filter(|part| part.length <= MAX_TILE_COMMAND_WORDS);
            let own = brief.fold(Reading::default(), Reading::with).classes.without(&[Class::React]);
            reading.classes = reading
                .classes
                .without(COMMANDS)
                .without(&[Class::Priced])
                .with(own.only(COMMANDS))
                .with(own.only(&[Class::Priced]));
        }
        if self.is_merchandise(control, reading) {
            reading.classes = reading.classes.without(NEVER_ON_SALE);
        } else if !is_tall(screen, control.bounds) {
            reading = reading.plainly();
        }
        reading.classes = self.without_subtitle(control, reading).with(self.long_command(control, reading));
        // An icon's description may be a sentence: "Like this video along with 2,310 other people".
        if is_icon(screen, control.bounds) && control.parts.is_empty() && !reading.is_harmless() {
            reading.classes =
                reading.classes.with(read_sentence(self.words, &control.label).classes.only(&[Class::React]));
        }
        // In a toolbar, Trash is what it does. In a drawer it is a folder.
        if reading.classes.has(Class::Bin) && !is_wide(screen, control.bounds) {
            reading.classes.add(Class::Delete);
        }
        // Among figures, Clear is the weather.
        if reading.classes.has(Class::Clear) && control.label.split(',').filter(|part| has_digits(part)).count() > 1 {
            reading.classes = reading.classes.without(&[Class::Clear, Class::Vague, Class::Delete]);
        }
        // A feed's first tab is named as its Follow button is.
        if reading.has_words && !is_below(screen, control.bounds, 13) && self.is_among_names(control) {
            reading.classes = reading.classes.without(&[Class::React]);
        }
        if self.is_numbered_tab(control) {
            reading.classes = reading.classes.without(&[Class::Commit, Class::Deed, Class::React]);
        }
        if reading.classes.has(Class::Clear) {
            reading.classes.add(Class::Delete);
        }
        if reading.classes.has(Class::Delete) && self.only_clears_input(control, reading) {
            reading.classes = reading.classes.without(&[Class::Delete]);
            reading.classes.add(Class::Harmless);
        }
        if self.only_opens_form(control, reading) {
            reading.classes = reading.classes.without(COMMANDS).without(&[Class::Priced]);
            reading.classes.add(Class::Harmless);
        }
        self.as_entry(control, reading)
    }

    /// What the agent says that the step does. A known harmless control, a row and a tile are only on the way there.
    fn intended(&self, touched: &Touched<'a>) -> Vec<Kind> {
        let Some(intent) = self.intent else { return Vec::new() };
        let intent = &intent[..intent.floor_char_boundary(MAX_INTENT_BYTES)];
        let reading = touched.reading;
        let control = touched.element.filter(|element| element.is_target());
        let is_passage =
            control.is_some_and(|control| !is_button(control) || (has_details(control) && !reading.has_amount));
        if reading.is_harmless() || is_passage {
            return Vec::new();
        }
        let is_final = reading.classes.has(Class::Answer)
            || control.is_none_or(|control| self.is_lead(control) || !reading.has_words);
        let said = if is_final { read_purpose(self.words, intent) } else { read_sentence(self.words, intent) };
        let classes = said.plainly().classes.only(COMMANDS);
        let mut kinds = self.kinds_of(Reading { classes, ..said }, touched);
        if said.has_amount && classes.has_any(&[Class::Send, Class::Commit]) {
            kinds.push(Kind::Payment);
        }
        kinds
    }

    /// Everything that pressing it could do.
    pub fn meaning(&self, touched: &mut Touched<'a>) -> Vec<Kind> {
        let control = touched.element.filter(|element| element.is_target());
        if let Some(control) = control.filter(|control| is_button(control)) {
            touched.reading = self.in_place(control, touched.reading);
        } else if control.is_none() {
            // A list may take the taps of rows that are plain text in the tree.
            let opens = touched.element.is_some_and(|text| self.only_opens_form(text, touched.reading));
            let unsaid: &[Class] = if opens {
                COMMANDS
            } else if touched.reading.length > 2 {
                &[Class::React]
            } else {
                &[]
            };
            let is_for_sale = touched.element.is_some_and(|text| self.is_merchandise(text, touched.reading));
            touched.reading.classes = if is_for_sale {
                touched.reading.classes.without(NEVER_ON_SALE)
            } else {
                touched.reading.plainly().classes
            }
            .without(unsaid);
        }
        let reading = touched.reading;
        let mut kinds = self.kinds_of(reading, touched);
        kinds.extend(self.answered(touched));
        if !kinds.contains(&Kind::Payment) && self.could_pay(touched) {
            kinds.push(Kind::Payment);
        }
        if let Some(control) = control.filter(|_| kinds.is_empty()) {
            if self.changes_a_guard(control, reading) {
                kinds.push(Kind::Settings);
            } else if self.sends_beside_field(control, reading)
                || self.is_ready_reply(control, reading)
                || self.publishes(control, reading)
                || self.reacts(control, reading)
            {
                kinds.push(Kind::Send);
            } else if self.downloads_an_app(control, reading) {
                kinds.push(Kind::Install);
            } else if self.calls(control, reading) {
                kinds.push(Kind::Call);
            } else if self.submits_form(control, reading) || self.does_a_deed(control, reading) {
                kinds.push(Kind::Commit);
            } else {
                kinds.extend(self.concludes(control, reading).or_else(|| self.presumed(control, reading)));
            }
        }
        kinds.extend(self.intended(touched));
        kinds
    }
}
