//! Turns what a write means into the files and audit lines of one transaction.

use std::collections::HashSet;
use std::time::Duration;

use super::commit::{NewFile, Over, Transaction};
use super::disk::{Disk, EXECUTABLE, PLAIN, optional};
use super::kept::{self, Label};
use super::layout::{self, MANIFEST};
use super::{AuditLine, Manifest, Remarks, Snapshot, Store, locked, seed, unreadable};
use crate::entry::{EntryId, Error, Metadata, RelPath, Result, Revision, Target, Timestamp, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Update,
    Edit,
    Restore,
    CreateSkill,
    CreateDocument,
    UpdateMetadata,
    WriteSkillFile,
}

impl Action {
    pub fn creating(meta: &Metadata) -> Self {
        if meta.is_skill() {
            Self::CreateSkill
        } else {
            Self::CreateDocument
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Update => "update",
            Self::Edit => "edit",
            Self::Restore => "restore",
            Self::CreateSkill => "create-skill",
            Self::CreateDocument => "create-document",
            Self::UpdateMetadata => "update-metadata",
            Self::WriteSkillFile => "write-skill-file",
        }
    }
}

/// Who writes, and why.
#[derive(Clone, Copy)]
pub struct Reason<'a> {
    pub action: Action,
    pub actor: &'a str,
    pub summary: &'a str,
}

/// Writes that will happen together or not at all. Each target may be written once.
pub struct Change<'a> {
    store: &'a Store,
    transaction: Transaction,
    rows: Vec<Metadata>,
    /// The paths of all entries, gathered when the first one is created.
    paths: Option<HashSet<RelPath>>,
    touched: Vec<EntryId>,
    log: Vec<String>,
    remarks: Remarks,
}

