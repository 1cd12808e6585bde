//! What each gesture on each control is expected to do. One that was never tried is judged by its likes.

use rustc_hash::FxHashMap;
use tracelode_core::trace::Direction;

use super::catalogue::Control;
use super::regions::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gesture {
    Tap,
    Swipe(Direction),
    Back,
    /// Text, after a tap on the control.
    Type,
}

/// A gesture on a control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Action {
    pub control: Control,
    pub shape: Shape,
    pub gesture: Gesture,
}

/// What responses are counted for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Shape(Shape),
    Look(u32),
    Place(u32),
    Control(Control),
}

#[derive(Clone, Copy, Default)]
struct ResponseCount {
    tries: f32,
    responses: f32,
    /// How new the screens were that it led to, summed.
    novelty: f32,
}

#[derive(Default)]
pub(super) struct Beliefs(FxHashMap<(Subject, Gesture), ResponseCount>);

impl Action {
    /// From the widest to the narrowest, each with the tries that it takes to count as much as those before it.
    fn subjects(self) -> [(Subject, f32); 4] {
        [
            (Subject::Shape(self.shape), 12.0),
            (Subject::Look(self.control.look), 1.5),
            (Subject::Place(self.control.place), 1.5),
            (Subject::Control(self.control), 0.5),
        ]
    }

    fn prior(self) -> f32 {
        match (self.gesture, self.shape) {
            (Gesture::Tap, Shape::Button) => 0.7,
            (Gesture::Tap, Shape::Mark | Shape::Caption) => 0.5,
            (Gesture::Tap, Shape::Panel | Shape::Backdrop) => 0.15,
            (Gesture::Swipe(Direction::Down), _) => 0.2,
            (Gesture::Swipe(_), _) => 0.08,
            (Gesture::Back, _) => 0.1,
            (Gesture::Type, _) => 0.4,
        }
    }
}

impl Beliefs {
    pub fn note(&mut self, action: Action, has_responded: bool, novelty: f32) {
        let is_first = self.tries(action) == 0.0;
        for (subject, _) in action.subjects() {
            // Walking to and fro over one control says nothing more of the others.
            if is_first || matches!(subject, Subject::Control(_)) {
                let count = self.0.entry((subject, action.gesture)).or_default();
                count.tries += 1.0;
                count.responses += f32::from(has_responded);
                count.novelty += novelty;
            }
        }
    }

    fn count(&self, subject: Subject, gesture: Gesture) -> ResponseCount {
        self.0.get(&(subject, gesture)).copied().unwrap_or_default()
    }

    pub fn tries(&self, action: Action) -> f32 {
        self.count(Subject::Control(action.control), action.gesture).tries
    }

    /// Whether it, or one of its look or in its place, was tried.
    pub fn is_informed(&self, action: Action) -> bool {
        action.subjects()[1..].iter().any(|(subject, _)| self.0.contains_key(&(*subject, action.gesture)))
    }

    /// The chance that the screen changes, and how new the screen after it is expected to be.
    pub fn expect(&self, action: Action) -> (f32, f32) {
        let start = (action.prior(), action.prior() / 2.0);
        action.subjects().into_iter().fold(start, |(responds, novelty), (subject, weight)| {
            let count = self.count(subject, action.gesture);
            let blend = |sum: f32, wider: f32| (sum + weight * wider) / (count.tries + weight);
            (blend(count.responses, responds), blend(count.novelty, novelty))
        })
    }
}
