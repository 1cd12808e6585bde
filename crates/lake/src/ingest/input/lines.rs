//! A text file, a line at a time, whatever its encoding and line ends.

use std::io::{self, BufRead, BufReader};
use std::ops::ControlFlow;

use tracelode_core::text::decode;
use tracelode_formats::lines::{Line, each_line};
use tracelode_formats::{Diagnostic, Diagnostics};

use super::expansion::Codec;
use super::{Input, Place};

/// A line of JSON can hold a screen and its picture.
const MAX_LINE_MIB: usize = 64;

impl Input {
    /// Fails for a bomb, and for compressed bytes with a wrong checksum, which shows only after the wrong lines.
    pub fn check_packing(&self) -> Result<(), Diagnostic> {
        let is_packed = || {
            Ok(matches!(self.place, Place::InArchive(_) | Place::Special)
                || Codec::of(BufReader::new(self.stored()?).fill_buf()?).is_some())
        };
        let read = is_packed()
            .and_then(|is_packed| if is_packed { io::copy(&mut self.open()?, &mut io::sink()) } else { Ok(0) });
        read.err()
            .filter(|error| error.kind() != io::ErrorKind::UnexpectedEof)
            .map_or(Ok(()), |error| Err(Diagnostic::of_error(&error)))
    }

    /// Gives `each` the lines, until it breaks. A file that is cut short ends there, with a diagnostic.
    pub fn each_line<B>(
        &self,
        diagnostics: &mut Diagnostics,
        mut each: impl FnMut(Line<'_>, &mut Diagnostics) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut number = 0;
        // A file with no LF in its first 64 KiB ends its lines with CR, if it has those.
        let (head, _) = decode(&self.head().unwrap_or_default());
        let end = if head.contains('\r') && !head.contains('\n') { b'\r' } else { b'\n' };
        let read = self.open().and_then(|stream| {
            each_line(stream, end, MAX_LINE_MIB, |line| {
                number = line.number;
                if line.is_repaired {
                    let message = format!("line {number} is not valid UTF-8; each bad character became U+FFFD");
                    diagnostics.add(Diagnostic::repaired("invalid_text", message));
                }
                each(line, diagnostics)
            })
        });
        read.unwrap_or_else(|error| {
            let diagnostic = Diagnostic::of_error(&error);
            diagnostics.add(Diagnostic {
                message: format!("{}; stopped after line {number}", diagnostic.message),
                ..diagnostic
            });
            ControlFlow::Continue(())
        })
    }
}
