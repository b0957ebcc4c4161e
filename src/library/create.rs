//! Adding entries and skill files, and changing an entry's metadata.

use super::revise::LockedTarget;
use super::write::Write;
use super::{Door, Intent, Notice, Rights, Written};
use crate::entry::limits::{self, Description, Summary, Title};
use crate::entry::{Details, Entry, Error, Metadata, Project, Result, Revision, Target};
use crate::store::{Action, Writer};
use crate::text::diff;

/// Fields left as `None` stay as they are.
#[derive(Default)]
pub struct MetadataPatch {
    pub title: Option<Title>,
    pub description: Option<Description>,
    pub core: Option<bool>,
    pub project: Option<Option<Project>>,
    pub archived: Option<bool>,
    /// If set, the entry's text must still have this revision: a note becomes core only as shown.
    pub shown_text: Option<Revision>,
}

impl MetadataPatch {
    fn applied_to(self, old: Details) -> Details {
        Details {
            title: self.title.map_or(old.title, String::from),
            description: self.description.map_or(old.description, String::from),
            core: self.core.unwrap_or(old.core),
            project: self.project.unwrap_or(old.project),
            archived: self.archived.unwrap_or(old.archived),
        }
    }
}

impl Door<'_> {
    /// With no `summary`, the audit line names the title.
    pub fn create(
        &self,
        mut meta: Metadata,
        content: &str,
        summary: Option<Summary>,
    ) -> Result<Written> {
        meta.project = self.project_or_default(meta.project);
        let is_note = self.caller.rights == Rights::Propose && !meta.is_skill() && !meta.core;
        meta.note_by = is_note.then(|| self.caller.actor.clone());
        let summary = summary.map_or_else(|| format!("Created: {}", meta.title), String::from);
        let meta = &meta;
        let write = Write::Create { meta, content };
        let reason = self.reason(write.action(), &summary);
        let mut written = self.submit(self.writer()?, write, reason)?;
        written.lines = diff::count("", content);
        if meta.is_skill() && !meta.id.is_skill_name() {
            written.notices.push(Notice::NoSkillName);
        }
        Ok(written)
    }

    /// Replaces a skill's file against `expected`, or creates it when there is no such revision.
    pub fn write_skill_file(
        &self,
        target: Target,
        content: &[u8],
        expected: Option<Revision>,
        summary: Summary,
    ) -> Result<Written> {
        let meta = &self.entry(&target.id)?.meta;
        let id = &meta.id;
        if !meta.is_skill() {
            return Err(Error::refused(format!(
                "{id} is a document, and only skills have files. Update it instead."
            )));
        }
        if let Some(file) = target.file.as_ref().filter(|_| meta.folder().is_none()) {
            return Err(Error::refused(format!(
                "The skill {id} has no file {file}, and no folder that could take it."
            )));
        }
        limits::content_bytes(content.len())?;
        let reason = self.reason(Action::replacing(target.file.as_ref()), summary.as_str());
        LockedTarget::read(*self, self.writer()?, &target)?.replace(expected, content, reason)
    }

    /// Returns the fields as they now are, too. `intent.expected` is a metadata revision here.
    pub fn update_metadata(
        &self,
        intent: &Intent,
        patch: MetadataPatch,
    ) -> Result<(Written, Details)> {
        let writer = self.writer()?;
        let entry = self.entry_to_change(&writer, &intent.target.id)?;
        if let Some(shown) = patch.shown_text
            && entry.body()?.revision != shown
        {
            return Err(Error::NotAsShown);
        }
        if entry.meta.revision() != intent.expected {
            drop(writer);
            return Err(self.metadata_conflict(&entry.meta));
        }
        let asks_for_core = patch.core == Some(true);
        let old = entry.meta.details();
        let new = patch.applied_to(old.clone());
        let mut written = self.set_details(writer, &entry, &new, intent.summary.as_str())?;
        if asks_for_core && entry.meta.is_skill() {
            written.notices.push(Notice::CoreOnSkill);
        }
        let now = if written.changed { new } else { old };
        Ok((written, now))
    }

    pub(super) fn set_details(
        &self,
        writer: Writer,
        entry: &Entry,
        new: &Details,
        summary: &str,
    ) -> Result<Written> {
        let write = Write::Details { entry, new };
        if *new == entry.meta.details() {
            let revision = entry.meta.revision();
            return Ok(Written::unchanged(
                write.target(),
                revision,
                self.store.now(),
            ));
        }
        self.submit(writer, write, self.reason(write.action(), summary))
    }
}
