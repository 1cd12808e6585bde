//! A replay as the folder of events that DroidBot's `-policy replay` reads.
//!
//! That policy stops the app, skips the first two files, and then plays the next event whose `start_state` is the
//! screen that it sees. It starts the app only on such a match, so the launch is the third file.

use serde_json::{Value, json};

use super::Replay;
use super::input::{Drag, Input, Text, launcher_command};
use super::rendered::{Content, FOR_DESKTOP, Rendered, UNKNOWN, UNPLACED, Written};
use super::target::Target;

pub(super) fn render(replay: &Replay) -> Rendered {
    let file = |event: Value, state: &str| {
        format!("{:#}\n", json!({"event": event, "start_state": state, "stop_state": null}))
    };
    let stop = json!({"event_type": "kill_app", "stop_intent": format!("am force-stop {}", replay.recorded.package)});
    let mut files = vec![file(stop, ""), file(json!({"event_type": "key", "name": "HOME"}), "")];
    let mut warnings = Vec::new();
    for step in &replay.steps {
        let event = event(&step.input, &replay.recorded.package);
        let unseen = step.state.is_none().then_some(match step.input {
            Input::Launch(_) => "the screen before it was not saved, so start the app by hand while DroidBot waits",
            _ => "DroidBot will skip it, because the screen before it was not saved",
        });
        warnings.extend(step.warnings(event.as_ref().err().copied().or(unseen)));
        files.extend(event.ok().map(|event| file(event, step.state.as_deref().unwrap_or_default())));
    }
    Rendered { content: Content::Events(files), warnings }
}

fn event(input: &Input, package: &str) -> Written<Value> {
    let intent = |command: &str| json!({"event_type": "intent", "intent": command});
    Ok(match input {
        Input::Launch(command) => intent(&command.clone().unwrap_or_else(|| launcher_command(package))),
        // The policy cannot read a `kill_app` back.
        Input::Stop => intent(&format!("am force-stop {package}")),
        Input::Intent(command) => intent(command),
        Input::Tap(target) => aimed("touch", target)?,
        Input::DoubleTap(_) => return Err("left out, because DroidBot has no double tap"),
        Input::LongPress(target) => aimed("long_touch", target)?,
        Input::Type { field, text, .. } => {
            let mut event = aimed("set_text", field)?;
            event["text"] = json!(spelled(text));
            event
        }
        Input::Scroll { area, direction, .. } => {
            let mut event = aimed("scroll", area).unwrap_or_else(|_| json!({"event_type": "scroll"}));
            // DroidBot moves only for a direction in capitals.
            event["direction"] = json!(direction.to_uppercase());
            event
        }
        Input::Swipe(Drag { from, to }) => {
            json!({"event_type": "swipe", "start_x": from.0, "start_y": from.1, "end_x": to.0, "end_y": to.1})
        }
        Input::Key(name) => json!({"event_type": "key", "name": name}),
        Input::Rotate { .. } => return Err("left out, because DroidBot cannot rotate the device"),
        Input::Desktop => return Err(FOR_DESKTOP),
        Input::Unknown => return Err(UNKNOWN),
    })
}

/// The view has the keys that DroidBot reads when it sends and logs an event.
fn aimed(kind: &str, target: &Target) -> Written<Value> {
    let (x, y) = target.point.ok_or(UNPLACED)?;
    let view = target.bounds.map(|[x1, y1, x2, y2]| {
        json!({
            "class": target.class.as_deref().unwrap_or_default(), "resource_id": target.id, "text": target.caption,
            "bounds": [[x1, y1], [x2, y2]], "view_str": format!("{x1}_{y1}_{x2}_{y2}"),
        })
    });
    Ok(json!({"event_type": kind, "x": x, "y": y, "view": view}))
}

fn spelled(text: &Text) -> String {
    match text {
        Text::Plain(text) => text.clone(),
        Text::Variable(name) => format!("${{{name}}}"),
        Text::Pieces(pieces) => pieces.iter().map(spelled).collect(),
    }
}
