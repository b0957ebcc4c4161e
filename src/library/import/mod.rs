//! Taking in people's files, byte for byte, many in one commit.

mod found;
mod item;
mod matching;
mod naming;
mod updating;

use std::collections::BTreeSet;

pub use found::{Found, SourceFiles};
pub use item::{Exported, ImportFile, ImportItem, ImportOptions};
pub use naming::name_the_rest;

use super::Door;
use super::revise::stored;
use super::write::Write;
use crate::entry::warning::Warning;
use crate::entry::{Details, Entry, EntryId, Error, Metadata, Project, RelPath, Result, limits};
use crate::store::{Batch, Writer};
use crate::text::sections::Format;
use item::SUMMARY;
use updating::ContentUpdate;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImportOutcome {
    Created,
    Updated,
    /// Updated, and the entry kept changes that the file did not have.
    Merged,
    Unchanged,
}

#[derive(Debug)]
pub struct ImportedEntry {
    pub outcome: ImportOutcome,
    /// Whether an entry that was there has become core.
    pub is_made_core: bool,
    /// The entry's metadata in the store.
    pub meta: Metadata,
    pub warnings: BTreeSet<Warning>,
}

impl Door<'_> {
    /// A different id for each file: that of its entry from an earlier run, or else a free one.
    pub fn import_ids(
        &self,
        found: &[Found],
        project: Option<&Project>,
        options: ImportOptions,
        files: &dyn SourceFiles,
    ) -> Vec<EntryId> {
        let entries = self.entries();
        let known = matching::known_ids(found, &entries, project, options.update, files);
        let taken = entries.iter().map(|entry| entry.meta.id.clone());
        name_the_rest(found, known, project, taken.collect())
    }

    /// One outcome for each item, in order. Their ids must differ. On `Err`, none was written.
    pub fn import(
        &self,
        items: &[ImportItem],
        options: ImportOptions,
    ) -> Result<Vec<Result<ImportedEntry>>> {
        let plans: Vec<_> = items.iter().map(|item| self.plan(item, options)).collect();
        let writer = self.writer()?;
        let mut contents = writer.batch();
        let mut outcomes = Vec::new();
        for (item, plan) in items.iter().zip(plans) {
            let stage = |batch: &mut Batch| self.stage_item(&writer, batch, item, plan?.as_deref());
            outcomes.push(contents.all_or_none(stage));
        }
        if !options.dry_run {
            contents.commit()?;
        }
        if options.core {
            // A batch writes each entry once, so these need one of their own.
            let mut details = writer.batch();
            for imported in outcomes.iter_mut().flatten() {
                self.make_core(&writer, &mut details, imported)?;
            }
            if !options.dry_run {
                details.commit()?;
            }
        }
        Ok(outcomes)
    }

    /// What an entry that exists is to get. `None` for a new one.
    fn plan(
        &self,
        item: &ImportItem,
        options: ImportOptions,
    ) -> Result<Option<Vec<ContentUpdate>>> {
        let Some(mut stored) = self.entries().get(&item.meta.id).cloned() else {
            return Ok(None);
        };
        // The catalog may remember a read that failed only once.
        if stored.body.is_err() {
            stored = self.entry_to_change(&self.writer()?, &item.meta.id)?;
        }
        let meta = &stored.meta;
        let is_other_format = Format::of(&meta.mime_type) != Format::of(&item.meta.mime_type);
        if meta.kind != item.meta.kind
            || (is_other_format && (meta.is_json() || item.meta.is_json()))
        {
            return Err(Error::refused(format!(
                "The id {} is in use by another kind of entry. Choose another with --id.",
                meta.id
            )));
        }
        let updates = self.content_updates(item, options);
        let is_unchanged =
            updates.as_ref().is_ok_and(Vec::is_empty) && (meta.core || !options.core);
        if !is_unchanged || item.meta.project.is_some() {
            check_project(meta, item)?;
        }
        updates.map(Some)
    }

    fn stage_item(
        &self,
        writer: &Writer,
        batch: &mut Batch,
        item: &ImportItem,
        updates: Option<&[ContentUpdate]>,
    ) -> Result<ImportedEntry> {
        let entries = self.entries_in(writer.catalog_for(&item.meta.id)?);
        let stored = entries.get(&item.meta.id);
        let meta = stored.map_or(&item.meta, |entry| &entry.meta);
        self.check_whole_folder(meta, item)?;
        let (outcome, writes) = match (stored, updates) {
            (None, None) => (ImportOutcome::Created, creation(item)),
            (Some(entry), Some(new)) => (outcome_of(new), update(writer, entry, new)?),
            _ => return Err(changed_meanwhile(&meta.id)),
        };
        let mut warnings = BTreeSet::new();
        for write in writes {
            let file = write.target().file;
            let mut reason = self.reason(write.action(), SUMMARY);
            reason.remarks.call = stored.and_then(|_| updating::export_mark(item, file.as_ref()));
            warnings.extend(self.stage(writer, batch, write, reason)?);
            if item.is_executable(file.as_ref()) {
                batch.make_executable();
            }
        }
        let mut meta = meta.clone();
        if outcome == ImportOutcome::Updated && is_new_home(item, &meta) {
            meta.origin.clone_from(&item.meta.origin);
            batch.set_row(meta.clone());
        }
        Ok(ImportedEntry {
            outcome,
            is_made_core: false,
            meta,
            warnings,
        })
    }

    fn make_core(
        &self,
        writer: &Writer,
        batch: &mut Batch,
        imported: &mut ImportedEntry,
    ) -> Result<()> {
        if imported.meta.core || imported.meta.is_skill() {
            return Ok(());
        }
        let entry = &self.entry_to_change(writer, &imported.meta.id)?;
        let new = &Details {
            core: true,
            ..entry.meta.details()
        };
        let write = Write::Details { entry, new };
        let reason = self.reason(write.action(), SUMMARY);
        self.stage(writer, batch, write, reason)?;
        imported.meta.core = true;
        imported.is_made_core = true;
        Ok(())
    }

    /// Files that the import does not bring stay, and count towards the limit.
    fn check_whole_folder(&self, meta: &Metadata, item: &ImportItem) -> Result<()> {
        let stored = self.files(meta)?;
        let brought = |path: &RelPath| {
            path.is_skill_file() || item.files.iter().any(|file| file.path == *path)
        };
        let staying = stored
            .iter()
            .filter(|(path, _)| !brought(path))
            .map(|(_, stat)| stat.len);
        let sizes: Vec<u64> = staying
            .chain(item.files.iter().map(|file| file.bytes.len() as u64))
            .collect();
        limits::skill_folder(
            sizes.len() + 1,
            sizes.iter().sum::<u64>() + item.text.len() as u64,
        )
    }
}

