//! Follows a record that was just saved through its life: finds it, edits it and deletes it.

use tracelode_core::trace::{Flags, Input};
use tracelode_core::words::Meaning;

use super::field::{Wanted, wanted};
use super::offers::Offer;
use super::rng::Rng;
use super::screen::ScreenControls;

const SEARCH_CHANCE: f64 = 0.35;
/// Steps towards one aim, after which the task is dropped.
const PATIENCE: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Find,
    Edit,
    Delete,
    Confirm,
}

pub(super) struct Task {
    /// A word that was typed into the record.
    word: String,
    pub stage: Stage,
    steps: u32,
}

impl Task {
    pub fn new(word: String, stage: Stage) -> Self {
        Task { word, stage, steps: 0 }
    }

    /// `None` if it is over. A field gets its text only for a search.
    pub fn next(&mut self, controls: &ScreenControls, offers: &[Offer], rng: &mut Rng) -> Option<Input> {
        let screen = controls.screen();
        let inputs =
            || offers.iter().flat_map(|offer| &offer.inputs).filter_map(|(_, input)| Some((input, input.target()?)));
        let has_word = |idx: usize| screen.widget(idx).text.as_ref().is_some_and(|text| text.contains(&self.word));
        let is_search = |idx: usize| wanted(controls, idx) == Wanted::Search;
        let mut fields = inputs().filter(|(input, _)| matches!(input, Input::SetText(..))).map(|(_, idx)| idx);
        if self.stage == Stage::Find {
            self.stage = Stage::Edit;
            if let Some(field) = fields.clone().find(|&idx| is_search(idx)).filter(|_| rng.chance(SEARCH_CHANCE)) {
                return Some(Input::SetText(field, self.word.clone()));
            }
        }
        self.steps += 1;
        if self.steps > PATIENCE {
            return None;
        } else if self.stage == Stage::Edit
            && let Some(field) = fields.find(|&idx| has_word(idx) && !is_search(idx))
        {
            self.steps = PATIENCE;
            return Some(Input::SetText(field, String::new()));
        }
        let shown = Vec::from_iter(
            (0..screen.layout.widgets().len())
                .filter(|&idx| has_word(idx) && !(screen.is_field(idx) && is_search(idx))),
        );
        let is_own_row = |row: usize| shown.iter().any(|idx| controls.subtree(row).contains(idx));
        let weight = |input: &Input, idx: usize| {
            let (says, row) = (controls.says(idx), screen.row_around(idx));
            let (is_in_own, is_near) = (row.is_some_and(is_own_row), !shown.is_empty() && row.is_none_or(is_own_row));
            match self.stage {
                _ if !matches!(
                    input,
                    Input::Touch(_) | Input::DoubleTouch(_) | Input::LongTouch(_) | Input::RightClick(_)
                ) =>
                {
                    0.0
                }
                _ if screen.widget(idx).flags.has(Flags::CHECKABLE) || screen.is_field(idx) => 0.0,
                Stage::Confirm => f64::from(
                    row.is_none()
                        && controls.hint(idx).url.is_none()
                        && (says.has(Meaning::Submit) || says.has(Meaning::Destroy)),
                ),
                Stage::Delete if says.has(Meaning::Destroy) => 20.0 * f64::from(is_near),
                _ if says.has(Meaning::Destroy) => 0.0,
                Stage::Edit if says.has(Meaning::Edit) && is_near => {
                    if is_in_own {
                        20.0
                    } else {
                        1.0
                    }
                }
                _ if is_in_own && matches!(input, Input::Touch(_)) => 3.0,
                _ => f64::from(is_in_own),
            }
        };
        let (input, idx) = rng.weighted(inputs().map(|(input, idx)| ((input, idx), weight(input, idx))))?;
        match self.stage {
            Stage::Confirm => self.steps = PATIENCE,
            Stage::Delete if controls.says(idx).has(Meaning::Destroy) => (self.stage, self.steps) = (Stage::Confirm, 0),
            _ => {}
        }
        Some(input.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_saved_record_is_opened_edited_and_deleted_and_no_other() {
        let row = |name: &str| format!("\n Row\n  Text \"{name}\"\n  Button #edit +click\n  Button #delete +click");
        let list = ScreenControls::sketch(&format!("ListView{}{}", row("Fig"), row("Kiwi")));
        let editor = ScreenControls::sketch("Form\n Edit #note +edit\n Edit #name \"Kiwi\" +edit");
        let question = ScreenControls::sketch("Dialog\n Button #cancel +click\n Button #ok +click");
        let play = |stage, screens: [&ScreenControls; 3]| {
            let mut task = Task::new("Kiwi".into(), stage);
            screens.map(|screen| task.next(screen, &screen.offers, &mut Rng::new(1)).and_then(|input| input.target()))
        };
        assert_eq!(play(Stage::Find, [&list, &editor, &list]), [Some(7), Some(2), None]);
        assert_eq!(play(Stage::Delete, [&list, &question, &list]), [Some(8), Some(2), None]);
    }
}
