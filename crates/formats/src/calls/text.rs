//! Reads the text form, which spells out its template as it goes.

use std::io::BufRead;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Execution, Instruction, MAX_SITES, MethodName, VALUE, unescape};

use super::lines::{each_line, header};
use super::lints::Lints;
use super::nesting::Nesting;
use super::template::{Method, Site, Template};

pub const MAGIC: &str = "tracelode-trace";

pub struct TextTrace<F> {
    pub template: Template,
    pub lints: Lints,
    nestings: Vec<Nesting>,
    thread_numbers: FxHashMap<String, usize>,
    current: String,
    methods: FxHashMap<MethodName, u32>,
    sites: FxHashMap<(u32, String), u32>,
    each: F,
}

fn number(word: &str, limit: u64) -> Result<u64, String> {
    let number = word[1..].parse().ok().filter(|&number| number <= limit);
    number.ok_or_else(|| format!("`{word}` needs a number from 0 to {limit}"))
}

fn object(word: &str) -> Result<u64, String> {
    number(word, i64::MAX as u64)
}

impl<F: FnMut(usize, &str, &Instruction, Execution)> TextTrace<F> {
    /// Calls `each` with the number and name of the thread of every event. Also returns a note if the file was cut.
    pub fn read(input: impl BufRead, each: F) -> Result<(Self, Option<String>), String> {
        let (template, lints, nestings, thread_numbers, methods, sites) = Default::default();
        let mut trace =
            TextTrace { template, lints, nestings, thread_numbers, current: "main".into(), methods, sites, each };
        let mut has_header = false;
        let cut = each_line(input, |number, line| {
            let words: Vec<&str> = line.split_ascii_whitespace().take_while(|word| !word.starts_with("//")).collect();
            trace.lints.line = number;
            if std::mem::replace(&mut has_header, true) { trace.add(&words) } else { header(&words, MAGIC).map(drop) }
        })?;
        Ok((trace, cut))
    }

    /// The number of the current thread. A thread gets it with its first event.
    fn thread(&mut self) -> usize {
        *self.thread_numbers.entry(self.current.clone()).or_insert_with(|| {
            self.nestings.push(Nesting::default());
            self.nestings.len() - 1
        })
    }

    fn add(&mut self, words: &[&str]) -> Result<(), String> {
        if let ["thread", name @ ..] = words {
            self.current = unescape(&name.join(" "));
            return Ok(());
        }
        let thread = self.thread();
        if let [start @ ("enter" | "callback" | "forward"), rest @ ..] = words {
            let (method, parameters) =
                rest.split_first().ok_or_else(|| format!("expected `{start} METHOD x y@1 ...`"))?;
            return self.start(thread, start, MethodName::parse(method)?, parameters);
        }
        let marks = words.iter().rev().take_while(|word| word.starts_with(['@', '#'])).count();
        let (words, marks) = words.split_at(words.len() - marks);
        let (instruction, mark) = (Instruction::parse(words)?, |sign| marks.iter().find(|word| word.starts_with(sign)));
        let object = mark('@').map_or(Ok(VALUE), |word| object(word))?;
        let element = mark('#').map(|word| number(word, i32::MAX as u64)).transpose()?;
        if object != VALUE && !instruction.gives_object() {
            return Err(format!("`{}` has no `@`", instruction.kind()));
        }
        if element.is_some() != instruction.has_element() {
            return Err("an array access has a `#` with its index, and nothing else has".into());
        }
        let method = self.nestings[thread].method().ok_or("no method runs here; start one with `enter`")?;
        let closes_call = matches!(instruction, Instruction::Result(_) | Instruction::Catch(_) | Instruction::Unwind);
        if self.nestings[thread].is_in_call() && !closes_call {
            self.emit(thread, method, Instruction::Result(None), 0, VALUE)?;
        }
        self.emit(thread, method, instruction, element.unwrap_or(0) as u32, object)
    }

    fn start(&mut self, thread: usize, start: &str, name: MethodName, parameters: &[&str]) -> Result<(), String> {
        let parameter = |word: &&str| {
            let (variable, number) = word.split_at(word.rfind('@').unwrap_or(word.len()));
            if variable.is_empty() {
                return Err(format!("join `{word}` to its parameter, as in `this{word}`"));
            }
            Ok((Instruction::parse(&["param", variable])?, if number.is_empty() { VALUE } else { object(number)? }))
        };
        let parameters: Vec<(Instruction, u64)> = parameters.iter().map(parameter).collect::<Result<_, String>>()?;
        let is_static = !matches!(parameters.first(), Some((Instruction::Param(first), _)) if first == "this");
        self.lints.check_arguments(&name, parameters.len() - usize::from(!is_static), "a receiver is called `this`");
        let methods = &mut self.template.methods;
        let method = *self.methods.entry(name).or_insert_with_key(|name| {
            let (name, parameters) = (name.clone(), parameters.len());
            methods.push(Method { name, access: "public", is_static, is_synthetic: false, parameters });
            methods.len() as u32 - 1
        });
        let known = &methods[method as usize];
        if (known.parameters, known.is_static) != (parameters.len(), is_static) {
            return Err(format!("{} had other parameters before", known.name));
        }
        self.emit(thread, method, Instruction::parse(&[start])?, 0, VALUE)?;
        parameters.into_iter().try_for_each(|(parameter, object)| self.emit(thread, method, parameter, 0, object))
    }

    fn emit(
        &mut self,
        thread: usize,
        method: u32,
        instruction: Instruction,
        element: u32,
        object: u64,
    ) -> Result<(), String> {
        let sites = &mut self.template.sites;
        if sites.len() >= MAX_SITES {
            return Err("the trace has more than 2^24 sites".into());
        }
        let site = *self.sites.entry((method, instruction.to_string())).or_insert_with(|| {
            let number = sites.len() as u32;
            sites.push(Site { number, method, line: None, instruction, is_implied: false, logs_object: false });
            number
        });
        self.nestings[thread].advance(&self.template, site as usize)?;
        let instruction = &self.template.sites[site as usize].instruction;
        self.lints.check(thread, &self.template.methods[method as usize].name, instruction, object);
        (self.each)(thread, &self.current, instruction, Execution { site, element, object });
        Ok(())
    }
}
