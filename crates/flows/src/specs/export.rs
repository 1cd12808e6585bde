//! Chooses the methods to export and hands them to a format's writer.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use tracelode_core::text::{printable, suggestion};
use tracelode_core::{Error, Result};

use super::hierarchy::Hierarchy;
use super::matching::{Match, MatchedBy, implementations};
use super::omissions::Omissions;
use super::port::{self, Entry, Lifted, Transfer};
use super::signature::Signature;
use super::{Method, MethodKey, Specs, base_models, codeql, flowdroid, stamp};

/// A format that specifications are exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Java stubs with `@STAMP` annotations, a file for each top-level class.
    Stamp,
    /// One CodeQL data extension.
    CodeQl,
    /// StubDroid summaries, a file for each class.
    FlowDroid,
    /// One file of Tracelode's own base models.
    Models,
}

const FORMATS: [(&str, Format); 4] = [
    ("stamp", Format::Stamp),
    ("codeql", Format::CodeQl),
    ("flowdroid", Format::FlowDroid),
    ("models", Format::Models),
];

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Format> {
        FORMATS.iter().find(|(known, _)| *known == name).map(|(_, format)| *format).ok_or_else(|| {
            let names = FORMATS.map(|(name, _)| name);
            let (hint, names) = (suggestion(name, names), names.join(", "));
            Error::Usage(format!("unknown format `{}`{hint}; the formats are {names}", printable(name)))
        })
    }
}

/// What to export.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// Private, package and synthetic methods too.
    pub all_methods: bool,
    /// Do not give an abstract method the flows of those that override it.
    pub no_overrides: bool,
    /// CodeQL: declare methods without flows neutral. That switches off other generated models of them, which is
    /// wrong if the recording missed a flow.
    pub neutral_models: bool,
    /// STAMP: refer to a parameter by its name in the stub, as STAMP's own model files do, and not as `arg#1`.
    pub parameter_names: bool,
}

/// The files of an export.
#[derive(Debug, Default)]
pub struct Export {
    /// Relative name, with `/` between folders, and content. No name leads out of the folder.
    pub files: Vec<(String, String)>,
    /// Methods written.
    pub methods: usize,
    /// Flows written.
    pub flows: usize,
    pub left_out: Omissions,
}

const UNSPELLABLE: &str = "method with a name that the format cannot spell";
/// Leaves room for an extension in the 255 bytes of a file name.
const LONGEST_CLASS_NAME: usize = 240;

/// Writes the lifted methods, ordered by class, name and descriptor.
pub fn export(specs: &Specs, format: Format, options: &ExportOptions) -> Result<Export> {
    let mut export = Export::default();
    let mut lifted = port::lifted(specs, &mut export.left_out);
    if !options.no_overrides {
        lifted.extend(abstract_methods(specs, &lifted).into_iter().map(|joined| (joined.method.key(), joined)));
    }
    let mut lifted: Vec<Lifted> = lifted.into_values().collect();
    if lifted.is_empty() {
        return Err(Error::Failed("there are no lifted methods to export".to_owned()));
    }
    if !options.all_methods {
        export.keep(&mut lifted, "synthetic method", |lifted| !lifted.method.is_synthetic);
        export.keep(&mut lifted, "private or package method", |lifted| {
            matches!(lifted.method.access.as_str(), "public" | "protected")
        });
    }
    export.files = match format {
        Format::Models => {
            export.keep(&mut lifted, UNSPELLABLE, |lifted| base_models::can_name(lifted.method));
            export.count(lifted.iter().map(|lifted| &lifted.flows));
            base_models::write(&lifted)
        }
        Format::FlowDroid => {
            let entries = export.entries(lifted, flowdroid::can_name);
            export.count(entries.iter().map(|entry| &entry.flows));
            flowdroid::write(&entries, &specs.classes)
        }
        Format::Stamp => {
            let mut entries = export.entries(lifted, stamp::can_name);
            export.keep_one_result_type(&mut entries);
            export.count(entries.iter().map(|entry| &entry.flows));
            stamp::write(&entries, &specs.classes, options.parameter_names)
        }
        Format::CodeQl => {
            let mut entries = export.entries(lifted, codeql::can_name);
            export.keep_one_result_type(&mut entries);
            export
                .keep(&mut entries, "method without flows", |entry| options.neutral_models || !entry.flows.is_empty());
            export.count(entries.iter().map(|entry| &entry.flows));
            codeql::write(&entries)
        }
    };
    Ok(export)
}

