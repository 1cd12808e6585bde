//! A YAML tree that keeps line numbers and cannot outgrow its text.

use tracelode_core::Result;
use yaml_rust2::parser::{Event, Parser};

use crate::specs::models::{DEEPEST_NESTING, ModelFile};

pub struct Node {
    pub line: usize,
    value: Value,
}

enum Value {
    Text(String),
    List(Vec<Node>),
    /// Keys and values in turn.
    Map(Vec<Node>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// A key with nothing after it counts as an empty list; CodeQL's generator writes those.
    pub fn items(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => matches!(self.text()?, "" | "~").then_some(&[]),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(nodes) = &self.value else { return None };
        nodes.as_chunks().0.iter().find(|[known, _]| known.text() == Some(key)).map(|[_, value]| value)
    }
}

/// The root of each document.
pub fn parse(text: &str, file: &ModelFile) -> Result<Vec<Node>> {
    let mut parser = Parser::new_from_str(text);
    // The line and the earlier siblings of each open list or map.
    let mut open: Vec<(usize, Vec<Node>)> = Vec::new();
    let mut nodes = Vec::new();
    loop {
        let (event, at) = parser.next_token().map_err(|error| file.error(error.marker().line(), error.info()))?;
        match event {
            Event::StreamEnd => return Ok(nodes),
            // A few aliases can stand for billions of rows.
            Event::Alias(_) => return Err(file.error(at.line(), "YAML aliases are not supported")),
            Event::Scalar(text, ..) => nodes.push(Node { line: at.line(), value: Value::Text(text) }),
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                if open.len() == DEEPEST_NESTING {
                    return Err(file.too_deep(at.line()));
                }
                open.push((at.line(), std::mem::take(&mut nodes)));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (line, siblings) = open.pop().unwrap_or_default();
                let children = std::mem::replace(&mut nodes, siblings);
                let value = if event == Event::SequenceEnd { Value::List(children) } else { Value::Map(children) };
                nodes.push(Node { line, value });
            }
            _ => {}
        }
    }
}
