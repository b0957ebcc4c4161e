//! Records hand edits in the history. A file was edited by hand if it differs from its baseline.
//!
//! The callers of the free functions hold the store's lock.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde_json::{Map, Value};

use super::disk::Disk;
use super::layout::{self, MANIFEST};
use super::{Action, Batch, Reason, Store, audit, baseline, commit, manifest, unreadable};
use crate::entry::{EntryId, Error, Metadata, RelPath, Result, Revision, Target, actor, limits};

const BY_HAND: &str = "Edited by hand on disk";

impl Store {
    /// Records a hand edit of this skill file, unless another writer holds the lock.
    pub fn notice_edit(&self, skill: &Metadata, file: &RelPath, content: &[u8]) {
        let path = layout::baseline(&Target::new(skill.id.clone(), Some(file.clone())));
        if let Ok(Some(header)) = self.baseline_header(&path)
            && header.revision != Revision::of(content)
            && let Ok(writer) = self.writer_within(Duration::ZERO)
        {
            let _ = writer.skill_file(skill, file);
        }
    }

    /// The same for all its files, which the mirror does not watch.
    pub fn notice_edits(&self, skill: &Metadata) {
        for (file, content) in other_files(self, skill) {
            self.notice_edit(skill, &file, &content);
        }
    }
}

/// Records each edit that the mirror has noticed, of entries and the manifest, in few commits.
pub fn record_all(store: &Store) -> Result<()> {
    let mut batch = Batch::new(store);
    let mut suspects = store.mirror.suspects().into_iter().peekable();
    while let Some(id) = suspects.next() {
        // One entry's trouble must not stop writes to the others. Its own next write reports it.
        let _ = add_entry(&mut batch, &id);
        if batch.is_full() || suspects.peek().is_none() {
            let ids = batch.ids();
            match batch.flush() {
                Ok(()) => {}
                Err(Error::DiskFull { .. }) => break,
                Err(_) => {
                    for id in &ids {
                        let _ = record_entry(store, id);
                    }
                }
            }
        }
    }
    let recorded = baseline_manifest_revision(store)?;
    let is_edited = match recorded {
        Some(_) => recorded != store.mirror.manifest_revision(),
        None => store.mirror.earlier_catalog().is_some(),
    };
    if is_edited {
        record_manifest(store)?;
    }
    store.mirror.clear_manifest_suspicion();
    Ok(())
}

/// Afterwards the catalog has the entry as its file is at this moment.
pub fn record_entry(store: &Store, id: &EntryId) -> Result<()> {
    let mut batch = Batch::new(store);
    while add_entry(&mut batch, id)? {
        batch.flush()?;
    }
    Ok(())
}

/// `found` is what the skill's file holds now.
pub fn record_file(store: &Store, skill: &Metadata, file: &RelPath, found: &[u8]) -> Result<()> {
    let Some(folder) = skill.folder() else {
        return Ok(());
    };
    let target = Target::new(skill.id.clone(), Some(file.clone()));
    let mut batch = Batch::new(store);
    add_edit(&mut batch, &target, &folder.join(file), found)?;
    batch.flush()
}

pub fn record_files(store: &Store, skill: &Metadata) -> Result<()> {
    for (file, content) in other_files(store, skill) {
        record_file(store, skill, &file, &content)?;
    }
    Ok(())
}

/// A store of format 1 has no baseline of its manifest, nor of files that were never written.
/// It gets them with its first write, so that merely opening it changes nothing.
pub fn begin_baselines(store: &Store) -> Result<()> {
    match baseline_manifest_revision(store)? {
        Some(_) => Ok(()),
        None => record_manifest(store),
    }
}

/// Records the rows that changed, and writes baselines of the manifest and of new entries.
fn record_manifest(store: &Store) -> Result<()> {
    let disk = &*store.disk;
    add_missing_baselines(store)?;

    let path = layout::path(MANIFEST);
    let stat = disk.stat(&path).map_err(unreadable)?;
    let bytes = disk.read(&path).map_err(unreadable)?;
    let rows = manifest::parse(&bytes).map_err(manifest::damaged)?.rows;
    let earlier = earlier_rows(store)?;
    let mut changes = Vec::new();
    for row in &rows {
        if let Some(old) = earlier.get(&row.id).filter(|old| *old != row) {
            changes.push((&row.id, old.details().changes(&row.details())));
        }
    }
    if !changes.is_empty() {
        drop_logged(disk, &mut changes).map_err(unreadable)?;
    }

    let header = store.baseline_header(&layout::baseline_manifest())?;
    let recorded_at = header.map(|header| header.at);
    let catalog = store.mirror.catalog();
    let mut batch = Batch::new(store);
    for (id, fields) in changes {
        let body = catalog.get(id).and_then(|entry| entry.body().ok());
        let revision = body.map(|body| body.revision);
        let at = store.time_of_edit(recorded_at, stat);
        let reason = Reason::new(Action::UpdateMetadata, actor::DISK, BY_HAND);
        batch.add_metadata(id, fields, revision, reason, at);
    }
    batch.add_baseline(layout::baseline_manifest(), &bytes, store.now());
    batch.flush()
}

