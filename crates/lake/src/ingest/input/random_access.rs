//! Where the members of an archive wait to be read, in any order and by any thread.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use tempfile::SpooledTempFile;
use tracelode_core::trace::Id;
use xxhash_rust::xxh3::Xxh3;
use zstd::zstd_safe::{CCtx, CParameter, ResetDirective};

const SPOOL_MEMORY_BYTES: usize = 32 << 20;

pub trait RandomAccess: Read + Seek + Send {}
impl<T: Read + Seek + Send> RandomAccess for T {}

/// A range of a shared file, with a position of its own.
#[derive(Clone)]
pub(super) struct Span {
    file: Arc<Mutex<dyn RandomAccess>>,
    start: u64,
    length: u64,
    position: u64,
}

impl Span {
    pub fn whole(file: impl RandomAccess + 'static, length: u64) -> Self {
        Span { file: Arc::new(Mutex::new(file)), start: 0, length, position: 0 }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// `None` if the part reaches past the end.
    pub fn part(&self, offset: u64, length: u64) -> Option<Span> {
        let part = || Span { file: Arc::clone(&self.file), start: self.start + offset, length, position: 0 };
        (offset.checked_add(length)? <= self.length).then(part)
    }
}

impl Read for Span {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + self.position))?;
        let length = file.read(&mut buffer[..wanted])?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Span {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.length)?;
        Ok(self.position)
    }
}

/// Where a seek leads in a file of this length.
pub fn position_after(seek: SeekFrom, position: u64, length: u64) -> io::Result<u64> {
    match seek {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::End(offset) => length.checked_add_signed(offset),
        SeekFrom::Current(offset) => position.checked_add_signed(offset),
    }
    .ok_or(ErrorKind::InvalidInput.into())
}

/// How a member lies in its span.
pub(super) enum Packing {
    Plain,
    Spooled,
    Zip { method: ZipMethod, bytes: u64, crc: u32 },
    Unreadable(String),
}

pub(super) enum ZipMethod {
    Stored,
    Deflate,
    Zstd,
}

impl Packing {
    pub fn unpack(&self, span: Span) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Packing::Plain => Box::new(span),
            Packing::Spooled => Box::new(zstd::Decoder::with_buffer(BufReader::new(span))?),
            Packing::Zip { method, bytes, crc } => {
                let content: Box<dyn Read + Send> = match method {
                    ZipMethod::Stored => Box::new(span),
                    ZipMethod::Deflate => Box::new(DeflateDecoder::new(span)),
                    ZipMethod::Zstd => Box::new(zstd::Decoder::new(span)?),
                };
                Box::new(Checked { content: CrcReader::new(content.take(*bytes)), crc: *crc })
            }
            Packing::Unreadable(cause) => return Err(io::Error::other(cause.clone())),
        })
    }
}

/// Holds a member to the size and the checksum that its archive states.
struct Checked<R> {
    content: CrcReader<io::Take<R>>,
    crc: u32,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.content.read(buffer)?;
        let has_ended = self.content.get_ref().limit() == 0 || length == 0 && !buffer.is_empty();
        if has_ended && self.content.crc().sum() != self.crc {
            return Err(io::Error::new(ErrorKind::InvalidData, "its checksum in the archive does not match"));
        }
        Ok(length)
    }
}

/// Keeps what came from a stream that cannot seek. It stays compressed, in memory and then in a file with no name.
pub(super) struct Spool {
    file: Arc<Mutex<SpooledTempFile>>,
    context: CCtx<'static>,
}

pub(super) struct Kept {
    pub span: Span,
    pub bytes: u64,
    pub hash: Id,
}

impl Spool {
    pub fn new(scratch: &Path) -> Self {
        let file = Arc::new(Mutex::new(tempfile::spooled_tempfile_in(SPOOL_MEMORY_BYTES, scratch)));
        Spool { file, context: CCtx::create() }
    }

    /// Knowing the size makes a small member quicker to pack and unpack.
    pub fn keep(&mut self, mut content: impl Read, size: Option<u64>) -> io::Result<Kept> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0))?;
        let reset = self.context.reset(ResetDirective::SessionOnly);
        let ready = reset.and_then(|_| self.context.set_parameter(CParameter::CompressionLevel(1)));
        ready.map_err(|code| io::Error::other(zstd::zstd_safe::get_error_name(code)))?;
        let mut encoder = zstd::Encoder::with_context(&mut *file, &mut self.context);
        encoder.set_pledged_src_size(size)?;
        let (mut buffer, mut hash, mut bytes) = ([0; 32 << 10], Xxh3::new(), 0);
        while let length @ 1.. = content.read(&mut buffer)? {
            hash.update(&buffer[..length]);
            encoder.write_all(&buffer[..length])?;
            bytes += length as u64;
        }
        if size.is_some_and(|size| size != bytes) {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let length = encoder.finish()?.stream_position()? - start;
        let span = Span { file: Arc::clone(&self.file) as _, start, length, position: 0 };
        Ok(Kept { span, bytes, hash: Id(hash.digest()) })
    }

    /// A copy that can seek, for a zip that came through a stream: its directory is at the end.
    pub fn seekable(mut content: impl Read, scratch: &Path) -> io::Result<Span> {
        let mut file = tempfile::spooled_tempfile_in(SPOOL_MEMORY_BYTES, scratch);
        let length = io::copy(&mut content, &mut file)?;
        Ok(Span::whole(file, length))
    }
}
