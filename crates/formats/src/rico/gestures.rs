//! `gestures.json`: for each screen of a trace, the path of the finger in fractions of the screen.

use rustc_hash::FxHashSet;
use tracelode_core::trace::Event;

use super::json::{self, Cursor};
use super::{Doubt, Doubts};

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
    let mut cursor = Cursor::new(head.trim_start_matches('\u{feff}'));
    let mut has_screen = false;
    if !cursor.eat(b'{') {
        return false;
    }
    while let Some(screen) = cursor.key() {
        if !screen.is_empty() && !is_number(screen) || cursor.peek().is_some() && !cursor.eat(b'[') {
            return false;
        }
        has_screen |= !screen.is_empty();
        // A drag can leave the screen, but it starts on it.
        let is_fraction = |part: Option<f64>| part.is_none_or(|part| (-0.5..=1.5).contains(&part));
        if let Some(first) = cursor.value() {
            if !serde_json::from_str::<[Option<f64>; 2]>(first).is_ok_and(|point| point.into_iter().all(is_fraction)) {
                return false;
            }
            while cursor.value().is_some() {}
        }
    }
    has_screen
}

fn is_number(screen: &str) -> bool {
    !screen.is_empty() && screen.bytes().all(|byte| byte.is_ascii_digit())
}

/// The gestures in the order of the trace, which is that of their screens' numbers.
pub fn parse_gestures(text: &str, doubts: &mut Doubts) -> Result<Vec<Gesture>, Doubt> {
    let text = text.trim_start_matches('\u{feff}');
    json::check(text)?;
    let mut cursor = Cursor::new(text);
    if !cursor.eat(b'{') {
        return Err(Doubt::skipped("damaged_file", "is not an object that maps screens to lists of points"));
    }
    let (mut gestures, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some((screen, path)) = cursor.key().and_then(|screen| Some((screen, cursor.value()?))) {
        let mut skip = |cause: &str| {
            let screen: String = screen.chars().take(40).collect();
            doubts.add(Doubt::skipped("damaged_gesture", format!("the gesture of screen \"{screen}\" {cause}")));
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
    let direction = moves().next_back().filter(is_far).or_else(|| moves().find(is_far)).map(|(dx, dy)| {
        match (dx.abs() > dy.abs(), dx > 0.0, dy > 0.0) {
            (true, true, _) => "right",
            (true, false, _) => "left",
            (false, _, true) => "down",
            (false, _, false) => "up",
        }
    });
    Some(Event {
        kind: if direction.is_some() { "swipe" } else { "touch" }.to_owned(),
        detail: direction.map(str::to_owned),
        point: Some((x as i32, y as i32)),
        ..Event::default()
    })
}
