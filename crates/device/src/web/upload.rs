//! The file behind a name that is put into a field for files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Fault;

/// The file of that name among the user's `uploads`, or else a small one of its kind, which is made in `scratch`.
///
/// It is a name and no path, so that a recording cannot have just any file uploaded.
pub(super) fn file(name: &str, uploads: Option<&Path>, scratch: &Path) -> Result<PathBuf, Fault> {
    let refused = |why: &dyn std::fmt::Display| Fault::Undelivered(format!("{name:?} cannot be uploaded: {why}"));
    if Path::new(name).file_name().is_none_or(|own| own != name) {
        return Err(refused(&"give a file's name without a folder"));
    }
    if let Some(own) = uploads.and_then(|folder| folder.join(name).canonicalize().ok()) {
        return Ok(own);
    }
    let (folder, content) = (scratch.join("uploads"), sample_file(name).map_err(|error| refused(&error))?);
    let path = folder.join(name);
    fs::create_dir_all(&folder).and_then(|()| fs::write(&path, content)).map(|()| path).map_err(|error| refused(&error))
}

/// The content of a small file of the kind that the name says.
pub fn sample_file(name: &str) -> io::Result<Vec<u8>> {
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    Ok(match ending.to_ascii_lowercase().as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "webp" => picture()?,
        "svg" => {
            br#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><circle cx="8" cy="8" r="6"/></svg>"#
                .into()
        }
        "json" => serde_json::json!([{"name": stem}]).to_string().into(),
        "csv" => format!("name,amount\n{stem},1\n").into(),
        _ => format!("{stem}\n").into(),
    })
}

fn picture() -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 16, 16).write_header()?.write_image_data(&Vec::from_iter(0..=u8::MAX))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_users_file_or_a_made_up_one_and_never_a_path() {
        let [uploads, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::write(uploads.path().join("own.csv"), "mine").unwrap();
        let read = |name| file(name, Some(uploads.path()), scratch.path()).map(|path| fs::read(path).unwrap());
        assert_eq!(read("own.csv").unwrap(), b"mine");
        assert!(read("Kiwi.png").unwrap().starts_with(b"\x89PNG"));
        assert!(["../own.csv", "/own.csv", "..", ""].into_iter().all(|name| read(name).is_err()));
    }
}
