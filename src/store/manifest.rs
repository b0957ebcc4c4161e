//! `manifest.json`, of a store or a seed: read leniently, and changed without losing unknown fields.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::layout::{self, MANIFEST};
use crate::entry::{EntryId, Error, Kind, Metadata, Project, RelPath, Revision, without_bom};

#[derive(Default)]
pub struct ParsedManifest {
    pub rows: Vec<Metadata>,
    erased_ids: HashSet<Revision>,
}

impl ParsedManifest {
    pub fn was_erased(&self, id: &EntryId) -> bool {
        self.erased_ids.contains(&hashed(id))
    }
}

/// An erased id is remembered by its hash, since it may be a client's name.
fn hashed(id: &EntryId) -> Revision {
    Revision::of(id.as_str().as_bytes())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with \"entries\"")]
struct ManifestFile {
    entries: Vec<ManifestRow>,
    #[serde(default)]
    erased_ids: HashSet<Revision>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an entry")]
struct ManifestRow {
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

impl ManifestRow {
    fn into_metadata(self) -> Result<Metadata, String> {
        let title = self.title.unwrap_or_else(|| self.id.to_string());
        let description = self.description.unwrap_or_default();
        let mut meta = Metadata {
            core: self.core == Some(true),
            project: self.project,
            archived: self.archived == Some(true),
            origin: self.imported_from,
            note_by: self.note_by,
            ..Metadata::new(self.id, self.kind, title, description)
        };
        if let Some(path) = self.relative_path {
            let path = path.trim_start_matches("./").parse();
            meta.path = path.map_err(|cause| format!("entry {}: {cause}", meta.id))?;
        }
        if layout::is_reserved(&meta.path) {
            return Err(format!(
                "entry {}: {} is among the store's own files",
                meta.id, meta.path
            ));
        }
        let by_extension = || meta.path.mime_type().unwrap_or("text/plain").into();
        meta.mime_type = self.mime_type.unwrap_or_else(by_extension);
        Ok(meta)
    }
}

fn text(bytes: &[u8]) -> Result<&str, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
    Ok(without_bom(text))
}

fn is_bare_array(text: &str) -> bool {
    text.trim_start().starts_with('[')
}

fn decode<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|cause| {
        if cause.is_data() {
            cause.to_string()
        } else {
            format!("it is not valid JSON: {cause}")
        }
    })
}

/// The rows in order, or what is wrong with them.
pub fn parse(bytes: &[u8]) -> Result<ParsedManifest, String> {
    let text = text(bytes)?;
    let stored = if is_bare_array(text) {
        ManifestFile {
            entries: decode(text)?,
            erased_ids: HashSet::new(),
        }
    } else {
        decode(text)?
    };
    let rows = stored.entries.into_iter().map(ManifestRow::into_metadata);
    let rows: Vec<Metadata> = rows.collect::<Result<_, _>>()?;
    let mut ids: HashSet<&EntryId> = HashSet::with_capacity(rows.len());
    let mut paths: HashSet<&RelPath> = HashSet::with_capacity(rows.len());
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
    Ok(ParsedManifest {
        rows,
        erased_ids: stored.erased_ids,
    })
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Storage(format!(
        "{MANIFEST} is damaged: {cause}. Correct it, or take it from a backup."
    ))
}

/// A manifest to change. Only the rows that change are parsed; the others keep their text.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest<'a> {
    #[serde(flatten)]
    other_fields: BTreeMap<String, &'a RawValue>,
    entries: Vec<Cow<'a, RawValue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    erased_ids: Vec<Revision>,
    #[serde(skip)]
    positions: HashMap<Cow<'a, str>, usize>,
}

#[derive(Deserialize)]
struct RowId<'a> {
    #[serde(borrow)]
    id: Cow<'a, str>,
}

impl<'a> Manifest<'a> {
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, String> {
        let mut manifest = Self::default();
        let mut list = text(bytes)?;
        if !is_bare_array(list) {
            manifest.other_fields = decode(list)?;
            let entries = manifest.other_fields.remove("entries");
            list = entries.ok_or("it has no \"entries\"")?.get();
            if let Some(hashes) = manifest.other_fields.remove("erasedIds") {
                manifest.erased_ids = decode(hashes.get())?;
            }
        }
        let rows: Vec<&RawValue> = decode(list)?;
        manifest.positions.reserve(rows.len());
        for (at, row) in rows.iter().enumerate() {
            let RowId { id } = decode(row.get())?;
            manifest.positions.insert(id, at);
        }
        manifest.entries = rows.into_iter().map(Cow::Borrowed).collect();
        Ok(manifest)
    }

    /// Adds the row, or replaces the known fields of the one with this id.
    pub fn set(&mut self, meta: &Metadata) {
        self.put(meta, self.row(&meta.id));
    }

    /// Like `set`, with the unknown fields that the row has in `source`.
    pub fn copy(&mut self, meta: &Metadata, source: &Manifest) {
        self.put(meta, source.row(&meta.id));
    }

    /// The bytes without these rows. Their ids are remembered, so that no seed brings them back.
    pub fn without(mut self, ids: &[EntryId]) -> Vec<u8> {
        let gone: HashSet<&usize> = ids
            .iter()
            .filter_map(|id| self.positions.get(id.as_str()))
            .collect();
        let rows = self.entries.into_iter().enumerate();
        let staying = rows.filter(|(at, _)| !gone.contains(at));
        self.entries = staying.map(|(_, row)| row).collect();
        for hash in ids.iter().map(hashed) {
            if !self.erased_ids.contains(&hash) {
                self.erased_ids.push(hash);
            }
        }
        self.into_bytes()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec_pretty(&self).expect("its keys are strings");
        bytes.push(b'\n');
        bytes
    }

    fn row(&self, id: &EntryId) -> Map<String, Value> {
        let row = self.positions.get(id.as_str()).map(|at| &self.entries[*at]);
        row.and_then(|row| decode(row.get()).ok())
            .unwrap_or_default()
    }

    fn put(&mut self, meta: &Metadata, mut row: Map<String, Value>) {
        let Value::Object(fields) = json!(meta) else {
            unreachable!("a struct is an object")
        };
        for (key, value) in fields {
            match value {
                Value::Null | Value::Bool(false) => row.shift_remove(&key),
                value => row.insert(key, value),
            };
        }
        let indented = format!("{:#}", Value::from(row)).replace('\n', "\n    ");
        let row = Cow::Owned(RawValue::from_string(indented).expect("a value prints as JSON"));
        match self.positions.get(meta.id.as_str()) {
            Some(at) => self.entries[*at] = row,
            None => {
                let id = meta.id.to_string().into();
                self.positions.insert(id, self.entries.len());
                self.entries.push(row);
            }
        }
    }
}
