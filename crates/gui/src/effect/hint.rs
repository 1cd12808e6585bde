//! Says in words what sets the odd steps apart.

use tracelode_core::text::thousands;
use tracelode_core::trace::quoted;

use super::app::App;
use super::condition::{Act, Condition, Side, Size};
use super::names::Name;
use super::timeline::Kind;
use crate::judge::{Counts, Rule};

pub(super) const AFTERWARDS: &str = " afterwards";

pub(super) fn hint(app: &App<'_>, rule: &Rule<Condition>, among: Counts) -> String {
    let clauses = Vec::from_iter(rule.literals().map(|literal| clause(app, literal.condition, literal.holds)));
    let [odd, usual] = [(rule.counts.failed, among.failed), (rule.counts.held, among.held)]
        .map(|(some, all)| format!("{} of {}", thousands(some as u64), thousands(all as u64)));
    format!("It happens when {}: that is so in {odd} odd cases, and in {usual} usual ones.", clauses.join(", and "))
}

fn act(app: &App<'_>, act: Act) -> String {
    let (names, steps) = (app.names(), &app.timeline.steps);
    let Some(step) =
        steps.iter().find(|step| step.event == act.event && (act.label == Name::EMPTY || step.label == act.label))
    else {
        return names[act.event].to_owned();
    };
    if step.kind == Kind::Launch {
        return "a restart".into();
    }
    // One row's text must not stand for all rows.
    let (own, any) = (names.widget(step.selector, step.label), names.widget(step.selector, act.label));
    format!("[{} on {}]", names[step.words].replace(&own, &any), &names[act.place])
}

pub(super) fn clause(app: &App<'_>, condition: Condition, holds: bool) -> String {
    let names = app.names();
    let (widget, text) = (|selector| names.widget(selector, Name::EMPTY), |text: Name| quoted(&names[text]));
    let (not, has) = if holds { ("", "has") } else { (" not", "does not have") };
    let (came, is) = (if holds { "came" } else { "did not come" }, format!("is{not}"));
    let when = |side| match side {
        Side::Before => "",
        Side::After => AFTERWARDS,
        Side::Remembered => " as last seen",
    };
    let rows = |side, list, size, kind: &str| {
        let amount = match size {
            Size::None => format!("zero {kind}rows"),
            Size::One => format!("exactly one {kind}row"),
            Size::Most => "as many rows as it ever has".to_owned(),
        };
        format!("{} {has} {amount}{}", widget(list), when(side))
    };
    match condition {
        Condition::Label(label) => format!("the control {is} {}", text(label)),
        Condition::TargetOn => format!("the control {is} on already"),
        Condition::LabelShown => format!("the text of the control {is} on the screen elsewhere"),
        Condition::Setting(it, is_on) => {
            format!("{} was{not} last seen {}", widget(it), if is_on { "on" } else { "off" })
        }
        Condition::SinceLastTime(it) => format!("{} {came} since this was last done", act(app, it)),
        Condition::FirstOnVisit => format!("it {is} the first time since the screen was opened"),
        Condition::OpenedBy(side, it) => format!("the screen{} was{not} opened by {}", when(side), act(app, it)),
        Condition::Beneath(_, _, said) => format!("a screen beneath {has} the text {}", text(said)),
        Condition::Above(Name::EMPTY) => format!("the screen {is} the first"),
        Condition::Above(place) => format!("the screen was{not} reached from {}", &names[place]),
        Condition::Has(side, it) => format!("{} {is} on the screen{}", widget(it), when(side)),
        Condition::Brings(it) => format!("{} {came} up", widget(it)),
        Condition::Tells(it, _) => format!("{} {has} a certain message", widget(it)),
        Condition::Blank(side, it) => format!("{} {is} empty{}", widget(it), when(side)),
        Condition::JustTyped => format!("a text was{not} typed just before"),
        Condition::Route(side, it) => format!("the screen {is} {}{}", &names[it], when(side)),
        Condition::Sent(it) => format!("the step {is} {}", act(app, it)),
        Condition::SeenEmpty(it, checked) => {
            format!("{} {has} zero {}rows as last seen", widget(it), if checked { "checked " } else { "" })
        }
        Condition::Edited(Name::EMPTY) => format!("the screen was{not} edited"),
        Condition::Edited(it) => format!("{} was{not} edited", widget(it)),
        Condition::Repeats(it) => format!("the text of {} {is} on the screen already", widget(it)),
        Condition::Numeric(it) => format!("the text of {} {is} a number", widget(it)),
        Condition::On(side, it) => format!("{} {is} on{}", widget(it), when(side)),
        Condition::Disabled(it) => format!("{} {is} disabled", widget(it)),
        Condition::Says(side, it, said) => format!("the text of {} {is} {}{}", widget(it), text(said), when(side)),
        Condition::Zero(side, it) => format!("{} {is} at 0{}", widget(it), when(side)),
        Condition::One(side, it) => format!("{} {is} at 1{}", widget(it), when(side)),
        Condition::Highest(it) => format!("{} {is} at its highest", widget(it)),
        Condition::Size(side, list, size) => rows(side, list, size, ""),
        Condition::Checked(side, list, size) => rows(side, list, size, "checked "),
        Condition::Unchecked(side, list, size) => rows(side, list, size, "unchecked "),
        Condition::Selected(side, _, it) => format!("{} {is} selected{}", text(it), when(side)),
        Condition::HasSubject => format!("a row was{not} chosen"),
        Condition::SubjectOn => format!("the row {is} checked"),
        Condition::SubjectHas(it) => format!("the row {has} {}", widget(it)),
        Condition::SubjectSays(_, it) => format!("the row {has} the text {}", text(it)),
        Condition::SubjectFirst => format!("the row {is} the first"),
        Condition::SubjectLast => format!("the row {is} the last"),
        Condition::KeptDraft => format!("the screen {is} as it was left, with a typed text"),
        Condition::FirstVisit => format!("the next screen {is} new to the run"),
        Condition::Between(it) => format!("{} {came} since the next screen was last seen", act(app, it)),
        Condition::Earlier(it) => format!("{} {came} earlier in the run", act(app, it)),
        Condition::SinceLaunch(it) => format!("{} {came} since the app started", act(app, it)),
        Condition::OnThisVisit(it) => format!("{} {came} since the screen was opened", act(app, it)),
        Condition::Recently(it) => format!("{} {is} among the last three steps", act(app, it)),
        Condition::JustAfter(it) => format!("{} {is} the step before", act(app, it)),
        Condition::ToSubject(it) => format!("{} was{not} done to the same row before", act(app, it)),
        Condition::Repeated(times) => format!("it {is} use number {} or later in the run", times + 1),
        Condition::RowsFrom(list, least) => format!("{} {has} {least} rows or more", widget(list)),
        Condition::LongText(it) => format!("the text of {} {is} over ten characters long", widget(it)),
        Condition::SpacedText(it) => format!("the text of {} {has} a space", widget(it)),
    }
}
