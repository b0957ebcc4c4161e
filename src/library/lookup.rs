//! Finding entries: by id, or by kind and project.

use std::sync::Arc;

use super::Library;
use crate::entry::{Entry, EntryId, Error, Kind, Metadata, Project, Result, quoted};
use crate::store::Catalog;

/// The default covers every entry that is not archived.
#[derive(Debug, Default)]
pub struct Filter {
    pub kind: Option<Kind>,
    /// The shared entries plus this project's.
    pub project: Option<Project>,
    pub archived_too: bool,
}

impl Filter {
    pub fn admits(&self, meta: &Metadata) -> bool {
        self.kind.is_none_or(|kind| kind == meta.kind)
            && (self.project.is_none() || meta.project.is_none() || meta.project == self.project)
            && (self.archived_too || !meta.archived)
    }
}

pub struct Page<T> {
    pub items: Vec<T>,
    /// Where the next page starts, if there is one.
    pub next: Option<EntryId>,
}

impl Library {
    pub fn entry(&self, id: &EntryId) -> Result<Arc<Entry>> {
        let catalog = self.catalog();
        catalog
            .get(id)
            .cloned()
            .ok_or_else(|| unknown(&catalog, id))
    }

    /// Entries in manifest order. A cursor is an id, so it holds while entries are added or archived.
    pub fn list(
        &self,
        wanted: impl Fn(&Metadata) -> bool,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Page<Arc<Entry>>> {
        let catalog = self.catalog();
        let start = cursor.map_or(Ok(0), |cursor| {
            cursor
                .parse()
                .ok()
                .and_then(|id| catalog.position(&id))
                .ok_or_else(|| {
                    Error::refused(format!(
                        "The cursor {} is not from this list. Start again without one.",
                        quoted(cursor)
                    ))
                })
        })?;
        let mut found = catalog.entries()[start..]
            .iter()
            .filter(|entry| wanted(&entry.meta));
        let items = found.by_ref().take(limit).cloned().collect();
        Ok(Page {
            items,
            next: found.next().map(|entry| entry.meta.id.clone()),
        })
    }
}

/// The error for an id that no entry has, with the closest ids.
pub fn unknown(catalog: &Catalog, id: &EntryId) -> Error {
    let wanted = letter_pairs(id);
    let likeness = |other: &EntryId| {
        let pairs = letter_pairs(other);
        let shared = pairs.iter().filter(|pair| wanted.contains(pair)).count();
        let inside = other.as_str().contains(id.as_str()) && id.as_str().len() > 2;
        (200 * shared / (pairs.len() + wanted.len())).max(if inside { 50 } else { 0 })
    };
    let ids = catalog.entries().iter().map(|entry| &entry.meta.id);
    let mut close: Vec<_> = ids
        .map(|other| (likeness(other), other.as_str()))
        .filter(|found| found.0 >= 35)
        .collect();
    close.sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
    let names: Vec<&str> = close.iter().take(3).map(|(_, name)| *name).collect();
    let hint = if names.is_empty() {
        String::new()
    } else {
        format!(" Did you mean {}?", names.join(", "))
    };
    Error::NotFound(format!(
        "No entry has the id {id}.{hint} design_list_entries shows all ids."
    ))
}

fn letter_pairs(id: &EntryId) -> std::collections::BTreeSet<(u8, u8)> {
    let padded = || {
        b"-".iter()
            .chain(id.as_str().as_bytes())
            .chain(b"-")
            .copied()
    };
    std::collections::BTreeSet::from_iter(padded().zip(padded().skip(1)))
}
