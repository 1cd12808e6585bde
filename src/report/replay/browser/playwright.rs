//! A test as a file for `@playwright/test`.

use itertools::Itertools;

use super::super::Replay;
use super::super::input::Text;
use super::super::rendered::{Content, Rendered};
use super::Test;
use super::action::{Action, Click, File};
use super::check::{Check, Times};
use super::locator::{Pattern, Step, escaped, with_any_numbers, with_any_spaces};
use super::source::{PAGE_FUNCTIONS, comment, expression, functions_for, quoted, quoted_list};

const FUNCTIONS: &str = include_str!("script/playwright.js");
const START: &str = "startPage(baseURL, RECORDED_URL)";
const SETTINGS: &str = "test.use({ viewport: { width: 1280, height: 800 }, actionTimeout: 10_000 });
test.beforeAll(registerSeen);";

pub(in super::super) fn render(replay: &Replay) -> Rendered {
    let test = Test::of(replay);
    let steps = test.actions.iter().filter(|action| matches!(action, Action::Settle { .. })).count();
    let mut lines = vec![
        format!("test.setTimeout({}_000);", 30 + 5 * steps),
        "const settled = await watch(page, (tab) => (page = tab));".to_owned(),
    ];
    lines.extend(test.has_dialogs().then(|| "const dialogs = watchDialogs(page);".to_owned()));
    lines.extend(match test.check {
        Ok(Check::NoError(_)) => Some("const errors = watchErrors(page);".to_owned()),
        Ok(Check::NoServerError(_)) => Some("const serverErrors = watchServerErrors(page);".to_owned()),
        _ => None,
    });
    lines.push(String::new());
    lines.extend(test.actions.iter().flat_map(statements));
    lines.push(String::new());
    lines.extend(match &test.check {
        Ok(check) => assertions(check),
        Err(why) => vec![format!("throw new Error({});", quoted(&format!("Add an assertion here, since {why}.")))],
    });
    let body = lines.iter().map(|line| format!("  {line}").trim_end().to_owned()).join("\n");
    let about = test.about.iter().flat_map(|paragraph| comment("//", paragraph)).join("\n");
    let text = format!(
        "import {{ expect, selectors, test }} from \"@playwright/test\";\n\n\
        // BASE_URL in the environment, or baseURL in Playwright's configuration, comes before this.\n\
        const RECORDED_URL = {};\n\n{SETTINGS}\n\n{about}\ntest({}, async ({{ page, baseURL }}) => {{\n{body}\n}});\n{}",
        quoted(&test.start_url),
        quoted(&test.title),
        functions_for(&format!("{SETTINGS}{body}"), &[FUNCTIONS, PAGE_FUNCTIONS]),
    );
    Rendered { content: Content::Script { name: format!("{}.spec.js", replay.name()), text }, warnings: test.warnings }
}

fn text(text: &Text) -> String {
    expression(text, |name| format!("secret({name})"))
}

fn file(File { name, sample }: &File) -> String {
    format!("upload({}, {})", quoted(name), quoted(sample))
}

/// The text to look for, and the option that goes with it.
fn pattern(pattern: &Pattern) -> (String, Option<&'static str>) {
    match pattern {
        Pattern::Part(text) => (quoted(text), None),
        Pattern::Whole(text) => (quoted(text), Some("exact: true")),
        Pattern::Caption(text) => (format!("just({})", quoted(text)), None),
        Pattern::AnyNumbers(text) => (format!("/{}/", with_any_spaces(&with_any_numbers(text))), None),
    }
}

fn arguments(wanted: &Pattern) -> String {
    let (text, option) = pattern(wanted);
    option.map_or(text.clone(), |option| format!("{text}, {{ {option} }}"))
}