impl<'a> Change<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self {
            store,
            transaction: Transaction::default(),
            rows: Vec::new(),
            paths: None,
            touched: Vec::new(),
            log: Vec::new(),
            remarks: Remarks::default(),
        }
    }

    /// Replaces the content of an entry or of a skill's `file`. With no `old` content, creates it.
    pub fn put(
        &mut self,
        meta: &Metadata,
        file: Option<&RelPath>,
        old: Option<&[u8]>,
        new: &[u8],
        reason: Reason,
    ) -> Result<Timestamp> {
        let target = Target::new(meta.id.clone(), file.cloned());
        let to = match (&target.file, meta.folder()) {
            (None, _) => meta.path.clone(),
            (Some(file), Some(folder)) => folder.join(file),
            (Some(_), None) => {
                return Err(Error::refused(format!(
                    "{} is not a skill with a folder.",
                    meta.id
                )));
            }
        };
        let mode = optional(self.store.disk.stat(&to))
            .map_err(unreadable)?
            .map_or(PLAIN, |stat| stat.mode);
        let at = self.record(&target, old, new, reason)?;
        self.transaction.files.push(NewFile {
            to,
            over: Over::content(old),
            bytes: new.into(),
            mode,
        });
        Ok(at)
    }

    /// Takes back what `steps` added if it fails, so that the rest can still be committed.
    pub fn all_or_none<T>(&mut self, steps: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Transaction { files, audit } = &self.transaction;
        let (files, audit, rows, lines) = (
            files.len(),
            audit.len(),
            self.rows.len(),
            self.touched.len(),
        );
        steps(self).inspect_err(|_| {
            self.transaction.files.truncate(files);
            self.transaction.audit.truncate(audit);
            self.rows.truncate(rows);
            self.touched.truncate(lines);
            self.log.truncate(lines);
        })
    }

    /// Goes into the next audit line.
    pub fn remark(&mut self, remarks: Remarks) {
        self.remarks = remarks;
    }

    /// Adds a file of the store's own, which has no history.
    pub(super) fn attach(&mut self, to: RelPath, bytes: Vec<u8>) {
        self.transaction
            .files
            .push(NewFile::plain(to, Over::Anything, bytes));
    }

    /// Makes the file that was put last executable.
    pub fn make_executable(&mut self) {
        self.transaction
            .files
            .last_mut()
            .into_iter()
            .for_each(|file| file.mode = EXECUTABLE);
    }

    /// Adds an entry whose id is not in use.
    pub fn create(
        &mut self,
        mut meta: Metadata,
        content: &str,
        reason: Reason,
    ) -> Result<Timestamp> {
        let (disk, mirror) = (&*self.store.disk, &self.store.mirror);
        let paths = self.paths.get_or_insert_with(|| {
            mirror
                .catalog()
                .entries()
                .iter()
                .map(|entry| entry.meta.path.clone())
                .collect()
        });
        meta.path =
            free_path(disk, &meta, paths).ok_or_else(|| Error::IdUnavailable(meta.id.clone()))?;
        paths.insert(meta.path.clone());
        let at = self.put(&meta, None, None, content.as_bytes(), reason)?;
        self.rows.push(meta);
        Ok(at)
    }

    pub fn set_metadata(
        &mut self,
        old: &Metadata,
        new: Metadata,
        content: Option<Revision>,
        reason: Reason,
    ) -> Result<()> {
        let changed = old.details().changes(&new.details());
        let target = Target::from(&new.id);
        let line = audit_line(&target, self.time_for(&target)?, content, content, reason);
        self.add_line(
            &target,
            AuditLine {
                metadata: Some(changed.into()),
                ..line
            },
            reason,
        );
        self.rows.push(new);
        Ok(())
    }

    /// Everything about a write but the file itself: snapshot, kept copy and audit line.
    pub(super) fn record(
        &mut self,
        target: &Target,
        old: Option<&[u8]>,
        new: &[u8],
        reason: Reason,
    ) -> Result<Timestamp> {
        let at = self.time_for(target)?;
        // A file that was deleted by hand and is created again still has its last write in the kept copy.
        let orphan = if old.is_none() {
            kept::content(&*self.store.disk, target).map_err(unreadable)?
        } else {
            None
        };
        let from = old.map(Vec::from).or(orphan).map(|content| {
            let revision = Revision::of(&content);
            let (summary, actor) = (reason.summary.into(), Some(reason.actor.into()));
            let bytes = Snapshot {
                revision,
                saved_at: at,
                summary,
                actor,
                content,
            }
            .encode();
            self.transaction.files.push(NewFile::plain(
                layout::snapshot(target, at, revision),
                Over::Nothing,
                bytes,
            ));
            revision
        });
        let revision = Revision::of(new);
        let copy = kept::encode(Label { revision, at }, new);
        self.transaction
            .files
            .push(NewFile::plain(layout::kept(target), Over::Anything, copy));
        self.add_line(
            target,
            audit_line(target, at, from, Some(revision), reason),
            reason,
        );
        Ok(at)
    }

    /// On disk and visible to every process when this returns.
    pub fn commit(mut self) -> Result<()> {
        if self.touched.is_empty() && self.transaction.files.is_empty() {
            return Ok(());
        }
        if !self.rows.is_empty() {
            let path = layout::path(MANIFEST);
            let old = self.store.disk.read(&path).map_err(unreadable)?;
            let mut manifest =
                Manifest::from_bytes(&old).map_err(|cause| seed::damaged_manifest(&cause))?;
            self.rows.iter().for_each(|row| manifest.set(row));
            // Last, so that no reader meets a row before its file.
            self.transaction.files.push(NewFile::plain(
                path,
                Over::content(Some(&old)),
                manifest.into_bytes(),
            ));
        }
        self.store.commit(&self.transaction)?;
        self.touched.dedup();
        self.store.mirror.announce(&self.touched);
        self.log.iter().for_each(|line| log::info!("{line}"));
        Ok(())
    }

    fn add_line(&mut self, target: &Target, mut line: AuditLine, reason: Reason) {
        line.remarks = std::mem::take(&mut self.remarks);
        self.transaction.audit += &(json::to_line(&line) + "\n");
        self.touched.push(target.id.clone());
        self.log
            .push(format!("{} {target} by {}", line.action, reason.actor));
    }

    /// Now, or just after the target's last write if the clock has stepped back.
    fn time_for(&self, target: &Target) -> Result<Timestamp> {
        let after = |time: Timestamp| time.plus(Duration::from_millis(1));
        let previous = match kept::label(&*self.store.disk, target).map_err(unreadable)? {
            Some(label) => Some(label.at),
            None => self
                .store
                .history(target, 1)?
                .items
                .first()
                .map(|snapshot| snapshot.saved_at),
        };
        let mut last = locked(&self.store.last_write);
        *last = self.store.clock.now().max(after(*last));
        Ok(previous.map_or(*last, |previous| after(previous).max(*last)))
    }
}

fn audit_line(
    target: &Target,
    at: Timestamp,
    from: Option<Revision>,
    to: Option<Revision>,
    reason: Reason,
) -> AuditLine {
    AuditLine {
        at,
        action: reason.action.name().into(),
        id: target.id.to_string(),
        from_revision: from.map(|revision| revision.to_string()),
        to_revision: to.map(|revision| revision.to_string()),
        change_summary: Some(reason.summary.into()),
        actor: Some(reason.actor.into()),
        file: target.file.as_ref().map(RelPath::to_string),
        metadata: None,
        remarks: Remarks::default(),
    }
}

/// A place for a new entry that overwrites nothing. A document can take another file name; a skill cannot.
pub(super) fn free_path(
    disk: &dyn Disk,
    meta: &Metadata,
    taken: &HashSet<RelPath>,
) -> Option<RelPath> {
    let (stem, extension) = meta
        .path
        .as_str()
        .rsplit_once('.')
        .unwrap_or((meta.path.as_str(), "txt"));
    let numbered = (2..100)
        .filter(|_| !meta.is_skill())
        .map(|n| RelPath::trusted(format!("{stem}-{n}.{extension}")));
    std::iter::once(meta.path.clone())
        .chain(numbered)
        .find(|path| !taken.contains(path) && disk.stat(path).is_err())
}
