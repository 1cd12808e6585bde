//! Where a finger goes to reach a widget.

use tracelode_core::trace::{Action, Direction, Flags, Layout, Point};

use crate::Fault;

/// As in the exported replays. Android can be set to wait a second and a half for a long press.
pub const LONG_PRESS_MILLIS: u32 = 2000;
pub const SWIPE_MILLIS: u32 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Tap(Point),
    DoubleTap(Point),
    LongPress(Point),
    Swipe(Point, Point),
}

/// The centre of a widget, or another point of it if a control lies there, such as the switch in a row.
pub fn aim(layout: &Layout, idx: usize) -> Result<Point, Fault> {
    let frame = shown_part(layout, idx)?;
    let is_rival = |&other: &usize| {
        let is_around = (other..layout.end(other)).contains(&idx);
        !is_around && layout.screen().actions(other).any(|action| action != Action::Scroll)
    };
    let rivals: Vec<[i32; 4]> =
        (0..layout.widgets().len()).filter(is_rival).map(|other| layout.widgets()[other].bounds).collect();
    let is_free =
        |&(x, y): &Point| !rivals.iter().any(|&[x1, y1, x2, y2]| (x1..x2).contains(&x) && (y1..y2).contains(&y));
    let tenths = [5, 3, 7, 1, 9];
    let mut points = tenths.into_iter().flat_map(|down| tenths.map(|across| at(frame, across, down)));
    // A tree does not say which of two widgets is on top, so one that seems covered is still tried.
    Ok(points.find(is_free).unwrap_or(at(frame, 5, 5)))
}

/// To scroll down, the finger moves up. It keeps off the edges, where the system's own gestures start.
pub fn scroll(layout: &Layout, idx: usize, direction: Direction) -> Result<Gesture, Fault> {
    let frame = shown_part(layout, idx)?;
    let (across, down) = match direction {
        Direction::Up => (5, 1),
        Direction::Down => (5, 9),
        Direction::Left => (1, 5),
        Direction::Right => (9, 5),
    };
    Ok(Gesture::Swipe(at(frame, across, down), at(frame, 10 - across, 10 - down)))
}

/// The point so many tenths into a frame.
fn at([x1, y1, x2, y2]: [i32; 4], across: u64, down: u64) -> Point {
    let part = |from: i32, to: i32, tenths| from + (u64::from(from.abs_diff(to)) * tenths / 10) as i32;
    (part(x1, x2, across), part(y1, y2, down))
}

/// What its window and the lists around it leave of a widget. iOS gives the bounds of the whole.
fn shown_part(layout: &Layout, idx: usize) -> Result<[i32; 4], Fault> {
    let widgets = layout.widgets();
    let around = std::iter::successors(Some(&widgets[idx]), |widget| widget.parent.map(|parent| &widgets[parent]));
    let clips = around.filter(|outer| outer.parent.is_none() || outer.flags.has(Flags::SCROLLABLE));
    let frames = clips.map(|outer| outer.bounds).filter(|&bounds| bounds != [0; 4]).chain([[0, 0, i32::MAX, i32::MAX]]);
    let frame @ [x1, y1, x2, y2] =
        frames.fold(widgets[idx].bounds, |a, b| [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]);
    let is_shown = x1 < x2 && y1 < y2 && widgets[idx].flags.has(Flags::VISIBLE);
    is_shown.then_some(frame).ok_or_else(|| Fault::Undelivered("the widget is not on the screen".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(outline: &str, bounds: &[[i32; 4]]) -> Layout {
        let mut widgets = Layout::sketch(outline).widgets().to_vec();
        widgets.iter_mut().zip(bounds).for_each(|(widget, &bounds)| widget.bounds = bounds);
        Layout::new(widgets).unwrap()
    }

    #[test]
    fn a_touch_on_a_row_avoids_the_control_in_its_middle() {
        let layout = placed("Row +click\n Switch +click", &[[0, 0, 100, 10], [40, 0, 60, 10]]);
        assert_eq!((aim(&layout, 0), aim(&layout, 1)), (Ok((30, 5)), Ok((50, 5))));
    }

    #[test]
    fn only_the_part_on_the_screen_is_touched() {
        let bounds = [[0, 0, 100, 100], [i32::MIN, 80, i32::MAX, 300], [0, 100, 100, 200], [0, 0, 10, 10]];
        let layout = placed("Frame\n Button\n Button\n Button +hidden", &bounds);
        assert_eq!(aim(&layout, 1), Ok((50, 90)));
        assert!([2, 3].iter().all(|&idx| matches!(aim(&layout, idx), Err(Fault::Undelivered(_)))));
    }

    #[test]
    fn the_finger_moves_against_the_scroll() {
        let layout = placed("List", &[[0, 0, 100, 200]]);
        assert_eq!(scroll(&layout, 0, Direction::Down), Ok(Gesture::Swipe((50, 180), (50, 20))));
        assert_eq!(scroll(&layout, 0, Direction::Left), Ok(Gesture::Swipe((10, 100), (90, 100))));
    }
}
