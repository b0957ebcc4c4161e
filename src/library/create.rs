//! Adding entries and skill files, and changing what is said about an entry.

use super::read::{no_file, text_body};
use super::revise::existing;
use super::{Intent, Library, Written};
use crate::entry::limits::{Description, Summary, Title};
use crate::entry::{Error, Metadata, Project, Result, Revision, Target};
use crate::store::{Action, Reason};

/// Fields left as `None` stay as they are.
#[derive(Default)]
pub struct MetadataPatch {
    pub title: Option<Title>,
    pub description: Option<Description>,
    pub core: Option<bool>,
    pub project: Option<Option<Project>>,
    pub archived: Option<bool>,
}

impl Library {
    pub fn create(&self, meta: Metadata, content: &str, actor: &str) -> Result<Written> {
        meta.check_content(content)?;
        let writer = self.store.writer(&|| true)?;
        if let Some(taken) = writer.catalog().get(&meta.id) {
            let by = if taken.meta.archived {
                " by an archived entry"
            } else {
                ""
            };
            return Err(Error::refused(format!(
                "The id {} already exists: it is in use{by}. Choose another id, or read and update that entry.",
                meta.id
            )));
        }
        let (mut change, summary) = (writer.change(), format!("Created: {}", meta.title));
        let reason = Reason {
            action: Action::creating(&meta),
            actor,
            summary: &summary,
        };
        let at = change.create(meta, content, reason)?;
        change.commit()?;
        Ok(Written::created(content, at))
    }

    /// Replaces a skill's text file against `expected`, or creates it when there is no such revision.
    pub fn write_skill_file(
        &self,
        target: Target,
        content: &str,
        expected: Option<Revision>,
        summary: Summary,
        actor: &str,
    ) -> Result<Written> {
        if !self.entry(&target.id)?.meta.is_skill() {
            let id = &target.id;
            return Err(Error::refused(format!(
                "{id} is a document, and only skills have files. Update it instead."
            )));
        }
        if let Some(expected) = expected {
            return self.update(
                &Intent {
                    target,
                    expected,
                    merge: false,
                    summary,
                    actor,
                },
                content,
            );
        }
        let writer = self.store.writer(&|| true)?;
        let entry = existing(&writer, &target.id)?;
        let Some(file) = &target.file else {
            return Err(self.conflict(&target, None, entry.body()?, None));
        };
        if file.is_clutter() || entry.meta.folder().is_none() {
            return Err(Error::refused(format!(
                "{} Its folder cannot take that name.",
                no_file(&entry.meta, file)
            )));
        }
        if let Some(bytes) = writer.skill_file(&entry.meta, file)? {
            return Err(self.conflict(
                &target,
                None,
                &text_body(&target, bytes, Default::default())?,
                None,
            ));
        }
        self.check(&entry.meta, Some(file), content)?;
        let reason = Reason {
            action: Action::WriteSkillFile,
            actor,
            summary: summary.as_str(),
        };
        let mut change = writer.change();
        let at = change.put(&entry.meta, Some(file), None, content.as_bytes(), reason)?;
        change.commit()?;
        Ok(Written::created(content, at))
    }

    /// Returns the new metadata. `intent.expected` is a metadata revision here.
    pub fn update_metadata(&self, intent: &Intent, patch: MetadataPatch) -> Result<Metadata> {
        let writer = self.store.writer(&|| true)?;
        let entry = existing(&writer, &intent.target.id)?;
        let old = &entry.meta;
        if old.revision() != intent.expected {
            return Err(self.metadata_conflict(old));
        }
        let new = Metadata {
            title: patch.title.map_or_else(|| old.title.clone(), String::from),
            description: patch
                .description
                .map_or_else(|| old.description.clone(), String::from),
            core: patch.core.unwrap_or(old.core),
            project: patch.project.unwrap_or_else(|| old.project.clone()),
            archived: patch.archived.unwrap_or(old.archived),
            ..old.clone()
        };
        if new != *old {
            let reason = Reason {
                action: Action::UpdateMetadata,
                actor: intent.actor,
                summary: intent.summary.as_str(),
            };
            let mut change = writer.change();
            change.set_metadata(
                old,
                new.clone(),
                entry.body().ok().map(|body| body.revision),
                reason,
            )?;
            change.commit()?;
        }
        Ok(new)
    }
}
