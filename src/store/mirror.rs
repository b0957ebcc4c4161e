//! Keeps the catalog in memory in step with the files, without the write lock.
//!
//! A writer changes the length of `.lock` before it acknowledges, and each request looks at that.
//! Hand edits give no such sign, so a request also looks at every file if none has for a second.
//! No timer runs: an idle server does nothing.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::io::Errno;

use super::catalog::Catalog;
use super::disk::{Disk, Stat};
use super::layout::{self, LOCK, MANIFEST};
use super::{kept, locked, manifest};
use crate::entry::{Body, Clock, Entry, EntryId, Error, Metadata, RelPath, Result, Revision};

const SCAN_AFTER: Duration = Duration::from_millis(1000);
/// Until then, other requests use the catalog they have while one of them scans.
const STALE_AFTER: Duration = Duration::from_millis(1700);

/// Entries that may have been edited by hand, each with what this process last saw of it.
pub type Suspects = HashMap<EntryId, Option<Arc<Body>>>;

pub struct Mirror {
    disk: Arc<dyn Disk>,
    clock: Arc<dyn Clock>,
    lock_file: RelPath,
    /// Held for moments only, never across I/O.
    published: Mutex<Published>,
    /// Held while files are read, never across a sync.
    seen: Mutex<Seen>,
}

#[derive(Clone, Default)]
struct Published {
    catalog: Arc<Catalog>,
    sign: Option<Stat>,
    scanned: Option<Instant>,
    /// Why the manifest cannot be used. The last good catalog is served meanwhile.
    fault: Option<Arc<str>>,
}

#[derive(Default)]
struct Seen {
    manifest: Option<Stat>,
    manifest_revision: Option<Revision>,
    /// By position in the catalog. `None` has the file read again.
    files: Vec<Option<Stat>>,
    suspects: Suspects,
}

impl Mirror {
    pub fn new(disk: Arc<dyn Disk>, clock: Arc<dyn Clock>) -> Self {
        Self {
            disk,
            clock,
            lock_file: layout::path(LOCK),
            published: Mutex::default(),
            seen: Mutex::default(),
        }
    }

    /// The catalog as last published, without a look at the disk.
    pub fn catalog(&self) -> Arc<Catalog> {
        locked(&self.published).catalog.clone()
    }

    pub fn fault(&self) -> Option<Arc<str>> {
        locked(&self.published).fault.clone()
    }

    /// Scans if the catalog may be out of date, and says whether it did.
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

    /// Reads the manifest if it changed, and these entries whatever their times say.
    pub fn reread(&self, ids: &[EntryId]) {
        self.read_again(&mut locked(&self.seen), ids);
    }

    /// Shows a finished write to this process, and gives other processes the sign.
    pub fn announce(&self, ids: &[EntryId]) {
        let mut seen = locked(&self.seen);
        self.read_again(&mut seen, ids);
        // A length, since times are coarse and a full disk takes no bytes.
        let len = self.sign().map_or(0, |stat| stat.len);
        if let Err(cause) = self.disk.truncate(&self.lock_file, (len + 1) % 4096) {
            log::warn!("other processes may see this write a second late: {cause}");
        }
        let sign = self.sign();
        let mut published = locked(&self.published);
        // If the write could not be read back, the next request tries again.
        let is_read = |id| {
            published
                .catalog
                .get(id)
                .is_some_and(|entry| entry.body.is_ok())
        };
        if published.fault.is_some() || !ids.iter().all(is_read) {
            published.scanned = None;
        }
        published.sign = sign;
    }

    pub fn suspects(&self) -> Vec<EntryId> {
        locked(&self.seen).suspects.keys().cloned().collect()
    }

    /// What this process saw of a suspect before it changed.
    pub fn earlier_body(&self, id: &EntryId) -> Option<Arc<Body>> {
        locked(&self.seen).suspects.get(id).cloned().flatten()
    }

    pub fn clear_suspect(&self, id: &EntryId) {
        locked(&self.seen).suspects.remove(id);
    }

    fn sign(&self) -> Option<Stat> {
        self.disk.stat(&self.lock_file).ok()
    }

    /// The time since the last scan; endless once another process has written.
    fn age(&self) -> Duration {
        let sign = self.sign();
        let published = locked(&self.published);
        published
            .scanned
            .filter(|_| published.sign == sign)
            .map_or(Duration::MAX, |scanned| scanned.elapsed())
    }

    fn scan(&self, seen: &mut Seen) {
        let (sign, started) = (self.sign(), Instant::now());
        self.read_manifest(seen);
        let catalog = self.catalog();
        let changed = catalog.entries().iter().enumerate().filter(|(at, entry)| {
            seen.files[*at].is_none_or(|known| self.disk.stat(&entry.meta.path).ok() != Some(known))
        });
        let changed: Vec<usize> = changed.map(|(at, _)| at).collect();
        drop(catalog);
        changed.into_iter().for_each(|at| self.read_entry(seen, at));
        let mut published = locked(&self.published);
        (published.sign, published.scanned) = (sign, Some(started));
    }

    fn read_again(&self, seen: &mut Seen, ids: &[EntryId]) {
        self.read_manifest(seen);
        for id in ids {
            let position = self.catalog().position(id);
            position
                .into_iter()
                .for_each(|at| self.read_entry(seen, at));
        }
    }

