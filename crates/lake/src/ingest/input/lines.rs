//! A text file, a line at a time, whatever its encoding and line ends.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;

use encoding_rs_io::DecodeReaderBytesBuilder;
use tracelode_formats::{Doubt, Doubts};

use super::expansion::Codec;
use super::{BUFFER_BYTES, Input, Place};

/// A line of JSON can hold a screen and its picture.
const MAX_LINE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub(in crate::ingest) struct Line<'a> {
    /// From 1.
    pub number: u64,
    pub text: &'a str,
    /// False for a last line without an end, which may still be being written.
    pub is_ended: bool,
}

impl Input {
    /// Fails for a bomb, and for compressed bytes with a wrong checksum, which shows only after the wrong lines.
    pub fn check_packing(&self) -> Result<(), Doubt> {
        let is_packed = || {
            Ok(matches!(self.place, Place::Shelved(_) | Place::Special)
                || Codec::of(BufReader::new(self.stored()?).fill_buf()?).is_some())
        };
        let read = is_packed()
            .and_then(|is_packed| if is_packed { io::copy(&mut self.open()?, &mut io::sink()) } else { Ok(0) });
        read.err()
            .filter(|error| error.kind() != io::ErrorKind::UnexpectedEof)
            .map_or(Ok(()), |error| Err(Doubt::of_error(&error)))
    }

    /// Gives `each` the lines, until it breaks. A file that is cut short ends there, with a doubt.
    pub fn each_line<B>(
        &self,
        doubts: &mut Doubts,
        mut each: impl FnMut(Line<'_>, &mut Doubts) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut number = 0;
        // A file with no LF in its first 64 KiB ends its lines with CR, if it has those.
        let head = self.head().unwrap_or_default();
        let (head, ..) = encoding_rs::UTF_8.decode(&head);
        let end = if head.contains('\r') && !head.contains('\n') { b'\r' } else { b'\n' };
        let read = self.open().and_then(|stream| {
            let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
            split(BufReader::with_capacity(BUFFER_BYTES, decoded), end, |bytes, is_ended| {
                number += 1;
                let lossy;
                let text = match str::from_utf8(bytes) {
                    Ok(text) => text,
                    Err(_) => {
                        let message = format!("line {number} is not valid UTF-8; each bad character became U+FFFD");
                        doubts.add(Doubt::repaired("invalid_text", message));
                        lossy = String::from_utf8_lossy(bytes);
                        &lossy
                    }
                };
                // Files that were joined have a byte-order mark each, and a terminal adds a CR of its own.
                each(Line { number, text: text.trim_start_matches('\u{feff}').trim_matches('\r'), is_ended }, doubts)
            })
        });
        read.unwrap_or_else(|error| {
            let doubt = Doubt::of_error(&error);
            doubts.add(Doubt { message: format!("{}; stopped after line {number}", doubt.message), ..doubt });
            ControlFlow::Continue(())
        })
    }
}

fn split<B>(
    mut text: impl BufRead,
    end: u8,
    mut each: impl FnMut(&[u8], bool) -> ControlFlow<B>,
) -> io::Result<ControlFlow<B>> {
    let mut line = Vec::new();
    while text.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(end, &mut line)? > 0 {
        let is_ended = line.pop_if(|last| *last == end).is_some();
        if line.len() > MAX_LINE_BYTES {
            let message = format!("has a line of more than {} MiB, which is the limit", MAX_LINE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        if let stop @ ControlFlow::Break(_) = each(&line, is_ended) {
            return Ok(stop);
        }
        line.clear();
    }
    Ok(ControlFlow::Continue(()))
}
