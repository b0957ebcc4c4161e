//! The one point that every write passes: who may make it, whether it waits for a person,
//! and what its text may hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::read::as_text;
use super::written::{Notice, Written};
use super::{Door, Rights, Scope};
use crate::entry::warning::Warning;
use crate::entry::{
    Denial, Details, Entry, EntryId, Error, Metadata, Project, RelPath, Result, Revision, Target,
    Timestamp,
};
use crate::store::{Action, Batch, Reason, Writer};

#[derive(Clone, Copy)]
pub(super) enum Write<'a> {
    Create {
        meta: &'a Metadata,
        content: &'a str,
    },
    /// An entry's content, or a file in a skill's folder. With no `old`, a new file.
    Content {
        meta: &'a Metadata,
        file: Option<&'a RelPath>,
        old: Option<&'a [u8]>,
        new: &'a [u8],
    },
    Details {
        entry: &'a Entry,
        new: &'a Details,
    },
}

impl Door<'_> {
    /// Whether the caller may write or propose anything at all.
    pub fn may_write(&self) -> Result<()> {
        let denial = match self.caller.rights {
            _ if !self.library.writes_enabled => Denial::WritesOff,
            Rights::Write | Rights::Propose => return Ok(()),
            Rights::Read => Denial::ReadOnly,
            Rights::ReadScope => Denial::ReadScope,
        };
        Err(Error::Denied(denial))
    }

    /// Whether the caller may write or propose in this project, or among the shared entries.
    pub fn may_write_in(&self, project: Option<&Project>) -> Result<()> {
        self.may_write()?;
        match &self.caller.scope {
            scope @ Scope::Projects(own) if !scope.writes(project) => Err(Error::Denied(
                Denial::OutsideProjects(own.iter().cloned().collect()),
            )),
            _ => Ok(()),
        }
    }

    /// Whether the caller's changes to this entry, as it is now, wait for a person.
    pub fn proposes(&self, meta: &Metadata) -> bool {
        let runs = || self.runs(meta).is_ok_and(|reasons| !reasons.is_empty());
        self.only_proposes(meta) || (self.caller.scope != Scope::All && runs())
    }

    /// A proposing caller writes its own handover notes, and nothing else.
    fn only_proposes(&self, meta: &Metadata) -> bool {
        let is_own_note = meta.is_note() && meta.note_by.as_ref() == Some(&self.caller.actor);
        self.caller.rights == Rights::Propose && !is_own_note
    }

    pub(super) fn writer(&self) -> Result<Writer<'_>> {
        self.may_write()?;
        self.store.writer(&|| self.caller.is_waiting())
    }

    /// The entry as it is on disk at this moment, if the caller may change it.
    pub(super) fn entry_to_change(&self, writer: &Writer, id: &EntryId) -> Result<Arc<Entry>> {
        let entry = self.entries_in(writer.catalog_for(id)?).find(id)?.clone();
        self.may_write_in(entry.meta.project.as_ref())?;
        Ok(entry)
    }

    /// Commits one write, or stores it as a proposal, and releases the lock.
    pub(super) fn submit(&self, writer: Writer, write: Write, reason: Reason) -> Result<Written> {
        let reason = self.checked(&writer, write, reason)?;
        let remarks = &reason.remarks;
        let mut written = write.outcome();
        let warnings = remarks.warnings.iter().copied();
        written.notices.extend(warnings.map(Notice::Warning));
        if !remarks.runs.is_empty() {
            written.notices.push(Notice::Runs(remarks.runs.clone()));
        }
        written.notices.extend(self.skill_notice(write)?);
        let before = self.entries_in(writer.catalog());
        if self.needs_review(write)? {
            let proposal = self.propose(&writer, write, reason)?;
            written.revision = written.previous.unwrap_or(written.revision);
            written.updated_at = proposal.at;
            written.proposal = Some(proposal.id.clone());
        } else {
            let mut batch = writer.batch();
            written.updated_at = write.add_to(&mut batch, reason)?;
            batch.commit()?;
            written.changed = true;
        }
        drop(writer);

        let after = write.after();
        let text = write.content().and_then(|bytes| str::from_utf8(bytes).ok());
        let findings = self.added_findings(&before, &after, text);
        if !findings.is_empty() {
            written.notices.push(Notice::Findings(findings));
        }
        if written.changed {
            let long_briefs = self.long_briefs(&after).into_iter();
            written.notices.extend(long_briefs.map(Notice::LongBrief));
        }
        Ok(written)
    }

    /// Adds a write to a batch that has several, and so cannot be a proposal.
    pub(super) fn stage(
        &self,
        writer: &Writer,
        batch: &mut Batch,
        write: Write,
        reason: Reason,
    ) -> Result<Vec<Warning>> {
        if self.needs_review(write)? {
            return Err(Error::Denied(Denial::OnlyProposes));
        }
        let reason = self.checked(writer, write, reason)?;
        let warnings = reason.remarks.warnings.clone();
        write.add_to(batch, reason)?;
        Ok(warnings)
    }

    pub(super) fn reason<'r>(&'r self, action: Action, summary: &'r str) -> Reason<'r> {
        Reason::new(action, &self.caller.actor, summary)
    }

    pub fn check_secrets(&self, text: &str) -> Result<()> {
        match &self.library.secrets {
            Some(secrets) if secrets.are_in(text) => Err(Error::HoldsToken),
            _ => Ok(()),
        }
    }

    fn needs_review(&self, write: Write) -> Result<bool> {
        let only_proposes = self.only_proposes(write.meta()) || self.only_proposes(&write.after());
        Ok(only_proposes || self.needs_unlimited_token(write)?)
    }

    /// Refuses a write that breaks a rule. Otherwise adds to `reason` what the log must warn of.
    fn checked<'r>(
        &self,
        writer: &Writer,
        write: Write,
        mut reason: Reason<'r>,
    ) -> Result<Reason<'r>> {
        self.may_write_in(write.meta().project.as_ref())?;
        self.may_write_in(write.after().project.as_ref())?;
        self.check_note_quota(writer, write)?;
        match write {
            Write::Create { meta, content } => {
                meta.check_content(content)?;
                self.check_id_is_free(writer, meta)?;
            }
            Write::Content {
                meta, file, new, ..
            } => match file {
                Some(file) => self.check_folder(meta, file, new.len())?,
                None => meta.check_content(as_text(&write.target(), new)?)?,
            },
            Write::Details { .. } => {}
        }
        let mut warnings = BTreeSet::new();
        for text in &write.labels(reason.summary) {
            self.check_secrets(text)?;
            warnings.extend(Warning::all_in(text));
        }
        let content = write.content().unwrap_or_default();
        self.check_secrets(&String::from_utf8_lossy(content))?;
        // An image or a font is full of control characters, so only a text gets warnings.
        warnings.extend(Warning::all_in(str::from_utf8(content).unwrap_or_default()));
        reason.remarks.warnings = warnings.into_iter().collect();
        reason.remarks.runs = self.runs_after(write)?;
        Ok(reason)
    }

    fn check_id_is_free(&self, writer: &Writer, new: &Metadata) -> Result<()> {
        let id = &new.id;
        let catalog = writer.catalog();
        if let Some(taken) = self.entries_in(catalog.clone()).get(id) {
            return Err(Error::IdTaken {
                id: id.clone(),
                archived: taken.meta.archived,
            });
        }
        // A new skill would serve another entry that is stored in its folder as its own files.
        let covers_another = new.folder().is_some_and(|folder| {
            let mut others = catalog.entries().iter();
            others.any(|other| other.meta.path.below(&folder).is_some())
        });
        if covers_another || catalog.get(id).is_some() {
            return Err(Error::IdUnavailable(id.clone()));
        }
        Ok(())
    }
}