/// Each abstract method with the flows of all that override it. Most calls name `List.add`, not `ArrayList.add`.
fn abstract_methods<'a>(specs: &'a Specs, lifted: &BTreeMap<MethodKey<'a>, Lifted<'a>>) -> Vec<Lifted<'a>> {
    let hierarchy = Hierarchy::new(specs);
    let joined = |method: &'a Method| match implementations(&hierarchy, &method.class, method, false, true) {
        Match::Lifted(MatchedBy::Overrides, overrides) => {
            let flows = overrides.iter().filter_map(|it| lifted.get(&it.key())).flat_map(|it| &it.flows);
            Some(Lifted { method, flows: flows.copied().collect() })
        }
        _ => None,
    };
    specs.methods.iter().filter(|method| !method.has_body && !method.is_lifted()).filter_map(joined).collect()
}

impl Export {
    fn keep<T>(&mut self, items: &mut Vec<T>, reason: &'static str, is_wanted: impl Fn(&T) -> bool) {
        items.retain(|item| {
            let is_wanted = is_wanted(item);
            if !is_wanted {
                self.left_out.add(reason);
            }
            is_wanted
        });
    }

    fn entries<'a>(&mut self, lifted: Vec<Lifted<'a>>, can_name: fn(&Entry) -> bool) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        for Lifted { method, flows } in lifted {
            match Signature::parse(&method.descriptor) {
                Some(signature) => entries.push(Entry { method, signature, flows }),
                None => self.left_out.add("method whose descriptor is not the JVM's"),
            }
        }
        self.keep(&mut entries, UNSPELLABLE, |entry| entry.method.class.len() <= LONGEST_CLASS_NAME && can_name(entry));
        entries
    }

    /// Source code cannot tell a method from its bridge, so the one that a person wrote stands for both.
    fn keep_one_result_type<'a>(&mut self, entries: &mut Vec<Entry<'a>>) {
        let overload =
            |entry: &Entry<'a>| (&entry.method.class, &entry.method.method, entry.signature.parameters.clone());
        let mut chosen = BTreeMap::new();
        for entry in entries.iter() {
            let method = chosen.entry(overload(entry)).or_insert(entry.method);
            if method.is_synthetic && !entry.method.is_synthetic {
                *method = entry.method;
            }
        }
        self.keep(entries, "method that differs from another only in its return type", |entry| {
            chosen[&overload(entry)].descriptor == entry.method.descriptor
        });
    }

    fn count<'a>(&mut self, methods: impl Iterator<Item = &'a BTreeSet<Transfer>>) {
        for flows in methods {
            self.methods += 1;
            self.flows += flows.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use proptest::prelude::*;

    use super::super::testing::{read_files, specs};
    use super::super::{CompareOptions, Flow, compare};
    use super::*;

    #[test]
    fn what_is_left_out_is_counted() {
        let specs = specs(
            "a.B.get()La/B;  this -> return, this -> this, arg#1 -> this
             synthetic a.B.get()Ljava/lang/Object;  this -> return
             private a.B.hidden()V
             abstract a.B.never()V
             a.B.python(self)
             ../B.escape()V",
        );
        let public = export(&specs, Format::Stamp, &ExportOptions::default()).unwrap();
        assert_eq!((public.methods, public.flows), (1, 1));
        assert_eq!(
            public.left_out.to_string(),
            "1 × flow from a thing to itself\n1 × flow whose source or sink its method does not have\n\
             1 × method whose descriptor is not the JVM's\n1 × method with a name that the format cannot spell\n\
             1 × private or package method\n1 × synthetic method\n"
        );
        let all = ExportOptions { all_methods: true, ..Default::default() };
        assert_eq!(FORMATS.map(|(_, format)| export(&specs, format, &all).unwrap().methods), [2, 1, 3, 5]);
    }

    #[test]
    fn a_misspelled_format_gets_a_hint() {
        assert!("codql".parse::<Format>().unwrap_err().to_string().contains("did you mean `codeql`"));
    }

    fn any_specs(class: &'static str, name: &'static str) -> impl Strategy<Value = Specs> {
        let types = r"\[{0,2}([IJZ]|Ljava/lang/String;|La/B;|Lb/B;|La/B\$C;|La/B\$1;)";
        let ports = || prop::sample::select(vec!["this", "arg#1", "arg#2", "arg#3", "return"]);
        let flows = prop::collection::vec((ports(), ports()), 0..8);
        let method = (class, name, prop::collection::vec(types, 0..4), any::<bool>(), flows);
        prop::collection::vec(method, 1..8).prop_map(|methods| {
            let mut all = specs("a.Plain.run(I)I  arg#1 -> return");
            for (class, method, parameters, is_static, flows) in methods {
                let descriptor = format!("({}){}", parameters.concat(), if method == "<init>" { "V" } else { "La/B;" });
                let is_static = is_static && method != "<init>";
                let method = Method { class, method, descriptor, is_static, ..all.methods[0].clone() };
                if all.methods.iter().all(|known| known.key() != method.key()) {
                    all.flows.extend(flows.into_iter().map(|(source, sink)| Flow {
                        class: method.class.clone(),
                        method: method.method.clone(),
                        descriptor: method.descriptor.clone(),
                        source: source.to_owned(),
                        sink: sink.to_owned(),
                    }));
                    all.methods.push(method);
                }
            }
            all
        })
    }

    /// Checks each format, and gives the number of methods that it wrote.
    fn round_trip(specs: &Specs, parameter_names: bool) -> [usize; 4] {
        let options = ExportOptions { all_methods: true, neutral_models: true, parameter_names, ..Default::default() };
        let mut reversed = specs.clone();
        reversed.methods.reverse();
        reversed.flows.reverse();
        FORMATS.map(|(_, format)| {
            let written = export(specs, format, &options).unwrap();
            assert_eq!(written.files, export(&reversed, format, &options).unwrap().files);
            for (name, _) in &written.files {
                assert!(Path::new(name).components().all(|part| matches!(part, Component::Normal(_))), "{name}");
            }
            let models = read_files(&written.files).unwrap();
            assert_eq!(models.left_out, Omissions::default(), "{format:?}: {:?}", models.warnings);
            let totals = compare(specs, &models, &CompareOptions::default()).totals;
            assert_eq!((totals.methods_in_both, totals.methods_only_theirs), (written.methods, 0), "{format:?}");
            assert_eq!((totals.both, totals.only_ours, totals.only_theirs), (written.flows, 0, 0), "{format:?}");
            written.methods
        })
    }

    proptest! {
        #![proptest_config(tracelode_testkit::seeded(64))]

        #[test]
        fn every_export_reads_back_to_the_same_flows(
            specs in any_specs(r"(a\.|a\.b\.)?(B|Été)(\$C|\$C\$D|\$1)?", r"<init>|get|put|lambda\$0|é"),
            parameter_names: bool,
        ) {
            prop_assert_eq!(round_trip(&specs, parameter_names), [specs.methods.len(); 4]);
        }

        #[test]
        fn hostile_names_stay_text_or_are_left_out(
            specs in any_specs(
                r#"(a|B|\.|\.\.|/|\\|\$|#|%| |\n|\(|"|<|int|var|\u{feff}){0,4}"#,
                r#"(a|B|1|-|\.|\*/|\\u000a|\$|%20| |\t|\(|"|'|&|>|new|<clinit>|\x00){0,3}"#,
            ),
        ) {
            let [.., in_own_format] = round_trip(&specs, false);
            let is_spellable = |it: &&Method| !(it.class.is_empty() || it.method.is_empty() || it.method.contains('*'));
            prop_assert_eq!(in_own_format, specs.methods.iter().filter(is_spellable).count());
        }
    }
}
