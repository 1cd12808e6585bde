//! A view hierarchy: raw, with the tree under `activity.root`, or annotated, with its root at the top.

use std::fmt;
use std::sync::LazyLock;

use regex::RegexSet;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tracelode_core::trace::{Layout, LayoutError, Widget};

use super::view::View;
use crate::android::split_component;
use crate::{Diagnostic, Diagnostics, ScreenTree, json};

/// serde_json stops at 128 levels, and a view takes two. So views this much deeper get a parser of their own.
const VIEWS_PER_PARSER: usize = 60;
/// Enough for one parser, also in an unoptimised build.
const STACK_BYTES: usize = 1 << 20;

/// Whether a file that begins with `head` is a hierarchy. One that is just `null` could be anything.
pub fn is_hierarchy(head: &str) -> bool {
    static SIGNS: LazyLock<RegexSet> = LazyLock::new(|| {
        let signs = [
            r#""activity"\s*:\s*\{[^{}]*"((added|active)_fragments"|root"\s*:\s*(null|\{[^{}]*"(bounds|children|class|ancestors)"))"#,
            r#""activity_name"\s*:"#,
            r#""(is_keyboard_deployed|root)"\s*:"#,
            r#""ancestors"\s*:\s*\[[^\]]*"java\.lang\.Object""#,
            r#""bounds"\s*:\s*\["#,
        ];
        RegexSet::new(signs).expect("the patterns are valid")
    });
    head.trim_start().starts_with('{') && {
        let has = SIGNS.matches(head);
        has.matched(0) || has.matched(1) && has.matched(2) || has.matched(3) && has.matched(4)
    }
}

/// The keys that tell the two forms apart.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct File {
    #[serde(default, deserialize_with = "even_if_null")]
    activity: Option<Activity>,
    activity_name: Option<serde_json::Value>,
    children: Option<IgnoredAny>,
    bounds: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct Activity {
    root: Option<Box<RawValue>>,
}

fn even_if_null<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Activity>, D::Error> {
    Option::deserialize(value).map(|activity| Some(activity.unwrap_or_default()))
}

pub fn parse_hierarchy(text: &str, diagnostics: &mut Diagnostics) -> Result<ScreenTree, Diagnostic> {
    let no_screen =
        |what: &str| Diagnostic::missing("empty_hierarchy", format!("{what}: the recorder captured no screen"));
    let damaged = |cause: String| Diagnostic::skipped("damaged_file", cause);
    let (file, _) = json::parse::<Option<File>>(text, "a Rico hierarchy").map_err(damaged)?;
    let file = file.ok_or_else(|| no_screen("holds only `null`"))?;
    let root = match &file.activity {
        Some(activity) => activity.root.as_ref().ok_or_else(|| no_screen("`activity.root` is null"))?.get(),
        None if file.children.or(file.bounds).is_some() => text.trim_start(),
        None => return Err(damaged("has neither `activity.root` nor a view at the top".into())),
    };
    if !root.starts_with('{') {
        return Err(damaged("`activity.root` is not an object".into()));
    }
    let mut tree = Tree { widgets: Vec::new(), diagnostics, excess: None };
    let read = Views { tree: &mut tree, parent: None, depth: 0, is_list: false }.parse(root);
    let too_large = |limit: LayoutError| Diagnostic::skipped("too_large", limit.to_string());
    read.map_err(|error| tree.excess.map_or_else(|| damaged(format!("in its tree, {error}")), too_large))?;
    let (package, activity) =
        split_component(file.activity_name.as_ref().and_then(|it| it.as_str()).unwrap_or_default());
    Ok(ScreenTree { package, activity, layout: Layout::new(tree.widgets).map_err(too_large)? })
}

struct Tree<'a> {
    widgets: Vec<Widget>,
    diagnostics: &'a mut Diagnostics,
    excess: Option<LayoutError>,
}

/// Adds a view, or a list of them, to the tree.
struct Views<'a, 'b> {
    tree: &'a mut Tree<'b>,
    parent: Option<usize>,
    depth: usize,
    is_list: bool,
}

impl Views<'_, '_> {
    fn parse(self, json: &str) -> serde_json::Result<()> {
        stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, || {
            serde_json::Deserializer::from_str(json).deserialize_any(self)
        })
    }

    fn ignore<E: de::Error>(self) -> Result<(), E> {
        let parent = self.parent.unwrap_or_default();
        if self.is_list {
            return Err(E::custom(format!("view {parent}: `children` is not a list")));
        }
        let message = format!("view {parent}: a child that is not an object was ignored");
        self.tree.diagnostics.add(Diagnostic::repaired("invalid_value", message));
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Views<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        match self.is_list && self.depth.is_multiple_of(VIEWS_PER_PARSER) {
            true => self.parse(<&RawValue>::deserialize(value)?.get()).map_err(de::Error::custom),
            false => value.deserialize_any(self),
        }
    }
}

macro_rules! ignore {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E: de::Error>(self, _: $type) -> Result<(), E> {
            self.ignore()
        })*
    };
}

impl<'de> Visitor<'de> for Views<'_, '_> {
    type Value = ();

    ignore!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("views")
    }

    /// A null describes nothing, so nothing is lost with it.
    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut views: A) -> Result<(), A::Error> {
        if !self.is_list {
            return IgnoredAny.visit_seq(views).and_then(|_| self.ignore());
        }
        while views.next_element_seed(Views { tree: self.tree, is_list: false, ..self })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        if self.is_list {
            return self.ignore();
        }
        let Views { tree, parent, depth, .. } = self;
        let idx = tree.widgets.len();
        if depth > Layout::MAX_DEPTH || idx == Layout::MAX_WIDGETS {
            let excess = if depth > Layout::MAX_DEPTH { LayoutError::TooDeep } else { LayoutError::TooLarge };
            return Err(de::Error::custom(tree.excess.insert(excess)));
        }
        tree.widgets.push(Widget::default());
        let mut view = View::new(idx, parent);
        while let Some(key) = fields.next_key::<&RawValue>()? {
            match key.get().trim_matches('"') {
                "children" => {
                    fields.next_value_seed(Views { tree, parent: Some(idx), depth: depth + 1, is_list: true })?
                }
                key => view.set(key, fields.next_value::<&RawValue>()?.get(), tree.diagnostics),
            }
        }
        tree.widgets[idx] = view.into_widget();
        Ok(())
    }
}
