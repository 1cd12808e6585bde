//! Cuts a stream of text into lines, whatever its encoding.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;

use tracelode_core::text::decoded;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: u64,
    pub text: &'a str,
    /// False for a last line without an end, which may still be being written.
    pub is_ended: bool,
    /// Whether bytes that are not UTF-8 became U+FFFD.
    pub is_repaired: bool,
}

/// Gives `each` the lines, until it breaks. `end` is the byte that ends one, and none may be longer than `limit_mib`.
pub fn each_line<B>(
    bytes: impl Read,
    end: u8,
    limit_mib: usize,
    mut each: impl FnMut(Line<'_>) -> ControlFlow<B>,
) -> io::Result<ControlFlow<B>> {
    let (mut text, mut line, mut number) = (BufReader::with_capacity(64 << 10, decoded(bytes)), Vec::new(), 0);
    while text.by_ref().take((limit_mib << 20) as u64 + 1).read_until(end, &mut line)? > 0 {
        let is_ended = line.pop_if(|last| *last == end).is_some();
        if line.len() > limit_mib << 20 {
            let message = format!("has a line of more than {limit_mib} MiB, which is the limit");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        let (text, is_repaired) = encoding_rs::UTF_8.decode_without_bom_handling(&line);
        // Files that were joined have a byte-order mark each, and a terminal adds a CR of its own.
        let text = text.trim_start_matches('\u{feff}').trim_matches('\r');
        number += 1;
        if let stop @ ControlFlow::Break(_) = each(Line { number, text, is_ended, is_repaired }) {
            return Ok(stop);
        }
        line.clear();
    }
    Ok(ControlFlow::Continue(()))
}
