//! Lets the stages of a pipeline that includes `pixels` read inferred screens in place of the recorded ones.

use std::collections::BTreeSet;

use tracelode_lake::TableDef;

use super::file::Definitions;
use super::stage::Stage;

/// Turns every stage to the stand-ins, but for those that the stand-ins are made from.
pub(super) fn apply<'a>(definitions: &Definitions<String>, stages: impl Iterator<Item = &'a mut Stage>) {
    if !TableDef::STAND_INS.iter().all(|(_, stand_in)| definitions.contains_key(*stand_in)) {
        return;
    }
    let mut stages: Vec<&mut Stage> = stages.collect();
    let mut makers: BTreeSet<String> = BTreeSet::new();
    let mut pending: Vec<String> = TableDef::STAND_INS.map(|(_, stand_in)| stand_in.to_owned()).into();
    // What the agent learns from is the recording itself too.
    pending.push("pixel_responses".into());
    while let Some(table) = pending.pop() {
        if makers.insert(table.clone()) {
            pending.extend(stages.iter().filter(|stage| stage.table == table).flat_map(|stage| stage.inputs.clone()));
        }
    }
    for stage in stages.iter_mut().filter(|stage| !makers.contains(&stage.table)) {
        for (recorded, stand_in) in TableDef::STAND_INS {
            if stage.inputs.remove(recorded) {
                stage.inputs.insert(stand_in.into());
                stage.stand_ins.push((recorded, stand_in));
            }
        }
    }
}
