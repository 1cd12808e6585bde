//! Objects behind a URL, in S3 or on a web server, for code that is not async and for code that is.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::{Buf, Bytes};
use futures::FutureExt;
use futures::channel::oneshot;
use object_store::ObjectStore;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path as Key;
use tokio::runtime::{Builder, Runtime};
use tracelode_core::{Context, Error, Result};
use url::Url;

/// A web server that sends nothing for so long is given up.
const SILENCE: Duration = Duration::from_secs(60);

/// Requests have threads of their own, so that a busy query cannot make them time out.
static NETWORK: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(rayon::current_num_threads().div_ceil(4)).enable_all().build()
});

/// An object in S3, or all whose keys start with a prefix.
#[derive(Clone, Debug)]
pub struct Remote {
    /// Without a password or a query, which may be a signature.
    pub url: String,
    pub key: Key,
    store: Arc<dyn ObjectStore>,
}

/// The path as a URL, if it is one.
pub fn as_url(path: &Path) -> Option<&str> {
    let is_scheme = |scheme: &str| scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric());
    path.to_str().filter(|text| text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)))
}

/// A URL as the lake stores it and as messages show it.
pub fn public_form(url: &str) -> String {
    match Url::parse(url) {
        Ok(web) if matches!(web.scheme(), "http" | "https") => web.origin().ascii_serialization() + web.path(),
        _ => url.trim_end_matches('/').to_owned(),
    }
}

impl Remote {
    pub fn open(url: &str) -> Result<Self> {
        let shown = public_form(url);
        let Some(place) = url.strip_prefix("s3://") else {
            return Err(Error::Usage(format!("{shown}: a URL must start with s3://, https:// or http://")));
        };
        // As in other S3 tools, the key stands as it is: `%` and `?` mean nothing.
        let (bucket, key) = place.split_once('/').unwrap_or((place, ""));
        if bucket.is_empty() || !bucket.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) {
            return Err(Error::Usage(format!("{url}: expected s3://BUCKET/FOLDER")));
        }
        let mut s3 = AmazonS3Builder::from_env().with_bucket_name(bucket);
        if s3.get_config_value(&AmazonS3ConfigKey::Endpoint).is_some_and(|endpoint| endpoint.starts_with("http://")) {
            s3 = s3.with_allow_http(true);
        }
        Ok(Remote { store: Arc::new(s3.build().context(&shown)?), key: Key::parse(key).context(&shown)?, url: shown })
    }

    /// The key of what lies under this one. `relative` is a key already, so nothing in it is escaped.
    pub fn under(&self, relative: &str) -> Key {
        let joined = format!("{}/{relative}", self.key);
        Key::parse(&joined).unwrap_or_else(|_| Key::from(joined))
    }

    /// What follows this one's key in `key`.
    pub fn relative<'a>(&self, key: &'a Key) -> &'a str {
        key.as_ref().strip_prefix(self.key.as_ref()).unwrap_or_default().trim_start_matches('/')
    }

    /// Starts a request. Any executor can await the answer, and so can [`wait`].
    pub fn ask<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        request: impl FnOnce(Arc<dyn ObjectStore>) -> F,
    ) -> impl Future<Output = io::Result<T>> + Send + 'static {
        on_network(request(Arc::clone(&self.store)).map(|answer| answer.map_err(io_error)))
    }
}

fn on_network<T: Send + 'static>(
    request: impl Future<Output = io::Result<T>> + Send + 'static,
) -> impl Future<Output = io::Result<T>> + Send + 'static {
    let (answer, answered) = oneshot::channel();
    if let Ok(network) = &*NETWORK {
        network.spawn(async move { drop(answer.send(request.await)) });
    }
    answered.map(|answer| answer.unwrap_or_else(|_| Err(io::Error::other("the request could not be made"))))
}

/// A file on a web server, as it arrives. object_store would refuse one whose length is not told beforehand.
pub struct Download {
    response: Option<reqwest::Response>,
    block: Bytes,
}

impl Download {
    pub fn start(url: &str) -> io::Result<Self> {
        let client = reqwest::Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE);
        let url = url.to_owned();
        let request = async move { client.user_agent("tracelode").build()?.get(url).send().await?.error_for_status() };
        let response = wait(on_network(request.map(|response| response.map_err(web_error))))?;
        Ok(Download { response: Some(response), block: Bytes::new() })
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut response) = self.response.take_if(|_| self.block.is_empty()) {
            let next = async move { Ok(response.chunk().await.map_err(web_error)?.map(|block| (block, response))) };
            if let Some((block, response)) = wait(on_network(next))? {
                (self.block, self.response) = (block, Some(response));
            }
        }
        (&mut self.block).reader().read(buffer)
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn web_error(error: reqwest::Error) -> io::Error {
    io::Error::other(match error.status() {
        Some(status) => format!("the server answers {status}"),
        None => format!("the request failed: {}", root_cause(&error.without_url())),
    })
}

/// Blocks until the future is done.
pub fn wait<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    // Reading a local file never waits, and so works inside any executor.
    future.as_mut().now_or_never().unwrap_or_else(|| futures::executor::block_on(future))
}

/// `AlreadyExists` stands for any condition that failed.
fn io_error(error: object_store::Error) -> io::Error {
    use object_store::Error::{AlreadyExists, NotFound, PermissionDenied, Precondition, Unauthenticated};
    let cause = root_cause(&error);
    // A server answers in XML, of which the message is enough.
    let said = cause.split_once("<Message>").and_then(|(_, rest)| rest.split_once("</Message>"));
    let cause = said.map_or(cause.trim(), |(message, _)| message);
    match error {
        NotFound { .. } if error.to_string().contains("NoSuchBucket") => io::Error::other("there is no such bucket"),
        NotFound { .. } => io::Error::new(ErrorKind::NotFound, "there is no such object"),
        AlreadyExists { .. } | Precondition { .. } => io::Error::new(ErrorKind::AlreadyExists, cause),
        PermissionDenied { .. } | Unauthenticated { .. } => {
            io::Error::new(ErrorKind::PermissionDenied, format!("the server denies access: {cause}"))
        }
        _ if error.to_string().contains("/latest/api/token") => io::Error::other(
            "there are no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true for public data",
        ),
        _ => io::Error::other(format!("the request failed: {cause}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_shown_without_its_secrets() {
        let urls = ["https://me:secret@example.com/a%20b.zip?signature=1#top", "s3://farm/what?/"];
        assert_eq!(urls.map(public_form), ["https://example.com/a%20b.zip", "s3://farm/what?"]);
        assert_eq!(
            ["s3://farm", "runs/a://b", "c://runs"].map(|it| as_url(it.as_ref())),
            [Some("s3://farm"), None, None]
        );
    }
}
