//! The laws. Each file says which it checks, and when they are wrong.

mod buttons;
mod controls;
mod counts;
mod dead_link;
mod deletion;
mod detour;
mod distinct;
mod escaping;
mod inverse;
mod links;
mod messages;
mod numbering;
mod paging;
mod query;
mod read_back;
mod residue;
mod revisit;
mod search;
mod select_all;
mod sort;
mod stale;

use crate::check::Checks;
use crate::trail::Trail;

/// Follows one run.
pub(crate) trait Detector {
    fn step(&mut self, trail: &Trail, checks: &mut Checks);
}

/// One that needs no memory but the trail.
impl<F: Fn(&Trail, &mut Checks) -> Option<()>> Detector for F {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        self(trail, checks);
    }
}

pub(crate) fn all() -> Vec<Box<dyn Detector>> {
    vec![
        Box::<read_back::ReadBack>::default(),
        Box::new(query::check),
        Box::new(counts::check),
        Box::new(links::check),
        Box::new(paging::check),
        Box::<sort::Sort>::default(),
        Box::<search::Search>::default(),
        Box::<detour::Detour>::default(),
        Box::new(deletion::check),
        Box::new(inverse::check),
        Box::<controls::Controls>::default(),
        Box::<select_all::SelectAll>::default(),
        Box::<distinct::Distinct>::default(),
        Box::new(numbering::check),
        Box::new(stale::check),
        Box::<messages::Messages>::default(),
        Box::<buttons::Buttons>::default(),
        Box::<revisit::Revisit>::default(),
        Box::new(residue::check),
        Box::<escaping::Escaping>::default(),
        Box::<dead_link::DeadLink>::default(),
    ]
}
