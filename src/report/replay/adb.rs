//! A replay as a POSIX shell script of `adb shell` commands.

use tracelode_core::text::shell_word;
use tracelode_formats::android;

use super::Replay;
use super::input::{Drag, Input, Text, launcher_command};
use super::rendered::{Content, FOR_DESKTOP, Rendered, UNFOCUSED, UNKNOWN, UNPLACED, Written, comment};
use super::target::Point;

const PAUSE: &str = r#"sleep "${PAUSE:-2}""#;

/// What [`typing`] and [`quoted`] do, for a text that is known only when the script runs.
const TYPE_PASSWORD: &str = r#"
type_password() {
    printf '%s\n' "$1" | sed -e 's/%s/%\
s/g' -e 's/ /%s/g' -e "s/'/'\\\\''/g" | while IFS= read -r piece; do
        adb shell input text "'$piece'" </dev/null
    done
}
"#;

pub(super) fn render(replay: &Replay) -> Rendered {
    let (lines, warnings) = replay.script(|step, caveats| {
        let mut lines = commands(&step.input, &replay.recorded.package, caveats)?;
        lines.push(PAUSE.to_owned());
        Ok(lines)
    });
    let mut text = format!(
        "#!/bin/sh\n{}\n# ANDROID_SERIAL chooses the device, and PAUSE the seconds after each step.\n",
        comment(&replay.title())
    );
    if lines.iter().any(|line| !line.is_ascii()) {
        text.push_str("# Typographic quotes in recorded text are meant.\n# shellcheck disable=SC1111\n");
    }
    if lines.iter().any(|line| line.starts_with("adb shell") && line.contains(['$', '`'])) {
        text.push_str("# Recorded text is not meant to expand.\n# shellcheck disable=SC2016\n");
    }
    text.push_str("set -eu\n");
    text.extend(replay.variables.iter().map(|name| format!(": \"${{{name}:?set it to the password to type}}\"\n")));
    if !replay.variables.is_empty() {
        text.push_str(TYPE_PASSWORD);
    }
    // `adb shell` reads standard input, which may be the rest of this script.
    text.push_str(&format!("\nreplay() {{\n    {}\n}}\n\nreplay </dev/null\n", lines.join("\n    ")));
    Rendered { content: Content::Script { name: format!("{}.sh", replay.name()), text }, warnings }
}

fn commands(input: &Input, package: &str, caveats: &mut Vec<&'static str>) -> Written<Vec<String>> {
    let stop = || shell(&format!("am force-stop {package}"));
    let tap = |(x, y): Point| shell(&format!("input tap {x} {y}"));
    let swipe = |from: Point, to: Point, millis: u32| {
        shell(&format!("input swipe {} {} {} {} {millis}", from.0, from.1, to.0, to.1))
    };
    Ok(match input {
        Input::Launch(command) => vec![stop(), shell(&command.clone().unwrap_or_else(|| launcher_command(package)))],
        Input::Stop => vec![stop()],
        Input::Intent(command) => vec![shell(command)],
        Input::Tap(target) => vec![tap(target.point.ok_or(UNPLACED)?)],
        Input::DoubleTap(_) => return Err("left out, because `input` is too slow for a double tap"),
        Input::LongPress(target) => vec![target.point.map(|point| swipe(point, point, 2000)).ok_or(UNPLACED)?],
        Input::Type { field, erase, text } => {
            let mut lines = Vec::from_iter(field.point.map(tap));
            caveats.extend(lines.is_empty().then_some(UNFOCUSED));
            lines.extend((*erase > 0).then(|| shell(&format!("input keyevent MOVE_END{}", " DEL".repeat(*erase)))));
            lines.extend(typing(text, caveats));
            lines
        }
        Input::Scroll { drag: Drag { from, to }, .. } | Input::Swipe(Drag { from, to }) => vec![swipe(*from, *to, 500)],
        Input::Key(key) => vec![shell(&format!("input keyevent {key}"))],
        Input::Rotate { landscape } => vec![
            shell("settings put system accelerometer_rotation 0"),
            shell(&format!("settings put system user_rotation {}", u8::from(*landscape))),
        ],
        Input::Desktop => return Err(FOR_DESKTOP),
        Input::Unknown => return Err(UNKNOWN),
    })
}

fn typing(text: &Text, caveats: &mut Vec<&'static str>) -> Vec<String> {
    let text = match text {
        Text::Variable(name) => return vec![format!("type_password \"${name}\"")],
        Text::Pieces(pieces) => return pieces.iter().flat_map(|piece| typing(piece, caveats)).collect(),
        Text::Plain(text) => text,
    };
    if text.chars().any(|c| !android::can_type(c) && !matches!(c, '\n' | '\t')) {
        caveats.push("`input text` types only printable ASCII, and the text has more");
    }
    let mut lines = Vec::new();
    for part in text.split_inclusive(char::is_control) {
        let pieces = android::text_arguments(part.trim_end_matches(char::is_control));
        lines.extend(pieces.map(|piece| format!("adb shell input text {}", quoted(&piece))));
        lines.extend(part.ends_with('\n').then(|| shell("input keyevent ENTER")));
        lines.extend(part.ends_with('\t').then(|| shell("input keyevent TAB")));
    }
    lines
}

/// Splits a command at spaces and quotes each word, as DroidBot did when it ran it.
fn shell(command: &str) -> String {
    format!("adb shell {}", command.split_whitespace().map(quoted).collect::<Vec<_>>().join(" "))
}

/// One word for two shells: adb joins its arguments with spaces, and the device's shell splits them again.
fn quoted(word: &str) -> String {
    shell_word(&shell_word(word))
}
