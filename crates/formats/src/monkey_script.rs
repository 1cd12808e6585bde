//! The scripts that `monkey -f` runs.

use super::gesture::Position;
use super::input_log::{Collector, InputLog, event};
use super::monkey::actions::{self, gesture, microseconds, position};
use super::monkey::motion::{Moment, Phase, Touchscreen};
use super::{Diagnostic, Diagnostics, quoting};

const END_OF_HEADER: &str = "start data >>";
/// Monkey finds these anywhere in a name, as in `captureDispatchPointer`.
const COMMANDS: &str = "DispatchKey DispatchPointer DispatchTrackball DispatchFlip DispatchPress DispatchString \
    RotateScreen Tap PressAndHold LongPress Drag PinchZoom LaunchActivity LaunchInstrumentation DeviceWakeUp RunCmd \
    UserWait ProfileWait PowerLog WriteLog CaptureFramerate CaptureAppFramerate";

pub fn recognises(head: &str) -> bool {
    let mut lines = quoting::lines(head).map(str::trim).filter(|line| !is_comment(line) && !is_setting(line));
    lines.next().is_some_and(|line| line.starts_with(END_OF_HEADER))
        && quoting::is_bare_log(head, |line| {
            is_setting(line) || line.contains(END_OF_HEADER) || command(line).is_some()
        })
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

fn is_setting(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, _)| ["type", "count", "speed"].contains(&name.trim()))
}

fn command(line: &str) -> Option<&'static str> {
    let name = line.split('(').next()?;
    COMMANDS.split(' ').find(|command| name.contains(command))
}

fn arguments(line: &str) -> Option<Vec<&str>> {
    Some(line.split_once('(')?.1.split_once(')')?.0.split(',').map(str::trim).collect())
}

#[derive(Default)]
pub struct Parser {
    is_past_header: bool,
    steps: Collector,
    touchscreen: Touchscreen,
    /// A line moves one finger, so the other's place is remembered.
    fingers: [Option<Position>; 2],
}

impl Parser {
    pub fn event_count(&self) -> usize {
        self.steps.count()
    }

    pub fn push(&mut self, number: u64, line: &str, diagnostics: &mut Diagnostics) {
        let line = line.trim();
        let command = command(line);
        if is_comment(line) {
            if let Some(command) = command.filter(|_| self.is_past_header && arguments(line).is_some()) {
                let message = format!("line {number} has {command} in a comment, which Monkey would run all the same");
                diagnostics.add(Diagnostic::skipped("commented_command", message));
            }
        } else if line.starts_with(END_OF_HEADER) {
            self.is_past_header = true;
        } else if line.is_empty() || is_setting(line) {
            // The header's count and speed change no step.
        } else if let Some(command) = command {
            if !self.is_past_header {
                self.steps.damaged(number, &format!("has {command} before `{END_OF_HEADER}`"), diagnostics);
            } else if arguments(line).and_then(|arguments| self.run(command, &arguments, number, diagnostics)).is_none()
            {
                self.steps.damaged(number, &format!("has {command} with arguments that it does not take"), diagnostics);
            }
        } else if self.is_past_header {
            let name: String = line.chars().take_while(|&letter| letter != '(').take(40).collect();
            let message = format!("line {number} has `{}`, which is no Monkey command", name.escape_debug());
            self.steps.lose(Diagnostic::skipped("unknown_command", message), diagnostics);
        }
    }

    pub fn finish(self, diagnostics: &mut Diagnostics) -> Vec<InputLog> {
        let events = self.steps.finish(self.touchscreen.open_line(), diagnostics);
        if events.is_empty() {
            diagnostics.add(Diagnostic::missing("no_events", "has no complete command that sends input"));
        }
        let launched: Vec<&str> = events.iter().filter_map(|logged| actions::launched_package(&logged.event)).collect();
        let package = actions::most_launched(&launched, &launched).map(str::to_owned);
        vec![InputLog { package, events, first_line: 1, ..InputLog::default() }]
    }

