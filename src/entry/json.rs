//! The JSON rules that entries, files and the wire share.

use std::fmt::Write;

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::limits::{JSON_DEPTH, MESSAGE_VALUES};
use super::{Error, Result, without_bom};

/// One line of JSON. U+0085, U+2028 and U+2029 are escaped, since some readers split lines there.
pub fn to_line<T: Serialize + ?Sized>(value: &T) -> String {
    escape_breaks(serde_json::to_string(value).expect("our types have string keys only"))
}

/// The same for a long text. Going through `Value` runs serde_json's own code, which is built for speed.
pub fn text_to_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + text.len() / 4);
    let _ = write!(line, "{}", Value::from(text));
    escape_breaks(line)
}

fn escape_breaks(line: String) -> String {
    // Their first bytes are rare, so most lines need no second look.
    if memchr::memchr2(0xc2, 0xe2, line.as_bytes()).is_none() {
        return line;
    }
    [
        ("\u{85}", "\\u0085"),
        ("\u{2028}", "\\u2028"),
        ("\u{2029}", "\\u2029"),
    ]
    .into_iter()
    .fold(line, |line, (raw, escaped)| {
        if line.contains(raw) {
            line.replace(raw, escaped)
        } else {
            line
        }
    })
}

pub fn check_document(text: &str) -> Result<()> {
    let text = without_bom(text);
    serde_json::from_str::<IgnoredAny>(text).map_err(|cause| Error::BadJson {
        cause: cause.to_string(),
    })?;
    count_values(text).map(drop)
}

pub fn check_message(text: &str) -> Result<()> {
    if count_values(text)? > MESSAGE_VALUES {
        return Err(Error::refused(format!(
            "The limit is {MESSAGE_VALUES} JSON values in a message."
        )));
    }
    Ok(())
}

/// Roughly how many values a JSON text holds, without building any. Refuses deep nesting.
fn count_values(text: &str) -> Result<usize> {
    let (mut depth, mut values) = (0_usize, 1);
    let mut rest = text.as_bytes();
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        match byte {
            b'"' => rest = after_string(rest),
            b'[' | b'{' => (depth, values) = (depth + 1, values + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
        if depth > JSON_DEPTH {
            return Err(Error::refused(format!(
                "The JSON is nested deeper than the limit of {JSON_DEPTH}."
            )));
        }
    }
    Ok(values)
}

fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', rest) {
        if rest[at] == b'"' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}
