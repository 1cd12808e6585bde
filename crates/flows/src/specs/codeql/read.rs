//! Reads `summaryModel` and `neutralModel` rows.

use tracelode_core::Result;

use super::constructor_name;
use super::yaml::{self, Node};
use crate::specs::CONSTRUCTOR;
use crate::specs::models::{Claim, ModelFile, Parameters, Selector};
use crate::specs::port::Port;
use crate::specs::signature::parameter_list;

/// Two ranges multiply, so a short row could otherwise stand for 65,000 flows.
const MOST_FLOWS_IN_A_ROW: usize = 256;

/// Says whether the file is a data extension.
pub fn read(text: &str, file: &mut ModelFile) -> Result<bool> {
    let documents = yaml::parse(text, file)?;
    let lists: Vec<&Node> = documents.iter().filter_map(|document| document.get("extensions")).collect();
    for list in &lists {
        for extension in list.items().ok_or_else(|| file.error(list.line, "`extensions` is not a list"))? {
            read_extension(extension, file)?;
        }
    }
    Ok(!lists.is_empty())
}

fn read_extension(extension: &Node, file: &mut ModelFile) -> Result<()> {
    let target = |key| extension.get("addsTo")?.get(key)?.text();
    let rows = extension.get("data").and_then(Node::items);
    let (Some(pack), Some(extensible), Some(rows)) = (target("pack"), target("extensible"), rows) else {
        return Err(
            file.error(extension.line, "an extension needs `addsTo.pack`, `addsTo.extensible` and a list `data`")
        );
    };
    for row in rows {
        let cells: Option<Vec<&str>> = row.items().and_then(|cells| cells.iter().map(Node::text).collect());
        match (extensible, &cells.unwrap_or_default()[..]) {
            _ if !pack.contains("java") => file.leave_out("model for another language"),
            ("summaryModel", [_, _, _, "", _, _, _, _, _, _]) => file.leave_out("model of a whole type"),
            ("summaryModel", [package, class, subtypes, name, signature, _, input, output, _, _]) => {
                let with_subtypes = subtypes.eq_ignore_ascii_case("true");
                let selector = Selector { with_subtypes, ..selector(package, class, name, signature) };
                file.list(selector, claims(input, output, row.line));
            }
            // Older files have no column for the kind.
            (
                "neutralModel",
                [package, class, name, signature, "summary", _] | [package, class, name, signature, _],
            ) => {
                file.list(selector(package, class, name, signature), []);
            }
            ("summaryModel", _) => file.warn(row.line, "a summary row needs 10 values"),
            ("neutralModel", cells) if cells.len() != 6 => file.warn(row.line, "a neutral row needs 6 values"),
            _ => file.leave_out("source, sink or other model that is no summary"),
        }
    }
    Ok(())
}

fn selector(package: &str, class: &str, name: &str, signature: &str) -> Selector {
    // Older files write `List<>` and `List<E>`.
    let [class, name] = [class, name].map(|name| name.split_once('<').map_or(name, |(raw, _)| raw));
    let name = if name == constructor_name(class) { CONSTRUCTOR } else { name };
    let parameters = match signature {
        "" => Parameters::Any,
        _ => Parameters::Types(parameter_list(signature.trim_matches(['(', ')']))),
    };
    let class = if package.is_empty() { class.to_owned() } else { format!("{package}.{class}") };
    Selector::new(&class, name, parameters)
}

fn claims(input: &str, output: &str, line: usize) -> Vec<Claim> {
    if [input, output].iter().any(|path| path.contains("].Parameter") || path.contains("].ReturnValue")) {
        return vec![Claim::Callback];
    }
    match (roots(input), roots(output)) {
        (Some(sources), Some(sinks)) if (1..=MOST_FLOWS_IN_A_ROW).contains(&(sources.len() * sinks.len())) => {
            sources.iter().flat_map(|source| sinks.iter().map(|sink| Claim::Flow(*source, *sink))).collect()
        }
        _ => vec![Claim::Odd(line, format!("cannot read the flow from `{input}` to `{output}`"))],
    }
}

/// Where an access path such as `Argument[this,0..2].Element` starts.
fn roots(path: &str) -> Option<Vec<Port>> {
    if path.split('.').next() == Some("ReturnValue") {
        return Some(vec![Port::Return]);
    }
    let (positions, _) = path.strip_prefix("Argument[")?.split_once(']')?;
    let position = |text: &str| if text.trim() == "this" { Some(-1) } else { text.trim().parse::<i16>().ok() };
    let mut ports = Vec::new();
    for range in positions.split(',') {
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        for at in position(first)?..=position(last)? {
            ports.push(if at == -1 { Port::This } else { Port::at_index(usize::try_from(at).ok()?)? });
        }
        (ports.len() <= MOST_FLOWS_IN_A_ROW).then_some(())?;
    }
    Some(ports)
}

#[cfg(test)]
mod tests {
    use crate::specs::testing::{failure, listing, read_files};

    #[test]
    fn access_paths_are_cut_down_to_their_roots() {
        let text = r#"extensions:
  - addsTo: {pack: codeql/java-all, extensible: summaryModel}
    data:
      - ["a", "B$C", False, "C", "(Map$Entry,int[])", "", "Argument[0..1].Field[a.B.x]", "Argument[-1]", "taint", "manual"]
      - ["a", "B", True, "get", "", "", "Argument[this,1].Element", "ReturnValue.Element", "value", "manual"]
      - ["a", "B", True, "get", "", "", "Argument[this].MapKey", "Argument[this].MapValue", "value", "manual"]
      - ["a", "B", True, "each", "()", "", "Argument[this]", "Argument[0].Parameter[0]", "value", "manual"]
      - ["a", "B", True, "wide", "()", "", "Argument[0..9999]", "ReturnValue", "value", "manual"]
      - ["a", "B"]
  - addsTo: {pack: codeql/java-all, extensible: neutralModel}
    data: [["a", "B", "size", "()", "summary", "manual"], ["a", "B", "log", "()", "sink", "manual"]]
"#;
        let models = read_files(&[("a.yml", text)]).unwrap();
        let expected = [
            "a.B.each() …",
            "a.B.get(*) this>return arg#2>return",
            "a.B.size()",
            "a.B.wide() …",
            "a.B$C.<init>(Map$Entry,int[]) arg#1>this arg#2>this",
        ];
        assert_eq!(listing(&models), expected);
        assert_eq!(models.left_out.0.values().collect::<Vec<_>>(), [&2, &1, &1, &1]);
        assert!(models.warnings[1].ends_with("a.yml:9: a summary row needs 10 values"));
    }

    #[test]
    fn an_extension_file_may_be_empty() {
        assert_eq!(read_files(&[("a.yml", "extensions:\n")]).unwrap().files, 1);
    }

    #[test]
    fn bad_files_are_refused_with_the_line() {
        assert_eq!(failure("a.yml", "a: &a [x, x]\nb: [*a, *a]"), "a.yml:2: YAML aliases are not supported");
        assert_eq!(failure("a.yml", "\nextensions: 3"), "a.yml:2: `extensions` is not a list");
        assert!(failure("a.yml", "extensions:\n  - [\"a").starts_with("a.yml:2: "));
    }
}
