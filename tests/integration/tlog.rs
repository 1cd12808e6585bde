//! Writes binary logs as `schemas/instruction-traces.md` describes them.

pub const TOKEN: &str = "5d1f0c77a93be402";

/// The bytes of a chunk before its payload: the length, its complement and the CRC.
pub const CHUNK_HEAD: usize = 12;

/// A site, then its index and its object if it has them.
pub type Record<'a> = &'a [u64];

pub struct Log {
    pub bytes: Vec<u8>,
    /// The offset at which each chunk of records starts.
    pub chunk_starts: Vec<usize>,
    /// The offset after each record.
    pub record_ends: Vec<usize>,
}

impl Log {
    pub fn new(thread: &str) -> Self {
        Log::with_token(thread, TOKEN)
    }

    pub fn with_token(thread: &str, token: &str) -> Self {
        let bytes = [b"TLOG\x01", token.as_bytes(), &chunk(thread.as_bytes())].concat();
        Log { bytes, chunk_starts: Vec::new(), record_ends: Vec::new() }
    }

    pub fn chunk(mut self, records: &[Record]) -> Self {
        let mut payload = Vec::new();
        for record in records {
            record.iter().for_each(|&number| push_varint(&mut payload, number));
            self.record_ends.push(self.bytes.len() + CHUNK_HEAD + payload.len());
        }
        self.chunk_starts.push(self.bytes.len());
        self.bytes.extend(chunk(&payload));
        self
    }

    /// The bytes of the log with its end mark.
    pub fn ended(&self) -> Vec<u8> {
        [&self.bytes[..], &chunk(&[])].concat()
    }
}

/// A template of [`TOKEN`] with these lines.
pub fn template(lines: &str) -> String {
    format!("tracelode-template 1 {TOKEN}\n{lines}")
}

fn chunk(payload: &[u8]) -> Vec<u8> {
    let length = u32::try_from(payload.len()).unwrap();
    [[length, !length, crc32fast::hash(payload)].map(u32::to_le_bytes).as_flattened(), payload].concat()
}

fn push_varint(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
