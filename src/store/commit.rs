//! One commit point for a write that touches several files, and recovery from a crash at any step.
//!
//! 1. The new files and a plan go into `.staging/` and are synced. A failure here changes nothing.
//! 2. The audit lines are appended and synced. **Their presence is the commit.**
//! 3. The files are renamed into place, their directories are synced, and the plan is removed.
//!
//! Recovery repeats step 3 if the plan's lines are in the audit log, and else discards the plan.
//! The caller holds the store's lock.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};

use super::disk::{Disk, FileKind, PLAIN, make_dir, optional, parent};
use super::layout::{self, AUDIT, STAGING, staged};
use super::rewrite::{self, StoredPath};
use super::{in_doubt, unwritable};
use crate::entry::{Error, RelPath, Result, Revision, json};

const PLAN: &str = "plan";

#[derive(Default)]
pub struct Transaction {
    /// Renamed into place in this order.
    pub files: Vec<NewFile>,
    pub removals: Vec<Removal>,
    /// Whole lines. With none there is no commit point: each file arrives whole or not at all.
    pub audit: String,
}

pub struct NewFile {
    pub to: RelPath,
    pub over: Precondition,
    pub bytes: Vec<u8>,
    pub mode: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Removal {
    pub path: RelPath,
    pub expected: Precondition,
}

impl NewFile {
    pub fn plain(to: RelPath, over: Precondition, bytes: Vec<u8>) -> Self {
        Self {
            to,
            over,
            bytes,
            mode: PLAIN,
        }
    }
}

/// What must be at a path for it to be replaced or removed. Anything else is a hand edit, and stays.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precondition {
    Anything,
    Nothing,
    Revision(Revision),
}

impl Precondition {
    pub fn content(old: Option<&[u8]>) -> Self {
        old.map_or(Self::Nothing, |bytes| Self::Revision(Revision::of(bytes)))
    }

    fn holds_at(self, disk: &dyn Disk, path: &RelPath) -> io::Result<bool> {
        Ok(match (self, optional(disk.stat(path))?) {
            (Self::Anything, _) | (Self::Nothing, None) => true,
            // The second `stat` catches an editor that saved while the file was being read.
            (Self::Revision(revision), Some(stat)) if stat.kind == FileKind::File => {
                Revision::of(&disk.read(path)?) == revision && disk.stat(path)? == stat
            }
            _ => false,
        })
    }
}

/// `Error::Overtaken` is a commit too, but a file was edited by hand before its rename, and stays.
/// After `Error::InDoubt`, recovery decides. Any other error has changed nothing.
pub fn commit(disk: &dyn Disk, transaction: &Transaction) -> Result<()> {
    // An earlier commit under the same lock may have left its plan behind.
    recover(disk).map_err(unwritable)?;
    let refuse = |cause| {
        // Frees the space now. What this cannot clear, the next recovery will.
        let _ = recover(disk);
        unwritable(cause)
    };
    let plan = stage(disk, transaction).map_err(refuse)?;
    if let Err(cause) = plan.append(disk) {
        plan.undo_append(disk).map_err(in_doubt)?;
        return Err(refuse(cause));
    }
    let placed_all = plan.place(disk).map_err(in_doubt)?;
    // The write is durable. If the plan stays, the next recovery finds nothing left to do.
    let _ = disk.remove(&staged(PLAN));
    if !placed_all {
        let _ = clear_staging(disk);
        return Err(Error::Overtaken);
    }
    Ok(())
}

pub fn recover(disk: &dyn Disk) -> io::Result<()> {
    if is_pending(disk)? {
        finish_or_undo(disk)?;
        clear_staging(disk)?;
    }
    Ok(())
}

/// Finishes an interrupted write or erase if it was committed, and else undoes it.
pub fn finish_or_undo(disk: &dyn Disk) -> io::Result<()> {
    if let Some(plan) = CommitPlan::read(disk)? {
        plan.finish_or_undo(disk)?;
    }
    rewrite::finish(disk)
}

/// Whether a write is under way or was interrupted.
pub fn is_pending(disk: &dyn Disk) -> io::Result<bool> {
    Ok(optional(disk.list(&layout::path(STAGING)))?.is_some_and(|names| !names.is_empty()))
}

/// How much of the audit log belongs to finished writes. Needs no lock.
pub fn finished_audit_len(disk: &dyn Disk) -> io::Result<u64> {
    let len = audit_len(disk)?;
    Ok(CommitPlan::read(disk)?.map_or(len, |plan| len.min(plan.audit_offset)))
}

pub fn audit_len(disk: &dyn Disk) -> io::Result<u64> {
    Ok(optional(disk.stat(&layout::path(AUDIT)))?.map_or(0, |stat| stat.len))
}

fn read_audit(disk: &dyn Disk, start: u64, len: usize) -> io::Result<Vec<u8>> {
    let range = start..start.saturating_add(len as u64);
    Ok(optional(disk.read_range(&layout::path(AUDIT), range))?.unwrap_or_default())
}

fn stage(disk: &dyn Disk, transaction: &Transaction) -> io::Result<CommitPlan> {
    let plan = CommitPlan::new(disk, transaction)?;
    // A failing `stat` must refuse the write now: after the commit point it would fail every recovery.
    for step in &plan.moves {
        optional(disk.stat(&step.to.0))?;
    }
    let staging = layout::path(STAGING);
    make_dir(disk, &staging)?;
    // First, so that recovery knows of every directory that this write may have made.
    disk.write(&staged(PLAN), 0, json::to_line(&plan).as_bytes(), PLAIN)?;
    for (step, file) in plan.moves.iter().zip(&transaction.files) {
        disk.write(&step.from, 0, &file.bytes, file.mode)?;
    }
    plan.make_directories(disk)?;
    for step in &plan.moves {
        disk.sync(&step.from)?;
    }
    disk.sync(&staged(PLAN))?;
    disk.sync(&staging)?;
    Ok(plan)
}

