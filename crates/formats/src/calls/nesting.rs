//! Checks that a thread's events can follow each other, so that a wrong log is refused and not misread.

use tracelode_core::trace::{Entry, Instruction, MAX_DEPTH};

use super::template::Template;

#[derive(Clone, Copy, PartialEq)]
enum Call {
    None,
    /// With its number of operands.
    Open(usize),
    Answered,
}

#[derive(Default)]
pub struct Nesting {
    /// The method and call of each open invocation.
    frames: Vec<(u32, Call)>,
    parameters_due: usize,
}

impl Nesting {
    /// The method of the innermost open invocation.
    pub fn method(&self) -> Option<u32> {
        self.frames.last().map(|frame| frame.0)
    }

    pub fn is_in_call(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.1 != Call::None)
    }

    /// Takes the site at `place` in the template as the next event.
    #[inline]
    pub fn advance(&mut self, template: &Template, place: usize) -> Result<(), String> {
        let site = &template.sites[place];
        self.step(template, site.method, &site.instruction).map_err(|cause| {
            format!("`{}` in {} {cause}", site.instruction, template.methods[site.method as usize].name)
        })
    }

    #[inline]
    fn step(&mut self, template: &Template, method: u32, instruction: &Instruction) -> Result<(), String> {
        match (instruction, self.parameters_due) {
            (Instruction::Param(_), 0) => return Err("does not follow the start of the method".into()),
            (Instruction::Param(_), _) => self.parameters_due -= 1,
            (_, 1..) => return Err("comes where a parameter is due".into()),
            (Instruction::Start(entry), _) => {
                return self.start(*entry, method, template.methods[method as usize].parameters);
            }
            _ => {}
        }
        let Some((running, call)) = self.frames.last_mut() else { return Err("comes while no method runs".into()) };
        if *running != method {
            return Err(format!("comes while {} runs", template.methods[*running as usize].name));
        }
        match instruction {
            Instruction::Unwind => drop(self.frames.pop()),
            Instruction::Result(_) if *call == Call::None => return Err("comes while no call is open".into()),
            Instruction::Result(_) | Instruction::Catch(_) => *call = Call::None,
            _ if *call != Call::None => return Err("comes while a call is open".into()),
            Instruction::Return(_) => drop(self.frames.pop()),
            Instruction::Call { receiver, arguments, .. } => {
                *call = Call::Open(arguments.len() + usize::from(receiver.is_some()));
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, entry: Entry, method: u32, parameters: usize) -> Result<(), String> {
        if self.frames.len() >= MAX_DEPTH {
            return Err("is nested in more than 2^20 invocations".into());
        }
        match (entry, self.frames.last_mut().map(|frame| &mut frame.1)) {
            (Entry::Callback, _) | (Entry::Direct, None | Some(Call::None)) => {}
            (_, Some(Call::Answered)) => return Err("answers a call that another method has answered".into()),
            (Entry::Direct, Some(Call::Open(operands))) if *operands != parameters => {
                return Err(format!("has {parameters} parameters, and the open call passes {operands}"));
            }
            (Entry::Forward, None | Some(Call::None)) => return Err("comes while no call is open".into()),
            (_, Some(call)) => *call = Call::Answered,
        }
        self.frames.push((method, Call::None));
        self.parameters_due = parameters;
        Ok(())
    }
}
