//! Random programs give the same flows in the operator as in plain implementations of the rules.

mod colour_graph;
mod heap_rules;
mod interpreter;
mod programs;
mod trace;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use colour_graph::ColourGraph;
use heap_rules::HeapRules;
use interpreter::{Heap, flows};
use programs::{Machine, Native, Shape};
use trace::Invocation;

use crate::support::Sandbox;

const METHOD: &str = "class || '.' || method || descriptor";

/// Programs that have run, each in a thread of its own, and a lake that has their trace.
struct Suite {
    threads: Vec<Vec<Invocation>>,
    natives: Vec<Native>,
    sandbox: Sandbox,
}

fn text(invocation: &Invocation) -> String {
    let mut lines = Vec::new();
    invocation.write("enter", &mut lines);
    lines.join("\n") + "\n"
}

fn model_line((method, rules): &Native) -> Option<String> {
    let rules: Vec<_> = rules.as_ref()?.iter().map(|rule| rule.join(" ")).collect();
    Some(format!("{method} {}\n", if rules.is_empty() { "none".into() } else { rules.join(", ") }))
}

impl Suite {
    fn new(seeds: Range<u64>) -> Self {
        let natives = programs::natives(seeds.start);
        let shape = |seed| match seed % 200 {
            0 => Shape::Long,
            1..=10 => Shape::Deep,
            _ => Shape::Short,
        };
        let threads: Vec<_> = seeds.map(|seed| Machine::run(seed, shape(seed), &natives)).collect();
        let mut trace = String::from("tracelode-trace 1\n");
        for (nth, thread) in threads.iter().enumerate() {
            trace += &format!("thread t{nth}\n");
            trace.extend(thread.iter().map(text));
        }
        let sandbox = Sandbox::new();
        sandbox.write("in/random.trace", trace);
        sandbox.write("in/random.models", natives.iter().filter_map(model_line).collect::<String>());
        sandbox.ok(&["ingest", "in", "--strict"]);
        Suite { threads, natives, sandbox }
    }

    fn invocations(&self) -> impl Iterator<Item = &Invocation> {
        self.threads.iter().flatten().flat_map(Invocation::all)
    }

    /// Compares each method's number of lifted invocations, its flows and their support.
    fn assert_agrees_with<H: Heap>(&self, colour_graph: bool, implicit: bool, max_events: usize) {
        let settings = format!(
            "run modelgen --set colour_graph={colour_graph} --set implicit={implicit} --set max_events={max_events}"
        );
        self.sandbox.ok(&settings.split(' ').collect::<Vec<_>>());
        let lifted = BTreeSet::from_iter(self.sandbox.rows(&format!(
            "SELECT {METHOD}, source || ' -> ' || sink, support FROM flow_specs
             UNION ALL SELECT {METHOD}, 'lifted', invocations FROM spec_methods WHERE invocations > 0"
        )));

        let mut counts = BTreeMap::<_, usize>::new();
        // Without parameters there is nothing to interpret, so no length is too much.
        let fits = |invocation: &&Invocation| invocation.parameters.is_empty() || invocation.events() <= max_events;
        for invocation in self.invocations().filter(fits) {
            let flows = flows::<H>(invocation, implicit).into_iter().map(|(from, to)| format!("{from} -> {to}"));
            for fact in flows.chain(["lifted".into()]) {
                *counts.entry(format!("{}|{fact}", invocation.method)).or_default() += 1;
            }
        }
        let expected: BTreeSet<_> = counts.iter().map(|(fact, count)| format!("{fact}|{count}")).collect();

        let method_of = |row: &String| row.split('|').next().unwrap().to_owned();
        let differing: BTreeSet<_> = lifted.symmetric_difference(&expected).map(method_of).collect();
        if !differing.is_empty() {
            let (method, trace) = self.shortest(&differing);
            let of_method = |rows: &BTreeSet<String>| {
                rows.iter().filter_map(|row| row.strip_prefix(&method)).collect::<Vec<_>>().join("  ")
            };
            let (count, lifted, expected) = (differing.len(), of_method(&lifted), of_method(&expected));
            panic!("{settings}: {count} methods differ, such as\n{trace}operator:  {lifted}\nreference: {expected}");
        }
    }

