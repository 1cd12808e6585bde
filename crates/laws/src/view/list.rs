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
    let cells = |row: usize| Vec::from_iter(layout.children(Some(row)).map(|idx| Cell { idx, text: view.text(idx) }));
    // By their number of columns, since a header that stays in place is a table of its own.
    let (mut heads, mut last_head) = (FxHashMap::<usize, Vec<Cell>>::default(), None);
    let mut lists = Vec::new();
    for idx in (0..view.widgets().len()).filter(|&idx| screen.is_shown(idx)) {
        let children = || layout.children(Some(idx));
        if view.class(idx) == "tr" && children().filter(|&at| view.class(at) == "th").count() * 2 > children().count() {
            let head = cells(idx);
            last_head = Some((idx, head.len())).filter(|_| head.len() > 1).or(last_head);
            heads.extend(head.iter().any(|cell| !cell.text.is_empty()).then(|| (head.len(), head.clone())));
        }
        let rows = Vec::from_iter(children().filter(|&at| screen.is_row(at) && screen.is_shown(at)));
        if rows.is_empty() && !screen.is_list(idx) || ["select", "menu", "tr"].contains(&view.class(idx)) {
            continue;
        }
        let table = view.widgets()[idx].parent.filter(|_| view.class(idx) == "tbody");
        let own_head = last_head.filter(|(at, _)| table.is_some_and(|table| view.subtree(table).contains(at)));
        let headers = own_head.and_then(|(_, columns)| heads.get(&columns)).cloned().unwrap_or_default();
        let row = |idx: usize| {
            let cells = if headers.is_empty() { Vec::new() } else { cells(idx) };
            let text = if cells.is_empty() { view.text(idx) } else { row_text(view, &cells) };
            (cells.len() == headers.len()).then_some(Row { idx, text, cells })
        };
        let rows = rows.into_iter().filter_map(row).collect();
        lists.push(List { idx, headers, rows });
    }
    lists
}

/// Leaves out the icons, which are mostly a row's buttons.
fn row_text(view: &View, cells: &[Cell]) -> String {
    let has_text = |cell: &&Cell| view.subtree(cell.idx).any(|at| view.widgets()[at].text.is_some());
    cells.iter().filter(has_text).map(|cell| &cell.text).join(" ")
}
