//! The name of a web page: its address without the data in it.

use percent_encoding::percent_decode_str;
use url::Url;

const PAGE_ENDINGS: [&str; 6] = [".html", ".htm", ".php", ".aspx", ".jsp", ".xhtml"];

/// The path and the fragment without their ids. It has no dot, where the name of an activity would be cut.
pub fn route(url: &Url) -> String {
    // Some routers keep their path in the query.
    let fragment = url.fragment().or(url.query().filter(|query| query.starts_with('/')));
    let fragment = fragment.unwrap_or_default().trim_start_matches('!');
    let fragment = generalised(fragment.split('?').next().unwrap_or_default().trim_end_matches('/'));
    if fragment.is_empty() { path_route(url) } else { format!("{}#{fragment}", path_route(url)) }
}

/// The route of the path alone.
pub fn path_route(url: &Url) -> String {
    let path = PAGE_ENDINGS.iter().find_map(|ending| url.path().strip_suffix(ending)).unwrap_or(url.path());
    let path = generalised(path.strip_suffix("/index").unwrap_or(path).trim_end_matches('/'));
    if path.is_empty() { "/".to_owned() } else { path }
}

fn generalised(path: &str) -> String {
    let segment = |segment: &str| {
        let segment = percent_decode_str(segment).decode_utf8_lossy();
        match segment.split_once('=') {
            Some((key, _)) => format!("{key}=:id"),
            None if is_id(&segment) => ":id".to_owned(),
            None => segment.into_owned(),
        }
    };
    path.split('/').map(segment).collect::<Vec<_>>().join("/").replace('.', "_")
}

/// Numbers, hashes, slugs with a number, and free text; but not `v2` or `oauth2`.
fn is_id(segment: &str) -> bool {
    let digits = segment.chars().filter(char::is_ascii_digit).count();
    let is_version = digits == 1 && segment.trim_end_matches(char::is_numeric).ends_with(char::is_alphabetic);
    (digits > 0 && !(is_version && segment.ends_with(char::is_numeric))) || segment.contains([' ', '@'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_has_no_ids_and_no_dots() {
        for (address, expected) in [
            ("/", "/"),
            ("/index.html#/", "/"),
            ("/shop/index.html?q=1#!/active", "/shop#/active"),
            ("/?/done", "/#/done"),
            ("/v2/notes/17/edit.php", "/v2/notes/:id/edit"),
            ("/#/note/6f1c2a9e-77aa/tags/two%20words?x=1", "/#/note/:id/tags/:id"),
            ("/a.b/item-3#page=4", "/a_b/:id#page=:id"),
        ] {
            assert_eq!(route(&Url::parse(&format!("http://localhost:81{address}")).unwrap()), expected);
        }
    }
}
