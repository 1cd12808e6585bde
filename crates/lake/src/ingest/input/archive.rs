//! Lists a zip or a tar as a folder. No member is ever written under its own name, so no name can do harm.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tar::EntryType;
use zip::{CompressionMethod, ZipArchive};

use super::expansion::{Budget, Codec, DEFLATE_RATIO, ZSTD_RATIO, check_ratio};
use super::random_access::{Packing, Span, Spool, ZipMethod};
use super::{Folder, Input, Member, Place};

/// A CI artifact can be a zip of a tar of a zip.
const MAX_NESTING: usize = 3;
const MAX_MEMBERS: usize = 2_000_000;
const MAX_NAME_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArchiveKind {
    Zip,
    Tar,
}

impl ArchiveKind {
    pub fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            return Some(ArchiveKind::Zip);
        }
        // The oldest tars have no magic number, but every one has a checksum of its header.
        let mut header = tar::Header::from_byte_slice(head.get(..512)?).clone();
        let stated = header.cksum().ok()?;
        header.set_cksum();
        (header.cksum().ok()? == stated).then_some(ArchiveKind::Tar)
    }
}

pub struct Archive {
    pub root: Folder,
    /// Why the listing ends early. The members before that are sound.
    pub damage: Option<String>,
}

struct Members<'a> {
    archive: &'a Input,
    budget: Arc<Budget>,
    depth: usize,
    /// Of two members with one name, the later counts, as when a tar is unpacked.
    by_path: BTreeMap<PathBuf, Input>,
}

fn too_large(message: String) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, message)
}

impl Archive {
    pub fn open(input: &Input, kind: ArchiveKind, scratch: &Path) -> io::Result<Self> {
        let depth = if let Place::InArchive(member) = &input.place { member.depth + 1 } else { 1 };
        if depth > MAX_NESTING {
            return Err(too_large(format!("lies inside {MAX_NESTING} other archives, which is past the limit")));
        }
        let mut members = Members { archive: input, budget: input.budget(), depth, by_path: BTreeMap::new() };
        let damage = match (kind, in_place(input)?) {
            (ArchiveKind::Zip, Some(span)) => members.add_zip(&span).map(|()| None)?,
            (ArchiveKind::Zip, None) => members.add_zip(&Spool::seekable(input.open()?, scratch)?).map(|()| None)?,
            (ArchiveKind::Tar, Some(span)) => survivable(members.add_tar_in_place(&span))?,
            (ArchiveKind::Tar, None) => survivable(members.add_tar_stream(scratch))?,
        };
        Ok(Archive { root: Folder::of_members(&input.path, members.by_path), damage })
    }
}

/// The archive's bytes, if they can be read where they are.
fn in_place(input: &Input) -> io::Result<Option<Span>> {
    let span = match &input.place {
        Place::Disk => Span::whole(File::open(&input.path)?, input.bytes),
        Place::Remote(open) => Span::whole(open(), input.bytes),
        Place::InArchive(member) if matches!(member.packing, Packing::Plain) => member.span.clone(),
        _ => return Ok(None),
    };
    let mut magic = Vec::new();
    span.clone().take(4).read_to_end(&mut magic)?;
    Ok(Codec::of(&magic).is_none().then_some(span))
}

/// A tar that is cut keeps its earlier members. One whose compression is damaged may have wrong bytes anywhere.
fn survivable(listed: io::Result<()>) -> io::Result<Option<String>> {
    match listed {
        Ok(()) => Ok(None),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(Some("is cut short".to_owned())),
        Err(error) if error.kind() == ErrorKind::Other => Ok(Some(format!("is cut short or damaged: {error}"))),
        Err(error) => Err(error),
    }
}

