//! The XML of `uiautomator dump`, and Appium's variant of it.

use std::borrow::Cow;

use phonegate_driver::{Error, Result};
use phonegate_screen::{
    App, Listing, MAX_DEPTH, MAX_NODES, MAX_TREE_BYTES, Node, Rect, Role, Screen, Size, States, TreeTooLarge, Unread,
    Window, list,
};
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use crate::{
    roles::{role_of_class, short_id},
    system_ui::with_system_parts,
    util::{gist, parse_rect},
};

#[derive(Debug, Default)]
pub(crate) struct Dump {
    pub rotation: u8,
    /// One for each root, top-most first.
    pub windows: Vec<Window>,
    /// Around everything in it, which for a dialog is less than the screen.
    extent: Rect,
}

/// Reads a saved dump, with whatever was printed around it. Of several documents, the first.
pub fn inspect(bytes: &[u8]) -> Result<Screen> {
    let dump = Dump::parse(bytes)?;
    let size = Size::new(dump.extent.right.max(0).unsigned_abs(), dump.extent.bottom.max(0).unsigned_abs());
    let Listing { elements, behind, pieces } = list(size, &dump.windows)?;
    Ok(with_system_parts(Screen {
        app: App::new(dump.package(), ""),
        size,
        rotation: dump.rotation,
        elements,
        behind,
        pieces,
        unread: Unread::of(size, &dump.windows, dump.package()),
        ..Screen::default()
    }))
}

impl Dump {
    /// Fails with `InvalidArgument` when there is no whole dump, and `Unsupported` past a limit.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_TREE_BYTES {
            return Err(TreeTooLarge::Bytes.into());
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let Some(xml) = text.find("<hierarchy").and_then(|start| text.get(start..)) else {
            return Err(Error::InvalidArgument(format!("the dump has no screen; it holds {}", gist(&text))));
        };
        let mut reader = Reader::from_str(xml);
        let (mut dump, mut open, mut count) = (Self::default(), 0_usize, 0);
        loop {
            let (tag, has_children) = match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => (tag, true),
                Event::Empty(tag) => (tag, false),
                Event::End(_) if open <= 1 => return Ok(dump.stacked()),
                Event::End(_) => {
                    open -= 1;
                    continue;
                }
                Event::Eof => return Err(damaged("it ends before </hierarchy>")),
                _ => continue,
            };
            match open.checked_sub(1) {
                None => dump.read_header(&tag)?,
                Some(_) if count >= MAX_NODES => return Err(TreeTooLarge::Nodes.into()),
                Some(MAX_DEPTH..) => return Err(TreeTooLarge::Depth.into()),
                Some(depth) => {
                    dump.read_node(&tag, depth)?;
                    count += 1;
                }
            }
            open += usize::from(has_children);
            if open == 0 {
                return Ok(dump);
            }
        }
    }

    /// Some tools dump every window, in no order. Bars and panels lie over the app, which is far larger.
    fn stacked(mut self) -> Self {
        let root = |window: &Window| window.nodes.first().map(|root| root.bounds).unwrap_or_default();
        let largest = self.windows.iter().map(|window| root(window).area()).max().unwrap_or(0);
        for window in self.windows.iter_mut().filter(|window| root(window).area() < largest / 4) {
            window.region = vec![root(window)];
        }
        self.windows.sort_by_key(|window| window.region.is_empty());
        self
    }

    /// Of the largest window, since some tools dump the status bar too.
    pub fn package(&self) -> &str {
        let area = |window: &&Window| window.nodes.first().map_or(0, |root| root.bounds.area());
        self.windows.iter().rev().max_by_key(area).map_or("", |window| &window.app)
    }

    fn read_header(&mut self, tag: &BytesStart) -> Result<()> {
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            let number = attribute.value.parse::<u16>().unwrap_or(0);
            match attribute.key.into_inner() {
                "rotation" => self.rotation = (number % 4) as u8,
                "width" => self.extent.right = number.into(),
                "height" => self.extent.bottom = number.into(),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_node(&mut self, tag: &BytesStart, depth: usize) -> Result<()> {
        let mut node = Node { depth, ..Node::default() };
        let (mut package, mut shown, mut heading, mut shows_hint) = (String::new(), true, false, None);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            let value: &str = &attribute.value;
            match (attribute.key.into_inner(), value) {
                ("enabled", "false") => node.states |= States::DISABLED,
                ("displayed" | "visible-to-user", "false") => shown = false,
                ("text", _) => node.text = unescaped(value),
                ("content-desc", _) => node.description = unescaped(value),
                ("showing-hint", said) => shows_hint = Some(said == "true"),
                ("hint", _) => node.hint = unescaped(value),
                (_, "false" | "") => {}
                ("class", _) => node.class = value.into(),
                ("resource-id", _) => node.id = unescaped(short_id(value)),
                ("package", _) if depth == 0 => package = unescaped(value),
                ("bounds", _) => node.bounds = parse_rect(value).unwrap_or_default(),
                ("clickable" | "long-clickable", _) => node.states |= States::CLICKABLE,
                ("checkable", _) => node.states |= States::CHECKABLE,
                ("checked", _) => node.states |= States::CHECKED,
                ("selected", _) => node.states |= States::SELECTED,
                ("focused", _) => node.states |= States::FOCUSED,
                ("scrollable", _) => node.states |= States::SCROLLABLE,
                ("password", _) => node.states |= States::SECURE,
                ("drawing-order", _) => node.drawing_order = value.parse().unwrap_or(0),
                ("heading", _) => heading = true,
                _ => {}
            }
        }
        node.role = match role_of_class(&node.class) {
            Role::Text if node.states.contains(States::SECURE) => Role::Input,
            Role::Text if heading => Role::Heading,
            role => role,
        };
        // An empty field reports its hint as its text, and only Appium says when.
        if shows_hint == Some(true) && node.hint.is_empty() {
            node.hint.clone_from(&node.text);
        }
        let is_hint = node.role == Role::Input && shows_hint.unwrap_or(node.text == node.hint);
        if node.states.contains(States::SECURE) {
            node.states |= States::of_password(&node.text, &node.hint);
        }
        if node.states.contains(States::SECURE) || is_hint {
            node.text.clear();
        }
        if !shown {
            node.bounds = Rect::default();
        }
        self.extent = self.extent.union(node.bounds.finite());
        match self.windows.last_mut() {
            Some(window) if depth > 0 => window.nodes.push(node),
            _ => self.windows.push(Window { app: package, nodes: vec![node], ..Window::default() }),
        }
        Ok(())
    }
}

/// One bad reference in a label is no reason to lose the screen, so it stays as written.
pub(crate) fn unescaped(value: &str) -> String {
    quick_xml::escape::unescape(value).map_or_else(|_| value.into(), Cow::into_owned)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    let cause: String = cause.to_string().chars().take(200).collect();
    Error::InvalidArgument(format!("uiautomator's XML is cut short or damaged ({cause}); dump the screen again"))
}
