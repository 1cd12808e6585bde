//! Lets the stages of a pipeline read the stand-ins that it writes in place of recorded tables.

use std::collections::BTreeSet;

use tracelode_lake::CATALOG;

use super::definition::Definitions;
use super::stage::Stage;

/// Turns every stage to the stand-ins, but for those that the stand-ins are made from.
pub(super) fn apply<'a>(definitions: &Definitions<String>, stages: impl Iterator<Item = &'a mut Stage>) {
    let stand_ins = &CATALOG.stand_ins.tables;
    if !stand_ins.iter().all(|(_, stand_in)| definitions.contains_key(stand_in)) {
        return;
    }
    let mut stages: Vec<&mut Stage> = stages.collect();
    let mut makers: BTreeSet<String> = BTreeSet::new();
    let mut pending =
        Vec::from_iter(stand_ins.iter().map(|(_, stand_in)| stand_in).chain(&CATALOG.stand_ins.except).cloned());
    while let Some(table) = pending.pop() {
        if makers.insert(table.clone()) {
            pending.extend(stages.iter().filter(|stage| stage.table == table).flat_map(|stage| stage.inputs.clone()));
        }
    }
    for stage in stages.iter_mut().filter(|stage| !makers.contains(&stage.table)) {
        for (recorded, stand_in) in stand_ins {
            if stage.inputs.remove(recorded) {
                stage.inputs.insert(stand_in.into());
                stage.stand_ins.push((recorded, stand_in));
            }
        }
    }
}
