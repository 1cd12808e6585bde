//! The manual agrees with the product.

use std::fmt::Write;
use std::fs;

use crate::support::{Sandbox, repo};

/// The code blocks of one language in a page.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repo(page)).unwrap();
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .map(str::to_owned)
        .collect()
}

/// Checks what follows `marker` in a page. `UPDATE_DOCS=1` rewrites it instead.
fn assert_generated(page: &str, marker: &str, expected: &str) {
    let text = fs::read_to_string(repo(page)).unwrap();
    let (head, tail) = text.split_once(marker).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(repo(page), [head, marker, expected].concat()).unwrap();
    }
    assert!(tail == expected, "{page} is out of date; run this test with UPDATE_DOCS=1");
}

#[test]
fn the_references_are_what_the_prompt_shows() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("lake")).unwrap();
    let mut tables = String::new();
    for row in sandbox.rows("SHOW TABLES") {
        let [name, _, about] = row.split('|').collect::<Vec<_>>()[..] else { panic!("{row}") };
        writeln!(tables, "\n## {name}\n\n{about}\n\n| column | type | null | meaning |\n| --- | --- | --- | --- |")
            .unwrap();
        for column in sandbox.rows(&format!("DESCRIBE {name}")) {
            let [name, kind, null, meaning] = column.split('|').collect::<Vec<_>>()[..] else { panic!("{column}") };
            writeln!(tables, "| `{name}` | {kind} | {} | {meaning} |", if null == "YES" { "yes" } else { "" }).unwrap();
        }
    }
    assert_generated("docs/reference/tables.md", "<!-- The rest is generated from schemas/. -->\n", &tables);
    let functions: String =
        sandbox.rows("SHOW FUNCTIONS").iter().map(|row| format!("| `{} |\n", row.replacen('|', "` | ", 1))).collect();
    assert_generated("docs/reference/sql.md", "| function | what it gives |\n| --- | --- |\n", &functions);
}

#[test]
fn every_recipe_and_example_pipeline_runs_on_the_sample() {
    let sandbox = Sandbox::with_sample();
    sandbox.ok(&["run", "calibrate"]);
    let recipes = blocks("docs/guides/sql.md", "sql");
    assert!(recipes.len() >= 10);
    for recipe in recipes {
        assert!(!sandbox.rows(&recipe).is_empty(), "no rows from {recipe}");
    }
    let pipelines = blocks("docs/guides/pipelines.md", "toml");
    assert!(!pipelines.is_empty());
    for pipeline in pipelines {
        sandbox.write("example.toml", pipeline);
        sandbox.ok(&["run", "example.toml"]);
    }
}
