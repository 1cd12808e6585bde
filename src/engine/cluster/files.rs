//! The only storage that a plan can reach on the cluster: the data files of a lake, to read.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use bytes::Bytes;
use datafusion::common::exec_err;
use datafusion::execution::object_store::ObjectStoreRegistry;
use datafusion::parquet::arrow::async_reader::AsyncFileReader;
use futures::stream::{self, BoxStream, StreamExt};
use object_store::path::Path as Key;
use object_store::{
    CopyOptions, GetOptions, GetResult, GetResultPayload, ListResult, MultipartUpload, ObjectMeta, ObjectStore,
    PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};
use tracelode_lake::{DataFile, FileCache, Folder, Source, is_part_name, is_table_name};
use url::Url;

/// It names the build too: two builds could give an operator's groups different answers, unnoticed.
pub(super) fn url_of(lake: &Folder) -> String {
    format!("lake://{}.{}", env!("FINGERPRINT_engine"), BASE64_URL_SAFE_NO_PAD.encode(lake.to_string()))
}

#[derive(Debug, Default)]
pub(super) struct Lakes(Mutex<HashMap<String, Arc<LakeFiles>>>);

impl ObjectStoreRegistry for Lakes {
    fn register_store(&self, _: &Url, _: Arc<dyn ObjectStore>) -> Option<Arc<dyn ObjectStore>> {
        None
    }

    fn get_store(&self, url: &Url) -> datafusion::error::Result<Arc<dyn ObjectStore>> {
        let named = url.host_str().filter(|_| url.scheme() == "lake").and_then(|host| host.split_once('.'));
        let decoded = |(build, lake)| Some((build, String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(lake).ok()?).ok()?));
        let Some((build, lake)) = named.and_then(decoded) else {
            return exec_err!("the cluster reads only the tables of a lake, not {url}");
        };
        if build != env!("FINGERPRINT_engine") {
            return exec_err!("the client, the scheduler and the executors must be one build of tracelode");
        }
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(&lake) {
            known.insert(
                lake.clone(),
                Arc::new(LakeFiles(Folder::at(lake.as_ref()).map_err(crate::Error::from)?, Mutex::default())),
            );
        }
        Ok(Arc::clone(&known[&lake]) as _)
    }
}

/// Finds a file by the path that `Opener::locate` gave it, wherever a later commit has moved it.
#[derive(Debug)]
struct LakeFiles(Folder, Mutex<HashMap<Key, Arc<FileCache>>>);

fn failed(cause: impl fmt::Display) -> object_store::Error {
    object_store::Error::Generic { store: "lake", source: cause.to_string().into() }
}

fn refused<T>() -> Result<T> {
    Err(failed("the cluster only reads the files that a commit lists"))
}

impl LakeFiles {
    /// With its size.
    fn open(&self, key: &Key) -> Result<(Source, u64)> {
        let (table, file) = match key.as_ref().split('/').collect::<Vec<_>>()[..] {
            [table, bytes, checks, name] if is_table_name(table) && is_part_name(name) => {
                let (checksum, blocks) = checks.split_once('-').unwrap_or_default();
                let (name, checksum, blocks) = (name.into(), checksum.into(), blocks.into());
                let bytes = bytes.parse().map_err(failed)?;
                (table, DataFile { name, bytes, checksum, blocks, ..DataFile::default() })
            }
            _ => return refused(),
        };
        let source = (self.0.open(table, &file))
            .map_err(|error| failed(format!("each executor must find the lake where the client does: {error}")))?;
        let mut caches = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        Ok((source.sharing(Arc::clone(caches.entry(key.clone()).or_default())), file.bytes))
    }
}

impl fmt::Display for LakeFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[async_trait]
impl ObjectStore for LakeFiles {
    async fn get_opts(&self, key: &Key, options: GetOptions) -> Result<GetResult> {
        let (mut source, size) = self.open(key)?;
        let range = options.range.map_or(Ok(0..size), |range| range.as_range(size)).map_err(failed)?;
        let bytes = source.get_bytes(range.clone()).await.map_err(failed)?;
        Ok(GetResult {
            payload: GetResultPayload::Stream(stream::iter([Ok(bytes)]).boxed()),
            meta: ObjectMeta {
                location: key.clone(),
                last_modified: Default::default(),
                size,
                e_tag: None,
                version: None,
            },
            range,
            attributes: Default::default(),
        })
    }

    async fn get_ranges(&self, key: &Key, ranges: &[Range<u64>]) -> Result<Vec<Bytes>> {
        self.open(key)?.0.get_byte_ranges(ranges.to_vec()).await.map_err(failed)
    }

    async fn put_opts(&self, _: &Key, _: PutPayload, _: PutOptions) -> Result<PutResult> {
        refused()
    }

    async fn put_multipart_opts(&self, _: &Key, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        refused()
    }

    fn delete_stream(&self, _: BoxStream<'static, Result<Key>>) -> BoxStream<'static, Result<Key>> {
        stream::iter([refused()]).boxed()
    }

    fn list(&self, _: Option<&Key>) -> BoxStream<'static, Result<ObjectMeta>> {
        stream::iter([refused()]).boxed()
    }

    async fn list_with_delimiter(&self, _: Option<&Key>) -> Result<ListResult> {
        refused()
    }

    async fn copy_opts(&self, _: &Key, _: &Key, _: CopyOptions) -> Result<()> {
        refused()
    }
}
