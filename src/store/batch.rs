//! Files, snapshots, baselines and audit lines that are committed together or not at all.

use std::mem::take;

use serde_json::{Map, Value};

use super::commit::{NewFile, Precondition, Removal, Transaction};
use super::{Action, AuditLine, LoggedAction, Remarks, Snapshot, Store, baseline, layout};
use crate::entry::{EntryId, Error, Metadata, RelPath, Result, Revision, Target, Timestamp, json};

/// Who writes, and why: the part of an audit line that the writer gives.
pub struct Reason<'a> {
    pub action: Action,
    pub actor: &'a str,
    pub summary: &'a str,
    pub remarks: Remarks,
}

impl<'a> Reason<'a> {
    pub fn new(action: Action, actor: &'a str, summary: &'a str) -> Self {
        Self {
            action,
            actor,
            summary,
            remarks: Remarks::default(),
        }
    }

    /// An audit line that names no revision yet.
    pub(super) fn line(self, target: &Target, at: Timestamp) -> AuditLine {
        AuditLine {
            at,
            action: LoggedAction::Known(self.action),
            id: target.id.to_string(),
            from_revision: None,
            to_revision: None,
            change_summary: Some(self.summary.into()),
            actor: Some(self.actor.into()),
            file: target.file.as_ref().map(RelPath::to_string),
            metadata: None,
            remarks: self.remarks,
        }
    }
}

/// Work on many files is committed in parts of this size, which bounds its memory.
const FULL_FILES: usize = 512;
const FULL_BYTES: usize = 8 << 20;

/// Each target may be written once. `writes.rs` has what use cases add to it.
pub struct Batch<'a> {
    pub(super) store: &'a Store,
    pub(super) files: Vec<NewFile>,
    pub(super) removals: Vec<Removal>,
    lines: Vec<(Target, AuditLine)>,
    /// New and changed rows of the manifest.
    pub(super) rows: Vec<Metadata>,
    pub(super) growth: Growth,
}

/// What a batch adds to the store's size, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    pub entries: i64,
    pub skill_files: i64,
}

impl<'a> Batch<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self {
            store,
            files: Vec::new(),
            removals: Vec::new(),
            lines: Vec::new(),
            rows: Vec::new(),
            growth: Growth::default(),
        }
    }

    /// Discards what `steps` added if it fails, so that the rest can still be committed.
    pub fn all_or_none<T>(&mut self, steps: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (files, removals, lines) = (self.files.len(), self.removals.len(), self.lines.len());
        let (rows, growth) = (self.rows.len(), self.growth);
        steps(self).inspect_err(|_| {
            self.files.truncate(files);
            self.removals.truncate(removals);
            self.lines.truncate(lines);
            self.rows.truncate(rows);
            self.growth = growth;
        })
    }

    /// Commits the files and lines so far, and leaves the batch without them.
    /// It checks no reserve, since hand edits must be recorded on a nearly full disk too.
    pub(super) fn flush(&mut self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let ids = self.ids();
        let lines = take(&mut self.lines);
        let audit = lines.iter().map(|(_, line)| json::to_line(line) + "\n");
        let outcome = self.store.commit(&Transaction {
            files: take(&mut self.files),
            removals: take(&mut self.removals),
            audit: audit.collect(),
        });
        if matches!(outcome, Ok(()) | Err(Error::Overtaken)) {
            self.store.mirror.announce(&ids);
            for (target, line) in lines {
                let actor = line.actor.unwrap_or_default();
                log::info!("{} {target} by {actor}", line.action);
            }
        }
        outcome
    }

    pub(super) fn is_full(&self) -> bool {
        let bytes: usize = self.files.iter().map(|file| file.bytes.len()).sum();
        self.files.len() >= FULL_FILES || bytes >= FULL_BYTES
    }

    /// The entries that the lines name.
    pub(super) fn ids(&self) -> Vec<EntryId> {
        let mut ids = Vec::from_iter(self.lines.iter().map(|(target, _)| target.id.clone()));
        ids.dedup();
        ids
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.lines.is_empty()
    }

    /// Adds a file of the store's own, which has no history.
    pub(super) fn attach(&mut self, to: RelPath, bytes: Vec<u8>) {
        self.files
            .push(NewFile::plain(to, Precondition::Anything, bytes));
    }

    /// Returns the content's revision.
    pub(super) fn add_baseline(
        &mut self,
        path: RelPath,
        content: &[u8],
        at: Timestamp,
    ) -> Revision {
        let revision = Revision::of(content);
        self.attach(path, baseline::encode(revision, at, content));
        revision
    }

    /// Adds the snapshot of `old`, the baseline of `new` and the audit line, but not the file itself.
    pub(super) fn add_version(
        &mut self,
        target: &Target,
        old: Option<Vec<u8>>,
        new: Option<&[u8]>,
        reason: Reason,
        at: Timestamp,
    ) {
        let (actor, summary) = (reason.actor, reason.summary);
        let mut line = reason.line(target, at);
        if let Some(content) = old {
            let snapshot = Snapshot {
                revision: Revision::of(&content),
                saved_at: at,
                summary: summary.into(),
                actor: Some(actor.into()),
                content,
            };
            let path = layout::snapshot(target, at, snapshot.revision);
            let file = NewFile::plain(path, Precondition::Nothing, snapshot.encode());
            self.files.push(file);
            line.from_revision = Some(snapshot.revision.to_string());
        }
        let path = layout::baseline(target);
        match new {
            Some(new) => line.to_revision = Some(self.add_baseline(path, new, at).to_string()),
            None => self.removals.push(Removal {
                path,
                expected: Precondition::Anything,
            }),
        }
        self.lines.push((target.clone(), line));
    }

    /// Adds the audit line for changed `fields` of an entry whose content has this `revision`.
    pub(super) fn add_metadata(
        &mut self,
        id: &EntryId,
        fields: Map<String, Value>,
        revision: Option<Revision>,
        reason: Reason,
        at: Timestamp,
    ) {
        let target = Target::from(id);
        let revision = revision.map(|revision| revision.to_string());
        let line = AuditLine {
            from_revision: revision.clone(),
            to_revision: revision,
            metadata: Some(fields.into()),
            ..reason.line(&target, at)
        };
        self.lines.push((target, line));
    }
}
