//! The widgets that an app shows now.

use std::sync::Arc;

use tracelode_core::trace::{Flags, Widget};

use super::language::Kind;
use super::machine::Bindings;

#[derive(Default)]
pub(super) struct View {
    /// `None` outside the app.
    pub activity: Option<String>,
    pub widgets: Vec<Widget>,
    /// One for each widget.
    pub parts: Vec<Part>,
}

/// What stands behind a widget.
pub(super) struct Part {
    pub kind: Kind,
    pub id: Option<Arc<str>>,
    pub is_bound: bool,
    pub role: Role,
    pub tile: Option<Tile>,
}

/// A button that has its own place and colour, as in a game.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub corner: [u16; 2],
    pub colour: [u8; 3],
}

pub(super) enum Role {
    Plain,
    /// The arrow in a toolbar.
    Up,
    Control(Bindings),
    List {
        bindings: Bindings,
        first: usize,
        rows: usize,
        total: usize,
    },
}

impl View {
    pub fn push(&mut self, parent: Option<usize>, kind: Kind, text: String) -> usize {
        let mut widget = Widget { parent, class: Some(kind.class().into()), ..Widget::default() };
        widget.flags = Flags::VISIBLE | Flags::ENABLED;
        let is_described = kind.is_field() || matches!(kind, Kind::Icon | Kind::Image | Kind::Progress);
        *(if is_described { &mut widget.description } else { &mut widget.text }) = Some(text).filter(|t| !t.is_empty());
        self.widgets.push(widget);
        self.parts.push(Part { kind, id: None, is_bound: false, role: Role::Plain, tile: None });
        self.widgets.len() - 1
    }
}
