//! A pipeline's parameters: a value whose type its default sets, and perhaps a range.

use std::path::{Path, PathBuf};

use datafusion::sql::sqlparser::ast;
use serde::{Deserialize, Serialize};
use toml::Value;
use tracelode_core::text::count;

use super::text_file::{read_properties, read_sources_and_sinks};
use crate::engine::sql::text_literal;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "Value", into = "Written")]
pub(super) struct Parameter {
    value: Value,
    min: Option<f64>,
    max: Option<f64>,
    /// If so, it is set to a file's path, and its value is that file's text.
    file: Option<FileKind>,
    pub kept: Kept,
    /// Unless it is given, it is false in a run that has this oracle.
    pub off_with_oracle: Option<String>,
    /// Whether a user chose the value, in a pipeline file or for this command.
    pub is_given: bool,
    /// The file that the value was read from.
    path: Option<PathBuf>,
}

/// For how long the lake keeps a value that was given.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kept {
    Never,
    /// Until its pipeline is run again.
    #[default]
    WithPipeline,
    /// Until another is given.
    Always,
}

/// As a pipeline file has it.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Written {
    default: Value,
    min: Option<f64>,
    max: Option<f64>,
    file: Option<FileKind>,
    #[serde(default)]
    kept: Kept,
    off_with_oracle: Option<String>,
}

impl From<Parameter> for Written {
    fn from(Parameter { value, min, max, file, kept, off_with_oracle, .. }: Parameter) -> Self {
        Written { default: value, min, max, file, kept, off_with_oracle }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum FileKind {
    Properties,
    SourcesSinks,
    Models,
}

impl FileKind {
    /// The file's content, checked, and in the form in which an operator takes it.
    fn read(self, path: &Path) -> tracelode_core::Result<String> {
        match self {
            FileKind::Properties => read_properties(path).map(|(text, _)| text),
            FileKind::SourcesSinks => read_sources_and_sinks(path),
            FileKind::Models => Ok(tracelode_flows::specs::read(&[path.to_owned()])?.taint_lines()),
        }
    }
}

impl TryFrom<Value> for Parameter {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let Written { default, min, max, file, kept, off_with_oracle } = match value {
            Value::Table(table) => table.try_into().map_err(|error: toml::de::Error| error.message().to_owned())?,
            default => {
                Written { default, min: None, max: None, file: None, kept: Kept::default(), off_with_oracle: None }
            }
        };
        match default {
            Value::Array(_) | Value::Table(_) | Value::Datetime(_) => {
                Err("a parameter is a number, a text, true or false".into())
            }
            value => Parameter { value, min, max, file, kept, off_with_oracle, is_given: false, path: None }.checked(),
        }
    }
}

impl Parameter {
    fn checked(self) -> Result<Self, String> {
        let Some(number) = self.value.as_float().or(self.value.as_integer().map(|whole| whole as f64)) else {
            return Ok(self);
        };
        match (self.min, self.max) {
            _ if !number.is_finite() => Err(format!("{number} is not a finite number")),
            (Some(min), _) if number < min => Err(format!("{number} is below the least value, {min}")),
            (_, Some(max)) if number > max => Err(format!("{number} is above the greatest value, {max}")),
            _ => Ok(self),
        }
    }

    /// A new default for an included pipeline's parameter keeps that parameter's type and range.
    pub fn in_place_of(self, included: Option<&Parameter>) -> Result<Self, String> {
        match included {
            Some(included) if self.file.is_none() && self.min.is_none() && self.max.is_none() => {
                included.set_to(&self.to_string(), "".as_ref())
            }
            _ => Ok(self),
        }
    }

    /// A file's path starts from `folder`.
    pub fn set_to(&self, text: &str, folder: &Path) -> Result<Self, String> {
        let (value, wanted) = match self.value {
            Value::Integer(_) => (text.trim().parse().ok().map(Value::Integer), "a whole number"),
            Value::Float(_) => (text.trim().parse().ok().map(Value::Float), "a number"),
            Value::Boolean(_) => (text.trim().parse().ok().map(Value::Boolean), "true or false"),
            _ if let Some(kind) = self.file.filter(|_| !text.is_empty()) => {
                let path = folder.join(text);
                let content = kind.read(&path).map_err(|it| it.to_string())?;
                return Ok(Parameter { is_given: true, path: path.canonicalize().ok(), ..self.holding(&content) });
            }
            _ => (Some(Value::String(text.to_owned())), "a text"),
        };
        let value = value.ok_or_else(|| format!("`{text}` is not {wanted}"))?;
        Parameter { value, is_given: true, path: None, ..self.clone() }.checked()
    }

    /// With this text, which for a file is its content.
    pub fn holding(&self, text: &str) -> Self {
        Parameter { value: Value::String(text.to_owned()), path: None, ..self.clone() }
    }

    /// The path of the property file that it was set to.
    pub fn property_file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|_| matches!(self.file, Some(FileKind::Properties)))
    }

    /// The value for people, who have no use for a whole file.
    pub fn brief(&self) -> String {
        match (self.file, self.to_string()) {
            (file, text) if file.is_some() && !text.is_empty() || text.starts_with('{') => {
                format!("({})", count(text.lines().count(), "line"))
            }
            (_, text) => text,
        }
    }

    pub fn literal(&self) -> ast::Value {
        match &self.value {
            Value::String(text) => text_literal(text),
            Value::Boolean(value) => ast::Value::Boolean(*value),
            _ => ast::Value::Number(self.to_string(), false),
        }
    }
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.value {
            Value::String(text) => f.write_str(text),
            Value::Float(number) => write!(f, "{number:?}"),
            other => other.fmt(f),
        }
    }
}
