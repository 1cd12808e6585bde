//! The lists and tables of a screen.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tracelode_core::trace::Flags;
use tracelode_core::words::Meaning;

use super::View;

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    /// The parent of the rows.
    pub idx: usize,
    /// Empty unless it is a table with named columns.
    pub headers: Vec<Cell>,
    /// In a table, without the rows that span it, such as the title of a group or "Nothing found".
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub idx: usize,
    pub text: String,
    /// One for each header.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub idx: usize,
    pub text: String,
}

impl List {
    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(|row| row.text.as_str())
    }

    pub fn has_rows_of(&self, other: &List) -> bool {
        self.texts().eq(other.texts())
    }

    pub fn column_at(&self, view: &View, idx: usize) -> Option<usize> {
        self.headers.iter().position(|header| view.subtree(header.idx).contains(&idx))
    }
}

pub(super) fn all(view: &View) -> Vec<List> {
    let (screen, layout) = (view.screen(), &view.capture.layout);
    let shown = || (0..view.widgets().len()).filter(|&idx| screen.is_shown(idx));
    let table_of = |idx: usize| screen.upwards(idx).find(|&at| view.class(at) == "table");
    // A header that stays in place is a table of its own, before one whose header is blank.
    let (mut named, mut heads) = (FxHashMap::<usize, Vec<Cell>>::default(), FxHashMap::default());
    for row in shown().filter(|&idx| is_header(view, idx)) {
        let head = Vec::from_iter(cells(view, row).into_iter().map(|idx| Cell { idx, text: title(view, idx) }));
        let columns = head.len();
        named.extend(head.iter().any(|cell| !cell.text.is_empty()).then_some((columns, head)));
        heads.extend(table_of(row).zip(named.get(&columns).cloned()));
    }
    let list = |idx: usize| {
        let (class, children) = (view.class(idx), || layout.children(Some(idx)).filter(|&at| screen.is_shown(at)));
        // A grid of `div`s need not mark what holds its rows.
        let is_body = class == "tbody" || class == "table" || children().any(|at| view.class(at) == "tr");
        let is_row = |&at: &usize| {
            if is_body && class != "tbody" {
                view.class(at) == "tr"
            } else {
                screen.is_row(at) || view.class(at) == "tr"
            }
        };
        let mut rows = Vec::from_iter(children().filter(is_row));
        let is_head = !rows.is_empty() && rows.iter().all(|&row| is_header(view, row));
        if rows.is_empty() && !screen.is_list(idx) || is_head || ["select", "menu", "tr"].contains(&class) {
            return None;
        }
        let within = screen.upwards(idx).take_while(|&at| view.class(at) != "table");
        let is_data = is_body
            && !within.into_iter().any(|at| view.class(at) == "thead" || screen.meanings(at).has(Meaning::Footer));
        let headers: Vec<Cell> =
            table_of(idx).filter(|_| is_data).and_then(|it| heads.get(&it).cloned()).unwrap_or_default();
        if !headers.is_empty() {
            // A grid may place its rows in any order.
            rows.sort_by_key(|&row| view.widgets()[row].bounds[1]);
        }
        let row = |idx: usize| {
            let places = if headers.is_empty() { Vec::new() } else { cells(view, idx) };
            let cells = Vec::from_iter(places.into_iter().map(|idx| Cell { idx, text: view.text(idx) }));
            let text = if cells.is_empty() { view.text(idx) } else { row_text(view, &cells) };
            (cells.len() == headers.len() && !is_header(view, idx)).then_some(Row { idx, text, cells })
        };
        let rows = rows.into_iter().filter_map(row).collect();
        Some(List { idx, headers, rows })
    };
    shown().filter_map(list).collect()
}

/// The class of the cell that a widget is or wraps.
fn cell_class(view: &View, idx: usize) -> Option<&str> {
    let first = view.subtree(idx).map(|at| view.class(at)).find(|class| matches!(*class, "td" | "th" | "tr"));
    // A cell may give way to its editor.
    let editor = || view.subtree(idx).any(|at| view.screen().is_field(at)).then_some("td");
    first.or_else(editor).filter(|&class| class != "tr")
}

