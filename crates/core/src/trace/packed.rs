//! A layout on its way into the lake, which is hashed and stored without an allocation for each widget.

use std::ops::Range;

use super::layout::nesting;
use super::{Digest, Flags, Id, Layout, LayoutError, Widget};

impl Layout {
    pub fn content_hash(&self) -> Id {
        PackedLayout::from(self).content_hash()
    }
}

/// A [`Widget`] whose texts lie elsewhere.
#[derive(Clone, Copy)]
pub struct WidgetRef<'a> {
    pub parent: Option<usize>,
    /// The class, the resource id, the text and the description.
    pub texts: [Option<&'a str>; 4],
    pub bounds: [i32; 4],
    pub flags: Flags,
}

impl<'a> From<&'a Widget> for WidgetRef<'a> {
    fn from(widget: &'a Widget) -> Self {
        let texts = [&widget.class, &widget.resource_id, &widget.text, &widget.description].map(Option::as_deref);
        WidgetRef { parent: widget.parent, texts, bounds: widget.bounds, flags: widget.flags }
    }
}

impl From<WidgetRef<'_>> for Widget {
    fn from(WidgetRef { parent, texts, bounds, flags }: WidgetRef<'_>) -> Self {
        let [class, resource_id, text, description] = texts.map(|text| text.map(str::to_owned));
        Widget { parent, class, resource_id, text, description, bounds, flags }
    }
}

/// The widgets of a layout in pre-order, with all their texts in one string.
pub struct PackedLayout {
    texts: String,
    widgets: Vec<PackedWidget>,
}

pub struct PackedWidget {
    pub parent: Option<usize>,
    pub depth: usize,
    /// One past its last descendant.
    pub end: usize,
    texts: [Option<Range<usize>>; 4],
    pub bounds: [i32; 4],
    pub flags: Flags,
}

impl PackedLayout {
    /// Checks what [`Layout::new`] checks.
    pub fn new(widgets: &[WidgetRef<'_>]) -> Result<Self, LayoutError> {
        let (ends, depths) = nesting(widgets.iter().map(|widget| widget.parent))?;
        Ok(Self::pack(widgets, |idx| (depths[idx], ends[idx])))
    }

    fn pack(widgets: &[WidgetRef<'_>], depth_and_end: impl Fn(usize) -> (usize, usize)) -> Self {
        let mut all =
            String::with_capacity(widgets.iter().flat_map(|widget| widget.texts).flatten().map(str::len).sum());
        let mut keep = |text: &str| {
            all.push_str(text);
            all.len() - text.len()..all.len()
        };
        let pack = |(idx, &WidgetRef { parent, texts, bounds, flags }): (usize, &WidgetRef<'_>)| {
            let (depth, end) = depth_and_end(idx);
            PackedWidget { parent, depth, end, texts: texts.map(|text| text.map(&mut keep)), bounds, flags }
        };
        let widgets = widgets.iter().enumerate().map(pack).collect();
        PackedLayout { texts: all, widgets }
    }

    pub fn widgets(&self) -> &[PackedWidget] {
        &self.widgets
    }

    /// The class, the resource id, the text and the description of one of its widgets.
    #[inline]
    pub fn texts(&self, widget: &PackedWidget) -> [Option<&str>; 4] {
        let text = |nth: usize| widget.texts[nth].clone().map(|range| &self.texts[range]);
        [text(0), text(1), text(2), text(3)]
    }

    pub fn widget(&self, widget: &PackedWidget) -> WidgetRef<'_> {
        WidgetRef { parent: widget.parent, texts: self.texts(widget), bounds: widget.bounds, flags: widget.flags }
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.texts.len() + size_of_val(self.widgets())
    }

    /// Right and bottom edge of the roots.
    pub fn extent(&self) -> (i32, i32) {
        let roots = self.widgets.iter().filter(|widget| widget.depth == 0).map(|root| root.bounds);
        roots.fold((0, 0), |(w, h), [x1, y1, x2, y2]| (w.max(x1).max(x2), h.max(y1).max(y2)))
    }

    pub fn content_hash(&self) -> Id {
        let mut digest = Digest::with_capacity(self.bytes());
        for widget in &self.widgets {
            digest.number((widget.depth as u64) << 16 | u64::from(widget.flags.0));
            for text in self.texts(widget) {
                digest.text(text);
            }
            for edge in widget.bounds {
                digest.number(i64::from(edge).cast_unsigned());
            }
        }
        digest.finish()
    }
}

impl From<&Layout> for PackedLayout {
    fn from(layout: &Layout) -> Self {
        let widgets: Vec<WidgetRef<'_>> = layout.widgets().iter().map(WidgetRef::from).collect();
        Self::pack(&widgets, |idx| (layout.depth(idx), layout.end(idx)))
    }
}
