//! Writes annotated Java stubs.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ANNOTATIONS;
use crate::specs::models::DEEPEST_NESTING;
use crate::specs::port::{Entry, Port};
use crate::specs::signature::{element, split_package};
use crate::specs::{CONSTRUCTOR, Class};

const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native new \
    null package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try void volatile while";
/// Fine for a method or a package, but not for a class.
const RESTRICTED: [&str; 5] = ["permits", "record", "sealed", "var", "yield"];

fn is_identifier(name: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() || matches!(c, '_' | '$');
    name.starts_with(is_letter)
        && name.chars().all(|c| is_letter(c) || c.is_ascii_digit())
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}

fn is_class_identifier(name: &str) -> bool {
    is_identifier(name) && !RESTRICTED.contains(&name)
}

/// Java has no escape that would make any other name an identifier.
pub fn can_name(Entry { method, signature, .. }: &Entry) -> bool {
    let can_name_class =
        |class: &str| class.split('.').all(is_identifier) && is_class_identifier(split_package(class).1);
    (method.method == CONSTRUCTOR || is_identifier(&method.method))
        && can_name_class(&method.class)
        && signature.classes().all(can_name_class)
}

/// The names from the top-level class inwards. `Outer$1` cannot be declared in `Outer`, so it keeps its whole name.
fn nesting(class: &str) -> Vec<&str> {
    let names: Vec<&str> = class.split('$').collect();
    let can_nest = names.len() < DEEPEST_NESTING && names.iter().all(|name| is_class_identifier(name));
    if can_nest { names } else { vec![class] }
}

fn source_type(name: &str) -> String {
    let (element, dimensions) = element(name);
    let (package, class) = split_package(element);
    format!(
        "{package}{}{}{}",
        if package.is_empty() { "" } else { "." },
        nesting(class).join("."),
        "[]".repeat(dimensions)
    )
}

#[derive(Default)]
struct Stub<'a> {
    /// Absent for a class that only encloses others.
    class: Option<&'a Class>,
    methods: Vec<&'a Entry<'a>>,
    nested: BTreeMap<&'a str, Stub<'a>>,
}

pub fn write(entries: &[Entry], classes: &[Class], parameter_names: bool) -> Vec<(String, String)> {
    let classes: FxHashMap<&str, &Class> = classes.iter().map(|class| (class.class.as_str(), class)).collect();
    let mut packages: BTreeMap<&str, Stub> = BTreeMap::new();
    for entry in entries {
        let (package, class) = split_package(&entry.method.class);
        let package = packages.entry(package).or_default();
        let stub = nesting(class).into_iter().fold(package, |outer, name| outer.nested.entry(name).or_default());
        stub.class = classes.get(entry.method.class.as_str()).copied();
        stub.methods.push(entry);
    }
    let mut files = Vec::new();
    for (package, top_level) in &packages {
        let (folder, declaration) = match *package {
            "" => Default::default(),
            _ => (package.replace('.', "/") + "/", format!("package {package};\n\n")),
        };
        for (name, stub) in &top_level.nested {
            let mut text = format!(
                "// Flows that Tracelode lifted from recorded executions.\n\
                 {declaration}import {ANNOTATIONS}.Flow;\nimport {ANNOTATIONS}.STAMP;\n"
            );
            stub.write(name, "", parameter_names, &mut text);
            files.push((format!("{folder}{name}.java"), text));
        }
    }
    files
}

impl Stub<'_> {
    fn write(&self, name: &str, indent: &str, parameter_names: bool, text: &mut String) {
        let access = if self.class.is_none_or(|class| class.access == "public") { "public " } else { "" };
        // An inner class would get the outer object as a parameter, which its constructors' descriptors already have.
        let kind = if indent.is_empty() { "class" } else { "static class" };
        *text += &format!("\n{indent}{access}{kind} {name} {{");
        let inner = format!("{indent}    ");
        for entry in &self.methods {
            *text += &format!("\n{inner}{}\n{inner}{}\n", annotation(entry, parameter_names), declaration(entry, name));
        }
        for (name, stub) in &self.nested {
            stub.write(name, &inner, parameter_names, text);
        }
        *text += &format!("{indent}}}\n");
    }
}

fn annotation(entry: &Entry, parameter_names: bool) -> String {
    let port = |port: &Port| match port {
        Port::Return => "@return".to_owned(),
        Port::Arg(number) if parameter_names => format!("arg{number}"),
        _ => port.to_string(),
    };
    let flow = |(source, sink): &(Port, Port)| format!(r#"@Flow(from = "{}", to = "{}")"#, port(source), port(sink));
    format!("@STAMP(flows = {{{}}})", entry.flows.iter().map(flow).join(", "))
}

fn declaration(Entry { method, signature, .. }: &Entry, class: &str) -> String {
    let access = match method.access.as_str() {
        access @ ("public" | "protected" | "private") => format!("{access} "),
        _ => String::new(),
    };
    let head = match method.method.as_str() {
        CONSTRUCTOR => class.to_owned(),
        name => format!("{}{} {name}", if method.is_static { "static " } else { "" }, source_type(&signature.result)),
    };
    let mut parameters = (1..).zip(&signature.parameters).map(|(nth, name)| format!("{} arg{nth}", source_type(name)));
    // The body of Android's stubs, by which STAMP knows that there is nothing to analyse.
    format!(r#"{access}{head}({}) {{ throw new RuntimeException("Stub!"); }}"#, parameters.join(", "))
}

#[cfg(test)]
mod tests {
    use crate::specs::Format;
    use crate::specs::testing::{exported, specs};

    #[test]
    fn nested_classes_share_the_file_of_the_outermost() {
        let specs = specs("static a.B.of([La/B$C;)I  arg#1 -> return \n a.B$C.<init>()V \n a.B$1.run()V");
        let expected = r#"// Flows that Tracelode lifted from recorded executions.
package a;

import edu.stanford.stamp.annotation.Flow;
import edu.stanford.stamp.annotation.STAMP;

public class B {
    @STAMP(flows = {@Flow(from = "arg#1", to = "@return")})
    public static int of(a.B.C[] arg1) { throw new RuntimeException("Stub!"); }

    public static class C {
        @STAMP(flows = {})
        public C() { throw new RuntimeException("Stub!"); }
    }
}
"#;
        let files = exported(&specs, Format::Stamp);
        assert_eq!(files.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["a/B.java", "a/B$1.java"]);
        assert_eq!(files[0].1, expected);
    }
}
