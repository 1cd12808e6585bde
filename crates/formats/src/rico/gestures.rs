//! `gestures.json`: for each screen of a trace, the path of the finger in fractions of the screen.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tracelode_core::trace::Event;

use crate::gesture::direction;
use crate::quoting::pattern;
use crate::{Diagnostic, Diagnostics, json};

/// The size of the space that bounds are in.
const SCREEN: [f64; 2] = [1440.0, 2560.0];
/// A finger that stays this close to where it landed is tapping: Android's touch slop of 8 dp at 3.5 pixels each.
const TOUCH_SLOP: f64 = 28.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Gesture {
    /// The number that names the hierarchy and the screenshot of the screen it was made on.
    pub screen: String,
    /// `None` if it has no points, or none that can be read.
    pub event: Option<Event>,
}

/// Whether a file that begins with `head` maps screen numbers to lists of points.
pub fn is_gestures(head: &str) -> bool {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([^"]*)"\s*:\s*(\[\s*(?:\]|\[([^\]]*)\]|$))?"#));
    // A drag can leave the screen, but it starts on it.
    let is_fraction =
        |part: &str| part.trim() == "null" || part.trim().parse().is_ok_and(|it| (-0.5..=1.5).contains(&it));
    let is_path = |entry: regex::Captures<'_>| {
        (entry[1].is_empty() || is_number(&entry[1]))
            && (entry.get(2).is_some() || !head[entry.get_match().end()..].contains([']', '}']))
            && entry.get(3).is_none_or(|point| point.as_str().split(',').map(is_fraction).eq([true; 2]))
    };
    head.trim_start().starts_with('{')
        && ENTRY.captures_iter(head).all(is_path)
        && ENTRY.captures_iter(head).any(|entry| is_number(&entry[1]))
}

/// An object's entries in order, with those whose keys repeat.
struct Entries(Vec<(String, Box<RawValue>)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(object: D) -> Result<Self, D::Error> {
        object.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
    }
}

fn is_number(screen: &str) -> bool {
    !screen.is_empty() && screen.bytes().all(|byte| byte.is_ascii_digit())
}

/// The gestures in the order of the trace, which is that of their screens' numbers.
pub fn parse_gestures(text: &str, diagnostics: &mut Diagnostics) -> Result<Vec<Gesture>, Diagnostic> {
    let (Entries(entries), _) = json::parse(text, "a map from screens to lists of points")
        .map_err(|cause| Diagnostic::skipped("damaged_file", cause))?;
    let (mut gestures, mut seen) = (Vec::new(), FxHashSet::default());
    for (screen, path) in entries.iter().map(|(screen, path)| (screen.as_str(), path.get())) {
        let mut skip = |cause: &str| {
            let screen: String = screen.chars().take(40).collect();
            diagnostics
                .add(Diagnostic::skipped("damaged_gesture", format!("the gesture of screen \"{screen}\" {cause}")));
        };
        // The number becomes part of a file's name, so nothing else may pass for one.
        if !is_number(screen) {
            if path != "[]" {
                skip("has no screen number, and so no place in the trace");
            }
        } else if !seen.insert(screen) {
            skip("is the second one for that screen");
        } else {
            let points = serde_json::from_str::<Option<Vec<[f64; 2]>>>(path).unwrap_or_else(|_| {
                skip("is not a list of [x, y] points");
                None
            });
            gestures.push(Gesture { screen: screen.to_owned(), event: points.as_deref().and_then(event) });
        }
    }
    gestures.sort_by_cached_key(|gesture| gesture.screen.parse().unwrap_or(u128::MAX));
    Ok(gestures)
}

fn event(points: &[[f64; 2]]) -> Option<Event> {
    let scaled = |[x, y]: &[f64; 2]| (x * SCREEN[0], y * SCREEN[1]);
    let (x, y) = scaled(points.first()?);
    let moves = || points.iter().map(scaled).map(|(to_x, to_y)| (to_x - x, to_y - y));
    let is_far = |(dx, dy): &(f64, f64)| dx * dx + dy * dy > TOUCH_SLOP * TOUCH_SLOP;
    // A finger that comes back to where it landed has still swiped, the way it first went.
    let direction =
        moves().next_back().filter(is_far).or_else(|| moves().find(is_far)).map(|(dx, dy)| direction([dx, dy]));
    Some(Event {
        kind: if direction.is_some() { "swipe" } else { "touch" }.to_owned(),
        detail: direction.map(str::to_owned),
        point: Some((x as i32, y as i32)),
        ..Event::default()
    })
}
