//! Sends an event to the other build: finds the widget there that it is meant for.

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Flags, Id, Input, Layout, label, widget_at};

use super::align::partners;
use super::text::{caption, wording};

/// The input that does on `other` what `input` does on `own`. `None` if that screen has no such widget.
pub fn mirror(input: &Input, own: &Layout, other: &Layout) -> Option<Input> {
    let Some(target) = input.target().filter(|_| own != other) else { return Some(input.clone()) };
    let partners = partners(own, other);
    let found = counterpart(own, target, other, &partners)?;
    let Input::Drag(_, (x, y)) = *input else { return Some(input.clone().aimed_at(found)) };
    // The point keeps its place within the widget that it is dropped on.
    let (from, to) = widget_at(own, (x, y)).and_then(|idx| Some((idx, partners[idx]?))).unwrap_or((target, found));
    let ([left, top, ..], [new_left, new_top, ..]) = (own.widgets()[from].bounds, other.widgets()[to].bounds);
    let moved = |at: i32, old: i32, new: i32| at.saturating_add(new.saturating_sub(old));
    Some(Input::Drag(found, (moved(x, left, new_left), moved(y, top, new_top))))
}

/// Whether the builds show different screens, as opposed to one screen with differences.
pub fn are_apart(a: &Layout, b: &Layout) -> bool {
    let captions = |layout: &Layout| captions(layout, 0..layout.widgets().len());
    a != b && !share_most(&captions(a), &captions(b))
}

fn captions(layout: &Layout, widgets: std::ops::Range<usize>) -> FxHashSet<Id> {
    let shown = widgets.filter(|&idx| layout.screen().is_shown(idx));
    shown.filter_map(|idx| caption(&layout.widgets()[idx])).map(wording).collect()
}

pub(super) fn share_most(a: &FxHashSet<Id>, b: &FxHashSet<Id>) -> bool {
    4 * a.intersection(b).count() >= a.len() + b.len()
}

fn counterpart(own: &Layout, target: usize, other: &Layout, partners: &[Option<usize>]) -> Option<usize> {
    let widget = own.widgets().get(target)?;
    let name = |layout: &Layout, idx: usize| caption(&layout.widgets()[idx]).or(label(layout, idx)).map(wording);
    let row = |layout: &Layout, idx: usize| {
        let row = layout.screen().row_around(idx)?;
        Some(captions(layout, row..layout.end(row))).filter(|captions| captions.len() > 1)
    };
    let (own_name, own_row) = (name(own, target), row(own, target));
    let fits = |&idx: &usize| {
        let state = Flags::VISIBLE | Flags::ENABLED | Flags::EDITABLE | Flags::CHECKABLE;
        other.widgets()[idx].flags & state == widget.flags & state
            && own_row.as_ref().is_none_or(|own| row(other, idx).is_none_or(|row| share_most(own, &row)))
    };
    let aligned = partners[target].filter(fits);
    let is_namesake = |&idx: &usize| name(other, idx) == own_name;
    // It may have moved, as a row does when the builds sort differently.
    let moved = || {
        let is_alike = |&idx: &usize| other.screen().is_control(idx) == own.screen().is_control(target);
        let taken =
            FxHashSet::from_iter(partners.iter().enumerate().filter_map(|(idx, partner)| {
                partner.filter(|partner| is_namesake(partner) && name(own, idx) == own_name)
            }));
        let free = (0..other.widgets().len()).filter(|idx| own_name.is_some() && !taken.contains(idx));
        free.filter(is_namesake).filter(is_alike).filter(fits).min_by_key(|&idx| {
            let candidate = &other.widgets()[idx];
            (row(other, idx) != own_row, candidate.id() != widget.id(), candidate.class != widget.class, idx)
        })
    };
    // Under another name it must keep its id, and that name must not be another widget's here.
    let is_renamed = |&idx: &usize| {
        let is_taken = |new: Id| captions(own, 0..own.widgets().len()).contains(&new);
        let is_unnamed = own_name.is_none() || name(other, idx).is_none();
        let is_entry = own.screen().row_around(target).is_some() && own_row.is_none();
        other.widgets()[idx].id() == widget.id()
            && (is_unnamed || widget.id().is_some() && !is_entry && !name(other, idx).is_some_and(is_taken))
    };
    aligned.filter(is_namesake).or_else(moved).or(aligned.filter(is_renamed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn touched(own: &str, target: usize, other: &str) -> Option<usize> {
        mirror(&Input::Touch(target), &Layout::sketch(own), &Layout::sketch(other))?.target()
    }

    fn list(names: &[&str]) -> String {
        let row = |name: &&str| format!("\n Row\n  Text \"{name}\"\n  Text \"{name}@x\"\n  Button \"Edit\" +click");
        format!("ListView{}", String::from_iter(names.iter().map(row)))
    }

    #[test]
    fn a_button_is_found_in_its_own_row_or_not_at_all() {
        let own = list(&["ann", "bo", "cy"]);
        assert_eq!(touched(&own, 8, &list(&["bo", "cy"])), Some(4));
        assert_eq!(touched(&own, 4, &list(&["bo", "cy", "ann"])), Some(12));
        assert_eq!(touched(&own, 4, &list(&["di", "bo", "cy"])), None);
    }

    #[test]
    fn a_reworded_button_is_known_by_its_id_and_a_new_one_has_no_counterpart() {
        let own = "Frame\n Button #save \"Save\" +click\n Button \"Export\" +click";
        let other = "Page\n Bar\n  Button #save \"Store\" +click\n  Button \"Delete\" +click";
        assert_eq!([1, 2].map(|target| touched(own, target, other)), [Some(2), None]);
    }

    #[test]
    fn a_disabled_button_gets_no_event() {
        assert_eq!(touched("Button \"Go\" +click", 0, "Button \"Go\" +click +disabled"), None);
    }

    #[test]
    fn screens_are_apart_when_they_share_few_captions() {
        let apart = |a: &[&str], b: &[&str]| are_apart(&Layout::sketch(&list(a)), &Layout::sketch(&list(b)));
        assert!(!apart(&["a", "b", "c"], &["a", "b"]) && apart(&["a", "b"], &["c", "d"]));
    }
}
