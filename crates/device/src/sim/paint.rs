//! What each kind of widget looks like.

use tracelode_core::trace::{Flags, Widget};

use super::canvas::{Canvas, Colour};
use super::geometry::{GLYPH, LINE, PADDING, wrap};
use super::language::Kind;
use super::view::{Role, View};

pub(super) fn paint(view: &View) -> Canvas {
    let is_dialog = view.parts.first().is_some_and(|root| root.kind == Kind::Dialog);
    let mut canvas = Canvas::new(if is_dialog { Colour::Shade } else { Colour::Paper });
    for (widget, part) in view.widgets.iter().zip(&view.parts) {
        let around = widget.parent.map(|parent| view.parts[parent].kind);
        let ink = match part.kind {
            _ if !widget.flags.has(Flags::ENABLED) => Colour::Grey,
            _ if around == Some(Kind::Toolbar) => Colour::Paper,
            Kind::Toast => Colour::Paper,
            Kind::Caption => Colour::Grey,
            Kind::Error => Colour::Alarm,
            Kind::Icon => Colour::Accent,
            _ => Colour::Ink,
        };
        if widget.flags.has(Flags::SELECTED) {
            canvas.fill(widget.bounds, Colour::Tint);
        }
        part.tile.iter().for_each(|tile| canvas.fill_with(widget.bounds, tile.colour));
        let is_dark = part.tile.is_some_and(|tile| tile.colour.map(u32::from).iter().sum::<u32>() < 3 * 128);
        draw(&mut canvas, widget, part.kind, if is_dark { Colour::Paper } else { ink });
        let [left, top, right, bottom] = widget.bounds;
        if around == Some(Kind::List) {
            canvas.fill([left, bottom - 1, right - 4, bottom], Colour::Rule);
        }
        if let Role::List { first, rows, total, .. } = part.role
            && total > rows
        {
            let y = |row: usize| top + (row * (bottom - top) as usize / total) as i32;
            canvas.fill([right - 3, y(first), right, y(first + rows)], Colour::Grey);
        }
    }
    canvas
}

fn draw(canvas: &mut Canvas, widget: &Widget, kind: Kind, ink: Colour) {
    let [left, top, right, bottom] = widget.bounds;
    let (sides, middle) = ([left + PADDING, right - PADDING], (top + bottom) / 2);
    let caption = widget.caption().unwrap_or_default();
    let width = caption.chars().count() as i32 * GLYPH;
    let centred = |width: i32| [((left + right - width) / 2).max(left), right];
    let inner = [left + 6, top + 5, right - 6, bottom - 5];
    let signal = |flag| if widget.flags.has(flag) { Colour::Accent } else { Colour::Grey };
    match kind {
        Kind::Window | Kind::Column | Kind::Row | Kind::List => {}
        Kind::Dialog => canvas.rounded(widget.bounds, 6, Colour::Paper),
        Kind::Toolbar => canvas.fill(widget.bounds, Colour::Accent),
        Kind::Title => canvas.write(caption, sides, middle, if 2 * width <= sides[1] - sides[0] { 2 } else { 1 }, ink),
        Kind::Text | Kind::Caption | Kind::Error | Kind::Toast => {
            if kind == Kind::Toast {
                canvas.rounded(widget.bounds, 8, Colour::Ink);
            }
            let lines = wrap(caption, right - left);
            let first = middle - (lines.len() as i32 - 1) * LINE / 2;
            (0..).zip(lines).for_each(|(row, line)| canvas.write(line, sides, first + row * LINE, 1, ink));
        }
        Kind::Button => {
            let is_enabled = widget.flags.has(Flags::ENABLED);
            canvas.rounded(inner, 5, if is_enabled { Colour::Tint } else { Colour::Rule });
            canvas.write(caption, centred(width), middle, 1, signal(Flags::ENABLED));
        }
        Kind::Tile => canvas.write(caption, centred(width), middle, 1, ink),
        Kind::Tab => {
            canvas.write(caption, centred(width), middle, 1, signal(Flags::SELECTED));
            let thickness = if widget.flags.has(Flags::SELECTED) { 3 } else { 1 };
            canvas.fill([left, bottom - thickness, right, bottom], signal(Flags::SELECTED));
        }
        Kind::Icon => canvas.write(&symbol(caption), centred(2 * GLYPH), middle, 2, ink),
        Kind::Image => {
            canvas.rounded(inner, 5, Colour::Rule);
            canvas.write(&symbol(caption), centred(2 * GLYPH), middle, 2, Colour::Grey);
        }
        Kind::Field | Kind::Password => {
            canvas.write(caption, sides, middle, 1, if widget.text.is_some() { ink } else { Colour::Grey });
            canvas.fill([sides[0], bottom - 8, sides[1], bottom - 7], signal(Flags::FOCUSED));
        }
        Kind::Switch => {
            canvas.write(caption, [sides[0], right - 44], middle, 1, ink);
            canvas.rounded([right - 42, middle - 8, right - 10, middle + 8], 8, signal(Flags::CHECKED));
            let knob = if widget.flags.has(Flags::CHECKED) { right - 24 } else { right - 40 };
            canvas.rounded([knob, middle - 6, knob + 12, middle + 6], 6, Colour::Paper);
        }
        Kind::Check | Kind::Radio => {
            let rings = [(8, signal(Flags::CHECKED)), (6, Colour::Paper), (4, Colour::Accent)];
            for &(size, colour) in &rings[..if widget.flags.has(Flags::CHECKED) { 3 } else { 2 }] {
                let square = [left + 18 - size, middle - size, left + 18 + size, middle + size];
                canvas.rounded(square, if kind == Kind::Radio { size } else { 0 }, colour);
            }
            canvas.write(caption, [left + 36, right], middle, 1, ink);
        }
        Kind::Progress => {
            canvas.fill([sides[0], middle - 2, sides[1], middle + 2], Colour::Tint);
            canvas.fill([sides[0], middle - 2, (left + right) / 2, middle + 2], Colour::Accent);
        }
    }
}

/// One character for an icon.
fn symbol(description: &str) -> String {
    match description.split(' ').next().unwrap_or_default() {
        "Navigate" | "Previous" => "<".into(),
        "Next" => ">".into(),
        "Add" | "New" | "Increase" => "+".into(),
        "Decrease" => "-".into(),
        "Clear" | "Close" | "Delete" | "Remove" => "×".into(),
        "More" => ":".into(),
        other => other.chars().take(1).collect(),
    }
}
