//! Restoring an earlier version, and reverting one change while the later ones stay.

use super::conflict::merge_bytes;
use super::history::{Change, ChangeId};
use super::revise::{LockedTarget, stored};
use super::{Door, Intent, Written};
use crate::entry::limits::Summary;
use crate::entry::{Denial, Details, EntryId, Error, Result, Revision, Stale, Target};
use crate::store::{Action, Reason, Writer};

impl Door<'_> {
    pub fn restore(&self, intent: &Intent, revision: Revision) -> Result<Written> {
        // The lock comes first, so that no version is brought back that was erased meanwhile.
        let writer = self.writer()?;
        let wanted = self.bytes(&intent.target, Some(revision))?;
        let reason = self.reason(Action::Restore, intent.summary.as_str());
        let locked = LockedTarget::read(*self, writer, &intent.target)?;
        locked.replace(Some(intent.expected), &wanted, reason)
    }

    /// Takes back one change and keeps the later ones. Taking back a creation archives the entry,
    /// and taking back a new file removes it.
    pub fn take_back(&self, id: &ChangeId, summary: Summary) -> Result<Written> {
        let writer = self.writer()?;
        let change = self.change(id)?;
        let target = change
            .target
            .as_ref()
            .filter(|_| change.can_be_taken_back());
        let target = target.ok_or_else(|| Error::refused("This change cannot be taken back."))?;
        let mut reason = self.reason(Action::Restore, summary.as_str());
        let fields = change.line.metadata.as_ref();
        match (change.from, change.to) {
            (Some(_), Some(to)) if fields.is_none() => {
                reason.remarks.call = Some(take_back_call(id));
                let locked = LockedTarget::read(*self, writer, target)?;
                match self.without_change(&change, target, locked.bytes()?)? {
                    Ok(new) => locked.put(&new, reason),
                    Err(cause) => Err(locked.conflict(Some(to), cause)),
                }
            }
            (None, Some(added)) if target.file.is_some() => {
                self.remove_file(writer, target, added, reason)
            }
            (Some(removed), None) if target.file.is_some() => {
                let bytes = self.bytes(target, Some(removed))?;
                LockedTarget::read(*self, writer, target)?.replace(None, &bytes, reason)
            }
            _ => self.take_back_details(writer, &target.id, fields, summary.as_str()),
        }
    }

    /// `current` without a change between two versions, or why the later changes do not allow that.
    pub fn without_change(
        &self,
        change: &Change,
        target: &Target,
        current: &[u8],
    ) -> Result<Result<Vec<u8>, Stale>> {
        let before = self.bytes(target, change.from)?;
        let after = self.bytes(target, change.to)?;
        let call = take_back_call(&change.id);
        let lines_since_take_back = self
            .store
            .log()?
            .of_entry(&target.id)
            .position(|line| line.call.as_deref() == Some(&call));
        let merged = merge_bytes(target, &after, &before, current);
        // If it was already taken back, a second merge could remove an equal line of a later change.
        Ok(match (merged, lines_since_take_back) {
            (_, Some(0)) | (Err(_), Some(_)) => Ok(current.into()),
            (merged, _) => merged,
        })
    }

    /// A file can be removed only while it is as it was added. A removal cannot be proposed.
    pub fn may_remove(&self, target: &Target, current: &[u8], added: Revision) -> Result<()> {
        if self.proposes(&self.entry(&target.id)?.meta) {
            return Err(Error::Denied(Denial::OnlyProposes));
        }
        if Revision::of(current) != added {
            return Err(self.conflict(target, None, current, Stale::Content));
        }
        Ok(())
    }

    /// The file's bytes stay in the history. The result's target is the skill.
    fn remove_file(
        &self,
        writer: Writer,
        target: &Target,
        added: Revision,
        reason: Reason,
    ) -> Result<Written> {
        let entry = self.entry_to_change(&writer, &target.id)?;
        let skill = entry.body()?;
        let mut written = Written::unchanged((&target.id).into(), skill.revision, skill.updated_at);
        let (Some(file), Some(current)) = (&target.file, stored(&writer, &entry, target)?) else {
            return Ok(written);
        };
        self.may_remove(target, &current, added)?;
        self.check_secrets(reason.summary)?;
        let mut batch = writer.batch();
        batch.remove(&entry.meta, file, &current, reason)?;
        batch.commit()?;
        written.changed = true;
        Ok(written)
    }

    /// `changed` holds the fields of the audit line. A creation has none.
    fn take_back_details(
        &self,
        writer: Writer,
        id: &EntryId,
        changed: Option<&serde_json::Value>,
        summary: &str,
    ) -> Result<Written> {
        let entry = self.entry_to_change(&writer, id)?;
        let current = entry.meta.details();
        let new = match changed {
            None => Some(Details {
                archived: true,
                ..current
            }),
            Some(changed) => current.reverted(changed),
        };
        match new {
            Some(new) => self.set_details(writer, &entry, &new, summary),
            None => Err(self.metadata_conflict(&entry.meta)),
        }
    }
}

/// Marks the audit line that takes this change back.
fn take_back_call(id: &ChangeId) -> String {
    Revision::of(id.to_string().as_bytes()).short()
}
