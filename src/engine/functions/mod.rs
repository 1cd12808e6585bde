//! Scalar SQL functions. Each file registers its own.

mod control_name;
mod find_regions;
mod fingerprint;
mod numbers;
mod texts;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::array::{ArrayAccessor, ArrayRef, AsArray, StringArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};
use tracelode_lake::get;

#[derive(Debug)]
pub(super) struct Function {
    /// Where it is defined, which gives the fingerprint of its code.
    pub module: &'static str,
    /// Its name and arguments, of which `...` stands for any more.
    pub usage: &'static str,
    pub about: &'static str,
    apply: Apply,
}

inventory::collect!(Function);

type Answer = Result<Option<String>, String>;

#[derive(Debug)]
enum Apply {
    /// From texts to a text. Arguments of other types are cast.
    Texts(fn(&[Option<&str>]) -> Option<String>),
    /// The same from the bytes of each argument. It can fail.
    Bytes(fn(&[Option<&[u8]>]) -> Answer),
    /// From whole columns of one type to a column of that type.
    Columns(DataType, fn(&[ArrayRef]) -> Result<ArrayRef>),
}

impl Function {
    /// In no particular order.
    pub fn all() -> impl Iterator<Item = &'static Function> {
        inventory::iter::<Function>.into_iter()
    }

    pub fn find(name: &str) -> Option<&'static Function> {
        Function::all().find(|function| function.name() == name)
    }

    fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }

    pub fn udf(&'static self) -> ScalarUDF {
        let arguments = self.usage.split(',').count();
        let signature = match &self.apply {
            Apply::Columns(data_type, _) => Signature::exact(vec![data_type.clone(); arguments], Volatility::Immutable),
            _ if self.usage.contains("...") => Signature::variadic_any(Volatility::Immutable),
            _ => Signature::any(arguments, Volatility::Immutable),
        };
        Udf(self, signature).into()
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.usage == other.usage
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.usage.hash(state);
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Udf(&'static Function, Signature);

impl ScalarUDFImpl for Udf {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        &self.1
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if let Apply::Columns(data_type, _) = &self.0.apply { data_type.clone() } else { DataType::Utf8 })
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let rows = call.number_rows;
        let arrays = call.args.iter().map(|arg| arg.to_array(rows)).collect::<Result<Vec<_>>>()?;
        let results = match self.0.apply {
            Apply::Columns(_, apply) => return apply(&arrays).map(ColumnarValue::Array),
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
