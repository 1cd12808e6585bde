//! The app's URL: what the browser may reach, and the names of the app and its screens.

use percent_encoding::percent_decode_str;
use tracelode_core::{Error, Result};
use url::{Host, Url};

const PAGE_ENDINGS: [&str; 6] = [".html", ".htm", ".php", ".aspx", ".jsp", ".xhtml"];

pub(super) struct Site {
    pub start: Url,
    /// Those that the browser may reach. The first is the app's own.
    pub origins: Vec<Url>,
}

impl Site {
    pub fn new(address: &str, others: &[String]) -> Result<Self> {
        let start = web_url(address)?;
        let mut origins = vec![start.clone()];
        for other in others {
            let url = web_url(other)?;
            if url.path() != "/" || url.query().is_some() {
                let origin = origin_of(&url);
                return Err(Error::Usage(format!(
                    "`{other}` is more than an origin; to allow all of it, give {origin}"
                )));
            }
            origins.push(url);
        }
        Ok(Site { start, origins })
    }

    /// The host and the path. A server for tests has another port each time.
    pub fn name(&self) -> String {
        format!("{}{}", self.package(&self.start), page_of(&self.start)).trim_end_matches('/').to_owned()
    }

    /// The host for a page of the app, and the whole origin for any other.
    pub fn package(&self, url: &Url) -> String {
        match url.host_str() {
            Some(host) if url.origin() == self.start.origin() => host.to_owned(),
            _ if url.origin().is_tuple() => origin_of(url),
            _ => format!("{}:", url.scheme()),
        }
    }
}

/// The host of a web address, unless it is this machine.
pub fn remote_host(address: &str) -> Result<Option<String>> {
    let url = web_url(address)?;
    let is_local = match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        None => false,
    };
    Ok(url.host_str().filter(|_| !is_local).map(str::to_owned))
}

pub(super) fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

fn web_url(address: &str) -> Result<Url> {
    // Hosts go into the browser's lists of rules, where other characters have meanings.
    let is_plain = |host: &str| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_[]:".contains(c));
    match Url::parse(address) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) && url.host_str().is_some_and(is_plain) => Ok(url),
        _ => Err(Error::Usage(format!("`{address}` is no web address; give one such as http://localhost:8080/"))),
    }
}

/// The path and the fragment without their ids. It has no dot, where the name of an activity would be cut.
pub(super) fn route(url: &Url) -> String {
    // Some routers keep their path in the query.
    let fragment = url.fragment().or(url.query().filter(|query| query.starts_with('/')));
    let fragment = fragment.unwrap_or_default().trim_start_matches('!');
    let fragment = generalised(fragment.split('?').next().unwrap_or_default().trim_end_matches('/'));
    if fragment.is_empty() { page_of(url) } else { format!("{}#{fragment}", page_of(url)) }
}

fn page_of(url: &Url) -> String {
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

    #[test]
    fn names_leave_out_the_port_but_another_port_is_outside_the_app() {
        let site = Site::new("http://localhost:8080/shop/index.html#/", &[]).unwrap();
        let package = |url| site.package(&Url::parse(url).unwrap());
        assert_eq!(site.name(), "localhost/shop");
        assert_eq!(package("http://localhost:8080/other"), "localhost");
        assert_eq!([package("http://localhost:81/"), package("about:blank")], ["http://localhost:81", "about:"]);
    }

    #[test]
    fn only_loopback_is_this_machine() {
        let remote = |host: &str| remote_host(&format!("http://{host}:81/")).unwrap();
        assert_eq!(["localhost", "shop.localhost", "127.0.0.2", "[::1]"].map(remote), [None, None, None, None]);
        for host in ["localhost.shop.test", "mylocalhost", "127.0.0.1.shop.test", "192.0.2.1"] {
            assert_eq!(remote(host).as_deref(), Some(host));
        }
    }

    #[test]
    fn only_plain_web_addresses_are_taken() {
        for address in ["localhost:8080", "file:///app.html", "http://*.example.com", "http://a;b/", ""] {
            assert!(matches!(Site::new(address, &[]), Err(Error::Usage(_))), "{address}");
            assert!(Site::new("http://localhost", &[address.to_owned()]).is_err(), "{address}");
        }
        assert!(Site::new("http://localhost", &["http://localhost:81/api".to_owned()]).is_err());
    }
}
