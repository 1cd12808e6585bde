//! Gathers an app's layouts from rows of `widgets` in any order. That takes four bytes a widget, and spares a sort.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tracelode_core::trace::{Id, Layout, Widget};
use tracelode_core::{Context, Result};
use tracelode_lake::{WidgetRows, in_order};

use crate::engine::operator::Group;

/// A layout's entry, and a distinct widget with its texts.
const LAYOUT_BYTES: usize = 96;
const WIDGET_BYTES: usize = 256;

/// Widgets that followed each other: the `idx` of the first, and the number of each among the distinct ones.
type Stretch = (i32, Vec<u32>);

pub(super) struct Gathered {
    pub distinct: Vec<Widget>,
    /// A layout nearly always comes in one stretch.
    layouts: FxHashMap<Id, SmallVec<[Stretch; 1]>>,
}

/// A layout, with the number of each of its widgets among the distinct ones.
#[derive(Default)]
pub(super) struct Rebuilt {
    pub layout: Layout,
    pub numbers: Vec<u32>,
}

impl Gathered {
    /// Without their bounds, far fewer widgets are distinct.
    pub fn read(group: &mut Group<'_>, input: usize, keeps_bounds: bool) -> Result<Self> {
        let (mut distinct, mut numbers) = (Vec::new(), FxHashMap::<Id, u32>::default());
        let mut layouts = FxHashMap::<Id, SmallVec<[Stretch; 1]>>::default();
        while let Some(batch) = group.next(input)? {
            let (rows, known) = (WidgetRows::new(&batch, keeps_bounds)?, [distinct.len(), layouts.len()]);
            let mut number = |row: usize| {
                *numbers.entry(rows.hash(row)).or_insert_with(|| {
                    distinct.push(rows.widget(row));
                    distinct.len() as u32 - 1
                })
            };
            let mut start = 0;
            while start < batch.num_rows() {
                let (id, first) = rows.place(start);
                let follows = |&row: &usize| rows.place(row) == (id, first.wrapping_add((row - start) as i32));
                let end = start + (start..batch.num_rows()).take_while(follows).count();
                layouts.entry(Id::of(id)).or_default().push((first, (start..end).map(&mut number).collect()));
                start = end;
            }
            let new = (distinct.len() - known[0]) * WIDGET_BYTES + (layouts.len() - known[1]) * LAYOUT_BYTES;
            group.reserve(new + batch.num_rows() * size_of::<u32>())?;
        }
        Ok(Gathered { distinct, layouts })
    }

    /// It keeps the widgets that `last` has in the same places, since one screen is much like the one before it.
    pub fn rebuild(&self, id: &str, last: Rebuilt) -> Result<Rebuilt> {
        // A layout without widgets has no rows.
        let stretches = self.layouts.get(&Id::of(id)).into_iter().flatten();
        let numbers = in_order(id, stretches.map(|(first, numbers)| (*first, numbers.iter().copied())).collect())?;
        let mut widgets = last.layout.into_widgets();
        widgets.resize_with(numbers.len(), Widget::default);
        for (idx, number) in numbers.iter().enumerate().filter(|&(idx, number)| last.numbers.get(idx) != Some(number)) {
            overwrite(&mut widgets[idx], &self.distinct[*number as usize]);
        }
        Ok(Rebuilt { layout: Layout::new(widgets).context(format_args!("layout {id}"))?, numbers })
    }
}

/// A derived `clone_from` would allocate each text anew.
fn overwrite(old: &mut Widget, new: &Widget) {
    let Widget { parent, class, resource_id, text, description, bounds, flags } = new;
    (old.parent, old.bounds, old.flags) = (*parent, *bounds, *flags);
    old.class.clone_from(class);
    old.resource_id.clone_from(resource_id);
    old.text.clone_from(text);
    old.description.clone_from(description);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_does_not_depend_on_the_one_before_it() {
        let layouts = [("a", vec![0, 1, 2]), ("b", vec![0, 2]), ("c", vec![1, 2, 2, 0]), ("blank", vec![])];
        let widget = |number: u32| Widget { text: Some(number.to_string()), ..Widget::default() };
        let gathered = Gathered {
            distinct: (0..3).map(widget).collect(),
            layouts: layouts[..3].iter().map(|(id, numbers)| (Id::of(id), [(0, numbers.clone())].into())).collect(),
        };
        for (before, _) in &layouts {
            for (id, numbers) in &layouts {
                let rebuilt = gathered.rebuild(id, gathered.rebuild(before, Rebuilt::default()).unwrap()).unwrap();
                assert_eq!(rebuilt.layout.widgets(), Vec::from_iter(numbers.iter().copied().map(widget)));
            }
        }
    }
}
