//! What is on a phone's screen, and how an agent reads it. No I/O.
//!
//! A driver describes [`Window`]s of [`Node`]s, [`list`] turns them into what a screen reader
//! would say, a [`RefTable`] names each element, and a [`View`] or its [`Diff`] is the agent's text.

mod axis;
mod bands;
mod diff;
mod fit;
mod geometry;
mod layers;
mod listing;
mod merge;
mod model;
mod occlusion;
mod outline;
mod page;
mod pieces;
mod placement;
mod reach;
mod refs;
mod shape;
mod space;
mod stacking;
mod text;
mod tree;
mod unread;
mod view;

pub use diff::Diff;
pub use fit::Fit;
pub use geometry::{Point, Rect, Size};
pub use listing::list;
pub use model::{App, Element, Event, EventKind, Obstacle, OcrLine, Role, Screen, States, SystemParts, Taker, Unread};
pub use occlusion::uncovered;
pub use page::Page;
pub use pieces::{Piece, Pieces};
pub use reach::clear_point;
pub use refs::{Ref, RefTable};
pub use space::AgentSpace;
pub use text::{MAX_LABEL_CHARS, bare_or_quoted, folded, is_invisible, printable, printable_json, quoted, shortened};
pub use tree::{Listing, MAX_DEPTH, MAX_NODES, MAX_TREE_BYTES, Node, TreeTooLarge, Window};
pub use view::{Line, View, ViewOptions};
