//! Parses queries and gives their `$name` placeholders values. Values go in as syntax nodes, never as text.

mod shortcuts;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use datafusion::sql::parser::{DFParser, Statement as EngineStatement};
use datafusion::sql::resolve::resolve_table_references;
use datafusion::sql::sqlparser::ast::{Expr, Statement, Value, visit_expressions_mut};

pub(super) use self::shortcuts::SHORTCUTS;
use super::operator::Algorithm;
use crate::{Error, Result};

pub(super) fn text_literal(text: &str) -> Value {
    Value::SingleQuotedString(text.to_owned())
}

pub(super) fn wrap(statement: Statement) -> EngineStatement {
    EngineStatement::Statement(Box::new(statement))
}

pub(crate) fn parse(sql: &str) -> Result<Vec<EngineStatement>> {
    super::depth::check(sql)?;
    Ok(DFParser::parse_sql(sql)?.into())
}

/// Parses exactly one `SELECT`.
pub(super) fn parse_query(sql: &str) -> Result<Statement> {
    match parse(sql)?.as_slice() {
        [EngineStatement::Statement(statement)] if matches!(**statement, Statement::Query(_)) => {
            Ok((**statement).clone())
        }
        _ => Err(Error::Failed("expected one SELECT query".into())),
    }
}

/// Replaces each `$name` with its value.
pub(super) fn bind(statement: &mut Statement, mut value_of: impl FnMut(&str) -> Option<Value>) -> Result<()> {
    let unknown = visit_expressions_mut(statement, |expr| {
        if let Expr::Value(slot) = expr
            && let Value::Placeholder(name) = &slot.value
        {
            match value_of(name.trim_start_matches('$')) {
                Some(value) => slot.value = value,
                None => return ControlFlow::Break(name.clone()),
            }
        }
        ControlFlow::Continue(())
    });
    unknown.break_value().map_or(Ok(()), |name| Err(Error::Failed(format!("there is no parameter {name}"))))
}

/// The tables that a statement reads. DataFusion's own table functions count among them.
pub(super) fn tables_read(statement: &EngineStatement) -> Result<BTreeSet<String>> {
    let mut tables = BTreeSet::new();
    for reference in resolve_table_references(statement, true)?.0 {
        match SHORTCUTS.iter().find(|shortcut| shortcut.name == reference.table()) {
            Some(shortcut) => tables.extend(tables_read(&wrap(parse_query(shortcut.query)?))?),
            None => tables.extend(Algorithm::find(reference.table()).is_none().then(|| reference.table().to_owned())),
        }
    }
    Ok(tables)
}
