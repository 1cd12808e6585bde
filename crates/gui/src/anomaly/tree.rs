//! A screen reduced to what a comparison needs, and the rules that reduce it further.

use tracelode_core::trace::{Digest, Flags, Id, Layout, Screen, Widget};

use super::edit::Forest;

/// A set of the abstraction rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules(pub(super) usize);

impl Rules {
    /// Forget every widget's text and state.
    pub const ATTRIBUTES: Rules = Rules(1);
    /// Drop widgets that handle no event.
    pub const INERT: Rules = Rules(2);
    /// Keep one of each set of identical sibling subtrees.
    pub const DUPLICATES: Rules = Rules(4);
    pub const NAMED: [(Rules, &str); 3] =
        [(Rules::ATTRIBUTES, "attributes"), (Rules::INERT, "inert"), (Rules::DUPLICATES, "duplicates")];
    /// Number of subsets.
    pub const SETS: usize = 8;

    pub fn has(self, rule: Rules) -> bool {
        self.0 & rule.0 != 0
    }

    pub fn with(self, rule: Rules) -> Rules {
        Rules(self.0 | rule.0)
    }
}

/// Sixteen bytes, since an app's distinct screens are all held at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Node {
    /// Hash of the class and the resource id.
    pub identity: u32,
    /// Hash of the text and the description; 0 if masked or forgotten.
    pub text: u32,
    pub state: Flags,
    depth: u16,
    interactive: bool,
    row: bool,
}

impl Node {
    /// The identity is in the upper half, which is what ties between edits go by.
    pub fn label(&self) -> u64 {
        u64::from(self.identity) << 32 | u64::from(Id(self.text.into()).then(self.state.0.into()).short())
    }

    pub fn wordless(self) -> Node {
        Node { text: 0, ..self }
    }

    fn blank(self) -> Node {
        Node { text: 0, state: Flags::default(), ..self }
    }
}

/// The visible widgets of a screen under one root that stands for the activity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tree(pub Vec<Node>);

pub(super) fn text_hash(widget: &Widget) -> u32 {
    let part = |text: &Option<String>| Id::of(text.as_deref().unwrap_or_default());
    part(&widget.text).then(part(&widget.description).0).short()
}

pub(super) fn identity(widget: &Widget) -> u32 {
    Digest::default().text(widget.class.as_deref()).text(widget.id()).finish().short()
}

/// Focus moves with every tap, and whether a list scrolls follows from its length.
pub(super) fn state(screen: Screen<'_>, idx: usize) -> Flags {
    screen.widget(idx).flags
        & Flags(!(Flags::FOCUSED | Flags::SCROLLABLE | Flags::VISIBLE.when(!screen.is_shown(idx))).0)
}

impl Tree {
    /// Also returns the widget behind each node but the root.
    pub fn new(screen_name: &str, layout: &Layout, masked: &[bool]) -> (Tree, Vec<usize>) {
        let root = Node { identity: Id::of(screen_name).short(), interactive: true, ..Node::default() };
        let screen = layout.screen();
        let mut nodes = vec![root];
        nodes.extend(layout.widgets().iter().enumerate().map(|(idx, widget)| Node {
            identity: identity(widget),
            text: if masked[idx] { 0 } else { text_hash(widget) },
            state: state(screen, idx),
            depth: layout.depth(idx) as u16 + 1,
            interactive: screen.actions(idx).next().is_some(),
            row: screen.is_row(idx),
        }));
        let shown = (0..layout.widgets().len()).filter(|&idx| screen.is_shown(idx)).collect();
        (Tree(nodes).keeping(|node| node.depth == 0 || node.state.has(Flags::VISIBLE)), shown)
    }

    pub fn forest(&self) -> Forest {
        Forest::new(self.0.iter().map(|node| (node.label(), node.depth.into())))
    }

    pub fn hash(&self) -> Id {
        self.0.iter().fold(Id::default(), |hash, node| hash.then(node.label() ^ u64::from(node.depth)))
    }

    pub fn abstracted(&self, rules: Rules) -> Tree {
        let mut tree = if rules.has(Rules::INERT) { self.keeping(|node| node.interactive) } else { self.clone() };
        if rules.has(Rules::ATTRIBUTES) {
            tree.0.iter_mut().for_each(|node| *node = node.blank());
        }
        if rules.has(Rules::DUPLICATES) { tree.deduplicated(|_| true) } else { tree }
    }

