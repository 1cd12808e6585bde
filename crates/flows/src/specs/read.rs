//! Finds model files, tells their formats apart and hands each to its reader.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use tracelode_core::file::read_bytes;
use tracelode_core::text::{decode, path_text, printable};
use tracelode_core::{Context, Error, Result};
use walkdir::WalkDir;

use super::models::{ModelFile, Models};
use super::{base_models, codeql, flowdroid, stamp};

const LARGEST_FILE_MIB: u64 = 64;
const EXPECTED: &str = "STAMP annotations or table, CodeQL data extensions, FlowDroid summaries or base models";

#[derive(Clone, Copy)]
enum Syntax {
    Java,
    Table,
    Yaml,
    Xml,
    BaseModels,
}

/// Reads files, and folders with all below them.
///
/// In a folder, a file that holds something else is passed over. A damaged file is an error wherever it is.
pub fn read(paths: &[PathBuf]) -> Result<Models> {
    let mut models = Models::default();
    // The first file that states a flow is its origin, whatever the order of the arguments.
    for path in paths.iter().sorted().dedup() {
        let files_before = models.files;
        if path.metadata().at(path)?.is_dir() {
            for entry in WalkDir::new(path).sort_by_file_name() {
                let file = entry.at(path)?.into_path();
                if syntax_by_name(&file).is_some() && file.is_file() {
                    read_file(&file, path, &mut models)?;
                }
            }
        } else {
            read_file(path, path.parent().unwrap_or(path), &mut models)?;
        }
        if models.files == files_before {
            return Err(Error::Failed(format!("{}: found no {EXPECTED}", printable(&path_text(path)))));
        }
    }
    Ok(models)
}

fn read_file(path: &Path, root: &Path, models: &mut Models) -> Result<()> {
    let name = path_text(path);
    let (text, _) = decode(&read_bytes(path, "a model file", LARGEST_FILE_MIB)?);
    let file = &mut ModelFile { name: name.into(), models };
    let held_models = match syntax_by_name(path).or_else(|| syntax_by_content(&text)) {
        Some(Syntax::Java) => stamp::read_source(&text, path, root, file)?,
        Some(Syntax::Table) => stamp::read_table(&text, file)?,
        Some(Syntax::Yaml) => codeql::read(&text, file)?,
        Some(Syntax::Xml) => flowdroid::read(&text, path, file)?,
        Some(Syntax::BaseModels) => base_models::read(&text, file)?,
        None => false,
    };
    if held_models {
        models.files += 1;
    } else {
        models.left_out.add("file without models");
    }
    Ok(())
}

fn syntax_by_name(path: &Path) -> Option<Syntax> {
    match path.extension()?.to_str()? {
        "java" => Some(Syntax::Java),
        "tsv" => Some(Syntax::Table),
        "yml" | "yaml" => Some(Syntax::Yaml),
        "json" if path.file_stem()?.to_str()?.ends_with(".model") => Some(Syntax::Yaml),
        "xml" => Some(Syntax::Xml),
        "models" => Some(Syntax::BaseModels),
        _ => None,
    }
}

fn syntax_by_content(text: &str) -> Option<Syntax> {
    let first = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))?;
    if first.starts_with('<') {
        Some(Syntax::Xml)
    } else if first.starts_with("class\tmethod\t") {
        Some(Syntax::Table)
    } else if text.contains("@STAMP") {
        Some(Syntax::Java)
    } else if text.contains("addsTo") {
        Some(Syntax::Yaml)
    } else {
        (first.contains('(') && (first.contains("->") || first.ends_with(" none"))).then_some(Syntax::BaseModels)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::{failure, read_files, specs};
    use super::super::{ExportOptions, Format, export};
    use super::*;

    fn samples() -> Vec<(String, String)> {
        let specs = specs("a.B.put([ILa/B$C;)I  arg#1 -> this, this -> return");
        let formats = [Format::Stamp, Format::CodeQl, Format::FlowDroid, Format::Models];
        let table = "class\tmethod\tparameters\tsource\tsink\na.B\tput\tint\targ#1\tthis\n";
        let files =
            formats.into_iter().flat_map(|format| export(&specs, format, &ExportOptions::default()).unwrap().files);
        files.chain([("a.tsv".to_owned(), table.to_owned())]).collect()
    }

    #[test]
    fn a_named_file_is_known_by_its_content() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        for (name, text) in samples() {
            std::fs::write(&path, text).unwrap();
            assert_eq!(read(std::slice::from_ref(&path)).unwrap().methods.len(), 1, "{name}");
        }
    }

    #[test]
    fn other_files_in_a_folder_are_passed_over() {
        let others = [("qlpack.yml", "name: x"), ("SummaryMetaData.xml", "<summaryMetaData/>"), ("notes.md", "<")];
        assert!(read_files(&others).unwrap_err().to_string().contains("found no STAMP"));
        let models = read_files(&[&others[..], &[("a.models", "a.B.c()V  none")]].concat()).unwrap();
        assert_eq!((models.files, models.left_out.to_string().as_str()), (1, "2 × file without models\n"));
    }

    #[test]
    fn missing_and_oversized_files_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [folder.path().join("big.xml")];
        assert!(read(&paths).unwrap_err().to_string().contains("big.xml: "));
        std::fs::File::create(&paths[0]).unwrap().set_len((LARGEST_FILE_MIB << 20) + 1).unwrap();
        assert!(read(&paths).unwrap_err().to_string().ends_with("big.xml: a model file may have at most 64 MiB"));
    }

    #[test]
    fn deep_nesting_is_refused() {
        for (name, start, level) in [("a.yml", "", "- "), ("a.xml", "<summary>", "<a>"), ("a.java", "", "class A {")] {
            let text = start.to_owned() + &level.repeat(10_000) + "@STAMP";
            assert_eq!(failure(name, &text), format!("{name}:1: nested more than 64 deep"));
        }
    }

    proptest! {
        #![proptest_config(tracelode_testkit::seeded(512))]

        #[test]
        fn damage_causes_no_panic(
            (name, text) in prop::sample::select(samples()),
            edits in prop::collection::vec((any::<prop::sample::Index>(), 0..20_usize, r#"[-<>(){}\[\]@"'/*\\.,;=%é\n\t0]{0,3}"#), 1..4),
        ) {
            let mut text: Vec<char> = text.chars().collect();
            for (at, length, insert) in edits {
                let at = at.index(text.len() + 1);
                text.splice(at..text.len().min(at + length), insert.chars());
            }
            let _ = read_files(&[(name, String::from_iter(text))]);
        }
    }
}
