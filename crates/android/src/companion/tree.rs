//! From a host's tree to a screen.

use phonegate_driver::Result;
use phonegate_screen::{App, Node, Rect, Role, Screen, Size, States, Unread, Window, elements};
use serde::Deserialize;

use super::requests::HANDLE_BITS;
use crate::roles::{role_of_class, role_of_description, short_id};

const STATES: [(u32, States); 9] = [
    (1, States::CLICKABLE),
    (2, States::CLICKABLE),
    (4, States::CHECKABLE),
    (8, States::CHECKED),
    (16, States::SELECTED),
    (32, States::SCROLLABLE),
    (128, States::FOCUSED),
    (512, States::DISABLED),
    (1024, States::SECURE),
];
const EDITABLE: u32 = 64;
const HEADING: u32 = 4096;

#[derive(Deserialize)]
pub struct Tree {
    #[serde(skip)]
    pub(super) connection: u64,
    /// The sequence number before the read began.
    pub seq: u64,
    /// The screen changed during the read.
    pub changed: bool,
    width: u32,
    height: u32,
    rotation: u8,
    screen_on: bool,
    locked: bool,
    keyboard: bool,
    app: Option<Labelled>,
    windows: Vec<SentWindow>,
}

#[derive(Deserialize)]
pub(crate) struct Labelled {
    package: String,
    label: String,
}

impl From<&Labelled> for App {
    fn from(Labelled { package, label }: &Labelled) -> Self {
        Self::new(package, if label == package { "" } else { label })
    }
}

#[derive(Deserialize)]
struct SentWindow {
    id: i64,
    #[serde(rename = "type")]
    kind: String,
    package: String,
    title: String,
    focused: bool,
    active: bool,
    bounds: [i32; 4],
    region: Option<Vec<[i32; 4]>>,
    #[serde(default)]
    nodes: Vec<SentNode>,
}

/// Sent as an array in this order, from whose end empty items are left off.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SentNode {
    depth: usize,
    handle: u64,
    flags: u32,
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
    class: String,
    text: String,
    description: String,
    hint: String,
    id: String,
    role: String,
    state: String,
    extras: Extras,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    error: String,
    tooltip: String,
    range: Option<[f64; 3]>,
}

impl Tree {
    /// The screen is on, and no window gave a node.
    pub fn is_blank(&self) -> bool {
        self.screen_on && self.windows.iter().all(|window| window.nodes.is_empty())
    }

    pub(crate) fn is_lit(&self) -> bool {
        self.screen_on
    }

    pub(crate) fn app(&self) -> Option<App> {
        self.app.as_ref().map(App::from)
    }

    /// The same for as long as the same windows show, and the same one has the focus.
    pub(crate) fn window_ids(&self) -> Vec<(i64, bool)> {
        self.windows.iter().map(|window| (window.id, window.focused)).collect()
    }

    /// `page` is the front window's activity or title, which accessibility does not tell.
    pub fn into_screen(self, page: &str) -> Result<Screen> {
        let (app, size, connection) =
            (self.app().unwrap_or_default(), Size::new(self.width, self.height), self.connection);
        let window = |sent: SentWindow| {
            let in_front = sent.package == app.id && (sent.focused || sent.active) && !page.is_empty();
            Window {
                region: sent.covers(size),
                name: if in_front { page.into() } else { sent.title },
                app: sent.package,
                nodes: sent.nodes.into_iter().map(|node| node.into_node(connection)).collect(),
            }
        };
        let windows: Vec<Window> = self.windows.into_iter().map(window).collect();
        Ok(Screen {
            elements: elements(size, &windows)?,
            unread: Unread::of(size, &windows, &app.id),
            app,
            page: page.into(),
            size,
            rotation: self.rotation % 4,
            keyboard: self.keyboard,
            locked: self.locked,
            asleep: !self.screen_on,
            ..Screen::default()
        })
    }
}

impl SentWindow {
    fn covers(&self, screen: Size) -> Vec<Rect> {
        let rect = |[left, top, right, bottom]: [i32; 4]| Rect::new(left, top, right, bottom);
        // A screen reader's highlight or a magnifier lies over everything, and lets touches through.
        let is_veil = matches!(&*self.kind, "accessibility_overlay" | "magnification")
            && rect(self.bounds).area() > screen.rect().area() / 2;
        match &self.region {
            Some(region) => region.iter().copied().map(rect).collect(),
            None if is_veil => Vec::new(),
            None => vec![rect(self.bounds)],
        }
    }
}

