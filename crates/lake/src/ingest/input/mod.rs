//! Files and folders as they arrive: on disk, compressed, inside archives, behind a URL, or through a pipe.
//!
//! Readers see only [`Input`] and [`Folder`], so every format can come in every way.

mod archive;
mod expansion;
mod folder;
mod lines;
mod random_access;

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tracelode_core::trace::{Digest, Id};
pub use tracelode_formats::lines::Line;

pub use self::archive::{Archive, ArchiveKind};
use self::expansion::{Budget, Codec};
pub use self::folder::{Folder, Listing};
use self::random_access::{Packing, Span, Spool};
pub use self::random_access::{RandomAccess, position_after};

const BUFFER_BYTES: usize = 64 << 10;

pub type Stream = Box<dyn BufRead + Send>;

/// A file. One inside an archive has the archive's path, followed by its own.
#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    /// Its size when it was listed, before any gzip or zstd is undone.
    pub bytes: u64,
    /// Changes when the file does.
    version: u64,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Disk,
    /// A pipe, a socket or a device. Opening one could wait for ever.
    Special,
    InArchive(Arc<Member>),
    /// Gives a new reader for each call.
    Remote(Arc<dyn Fn() -> Box<dyn RandomAccess> + Send + Sync>),
}

struct Member {
    span: Span,
    packing: Packing,
    budget: Arc<Budget>,
    /// The number of archives around it.
    depth: usize,
}

impl Input {
    pub fn on_disk(path: PathBuf) -> Self {
        let metadata = fs::metadata(&path).ok();
        Self::with_metadata(path, metadata)
    }

    /// A file that could not be examined is an input all the same, so that reading it reports why.
    fn with_metadata(path: PathBuf, metadata: Option<Metadata>) -> Self {
        // Any program can set the time of modification, and builds and archives do. None can set that of change.
        let version =
            |it: &Metadata| [it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()].map(i64::cast_unsigned);
        Input {
            path,
            bytes: metadata.as_ref().map_or(0, Metadata::len),
            version: metadata.iter().flat_map(|it| version(it).into_iter().chain([it.ino()])).fold(Id(0), Id::then).0,
            place: if metadata.is_none_or(|metadata| metadata.is_file()) { Place::Disk } else { Place::Special },
        }
    }

    pub fn remote(
        path: PathBuf,
        bytes: u64,
        version: u64,
        open: impl Fn() -> Box<dyn RandomAccess> + Send + Sync + 'static,
    ) -> Self {
        Input { path, bytes, version, place: Place::Remote(Arc::new(open)) }
    }

    /// Reads a pipe to its end. It is named after its content, so that two pipes are two sources.
    pub fn from_pipe(name: &str, pipe: impl Read, scratch: &Path) -> io::Result<Self> {
        let kept = Spool::new(scratch).keep(pipe, None)?;
        let budget = Budget::for_file(kept.bytes);
        Ok(Input {
            path: format!("({name} {:08x})", kept.hash.short()).into(),
            bytes: kept.bytes,
            version: kept.hash.0,
            place: Place::InArchive(Arc::new(Member { span: kept.span, packing: Packing::Spooled, budget, depth: 0 })),
        })
    }

    /// The same content under another path.
    pub fn at(self, path: PathBuf) -> Self {
        Input { path, ..self }
    }

    /// The file's name, without the ending of gzip or zstd.
    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        [".gz", ".zst"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned()
    }

    pub fn is_special(&self) -> bool {
        matches!(self.place, Place::Special)
    }

    /// Adds what changes when the file does.
    pub fn stamp(&self, digest: &mut Digest) {
        digest.text(self.path.file_name().and_then(|name| name.to_str())).number(self.bytes).number(self.version);
    }

    fn budget(&self) -> Arc<Budget> {
        match &self.place {
            Place::InArchive(member) => Arc::clone(&member.budget),
            _ => Budget::for_file(self.bytes),
        }
    }

    /// The bytes as they would be on disk.
    fn stored(&self) -> io::Result<Box<dyn Read + Send>> {
        match &self.place {
            Place::Disk => Ok(Box::new(File::open(&self.path)?)),
            Place::Special => Err(io::Error::other("it is not a regular file")),
            Place::InArchive(member) => member.packing.unpack(member.span.clone()),
            Place::Remote(open) => Ok(Box::new(open())),
        }
    }

    fn expand(stored: impl Read + Send + 'static, budget: Option<Arc<Budget>>) -> io::Result<Stream> {
        let mut stored = BufReader::with_capacity(BUFFER_BYTES, stored);
        Ok(match Codec::of(stored.fill_buf()?) {
            Some(codec) => Box::new(BufReader::with_capacity(BUFFER_BYTES, codec.expand(stored, budget)?)),
            None => Box::new(stored),
        })
    }

    /// The content as far as it went when the file was listed, so that two readings of a growing file agree.
    pub fn open(&self) -> io::Result<Stream> {
        Self::expand(self.stored()?.take(self.bytes), Some(self.budget()))
    }

    /// The content as it is now, however far it expands. For binary logs, which can be as regular as a bomb.
    pub fn open_unlimited(&self) -> io::Result<Stream> {
        Self::expand(self.stored()?, None)
    }

    /// The start of the content. What came before an error is enough to tell a format, whose reader reports the error.
    pub fn head(&self) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        match self.open()?.take(BUFFER_BYTES as u64).read_to_end(&mut head) {
            Err(error) if head.is_empty() => Err(error),
            _ => Ok(head),
        }
    }

    /// The whole content, if it is within `limit`.
    pub fn read(&self, limit: u64) -> io::Result<Vec<u8>> {
        let too_large =
            |size: &str| io::Error::new(ErrorKind::FileTooLarge, format!("{size}; the limit is {} MiB", limit >> 20));
        if self.bytes > limit {
            return Err(too_large(&format!("has {} bytes", self.bytes)));
        }
        let (mut bytes, mut stored) = (vec![0; self.bytes as usize + 1], self.stored()?.take(limit + 1));
        let length = stored.read(&mut bytes).or_else(|error| match error.kind() {
            ErrorKind::Interrupted => Ok(0),
            _ => Err(error),
        })?;
        bytes.truncate(length);
        // A file on disk that gives its listed size, though there was room for more, has ended.
        if length == 0 || length as u64 != self.bytes || !matches!(self.place, Place::Disk) {
            stored.read_to_end(&mut bytes)?;
        }
        if let Some(codec) = Codec::of(&bytes) {
            let packed = io::Cursor::new(std::mem::take(&mut bytes));
            codec.expand(packed, Some(self.budget()))?.take(limit + 1).read_to_end(&mut bytes)?;
        }
        if bytes.len() as u64 > limit { Err(too_large("expands too far")) } else { Ok(bytes) }
    }
}
