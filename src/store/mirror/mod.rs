//! Keeps the catalog in memory in step with the files, without the write lock.
//!
//! A writer changes the length of `.lock` before it acknowledges, and each request looks at that.
//! Hand edits leave that file alone, so a request also looks at every file if none has for a second.
//! No timer runs: an idle server does nothing.

mod read;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::catalog::Catalog;
use super::disk::{Disk, Stat};
use super::layout::{self, LOCK};
use crate::concurrency::locked;
use crate::entry::{Body, Clock, Entry, EntryId, Metadata, Revision, Timestamp};
use crate::sort::StableSort;

const SCAN_AFTER: Duration = Duration::from_millis(1000);
/// Up to this age, a request uses the last catalog rather than wait for another's scan.
const STALE_AFTER: Duration = Duration::from_millis(1700);

/// Entries that may have been edited by hand. One with no baseline has its earlier content here.
type Suspects = HashMap<EntryId, Option<Arc<Body>>>;

pub struct Mirror {
    disk: Arc<dyn Disk>,
    clock: Arc<dyn Clock>,
    /// Never held during I/O.
    published: Mutex<Published>,
    /// Held while files are read, never across a sync.
    seen: Mutex<ScanState>,
}

#[derive(Default)]
struct Published {
    catalog: Arc<Catalog>,
    lock_stat: Option<Stat>,
    scanned: Option<Timestamp>,
    /// Why the manifest cannot be used. The last good catalog is served meanwhile.
    fault: Option<String>,
}

/// A change of the manifest that this process is about to commit.
pub struct ExpectedManifest {
    pub from: Revision,
    pub to: Revision,
    /// The new and the changed ones.
    pub rows: Vec<Metadata>,
}

#[derive(Default)]
struct ScanState {
    expected: Option<ExpectedManifest>,
    manifest: Option<Stat>,
    manifest_revision: Option<Revision>,
    /// By position in the catalog. `None` makes the next scan read the file.
    files: Vec<Option<Stat>>,
    suspects: Suspects,
    is_manifest_suspect: bool,
    /// Used in place of the baseline of a manifest that has none.
    earlier_catalog: Option<Arc<Catalog>>,
}

impl Mirror {
    pub fn new(disk: Arc<dyn Disk>, clock: Arc<dyn Clock>) -> Self {
        Self {
            disk,
            clock,
            published: Mutex::default(),
            seen: Mutex::default(),
        }
    }

    /// The catalog as last published, without a look at the disk.
    pub fn catalog(&self) -> Arc<Catalog> {
        locked(&self.published).catalog.clone()
    }

    pub fn fault(&self) -> Option<String> {
        locked(&self.published).fault.clone()
    }

    /// Scans if the catalog may be out of date, and returns whether it did.
    pub fn refresh(&self) -> bool {
        let mut seen = match self.age() {
            age if age < SCAN_AFTER => return false,
            age if age < STALE_AFTER => match self.seen.try_lock() {
                Ok(seen) => seen,
                Err(_) => return false,
            },
            _ => locked(&self.seen),
        };
        let due = self.age() >= SCAN_AFTER;
        if due {
            self.scan(&mut seen);
        }
        due
    }

    pub fn rescan(&self) {
        self.scan(&mut locked(&self.seen));
    }

    /// Makes the next request scan every file.
    pub fn expire(&self) {
        locked(&self.published).scanned = None;
    }

    /// If the manifest then has the expected hash, it is not parsed again.
    pub fn expect(&self, expected: ExpectedManifest) {
        locked(&self.seen).expected = Some(expected);
    }

    /// Reads the manifest if it changed.
    pub fn reread_manifest(&self) {
        self.read_manifest(&mut locked(&self.seen));
    }

    /// Reads the entry's file whatever its times say.
    pub fn reread_entry(&self, id: &EntryId) -> Option<Arc<Entry>> {
        let mut seen = locked(&self.seen);
        let at = self.catalog().position(id)?;
        self.read_entry(&mut seen, at);
        self.catalog().get(id).cloned()
    }

