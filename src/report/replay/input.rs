//! What a recorded step did, in terms that the writers for phones understand.

use tracelode_core::Result;
use tracelode_core::secrets::{MADE_UP, MADE_UP_PASSWORD, Secrets, token, tokens, variable};
use tracelode_core::trace::Modifier;

use super::recorded::{Recorded, RecordedStep};
use super::target::{Point, Target, centre};

/// Characters to erase from a field whose content is unknown or secret.
const ERASED_UNSEEN: usize = 50;
/// The only commands that a trace gets to run on a device.
const AM_VERBS: [&str; 4] = ["start", "startservice", "broadcast", "force-stop"];

pub(super) enum Input {
    /// Starts the app afresh, with the recorded command if there is one.
    Launch(Option<String>),
    Stop,
    /// Any other `am` command.
    Intent(String),
    Tap(Target),
    DoubleTap(Target),
    LongPress(Target),
    /// Replaces a field's text, which has `erase` characters at most.
    Type {
        field: Target,
        erase: usize,
        text: Text,
    },
    Scroll {
        area: Target,
        direction: String,
        drag: Drag,
    },
    Swipe(Drag),
    /// An Android key's name, without `KEYCODE_`, or its number.
    Key(String),
    Rotate {
        landscape: bool,
    },
    /// What takes a mouse or a keyboard.
    Desktop,
    Unknown,
}

#[derive(Clone)]
pub(super) enum Text {
    Plain(String),
    /// The name of the variable that holds a secret.
    Variable(String),
    /// One after the other.
    Pieces(Vec<Text>),
}

pub(super) struct Drag {
    pub from: Point,
    pub to: Point,
}

/// Puts variables in place of the tokens in typed texts.
pub(super) struct Variables {
    /// If present, their values are written out instead.
    pub secrets: Option<Secrets>,
    pub names: Vec<String>,
}

impl Variables {
    pub fn text(&mut self, typed: &str) -> Result<Text> {
        if let Some(secrets) = &mut self.secrets {
            return secrets.reveal(typed).map(Text::Plain);
        }
        let typed = typed.replace(&token(MADE_UP), MADE_UP_PASSWORD);
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (place, name) in tokens(&typed) {
            let name = variable(name);
            self.names.extend((!self.names.contains(&name)).then(|| name.clone()));
            pieces.extend((done < place.start).then(|| Text::Plain(typed[done..place.start].to_owned())));
            pieces.push(Text::Variable(name));
            done = place.end;
        }
        pieces.extend((done < typed.len() || pieces.is_empty()).then(|| Text::Plain(typed[done..].to_owned())));
        Ok(<[Text; 1]>::try_from(pieces).map_or_else(Text::Pieces, |[only]| only))
    }
}

impl Input {
    /// Also says what makes the result inexact, if anything does.
    pub fn of(step: &RecordedStep, recorded: &Recorded, text: Option<Text>) -> (Self, Option<&'static str>) {
        let target = Target::of(step, recorded);
        let detail = step.detail.as_deref().unwrap_or_default();
        let input = match step.kind.as_str() {
            "touch" if detail.parse::<Modifier>().is_ok() => Some(Input::Desktop),
            "right_click" | "hover" | "drag" => Some(Input::Desktop),
            "key" if detail.contains('+') => Some(Input::Desktop),
            "touch" | "select" | "unselect" => Some(Input::Tap(target)),
            "double_touch" => Some(Input::DoubleTap(target)),
            "long_touch" => Some(Input::LongPress(target)),
            "set_text" => text.map(|text| {
                let seen = recorded.widget(step).map(|field| field.text.as_ref().map_or(0, |old| old.chars().count()));
                let erase = seen.filter(|&length| length == 0 || !step.aims_at_password);
                Input::Type { field: target, erase: erase.unwrap_or(ERASED_UNSEEN), text }
            }),
            "type" => text.map(|text| Input::Type { field: target, erase: 0, text }),
            "scroll" => scroll(step, &target, recorded).map(|drag| Input::Scroll {
                area: target,
                direction: detail.into(),
                drag,
            }),
            "swipe" => swipe(step, &target).map(Input::Swipe),
            "key" => key(detail).map(Input::Key),
            "unknown" => None,
            kind if kind.starts_with("rotate") => rotation(step.detail.as_deref().unwrap_or(kind)),
            _ => command(step, &recorded.package),
        };
        let caveat = match input {
            Some(Input::Swipe(_)) => Some("the lake has the direction of the swipe and not its end"),
            Some(Input::Launch(_)) if step.kind.contains("fresh") || step.kind.contains("reinstall") => {
                Some("the recorder cleared the app's data, which the replay does not")
            }
            _ => None,
        };
        (input.unwrap_or(Input::Unknown), caveat)
    }
}

