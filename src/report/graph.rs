//! Lays a model out in columns, by distance from where the app starts.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

const NODE: (f64, f64) = (168.0, 40.0);
const PITCH: (f64, f64) = (236.0, 58.0);
const MARGIN: f64 = 20.0;
const CAPTION_CHARS: usize = 22;

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct State {
    pub app: String,
    pub state_id: String,
    pub name: String,
    pub in_app: bool,
    pub has_finding: bool,
    pub visits: u64,
    pub starts: u64,
    pub layouts: u64,
    pub example_layout: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Transition {
    pub app: String,
    pub from_state: String,
    pub to_state: String,
    pub action_text: String,
    pub observations: u64,
    pub usual: bool,
    pub lifecycle: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Node<'a> {
    pub state: &'a State,
    /// The name, numbered where several states share it.
    title: String,
    caption: String,
    x: f64,
    y: f64,
    /// Each transition from here, and the node that it leads to.
    exits: Vec<(&'a Transition, usize)>,
}

#[derive(Debug, Serialize)]
struct Link {
    from: usize,
    to: usize,
    path: String,
    usual: bool,
    forward: bool,
}

#[derive(Debug, Serialize)]
pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    links: Vec<Link>,
    width: f64,
    height: f64,
}

/// `states` come busiest first.
pub(super) fn lay_out<'a>(states: &'a [State], transitions: &'a [Transition]) -> Graph<'a> {
    let numbers: HashMap<&String, usize> = states.iter().map(|state| &state.state_id).zip(0..).collect();
    let mut exits: Vec<Vec<(&Transition, usize)>> = states.iter().map(|_| Vec::new()).collect();
    for transition in transitions {
        if let (Some(&from), Some(&to)) = (numbers.get(&transition.from_state), numbers.get(&transition.to_state)) {
            exits[from].push((transition, to));
        }
    }
    let places = places(states, &exits);
    let corner = |node: usize| (MARGIN + places[node].0 as f64 * PITCH.0, MARGIN + places[node].1 as f64 * PITCH.1);

    // Restarts lead everywhere and would only clutter the picture; the panels still list them.
    let mut pairs: BTreeMap<(usize, usize), bool> = BTreeMap::new();
    for (from, exits) in exits.iter().enumerate() {
        for (transition, to) in exits.iter().filter(|(transition, to)| *to != from && transition.lifecycle.is_none()) {
            *pairs.entry((from, *to)).or_default() |= transition.usual;
        }
    }
    let link = |((from, to), usual): ((usize, usize), bool)| Link {
        from,
        to,
        path: curve(corner(from), corner(to)),
        usual,
        forward: places[to].0 > places[from].0,
    };

    let mut namesakes: HashMap<&String, usize> = HashMap::new();
    let nodes = states.iter().zip(exits).enumerate().map(|(node, (state, exits))| {
        let nth = *namesakes.entry(&state.name).and_modify(|nth| *nth += 1).or_insert(1);
        let number = if nth > 1 { format!(" {nth}") } else { String::new() };
        let cut = state.name.char_indices().nth(CAPTION_CHARS - number.len());
        let caption = cut.map_or_else(|| state.name.clone(), |(at, _)| format!("{}…", &state.name[..at]));
        let (x, y) = corner(node);
        Node { state, title: format!("{}{number}", state.name), caption: caption + &number, x, y, exits }
    });
    let (right, bottom) =
        (0..states.len()).map(corner).fold((0.0, 0.0), |(right, bottom), (x, y)| (x.max(right), y.max(bottom)));
    Graph {
        nodes: nodes.collect(),
        links: pairs.into_iter().map(link).collect(),
        width: right + PITCH.0,
        height: bottom + NODE.1 + MARGIN,
    }
}

/// The column and row of each state. Breadth-first order keeps a state near the one that leads to it.
fn places(states: &[State], exits: &[Vec<(&Transition, usize)>]) -> Vec<(usize, usize)> {
    let mut roots: Vec<usize> = (0..states.len()).collect();
    roots.sort_by_key(|&state| (std::cmp::Reverse(states[state].starts), !states[state].in_app));
    let (mut places, mut heights) = (vec![None; states.len()], vec![0; states.len()]);
    for root in roots {
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((state, column)) = queue.pop_front() {
            if places[state].is_none() {
                places[state] = Some((column, heights[column]));
                heights[column] += 1;
                queue.extend(exits[state].iter().map(|&(_, next)| (next, column + 1)));
            }
        }
    }
    places.into_iter().flatten().collect()
}

/// An SVG path between two boxes, given their top left corners.
fn curve((from_x, from_y): (f64, f64), (to_x, to_y): (f64, f64)) -> String {
    let (width, bend) = (NODE.0, (PITCH.0 - NODE.0) / 2.0);
    let ((x1, out), (x2, back), height) = match to_x.total_cmp(&from_x) {
        std::cmp::Ordering::Greater => ((from_x + width, bend), (to_x, -bend), 0.4),
        std::cmp::Ordering::Equal => ((from_x + width, bend), (to_x + width, bend), 0.2),
        std::cmp::Ordering::Less => ((from_x, -bend), (to_x + width, bend), 0.75),
    };
    let (y1, y2) = (from_y + NODE.1 * height, to_y + NODE.1 * height);
    format!("M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}", x1 + out, x2 + back)
}
