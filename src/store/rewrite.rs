//! Replaces and removes any number of files, the audit log among them, all or none.
//!
//! 1. Each new file goes into `.staging/` and is synced.
//! 2. The plan is renamed to `.staging/rewrite`. **Its presence is the commit.**
//! 3. The files are renamed into place or removed, and then the plan is.
//!
//! A hand edit of a guarded file stops step 1. After the commit, it is moved aside.
//! Recovery repeats step 3 if there is a plan. The caller holds the store's lock.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

use super::disk::{Disk, PLAIN, make_dir, optional};
use super::layout::{self, STAGING, staged};
use crate::entry::{RelPath, Revision, json};

/// Added to the name of a hand edit that is moved aside. The tilde keeps it from being served.
pub const EDITED_SUFFIX: &str = ".edited~";

const NEW_PLAN: &str = "rewrite.new";
const PLAN: &str = "rewrite";

pub struct Rewrite<'a> {
    disk: &'a dyn Disk,
    plan: RewritePlan,
    /// The length of the file that was put last.
    written: u64,
    is_preview: bool,
}

/// Holds names and hashes only, never content.
#[derive(Default, Serialize, Deserialize)]
struct RewritePlan {
    /// Where each staged file goes, by its number.
    places: Vec<StoredPath>,
    guards: Vec<Guard>,
    removals: Vec<StoredPath>,
    /// Removed in this order, each if it is empty by then.
    folders: Vec<StoredPath>,
}

/// The file that the staged file `number` was made from, and the revision that it had then.
#[derive(Serialize, Deserialize)]
struct Guard {
    number: usize,
    path: StoredPath,
    revision: Revision,
}

impl Guard {
    fn is_edited(&self, disk: &dyn Disk) -> io::Result<bool> {
        let found = optional(disk.read(&self.path.0))?;
        Ok(found.is_some_and(|bytes| Revision::of(&bytes) != self.revision))
    }
}

/// Any path within the store. Unlike `RelPath`, it allows every name that a file may be given by hand.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct StoredPath(pub RelPath);

impl TryFrom<String> for StoredPath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.split('/').any(|name| ["", ".", ".."].contains(&name)) {
            return Err("the path leaves the store");
        }
        Ok(Self(RelPath::trusted(text)))
    }
}

impl<'a> Rewrite<'a> {
    /// Takes the same calls up to `prepare`, but writes nothing, and so needs no lock.
    pub fn preview(disk: &'a dyn Disk) -> Self {
        Self {
            disk,
            plan: RewritePlan::default(),
            written: 0,
            is_preview: true,
        }
    }

    pub fn begin(disk: &'a dyn Disk) -> io::Result<Self> {
        let staging = layout::path(STAGING);
        make_dir(disk, &staging)?;
        // Power loss must not bring back an earlier plan, which would find these files.
        disk.sync(&staging)?;
        disk.write(&staged(NEW_PLAN), 0, b"", PLAIN)?;
        Ok(Self {
            is_preview: false,
            ..Self::preview(disk)
        })
    }

    pub fn put(&mut self, to: RelPath, bytes: &[u8], mode: u32) -> io::Result<()> {
        self.plan.places.push(StoredPath(to));
        self.written = 0;
        self.write(bytes, mode)
    }