    /// Keeps one blank row of each shape. What a list holds on a screen that has just opened depends
    /// on the user's data, and says nothing about the event.
    pub fn without_list_contents(&self) -> Tree {
        let mut row_depth = None;
        let blanked = self.0.iter().map(|node| {
            row_depth = row_depth.filter(|&depth| depth < node.depth).or(node.row.then_some(node.depth));
            if row_depth.is_some() { node.blank() } else { *node }
        });
        Tree(blanked.collect()).deduplicated(|node| node.row)
    }

    /// The children of a dropped node take its place.
    fn keeping(&self, keep: impl Fn(&Node) -> bool) -> Tree {
        let mut kept_ancestors: Vec<u16> = Vec::new();
        let mut nodes = Vec::with_capacity(self.0.len());
        for node in &self.0 {
            kept_ancestors.truncate(kept_ancestors.partition_point(|&depth| depth < node.depth));
            if keep(node) {
                nodes.push(Node { depth: kept_ancestors.len() as u16, ..*node });
                kept_ancestors.push(node.depth);
            }
        }
        Tree(nodes)
    }

    /// Drops each `droppable` subtree that equals an earlier sibling once its own duplicates are gone.
    fn deduplicated(&self, droppable: impl Fn(&Node) -> bool) -> Tree {
        let nodes = &self.0;
        let (mut ends, mut hashes) = (vec![0; nodes.len()], vec![Id::default(); nodes.len()]);
        let mut dropped = vec![false; nodes.len()];
        let mut seen = rustc_hash::FxHashSet::default();
        for at in (0..nodes.len()).rev() {
            let (mut child, mut sum) = (at + 1, 0u64);
            seen.clear();
            while nodes.get(child).is_some_and(|next| next.depth > nodes[at].depth) {
                dropped[child] = !seen.insert(hashes[child]) && droppable(&nodes[child]);
                // A sum, because rows of two shapes are the same list in either order.
                sum = sum.wrapping_add(if dropped[child] { 0 } else { hashes[child].0 });
                child = ends[child];
            }
            (ends[at], hashes[at]) = (child, Id(nodes[at].label()).then(sum));
        }
        let (mut kept, mut at) = (Vec::with_capacity(nodes.len()), 0);
        while at < nodes.len() {
            if dropped[at] {
                at = ends[at];
            } else {
                kept.push(nodes[at]);
                at += 1;
            }
        }
        Tree(kept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(outline: &str) -> Tree {
        let layout = Layout::sketch(outline);
        Tree::new("Main", &layout, &vec![false; layout.widgets().len()]).0
    }

    fn alike(a: &str, b: &str, rules: Rules) -> bool {
        tree(a).abstracted(rules).hash() == tree(b).abstracted(rules).hash()
    }

    #[test]
    fn each_rule_hides_its_own_kind_of_difference_and_no_other() {
        let base = "Frame\n Box \"a\" +click";
        let variants = [
            "Frame\n Box \"b\" +click +checked",
            "Frame\n Linear\n  Box \"a\" +click\n Text",
            "Frame\n Box \"a\" +click\n Box \"a\" +click",
        ];
        for (nth, (rule, name)) in Rules::NAMED.into_iter().enumerate() {
            for (other, variant) in variants.iter().enumerate() {
                assert_eq!(alike(base, variant, rule), nth == other, "{name} on {variant:?}");
            }
        }
    }

    #[test]
    fn invisible_widgets_do_not_count() {
        assert!(alike("Frame\n Text", "Frame\n Gone +hidden\n  Text", Rules::default()));
    }

    #[test]
    fn list_contents_go_and_the_rest_stays() {
        let screen = |rows: &str, title: &str| {
            tree(&format!("Frame\n ListView\n{rows} Text \"{title}\"")).without_list_contents().hash()
        };
        assert_eq!(screen("  Row\n   Text \"a\"\n", "t"), screen("  Row\n   Text \"b\"\n  Row\n   Text \"c\"\n", "t"));
        assert_ne!(screen("  Row\n", "t"), screen("  Row\n", "u"));
    }
}
