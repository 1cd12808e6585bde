//! Steps to play as they are, such as a login: a recording, or a TOML file of events.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use tracelode_core::file::read_text;
use tracelode_core::text::parse_toml;
use tracelode_core::trace::{Capture, Direction, Input, Modifier};
use tracelode_core::{Error, Result};
use tracelode_formats::Diagnostics;
use tracelode_formats::json_lines::{self, Line};
use tracelode_gui::property::WidgetPattern;
use tracelode_gui::rerun::{Landmarks, ReplayStep};

pub struct Script {
    path: PathBuf,
    pub(crate) steps: Vec<Step>,
}

pub(crate) struct Step {
    line: usize,
    pub is_optional: bool,
    what: What,
}

enum What {
    Recorded(Box<ReplayStep>),
    /// The input is for the first match of `target`, and a drag ends on that of `onto`.
    Written {
        input: Input,
        target: Option<WidgetPattern>,
        onto: Option<WidgetPattern>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    events: Vec<Spanned<Event>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Event {
    tap: Option<String>,
    double_tap: Option<String>,
    hold: Option<String>,
    right_click: Option<String>,
    hover: Option<String>,
    drag: Option<String>,
    scroll: Option<String>,
    #[serde(rename = "type")]
    type_in: Option<String>,
    key: Option<String>,
    launch: bool,
    with: Option<String>,
    to: Option<String>,
    direction: Option<String>,
    text: Option<String>,
    #[serde(rename = "in")]
    key_in: Option<String>,
    optional: bool,
}

impl Event {
    fn compile(mut self) -> Result<What, String> {
        let gestures = [
            (self.tap, Input::Touch(0)),
            (self.double_tap, Input::DoubleTouch(0)),
            (self.hold, Input::LongTouch(0)),
            (self.right_click, Input::RightClick(0)),
            (self.hover, Input::Hover(0)),
            (self.drag, Input::Drag(0, (0, 0))),
            (self.scroll, Input::Scroll(0, Direction::Down)),
            (self.type_in, Input::SetText(0, String::new())),
        ];
        let mut given = Vec::from_iter(gestures.into_iter().filter(|(target, _)| target.is_some()));
        given.extend(
            self.key
                .map(|key| (self.key_in.clone(), Input::Key(key.to_ascii_uppercase(), self.key_in.take().map(|_| 0)))),
        );
        given.extend(self.launch.then_some((None, Input::Launch)));
        let Ok([(target, input)]) = <[_; 1]>::try_from(given) else {
            return Err("an event has exactly one of tap, double_tap, hold, right_click, hover, drag, scroll, type, key and launch".into());
        };
        let onto = self.to.take_if(|_| matches!(input, Input::Drag(..)));
        let input = match input {
            Input::Touch(_) if let Some(held) = self.with.take() => {
                Input::ModifiedTouch(0, held.parse::<Modifier>().map_err(|_| "`with` is shift, ctrl, alt or meta")?)
            }
            Input::Drag(..) if onto.is_none() => return Err("`drag` needs `to`".into()),
            Input::Scroll(..) => Input::of_step("scroll", Some(0), None, self.direction.take().as_deref())
                .ok_or("`scroll` needs a `direction`: up, down, left or right")?,
            Input::SetText(..) => Input::SetText(0, self.text.take().ok_or("`type` needs `text`")?),
            other => other,
        };
        let unused = [
            ("with", self.with),
            ("to", self.to),
            ("direction", self.direction),
            ("text", self.text),
            ("in", self.key_in),
        ];
        if let Some((key, _)) = unused.iter().find(|(_, value)| value.is_some()) {
            return Err(format!("`{key}` does not go with this event"));
        }
        let pattern = |text: Option<String>| text.map(|text| text.parse()).transpose();
        Ok(What::Written { input, target: pattern(target)?, onto: pattern(onto)? })
    }
}

impl Script {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path, "a file of steps").map_err(|error| Error::Usage(error.to_string()))?;
        let steps = if json_lines::recognises(&text) { recorded(&text) } else { written(&text) };
        let steps = steps.and_then(|steps| if steps.is_empty() { Err("has no event".into()) } else { Ok(steps) });
        Ok(Script {
            path: path.to_owned(),
            steps: steps.map_err(|cause| Error::Usage(format!("{}: {cause}", path.display())))?,
        })
    }

