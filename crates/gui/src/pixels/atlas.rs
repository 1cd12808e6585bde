//! Tells which screenshots show the same screen, with whatever content.

use tracelode_core::trace::Id;

use super::catalogue::shift;
use super::picture::cell_side;
use super::regions::Region;

/// Screenshots that are at least so alike show one screen.
pub const LIKENESS: f64 = 0.85;
const SURFACES_TO_A_SCREEN: i64 = 10;

/// For each screenshot, the one that leads its screen. Those that are given first lead.
pub fn group(screenshots: &[&[Region]], least: f64) -> Vec<usize> {
    let mut leaders: Vec<usize> = Vec::new();
    let lead = |(idx, own): (usize, &&[Region])| {
        let like = nearest(leaders.iter().map(|&leader| screenshots[leader]), own, least);
        like.map(|nth| leaders[nth]).unwrap_or_else(|| {
            leaders.push(idx);
            idx
        })
    };
    screenshots.iter().enumerate().map(lead).collect()
}

/// From the content of the layout that leads it.
pub fn screen_name(leader: Id) -> String {
    format!("screen {:06x}", leader.0 >> 40)
}

/// Which of the known screenshots is most like this one, if any is like it.
pub fn nearest<'a>(known: impl Iterator<Item = &'a [Region]>, own: &[Region], least: f64) -> Option<usize> {
    let alike = known.map(|known| likeness(known, own)).enumerate().filter(|(_, likeness)| *likeness >= least);
    alike.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(nth, _)| nth)
}

/// The share of its regions that one has in the places of the other's, or the other way round if that is less.
fn likeness(one: &[Region], other: &[Region]) -> f64 {
    let whole = one[0].bounds;
    let slack = cell_side((whole.width() as usize, whole.height() as usize)) as i32 / 2;
    let fits = |a: &Region, b: &Region| {
        // A dialog dims the surfaces behind it, whereas a button's colour is only its state.
        let is_surface = a.bounds.area() * SURFACES_TO_A_SCREEN > whole.area() && a.shape.is_flat();
        a.shape.is_flat() == b.shape.is_flat()
            && shift(a.bounds, b.bounds, a.shape.is_flat()) <= slack
            && (!is_surface || a.look.has_colour_of(&b.look))
    };
    let share = |own: &[Region], others: &[Region]| {
        own.iter().filter(|a| others.iter().any(|b| fits(a, b))).count() as f64 / own.len() as f64
    };
    share(one, other).min(share(other, one))
}
