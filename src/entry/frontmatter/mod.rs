//! The YAML block at the top of a Markdown file.

mod lenient;
mod strict;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde_json::{Map, Value};

use super::{json, without_bom};
use strict::{YamlError, YamlReader};

pub struct Frontmatter<'a> {
    /// Empty if there is no block, or it is not a mapping within the bounds.
    pub fields: Map<String, Value>,
    /// The text after the block. Without fields it is the whole text, so nothing is hidden.
    pub body: &'a str,
    conformance: Conformance,
}

/// How the fields relate to what a YAML library makes of the block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Conformance {
    Standard,
    /// A field that is meant as text, such as `version: 1.10` in `metadata`, was kept as text.
    KeptAsText,
    /// It is not valid YAML, and was read as its author meant it.
    Repaired,
}

impl<'a> Frontmatter<'a> {
    pub fn of(text: &'a str) -> Self {
        let parsed = split(text).and_then(|(yaml, body)| {
            let (fields, conformance) = parse(&text[yaml])?;
            Some(Self {
                fields,
                body,
                conformance,
            })
        });
        parsed.unwrap_or(Self {
            fields: Map::new(),
            body: without_bom(text),
            conformance: Conformance::Standard,
        })
    }

    /// The range of the YAML, valid or not. A block with no colon is not meant as frontmatter.
    pub fn block(text: &str) -> Option<Range<usize>> {
        let (yaml, _) = split(text)?;
        text[yaml.clone()].contains(':').then_some(yaml)
    }

    /// The text after `block`, or all of it if there is none.
    pub fn skip(text: &str) -> &str {
        match split(text) {
            Some((yaml, body)) if text[yaml.clone()].contains(':') => body,
            _ => without_bom(text),
        }
    }

    /// Whether there is a `block` that a strict parser would refuse.
    pub fn is_broken(text: &str) -> bool {
        let front = Frontmatter::of(text);
        front.conformance == Conformance::Repaired || front.body.len() > Self::skip(text).len()
    }

    /// `text` with another value for one field. `None` if that would change any other.
    pub fn replaced(text: &str, name: &str, value: &str) -> Option<String> {
        let block = Self::block(text)?;
        let mut lines: Vec<&str> = text[block.clone()].split_inclusive('\n').collect();
        let key = format!("{name}:");
        let first = lines.iter().position(|line| line.starts_with(&key))?;
        let is_continuation = |line: &&&str| line.starts_with(char::is_whitespace);
        let continuations = lines[first + 1..].iter().take_while(is_continuation);
        let last = first + continuations.count();
        let end = if lines[first].ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let line = format!("{key} {}{end}", json::to_line(value));
        lines.splice(first..=last, [line.as_str()]);
        let changed = [&text[..block.start], &lines.concat(), &text[block.end..]].concat();

        let mut expected = Frontmatter::of(text).fields;
        expected.insert(name.into(), value.into());
        (Frontmatter::of(&changed).fields == expected).then_some(changed)
    }

    /// Whether any YAML library would read the same fields.
    pub fn is_standard(&self) -> bool {
        self.conformance == Conformance::Standard
    }

    /// A field that is text and not blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        let text = self.fields.get(name)?.as_str()?.trim();
        (!text.is_empty()).then_some(text)
    }
}

/// What stands between two lines of `---` at the top, and the text after them.
fn split(text: &str) -> Option<(Range<usize>, &str)> {
    let unmarked = without_bom(text);
    if !unmarked.starts_with("---") {
        return None;
    }
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = unmarked.split_inclusive(line_end);
    let first = lines.next().filter(|line| line.trim_end() == "---")?;
    let start = text.len() - unmarked.len() + first.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((start..end, &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

fn parse(yaml: &str) -> Option<(Map<String, Value>, Conformance)> {
    let mut reader = YamlReader::default();
    match reader.mapping(yaml, &[]) {
        Ok(fields) if reader.kept_text => Some((fields, Conformance::KeptAsText)),
        Ok(fields) => Some((fields, Conformance::Standard)),
        Err(YamlError::Invalid) => Some((lenient::mapping(yaml)?, Conformance::Repaired)),
        Err(YamlError::TooComplex) => None,
    }
}
