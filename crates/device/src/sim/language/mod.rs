//! From an app's file to a [`Program`]. Every name is resolved and every expression compiled here, once.

mod expression;
mod faults;
mod file;
mod filters;
mod names;
mod outline;
mod program;
mod screen;
mod script;
mod snippet;
mod values;

pub(super) use expression::{Expression, Piece, Slot, Template};
pub(super) use outline::{Kind, Node};
pub(super) use program::{Program, Variable};
pub(super) use script::{Arguments, Effect, Statement, Target};
pub(super) use snippet::Place;
pub(super) use values::{MAX_ITEMS, MAX_TEXT, Record, storable};
