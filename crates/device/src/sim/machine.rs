//! What one step works on, and the values of expressions in it.

use std::fmt::Write;
use std::sync::Arc;

use minijinja::Value;
use tracelode_core::Result;
use tracelode_core::text::thousands;

use super::language::{Expression, MAX_TEXT, Piece, Place, Program, Slot, Template, storable};
use super::world::World;
use crate::LogLine;

pub(super) enum Move {
    Open { screen: usize, given: Vec<(usize, Value)>, replaces: bool, place: Place },
    Close(Option<usize>, Place),
    Load(f64),
}

/// The most statements, expressions and list items of one step.
const MAX_WORK: usize = 1_000_000;

/// The names that `for`, `let` and the event gave, innermost last.
pub(super) type Bindings = Vec<(Arc<str>, Value)>;

/// Faults by their numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct FaultSet(u64);

impl FaultSet {
    pub fn has(self, fault: usize) -> bool {
        self.0 >> fault & 1 == 1
    }

    pub fn with(self, fault: usize) -> FaultSet {
        FaultSet(self.0 | 1 << fault)
    }

    pub fn without(self, fault: usize) -> FaultSet {
        FaultSet(self.0 & !(1 << fault))
    }
}

pub(super) struct Machine<'a> {
    pub program: &'a Program,
    pub world: World,
    /// The faults that replaced a handler or a widget.
    pub struck: FaultSet,
    pub logs: Vec<LogLine>,
    pub crash: Option<String>,
    /// Changes to the back stack, which wait for the handler to end.
    pub moves: Vec<Move>,
    /// The handlers that are running, innermost last.
    pub calls: Vec<Arc<str>>,
    faults: FaultSet,
    work: usize,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, world: World, faults: FaultSet) -> Self {
        let (struck, logs, moves, calls) = Default::default();
        Machine { program, world, struck, logs, crash: None, moves, calls, faults, work: 0 }
    }

    pub fn spend(&mut self, work: usize, place: &Place) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            return Err(place.error(format!("one step takes more than {} operations", thousands(MAX_WORK))));
        }
        Ok(())
    }

    pub fn value(&mut self, expression: &Expression, bindings: &Bindings) -> Result<Value> {
        let mut inputs = Vec::with_capacity(expression.inputs.len());
        let mut work = 1;
        for (name, slot) in &expression.inputs {
            let (world, top) = (&self.world, self.world.state.stack.last());
            let value = match slot {
                Slot::Global(at) => Some(world.current(&world.state.globals[*at])),
                Slot::Hidden(at) => Some(world.current(&world.hidden[*at])),
                Slot::Collection(at) => Some(Value::from_dyn_object(world.state.collections[*at].clone())),
                Slot::Local(at) => top.and_then(|frame| frame.vars.get(*at)).map(|value| world.current(value)),
                Slot::Bound => bindings.iter().rfind(|(bound, _)| bound == name).map(|(_, value)| world.current(value)),
                Slot::Derived(derived) => Some(self.value(derived, bindings)?),
                Slot::Now => Some(world.now.into()),
                Slot::Random => Some(world.chance(expression.salt).into()),
                Slot::Screen => Some(top.map_or("", |frame| &self.program.screens[frame.screen].name).into()),
                Slot::Depth => Some(world.state.stack.len().into()),
            };
            let value = value.ok_or_else(|| expression.place.error(format!("`{name}` is not known here")))?;
            work += value.downcast_object_ref::<Vec<Value>>().map_or(0, Vec::len);
            inputs.push((name.clone(), value));
        }
        self.spend(work, &expression.place)?;
        storable(expression.apply(inputs)?).map_err(|cause| expression.place.error(cause))
    }

    /// Whether a condition holds, or `default` if there is none.
    pub fn holds(&mut self, condition: Option<&Expression>, default: bool, bindings: &Bindings) -> Result<bool> {
        condition.map_or(Ok(default), |condition| Ok(self.value(condition, bindings)?.is_true()))
    }

    pub fn list(&mut self, expression: &Expression, bindings: &Bindings) -> Result<Arc<Vec<Value>>> {
        let value = self.value(expression, bindings)?;
        let list = value.downcast_object::<Vec<Value>>();
        let list = list.ok_or_else(|| expression.place.error(format!("expected a list, found {}", value.kind())))?;
        self.spend(list.len(), &expression.place)?;
        Ok(list)
    }

    pub fn text(&mut self, template: &Template, bindings: &Bindings) -> Result<String> {
        let mut text = String::new();
        for piece in &template.0 {
            match piece {
                Piece::Text(literal) => text.push_str(literal),
                Piece::Value(expression) => drop(write!(text, "{}", self.value(expression, bindings)?)),
            }
            text.truncate(text.floor_char_boundary(MAX_TEXT));
        }
        Ok(text)
    }

    /// What the first fault that is on, and whose condition holds, puts in something's place.
    pub fn replacement<T>(
        &mut self,
        offers: &'a [(usize, Expression, T)],
        bindings: &Bindings,
    ) -> Result<Option<&'a T>> {
        for (fault, condition, replacement) in offers {
            if self.faults.has(*fault) && self.value(condition, bindings)?.is_true() {
                self.struck = self.struck.with(*fault);
                return Ok(Some(replacement));
            }
        }
        Ok(None)
    }
}
