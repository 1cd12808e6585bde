//! Says in words what a claim expects and what a step did instead.

use tracelode_core::text::count;
use tracelode_core::trace::{Flags, quoted};

use super::changes::Compared;
use super::checks::{reopening, sinks, source};
use super::claim::{Claim, RowRule, ValueRule};
use super::names::{Amount, Name, ONE};
use super::rows::Fate;
use super::scene::Scene;
use super::tally::Measure;
use super::view::{Item, List, Row};

/// Both as phrases to follow "it". `usual` is a step on which the claim held.
pub(super) fn contrast(claim: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> (String, String) {
    let names = odd.app.names();
    let widget = |selector: Name| names.widget(selector, Name::EMPTY);
    let shown = |scene: &Scene<'_>, selector: Name| {
        let item = scene.after.item(selector).or(scene.before.item(selector));
        names.widget(selector, item.filter(|item| !item.is_field()).map_or(Name::EMPTY, |item| item.text))
    };
    let went = |selector: Name| {
        let value = odd.values().into_iter().find(|value| value.new.selector == selector);
        let earlier = odd.earlier.and_then(|(_, view)| view.item(selector));
        let [old, new] = value
            .map_or([earlier, odd.after.item(selector)], |it| [Some(it.old), Some(it.new)])
            .map(|item| state(odd, item));
        if old == new { format!("left it at {old}") } else { format!("changed it from {old} to {new}") }
    };
    match claim {
        Claim::Cleared(_) => Default::default(),
        Claim::Loads => ("finishes loading".into(), "was still loading".into()),
        Claim::Responds => (outcome(usual), "changed nothing".into()),
        Claim::EndsOn(place) => {
            let verbs = if usual.before.route == place { "stays on" } else { "opens" };
            let instead = if odd.before.route == odd.after.route { "stayed on" } else { "opened" };
            (format!("{verbs} {}", &names[place]), format!("{instead} {}", &names[odd.after.route]))
        }
        Claim::Echoes(field) => {
            let text =
                odd.entries().into_iter().find(|entry| entry.selector == field).map_or(Name::EMPTY, |entry| entry.text);
            let lists = odd.lists().into_iter().filter_map(|list| odd.compare(list));
            let instead =
                lists.filter_map(|list| Some(format!(", and {}", row_changes(odd, &list)?))).next().unwrap_or_default();
            (
                format!("shows what was typed into {}", widget(field)),
                format!("did not show {}{instead}", quoted(&names[text])),
            )
        }
        Claim::Rows(rule, list) => {
            let changes = odd.compare(list).and_then(|list| row_changes(odd, &list));
            let rows = odd.after.list(list).map_or(&[][..], |list| &list.rows);
            let some = |test: fn(&Row) -> bool| {
                rows.iter().find(|row| test(row)).map_or_else(String::new, |row| title(odd, row))
            };
            let instead = match rule {
                RowRule::AllChecked => {
                    format!("showed {} unchecked", some(|row| !row.is_checked()))
                }
                RowRule::NoneChecked => format!("showed {} checked", some(Row::is_checked)),
                RowRule::KeepsOrder => "changed their order".into(),
                RowRule::AddsFirst | RowRule::AddsLast => "added it elsewhere".into(),
                _ => changes.unwrap_or_else(|| "left the rows as they were".into()),
            };
            (format!("{} in {}", rule.expectation(), widget(list)), instead)
        }
        Claim::TakesText => (
            "takes the text".into(),
            format!(
                "held {} in place of {}",
                state(odd, odd.after.item(odd.step.selector)),
                quoted(&names[odd.step.typed])
            ),
        ),
        Claim::Toggles => ("switches it over".into(), went(odd.step.selector)),
        Claim::Counts(tally) => {
            let what = match tally.measure {
                Measure::Rows => "the number of rows".to_owned(),
                Measure::Checked => "the number of checked rows".to_owned(),
                Measure::Selected => "the number of selected rows".to_owned(),
                Measure::Unchecked => "the number of unchecked rows".to_owned(),
                Measure::Sum(cell) => format!("the sum of {}", widget(cell)),
            };
            let found = tally.read(odd).map_or(0, |(_, found)| found);
            let instead = format!(
                "showed {} where that is {}",
                quoted(&names[tally.text(odd).unwrap_or_default()]),
                number(found)
            );
            (format!("keeps {} at {what} in {}", widget(tally.number), widget(tally.list)), instead)
        }
        Claim::Selects => ("selects it".into(), "did not".into()),
        Claim::Value(rule, selector) => (rule.expectation(&widget(selector)), went(selector)),
        Claim::KeepsMode => ("stays with the same tab, search or record".into(), "showed another".into()),
        Claim::Survives(topic) => (
            format!("shows {} as it was before a restart", widget(topic)),
            odd.compare(topic)
                .map_or_else(|| went(topic), |list| row_changes(odd, &list).unwrap_or("changed the order".into())),
        ),
        Claim::Lasts(topic) => {
            let again = reopening(odd);
            let change =
                again.as_ref().and_then(|again| row_changes(again, &again.compare(topic)?)).unwrap_or_else(|| {
                    let states = [Some(odd.after), again.as_ref().map(|again| again.after)]
                        .map(|view| state(odd, view.and_then(|view| view.item(topic))));
                    format!("changed it from {} to {}", states[0], states[1])
                });
            (
                format!("leaves {} as it is when the screen is next opened", widget(topic)),
                format!("did not: opening it again {change}"),
            )
        }
        Claim::Distinct(list) => {
            let twin = odd.after.list(list).and_then(List::twin).map_or_else(String::new, |row| title(odd, row));
            (format!("shows no row of {} twice", widget(list)), format!("showed {twin} twice"))
        }
        Claim::Matches(list, field) => (
            format!("shows only rows of {} that have the text of {}", widget(list), widget(field)),
            format!("showed one without {}", state(odd, odd.after.item(field))),
        ),
        Claim::Starts(selector) => (
            format!("shows {} as {}", widget(selector), state(usual, usual.after.item(selector))),
            format!("showed it as {}", state(odd, odd.after.item(selector))),
        ),
        Claim::Shows(selector) => (format!("ends with {} on the screen", shown(usual, selector)), "did not".into()),
        Claim::Enabled(selector) => {
            (format!("ends with {} enabled", shown(usual, selector)), "left it disabled".into())
        }
        Claim::Opens(selector) => {
            let other = odd.after.items.iter().find(|item| {
                item.is_control && odd.before.item(item.selector).is_none() && usual.after.item(item.selector).is_none()
            });
            (
                format!("brings up {}", shown(usual, selector)),
                other.map_or("did not".into(), |other| format!("brought up {}", shown(odd, other.selector))),
            )
        }
        Claim::Copies(from, to) => {
            let sink = sinks(odd).into_iter().map(|sink| sink.new).find(|sink| sink.selector == to);
            (
                format!("shows the text of {} in {}", widget(from), widget(to)),
                format!("showed {} in place of {}", text(odd, sink), text(odd, source(odd, from))),
            )
        }
    }
}

