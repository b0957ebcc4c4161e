//! A request's head, cut down to what the routes read.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Header {
    Authorization,
    Accept,
    Origin,
    Cookie,
    FetchSite,
    McpVersion,
    McpMethod,
    McpName,
}

/// In the order of `Header`. No other header gets past the gate.
const NAMES: [&str; 8] = [
    "authorization",
    "accept",
    "origin",
    "cookie",
    "sec-fetch-site",
    "mcp-protocol-version",
    "mcp-method",
    "mcp-name",
];

/// Bytes that are not UTF-8 become U+FFFD, which matches nothing.
pub struct Head {
    text: String,
    method: Range<usize>,
    target: Range<usize>,
    values: [Option<Range<usize>>; NAMES.len()],
}

impl Head {
    pub fn new<'a>(
        method: &str,
        target: &str,
        headers: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) -> Self {
        let mut text = String::with_capacity(256);
        let mut push = |bytes: &[u8]| {
            let start = text.len();
            text.push_str(&String::from_utf8_lossy(bytes));
            start..text.len()
        };
        let (method, target) = (push(method.as_bytes()), push(target.as_bytes()));
        let values = NAMES.map(|wanted| {
            let mut found = headers
                .clone()
                .filter(|(name, _)| name.eq_ignore_ascii_case(wanted));
            let first = push(found.next()?.1);
            // Doubled headers are one list, as HTTP says. So two tokens or two origins are none.
            Some(found.fold(first, |all, (_, value)| {
                push(b", ");
                all.start..push(value).end
            }))
        });
        Self {
            text,
            method,
            target,
            values,
        }
    }

    /// For the gate's own requests.
    pub fn bare(method: &str, target: &str) -> Arc<Self> {
        Arc::new(Self::new(method, target, [].into_iter()))
    }

    pub fn method(&self) -> &str {
        &self.text[self.method.clone()]
    }

    /// The path with its query.
    pub fn target(&self) -> &str {
        &self.text[self.target.clone()]
    }

    pub fn path(&self) -> &str {
        self.target()
            .split_once('?')
            .map_or(self.target(), |(path, _)| path)
    }

    pub fn query(&self) -> &str {
        self.target().split_once('?').map_or("", |(_, query)| query)
    }

    pub fn get(&self, header: Header) -> Option<&str> {
        self.values[header as usize]
            .clone()
            .map(|range| &self.text[range])
    }
}
