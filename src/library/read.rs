//! Reading an entry or a skill's file: now, earlier, and what changed in between.

use std::sync::Arc;

use super::Door;
use crate::entry::{Body, Entry, Error, Metadata, RelPath, Result, Revision, Target, Timestamp};
use crate::store::disk::Stat;
use crate::text::diff::Diff;

const DIFF_BYTES: usize = 32 << 10;
/// Parsing, comparing or rendering more text than this takes much time and memory.
const QUICK_BYTES: usize = 64 << 10;

/// One version of a target's text. An earlier one has the time at which it was replaced.
pub struct Version {
    pub entry: Arc<Entry>,
    pub body: Arc<Body>,
    pub is_current: bool,
}

impl Door<'_> {
    /// The version with this revision, or the current one.
    pub fn read(&self, target: &Target, revision: Option<Revision>) -> Result<Version> {
        let entry = self.entry(&target.id)?;
        let current = match &target.file {
            None => entry.body.clone(),
            Some(file) => self.file_bytes(&entry.meta, file).and_then(|bytes| {
                text_body(target, bytes, self.updated_at(&entry.meta, target)).map(Arc::new)
            }),
        };
        let current_revision = current.as_ref().ok().map(|body| body.revision);
        let earlier = revision.filter(|wanted| Some(*wanted) != current_revision);
        let body = match earlier {
            None => current?,
            Some(revision) => Arc::new(self.earlier(target, revision)?),
        };
        Ok(Version {
            entry,
            body,
            is_current: earlier.is_none(),
        })
    }

    /// The same for content that may not be text, such as an image.
    pub fn bytes(&self, target: &Target, revision: Option<Revision>) -> Result<Vec<u8>> {
        let entry = self.entry(&target.id)?;
        let current = match &target.file {
            None => entry.body().map(|body| body.text.clone().into_bytes()),
            Some(file) => self.file_bytes(&entry.meta, file),
        };
        match (current, revision) {
            (current, None) => current,
            (Ok(current), Some(wanted)) if Revision::of(&current) == wanted => Ok(current),
            (_, Some(wanted)) => Ok(self.snapshot(target, wanted)?.content),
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
        let Some(bytes) = self.store.skill_file(skill, file)? else {
            let target = Target::new(skill.id.clone(), Some(file.clone()));
            return Err(no_file(skill, &target));
        };
        self.store.notice_edit(skill, file, &bytes);
        Ok(bytes)
    }

    /// From one version to another, or to the current one, whose revision comes with the diff.
    pub fn diff(
        &self,
        target: &Target,
        from: Revision,
        to: Option<Revision>,
    ) -> Result<(Diff, Revision)> {
        let new = self.read(target, to)?.body;
        // The old text is read inside, so that waiting requests do not each hold a copy.
        let diff = self.throttled(new.text.len(), || -> Result<Diff> {
            let old = self.read(target, Some(from))?.body;
            let compare = || Diff::between(target, &old, &new, DIFF_BYTES);
            Ok(self.throttled(old.text.len(), compare))
        })?;
        Ok((diff, new.revision))
    }

    /// Runs `work`, which parses, compares or renders this many bytes. Large jobs run one to a core.
    /// Never call it with the store's lock held: a job that reads may be waiting for that lock.
    pub fn throttled<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> T {
        let _permit = (bytes > QUICK_BYTES).then(|| self.library.large_jobs.acquire());
        work()
    }

    /// When the target's current content was written.
    pub fn updated_at(&self, meta: &Metadata, target: &Target) -> Timestamp {
        let time = match &target.file {
            Some(file) => self.file_stat(meta, file).map(|stat| stat.modified),
            None => self
                .entries()
                .get(&meta.id)
                .and_then(|entry| Some(entry.body().ok()?.updated_at)),
        };
        time.unwrap_or_default()
    }

    pub(super) fn earlier(&self, target: &Target, revision: Revision) -> Result<Body> {
        let snapshot = self.snapshot(target, revision)?;
        text_body(target, snapshot.content, snapshot.saved_at)
    }
}

pub(super) fn as_text<'a>(target: &Target, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| Error::NotText(target.clone()))
}

pub(super) fn text_body(target: &Target, bytes: Vec<u8>, updated_at: Timestamp) -> Result<Body> {
    Ok(Body {
        revision: Revision::of(&bytes),
        text: String::from_utf8(bytes).map_err(|_| Error::NotText(target.clone()))?,
        updated_at,
    })
}

pub(super) fn no_file(meta: &Metadata, target: &Target) -> Error {
    Error::UnknownFile {
        target: target.clone(),
        is_skill: meta.is_skill(),
    }
}
