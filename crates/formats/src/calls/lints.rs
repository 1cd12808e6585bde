//! Notices what a text trace may say but hardly means, since a slip there would silently change the flows.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tracelode_core::trace::{Instruction, Member, MethodName, VALUE};

/// One wrong habit can show on every line.
const MAX_WARNINGS: usize = 100;

#[derive(Default)]
pub struct Lints {
    /// For each thread's open invocations, whether each variable that has been set holds an object.
    variables: Vec<Vec<FxHashMap<String, bool>>>,
    /// Each warning and the first line that raised it.
    raised: BTreeMap<String, usize>,
    pub line: usize,
}

impl Lints {
    fn raise(&mut self, warning: String) {
        if self.raised.len() < MAX_WARNINGS {
            self.raised.entry(warning).or_insert(self.line);
        }
    }

    pub fn into_notes(self) -> Vec<String> {
        let raised = self.raised.into_iter().map(|(warning, line)| (line, warning)).sorted();
        raised.map(|(line, warning)| format!("line {line}: {warning}")).collect()
    }

    /// `given` is the number of arguments, without the receiver.
    pub fn check_arguments(&mut self, name: &MethodName, given: usize, hint: &str) {
        if let Some(expected) = name.jvm_arguments().filter(|&expected| expected != given) {
            self.raise(format!("the descriptor of {name} has {expected} arguments, and the line has {given}; {hint}"));
        }
    }

    pub fn check(&mut self, thread: usize, method: &MethodName, instruction: &Instruction, object: u64) {
        use Instruction as I;
        self.variables.resize_with(self.variables.len().max(thread + 1), Vec::new);
        if let I::Start(_) = instruction {
            self.variables[thread].push(FxHashMap::default());
        }
        let index = match instruction.member() {
            Some(Member::Element(index)) => index.as_ref(),
            _ => None,
        };
        let (set, read): (Option<&String>, Vec<&String>) = match instruction {
            I::Param(x) | I::Literal(x) | I::New(x) | I::Catch(x) | I::Result(Some(x)) => (Some(x), Vec::new()),
            I::Copy { to, from } => (Some(to), vec![from]),
            I::Op { to, from } => (Some(to), from.iter().collect()),
            I::Load { to, holder, .. } => (Some(to), holder.iter().chain(index).collect()),
            I::Store { holder, from, .. } => (None, holder.iter().chain(index).chain([from]).collect()),
            I::Call { receiver, arguments, .. } => (None, receiver.iter().chain(arguments).collect()),
            I::Return(Some(x)) | I::Throw(x) => (None, vec![x]),
            I::Start(_) | I::Result(None) | I::Return(None) | I::Unwind | I::Branch(_) => (None, Vec::new()),
        };
        let Some(mut variables) = self.variables[thread].pop() else { return };
        for name in read.into_iter().filter(|name| !variables.contains_key(*name)) {
            self.raise(format!("nothing has set `{name}` in {method}, so it carries no data"));
        }
        match instruction {
            I::Store { holder: Some(holder), .. } if variables.get(holder) == Some(&false) => {
                self.raise(format!("`{holder}` got no `@` in {method}, so it is no object and the store does nothing"));
            }
            I::Return(Some(_)) if method.descriptor.ends_with(")V") => self.raise(format!("{method} has no result")),
            I::Call { callee, arguments, .. } => {
                self.check_arguments(callee, arguments.len(), "the receiver, or `-`, comes before them");
            }
            _ => {}
        }
        if let Some(name) = set {
            let copies_object = matches!(instruction, I::Copy { from, .. } if variables.get(from) == Some(&true));
            variables.insert(name.clone(), object != VALUE || copies_object);
        }
        if !matches!(instruction, I::Return(_) | I::Unwind) {
            self.variables[thread].push(variables);
        }
    }
}
