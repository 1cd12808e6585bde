//! `sample_convergence`.

use tracelode_core::Result;
use tracelode_core::trace::Digest;
use tracelode_flows::modelgen::draws_to_converge;
use tracelode_lake::ColumnType::{Float64, Int64, Text};
use tracelode_lake::{Columns, row};

use super::{Interner, schema};
use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "sample_convergence",
    about: "Draws invocations of each method at random until they have shown all its flows. `flows` is a list, separated by commas.",
    keys: &["class", "method", "descriptor"],
    inputs: &[Input::of("spec_methods", "invocations")
        .with(&[("flows", Text)])
        .called("outcomes")
        .ordered_by(&["flows", "invocations"])],
    lookups: None,
    options: &[Setting::Count("trials", 20), Setting::Count("seed", 0)],
    output: || {
        schema(&[
            ("class", Text),
            ("method", Text),
            ("descriptor", Text),
            ("mean_draws", Float64),
            ("max_draws", Int64),
        ])
    },
    run,
});

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (mut numbers, mut variants) = (Interner::default(), Vec::new());
    for batch in group.collect(0)? {
        for (flows, invocations) in batch.texts("flows")?.iter().zip(batch.counts("invocations")?) {
            let flows = flows.unwrap_or_default().split_terminator(',').map(|flow| numbers.number(flow)).collect();
            variants.push((invocations.and_then(|count| count.try_into().ok()).unwrap_or(0), flows));
        }
    }
    let [class, method, descriptor] = [0, 1, 2].map(|nth| group.key(nth));
    let seed = Digest::default().number(call.option("seed")?).text(&*class).text(&*method).text(&*descriptor).finish();
    let draws = draws_to_converge(&variants, call.option("trials")?, seed.0);
    let mean = (!draws.is_empty()).then(|| draws.iter().map(|&draws| draws as f64).sum::<f64>() / draws.len() as f64);
    group.emit(row! {
        class: &class, method: &method, descriptor: &descriptor, mean_draws: mean, max_draws: draws.iter().copied().max(),
    })
}
