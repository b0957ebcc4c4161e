//! A skill as Agent Skills hosts need it: with frontmatter that names it, whatever is stored.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::entry::limits::Description;
use crate::entry::{EntryId, Frontmatter, Metadata, json, without_bom};

pub struct Served<'a> {
    pub frontmatter: Map<String, Value>,
    /// Borrowed if the stored frontmatter is usable.
    pub text: Cow<'a, str>,
}

impl<'a> Served<'a> {
    pub fn new(meta: &Metadata, stored: &'a str) -> Self {
        let front = Frontmatter::of(stored);
        let named = front.fields.get("name").and_then(Value::as_str) == Some(meta.id.as_str());
        let description = front.text("description").filter(|text| text.chars().count() <= Description::MAX);
        if named && description.is_some() {
            return Self { frontmatter: front.fields, text: without_bom(stored).into() };
        }
        let fallbacks = [meta.description.as_str(), &meta.title, meta.id.as_str()];
        let description = fallbacks.into_iter().find(|text| !text.trim().is_empty());
        let mut frontmatter = Map::from_iter([("name".into(), meta.id.as_str().into())]);
        frontmatter.insert("description".into(), description.into());
        for (name, value) in front.fields {
            frontmatter.entry(name).or_insert(value);
        }
        let lines: String = frontmatter.iter().map(|(name, value)| yaml_line(name, value)).collect();
        Self { text: format!("---\n{lines}---\n{}", front.body).into(), frontmatter }
    }
}

/// JSON is YAML, once the characters that YAML forbids are escaped too.
fn yaml_line(name: &str, value: &Value) -> String {
    let key = if matches!(name, "name" | "description") { name.into() } else { json::to_line(name) };
    let line = format!("{key}: {}", json::to_line(value));
    let escaped = line.chars().map(|c| match c {
        '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    });
    escaped.chain(["\n".into()]).collect()
}

/// Whether the skills extension lists this entry.
pub fn is_listed(meta: &Metadata) -> bool {
    meta.is_skill() && !meta.archived && meta.id.is_skill_name()
}

/// What the creator of a skill is told if hosts cannot load it natively.
pub fn name_warning(id: &EntryId) -> Option<String> {
    (!id.is_skill_name()).then(|| {
        format!(
            "{id} is not a legal Agent Skills name (at most 64 characters, no doubled or final hyphen). \
             It works as an entry, but skills/list leaves it out."
        )
    })
}
