//! Reads a selector, and writes texts and names so that they read back.

use std::str::FromStr;

use tracelode_core::text::suggestion;
use tracelode_core::trace::Flags;

use super::{Link, Part, Selector, Test, Variable, Wording};
use crate::property::names::name;

const MAX_BYTES: usize = 2000;
const STATES: [(&str, Test); 10] = [
    ("checked", Test::Flag(Flags::CHECKED, true)),
    ("unchecked", Test::Flag(Flags::CHECKED, false)),
    ("selected", Test::Flag(Flags::SELECTED, true)),
    ("unselected", Test::Flag(Flags::SELECTED, false)),
    ("enabled", Test::Flag(Flags::ENABLED, true)),
    ("disabled", Test::Flag(Flags::ENABLED, false)),
    ("editable", Test::Flag(Flags::EDITABLE, true)),
    ("clickable", Test::Flag(Flags::CLICKABLE, true)),
    ("filled", Test::Filled(true)),
    ("empty", Test::Filled(false)),
];

type Result<T> = std::result::Result<T, String>;

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_-.$".contains(c)
}

pub(in crate::property) fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    // A brace at the start would read as a variable.
    format!("\"{}{escaped}\"", if text.starts_with('{') { "\\" } else { "" })
}

/// A class after the `sign` `""`, or an id after `"#"`.
pub(in crate::property) fn word(sign: &str, name: &str) -> String {
    match sign {
        _ if !name.is_empty() && name.chars().all(is_in_word) => format!("{sign}{name}"),
        "#" => format!("id={}", quote(name)),
        _ => format!("class={}", quote(name)),
    }
}

struct Parser<'a> {
    rest: &'a str,
    variable: Option<(Variable, bool)>,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len()));
        if word.is_empty() { Err(self.expected(what)) } else { Ok(word) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest}`"),
        }
    }

    fn position(&mut self) -> Result<usize> {
        let word = self.word("a position")?;
        word.parse::<usize>()
            .ok()
            .and_then(|it| it.checked_sub(1))
            .ok_or(format!("`{word}` is no position; they count from 1"))
    }

    fn quoted(&mut self) -> Result<String> {
        if !self.eat('"') {
            return Err(self.expected("a text in double quotes"));
        }
        let (mut text, mut chars) = (String::new(), self.rest.chars());
        loop {
            match chars.next().ok_or("a text has no closing `\"`")? {
                '"' => break,
                '\\' => text.extend(chars.next()),
                other => text.push(other),
            }
        }
        self.rest = chars.as_str();
        Ok(text)
    }

    /// `None` for a variable.
    fn text(&mut self, of: Wording, is_partial: bool) -> Result<Option<Test>> {
        let may_be_variable = self.rest.trim_start().starts_with("\"{");
        let text = self.quoted()?;
        let written = Variable::ALL.map(Variable::written);
        match Variable::ALL.into_iter().find(|it| it.written() == text && may_be_variable) {
            Some(_) if self.variable.is_some() => Err("a selector can have only one variable".into()),
            Some(variable) => Ok(self.variable.replace((variable, is_partial)).and(None)),
            None if may_be_variable && text.ends_with('}') => {
                Err(format!("`{text}` is no variable; they are {}. Write `\\{{` for a brace", written.join(", ")))
            }
            None => Ok(Some(Test::Text { of, text: name(&text).to_string(), is_partial })),
        }
    }

    /// A class, or `KEY="VALUE"`.
    fn named(&mut self) -> Result<Option<Test>> {
        let word = self.word("a class, #id, \"text\", :state or *")?;
        let is_partial = ["text", "desc"].contains(&word) && self.rest.starts_with('~');
        if !is_partial && !self.rest.starts_with('=') {
            return Ok(Some(Test::Class(word.to_owned())));
        }
        self.rest = &self.rest[1..];
        match word {
            "text" => self.text(Wording::Text, is_partial),
            "desc" => self.text(Wording::Description, is_partial),
            "id" => Ok(Some(Test::Id(self.quoted()?))),
            "class" => Ok(Some(Test::Class(self.quoted()?))),
            "bounds" => {
                let edges: Option<Vec<i32>> = self.quoted()?.split(',').map(|it| it.trim().parse().ok()).collect();
                let edges = edges.and_then(|edges| edges.try_into().ok());
                Ok(Some(Test::Bounds(edges.ok_or("bounds are \"LEFT,TOP,RIGHT,BOTTOM\"")?)))
            }
            _ => Err(format!("there is no `{word}=`; write text=, desc=, id=, class= or bounds=")),
        }
    }

    fn state(&mut self) -> Result<Test> {
        let word = self.word("a state such as checked")?;
        let unknown = || format!("there is no state `:{word}`{}", suggestion(word, STATES.map(|(name, _)| name)));
        STATES.into_iter().find(|(name, _)| *name == word).map(|(_, test)| test).ok_or_else(unknown)
    }

    fn part(&mut self, link: Link) -> Result<Part> {
        let mut part = Part { link, ..Part::default() };
        loop {
            let test = if self.eat('*') {
                None
            } else if self.eat('#') {
                Some(Test::Id(self.word("an id")?.to_owned()))
            } else if self.eat(':') {
                Some(self.state()?)
            } else if self.eat('~') {
                self.text(Wording::Either, true)?
            } else if self.rest.starts_with('"') {
                self.text(Wording::Either, false)?
            } else {
                self.named()?
            };
            // As CSS would have it, this is one widget inside another.
            let is_second = |old: &Test| match (old, &test) {
                (Test::Id(_), Some(Test::Id(_) | Test::Class(_))) => true,
                (old, new) => matches!((old, new), (Test::Class(_), Some(Test::Class(_)))),
            };
            if part.tests.iter().any(is_second) {
                return Err("a widget is written `Class #id`; put `/` between it and one that is inside it".into());
            }
            part.tests.extend(test);
            if self.eat('[') {
                part.nth = Some(self.position()?);
                return if self.eat(']') { Ok(part) } else { Err(self.expected("`]`")) };
            }
            if self.rest.is_empty() || self.rest.starts_with(['/', '>', '+', '|', '@']) {
                return Ok(part);
            }
        }
    }

    fn path(&mut self) -> Result<Vec<Part>> {
        let mut path = vec![self.part(Link::Inside)?];
        loop {
            let links = [('/', Link::Inside), ('>', Link::Child), ('+', Link::NextSibling)];
            let Some((_, link)) = links.into_iter().find(|(sign, _)| self.eat(*sign)) else { return Ok(path) };
            if self.variable.is_some() {
                return Err("a variable can stand only in the last part".into());
            }
            path.push(self.part(link)?);
        }
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(source: &str) -> Result<Self> {
        if source.len() > MAX_BYTES {
            return Err(format!("a selector may have at most {MAX_BYTES} bytes"));
        }
        let mut parser = Parser { rest: source, variable: None };
        let mut paths = vec![parser.path()?];
        while parser.eat('|') {
            paths.push(parser.path()?);
        }
        let nth = if parser.eat('@') { Some(parser.position()?) } else { None };
        if !parser.rest.trim().is_empty() {
            return Err(parser.expected("`/`, `>`, `+`, `|` or the end"));
        }
        if parser.variable.is_some() && (paths.len() > 1 || nth.is_some()) {
            return Err("a selector with a variable can have no `|` and no `@`".into());
        }
        Ok(Selector { paths, nth, variable: parser.variable, source: source.trim().to_owned() })
    }
}