    /// `None` if the arguments do not fit.
    fn run(&mut self, command: &str, arguments: &[&str], line: u64, diagnostics: &mut Diagnostics) -> Option<()> {
        let event = match (command, arguments) {
            ("DispatchPointer", &[_, time, action, x, y, _, _, _, _, _, _, _, ref finger @ ..]) if finger.len() < 2 => {
                let at = Moment { line, time: None, exact_time: Some(microseconds(time)?) };
                let finger = finger.first().map_or(Some(0), |id| id.parse().ok())?;
                return self.point(action.parse().ok()?, finger, position(x, y)?, at, diagnostics);
            }
            ("DispatchKey", &[_, _, action, code, repeat, _, _, _]) => {
                let key = actions::key(code)?;
                match (action, repeat) {
                    ("0", "0") => self.steps.key_down(code.into(), key, line, None),
                    ("0" | "2", _) => {}
                    ("1", _) => self.steps.key_up(code, line, diagnostics),
                    _ => return None,
                }
                return Some(());
            }
            ("DispatchTrackball", [_, _, action, ..]) if matches!(arguments.len(), 12 | 13) => match *action {
                "0" => return Some(()),
                "1" => event("trackball_press", None),
                "2" => event("trackball", None),
                _ => return None,
            },
            ("UserWait", [time]) => return microseconds(time).map(|time| self.touchscreen.wait(time)),
            ("ProfileWait" | "PowerLog" | "WriteLog" | "CaptureFramerate" | "CaptureAppFramerate", _) => {
                return Some(());
            }
            ("Tap", [x, y]) => gesture(&[position(x, y)?], &[], 0)?,
            ("Tap" | "PressAndHold", [x, y, held]) => gesture(&[position(x, y)?], &[], microseconds(held)?)?,
            ("Drag", [x1, y1, x2, y2, _]) => gesture(&[position(x1, y1)?], &[position(x2, y2)?], 0)?,
            ("PinchZoom", [x1, y1, x2, y2, x3, y3, x4, y4, _]) => {
                gesture(&[position(x1, y1)?, position(x3, y3)?], &[position(x2, y2)?, position(x4, y4)?], 0)?
            }
            ("DispatchPress", [key]) => actions::key(key)?,
            ("LongPress", _) => event("long_key", Some("DPAD_CENTER")),
            ("DispatchString", [text]) => actions::typing(text),
            ("DispatchFlip", [is_open]) => actions::flip(is_open.eq_ignore_ascii_case("true")),
            ("RotateScreen", [turns, _]) => actions::rotation(turns)?,
            ("LaunchActivity", [package, class, ..]) if !package.is_empty() && !class.is_empty() => {
                actions::launch(&format!("{package}/{class}"))
            }
            ("LaunchInstrumentation", [test, runner]) => event("instrumentation", Some(&format!("{test} {runner}"))),
            ("DeviceWakeUp", _) => event("wake_up", None),
            ("RunCmd", [command]) if !command.is_empty() => actions::shell_command(command),
            _ => return None,
        };
        self.steps.add(event, line, None);
        Some(())
    }

