//! Short spellings of inputs and results for this module's tests.

use tracelode_core::Result;

use super::models::{Models, Parameters};
use super::{Class, ExportOptions, Flow, Format, Method, Specs, export, read};

/// Lines of `[modifiers] class.method(descriptor)  source -> sink, ...` and `class NAME SUPERCLASS [INTERFACE...]`.
pub fn specs(text: &str) -> Specs {
    let mut specs = Specs::default();
    for line in text.lines().map(str::trim) {
        let (head, flows) = line.split_once("  ").unwrap_or((line, ""));
        let words: Vec<&str> = head.split(' ').collect();
        if let ["class", class, superclass, interfaces @ ..] = &words[..] {
            let (class, superclass) = (class.to_string(), Some(superclass.to_string()));
            specs.classes.push(Class { class, access: "public".into(), superclass, interfaces: interfaces.join(" ") });
            continue;
        }
        let has = |modifier| words.contains(&modifier);
        let name = words.last().unwrap();
        let (name, descriptor) = name.split_at(name.find('(').unwrap());
        let (class, method) = name.rsplit_once('.').unwrap();
        specs.methods.push(Method {
            class: class.into(),
            method: method.into(),
            descriptor: descriptor.into(),
            is_static: has("static"),
            access: if has("private") { "private" } else { "public" }.into(),
            is_synthetic: has("synthetic"),
            invocations: u64::from(!has("abstract") && !has("unrun")),
            has_body: !has("abstract"),
            has_base_model: has("modelled"),
        });
        specs.flows.extend(flows.split(", ").filter_map(|flow| flow.split_once(" -> ")).map(|(source, sink)| Flow {
            class: class.into(),
            method: method.into(),
            descriptor: descriptor.into(),
            source: source.into(),
            sink: sink.into(),
        }));
    }
    specs
}

pub fn exported(specs: &Specs, format: Format) -> Vec<(String, String)> {
    export(specs, format, &ExportOptions::default()).unwrap().files
}

/// Reads a folder that holds these files.
pub fn read_files(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Models> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name.as_ref());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text.as_ref()).unwrap();
    }
    read(&[folder.path().to_owned()])
}

/// The error that a file causes, from its name on.
pub fn failure(name: &str, text: &str) -> String {
    let message = read_files(&[(name, text)]).unwrap_err().to_string();
    message[message.find(name).unwrap_or(0)..].to_owned()
}

/// A line for each method.
pub fn listing(models: &Models) -> Vec<String> {
    let lines = models.methods.iter().map(|(selector, model)| {
        let parameters = match &selector.parameters {
            Parameters::Any => "(*)".to_owned(),
            Parameters::Types(types) => format!("({})", types.join(",")),
            Parameters::Descriptor(descriptor) => descriptor.clone(),
        };
        let flows: String = model.flows.keys().map(|(source, sink)| format!(" {source}>{sink}")).collect();
        format!("{}.{}{parameters}{flows}{}", selector.class, selector.method, if model.is_partial { " …" } else { "" })
    });
    lines.collect()
}
