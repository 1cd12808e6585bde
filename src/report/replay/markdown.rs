//! A finding as a bug report, to paste into an issue tracker.

use itertools::Itertools;
use tracelode_core::text::{collapsed, printable};
use tracelode_core::trace::{Flags, Input, Target, event_text, label};

use super::Replay;
use super::input::Text;
use super::recorded::{Recorded, RecordedStep};
use super::rendered::{Content, Rendered};

pub(super) fn render(replay: &Replay) -> Rendered {
    let (recorded, defect) = (&replay.recorded, replay.defect.as_ref());
    let mut blocks = vec![format!("# {}", plain(defect.map_or(&recorded.finding_id, |it| &it.summary)))];
    let facts = defect.into_iter().flat_map(|it| [("App", &it.app), ("Build", &it.build), ("Screen", &it.screen_name)]);
    let facts =
        facts.filter_map(|(name, value)| Some((name, value.as_ref()?))).chain([("Finding", &recorded.finding_id)]);
    blocks.push(facts.map(|(name, value)| format!("- {name}: {}", code(value))).join("\n"));

    let start = match &recorded.start_url {
        Some(url) => format!("Open {}.", code(url)),
        None => "Start the app.".to_owned(),
    };
    let texts = replay.steps[replay.steps.len() - recorded.steps.len()..].iter().map(|step| step.text.as_ref());
    let steps = recorded.steps.iter().zip(texts).skip_while(|(step, _)| step.lifecycle.is_some());
    let steps = [start].into_iter().chain(steps.map(|(step, text)| in_words(recorded, step, text)));
    blocks.push("## Steps to reproduce".into());
    blocks.push((1..).zip(steps).map(|(nth, step)| format!("{nth}. {step}")).join("\n"));
    blocks.extend(replay.shortening.as_ref().map(|how| format!("{}.", plain(how))));

    if let Some(defect) = defect {
        let expected = match (&defect.expected, &defect.crash, &defect.usual) {
            (Some(expected), ..) => plain(expected),
            (_, Some(_), _) => "No error.".to_owned(),
            (.., Some(_)) => "The last step does what it does in the other runs.".to_owned(),
            _ => "The finding does not say.".to_owned(),
        };
        blocks.extend(["## Expected".into(), expected, "## Got".into()]);
        blocks.push(plain(defect.got.as_ref().unwrap_or(&defect.summary)));
        // Indented, a stack cannot end its own block.
        let stack = defect.crash.as_ref().map(|crash| crash.stack.replace('\t', "    "));
        blocks.extend(stack.map(|stack| stack.lines().map(|line| format!("    {}", printable(line))).join("\n")));
        blocks.extend(defect.cause.iter().flat_map(|cause| ["## Likely cause".into(), plain(cause)]));
    }
    let warnings = replay.steps.iter().flat_map(|step| step.warnings([])).collect();
    let text = blocks.join("\n\n") + "\n";
    Rendered { content: Content::Script { name: format!("{}.md", replay.name()), text }, warnings }
}

fn in_words(recorded: &Recorded, step: &RecordedStep, text: Option<&Text>) -> String {
    if step.lifecycle.as_deref() == Some("launch") {
        return "Start the app again.".into();
    }
    if step.kind == "key" && step.detail.as_deref() == Some("BACK") {
        return "Go back.".into();
    }
    let aimed = recorded.layout(step).zip(step.target.filter(|_| recorded.widget(step).is_some()));
    let caption = match aimed {
        // What a field holds is not its name.
        Some((layout, idx)) if layout.widgets()[idx].flags.has(Flags::EDITABLE) => {
            layout.widgets()[idx].description.as_deref()
        }
        Some((layout, idx)) => label(layout, idx),
        None => step.target_text.as_deref().filter(|_| step.text.is_none()),
    };
    let (class, resource_id, point) =
        (step.target_class.as_deref(), step.target_resource_id.as_deref(), step.x.zip(step.y));
    let widget = class.or(resource_id).or(caption).map(|_| Target::Widget { class, resource_id, caption });
    let mut words = plain(&event_text(&step.kind, widget.or(point.map(Target::Point))));
    let row = aimed.and_then(|(layout, idx)| {
        let row = layout.screen().row_around(idx)?;
        layout.widgets()[row..layout.end(row)]
            .iter()
            .find_map(|it| it.text.as_deref().filter(|text| text.contains(char::is_alphabetic)))
    });
    if let Some(row) = row.filter(|row| Some(*row) != caption && step.kind != "key") {
        words += &format!(" in the row {}", code(row));
    }
    if let Some(detail) = &step.detail {
        let is_held = matches!(Input::of_step(&step.kind, Some(0), None, Some(detail)), Some(Input::ModifiedTouch(..)));
        words += &format!("{} {}", if is_held { " with" } else { "" }, code(detail));
    }
    if let Some((x, y)) = point.filter(|_| step.kind == "drag") {
        let place = recorded.screen(step).iter().find(|it| it.centre() == (x, y)).and_then(|it| it.caption());
        words += &format!(" to {}", place.map_or_else(|| format!("({x}, {y})"), code));
    }
    match text.map(spelled) {
        Some(text) if text.is_empty() => words += ": nothing, so that it is empty",
        Some(text) => words += &format!(": {}", code(&text)),
        None => {}
    }
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

fn spelled(text: &Text) -> String {
    match text {
        Text::Plain(text) => text.clone(),
        Text::Variable(name) => format!("${{{name}}}"),
        Text::Pieces(pieces) => pieces.iter().map(spelled).collect(),
    }
}

/// One line, in which nothing is markup.
fn plain(text: &str) -> String {
    let line = printable(&collapsed(text));
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let is_markup = |at: usize, c: char| {
        r"\`*_[]<>&|~#@$".contains(c) || at == 0 && "-+=".contains(c) || at == digits && at > 0 && ".)".contains(c)
    };
    line.char_indices().flat_map(|(at, c)| is_markup(at, c).then_some('\\').into_iter().chain([c])).collect()
}

/// A code span, between more backticks than the text has in a row.
fn code(text: &str) -> String {
    let text = printable(text);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or_default() + 1);
    let pad = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
