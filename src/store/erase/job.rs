//! One erase: it stages the changes to the store's files, and lists them for the report.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use crate::entry::{EntryId, Error, RelPath, Result, Revision, Target, Timestamp, json};
use crate::store::disk::{Disk, FileKind, PLAIN, Stat, optional, parent};
use crate::store::history::if_intact;
use crate::store::layout::{self, AUDIT, LOCK, MANIFEST, PROPOSALS, STAGING};
use crate::store::proposals::Proposal;
use crate::store::rewrite::Rewrite;
use crate::store::{AuditLine, audit, baseline, unreadable, unwritable};

const LOG_CHUNK_BYTES: usize = 1 << 20;

/// What an erase changes. It never holds an erased text, not even as part of a path.
#[derive(Debug, Default)]
pub struct Erased {
    /// Each with its title, if the manifest has one.
    pub entries: Vec<(EntryId, String)>,
    pub rewritten: Vec<RelPath>,
    pub removed: Vec<RelPath>,
    /// How many are changed or removed.
    pub audit_lines: usize,
    /// Files that hold the text, and are not the store's to change.
    pub left_alone: Vec<RelPath>,
}

impl Erased {
    pub fn is_empty(&self) -> bool {
        self.rewritten.is_empty() && self.removed.is_empty() && self.audit_lines == 0
    }
}

/// What becomes of an audit line.
pub enum LineEdit {
    Keep,
    Remove,
    Replace(Vec<u8>),
}

pub struct Job<'a> {
    pub disk: &'a dyn Disk,
    pub report: Erased,
    pub rewrite: Rewrite<'a>,
    /// Where files under new names go.
    new_paths: HashSet<RelPath>,
    /// Folders to remove if the erase leaves them empty.
    folders: BTreeSet<RelPath>,
}

impl<'a> Job<'a> {
    pub fn new(disk: &'a dyn Disk, rewrite: Rewrite<'a>) -> Self {
        Self {
            disk,
            report: Erased::default(),
            rewrite,
            new_paths: HashSet::new(),
            folders: BTreeSet::new(),
        }
    }

    /// `shown` is the path as it may be printed.
    pub fn read(&self, path: &RelPath, shown: &RelPath) -> Result<Vec<u8>> {
        self.disk.read(path).map_err(|cause| {
            Error::Storage(format!(
                "{shown} cannot be read: {cause}. Nothing was erased. Mend or remove that file."
            ))
        })
    }

    /// With its content. `None` if it is damaged.
    pub fn read_proposal(&self, path: &RelPath) -> Result<Option<(Proposal, Vec<u8>)>> {
        if_intact(Proposal::read(self.disk, path)).map_err(unreadable)
    }

    /// Gives the file at `from` these bytes, and the path `to`.
    pub fn replace(&mut self, from: &RelPath, to: RelPath, bytes: &[u8], mode: u32) -> Result<()> {
        if to != *from {
            // An erase that an earlier release abandoned may have left this very file.
            let existing = optional(self.disk.read(&to)).map_err(unreadable)?;
            if existing.is_some_and(|existing| existing != bytes)
                || !self.new_paths.insert(to.clone())
            {
                return Err(Error::refused(format!(
                    "Two files would be named {to}. Nothing was erased. Rename or remove one of them."
                )));
            }
            self.unlink(from);
        }
        self.report.rewritten.push(to.clone());
        self.rewrite.put(to, bytes, mode).map_err(unwritable)
    }

    /// Also replaces its baseline, or the change would count as a hand edit.
    pub fn replace_manifest(&mut self, old: &[u8], new: &[u8], stat: &Stat) -> Result<()> {
        let path = layout::baseline_manifest();
        let copy = baseline::encode(Revision::of(new), stat.modified, new);
        self.replace(&path, path.clone(), &copy, stat.mode)?;
        let path = layout::path(MANIFEST);
        self.replace(&path, path.clone(), new, stat.mode)?;
        self.rewrite.guard(path, old);
        Ok(())
    }

