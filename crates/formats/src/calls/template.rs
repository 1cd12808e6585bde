//! What is known of a program before it runs: its classes, methods and sites.

use std::io::BufRead;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Instruction, MAX_SITES, MethodName, unescape};

use super::lines::{each_line, header};

pub const MAGIC: &str = "tracelode-template";
const ACCESS: [&str; 4] = ["public", "protected", "package", "private"];

#[derive(Debug, Default)]
pub struct Class {
    pub access: &'static str,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    fields: Vec<String>,
}

#[derive(Debug)]
pub struct Method {
    pub name: MethodName,
    pub access: &'static str,
    pub is_static: bool,
    pub is_synthetic: bool,
    pub parameters: usize,
}

#[derive(Debug)]
pub struct Site {
    pub number: u32,
    pub method: u32,
    pub line: Option<i32>,
    pub instruction: Instruction,
    /// Whether it runs after the site before it without a record of its own.
    pub is_implied: bool,
    pub logs_object: bool,
}

#[derive(Debug, Default)]
pub struct Template {
    pub token: String,
    pub classes: FxHashMap<String, Class>,
    pub methods: Vec<Method>,
    /// By rising number.
    pub sites: Vec<Site>,
    /// What the recorder could not instrument, and why.
    pub untraced: Vec<String>,
}

pub fn is_token(word: &[u8]) -> bool {
    word.len() == 16 && word.iter().all(u8::is_ascii_hexdigit)
}

fn access(word: &str) -> Result<&'static str, String> {
    let known = ACCESS.into_iter().find(|access| *access == word);
    known.ok_or_else(|| format!("expected one of {}, not `{word}`", ACCESS.join(", ")))
}

impl Template {
    /// Also returns a note if the file was cut short.
    pub fn read(input: impl BufRead) -> Result<(Self, Option<String>), String> {
        let mut template = Template::default();
        let cut = each_line(input, |_, line| template.add(&line.split_ascii_whitespace().collect::<Vec<_>>()))?;
        if template.token.is_empty() {
            return Err(format!("line 1: expected `{MAGIC} 1 TOKEN`"));
        }
        Ok((template, cut))
    }

    /// Reads no further than the token.
    pub fn token_of(input: impl BufRead) -> Result<String, String> {
        let mut template = Template::default();
        let read = each_line(input, |_, line| {
            template.add(&line.split_ascii_whitespace().collect::<Vec<_>>())?;
            Err(String::new())
        });
        match read {
            _ if !template.token.is_empty() => Ok(template.token),
            Ok(Some(cause)) | Err(cause) => Err(cause),
            Ok(None) => Err("is empty".into()),
        }
    }

    fn add(&mut self, words: &[&str]) -> Result<(), String> {
        if self.token.is_empty() {
            return match header(words, MAGIC)? {
                [token] if is_token(token.as_bytes()) => {
                    self.token = (*token).to_owned();
                    Ok(())
                }
                _ => Err("expected a token of 16 hex digits".into()),
            };
        }
        match *words {
            ["class", name, word, ref rest @ ..] => self.add_class(name, word, rest),
            ["method", name, word, ref flags @ ..] => {
                if let Some(flag) = flags.iter().find(|flag| !["static", "synthetic"].contains(flag)) {
                    return Err(format!("expected `static` or `synthetic`, not `{flag}`"));
                }
                let (is_static, is_synthetic) = (flags.contains(&"static"), flags.contains(&"synthetic"));
                let name = MethodName::parse(name)?;
                self.methods.push(Method { name, access: access(word)?, is_static, is_synthetic, parameters: 0 });
                Ok(())
            }
            ["untraced", name, ref reason @ ..] => {
                self.untraced.push(format!("{} was not instrumented: {}", unescape(name), reason.join(" ")));
                Ok(())
            }
            [number, line, when @ ("log" | "then"), ref instruction @ ..] => {
                self.add_site(number, line, when == "then", instruction)
            }
            _ => Err("expected `class`, `method`, `untraced` or `SITE LINE log|then INSTRUCTION`".into()),
        }
    }

    fn add_class(&mut self, name: &str, access_word: &str, rest: &[&str]) -> Result<(), String> {
        let (mut class, mut list) = (Class { access: access(access_word)?, ..Class::default() }, "");
        for &word in rest {
            match (list, word) {
                ("fields", _) => class.fields.push(unescape(word)),
                (_, "extends" | "implements" | "fields") => list = word,
                ("extends", _) if class.superclass.is_none() => class.superclass = Some(unescape(word)),
                ("implements", _) => class.interfaces.push(unescape(word)),
                _ => return Err(format!("expected `extends`, `implements` or `fields`, not `{word}`")),
            }
        }
        self.classes.insert(unescape(name), class);
        Ok(())
    }

    fn add_site(&mut self, number: &str, line: &str, is_implied: bool, words: &[&str]) -> Result<(), String> {
        let previous = self.sites.last();
        let number = match number.parse::<u32>() {
            Ok(number) if previous.is_some_and(|site| site.number >= number) => Err("site numbers must rise".into()),
            Ok(number) if (number as usize) < MAX_SITES => Ok(number),
            _ => Err(format!("`{number}` is not a site number below 2^24")),
        }?;
        let line = (line != "-").then(|| line.parse().map_err(|_| format!("`{line}` is not a line"))).transpose()?;
        let marks = words.iter().rev().take_while(|word| matches!(**word, "@" | "#")).count();
        let (words, marks) = words.split_at(words.len() - marks);
        let (instruction, logs_object) = (Instruction::parse(words)?, marks.contains(&"@"));
        let method = self.methods.len().checked_sub(1).ok_or("a site must come after its `method` line")?;
        if logs_object && !instruction.gives_object() {
            return Err(format!("`{}` has no `@`", instruction.kind()));
        }
        if marks.contains(&"#") != instruction.has_element() {
            return Err("an array access has a `#`, and nothing else has".into());
        }
        if is_implied && (!marks.is_empty() || previous.is_none_or(|site| site.method as usize != method)) {
            return Err("a `then` site follows another of its method, and has no `@` or `#`".into());
        }
        self.methods[method].parameters += usize::from(matches!(instruction, Instruction::Param(_)));
        self.sites.push(Site { number, method: method as u32, line, instruction, is_implied, logs_object });
        Ok(())
    }

    /// `Class.name` with the class that declares the field, since instructions may name a subclass.
    pub fn declared_field(&self, field: &str) -> String {
        let Some((mut owner, name)) = field.rsplit_once('.') else { return field.to_owned() };
        // Bounded, since a wrong template can make a class its own ancestor.
        for _ in 0..256 {
            let class = self.classes.get(owner).filter(|class| class.fields.iter().all(|field| field != name));
            match class.and_then(|class| class.superclass.as_deref()) {
                Some("java.lang.Object") => return field.to_owned(),
                Some(superclass) => owner = superclass,
                None => break,
            }
        }
        format!("{owner}.{name}")
    }
}