fn locator(steps: &[Step]) -> String {
    if steps.is_empty() {
        return "page.locator(\"body\")".into();
    }
    // What `has` looks for must be of the same frame.
    let mut frame = "page".to_owned();
    steps.iter().fold(frame.clone(), |scope, step| match step {
        Step::Role(role, None) => format!("{scope}.getByRole(\"{role}\")"),
        Step::Role(role, Some(name)) => {
            let (name, option) = pattern(name);
            format!(
                "{scope}.getByRole(\"{role}\", {{ {} }})",
                [&*format!("name: {name}")].into_iter().chain(option).join(", ")
            )
        }
        Step::Field(None) => format!("field({scope})"),
        Step::Field(Some(name)) => format!("field({scope}, {})", arguments(name)),
        Step::Modal => format!("modal({scope})"),
        Step::Text(text) => format!("{scope}.getByText({})", arguments(text)),
        Step::Titled { tag, title } => format!("titled({scope}, {}, {})", quoted(tag), quoted(title)),
        Step::Named { tag, name } if tag.is_empty() => format!("named({scope}, {})", quoted(name)),
        Step::Named { tag, name } => format!("named({scope}, {}, {})", quoted(name), quoted(tag)),
        Step::Css(selector) => format!("{scope}.locator({})", quoted(selector)),
        Step::Children => format!("{scope}.locator(\":scope > *\")"),
        Step::HasText(Pattern::Whole(text)) => {
            format!(r"{scope}.filter({{ hasText: /^\s*{}\s*$/ }})", with_any_spaces(&escaped(text)))
        }
        Step::HasText(text) => format!("{scope}.filter({{ hasText: {} }})", pattern(text).0),
        Step::Has(text) => format!("{scope}.filter({{ has: {frame}.getByText({}, {{ exact: true }}) }})", quoted(text)),
        Step::Visible => format!("seen({scope})"),
        Step::Nth(0) => format!("{scope}.first()"),
        Step::Last => format!("{scope}.last()"),
        Step::Nth(nth) => format!("{scope}.nth({nth})"),
        Step::Frame => {
            frame = format!("{scope}.contentFrame()");
            frame.clone()
        }
    })
}

fn click(Click { is_double, is_right, is_long, is_forced, held, position }: &Click) -> String {
    let options = [
        is_right.then(|| "button: \"right\"".to_owned()),
        is_long.then(|| "delay: 800".to_owned()),
        is_forced.then(|| "force: true".to_owned()),
        held.as_ref().map(|held| format!("modifiers: [{}]", quoted(held))),
        position.map(|(x, y)| format!("position: {{ x: {x}, y: {y} }}")),
    ];
    let (method, options) = (if *is_double { "dblclick" } else { "click" }, options.into_iter().flatten().join(", "));
    if options.is_empty() { format!("{method}()") } else { format!("{method}({{ {options} }})") }
}

fn statements(action: &Action) -> Vec<String> {
    let wheel = |(across, down): (i32, i32)| format!("await page.mouse.wheel({across}, {down});");
    let call = match action {
        Action::Open => format!("page.goto({START})"),
        Action::Restart => format!("restart(page, {START})"),
        Action::Reload => "page.reload()".into(),
        Action::Back => "back(page)".into(),
        Action::Click(on, how) => format!("{}.{}", locator(on), click(how)),
        Action::ClickAt((x, y)) => format!("page.mouse.click({x}, {y})"),
        Action::SetChecked(on, is_checked) => {
            format!("{}.{}()", locator(on), if *is_checked { "check" } else { "uncheck" })
        }
        Action::Select(on, labels) => {
            let options = labels.iter().map(|label| format!("{{ label: {} }}", quoted(label))).join(", ");
            let options = if labels.len() == 1 { options } else { format!("[{options}]") };
            format!("{}.selectOption({options})", locator(on))
        }
        Action::Focus(on) => format!("{}.focus()", locator(on)),
        Action::Hover { over, is_forced } => {
            format!("{}.hover({})", locator(over), if *is_forced { "{ force: true }" } else { "" })
        }
        Action::DragTo(source, target) => format!("drag({}, {})", locator(source), locator(target)),
        Action::DragBy(source, (across, down)) => format!("drag({}, [{across}, {down}])", locator(source)),
        Action::Scroll(area, way) => return vec![format!("await {}.hover();", locator(area)), wheel(*way)],
        Action::ScrollAt((x, y), way) => return vec![format!("await page.mouse.move({x}, {y});"), wheel(*way)],
        Action::Retype(field, typed) => format!("retype({}, {})", locator(field), text(typed)),
        Action::Fill(field, typed) => format!("{}.fill({})", locator(field), text(typed)),
        Action::Type(typed) => format!("page.keyboard.type({})", text(typed)),
        Action::Upload(field, own) => {
            format!("{}.setInputFiles({})", locator(field), own.as_ref().map_or("[]".into(), file))
        }
        Action::Press(on, keys) => {
            format!("{}.press({})", on.as_deref().map_or("page.keyboard".into(), locator), quoted(&keys.join("+")))
        }
        Action::WillAccept(typed) => {
            return vec![format!("dialogs.willAccept({});", typed.as_ref().map(text).unwrap_or_default())];
        }
        Action::WillDismiss => return vec!["dialogs.willDismiss();".into()],
        Action::WillChoose(own) => {
            return vec![format!("page.once(\"filechooser\", (chooser) => chooser.setFiles({}));", file(own))];
        }
        Action::Remember => return vec![format!("const before = await shownText({});", locator(&[]))],
        Action::ForgetDialogs => return vec!["dialogs.messages.length = 0;".into()],
        Action::Settle { keeps_mouse } => format!("settled({})", if *keeps_mouse { "{ keepMouse: true }" } else { "" }),
        Action::Comment(text) => return comment("//", text),
    };
    vec![format!("await {call};")]
}

