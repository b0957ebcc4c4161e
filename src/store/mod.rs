//! The data directory: a catalog in memory for reading, and batches under one lock for writing.

mod action;
mod audit;
mod baseline;
mod batch;
mod catalog;
mod commit;
pub mod disk;
pub mod erase;
mod external_edits;
#[cfg(any(test, fuzzing))]
pub mod fake;
mod folder;
mod history;
pub mod history_pages;
pub mod layout;
mod lock;
mod manifest;
pub mod memory;
mod mirror;
pub mod proposals;
mod rewrite;
mod seed;
mod size;
#[cfg(test)]
mod tests;
mod times;
pub mod verify;
mod weight;
mod writer;
mod writes;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

pub use action::{Action, LoggedAction};
pub use audit::{AuditLine, Remarks};
pub use batch::{Batch, Reason};
pub use catalog::Catalog;
pub use disk::make_dir;
pub use folder::Folder;
pub use history::Snapshot;
pub use lock::{LockGuard, WriteLock};
pub use manifest::Manifest;
pub use seed::Seed;
pub use size::Size;
pub use writer::Writer;

use crate::entry::{Clock, Error, Metadata, RelPath, Result, Target, Timestamp};
use disk::{Disk, FileKind, Stat, optional};

/// How long a write waits for the lock.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// How long the start and an erase wait for it.
const LONG_LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// Writes stop when the disk has less room than this, so that erasing, logs and backups still work.
pub const RESERVE_BYTES: u64 = 128 << 20;
/// A request that notices more hand edits than this leaves their recording to a thread.
const FEW_EDITS: usize = 8;

pub struct Store {
    this: Weak<Self>,
    disk: Arc<dyn Disk>,
    clock: Arc<dyn Clock>,
    mirror: mirror::Mirror,
    lock: WriteLock,
    orders: Mutex<HashMap<Target, Arc<history::Order>>>,
    audit_index: Mutex<Arc<audit::AuditIndex>>,
    proposals: proposals::ProposalCache,
    size_limit: size::SizeLimit,
    last_write: Mutex<Timestamp>,
    in_doubt: AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Ok,
    /// A write's outcome is unknown until recovery has run.
    InDoubt,
    Unreadable,
    /// The disk is down to its reserve, so writes are refused.
    Full,
}

impl Health {
    /// The `status` of `/health`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::InDoubt => "in_doubt",
            Self::Unreadable => "unreadable",
            Self::Full => "disk_full",
        }
    }
}

