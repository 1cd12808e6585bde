//! Playwright's storage state: the cookies and local storage of a browser that is logged in.

use std::path::Path;

use chromiumoxide_cdp::cdp::browser_protocol::network::CookieParam;
use serde::Deserialize;
use serde_json::{Map, Value};
use tracelode_core::file::read_text;
use tracelode_core::{Error, Result};

/// A shorter value is a setting, such as a language.
const MIN_TOKEN_LENGTH: usize = 16;

#[derive(Deserialize)]
pub struct StorageState {
    cookies: Vec<CookieParam>,
    #[serde(default)]
    origins: Vec<Origin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    name: String,
    value: String,
}

/// Without its values.
impl std::fmt::Debug for StorageState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("StorageState")
    }
}

impl StorageState {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path, "a storage state").map_err(|error| Error::Usage(error.to_string()))?;
        // The parser's own message may quote a value.
        serde_json::from_str(&text).map_err(|error| {
            let (path, line, column) = (path.display(), error.line(), error.column());
            Error::Usage(format!(
                "{path}: line {line}, column {column}: is not Playwright's JSON of `cookies` and `origins`"
            ))
        })
    }

    /// The values that look like a session's token, and so must not be recorded.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        let stored = self.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| item.value.as_str());
        // Apps also keep a token in some JSON, whose keys are words.
        let is_word = |part: &&str| part.chars().all(|c| c == '_' || c.is_ascii_lowercase());
        let parts = stored.flat_map(|value| value.split('"')).filter(move |part| !is_word(part));
        let is_token = |value: &&str| value.len() >= MIN_TOKEN_LENGTH && !value.contains([' ', '{', '[']);
        self.cookies.iter().map(|cookie| cookie.value.as_str()).chain(parts).filter(is_token)
    }

    pub(super) fn cookies(&self) -> Vec<CookieParam> {
        // Playwright gives a cookie that ends with the browser the time -1.
        let lasting = |cookie: &CookieParam| cookie.expires.clone().filter(|time| *time.inner() >= 0.0);
        self.cookies.iter().map(|cookie| CookieParam { expires: lasting(cookie), ..cookie.clone() }).collect()
    }

    /// The items of local storage, by origin and name.
    pub(super) fn items(&self) -> Value {
        let items = |origin: &Origin| {
            Map::from_iter(origin.local_storage.iter().map(|it| (it.name.clone(), it.value.clone().into())))
        };
        Value::Object(self.origins.iter().map(|origin| (origin.origin.clone(), items(origin).into())).collect())
    }
}
