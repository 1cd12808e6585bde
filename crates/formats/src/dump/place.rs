//! Byte offsets as lines and columns.

/// Counts on from the last offset that it named, so that a flood of diagnostics costs one pass over the text.
pub struct Places<'a> {
    text: &'a [u8],
    /// The number of the WebDriver reply that held the text.
    reply: Option<usize>,
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Places<'a> {
    pub fn new(text: &'a str, reply: Option<usize>) -> Self {
        Places { text: text.as_bytes(), reply, offset: 0, line: 1, column: 1 }
    }

    /// Offsets must come in rising order.
    pub fn name(&mut self, offset: usize) -> String {
        for &byte in self.text.get(self.offset..offset).unwrap_or_default() {
            match byte {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                0x80..0xc0 => {} // It continues a character.
                _ => self.column += 1,
            }
        }
        self.offset = self.offset.max(offset);
        let within = self.reply.map(|nth| format!(" of the XML in reply {nth}")).unwrap_or_default();
        format!("line {}, column {}{within}", self.line, self.column)
    }
}
