//! Reads one thread's binary log.

use std::io::{ErrorKind, Read};

use tracelode_core::trace::{Execution, VALUE};

use super::nesting::Nesting;
use super::template::{Template, is_token};

pub const MAGIC: &[u8] = b"TLOG";
const TOKEN_AT: usize = 5;
const HEADER_BYTES: usize = TOKEN_AT + 16;
const CHUNK_HEADER_BYTES: usize = 12;
const MAX_CHUNK_BYTES: u32 = 1 << 24;

/// Why a log was not read to its end.
#[derive(Debug, PartialEq)]
pub enum Stop {
    /// It has only this many bytes. What came before stands.
    Cut(u64),
    /// At this offset.
    Damaged(u64, String),
}

pub struct Log<R> {
    input: R,
    offset: u64,
    /// The latest bytes read.
    bytes: Vec<u8>,
}

enum Flaw {
    Incomplete,
    Wrong(String),
}

#[inline]
fn varint(bytes: &mut &[u8]) -> Result<u64, Flaw> {
    let mut value = 0;
    for (nth, &byte) in bytes.iter().enumerate() {
        if nth == 9 && byte > 1 {
            return Err(Flaw::Wrong("a number has more than 64 bits".into()));
        }
        value |= u64::from(byte & 0x7f) << (7 * nth);
        if byte < 0x80 {
            *bytes = &bytes[nth + 1..];
            return Ok(value);
        }
    }
    Err(Flaw::Incomplete)
}

#[inline]
fn at_most(limit: u64, what: &str, value: u64) -> Result<u64, Flaw> {
    if value > limit { Err(Flaw::Wrong(format!("{what} {value} is out of range"))) } else { Ok(value) }
}

pub fn wrong_template(token: &str, found: &str) -> Stop {
    Stop::Damaged(TOKEN_AT as u64, format!("was written for the template {token}, and its folder has {found}"))
}

/// The place in the template of each site number.
pub fn places(template: &Template) -> Vec<u32> {
    let mut places = vec![u32::MAX; template.sites.last().map_or(0, |site| site.number as usize + 1)];
    for (place, site) in (0..).zip(&template.sites).filter(|(_, site)| !site.is_implied) {
        places[site.number as usize] = place;
    }
    places
}

#[inline]
fn record(bytes: &mut &[u8], template: &Template, places: &[u32]) -> Result<Execution, Flaw> {
    let number = varint(bytes)?;
    let place = usize::try_from(number).ok().and_then(|number| places.get(number)).copied().unwrap_or(u32::MAX);
    let Some(site) = template.sites.get(place as usize) else {
        return Err(Flaw::Wrong(format!("the template has no `log` site {number}")));
    };
    let element = if site.instruction.has_element() { at_most(i32::MAX as u64, "index", varint(bytes)?)? } else { 0 };
    let object = if site.logs_object { at_most(i64::MAX as u64, "object", varint(bytes)?)? } else { VALUE };
    Ok(Execution { site: place, element: element as u32, object })
}

impl<R: Read> Log<R> {
    /// Reads the header, and returns the token and the thread's name with the log.
    pub fn open(input: R) -> Result<(Self, String, String), Stop> {
        let mut log = Log { input, offset: 0, bytes: Vec::new() };
        let whole = log.fill(HEADER_BYTES);
        if !MAGIC.starts_with(&log.bytes[..log.bytes.len().min(MAGIC.len())]) {
            return Err(Stop::Damaged(0, "a log starts with `TLOG`".into()));
        }
        whole?;
        let (version, token) = (log.bytes[MAGIC.len()], &log.bytes[TOKEN_AT..]);
        if version != 1 {
            return Err(Stop::Damaged(4, format!("has format version {version}, and this release reads version 1")));
        }
        if !is_token(token) {
            return Err(Stop::Damaged(TOKEN_AT as u64, "expected a token of 16 hex digits".into()));
        }
        let token = String::from_utf8_lossy(token).into_owned();
        log.chunk()?;
        let name = String::from_utf8_lossy(&log.bytes).into_owned();
        Ok((log, token, name))
    }

    fn fill(&mut self, length: usize) -> Result<(), Stop> {
        self.bytes.clear();
        let read = self.input.by_ref().take(length as u64).read_to_end(&mut self.bytes);
        self.offset += self.bytes.len() as u64;
        match read {
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
                Err(Stop::Damaged(self.offset, error.to_string()))
            }
            _ if self.bytes.len() < length => Err(Stop::Cut(self.offset)),
            _ => Ok(()),
        }
    }

    /// Leaves the payload in `bytes`, or as much of it as there is.
    fn chunk(&mut self) -> Result<(), Stop> {
        let start = self.offset;
        self.fill(CHUNK_HEADER_BYTES).inspect_err(|_| self.bytes.clear())?;
        let [length, complement, crc] = [0, 1, 2].map(|nth| u32::from_le_bytes(self.bytes.as_chunks().0[nth]));
        if length != !complement || length > MAX_CHUNK_BYTES {
            return Err(Stop::Damaged(start, "the length of a chunk is damaged".into()));
        }
        self.fill(length as usize)?;
        if crc32fast::hash(&self.bytes) != crc {
            return Err(Stop::Damaged(start, format!("the {length} bytes of this chunk do not match its CRC")));
        }
        Ok(())
    }

    /// Calls `each` with every event, the implied ones too. Their `site` is the place in the template.
    pub fn events(mut self, template: &Template, places: &[u32], mut each: impl FnMut(Execution)) -> Result<(), Stop> {
        let mut nesting = Nesting::default();
        loop {
            let read = self.chunk();
            match read {
                Err(Stop::Damaged(..)) => return read,
                Ok(()) if self.bytes.is_empty() => break,
                _ => {}
            }
            let mut rest = &self.bytes[..];
            while !rest.is_empty() {
                let offset = self.offset - rest.len() as u64;
                let mut event = match record(&mut rest, template, places) {
                    Ok(event) => event,
                    Err(Flaw::Incomplete) if read.is_err() => break,
                    Err(Flaw::Incomplete) => return Err(Stop::Damaged(offset, "a record runs past its chunk".into())),
                    Err(Flaw::Wrong(cause)) => return Err(Stop::Damaged(offset, cause)),
                };
                loop {
                    nesting.advance(template, event.site as usize).map_err(|cause| Stop::Damaged(offset, cause))?;
                    each(event);
                    event = Execution { site: event.site + 1, ..Execution::default() };
                    if !template.sites.get(event.site as usize).is_some_and(|site| site.is_implied) {
                        break;
                    }
                }
            }
            read?;
        }
        match self.fill(1) {
            Ok(()) => Err(Stop::Damaged(self.offset - 1, "there is more after the end of the log".into())),
            Err(Stop::Cut(_)) => Ok(()),
            damaged => damaged,
        }
    }
}
