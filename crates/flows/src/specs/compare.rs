//! Compares lifted flows with other people's models, on the methods that both cover.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::hierarchy::Hierarchy;
use super::matching::{Match, MatchedBy, implementations, is_virtual, overloads, parameter_part};
use super::models::{Model, Models, Parameters};
use super::omissions::Omissions;
use super::port::{self, Port, Transfer};
use super::signature::Signature;
use super::{Method, MethodKey, Specs};

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    /// Only their classes whose names start with one of these; all if there are none.
    pub class_prefixes: Vec<String>,
    /// Do not let the methods that override an abstract one stand for it.
    pub no_overrides: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// Ordered by class, method, descriptor, source and sink.
    pub rows: Vec<Row>,
    pub totals: Totals,
}

/// A flow that one side or both give a method.
#[derive(Debug, Serialize)]
pub struct Row {
    /// The class that their model names.
    pub class: String,
    pub method: String,
    /// Java types in full, with commas between them. A descriptor that is not the JVM's stays as it is.
    pub parameters: String,
    pub source: Port,
    pub sink: Port,
    pub outcome: Outcome,
    /// The side that lacks this flow has a chain that amounts to it, such as `arg#1 -> this -> return`.
    pub is_implied: bool,
    /// Their model has more flows, which pass through a callback or were not understood.
    pub theirs_is_partial: bool,
    pub matched_by: MatchedBy,
    pub implementations: Vec<Implementation>,
    /// Their file.
    pub origin: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Both,
    OnlyOurs,
    OnlyTheirs,
}

/// A lifted method that stands for theirs.
#[derive(Debug, Serialize)]
pub struct Implementation {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// Whether it has the flow of the row.
    pub has_flow: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub methods_in_both: usize,
    /// Unknown to us or never lifted.
    pub methods_only_theirs: usize,
    /// Left out, because the base model and not the recording decides our flows.
    pub methods_with_base_model: usize,
    /// Left out, because their short type names fit several overloads.
    pub methods_ambiguous: usize,
    pub both: usize,
    pub only_ours: usize,
    pub only_theirs: usize,
    /// The share of our flows that they have, if we have any.
    pub precision: Option<f64>,
    /// The share of their flows that we have, if they have any.
    pub recall: Option<f64>,
}

/// All that their files say about one overload.
struct Target<'a> {
    overload: &'a Method,
    model: Model,
    /// The flows that hold in subtypes too, if any model does.
    for_subtypes: Option<BTreeMap<Transfer, Arc<str>>>,
}

/// By their class, the name and the parameter part of our descriptor.
type Targets<'a> = BTreeMap<MethodKey<'a>, Target<'a>>;

pub fn compare(specs: &Specs, models: &Models, options: &CompareOptions) -> Comparison {
    let hierarchy = Hierarchy::new(specs);
    let lifted = port::lifted(specs, &mut Omissions::default());
    let mut comparison = Comparison::default();
    let targets = targets(&hierarchy, models, options, &mut comparison.totals);
    for (key @ (class, ..), target) in targets.iter().filter(|((class, ..), _)| options.includes(class)) {
        let with_subtypes = target.for_subtypes.is_some();
        match implementations(&hierarchy, class, target.overload, with_subtypes, !options.no_overrides) {
            Match::NotLifted => comparison.totals.methods_only_theirs += 1,
            Match::BaseModel => comparison.totals.methods_with_base_model += 1,
            Match::Lifted(matched_by, methods) => {
                let ours: Vec<_> = methods.iter().filter_map(|method| lifted.get(&method.key())).collect();
                comparison.add(class, target, &their_flows(&hierarchy, &targets, key), matched_by, &ours);
            }
        }
    }
    let totals = &mut comparison.totals;
    let share = |rest: usize| (totals.both + rest > 0).then(|| totals.both as f64 / (totals.both + rest) as f64);
    (totals.precision, totals.recall) = (share(totals.only_ours), share(totals.only_theirs));
    comparison
}

impl CompareOptions {
    fn includes(&self, class: &str) -> bool {
        self.class_prefixes.is_empty() || self.class_prefixes.iter().any(|prefix| class.starts_with(prefix))
    }
}

