//! A scan of `exec_events` that gives each thread whole and in order, straight from its file.
//!
//! It tells DataFusion so, and DataFusion then plans no shuffle and no sort below the operator. Other queries keep
//! the ordinary scan, which can split one thread's file among cores.

use std::sync::Arc;

use datafusion::arrow::datatypes::Schema;
use datafusion::common::stats::Precision::Exact;
use datafusion::common::{ScalarValue, SplitPoint, Statistics};
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::{FileGroup, FileScanConfigBuilder};
use datafusion::error::Result;
use datafusion::physical_expr::expressions::col;
use datafusion::physical_expr::{LexOrdering, Partitioning, PhysicalSortExpr, RangePartitioning};
use tracelode_lake::DataFile;

/// Deals the files, each of which holds a thread, into `partitions` ranges of about equal size.
pub(super) fn lay_out(
    scan: FileScanConfigBuilder,
    schema: &Schema,
    mut files: Vec<(&DataFile, PartitionedFile)>,
    partitions: usize,
) -> Result<FileScanConfigBuilder> {
    files.sort_by_key(|(file, _)| &file.thread);
    let (thread_column, seq_column) = (schema.index_of("thread_id")?, schema.index_of("seq")?);
    let (mut groups, mut splits) = (vec![Vec::new()], Vec::new());
    let (mut rows_left, mut rows_in_group) = (files.iter().map(|(file, _)| file.rows).sum::<u64>(), 0);
    let mut last_thread = String::new();
    for (file, located) in files {
        last_thread = file.thread.clone().unwrap_or_default();
        let share = (rows_in_group + rows_left) / (partitions + 1 - groups.len()) as u64;
        if rows_in_group > 0 && rows_in_group + file.rows / 2 > share && groups.len() < partitions {
            splits.push(last_thread.clone());
            groups.push(Vec::new());
            rows_in_group = 0;
        }
        // DataFusion believes an order across files only if their statistics show it.
        let mut statistics = Statistics::new_unknown(schema);
        let mut set_range = |column: usize, least: ScalarValue, greatest: ScalarValue| {
            let column = &mut statistics.column_statistics[column];
            (column.min_value, column.max_value, column.null_count) = (Exact(least), Exact(greatest), Exact(0));
        };
        set_range(thread_column, last_thread.as_str().into(), last_thread.as_str().into());
        set_range(seq_column, 0i64.into(), (file.rows.cast_signed() - 1).into());
        groups[splits.len()].push(located.with_statistics(Arc::new(statistics)));
        (rows_in_group, rows_left) = (rows_in_group + file.rows, rows_left - file.rows);
    }
    // With fewer partitions than it wants, DataFusion would shuffle after all.
    // No upstream issue is known.
    while groups.len() < partitions {
        last_thread.push('~');
        splits.push(last_thread.clone());
        groups.push(Vec::new());
    }
    let order = |names: &[&str]| -> Result<Option<LexOrdering>> {
        let columns = names.iter().map(|name| Ok(PhysicalSortExpr::new_default(col(name, schema)?)));
        Ok(LexOrdering::new(columns.collect::<Result<Vec<_>>>()?))
    };
    let splits = splits.into_iter().map(|thread| SplitPoint::new(vec![thread.into()])).collect();
    let ranges = order(&["thread_id"])?.map(|order| RangePartitioning::try_new(order, splits)).transpose()?;
    Ok(scan
        .with_file_groups(groups.into_iter().map(FileGroup::new).collect())
        .with_output_ordering(order(&["thread_id", "seq"])?.into_iter().collect())
        .with_output_partitioning(ranges.map(Partitioning::Range)))
}
