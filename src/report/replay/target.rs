//! Where on the screen a step was aimed, and what names that place.

use tracelode_core::secrets::has_token;
use tracelode_core::trace::{Flags, Widget};

use super::recorded::{Recorded, RecordedStep};

pub(super) type Point = (i32, i32);

pub(super) struct Target {
    pub point: Option<Point>,
    pub bounds: Option<[i32; 4]>,
    pub class: Option<String>,
    /// These two together fit no other widget of the saved screen.
    pub id: Option<String>,
    pub caption: Option<String>,
}

impl Target {
    pub fn of(step: &RecordedStep, recorded: &Recorded) -> Self {
        let widget = recorded.widget(step);
        let bounds = widget.map(|widget| widget.bounds);
        // The lake has zeros for a widget that was saved without bounds, and for its centre.
        let is_unplaced = bounds == Some([0; 4]);
        let bounds = bounds.filter(|_| !is_unplaced);
        let point = step.x.zip(step.y).filter(|&point| !is_unplaced || point != (0, 0)).or(bounds.map(centre));
        // A field's text is what was typed into it, not its name.
        let is_field =
            widget.map_or(step.text.is_some(), |widget| widget.flags.has(Flags::EDITABLE)) || step.aims_at_password;
        let id = step.target_resource_id.as_deref().filter(|id| !id.is_empty());
        let caption =
            step.target_text.as_deref().filter(|text| !is_field && !text.trim().is_empty() && !has_token(text));

        // A widget that the saved tree lacks may be there under another number, and is then no rival of itself.
        let is_unique = |&(id, caption): &(Option<&str>, Option<&str>)| {
            let others = recorded.screen(step).iter().enumerate().filter(|(idx, _)| Some(*idx) != step.target);
            others.filter(|(_, other)| other.flags.has(Flags::VISIBLE) && fits(other, id, caption)).count()
                <= usize::from(widget.is_none())
        };
        let alone = if widget.is_some() { (id, None) } else { (id, caption) };
        let mut selectors = [alone, (id, caption)].into_iter().filter(|selector| *selector != (None, None));
        let (id, caption) = selectors.find(is_unique).unwrap_or_default();
        let (id, caption) = (id.map(str::to_owned), caption.map(str::to_owned));
        Target { point, bounds, class: step.target_class.clone(), id, caption }
    }
}

/// Maestro ignores case, and looks for a text in descriptions too.
fn fits(widget: &Widget, id: Option<&str>, caption: Option<&str>) -> bool {
    let is = |own: &Option<String>, wanted: &str| {
        own.as_ref().is_some_and(|own| own.to_lowercase() == wanted.to_lowercase())
    };
    id.is_none_or(|id| is(&widget.resource_id, id))
        && caption.is_none_or(|caption| is(&widget.text, caption) || is(&widget.description, caption))
}

pub(super) fn centre([x1, y1, x2, y2]: [i32; 4]) -> Point {
    (x1.midpoint(x2), y1.midpoint(y2))
}
