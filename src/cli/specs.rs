//! `tracelode export specs` and `tracelode specs`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray};
use datafusion::physical_plan::memory::MemoryStream;
use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Context, Result};
use tracelode_flows::modelgen::BaseModels;
use tracelode_flows::specs::{self, CompareOptions, Comparison, ExportOptions, Outcome, Row};

use super::args::{Compare, Export, Format, SpecsCommand};
use super::output;
use super::project::open_lake;
use super::terminal::{Exit, print, say, warn};
use crate::report::load_specs;

fn say_left_out(what: &str, reasons: &str) {
    if !reasons.is_empty() {
        say(&format!("Left out {what}:\n  {}", reasons.trim_end().replace('\n', "\n  ")));
    }
}

pub(super) async fn export(lake: &Path, args: &Export) -> Result<Exit> {
    let format: specs::Format = args.format.parse()?;
    let lifted = load_specs(&open_lake(lake)?.snapshot()?, args.without_assumed).await?;
    let options = ExportOptions {
        all_methods: args.all,
        no_overrides: args.no_overrides,
        neutral_models: args.neutral,
        parameter_names: args.parameter_names,
    };
    let export = specs::export(&lifted, format, &options)?;
    say_left_out("of the export", &export.left_out.to_string());
    say(&format!("Exported {} of {}.", count(export.flows, "flow"), count(export.methods, "method")));
    if args.out.is_none() && matches!(format, specs::Format::CodeQl | specs::Format::Models) {
        export.files.iter().try_for_each(|(_, content)| print(content.trim_end()))?;
        return Ok(Exit::Done);
    }
    let folder = args.out.clone().unwrap_or_else(|| PathBuf::from(format!("specs-{}", args.format)));
    fs::create_dir_all(&folder).at(&folder)?;
    for (name, content) in &export.files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&folder)).and_then(|()| fs::write(&path, content)).at(&path)?;
        print(&printable(&path.display().to_string()))?;
    }
    Ok(Exit::Done)
}

pub(super) async fn run(lake: &Path, command: &SpecsCommand) -> Result<Exit> {
    match command {
        SpecsCommand::BaseModels => print(BaseModels::BUILT_IN.trim_end())?,
        SpecsCommand::Compare(args) => compare(lake, args).await?,
    }
    Ok(Exit::Done)
}

async fn compare(lake: &Path, args: &Compare) -> Result<()> {
    let ours = load_specs(&open_lake(lake)?.snapshot()?, args.without_assumed).await?;
    let theirs = specs::read(&args.paths)?;
    for warning in &theirs.warnings {
        warn(printable(warning));
    }
    say_left_out(&format!("of their {}", count(theirs.files, "file")), &theirs.left_out.to_string());
    let options = CompareOptions { class_prefixes: args.classes.clone(), no_overrides: args.no_overrides };
    let comparison = specs::compare(&ours, &theirs, &options);
    match args.format {
        Format::Json => print(&serde_json::to_string(&comparison).context("JSON")?)?,
        Format::Csv | Format::Table => {
            let batch = batch(&comparison.rows, args.format == Format::Csv)?;
            let rows = MemoryStream::try_new(vec![batch.clone()], batch.schema(), None).map_err(crate::Error::from)?;
            output::print(Box::pin(rows), args.format, false).await?;
        }
    }
    say(&totals(&comparison));
    Ok(())
}

fn batch(rows: &[Row], with_details: bool) -> crate::Result<RecordBatch> {
    let column = |name: &'static str, cell: fn(&Row) -> String| {
        (name, Arc::new(StringArray::from_iter_values(rows.iter().map(cell))) as ArrayRef)
    };
    let mut columns = vec![
        column("class", |row| row.class.clone()),
        column("method", |row| row.method.clone()),
        column("parameters", |row| row.parameters.clone()),
        column("source", |row| row.source.to_string()),
        column("sink", |row| row.sink.to_string()),
        column("outcome", |row| row.outcome.to_string()),
    ];
    if with_details {
        columns.push(column("lifted_from", |row| {
            let shown = row.implementations.iter().filter(|it| it.has_flow || row.outcome == Outcome::OnlyTheirs);
            shown.map(|it| format!("{}.{}{}", it.class, it.method, it.descriptor)).collect::<Vec<_>>().join(" ")
        }));
        columns.push(column("origin", |row| row.origin.clone()));
    }
    Ok(RecordBatch::try_from_iter(columns)?)
}

fn totals(Comparison { totals, .. }: &Comparison) -> String {
    let share = |name: &str, share: Option<f64>| share.map(|share| format!(" {name} {:.1}%.", 100.0 * share));
    format!(
        "On the {} that both cover: {} in both, {} that they lack, {} that we lack.{}{}\n\
         Not compared: {} of theirs that were not lifted, {} with a base model, {} that fit several overloads.",
        count(totals.methods_in_both, "method"),
        count(totals.both, "flow"),
        thousands(totals.only_ours),
        thousands(totals.only_theirs),
        share("Of ours, they have", totals.precision).unwrap_or_default(),
        share("Of theirs, we have", totals.recall).unwrap_or_default(),
        count(totals.methods_only_theirs, "method"),
        thousands(totals.methods_with_base_model),
        thousands(totals.methods_ambiguous),
    )
}
