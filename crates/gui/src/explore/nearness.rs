//! People work in one part of a page at a time, such as a row, a pager or a toolbar, and its controls bear on each other.

use tracelode_core::trace::Input;

use super::form::Place;
use super::screen::ScreenControls;

const MAX_NEARNESS: f64 = 5.0;
/// Of the widgets around one that is gone, so many are looked for.
const LEVELS: usize = 5;

/// Where on the screen the last input went.
#[derive(Clone, Copy, Default)]
pub(super) struct Nearness {
    anchor: Option<usize>,
}

impl Nearness {
    pub fn after(input: &Input, before: &ScreenControls, after: &ScreenControls) -> Self {
        let target = input.target().filter(|_| before.spot.route == after.spot.route);
        let mut around = target.into_iter().flat_map(|idx| before.screen().upwards(idx).take(LEVELS));
        Nearness { anchor: around.find_map(|idx| Place::of(before, idx).find(after)) }
    }

    /// At least 1. It grows as the part of the screen shrinks that holds both inputs.
    pub fn of(self, controls: &ScreenControls, input: &Input) -> f64 {
        let Some((anchor, target)) = self.anchor.zip(input.target()).filter(|(anchor, target)| anchor != target) else {
            return 1.0;
        };
        let all = controls.layout().widgets().len();
        let mut parts = controls.screen().upwards(anchor).map(|idx| controls.subtree(idx));
        let shared = parts.find(|part| part.contains(&target)).map_or(all, |part| part.len());
        (all as f64 / shared as f64).sqrt().min(MAX_NEARNESS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_a_group_is_near_even_if_the_control_has_gone() {
        let page = |chip: &str| {
            let rest = " Text\n".repeat(5);
            ScreenControls::sketch(&format!("Frame\n Group #tags\n{chip}  Edit +edit\n Button +click\n{rest}"))
        };
        let (before, after) = (page("  Button #remove +click\n"), page(""));
        let nearness = Nearness::after(&Input::Touch(2), &before, &after);
        assert_eq!([2, 3].map(|idx| nearness.of(&after, &Input::Touch(idx))), [4.5f64.sqrt(), 1.0]);
    }
}
