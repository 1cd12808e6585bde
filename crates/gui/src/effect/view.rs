//! A screen as its user reads it: lists of rows, and the texts and controls around them.

use tracelode_core::trace::{Flags, Id, Notice};

use super::names::{Name, Names};
use super::shared::{Shared, Shelf};
use crate::anomaly::Shown;

const KEPT: Flags = Flags(
    Flags::ENABLED.0
        | Flags::CHECKABLE.0
        | Flags::CHECKED.0
        | Flags::SELECTED.0
        | Flags::EDITABLE.0
        | Flags::PASSWORD.0,
);

/// A widget that says or does something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub selector: Name,
    /// Empty if it is masked. For a field, what it holds.
    pub text: Name,
    pub flags: Flags,
    pub is_control: bool,
    pub notice: Option<Notice>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    /// Its widgets in the layout.
    pub span: std::ops::Range<u32>,
    pub cells: Shared<Item>,
    pub content: Id,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct List {
    pub selector: Name,
    pub scrolls: bool,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub(super) struct View {
    /// The activity or route.
    pub route: Name,
    /// The first of the routes that show the same screen.
    pub place: Name,
    pub in_app: bool,
    /// What is in no row, by selector.
    pub items: Shared<Item>,
    pub lists: Shared<List>,
    /// The masked items that show a number, with their text. It may count a list that changes by itself.
    pub masked_numbers: Box<[(Name, Name)]>,
    pub content: Id,
}

/// What the views of an app share.
#[derive(Default)]
pub(super) struct Parts {
    items: Shelf<Item>,
    lists: Shelf<List>,
    row_bytes: usize,
}

impl Parts {
    pub fn bytes(&self) -> usize {
        self.items.bytes + self.lists.bytes + self.row_bytes
    }

    fn share_lists(&mut self, mut lists: Vec<List>) -> Shared<List> {
        lists.iter_mut().for_each(|list| list.rows.shrink_to_fit());
        let held = self.lists.bytes;
        let lists = self.lists.share(lists);
        if self.lists.bytes > held {
            self.row_bytes += lists.iter().map(|list| size_of_val(&*list.rows)).sum::<usize>();
        }
        lists
    }
}

impl Item {
    pub fn is_field(&self) -> bool {
        self.flags.has(Flags::EDITABLE)
    }

    pub fn is_enabled(&self) -> bool {
        self.flags.has(Flags::ENABLED)
    }

    pub fn is_on(&self) -> bool {
        self.flags.has(Flags::CHECKED) || self.flags.has(Flags::SELECTED)
    }
}

impl Row {
    pub fn is_checked(&self) -> bool {
        self.cells.iter().any(|cell| cell.flags.has(Flags::CHECKED))
    }

    pub fn is_checkable(&self) -> bool {
        self.cells.iter().any(|cell| cell.flags.has(Flags::CHECKABLE))
    }

    /// Whether it is the selected tab or entry, or a checked choice. A row with a check box is data.
    pub fn is_chosen(&self) -> bool {
        self.cells.iter().any(|cell| cell.flags.has(Flags::SELECTED) || cell.is_on() && self.cells.len() == 1)
    }

    /// Whether it has no more than a tab or a choice does: a caption, and perhaps a count.
    pub fn is_caption(&self) -> bool {
        self.texts().nth(2).is_none()
    }

    /// Whether it is being edited in place, which hides its other cells.
    pub fn has_field(&self) -> bool {
        self.cells.iter().any(Item::is_field)
    }

    pub fn texts(&self) -> impl Iterator<Item = Name> + '_ {
        self.cells.iter().map(|cell| cell.text).filter(|&text| text != Name::EMPTY)
    }

    pub fn cell(&self, selector: Name) -> Option<&Item> {
        self.cells.iter().find(|cell| cell.selector == selector)
    }
}

