//! Sends inputs to a page as W3C actions, so that it gets the events that a person would cause.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tracelode_core::trace::{Direction, Input};

use super::chromium::VIEWPORT;
use super::dialog;
use super::page::{Page, was_replaced};
use crate::Fault;

type Point = [i32; 2];

/// Where the mouse waits between inputs, so that no screen depends on where it was used.
const PARKED: Point = [VIEWPORT[0] - 1, VIEWPORT[1] - 1];
const LONG_PRESS_MS: u32 = 800;
const DRAG_MOVES: i32 = 4;

const BACKSPACE: char = '\u{e003}';
const SHIFT: char = '\u{e008}';
const KEYS: [(&str, char); 11] = [
    ("ENTER", '\u{e006}'),
    ("ESCAPE", '\u{e00c}'),
    ("TAB", '\u{e004}'),
    ("SPACE", ' '),
    ("DEL", BACKSPACE),
    ("FORWARD_DEL", '\u{e017}'),
    ("DPAD_LEFT", '\u{e012}'),
    ("DPAD_UP", '\u{e013}'),
    ("DPAD_RIGHT", '\u{e014}'),
    ("DPAD_DOWN", '\u{e015}'),
    ("MOVE_END", '\u{e010}'),
];

/// What `aim.js` says is to be done next.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Aim {
    At(Point),
    Hover(Point),
    Refused(String),
    /// The widget has the focus.
    Ready,
    /// The script had to do it itself.
    Done,
}

/// Any input but [`Input::Launch`].
pub(super) fn send(page: &Page, input: &Input) -> Result<(), Fault> {
    let (down, up) = (json!({"type": "pointerDown", "button": 0}), json!({"type": "pointerUp", "button": 0}));
    match input {
        Input::Launch => Ok(()),
        Input::Touch(idx) => click(page, *idx, &[down, up]),
        Input::DoubleTouch(idx) => click(page, *idx, &[down.clone(), up.clone(), down, up]),
        Input::LongTouch(idx) => click(page, *idx, &[down, json!({"type": "pause", "duration": LONG_PRESS_MS}), up]),
        Input::Scroll(idx, direction) => match aim(page, *idx, "point", None)? {
            Aim::At(point) => scroll(page, point, *direction),
            _ => Ok(()),
        },
        Input::Tap(point) => mouse(page, vec![move_to(on_page(*point)?), down, up, move_to(PARKED)]),
        // A mouse that is dragged over a document selects its text, and scrolls nothing.
        Input::Swipe(point, direction) if page.call("isDrawn", json!(on_page(*point)?), Duration::ZERO)? => {
            let ((x, y), (end_x, end_y)) = direction.stroke(*point, VIEWPORT.into());
            let moves =
                (1..=DRAG_MOVES).map(|nth| [x + (end_x - x) * nth / DRAG_MOVES, y + (end_y - y) * nth / DRAG_MOVES]);
            mouse(
                page,
                [move_to([x, y]), down].into_iter().chain(moves.map(move_to)).chain([up, move_to(PARKED)]).collect(),
            )
        }
        Input::Swipe(point, direction) => scroll(page, on_page(*point)?, *direction),
        Input::Type(text) => replace_selection(page, text),
        Input::SetText(idx, text) => match aim(page, *idx, "keys", Some(text))? {
            Aim::Ready => replace_selection(page, text),
            _ => Ok(()),
        },
        Input::Key(name, _) if name == "BACK" => match page.call("back", json!([]), Duration::ZERO)? {
            true => Ok(()),
            false => Err(Fault::Undelivered("the app has no earlier page".to_owned())),
        },
        Input::Key(name, target) => {
            let key = KEYS.iter().find(|(known, _)| known == name);
            let (_, key) = key.ok_or_else(|| Fault::Undelivered(format!("a browser has no key {name}")))?;
            target.map(|idx| aim(page, idx, "keys", None)).transpose()?;
            press(page, *key)
        }
    }
}

/// Moves the mouse over whatever shows the widget, until it is ready.
fn aim(page: &Page, idx: usize, purpose: &str, text: Option<&str>) -> Result<Aim, Fault> {
    let mut hovered = 0;
    loop {
        match page.call("aim", json!([idx, purpose, hovered, text]), Duration::ZERO).map_err(too_late)? {
            Aim::Hover(point) => mouse(page, vec![move_to(point)])?,
            Aim::Refused(reason) if hovered == 0 => return Err(Fault::Undelivered(reason)),
            Aim::Refused(reason) => return park(page).and(Err(Fault::Undelivered(reason))),
            Aim::Ready if hovered > 0 => return park(page).map(|()| Aim::Ready),
            aim => return Ok(aim),
        }
        hovered += 1;
    }
}

fn too_late(fault: Fault) -> Fault {
    let has_moved_on = dialog::is_in_the_way(&fault) || was_replaced(&fault);
    if has_moved_on { Fault::Undelivered("the page has changed since it was observed".to_owned()) } else { fault }
}

fn click(page: &Page, idx: usize, buttons: &[Value]) -> Result<(), Fault> {
    let Aim::At(point) = aim(page, idx, "click", None)? else { return Ok(()) };
    mouse(page, [&[move_to(point)], buttons, &[move_to(PARKED)]].concat())
}

fn on_page((x, y): (i32, i32)) -> Result<Point, Fault> {
    let is_inside = (0..VIEWPORT[0]).contains(&x) && (0..VIEWPORT[1]).contains(&y);
    is_inside.then_some([x, y]).ok_or_else(|| Fault::Undelivered(format!("({x}, {y}) is outside the window")))
}

fn scroll(page: &Page, [x, y]: Point, direction: Direction) -> Result<(), Fault> {
    let [across, down] = VIEWPORT.map(|length| length * 3 / 4);
    let (across, down) = match direction {
        Direction::Up => (0, -down),
        Direction::Down => (0, down),
        Direction::Left => (-across, 0),
        Direction::Right => (across, 0),
    };
    let turn = json!({"type": "scroll", "x": x, "y": y, "deltaX": across, "deltaY": down});
    // The page hears of it with the next frame but one.
    act(page, "wheel", vec![turn, json!({"type": "pause", "duration": 50})])?;
    park(page)
}

/// The text arrives as from an input method, as a key costs a frame, and not every character has one. It ends with a
/// key, because some pages read a field only then.
fn replace_selection(page: &Page, text: &str) -> Result<(), Fault> {
    let (inserted, key) = match text.chars().next_back() {
        None => ("", BACKSPACE),
        Some(last @ ' '..='~') => (&text[..text.len() - 1], last),
        Some(_) => (text, SHIFT),
    };
    if !inserted.is_empty() {
        page.devtools("Input.insertText", json!({"text": inserted}))?;
    }
    press(page, key)
}

fn press(page: &Page, key: char) -> Result<(), Fault> {
    act(page, "key", ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})).into())
}

pub(super) fn park(page: &Page) -> Result<(), Fault> {
    mouse(page, vec![move_to(PARKED)])
}

fn move_to([x, y]: Point) -> Value {
    json!({"type": "pointerMove", "x": x, "y": y, "duration": 0})
}

fn mouse(page: &Page, actions: Vec<Value>) -> Result<(), Fault> {
    act(page, "pointer", actions)
}

fn act(page: &Page, source: &str, actions: Vec<Value>) -> Result<(), Fault> {
    page.session().post("actions", &json!({"actions": [{"type": source, "id": source, "actions": actions}]})).map(drop)
}
