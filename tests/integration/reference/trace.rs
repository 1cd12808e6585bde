//! Executions as trees of invocations, and their text form.

use std::fmt::{self, Display};

pub type Var = &'static str;

/// An object's number, or [`VALUE`].
pub type Object = u64;
pub const VALUE: Object = 0;

#[derive(Clone)]
pub struct Method {
    pub name: String,
    pub has_receiver: bool,
    /// The receiver is not counted.
    pub arguments: usize,
    pub has_result: bool,
}

pub struct Invocation {
    pub method: Method,
    pub parameters: Vec<(Var, Object)>,
    /// The last is a `Return` or an `Unwind`.
    pub steps: Vec<Step>,
}

pub enum Step {
    Literal(Var),
    New(Var, Object),
    Copy(Var, Var),
    Op(Var, Vec<Var>),
    Load {
        to: Var,
        holder: Option<Var>,
        slot: Slot,
        object: Object,
    },
    Store {
        holder: Option<Var>,
        slot: Slot,
        from: Var,
    },
    Branch,
    Call(Call),
    /// A class initialiser, which the runtime starts between two instructions.
    Initialiser(Invocation),
    Throw(Var),
    Catch(Var, Object),
    Return(Option<Var>),
    Unwind,
}

pub enum Slot {
    Field(String),
    Element(Option<Var>, u32),
}

pub struct Call {
    pub method: Method,
    /// The receiver, if any, and the arguments.
    pub operands: Vec<Var>,
    pub target: Target,
    pub end: End,
}

pub enum Target {
    Recorded(Invocation),
    Lambda(Invocation),
    Hole { model: Option<Vec<Rule>>, callbacks: Vec<Invocation> },
}

pub enum End {
    Void,
    Result(Var, Object),
    Thrown,
}

/// A rule of a base model, such as `["this", "->", "return"]`.
pub type Rule = [&'static str; 3];

impl Slot {
    pub fn key(&self) -> String {
        match self {
            Slot::Field(name) => name.clone(),
            Slot::Element(_, index) => format!("[{index}]"),
        }
    }

    /// The word before the last operand, and what follows that operand.
    fn spelling(&self) -> (String, String) {
        match self {
            Slot::Field(name) => (name.clone(), String::new()),
            Slot::Element(variable, index) => (format!("[{}]", variable.unwrap_or("")), format!(" #{index}")),
        }
    }
}

impl Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let object = "Ljava/lang/Object;";
        write!(f, "{}({}){}", self.name, object.repeat(self.arguments), if self.has_result { object } else { "V" })
    }
}

impl Step {
    /// The invocations that this step starts, each with the word that starts it.
    fn callees(&self) -> (&'static str, &[Invocation]) {
        match self {
            Step::Call(Call { target: Target::Recorded(callee), .. }) => ("enter", std::slice::from_ref(callee)),
            Step::Call(Call { target: Target::Lambda(callee), .. }) => ("forward", std::slice::from_ref(callee)),
            Step::Call(Call { target: Target::Hole { callbacks, .. }, .. }) => ("callback", callbacks),
            Step::Initialiser(callee) => ("callback", std::slice::from_ref(callee)),
            _ => ("", &[]),
        }
    }

    fn line(&self) -> Option<String> {
        Some(match self {
            Step::Literal(to) => format!("literal {to}"),
            Step::New(to, object) => format!("new {to} @{object}"),
            Step::Copy(to, from) => format!("copy {to} {from}"),
            Step::Op(to, operands) => format!("op {to} {}", operands.join(" ")),
            Step::Load { to, holder, slot, object } => {
                let (slot, index) = slot.spelling();
                format!("load {to} {} {slot}{index} @{object}", holder.unwrap_or("-"))
            }
            Step::Store { holder, slot, from } => {
                let (slot, index) = slot.spelling();
                format!("store {} {slot} {from}{index}", holder.unwrap_or("-"))
            }
            Step::Branch => "branch taken".into(),
            Step::Call(Call { method, operands, .. }) => {
                format!("call {method} {}{}", if method.has_receiver { "" } else { "- " }, operands.join(" "))
            }
            Step::Initialiser(_) => return None,
            Step::Throw(exception) => format!("throw {exception}"),
            Step::Catch(to, object) => format!("catch {to} @{object}"),
            Step::Return(result) => format!("return {}", result.unwrap_or("")),
            Step::Unwind => "unwind".into(),
        })
    }
}

impl Invocation {
    pub fn write(&self, start: &str, lines: &mut Vec<String>) {
        let parameters: Vec<_> = self.parameters.iter().map(|(name, object)| format!("{name}@{object}")).collect();
        lines.push(format!("{start} {} {}", self.method, parameters.join(" ")));
        for step in &self.steps {
            lines.extend(step.line());
            let (start, callees) = step.callees();
            callees.iter().for_each(|callee| callee.write(start, lines));
            match step {
                Step::Call(Call { end: End::Void, .. }) => lines.push("result".into()),
                Step::Call(Call { end: End::Result(to, object), .. }) => lines.push(format!("result {to} @{object}")),
                _ => {}
            }
        }
    }

    fn callees(&self) -> impl Iterator<Item = &Invocation> {
        self.steps.iter().flat_map(|step| step.callees().1)
    }

    /// This invocation and all inside it.
    pub fn all(&self) -> Vec<&Invocation> {
        std::iter::once(self).chain(self.callees().flat_map(Invocation::all)).collect()
    }

    /// The number of its rows in `exec_events`.
    pub fn events(&self) -> usize {
        let own = |step: &Step| match step {
            Step::Initialiser(_) => 0,
            Step::Call(Call { end: End::Void | End::Result(..), .. }) => 2,
            _ => 1,
        };
        let inside: usize = self.callees().map(Invocation::events).sum();
        1 + self.parameters.len() + self.steps.iter().map(own).sum::<usize>() + inside
    }

    /// The most parameters that are live at once.
    pub fn live_parameters(&self) -> usize {
        self.parameters.len() + self.callees().map(Invocation::live_parameters).max().unwrap_or(0)
    }

    pub fn returns(&self) -> bool {
        matches!(self.steps.last(), Some(Step::Return(_)))
    }
}
