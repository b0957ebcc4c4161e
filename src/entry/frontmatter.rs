//! The YAML block at the top of a Markdown file.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use super::without_bom;

/// Bounds the block as written, and again with every alias expanded.
const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 32;

pub struct Frontmatter<'a> {
    /// Empty if there is no block, or it is not a YAML mapping within the bounds.
    pub fields: Map<String, Value>,
    /// The text after the block. Without fields it is the whole text, so nothing is hidden.
    pub body: &'a str,
}

impl<'a> Frontmatter<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = without_bom(text);
        split(text)
            .and_then(|(yaml, body)| {
                Some(Self {
                    fields: parse(yaml)?,
                    body,
                })
            })
            .unwrap_or(Self {
                fields: Map::new(),
                body: text,
            })
    }

    /// The text after a block that is meant as frontmatter, valid or not.
    pub fn skip(text: &str) -> &str {
        let text = without_bom(text);
        split(text)
            .filter(|(yaml, _)| yaml.contains(':'))
            .map_or(text, |(_, body)| body)
    }

    /// Where the YAML of such a block stands in `text`.
    pub fn block(text: &str) -> Option<Range<usize>> {
        let (yaml, _) = split(without_bom(text)).filter(|(yaml, _)| yaml.contains(':'))?;
        let start = yaml.as_ptr().addr() - text.as_ptr().addr();
        Some(start..start + yaml.len())
    }

    pub fn is_broken(text: &str) -> bool {
        Frontmatter::of(text).body.len() > Self::skip(text).len()
    }

    /// A field that is text and not blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.fields
            .get(name)?
            .as_str()
            .map(str::trim)
            .filter(|text| !text.is_empty())
    }
}

fn split(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' });
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[start..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

fn parse(yaml: &str) -> Option<Map<String, Value>> {
    check_expansion(yaml)?;
    match to_json(YamlLoader::load_from_str(yaml).ok()?.into_iter().next()?, 0)? {
        Value::Object(fields) => Some(fields),
        _ => None,
    }
}

/// Adds up what the aliases stand for before the loader copies any of it.
fn check_expansion(yaml: &str) -> Option<()> {
    let mut parser = (yaml.len() <= MAX_BYTES).then(|| Parser::new_from_str(yaml))?;
    let mut anchored: HashMap<usize, usize> = HashMap::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut size = 0;
    while size <= MAX_BYTES && open.len() <= MAX_DEPTH {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(()),
            Event::Alias(anchor) => size += anchored.get(&anchor)?,
            Event::Scalar(text, _, anchor, _) => {
                // Even an empty value is a node in memory.
                anchored.insert(anchor, text.len() + 8);
                size += text.len() + 8;
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, size));
                size += 8;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, start) = open.pop()?;
                anchored.insert(anchor, size - start);
            }
            _ => {}
        }
    }
    None
}

fn to_json(yaml: Yaml, depth: usize) -> Option<Value> {
    let inner = |yaml| to_json(yaml, depth + 1);
    let key =
        |yaml| inner(yaml).map(|key| key.as_str().map_or_else(|| key.to_string(), String::from));
    Some(match yaml {
        _ if depth > MAX_DEPTH => return None,
        Yaml::String(text) => text.into(),
        Yaml::Integer(number) => number.into(),
        Yaml::Real(_) => serde_json::Number::from_f64(yaml.as_f64()?)?.into(),
        Yaml::Boolean(flag) => flag.into(),
        Yaml::Null => Value::Null,
        Yaml::Array(items) => Value::Array(items.into_iter().map(inner).collect::<Option<_>>()?),
        Yaml::Hash(pairs) => Value::Object(
            pairs
                .into_iter()
                .map(|(name, value)| Some((key(name)?, inner(value)?)))
                .collect::<Option<_>>()?,
        ),
        Yaml::Alias(_) | Yaml::BadValue => return None,
    })
}
