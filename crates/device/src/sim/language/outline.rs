//! The widgets of a screen, written as an indented outline.

use std::sync::Arc;

use tracelode_core::Result;

use super::names::Names;
use super::script::repetition;
use super::snippet::{Line, Place, Snippet, is_name, split, word};
use super::{Expression, Template};

const DEFAULT_ROWS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Column,
    Row,
    List,
    Toolbar,
    Title,
    Text,
    Caption,
    Error,
    Button,
    Tab,
    Icon,
    Image,
    Field,
    Password,
    Switch,
    Check,
    Radio,
    Progress,
    Tile,
    Window,
    Dialog,
    Toast,
}

/// The kinds that an outline can name.
#[rustfmt::skip]
const KINDS: [(&str, Kind); 19] = [
    ("Column", Kind::Column), ("Row", Kind::Row), ("List", Kind::List), ("Toolbar", Kind::Toolbar),
    ("Title", Kind::Title), ("Text", Kind::Text), ("Caption", Kind::Caption), ("Error", Kind::Error),
    ("Button", Kind::Button), ("Tab", Kind::Tab), ("Icon", Kind::Icon), ("Image", Kind::Image),
    ("Field", Kind::Field), ("Password", Kind::Password), ("Switch", Kind::Switch), ("Check", Kind::Check),
    ("Radio", Kind::Radio), ("Progress", Kind::Progress), ("Tile", Kind::Tile),
];

impl Kind {
    pub fn class(self) -> &'static str {
        match self {
            Kind::Column | Kind::Row => "android.widget.LinearLayout",
            Kind::List => "androidx.recyclerview.widget.RecyclerView",
            Kind::Toolbar => "android.view.ViewGroup",
            Kind::Title | Kind::Text | Kind::Caption | Kind::Error | Kind::Tab => "android.widget.TextView",
            Kind::Button | Kind::Tile => "android.widget.Button",
            Kind::Icon => "android.widget.ImageButton",
            Kind::Image => "android.widget.ImageView",
            Kind::Field | Kind::Password => "android.widget.EditText",
            Kind::Switch => "android.widget.Switch",
            Kind::Check => "android.widget.CheckBox",
            Kind::Radio => "android.widget.RadioButton",
            Kind::Progress => "android.widget.ProgressBar",
            Kind::Window | Kind::Dialog => "android.widget.FrameLayout",
            Kind::Toast => "android.widget.Toast",
        }
    }

    pub fn is_field(self) -> bool {
        matches!(self, Kind::Field | Kind::Password)
    }

    pub fn is_checkable(self) -> bool {
        matches!(self, Kind::Switch | Kind::Check | Kind::Radio)
    }

    fn holds_widgets(self) -> bool {
        matches!(self, Kind::Column | Kind::Row | Kind::List | Kind::Toolbar)
    }
}

pub struct Node {
    pub place: Place,
    pub kind: Kind,
    pub id: Option<Arc<str>>,
    pub text: Template,
    pub repetition: Option<(Arc<str>, Expression)>,
    pub condition: Option<Expression>,
    pub enabled: Option<Expression>,
    pub selected: Option<Expression>,
    /// What a field holds, or whether a switch is on.
    pub value: Option<Expression>,
    /// A tile's red, green and blue, and its left and top.
    pub colour: Option<Expression>,
    pub position: Option<Expression>,
    /// How many rows a list shows at once.
    pub rows: usize,
    pub children: Vec<Node>,
    /// What stands in its place under a fault: the fault's number, its condition and the widgets.
    pub replacements: Vec<(usize, Expression, Vec<Node>)>,
    /// The variable or field that `bind` names.
    pub binding: Option<String>,
    pub(super) names: Names,
}

impl Node {
    /// The nodes of a forest in pre-order.
    pub(super) fn all(roots: &[Node]) -> Vec<&Node> {
        roots.iter().flat_map(|node| std::iter::once(node).chain(Node::all(&node.children))).collect()
    }
}

pub(super) fn compile(snippet: Snippet, names: &Names) -> Result<Vec<Node>> {
    snippet.lines()?.iter().map(|line| node(line, names.clone())).collect()
}

/// Reads `Kind #id "text"; clause; clause`.
fn node(line: &Line, mut names: Names) -> Result<Node> {
    let (place, parts) = (&line.place, split(line.text, ';'));
    let (name, rest) = word(parts.first().unwrap_or(&""));
    let kind = KINDS.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind);
    let kind = kind.ok_or_else(|| place.unknown("kind of widget", name, KINDS.map(|(name, _)| name)))?;
    let (id, text) = rest.strip_prefix('#').map(word).map_or((None, rest), |(id, text)| (Some(id), text));
    if id.is_some_and(|id| !is_name(id)) {
        return Err(place.error("an id starts with a letter"));
    }

    let mut clauses: Vec<(&str, &str)> = parts[1..].iter().map(|clause| word(clause)).collect();
    let mut take = |keyword, applies: bool| {
        let at = clauses.iter().position(|&(given, _)| applies && given == keyword)?;
        Some(clauses.remove(at).1)
    };
    let repetition = take("for", true).map(|text| repetition(text, &mut names, place)).transpose()?;
    let expression = |source: Option<&str>| source.map(|source| Expression::compile(source, &names, place)).transpose();
    let binding = take("bind", kind.is_field() || matches!(kind, Kind::Switch | Kind::Check));
    let rows = take("rows", kind == Kind::List).map(|rows| rows.parse().ok().filter(|rows| (1..=20).contains(rows)));
    let node = Node {
        place: place.clone(),
        kind,
        id: id.map(Arc::from),
        text: if text.is_empty() { Template::default() } else { Template::compile(text, &names, place)? },
        repetition,
        condition: expression(take("if", true))?,
        enabled: expression(take("enabled", true))?,
        selected: expression(take("selected", true))?,
        value: expression(binding.or_else(|| take("checked", kind.is_checkable())))?,
        colour: expression(take("colour", kind == Kind::Tile))?,
        position: expression(take("at", kind == Kind::Tile))?,
        rows: rows.unwrap_or(Some(DEFAULT_ROWS)).ok_or_else(|| place.error("`rows` takes a number from 1 to 20"))?,
        children: line.children.iter().map(|child| node(child, names.clone())).collect::<Result<_>>()?,
        replacements: Vec::new(),
        binding: binding.map(str::to_owned),
        names,
    };
    match clauses.first() {
        Some((keyword, _)) => Err(place.error(format!("a {name} takes no `{keyword}` clause, or not twice"))),
        None if !kind.holds_widgets() && !node.children.is_empty() => {
            Err(place.error(format!("a {name} cannot hold widgets")))
        }
        None if kind.is_field() && binding.is_none() => Err(place.error(format!("a {name} needs `bind VARIABLE`"))),
        None if kind == Kind::Tile && (node.colour.is_none() || node.position.is_none()) => {
            Err(place.error("a Tile needs `at [LEFT, TOP]` and `colour [RED, GREEN, BLUE]`"))
        }
        None if id.is_none() && (binding.is_some() || kind == Kind::List) => {
            Err(place.error(format!("this {name} needs an #id")))
        }
        None => Ok(node),
    }
}
