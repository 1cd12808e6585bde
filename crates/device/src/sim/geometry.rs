//! Where each widget lies on the screen.

use super::language::Kind;
use super::view::View;

pub(super) const WIDTH: i32 = 360;
pub(super) const HEIGHT: i32 = 640;
pub(super) const GLYPH: i32 = 8;
pub(super) const LINE: i32 = 14;
pub(super) const PADDING: i32 = 10;
const MAX_LINES: usize = 6;
const TILE: [i32; 2] = [96, 48];

pub(super) fn arrange(view: &mut View) {
    let mut root = 0;
    while root < view.widgets.len() {
        let kind = view.parts[root].kind;
        let margin = if kind == Kind::Window { 0 } else { 28 };
        let (end, height) = place(view, root, [margin, 0, WIDTH - margin]);
        let top = match kind {
            Kind::Dialog => (HEIGHT - height) / 2,
            Kind::Toast => HEIGHT - height - 24,
            _ => 0,
        };
        // What is too tall is squeezed, so that every widget can be seen and touched.
        for widget in &mut view.widgets[root..end] {
            for edge in [1, 3] {
                widget.bounds[edge] = top.max(0) + widget.bounds[edge] * HEIGHT / height.max(HEIGHT);
            }
        }
        if kind == Kind::Window {
            view.widgets[root].bounds[3] = HEIGHT;
        }
        root = end;
    }
    for (widget, part) in view.widgets.iter_mut().zip(&view.parts) {
        if let Some([left, top]) = part.tile.map(|tile| tile.corner.map(i32::from)) {
            widget.bounds = [left, top, left + TILE[0], top + TILE[1]];
        }
    }
}

/// Lays out a subtree between two sides, from a top edge. Returns the next widget's position and the bottom edge.
fn place(view: &mut View, idx: usize, [left, top, right]: [i32; 3]) -> (usize, i32) {
    let kind = view.parts[idx].kind;
    let is_child = |view: &View, at: usize| view.widgets.get(at).is_some_and(|widget| widget.parent == Some(idx));
    let (mut next, mut bottom) = (idx + 1, top + own_height(view, idx, right - left));
    if matches!(kind, Kind::Row | Kind::Toolbar) {
        let subtree = (next..view.widgets.len()).take_while(|&at| view.widgets[at].parent >= Some(idx));
        let mut widths: Vec<Option<i32>> = Vec::new();
        for child in subtree.filter(|&at| is_child(view, at)) {
            widths.push(own_width(view, child, widths.contains(&None)));
        }
        let (mut x, mut spans) = (left, Vec::new());
        for width in share(&widths, right - left) {
            let (end, lowest) = place(view, next, [x, top, x + width]);
            spans.push((next..end, lowest));
            (x, next, bottom) = (x + width, end, bottom.max(lowest));
        }
        for (span, lowest) in spans {
            for widget in &mut view.widgets[span] {
                [1, 3].into_iter().for_each(|edge| widget.bounds[edge] += (bottom - lowest) / 2);
            }
        }
    } else {
        let (inset, gap) = match kind {
            Kind::Dialog => (6, 6),
            Kind::Column => (0, 4),
            _ => (0, 0),
        };
        let mut y = top + gap;
        while is_child(view, next) {
            (next, y) = place(view, next, [left + inset, y, right - inset]);
        }
        bottom = bottom.max(y + gap);
    }
    view.widgets[idx].bounds = [left, top, right, bottom];
    (next, bottom)
}

/// Widgets with no width of their own share what the others leave; if little is left, all share equally.
fn share(widths: &[Option<i32>], room: i32) -> Vec<i32> {
    let flexible = widths.iter().filter(|width| width.is_none()).count() as i32;
    let left = room - widths.iter().flatten().sum::<i32>();
    if flexible == 0 || left < flexible * 6 * GLYPH {
        return vec![room / (widths.len() as i32).max(1); widths.len()];
    }
    widths.iter().map(|width| width.unwrap_or(left / flexible)).collect()
}

fn own_width(view: &View, idx: usize, follows_flexible: bool) -> Option<i32> {
    let letters = view.widgets[idx].text.as_ref().map_or(0, |text| text.chars().count()) as i32;
    match view.parts[idx].kind {
        Kind::Icon | Kind::Image => Some(40),
        Kind::Switch if letters == 0 => Some(52),
        Kind::Check | Kind::Radio if letters == 0 => Some(36),
        Kind::Button => Some(letters * GLYPH + 3 * PADDING),
        Kind::Text | Kind::Caption if follows_flexible && letters <= 10 => Some(letters * GLYPH + 2 * PADDING),
        _ => None,
    }
}

fn own_height(view: &View, idx: usize, width: i32) -> i32 {
    let text_height = || LINE * wrap(view.widgets[idx].text.as_deref().unwrap_or_default(), width).len().max(1) as i32;
    match view.parts[idx].kind {
        Kind::Window | Kind::Dialog | Kind::Column | Kind::Row | Kind::List | Kind::Tile => 0,
        Kind::Toolbar => 48,
        Kind::Text | Kind::Error | Kind::Toast => text_height() + 12,
        Kind::Caption => text_height() + 4,
        Kind::Image if width > 40 => 96,
        _ => 40,
    }
}

/// The first lines of a text in a widget of this width.
pub(super) fn wrap(text: &str, width: i32) -> Vec<&str> {
    let columns = ((width - 2 * PADDING) / GLYPH).max(1) as usize;
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() && lines.len() < MAX_LINES {
        let end = match rest.char_indices().nth(columns) {
            None => rest.len(),
            Some((at, ' ')) => at,
            Some((at, _)) => rest[..at].rfind(' ').unwrap_or(at),
        };
        lines.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    lines
}
