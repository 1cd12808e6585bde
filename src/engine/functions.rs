//! Scalar SQL functions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::array::{AsArray, StringArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDFImpl, Signature, Volatility};

use crate::lake::get;
use crate::trace::{Digest, short_class, short_id, widget_name};

/// A function from texts to a text. Arguments of other types are cast.
#[derive(Debug)]
pub(super) struct TextFunction {
    name: &'static str,
    pub usage: &'static str,
    pub about: &'static str,
    signature: Signature,
    apply: fn(&[Option<&str>]) -> Option<String>,
}

pub(super) fn text_functions() -> [TextFunction; 4] {
    let function = |usage: &'static str, about, apply| {
        let (name, arguments) = usage.split_once('(').unwrap_or((usage, ""));
        let signature = match arguments.contains("...") {
            true => Signature::variadic_any(Volatility::Immutable),
            false => Signature::any(arguments.split(',').count(), Volatility::Immutable),
        };
        TextFunction { name, usage, about, signature, apply }
    };
    [
        function("short_class(class)", "`android.widget.Button` as `Button`.", |args| {
            Some(short_class(args[0]?).to_owned())
        }),
        function("short_id(resource_id)", "`com.example:id/save` as `save`.", |args| {
            Some(short_id(args[0]?).to_owned())
        }),
        function(
            "widget_name(class, resource_id, text)",
            "`Button \"Save\"`, or `Button #save` if there is no text.",
            |args| Some(widget_name(args[0], args[1], args[2])),
        ),
        function(
            "digest(value, ...)",
            "A 64-bit hash of the values, in hexadecimal. It is the same in every release.",
            |args| Some(args.iter().fold(&mut Digest::default(), |digest, arg| digest.text(*arg)).finish().to_string()),
        ),
    ]
}

impl PartialEq for TextFunction {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for TextFunction {}

impl Hash for TextFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl ScalarUDFImpl for TextFunction {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let as_text = |arg: &ColumnarValue| Ok(cast(&arg.to_array(call.number_rows)?, &DataType::Utf8)?);
        let columns = call.args.iter().map(as_text).collect::<Result<Vec<_>>>()?;
        let columns: Vec<&StringArray> = columns.iter().map(AsArray::as_string).collect();
        let mut values = Vec::with_capacity(columns.len());
        let results = (0..call.number_rows).map(|row| {
            values.clear();
            values.extend(columns.iter().map(|column| get(*column, row)));
            (self.apply)(&values)
        });
        Ok(ColumnarValue::Array(Arc::new(results.collect::<StringArray>())))
    }
}