/// Joins the models that spell one overload in different ways, and counts those that fit none of ours.
fn targets<'a>(
    hierarchy: &Hierarchy<'a>,
    models: &'a Models,
    options: &CompareOptions,
    totals: &mut Totals,
) -> Targets<'a> {
    let mut targets = Targets::new();
    let mut unknown = BTreeSet::new();
    for (selector, model) in &models.methods {
        let overloads = overloads(hierarchy, selector);
        let is_for_all = selector.parameters == Parameters::Any;
        let is_ambiguous = overloads.len() > 1 && !is_for_all;
        if overloads.is_empty() || is_ambiguous {
            if options.includes(&selector.class)
                && unknown.insert((&selector.class, &selector.method, &selector.parameters))
            {
                *if is_ambiguous { &mut totals.methods_ambiguous } else { &mut totals.methods_only_theirs } += 1;
            }
            continue;
        }
        for overload in overloads {
            let key = (selector.class.as_str(), selector.method.as_str(), parameter_part(&overload.descriptor));
            let empty = Model { origin: model.origin.clone(), flows: BTreeMap::new(), is_partial: false };
            let target = targets.entry(key).or_insert(Target { overload, model: empty, for_subtypes: None });
            // A model for all overloads may name an argument that only some have.
            let applies = |(source, sink): &Transfer| !is_for_all || (overload.has(*source) && overload.has(*sink));
            let flows = model.flows.iter().filter(|(flow, _)| applies(flow)).map(|(flow, file)| (*flow, file.clone()));
            target.model.flows.extend(flows.clone());
            target.model.is_partial |= model.is_partial;
            if selector.with_subtypes && is_virtual(overload) {
                target.for_subtypes.get_or_insert_default().extend(flows);
            }
        }
    }
    targets
}

/// A target's own flows, and those that it gets from the models of its supertypes.
fn their_flows(hierarchy: &Hierarchy, targets: &Targets, key: &MethodKey) -> BTreeMap<Transfer, Arc<str>> {
    let &(class, name, parameters) = key;
    let supertypes = hierarchy.supertypes(class).into_iter();
    let inherited =
        supertypes.filter_map(|supertype| targets.get(&(supertype, name, parameters))?.for_subtypes.clone());
    inherited.flatten().chain(targets[key].model.flows.clone()).collect()
}

impl Comparison {
    fn add(
        &mut self,
        class: &str,
        Target { overload, model, .. }: &Target,
        origins: &BTreeMap<Transfer, Arc<str>>,
        matched_by: MatchedBy,
        lifted: &[&port::Lifted],
    ) {
        self.totals.methods_in_both += 1;
        let theirs: BTreeSet<Transfer> = origins.keys().copied().collect();
        let ours: BTreeSet<Transfer> = lifted.iter().flat_map(|lifted| &lifted.flows).copied().collect();
        let parameters = Signature::parse(&overload.descriptor)
            .map_or_else(|| overload.descriptor.clone(), |signature| signature.parameters.join(","));
        for flow @ &(source, sink) in ours.union(&theirs) {
            let (outcome, total, is_implied) = match (ours.contains(flow), theirs.contains(flow)) {
                (true, true) => (Outcome::Both, &mut self.totals.both, false),
                (true, false) => (Outcome::OnlyOurs, &mut self.totals.only_ours, has_chain(&theirs, source, sink)),
                (false, _) => (Outcome::OnlyTheirs, &mut self.totals.only_theirs, has_chain(&ours, source, sink)),
            };
            *total += 1;
            let implementations = lifted.iter().map(|port::Lifted { method, flows }| Implementation {
                class: method.class.clone(),
                method: method.method.clone(),
                descriptor: method.descriptor.clone(),
                has_flow: flows.contains(flow),
            });
            self.rows.push(Row {
                class: class.to_owned(),
                method: overload.method.clone(),
                parameters: parameters.clone(),
                source,
                sink,
                outcome,
                is_implied,
                theirs_is_partial: model.is_partial,
                matched_by,
                implementations: implementations.collect(),
                origin: origins.get(flow).unwrap_or(&model.origin).to_string(),
            });
        }
    }
}