    pub fn mark_erased_history(&mut self, target: &Target, at: Timestamp) -> Result<()> {
        let marker = baseline::encode(Revision::of(b""), at, b"");
        let path = layout::erased_history(target);
        self.rewrite.put(path, &marker, PLAIN).map_err(unwritable)
    }

    /// A folder is removed only if the erase leaves it empty.
    pub fn remove(&mut self, path: &RelPath, kind: FileKind) {
        if kind == FileKind::Dir {
            self.folders.insert(path.clone());
        } else {
            self.unlink(path);
            self.report.removed.push(path.clone());
        }
    }

    /// Also removes each folder above it that becomes empty, except one at the top.
    fn unlink(&mut self, path: &RelPath) {
        let inner = layout::folders_of(path).filter(|folder| folder.parent().is_some());
        self.folders.extend(inner);
        self.rewrite.remove(path.clone());
    }

    /// The last step of each kind of erase. `edit_line` gets each line without its end.
    pub fn rewrite_log(&mut self, mut edit_line: impl FnMut(&[u8]) -> LineEdit) -> Result<()> {
        let path = layout::path(AUDIT);
        let stat = optional(self.disk.stat(&path)).map_err(unreadable)?;
        let (mode, end) = stat.map_or((PLAIN, 0), |stat| (stat.mode, stat.len));
        self.rewrite.put(path, b"", mode).map_err(unwritable)?;
        let mut staying = Vec::new();
        let copied = audit::lines(self.disk, 0..end, |line| {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            let edit = edit_line(line);
            self.report.audit_lines += usize::from(!matches!(edit, LineEdit::Keep));
            match edit {
                LineEdit::Keep => staying.extend(line),
                LineEdit::Replace(new) => staying.extend(new),
                LineEdit::Remove => return Ok(()),
            }
            staying.push(b'\n');
            if staying.len() >= LOG_CHUNK_BYTES {
                self.rewrite.append(&std::mem::take(&mut staying))?;
            }
            Ok(())
        });
        copied.map_err(unwritable)?;
        self.rewrite.append(&staying).map_err(unwritable)
    }

    /// Ends the new log with `line`, and makes everything ready for the commit.
    pub fn prepare(&mut self, line: &AuditLine) -> Result<()> {
        let line = json::to_line(line) + "\n";
        self.rewrite.append(line.as_bytes()).map_err(unwritable)?;
        for folder in self.folders.iter().rev() {
            self.rewrite.remove_if_empty(folder.clone());
        }
        self.rewrite.prepare().map_err(unwritable)?;
        if self.rewrite.has_hand_edit().map_err(unreadable)? {
            return Err(Error::refused(
                "A file was edited by hand meanwhile. Nothing was erased. Try again.",
            ));
        }
        Ok(())
    }
}

/// Every file, folder and link but the audit log, in order of path.
/// A name that is not UTF-8 is listed but cannot be opened, so its file would escape the erase.
pub fn whole_tree(disk: &dyn Disk) -> Result<Vec<(RelPath, Stat)>> {
    let misnamed = RefCell::new(None);
    let is_ours = |path: &RelPath| {
        if path.name().contains(char::REPLACEMENT_CHARACTER) && disk.stat(path).is_err() {
            misnamed.replace(Some(parent(path)));
        }
        ![STAGING, LOCK, AUDIT, "lost+found"].contains(&path.as_str())
    };
    let tree = disk.tree(&RelPath::root(), &is_ours).map_err(unreadable)?;
    match misnamed.into_inner() {
        Some(folder) => Err(Error::refused(format!(
            "A name in ./{folder} is not UTF-8. Nothing was erased. Rename or remove that file."
        ))),
        None => Ok(tree),
    }
}

pub fn is_proposal(path: &RelPath, stat: &Stat) -> bool {
    stat.kind == FileKind::File && path.parent() == Some(layout::path(PROPOSALS))
}
