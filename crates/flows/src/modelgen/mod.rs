//! Lifts data-flow specifications from instruction traces (Clapp's Modelgen). `docs/guides/flow-specifications.md` has the rules.
//!
//! ```text
//! lifter ──events──► machine (frames, variables, holes) ──loads, stores──► colouring
//!
//! colourings:  heap + bits      every open invocation at once; the pass over all events
//!              heap + origins   one invocation, with the fields and instructions behind each flow
//!              colour_graph     one invocation, by the thesis's figure 2.7 to the letter
//! ```

mod aggregator;
mod bits;
mod colour_graph;
mod colouring;
mod convergence;
mod heap;
mod holes;
mod lifter;
mod machine;
mod origins;
mod palette;
mod program;
mod witness;

pub use aggregator::Variant;
pub use convergence::draws_to_converge;
pub use holes::BaseModels;
pub use lifter::{Lifter, Rules};
pub use program::{Program, ProgramBuilder};
pub use witness::routes;
