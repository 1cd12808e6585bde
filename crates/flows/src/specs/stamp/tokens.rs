//! Cuts Java source into as many kinds of token as declarations need.

use tracelode_core::Result;

use crate::specs::models::ModelFile;

/// A word, a literal with its quotes, or one other character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
}

impl<'a> Token<'a> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_word_character)
    }

    /// What a string literal holds, with its escapes as they are.
    pub fn string(&self) -> Option<&'a str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

pub fn tokens<'a>(mut rest: &'a str, file: &ModelFile) -> Result<Vec<Token<'a>>> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    while let Some(first) = rest.chars().next() {
        let is_comment = rest.starts_with("//") || rest.starts_with("/*");
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if is_comment {
            rest[2..].find("*/").ok_or_else(|| file.error(line, "this comment never ends"))? + 4
        } else if let Some(quote) = ["\"\"\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
            literal_length(rest, quote).ok_or_else(|| file.error(line, "this literal never ends"))?
        } else if is_word_character(first) {
            rest.find(|c| !is_word_character(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (text, after) = rest.split_at(length);
        if !is_comment && !first.is_whitespace() {
            tokens.push(Token { text, line });
        }
        line += text.matches('\n').count();
        rest = after;
    }
    Ok(tokens)
}

fn literal_length(text: &str, quote: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(quote.len());
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (_, '\n') if quote.len() == 1 => return None,
            (at, _) if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => {}
        }
    }
}

/// The parts of a list between the commas that are outside all brackets.
pub fn split_at_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0_usize;
    let parts = tokens.split(move |token| {
        match token.text {
            "(" | "{" | "<" => depth += 1,
            ")" | "}" | ">" => depth = depth.saturating_sub(1),
            _ => {}
        }
        token.text == "," && depth == 0
    });
    parts.filter(|part| !part.is_empty())
}

/// The tokens that have not been read yet.
#[derive(Clone, Copy)]
pub struct Cursor<'t, 'a>(pub &'t [Token<'a>]);

impl<'t, 'a> Cursor<'t, 'a> {
    /// The text of a coming token, which is empty after the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.0.get(ahead).map_or("", |token| token.text)
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        self.0.split_off_first().copied()
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek(0) == text && self.take().is_some()
    }

    /// Takes a name such as `a.b.C`.
    pub fn name(&mut self) -> String {
        let mut name = self.take().map_or("", |token| token.text).to_owned();
        while let [Token { text: ".", .. }, word, rest @ ..] = self.0
            && word.is_word()
        {
            name.extend([".", word.text]);
            self.0 = rest;
        }
        name
    }

    /// Takes the next token and all up to the `close` that pairs with it, and gives what is between them.
    pub fn group(&mut self, close: &str) -> Option<&'t [Token<'a>]> {
        let (open, mut depth) = (self.peek(0), 0_usize);
        let end = self.0.iter().position(|token| {
            depth = depth + usize::from(token.text == open) - usize::from(token.text == close);
            depth == 0
        })?;
        let inside = self.0.get(1..end)?;
        self.0 = &self.0[end + 1..];
        Some(inside)
    }
}
