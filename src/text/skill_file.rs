//! `SKILL.md` as Agent Skills hosts need it, whatever is stored. They parse its frontmatter
//! themselves, each a different subset of YAML, and refuse a skill if they read other fields.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::entry::limits::Description;
use crate::entry::outline::shorten;
use crate::entry::{Frontmatter, Metadata, json, without_bom};

const COMPATIBILITY_CHARS: usize = 500;
/// The Python client reads no larger frontmatter.
const BLOCK_BYTES: usize = 65_000;
/// YAML allows a key 1,024 characters, escapes included.
const KEY_BYTES: usize = 160;

pub struct Served<'a> {
    pub frontmatter: Map<String, Value>,
    /// As stored if every host reads that alike, else with the frontmatter written anew.
    pub text: Cow<'a, str>,
}

impl<'a> Served<'a> {
    pub fn new(meta: &Metadata, stored: &'a str) -> Self {
        let front = Frontmatter::of(stored);
        let mut frontmatter = conforming(meta, &front);
        let unmarked = without_bom(stored);
        let block = &unmarked[..unmarked.len() - front.body.len()];
        if frontmatter == front.fields && front.is_standard() && is_common_yaml(block) {
            return Self {
                frontmatter,
                text: unmarked.into(),
            };
        }
        let mut lines = String::new();
        frontmatter.retain(|name, value| {
            let line = yaml_field(name, value, "");
            let fits = lines.len() + line.len() <= BLOCK_BYTES;
            if fits {
                lines += &line;
            }
            fits
        });
        let text = format!("---\n{lines}---\n{}", front.body).into();
        Self { frontmatter, text }
    }
}

/// Why a client that reads the stored file from a folder may refuse it.
pub fn refusal_cause(meta: &Metadata, stored: &str) -> Option<String> {
    let id = &meta.id;
    let front = Frontmatter::of(stored);
    let mut causes = Vec::new();
    if !id.is_skill_name() {
        causes.push(format!(
            "{id} is not a legal name for a skill \
             (at most 64 characters, no doubled or final hyphen)"
        ));
    }
    if Frontmatter::is_broken(stored) {
        causes.push(
            "its frontmatter is not valid YAML (a value with `: ` in it needs quotes)".into(),
        );
    } else if front.fields.is_empty() {
        causes.push(format!(
            "it has no frontmatter, and needs a description and `name: {id}` there"
        ));
    }
    if !front.fields.is_empty() {
        if front.text("name") != Some(id.as_str()) {
            causes.push(format!(
                "its frontmatter needs the folder's name, as `name: {id}`"
            ));
        }
        match front.text("description").map(|text| text.chars().count()) {
            None => causes.push("its frontmatter needs a description".into()),
            Some(chars) if chars > Description::MAX => causes.push(format!(
                "its description has {chars} characters, and the limit is {}",
                Description::MAX
            )),
            Some(_) => {}
        }
    }
    (!causes.is_empty()).then(|| causes.join("; "))
}

/// The stored fields, within the rules of Agent Skills.
fn conforming(meta: &Metadata, front: &Frontmatter) -> Map<String, Value> {
    let id = meta.id.as_str();
    let stored = front.fields.get("description").and_then(Value::as_str);
    let descriptions = [stored.unwrap_or_default(), &meta.description, &meta.title];
    let description = descriptions
        .into_iter()
        .find(|text| !text.trim().is_empty());
    let mut fields = Map::new();
    fields.insert("name".into(), id.into());
    fields.insert(
        "description".into(),
        shorten(description.unwrap_or(id), Description::MAX).into(),
    );
    for (name, value) in front.fields.iter().filter(|(name, _)| is_usable_key(name)) {
        let value = match (name.as_str(), usable(value)) {
            ("name" | "description", _) => continue,
            ("compatibility", value) => match as_text(&value) {
                text if text.is_empty() => continue,
                text => shorten(&text, COMPATIBILITY_CHARS).into(),
            },
            ("metadata", Value::Object(pairs)) if !pairs.is_empty() => pairs
                .iter()
                .map(|(key, value)| (key.as_str(), as_text(value)))
                .collect(),
            ("metadata", _) => continue,
            (_, value) => value,
        };
        fields.insert(name.clone(), value);
    }
    fields
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn is_usable_key(key: &str) -> bool {
    key != "__proto__" && key.len() <= KEY_BYTES
}

/// Without the keys for which a client would refuse the whole.
fn usable(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(usable).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| is_usable_key(key));
            kept.map(|(key, value)| (key.as_str(), usable(value)))
                .collect()
        }
        other => other.clone(),
    }
}

