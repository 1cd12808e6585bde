//! What driving a phone takes, whether through adb or through Appium.

mod gesture;
mod keys;
mod logcat;
mod settle;
mod subject;

use std::io::Cursor;
use std::thread::sleep;
use std::time::Duration;

pub(crate) use tracelode_core::trace::Point;
use tracelode_core::trace::{Flags, Input, Layout, Widget};
use tracelode_formats::{Diagnostics, ScreenTree, dump};

pub(crate) use self::gesture::{Gesture, LONG_PRESS_MILLIS, SWIPE_MILLIS};
pub(crate) use self::keys::key_code;
pub(crate) use self::logcat::{AppLog, LogPiece};
use self::settle::Settler;
pub(crate) use self::subject::{Subject, adopt, check_package, choose_package, is_emulators_serial};
use super::{App, Device, Fault, LogLine, Observation, Options};

/// A screen, or why there is none at the moment.
pub(crate) type Attempt = Result<ScreenTree, String>;

/// The lines and the crashes of the app since they were last asked for.
pub(crate) type Logged = (Vec<LogLine>, Vec<String>);

/// The commands of one way to reach a phone. Each is about the app under test.
pub(crate) trait Link: Send {
    fn caveats(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn stop(&mut self) -> Result<(), Fault>;

    fn clear_data(&mut self) -> Result<(), Fault>;

    fn start(&mut self) -> Result<(), Fault>;

    fn screen(&mut self) -> Result<Attempt, Fault>;

    /// The activity in front, if it is one of `package`.
    fn activity(&mut self, package: &str) -> Result<Option<String>, Fault>;

    /// Whether `activity` shows which app is in front. Otherwise only the tree does.
    fn has_activities(&self) -> bool {
        true
    }

    /// Whether there was a keyboard that no tree shows, and that is now gone.
    fn hide_keyboard(&mut self) -> Result<bool, Fault>;

    fn logged(&mut self) -> Result<Logged, Fault>;

    fn gesture(&mut self, gesture: Gesture) -> Result<(), Fault>;

    /// Refuses a text that could not be typed into `field`, before anything is touched.
    fn check_text(&self, field: &Widget, text: &str) -> Result<(), Fault>;

    /// `field` has the focus.
    fn replace_text(&mut self, field: &Widget, text: &str) -> Result<(), Fault>;

    fn key(&mut self, name: &str, screen: &Layout) -> Result<(), Fault>;

    fn screenshot(&mut self) -> Result<Vec<u8>, Fault>;
}

pub(crate) struct Phone<L> {
    link: L,
    subject: Subject,
    settler: Settler,
    pause: Duration,
    /// What inputs refer to.
    observed: Layout,
    reads_trees: bool,
    clears_data: bool,
    /// Of the last screenshot.
    picture_size: Option<Point>,
}

impl<L: Link> Phone<L> {
    pub fn new(link: L, subject: Subject, options: &Options) -> Self {
        let (settler, pause, reads_trees) = (Settler::new(options), pause(options), options.reads_trees);
        let clears_data = subject.is_named && (subject.is_emulated || options.resets_data);
        Phone {
            link,
            subject,
            settler,
            pause,
            observed: Layout::default(),
            reads_trees,
            clears_data,
            picture_size: None,
        }
    }

    fn launch(&mut self, clears: bool) -> Result<(), Fault> {
        self.link.stop()?;
        if clears {
            self.link.clear_data()?;
        }
        self.link.start()
    }

    /// A keyboard would take the touches that are meant for the widgets under it.
    fn uncovered_screen(&mut self) -> Result<Attempt, Fault> {
        let screen = self.settler.wait(|| self.link.screen())?;
        let is_edited = |widget: &Widget| widget.flags.has(Flags::EDITABLE | Flags::FOCUSED);
        if screen.as_ref().is_ok_and(|screen| screen.layout.widgets().iter().any(is_edited))
            && self.link.hide_keyboard()?
        {
            return self.settler.wait(|| self.link.screen());
        }
        Ok(screen)
    }

    /// For an app that never comes to rest, such as a game, Android gives no tree at all.
    fn observe_without_tree(&mut self) -> Result<Observation, Fault> {
        sleep(2 * self.pause);
        let (logs, crashes) = self.link.logged()?;
        let activity = self.link.activity(&self.subject.package)?;
        let package = if activity.is_some() { self.subject.package.clone() } else { String::new() };
        Ok(Observation { package, activity, logs, crashes, ..Observation::default() })
    }

    /// In the units of a gesture, which on iOS are not pixels.
    fn screen_size(&self) -> Result<Point, Fault> {
        let of_tree = self.observed.widgets().first().map(|root| (root.bounds[2], root.bounds[3]));
        of_tree.or(self.picture_size).ok_or_else(|| Fault::Undelivered("the size of the screen is not known".into()))
    }

    fn widget(&self, idx: usize) -> Result<&Widget, Fault> {
        self.observed.widgets().get(idx).ok_or_else(|| Fault::Undelivered(format!("the screen has no widget {idx}")))
    }

    fn focus(&mut self, idx: usize) -> Result<(), Fault> {
        let flags = self.widget(idx)?.flags;
        if flags.has(Flags::FOCUSED) {
            return Ok(());
        }
        if !flags.has(Flags::EDITABLE) {
            return Err(Fault::Undelivered("only a text field can be given the focus".into()));
        }
        self.link.gesture(Gesture::Tap(gesture::aim(&self.observed, idx)?))?;
        sleep(self.pause);
        Ok(())
    }
}

impl<L: Link> Device for Phone<L> {
    fn app(&self) -> App {
        let Subject { package, build, .. } = &self.subject;
        App { name: package.clone(), package: package.clone(), build: build.clone(), site: None }
    }