impl View {
    pub fn of(shown: &Shown, names: &mut Names, parts: &mut Parts) -> Self {
        let (layout, place) = (&shown.layout, names.of(&shown.name));
        // What another app shows is not this app's doing.
        let widgets = if shown.in_app { layout.widgets() } else { &[] };
        let screen = layout.screen();
        let selectors = screen.selectors();
        let (mut items, mut lists, mut masked_numbers) = (Vec::new(), Vec::<List>::new(), Vec::new());
        let mut cells: Vec<(usize, usize, Vec<Item>)> = Vec::new();
        let mut row_of: Vec<Option<usize>> = vec![None; widgets.len()];
        for (idx, widget) in widgets.iter().enumerate() {
            row_of[idx] = widget.parent.and_then(|parent| row_of[parent]);
            let notice = screen.notice(idx);
            if !widget.flags.has(Flags::VISIBLE) {
                continue;
            }
            let mut list_at = |idx: usize| {
                let selector = names.selector(&selectors[idx], &widgets[idx]);
                lists.iter().position(|list| list.selector == selector).unwrap_or_else(|| {
                    lists.push(List { selector, scrolls: widgets[idx].flags.has(Flags::SCROLLABLE), rows: Vec::new() });
                    lists.len() - 1
                })
            };
            if screen.is_list(idx) {
                list_at(idx);
            }
            if let Some(parent) = widget.parent.filter(|_| screen.is_row(idx) && notice.is_none()) {
                row_of[idx] = Some(cells.len());
                cells.push((list_at(parent), idx, Vec::new()));
            }
            let is_control = screen.is_control(idx);
            let text = if widget.flags.has(Flags::EDITABLE) { widget.text.as_deref() } else { widget.caption() };
            let is_icon = layout.end(idx) == idx + 1 && widget.id().is_some_and(|id| !id.starts_with("android:"));
            if is_control || text.is_some() || is_icon && !screen.is_list(idx) || screen.is_notice(idx) {
                let item = Item {
                    selector: names.selector(&selectors[idx], widget),
                    text: text
                        .filter(|_| !shown.masked[idx] || notice == Some(Notice::Toast))
                        .map_or(Name::EMPTY, |text| names.of(text.trim())),
                    flags: widget.flags & KEPT,
                    is_control,
                    notice,
                };
                let hidden =
                    text.filter(|_| shown.masked[idx] && row_of[idx].is_none()).map(|text| names.of(text.trim()));
                masked_numbers
                    .extend(hidden.filter(|&text| names.amount(text).is_some()).map(|text| (item.selector, text)));
                row_of[idx].map_or(&mut items, |row| &mut cells[row].2).push(item);
            }
        }
        let hash = |seed: Id, items: &[Item]| {
            let one =
                |item: &Item| Id::of(&names[item.selector]).then(Id::of(&names[item.text]).0).then(item.flags.0.into());
            items.iter().fold(seed, |all, item| all.then(one(item).0))
        };
        for (list, idx, cells) in cells {
            let (span, content) = (idx as u32..layout.end(idx) as u32, hash(Id::default(), &cells));
            lists[list].rows.push(Row { span, content, cells: parts.items.share(cells) });
        }
        let rows = lists.iter().flat_map(|list| &list.rows);
        let content = rows.fold(hash(Id::of(&shown.name), &items), |all, row| all.then(row.content.0));
        items.sort_by_key(|item| item.selector);
        items.dedup_by_key(|item| item.selector);
        View {
            route: place,
            place,
            in_app: shown.in_app,
            items: parts.items.share(items),
            lists: parts.share_lists(lists),
            masked_numbers: masked_numbers.into(),
            content,
        }
    }

    pub fn item(&self, selector: Name) -> Option<&Item> {
        self.items.binary_search_by_key(&selector, |item| item.selector).ok().map(|at| &self.items[at])
    }

    /// The text of an item, even if it is a masked number.
    pub fn reading(&self, selector: Name) -> Option<Name> {
        let masked = self.masked_numbers.iter().find(|(own, _)| *own == selector);
        masked.map(|&(_, text)| text).or_else(|| Some(self.item(selector)?.text))
    }

    pub fn list(&self, selector: Name) -> Option<&List> {
        self.lists.iter().find(|list| list.selector == selector)
    }

    /// The items and the cells of all rows.
    pub fn everything(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().chain(self.lists.iter().flat_map(|list| &list.rows).flat_map(|row| &row.cells))
    }

    /// The innermost row around a widget: its list, and its place in it.
    pub fn row_at(&self, idx: u32) -> Option<(&List, usize)> {
        let rows = self.lists.iter().flat_map(|list| (0..list.rows.len()).map(move |at| (list, at)));
        rows.filter(|(list, at)| list.rows[*at].span.contains(&idx)).max_by_key(|(list, at)| list.rows[*at].span.start)
    }
}
