//! Reads a summary file. A field of an object counts as the object.

use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use tracelode_core::Result;

use crate::specs::models::{Claim, DEEPEST_NESTING, ModelFile, Parameters, Selector};
use crate::specs::port::Port;
use crate::specs::signature::parameter_list;

/// The `from` or `to` of a flow.
#[derive(Clone, Copy, Default)]
enum End {
    Port(Port),
    EveryArgument,
    /// Part of a call that the method makes.
    Gap,
    #[default]
    Unknown,
}

/// What has been read of the `<method>` that is open.
#[derive(Default)]
struct OpenMethod {
    /// Absent if its `id` is no signature.
    selector: Option<Selector>,
    claims: Vec<Claim>,
    from: End,
    to: End,
}

/// Says whether the file is a summary.
pub fn read(text: &str, path: &Path, file: &mut ModelFile) -> Result<bool> {
    let class = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut method = OpenMethod::default();
    let (mut depth, mut is_summary) = (0_usize, false);
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..position].iter().filter(|byte| **byte == b'\n').count();
        counted = position;
        match reader.read_event().map_err(|cause| file.error(line, cause))? {
            Event::Start(tag) if depth == 0 && tag.name().as_ref() != "summary" => return Ok(is_summary),
            Event::Start(_) if depth == DEEPEST_NESTING => return Err(file.too_deep(line)),
            Event::Start(tag) => {
                (depth, is_summary) = (depth + 1, true);
                match tag.name().as_ref() {
                    "method" => {
                        let id = attribute(&tag, "id").map_err(|cause| file.error(line, cause))?.unwrap_or_default();
                        method = OpenMethod { selector: selector(&class, &id), ..Default::default() };
                        if method.selector.is_none() {
                            file.warn(line, format_args!("`{id}` is not a method signature"));
                        }
                    }
                    "from" => method.from = end(&tag).map_err(|cause| file.error(line, cause))?,
                    "to" => method.to = end(&tag).map_err(|cause| file.error(line, cause))?,
                    "clear" => method.claims.push(Claim::Other("clearing of taint")),
                    _ => {}
                }
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                match tag.name().as_ref() {
                    "flow" => method.finish_flow(line),
                    "method" => {
                        if let OpenMethod { selector: Some(selector), claims, .. } = std::mem::take(&mut method) {
                            file.list(selector, claims);
                        }
                    }
                    _ => {}
                }
            }
            Event::Eof if depth > 0 => return Err(file.error(line, "the file ends before `</summary>`")),
            Event::Eof => return Ok(is_summary),
            _ => {}
        }
    }
}

impl OpenMethod {
    fn finish_flow(&mut self, line: usize) {
        match (std::mem::take(&mut self.from), std::mem::take(&mut self.to)) {
            (End::Gap, _) | (_, End::Gap) => self.claims.push(Claim::Callback),
            (End::Port(source), End::Port(sink)) => self.claims.push(Claim::Flow(source, sink)),
            // Made for `invokedynamic`, where the arguments are those of the call site and not of this method.
            (End::EveryArgument, _) => self.claims.push(Claim::Other("flow from any argument of a call site")),
            _ => self.claims.push(Claim::Odd(line, "a flow needs a `from` and a `to` of a known kind".to_owned())),
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> quick_xml::Result<Option<String>> {
    let value = tag.try_get_attribute(name)?.map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0));
    Ok(value.transpose()?.map(String::from))
}

fn end(tag: &BytesStart) -> quick_xml::Result<End> {
    if attribute(tag, "gap")?.is_some_and(|gap| !gap.is_empty()) {
        return Ok(End::Gap);
    }
    Ok(match (attribute(tag, "sourceSinkType")?.as_deref(), attribute(tag, "ParameterIndex")?.as_deref()) {
        (Some("Field"), _) => End::Port(Port::This),
        (Some("Return"), _) => End::Port(Port::Return),
        (Some("Parameter"), Some("*")) => End::EveryArgument,
        (Some("Parameter"), Some(index)) => index.parse().ok().and_then(Port::at_index).map_or(End::Unknown, End::Port),
        _ => End::Unknown,
    })
}

/// From `int get(long)` or `<a.B: int get(long)>`. Soot puts a name in quotes if it is one of its keywords.
fn selector(class: &str, id: &str) -> Option<Selector> {
    let id = id.replace('\'', "");
    let (head, rest) = id.split_once('(')?;
    let (parameters, _) = rest.split_once(')')?;
    Some(Selector::new(class, head.split_whitespace().last()?, Parameters::Types(parameter_list(parameters))))
}

#[cfg(test)]
mod tests {
    use crate::specs::testing::{failure, listing, read_files};

    #[test]
    fn fields_count_as_their_object_and_gaps_are_left_out() {
        let text = r#"<summary><methods>
<method id="&lt;a.B: a.B put(int, a.F)&gt;">
  <constraints><key sourceSinkType="Parameter" ParameterIndex="0"/></constraints>
  <flows>
    <flow><from sourceSinkType="Parameter" ParameterIndex="0"/><to sourceSinkType="Field" AccessPath="[a.B: int x]"/></flow>
    <flow><from sourceSinkType="Field" AccessPath="[a.B: int x]"/><to sourceSinkType="Field"/></flow>
    <flow><from sourceSinkType="Return" gap="1"/><to sourceSinkType="Return"/></flow>
  </flows>
  <clears><clear sourceSinkType="Field"/></clears>
</method>
<method id="int size"/>
<method id="void 'to'()"/>
</methods></summary>"#;
        let models = read_files(&[("a.B.xml", text)]).unwrap();
        assert_eq!(listing(&models), ["a.B.put(int,a.F) arg#1>this …", "a.B.to()"]);
        assert_eq!(models.left_out.0.values().collect::<Vec<_>>(), [&1; 4]);
        assert!(models.warnings[0].ends_with("a.B.xml:11: `int size` is not a method signature"));
    }

    #[test]
    fn bad_files_are_refused_with_the_line() {
        assert_eq!(failure("a.xml", "<summary>\n<methods>"), "a.xml:2: the file ends before `</summary>`");
        assert!(failure("a.xml", "<summary>\n\n</methods>").starts_with("a.xml:3: "));
        let entity = "<!DOCTYPE summary [<!ENTITY e 'x'>]>\n<summary><method id='&e;'/></summary>";
        assert!(failure("a.xml", entity).starts_with("a.xml:2: "));
    }
}
