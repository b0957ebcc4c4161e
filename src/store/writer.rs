//! Holds the write lock. It reads from the disk, so that a write never builds on a stale text.

use std::sync::Arc;

use super::batch::Batch;
use super::lock::LockGuard;
use super::{Catalog, Store, external_edits};
use crate::entry::{EntryId, Error, Metadata, RelPath, Result};

pub struct Writer<'a> {
    store: &'a Store,
    _held: LockGuard<'a>,
}

impl<'a> Writer<'a> {
    /// First records the hand edits that were made since the last write.
    pub(super) fn new(store: &'a Store, held: LockGuard<'a>) -> Result<Self> {
        store.mirror.refresh();
        store.mirror.reread_manifest();
        if store.mirror.fault().is_some() {
            return Err(Error::Storage(
                "The store's manifest is damaged or missing, so nothing can be written. \
                 Ask the operator to run `design-mcp verify`."
                    .into(),
            ));
        }
        store.follow_logged_time();
        external_edits::record_all(store)?;
        Ok(Self { store, _held: held })
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        self.store.mirror.catalog()
    }

    /// The catalog, with this entry as its file is at this moment.
    pub fn catalog_for(&self, id: &EntryId) -> Result<Arc<Catalog>> {
        external_edits::record_entry(self.store, id)?;
        Ok(self.catalog())
    }

    /// A skill's file as it is at this moment. `None` if there is none.
    pub fn skill_file(&self, skill: &Metadata, file: &RelPath) -> Result<Option<Vec<u8>>> {
        let content = self.store.skill_file(skill, file)?;
        if let Some(content) = &content {
            external_edits::record_file(self.store, skill, file, content)?;
        }
        Ok(content)
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch::new(self.store)
    }
}
