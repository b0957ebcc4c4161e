//! The entries that exist for one caller. Every use case finds its entries here.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Door, Scope};
use crate::entry::{Entry, EntryId, Error, Project, Result};
use crate::sort::StableSort;
use crate::store::Catalog;

/// How much of two ids must be alike, in percent, for one to be offered in place of the other.
const LIKENESS: usize = 35;
const IDS_OFFERED: usize = 3;

/// One moment's entries, archived ones included.
#[derive(Clone)]
pub struct Entries {
    catalog: Arc<Catalog>,
    scope: Scope,
}

impl Door<'_> {
    pub fn entries(&self) -> Entries {
        self.entries_in(self.store.catalog())
    }

    pub fn entry(&self, id: &EntryId) -> Result<Arc<Entry>> {
        self.entries().find(id).cloned()
    }

    /// The project that was asked for, or else the caller's only one.
    pub fn project_or_default(&self, asked: Option<Project>) -> Option<Project> {
        asked.or_else(|| self.caller.scope.only_project().cloned())
    }

    pub(super) fn entries_in(&self, catalog: Arc<Catalog>) -> Entries {
        Entries {
            catalog,
            scope: self.caller.scope.clone(),
        }
    }
}

impl Entries {
    /// In manifest order. An unchanged entry keeps its `Arc` from one moment to the next.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.iter_from(0)
    }

    pub fn get(&self, id: &EntryId) -> Option<&Arc<Entry>> {
        self.catalog.get(id).filter(|entry| self.shows(entry))
    }

    /// Fails with the closest ids.
    pub fn find(&self, id: &EntryId) -> Result<&Arc<Entry>> {
        self.get(id).ok_or_else(|| Error::UnknownEntry {
            id: id.clone(),
            closest: self.closest(id),
        })
    }

    /// The entry's place in the manifest.
    pub(super) fn position(&self, id: &EntryId) -> Option<usize> {
        self.get(id).and(self.catalog.position(id))
    }

    pub(super) fn iter_from(&self, position: usize) -> impl Iterator<Item = &Arc<Entry>> {
        let rest = &self.catalog.entries()[position..];
        rest.iter().filter(|entry| self.shows(entry))
    }

    /// What agents are told of: the shared entries and this project's, unless archived.
    pub fn of_project<'a>(
        &'a self,
        project: Option<&'a Project>,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.iter().filter(move |entry| {
            let owner = entry.meta.project.as_ref();
            !entry.meta.archived && (owner.is_none() || owner == project)
        })
    }

    /// Those with an entry that is not archived.
    pub fn projects(&self) -> BTreeSet<&Project> {
        let all = self.iter().map(|entry| &entry.meta);
        let live = all.filter(|meta| !meta.archived);
        live.filter_map(|meta| meta.project.as_ref()).collect()
    }

    /// The same without those that only a handover note names, which no person has reviewed.
    pub fn known_projects(&self) -> BTreeSet<&Project> {
        let all = self.iter().map(|entry| &entry.meta);
        let reviewed = all.filter(|meta| !meta.archived && !meta.is_note());
        reviewed.filter_map(|meta| meta.project.as_ref()).collect()
    }

    /// Rises with every change in the store. With the scope it keys a cache; it is never shown.
    pub fn version(&self) -> u64 {
        self.catalog.version()
    }

    /// The size of the whole store's content, for sizing a cache.
    pub fn stored_bytes(&self) -> usize {
        self.catalog.text_bytes()
    }

    pub(super) fn shows(&self, entry: &Entry) -> bool {
        self.scope.reads(entry.meta.project.as_ref())
    }

    fn closest(&self, id: &EntryId) -> Vec<EntryId> {
        let wanted = letter_pairs(id);
        let mut close = Vec::new();
        for other in self.iter().map(|entry| &entry.meta.id) {
            let pairs = letter_pairs(other);
            let shared = pairs.intersection(&wanted).count();
            let mut likeness = 200 * shared / (pairs.len() + wanted.len());
            if id.as_str().len() > 2 && other.as_str().contains(id.as_str()) {
                likeness = likeness.max(50);
            }
            if likeness >= LIKENESS {
                close.push((likeness, other));
            }
        }
        close.stable_sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
        close.truncate(IDS_OFFERED);
        close.into_iter().map(|(_, id)| id.clone()).collect()
    }
}

fn letter_pairs(id: &EntryId) -> BTreeSet<(u8, u8)> {
    let padded = format!("-{id}-");
    padded.bytes().zip(padded.bytes().skip(1)).collect()
}
