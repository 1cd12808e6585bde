//! `find_regions`.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, BinaryArray};
use datafusion::arrow::datatypes::DataType;
use rayon::prelude::*;
use tracelode_gui::pixels::{Picture, pack, regions};

use super::{Apply, Function};

inventory::submit!(Function {
    module: module_path!(),
    usage: "find_regions(data)",
    about: "The regions of a picture in `images`, as `pixel_regions` holds them; null if it cannot be decoded.",
    apply: Apply::Columns(DataType::Binary, |arrays| {
        let files: Vec<Option<&[u8]>> = arrays[0].as_binary::<i32>().iter().collect();
        let found: Vec<_> =
            files.par_iter().map(|file| Some(pack(&regions(&Picture::decode((*file)?).ok()?)))).collect();
        Ok(Arc::new(BinaryArray::from_iter(found)))
    }),
});
