//! Which pages of its origin a run may open.

use regex::Regex;
use tracelode_core::words::{Meaning, Words};
use tracelode_core::{Error, Result};
use url::{Position, Url};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

/// Text that may stand anywhere in an address, with `*` for any text.
#[derive(Clone, Debug)]
struct Pattern {
    regex: Regex,
    /// Otherwise `/admin/` would match `/login?next=/admin/`.
    sees_query: bool,
    sees_origin: bool,
}

impl Pattern {
    fn new(text: &str) -> Result<Self> {
        // Taken as plain text, a regular expression would exclude nothing, and nobody would notice.
        if text.is_empty() || text.contains(['^', '$', '|', '\\']) || text.contains(".*") {
            return Err(Error::Usage(format!(
                "`{text}` is no pattern for addresses; give a part of one, with * for any text, such as /admin/auth/*"
            )));
        }
        let regex = Vec::from_iter(text.split('*').map(regex::escape)).join(".*");
        let regex = Regex::new(&regex).map_err(|error| Error::Usage(format!("`{text}`: {error}")))?;
        Ok(Pattern { regex, sees_query: text.contains(['?', '=']), sees_origin: text.contains("://") })
    }

    fn matches(&self, url: &Url) -> bool {
        let start =
            &url[if self.sees_origin { Position::BeforeScheme } else { Position::BeforePath }..Position::AfterPath];
        let query = if self.sees_query { &url[Position::AfterPath..Position::AfterQuery] } else { "" };
        // A server may serve `/users` as `/users/`, and reads an address without its escapes.
        ["", "/"].iter().any(|slash| {
            let address = [start, slash, query, &url[Position::AfterQuery..]].concat();
            self.regex.is_match(&address)
                || self.regex.is_match(&percent_encoding::percent_decode_str(&address).decode_utf8_lossy())
        })
    }
}

impl Scope {
    pub fn new(included: &[String], excluded: &[String]) -> Result<Self> {
        let all = |texts: &[String]| texts.iter().map(|text| Pattern::new(text)).collect::<Result<_>>();
        Ok(Scope { included: all(included)?, excluded: all(excluded)? })
    }

    pub fn is_given(&self) -> bool {
        !self.included.is_empty() || !self.excluded.is_empty()
    }

    fn excludes(&self, url: &Url) -> bool {
        self.excluded.iter().any(|pattern| pattern.matches(url))
    }

    pub(super) fn has_page(&self, url: &Url) -> bool {
        !self.excludes(url) && (self.included.is_empty() || self.included.iter().any(|pattern| pattern.matches(url)))
    }

    /// A server may always send the browser on to a page that is not excluded, and the app may always ask for
    /// a login. Otherwise nobody would notice that the session has ended.
    pub(super) fn allows_request(&self, url: &Url, method: &str, is_page: bool, is_redirect: bool) -> bool {
        let last = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let is_login = Words::in_use().within(last).has(Meaning::LogIn);
        let is_harmless = is_page && method == "GET" && (is_login || is_redirect && !self.excludes(url));
        // An address has no fragment on the network, so patterns for fragments cannot tell here.
        let has_fragments = self.included.iter().any(|pattern| pattern.regex.as_str().contains('#'));
        is_harmless || if is_page && !has_fragments { self.has_page(url) } else { !self.excludes(url) }
    }

    /// Where no pages are named, an app that starts in a folder is taken to be that folder, since its neighbours may be
    /// other apps.
    pub(super) fn folder<'a>(&self, start: &'a Url) -> Option<&'a str> {
        let (folder, file) = start.path().split_at(start.path().rfind('/')? + 1);
        (self.included.is_empty() && folder != "/" && (file.is_empty() || file.contains('.'))).then_some(folder)
    }

    /// A page outside the folder shows that the app is larger, so all its links count.
    pub(super) fn has_link(&self, start: &Url, from: &Url, to: &Url) -> bool {
        let is_in = |folder: &str, url: &Url| format!("{}/", url.path()).starts_with(folder);
        self.has_page(to) && self.folder(start).is_none_or(|folder| is_in(folder, to) || !is_in(folder, from))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse(&format!("http://localhost:81{path}")).unwrap()
    }

    fn scope(included: &[&str], excluded: &[&str]) -> Result<Scope> {
        let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(|&text| text.to_owned()));
        Scope::new(&owned(included), &owned(excluded))
    }

    #[test]
    fn a_pattern_matches_anywhere_but_in_a_query_that_it_does_not_name() {
        let scope =
            scope(&["/admin/", "http://localhost:81/#/shop"], &["/auth/*/delete", "/users/", "mode=purge", "/café"])
                .unwrap();
        for path in ["/admin", "/admin/auth/", "/admin/?next=/users/", "/#/shop/cart"] {
            assert!(scope.has_page(&url(path)), "{path}");
        }
        for path in
            ["/?next=/admin/", "/admin/auth/7/delete/", "/admin/users", "/admin/?mode=purge", "/admin/caf%C3%A9"]
        {
            assert!(!scope.has_page(&url(path)), "{path}");
        }
    }

    #[test]
    fn a_regular_expression_is_refused() {
        assert!(["^/admin", ".*auth.*", "a|b", ""].iter().all(|pattern| scope(&[], &[pattern]).is_err()));
    }

    #[test]
    fn only_pages_need_to_be_included_and_nothing_is_sent_to_what_is_excluded() {
        let scope = scope(&["/app/"], &["/users/"]).unwrap();
        let allows =
            |path, method, is_page, is_redirect| scope.allows_request(&url(path), method, is_page, is_redirect);
        assert!(allows("/api/notes", "POST", false, false) && allows("/users/login", "GET", true, false));
        assert!(!allows("/other", "GET", true, false) && allows("/other", "GET", true, true));
        assert!(!allows("/users/7", "GET", true, true) && !allows("/users/login-as/7", "GET", true, false));
        assert!(!allows("/users/7", "DELETE", false, false) && !allows("/users/7", "POST", true, true));
    }

    #[test]
    fn an_app_in_a_folder_does_not_link_to_its_neighbours() {
        let follows = |start, from, to| Scope::default().has_link(&url(start), &url(from), &url(to));
        assert!(!follows("/apps/a/index.html", "/apps/a/", "/apps/ab/") && follows("/apps/a/", "/apps/a/x", "/apps/a"));
        assert!(follows("/user/login", "/user/login", "/") && follows("/login/", "/home", "/orders"));
    }
}
