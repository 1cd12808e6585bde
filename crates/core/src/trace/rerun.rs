//! A replay of a finding's steps, as its file tells of it. The file alone says whether the finding came back.

use serde::{Deserialize, Serialize};

use super::{Assertion, Goal, Layout, Outline, Turn};

/// In the header.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rerun {
    pub app: String,
    pub finding_id: String,
    /// The step that showed the finding.
    pub run_id: String,
    pub seq: i32,
    /// When the command began, in microseconds since 1970.
    pub started: i64,
    pub attempt: i32,
    pub goal: Goal,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
}

/// How a control experiment differs from the replay that showed a finding. Its name is as in `finding_reruns.control`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Control {
    /// A wait takes the place of the last event.
    WithoutLast,
    /// It lacks the event before the last. This is for a last event that fails to do something, as a wait would too.
    WithoutPrevious,
    /// The base build plays the same events, and is set against its own earlier replay of them.
    OtherBuild,
}

/// What a check of one replay saw. Its values can differ from those of the run that had the finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symptom {
    pub expected: String,
    pub got: String,
    /// About the replay's last screen.
    pub assertion: Option<Assertion>,
}

/// The last line: how far the replay got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// Whether the last event in the file is the last of the steps, and has an outcome.
    pub is_at_end: bool,
    /// Why a step that may matter was not played.
    pub obstacle: Option<String>,
    /// What the goal's own oracle saw in the replay, for a goal that takes an oracle to tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symptom: Option<Symptom>,
}

/// Its name is as in `finding_reruns.outcome`.
#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Reproduced {
    #[strum(serialize = "reproduced")]
    Yes,
    #[strum(serialize = "not_reproduced")]
    No,
    /// With what was in the way.
    Unreached(String),
}

impl Reproduced {
    pub fn obstacle(&self) -> Option<&str> {
        if let Reproduced::Unreached(obstacle) = self { Some(obstacle) } else { None }
    }
}

/// Is told a replay's screens, events and crashes in their order, and says whether it met its goal.
pub struct Judge {
    goal: Goal,
    has_crashed: bool,
    turn: Turn,
    /// The first screen since the last event; `turn` has the latest.
    first_after: Option<Outline>,
}

impl Judge {
    pub fn new(goal: Goal) -> Self {
        Judge { goal, has_crashed: false, turn: Turn::default(), first_after: None }
    }

    pub fn screen(&mut self, in_app: bool, activity: Option<&str>, layout: &Layout) {
        if let Goal::Outcome(outcome) = &self.goal {
            self.turn.after = Outline::new(in_app, activity, layout, &outcome.masked);
            self.first_after.get_or_insert_with(|| self.turn.after.clone());
        }
    }

    pub fn event(&mut self) {
        self.turn.begin_next();
        self.first_after = None;
    }

    /// Takes what the screen did by itself since the last event for the outcome of one more event.
    pub fn idle(&mut self) {
        let Some(first) = self.first_after.take() else { return };
        let latest = std::mem::replace(&mut self.turn.after, first);
        self.turn.begin_next();
        (self.first_after, self.turn.after) = (Some(latest.clone()), latest);
    }

    pub fn crash(&mut self, stack_id: &str) {
        self.has_crashed |= matches!(&self.goal, Goal::Crash(wanted) if wanted == stack_id);
    }

    /// A replay that left a step out can show that the fault is there, but not that it is gone.
    pub fn verdict(&self, ending: &Ending) -> Reproduced {
        let is_met = match (&self.goal, &self.first_after) {
            (Goal::Crash(_), _) => Some(self.has_crashed),
            (Goal::Law { .. } | Goal::Twin(_), _) => Some(ending.symptom.is_some()),
            (Goal::Outcome(outcome), Some(first)) if ending.is_at_end => {
                let after = if outcome.is_passing { first } else { &self.turn.after };
                outcome.is_shown(&Turn { after: after.clone(), ..self.turn.clone() })
            }
            (Goal::Outcome(_), _) => Some(false),
        };
        match (is_met, &ending.obstacle) {
            (Some(true), _) => Reproduced::Yes,
            (_, Some(obstacle)) => Reproduced::Unreached(obstacle.clone()),
            _ if !ending.is_at_end => Reproduced::Unreached("the last step was not played".into()),
            (Some(false), None) => Reproduced::No,
            (None, None) => Reproduced::Unreached("the app had other content than in the recording".into()),
        }
    }
}
