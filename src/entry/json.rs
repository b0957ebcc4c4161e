//! The JSON rules that entries, files and the wire share.

use serde::Serialize;
use serde::de::IgnoredAny;

use super::limits::{JSON_DEPTH, MESSAGE_VALUES};
use super::{Error, Result, without_bom};

/// Some readers split lines at these.
const BREAKS: [(&str, &str); 3] = [
    ("\u{85}", "\\u0085"),
    ("\u{2028}", "\\u2028"),
    ("\u{2029}", "\\u2029"),
];

/// One line of JSON, with U+0085, U+2028 and U+2029 escaped.
pub fn to_line<T: Serialize + ?Sized>(value: &T) -> String {
    let mut line = serde_json::to_string(value).expect("our types have string keys only");
    for (raw, escaped) in BREAKS {
        // `replace` alone is slower, and always copies.
        if memchr::memmem::find(line.as_bytes(), raw.as_bytes()).is_some() {
            line = line.replace(raw, escaped);
        }
    }
    line
}

pub fn check_document(text: &str) -> Result<()> {
    let text = without_bom(text);
    serde_json::from_str::<IgnoredAny>(text).map_err(|cause| Error::BadJson {
        cause: cause.to_string(),
    })?;
    count_values(text).map(drop)
}

/// JSON as editors and token files have it, with spaces in place of a byte order mark, comments
/// and trailing commas. Every offset stays the same.
pub fn without_comments(text: &str) -> String {
    let json = without_bom(text);
    let mut json = " ".repeat(text.len() - json.len()) + json;
    // After a fault the rest stays as it is, and the JSON parser names it.
    let _ = json_strip_comments::strip(&mut json);
    json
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
