//! The units of a touch panel, from what `getevent -p` and `wm size` print.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::gesture::{PIXEL_SLOP, Position};
use crate::quoting::pattern;

/// A tap may move by the panel's longer side divided by this: 24 of 1920 pixels.
const SLOPS_IN_A_SIDE: i64 = 80;
/// The emulator's panel has this many units along both sides, whatever the screen.
const EMULATOR_SIDE: i64 = 32768;
/// No screen has coordinates beyond this.
const LARGEST_PIXEL: i64 = 4096;

static DEVICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"add device [0-9]+: (/dev/input/\S+)"));
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(ABS_MT_POSITION_[XY]|ABS_[XY]|003[56]|000[01])[ *:]+value -?[0-9]+, min (-?[0-9]+), max ([0-9]+),")
});
static SIZE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:Physical|Override) size: ([0-9]+)x([0-9]+)"));

/// The lowest value of an axis, and how many values it has.
type Range = (i64, i64);

#[derive(Default)]
struct Listed {
    multi_touch: [Option<Range>; 2],
    single_touch: [Option<Range>; 2],
    is_emulated: bool,
}

/// What a file says about its devices and its screen.
#[derive(Default)]
pub struct Listing {
    devices: BTreeMap<String, Listed>,
    current: String,
    screen: Option<[i32; 2]>,
}

pub fn added_device(line: &str) -> Option<&str> {
    Some(DEVICE.captures(line)?.get(1)?.as_str())
}

impl Listing {
    pub fn read(&mut self, line: &str) -> Option<()> {
        if let Some(device) = added_device(line) {
            self.current = device.to_owned();
        } else if let Some(size) = SIZE.captures(line) {
            self.screen = Some([size[1].parse().ok()?, size[2].parse().ok()?]);
        } else if line.contains("\"virtio_input_multi_touch") {
            self.devices.entry(self.current.clone()).or_default().is_emulated = true;
        } else {
            let found = RANGE.captures(line)?;
            let [min, max] = [found[2].parse::<i32>().ok()?, found[3].parse().ok()?].map(i64::from);
            let listed = self.devices.entry(self.current.clone()).or_default();
            let is_single = ["ABS_X", "ABS_Y", "0000", "0001"].contains(&&found[1]);
            let ranges = if is_single { &mut listed.single_touch } else { &mut listed.multi_touch };
            ranges[usize::from(found[1].ends_with(['Y', '6', '1']))] = (max > min).then_some((min, max - min + 1));
        }
        Some(())
    }

    /// Where the events or the ranges name no device, the ranges count if all panels agree on them.
    pub fn panel(&self, device: &str) -> Panel {
        let both = |[x, y]: [Option<Range>; 2]| Some([x?, y?]);
        let own = self.devices.get(device);
        let unnamed = self.devices.iter().filter(|(name, _)| device.is_empty() || name.is_empty());
        let mut others = unnamed.filter_map(|(_, listed)| both(listed.multi_touch));
        let shared = others.next().filter(|first| others.all(|ranges| ranges == *first));
        let is_emulated = own.is_some_and(|listed| listed.is_emulated);
        let ranges = own.and_then(|listed| both(listed.multi_touch).or(both(listed.single_touch))).or(shared);
        Panel { ranges: ranges.or(is_emulated.then_some([(0, EMULATOR_SIDE); 2])), screen: self.screen, largest: 0 }
    }
}

#[derive(Default)]
pub struct Panel {
    ranges: Option<[Range; 2]>,
    screen: Option<[i32; 2]>,
    /// The largest coordinate so far, which stands in for the size of a panel that is not listed.
    largest: i64,
}

impl Panel {
    /// Gives pixels if it can, or else the panel's own units.
    pub fn place(&mut self, position: Position) -> Position {
        let placed = [0, 1].map(|axis| {
            let Some((ranges, screen)) = self.ranges.zip(self.screen) else { return position[axis] };
            let (min, length) = ranges[axis];
            i32::try_from((i64::from(position[axis]?) - min) * i64::from(screen[axis]) / length).ok()
        });
        self.largest = placed.into_iter().flatten().map(i64::from).fold(self.largest, i64::max);
        placed
    }

    pub fn slop(&self) -> i64 {
        match (self.ranges, self.screen) {
            (Some(_), Some([width, height])) => i64::from(width.max(height)) / SLOPS_IN_A_SIDE,
            (Some([(_, width), (_, height)]), None) => width.max(height) / SLOPS_IN_A_SIDE,
            (None, _) => PIXEL_SLOP.max(self.largest / SLOPS_IN_A_SIDE),
        }
    }

    pub fn is_evidently_not_in_pixels(&self) -> bool {
        self.largest > LARGEST_PIXEL && self.ranges.zip(self.screen).is_none()
    }
}
