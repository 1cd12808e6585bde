//! Refuses SQL whose tree is too deep to plan.
//!
//! The parser limits nested brackets, but it builds a chain such as `1 + 1 + ...` in a loop, and every later step
//! walks that by recursion. So chains are measured on the tokens, before there is a tree.
//! Upstream: <https://github.com/apache/datafusion/issues/22229>

use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};
use tracelode_core::text::thousands;

use crate::{Error, Result};

const MAX_OPERATORS: usize = 2_000;
const MAX_QUERIES: usize = 1_000;

/// The expression that is being read inside one pair of brackets.
#[derive(Default)]
struct Level {
    operators: usize,
    /// The depth of the deepest bracket in it.
    inner: usize,
    /// The depth of the deepest expression before it.
    earlier: usize,
    /// Whether it is the inside of a `CASE`, which nests as a bracket does.
    is_case: bool,
    /// Whether its commas join tables.
    is_in_from: bool,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.operators + self.inner)
    }
}

pub(super) fn check(sql: &str) -> Result<()> {
    use Keyword::{
        AS, CASE, ELSE, END, EXCEPT, FROM, GROUP, INTERSECT, JOIN, MINUS, ORDER, SELECT, THEN, UNION, VALUES, WHEN,
    };
    // The parser has the better message for what is no SQL.
    let Ok(tokens) = Tokenizer::new(&GenericDialect {}, sql).tokenize_with_location() else { return Ok(()) };
    let (mut level, mut outer, mut queries, mut follows_as) = (Level::default(), Vec::new(), 0, false);
    for token in tokens.iter().filter(|it| !matches!(it.token, Token::Whitespace(_))) {
        let keyword = if let Token::Word(word) = &token.token { word.keyword } else { Keyword::NoKeyword };
        let joins_queries = matches!(keyword, UNION | INTERSECT | EXCEPT | MINUS | JOIN);
        level.is_in_from = keyword == FROM || level.is_in_from && !matches!(keyword, SELECT | VALUES | GROUP | ORDER);
        let joins_tables = level.is_in_from && token.token == Token::Comma;
        queries += usize::from(joins_queries || joins_tables || follows_as && token.token == Token::LParen);
        follows_as = keyword == AS;
        match &token.token {
            Token::SemiColon => (level, outer, queries) = Default::default(),
            Token::LParen | Token::LBracket => outer.push(std::mem::take(&mut level)),
            _ if keyword == CASE => {
                outer.push(std::mem::replace(&mut level, Level { is_case: true, ..Level::default() }))
            }
            _ if matches!(token.token, Token::RParen | Token::RBracket) || keyword == END && level.is_case => {
                let depth = level.depth();
                level = outer.pop().unwrap_or_default();
                level.inner = level.inner.max(depth);
                level.operators += usize::from(token.token == Token::RBracket);
            }
            _ if token.token == Token::Comma || joins_queries || matches!(keyword, SELECT | WHEN | THEN | ELSE) => {
                level = Level { earlier: level.depth(), operators: 0, inner: 0, ..level };
            }
            Token::Word(_) => level.operators += usize::from(is_operator(keyword)),
            Token::Number(..) | Token::SingleQuotedString(_) | Token::Placeholder(_) | Token::Period => {}
            _ => level.operators += 1,
        }
        let (what, limit, advice) = match (level.depth(), queries) {
            (depth, _) if depth > MAX_OPERATORS => {
                ("an expression chains", MAX_OPERATORS, "operators; use IN (...) or VALUES")
            }
            (_, count) if count > MAX_QUERIES => {
                ("a statement combines", MAX_QUERIES, "queries; use VALUES, or split it")
            }
            _ => continue,
        };
        let line = token.span.start.line;
        return Err(Error::Failed(format!("line {line}: {what} more than {} {advice}", thousands(limit))));
    }
    Ok(())
}

fn is_operator(keyword: Keyword) -> bool {
    use Keyword::{AND, AT, BETWEEN, COLLATE, DIV, ILIKE, IN, IS, LIKE, OR, REGEXP, RLIKE, SIMILAR, XOR};
    matches!(keyword, AND | AT | BETWEEN | COLLATE | DIV | ILIKE | IN | IS | LIKE | OR | REGEXP | RLIKE | SIMILAR | XOR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_no_chain_and_brackets_hide_none() {
        let list = vec!["1 + 1"; 50_000].join(", ");
        assert!(check(&format!("SELECT {list}; SELECT 1 IN ({list}), '{}'", "+".repeat(5_000))).is_ok());
        let half = " + 1".repeat(MAX_OPERATORS / 2 + 1);
        assert!(check(&format!("SELECT 1{half}, 1{half}")).is_ok());
        assert!(check(&format!("SELECT (1{half}){half}")).is_err());
        assert!(check(&format!("SELECT 1{}", " + CASE WHEN true THEN 1 END".repeat(3_000))).is_err());
        assert!(check(&format!("SELECT CASE{} END", " WHEN 1 + 1 = 2 THEN 1".repeat(3_000))).is_ok());
        assert!(check(&format!("SELECT 1 FROM a{}", ", (SELECT 1)".repeat(1_001))).is_err());
        assert!(check(&format!("SELECT 1 FROM VALUES (1){}", ", (1)".repeat(3_000))).is_ok());
    }
}
