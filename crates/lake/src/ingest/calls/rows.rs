//! Turns a recording of instructions into rows of the lake.

use itertools::Itertools;
use tracelode_core::Result;
use tracelode_core::text::path_text;
use tracelode_core::trace::{Instruction, Member};

use super::reading::{Listing, Recording};
use crate::ingest::tables::Tables;
use crate::row;

pub(super) fn add(
    tables: &mut Tables,
    listing: &Listing,
    recording: Recording,
    source: &str,
    issues: usize,
) -> Result<()> {
    let (id, events) = (&listing.recording_id, recording.events());
    let Recording { template, executions, threads } = recording;
    tables.push(
        "call_recordings",
        row! {
            recording_id: id, source: source, format: if listing.token.is_some() { "binary" } else { "text" },
            token: &listing.token, bytes: listing.bytes, threads: threads.len(), events: events, issues: issues,
        },
    )?;
    for thread in threads {
        tables.push(
            "call_threads",
            row! {
                thread_id: &thread.thread_id, recording_id: id, name: &thread.name, source: &path_text(&thread.source),
                events: thread.events, complete: thread.complete,
            },
        )?;
        tables.lake.append("exec_events", thread.files)?;
    }
    for (name, class) in template.classes.iter().sorted_by_key(|(name, _)| *name) {
        tables.push(
            "classes",
            row! {
                recording_id: id, class: name, access: class.access, superclass: &class.superclass,
                interfaces: &class.interfaces.join(" "),
            },
        )?;
    }

    // Each method's number of sites and of invocations.
    let mut counts = vec![(0usize, 0u64); template.methods.len()];
    for (site, executions) in template.sites.iter().zip(&executions) {
        let (sites, invocations) = &mut counts[site.method as usize];
        *sites += 1;
        *invocations += if matches!(site.instruction, Instruction::Start(_)) { *executions } else { 0 };
    }
    for (method_id, (method, &(sites, invocations))) in template.methods.iter().zip(&counts).enumerate() {
        tables.push("methods", row! {
            recording_id: id, method_id: method_id, class: &method.name.class, method: &method.name.method,
            descriptor: &method.name.descriptor, access: method.access, is_static: method.is_static,
            is_synthetic: method.is_synthetic, parameters: method.parameters, sites: sites, invocations: invocations,
        })?;
    }
    for (site, &executions) in
        template.sites.iter().zip(&executions).filter(|(site, _)| counts[site.method as usize].1 > 0)
    {
        let mut instruction = site.instruction.clone();
        let member = match &mut instruction {
            Instruction::Load { member, .. } | Instruction::Store { member, .. } => Some(match member {
                Member::Field(name) => {
                    *name = template.declared_field(name);
                    name.clone()
                }
                Member::Element(_) => "[]".into(),
            }),
            Instruction::Call { callee, .. } => {
                Some(format!("{}.{}{}", callee.class, callee.method, callee.descriptor))
            }
            Instruction::Branch(label) => Some(label.clone()),
            _ => None,
        };
        tables.push("sites", row! {
            recording_id: id, site: site.number as usize, method_id: site.method as usize, line: site.line,
            kind: instruction.kind(), instruction: &instruction.to_string(), member: &member, executions: executions,
        })?;
    }
    Ok(())
}