    /// The one of `methods` that is quickest to read, with its invocations and the models that they use.
    fn shortest(&self, methods: &BTreeSet<String>) -> (String, String) {
        let mut traces = BTreeMap::<_, String>::new();
        for invocation in self.invocations().filter(|invocation| methods.contains(&invocation.method.to_string())) {
            *traces.entry(invocation.method.to_string()).or_default() += &text(invocation);
        }
        let (method, trace) = traces.into_iter().min_by_key(|(_, trace)| trace.len()).unwrap();
        let used = self.natives.iter().filter(|(native, _)| trace.contains(&native.name));
        (method, used.filter_map(model_line).collect::<String>() + &trace)
    }

    fn assert_every_flow_has_a_route(&self) {
        let without =
            "SELECT * FROM flow_specs LEFT ANTI JOIN flow_paths USING (class, method, descriptor, source, sink)
                       UNION ALL SELECT * FROM flow_specs WHERE basis = 'colour_graph' LIMIT 3";
        assert_eq!(self.sandbox.rows(without), [""; 0]);
    }
}

#[test]
fn the_default_rules_agree_with_the_reference() {
    let suite = Suite::new(0..400);
    suite.assert_agrees_with::<HeapRules>(false, false, 1_000_000);
    suite.assert_every_flow_has_a_route();
}

#[test]
fn implicit_flows_agree_with_the_reference() {
    let suite = Suite::new(1000..1200);
    suite.assert_agrees_with::<HeapRules>(false, true, 1_000_000);
    suite.assert_every_flow_has_a_route();
}

#[test]
fn invocations_inside_those_that_are_too_long_agree_with_the_reference() {
    Suite::new(2000..2200).assert_agrees_with::<HeapRules>(false, false, 40);
}

#[test]
fn the_colour_graph_agrees_with_the_figure_in_the_thesis() {
    let suite = Suite::new(3000..3200);
    for implicit in [false, true] {
        suite.assert_agrees_with::<ColourGraph>(true, implicit, 1_000_000);
    }
}

#[test]
fn the_programs_have_every_kind_of_event_and_outcome() {
    let suite = Suite::new(0..200);
    let outermost = || suite.threads.iter().flatten();
    assert!(outermost().any(|invocation| invocation.events() > 20_000));
    assert!(outermost().filter(|invocation| invocation.live_parameters() > 64).count() >= 10);
    let recursive = |outer: &&Invocation| outer.all()[1..].iter().any(|inner| inner.method.name == outer.method.name);
    assert!(suite.invocations().filter(recursive).count() > 100);
    let aliased =
        |invocation: &&Invocation| matches!(invocation.parameters[..], [(_, a), (_, b), ..] if a == b && a > 0);
    assert!(suite.invocations().filter(aliased).count() > 100);

    let sandbox = &suite.sandbox;
    assert_eq!(
        sandbox.rows("SELECT kind FROM sites GROUP BY 1 HAVING sum(executions) > 100 ORDER BY 1").join(" "),
        "branch call callback catch copy enter forward literal load new op param result return store throw unwind"
    );
    sandbox.ok(&["run", "modelgen", "--set", "implicit=true"]);
    assert_eq!(
        sandbox.rows("SELECT basis FROM flow_specs GROUP BY 1 HAVING count(*) > 20 ORDER BY 1"),
        ["assumed", "implicit", "modelled", "observed"]
    );
    assert_eq!(
        sandbox.rows("SELECT flows > 0 FROM spec_methods GROUP BY 1 HAVING count(*) > 200 ORDER BY 1"),
        ["false", "true"]
    );
}
