//! What a property file sees of a screen. It is worked out once for each layout.

use std::ops::Range;

use tracelode_core::trace::{Flags, Id, Layout, Screen, Widget, label};

use super::field::{Control, Readings};
use super::names::{Name, name};
use super::spec::{Bits, Data, Sel, Spec};

#[derive(Debug)]
pub struct Scene {
    /// The matches of each selector, one selector after another.
    hits: Vec<Hit>,
    starts: Vec<u32>,
    nodes: Vec<Node>,
    /// For each data type.
    pub(super) listings: Vec<Option<Listing>>,
    /// The page of an item, if the screen is one.
    pub(super) page: Option<ShownPage>,
    /// The first loading indicator.
    pub(super) loading: Option<usize>,
    /// The same for two screens that the file cannot tell apart.
    pub(super) look: Id,
    /// What the caller knows the screen by.
    pub id: Name,
}

#[derive(Debug)]
pub(super) struct Hit {
    pub idx: usize,
    /// What a field holds, or the first caption in any other widget.
    pub text: Name,
}

#[derive(Debug)]
struct Node {
    end: u32,
    /// The widget that a touch here rises to.
    taker: u32,
    flags: Flags,
    is_row: bool,
    /// Whether it scrolls, or is in something that does.
    is_scrolled: bool,
}

/// A view of a data type, as one screen shows it.
#[derive(Debug)]
pub(super) struct Listing {
    pub view: usize,
    pub rows: Vec<Row>,
    /// Whether rows may be out of sight.
    pub is_cut: bool,
    /// The widget that holds all its rows, if one is their parent.
    pub holder: Option<usize>,
}

#[derive(Debug)]
pub(super) struct ShownPage {
    pub data: usize,
    pub page: usize,
    /// The widget with the item's name, and that name.
    pub name: Option<(usize, Name)>,
    pub fields: Readings,
    /// Whether a user can change what it shows.
    pub is_form: bool,
}

#[derive(Debug)]
pub(super) struct Row {
    pub widgets: Range<usize>,
    /// `None` if it does not show one, as while it is edited.
    pub name: Option<Name>,
    pub flags: Bits,
    pub fields: Readings,
}

/// The selectors that may end at a widget. Past 64 they share bits.
#[derive(Clone, Copy)]
pub struct Fits {
    selectors: u64,
}

impl Fits {
    fn bit(sel: Sel) -> u64 {
        1 << (sel % 64)
    }

    pub fn of(spec: &Spec, widget: &Widget) -> Self {
        let fitting = spec.selectors.iter().enumerate().filter(|(_, selector)| selector.may_end_at(widget));
        Fits { selectors: fitting.fold(0, |all, (sel, _)| all | Self::bit(sel)) }
    }
}

fn nodes(screen: Screen<'_>) -> Vec<Node> {
    let widgets = screen.layout.widgets();
    let mut nodes: Vec<Node> = Vec::with_capacity(widgets.len());
    let mut takers: Vec<Option<u32>> = Vec::with_capacity(widgets.len());
    for (idx, widget) in widgets.iter().enumerate() {
        let is_row = widget.parent.is_some_and(|parent| screen.is_list(parent));
        let takes = is_row || screen.is_control(idx) && (!screen.is_field(idx) || widget.flags.has(Flags::CLICKABLE));
        takers.push(if takes { Some(idx as u32) } else { widget.parent.and_then(|parent| takers[parent]) });
        nodes.push(Node {
            end: screen.layout.end(idx) as u32,
            taker: takers[idx].unwrap_or(idx as u32),
            flags: widget.flags,
            is_row,
            is_scrolled: widget.flags.has(Flags::SCROLLABLE) || widget.parent.is_some_and(|it| nodes[it].is_scrolled),
        });
    }
    nodes
}

fn text_of(layout: &Layout, idx: usize) -> Name {
    let widget = &layout.widgets()[idx];
    let is_field = widget.flags.has(Flags::EDITABLE);
    name(if is_field { widget.text.as_deref() } else { label(layout, idx) }.unwrap_or_default())
}

