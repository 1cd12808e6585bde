//! Undoes gzip and zstd, and stops what expands as no recording does.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::GzDecoder;

/// Small files can have any ratio.
const FREE_BYTES: u64 = 64 << 20;
/// Real recordings reach 30 with deflate, whose bombs have 1,000.
pub(super) const DEFLATE_RATIO: u64 = 200;
/// zstd sees whole screens repeat. Real recordings reach 700, and bombs 30,000.
pub(super) const ZSTD_RATIO: u64 = 5000;

/// Fails if `packed` bytes cannot be believed to hold `expanded`.
pub(super) fn check_ratio(packed: u64, expanded: u64, ratio: u64) -> io::Result<()> {
    if expanded <= FREE_BYTES.saturating_add(packed.saturating_mul(ratio)) {
        return Ok(());
    }
    let message = format!("expands to more than {ratio} times its size, which is the limit; if it is sound, unpack it");
    Err(io::Error::new(ErrorKind::FileTooLarge, message))
}

/// What all the layers of one outermost file may expand to together. Each alone could stay within its ratio.
pub(super) struct Budget {
    file_bytes: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn for_file(file_bytes: u64) -> Arc<Self> {
        Arc::new(Budget { file_bytes, spent: 0.into() })
    }

    pub fn spend(&self, bytes: u64) -> io::Result<()> {
        let before = self.spent.fetch_add(bytes, Ordering::Relaxed);
        check_ratio(self.file_bytes, before.saturating_add(bytes), ZSTD_RATIO)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Gzip,
    Zstd,
}

impl Codec {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, 8, ..] => Some(Codec::Gzip),
            // The second is a skippable frame, with which `pzstd` starts.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50, 0x2A, 0x4D, 0x18, ..] => Some(Codec::Zstd),
            _ => None,
        }
    }

    /// With no budget there is no limit.
    pub fn expand(self, packed: impl Read + Send + 'static, budget: Option<Arc<Budget>>) -> io::Result<Expanding> {
        let consumed = Arc::new(AtomicU64::new(0));
        let packed = Counting { inner: BufReader::new(packed), consumed: Arc::clone(&consumed) };
        let (decoder, ratio): (Box<dyn Read + Send>, _) = match self {
            Codec::Gzip => (Box::new(GzipMembers(Some(GzDecoder::new(packed)))), DEFLATE_RATIO),
            Codec::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                // For `zstd --long=30`. The window takes memory only as it fills.
                decoder.window_log_max(30)?;
                (Box::new(decoder), ZSTD_RATIO)
            }
        };
        Ok(Expanding { decoder, consumed, expanded: 0, ratio, budget })
    }
}

/// Reads one member after another. Unlike flate2's own, it allows the zeros with which `tar` pads a pipe.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

struct Counting<R> {
    inner: R,
    consumed: Arc<AtomicU64>,
}

impl<R: BufRead> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for Counting<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.inner.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.consumed.fetch_add(length as u64, Ordering::Relaxed);
        self.inner.consume(length);
    }
}

/// Its errors are `UnexpectedEof` for a cut stream, `FileTooLarge` for a bomb, and else `InvalidData`.
pub(super) struct Expanding {
    decoder: Box<dyn Read + Send>,
    consumed: Arc<AtomicU64>,
    expanded: u64,
    ratio: u64,
    budget: Option<Arc<Budget>>,
}

impl Read for Expanding {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::FileTooLarge | ErrorKind::Interrupted => error,
            _ => io::Error::new(ErrorKind::InvalidData, error),
        })?;
        self.expanded += length as u64;
        if let Some(budget) = &self.budget {
            check_ratio(self.consumed.load(Ordering::Relaxed), self.expanded, self.ratio)?;
            budget.spend(length as u64)?;
        }
        Ok(length)
    }
}
