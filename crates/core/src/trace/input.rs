//! What can be sent to a device.

/// Across and down, in the units of a layout's bounds.
pub type Point = (i32, i32);

/// One input. A widget is given by its place in the layout that was last observed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// Starts the app again, with its data.
    Launch,
    Touch(usize),
    LongTouch(usize),
    DoubleTouch(usize),
    /// A click while a key is held.
    ModifiedTouch(usize, Modifier),
    RightClick(usize),
    /// Moves the mouse over a widget, and leaves it there.
    Hover(usize),
    /// Drags a widget by its middle, and drops it at a point.
    Drag(usize, Point),
    /// Replaces what a field holds, and leaves the focus in it. A field for files takes a file's name.
    SetText(usize, String),
    Scroll(usize, Direction),
    /// A key by its Android name, such as `BACK`, `ENTER` or `ESCAPE`, pressed in a widget or wherever the focus is.
    /// Modifiers come first, as in `CTRL+SHIFT+Z`.
    Key(String, Option<usize>),
    /// A touch on whatever lies at a point.
    Tap(Point),
    /// A stroke through a point that scrolls this way, so the finger moves the other way.
    Swipe(Point, Direction),
    /// Text for whatever has the focus.
    Type(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", const_into_str, ascii_case_insensitive)]
pub enum Modifier {
    Alt,
    Ctrl,
    Meta,
    Shift,
}

/// Where a scroll moves to in the content: `Down` shows what lies below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Direction; 4] = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];

    fn named(name: &str) -> Option<Self> {
        Direction::ALL.into_iter().find(|it| name.eq_ignore_ascii_case(it.into_str()))
    }

    /// Where a swipe through `point` starts and ends. It keeps off the edges, where a phone's own gestures start.
    pub fn stroke(self, (x, y): Point, (width, height): Point) -> (Point, Point) {
        let along = |at: i32, length: i32| {
            let (reach, margin) = (length / 5, length / 10);
            let middle = at.min(length - margin - reach).max(margin + reach);
            (middle - reach, middle + reach)
        };
        let ((left, right), (top, bottom)) = (along(x, width), along(y, height));
        match self {
            Direction::Up => ((x, top), (x, bottom)),
            Direction::Down => ((x, bottom), (x, top)),
            Direction::Left => ((left, y), (right, y)),
            Direction::Right => ((right, y), (left, y)),
        }
    }
}

impl Input {
    /// The input that a row of `steps` records, if a device can be sent it.
    pub fn of_step(kind: &str, target: Option<usize>, text: Option<&str>, detail: Option<&str>) -> Option<Self> {
        Some(match kind {
            "launch" => Input::Launch,
            "touch" if let Some(Ok(modifier)) = detail.map(str::parse) => Input::ModifiedTouch(target?, modifier),
            "right_click" => Input::RightClick(target?),
            "hover" => Input::Hover(target?),
            "touch" | "select" | "unselect" => Input::Touch(target?),
            "long_touch" => Input::LongTouch(target?),
            "double_touch" => Input::DoubleTouch(target?),
            "set_text" => Input::SetText(target?, text?.to_owned()),
            "scroll" => Input::Scroll(target?, Direction::named(detail?)?),
            "type" => Input::Type(text?.to_owned()),
            "key" => Input::Key(detail?.to_ascii_uppercase().trim_start_matches("KEYCODE_").to_owned(), target),
            _ => return None,
        })
    }

    /// The same for a step that has both a widget and a point.
    pub fn onto_point(kind: &str, target: usize, point: Point) -> Option<Self> {
        (kind == "drag").then_some(Input::Drag(target, point))
    }

    /// The same for a step that is known by its point.
    pub fn at_point(kind: &str, point: Point, detail: Option<&str>) -> Option<Self> {
        match Input::of_step(kind, Some(0), None, detail)? {
            Input::Touch(_) => Some(Input::Tap(point)),
            Input::Scroll(_, direction) => Some(Input::Swipe(point, direction)),
            _ => None,
        }
    }

    /// As in `steps.kind`.
    pub fn kind(&self) -> &'static str {
        match self {
            Input::Launch => "launch",
            Input::Touch(_) | Input::ModifiedTouch(..) | Input::Tap(_) => "touch",
            Input::RightClick(_) => "right_click",
            Input::Hover(_) => "hover",
            Input::Drag(..) => "drag",
            Input::LongTouch(_) => "long_touch",
            Input::DoubleTouch(_) => "double_touch",
            Input::SetText(..) => "set_text",
            Input::Scroll(..) | Input::Swipe(..) => "scroll",
            Input::Type(_) => "type",
            Input::Key(..) => "key",
        }
    }

    pub fn target(&self) -> Option<usize> {
        match *self {
            Input::Launch | Input::Tap(_) | Input::Swipe(..) | Input::Type(_) => None,
            Input::Touch(idx) | Input::LongTouch(idx) | Input::DoubleTouch(idx) => Some(idx),
            Input::SetText(idx, _) | Input::Scroll(idx, _) => Some(idx),
            Input::ModifiedTouch(idx, _) | Input::RightClick(idx) | Input::Hover(idx) | Input::Drag(idx, _) => {
                Some(idx)
            }
            Input::Key(_, target) => target,
        }
    }

    /// The same input for another widget, if it is for one.
    pub fn aimed_at(mut self, widget: usize) -> Self {
        match &mut self {
            Input::Launch | Input::Key(_, None) | Input::Tap(_) | Input::Swipe(..) | Input::Type(_) => {}
            Input::Touch(idx) | Input::LongTouch(idx) | Input::DoubleTouch(idx) => *idx = widget,
            Input::SetText(idx, _) | Input::Scroll(idx, _) | Input::Key(_, Some(idx)) => *idx = widget,
            Input::ModifiedTouch(idx, _) | Input::RightClick(idx) | Input::Hover(idx) | Input::Drag(idx, _) => {
                *idx = widget
            }
        }
        self
    }

    pub fn point(&self) -> Option<Point> {
        if let Input::Tap(point) | Input::Swipe(point, _) | Input::Drag(_, point) = *self { Some(point) } else { None }
    }

    /// The same input with its point, if it has one, in units so many times as small.
    pub fn zoomed(mut self, zoom: f64) -> Self {
        if let Input::Tap((x, y)) | Input::Swipe((x, y), _) = &mut self {
            (*x, *y) = ((f64::from(*x) * zoom) as i32, (f64::from(*y) * zoom) as i32);
        }
        self
    }

    pub fn text(&self) -> Option<&str> {
        if let Input::SetText(_, text) | Input::Type(text) = self { Some(text) } else { None }
    }

    /// The same input with another text, if it has one.
    pub fn with_text(mut self, other: String) -> Self {
        if let Input::SetText(_, text) | Input::Type(text) = &mut self {
            *text = other;
        }
        self
    }

    /// The key, the modifier or the direction.
    pub fn detail(&self) -> Option<&str> {
        match self {
            Input::Key(name, _) => Some(name),
            Input::ModifiedTouch(_, modifier) => Some(modifier.into_str()),
            Input::Scroll(_, direction) | Input::Swipe(_, direction) => Some(direction.into_str()),
            _ => None,
        }
    }
}