impl SentNode {
    fn into_node(self, connection: u64) -> Node {
        let states: States =
            STATES.iter().filter(|(flag, _)| self.flags & flag != 0).map(|&(_, state)| state).collect();
        let role = match role_of_description(&self.role).unwrap_or_else(|| role_of_class(&self.class)) {
            _ if self.flags & EDITABLE != 0 => Role::Input,
            Role::Text if states.contains(States::SECURE) => Role::Input,
            Role::Text if self.flags & HEADING != 0 => Role::Heading,
            role => role,
        };
        let Extras { error, tooltip, range } = self.extras;
        let says_its_state = role == Role::Input || states.intersects(States::CHECKABLE | States::SELECTED);
        let text = match range.filter(|[min, max, _]| max > min) {
            _ if states.contains(States::SECURE) => String::new(),
            _ if !self.text.is_empty() || says_its_state => self.text,
            Some([min, max, now]) if self.state.is_empty() => format!("{:.0}%", (now - min) / (max - min) * 100.0),
            _ => self.state,
        };
        let description = match self.description {
            description if description.is_empty() && text.is_empty() && error.is_empty() => tooltip,
            description if error.is_empty() => description,
            description => format!("{description} (error: {error})"),
        };
        Node {
            depth: self.depth,
            role,
            text,
            description,
            hint: self.hint,
            id: short_id(&self.id).into(),
            class: self.class,
            states,
            bounds: Rect::new(self.left, self.top, self.right, self.bottom),
            drawing_order: 0,
            handle: (self.handle >> HANDLE_BITS == 0).then_some(connection << HANDLE_BITS | self.handle),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn window(kind: &str, bounds: [i32; 4], more: Value) -> Value {
        let mut window = json!({"id": 1, "type": kind, "package": "a", "title": "", "focused": false, "active": false, "bounds": bounds});
        window.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        window
    }

    fn read(windows: Value) -> Vec<(Role, String, String)> {
        let tree = json!({"seq": 0, "changed": false, "width": 1000, "height": 2000, "rotation": 0, "screen_on": true,
            "locked": false, "keyboard": false, "windows": windows});
        let screen = serde_json::from_value::<Tree>(tree).unwrap().into_screen("").unwrap();
        screen.elements.into_iter().map(|element| (element.role, element.label, element.value)).collect()
    }

    #[test]
    fn what_only_the_companion_knows_reaches_the_elements() {
        let nodes = json!([
            [0, 1, 0, 0, 0, 1000, 2000],
            [1, 2, 1, 0, 100, 900, 200, "android.view.View", "Inbox", "", "", "", "Tab"],
            [1, 3, 0, 0, 300, 900, 400, "android.widget.SeekBar", "", "Volume", "", "", "", "", {"range": [0, 8, 2]}],
            [1, 4, 64, 0, 500, 900, 600, "my.Editor", "x", "", "Email", "", "", "", {"error": "No @"}],
            [1, 5, 1088, 0, 700, 900, 800, "android.widget.EditText", "leaked", "", "PIN"],
        ]);
        let expected = [
            (Role::Tab, "Inbox", ""),
            (Role::Slider, "Volume", "25%"),
            (Role::Input, "(error: No @), Email", "x"),
            (Role::Input, "PIN", ""),
        ];
        let found = read(json!([window("application", [0, 0, 1000, 2000], json!({"nodes": nodes}))]));
        assert_eq!(found, expected.map(|(role, label, value)| (role, label.into(), value.into())));
    }

    #[test]
    fn a_window_covers_only_where_it_takes_touches() {
        let nodes = json!([[0, 1, 1, 400, 1400, 600, 1500, "android.widget.Button", "Go"]]);
        let app = window("application", [0, 0, 1000, 2000], json!({"nodes": nodes}));
        let under = |kind, more| read(json!([window(kind, [0, 500, 1000, 2000], more), app])).len();
        assert_eq!(under("input_method", json!({})), 0);
        assert_eq!(under("input_method", json!({"region": [[0, 900, 150, 1600]]})), 1);
        assert_eq!(under("accessibility_overlay", json!({})), 1);
    }
}
