//! Reading the history and the audit log.

pub use super::audit::{IndexedLine, Log};
use super::disk::optional;
use super::history::{SnapshotName, if_intact, is_snapshot_name};
use super::{Snapshot, Store, layout, unreadable};
use crate::entry::{RelPath, Result, Revision, Target, Timestamp};

/// One page of a history or of the log, newest first.
pub struct Recent<T> {
    pub items: Vec<T>,
    /// The cursor for the older ones, if there are any.
    pub next: Option<String>,
    /// How many damaged items were passed over.
    pub damaged: usize,
}

impl Store {
    /// Snapshots saved after `after`, without their content. `None` if `cursor` names none of them.
    pub fn versions(
        &self,
        target: &Target,
        after: Option<Timestamp>,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Option<Recent<Snapshot>>> {
        let order = self.order(target).map_err(unreadable)?;
        let is_wanted = |item: &SnapshotName| Some(item.saved_at) > after;
        let wanted = &order.items[..order.items.partition_point(is_wanted)];
        let start = match cursor {
            None => Some(0),
            Some(cursor) => wanted
                .iter()
                .position(|item| item.name.strip_suffix(".json") == Some(cursor)),
        };
        let Some(start) = start else { return Ok(None) };
        let mut page = Recent {
            items: Vec::new(),
            next: None,
            damaged: order.damaged.len(),
        };
        for item in &wanted[start..] {
            if page.items.len() == limit {
                page.next = item.name.strip_suffix(".json").map(String::from);
                break;
            }
            match self.read_snapshot(target, &item.name)? {
                Some(snapshot) => page.items.push(Snapshot {
                    content: Vec::new(),
                    ..snapshot
                }),
                None => page.damaged += 1,
            }
        }
        Ok(Some(page))
    }

    /// The newest snapshot with this revision.
    pub fn snapshot(&self, target: &Target, revision: Revision) -> Result<Option<Snapshot>> {
        for name in self.snapshot_names(target, revision)? {
            if let Some(found) = self.read_snapshot(target, &name)?
                && found.revision == revision
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The length of that snapshot's file, which is a little more than that of its content.
    pub fn snapshot_len(&self, target: &Target, revision: Revision) -> Option<u64> {
        let name = self.snapshot_names(target, revision).ok()?.pop()?;
        let path = layout::history(target).join(&RelPath::trusted(name));
        Some(self.disk.stat(&path).ok()?.len)
    }

    /// The bytes that the target's snapshots take on disk, in whole blocks.
    pub fn history_bytes(&self, target: &Target) -> Result<u64> {
        let files = self.disk.walk(&layout::history(target), &|_| true);
        let files = files.map_err(unreadable)?.into_iter();
        Ok(files.map(|(_, stat)| stat.len.next_multiple_of(4096)).sum())
    }

    pub fn has_erased_history(&self, target: &Target) -> bool {
        self.disk.stat(&layout::erased_history(target)).is_ok()
    }

    /// The version that the write at this time replaced.
    pub(super) fn replaced_at(&self, target: &Target, at: Timestamp) -> Option<Snapshot> {
        let order = self.order(target).ok()?;
        let item = order.items.iter().find(|item| item.saved_at == at)?;
        self.read_snapshot(target, &item.name).ok()?
    }

    /// Newest first. File names end in the revision, so usually no snapshot has to be read.
    fn snapshot_names(&self, target: &Target, revision: Revision) -> Result<Vec<String>> {
        let short = revision.short();
        let ending = format!("-{short}.json");
        let listed = optional(self.disk.list(&layout::history(target))).map_err(unreadable)?;
        let mut names = listed.unwrap_or_default();
        names.retain(|name| name.ends_with(&ending) && is_snapshot_name(name));
        if names.len() == 1 {
            return Ok(names);
        }
        let order = self.order(target).map_err(unreadable)?;
        let same = order.items.iter().filter(|item| item.revision == short);
        Ok(same.map(|item| item.name.clone()).collect())
    }

    fn read_snapshot(&self, target: &Target, name: &str) -> Result<Option<Snapshot>> {
        let path = layout::history(target).join(&RelPath::trusted(name));
        if_intact(Snapshot::read(&*self.disk, &path)).map_err(unreadable)
    }
}
