//! Changing text that exists. Each change names the revision it builds on.

use std::sync::Arc;

use super::read::{no_file, text_body};
use super::text::diff::{self, LineCounts};
use super::text::edit::Edits;
use super::text::merge::merge;
use super::{Library, lookup};
use crate::entry::limits::{self, Summary};
use crate::entry::{Body, Entry, EntryId, Metadata, RelPath, Result, Revision, Target, Timestamp};
use crate::store::{Action, Reason, Writer};

/// Who wants to change what, why, and from which revision.
pub struct Intent<'a> {
    pub target: Target,
    pub expected: Revision,
    /// Whether a stale `expected` is merged rather than rejected.
    pub merge: bool,
    pub summary: Summary,
    pub actor: &'a str,
}

#[derive(Debug)]
pub struct Written {
    pub revision: Revision,
    pub previous: Option<Revision>,
    pub updated_at: Timestamp,
    pub merged: bool,
    pub lines: LineCounts,
}

impl Written {
    pub fn created(text: &str, updated_at: Timestamp) -> Self {
        let (revision, lines) = (Revision::of(text.as_bytes()), diff::count("", text));
        Self {
            revision,
            previous: None,
            updated_at,
            merged: false,
            lines,
        }
    }

    pub fn changed(&self) -> bool {
        self.previous != Some(self.revision)
    }
}

impl Library {
    pub fn update(&self, intent: &Intent, content: &str) -> Result<Written> {
        let action = if intent.target.file.is_some() {
            Action::WriteSkillFile
        } else {
            Action::Update
        };
        limits::content(content)?;
        self.revise(intent, action, |current, stale_base| match stale_base {
            None => Ok(content.into()),
            Some(base) => merge(base, content, current),
        })
    }

    pub fn edit(&self, intent: &Intent, edits: &Edits) -> Result<Written> {
        self.revise(intent, Action::Edit, |current, _| edits.apply(current))
    }

    pub fn restore(&self, intent: &Intent, revision: Revision) -> Result<Written> {
        let wanted = self.read(&intent.target, Some(revision))?.body;
        self.revise(intent, Action::Restore, |_, _| Ok(wanted.text.clone()))
    }

    /// Check and write, under one lock. `make` gets the current text and, in a merge, the one the caller saw.
    fn revise(
        &self,
        intent: &Intent,
        action: Action,
        make: impl FnOnce(&str, Option<&str>) -> Result<String>,
    ) -> Result<Written> {
        let Intent {
            target, expected, ..
        } = intent;
        let writer = self.store.writer(&|| true)?;
        let entry = existing(&writer, &target.id)?;
        let current = self.current(&writer, &entry, target)?;

        let stale = current.revision != *expected;
        let made = match (stale, intent.merge) {
            (false, _) => Ok(make(&current.text, None)?),
            (true, false) => Err(None),
            (true, true) => self
                .earlier(target, *expected)
                .and_then(|base| make(&current.text, Some(&base.text)))
                .map_err(Some),
        };
        let text = match made {
            Ok(text) => text,
            Err(failed_merge) => {
                drop(writer);
                return Err(self.conflict(target, Some(*expected), &current, failed_merge));
            }
        };

        let mut updated_at = current.updated_at;
        if text != current.text {
            self.check(&entry.meta, target.file.as_ref(), &text)?;
            let reason = Reason {
                action,
                actor: intent.actor,
                summary: intent.summary.as_str(),
            };
            let (mut change, old) = (writer.change(), Some(current.text.as_bytes()));
            updated_at = change.put(
                &entry.meta,
                target.file.as_ref(),
                old,
                text.as_bytes(),
                reason,
            )?;
            change.commit()?;
        }
        drop(writer);
        let (revision, lines) = (
            Revision::of(text.as_bytes()),
            diff::count(&current.text, &text),
        );
        Ok(Written {
            revision,
            previous: Some(current.revision),
            updated_at,
            merged: stale,
            lines,
        })
    }

    fn current(&self, writer: &Writer, entry: &Entry, target: &Target) -> Result<Arc<Body>> {
        let Some(file) = &target.file else {
            return entry.body.clone();
        };
        let bytes = writer
            .skill_file(&entry.meta, file)?
            .ok_or_else(|| no_file(&entry.meta, file))?;
        let modified = self
            .file_stat(&entry.meta, file)
            .map(|stat| stat.modified)
            .unwrap_or_default();
        text_body(target, bytes, modified).map(Arc::new)
    }

    /// Whether `text` may become the content of this entry, or of a `file` in its folder.
    pub(super) fn check(&self, meta: &Metadata, file: Option<&RelPath>, text: &str) -> Result<()> {
        let Some(file) = file else {
            return meta.check_content(text);
        };
        limits::content(text)?;
        let files = self.files(meta)?;
        let others = || files.iter().filter(|(path, _)| path != file);
        limits::skill_folder(
            others().count() + 1,
            others().map(|(_, stat)| stat.len).sum::<u64>() + text.len() as u64,
        )
    }
}

/// The entry as it is on disk at this moment.
pub fn existing(writer: &Writer, id: &EntryId) -> Result<Arc<Entry>> {
    writer
        .entry(id)?
        .ok_or_else(|| lookup::unknown(&writer.catalog(), id))
}
