//! The bytes and the footer of one data file. No byte leaves here before its block has matched its checksum.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use parquet::arrow::arrow_reader::ArrowReaderOptions;
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::ChunkReader;
use tracelode_core::Error;

use super::DataFile;
use super::bucket::Object;

/// So much of an object's end is fetched at once, which usually has the whole footer.
const FOOTER_GUESS_BYTES: usize = 256 << 10;

/// What the readers of one file share. It never changes, so each part need be parsed and checked only once.
#[derive(Debug, Default)]
pub struct FileCache {
    footer: OnceLock<Arc<ParquetMetaData>>,
    /// A bit for each block that has been checked.
    sound_blocks: AtomicU64,
}

pub struct Source {
    content: Content,
    file: DataFile,
    /// The file, as a message names it.
    place: String,
    cache: Arc<FileCache>,
    page_index: PageIndexPolicy,
}

pub(crate) enum Content {
    File(File),
    Object(Object),
}

impl Content {
    /// Unchecked.
    pub async fn read(&mut self, ranges: Vec<Range<u64>>) -> io::Result<Vec<Bytes>> {
        match self {
            // On the calling thread: a trip to the blocking pool takes longer than the read.
            Content::File(file) => {
                let read = |it: &Range<u64>| ChunkReader::get_bytes(file, it.start, (it.end - it.start) as usize);
                ranges.iter().map(read).collect::<Result<_>>().map_err(io::Error::other)
            }
            Content::Object(object) => object.read(ranges).await,
        }
    }
}

/// The error for a file of the lake that is not as it was written.
pub(crate) fn damaged(place: &str, cause: impl std::fmt::Display) -> Error {
    Error::Damaged(format!(
        "{place}: {cause}; `tracelode lake repair` drops what is lost, so that ingest can bring it back"
    ))
}

impl Source {
    pub(crate) fn new(content: Content, file: DataFile, place: String) -> Self {
        Source { content, file, place, cache: Arc::default(), page_index: PageIndexPolicy::Skip }
    }

    /// For queries, which read a file many times and skip pages by their index.
    pub fn sharing(self, cache: Arc<FileCache>) -> Self {
        Source { cache, page_index: PageIndexPolicy::Optional, ..self }
    }

    async fn footer(&mut self) -> Result<Arc<ParquetMetaData>> {
        if let Some(footer) = self.cache.footer.get() {
            return Ok(Arc::clone(footer));
        }
        let guess = matches!(self.content, Content::Object(_)).then_some(FOOTER_GUESS_BYTES);
        let reader = ParquetMetaDataReader::new().with_page_index_policy(self.page_index).with_prefetch_hint(guess);
        let bytes = self.file.bytes;
        let footer = Arc::new(reader.load_and_finish(&mut *self, bytes).await?);
        Ok(Arc::clone(self.cache.footer.get_or_init(|| footer)))
    }

    pub async fn read(&mut self, wanted: Vec<Range<u64>>) -> tracelode_core::Result<Vec<Bytes>> {
        let Source { content, file, place, cache, .. } = self;
        if wanted.iter().any(|range| range.start > range.end || range.end > file.bytes) {
            return Err(damaged(place, "it refers to bytes that it does not have"));
        }
        let sound = cache.sound_blocks.load(Ordering::Relaxed);
        let blocks = wanted.iter().flat_map(|range| file.blocks_of(range));
        let unchecked = blocks.fold(0_u64, |all, nth| all | 1 << nth) & !sound;
        let unchecked: Vec<u64> = (0..u64::BITS.into()).filter(|nth| unchecked >> nth & 1 == 1).collect();
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => damaged(place, error),
            _ => Error::Failed(format!("{place}: {error}")),
        };
        // The stretches of adjacent blocks that hold a wanted range with an unchecked byte.
        let mut stretches: Vec<Range<u64>> = Vec::new();
        let mut widened: Vec<Range<u64>> = (wanted.iter())
            .map(|range| match file.blocks_of(range) {
                blocks if unchecked.iter().any(|nth| blocks.contains(nth)) => {
                    file.block(blocks.start).start..file.block(blocks.end - 1).end
                }
                _ => range.clone(),
            })
            .collect();
        widened.sort_by_key(|range| range.start);
        for range in widened.into_iter().filter(|range| !range.is_empty()) {
            match stretches.last_mut().filter(|last| last.end >= range.start) {
                Some(last) => last.end = last.end.max(range.end),
                None => stretches.push(range),
            }
        }
        let read = content.read(stretches.clone()).await.map_err(failed)?;
        let part = |range: &Range<u64>| {
            if range.is_empty() {
                return Ok(Bytes::new());
            }
            let nth = stretches.partition_point(|stretch| stretch.start <= range.start) - 1;
            let [start, end] = [range.start, range.end].map(|at| (at - stretches[nth].start) as usize);
            (end <= read[nth].len())
                .then(|| read[nth].slice(start..end))
                .ok_or_else(|| damaged(place, "it is cut short"))
        };
        for nth in unchecked {
            if !file.is_sound(nth, &part(&file.block(nth))?) {
                return Err(damaged(place, "its content has changed since it was written"));
            }
            cache.sound_blocks.fetch_or(1 << nth, Ordering::Relaxed);
        }
        wanted.iter().map(part).collect()
    }
}

impl AsyncFileReader for Source {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, Result<Bytes>> {
        self.get_byte_ranges(vec![range]).map(|parts| Ok(parts?.pop().unwrap_or_default())).boxed()
    }

    fn get_byte_ranges(&mut self, ranges: Vec<Range<u64>>) -> BoxFuture<'_, Result<Vec<Bytes>>> {
        self.read(ranges).map(|read| read.map_err(|error| ParquetError::External(Box::new(error)))).boxed()
    }

    fn get_metadata(&mut self, _: Option<&ArrowReaderOptions>) -> BoxFuture<'_, Result<Arc<ParquetMetaData>>> {
        self.footer().boxed()
    }
}
