//! Splits a sketch into flat areas, and the ink that lies on them.

use petgraph::unionfind::UnionFind;

use super::rect::Rect;
use super::sketch::{Colour, Sketch, distance};

/// Connected pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub bounds: Rect,
    pub pixels: i32,
    /// Of one pixel in each run, weighed by the run's length.
    colour_sums: [u32; 3],
    /// The length of its longest run, and the colour of that.
    longest: (i32, Colour),
}

/// Pixels of one row.
#[derive(Clone, Copy)]
struct Run {
    y: u16,
    start: u16,
    end: u16,
}

impl Area {
    /// A mean wavers with whatever is drawn on the area, so a plain one has the colour that it was painted in.
    pub fn colour(&self) -> Colour {
        let [red, green, blue] = self.colour_sums.map(|sum| (sum / self.pixels as u32) as u8);
        let mean = [red, green, blue, 0];
        if distance(mean, self.longest.1) <= 3 { self.longest.1 } else { mean }
    }

    /// Large and solid enough to be a surface, and not a stroke or an icon.
    fn is_flat(&self) -> bool {
        let (width, height) = (self.bounds.width(), self.bounds.height());
        let is_solid = 20 * self.pixels >= 9 * width * height || self.pixels >= 8 * (width + height);
        width.min(height) >= 5 && width * height >= 160 && is_solid
    }
}

/// The flat areas, and the blots of whatever is left.
pub(super) fn split(sketch: &Sketch) -> (Vec<Area>, Vec<Area>) {
    let tolerance = sketch.tolerance();
    let runs = runs(sketch, tolerance);
    let (areas, area_of_run) = join(sketch, &runs, |upper, lower| {
        let (start, end) = (upper.start.max(lower.start), upper.end.min(lower.end));
        let at = |run: Run| sketch.row(run.y.into())[usize::from(start + end) / 2];
        start < end && distance(at(upper), at(lower)) <= tolerance
    });
    let is_flat: Vec<bool> = areas.iter().map(Area::is_flat).collect();
    let mut ink: Vec<Run> = Vec::new();
    for (run, _) in runs.iter().zip(area_of_run).filter(|(_, area)| !is_flat[*area as usize]) {
        match ink.last_mut() {
            Some(last) if (last.y, last.end) == (run.y, run.start) => last.end = run.end,
            _ => ink.push(*run),
        }
    }
    (areas.into_iter().filter(Area::is_flat).collect(), join(sketch, &ink, |_, _| true).0)
}

/// Each row, cut at its edges.
fn runs(sketch: &Sketch, tolerance: u8) -> Vec<Run> {
    let (mut runs, width) = (Vec::with_capacity(sketch.height * 16), sketch.width);
    for y in 0..sketch.height {
        let (row, mut start) = (sketch.row(y), 0);
        let mut cut = |end: usize| {
            runs.push(Run { y: y as u16, start, end: end as u16 });
            start = end as u16;
        };
        let mut x = 1;
        while x < width {
            if x + 8 <= width && row[x - 1..x + 7] == row[x..x + 8] {
                x += 8;
                continue;
            }
            for x in x..width.min(x + 8) {
                if distance(row[x - 1], row[x]) > tolerance {
                    cut(x);
                }
            }
            x += 8;
        }
        cut(width);
    }
    runs
}

/// Joins runs that touch from one row to the next, if only at a corner, and `belong` together.
fn join(sketch: &Sketch, runs: &[Run], belong: impl Fn(Run, Run) -> bool) -> (Vec<Area>, Vec<u32>) {
    let mut sets = UnionFind::<u32>::new(runs.len());
    let mut first_above = 0;
    for (idx, &run) in runs.iter().enumerate() {
        let is_passed = |above: Run| (above.y + 1, above.end) < (run.y, run.start);
        while is_passed(runs[first_above]) {
            first_above += 1;
        }
        let touching = runs[first_above..idx].iter().take_while(|it| it.y + 1 == run.y && it.start <= run.end);
        for (offset, _) in touching.enumerate().filter(|(_, above)| belong(**above, run)) {
            sets.union((first_above + offset) as u32, idx as u32);
        }
    }
    let (mut areas, mut area_of_root) = (Vec::<Area>::new(), vec![u32::MAX; runs.len()]);
    let mut labels = sets.into_labeling();
    for (run, label) in runs.iter().zip(&mut labels) {
        let bounds = Rect([run.start, run.y, run.end, run.y + 1].map(i32::from));
        let area = &mut area_of_root[*label as usize];
        if *area == u32::MAX {
            *area = areas.len() as u32;
            areas.push(Area { bounds, pixels: 0, colour_sums: [0; 3], longest: (0, [0; 4]) });
        }
        *label = *area;
        let (area, colour) =
            (&mut areas[*area as usize], sketch.row(run.y.into())[usize::from(run.start + run.end) / 2]);
        (area.bounds, area.pixels) = (area.bounds.with(bounds), area.pixels + bounds.width());
        area.longest = area.longest.max((bounds.width(), colour));
        area.colour_sums.iter_mut().zip(colour).for_each(|(sum, it)| *sum += u32::from(it) * bounds.width() as u32);
    }
    (areas, labels)
}
