//! An HTTP request that an app made.

use serde::{Deserialize, Serialize};
use url::Url;

use super::route::path_route;

/// The fields are those of a `request` line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// `None` if no answer came.
    pub status: Option<u16>,
    /// What it was for, such as `document` or `fetch`.
    pub kind: Option<String>,
    /// Until the answer began.
    pub duration_ms: Option<f64>,
}

impl Request {
    /// An answer of 5xx is a crash of the app's server. This stands for its stack, and is the same for all records.
    pub fn server_error(&self) -> Option<String> {
        let status = self.status.filter(|status| (500..600).contains(status))?;
        Some(format!("HTTP {status}: {} {}", self.method, self.route()))
    }

    /// Its path without the ids in it.
    pub fn route(&self) -> String {
        let url = Url::parse("http://host/").and_then(|base| base.join(&self.url));
        url.map_or_else(|_| self.url.clone(), |it| path_route(&it))
    }

    /// Whether its method is one that changes data.
    pub fn is_write(&self) -> bool {
        matches!(self.method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE")
    }

    pub fn has_failed(&self) -> bool {
        self.status.is_some_and(|status| status >= 400)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_5xx_is_a_server_error_and_it_names_no_record() {
        let error = |url: &str, status| {
            Request { method: "POST".into(), url: url.into(), status, ..Request::default() }.server_error()
        };
        assert_eq!(error("http://localhost:81/book/7/edit?x=1#a", Some(500)).unwrap(), "HTTP 500: POST /book/:id/edit");
        assert_eq!(error("/book/8", Some(503)).unwrap(), "HTTP 503: POST /book/:id");
        assert_eq!([error("/", Some(404)), error("/", None)], [None, None]);
    }
}
