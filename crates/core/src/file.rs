//! Reads the files that people write, and writes files in one step.

use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::text::decode;
use crate::{Context, Error, Result};

/// `what` is such as "a pipeline file", which may have at most `limit_mib`.
pub fn read_bytes(path: &Path, what: &str, limit_mib: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take((limit_mib << 20) + 1).read_to_end(&mut bytes)).at(path)?;
    if bytes.len() as u64 > limit_mib << 20 {
        return Err(Error::Failed(format!("{}: {what} may have at most {limit_mib} MiB", path.display())));
    }
    Ok(bytes)
}

/// Reads settings or the like, in which a wrong character would change the meaning.
pub fn read_text(path: &Path, what: &str) -> Result<String> {
    let (text, is_repaired) = decode(&read_bytes(path, what, 1)?);
    match text.split_once(char::REPLACEMENT_CHARACTER).filter(|_| is_repaired) {
        Some((before, _)) => {
            let (path, line) = (path.display(), before.matches('\n').count() + 1);
            Err(Error::Failed(format!("{path}:{line}: the text is neither UTF-8 nor UTF-16; save it as UTF-8")))
        }
        None => Ok(text),
    }
}

/// A reader finds the old content or the new, never a part. It makes the folder if there is none.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    draft(path, content).and_then(|draft| Ok(draft.persist(path)?)).map(drop).at(path)
}

/// The same, also if the machine loses power.
pub fn write_durably(path: &Path, content: &[u8]) -> Result<()> {
    let draft = draft(path, content).at(path)?;
    draft.as_file().sync_all().and_then(|()| Ok(draft.persist(path)?)).map(drop).at(path)
}

fn draft(path: &Path, content: &[u8]) -> std::io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // As for any new file, the umask decides who may read it.
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(content).map(|()| draft)
}
