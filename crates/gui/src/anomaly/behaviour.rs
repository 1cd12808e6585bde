//! Turns the screens before and after an event into fingerprints of what changed.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracelode_core::trace::{Flags, Id, Layout};

use super::edit::{Diff, diff};
use super::tree::{Node, Rules, Tree, identity, state, text_hash};

/// Hashes of one change: as it is, then under each set of rules with the wording of texts ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprints(pub(super) [u64; 1 + Rules::SETS]);

impl Fingerprints {
    pub fn literal(&self) -> u64 {
        self.0[0]
    }

    pub fn under(&self, rules: Rules) -> u64 {
        self.0[1 + rules.0]
    }

    /// Under the rules that `names` lists, separated by blanks.
    pub fn named(&self, names: &str) -> Result<u64, String> {
        let rules = names.split_ascii_whitespace().try_fold(Rules::default(), |rules, name| {
            let known = Rules::NAMED.into_iter().find(|(_, known)| *known == name);
            known.map(|(rule, _)| rules.with(rule)).ok_or_else(|| format!("there is no rule `{name}`"))
        });
        Ok(self.under(rules?))
    }

    pub fn to_bytes(self) -> Vec<u8> {
        self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (hashes, []) = bytes.as_chunks() else { return None };
        <[[u8; 8]; 1 + Rules::SETS]>::try_from(hashes).ok().map(|hashes| Fingerprints(hashes.map(u64::from_le_bytes)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    pub fingerprints: Fingerprints,
    pub distance: usize,
    pub exact: bool,
}

/// A layout as comparisons see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScreenKey {
    /// Shared by layouts that differ only in masked text, positions and focus.
    pub key: Id,
    /// Hash of the positions and the focus.
    pub geometry: Id,
}

/// The distinct screens of one app.
#[derive(Default)]
pub struct Screens {
    trees: FxHashMap<Id, Tree>,
    nodes: usize,
}

/// Two screens, and whether the event led to another type of screen.
pub type Pair = (Id, Id, bool);

impl Screens {
    pub fn add(&mut self, name: &str, layout: &Layout, masked: &[bool]) -> ScreenKey {
        let (mut key, mut geometry) = (Id::of(name), Id::default());
        for (idx, widget) in layout.widgets().iter().enumerate() {
            let text = if masked[idx] { 0 } else { text_hash(widget) };
            key = key.then(u64::from(identity(widget)) << 32 | u64::from(text));
            key = key.then((layout.depth(idx) as u64) << 16 | u64::from(state(layout.screen(), idx).0));
            if !masked[idx] {
                let numbers = widget.bounds.into_iter().chain([widget.flags.has(Flags::FOCUSED).into()]);
                geometry = numbers.fold(geometry, |hash, number| hash.then(number.cast_unsigned().into()));
            }
        }
        self.trees.entry(key).or_insert_with(|| {
            let mut tree = Tree::new(name, layout, masked).0;
            tree.0.shrink_to_fit();
            self.nodes += tree.0.len();
            tree
        });
        ScreenKey { key, geometry }
    }

    pub fn bytes(&self) -> usize {
        self.nodes * size_of::<Node>() + self.trees.capacity() * size_of::<(Id, Tree)>()
    }

    /// The behaviour of each pair of screens that were added.
    pub fn compare(&self, pairs: &[Pair]) -> Vec<Behaviour> {
        let compare_chunk = |chunk: &[Pair]| {
            // Abstraction makes many pairs equal, so each distinct one is compared once.
            let mut known = FxHashMap::default();
            let compare = |&(before, after, navigates): &Pair| match (&self.trees[&before], &self.trees[&after]) {
                (before, after) if navigates => {
                    behaviour(&before.without_list_contents(), &after.without_list_contents(), true, &mut known)
                }
                (before, after) => behaviour(before, after, false, &mut known),
            };
            chunk.iter().map(compare).collect::<Vec<_>>()
        };
        pairs.par_chunks(512).flat_map_iter(compare_chunk).collect()
    }
}

fn behaviour(before: &Tree, after: &Tree, navigates: bool, known: &mut FxHashMap<(Id, Id, bool), u64>) -> Behaviour {
    let plain = diff(&before.forest(), &after.forest());
    let mut hashes = [0; 1 + Rules::SETS];
    hashes[0] = fingerprint(before, after, &plain, true, navigates);
    hashes[1] = fingerprint(before, after, &plain, false, navigates);
    for rules in 1..Rules::SETS {
        let (before, after) = (before.abstracted(Rules(rules)), after.abstracted(Rules(rules)));
        let compute = || fingerprint(&before, &after, &diff(&before.forest(), &after.forest()), false, navigates);
        hashes[1 + rules] = *known.entry((before.hash(), after.hash(), navigates)).or_insert_with(compute);
    }
    Behaviour { fingerprints: Fingerprints(hashes), distance: plain.distance, exact: plain.exact }
}

/// Hashes the edits as a multiset: which widgets went and which came, wherever they stand. Equally
/// cheap edits often differ only in which of them they call relabelled, and that does not show here.
fn fingerprint(before: &Tree, after: &Tree, diff: &Diff, literal: bool, navigates: bool) -> u64 {
    let edit = |side: u64, node: &Node| match side {
        // A page that is left goes with whatever it showed.
        0 if navigates => 0,
        _ => Id(side).then(Node::label(&if literal { *node } else { node.wordless() })).0,
    };
    let all = |side: u64, tree: &Tree| tree.0.iter().map(|node| edit(side, node)).fold(0, u64::wrapping_add);
    let kept = diff.pairs.iter().filter(|&&(x, y)| before.0[x].label() == after.0[y].label());
    kept.fold(all(0, before).wrapping_add(all(1, after)), |sum, &(x, y)| {
        sum.wrapping_sub(edit(0, &before.0[x])).wrapping_sub(edit(1, &after.0[y]))
    })
}

/// Follows a run's way through screen types, to tell when a step returns to where it came from.
#[derive(Default)]
pub struct Trail(Vec<Id>);

impl Trail {
    /// Forgets the way here, after a gap or a restart.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Takes a step and says whether it went back.
    pub fn step(&mut self, from: Id, to: Id) -> bool {
        if self.0.last() != Some(&from) {
            self.0 = vec![from];
        }
        let known = self.0.iter().rposition(|&earlier| earlier == to);
        let went_back = known.is_some_and(|at| at + 2 == self.0.len());
        match known {
            Some(at) => self.0.truncate(at + 1),
            None => self.0.push(to),
        }
        went_back
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(before: &str, after: &str) -> Fingerprints {
        let mut screens = Screens::default();
        let mut add = |outline: &str| {
            let layout = Layout::sketch(outline);
            let masked: Vec<bool> = layout.widgets().iter().map(|widget| widget.id() == Some("app:id/clock")).collect();
            screens.add("Main", &layout, &masked).key
        };
        let pair = (add(before), add(after), false);
        screens.compare(&[pair])[0].fingerprints
    }

    #[test]
    fn deleting_any_row_is_one_behaviour_once_wording_is_ignored() {
        let list = |rows: &str| {
            rows.chars().fold("ListView".to_owned(), |list, row| format!("{list}\n Row\n  Text \"{row}\""))
        };
        let (first, last, none) =
            (change(&list("abc"), &list("bc")), change(&list("xy"), &list("x")), change(&list("ab"), &list("ab")));
        assert_ne!(first.literal(), last.literal());
        assert_eq!(first.under(Rules::default()), last.under(Rules::default()));
        assert_ne!(first.under(Rules::default()), none.under(Rules::default()));
    }

    #[test]
    fn that_a_text_changed_shows_until_attributes_are_forgotten() {
        let (counted, stuck) = (change("Text \"1\"", "Text \"2\""), change("Text \"1\"", "Text \"1\""));
        assert_ne!(counted.under(Rules::default()), stuck.under(Rules::default()));
        assert_eq!(counted.under(Rules::ATTRIBUTES), stuck.under(Rules::ATTRIBUTES));
    }

    #[test]
    fn masked_text_never_shows() {
        assert_eq!(change("Text #clock \"1\"", "Text #clock \"2\""), change("Text #clock \"1\"", "Text #clock \"1\""));
    }

    #[test]
    fn fingerprints_survive_storage() {
        let fingerprints = change("A", "B");
        assert_eq!(Fingerprints::from_bytes(&fingerprints.to_bytes()), Some(fingerprints));
        assert_eq!(Fingerprints::from_bytes(&[0; 9]), None);
    }

    #[test]
    fn only_a_return_to_the_previous_screen_is_going_back() {
        let mut trail = Trail::default();
        let steps =
            [(1, 2), (2, 2), (2, 3), (3, 2), (2, 3), (3, 1), (4, 1)].map(|(from, to)| trail.step(Id(from), Id(to)));
        assert_eq!(steps, [false, false, false, true, false, false, false]);
    }
}
