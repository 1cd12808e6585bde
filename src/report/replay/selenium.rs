//! A replay as a Python script that drives Chromium with Selenium.

use tracelode_core::trace::Modifier;

use super::Replay;
use super::input::{Desktop, Drag, Input, Text};
use super::rendered::{Content, Rendered, UNFOCUSED, UNKNOWN, UNPLACED, Written, comment};
use super::target::Target;

/// The functions that the steps call, up to the head of `replay`.
const PRELUDE: &str = include_str!("selenium_prelude.py");
/// Android's name of each key, and Selenium's.
const KEYS: [(&str, &str); 11] = [
    ("ENTER", "ENTER"),
    ("ESCAPE", "ESCAPE"),
    ("TAB", "TAB"),
    ("SPACE", "SPACE"),
    ("DEL", "BACKSPACE"),
    ("FORWARD_DEL", "DELETE"),
    ("DPAD_LEFT", "LEFT"),
    ("DPAD_UP", "UP"),
    ("DPAD_RIGHT", "RIGHT"),
    ("DPAD_DOWN", "DOWN"),
    ("MOVE_END", "END"),
];

pub(super) fn render(replay: &Replay) -> Rendered {
    let (lines, warnings) = replay.script(|step, caveats| calls(&step.input, caveats));
    let (title, body) = (comment(&replay.title()), lines.join("\n    "));
    let text = format!(
        "#!/usr/bin/env python3\n{title}\n{PRELUDE}\n\ndef replay(app: App) -> None:\n    {body}\n\n\nrun(replay)\n"
    );
    Rendered { content: Content::Script { name: format!("{}.py", replay.name()), text }, warnings }
}

fn calls(input: &Input, caveats: &mut Vec<&'static str>) -> Written<Vec<String>> {
    let at = |target: &Target| target.point.map(|(x, y)| format!("{x}, {y}")).ok_or(UNPLACED);
    let call = match input {
        Input::Launch(_) => "app.open()".to_owned(),
        Input::Tap(target) => format!("app.click({})", at(target)?),
        Input::DoubleTap(target) => format!("app.click({}, times=2)", at(target)?),
        Input::LongPress(target) => format!("app.click({}, hold=0.8)", at(target)?),
        Input::Type { field, text, .. } => {
            let focus = at(field).ok().map(|point| format!("app.focus({point})"));
            caveats.extend(focus.is_none().then_some(UNFOCUSED));
            let text = expression(text);
            return Ok(focus.into_iter().chain([format!("app.type({text})")]).collect());
        }
        Input::Scroll { area, drag, .. } => {
            format!(
                "app.scroll({}, {}, {})",
                at(area)?,
                (drag.from.0 - drag.to.0).signum(),
                (drag.from.1 - drag.to.1).signum()
            )
        }
        Input::Key(key, _) if key == "BACK" => "app.back()".to_owned(),
        Input::Key(key, field) => {
            let focus = field.map(|(x, y)| format!("app.focus({x}, {y})"));
            return Ok(focus.into_iter().chain([format!("app.press({})", key_name(key)?)]).collect());
        }
        Input::Desktop(Desktop::ModifiedClick(held), target) => {
            format!("app.click({}, held={})", at(target)?, modifier(*held))
        }
        Input::Desktop(Desktop::RightClick, target) => format!("app.click({}, button=2)", at(target)?),
        Input::Desktop(Desktop::Hover, target) => format!("app.hover({})", at(target)?),
        Input::Desktop(Desktop::Drag(Drag { from, to }), _) => {
            format!("app.drag({}, {}, {}, {})", from.0, from.1, to.0, to.1)
        }
        Input::Desktop(Desktop::Shortcut(held, key), field) => {
            let keys = Vec::from_iter(held.iter().map(|it| modifier(*it).to_owned()).chain([key_name(key)?]));
            let focus = at(field).ok().map(|point| format!("app.focus({point})"));
            return Ok(focus.into_iter().chain([format!("app.press({})", keys.join(", "))]).collect());
        }
        Input::Stop | Input::Intent(_) | Input::Swipe(_) | Input::Rotate { .. } => {
            return Err("left out, because it is for a phone");
        }
        Input::Unknown => return Err(UNKNOWN),
    };
    Ok(vec![call])
}

fn key_name(key: &str) -> Written<String> {
    match KEYS.iter().find(|(name, _)| *name == key) {
        Some((_, name)) => Ok(format!("Keys.{name}")),
        None if key.len() == 1 && key.contains(char::is_alphabetic) => Ok(format!("\"{}\"", key.to_lowercase())),
        None => Err("left out, because a browser lacks this key"),
    }
}

fn modifier(modifier: Modifier) -> &'static str {
    match modifier {
        Modifier::Alt => "Keys.ALT",
        Modifier::Ctrl => "Keys.CONTROL",
        Modifier::Meta => "Keys.META",
        Modifier::Shift => "Keys.SHIFT",
    }
}

fn expression(text: &Text) -> String {
    match text {
        // A JSON string is also one of Python.
        Text::Plain(text) => serde_json::Value::from(text.as_str()).to_string(),
        Text::Variable(name) => format!("os.environ[\"{name}\"]"),
        Text::Pieces(pieces) => pieces.iter().map(expression).collect::<Vec<_>>().join(" + "),
    }
}
