//! A test as a Python script that drives Chromium with Selenium.

use itertools::Itertools;

use super::super::Replay;
use super::super::input::Text;
use super::super::rendered::{Content, Rendered};
use super::Test;
use super::action::{Action, Click, File};
use super::check::{Check, Times};
use super::locator::{Pattern, Step, with_any_numbers, with_any_spaces};
use super::source::{PAGE_FUNCTIONS, comment, expression, functions_for, quoted, quoted_list};

/// What the steps call. Its `FUNCTIONS` is empty.
const PRELUDE: &str = include_str!("script/selenium_prelude.py");
const FUNCTIONS: &str = include_str!("script/selenium.js");
const CALLED: &str = "findAll() readTexts() isEnabled() selectedLabels() catchFileChooser() logErrors() trackWork()";

pub(in super::super) fn render(replay: &Replay) -> Rendered {
    let test = Test::of(replay);
    let last = match &test.check {
        Ok(check) => assertion(check),
        Err(why) => format!("raise AssertionError({})", quoted(&format!("Add an assertion here, since {why}."))),
    };
    let body = test.actions.iter().flat_map(statements).chain([last]).join("\n    ");
    // Not at the top, where Python would take a comment for the file's encoding.
    let about = [&test.title].into_iter().chain(&test.about).flat_map(|text| comment("#", text)).join("\n");
    let functions = functions_for(CALLED, &[FUNCTIONS, PAGE_FUNCTIONS]);
    let prelude = PRELUDE.replacen("FUNCTIONS = r\"\"\"", &format!("FUNCTIONS = r\"\"\"{functions}"), 1);
    let text = format!(
        "#!/usr/bin/env python3\n{prelude}\n\n{about}\ndef replay(app: App) -> None:\n    page = app.page\n    {body}\n\n\n\
        run(replay, {})\n",
        quoted(&test.start_url)
    );
    Rendered { content: Content::Script { name: format!("{}.py", replay.name()), text }, warnings: test.warnings }
}

fn text(text: &Text) -> String {
    expression(text, |name| format!("os.environ[{name}]"))
}

fn file(File { name, sample }: &File) -> String {
    format!("app.file({}, {})", quoted(name), quoted(sample))
}

