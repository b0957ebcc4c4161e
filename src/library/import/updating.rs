//! Works out what replaces stored content. An older file must not undo another person's change.

use std::cell::LazyCell;

use super::item::{ImportItem, ImportOptions, SUMMARY};
use crate::entry::{Error, RelPath, Result, Revision, Target, json};
use crate::library::Door;
use crate::library::conflict::merge_bytes;
use crate::library::history::{Action, Change, ChangeFilter};

const CHANGES_NAMED: usize = 3;

/// New content for an entry, or for one of a skill's files.
pub struct ContentUpdate {
    pub target: Target,
    /// The stored content that `new` was worked out from. `None` for a new file.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
    pub is_merged: bool,
}

impl Door<'_> {
    /// For an entry that exists. This reads its history, so the store's lock must not be held.
    pub(super) fn content_updates(
        &self,
        item: &ImportItem,
        options: ImportOptions,
    ) -> Result<Vec<ContentUpdate>> {
        let id = &item.meta.id;
        let filter = ChangeFilter::of_entry(id);
        let log = LazyCell::new(|| self.changes(&filter, None, usize::MAX));
        let mut updates = Vec::new();
        for (file, bytes) in item.contents() {
            let target = Target::new(id.clone(), file.cloned());
            let old = match self.bytes(&target, None) {
                Err(Error::UnknownFile { .. }) => None,
                other => Some(other?),
            };
            if old.as_deref() == Some(bytes) {
                continue;
            }
            let new = if options.force {
                Some(bytes.into())
            } else {
                let mut changes: Vec<&Change> =
                    log.as_ref().map_err(Error::clone)?.items.iter().collect();
                changes.retain(|change| change.is_to_content_of(&target));
                let new = match &old {
                    Some(old) => self.updated(item, &target, bytes, old, &changes).map(Some),
                    None => added(item, &target, bytes, &changes),
                };
                match new {
                    Err(_) if !options.update => return Err(needs_update(item)),
                    new => new?,
                }
            };
            if let Some(new) = new.filter(|new| old.as_ref() != Some(new)) {
                updates.push(ContentUpdate {
                    target,
                    is_merged: new != bytes,
                    old,
                    new,
                });
            }
        }
        if !updates.is_empty() && !options.update {
            return Err(needs_update(item));
        }
        Ok(updates)
    }

    /// The content that replaces `current`. `changes` are the target's, newest first.
    fn updated(
        &self,
        item: &ImportItem,
        target: &Target,
        incoming: &[u8],
        current: &[u8],
        changes: &[&Change],
    ) -> Result<Vec<u8>> {
        let Some(base) = self.base(item, target, changes) else {
            let unseen = self.changes_since_last_import(item, changes);
            if !unseen.is_empty() {
                let cause = "has changed since its last import";
                return Err(refusal(target, cause, &unseen));
            }
            // Erasing earlier versions also erases the lines that say who changed them.
            let last_logged = changes.first().and_then(|change| change.to);
            if last_logged != Some(Revision::of(current)) && self.store.has_erased_history(target) {
                let cause = "was last changed in a history that has been erased";
                return Err(refusal(target, cause, &[]));
            }
            return Ok(incoming.into());
        };
        merge_bytes(target, &base, incoming, current).map_err(|_| {
            let exported = item.exported_revision(target.file.as_ref());
            let first = changes.iter().position(|change| change.from == exported);
            let since = &changes[..first.map_or(changes.len(), |at| at + 1)];
            let cause = "has changed since the export, in conflict with your change";
            refusal(target, cause, since)
        })
    }

    /// The exported file as it was when it was last imported, or else when it was exported.
    fn base(&self, item: &ImportItem, target: &Target, changes: &[&Change]) -> Option<Vec<u8>> {
        let version = |revision: Option<Revision>| self.bytes(target, Some(revision?)).ok();
        let mut base = version(item.exported_revision(target.file.as_ref()))?;
        let mark = export_mark(item, target.file.as_ref());
        let oldest_first = changes.iter().rev();
        for import in oldest_first.filter(|change| change.line.remarks.call == mark) {
            // That import brought the file's edits, so they are part of the base from then on.
            let (from, to) = (version(import.from)?, version(import.to)?);
            base = merge_bytes(target, &from, &base, &to).ok()?;
        }
        Some(base)
    }

    fn changes_since_last_import<'a>(
        &self,
        item: &ImportItem,
        changes: &[&'a Change],
    ) -> Vec<&'a Change> {
        // An export with revisions may have been merged in, so its import does not count as the last.
        let own_mark = export_mark(item, None).filter(|_| item.exported_revision(None).is_none());
        let mut unseen = Vec::new();
        for change in changes {
            let line = &change.line;
            let is_import = line.actor.as_ref() == Some(&self.caller.actor)
                && line.change_summary.as_deref() == Some(SUMMARY);
            if is_import && (line.remarks.call.is_none() || line.remarks.call == own_mark) {
                break;
            }
            // An entry's creation precedes its export, so the file has it.
            let is_in_export = item.exported.is_some() && change.from.is_none();
            if !is_import && !is_in_export {
                unseen.push(*change);
            }
        }
        unseen
    }
}

/// The content for a file that the skill lacks. `None` if someone has removed that file, and the
/// export's copy is unedited.
fn added(
    item: &ImportItem,
    target: &Target,
    incoming: &[u8],
    changes: &[&Change],
) -> Result<Option<Vec<u8>>> {
    let is_removal = |change: &&&Change| {
        change.to.is_none() && change.line.action.known() == Some(Action::Restore)
    };
    let Some(removal) = changes.first().filter(is_removal) else {
        return Ok(Some(incoming.into()));
    };
    if item.exported_revision(target.file.as_ref()) == Some(Revision::of(incoming)) {
        return Ok(None);
    }
    Err(refusal(target, "has been removed", &[removal]))
}

/// Marks the audit line of an import from an export, so that the next import of it finds that line.
pub fn export_mark(item: &ImportItem, file: Option<&RelPath>) -> Option<String> {
    item.exported.as_ref()?;
    let export = json::to_line(&(&item.meta.origin, item.exported_revision(file)));
    Some(Revision::of(export.as_bytes()).short())
}

fn needs_update(item: &ImportItem) -> Error {
    Error::refused(format!(
        "{} exists with other content, and was left alone. Pass --update to replace it.",
        item.meta.id
    ))
}

fn refusal(target: &Target, cause: &str, changes: &[&Change]) -> Error {
    let mut message = format!("{target} {cause}, and was left alone. ");
    for change in changes.iter().take(CHANGES_NAMED) {
        message += &format!("{}. ", change.credit());
    }
    Error::refused(message + "Bring that into your file, then pass --force.")
}