    /// Adds to the file that was put last.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes, PLAIN)
    }

    fn write(&mut self, bytes: &[u8], mode: u32) -> io::Result<()> {
        if !self.is_preview {
            let file = staged_file(self.plan.places.len() - 1);
            self.disk.write(&file, self.written, bytes, mode)?;
        }
        self.written += bytes.len() as u64;
        Ok(())
    }

    /// Notes that the last file was made from `old` at `path`, so that a hand edit there is not lost.
    pub fn guard(&mut self, path: RelPath, old: &[u8]) {
        self.plan.guards.push(Guard {
            number: self.plan.places.len() - 1,
            path: StoredPath(path),
            revision: Revision::of(old),
        });
    }

    pub fn remove(&mut self, path: RelPath) {
        self.plan.removals.push(StoredPath(path));
    }

    pub fn remove_if_empty(&mut self, folder: RelPath) {
        self.plan.folders.push(StoredPath(folder));
    }

    /// Step 1. Nothing has changed yet.
    pub fn prepare(&self) -> io::Result<()> {
        // A folder that cannot be written must fail now: later it would fail every recovery.
        for dir in self.plan.directories() {
            make_dir(self.disk, &dir)?;
        }
        for number in 0..self.plan.places.len() {
            self.disk.sync(&staged_file(number))?;
        }
        let plan = json::to_line(&self.plan);
        self.disk
            .write(&staged(NEW_PLAN), 0, plan.as_bytes(), PLAIN)?;
        self.disk.sync(&staged(NEW_PLAN))?;
        self.disk.sync(&layout::path(STAGING))
    }

    /// Whether a guarded file has been edited since it was read.
    pub fn has_hand_edit(&self) -> io::Result<bool> {
        for guard in &self.plan.guards {
            if guard.is_edited(self.disk)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Steps 2 and 3.
    pub fn commit(self) -> io::Result<()> {
        self.disk.rename(&staged(NEW_PLAN), &staged(PLAN))?;
        self.plan.carry_out(self.disk)
    }
}

/// Finishes a rewrite that was committed, if there is one.
pub fn finish(disk: &dyn Disk) -> io::Result<()> {
    let Some(len) = optional(disk.stat(&staged(PLAN)))?.map(|stat| stat.len) else {
        return Ok(());
    };
    let bytes = disk.read_range(&staged(PLAN), 0..len)?;
    serde_json::from_slice::<RewritePlan>(&bytes)?.carry_out(disk)
}

/// Whether a rewrite has begun, committed or not.
pub fn is_under_way(disk: &dyn Disk) -> bool {
    disk.stat(&staged(NEW_PLAN)).is_ok() || is_unfinished(disk)
}

/// Whether a rewrite is committed, but not yet carried out.
pub fn is_unfinished(disk: &dyn Disk) -> bool {
    disk.stat(&staged(PLAN)).is_ok()
}

impl RewritePlan {
    /// Every directory on the way to a file, parents first.
    fn directories(&self) -> BTreeSet<RelPath> {
        let files = self.places.iter().chain(&self.removals);
        let paths = files.chain(&self.folders);
        paths.flat_map(|path| layout::folders_of(&path.0)).collect()
    }

    fn move_edits_aside(&self, disk: &dyn Disk) -> io::Result<()> {
        for guard in &self.guards {
            let Some(StoredPath(to)) = self.places.get(guard.number) else {
                continue;
            };
            let is_placed = optional(disk.stat(&staged_file(guard.number)))?.is_none();
            let was_replaced = is_placed && guard.path.0 == *to;
            if !was_replaced && guard.is_edited(disk)? {
                let aside = RelPath::trusted(format!("{to}{EDITED_SUFFIX}"));
                disk.rename(&guard.path.0, &aside)?;
                log::warn!(
                    "a hand edit made during an erase was moved to {:?}, and may hold what was erased",
                    aside.as_str()
                );
            }
        }
        Ok(())
    }

    /// Step 3. It can be repeated after a crash: a file that is gone was already moved or removed.
    fn carry_out(&self, disk: &dyn Disk) -> io::Result<()> {
        let staging = layout::path(STAGING);
        disk.sync(&staging)?;
        self.move_edits_aside(disk)?;
        for (number, StoredPath(to)) in self.places.iter().enumerate() {
            optional(disk.rename(&staged_file(number), to))?;
        }
        for StoredPath(path) in &self.removals {
            optional(disk.remove(path))?;
        }
        for StoredPath(folder) in &self.folders {
            match optional(disk.remove_dir(folder)) {
                Err(cause) if cause.kind() != ErrorKind::DirectoryNotEmpty => return Err(cause),
                _ => {}
            }
        }
        for dir in self.directories() {
            optional(disk.sync(&dir))?;
        }
        disk.sync(&RelPath::root())?;
        disk.remove(&staged(PLAN))?;
        disk.sync(&staging)
    }
}

fn staged_file(number: usize) -> RelPath {
    staged(&format!("rewrite-{number}"))
}