impl Store {
    /// Recovers, seeds and loads. An error is for the operator, and may name files.
    pub fn open(disk: Arc<dyn Disk>, clock: Arc<dyn Clock>, seed: &Seed) -> Result<Arc<Self>> {
        let store = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            mirror: mirror::Mirror::new(disk.clone(), clock.clone()),
            disk,
            clock,
            lock: WriteLock::new(layout::path(layout::LOCK)),
            orders: Mutex::default(),
            audit_index: Mutex::default(),
            proposals: proposals::ProposalCache::default(),
            size_limit: size::SizeLimit::default(),
            last_write: Mutex::default(),
            in_doubt: AtomicBool::new(false),
        });
        let disk = &*store.disk;
        // An earlier process may have died between making `.staging/` and syncing its name.
        disk.sync(&RelPath::root()).map_err(unwritable)?;
        // Most starts have nothing to write, and need not wait for a backup that holds the lock.
        if commit::is_pending(disk).map_err(unreadable)? || !seed.compare(disk)?.is_seeded() {
            store.recover_and_seed(seed)?;
        }
        store.mirror.refresh();
        if store.mirror.suspect_count() > 0 {
            store.catch_up();
        }
        match store.mirror.fault() {
            Some(cause) => Err(manifest::damaged(cause)),
            None => Ok(store),
        }
    }

    fn recover_and_seed(&self, seed: &Seed) -> Result<()> {
        let held = self.lock(LONG_LOCK_TIMEOUT, &|| true)?;
        seed.apply(self)?;
        self.mirror.announce(&[]);
        // A full disk must not stop the start. The first write tries again.
        let _ = Writer::new(self, held).and_then(|_writer| external_edits::begin_baselines(self));
        Ok(())
    }

    /// Every entry, with all acknowledged writes and any hand edit older than two seconds.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.refresh();
        self.mirror.catalog()
    }

    /// Scans the files if that is due. It may write: it recovers, and records hand edits.
    fn refresh(&self) {
        // An erase that was killed after its commit has not changed the lock file.
        if rewrite::is_unfinished(&*self.disk) {
            self.catch_up();
        }
        if !self.mirror.refresh() {
            return;
        }
        let edits = self.mirror.suspect_count();
        if edits > FEW_EDITS
            && let Some(store) = self.this.upgrade()
        {
            // If no thread can be started, the next scan tries again.
            let _ = std::thread::Builder::new().spawn(move || store.catch_up());
        } else if edits > 0
            || self.in_doubt.load(Ordering::Relaxed)
            || commit::is_pending(&*self.disk).unwrap_or(false)
        {
            self.catch_up();
        }
    }

    /// Recovers and records hand edits, unless another writer holds the lock and will do so.
    fn catch_up(&self) {
        let _ = self.writer_within(Duration::ZERO);
    }

    fn writer_within(&self, timeout: Duration) -> Result<Writer<'_>> {
        Writer::new(self, self.lock(timeout, &|| true)?)
    }

    /// Waits for the lock. A write that had to wait, and is no longer wanted, does not begin.
    pub fn writer(&self, is_wanted: &dyn Fn() -> bool) -> Result<Writer<'_>> {
        Writer::new(self, self.lock(LOCK_TIMEOUT, is_wanted)?)
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn health(&self) -> Health {
        self.refresh();
        match self.mirror.fault() {
            Some(_) => Health::Unreadable,
            None if self.in_doubt.load(Ordering::Relaxed) => Health::InDoubt,
            None if self.is_full() => Health::Full,
            None => Health::Ok,
        }
    }

    /// The files in a skill's folder, by their paths within it. `SKILL.md` is one of them.
    pub fn skill_files(&self, skill: &Metadata) -> Result<Vec<(RelPath, Stat)>> {
        skill_files(&*self.disk, skill).map_err(unreadable)
    }

    /// `None` if the skill has no such file.
    pub fn skill_file(&self, skill: &Metadata, file: &RelPath) -> Result<Option<Vec<u8>>> {
        let Some(folder) = skill.folder().filter(|_| !file.is_clutter()) else {
            return Ok(None);
        };
        optional(self.disk.read(&folder.join(file))).map_err(|cause| {
            Error::refused(format!(
                "The file {file} of {} cannot be used: {cause}.",
                skill.id
            ))
        })
    }

    pub fn skill_file_stat(&self, skill: &Metadata, file: &RelPath) -> Option<Stat> {
        self.disk.stat(&skill.folder()?.join(file)).ok()
    }

    /// The header of the baseline at `path`, if there is an undamaged one.
    fn baseline_header(&self, path: &RelPath) -> Result<Option<baseline::Header>> {
        baseline::header(&*self.disk, path).map_err(unreadable)
    }

    fn check_reserve(&self) -> Result<()> {
        if self.is_full() {
            let cause = format!(
                "writes stop when less than {} MiB are free",
                RESERVE_BYTES >> 20
            );
            log::error!("the store's disk is full: {cause}");
            return Err(Error::DiskFull { cause });
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.disk.room().is_ok_and(|room| room < RESERVE_BYTES)
    }

    /// Takes the lock, and finishes or discards a write that was interrupted.
    fn lock(&self, timeout: Duration, is_wanted: &dyn Fn() -> bool) -> Result<LockGuard<'_>> {
        let acquired = self.lock.acquire(&*self.disk, timeout, is_wanted);
        let Some(held) = acquired.map_err(unwritable)? else {
            if !is_wanted() {
                return Err(Error::Abandoned);
            }
            let seconds = timeout.as_secs();
            if rewrite::is_under_way(&*self.disk) {
                return Err(Error::Erasing { seconds });
            }
            return Err(Error::Busy { seconds });
        };
        let disk = &*self.disk;
        let was_interrupted = commit::is_pending(disk).map_err(unwritable)?;
        if was_interrupted {
            if let Err(cause) = commit::finish_or_undo(disk) {
                self.in_doubt.store(true, Ordering::Relaxed);
                return Err(unsettled(cause));
            }
            commit::clear_staging(disk).map_err(unwritable)?;
        }
        if self.in_doubt.swap(false, Ordering::Relaxed) || was_interrupted {
            log::warn!("settled an interrupted write");
            self.mirror.rescan();
            self.mirror.announce(&[]);
        }
        Ok(held)
    }

    fn commit(&self, transaction: &commit::Transaction) -> Result<()> {
        // Recovery may yet change the files that this write is based on.
        if self.in_doubt.load(Ordering::Relaxed) {
            return Err(unsettled(io::Error::other("recovery has yet to run")));
        }
        // A panic during the commit leaves the store in doubt.
        let _doubt = DoubtOnPanic(&self.in_doubt);
        commit::commit(&*self.disk, transaction).inspect_err(|error| self.remember_doubt(error))
    }

    fn remember_doubt(&self, error: &Error) {
        if matches!(error, Error::InDoubt { .. }) {
            self.in_doubt.store(true, Ordering::Relaxed);
        }
    }
}

struct DoubtOnPanic<'a>(&'a AtomicBool);

impl Drop for DoubtOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Ordering::Relaxed);
    }
}

fn skill_files(disk: &dyn Disk, skill: &Metadata) -> io::Result<Vec<(RelPath, Stat)>> {
    let Some(folder) = skill.folder() else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    for (path, stat) in disk.walk(&folder, &|path| !path.is_clutter())? {
        // A name that no caller could ask for is left out.
        let file = path
            .below(&folder)
            .and_then(|file| file.as_str().parse().ok());
        if let (Some(file), FileKind::File) = (file, stat.kind) {
            files.push((file, stat));
        }
    }
    Ok(files)
}

fn unreadable(cause: io::Error) -> Error {
    log::error!("the store cannot be read: {cause}");
    Error::Storage(format!(
        "The store cannot be read: {cause}. Try again, and tell the operator if it persists."
    ))
}

fn unwritable(cause: io::Error) -> Error {
    log::error!("the store cannot be written: {cause}");
    let what = match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            let cause = cause.to_string();
            return Error::DiskFull { cause };
        }
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => {
            "The server's disk is read-only"
        }
        _ => "The store cannot be written",
    };
    Error::Storage(format!(
        "{what} ({cause}). Nothing was changed. Tell the operator, then try again."
    ))
}

fn in_doubt(cause: io::Error) -> Error {
    log::error!("a write was interrupted, and is in doubt until recovery has run: {cause}");
    let cause = cause.to_string();
    Error::InDoubt { cause }
}

fn unsettled(cause: io::Error) -> Error {
    let message = format!("an interrupted write cannot be settled: {cause}");
    unwritable(io::Error::new(cause.kind(), message))
}