    pub(crate) fn failure(&self, step: &Step, why: &str) -> Error {
        Error::Failed(format!("{}: line {}: {why}", self.path.display(), step.line))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

fn written(text: &str) -> Result<Vec<Step>, String> {
    let step = |event: Spanned<Event>| {
        let (line, is_optional) = (1 + text[..event.span().start].matches('\n').count(), event.get_ref().optional);
        Ok(Step {
            line,
            is_optional,
            what: event.into_inner().compile().map_err(|cause| format!("line {line}: {cause}"))?,
        })
    };
    parse_toml::<File>(text)?.events.into_iter().map(step).collect()
}

fn recorded(text: &str) -> Result<Vec<Step>, String> {
    let (mut steps, mut package, mut screen) = (Vec::new(), None, None);
    for (line, content) in (1..).zip(text.lines()).filter(|(_, content)| !content.trim().is_empty()) {
        let (at, diagnostics) = (|cause: String| format!("line {line}: {cause}"), &mut Diagnostics::default());
        match json_lines::parse(content, diagnostics).map_err(at)? {
            Line::Header(_) if line > 1 && !steps.is_empty() => return Err(at("starts a second run".into())),
            Line::Header(header) => package = header.package,
            Line::Screen(mut shown) => {
                screen = shown.take_tree(diagnostics).map_err(|it| at(it.message))?.map(|tree| Capture {
                    in_app: tree.package.is_none() || package.is_none() || tree.package == package,
                    activity: tree.activity,
                    layout: tree.layout,
                    ..Capture::default()
                });
            }
            Line::Event(event) => {
                let target =
                    event.target.as_ref().zip(screen.as_ref()).and_then(|(target, screen)| target.find(&screen.layout));
                let event = event.into_event(None);
                let dragged =
                    target.zip(event.point).and_then(|(idx, point)| Input::onto_point(&event.kind, idx, point));
                let input = dragged
                    .or_else(|| Input::of_step(&event.kind, target, event.text.as_deref(), event.detail.as_deref()));
                // A person also clicks beside the controls.
                if input.is_some() || event.kind != "touch" {
                    let step = ReplayStep::new(
                        0,
                        Some(input.ok_or_else(|| at("no device can be sent this event".into()))?),
                        screen.as_ref(),
                        false,
                    );
                    steps.push(Step { line, is_optional: false, what: What::Recorded(Box::new(step)) });
                }
            }
            _ => {}
        }
    }
    Ok(steps)
}

impl Step {
    /// The input for this screen, or why there is none.
    pub fn aim(&self, shown: &Capture) -> Result<Input, String> {
        let (input, target, onto) = match &self.what {
            What::Recorded(step) => return step.aim(shown, &Landmarks::of(shown)),
            What::Written { input, target, onto } => (input.clone(), target, onto),
        };
        let (layout, screen) = (&shown.layout, shown.layout.screen());
        // A heading may say the same as its button, and a label as its field.
        let takes_it = |idx| {
            if input.text().is_some() { screen.is_field(idx) } else { screen.is_control(screen.receiver(idx, "touch")) }
        };
        let find = |pattern: &WidgetPattern| {
            pattern.find(layout, takes_it).ok_or_else(|| format!("the screen has no `{pattern}`"))
        };
        Ok(match (target.as_ref().map(find).transpose()?, onto.as_ref().map(find).transpose()?) {
            (Some(idx), Some(onto)) => Input::Drag(idx, layout.widgets()[onto].centre()),
            (Some(idx), None) => input.clone().aimed_at(idx),
            (None, _) => input.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::Layout;

    use super::*;

    #[test]
    fn a_written_event_goes_to_the_control_among_its_matches() {
        let steps = written("events = [{ tap = '\"Go\"', with = 'shift' }, { type = '\"Go\"', text = 'a' }, { key = 'ctrl+z' }, { tap = '#no' }]").unwrap();
        let shown = Capture {
            layout: Layout::sketch("Frame\n Text \"Go\"\n Button \"Go\" +click\n Edit \"Go\" +edit"),
            ..Capture::default()
        };
        let expected = [
            Ok(Input::ModifiedTouch(2, Modifier::Shift)),
            Ok(Input::SetText(3, "a".into())),
            Ok(Input::Key("CTRL+Z".into(), None)),
            Err("the screen has no `#no`".into()),
        ];
        assert_eq!(Vec::from_iter(steps.iter().map(|step| step.aim(&shown))), expected);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (event, cause) in [
            ("{ tap = 'a', hold = 'b' }", "exactly one of"),
            ("{ type = 'a' }", "needs `text`"),
            ("{ tap = 'a', text = 'b' }", "`text` does not go"),
            ("{ drag = 'a' }", "needs `to`"),
            ("{ click = 'a' }", "click"),
        ] {
            let error = written(&format!("events = [\n{event}]")).err().unwrap();
            assert!(error.starts_with("line 2") && error.contains(cause), "{error}");
        }
    }
}
