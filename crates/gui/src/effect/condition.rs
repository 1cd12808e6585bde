//! What may set one step apart from others of its event.

use super::habits::Habits;
use super::names::Name;
use super::timeline::{Kind, Timeline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Side {
    Before,
    After,
    /// On the screen after the step, as it was last seen.
    Remembered,
}

/// An event, with its target's label if that tells one control from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Act {
    pub place: Name,
    pub event: Name,
    pub label: Name,
}

impl Act {
    pub fn of(timeline: &Timeline, habits: &Habits, at: usize) -> Act {
        let (step, place) = (&timeline.steps[at], timeline.before(at).map_or(Name::EMPTY, |view| view.place));
        let label = if habits.has_modes(place, step.event) { step.label } else { Name::EMPTY };
        // A restart is the same from everywhere.
        Act { place: if step.kind == Kind::Launch { Name::EMPTY } else { place }, event: step.event, label }
    }
}

/// In the order of preference among those that fit alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Condition {
    Label(Name),
    /// The control is checked or selected already.
    TargetOn,
    /// The screen was opened by this event.
    OpenedBy(Side, Act),
    /// A screen beneath it is in this mode: a widget and its text.
    Beneath(Side, Name, Name),
    /// Going back would lead here.
    Above(Name),
    Has(Side, Name),
    /// The step brought up this text beside what was there, as it would an error message.
    Brings(Name),
    /// A message that the event at times brings up is showing, known by a hash of its first or last word.
    Tells(Name, u32),
    Blank(Side, Name),
    /// This widget or list, or with no name any, differs from how the screen came up.
    Edited(Name),
    /// The last step that changed anything typed a text.
    JustTyped,
    Route(Side, Name),
    /// The field holds a text that a row already has.
    Repeats(Name),
    /// The text of the control is on the screen elsewhere, or was on the next one.
    LabelShown,
    Numeric(Name),
    On(Side, Name),
    Disabled(Name),
    Says(Side, Name, Name),
    /// A switch on another screen, and whether it was on when last seen.
    Setting(Name, bool),
    /// A list on another screen had no rows, or no checked ones, when last seen.
    SeenEmpty(Name, bool),
    Zero(Side, Name),
    One(Side, Name),
    Highest(Name),
    Size(Side, Name, Size),
    Checked(Side, Name, Size),
    Unchecked(Side, Name, Size),
    Selected(Side, Name, Name),
    HasSubject,
    SubjectOn,
    SubjectHas(Name),
    SubjectSays(Name, Name),
    SubjectFirst,
    SubjectLast,
    /// The step returns to a screen that is as it was left, with a text that the user typed.
    KeptDraft,
    /// The screen that the step leads to had not been seen in the run.
    FirstVisit,
    /// It happened since that screen was last seen.
    Between(Act),
    Earlier(Act),
    Sent(Act),
    SinceLaunch(Act),
    /// It happened since the same event was last sent.
    SinceLastTime(Act),
    OnThisVisit(Act),
    Recently(Act),
    JustAfter(Act),
    /// It was done to the same row.
    ToSubject(Act),
    FirstOnVisit,
    /// The same event had been sent at least this often in the run.
    Repeated(u8),
    RowsFrom(Name, u8),
    LongText(Name),
    SpacedText(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Size {
    None,
    One,
    Most,
}

impl Condition {
    /// Whether it is about a screen, and not about history.
    pub fn is_visible(self) -> bool {
        self <= Condition::FirstVisit
    }

    /// The widget that it describes.
    pub fn widget(self) -> Option<Name> {
        use Condition::{Blank, Brings, Has, On, One, Says, Zero};
        match self {
            Has(_, it) | On(_, it) | Says(_, it, _) | Zero(_, it) | One(_, it) | Brings(it) | Blank(_, it) => Some(it),
            _ => None,
        }
    }

    /// Whether apps so often mean to behave differently under it that this needs no statistics.
    pub fn is_boundary(self) -> bool {
        use Condition as C;
        match self {
            C::Label(_) | C::TargetOn | C::LabelShown | C::Brings(_) | C::Tells(..) | C::Blank(..) | C::Repeats(_) => {
                true
            }
            C::Disabled(_) | C::Highest(_) | C::Zero(..) | C::Size(..) | C::Route(..) | C::Selected(..) => true,
            C::KeptDraft => true,
            C::Has(side, _) | C::On(side, _) => side == Side::Before,
            _ => false,
        }
    }
}