    /// Shows a finished write to this process, and changes the lock file's length, so that other
    /// processes reload.
    pub fn announce(&self, ids: &[EntryId]) {
        let mut seen = locked(&self.seen);
        self.read_manifest(&mut seen);
        for id in ids {
            // Not within the `if`: a catalog that is still held would be copied when it changes.
            let position = self.catalog().position(id);
            if let Some(at) = position {
                self.read_entry(&mut seen, at);
            }
        }
        // The length is the signal: a modification time is too coarse, and a full disk refuses content.
        let len = self.lock_stat().map_or(0, |stat| stat.len);
        if let Err(cause) = self.disk.truncate(&layout::path(LOCK), (len + 1) % 4096) {
            log::warn!("other processes may see this write a second late: {cause}");
        }
        let lock_stat = self.lock_stat();
        let mut published = locked(&self.published);
        // If the write could not be read back, the next request tries again.
        let catalog = &published.catalog;
        let is_read = |id| catalog.get(id).is_some_and(|entry| entry.body.is_ok());
        if published.fault.is_some() || !ids.iter().all(is_read) {
            published.scanned = None;
        }
        published.lock_stat = lock_stat;
        Arc::make_mut(&mut published.catalog).raise_version();
    }

    /// In the order in which their files were saved.
    pub fn suspects(&self) -> Vec<EntryId> {
        let mut ids: Vec<EntryId> = locked(&self.seen).suspects.keys().cloned().collect();
        let catalog = self.catalog();
        let saved = |id: &EntryId| Some(catalog.get(id)?.body.as_ref().ok()?.updated_at);
        ids.stable_sort_by(|a, b| (saved(a), a).cmp(&(saved(b), b)));
        ids
    }

    /// How many files may have been edited by hand, the manifest among them.
    pub fn suspect_count(&self) -> usize {
        let seen = locked(&self.seen);
        seen.suspects.len() + usize::from(seen.is_manifest_suspect)
    }

    pub fn manifest_revision(&self) -> Option<Revision> {
        locked(&self.seen).manifest_revision
    }

    /// What this process saw before a manifest with no baseline changed.
    pub fn earlier_catalog(&self) -> Option<Arc<Catalog>> {
        locked(&self.seen).earlier_catalog.clone()
    }

    pub fn clear_manifest_suspicion(&self) {
        let mut seen = locked(&self.seen);
        seen.is_manifest_suspect = false;
        seen.earlier_catalog = None;
    }

    /// What this process saw of a suspect before it changed.
    pub fn earlier_body(&self, id: &EntryId) -> Option<Arc<Body>> {
        locked(&self.seen).suspects.get(id).cloned().flatten()
    }

    pub fn clear_suspect(&self, id: &EntryId) {
        locked(&self.seen).suspects.remove(id);
    }

    fn lock_stat(&self) -> Option<Stat> {
        self.disk.stat(&layout::path(LOCK)).ok()
    }

    /// The time since the last scan, or the maximum if another process wrote or the clock stepped back.
    fn age(&self) -> Duration {
        let lock_stat = self.lock_stat();
        let published = locked(&self.published);
        let now = self.clock.now();
        match published.scanned {
            Some(scanned) if published.lock_stat == lock_stat && scanned <= now => {
                now.since(scanned)
            }
            _ => Duration::MAX,
        }
    }

    fn scan(&self, seen: &mut ScanState) {
        let lock_stat = self.lock_stat();
        let started = self.clock.now();
        self.read_manifest(seen);
        for at in self.changed_files(seen) {
            self.read_entry(seen, at);
        }
        let mut published = locked(&self.published);
        if published.lock_stat != lock_stat {
            // Another process wrote, perhaps a skill's file or a snapshot, which the catalog does not hold.
            Arc::make_mut(&mut published.catalog).raise_version();
        }
        published.lock_stat = lock_stat;
        published.scanned = Some(started);
    }
}
