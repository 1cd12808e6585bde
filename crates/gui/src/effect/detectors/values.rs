//! What becomes of single widgets: numbers, captions, switches and fields.

use tracelode_core::trace::Flags;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::changes::Value;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::{Name, ONE};
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::view::Row;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[
        &RISES_BY_ONE,
        &FALLS_BY_ONE,
        &RISES,
        &FALLS,
        &CHANGES,
        &STAYS,
        &STAYS_FILLED,
        &STAYS_SET,
        &EMPTIES,
    ],
    learn: |_, _| Box::new(Values),
};

/// The number is one more.
static RISES_BY_ONE: Expectation = Expectation {
    name: "rises_by_one",
    basis: Basis::Firm,
    symptom: Symptom::WrongValue,
    excuses: |aspect| aspect.precedes_outcome() && aspect != Aspect::Edit,
};

/// It is one less.
static FALLS_BY_ONE: Expectation = Expectation {
    name: "falls_by_one",
    basis: Basis::Firm,
    symptom: Symptom::WrongValue,
    excuses: RISES_BY_ONE.excuses,
};

/// If it changes at once, it rises.
static RISES: Expectation = Expectation {
    name: "rises",
    basis: Basis::Firm,
    symptom: Symptom::WrongValue,
    excuses: |aspect| {
        use Aspect::{Answer, Control, Limit, Position, Subject, Way};
        matches!(aspect, Control | Way | Subject | Position | Limit | Answer)
    },
};

/// If it changes at once, it falls.
static FALLS: Expectation =
    Expectation { name: "falls", basis: Basis::Firm, symptom: Symptom::WrongValue, excuses: RISES.excuses };

/// The text or state changes.
static CHANGES: Expectation = Expectation {
    name: "changes",
    basis: Basis::Soft,
    symptom: Symptom::WrongValue,
    excuses: Aspect::precedes_outcome,
};

/// It does not.
static STAYS: Expectation =
    Expectation { name: "stays", basis: Basis::Soft, symptom: Symptom::HarmsValue, excuses: Aspect::precedes_outcome };

/// A field is not emptied.
static STAYS_FILLED: Expectation = Expectation {
    name: "stays_filled",
    basis: Basis::Evident,
    symptom: Symptom::HarmsValue,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Way | Aspect::Answer),
};

/// A switch is the same after a step that used another control, and a tab after one that chose none.
static STAYS_SET: Expectation = Expectation {
    name: "stays_set",
    basis: Basis::Evident,
    symptom: Symptom::HarmsValue,
    excuses: STAYS_FILLED.excuses,
};

/// A field is emptied.
static EMPTIES: Expectation =
    Expectation { name: "empties", basis: Basis::Soft, symptom: Symptom::WrongValue, excuses: RISES_BY_ONE.excuses };

struct Values;

impl Detector for Values {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let (names, habits, is_from_above) = (scene.app.names(), &scene.app.habits, scene.returns());
        let lists = [scene.before, scene.after].into_iter().flat_map(|view| &view.lists);
        let has_checks = lists.flat_map(|list| &list.rows).any(Row::is_checkable);
        let is_choice = scene.target_after().is_some_and(|it| it.is_on() && it.flags.has(Flags::CHECKABLE));
        for Value { old, new, row } in scene.values() {
            let mut say = |expectation: &'static Expectation, holds| say(expectation.of(new.selector), holds);
            if new.is_field() {
                // The keys for undo and redo are another way to edit it.
                if habits.is_data(old) && scene.step.typed == Name::EMPTY && scene.step.kind != Kind::Rewind {
                    say(&STAYS_FILLED, new.text == old.text || habits.is_data(new) && !scene.stays());
                    say(&EMPTIES, !habits.is_data(new));
                }
                continue;
            }
            let stays = (old.text, old.is_on()) == (new.text, new.is_on());
            // Tabs and choices put each other out, and a switch above a list may sum up its rows.
            let is_plain_step = scene.step.kind != Kind::Back
                && !is_from_above
                && scene.target_after().is_none_or(|target| !target.is_on());
            let is_apart = new.selector != scene.step.selector && !is_choice && !has_checks;
            let is_setting = row.is_none()
                && old.text == new.text
                && (new.flags.has(Flags::CHECKABLE) && (is_from_above || is_apart)
                    || old.flags.has(Flags::SELECTED) && is_plain_step);
            // A form that was filled in may change any text.
            if is_setting || !is_from_above || scene.entries().is_empty() {
                say(if is_setting { &STAYS_SET } else { &STAYS }, stays);
            }
            say(&CHANGES, !stays);
            let Some((old, new)) = names.amount(old.text).zip(names.amount(new.text)) else { continue };
            say(&RISES_BY_ONE, new - old == ONE);
            say(&FALLS_BY_ONE, old - new == ONE);
            let is_direct = !is_from_above && scene.resumes() && scene.step.target.is_some();
            if new != old && is_direct && scene.entries().is_empty() {
                say(&RISES, new > old);
                say(&FALLS, new < old);
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let widget = odd.tell_widget(claim.topic);
        let expected = match claim.expectation {
            it if it == &RISES_BY_ONE => format!("raises {widget} by one"),
            it if it == &FALLS_BY_ONE => format!("lowers {widget} by one"),
            it if it == &RISES => format!("raises {widget}"),
            it if it == &FALLS => format!("lowers {widget}"),
            it if it == &CHANGES => format!("changes {widget}"),
            it if it == &STAYS_FILLED => format!("keeps the text of {widget}"),
            it if it == &EMPTIES => format!("empties {widget}"),
            _ => format!("leaves {widget} as it was"),
        };
        Contrast::new(expected, odd.tell_change(claim.topic))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_number_that_moves_the_other_way_fails() {
        let run = "
            Main [like] likes=1
            like > Main [like] likes=2
            like > Main [like] likes=3
            like > Main [like] likes=2";
        assert_eq!(
            failures(&ENTRY, run),
            [
                r#"3 rises: raises likes, but changed it from "3" to "2""#,
                r#"3 rises_by_one: raises likes by one, but changed it from "3" to "2""#
            ]
        );
    }

    #[test]
    fn a_switch_that_another_control_turns_off_fails_unless_it_sums_up_rows() {
        let run = |rows: &str| {
            let steps =
                ["+all page=b", "+all page=c", "-all page=d"].map(|it| format!("\nmore > Main [more] {it}{rows}"));
            failures(&ENTRY, &format!("Main [more] +all page=a{rows}{}", steps.concat()))
        };
        assert_eq!(run(""), ["3 stays_set: leaves all as it was, but changed it from on to off"]);
        assert_eq!(run(" | +a"), ["3 stays: leaves all as it was, but changed it from on to off"]);
    }

    #[test]
    fn a_field_that_is_emptied_fails() {
        let run = "
            Main {note=tea} [more] page=a
            more > Main {note=tea} [more] page=b
            more > Main {note=tea} [more] page=c
            more > Main {note=} [more] page=d";
        assert_eq!(
            failures(&ENTRY, run),
            [r#"3 stays_filled: keeps the text of note, but changed it from "tea" to """#]
        );
    }
}