impl<'a> Write<'a> {
    pub fn meta(self) -> &'a Metadata {
        match self {
            Self::Create { meta, .. } | Self::Content { meta, .. } => meta,
            Self::Details { entry, .. } => &entry.meta,
        }
    }

    pub fn content(self) -> Option<&'a [u8]> {
        match self {
            Self::Create { content, .. } => Some(content.as_bytes()),
            Self::Content { new, .. } => Some(new),
            Self::Details { .. } => None,
        }
    }

    /// The entry's metadata once this is written.
    pub fn after(self) -> Metadata {
        match self {
            Self::Details { entry, new } => entry.meta.with_details(new.clone()),
            Self::Create { meta, .. } | Self::Content { meta, .. } => meta.clone(),
        }
    }

    pub fn target(self) -> Target {
        match self {
            Self::Content { meta, file, .. } => Target::new(meta.id.clone(), file.cloned()),
            Self::Create { .. } | Self::Details { .. } => Target::from(&self.meta().id),
        }
    }

    /// What the audit log calls it, unless the use case has a name of its own.
    pub fn action(self) -> Action {
        match self {
            Self::Create { meta, .. } if meta.is_skill() => Action::CreateSkill,
            Self::Create { .. } => Action::CreateDocument,
            Self::Content { file, .. } => Action::replacing(file),
            Self::Details { .. } => Action::UpdateMetadata,
        }
    }

    /// Every text beside the content that this brings into the store.
    fn labels(self, summary: &str) -> Vec<String> {
        let mut labels = vec![self.target().to_string(), summary.into()];
        if !matches!(self, Self::Content { .. }) {
            let Details {
                title,
                description,
                project,
                core: _,
                archived: _,
            } = self.after().details();
            labels.extend([title, description]);
            labels.extend(project.map(|project| project.to_string()));
        }
        labels
    }

    /// The result, as far as it is known before the write is made.
    fn outcome(self) -> Written {
        let (previous, revision) = match self {
            Self::Create { content, .. } => (None, Revision::of(content.as_bytes())),
            Self::Content { old, new, .. } => (old.map(Revision::of), Revision::of(new)),
            Self::Details { entry, .. } => (Some(entry.meta.revision()), self.after().revision()),
        };
        Written {
            previous,
            ..Written::unchanged(self.target(), revision, Timestamp::default())
        }
    }

    fn add_to(self, batch: &mut Batch, reason: Reason) -> Result<Timestamp> {
        match self {
            Self::Create { meta, content } => batch.create(meta.clone(), content, reason),
            Self::Content {
                meta,
                file,
                old,
                new,
            } => {
                let at = batch.put(meta, file, old, new, reason)?;
                // Neither a tool call nor an upload carries a file's mode.
                if file.is_some() && old.is_none() && new.starts_with(b"#!") {
                    batch.make_executable();
                }
                Ok(at)
            }
            Self::Details { entry, new } => batch.set_details(entry, new, reason),
        }
    }
}
