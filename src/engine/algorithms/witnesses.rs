//! `confirm_flows`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Execution, Instruction, VALUE};
use tracelode_core::{Context, Result};
use tracelode_flows::taint::{Claim, Site, Spot, Witness};
use tracelode_lake::ColumnType::Text;
use tracelode_lake::{Columns, get, row};

use super::schema;
use crate::engine::operator::{Algorithm, Call, Group, Input, Lookups, Shared};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "confirm_flows",
    about: "Gives the flows of `taint_steps` whose data went from the source to the sink in a recorded thread.",
    keys: &["recording_id", "thread_id"],
    inputs: &[Input::of("exec_events", "seq site object element").called("events").ordered_by(&["seq"])],
    lookups: Some(Lookups {
        inputs: &[
            Input::of("sites", "recording_id site line instruction").with(&[("method", Text)]),
            Input::of("taint_steps", "apk_id flow_id kind member method line").called("steps"),
        ],
        prepare,
    }),
    options: &[],
    output: || schema(&[("thread_id", Text), ("apk_id", Text), ("flow_id", Text)]),
    run,
});

const SITE_BYTES: usize = 300;

struct Known {
    sites: FxHashMap<String, FxHashMap<i32, Site>>,
    /// The APK and the flow of each claim.
    ids: Vec<(String, String)>,
    claims: Vec<Claim>,
}

/// Without its class, since a trace has the one that the call names, and a flow the one that declares it.
fn name_and_descriptor(method: &str) -> String {
    let dot = method[..method.find('(').unwrap_or(0)].rfind('.');
    method[dot.map_or(0, |dot| dot + 1)..].to_owned()
}

fn prepare(lookups: &mut Group<'_>) -> Result<Shared> {
    let mut sites = FxHashMap::<String, FxHashMap<i32, Site>>::default();
    while let Some(batch) = lookups.next(0)? {
        lookups.reserve(batch.num_rows() * SITE_BYTES)?;
        let [recordings, methods, instructions] = batch.all_texts(["recording_id", "method", "instruction"])?;
        let (numbers, lines) = (batch.ints("site")?, batch.ints("line")?);
        for row in 0..batch.num_rows() {
            let words: Vec<&str> = instructions.value(row).split_ascii_whitespace().collect();
            let instruction = Instruction::parse(&words).context(format_args!("site {}", numbers.value(row)))?;
            let site = Site { within: methods.value(row).to_owned(), line: get(lines, row), instruction };
            sites.entry(recordings.value(row).to_owned()).or_default().insert(numbers.value(row), site);
        }
    }
    let mut claims = BTreeMap::<_, Claim>::new();
    while let Some(batch) = lookups.next(1)? {
        let [apks, flows, kinds, members, methods] =
            batch.all_texts(["apk_id", "flow_id", "kind", "member", "method"])?;
        let lines = batch.ints("line")?;
        for row in 0..batch.num_rows() {
            let claim = claims.entry((apks.value(row).to_owned(), flows.value(row).to_owned())).or_default();
            let callee = name_and_descriptor(get(members, row).unwrap_or_default());
            let spot = Spot { within: methods.value(row).to_owned(), line: get(lines, row), callee };
            match kinds.value(row) {
                "source" => claim.source = spot,
                "sink" => claim.sink = spot,
                "specification" => claim.through.push(spot.callee),
                _ => {}
            }
        }
    }
    let (ids, claims) = claims.into_iter().unzip();
    Ok(Arc::new(Known { sites, ids, claims }))
}

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (known, thread_id) = (group.shared::<Known>()?, group.key(1));
    let (sites, mut witness) = (known.sites.get(&group.key(0)), Witness::new(&known.claims));
    while let Some(batch) = group.next(0)? {
        let (numbers, objects, elements) = (batch.ints("site")?, batch.counts("object")?, batch.ints("element")?);
        for row in 0..batch.num_rows() {
            let object = get(objects, row).map_or(VALUE, i64::cast_unsigned);
            let event = Execution { site: 0, object, element: get(elements, row).unwrap_or(0).cast_unsigned() };
            sites
                .and_then(|sites| sites.get(&numbers.value(row)))
                .into_iter()
                .for_each(|site| witness.step(site, event));
        }
    }
    let mut confirmed = witness.confirmed.iter().map(|claim| &known.ids[*claim]);
    confirmed
        .try_for_each(|(apk_id, flow_id)| group.emit(row! { thread_id: &thread_id, apk_id: apk_id, flow_id: flow_id }))
}
