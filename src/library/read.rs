//! Reading an entry or a skill's file: now, earlier, and what changed in between.

use std::sync::Arc;

use super::Library;
use super::text::diff::Diff;
use crate::entry::{
    Body, Entry, EntryId, Error, Metadata, RelPath, Result, Revision, Target, Timestamp,
};
use crate::store::disk::Stat;
use crate::store::{AuditLine, Recent, Snapshot};

const DIFF_BYTES: usize = 32 << 10;

/// One version of a target's text. An earlier one has the time at which it was replaced.
pub struct Version {
    pub entry: Arc<Entry>,
    pub body: Arc<Body>,
    pub is_current: bool,
}

impl Library {
    /// The version with this revision, or the current one.
    pub fn read(&self, target: &Target, revision: Option<Revision>) -> Result<Version> {
        let entry = self.entry(&target.id)?;
        let current = match &target.file {
            None => entry.body.clone(),
            Some(file) => self.read_file(&entry.meta, file),
        };
        match revision.filter(|wanted| {
            current
                .as_ref()
                .map_or(true, |body| body.revision != *wanted)
        }) {
            None => Ok(Version {
                body: current?,
                entry,
                is_current: true,
            }),
            Some(revision) => Ok(Version {
                body: Arc::new(self.earlier(target, revision)?),
                entry,
                is_current: false,
            }),
        }
    }

    /// The files in a skill's folder, `SKILL.md` among them. A document has none.
    pub fn files(&self, meta: &Metadata) -> Result<Vec<(RelPath, Stat)>> {
        self.store.skill_files(meta)
    }

    pub fn file_stat(&self, skill: &Metadata, file: &RelPath) -> Option<Stat> {
        self.store.skill_file_stat(skill, file)
    }

    /// A skill's file, text or not.
    pub fn file_bytes(&self, skill: &Metadata, file: &RelPath) -> Result<Vec<u8>> {
        let bytes = self
            .store
            .skill_file(skill, file)?
            .ok_or_else(|| no_file(skill, file))?;
        self.store.notice_edit(skill, file, &bytes);
        Ok(bytes)
    }

    pub fn history(&self, target: &Target, limit: usize) -> Result<Recent<Snapshot>> {
        self.entry(&target.id)?;
        self.store.history(target, limit)
    }

    pub fn changes(
        &self,
        id: Option<&EntryId>,
        since: Option<Timestamp>,
        limit: usize,
    ) -> Result<Recent<AuditLine>> {
        // Either call also puts fresh hand edits on record.
        match id {
            Some(id) => drop(self.entry(id)?),
            None => drop(self.catalog()),
        }
        self.store.changes(id, since, limit, |_| true)
    }

    /// From one version to another, or to the current one, whose revision comes with the diff.
    pub fn diff(
        &self,
        target: &Target,
        from: Revision,
        to: Option<Revision>,
    ) -> Result<(Diff, Revision)> {
        let (old, new) = (
            self.read(target, Some(from))?.body,
            self.read(target, to)?.body,
        );
        Ok((Diff::between(target, &old, &new, DIFF_BYTES), new.revision))
    }

    pub(super) fn earlier(&self, target: &Target, revision: Revision) -> Result<Body> {
        let snapshot = self.store.snapshot(target, revision)?.ok_or_else(|| {
            Error::NotFound(format!(
                "{target} has no version with the revision {revision}. design_entry_history lists the earlier ones."
            ))
        })?;
        text_body(target, snapshot.content, snapshot.saved_at)
    }

    fn read_file(&self, skill: &Metadata, file: &RelPath) -> Result<Arc<Body>> {
        let bytes = self.file_bytes(skill, file)?;
        let modified = self
            .file_stat(skill, file)
            .map(|stat| stat.modified)
            .unwrap_or_default();
        text_body(
            &Target::new(skill.id.clone(), Some(file.clone())),
            bytes,
            modified,
        )
        .map(Arc::new)
    }
}

pub fn text_body(target: &Target, bytes: Vec<u8>, updated_at: Timestamp) -> Result<Body> {
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::refused(format!(
            "{target} is not UTF-8 text. Read it as the resource skill://{target}; change it with `design-mcp import`."
        ))
    })?;
    Ok(Body {
        revision: Revision::of(text.as_bytes()),
        text,
        updated_at,
    })
}

pub fn no_file(meta: &Metadata, file: &RelPath) -> Error {
    Error::NotFound(if meta.is_skill() {
        format!(
            "The skill {} has no file {file}. Reading the skill lists its files.",
            meta.id
        )
    } else {
        format!(
            "{} is a document, and only skills have files. Leave out `file`.",
            meta.id
        )
    })
}