/// Two fifths of `frame` in a direction, as DroidBot measures a scroll.
fn stride(direction: &str, [x1, y1, x2, y2]: [i32; 4]) -> Option<Point> {
    let part = |from: i32, to: i32| (from.abs_diff(to) / 5 * 2).cast_signed();
    match direction {
        "up" => Some((0, -part(y1, y2))),
        "down" => Some((0, part(y1, y2))),
        "left" => Some((-part(x1, x2), 0)),
        "right" => Some((part(x1, x2), 0)),
        _ => None,
    }
}

fn moved((x, y): Point, (dx, dy): Point) -> Point {
    (x.saturating_add(dx).max(0), y.saturating_add(dy).max(0))
}

fn screen(step: &RecordedStep) -> Option<[i32; 4]> {
    Some([0, 0, step.width?, step.height?]).filter(|&frame| frame != [0; 4])
}

/// To scroll down, the finger moves up.
fn scroll(step: &RecordedStep, area: &Target, recorded: &Recorded) -> Option<Drag> {
    let root = || recorded.screen(step).first().filter(|_| area.point.is_some()).map(|it| it.bounds);
    let frame = area.bounds.or(screen(step)).or_else(root)?;
    let (middle, (dx, dy)) = (area.point.unwrap_or(centre(frame)), stride(step.detail.as_deref()?, frame)?);
    Some(Drag { from: moved(middle, (dx, dy)), to: moved(middle, (-dx, -dy)) })
}

fn swipe(step: &RecordedStep, start: &Target) -> Option<Drag> {
    let (from, frame @ [_, _, width, height]) = (start.point?, screen(step)?);
    let (x, y) = moved(from, stride(step.detail.as_deref()?, frame)?);
    Some(Drag { from, to: (x.min(width.saturating_sub(1)), y.min(height.saturating_sub(1))) })
}

fn key(name: &str) -> Option<String> {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let name = name.to_ascii_uppercase();
    // `KEYCODE_4` is the digit's key, and `4` is the number of BACK.
    let short = name.strip_prefix("KEYCODE_").filter(|short| short.parse::<u32>().is_err());
    is_name.then(|| short.unwrap_or(&name).to_owned())
}

fn rotation(name: &str) -> Option<Input> {
    match name.rsplit('_').next()? {
        "landscape" | "right" => Some(Input::Rotate { landscape: true }),
        "portrait" | "neutral" => Some(Input::Rotate { landscape: false }),
        _ => None,
    }
}

fn command(step: &RecordedStep, package: &str) -> Option<Input> {
    let Some(command) = &step.detail else {
        return step
            .lifecycle
            .as_deref()
            .map(|event| if event == "launch" { Input::Launch(None) } else { Input::Stop });
    };
    let words: Vec<&str> = command.split_whitespace().collect();
    match words.as_slice() {
        _ if command.chars().any(char::is_control) => None,
        ["am", "force-stop", stopped] if *stopped == package => Some(Input::Stop),
        ["am", "start", rest @ ..] if rest.iter().any(|word| word.split('/').next() == Some(package)) => {
            Some(Input::Launch(Some(command.clone())))
        }
        ["am", verb, ..] if AM_VERBS.contains(verb) => Some(Input::Intent(command.clone())),
        _ => None,
    }
}

/// The command that starts an app whose activity is not known.
pub(super) fn launcher_command(package: &str) -> String {
    format!("monkey -p {package} -c android.intent.category.LAUNCHER 1")
}
