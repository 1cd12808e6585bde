//! `judge_laws`.

use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::Id;
use tracelode_gui::judge::{Basis, Observation, Options, Verdict, judge};
use tracelode_lake::{Columns, TableDef, row};

use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "judge_laws",
    about: "Decides which of the laws that failed are worth a finding. Gives the columns of `law_verdicts`.",
    keys: &["app"],
    inputs: &[Input::of("law_checks", "run_id seq law is_convention finding_id held").ordered_by(&["run_id", "seq"])],
    lookups: None,
    options: &[Setting::Share("false_discovery_rate", 0.15)],
    output: || TableDef::schema_of("law_verdicts"),
    run,
});

const CHECK_BYTES: usize = 96;

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (mut observations, mut runs, mut ids) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    while let Some(batch) = group.next(0)? {
        group.reserve(batch.num_rows() * CHECK_BYTES)?;
        let [run_ids, laws, finding_ids] = batch.all_texts(["run_id", "law", "finding_id"])?;
        let (seqs, held, is_convention) = (batch.ints("seq")?, batch.bools("held")?, batch.bools("is_convention")?);
        for row in 0..batch.num_rows() {
            let (next, site) = (runs.len() as u32, Id::of(finding_ids.value(row)));
            let run = *runs.entry(Id::of(run_ids.value(row))).or_insert(next);
            let detector =
                (Id::of(laws.value(row)), if is_convention.value(row) { Basis::Convention } else { Basis::Law });
            ids.entry(site).or_insert_with(|| finding_ids.value(row).to_owned());
            observations.push(Observation { detector, site, run, seq: seqs.value(row), held: held.value(row) });
        }
    }
    let options = Options { false_discovery_rate: call.option("false_discovery_rate")?, ..Options::default() };
    let (app, rulings) = (group.key(0), judge(observations, |(_, basis)| basis, &options));
    for (position, ruling) in rulings.iter().enumerate() {
        let (verdict, leader) = match ruling.verdict {
            Verdict::Discovery => ("odd", ruling),
            Verdict::Duplicate(leader) => ("merged", &rulings[leader]),
            Verdict::Widespread => ("widespread", ruling),
            _ => ("unconfirmed", ruling),
        };
        group.emit(row! {
            app: &app, finding_id: &ids[&ruling.site], position: position + 1, verdict: verdict,
            leader_id: &ids[&leader.site], held: ruling.evidence.held, failed: ruling.evidence.failures.len(),
            failing_runs: ruling.evidence.failing_runs(),
        })?;
    }
    Ok(())
}
