//! A write with a stale revision: merging it, and reporting the conflict if that is not possible.

use super::Door;
use super::history::{Change, ChangeFilter};
use super::read::text_body;
use crate::entry::{
    Conflict, Credit, Details, EntryId, Error, Metadata, Result, Revision, Stale, Target, Timestamp,
};
use crate::text::diff::Diff;
use crate::text::merge::merge;

const DIFF_BYTES: usize = 4 << 10;
const CHANGES_SHOWN: usize = 5;
/// How many of the entry's newest changes are searched for those.
const CHANGES_READ: usize = 100;

impl Door<'_> {
    /// `expected` is `None` when the caller meant to create the target.
    pub(super) fn conflict(
        &self,
        target: &Target,
        expected: Option<Revision>,
        current: &[u8],
        cause: Stale,
    ) -> Error {
        let diff = expected.and_then(|revision| {
            let base = self.earlier(target, revision).ok()?;
            let current = text_body(target, current.to_vec(), Timestamp::default()).ok()?;
            Some(Diff::between(target, &base, &current, DIFF_BYTES).text)
        });
        Error::Conflict(Box::new(Conflict {
            target: target.clone(),
            current: Revision::of(current),
            cause,
            changes: self.credits_since(target, expected),
            diff,
        }))
    }

    /// Who last changed the target's content, newest first, as far back as this revision.
    pub fn credits_since(&self, target: &Target, revision: Option<Revision>) -> Vec<Credit> {
        let mut changes = self.recent_changes(&target.id);
        changes.retain(|change| change.is_to_content_of(target));
        if let Some(first) = changes.iter().position(|change| change.from == revision) {
            changes.truncate(first + 1);
        }
        credits(changes)
    }

    /// The details that had this metadata revision, if the recent changes lead back to them.
    pub fn earlier_details(&self, meta: &Metadata, revision: Revision) -> Option<Details> {
        let changes = self.recent_changes(&meta.id).into_iter();
        let mut changed_fields = changes.filter_map(|change| change.line.metadata);
        let mut details = meta.details();
        while meta.with_details(details.clone()).revision() != revision {
            details = details.reverted(&changed_fields.next()?)?;
        }
        Some(details)
    }

    pub(super) fn metadata_conflict(&self, meta: &Metadata) -> Error {
        let mut changes = self.recent_changes(&meta.id);
        changes.retain(|change| change.line.metadata.is_some());
        Error::Conflict(Box::new(Conflict {
            target: Target::from(&meta.id),
            current: meta.revision(),
            cause: Stale::Metadata,
            changes: credits(changes),
            diff: None,
        }))
    }

    /// The conflict is reported even if the log cannot be read.
    fn recent_changes(&self, id: &EntryId) -> Vec<Change> {
        let filter = ChangeFilter::of_entry(id);
        let recent = self.changes(&filter, None, CHANGES_READ);
        recent.map(|recent| recent.items).unwrap_or_default()
    }
}

/// `current`, with what changed from `base` to `wanted`. Only text can have both changes.
pub(super) fn merge_bytes(
    target: &Target,
    base: &[u8],
    wanted: &[u8],
    current: &[u8],
) -> Result<Vec<u8>, Stale> {
    if current == base || current == wanted {
        return Ok(wanted.into());
    }
    if wanted == base {
        return Ok(current.into());
    }
    let merged = match [base, wanted, current].map(str::from_utf8) {
        [Ok(base), Ok(wanted), Ok(current)] => merge(base, wanted, current),
        _ => Err(Error::NotText(target.clone())),
    };
    let merged = merged.map_err(|cause| Stale::Unmergeable(cause.to_string()))?;
    Ok(merged.into_bytes())
}

fn credits(changes: Vec<Change>) -> Vec<Credit> {
    let shown = changes.iter().take(CHANGES_SHOWN);
    shown.map(Change::credit).collect()
}