fn within(probe: &str, times: &Times) -> Vec<String> {
    let (min, max) = (*times.start(), *times.end());
    let matchers = match min == max {
        true => vec![format!("toBe({min})")],
        false => {
            let least = (min > 0).then(|| format!("toBeGreaterThanOrEqual({min})"));
            least.into_iter().chain((max < usize::MAX).then(|| format!("toBeLessThanOrEqual({max})"))).collect()
        }
    };
    matchers.iter().map(|matcher| format!("await expect.poll(() => {probe}).{matcher};")).collect()
}

fn assertions(check: &Check) -> Vec<String> {
    let not = |holds: bool| if holds { "" } else { ".not" };
    let none_match =
        |all: &str, regex: &str| vec![format!("expect({all}).not.toContainEqual(expect.stringMatching(/{regex}/));")];
    let call = match check {
        Check::NoError(regex) => return none_match("errors", regex),
        Check::NoServerError(regex) => return none_match("serverErrors", regex),
        Check::Responds => format!("expect({}).toBeAttached()", locator(&[])),
        Check::Count(of, times) if times.start() == times.end() => {
            format!("expect({}).toHaveCount({})", locator(of), times.end())
        }
        Check::Count(of, times) if *times == (1..=usize::MAX) => format!("expect({}).not.toHaveCount(0)", locator(of)),
        Check::Count(of, times) => return within(&format!("{}.count()", locator(of)), times),
        Check::Shows(scope, text, times) => {
            return within(&format!("timesShown({}, {})", locator(scope), quoted(text)), times);
        }
        Check::Contains(scope, text) => {
            format!("expect.poll(() => shownText({})).toContain({})", locator(scope), quoted(text))
        }
        Check::Differs(scope, ordered, others) => {
            let others = if others.is_empty() { String::new() } else { format!(", [{}]", quoted_list(others)) };
            format!("expect.poll(() => showsJust({}, [{}]{others})).toBe(false)", locator(scope), quoted_list(ordered))
        }
        Check::Value(field, text) => format!("expect({}).toHaveValue({})", locator(field), quoted(text)),
        Check::Selected(of, labels) => {
            format!("expect.poll(() => {}.evaluate(selectedLabels)).toBe({})", locator(of), quoted(labels))
        }
        Check::Checked(of, is_checked) => format!("expect({}){}.toBeChecked()", locator(of), not(*is_checked)),
        Check::Enabled(of, is_enabled) => {
            format!("expect.poll(() => {}.evaluate(isEnabled)).toBe({is_enabled})", locator(of))
        }
        Check::Changes => format!("expect.poll(() => shownText({})).not.toBe(before)", locator(&[])),
        Check::Address(regex) => format!("expect(page).toHaveURL(/{regex}/)"),
        Check::Title(title, holds) => format!("expect(page){}.toHaveTitle({})", not(*holds), quoted(title)),
        Check::Dialog(message, holds) => {
            format!("expect.poll(() => dialogs.messages){}.toContain({})", not(*holds), quoted(message))
        }
    };
    vec![format!("await {call};")]
}