    fn point(
        &mut self,
        action: u32,
        finger: usize,
        to: Position,
        at: Moment,
        diagnostics: &mut Diagnostics,
    ) -> Option<()> {
        // The higher bits say which finger lands or lifts.
        let phase = match action & 0xff {
            0 if finger == 0 => Phase::Down,
            1 if finger == 0 => Phase::Up,
            3 => Phase::Cancel,
            0..=2 | 5 | 6 => Phase::Move,
            _ => return None,
        };
        if phase == Phase::Down {
            self.fingers = [None; 2];
        }
        self.fingers[finger.min(1)] = Some(to);
        let fingers: Vec<Position> = self.fingers.into_iter().flatten().collect();
        self.touchscreen.send(phase, &fingers, at, &mut self.steps, diagnostics);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input_log::testing::{assert_every_cut_gives_a_prefix, messages, steps};

    const HEADER: &str = "# Sign in\ntype= raw events\ncount= 1\nspeed= 1.0\nstart data >>\n";
    const CASES: [(&str, &str); 14] = [
        ("LaunchActivity(a.b, a.b.Main)\nUserWait(900)\nProfileWait()", "intent am start -n a.b/a.b.Main (launch)"),
        ("Tap(10.5, 20)", "touch 10,20"),
        ("PressAndHold(10,20,800)", "long_touch 10,20"),
        ("Drag(500,20,100,40,8)", "swipe left 500,20"),
        ("PinchZoom(100,100,10,10,200,200,300,300,5)", "pinch out 100,100"),
        ("captureDispatchKey(0,0,0,4,0,0,0,0)\ncaptureDispatchKey(0,0,1,4,0,0,0,0)", "key BACK"),
        ("DispatchPress(KEYCODE_ENTER)", "key ENTER"),
        ("DispatchString(Tap%shere)", "set_text Tap here"),
        ("RotateScreen(1,0)", "rotate landscape"),
        ("RunCmd(pm clear a.b)", "shell pm clear a.b"),
        ("LongPress()", "long_key DPAD_CENTER"),
        ("DispatchPointer(0,0,0,5,6,0,0,0,0,0,0,0)\nDispatchPointer(0,0,1,5,6,0,0,0,0,0,0,0)", "touch 5,6"),
        (
            "DispatchPointer(0,0,0,5,6,0,0,0,0,0,0,0)\nUserWait(600)\nDispatchPointer(0,0,1,5,6,0,0,0,0,0,0,0)",
            "long_touch 5,6",
        ),
        (
            "DispatchPointer(0,0,0,5,6,0,0,0,0,0,0,0,0)\nDispatchPointer(0,0,5,400,6,0,0,0,0,0,0,0,1)
            DispatchPointer(0,0,6,90,6,0,0,0,0,0,0,0,1)\nDispatchPointer(0,0,1,5,6,0,0,0,0,0,0,0,0)",
            "pinch in 5,6",
        ),
    ];

    fn read(text: &str) -> (Vec<InputLog>, Vec<String>) {
        let (mut parser, mut diagnostics) = (Parser::default(), Diagnostics::default());
        (1..).zip(text.lines()).for_each(|(number, line)| parser.push(number, line, &mut diagnostics));
        (parser.finish(&mut diagnostics), messages(diagnostics))
    }

    #[test]
    fn commands_become_steps() {
        let script = HEADER.to_owned() + &CASES.map(|(commands, _)| commands).join("\n");
        let (logs, diagnostics) = read(&script);
        assert_eq!(steps(&logs), CASES.map(|(_, step)| step));
        assert_eq!((logs[0].package.as_deref(), diagnostics.len()), (Some("a.b"), 0));
        assert_every_cut_gives_a_prefix(&script, read);
    }

    #[test]
    fn what_gives_no_step_is_reported() {
        let (logs, diagnostics) = read(&format!("{HEADER}Swipe(1,2)\nTap(1)\n# Tap twice\n#Tap(1,2)\nTap(3,4)"));
        assert_eq!(steps(&logs), ["!touch 3,4"]);
        let expected = [
            "unknown_command: line 6 has `Swipe`, which is no Monkey command",
            "damaged_line: line 7 has Tap with arguments that it does not take",
            "commented_command: line 9 has Tap in a comment, which Monkey would run all the same",
        ];
        assert_eq!(diagnostics, expected);
    }

    #[test]
    fn a_script_starts_with_its_header() {
        assert!(recognises(HEADER) && recognises("count=1\r\nstart data >>\r\nTap(1,"));
        assert!(!recognises(&format!("cat > a <<EOF\n{HEADER}")) && !recognises(&format!("```\n{HEADER}")));
        assert!(!recognises("# Scripts\n\n    count= 1\n    start data >>\n    Tap(1,2)") && !recognises("Tap(1,2)"));
    }
}