fn boolean(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

fn pattern(pattern: &Pattern) -> String {
    match pattern {
        Pattern::Part(text) => quoted(text),
        Pattern::Whole(text) => format!("{}, exact=True", quoted(text)),
        Pattern::Caption(text) => format!("just({})", quoted(text)),
        Pattern::AnyNumbers(text) => format!("re.compile({})", quoted(&with_any_spaces(&with_any_numbers(text)))),
    }
}

fn locator(steps: &[Step]) -> String {
    let call = |step: &Step| match step {
        Step::Role(role, None) => format!("role(\"{role}\")"),
        Step::Role(role, Some(name)) => format!("role(\"{role}\", {})", pattern(name)),
        Step::Field(name) => format!("field({})", name.as_ref().map(pattern).unwrap_or_default()),
        Step::Modal => "modal()".into(),
        Step::Text(text) => format!("text({})", pattern(text)),
        Step::Titled { tag, title } => format!("titled({}, {})", quoted(tag), quoted(title)),
        Step::Named { tag, name } if tag.is_empty() => format!("named({})", quoted(name)),
        Step::Named { tag, name } => format!("named({}, {})", quoted(name), quoted(tag)),
        Step::Css(selector) => format!("css({})", quoted(selector)),
        Step::Children => "children()".into(),
        Step::HasText(text) => format!("has_text({})", pattern(text)),
        Step::Has(text) => format!("has({})", quoted(text)),
        Step::Visible => "seen()".into(),
        Step::Last => "nth(-1)".into(),
        Step::Nth(nth) => format!("nth({nth})"),
        Step::Frame => "frame()".into(),
    };
    if steps.is_empty() { "page.css(\"body\")".into() } else { format!("page.{}", steps.iter().map(call).join(".")) }
}

fn click(Click { is_double, is_right, is_long, held, position, .. }: &Click) -> String {
    let options = [
        is_double.then(|| "times=2".to_owned()),
        is_right.then(|| "button=2".to_owned()),
        is_long.then(|| "hold=0.8".to_owned()),
        held.as_ref().map(|held| format!("held={}", quoted(held))),
        position.map(|point| format!("at={point:?}")),
    ];
    options.into_iter().flatten().join(", ")
}

fn statements(action: &Action) -> Vec<String> {
    vec![match action {
        Action::Open | Action::Restart => "app.open()".into(),
        Action::Reload => "app.browser.refresh()".into(),
        Action::Back => "app.back()".into(),
        Action::Click(on, how) => format!("{}.click({})", locator(on), click(how)),
        Action::ClickAt((x, y)) => format!("app.move_to({x}, {y}).click().perform()"),
        Action::SetChecked(on, is_checked) => format!("{}.set_checked({})", locator(on), boolean(*is_checked)),
        Action::Select(on, labels) => format!("{}.select({})", locator(on), quoted_list(labels)),
        Action::Focus(on) => format!("{}.focus()", locator(on)),
        Action::Hover { over, .. } => format!("{}.hover()", locator(over)),
        Action::DragTo(source, target) => format!("{}.drag({})", locator(source), locator(target)),
        Action::DragBy(source, way) => format!("{}.drag({way:?})", locator(source)),
        Action::Scroll(area, (across, down)) => format!("{}.scroll({across}, {down})", locator(area)),
        Action::ScrollAt((x, y), (across, down)) => format!("app.scroll_at({x}, {y}, {across}, {down})"),
        Action::Retype(field, typed) => format!("{}.retype({})", locator(field), text(typed)),
        Action::Fill(field, typed) => format!("{}.fill({})", locator(field), text(typed)),
        Action::Type(typed) => format!("app.actions().send_keys({}).perform()", text(typed)),
        Action::Upload(field, own) => format!("{}.upload({})", locator(field), own.as_ref().map_or(quoted(""), file)),
        Action::Press(on, keys) => {
            format!("{}.press({})", on.as_deref().map_or("app".into(), locator), quoted_list(keys))
        }
        Action::WillAccept(typed) => format!("app.will_accept({})", typed.as_ref().map(text).unwrap_or_default()),
        Action::WillDismiss => "app.will_dismiss()".into(),
        Action::WillChoose(own) => format!("app.will_choose({})", file(own)),
        Action::Remember => format!("before = {}.shown_text()", locator(&[])),
        Action::ForgetDialogs => "app.messages.clear()".into(),
        Action::Settle { keeps_mouse } => format!("app.settle({})", if *keeps_mouse { "keep_mouse=True" } else { "" }),
        Action::Comment(text) => return comment("#", text),
    }]
}

fn within(times: &Times) -> String {
    match (*times.start(), *times.end()) {
        (min, max) if min == max => format!("it == {min}"),
        (min, usize::MAX) => format!("it >= {min}"),
        (min, max) => format!("{min} <= it <= {max}"),
    }
}

fn assertion(check: &Check) -> String {
    let none_match = |regex: &str| format!("not any(re.search({}, one) for one in it)", quoted(regex));
    let is = |value: bool| format!("it is {}", boolean(value));
    let (probe, condition) = match check {
        Check::NoError(regex) => ("app.errors()".into(), none_match(regex)),
        Check::NoServerError(regex) => ("app.server_errors()".into(), none_match(regex)),
        Check::Responds => (format!("{}.count()", locator(&[])), "it == 1".into()),
        Check::Count(of, times) => (format!("{}.count()", locator(of)), within(times)),
        Check::Shows(scope, text, times) => {
            (format!("{}.times_shown({})", locator(scope), quoted(text)), within(times))
        }
        Check::Contains(scope, text) => (format!("{}.shown_text()", locator(scope)), format!("{} in it", quoted(text))),
        Check::Differs(scope, ordered, others) => {
            (format!("{}.shows_just([{}], [{}])", locator(scope), quoted_list(ordered), quoted_list(others)), is(false))
        }
        Check::Value(field, text) => (format!("{}.value()", locator(field)), format!("it == {}", quoted(text))),
        Check::Selected(of, labels) => {
            (format!("{}.selected_labels()", locator(of)), format!("it == {}", quoted(labels)))
        }
        Check::Checked(of, is_checked) => (format!("{}.is_checked()", locator(of)), is(*is_checked)),
        Check::Enabled(of, is_enabled) => (format!("{}.is_enabled()", locator(of)), is(*is_enabled)),
        Check::Changes => (format!("{}.shown_text()", locator(&[])), "it != before".into()),
        Check::Address(regex) => ("app.browser.current_url".into(), format!("re.search({}, it)", quoted(regex))),
        Check::Title(title, holds) => {
            ("app.browser.title".into(), format!("it {} {}", if *holds { "==" } else { "!=" }, quoted(title)))
        }
        Check::Dialog(message, holds) => {
            ("app.messages".into(), format!("{} {} it", quoted(message), if *holds { "in" } else { "not in" }))
        }
    };
    format!("expect(lambda: {probe}, lambda it: {condition})")
}
