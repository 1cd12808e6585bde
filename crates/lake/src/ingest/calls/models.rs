//! Reads a user's file of base models into `base_models`.

use tracelode_core::Result;
use tracelode_core::text::path_text;
use tracelode_core::trace::BaseModel;
use tracelode_formats::calls::lines::each_line;

use crate::ingest::input::Input;
use crate::ingest::recording::Issue;
use crate::ingest::tables::Tables;
use crate::row;
use crate::storage::Columns;

/// Makes the file's models those that the lake has from it, and returns their number; `None` if it cannot be read.
pub(super) fn store(tables: &mut Tables, file: &Input, issues: &mut Vec<Issue>) -> Result<Option<usize>> {
    let (path, mut models) = (&file.path, Vec::new());
    let read = file.open().map_err(|error| error.to_string()).and_then(|input| {
        each_line(input, |line, text| {
            let (method, rules) = BaseModel::split(text).unwrap_or_default();
            if BaseModel::parse(method, rules)?.is_foreign() {
                let note = format!("line {line}: no JVM method has this descriptor; write it as (I[B)V, or as (*");
                issues.push(Issue::missing("doubtful_line", path, note));
            }
            models.push((line, method.to_owned(), rules.to_owned()));
            Ok(())
        })
    });
    // People write these, so a last line without an end is no sign of a dying process.
    if let Ok(Some(cause)) | Err(cause) = read {
        issues.push(Issue::skipped("damaged_models", path, cause.replace("has no end and was dropped: ", "")));
        return Ok(None);
    }
    let (source, mut stored) = (path_text(path), Vec::new());
    tables.lake.scan("base_models", &[], |batch| {
        let (sources, lines) = (batch.texts("source")?, batch.ints("line")?);
        let (methods, rules) = (batch.texts("method")?, batch.texts("rules")?);
        let own = (0..batch.num_rows()).filter(|&row| sources.value(row) == source);
        stored.extend(
            own.map(|row| (lines.value(row) as usize, methods.value(row).to_owned(), rules.value(row).to_owned())),
        );
        Ok(())
    })?;
    if stored != models {
        tables.lake.delete("base_models", &["source"], |batch| {
            Ok(batch.texts("source")?.iter().map(|own| own == Some(&source)).collect())
        })?;
        for (line, method, rules) in &models {
            tables.push("base_models", row! { source: &source, line: *line, method: method, rules: rules })?;
        }
    }
    Ok(Some(models.len()))
}
