//! Other analysers' models, sources and sinks, as lines that the taint analysis reads.

use std::fmt::Write;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::models::{Models, Parameters};
use super::signature::{PRIMITIVES, element, parameter_list};

/// What FlowDroid calls a source or a sink of no category.
const NO_KIND: &str = "DATA";

/// The pattern of a descriptor with these parameters and any result. A bare class name may be in any package.
fn descriptor(types: &[String]) -> String {
    let one = |name: &String| {
        let (name, dimensions) = element(name);
        let class = || match name.rsplit_once('.') {
            // A dot before a nested class cannot be told from that of a package.
            Some(_) => format!("L{};", name.replace('.', "*")),
            None if name.len() <= 2 => "Ljava/lang/Object;".to_owned(),
            None => format!("L*{name};"),
        };
        "[".repeat(dimensions)
            + &PRIMITIVES.into_iter().find(|(_, it)| *it == name).map_or_else(class, |(code, _)| code.into())
    };
    format!("({})*", types.iter().map(one).collect::<String>())
}

impl Models {
    pub fn taint_lines(&self) -> String {
        let mut lines = String::new();
        for (selector, model) in &self.methods {
            let descriptor = match &selector.parameters {
                Parameters::Any => "(*".to_owned(),
                Parameters::Types(types) => descriptor(types),
                Parameters::Descriptor(descriptor) => descriptor.clone(),
            };
            let rules: Vec<String> = model.flows.keys().map(|(from, to)| format!("{from} -> {to}")).collect();
            let method = format!("{}.{}{descriptor}", selector.class, selector.method);
            if !method.contains(char::is_whitespace) && (!rules.is_empty() || !model.is_partial) {
                _ = writeln!(lines, "{method} {}", if rules.is_empty() { "none".to_owned() } else { rules.join(", ") });
            }
        }
        lines
    }
}

/// `a.B: java.lang.String name(int)` as a pattern, and whether it has a result and any parameter.
fn pattern(signature: &str) -> Option<(String, bool, bool)> {
    // Soot quotes a name that is one of its own keywords.
    let signature = &signature.trim().replace('\'', "");
    let (class, rest) =
        signature.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(signature).split_once(':')?;
    // FlowDroid's own list has methods without parameters that lack their `(`.
    let rest = rest.strip_suffix(')')?;
    let (head, parameters) = rest.split_once('(').unwrap_or((rest, ""));
    let ((result, name), parameters) = (head.trim().rsplit_once(' ')?, parameter_list(parameters));
    let method = format!("{}.{name}{}", class.trim(), descriptor(&parameters));
    (!method.contains(char::is_whitespace)).then_some((method, result != "void", !parameters.is_empty()))
}

/// `None` if it is not FlowDroid's text or XML. The error has the line.
pub fn flowdroid_sources_and_sinks(text: &str) -> Option<Result<String, String>> {
    if text.contains("<sinkSources") {
        return Some(of_xml(text));
    }
    ["_SOURCE_", "_SINK_", "_BOTH_"].iter().any(|mark| text.contains(mark)).then(|| of_text(text))
}

fn of_text(text: &str) -> Result<String, String> {
    let mut lines = String::new();
    for (number, line) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, it)| !it.is_empty() && !it.starts_with('%'))
    {
        let wrong = || format!("line {number}: expected `<CLASS: TYPE NAME(TYPES)> -> _SOURCE_`, `_SINK_` or `_BOTH_`");
        let (entry, role) = line.rsplit_once("->").ok_or_else(wrong)?;
        let Some(end) = entry.find(")>") else {
            return Err(format!("line {number}: only methods can be sources and sinks here, and this is none"));
        };
        let (method, has_result, has_parameters) = pattern(&entry[..end + 2]).ok_or_else(wrong)?;
        let (role, kind) = role.trim().split_once('|').unwrap_or((role.trim(), NO_KIND));
        let source = format!("${} -> {}", word(kind), if has_result { "return" } else { "this" });
        let sink = format!("{} -> !{}", if has_parameters { "args" } else { "this" }, word(kind));
        _ = match role {
            "_SOURCE_" => writeln!(lines, "{method} {source}"),
            "_SINK_" => writeln!(lines, "{method} {sink}"),
            "_BOTH_" => writeln!(lines, "{method} {source}, {sink}"),
            "_NONE_" => Ok(()),
            _ => return Err(wrong()),
        };
    }
    Ok(lines)
}

fn word(kind: &str) -> String {
    kind.trim().replace(|c: char| !c.is_alphanumeric(), "_")
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn of_xml(text: &str) -> Result<String, String> {
    let mut reader = Reader::from_str(text);
    let (mut lines, mut kind, mut method, mut port) = (String::new(), NO_KIND.to_owned(), None, String::new());
    loop {
        let event = reader.read_event();
        let line =
            1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..(reader.buffer_position() as usize).min(text.len())])
                .count();
        let element = match event.map_err(|error| format!("line {line}: {error}"))? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(lines),
            _ => continue,
        };
        let is_set = |name: &str| attribute(&element, name).as_deref() == Some("true");
        match element.local_name().as_ref() {
            "category" => kind = attribute(&element, "id").map_or_else(|| NO_KIND.into(), |id| word(&id)),
            "field" => {
                return Err(format!("line {line}: only methods can be sources and sinks here, and this is a field"));
            }
            "method" => {
                let found = attribute(&element, "signature").and_then(|it| pattern(&it));
                let (found, ..) =
                    found.ok_or_else(|| format!("line {line}: expected signature=\"CLASS: TYPE NAME(TYPES)\""))?;
                let is_callback = attribute(&element, "callType").is_some_and(|it| it.eq_ignore_ascii_case("callback"));
                method = Some(if is_callback { format!("callback {found}") } else { found });
            }
            "base" => port = "this".into(),
            "return" => port = "return".into(),
            "param" => {
                let index = attribute(&element, "index").and_then(|it| it.parse::<u8>().ok());
                port = format!(
                    "arg#{}",
                    u32::from(index.ok_or_else(|| format!("line {line}: a param needs an index"))?) + 1
                );
            }
            "accessPath" if let Some(method) = &method => {
                lines.extend(is_set("isSource").then(|| format!("{method} ${kind} -> {port}\n")));
                lines.extend(is_set("isSink").then(|| format!("{method} {port} -> !{kind}\n")));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_flowdroid_s_lists_become_lines() {
        let text = "% ids\n<a.Phone: java.lang.String id()> a.permission.READ -> _SOURCE_\n<a.Net: void <init>(byte[],a.B)> -> _SINK_|WEB";
        assert_eq!(
            flowdroid_sources_and_sinks(text).unwrap().unwrap(),
            "a.Phone.id()* $DATA -> return\na.Net.<init>([BLa*B;)* args -> !WEB\n"
        );
        let xml = r#"<sinkSources><category id="SMS"><method signature="&lt;a.Sms: void send(int,long)&gt;">
            <param index="1"><accessPath isSource="false" isSink="true"/></param></method></category></sinkSources>"#;
        assert_eq!(flowdroid_sources_and_sinks(xml).unwrap().unwrap(), "a.Sms.send(IJ)* arg#2 -> !SMS\n");
        assert!(flowdroid_sources_and_sinks("\n<a.B: int f> -> _SINK_").unwrap().unwrap_err().starts_with("line 2: "));
        assert_eq!(flowdroid_sources_and_sinks("a.B.c(* args -> !LOG"), None);
    }
}
