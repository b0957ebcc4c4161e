//! `manifest.json`, of a store or a seed: read leniently, and changed without losing unknown fields.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::layout;
use crate::entry::{EntryId, Kind, Metadata, Project, RelPath, without_bom};

#[derive(Deserialize)]
#[serde(expecting = "an object with \"entries\"")]
struct Wrapped {
    entries: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an entry")]
struct Row {
    id: EntryId,
    kind: Kind,
    title: Option<String>,
    description: Option<String>,
    mime_type: Option<String>,
    relative_path: Option<String>,
    core: Option<bool>,
    project: Option<Project>,
    archived: Option<bool>,
    imported_from: Option<String>,
    note_by: Option<String>,
}

impl Row {
    fn into_metadata(self) -> Result<Metadata, String> {
        let title = self.title.unwrap_or_else(|| self.id.to_string());
        let mut meta = Metadata::new(
            self.id,
            self.kind,
            title,
            self.description.unwrap_or_default(),
        );
        if let Some(path) = self.relative_path {
            meta.path = path
                .trim_start_matches("./")
                .parse()
                .map_err(|cause| format!("entry {}: {cause}", meta.id))?;
        }
        if layout::is_reserved(&meta.path) {
            return Err(format!(
                "entry {}: {} is among the store's own files",
                meta.id, meta.path
            ));
        }
        meta.mime_type = self
            .mime_type
            .unwrap_or_else(|| meta.path.mime_type().unwrap_or("text/plain").into());
        Ok(Metadata {
            core: self.core == Some(true),
            archived: self.archived == Some(true),
            project: self.project,
            origin: self.imported_from,
            note_by: self.note_by,
            ..meta
        })
    }
}

fn text(bytes: &[u8]) -> Result<&str, String> {
    str::from_utf8(bytes)
        .map(without_bom)
        .map_err(|_| "it is not UTF-8".into())
}

fn invalid(cause: serde_json::Error) -> String {
    if cause.is_data() {
        cause.to_string()
    } else {
        format!("it is not valid JSON: {cause}")
    }
}

/// The rows in order, or what is wrong with them.
pub fn parse(bytes: &[u8]) -> Result<Vec<Metadata>, String> {
    let text = text(bytes)?;
    let rows: Vec<Row> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text).map_err(invalid)?
    } else {
        serde_json::from_str::<Wrapped>(text)
            .map_err(invalid)?
            .entries
    };
    let rows: Vec<Metadata> = rows
        .into_iter()
        .map(Row::into_metadata)
        .collect::<Result<_, _>>()?;
    let (mut ids, mut paths) = (HashSet::<&EntryId>::new(), HashSet::<&RelPath>::new());
    for row in &rows {
        if !ids.insert(&row.id) {
            return Err(format!("duplicate id {}", row.id));
        }
        if !paths.insert(&row.path) {
            return Err(format!(
                "entry {}: {} belongs to another entry",
                row.id, row.path
            ));
        }
    }
    Ok(rows)
}

/// A manifest as JSON, for changing it.
#[derive(Default)]
pub struct Manifest {
    other_fields: Map<String, Value>,
    rows: Vec<Map<String, Value>>,
    positions: HashMap<String, usize>,
}

impl Manifest {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let (rows, other_fields) = match serde_json::from_str(text(bytes)?).map_err(invalid)? {
            Value::Object(mut fields) => (
                fields
                    .get_mut("entries")
                    .map(Value::take)
                    .unwrap_or_default(),
                fields,
            ),
            bare => (bare, Map::new()),
        };
        let rows: Vec<Map<String, Value>> = serde_json::from_value(rows).map_err(invalid)?;
        let ids = rows
            .iter()
            .enumerate()
            .filter_map(|(at, row)| Some((row.get("id")?.as_str()?.to_owned(), at)));
        Ok(Self {
            other_fields,
            positions: ids.collect(),
            rows,
        })
    }

    /// Adds the row, or replaces the known fields of the one with this id.
    pub fn set(&mut self, meta: &Metadata) {
        let row = self.row(&meta.id);
        let fields = [
            ("id", json!(meta.id)),
            ("kind", json!(meta.kind)),
            ("title", json!(meta.title)),
            ("description", json!(meta.description)),
            ("mimeType", json!(meta.mime_type)),
            ("relativePath", json!(meta.path)),
            ("core", json!(meta.core)),
            ("project", json!(meta.project)),
            ("archived", json!(meta.archived)),
            ("importedFrom", json!(meta.origin)),
            ("noteBy", json!(meta.note_by)),
        ];
        for (name, value) in fields {
            match value {
                Value::Null | Value::Bool(false) => row.shift_remove(name),
                value => row.insert(name.into(), value),
            };
        }
    }

    /// Like `set`, with the unknown fields that the row has in `source`.
    pub fn copy(&mut self, meta: &Metadata, source: &Self) {
        if let Some(&at) = source.positions.get(meta.id.as_str()) {
            self.row(&meta.id).clone_from(&source.rows[at]);
        }
        self.set(meta);
    }

    fn row(&mut self, id: &EntryId) -> &mut Map<String, Value> {
        let at = *self
            .positions
            .entry(id.to_string())
            .or_insert(self.rows.len());
        if at == self.rows.len() {
            self.rows.push(Map::new());
        }
        &mut self.rows[at]
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.other_fields.insert("entries".into(), self.rows.into());
        format!("{:#}\n", Value::Object(self.other_fields)).into_bytes()
    }
}
