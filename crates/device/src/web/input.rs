//! Sends inputs to a page, so that it gets the events that a person would cause.

use std::path::Path;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom::SetFileInputFilesParams;
use chromiumoxide_cdp::cdp::browser_protocol::input::DispatchMouseEventType::{
    MouseMoved, MousePressed, MouseReleased, MouseWheel,
};
use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams, MouseButton,
};
use chromiumoxide_types::CallId;
use serde::Deserialize;
use serde_json::json;
use tracelode_core::trace::{Direction, Input, Layout, Modifier};

use super::chromium::VIEWPORT;
use super::frames::Source;
use super::keys::{Key, bit};
use super::tabs::{Halt, Tabs};
use super::upload;
use crate::Fault;

type Point = [i32; 2];

/// Where the mouse waits between inputs, so that no screen depends on where it was used.
const PARKED: Point = [VIEWPORT[0] - 1, VIEWPORT[1] - 1];
/// A page that is on its way out never tells that the mouse has moved.
const PARKING: Duration = Duration::from_millis(250);
const LONG_PRESS: Duration = Duration::from_millis(800);
const DRAG_MOVES: i32 = 4;
/// Of a longer text the start is pasted, since some pages redraw themselves for each key.
const MAX_TYPED: usize = 32;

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
    /// The widget takes files.
    Upload,
}

/// A mouse and a keyboard, at the screen that was last observed.
pub(super) struct Hands<'a> {
    pub tabs: &'a mut Tabs,
    pub layout: &'a Layout,
    pub sources: &'a [Source],
    pub uploads: Option<&'a Path>,
}

fn undelivered(why: impl Into<String>) -> Halt {
    Fault::Undelivered(why.into()).into()
}

fn mouse(kind: DispatchMouseEventType, [x, y]: Point) -> DispatchMouseEventParams {
    DispatchMouseEventParams::new(kind, x, y)
}

fn with_button(
    kind: DispatchMouseEventType,
    point: Point,
    button: MouseButton,
    clicks: i64,
) -> DispatchMouseEventParams {
    let held = if kind == MouseReleased { 0 } else { 1 + i64::from(button == MouseButton::Right) };
    DispatchMouseEventParams {
        button: Some(button),
        buttons: Some(held),
        click_count: Some(clicks),
        ..mouse(kind, point)
    }
}

fn on_page((x, y): (i32, i32)) -> Result<Point, Halt> {
    let is_inside = (0..VIEWPORT[0]).contains(&x) && (0..VIEWPORT[1]).contains(&y);
    is_inside.then_some([x, y]).ok_or_else(|| undelivered(format!("({x}, {y}) is outside the window")))
}

