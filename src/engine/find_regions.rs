//! The SQL function `find_regions`.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, BinaryArray};
use datafusion::arrow::datatypes::DataType;
use datafusion::logical_expr::{ColumnarValue, ScalarUDF, Volatility, create_udf};
use rayon::prelude::*;
use tracelode_gui::pixels::{Picture, pack, regions};

pub(super) const USAGE: &str = "find_regions(data)";
pub(super) const ABOUT: &str =
    "The regions of a picture in `images`, as `pixel_regions` holds them; null if it cannot be decoded.";

pub(super) fn function() -> ScalarUDF {
    let find = |args: &[ColumnarValue]| {
        let arrays = ColumnarValue::values_to_arrays(args)?;
        let files: Vec<Option<&[u8]>> = arrays[0].as_binary::<i32>().iter().collect();
        let found: Vec<_> =
            files.par_iter().map(|file| Some(pack(&regions(&Picture::decode((*file)?).ok()?)))).collect();
        Ok(ColumnarValue::Array(Arc::new(BinaryArray::from_iter(found))))
    };
    create_udf("find_regions", vec![DataType::Binary], DataType::Binary, Volatility::Immutable, Arc::new(find))
}
