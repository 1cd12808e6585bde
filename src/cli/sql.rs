//! `tracelode sql`: one-shot, from standard input, or at a prompt.

use std::io::{self, IsTerminal};
use std::path::Path;

use datafusion::prelude::SessionContext;
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use tracelode_core::text::decoded;
use tracelode_core::{Context, Result};
use tracelode_lake::Lake;

use super::args::Sql;
use super::output;
use super::project::open_lake;
use super::terminal::{Exit, report, say, warn};
use crate::engine::cluster::Cluster;
use crate::engine::{self, statements};

const HELP: &str = "End a statement with `;`. Try SHOW TABLES, DESCRIBE steps or SHOW FUNCTIONS. Ctrl-C cancels; Ctrl-D or `exit` leaves.";

struct Console<'a> {
    lake: Lake,
    session: SessionContext,
    cluster: Option<Cluster>,
    args: &'a Sql,
}

pub(super) async fn run(lake: &Path, args: &Sql) -> Result<Exit> {
    let lake = open_lake(lake)?;
    let cluster = args.cluster.as_deref().map(Cluster::connect).transpose()?;
    let console = Console { session: engine::empty_session(cluster.as_ref())?, cluster, lake, args };
    match &args.statements {
        Some(sql) => console.execute(sql).await?,
        None if io::stdin().is_terminal() => console.prompt().await?,
        None => console.execute(io::read_to_string(decoded(io::stdin())).context("standard input")?.as_str()).await?,
    }
    Ok(Exit::Done)
}

impl Console<'_> {
    /// Runs statements on the lake as it is now, so a prompt sees what others have committed.
    async fn execute(&self, sql: &str) -> Result<()> {
        let snapshot = self.lake.snapshot()?;
        match self.cluster {
            // A view would send its whole page along with it.
            Some(_) => engine::register_tables(&self.session, &crate::lake::Snapshot(snapshot.clone())),
            None => engine::register_tables_with_views(&self.session, &snapshot),
        }?;
        for statement in engine::sql::parse(sql)? {
            let prepared = statements::prepare(&self.session, &snapshot, statement).await?;
            prepared.outdated.iter().for_each(warn);
            let rows = engine::stream(prepared.frame, self.cluster.as_ref()).await?;
            output::print(rows, self.args.format, self.args.raw).await?;
        }
        Ok(())
    }

    async fn prompt(&self) -> Result<()> {
        let mut editor = DefaultEditor::new().context("the terminal")?;
        // History is a convenience: a read-only lake simply keeps none.
        let history = self.lake.snapshot()?.folder.sql_history();
        let _ = editor.load_history(&history);
        say(HELP);
        let mut pending = String::new();
        loop {
            match editor.readline(if pending.is_empty() { "tracelode> " } else { "       ...> " }) {
                Ok(line) => pending = format!("{pending}{line}\n").trim_start().to_owned(),
                Err(ReadlineError::Interrupted) => pending.clear(),
                Err(ReadlineError::Eof) => return Ok(()),
                Err(error) => return Err(error).context("the terminal"),
            }
            match pending.trim_end().trim_end_matches(';').to_lowercase().as_str() {
                "exit" | "quit" | "\\q" | ".exit" | ".quit" => return Ok(()),
                "help" | "\\?" | ".help" => say(HELP),
                _ if is_complete(&pending) => {
                    let _ = editor.add_history_entry(pending.trim_end()).and_then(|_| editor.save_history(&history));
                    // In this order, so that the handler is in place before the query starts.
                    tokio::select! {
                        biased;
                        _ = tokio::signal::ctrl_c() => say("cancelled"),
                        result = self.execute(&pending) => result.unwrap_or_else(|error| report(&error)),
                    }
                }
                _ if last_token(&pending) == Some(None) => {}
                _ => continue,
            }
            pending.clear();
        }
    }
}

/// The last token that is no space or comment; the outer `None` if a quote or a comment is still open.
fn last_token(sql: &str) -> Option<Option<Token>> {
    let tokens = Tokenizer::new(&GenericDialect {}, sql).tokenize().ok()?;
    Some(tokens.into_iter().rfind(|token| !matches!(token, Token::Whitespace(_))))
}

fn is_complete(sql: &str) -> bool {
    last_token(sql) == Some(Some(Token::SemiColon))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_ends_at_a_real_semicolon() {
        assert_eq!(
            ["SELECT 1; -- done\n", "SELECT ';\n", "SELECT 1 -- ;\n", ""].map(is_complete),
            [true, false, false, false]
        );
    }
}
