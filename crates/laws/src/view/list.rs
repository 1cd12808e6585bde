//! The lists and tables of a screen.

use itertools::Itertools;
use rustc_hash::FxHashMap;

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
    let cells = |row: usize| Vec::from_iter(layout.children(Some(row)).map(|idx| Cell { idx, text: view.text(idx) }));
    let table_of = |idx: usize| screen.upwards(idx).find(|&at| view.class(at) == "table");
    // A header that stays in place is a table of its own, before one whose header is blank.
    let (mut named, mut heads) = (FxHashMap::<usize, Vec<Cell>>::default(), FxHashMap::default());
    for row in shown().filter(|&idx| is_header(view, idx)) {
        let head = cells(row);
        let columns = head.len();
        named.extend(head.iter().any(|cell| !cell.text.is_empty()).then_some((columns, head)));
        heads.extend(table_of(row).zip(named.get(&columns).cloned()));
    }
    let list = |idx: usize| {
        let (class, children) = (view.class(idx), layout.children(Some(idx)).filter(|&at| screen.is_shown(at)));
        let is_body = class == "tbody" || class == "table";
        let is_row = |&at: &usize| screen.is_row(at) || is_body && view.class(at) == "tr";
        let rows = Vec::from_iter(children.filter(is_row));
        let is_head = !rows.is_empty() && rows.iter().all(|&row| is_header(view, row));
        if rows.is_empty() && !screen.is_list(idx) || is_head || ["select", "menu", "tr"].contains(&class) {
            return None;
        }
        let headers: Vec<Cell> =
            table_of(idx).filter(|_| is_body).and_then(|it| heads.get(&it).cloned()).unwrap_or_default();
        let row = |idx: usize| {
            let cells = if headers.is_empty() { Vec::new() } else { cells(idx) };
            let text = if cells.is_empty() { view.text(idx) } else { row_text(view, &cells) };
            (cells.len() == headers.len() && !is_header(view, idx)).then_some(Row { idx, text, cells })
        };
        let rows = rows.into_iter().filter_map(row).collect();
        Some(List { idx, headers, rows })
    };
    shown().filter_map(list).collect()
}

/// A row of two cells or more, of which most are headers.
fn is_header(view: &View, idx: usize) -> bool {
    let cells = || view.capture.layout.children(Some(idx));
    view.class(idx) == "tr"
        && cells().count() > 1
        && cells().filter(|&at| view.class(at) == "th").count() * 2 > cells().count()
}

/// Leaves out the icons, which are mostly a row's buttons.
fn row_text(view: &View, cells: &[Cell]) -> String {
    let has_text = |cell: &&Cell| view.subtree(cell.idx).any(|at| view.widgets()[at].text.is_some());
    cells.iter().filter(has_text).map(|cell| &cell.text).join(" ")
}

#[cfg(test)]
mod tests {
    use crate::sketch::page;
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
}
