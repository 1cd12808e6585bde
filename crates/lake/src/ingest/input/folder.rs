//! A folder on disk or in an archive.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::Input;

#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
    /// The name under which it was found. If that was a link, `path` is where it leads.
    pub name: String,
    /// Every file of the archive that it lies in.
    members: Option<Arc<BTreeMap<PathBuf, Input>>>,
}

/// What lies directly in a folder, in order of name.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Input>,
    pub folders: Vec<Folder>,
}

impl Folder {
    fn new(path: PathBuf, members: Option<Arc<BTreeMap<PathBuf, Input>>>) -> Self {
        Folder { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path, members }
    }

    pub fn on_disk(path: PathBuf) -> Self {
        Folder::new(path, None)
    }

    pub fn of_members(archive: &Path, members: BTreeMap<PathBuf, Input>) -> Self {
        Folder::new(archive.to_owned(), Some(Arc::new(members)))
    }

    pub fn list(&self) -> io::Result<Listing> {
        match &self.members {
            Some(members) => Ok(self.list_members(members)),
            None => self.list_disk(),
        }
    }

    fn list_members(&self, members: &BTreeMap<PathBuf, Input>) -> Listing {
        let mut listing = Listing::default();
        let mut after = self.path.clone();
        while let Some((path, input)) = members.range::<Path, _>((Bound::Excluded(&*after), Bound::Unbounded)).next() {
            let Some(name) = path.strip_prefix(&self.path).ok().and_then(|inner| inner.iter().next()) else { break };
            let child = self.path.join(name);
            if child == *path {
                listing.files.push(input.clone());
                after = child;
            } else {
                // This sorts after all that the child holds.
                after = child.join(char::MAX.to_string()).max(path.clone());
                if listing.folders.last().is_none_or(|last| last.path != child) {
                    listing.folders.push(Folder::new(child, self.members.clone()));
                }
            }
        }
        listing
    }

    fn list_disk(&self) -> io::Result<Listing> {
        let mut entries = fs::read_dir(&self.path)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let mut listing = Listing::default();
        for entry in entries {
            let (path, is_link) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            match if is_link { fs::metadata(&path) } else { entry.metadata() } {
                Ok(metadata) if metadata.is_dir() => {
                    let real = is_link.then(|| path.canonicalize().ok()).flatten();
                    let folder = Folder::on_disk(path);
                    listing.folders.push(Folder { path: real.unwrap_or(folder.path), ..folder });
                }
                // A recorder has just renamed or removed it.
                Err(error) if error.kind() == io::ErrorKind::NotFound && !is_link => {}
                metadata => listing.files.push(Input::with_metadata(path, metadata.ok())),
            }
        }
        Ok(listing)
    }

    /// A file that a trace names. The name cannot lead out of the folder.
    pub fn file(&self, relative: &str) -> Result<Input, &'static str> {
        let relative = PathBuf::from(relative.replace('\\', "/"));
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err("is not a relative path inside the trace's folder");
        }
        let path: PathBuf = self.path.join(relative).components().collect();
        match &self.members {
            Some(members) => members.get(&path).cloned().ok_or("is not in the archive"),
            None => Ok(Input::on_disk(path)),
        }
    }
}
