//! The Markdown-only calls, until their caller has moved to `sections`.

use super::sections::{self, Format};
use crate::entry::Result;

pub fn outline(text: &str) -> String {
    sections::outline(text, Format::Markdown)
}

pub fn section<'a>(text: &'a str, wanted: &str) -> Result<&'a str> {
    sections::section(text, Format::Markdown, wanted)
}