/// In block style, since the validator of Agent Skills refuses braces and brackets.
fn yaml_field(name: &str, value: &Value, indent: &str) -> String {
    let key = if is_word(name) {
        name.into()
    } else {
        yaml_scalar(&name.into())
    };
    format!(
        "{indent}{key}:{}",
        yaml_value(value, &format!("{indent}  "))
    )
}

/// What follows a key's colon or an item's dash.
fn yaml_value(value: &Value, indent: &str) -> String {
    let lines: String = match value {
        Value::Object(fields) if !fields.is_empty() => fields
            .iter()
            .map(|(name, value)| yaml_field(name, value, indent))
            .collect(),
        Value::Array(items) if !items.is_empty() => items
            .iter()
            .map(|item| format!("{indent}-{}", yaml_value(item, &format!("{indent}  "))))
            .collect(),
        _ => return format!(" {}\n", yaml_scalar(value)),
    };
    format!("\n{lines}")
}

/// JSON is YAML, once the characters that YAML forbids are escaped too.
fn yaml_scalar(value: &Value) -> String {
    let mut escaped = String::new();
    for c in json::to_line(value).chars() {
        if is_unprintable(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Whether a valid block, with its two lines of dashes, keeps to what every host reads alike:
/// a simple value on each line, or a block of text.
fn is_common_yaml(block: &str) -> bool {
    let lines: Vec<&str> = block.lines().collect();
    let ["---", fields @ .., "---"] = lines.as_slice() else {
        return false;
    };
    if block.len() > BLOCK_BYTES || fields.iter().any(|line| line.contains(is_unprintable)) {
        return false;
    }
    let mut in_text_block = false;
    fields.iter().zip(&lines[2..]).all(|(line, next)| {
        let content = line.trim_start_matches(' ');
        let is_indented = content.len() < line.len();
        if content.is_empty() || (in_text_block && is_indented) {
            return !content.is_empty() || line.is_empty();
        }
        let field = content
            .split_once(": ")
            .or_else(|| Some((content.strip_suffix(':')?, "")));
        in_text_block = !is_indented
            && next.starts_with(' ')
            && matches!(field, Some((_, ">" | ">-" | "|" | "|-")));
        match (content.strip_prefix("- "), field) {
            (Some(item), _) => is_simple_value(item),
            (None, Some((key, value))) => {
                is_word(key) && (in_text_block || value.is_empty() || is_simple_value(value))
            }
            (None, None) => false,
        }
    })
}

fn is_simple_value(value: &str) -> bool {
    let between = |open: char, close: char| value.strip_prefix(open)?.strip_suffix(close);
    if let Some(text) = between('"', '"') {
        !text.contains(['"', '\\'])
    } else if let Some(text) = between('\'', '\'') {
        !text.contains('\'')
    } else if let Some(items) = between('[', ']') {
        items.split(", ").all(is_word)
    } else if value.starts_with(char::is_alphabetic) {
        !value.contains(": ") && !value.contains(" #") && !value.ends_with(':')
    } else {
        (1..16).contains(&value.len()) && value.chars().all(|c| c.is_ascii_digit() || c == '.')
    }
}

/// Whether YAML takes this for text without quotes.
fn is_word(text: &str) -> bool {
    const KEYWORDS: [&str; 3] = ["true", "false", "null"];
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        && !KEYWORDS
            .iter()
            .any(|keyword| text.eq_ignore_ascii_case(keyword))
}