impl Members<'_> {
    fn path_of(&self, name: &[u8]) -> io::Result<PathBuf> {
        if name.len() > MAX_NAME_BYTES {
            return Err(too_large(format!("has a name of {} bytes; the limit is {MAX_NAME_BYTES}", name.len())));
        }
        let mut path = self.archive.path.clone();
        // Windows PowerShell writes backslashes into zips.
        let parts = name.split(|byte| matches!(byte, b'/' | b'\\')).filter(|part| !matches!(*part, b"" | b"."));
        for part in parts {
            let escaped =
                part.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()));
            path.push(if part == b".." { "(up)".to_owned() } else { escaped.collect() });
        }
        Ok(path)
    }

    fn insert(&mut self, path: PathBuf, bytes: u64, place: Place) -> io::Result<()> {
        if self.by_path.len() >= MAX_MEMBERS {
            return Err(too_large(format!("has more than {MAX_MEMBERS} members, which is the limit")));
        }
        if path != self.archive.path {
            let version = self.archive.version ^ self.archive.bytes;
            self.by_path.insert(path.clone(), Input { path, bytes, version, place });
        }
        Ok(())
    }

    fn add(&mut self, name: &[u8], bytes: u64, span: Span, packing: Packing) -> io::Result<()> {
        let member = Member { span, packing, budget: Arc::clone(&self.budget), depth: self.depth };
        self.insert(self.path_of(name)?, bytes, Place::InArchive(Arc::new(member)))
    }

    fn add_zip(&mut self, whole: &Span) -> io::Result<()> {
        let damaged = |error: zip::result::ZipError| io::Error::new(ErrorKind::InvalidData, error);
        let mut zip = ZipArchive::new(BufReader::with_capacity(1024, whole.clone())).map_err(damaged)?;
        let (mut total, mut ratio) = (0u64, DEFLATE_RATIO);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(damaged)?;
            if !entry.is_file() || entry.name().ends_with('\\') {
                continue;
            }
            let span = entry.data_start().and_then(|start| whole.part(start, entry.compressed_size()));
            let (span, bytes, crc) = (span.ok_or(ErrorKind::UnexpectedEof)?, entry.size(), entry.crc32());
            let zipped = |method: ZipMethod| Packing::Zip { method, bytes, crc };
            let packing = match entry.compression() {
                _ if entry.encrypted() => Packing::Unreadable("it is encrypted".to_owned()),
                CompressionMethod::STORE => zipped(ZipMethod::Stored),
                CompressionMethod::DEFLATE => zipped(ZipMethod::Deflate),
                CompressionMethod::ZSTD => {
                    ratio = ZSTD_RATIO;
                    zipped(ZipMethod::Zstd)
                }
                other => Packing::Unreadable(format!("its zip method is {other}; only deflate and zstd are read")),
            };
            // Members can overlap, so they are held against the archive's size, not their own.
            total = total.saturating_add(bytes);
            check_ratio(whole.length(), total, ratio)?;
            self.budget.spend(bytes)?;
            // macOS writes UTF-8 names without saying so.
            let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name());
            self.add(name.as_bytes(), bytes, span, packing)?;
        }
        Ok(())
    }

    fn add_tar_in_place(&mut self, whole: &Span) -> io::Result<()> {
        let mut tar = tar::Archive::new(whole.clone());
        // Joined tars have an end in the middle.
        tar.set_ignore_zeros(true);
        tar.entries_with_seek()?.try_for_each(|entry| {
            self.add_tar_entry(entry?, |entry| {
                let span = whole.part(entry.raw_file_position(), entry.size());
                Ok((span.ok_or(ErrorKind::UnexpectedEof)?, Packing::Plain))
            })
        })
    }

    fn add_tar_stream(&mut self, scratch: &Path) -> io::Result<()> {
        let stream = Input::expand(self.archive.stored()?, Some(Arc::clone(&self.budget)))?;
        let (mut tar, mut spool) = (tar::Archive::new(stream), Spool::new(scratch));
        tar.set_ignore_zeros(true);
        let listed = tar.entries()?.try_for_each(|entry| {
            self.add_tar_entry(entry?, |entry| {
                let size = entry.size();
                Ok((spool.keep(entry, Some(size))?.span, Packing::Spooled))
            })
        });
        if listed.as_ref().is_err_and(|error| error.kind() != ErrorKind::Other) {
            return listed;
        }
        // The checksum comes after the tar's own end.
        io::copy(&mut tar.into_inner(), &mut io::sink()).and(listed)
    }

    fn add_tar_entry<R: Read>(
        &mut self,
        mut entry: tar::Entry<'_, R>,
        locate: impl FnOnce(&mut tar::Entry<'_, R>) -> io::Result<(Span, Packing)>,
    ) -> io::Result<()> {
        let name = entry.path_bytes().into_owned();
        // The pax form keeps the map of holes in front of the data, under a name of its own.
        let is_sparse = memchr::memmem::find(&name, b"GNUSparseFile.").is_some();
        match if is_sparse { EntryType::GNUSparse } else { entry.header().entry_type() } {
            EntryType::Regular | EntryType::Continuous if !name.ends_with(b"/") => {
                let (span, packing) = locate(&mut entry)?;
                self.add(&name, entry.size(), span, packing)
            }
            EntryType::Link => {
                let original = self.by_path.get(&self.path_of(&entry.link_name_bytes().unwrap_or_default())?).cloned();
                original.map_or(Ok(()), |original| self.insert(self.path_of(&name)?, original.bytes, original.place))
            }
            EntryType::GNUSparse => {
                let packing = Packing::Unreadable("it is stored as a sparse file".to_owned());
                self.add(&name, 1, Span::whole(io::empty(), 0), packing)
            }
            _ => Ok(()),
        }
    }
}
