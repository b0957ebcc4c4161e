//! A skill as Agent Skills hosts need it: with frontmatter that names it, whatever is stored.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::Door;
use super::read::no_file;
use crate::entry::limits::{self, Description};
use crate::entry::{
    Entry, EntryId, Error, Frontmatter, Metadata, RelPath, Result, SKILL_FILE, json, without_bom,
};
use crate::store::disk::FileKind;

impl Door<'_> {
    /// The files that hosts get of a skill, in order of path.
    pub fn served_paths(&self, meta: &Metadata) -> Result<Vec<RelPath>> {
        check_servable(meta)?;
        let files = self.files(meta)?;
        // Files put there by hand have met no limit yet.
        limits::skill_folder(files.len(), files.iter().map(|(_, stat)| stat.len).sum())?;
        let paths: Vec<RelPath> = files.into_iter().map(|(path, _)| path).collect();
        Ok(if paths.is_empty() {
            vec![RelPath::trusted(SKILL_FILE)]
        } else {
            paths
        })
    }

    pub fn served_file(&self, entry: &Entry, path: &RelPath) -> Result<Vec<u8>> {
        check_servable(&entry.meta)?;
        if path.is_skill_file() {
            return Ok(Served::new(&entry.meta, &entry.body()?.text)
                .text
                .into_owned()
                .into_bytes());
        }
        if self
            .file_stat(&entry.meta, path)
            .is_none_or(|stat| stat.kind != FileKind::File)
        {
            return Err(no_file(
                &entry.meta,
                &crate::entry::Target::new(entry.meta.id.clone(), Some(path.clone())),
            ));
        }
        self.file_bytes(&entry.meta, path)
    }
}

fn check_servable(meta: &Metadata) -> Result<()> {
    let why = if meta.is_skill() {
        name_warning(&meta.id)
    } else {
        Some(format!("{} is not a skill.", meta.id))
    };
    why.map_or(Ok(()), |why| Err(Error::NotFound(why)))
}

pub struct Served<'a> {
    pub frontmatter: Map<String, Value>,
    /// Borrowed if the stored frontmatter is usable.
    pub text: Cow<'a, str>,
}

impl<'a> Served<'a> {
    pub fn new(meta: &Metadata, stored: &'a str) -> Self {
        let front = Frontmatter::of(stored);
        let named = front.fields.get("name").and_then(Value::as_str) == Some(meta.id.as_str());
        let description = front
            .text("description")
            .filter(|text| text.chars().count() <= Description::MAX);
        if named && description.is_some() {
            return Self {
                frontmatter: front.fields,
                text: without_bom(stored).into(),
            };
        }
        let fallbacks = [meta.description.as_str(), &meta.title, meta.id.as_str()];
        let description = fallbacks.into_iter().find(|text| !text.trim().is_empty());
        let mut frontmatter = Map::from_iter([("name".into(), meta.id.as_str().into())]);
        frontmatter.insert("description".into(), description.into());
        for (name, value) in front.fields {
            frontmatter.entry(name).or_insert(value);
        }
        let lines: String = frontmatter
            .iter()
            .map(|(name, value)| yaml_line(name, value))
            .collect();
        Self {
            text: format!("---\n{lines}---\n{}", front.body).into(),
            frontmatter,
        }
    }

    pub fn is_as_stored(&self) -> bool {
        matches!(self.text, Cow::Borrowed(_))
    }
}

/// JSON is YAML, once the characters that YAML forbids are escaped too.
fn yaml_line(name: &str, value: &Value) -> String {
    let key = if matches!(name, "name" | "description") {
        name.into()
    } else {
        json::to_line(name)
    };
    let line = format!("{key}: {}", json::to_line(value));
    let escaped = line.chars().map(|c| match c {
        '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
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