impl Scene {
    pub fn new(spec: &Spec, layout: &Layout, id: &str) -> Scene {
        Self::with_fits(spec, layout, id, &Vec::from_iter(layout.widgets().iter().map(|it| Fits::of(spec, it))))
    }

    /// For a caller that meets the same widgets on many screens, and so has their `fits` at hand.
    pub fn with_fits(spec: &Spec, layout: &Layout, id: &str, fits: &[Fits]) -> Scene {
        let widgets = layout.widgets();
        let likely_hits = fits.iter().map(|it| it.selectors.count_ones() as usize).sum();
        let (mut hits, mut starts, mut look) =
            (Vec::with_capacity(likely_hits), Vec::with_capacity(spec.selectors.len() + 1), Id::default());
        let mut texts: Vec<Option<Name>> = vec![None; widgets.len()];
        let any_fits = fits.iter().fold(0, |all, fits| all | fits.selectors);
        starts.push(0);
        for (sel, selector) in spec.selectors.iter().enumerate() {
            let searched = if any_fits & Fits::bit(sel) == 0 { 0 } else { widgets.len() };
            for idx in
                selector.matches_among(layout, (0..searched).filter(|&idx| fits[idx].selectors & Fits::bit(sel) != 0))
            {
                let text = texts[idx].get_or_insert_with(|| text_of(layout, idx)).clone();
                // These match widgets of any text, a clock among them.
                if selector.variable.is_none() {
                    look = look.then(sel as u64).then(Id::of(&*text).0);
                }
                hits.push(Hit { idx, text });
            }
            starts.push(hits.len() as u32);
        }
        let mut scene = Scene {
            hits,
            starts,
            nodes: nodes(layout.screen()),
            listings: Vec::new(),
            page: None,
            loading: None,
            look,
            id: id.into(),
        };
        scene.loading = match spec.loading {
            Some(sel) => scene.hits(sel).first().map(|hit| hit.idx),
            None => layout.screen().indicators().next(),
        };
        scene.look = look.then(scene.loading.is_some().into());
        scene.listings = spec.data.iter().map(|data| scene.listing(data, layout)).collect();
        scene.page = spec.data.iter().enumerate().find_map(|(nth, data)| scene.page(nth, data, layout));
        let rows = scene.listings.iter().flatten().flat_map(|listing| &listing.rows);
        let readings = rows.map(|row| &row.fields).chain(scene.page.iter().map(|page| &page.fields)).flatten();
        scene.look = readings.flatten().fold(scene.look, |look, reading| look.then(Id::of(&*reading.value).0));
        scene
    }

    fn page(&self, nth: usize, data: &Data, layout: &Layout) -> Option<ShownPage> {
        let has = |sel: &Sel| !self.hits(*sel).is_empty();
        let (at, page) =
            data.pages.iter().enumerate().find(|(_, page)| page.on.iter().all(has) && !page.unless.iter().any(has))?;
        let first = |sel: Option<Sel>| self.hits(sel?).first();
        let name = first(page.name).map(|hit| (hit.idx, hit.text.clone()));
        let fields: Readings =
            data.fields.iter().zip(&page.fields).map(|(field, sel)| field.read(layout, first(*sel)?.idx)).collect();
        let is_form = name.as_ref().is_some_and(|(idx, _)| self.has_flag(*idx, Flags::EDITABLE))
            || fields.iter().flatten().any(|it| it.control != Control::None && self.has_flag(it.idx, Flags::ENABLED));
        Some(ShownPage { data: nth, page: at, name, fields, is_form })
    }