fn has_chain(flows: &BTreeSet<Transfer>, source: Port, sink: Port) -> bool {
    let mut reached = BTreeSet::new();
    let mut waiting = vec![source];
    while let Some(port) = waiting.pop() {
        let next = flows.range((port, Port::This)..=(port, Port::Return)).map(|(_, next)| *next);
        waiting.extend(next.filter(|next| reached.insert(*next)));
    }
    reached.contains(&sink)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{read_files, specs};
    use super::*;

    const LIBRARY: &str = "class a.List java.lang.Object
        class a.Base java.lang.Object a.List
        class a.Array a.Base
        class a.Linked a.Base
        abstract a.List.add(Ljava/lang/Object;)Z
        a.Base.first()La/Item;  this -> return
        a.Array.add(Ljava/lang/Object;)Z  arg#1 -> this
        a.Array.add(ILjava/lang/Object;)V  arg#2 -> this
        synthetic a.Array.first()La/Item;
        a.Array.append(I)La/Array;  arg#1 -> this, this -> return, arg#1 -> return
        synthetic a.Array.append(I)La/Base;
        a.Array.at(La/Date;)V
        a.Array.at(Lb/Date;)V
        modelled a.Array.copy()La/Array;
        synthetic a.Linked.add(Ljava/lang/Object;)Z
        a.Linked.add(La/Item;)Z  arg#1 -> this, this -> return
        unrun a.Linked.first()La/Item;";

    fn compared(name: &str, theirs: &str, options: &CompareOptions) -> (Vec<String>, Totals) {
        let Comparison { rows, totals } = compare(&specs(LIBRARY), &read_files(&[(name, theirs)]).unwrap(), options);
        let line = |Row { class, method, source, sink, outcome, matched_by, implementations, is_implied, .. }: &Row| {
            let classes =
                implementations.iter().map(|it| format!(" {}{}", if it.has_flow { "+" } else { "-" }, it.class));
            let (classes, implied) = (String::from_iter(classes), if *is_implied { " implied" } else { "" });
            format!("{class}.{method} {source}>{sink} {outcome:?}{implied} {matched_by:?}{classes}")
        };
        (rows.iter().map(line).collect(), totals)
    }

    #[test]
    fn methods_match_as_declared_inherited_or_overridden() {
        let theirs = "a.Array.append(I)La/Other;  arg#1 -> this, this -> return
            a.Array.first()La/Item;  none
            a.Array.copy()La/Array;  this -> return
            a.Linked.first()La/Item;  this -> return
            a.List.add(Ljava/lang/Object;)Z  arg#1 -> this, arg#1 -> return
            b.Unknown.run()V  none";
        let (rows, totals) = compared("a.models", theirs, &CompareOptions::default());
        let expected = [
            "a.Array.append this>return Both Declared +a.Array",
            "a.Array.append arg#1>this Both Declared +a.Array",
            "a.Array.append arg#1>return OnlyOurs implied Declared +a.Array",
            "a.Array.first this>return OnlyOurs Inherited +a.Base",
            "a.List.add this>return OnlyOurs Overrides -a.Array +a.Linked",
            "a.List.add arg#1>this Both Overrides +a.Array +a.Linked",
            "a.List.add arg#1>return OnlyTheirs implied Overrides -a.Array -a.Linked",
        ];
        assert_eq!(rows, expected);
        assert_eq!((totals.methods_in_both, totals.methods_only_theirs, totals.methods_with_base_model), (3, 2, 1));
        assert_eq!((totals.precision, totals.recall), (Some(0.5), Some(0.75)));

        let options = CompareOptions { class_prefixes: vec!["a.Lis".to_owned()], no_overrides: true };
        let (rows, totals) = compared("a.models", theirs, &options);
        assert_eq!((rows.len(), totals.methods_only_theirs, totals.precision), (0, 1, None));
    }

    #[test]
    fn short_names_match_unless_they_are_ambiguous() {
        let theirs =
            "class\tmethod\tparameters\tsource\tsink\na.Array\tadd\tint,E\targ#2\tthis\na.Array\tat\tDate\targ#1\tthis";
        let (rows, totals) = compared("a.tsv", theirs, &CompareOptions::default());
        assert_eq!((rows, totals.methods_ambiguous), (vec!["a.Array.add arg#2>this Both Declared +a.Array".into()], 1));
    }

    #[test]
    fn models_for_all_overloads_and_for_subtypes_are_joined() {
        let theirs = r#"extensions:
  - addsTo: {pack: codeql/java-all, extensible: summaryModel}
    data:
      - [a, List, True, add, "(Object)", "", "Argument[0]", "Argument[this]", value, manual]
      - [a, Array, False, add, "", "", "Argument[1]", "Argument[this]", value, manual]"#;
        let options = CompareOptions { class_prefixes: vec!["a.Array".to_owned()], ..Default::default() };
        let expected =
            ["a.Array.add arg#2>this Both Declared +a.Array", "a.Array.add arg#1>this Both Declared +a.Array"];
        assert_eq!(compared("a.yml", theirs, &options).0, expected);
    }

    #[test]
    fn a_cycle_of_classes_ends() {
        let specs = specs("class a.A a.B \n class a.B a.A \n abstract a.B.run()V");
        let models = read_files(&[("a.models", "a.A.run()V  none")]).unwrap();
        assert_eq!(compare(&specs, &models, &CompareOptions::default()).totals.methods_only_theirs, 1);
    }
}
