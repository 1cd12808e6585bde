//! How each column is encoded, and what a reader gets to skip rows by.

use arrow::datatypes::{DataType, Schema};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::ColumnPath;

/// The columns by which rows are looked up. Rows with the same value are written together.
pub const KEY_COLUMNS: [&str; 3] = ["app", "run_id", "layout_id"];

/// A row group is held in memory until it is complete.
const ROW_GROUP_ROWS: usize = 128 * 1024;
const EVENT_ROW_GROUP_ROWS: usize = 1 << 20;
const BLOOM_FALSE_POSITIVES: f64 = 0.01;

fn compressed(row_group_rows: usize) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(3).unwrap_or_default()))
        .set_max_row_group_row_count(Some(row_group_rows))
        .set_statistics_enabled(EnabledStatistics::Chunk)
}

/// Columns go by name and type, so a table that a pipeline writes is treated like a recorded one.
pub(crate) fn for_table(schema: &Schema) -> WriterProperties {
    let mut properties = compressed(ROW_GROUP_ROWS);
    for field in schema.fields() {
        let (name, column) = (field.name().as_str(), ColumnPath::from(field.name().as_str()));
        let encoded = |properties: WriterPropertiesBuilder, encoding| {
            properties
                .set_column_dictionary_enabled(column.clone(), false)
                .set_column_encoding(column.clone(), encoding)
        };
        properties = match (name, field.data_type()) {
            // The range of a row group's hashes says nothing, but a page often holds just one app or run.
            (_, DataType::Utf8) if KEY_COLUMNS.contains(&name) => properties
                .set_column_bloom_filter_fpp(column.clone(), BLOOM_FALSE_POSITIVES)
                .set_column_statistics_enabled(column, EnabledStatistics::Page),
            ("seq", DataType::Int32) | (_, DataType::Timestamp(..)) => {
                encoded(properties, Encoding::DELTA_BINARY_PACKED)
            }
            ("file", DataType::Utf8) => encoded(properties, Encoding::DELTA_BYTE_ARRAY),
            // Similar screens repeat long sequences of these. zstd finds them in whole bytes, not among packed bits.
            ("text", DataType::Utf8) | (_, DataType::Int32) => encoded(properties, Encoding::PLAIN),
            _ => properties,
        };
    }
    properties.build()
}

/// The events of one thread repeat in long runs, which zstd finds only in large pages of whole bytes.
pub(crate) fn for_thread_events() -> WriterProperties {
    let mut properties = compressed(EVENT_ROW_GROUP_ROWS)
        .set_data_page_row_count_limit(EVENT_ROW_GROUP_ROWS)
        .set_column_encoding("seq".into(), Encoding::DELTA_BINARY_PACKED);
    for column in ["seq", "site", "object", "element"] {
        properties = properties.set_column_dictionary_enabled(column.into(), false);
    }
    properties.build()
}
