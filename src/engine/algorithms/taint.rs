//! `analyse_taint`.

use std::collections::BTreeMap;
use std::sync::Arc;

use tracelode_core::trace::Digest;
use tracelode_core::trace::code::Code;
use tracelode_core::{Context, Result};
use tracelode_flows::taint::{BUILT_IN, Flow, Library, MINED, Options, Origin, SOURCES_AND_SINKS, StepKind, analyse};
use tracelode_lake::ColumnType::Text;
use tracelode_lake::{Columns, TableDef, row};

use super::app_code::{self, CODE};
use crate::engine::operator::{Algorithm, Call, Group, Input, Lookups, Setting, Shared};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "analyse_taint",
    about: "Finds the flows from sources to sinks in each APK. Gives the columns of `taint_results`.",
    keys: &["app", "apk_id"],
    inputs: CODE,
    lookups: Some(Lookups {
        inputs: &[Input::of("base_models", "source line method rules")
            .with(&[("origin", Text)])
            .called("specifications")
            .ordered_by(&["source", "line", "method"])],
        prepare,
    }),
    options: &[
        Setting::Count("depth", 2),
        Setting::Count("budget", 30),
        Setting::Flag("base_only"),
        Setting::Text("libraries"),
        Setting::Text("sources_sinks"),
        Setting::Text("app_sources_sinks"),
        Setting::Text("models"),
    ],
    output: || TableDef::schema_of("taint_results"),
    run,
});

const MILLION: u64 = 1_000_000;

/// The lines of the lake's own specifications.
#[derive(Default)]
struct Lines {
    of_users: String,
    lifted: String,
}

fn prepare(lookups: &mut Group<'_>) -> Result<Shared> {
    let mut lines = Lines::default();
    while let Some(batch) = lookups.next(0)? {
        let [origins, methods, rules] = batch.all_texts(["origin", "method", "rules"])?;
        for row in 0..batch.num_rows() {
            let text =
                if origins.value(row) == Origin::Lifted.into_str() { &mut lines.lifted } else { &mut lines.of_users };
            text.extend([methods.value(row), " ", rules.value(row), "\n"]);
        }
    }
    Ok(Arc::new(lines))
}

fn library(app: &str, lines: &Lines, call: &Call) -> Result<Library> {
    let of_apps: BTreeMap<String, String> = call.json("app_sources_sinks")?;
    let own_list =
        of_apps.get(app).map(String::as_str).or(Some(call.text("sources_sinks")).filter(|it| !it.is_empty()));
    let mut texts = BUILT_IN.to_vec();
    texts.extend([(Origin::Android, own_list.unwrap_or(SOURCES_AND_SINKS)), (Origin::User, &lines.of_users)]);
    if !call.option::<bool>("base_only")? {
        texts.extend([
            (Origin::Lifted, lines.lifted.as_str()),
            (Origin::Imported, call.text("models")),
            (Origin::Mined, MINED),
        ]);
    }
    let mut library = Library::default();
    texts.into_iter().try_for_each(|(origin, text)| {
        library.add(origin, text).context(format_args!("the {} models", origin.into_str()))
    })?;
    Ok(library)
}

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (app, apk_id) = (group.key(0), group.key(1));
    let library = library(&app, &*group.shared::<Lines>()?, call)?;
    let (code, method_ids) = app_code::read(group)?;
    let budget = call.option::<u64>("budget")?.saturating_mul(MILLION);
    let libraries = call.text("libraries").split_ascii_whitespace().collect();
    let outcome = analyse(&code, &library, &Options { depth: call.option("depth")?, budget, libraries });

    let (no_text, no_number, no_count) = (None::<&str>, None::<i32>, None::<i64>);
    group.emit(row! {
        app: &app, apk_id: &apk_id, part: "analysis", flow_id: no_text, step: no_number, kind: &outcome.shortfall,
        label: no_text, member: no_text, method_id: no_number, pc: no_number, line: no_number, first_count: outcome.depth,
        second_count: outcome.reachable_methods, derivations: outcome.derivations as usize,
    })?;
    for gap in &outcome.gaps {
        group.emit(row! {
            app: &app, apk_id: &apk_id, part: "gap", flow_id: no_text, step: no_number, kind: no_text, label: no_text,
            member: &*gap.method, method_id: no_number, pc: no_number, line: no_number, first_count: gap.sources,
            second_count: gap.calls, derivations: no_count,
        })?;
    }
    for (flow, flow_id) in outcome.flows.iter().zip(ids(&app, &code, &outcome.flows)) {
        for (nth, step) in flow.steps.iter().enumerate() {
            let label = match step.kind {
                StepKind::Source => Some(&*flow.source.0),
                StepKind::Sink => Some(&*flow.sink.0),
                StepKind::Specification(origin) => Some(origin.into_str()),
                _ => None,
            };
            group.emit(row! {
                app: &app, apk_id: &apk_id, part: "step", flow_id: &flow_id, step: nth, kind: step.kind.into_str(), label: label,
                member: step.member.as_deref(), method_id: method_ids[step.method as usize], pc: step.pc.map(u32::cast_signed),
                line: step.line.map(u32::cast_signed), first_count: no_count, second_count: no_count, derivations: no_count,
            })?;
        }
    }
    Ok(())
}

/// Lines and offsets change with every build, so calls of one method in one method are counted off instead.
fn ids(app: &str, code: &Code, flows: &[Flow]) -> Vec<String> {
    let methods: Vec<_> =
        code.classes.iter().flat_map(|class| class.methods.iter().map(move |it| (class, it))).collect();
    let mut counts = BTreeMap::new();
    let id = |flow: &Flow| {
        let mut digest = Digest::default();
        for step in [flow.steps.first(), flow.steps.last()].into_iter().flatten() {
            let (class, method) = methods[step.method as usize];
            digest.text(&*class.name).text(&*method.name).text(&*method.descriptor).text(step.member.as_deref());
        }
        let nth = counts.entry(digest.text(app).finish()).and_modify(|count| *count += 1).or_insert(0);
        format!("taint-{}", digest.number(*nth).finish())
    };
    flows.iter().map(id).collect()
}