    fn caveats(&self) -> Vec<String> {
        let why = match self.subject.is_named {
            true => "this is a real phone; --reset-data clears it before each run",
            false => "only an app that is named with --app is cleared",
        };
        let kept = format!("{} keeps its data from run to run; {why}", self.subject.package);
        let own = self.link.caveats().into_iter().map(str::to_owned);
        (!self.clears_data).then_some(kept).into_iter().chain(own).collect()
    }

    fn reset(&mut self, _seed: u64) -> Result<(), Fault> {
        self.observed = Layout::default();
        // What the app logged since it was last observed belongs to the run before.
        self.link.logged()?;
        self.launch(self.clears_data)
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        if !self.reads_trees && self.link.has_activities() {
            return self.observe_without_tree();
        }
        let screen = self.uncovered_screen()?;
        let (logs, crashes) = self.link.logged()?;
        let ScreenTree { package, layout, .. } = match screen {
            Ok(screen) => screen,
            // An app that hangs answers no dump, and its ANR must not be lost for that.
            Err(_) if !crashes.is_empty() => ScreenTree::default(),
            Err(cause) => return Err(Fault::Lost(format!("the screen cannot be read: {cause}"))),
        };
        let package = package.unwrap_or_default();
        let activity = self.link.activity(&package)?;
        self.observed = layout.clone();
        Ok(Observation { package, activity, layout, logs, crashes, ..Observation::default() })
    }

    fn perform(&mut self, input: &Input) -> Result<(), Fault> {
        if let Some(idx) = input.target() {
            self.widget(idx)?;
        }
        let aim = |idx| gesture::aim(&self.observed, idx);
        match *input {
            Input::Launch => self.launch(false),
            Input::ModifiedTouch(..) | Input::RightClick(_) | Input::Hover(_) | Input::Drag(..) => {
                Err(Fault::no_mouse())
            }
            Input::Touch(idx) => self.link.gesture(Gesture::Tap(aim(idx)?)),
            Input::LongTouch(idx) => self.link.gesture(Gesture::LongPress(aim(idx)?)),
            Input::DoubleTouch(idx) => self.link.gesture(Gesture::DoubleTap(aim(idx)?)),
            Input::Scroll(idx, direction) => self.link.gesture(gesture::scroll(&self.observed, idx, direction)?),
            Input::SetText(idx, ref text) => {
                let field = self.widget(idx)?.clone();
                if !field.flags.has(Flags::EDITABLE) {
                    return Err(Fault::Undelivered("the widget takes no text".into()));
                }
                self.link.check_text(&field, text)?;
                self.focus(idx)?;
                self.link.replace_text(&field, text)
            }
            Input::Key(ref name, target) => {
                key_code(name)?;
                target.map_or(Ok(()), |idx| self.focus(idx))?;
                self.link.key(name, &self.observed)
            }
            Input::Tap(point) => self.link.gesture(Gesture::Tap(point)),
            Input::Swipe(point, direction) => {
                let (from, to) = direction.stroke(point, self.screen_size()?);
                self.link.gesture(Gesture::Swipe(from, to))
            }
            Input::Type(ref text) => {
                self.link.check_text(&Widget::default(), text)?;
                self.link.replace_text(&Widget::default(), text)
            }
        }
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let output = self.link.screenshot()?;
        // A phone with two displays prints a warning first, and a secure window may give no picture at all.
        let png = memchr::memmem::find(&output, b"\x89PNG\r\n\x1a\n").map(|start| output[start..].to_vec());
        let size =
            png.as_ref().and_then(|png| Some(png::Decoder::new(Cursor::new(png)).read_header_info().ok()?.size()));
        self.picture_size = size.map(|(width, height)| (width as i32, height as i32)).or(self.picture_size);
        Ok(png)
    }
}

/// How long to leave a phone alone before looking again.
pub(crate) fn pause(options: &Options) -> Duration {
    (options.settle / 20).clamp(Duration::from_millis(10), Duration::from_millis(250))
}

pub(crate) fn read_screen(xml: &str) -> Attempt {
    let mut dump = dump::parse(xml, &mut Diagnostics::default()).map_err(|diagnostic| diagnostic.message)?;
    dump.screens.pop().filter(|screen| !screen.layout.widgets().is_empty()).ok_or_else(|| "its tree is empty".into())
}

/// An activity's class, which Android shortens where it starts with the package.
pub(crate) fn full_class(package: &str, class: &str) -> String {
    if class.starts_with('.') { format!("{package}{class}") } else { class.to_owned() }
}

/// For the tests of adb and of Appium.
#[cfg(test)]
pub(crate) mod testing {
    use super::*;

    pub fn start(mut device: Box<dyn Device>) -> Box<dyn Device> {
        device.reset(0).unwrap();
        device.observe().unwrap();
        device
    }

    pub fn step(device: &mut Box<dyn Device>, input: Input) -> Observation {
        device.perform(&input).unwrap();
        device.observe().unwrap()
    }

    pub fn messages(seen: &Observation) -> Vec<&str> {
        seen.logs.iter().map(|line| line.message.as_str()).collect()
    }
}
