//! HTTP URLs, read strictly: whatever a browser might read in another way is no URL here.

use std::fmt;
use std::net::IpAddr;

/// In canonical form: scheme and host in lower case, and no default port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Url {
    pub is_https: bool,
    pub host: String,
    pub port: Option<u16>,
    /// The path and the query, without a slash at the end.
    pub path: String,
}

impl Url {
    /// `None` for another scheme, a user name, a fragment, or a character that needs escaping.
    pub fn parse(text: &str) -> Option<Self> {
        if !Self::is_plain(text) {
            return None;
        }
        let (scheme, rest) = text.split_once("://")?;
        let (is_https, default_port) = match scheme.to_ascii_lowercase().as_str() {
            "https" => (true, 443),
            "http" => (false, 80),
            _ => return None,
        };
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => {
                (host, Some(port.parse().ok()?))
            }
            _ => (authority, None),
        };
        if !is_host_name(host) && address(host).is_none() {
            return None;
        }
        Some(Self {
            is_https,
            host: host.to_ascii_lowercase(),
            port: port.filter(|port| *port != default_port),
            path: path.trim_end_matches('/').into(),
        })
    }

    /// Whether a text can stand as it is in a header or a page.
    pub fn is_plain(text: &str) -> bool {
        text.chars()
            .all(|c| c.is_ascii_graphic() && !"\"#<>\\^`{|}".contains(c))
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || address(&self.host).is_some_and(|address| address.is_loopback())
    }

    /// Whether a secret sent there stays off the open network.
    pub fn is_private(&self) -> bool {
        self.is_https || self.is_loopback()
    }

    pub fn origin(&self) -> Self {
        Self {
            path: String::new(),
            ..self.clone()
        }
    }
}

fn is_host_name(host: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    !host.is_empty() && host.chars().all(is_allowed)
}

fn address(host: &str) -> Option<IpAddr> {
    match host.strip_prefix('[') {
        Some(rest) => rest.strip_suffix(']')?.parse().ok().map(IpAddr::V6),
        None => host.parse().ok().map(IpAddr::V4),
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.is_https { "https" } else { "http" };
        write!(f, "{scheme}://{}", self.host)?;
        if let Some(port) = self.port {
            write!(f, ":{port}")?;
        }
        f.write_str(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn canonical_form() {
        for (text, canonical) in [
            (
                "HTTPS://Design.Example:443/mcp/",
                "https://design.example/mcp",
            ),
            ("http://[::1]:8788", "http://[::1]:8788"),
            ("http://[::1]/", "http://[::1]"),
        ] {
            assert_eq!(Url::parse(text).unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn nothing_passes_for_loopback_that_a_browser_sends_elsewhere() {
        for text in [
            "http://localhost@evil.example/",
            "http://localhost:80@evil.example/",
            "http://localhost.evil.example/",
            "http://127.0.0.1.evil.example/",
            "http://localhost\\@evil.example/",
            "http://localhost#@evil.example",
            "http://localhost:+80/",
            "http://localhost:99999/",
            "http://localhost/\r\nSet-Cookie: a=b",
            "javascript://localhost/%0Aalert(1)",
        ] {
            assert!(
                !Url::parse(text).is_some_and(|url| url.is_loopback()),
                "{text}"
            );
        }
    }
}
