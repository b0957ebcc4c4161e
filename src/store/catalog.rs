//! All entries at one moment.

use std::collections::HashMap;
use std::sync::Arc;

use crate::entry::{Entry, EntryId};

#[derive(Clone, Default)]
pub struct Catalog {
    entries: Vec<Arc<Entry>>,
    positions: Arc<HashMap<EntryId, usize>>,
    version: u64,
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

    /// Rises whenever an entry or its metadata changes, within this process.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub(super) fn set(&mut self, at: usize, entry: Arc<Entry>) {
        self.entries[at] = entry;
        self.version += 1;
    }

    pub(super) fn set_all(&mut self, entries: Vec<Arc<Entry>>) {
        self.positions = Arc::new(entries.iter().enumerate().map(|(at, entry)| (entry.meta.id.clone(), at)).collect());
        self.entries = entries;
        self.version += 1;
    }
}