/// From left to right, without the handles between them.
fn cells(view: &View, row: usize) -> Vec<usize> {
    let children = view.capture.layout.children(Some(row));
    children.filter(|&at| cell_class(view, at).is_some()).sorted_by_key(|&at| view.widgets()[at].bounds[0]).collect()
}

/// A row of two cells or more, of which most are headers.
fn is_header(view: &View, idx: usize) -> bool {
    let is_row = view.class(idx) == "tr" || view.capture.layout.children(Some(idx)).any(|at| view.class(at) == "th");
    let cells = if is_row { cells(view, idx) } else { Vec::new() };
    cells.len() > 1 && cells.iter().filter(|&&at| cell_class(view, at) == Some("th")).count() * 2 > cells.len()
}

/// Without what a filter in the header holds.
fn title(view: &View, header: usize) -> String {
    let is_filter = |idx: usize| view.has(idx, Flags::EDITABLE) || view.class(idx) == "select";
    match view.subtree(header).find(|&idx| is_filter(idx)) {
        Some(filter) => (header..filter).filter_map(|idx| view.widgets()[idx].text.as_deref()).join(" "),
        None => view.text(header),
    }
}

/// Leaves out the icons, which are mostly a row's buttons.
fn row_text(view: &View, cells: &[Cell]) -> String {
    let has_text = |cell: &&Cell| view.subtree(cell.idx).any(|at| view.widgets()[at].text.is_some());
    cells.iter().filter(has_text).map(|cell| &cell.text).join(" ")
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::{Capture, Layout};

    use crate::sketch::{page, table};
    use crate::view::View;

    #[test]
    fn a_table_is_read_wherever_its_header_is() {
        let row = |depth: usize, cell: &str, [a, b]: [&str; 2]| {
            let pad = " ".repeat(depth);
            format!("\n{pad}tr\n{pad} {cell} #a \"{a}\"\n{pad} {cell} #b \"{b}\"")
        };
        let (head, ann) = (|depth| row(depth, "th", ["Name", "City"]), |depth| row(depth, "td", ["Ann", "Leeds"]));
        for outline in [
            format!("table\n thead{}\n tbody{}", head(2), ann(2)),
            format!("table\n tbody{}{}", head(2), ann(2)),
            format!("table{}{}", head(1), ann(1)),
            format!("table\n tbody{}\n div #holder\n  tbody{}", head(2), ann(3)),
            format!("table\n thead{}\ntable\n thead{}\n tbody{}", head(2), row(2, "th", ["", ""]), ann(2)),
            format!("table\n div\n  th \"Name\"\n  span\n  th \"City\"\n   input \"L\"\n div{}", ann(2)),
            format!("table\n tr\n  div\n   th \"Name\"\n  div\n   th \"City\"\n tbody{}", ann(2)),
            format!("table\n thead{}\n tbody{}\n div #footer{}{}", head(2), ann(2), ann(2), ann(2)),
        ] {
            let view = View::new(page("/", &outline));
            let table = view.table().expect(&outline);
            assert_eq!(
                (&*table.headers[1].text, Vec::from_iter(table.texts())),
                ("City", vec!["Ann Leeds"]),
                "{outline}"
            );
        }
    }

    #[test]
    fn rows_are_in_the_order_in_which_they_are_shown() {
        let screen = page("/", &format!("body{}", table(&["Name|City", "Ann|Leeds", "Bob|York"])));
        let mut widgets = screen.layout.into_widgets();
        let rows = widgets.iter_mut().filter(|it| it.class.as_deref() == Some("tr"));
        rows.zip([0, 40, 20]).for_each(|(row, top)| row.bounds[1] = top);
        let view = View::new(Capture { layout: Layout::new(widgets).unwrap(), ..Capture::default() });
        assert_eq!(Vec::from_iter(view.table().unwrap().texts()), ["Bob York", "Ann Leeds"]);
    }
}
