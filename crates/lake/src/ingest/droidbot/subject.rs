//! Works out which app, and which build of it, a folder recorded. Folder names are not trusted.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use tracelode_core::secrets::Secrets;
use tracelode_core::text::decode;
use tracelode_formats::android::version_name;
use tracelode_formats::droidbot::event::RecordedEvent;

use super::folder::RunFolder;
use crate::ingest::files::{parse_json, read_bytes};
use crate::ingest::input::Input;
use crate::ingest::recording::{Issue, Subject};

pub(super) fn identify<'a>(
    folder: &RunFolder,
    events: impl Iterator<Item = &'a RecordedEvent> + Clone,
    renamed: Option<&str>,
    secrets: &Arc<Secrets>,
    issues: &mut Vec<Issue>,
) -> Subject {
    let dumped: Vec<(&str, &Input)> = (folder.about.iter())
        .filter_map(|file| Some((file.name.strip_prefix("dumpsys_package_")?.strip_suffix(".txt")?, &file.input)))
        .collect();
    let commanded =
        |verb: &str| events.clone().find_map(|event| package_in_command(event.event.detail.as_deref()?, verb));
    let launched = commanded("start");
    let graph = folder.about.iter().find(|file| file.name == "utg.js");
    let from_graph =
        graph.and_then(|file| package_in_graph(&file.input, issues).map_err(|issue| issues.push(issue)).ok()?);
    let from_dump =
        dumped.iter().find(|(package, _)| Some(*package) == launched).or(dumped.first()).map(|(package, _)| *package);
    let package = from_graph.or_else(|| {
        from_dump
            .or(launched)
            .or_else(|| commanded("force-stop"))
            .or_else(|| most_touched(events.clone()))
            .map(str::to_owned)
    });
    let dump = dumped.iter().find(|(dumped, _)| Some(*dumped) == package.as_deref());
    // The recorder leaves this file empty when the device does not answer; that costs only the build.
    let build = dump.and_then(|(_, file)| match read_bytes(file) {
        Ok(bytes) => version_name(&decode(&bytes).0),
        Err(issue) => {
            issues.extend((issue.problem != "empty_file").then_some(issue));
            None
        }
    });
    let subject = Subject::new(package, build, renamed, secrets);
    if subject.is_nameless() && renamed.is_none() {
        let message =
            format!("nothing in the folder names the app, so it is called `{}`; name it with --app", subject.app);
        issues.push(Issue::missing("unknown_app", &folder.path, message));
    }
    subject
}

/// `utg.js` is `var utg = ` and a JSON object.
fn package_in_graph(file: &Input, issues: &mut Vec<Issue>) -> Result<Option<String>, Issue> {
    #[derive(Deserialize)]
    struct Graph {
        app_package: Option<String>,
    }
    let (text, _) = decode(&read_bytes(file)?);
    let (prelude, object) = text.split_at(text.find('{').unwrap_or(0));
    // Keeping the prelude's line ends keeps the line numbers in an error right.
    let json = "\n".repeat(prelude.matches('\n').count()) + object.trim_end().trim_end_matches(';');
    let graph: Graph = parse_json(json.as_bytes(), &file.path, "a DroidBot transition graph", issues)?;
    Ok(graph.app_package.filter(|package| !package.is_empty()))
}

/// The package in `am start [options] package/activity`, `am start -n package/activity` or `am force-stop package`.
fn package_in_command<'a>(command: &'a str, verb: &str) -> Option<&'a str> {
    let words: Vec<&str> = command.split_whitespace().map(|word| word.trim_matches(['\'', '"'])).collect();
    let named = match words.as_slice() {
        ["am", used, ..] if *used != verb => return None,
        ["am", ..] if words.contains(&"-n") => words.iter().skip_while(|word| **word != "-n").nth(1)?,
        ["am", .., "-a" | "-c" | "-d" | "-t", _] => return None,
        ["am", _, .., last] => last,
        _ => return None,
    };
    let package = named.split('/').next()?;
    (!package.is_empty() && package.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_')))
        .then_some(package)
}

fn most_touched<'a>(events: impl Iterator<Item = &'a RecordedEvent>) -> Option<&'a str> {
    let counts = events.filter_map(|event| event.package.as_deref()).counts();
    counts.into_iter().max_by_key(|&(package, count)| (count, package)).map(|(package, _)| package)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_is_found_in_each_form_of_command() {
        assert_eq!(package_in_command("am start a.b/a.b.Main", "start"), Some("a.b"));
        assert_eq!(package_in_command("am start --start-profiler /data/x a.b/.Main", "start"), Some("a.b"));
        assert_eq!(package_in_command("am start -n 'a.b/.Main' -d http://x/y", "start"), Some("a.b"));
        assert_eq!(package_in_command("am start -a android.intent.action.VIEW", "start"), None);
        assert_eq!(package_in_command("am force-stop a.b", "start"), None);
        assert_eq!(package_in_command("am force-stop a.b", "force-stop"), Some("a.b"));
    }
}
