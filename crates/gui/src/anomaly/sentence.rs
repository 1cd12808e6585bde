//! Says in words what an event usually does and what it did instead.

use tracelode_core::trace::Flags;

use super::changes::{Change, Shown, are_versions, changes};
use super::tree::text_hash;

/// Widgets named in one clause; the rest are counted.
const NAMED: usize = 2;

#[derive(Clone, Copy)]
enum Tense {
    Present,
    Past,
}

impl Tense {
    fn of(self, present: &'static str, past: &'static str) -> &'static str {
        match self {
            Tense::Present => present,
            Tense::Past => past,
        }
    }
}

/// What the usual step does and what the odd one did, each as a phrase to follow "it". A step is its
/// screens before and after.
pub fn describe(usual: (&Shown, &Shown), odd: (&Shown, &Shown)) -> (String, String) {
    let usually = outcome(usual.0, usual.1, Tense::Present);
    let contrast = changes(usual.1, odd.1);
    let arrives = !are_versions(odd.0, odd.1, &changes(odd.0, odd.1));
    let sounds_usual = outcome(odd.0, odd.1, Tense::Present) == usually;
    if !(sounds_usual || arrives && are_versions(usual.1, odd.1, &contrast) && !contrast.is_empty()) {
        return (usually, outcome(odd.0, odd.1, Tense::Past));
    }
    if contrast.is_empty() {
        return (usually, "did so from a screen with other widgets".to_owned());
    }
    let (added, removed, altered) = sort(&contrast);
    let mut clauses: Vec<String> = [("without", usual.1, removed), ("with", odd.1, added)]
        .into_iter()
        .filter_map(|(word, screen, widgets)| Some(format!("{word} {}", list(screen, &widgets)?)))
        .collect();
    // Another title or date is beside the point when a widget is missing.
    if clauses.is_empty() {
        clauses.extend(altered.iter().take(NAMED).map(|&(old, new)| match flipped_state(usual.1, odd.1, old, new) {
            Some(state) => format!("with {} {state}", odd.1.widget_name(new)),
            None => format!("with {} in place of {}", odd.1.widget_name(new), usual.1.widget_name(old)),
        }));
    }
    (usually, format!("did so {}", clauses.join(" and ")))
}

fn outcome(before: &Shown, after: &Shown, tense: Tense) -> String {
    if !after.in_app {
        return format!("{} the app for {}", tense.of("leaves", "left"), after.name);
    }
    if before.name != after.name {
        return format!("{} {}", tense.of("opens", "opened"), after.name);
    }
    let changes = changes(before, after);
    let (added, removed, altered) = sort(&changes);
    if !are_versions(before, after, &changes) {
        let contents =
            list(after, &added).map_or("an empty screen".to_owned(), |widgets| format!("a screen with {widgets}"));
        return format!("{} {contents}", tense.of("brings up", "brought up"));
    }
    let mut clauses: Vec<String> =
        [(tense.of("shows", "showed"), after, added), (tense.of("removes", "removed"), before, removed)]
            .into_iter()
            .filter_map(|(verb, screen, widgets)| Some(format!("{verb} {}", list(screen, &widgets)?)))
            .collect();
    let room = NAMED.saturating_sub(clauses.len());
    clauses.extend(altered.iter().take(room).map(|&(old, new)| match flipped_state(before, after, old, new) {
        Some(state) => format!("{} {} {state}", tense.of("makes", "made"), after.widget_name(new)),
        None => format!("{} {} to {}", tense.of("changes", "changed"), before.widget_name(old), after.widget_name(new)),
    }));
    if clauses.is_empty() { format!("{} nothing", tense.of("changes", "changed")) } else { clauses.join(" and ") }
}

/// Splits changes into added, removed and altered widgets.
fn sort(changes: &[Change]) -> (Vec<usize>, Vec<usize>, Vec<(usize, usize)>) {
    let mut sorted = (Vec::new(), Vec::new(), Vec::new());
    for change in changes {
        match *change {
            Change::Added(idx) => sorted.0.push(idx),
            Change::Removed(idx) => sorted.1.push(idx),
            Change::Altered(old, new) => sorted.2.push((old, new)),
        }
    }
    sorted
}