pub fn clear_staging(disk: &dyn Disk) -> io::Result<()> {
    let leftovers = disk.walk(&layout::path(STAGING), &|_| true)?;
    leftovers.iter().try_for_each(|(path, _)| disk.remove(path))
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommitPlan {
    audit_offset: u64,
    audit: String,
    moves: Vec<Move>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removals: Vec<Removal>,
}

#[derive(Serialize, Deserialize)]
struct Move {
    from: RelPath,
    to: StoredPath,
    over: Precondition,
}

impl CommitPlan {
    fn new(disk: &dyn Disk, transaction: &Transaction) -> io::Result<Self> {
        let audit_offset = audit_len(disk)?;
        let mut audit = transaction.audit.clone();
        // Start a new line if the last one is torn.
        if !audit.is_empty() && audit_offset > 0 && read_audit(disk, audit_offset - 1, 1)? != b"\n"
        {
            audit.insert(0, '\n');
        }
        // Power loss can bring back a removed plan. Unique names keep it from moving a later write's files.
        let tag = Revision::of(format!("{audit_offset} {audit}").as_bytes()).short();
        let files = transaction.files.iter().enumerate();
        let moves = files.map(|(index, file)| Move {
            from: staged(&format!("{tag}-{index}")),
            to: StoredPath(file.to.clone()),
            over: file.over,
        });
        Ok(Self {
            audit_offset,
            audit,
            moves: moves.collect(),
            removals: transaction.removals.clone(),
        })
    }

    /// A torn plan counts as none: it was never synced, so nothing was committed.
    fn read(disk: &dyn Disk) -> io::Result<Option<Self>> {
        let bytes = optional(disk.read(&staged(PLAN)))?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// Every directory on the way to a new file, parents first.
    fn directories(&self) -> BTreeSet<RelPath> {
        let places = self.moves.iter().map(|step| &step.to.0);
        places.flat_map(layout::folders_of).collect()
    }

    /// Each parent is synced once, however many new directories it got.
    fn make_directories(&self, disk: &dyn Disk) -> io::Result<()> {
        let mut parents = BTreeSet::new();
        for dir in self.directories() {
            if disk.make_dir(&dir)? {
                parents.insert(parent(&dir));
            }
        }
        parents.iter().try_for_each(|dir| disk.sync(dir))
    }

    fn append(&self, disk: &dyn Disk) -> io::Result<()> {
        if self.audit.is_empty() {
            return Ok(());
        }
        let audit = layout::path(AUDIT);
        disk.write(&audit, self.audit_offset, self.audit.as_bytes(), PLAIN)?;
        disk.sync(&audit)?;
        if self.audit_offset == 0 {
            disk.sync(&RelPath::root())?;
        }
        Ok(())
    }

    /// Removes whatever part of our lines reached the log, but nothing that someone else added.
    fn undo_append(&self, disk: &dyn Disk) -> io::Result<()> {
        let ours = self.audit.as_bytes();
        let tail = read_audit(disk, self.audit_offset, ours.len() + 1)?;
        let audit = layout::path(AUDIT);
        let is_ours = |(found, byte): (&u8, &u8)| found == byte || *found == 0;
        let torn = tail.len() <= ours.len() && tail.iter().zip(ours).all(is_ours);
        if torn && !tail.is_empty() {
            disk.truncate(&audit, self.audit_offset)?;
        }
        optional(disk.sync(&audit)).map(drop)
    }

    /// Step 3. Returns false if a file's precondition no longer held.
    fn place(&self, disk: &dyn Disk) -> io::Result<bool> {
        let mut placed_all = true;
        for Move { from, to, over } in &self.moves {
            if over.holds_at(disk, &to.0)? {
                // If it is not in `.staging/`, it was renamed before a crash.
                optional(disk.rename(from, &to.0))?;
            } else {
                placed_all = false;
            }
        }
        let mut dirs = BTreeSet::from_iter(self.moves.iter().map(|step| parent(&step.to.0)));
        for Removal { path, expected } in &self.removals {
            if expected.holds_at(disk, path)? {
                optional(disk.remove(path))?;
            } else {
                placed_all = false;
            }
            dirs.extend(optional(disk.stat(&parent(path)))?.map(|_| parent(path)));
        }
        dirs.iter().try_for_each(|dir| disk.sync(dir))?;
        Ok(placed_all)
    }

    fn finish_or_undo(&self, disk: &dyn Disk) -> io::Result<()> {
        let found = read_audit(disk, self.audit_offset, self.audit.len())?;
        if !self.audit.is_empty() && found == self.audit.as_bytes() {
            // Append again: after a failed sync, the lines may be in the page cache only.
            self.append(disk)?;
            self.make_directories(disk)?;
            return self.place(disk).map(drop);
        }
        self.undo_append(disk)?;
        // Later writes assume that a directory which exists has been synced.
        let made = self.directories().into_iter().chain([RelPath::root()]);
        made.filter(|dir| disk.list(dir).is_ok())
            .try_for_each(|dir| disk.sync(&dir))
    }
}
