//! A replay as a Maestro flow.

use tracelode_core::text::cut_between;

use super::Replay;
use super::input::{Drag, Input, Text};
use super::rendered::{Content, FOR_DESKTOP, Rendered, UNFOCUSED, UNKNOWN, UNPLACED, Written, comment};
use super::target::Target;

/// Android's name and number of each key, and Maestro's name. Its `Tab` presses the space key on Android.
const KEYS: [(&str, &str, &str); 14] = [
    ("HOME", "3", "Home"),
    ("BACK", "4", "Back"),
    ("DPAD_UP", "19", "Remote Dpad Up"),
    ("DPAD_DOWN", "20", "Remote Dpad Down"),
    ("DPAD_LEFT", "21", "Remote Dpad Left"),
    ("DPAD_RIGHT", "22", "Remote Dpad Right"),
    ("DPAD_CENTER", "23", "Remote Dpad Center"),
    ("VOLUME_UP", "24", "Volume Up"),
    ("VOLUME_DOWN", "25", "Volume Down"),
    ("POWER", "26", "Power"),
    ("ENTER", "66", "Enter"),
    ("DEL", "67", "Backspace"),
    ("MENU", "82", "Remote Menu"),
    ("ESCAPE", "111", "Escape"),
];

pub(super) fn render(replay: &Replay) -> Rendered {
    let (lines, warnings) = replay.script(|step, caveats| commands(&step.input, caveats));
    let text = format!(
        "{}\nappId: {}\n---\n{}\n",
        comment(&replay.title()),
        quoted(&replay.recorded.package),
        lines.join("\n")
    );
    Rendered { content: Content::Script { name: format!("{}.yaml", replay.name()), text }, warnings }
}

fn commands(input: &Input, caveats: &mut Vec<&'static str>) -> Written<Vec<String>> {
    let command = match input {
        Input::Launch(_) => "- launchApp".to_owned(),
        Input::Stop => "- stopApp".to_owned(),
        Input::Intent(_) => return Err("left out, because Maestro cannot send an intent"),
        Input::Tap(target) => format!("- tapOn:{}", selector(target)?),
        Input::DoubleTap(target) => format!("- doubleTapOn:{}", selector(target)?),
        Input::LongPress(target) => format!("- longPressOn:{}", selector(target)?),
        Input::Type { field, erase, text } => {
            let tap = selector(field).ok().map(|field| format!("- tapOn:{field}"));
            caveats.extend(tap.is_none().then_some(UNFOCUSED));
            let erase = (*erase > 0).then(|| format!("- eraseText: {erase}"));
            let typed = pieces(text).into_iter().map(|piece| format!("- inputText: {}", quoted(&piece)));
            return Ok(tap.into_iter().chain(erase).chain(typed).collect());
        }
        Input::Scroll { drag: Drag { from, to }, .. } | Input::Swipe(Drag { from, to }) => {
            format!(
                "- swipe:\n    start: \"{}, {}\"\n    end: \"{}, {}\"\n    duration: 500",
                from.0, from.1, to.0, to.1
            )
        }
        Input::Key(key) => {
            let known = KEYS.iter().find(|(name, number, _)| key == name || key == number);
            format!("- pressKey: {}", known.ok_or("left out, because Maestro lacks this key")?.2)
        }
        Input::Rotate { landscape: true } => "- setOrientation: LANDSCAPE_LEFT".to_owned(),
        Input::Rotate { landscape: false } => "- setOrientation: PORTRAIT".to_owned(),
        Input::Desktop => return Err(FOR_DESKTOP),
        Input::Unknown => return Err(UNKNOWN),
    };
    Ok(vec![command])
}

fn selector(target: &Target) -> Written<String> {
    let named = [("id", &target.id), ("text", &target.caption)].into_iter();
    let named: String =
        named.filter_map(|(key, value)| Some(format!("\n    {key}: {}", quoted(&pattern(value.as_ref()?))))).collect();
    if !named.is_empty() {
        return Ok(named);
    }
    target.point.map(|(x, y)| format!("\n    point: \"{x},{y}\"")).ok_or(UNPLACED)
}

/// Maestro runs `${...}` as JavaScript, and its escape fails for some texts. Typed apart, `$` and `{` are safe.
fn pieces(text: &Text) -> Vec<String> {
    match text {
        Text::Variable(name) => vec![format!("${{{name}}}")],
        Text::Pieces(all) => all.iter().flat_map(pieces).collect(),
        Text::Plain(text) => cut_between(text, '$', '{').into_iter().map(str::to_owned).collect(),
    }
}

/// A Java regular expression that matches just this text. It has no `${` either.
fn pattern(text: &str) -> String {
    text.chars().flat_map(|c| r"\.^$|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A YAML string on one line.
fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