/// Names the widgets that a person would notice: those with words first, then controls.
fn list(screen: &Shown, widgets: &[usize]) -> Option<String> {
    let obscurity = |idx: usize| {
        let speaks = screen.layout.widgets()[idx].caption().is_some() && !screen.masked[idx];
        (!speaks, screen.layout.screen().actions(idx).next().is_none())
    };
    let mut noticed: Vec<usize> = widgets.iter().copied().filter(|&idx| obscurity(idx) != (true, true)).collect();
    if noticed.is_empty() {
        noticed.extend(widgets.last());
    }
    noticed.sort_by_key(|&idx| obscurity(idx).0);
    let mut seen = std::collections::HashSet::new();
    let names: Vec<String> =
        noticed.iter().map(|&idx| screen.widget_name(idx)).filter(|name| seen.insert(name.clone())).collect();
    match names.len() {
        0 => None,
        count if count > NAMED => Some(format!("{} and {} more", names[..NAMED].join(", "), count - NAMED)),
        _ => Some(names.join(" and ")),
    }
}

/// The word for a widget's new state, unless it is its text that changed.
fn flipped_state(before: &Shown, after: &Shown, old: usize, new: usize) -> Option<&'static str> {
    const WORDS: [(Flags, &str, &str); 4] = [
        (Flags::CHECKED, "checked", "unchecked"),
        (Flags::ENABLED, "enabled", "disabled"),
        (Flags::SELECTED, "selected", "unselected"),
        (Flags::CLICKABLE, "clickable", "unclickable"),
    ];
    let (old, new) = (&before.layout.widgets()[old], &after.layout.widgets()[new]);
    let flipped = WORDS.iter().find(|(flag, ..)| old.flags.has(*flag) != new.flags.has(*flag));
    let word = flipped.map(|&(flag, on, off)| if new.flags.has(flag) { on } else { off });
    word.or((text_hash(old) == text_hash(new)).then_some("behave differently"))
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::Layout;

    use super::*;

    fn shown(name: &str, outline: &str) -> Shown {
        let layout = Layout::sketch(outline);
        Shown { name: name.into(), in_app: !name.contains('.'), masked: vec![false; layout.widgets().len()], layout }
    }

    fn said(before: &Shown, usual: &Shown, odd: &Shown) -> String {
        let (usually, instead) = describe((before, usual), (before, odd));
        format!("{usually} | {instead}")
    }

    #[test]
    fn navigation_is_told_by_where_it_goes() {
        let (list, note) =
            (shown("List", "Frame\n Row"), shown("Note", "Frame\n Text \"Milk\"\n Button \"Edit\" +click"));
        assert_eq!(said(&list, &note, &list), "opens Note | changed nothing");
        assert_eq!(said(&list, &note, &shown("a.launcher", "Frame")), "opens Note | left the app for a.launcher");
        assert_eq!(
            said(&list, &note, &shown("Note", "Frame\n Text \"Eggs\"")),
            "opens Note | did so without Button \"Edit\""
        );
        let other = shown("Note", "Frame\n Text \"Eggs\"\n Button \"Edit\" +click");
        assert_eq!(said(&list, &note, &other), "opens Note | did so with Text \"Eggs\" in place of Text \"Milk\"");
    }

    #[test]
    fn a_change_in_place_is_told_by_its_widgets() {
        let before = shown("Main", "Frame\n Box \"Done\"\n Text \"1\"");
        let (usual, odd) =
            (shown("Main", "Frame\n Box \"Done\" +checked\n Text \"1\""), shown("Main", "Frame\n Box \"Done\""));
        assert_eq!(said(&before, &usual, &odd), "makes Box \"Done\" checked | removed Text \"1\"");
    }
}
