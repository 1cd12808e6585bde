//! Scalar SQL functions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::array::{ArrayAccessor, ArrayRef, AsArray, StringArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDFImpl, Signature, Volatility};
use tracelode_core::trace::{Digest, Id, short_class, short_id, widget_name};
use tracelode_gui::anomaly::Fingerprints;
use tracelode_lake::get;

/// A function from texts to a text. Arguments of other types are cast.
#[derive(Debug)]
pub(super) struct TextFunction {
    name: &'static str,
    pub usage: &'static str,
    pub about: &'static str,
    signature: Signature,
    apply: Apply,
}

type Answer = Result<Option<String>, String>;

#[derive(Clone, Copy, Debug)]
enum Apply {
    Texts(fn(&[Option<&str>]) -> Option<String>),
    /// Takes the bytes of each argument, and can fail.
    Bytes(fn(&[Option<&[u8]>]) -> Answer),
}

fn require(args: &[Option<&[u8]>]) -> Answer {
    match args[0] {
        Some(b"true") => Ok(Some(String::new())),
        _ => Err(String::from_utf8_lossy(args[1].unwrap_or(b"a requirement is not met")).into_owned()),
    }
}

fn fingerprint(args: &[Option<&[u8]>]) -> Answer {
    let (Some(bytes), Some(rules)) = (args[0], args[1]) else { return Ok(None) };
    let fingerprints = Fingerprints::from_bytes(bytes).ok_or("fingerprint needs the column behaviours.fingerprints")?;
    Ok(Some(Id(fingerprints.named(&String::from_utf8_lossy(rules))?).to_string()))
}

pub(super) fn text_functions() -> [TextFunction; 6] {
    let define = |usage: &'static str, about, apply| {
        let (name, arguments) = usage.split_once('(').unwrap_or((usage, ""));
        let signature = match arguments.contains("...") {
            true => Signature::variadic_any(Volatility::Immutable),
            false => Signature::any(arguments.split(',').count(), Volatility::Immutable),
        };
        TextFunction { name, usage, about, signature, apply }
    };
    let function = |usage, about, apply| define(usage, about, Apply::Texts(apply));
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
        define(
            "fingerprint(fingerprints, rules)",
            "The hash of a behaviour's change with wording ignored, under the listed rules: any of `attributes`, `inert` and `duplicates`, separated by blanks.",
            Apply::Bytes(fingerprint),
        ),
        define(
            "require(condition, message)",
            "An empty text if the condition holds. Otherwise the query fails with the message.",
            Apply::Bytes(require),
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
        let rows = call.number_rows;
        let arrays = call.args.iter().map(|arg| arg.to_array(rows)).collect::<Result<Vec<_>>>()?;
        let results = match self.apply {
            Apply::Texts(apply) => {
                let columns = arrays.iter().map(|array| cast(array, &DataType::Utf8)).collect::<Result<Vec<_>, _>>()?;
                let columns: Vec<&StringArray> = columns.iter().map(AsArray::as_string).collect();
                each_row(&columns, rows, |values| Ok(apply(values)))
            }
            Apply::Bytes(apply) => {
                let as_bytes = |array: &ArrayRef| match array.data_type().is_binary() {
                    true => cast(array, &DataType::Binary),
                    false => cast(&cast(array, &DataType::Utf8)?, &DataType::Binary),
                };
                let columns = arrays.iter().map(as_bytes).collect::<Result<Vec<_>, _>>()?;
                each_row(&columns.iter().map(AsArray::as_binary::<i32>).collect::<Vec<_>>(), rows, apply)
            }
        };
        Ok(ColumnarValue::Array(Arc::new(results.map_err(crate::Error::Failed)?)))
    }
}

fn each_row<A: ArrayAccessor + Copy>(
    columns: &[A],
    rows: usize,
    apply: impl Fn(&[Option<A::Item>]) -> Answer,
) -> Result<StringArray, String> {
    let mut values = Vec::with_capacity(columns.len());
    let results = (0..rows).map(|row| {
        values.clear();
        values.extend(columns.iter().map(|column| get(*column, row)));
        apply(&values)
    });
    results.collect()
}