    fn settled_stat(&self, path: &RelPath) -> Option<Stat> {
        self.disk.stat(path).ok()?.settled(self.clock.now())
    }

    fn read_manifest(&self, seen: &mut Seen) {
        let path = layout::path(MANIFEST);
        let stat = self.settled_stat(&path);
        if stat.is_some() && stat == seen.manifest {
            return;
        }
        let read = self.disk.read(&path);
        if is_shortage(&read) && seen.manifest_revision.is_some() {
            return;
        }
        let read = read.map_err(|cause| cause.to_string()).and_then(|bytes| {
            let revision = Some(Revision::of(&bytes));
            if revision != seen.manifest_revision {
                self.set_rows(seen, manifest::parse(&bytes)?);
                seen.manifest_revision = revision;
            }
            Ok(())
        });
        seen.manifest = stat.filter(|_| read.is_ok());
        let fault = read.err().map(Arc::from);
        let before = std::mem::replace(&mut locked(&self.published).fault, fault.clone());
        if let (None, Some(cause), Some(_)) = (before, fault, seen.manifest_revision) {
            log::error!(
                "{MANIFEST} cannot be used, so writes are refused until it is mended: {cause}"
            );
        }
    }

    fn set_rows(&self, seen: &mut Seen, rows: Vec<Metadata>) {
        let old = self.catalog();
        let (files, entries) = rows
            .into_iter()
            .map(|meta| {
                match old
                    .position(&meta.id)
                    .map(|at| (seen.files[at], &old.entries()[at]))
                {
                    Some((stat, entry)) if entry.meta == meta => (stat, entry.clone()),
                    Some((stat, entry)) if entry.meta.path == meta.path => (
                        stat,
                        Arc::new(Entry {
                            meta,
                            body: entry.body.clone(),
                        }),
                    ),
                    _ => {
                        let (stat, body) = self.load(&meta, None, &mut seen.suspects);
                        (stat, Arc::new(Entry { meta, body }))
                    }
                }
            })
            .unzip();
        seen.files = files;
        Arc::make_mut(&mut locked(&self.published).catalog).set_all(entries);
    }

    fn read_entry(&self, seen: &mut Seen, at: usize) {
        let old = self.catalog().entries()[at].clone();
        let (stat, body) = self.load(&old.meta, Some(&old.body), &mut seen.suspects);
        seen.files[at] = stat;
        if body != old.body {
            let entry = Arc::new(Entry {
                meta: old.meta.clone(),
                body,
            });
            Arc::make_mut(&mut locked(&self.published).catalog).set(at, entry);
        }
    }

    fn load(
        &self,
        meta: &Metadata,
        before: Option<&Result<Arc<Body>>>,
        suspects: &mut Suspects,
    ) -> (Option<Stat>, Result<Arc<Body>>) {
        // Before the read, so that an edit in between shows at the next scan.
        let stat = self.disk.stat(&meta.path).ok();
        let read = self.disk.read(&meta.path);
        if let Some(known) = before.filter(|_| is_shortage(&read)) {
            return (None, known.clone());
        }
        let text = match as_text(read) {
            Ok(text) => text,
            Err(cause) => {
                if before.is_none_or(Result::is_ok) {
                    log::error!("entry {} cannot be read: {cause}", meta.id);
                }
                let advice = "Ask the operator to run `design-mcp verify`.";
                return (
                    None,
                    Err(Error::Storage(format!(
                        "The file of {} cannot be read: {cause}. {advice}",
                        meta.id
                    ))),
                );
            }
        };
        let revision = Revision::of(text.as_bytes());
        let before = before.and_then(|body| body.as_ref().ok());
        let label = kept::label(&*self.disk, &(&meta.id).into()).ok().flatten();
        let last_known = label
            .map(|label| label.revision)
            .or(before.map(|body| body.revision));
        if last_known.is_some_and(|known| known != revision) {
            suspects
                .entry(meta.id.clone())
                .or_insert_with(|| before.cloned());
        }
        let written = label
            .filter(|label| label.revision == revision)
            .map(|label| label.at);
        let updated_at = written
            .or(stat.map(|stat| stat.modified))
            .unwrap_or_default();
        (
            stat.and_then(|stat| stat.settled(self.clock.now())),
            Ok(Arc::new(Body {
                text,
                revision,
                updated_at,
            })),
        )
    }
}

/// The text of an entry's file, or the cause in a few words.
pub fn read_text(disk: &dyn Disk, path: &RelPath) -> std::result::Result<String, String> {
    as_text(disk.read(path))
}

/// Running out of descriptors says nothing about a file, so what is known of it stays.
fn is_shortage(read: &io::Result<Vec<u8>>) -> bool {
    matches!(
        read.as_ref().err().and_then(Errno::from_io_error),
        Some(Errno::MFILE | Errno::NFILE)
    )
}

fn as_text(read: io::Result<Vec<u8>>) -> std::result::Result<String, String> {
    match read {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| "it is not UTF-8".into()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err("it is missing".into()),
        Err(cause) => Err(cause.to_string()),
    }
}
