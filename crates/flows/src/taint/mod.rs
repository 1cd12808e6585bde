//! Static taint analysis of an Android app, after STAMP (Clapp's thesis, section 2.1).
//!
//! ```text
//! code ─► program ─► values ─► lower ──┐
//!         library ─► modelled ─────────┼─► facts ─► rules (in a world) ─► trails ─► flows, gaps
//!                    entries ──────────┘
//! ```

mod entries;
mod facts;
mod language;
mod library;
mod lower;
mod modelled;
mod program;
mod rules;
#[cfg(test)]
mod tests;
mod trails;
mod values;
mod witness;
mod world;

use rustc_hash::FxHashSet;
use tracelode_core::trace::code::Code;

use self::facts::{Body, Facts};
pub use self::library::{Library, Origin};
use self::lower::Lowering;
use self::program::{MethodId, Program};
pub use self::trails::{Flow, Gap, StepKind};
pub use self::witness::{Claim, Site, Spot, Witness};
use self::world::World;

pub const BUILT_IN: [(Origin, &str); 2] = [
    (Origin::Android, include_str!("../../models/android.models")),
    (Origin::Base, include_str!("../../models/base.models")),
];
pub const SOURCES_AND_SINKS: &str = include_str!("../../models/sources-and-sinks.models");
pub const MINED: &str = include_str!("../../models/jdk.models");

pub struct Options<'a> {
    /// How many calls a context has.
    pub depth: usize,
    /// The derivations for each try.
    pub budget: u64,
    /// Classes whose names start so count as platform.
    pub libraries: Vec<&'a str>,
}

#[derive(Debug)]
pub struct Outcome {
    pub flows: Vec<Flow>,
    pub gaps: Vec<Gap>,
    /// Less than was asked for, if that ran out of budget.
    pub depth: usize,
    pub derivations: u64,
    pub reachable_methods: usize,
    /// Why flows may be missing.
    pub shortfall: Option<String>,
}

pub fn analyse(code: &Code, library: &Library, options: &Options<'_>) -> Outcome {
    let program = Program::new(&code.classes, &options.libraries);
    let (facts, too_large) = facts(&program, code, library);
    let mut depth = options.depth;
    loop {
        let world = World::new(&program, &facts, depth, options.budget);
        let solution = rules::solve(&world);
        let is_complete = world.budget_left() > 0;
        // With shallower contexts it finds more flows that are false, but misses none.
        if !is_complete && depth > 0 {
            depth -= 1;
            continue;
        }
        let reached = solution.reachable.iter().map(|(_, method)| *method);
        let reached: FxHashSet<MethodId> =
            reached.filter(|method| (*method as usize) < program.methods.len()).collect();
        let unread = too_large.iter().find(|method| reached.contains(method));
        let shortfall = match unread {
            _ if !is_complete => Some("the budget ran out".to_owned()),
            Some(id) => {
                Some(format!("{}.{} is too large to read", program.class_of(*id).name, program.method(*id).name))
            }
            None => None,
        };
        let (flows, gaps) = trails::follow(&program, &facts, solution);
        let derivations = options.budget - world.budget_left();
        return Outcome { flows, gaps, depth, derivations, reachable_methods: reached.len(), shortfall };
    }
}

/// Also gives the methods that are too large.
fn facts<'a>(program: &Program<'a>, code: &'a Code, library: &'a Library) -> (Facts<'a>, Vec<MethodId>) {
    let passwords = code.views.iter().filter(|view| view.is_password).filter_map(|view| view.id);
    let mut lowering = Lowering {
        program,
        library,
        facts: Facts::default(),
        passwords: passwords.map(|id| id.cast_signed().to_string()).collect(),
        actions: code.components.iter().flat_map(|component| &component.actions).map(String::as_str).collect(),
        models: Default::default(),
        late_fields: Default::default(),
    };
    let mut too_large = Vec::new();
    for (id, (class, method)) in (0..).zip(&program.methods) {
        let is_read = program.is_own(*class) && !method.instructions.is_empty();
        let body = if is_read { lowering.lower(id) } else { Some(Body::default()) };
        too_large.extend(body.is_none().then_some(id));
        lowering.facts.bodies.push(body.unwrap_or_default());
    }
    entries::add(&mut lowering, code);
    lowering.join_late_fields();
    (lowering.facts, too_large)
}
