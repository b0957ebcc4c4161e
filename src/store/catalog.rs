//! All entries at one moment.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use crate::entry::{Entry, EntryId, RelPath};

#[derive(Clone, Default)]
pub struct Catalog {
    entries: Vec<Arc<Entry>>,
    positions: Arc<HashMap<EntryId, usize>>,
    /// Gathered when an entry is created, which is all that needs them.
    paths: Arc<OnceLock<HashSet<RelPath>>>,
    version: u64,
    text_bytes: usize,
}

impl Catalog {
    /// In manifest order. An unchanged entry keeps its `Arc` from one catalog to the next.
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    pub fn get(&self, id: &EntryId) -> Option<&Arc<Entry>> {
        self.position(id).map(|at| &self.entries[at])
    }

    pub fn position(&self, id: &EntryId) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// Rises whenever an entry changes, and after any process has written or erased anything.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The size of all entries' content together.
    pub fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    pub(super) fn has_path(&self, path: &RelPath) -> bool {
        let paths = self.entries.iter().map(|entry| entry.meta.path.clone());
        self.paths.get_or_init(|| paths.collect()).contains(path)
    }

    pub(super) fn raise_version(&mut self) {
        self.version += 1;
    }

    /// The entry keeps its id and its path.
    pub(super) fn set(&mut self, at: usize, entry: Arc<Entry>) {
        self.text_bytes = self.text_bytes - self.entries[at].text().len() + entry.text().len();
        self.entries[at] = entry;
        self.version += 1;
    }

    pub(super) fn push(&mut self, entry: Arc<Entry>) {
        Arc::make_mut(&mut self.positions).insert(entry.meta.id.clone(), self.entries.len());
        if let Some(paths) = Arc::make_mut(&mut self.paths).get_mut() {
            paths.insert(entry.meta.path.clone());
        }
        self.text_bytes += entry.text().len();
        self.entries.push(entry);
        self.version += 1;
    }

    pub(super) fn set_all(&mut self, entries: Vec<Arc<Entry>>) {
        let ids = entries.iter().map(|entry| entry.meta.id.clone());
        self.positions = Arc::new(ids.zip(0..).collect());
        self.paths = Arc::default();
        self.text_bytes = entries.iter().map(|entry| entry.text().len()).sum();
        self.entries = entries;
        self.version += 1;
    }
}
