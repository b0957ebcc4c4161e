//! A request's method, target and headers, cleaned so that any parser reads them alike.

use percent_encoding::{CONTROLS, utf8_percent_encode};

/// Stands for a byte of a header's value that is not ASCII, and matches nothing.
const SUBSTITUTE: char = '\x1a';

/// Holds the head as it goes on the wire, without the empty line that ends it. It is all ASCII.
pub struct Head {
    text: String,
}

impl Head {
    pub fn new<'a>(
        method: &str,
        target: &str,
        headers: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) -> Self {
        let mut text = String::with_capacity(512);
        text.extend([method, " "]);
        text.extend(utf8_percent_encode(target, CONTROLS));
        text.push_str(" HTTP/1.1\r\n");
        for (at, (name, value)) in headers.clone().enumerate() {
            let is_namesake = |(other, _): &(&str, &[u8])| other.eq_ignore_ascii_case(name);
            if headers.clone().take(at).any(|other| is_namesake(&other)) {
                continue;
            }
            text.extend([name, ":"]);
            push_value(&mut text, value);
            // Doubled headers are one list, as HTTP says. So two tokens or two origins are none.
            for (_, value) in headers.clone().skip(at + 1).filter(is_namesake) {
                text.push_str(", ");
                push_value(&mut text, value);
            }
            text.push_str("\r\n");
        }
        Self { text }
    }

    pub fn of(request: &tiny_http::Request) -> Self {
        let headers = request
            .headers()
            .iter()
            .map(|header| (header.field.as_str().as_str(), header.value.as_bytes()));
        Self::new(request.method().as_str(), request.url(), headers)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn method(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    /// The path with its query.
    pub fn target(&self) -> &str {
        self.text.split(' ').nth(1).unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        let target = self.target();
        target.split_once('?').map_or(target, |(path, _)| path)
    }

    pub fn query(&self) -> &str {
        self.target().split_once('?').map_or("", |(_, query)| query)
    }

    /// The name may be in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.text.lines().skip(1).find_map(|line| {
            let (found, rest) = line.split_at_checked(name.len())?;
            rest.strip_prefix(':')
                .filter(|_| found.eq_ignore_ascii_case(name))
        })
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
        let head = Head::new("GET", "/ui/?q=größe", headers.into_iter());
        assert_eq!(head.header("accept-language"), Some("de"));
        assert_eq!(head.header("accept"), None);
        assert_eq!(head.header("COOKIE"), Some("a=1, b=2"));
        assert_eq!(head.header("x-name"), Some("\x1aber"));
        assert_eq!((head.path(), head.query()), ("/ui/", "q=gr%C3%B6%C3%9Fe"));
    }
}
