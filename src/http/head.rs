//! A request's method, target and headers, as the gate has parsed them. All of it is ASCII.

use std::ops::Range;

use percent_encoding::{CONTROLS, utf8_percent_encode};

/// Stands for a byte of a header's value that is not ASCII, and matches nothing.
const SUBSTITUTE: char = '\x1a';

/// The ranges are of `text`, so that a header costs no allocation of its own.
pub struct Head {
    text: String,
    method: Range<usize>,
    target: Range<usize>,
    /// Names and values.
    headers: Vec<[Range<usize>; 2]>,
}

impl Head {
    pub fn new(method: &str, target: &str, headers: &[httparse::Header]) -> Self {
        let mut text = String::with_capacity(512);
        text.push_str(method);
        text.extend(utf8_percent_encode(target, CONTROLS));
        let target = method.len()..text.len();
        let mut ranges = Vec::with_capacity(headers.len());
        for (at, header) in headers.iter().enumerate() {
            let has_same_name =
                |other: &&httparse::Header| other.name.eq_ignore_ascii_case(header.name);
            if headers[..at].iter().any(|other| has_same_name(&other)) {
                continue;
            }
            let name = text.len()..text.len() + header.name.len();
            text.push_str(header.name);
            push_value(&mut text, header.value);
            // Doubled headers are one list, as HTTP says. So two tokens or two origins match nothing.
            for other in headers[at + 1..].iter().filter(has_same_name) {
                text.push_str(", ");
                push_value(&mut text, other.value);
            }
            ranges.push([name.clone(), name.end..text.len()]);
        }
        Self {
            text,
            method: 0..method.len(),
            target,
            headers: ranges,
        }
    }

    pub fn method(&self) -> &str {
        &self.text[self.method.clone()]
    }

    /// The path with its query.
    pub fn target(&self) -> &str {
        &self.text[self.target.clone()]
    }

    pub fn path(&self) -> &str {
        let target = self.target();
        target.split_once('?').map_or(target, |(path, _)| path)
    }

    pub fn query(&self) -> &str {
        self.target().split_once('?').map_or("", |(_, query)| query)
    }

    /// The name may be in any case.
    pub fn header(&self, wanted: &str) -> Option<&str> {
        let mut headers = self.headers.iter().cloned();
        let [_, value] = headers.find(|[name, _]| {
            name.len() == wanted.len() && self.text[name.clone()].eq_ignore_ascii_case(wanted)
        })?;
        Some(self.text[value].trim())
    }
}

fn push_value(text: &mut String, value: &[u8]) {
    match str::from_utf8(value) {
        Ok(value) if value.is_ascii() => text.push_str(value),
        _ => text.extend(value.iter().map(|&byte| match byte {
            0..=127 => char::from(byte),
            _ => SUBSTITUTE,
        })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_header_is_found_by_name_and_doubled_ones_are_one_list() {
        let headers: [(&str, &[u8]); 4] = [
            ("Accept-Language", b"de"),
            ("Cookie", b"a=1"),
            ("X-Name", b"\xdcber"),
            ("cookie", b"b=2"),
        ];
        let headers = headers.map(|(name, value)| httparse::Header { name, value });
        let head = Head::new("GET", "/ui/?q=größe", &headers);
        assert_eq!(head.header("accept-language"), Some("de"));
        assert_eq!(head.header("accept"), None);
        assert_eq!(head.header("COOKIE"), Some("a=1, b=2"));
        assert_eq!(head.header("x-name"), Some("\x1aber"));
        assert_eq!((head.path(), head.query()), ("/ui/", "q=gr%C3%B6%C3%9Fe"));
    }
}
