//! The improved agent. It acts on regions instead of squares, swipes and types, and walks back to what it left untried.

use tracelode_core::trace::{Digest, Direction, Input, Point};

use super::beliefs::{Action, Beliefs, Gesture};
use super::catalogue::{Catalogue, Control};
use super::grid::Grid;
use super::map::{Map, View};
use super::regions::{Region, Shape, target_at};
use super::{Belief, Features, Transition};
use crate::explore::Rng;

/// Past this, the agent starts afresh, so that its memory stays bounded.
const MAX_VIEWS: usize = 20_000;
/// A panel is swiped if it takes one in this many of the screen.
const SWIPED_TO_A_SCREEN: i64 = 6;
/// How new a screen is that has a region in a new place, a new look, or only known ones in a new mix.
const NOVELTY: [f32; 3] = [1.0, 0.7, 0.25];
/// What is left of an action's worth once it was tried on this very screen.
const REPEAT_WORTH: f32 = 0.05;
/// The chance of a random action.
const EPSILON: f64 = 0.02;
/// Times the chance that typing responds. A field may not show that it has the focus, so a new one always gets a word.
const TYPING_WEIGHT: f32 = 2.5;
const CHANCE_OF_ENTER: f64 = 0.8;
/// A cell is animated if it moved by itself twice within about fifteen steps. Once may be a slow change of screen.
const MOTION_DECAY: f32 = 0.9;
const ANIMATED: f32 = 1.2;

#[derive(Default)]
pub struct RegionAgent {
    catalogue: Catalogue,
    beliefs: Beliefs,
    map: Map,
    /// For each cell of the grid, a fading count of its moves with no input.
    motion: (Grid, Vec<f32>),
    follow_up: Option<FollowUp>,
    /// Its last choice, and what that was meant for.
    aim: Option<(Input, Action)>,
}

/// What the last input invites.
#[derive(Clone, Copy)]
enum FollowUp {
    Type(Action),
    Enter,
}

impl RegionAgent {
    pub fn start_run(&mut self) {
        (self.follow_up, self.aim) = (None, None);
    }

    pub fn learn(&mut self, transition: &Transition) {
        if self.map.views.len() >= MAX_VIEWS {
            *self = RegionAgent::default();
        }
        let Transition { before, later: after, .. } = transition;
        let controls_before = self.catalogue.recognise(&before.regions);
        let (places, looks) = self.catalogue.counts();
        let controls_after = self.catalogue.recognise(&after.regions);
        self.note_motion(transition, &controls_after);
        let (from, _) = self.view(before, &controls_before);
        let (to, is_new) = self.view(after, &controls_after);
        let still = self.still(after, &controls_after);
        let kinds = [still.iter().any(|it| it.place >= places), still.iter().any(|it| it.look >= looks), true];
        let novelty = kinds.iter().position(|is_so| is_new && *is_so).map_or(0.0, |kind| NOVELTY[kind]);

        let on =
            |idx: usize, gesture| Action { control: controls_before[idx], shape: before.regions[idx].shape, gesture };
        let action = match (&transition.input, self.follow_up.take()) {
            (Input::Tap(point), _) => on(target_at(&before.regions, *point), Gesture::Tap),
            (Input::Swipe(point, way), _) => on(swiped_at(&before.regions, *point), Gesture::Swipe(*way)),
            (Input::Key(key, _), _) if key == "BACK" => on(0, Gesture::Back),
            (Input::Type(_), Some(FollowUp::Type(action))) => action,
            _ => return,
        };
        // A region that others cover cannot be hit, and must not stay untried for ever.
        if let Some((_, missed)) =
            self.aim.take().filter(|(input, meant)| *input == transition.input && *meant != action)
        {
            self.beliefs.note(missed, false, 0.0);
            self.map.note(from, missed, from);
        }
        self.beliefs.note(action, from != to, novelty);
        self.map.note(from, action, to);
        self.follow_up = match (&transition.input, action.gesture) {
            (_, Gesture::Type) if from != to => Some(FollowUp::Enter),
            (Input::Tap(point), _) if may_have_focused(&before.regions, &after.regions, *point) => {
                Some(FollowUp::Type(Action { gesture: Gesture::Type, ..action }))
            }
            _ => None,
        };
    }