impl Hands<'_> {
    /// Any input but [`Input::Launch`].
    pub fn send(&mut self, input: &Input) -> Result<(), Halt> {
        match *input {
            Input::Launch => Ok(()),
            Input::Touch(idx) => self.at(idx, "click", |it, point| it.click(point, MouseButton::Left, 1, None)),
            Input::DoubleTouch(idx) => self.at(idx, "click", |it, point| it.click(point, MouseButton::Left, 2, None)),
            Input::ModifiedTouch(idx, held) => {
                self.at(idx, "click", |it, point| it.click(point, MouseButton::Left, 1, Some(held)))
            }
            Input::RightClick(idx) => self.at(idx, "point", |it, point| it.click(point, MouseButton::Right, 1, None)),
            Input::LongTouch(idx) => self.at(idx, "click", |it, point| it.drag(point, point, LONG_PRESS)),
            Input::Hover(idx) => self.at(idx, "point", |it, point| it.tabs.ask(&mouse(MouseMoved, point)).map(drop)),
            Input::Drag(idx, (x, y)) => self.at(idx, "click", |it, from| {
                // The widget may have been scrolled into view.
                let (old_x, old_y) = it.layout.widgets()[idx].centre();
                let way = [x.saturating_sub(old_x), y.saturating_sub(old_y)];
                it.drag(
                    from,
                    [0, 1].map(|axis| from[axis].saturating_add(way[axis]).clamp(0, PARKED[axis])),
                    Duration::ZERO,
                )
            }),
            Input::Scroll(idx, direction) => self.at(idx, "point", |it, point| it.scroll(point, direction)),
            Input::Tap(point) => self.click(on_page(point)?, MouseButton::Left, 1, None),
            // A mouse that is dragged over a document selects its text, and scrolls nothing.
            Input::Swipe(point, direction)
                if self.tabs.call(None, "isDrawn", &json!(on_page(point)?), Duration::ZERO)? =>
            {
                let (from, to) = direction.stroke(point, VIEWPORT.into());
                self.drag(from.into(), to.into(), Duration::ZERO)
            }
            Input::Swipe(point, direction) => self.scroll(on_page(point)?, direction),
            Input::Type(ref text) => self.replace_selection(text),
            Input::SetText(idx, ref text) => match self.aim(idx, "keys", Some(text))? {
                Aim::Ready => self.replace_selection(text),
                Aim::Upload => self.upload(self.sources[idx], text),
                _ => Ok(()),
            },
            Input::Key(ref name, _) if name == "BACK" => self.back(),
            Input::Key(ref name, target) => {
                let (held, key) =
                    Key::named(name).ok_or_else(|| undelivered(format!("a browser has no key {name}")))?;
                target.map(|idx| self.aim(idx, "keys", None)).transpose()?;
                self.holding(&held, |it| it.press(&key))
            }
        }
    }

    fn at(
        &mut self,
        idx: usize,
        purpose: &str,
        act: impl FnOnce(&mut Self, Point) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let Aim::At(point) = self.aim(idx, purpose, None)? else { return Ok(()) };
        act(self, point)
    }

    /// Moves the mouse over whatever shows the widget, until it is ready.
    fn aim(&mut self, idx: usize, purpose: &str, text: Option<&str>) -> Result<Aim, Halt> {
        let source = *self.sources.get(idx).ok_or_else(|| undelivered("the widget is gone"))?;
        let too_late = |halt| match halt {
            Halt::Dialog | Halt::Refused(_) => undelivered("the page has changed since it was observed"),
            other => other,
        };
        let mut hovered = 0;
        loop {
            let args = json!([source.position, purpose, hovered, text]);
            match self.tabs.call(source.frame, "aim", &args, Duration::ZERO).map_err(too_late)? {
                Aim::At(point) => return self.in_window(source, point).map(Aim::At).map_err(too_late),
                Aim::Hover(point) => {
                    let point = self.in_window(source, point).map_err(too_late)?;
                    self.tabs.ask(&mouse(MouseMoved, point)).map_err(too_late)?;
                }
                Aim::Refused(reason) if hovered == 0 => return Err(undelivered(reason)),
                Aim::Refused(reason) => return self.park().and(Err(undelivered(reason))),
                Aim::Ready if hovered > 0 => return self.park().map(|()| Aim::Ready),
                aim => return Ok(aim),
            }
            hovered += 1;
        }
    }

    /// A point of a frame, in the tab's window.
    fn in_window(&mut self, source: Source, [x, y]: Point) -> Result<Point, Halt> {
        let Some(holder) = source.holder.map(|idx| self.sources[idx]) else { return Ok([x, y]) };
        let point = self.tabs.call(holder.frame, "outOfFrame", &json!([holder.position, x, y]), Duration::ZERO)?;
        self.in_window(holder, point)
    }

    fn click(&mut self, point: Point, button: MouseButton, times: i64, held: Option<Modifier>) -> Result<(), Halt> {
        let modifiers = held.map(bit);
        self.holding(held.as_slice(), |it| {
            // Only the last is waited for, as a move alone would wait for the next frame.
            let mut last = it.tabs.tell(&mouse(MouseMoved, point))?;
            for (kind, nth) in (1..=times).flat_map(|nth| [(MousePressed, nth), (MouseReleased, nth)]) {
                last = it
                    .tabs
                    .tell(&DispatchMouseEventParams { modifiers, ..with_button(kind, point, button.clone(), nth) })?;
            }
            it.tabs.answer(last, it.tabs.timeout()).map(drop)
        })?;
        self.park()
    }

    fn drag(&mut self, from: Point, to: Point, pause: Duration) -> Result<(), Halt> {
        self.tabs.tell(&mouse(MouseMoved, from))?;
        self.tabs.ask(&with_button(MousePressed, from, MouseButton::Left, 1))?;
        std::thread::sleep(pause);
        // The last point comes twice, since a target takes a drop only once something has moved over it.
        for nth in (1..=DRAG_MOVES).chain([DRAG_MOVES]).filter(|_| from != to) {
            let point = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * nth / DRAG_MOVES);
            self.tabs.ask(&with_button(MouseMoved, point, MouseButton::Left, 0))?;
        }
        self.tabs.ask(&with_button(MouseReleased, to, MouseButton::Left, 1))?;
        self.park()
    }

    fn scroll(&mut self, point: Point, direction: Direction) -> Result<(), Halt> {
        let [across, down] = VIEWPORT.map(|length| f64::from(length * 3 / 4));
        let (across, down) = match direction {
            Direction::Up => (0.0, -down),
            Direction::Down => (0.0, down),
            Direction::Left => (-across, 0.0),
            Direction::Right => (across, 0.0),
        };
        self.tabs.tell(&mouse(MouseMoved, point))?;
        self.tabs.ask(&DispatchMouseEventParams {
            delta_x: Some(across),
            delta_y: Some(down),
            ..mouse(MouseWheel, point)
        })?;
        // The page hears of it with the next frame but one.
        self.tabs.call::<bool>(None, "frames", &json!([2]), Duration::ZERO)?;
        self.park()
    }

    pub fn park(&mut self) -> Result<(), Halt> {
        let id = self.tabs.tell(&mouse(MouseMoved, PARKED))?;
        if self.tabs.front()?.is_leaving {
            return Ok(());
        }
        self.tabs.answer(id, PARKING).map(drop).or_else(|halt| if halt == Halt::TimedOut { Ok(()) } else { Err(halt) })
    }

    fn replace_selection(&mut self, text: &str) -> Result<(), Halt> {
        if text.is_empty() {
            return Key::named("DEL").map_or(Ok(()), |(_, key)| self.press(&key));
        }
        let (pasted, typed) = text.split_at(text.char_indices().nth_back(MAX_TYPED - 1).map_or(0, |(at, _)| at));
        if !pasted.is_empty() {
            self.tabs.ask(&InsertTextParams::new(pasted))?;
        }
        let mut last = None;
        for c in typed.chars() {
            // The keys for a line break and a tab would submit the form or leave the field.
            if c.is_control() {
                last.take().map(|id| self.tabs.answer(id, self.tabs.timeout())).transpose()?;
                self.tabs.ask(&InsertTextParams::new(c))?;
            } else {
                last = Some(self.strike(&Key::typing(c))?);
            }
        }
        // Waiting for each key would have the page draw a frame for each.
        last.map_or(Ok(()), |id| self.tabs.answer(id, self.tabs.timeout()).map(drop))
    }

    fn strike(&mut self, key: &Key) -> Result<CallId, Fault> {
        self.tabs.tell(&key.down())?;
        self.tabs.tell(&key.up())
    }

    fn press(&mut self, key: &Key) -> Result<(), Halt> {
        let id = self.strike(key)?;
        self.tabs.answer(id, self.tabs.timeout()).map(drop)
    }

    fn holding(&mut self, held: &[Modifier], act: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        held.iter().try_for_each(|&modifier| self.tabs.ask(&Key::of_modifier(modifier).down()).map(drop))?;
        let acted = act(self);
        for &modifier in held {
            let mut release = Key::of_modifier(modifier).up();
            release.modifiers = None;
            self.tabs.tell(&release)?;
        }
        acted
    }

    fn upload(&mut self, source: Source, name: &str) -> Result<(), Halt> {
        let file = (!name.is_empty()).then(|| upload::file(name, self.uploads, self.tabs.folder())).transpose()?;
        let field = self.tabs.ask(&Tabs::calling(source.frame, "element", &json!([source.position])))?;
        let object_id = field["result"]["objectId"].as_str().map(|id| id.to_owned().into());
        let files = SetFileInputFilesParams::new(Vec::from_iter(file.map(|path| path.display().to_string())));
        self.tabs.ask(&SetFileInputFilesParams { object_id, ..files }).map(drop)
    }

    /// A pop-up that has no earlier page is closed.
    fn back(&mut self) -> Result<(), Halt> {
        match (self.tabs.call(None, "back", &json!([self.tabs.count() > 1]), Duration::ZERO)?, self.tabs.count()) {
            (true, _) => Ok(()),
            (false, count @ 2..) => Ok(self.tabs.close_from(count - 1)?),
            (false, _) => Err(undelivered("the app has no earlier page")),
        }
    }
}