impl ValueRule {
    fn expectation(self, widget: &str) -> String {
        match self {
            ValueRule::RisesByOne => format!("raises {widget} by one"),
            ValueRule::FallsByOne => format!("lowers {widget} by one"),
            ValueRule::Rises => format!("raises {widget}"),
            ValueRule::Falls => format!("lowers {widget}"),
            ValueRule::Changes => format!("changes {widget}"),
            ValueRule::Follows => format!("changes {widget} in one way"),
            ValueRule::Stays | ValueRule::StaysSet => format!("leaves {widget} as it was"),
            ValueRule::StaysFilled => format!("keeps the text of {widget}"),
            ValueRule::Empties => format!("empties {widget}"),
        }
    }
}

impl RowRule {
    fn expectation(self) -> &'static str {
        match self {
            RowRule::HitsSubject | RowRule::ChangesSubject => "changes the row acted on",
            RowRule::RemovesSubject => "removes the row acted on",
            RowRule::RemovesNoOther => "removes only the row acted on",
            RowRule::AddsNoTwins => "adds no row twice",
            RowRule::AddsOne => "adds one row",
            RowRule::AddsUnchecked => "adds an unchecked row",
            RowRule::RemovesChecked => "removes the checked rows",
            RowRule::KeepsUnchecked => "keeps the unchecked rows",
            RowRule::KeepsOthers => "keeps the other rows",
            RowRule::LeavesOthers => "changes no other row",
            RowRule::AddsNone => "adds no row",
            RowRule::AllChecked => "leaves only checked rows",
            RowRule::NoneChecked => "leaves only unchecked rows",
            RowRule::KeepsOrder => "keeps the order of the rows",
            RowRule::KeepsSubject => "keeps the row acted on",
            RowRule::LeavesSubject => "does not change the row acted on",
            RowRule::LeavesChecks => "checks and unchecks no other row",
            RowRule::AddsFirst => "adds a row at the top",
            RowRule::AddsLast => "adds a row at the bottom",
        }
    }
}