/// Takes a baseline of each file that has none: those that were seeded, adopted or put there by hand.
pub fn add_missing_baselines(store: &Store) -> Result<()> {
    let suspects = store.mirror.suspects();
    let mut batch = Batch::new(store);
    let mut add_missing = |target: Target, content: &[u8], saved| -> Result<()> {
        let path = layout::baseline(&target);
        if store.baseline_header(&path)?.is_none() {
            batch.add_baseline(path, content, store.now().min(saved));
        }
        if batch.is_full() {
            batch.flush()?;
        }
        Ok(())
    };
    for entry in store.mirror.catalog().entries() {
        let meta = &entry.meta;
        if let Ok(body) = entry.body()
            && !suspects.contains(&meta.id)
        {
            add_missing((&meta.id).into(), body.text.as_bytes(), body.updated_at)?;
        }
        for (file, content) in other_files(store, meta) {
            let stat = store.skill_file_stat(meta, &file);
            let saved = stat.map(|stat| stat.modified).unwrap_or_default();
            add_missing(Target::new(meta.id.clone(), Some(file)), &content, saved)?;
        }
    }
    batch.flush()
}

/// Returns whether the entry was edited.
fn add_entry(batch: &mut Batch, id: &EntryId) -> Result<bool> {
    if let Some(entry) = batch.store.mirror.reread_entry(id)
        && let Ok(body) = entry.body()
        && add_edit(batch, &id.into(), &entry.meta.path, body.text.as_bytes())?
    {
        return Ok(true);
    }
    batch.store.mirror.clear_suspect(id);
    Ok(false)
}

/// If `found` differs from the baseline, adds a snapshot of the baseline and returns true.
fn add_edit(batch: &mut Batch, target: &Target, path: &RelPath, found: &[u8]) -> Result<bool> {
    let store = batch.store;
    let disk = &*store.disk;
    let copy = layout::baseline(target);
    let header = store.baseline_header(&copy)?;
    let lost = match header {
        Some(header) if header.revision == Revision::of(found) => None,
        Some(_) => baseline::content(disk, &copy).map_err(unreadable)?,
        None if target.file.is_some() => None,
        None => {
            let earlier = store.mirror.earlier_body(&target.id);
            earlier.map(|body| body.text.clone().into_bytes())
        }
    };
    let Some(lost) = lost.filter(|lost| lost != found) else {
        return Ok(false);
    };
    let stat = disk.stat(path).map_err(unreadable)?;
    let at = store.time_of_edit(header.map(|header| header.at), stat);
    let mut reason = Reason::new(Action::Update, actor::DISK, BY_HAND);
    let before_last_write = header.and_then(|header| store.replaced_at(target, header.at));
    if before_last_write.is_some_and(|before| undoes(&before.content, &lost, found)) {
        log::warn!("a hand edit of {target} undoes the change before it, which is in the history");
        reason.summary = "Edited by hand on disk, which undid the change before it";
        reason.remarks.undoes_previous = true;
    }
    batch.add_version(target, Some(lost), Some(found), reason, at);
    Ok(true)
}

/// Whether `edited` has none of the lines that the change from `before` to `after` added, and all
/// that it removed. An editor that had the file open since before that change saves such a text.
fn undoes(before: &[u8], after: &[u8], edited: &[u8]) -> bool {
    let [before, after, edited] = [before, after, edited].map(|text| {
        let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
        HashSet::<&[u8]>::from_iter(lines.filter(|line| !line.is_empty()))
    });
    let keeps_added = after.difference(&before).any(|line| edited.contains(line));
    let has_removed = before.difference(&after).all(|line| edited.contains(line));
    before != after && !keeps_added && has_removed
}

/// The files beside a skill's `SKILL.md` that can be read, one at a time.
fn other_files(store: &Store, skill: &Metadata) -> impl Iterator<Item = (RelPath, Vec<u8>)> {
    let files = store.skill_files(skill).unwrap_or_default().into_iter();
    files
        .filter(|(file, stat)| !file.is_skill_file() && stat.len <= limits::SKILL_BYTES as u64)
        .filter_map(|(file, _)| {
            let content = store.skill_file(skill, &file).ok()??;
            Some((file, content))
        })
}

pub fn baseline_manifest_revision(store: &Store) -> Result<Option<Revision>> {
    let header = store.baseline_header(&layout::baseline_manifest())?;
    Ok(header.map(|header| header.revision))
}

/// The rows of the manifest's baseline, or else those that this process saw before the manifest changed.
fn earlier_rows(store: &Store) -> Result<HashMap<EntryId, Metadata>> {
    let recorded =
        baseline::content(&*store.disk, &layout::baseline_manifest()).map_err(unreadable)?;
    let rows = match recorded.and_then(|bytes| manifest::parse(&bytes).ok()) {
        Some(listing) => listing.rows,
        None => {
            let catalog = store.mirror.earlier_catalog().unwrap_or_default();
            let entries = catalog.entries().iter();
            entries.map(|entry| entry.meta.clone()).collect()
        }
    };
    Ok(rows.into_iter().map(|row| (row.id.clone(), row)).collect())
}

/// Drops the changes that the audit log already has. The first release logs its changes but does
/// not update the manifest's baseline, so after a rollback they would look like hand edits.
fn drop_logged(
    disk: &dyn Disk,
    changes: &mut Vec<(&EntryId, Map<String, Value>)>,
) -> std::io::Result<()> {
    let mut logged: HashMap<String, Map<String, Value>> = HashMap::new();
    audit::scan(disk, 0..commit::audit_len(disk)?, |_, _, line| {
        if let Some(line) = line
            && let Some(Value::Object(fields)) = line.metadata
        {
            logged.entry(line.id).or_default().extend(fields);
        }
    })?;
    for (id, fields) in changes.iter_mut() {
        if let Some(logged) = logged.get(id.as_str()) {
            fields.retain(|name, change| {
                logged
                    .get(name)
                    .is_none_or(|last| last["to"] != change["to"])
            });
        }
    }
    changes.retain(|(_, fields)| !fields.is_empty());
    Ok(())
}
