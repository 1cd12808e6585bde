//! `tracelode init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use tracelode_core::{Context, Error, Result};
use tracelode_lake::settings::{FILE_NAME, SCHEMA, TEMPLATE};

use super::terminal::{Exit, print};

pub(super) fn run(path: Option<&Path>, prints_schema: bool) -> Result<Exit> {
    if prints_schema {
        return print(SCHEMA.trim_end()).map(|()| Exit::Done);
    }
    let path = path.unwrap_or(Path::new(FILE_NAME));
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(Error::Usage(format!("{} exists already", path.display())))
        }
        created => created.and_then(|mut file| file.write_all(TEMPLATE.as_bytes())).at(path),
    }?;
    print(&format!(
        "Wrote {}.\nNext: name your app and its device there, and run `tracelode explore`",
        path.display()
    ))?;
    Ok(Exit::Done)
}
