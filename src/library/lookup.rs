//! Listing entries by kind and project.

use std::sync::Arc;

use super::Door;
use crate::entry::{Entry, EntryId, Error, Kind, Metadata, Project, Result, quoted};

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

pub struct EntryPage {
    pub items: Vec<Arc<Entry>>,
    /// Where the next page starts, if there is one.
    pub next: Option<EntryId>,
}

impl Door<'_> {
    /// Entries in manifest order. A cursor is an id, so it holds while entries are added or archived.
    pub fn list(
        &self,
        wanted: impl Fn(&Metadata) -> bool,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<EntryPage> {
        let entries = self.entries();
        let mut start = 0;
        if let Some(cursor) = cursor {
            let position = cursor.parse().ok().and_then(|id| entries.position(&id));
            start = position.ok_or_else(|| bad_cursor(cursor))?;
        }
        let mut found = entries.iter_from(start).filter(|entry| wanted(&entry.meta));
        let items = found.by_ref().take(limit).cloned().collect();
        let next = found.next().map(|entry| entry.meta.id.clone());
        Ok(EntryPage { items, next })
    }
}

pub(super) fn bad_cursor(cursor: &str) -> Error {
    Error::refused(format!(
        "The cursor {} is not from this list. Start again without one.",
        quoted(cursor)
    ))
}
