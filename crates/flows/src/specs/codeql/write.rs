//! Writes `summaryModel` and `neutralModel` rows.

use super::constructor_name;
use crate::specs::CONSTRUCTOR;
use crate::specs::port::{Entry, Port};
use crate::specs::signature::{is_plain, is_plain_class, split_package};

/// CodeQL knows a fixed list of origins. This one says "by data flow, unchecked", so hand-written models win over it.
const PROVENANCE: &str = "df-generated";

/// Only plain names pass, so they need no escaping between quotes.
pub fn can_name(Entry { method, signature, .. }: &Entry) -> bool {
    let name = &method.method;
    is_plain_class(&method.class)
        && (name == CONSTRUCTOR || (is_plain(name) && name != constructor_name(&method.class)))
        && signature.classes().all(is_plain_class)
}

pub fn write(entries: &[Entry]) -> Vec<(String, String)> {
    let (mut summaries, mut neutrals) = (Vec::new(), Vec::new());
    for Entry { method, signature, flows } in entries {
        let (package, class) = split_package(&method.class);
        let name = if method.method == CONSTRUCTOR { constructor_name(class) } else { &method.method };
        let class = format!(r#""{package}", "{class}""#);
        let member = format!(r#""{name}", "({})""#, signature.parameters.join(","));
        if flows.is_empty() {
            neutrals.push(format!(r#"{class}, {member}, "summary", "{PROVENANCE}""#));
        }
        for (source, sink) in flows {
            // Not for subtypes: what one implementation did says nothing about those that override it.
            let (input, output) = (access_path(*source), access_path(*sink));
            summaries.push(format!(r#"{class}, False, {member}, "", "{input}", "{output}", "taint", "{PROVENANCE}""#));
        }
    }
    let mut text = "# Flows that Tracelode lifted from recorded executions.\nextensions:\n".to_owned();
    text += &extension("summaryModel", &summaries);
    if !neutrals.is_empty() {
        text += &extension("neutralModel", &neutrals);
    }
    vec![("tracelode.model.yml".to_owned(), text)]
}

fn extension(extensible: &str, rows: &[String]) -> String {
    let data =
        if rows.is_empty() { " []".to_owned() } else { rows.iter().map(|row| format!("\n      - [{row}]")).collect() };
    format!("  - addsTo:\n      pack: codeql/java-all\n      extensible: {extensible}\n    data:{data}\n")
}

fn access_path(port: Port) -> String {
    match port {
        Port::This => "Argument[this]".to_owned(),
        Port::Arg(number) => format!("Argument[{}]", number - 1),
        Port::Return => "ReturnValue".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use crate::specs::Format;
    use crate::specs::testing::{exported, specs};

    #[test]
    fn a_nested_constructor_is_named_as_codeql_names_it() {
        let files =
            exported(&specs("a.b.Map$Pair.<init>([La/b/Map$Pair;I)V  arg#2 -> this \n a.B.c()V"), Format::CodeQl);
        let expected = r#"
extensions:
  - addsTo:
      pack: codeql/java-all
      extensible: summaryModel
    data:
      - ["a.b", "Map$Pair", False, "Pair", "(a.b.Map$Pair[],int)", "", "Argument[1]", "Argument[this]", "taint", "df-generated"]
"#;
        assert!(files[0].1.ends_with(expected), "{}", files[0].1);
    }
}
