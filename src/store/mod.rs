//! The files: a catalog in memory for reading, and one locked way to change them.

mod audit;
mod catalog;
mod change;
mod commit;
pub mod disk;
#[cfg(any(test, fuzzing))]
pub mod fake;
mod folder;
mod history;
mod kept;
pub mod layout;
mod lock;
mod manifest;
mod mirror;
pub mod past;
pub mod proposals;
mod seed;

pub mod verify;
mod writer;

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use audit::{AuditLine, Remarks};
pub use catalog::Catalog;
pub use change::{Action, Change, Reason};
pub use commit::make_dir;
pub use folder::Folder;
pub use history::Snapshot;
pub use lock::WriteLock;
pub use manifest::Manifest;

pub use seed::Seed;

pub use writer::Writer;

use crate::entry::{Clock, Error, Metadata, RelPath, Result, Revision, Target, Timestamp};
use commit::Failure;
use disk::{Disk, FileKind, Stat, optional};

/// How long a write waits for the lock.
pub const PATIENCE: Duration = Duration::from_secs(10);

pub struct Store {
    disk: Arc<dyn Disk>,
    clock: Arc<dyn Clock>,
    mirror: mirror::Mirror,
    lock: WriteLock,
    history: history::History,
    audit: audit::AuditLog,
    proposals: proposals::Known,
    last_write: Mutex<Timestamp>,
    in_doubt: AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Ok,
    /// A write's outcome is unknown until recovery has run.
    InDoubt,
    Unreadable,
}

impl Health {
    /// The `status` of `/health`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::InDoubt => "in_doubt",
            Self::Unreadable => "unreadable",
        }
    }
}

impl Store {
    /// Recovers, seeds and loads. An error is for the operator, and may name files.
    pub fn open(disk: Arc<dyn Disk>, clock: Arc<dyn Clock>, seed: &Seed) -> Result<Self> {
        let store = Self {
            mirror: mirror::Mirror::new(disk.clone(), clock.clone()),
            disk,
            clock,
            lock: WriteLock::new(layout::path(layout::LOCK)),
            history: history::History::default(),
            audit: audit::AuditLog::default(),
            proposals: proposals::Known::default(),
            last_write: Mutex::default(),
            in_doubt: AtomicBool::new(false),
        };
        let disk = &*store.disk;
        // An earlier process may have died between making `.staging/` and syncing its name.
        disk.sync(&RelPath::root()).map_err(unwritable)?;
        // Most starts have nothing to write, and need not wait for a backup that holds the lock.
        if commit::is_pending(disk).map_err(unreadable)? || !seed.is_applied(disk)? {
            let _held = store.lock(PATIENCE * 6)?;
            seed.apply(disk, |transaction| store.commit(transaction))?;
            store.mirror.announce(&[]);
        }
        store.mirror.refresh();
        store.tidy();
        store
            .mirror
            .fault()
            .map_or(Ok(store), |cause| Err(seed::damaged_manifest(&cause)))
    }

    /// Every entry, with all acknowledged writes and any hand edit older than two seconds.
    pub fn catalog(&self) -> Arc<Catalog> {
        if self.mirror.refresh() {
            self.tidy();
        }
        self.mirror.catalog()
    }

    /// Becoming the writer recovers and records hand edits. If one is at work, it does that.
    fn tidy(&self) {
        let is_unsettled = self.in_doubt.load(Ordering::Relaxed)
            || commit::is_pending(&*self.disk).unwrap_or(false);
        if is_unsettled || !self.mirror.suspects().is_empty() {
            let _ = Writer::new(self, Duration::ZERO);
        }
    }

    /// Waits for the lock. A write that is no longer wanted by then does not begin.
    pub fn writer(&self, is_wanted: &dyn Fn() -> bool) -> Result<Writer<'_>> {
        let writer = Writer::new(self, PATIENCE)?;
        if is_wanted() {
            Ok(writer)
        } else {
            Err(Error::Abandoned)
        }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn health(&self) -> Health {
        self.catalog();
        match self.mirror.fault() {
            Some(_) => Health::Unreadable,
            None if self.in_doubt.load(Ordering::Relaxed) => Health::InDoubt,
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

    /// Brings a hand edit of a skill's file into its history, unless a write is under way.
    pub fn notice_edit(&self, skill: &Metadata, file: &RelPath, content: &[u8]) {
        let label = kept::label(
            &*self.disk,
            &Target::new(skill.id.clone(), Some(file.clone())),
        );
        if label
            .ok()
            .flatten()
            .is_some_and(|label| label.revision != Revision::of(content))
        {
            let _ =
                Writer::new(self, Duration::ZERO).and_then(|writer| writer.skill_file(skill, file));
        }
    }

    /// Takes the lock and settles whatever the last holder left unfinished.
    fn lock(&self, patience: Duration) -> Result<lock::Held<'_>> {
        let held = self
            .lock
            .acquire(&*self.disk, patience)
            .map_err(unwritable)?
            .ok_or_else(|| {
                Error::Storage(format!(
                    "The store is busy: another write or a backup held its lock for {} seconds. \
                 Nothing was changed. Try again shortly.",
                    patience.as_secs()
                ))
            })?;
        let recovered = commit::recover(&*self.disk).map_err(|failure| {
            let (Failure::InDoubt(cause) | Failure::NothingChanged(cause)) = &failure else {
                return self.report(failure);
            };
            self.in_doubt
                .fetch_or(matches!(failure, Failure::InDoubt(_)), Ordering::Relaxed);
            unwritable(io::Error::new(
                cause.kind(),
                format!("an interrupted write cannot be settled: {cause}"),
            ))
        })?;
        if self.in_doubt.swap(false, Ordering::Relaxed) || recovered {
            log::warn!("settled an interrupted write");
            self.mirror.rescan();
            self.mirror.announce(&[]);
        }
        Ok(held)
    }

    fn commit(&self, transaction: &commit::Transaction) -> Result<()> {
        // Stays set if the commit panics.
        let doubt = DoubtOnPanic(&self.in_doubt);
        let outcome = commit::commit(&*self.disk, transaction);
        drop(doubt);
        outcome.map_err(|failure| self.report(failure))
    }

    fn report(&self, failure: Failure) -> Error {
        match failure {
            Failure::NothingChanged(cause) => unwritable(cause),
            Failure::InDoubt(cause) => {
                log::error!(
                    "a write was interrupted, and is in doubt until recovery has run: {cause}"
                );
                self.in_doubt.store(true, Ordering::Relaxed);
                Error::Storage(format!(
                    "The disk failed during the write ({cause}), so it may or may not have been saved. \
                     Read the entry again before you retry."
                ))
            }
            Failure::Overtaken => Error::refused(
                "A file was edited by hand during this write, and the hand edit was kept. Read the entry again.",
            ),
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
    let found = disk.walk(&folder, &|path| !path.is_clutter())?.into_iter();
    let files = found.filter(|(_, stat)| stat.kind == FileKind::File);
    Ok(files
        .filter_map(|(path, stat)| Some((path.below(&folder)?.as_str().parse().ok()?, stat)))
        .collect())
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
            "The server's disk is full"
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

/// Locks a mutex even after a panic in its last holder, which must cost that request only.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