    /// A `Type` comes without its text.
    pub fn choose(&mut self, screen: &Features, rng: &mut Rng) -> Input {
        match self.follow_up {
            Some(FollowUp::Type(action)) if rng.chance((TYPING_WEIGHT * self.beliefs.expect(action).0).into()) => {
                return Input::Type(String::new());
            }
            Some(FollowUp::Enter) if rng.chance(CHANCE_OF_ENTER) => return Input::Key("ENTER".into(), None),
            _ => {}
        }
        let controls = self.catalogue.recognise(&screen.regions);
        let (view, _) = self.view(screen, &controls);
        let beliefs = &self.beliefs;
        if rng.chance(EPSILON) {
            // What the regions miss, or what moves, may respond too.
            return Input::Tap(screen.grid.centre(rng.below(screen.grid.cells())));
        }
        let way_on = self.map.way_on(view, |view| worths(beliefs, view).map(|(_, worth)| worth).fold(0.0, f32::max));
        let action = way_on.or_else(|| {
            // Cubed, so that the best few are drawn, and not the many dull ones.
            rng.weighted(worths(beliefs, &self.map.views[view]).map(|(it, worth)| (it, f64::from(worth).powi(3))))
        });
        let region = action.and_then(|action| controls.iter().position(|it| *it == action.control)).unwrap_or(0);
        let is_repeat = action.is_some_and(|action| beliefs.tries(action) > 0.0);
        let input = match action.map_or(Gesture::Tap, |action| action.gesture) {
            Gesture::Back => Input::Key("BACK".into(), None),
            Gesture::Swipe(way) => Input::Swipe(point_on(screen, region, swiped_at, false, rng), way),
            _ => Input::Tap(point_on(screen, region, target_at, is_repeat && way_on.is_none(), rng)),
        };
        self.aim = action.map(|action| (input.clone(), action));
        input
    }

    /// For the regions that it knows something of.
    pub fn beliefs(&mut self, screen: &Features) -> Vec<Belief> {
        let controls = self.catalogue.recognise(&screen.regions);
        let targets = screen.regions.iter().zip(controls).filter(|(region, _)| region.shape != Shape::Caption);
        let belief = |(region, control): (&Region, Control)| {
            let action = Action { control, shape: region.shape, gesture: Gesture::Tap };
            let responds = self.beliefs.expect(action).0;
            self.beliefs.is_informed(action).then_some(Belief {
                shape: region.shape,
                bounds: region.bounds.0,
                responds,
            })
        };
        targets.filter_map(belief).collect()
    }

    fn note_motion(&mut self, Transition { after, later, .. }: &Transition, later_controls: &[Control]) {
        if self.motion.0 != later.grid {
            self.motion = (later.grid, vec![0.0; later.grid.cells()]);
        }
        let mut has_moved = vec![false; later.grid.cells()];
        if after.grid == later.grid && after.regions != later.regions {
            let controls = self.catalogue.recognise(&after.regions);
            for (screen, own, others) in [(after, &controls[..], later_controls), (later, later_controls, &controls)] {
                let moved = screen.regions.iter().zip(own).filter(|(_, control)| !others.contains(control));
                moved.flat_map(|(it, _)| later.grid.cells_under(it.bounds.0)).for_each(|cell| has_moved[cell] = true);
            }
        }
        let is_transition = 10 * has_moved.iter().filter(|it| **it).count() > 7 * has_moved.len();
        for (count, has_moved) in self.motion.1.iter_mut().zip(has_moved) {
            *count = *count * MOTION_DECAY + f32::from(has_moved && !is_transition);
        }
    }

    /// The controls that are not mostly in animated cells.
    fn still(&self, screen: &Features, controls: &[Control]) -> Vec<Control> {
        let has_motion = self.motion.0 == screen.grid && self.motion.1.iter().any(|count| *count > ANIMATED);
        let is_animated = |region: &Region| {
            let cells = screen.grid.cells_under(region.bounds.0);
            cells.map(|cell| if self.motion.1[cell] > ANIMATED { 1 } else { -1 }).sum::<i32>() >= 0
        };
        let all = screen.regions.iter().zip(controls);
        all.filter(|(region, _)| !(has_motion && is_animated(region))).map(|(_, control)| *control).collect()
    }