fn creation(item: &ImportItem) -> Vec<Write<'_>> {
    let meta = &item.meta;
    let content = &item.text;
    let mut writes = vec![Write::Create { meta, content }];
    for file in &item.files {
        writes.push(Write::Content {
            meta,
            file: Some(&file.path),
            old: None,
            new: &file.bytes,
        });
    }
    writes
}

/// Fails if another writer came between the working out of `updates` and the lock.
fn update<'a>(
    writer: &Writer,
    entry: &'a Entry,
    updates: &'a [ContentUpdate],
) -> Result<Vec<Write<'a>>> {
    let mut writes = Vec::new();
    for update in updates {
        if stored(writer, entry, &update.target)? != update.old {
            return Err(changed_meanwhile(&entry.meta.id));
        }
        writes.push(Write::Content {
            meta: &entry.meta,
            file: update.target.file.as_ref(),
            old: update.old.as_deref(),
            new: &update.new,
        });
    }
    Ok(writes)
}

fn changed_meanwhile(id: &EntryId) -> Error {
    Error::refused(format!("{id} changed during the import. Import it again."))
}

fn outcome_of(updates: &[ContentUpdate]) -> ImportOutcome {
    if updates.is_empty() {
        ImportOutcome::Unchanged
    } else if updates.iter().any(|one| one.is_merged) {
        ImportOutcome::Merged
    } else {
        ImportOutcome::Updated
    }
}

fn is_new_home(item: &ImportItem, stored: &Metadata) -> bool {
    let origin = item.meta.origin.as_deref().unwrap_or_default();
    let is_a_copy = stored.origin.is_some() && found::is_in_an_export(origin, stored);
    item.meta.origin != stored.origin && !is_a_copy
}

/// An entry is changed only if its own project was named, or is named by its export.
fn check_project(stored: &Metadata, item: &ImportItem) -> Result<()> {
    let exported = item
        .exported
        .as_ref()
        .and_then(|exported| exported.project.as_ref());
    if stored.project.as_ref() == item.meta.project.as_ref().or(exported) {
        return Ok(());
    }
    let id = &stored.id;
    Err(Error::refused(match &stored.project {
        Some(project) => format!(
            "{id} belongs to the project {project}, and was left alone. \
             Name that project to change it, or choose another id with --id."
        ),
        None => format!(
            "{id} is a shared entry, and was left alone. \
             Name no project to change it, or choose another id with --id."
        ),
    }))
}
