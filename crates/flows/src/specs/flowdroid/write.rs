//! Writes a summary file for each class.

use quick_xml::escape::escape;
use rustc_hash::FxHashMap;

use crate::specs::port::{Entry, Port};
use crate::specs::signature::{is_plain, is_plain_class};
use crate::specs::{CONSTRUCTOR, Class};

pub fn can_name(Entry { method, signature, .. }: &Entry) -> bool {
    is_plain_class(&method.class)
        && (method.method == CONSTRUCTOR || is_plain(&method.method))
        && signature.classes().all(is_plain_class)
}

pub fn write(entries: &[Entry], classes: &[Class]) -> Vec<(String, String)> {
    let classes: FxHashMap<&str, &Class> = classes.iter().map(|class| (class.class.as_str(), class)).collect();
    let file = |entries: &[Entry]| {
        let name = entries[0].method.class.as_str();
        let hierarchy = classes.get(name).map(|class| hierarchy(class)).unwrap_or_default();
        let methods: String = entries.iter().map(method).collect();
        // FlowDroid would take an exclusive file to mean that the methods which never ran have no flows.
        let text = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<summary fileFormatVersion=\"101\" isExclusive=\"false\">\n\
             {hierarchy}  <methods>\n{methods}  </methods>\n</summary>\n"
        );
        (format!("{name}.xml"), text)
    };
    entries.chunk_by(|a, b| a.method.class == b.method.class).map(file).collect()
}

fn hierarchy(class: &Class) -> String {
    let Some(superclass) = class.superclass.as_ref().filter(|name| is_plain_class(name)) else { return String::new() };
    let interfaces = class.interfaces.split_whitespace().filter(|name| is_plain_class(name));
    let interfaces: String = interfaces.map(|name| format!("    <interface name=\"{name}\" />\n")).collect();
    format!("  <hierarchy superClass=\"{superclass}\">\n{interfaces}  </hierarchy>\n")
}

fn method(Entry { method, signature, flows }: &Entry) -> String {
    let id = escape(format!("{} {}({})", signature.result, method.method, signature.parameters.join(",")));
    if flows.is_empty() {
        return format!("    <method id=\"{id}\" />\n");
    }
    let mut text = format!("    <method id=\"{id}\">\n      <flows>\n");
    for (source, sink) in flows {
        // A flow links all that the source reaches to all that the sink reaches, whatever their types and fields.
        text += "        <flow isAlias=\"false\" typeChecking=\"false\" cutSubfields=\"true\">\n";
        text += &format!("          <from {} />\n", attributes(*source));
        text += &format!("          <to {} taintSubFields=\"true\" />\n", attributes(*sink));
        text += "        </flow>\n";
    }
    text + "      </flows>\n    </method>\n"
}

fn attributes(port: Port) -> String {
    match port {
        // A field without an access path is the object itself.
        Port::This => r#"sourceSinkType="Field""#.to_owned(),
        Port::Arg(number) => format!(r#"sourceSinkType="Parameter" ParameterIndex="{}""#, number - 1),
        Port::Return => r#"sourceSinkType="Return""#.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use crate::specs::Format;
    use crate::specs::testing::{exported, specs};

    #[test]
    fn a_class_is_one_file_that_is_not_exclusive() {
        let specs = specs("class a.B$C a.Base a.I <bad> \n a.B$C.<init>([I)V  arg#1 -> this \n a.B$C.size()I");
        let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<summary fileFormatVersion="101" isExclusive="false">
  <hierarchy superClass="a.Base">
    <interface name="a.I" />
  </hierarchy>
  <methods>
    <method id="void &lt;init&gt;(int[])">
      <flows>
        <flow isAlias="false" typeChecking="false" cutSubfields="true">
          <from sourceSinkType="Parameter" ParameterIndex="0" />
          <to sourceSinkType="Field" taintSubFields="true" />
        </flow>
      </flows>
    </method>
    <method id="int size()" />
  </methods>
</summary>
"#;
        assert_eq!(exported(&specs, Format::FlowDroid), [("a.B$C.xml".to_owned(), expected.to_owned())]);
    }
}
