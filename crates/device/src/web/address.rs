//! The app's URL: what the browser may reach, and the names of the app and its screens.

use tracelode_core::trace::path_route;
use tracelode_core::{Error, Result};
use url::{Host, Url};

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
        format!("{}{}", self.package(&self.start), path_route(&self.start)).trim_end_matches('/').to_owned()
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
        Ok(url) if url.password().is_some() => Err(Error::Usage(
            "a password in the address would be recorded; give --header 'Authorization: Basic {{secret:NAME}}'".into(),
        )),
        Ok(url) if ["http", "https"].contains(&url.scheme()) && url.host_str().is_some_and(is_plain) => Ok(url),
        _ => Err(Error::Usage(format!("`{address}` is no web address; give one such as http://localhost:8080/"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