fn outcome(scene: &Scene<'_>) -> String {
    let (names, Scene { before, after, .. }) = (scene.app.names(), scene);
    let speaks = |item: &&Item| item.text != Name::EMPTY;
    if before.route != after.route {
        format!("opens {}", &names[after.route])
    } else if let Some(list) = scene
        .lists()
        .into_iter()
        .find(|&list| scene.compare(list).is_some_and(|list| row_changes(scene, &list).is_some()))
    {
        format!("changes {}", names.widget(list, Name::EMPTY))
    } else if let Some(item) = after.items.iter().filter(speaks).find(|item| before.item(item.selector).is_none()) {
        format!("shows {}", names.widget(item.selector, item.text))
    } else {
        let changed = before.items.iter().find(|item| after.item(item.selector) != Some(item));
        changed
            .map_or("changes the screen".into(), |item| format!("changes {}", names.widget(item.selector, Name::EMPTY)))
    }
}

fn state(scene: &Scene<'_>, item: Option<&Item>) -> String {
    match item {
        Some(item) if item.flags.has(Flags::CHECKABLE) => if item.is_on() { "on" } else { "off" }.into(),
        Some(item) if !item.flags.has(Flags::ENABLED) => "disabled".into(),
        Some(item) if item.is_on() => "selected".into(),
        Some(item) => quoted(&scene.app.names()[item.text]),
        None => "nothing".into(),
    }
}

fn text(scene: &Scene<'_>, item: Option<&Item>) -> String {
    item.filter(|item| item.text != Name::EMPTY).map_or("nothing".into(), |item| quoted(&scene.app.names()[item.text]))
}

fn number(amount: Amount) -> String {
    if amount % ONE == 0 { (amount / ONE).to_string() } else { format!("{:.2}", amount as f64 / ONE as f64) }
}

fn title(scene: &Scene<'_>, row: &Row) -> String {
    let cells = row.cells.iter().rev().filter(|cell| cell.text != Name::EMPTY);
    let telling = cells.max_by_key(|cell| {
        (
            scene.app.names()[cell.text].chars().nth(1).is_some(),
            scene.app.habits.variety(scene.after.place, cell.selector),
        )
    });
    telling.map_or("a row".into(), |cell| quoted(&scene.app.names()[cell.text]))
}

fn row_changes(scene: &Scene<'_>, list: &Compared<'_>) -> Option<String> {
    let old = |wanted: fn(Fate) -> bool| {
        list.old.iter().zip(&list.matching.fates).filter(|(_, fate)| wanted(**fate)).map(|(row, _)| row).collect()
    };
    let groups: [(&str, Vec<&Row>); 3] = [
        ("removed", old(|fate| fate == Fate::Removed)),
        ("changed", old(|fate| matches!(fate, Fate::Changed(_)))),
        ("added", list.matching.added.iter().map(|&at| &list.new[at]).collect()),
    ];
    let clause = |(verb, rows): (&str, Vec<&Row>)| match rows[..] {
        [] => None,
        [row] => Some(format!("{verb} {}", title(scene, row))),
        [first, second] => Some(format!("{verb} {} and {}", title(scene, first), title(scene, second))),
        _ => Some(format!("{verb} {}", count(rows.len(), "row"))),
    };
    let clauses = groups.into_iter().filter_map(clause).collect::<Vec<_>>().join(" and ");
    let spared = list.subject.filter(|&at| matches!(list.matching.fates[at], Fate::Kept(_)));
    let spared = spared.map(|at| format!(", and not {}", title(scene, &list.old[at]))).unwrap_or_default();
    (!clauses.is_empty()).then(|| clauses + &spared)
}
