//! Tracelode's own base models: `java.util.ArrayList.add(Ljava/lang/Object;)Z  arg#1 -> this, this -> return`.

use tracelode_core::Result;
use tracelode_core::trace::{BaseModel, Ports, Relation};

use super::Method;
use super::models::{Claim, ModelFile, Parameters, Selector};
use super::port::Lifted;

/// In a base model `*` and `|` make a pattern, even when escaped, and the line would speak for other methods too.
pub(super) fn can_name(Method { class, method, descriptor, .. }: &Method) -> bool {
    descriptor.starts_with('(')
        && [class, method, descriptor].iter().all(|name| !name.is_empty() && !name.contains(['*', '|']))
}

pub(super) fn write(methods: &[Lifted]) -> Vec<(String, String)> {
    let mut text = "// Flows that Tracelode lifted from recorded executions.\n".to_owned();
    for Lifted { method, flows } in methods {
        let flows: Vec<String> = flows.iter().map(|(source, sink)| format!("{source} -> {sink}")).collect();
        let flows = if flows.is_empty() { "none".to_owned() } else { flows.join(", ") };
        let (class, name) = (escape(&method.class, "(/"), escape(&method.method, "(."));
        text += &format!("{class}.{name}{}  {flows}\n", escape(&method.descriptor, ""));
    }
    vec![("tracelode.models".to_owned(), text)]
}

/// `separators` would end this part of the line early, or start a comment.
fn escape(name: &str, separators: &str) -> String {
    let mut escaped = String::new();
    for c in name.chars() {
        if c.is_whitespace() || c.is_control() || c == '%' || separators.contains(c) {
            escaped.extend(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

pub(super) fn read(text: &str, file: &mut ModelFile) -> Result<bool> {
    let (mut understood, mut first_odd) = (false, None);
    for (number, (method, rules)) in
        (1..).zip(text.lines()).filter_map(|(nth, line)| Some((nth, BaseModel::split(line)?)))
    {
        match BaseModel::parse(method, rules) {
            _ if method.contains(['*', '|']) => file.leave_out("base model for a pattern of methods"),
            Ok(model) => list(&model, file),
            Err(cause) => {
                first_odd.get_or_insert_with(|| file.error(number, &cause));
                file.warn(number, cause);
                continue;
            }
        }
        understood = true;
    }
    first_odd.filter(|_| !understood).map_or(Ok(understood), Err)
}

fn list(model: &BaseModel, file: &mut ModelFile) {
    let flow = |rule: &_| match *rule {
        (Ports::One(source), Relation::Flows, Ports::One(sink)) => Some(Claim::Flow(source, sink)),
        _ => None,
    };
    let parameters = Parameters::Descriptor(model.descriptor_pattern().into());
    match model.rules.iter().map(flow).collect::<Option<Vec<_>>>() {
        Some(claims) => {
            file.list(Selector::new(model.class().unwrap_or_default(), model.method_pattern(), parameters), claims)
        }
        None => file.leave_out("base model with a rule that is no plain flow"),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Format;
    use super::super::testing::{exported, failure, specs};

    #[test]
    fn a_method_is_one_line() {
        let mut specs = specs("a.B.add(I)Z  this -> return, arg#1 -> this \n a.B.odd(x)");
        specs.methods[1].method = "100% sure.".to_owned();
        let files = exported(&specs, Format::Models);
        let lines: Vec<&str> = files[0].1.lines().skip(1).collect();
        assert_eq!(lines, ["a.B.100%25%20sure%2E(x)  none", "a.B.add(I)Z  this -> return, arg#1 -> this"]);
    }

    #[test]
    fn a_file_without_one_good_line_is_an_error() {
        assert!(
            failure("a.models", "// note\na.B.c()V  arg#0 -> this").starts_with("a.models:2: expected this, arg#1")
        );
    }
}
