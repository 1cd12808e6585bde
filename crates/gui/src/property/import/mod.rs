//! Converts PBFDroid's specifications. Whatever has no equal here is told of, in the file and to the caller.

mod json;
mod operation;
#[cfg(test)]
mod tests;
mod widget;

use std::collections::BTreeSet;

use tracelode_core::text::printable;

use self::json::{Dmfs, KeyViews};
use super::Spec;
use super::draft::{Draft, unique_name};

pub struct Imported {
    /// A property file.
    pub text: String,
    pub operations: usize,
    pub notes: Vec<String>,
}

/// `key_views` is the file of the widgets that PBFDroid's random events keep off, because they change data.
pub fn import(dmfs: &str, key_views: Option<&str>) -> Result<Imported, String> {
    let mut notes = Vec::new();
    let unknown = |path: serde_ignored::Path<'_>| notes.push(format!("the field `{path}` is unknown, and left out"));
    let Dmfs { dmfs } = serde_ignored::deserialize(&mut serde_json::Deserializer::from_str(dmfs), unknown)
        .map_err(|error| format!("is no PBFDroid specification: {error}"))?;
    let mut draft = Draft::default();
    draft.comment("Converted from a PBFDroid specification.");
    if let Some(json) = key_views {
        let KeyViews { keyviews } = serde_json::from_str(json).map_err(|error| format!("its key views: {error}"))?;
        let mut risky = Vec::new();
        for view in keyviews {
            match widget::of_node(&view.view) {
                Some(selector) => risky.extend(["tap", "hold"].map(|gesture| vec![(gesture, selector.clone())])),
                None => notes.push(format!("the key view `{}` names no widget, and is left out", view.view)),
            }
        }
        draft.text("other_events", "harmless");
        draft.events("risky", &risky);
    }
    notes.iter().for_each(|note| draft.comment(note));
    for data in dmfs.iter().map(|dmf| &dmf.datatype).collect::<BTreeSet<_>>() {
        draft.data(data);
        // PBFDroid types neither a name that is taken nor an awkward one.
        draft.text("duplicates", "unspecified");
    }
    let mut names = BTreeSet::from([super::spec::RESTART.to_owned()]);
    for dmf in &dmfs {
        let name = unique_name(&dmf.name, " ", &mut names);
        notes.extend(operation::convert(dmf, &name, &mut draft).iter().map(|note| format!("`{name}`: {note}")));
    }
    Spec::parse(&draft.0).map_err(|error| format!("does not convert to a valid property file: {error}"))?;
    Ok(Imported { text: draft.0, operations: dmfs.len(), notes: notes.iter().map(|note| printable(note)).collect() })
}
