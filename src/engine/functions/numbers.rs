//! `hash_distance` and `g_statistic`.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, Float64Array, Int64Array};
use datafusion::arrow::compute::binary;
use datafusion::arrow::datatypes::{DataType, Float64Type, Int64Type};
use tracelode_gui::statistics::g_statistic;
use tracelode_lake::get;

use super::{Apply, Function};

inventory::submit!(Function {
    module: module_path!(),
    usage: "hash_distance(a, b)",
    about: "The number of bits, from 0 to 64, in which two perceptual hashes such as `images.phash` differ.",
    apply: Apply::Columns(DataType::Int64, |arrays| {
        let [a, b] = [0, 1].map(|nth| arrays[nth].as_primitive::<Int64Type>());
        let distances: Int64Array = binary(a, b, |a, b| (a ^ b).count_ones().into())?;
        Ok(Arc::new(distances))
    }),
});

inventory::submit!(Function {
    module: module_path!(),
    usage: "g_statistic(a, b, c, d)",
    about: "The G statistic of the 2 × 2 table of counts whose rows are `a, b` and `c, d`.",
    apply: Apply::Columns(DataType::Float64, |arrays| {
        let cell = |nth: usize, row| get(arrays[nth].as_primitive::<Float64Type>(), row);
        let of_row = |row| Some(g_statistic([cell(0, row)?, cell(1, row)?], [cell(2, row)?, cell(3, row)?]));
        Ok(Arc::new(Float64Array::from_iter((0..arrays[0].len()).map(of_row))))
    }),
});
