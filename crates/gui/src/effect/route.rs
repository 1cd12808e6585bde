//! How each run moved through its screens.

use super::habits::Habits;
use super::names::Name;
use super::noise::Noise;
use super::timeline::{Kind, Timeline};
use super::view::View;

/// Screens further down the stack are forgotten.
const MAX_DEPTH: usize = 32;

/// Where a step stands in its run.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The step that opened the screen on which it begins.
    pub opener: Option<u32>,
    /// The step that opened the screen on which it ends.
    pub beneath: Option<u32>,
    /// Where a browser's history would lead back to.
    pub above: Name,
    /// If it stays on its screen, itself; if it returns to one beneath, the step that left that.
    pub resumes: Option<u32>,
    /// The last step since the app started, this one included, that scrolled a list.
    pub scrolled: Option<u32>,
}

pub(super) fn follow(timeline: &Timeline, habits: &Habits, noise: &Noise) -> Vec<Position> {
    let (mut stack, mut history): (Vec<usize>, Vec<Name>) = Default::default();
    let mut scrolled = None;
    let position = |at: usize| {
        let step = &timeline.steps[at];
        let is_restart = step.kind == Kind::Launch;
        if !step.continues || is_restart {
            stack.clear();
            scrolled = None;
        }
        if !step.continues {
            history.clear();
        }
        let (opener, above) = (stack.last().map(|&at| at as u32), history.last().copied().unwrap_or_default());
        let settled = timeline.later(at).map(|view| &timeline.views[view as usize]).or(timeline.after(at));
        let Some((from, to)) = timeline.before(at).zip(settled) else {
            return Position { opener, beneath: None, above, resumes: None, scrolled };
        };
        if step.kind == Kind::Scroll && from.content != to.content {
            scrolled = Some(at as u32);
        }
        match step.kind {
            Kind::Back => drop(history.pop()),
            _ => history.extend((from.route != to.route).then_some(from.route)),
        }
        let is_like = |view: &View| {
            view.place == to.place && (noise.is_loading(view) || noise.is_loading(to))
                || habits.are_versions(view, to) && habits.are_versions(to, view)
        };
        let depth = stack.iter().rposition(|&opener| timeline.before(opener).is_some_and(is_like));
        let resumes = match depth {
            _ if is_restart => None,
            _ if is_like(from) => Some(at),
            Some(depth) => stack.drain(depth..).next(),
            None => {
                stack.drain(..stack.len().saturating_sub(MAX_DEPTH));
                stack.push(at);
                None
            }
        };
        Position {
            opener,
            beneath: stack.last().map(|&at| at as u32),
            above,
            resumes: resumes.map(|at| at as u32),
            scrolled,
        }
    };
    (0..timeline.steps.len()).map(position).collect()
}