    fn listing(&self, data: &Data, layout: &Layout) -> Option<Listing> {
        let has = |sel: &Sel| !self.hits(*sel).is_empty();
        let (nth, view) = data.views.iter().enumerate().find(|(_, view)| {
            let is_there = if view.on.is_empty() { has(&view.rows) } else { view.on.iter().all(has) };
            is_there && !view.unless.iter().any(has)
        })?;
        let has_flags = data.views.first().is_some_and(|first| first.rows == view.rows);
        let row = |hit: &Hit| {
            let widgets = self.subtree(hit.idx);
            let shown = view.name.map_or(Some(hit).filter(|it| !it.text.is_empty()), |sel| self.within(sel, &widgets));
            let mut flags = Bits::default();
            for (bit, (_, sel)) in data.flags.iter().enumerate().filter(|_| shown.is_some() && has_flags) {
                flags =
                    flags.with(Bits { known: 1 << bit, set: u32::from(self.within(*sel, &widgets).is_some()) << bit });
            }
            let cells = data.fields.iter().zip(&data.cells);
            let fields =
                cells.map(|(field, sel)| field.read(layout, self.within(sel.filter(|_| has_flags)?, &widgets)?.idx));
            Row { name: shown.map(|hit| hit.text.clone()), flags, fields: fields.collect(), widgets }
        };
        let rows = self.hits(view.rows);
        let is_scrolled = || rows.iter().any(|row| self.nodes[row.idx].is_scrolled);
        let parent = |row: Option<&Hit>| layout.widgets()[row?.idx].parent;
        Some(Listing {
            view: nth,
            rows: rows.iter().map(row).collect(),
            is_cut: data.scrolls.unwrap_or_else(is_scrolled) || data.page_size.is_some_and(|size| rows.len() >= size),
            holder: parent(rows.first()).filter(|&first| Some(first) == parent(rows.last())),
        })
    }

    /// For each of [`Spec::selectors`], whether the screen has a match.
    pub fn matched(&self) -> impl Iterator<Item = bool> {
        self.starts.windows(2).map(|pair| pair[0] < pair[1])
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        const TEXT_BYTES: usize = 32;
        let rows = self.listings.iter().flatten().flat_map(|listing| &listing.rows);
        size_of::<Scene>()
            + rows.map(|row| size_of_val(&*row.fields) + TEXT_BYTES * row.fields.len()).sum::<usize>()
            + size_of_val(&*self.starts)
            + size_of_val(&*self.nodes)
            + 2 * size_of_val(&*self.hits)
            + TEXT_BYTES * self.hits.len()
    }

    pub(super) fn hits(&self, sel: Sel) -> &[Hit] {
        &self.hits[self.starts[sel] as usize..self.starts[sel + 1] as usize]
    }

    fn within(&self, sel: Sel, widgets: &Range<usize>) -> Option<&Hit> {
        let hits = self.hits(sel);
        hits.get(hits.partition_point(|hit| hit.idx < widgets.start)).filter(|hit| widgets.contains(&hit.idx))
    }

    pub(super) fn is_row(&self, idx: usize) -> bool {
        self.nodes[idx].is_row
    }

    pub(super) fn subtree(&self, idx: usize) -> Range<usize> {
        idx..self.nodes[idx].end as usize
    }

    pub(super) fn has_flag(&self, idx: usize, flag: Flags) -> bool {
        self.nodes.get(idx).is_some_and(|node| node.flags.has(flag))
    }

    pub(super) fn scrollers(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&idx| self.has_flag(idx, Flags::SCROLLABLE | Flags::VISIBLE))
    }

    pub(super) fn is_scrolled(&self, idx: usize) -> bool {
        self.nodes[idx].is_scrolled
    }

    /// Whether touches on the two widgets are the same event to the app.
    pub(super) fn is_same_control(&self, a: usize, b: usize) -> bool {
        let (Some(first), Some(second)) = (self.nodes.get(a), self.nodes.get(b)) else { return false };
        let is_nested = self.subtree(a).contains(&b) || self.subtree(b).contains(&a);
        first.taker == second.taker && (is_nested || self.nodes[first.taker as usize].is_row)
    }

    /// The row of a data type that a widget is in.
    pub(super) fn row_around(&self, data: usize, idx: usize) -> Option<&Row> {
        self.listings[data].as_ref()?.rows.iter().rfind(|row| row.widgets.contains(&idx))
    }
}
