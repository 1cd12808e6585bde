//! The regions of a screenshot: flat panels, and the marks on them, which are lines of text, icons and photos.

use std::cmp::Reverse;

use tracelode_core::trace::Point;

use super::areas::{Area, split};
use super::look::Look;
use super::picture::Picture;
use super::rect::Rect;
use super::sketch::{Sketch, distance};

/// The largest are kept. A screen with more is a photo or a game, whose small parts mean nothing.
const MAX_PANELS: usize = 150;
const MAX_BLOTS: usize = 2000;
const MAX_MARKS: usize = 250;
/// In pixels of a sketch: a taller blot is no letter, and a longer thin one is a rule.
const MAX_LETTER: i32 = 24;
/// A panel that takes less of the screen than one in this many, and has few marks, is a button with its caption.
const BUTTONS_TO_A_SCREEN: i64 = 10;
const MAX_CAPTIONS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr, strum::FromRepr)]
#[strum(const_into_str)]
pub enum Shape {
    /// The whole screen.
    Backdrop,
    Panel,
    Button,
    Mark,
    /// A mark on a button, where a tap is a tap on the button.
    Caption,
}

impl Shape {
    pub fn is_flat(self) -> bool {
        self <= Shape::Button
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The smallest panel around it. The backdrop is its own.
    pub parent: usize,
    pub shape: Shape,
    /// In pixels of the screenshot.
    pub bounds: Rect,
    pub look: Look,
}

/// The backdrop, the panels from the largest down, and then the marks.
pub fn regions(picture: &Picture) -> Vec<Region> {
    let sketch = Sketch::of(picture);
    let whole = Rect([0, 0, sketch.width as i32, sketch.height as i32]);
    let (mut panels, mut blots) = split(&sketch);
    panels.sort_by_key(|panel| (Reverse(panel.bounds.area()), panel.bounds));
    panels.truncate(MAX_PANELS);

    let ground = panels.first().filter(|panel| panel.bounds == whole).map(Area::colour);
    let look = Look::flat(ground.unwrap_or_default());
    let mut regions = vec![Region { parent: 0, shape: Shape::Backdrop, bounds: whole, look }];
    let around =
        |panels: &[Region], bounds: Rect| panels.iter().rposition(|it| it.bounds.encloses(bounds)).unwrap_or(0);
    for panel in &panels[usize::from(ground.is_some())..] {
        let (parent, bounds) = (around(&regions, panel.bounds), panel.bounds);
        regions.push(Region { parent, shape: Shape::Panel, bounds, look: Look::flat(panel.colour()) });
    }

    blots.retain(|blot| blot.pixels >= 3 && !is_border(blot, &panels, &sketch));
    keep_largest(&mut blots, MAX_BLOTS, |blot| blot.bounds);
    let mut marks = lines(blots.iter().map(|blot| (around(&regions, blot.bounds), blot.bounds)).collect());
    keep_largest(&mut marks, MAX_MARKS, |(_, bounds)| *bounds);
    marks.sort_by_key(|(_, Rect([left, top, ..]))| (*top, *left));
    let mark = |(parent, bounds)| Region { parent, shape: Shape::Mark, bounds, look: Look::of_mark(&sketch, bounds) };
    regions.extend(marks.into_iter().map(mark));

    find_buttons(&mut regions);
    regions.iter_mut().for_each(|region| region.bounds.0 = region.bounds.0.map(|it| it * sketch.scale as i32));
    regions[0].bounds = Rect([0, 0, picture.size().0 as i32, picture.size().1 as i32]);
    regions
}

/// The region that a tap here is meant for.
pub fn target_at(regions: &[Region], point: Point) -> usize {
    let under = regions.iter().enumerate().filter(|(_, it)| it.shape != Shape::Caption && it.bounds.has(point));
    under.min_by_key(|(idx, region)| (region.bounds.area(), Reverse(*idx))).map_or(0, |(idx, _)| idx)
}

fn keep_largest<T>(things: &mut Vec<T>, most: usize, bounds: impl Fn(&T) -> Rect) {
    if things.len() > most {
        things.sort_by_key(|it| (Reverse(bounds(it).area()), bounds(it)));
        things.truncate(most);
    }
}

/// Whether a blot only parts two surfaces: a rule, an outline, or the blend along an edge.
fn is_border(blot: &Area, panels: &[Area], sketch: &Sketch) -> bool {
    let (width, height) = (blot.bounds.width(), blot.bounds.height());
    let is_rule = width.min(height) <= 2 && width.max(height) > MAX_LETTER;
    let is_hollow = || {
        let is_sparse = 3 * i64::from(blot.pixels) < blot.bounds.area() || blot.pixels <= 4 * (width + height);
        let is_framed = |panel: &Area| {
            let (across, down) = blot.bounds.overlap(panel.bounds);
            across > 0 && down > 0 && 4 * i64::from(across * down) >= 3 * panel.bounds.area()
        };
        is_sparse && (width.min(height) > 2 * MAX_LETTER || panels.iter().any(is_framed))
    };
    let is_between = || {
        let Rect([left, top, right, bottom]) = blot.bounds;
        let corners = [(left - 1, top - 1), (right, bottom), (right, top - 1), (left - 1, bottom)];
        let colours = corners.map(|(x, y)| sketch.at(x, y));
        let is_thin = width.min(height) <= 2 || blot.pixels <= width + height + 2;
        is_thin && colours.iter().any(|colour| distance(*colour, colours[0]) > 24)
    };
    is_rule || is_hollow() || is_between()
}

/// Joins the blots of a panel that stand in a line, as letters and words do.
fn lines(mut blots: Vec<(usize, Rect)>) -> Vec<(usize, Rect)> {
    blots.sort_unstable();
    let (mut lines, mut first_open) = (Vec::<(usize, Rect)>::new(), 0);
    for (parent, blot) in blots {
        if lines.last().is_some_and(|(last, _)| *last != parent) {
            first_open = lines.len();
        }
        let continues = |line: Rect| {
            let (across, down) = line.overlap(blot);
            let (shorter, taller) = (line.height().min(blot.height()), line.height().max(blot.height()));
            let is_text = taller <= MAX_LETTER && 2 * down >= shorter && -across <= taller.max(3) * 5 / 4;
            let is_accent = shorter <= 3 && across > 0 && down >= -1;
            is_text || is_accent || line.encloses(blot)
        };
        match lines[first_open..].iter_mut().rev().find(|(_, line)| continues(*line)) {
            Some((_, line)) => *line = line.with(blot),
            None => lines.push((parent, blot)),
        }
    }
    lines
}

fn find_buttons(regions: &mut [Region]) {
    let mut loads = vec![0; regions.len()];
    for region in &regions[1..] {
        loads[region.parent] += if region.shape == Shape::Mark { 1 } else { MAX_CAPTIONS + 1 };
    }
    for idx in 1..regions.len() {
        let Region { parent, shape, bounds, .. } = regions[idx];
        // A bar across the screen has its icons and its title for different ends.
        let most = if 5 * bounds.width() > 4 * regions[0].bounds.width() { 1 } else { MAX_CAPTIONS };
        let is_small = bounds.area() * BUTTONS_TO_A_SCREEN <= regions[0].bounds.area();
        regions[idx].shape = match shape {
            Shape::Panel if is_small && loads[idx] <= most => Shape::Button,
            Shape::Mark if regions[parent].shape == Shape::Button => Shape::Caption,
            _ => shape,
        };
    }
}