    fn view(&mut self, screen: &Features, controls: &[Control]) -> (usize, bool) {
        let mut still = self.still(screen, controls);
        still.sort_unstable();
        let mut digest = Digest::default();
        for control in &still {
            digest.number(u64::from(control.place) << 32 | u64::from(control.look));
        }
        self.map.enter(digest.finish(), || {
            let shown = screen.regions.iter().zip(controls).filter(|(_, it)| still.binary_search(it).is_ok());
            let actions = shown.flat_map(|(region, &control)| {
                gestures(&screen.regions, region).map(move |gesture| Action { control, shape: region.shape, gesture })
            });
            actions.collect()
        })
    }
}

fn gestures(regions: &[Region], region: &Region) -> impl Iterator<Item = Gesture> + use<> {
    let swipes = is_swiped(regions, region).then(|| Direction::ALL.map(Gesture::Swipe)).into_iter().flatten();
    let back = (region.shape == Shape::Backdrop).then_some(Gesture::Back);
    (region.shape != Shape::Caption).then_some(Gesture::Tap).into_iter().chain(swipes).chain(back)
}

fn is_swiped(regions: &[Region], region: &Region) -> bool {
    region.bounds.area() * SWIPED_TO_A_SCREEN >= regions[0].bounds.area()
}

fn swiped_at(regions: &[Region], point: Point) -> usize {
    let under = regions.iter().enumerate().filter(|(_, it)| is_swiped(regions, it) && it.bounds.has(point));
    under.min_by_key(|(_, region)| region.bounds.area()).map_or(0, |(idx, _)| idx)
}

/// What each action of a view is expected to bring.
fn worths<'a>(beliefs: &'a Beliefs, view: &'a View) -> impl Iterator<Item = (Action, f32)> + 'a {
    view.actions.iter().zip(&view.tries).map(|(&action, &tries_here)| {
        let typing = Action { gesture: Gesture::Type, ..action };
        let is_field = action.gesture == Gesture::Tap && beliefs.tries(typing) > 0.0;
        let promise = |(responds, novelty): (f32, f32)| 0.002 + 0.15 * responds + novelty;
        let promise = promise(beliefs.expect(action)).max(if is_field { promise(beliefs.expect(typing)) } else { 0.0 });
        let here = if tries_here == 0 { 1.0 } else { REPEAT_WORTH / tries_here as f32 };
        (action, promise * here / (1.0 + beliefs.tries(action)).sqrt())
    })
}

/// Whether the tap was on something long and low that is still there, as a field is.
fn may_have_focused(before: &[Region], after: &[Region], point: Point) -> bool {
    let (tapped, now) = (&before[target_at(before, point)], &after[target_at(after, point)]);
    let is_long = tapped.shape != Shape::Backdrop && tapped.bounds.width() >= 3 * tapped.bounds.height();
    let is_ground_kept = before[tapped.parent].look.has_colour_of(&after[now.parent].look);
    is_long && is_ground_kept && before.len().abs_diff(after.len()) <= 2 + before.len() / 8
}

/// A point that `aim` takes for this region: its middle, unless that is covered or another is wanted.
fn point_on(
    screen: &Features,
    region: usize,
    aim: fn(&[Region], Point) -> usize,
    is_anywhere: bool,
    rng: &mut Rng,
) -> Point {
    let bounds = screen.regions[region].bounds;
    let mut along = |start: i32, length: i32| start + length / 10 + rng.below((length * 4 / 5).max(1) as usize) as i32;
    let anywhere = (0..40).map(|_| (along(bounds.0[0], bounds.width()), along(bounds.0[1], bounds.height())));
    let mut points = (!is_anywhere).then(|| bounds.centre()).into_iter().chain(anywhere);
    points.find(|point| aim(&screen.regions, *point) == region).unwrap_or(bounds.centre())
}
