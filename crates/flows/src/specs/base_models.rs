//! Tracelode's own base models: `java.util.ArrayList.add(Ljava/lang/Object;)Z  arg#1 -> this, this -> return`.

use tracelode_core::Result;

use super::Method;
use super::models::{Claim, ModelFile, Parameters, Selector};
use super::port::{Lifted, Port};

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

fn unescape(name: &str) -> Option<String> {
    let mut parts = name.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

pub(super) fn read(text: &str, file: &mut ModelFile) -> Result<bool> {
    let (mut understood, mut first_odd) = (false, None);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with("//") {
            continue;
        }
        if line.contains(['*', '|']) {
            file.leave_out("base model for a pattern of methods");
            understood = true;
        } else if let Some((selector, claims)) = parse_line(line) {
            file.list(selector, claims);
            understood = true;
        } else {
            let cause = format!("expected `class.method(descriptor)  source -> sink, ...` or `none`, found `{line}`");
            first_odd.get_or_insert_with(|| file.error(number, &cause));
            file.warn(number, cause);
        }
    }
    first_odd.filter(|_| !understood).map_or(Ok(understood), Err)
}

fn parse_line(line: &str) -> Option<(Selector, Vec<Claim>)> {
    let (name, flows) = line.split_once(char::is_whitespace)?;
    let (name, descriptor) = name.split_at(name.find('(')?);
    let (class, method) = name.rsplit_once('.')?;
    let selector = Selector::new(&unescape(class)?, &unescape(method)?, Parameters::Descriptor(unescape(descriptor)?));
    let flow = |text: &str| {
        let (source, sink) = text.split_once("->")?;
        Some(Claim::Flow(Port::parse(source.trim())?, Port::parse(sink.trim())?))
    };
    let claims = match flows.trim() {
        "none" => Vec::new(),
        flows => flows.split(',').map(flow).collect::<Option<_>>()?,
    };
    Some((selector, claims))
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
        assert!(failure("a.models", "// note\na.B.c()V  arg#0 -> this").starts_with("a.models:2: expected `class."));
    }
}
