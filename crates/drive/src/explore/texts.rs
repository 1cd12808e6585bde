//! The file of texts to type.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use tracelode_core::file::read_text;
use tracelode_core::secrets::Secrets;
use tracelode_core::text::parse_toml;
use tracelode_core::{Error, Result};
use tracelode_gui::explore::Texts;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    texts: Vec<String>,
    #[serde(default)]
    fields: BTreeMap<String, OneOrMore>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

pub fn read_texts(path: &Path) -> Result<Texts> {
    let wrong = |cause: String| Error::Usage(format!("{}: {cause}", path.display()));
    let content = read_text(path, "a file of texts").map_err(|error| Error::Usage(error.to_string()))?;
    let written: Written = parse_toml(&content)
        .map_err(|cause| wrong(format!("{cause}; it is TOML, with a list `texts` and a table `fields`")))?;
    let field = |(name, texts): (String, OneOrMore)| match texts {
        _ if name.trim().is_empty() => Err(wrong("a field has an empty name".into())),
        OneOrMore::More(texts) if texts.is_empty() => Err(wrong(format!("the field `{name}` has no text"))),
        OneOrMore::More(texts) => Ok((name, texts)),
        OneOrMore::One(text) => Ok((name, vec![text])),
    };
    Ok(Texts { general: written.texts, fields: written.fields.into_iter().map(field).collect::<Result<_>>()? })
}

/// Names the texts for fields, so that a replay finds the one that a token stands for.
pub fn offer_texts(texts: &Texts, secrets: &mut Secrets) {
    for (field, values) in &texts.fields {
        let key: String =
            field.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' }).collect();
        let name = if key.starts_with("PASSWORD") { key.clone() } else { format!("PASSWORD_{key}") };
        for (nth, value) in (1..).zip(values) {
            let name = if nth == 1 { name.clone() } else { format!("{name}_{nth}") };
            // An app need not flag the field that takes it.
            if key.contains("PASSW") { secrets.add(&name, value) } else { secrets.offer(&name, value) }
        }
    }
}
