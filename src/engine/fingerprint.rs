//! Tells whether the code that a query runs is the code that computed a stored table. `build.rs` hashes the source.

use std::collections::BTreeSet;

use tracelode_core::trace::Digest;
use tracelode_core::words::Words;

use super::functions::Function;
use super::operator::Algorithm;
use super::sql::SHORTCUTS;

/// Of the runner, DataFusion, the user's words, and the operators and functions whose names stand in the query.
pub(super) fn of_query(query: &str) -> String {
    let words =
        |sql: &str| Vec::from_iter(sql.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_lowercase));
    let mut names = BTreeSet::from_iter(words(query));
    for shortcut in SHORTCUTS {
        names.extend(names.contains(shortcut.name).then(|| words(shortcut.query)).into_iter().flatten());
    }
    let mut digest = Digest::default();
    digest.text(env!("FINGERPRINT_OF_RUNNER")).text(datafusion::DATAFUSION_VERSION).text(Words::in_use().own());
    for name in &names {
        let module = Algorithm::find(name).map(|it| it.module).or_else(|| Some(Function::find(name)?.module));
        module.and_then(of_module).into_iter().for_each(|fingerprint| _ = digest.text(fingerprint));
    }
    digest.finish().to_string()
}

/// `None` for an operator from another crate.
fn of_module(path: &str) -> Option<&'static str> {
    env!("FINGERPRINTS_OF_CALLABLE").split(' ').find_map(|entry| entry.strip_prefix(path)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_depends_on_what_it_calls_and_on_nothing_else() {
        let modules = Algorithm::built_in().map(|it| it.module).chain(Function::all().map(|it| it.module));
        assert_eq!(Vec::from_iter(modules.filter(|module| of_module(module).is_none())), [""; 0]);
        let queries = ["SELECT 1", "SELECT Digest(1)", "FROM mine_states((t))", "FROM layout_diff('a', 'b')"];
        assert_eq!(BTreeSet::from(queries.map(of_query)).len(), 4);
        assert_eq!(of_query("SELECT 1"), of_query("SELECT seq FROM steps"));
    }
}
