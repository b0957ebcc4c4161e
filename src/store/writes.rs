//! The writes that use cases add to a batch, and its commit.

use super::commit::{NewFile, Precondition, Removal};
use super::disk::{EXECUTABLE, PLAIN, optional};
use super::layout::{self, MANIFEST};
use super::mirror::ExpectedManifest;
use super::weight::{entry_bytes, file_bytes};
use super::{Batch, Manifest, Reason, baseline, external_edits, manifest, unreadable};
use crate::entry::{Details, Entry, Error, Metadata, RelPath, Result, Revision, Target, Timestamp};

impl Batch<'_> {
    /// Replaces the content of an entry or of a skill's `file`. With no `old` content, creates it.
    pub fn put(
        &mut self,
        meta: &Metadata,
        file: Option<&RelPath>,
        old: Option<&[u8]>,
        new: &[u8],
        reason: Reason,
    ) -> Result<Timestamp> {
        let disk = &*self.store.disk;
        let target = Target::new(meta.id.clone(), file.cloned());
        let to = path_of(meta, &target)?;
        self.grow(&target, old, Some(new))?;
        let stat = optional(disk.stat(&to)).map_err(unreadable)?;
        let replaced = match old {
            Some(old) => Some(old.to_vec()),
            // A file that was deleted by hand still has its last write in its baseline.
            None => baseline::content(disk, &layout::baseline(&target)).map_err(unreadable)?,
        };
        let at = self.store.time_of_write(&target)?;
        self.add_version(&target, replaced, Some(new), reason, at);
        self.files.push(NewFile {
            to,
            over: Precondition::content(old),
            bytes: new.into(),
            mode: stat.map_or(PLAIN, |stat| stat.mode),
        });
        Ok(at)
    }

    /// Removes a skill's `file`, which holds `old`. That stays in the file's history.
    pub fn remove(
        &mut self,
        meta: &Metadata,
        file: &RelPath,
        old: &[u8],
        reason: Reason,
    ) -> Result<Timestamp> {
        let target = Target::new(meta.id.clone(), Some(file.clone()));
        if target.file.is_none() {
            return Err(Error::refused("An entry is archived, never removed."));
        }
        let path = path_of(meta, &target)?;
        self.grow(&target, Some(old), None)?;
        let at = self.store.time_of_write(&target)?;
        self.add_version(&target, Some(old.into()), None, reason, at);
        let expected = Precondition::content(Some(old));
        self.removals.push(Removal { path, expected });
        Ok(at)
    }

    /// Refuses a write that adds to the store and would leave it past its size limit.
    fn grow(&mut self, target: &Target, old: Option<&[u8]>, new: Option<&[u8]>) -> Result<()> {
        let bytes = |content: &[u8]| match target.file {
            Some(_) => file_bytes(content, content.len() as u64) as i64,
            None => entry_bytes(content) as i64,
        };
        let added = new.map_or(0, bytes) - old.map_or(0, bytes);
        let total = self.growth.entries + self.growth.skill_files + added;
        if added > 0
            && let Some(size) = self.store.size()
            && size.bytes.saturating_add_signed(total) > size.limit
        {
            return Err(Error::StoreFull { limit: size.limit });
        }
        match target.file {
            Some(_) => self.growth.skill_files += added,
            None => self.growth.entries += added,
        }
        Ok(())
    }

    /// Makes the file that was put last executable.
    pub fn make_executable(&mut self) {
        if let Some(file) = self.files.last_mut() {
            file.mode = EXECUTABLE;
        }
    }

    /// Adds an entry whose id is not in use.
    pub fn create(
        &mut self,
        mut meta: Metadata,
        content: &str,
        reason: Reason,
    ) -> Result<Timestamp> {
        let catalog = self.store.mirror.catalog();
        let is_taken = |path: &RelPath| {
            let stored = catalog.entries().iter().map(|entry| &entry.meta);
            stored.chain(&self.rows).any(|row| row.path == *path)
        };
        meta.path = layout::free_path(&*self.store.disk, &meta, is_taken)
            .ok_or_else(|| Error::IdUnavailable(meta.id.clone()))?;
        let at = self.put(&meta, None, None, content.as_bytes(), reason)?;
        self.rows.push(meta);
        Ok(at)
    }

    pub fn set_details(
        &mut self,
        entry: &Entry,
        new: &Details,
        reason: Reason,
    ) -> Result<Timestamp> {
        let meta = &entry.meta;
        let at = self.store.time_of_write(&Target::from(&meta.id))?;
        let revision = entry.body().ok().map(|body| body.revision);
        self.add_metadata(&meta.id, meta.details().changes(new), revision, reason, at);
        self.rows.push(meta.with_details(new.clone()));
        Ok(at)
    }

    /// Sets manifest fields that callers never see, such as `importedFrom`, with no audit line.
    pub fn set_row(&mut self, meta: Metadata) {
        self.rows.push(meta);
    }

    /// On disk and visible to every process when this returns.
    pub fn commit(mut self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        self.store.check_reserve()?;
        external_edits::begin_baselines(self.store)?;
        let ids = self.ids();
        self.add_manifest()?;
        let version = self.store.mirror.catalog().version();
        let outcome = self.flush();
        if outcome.is_ok() {
            self.store.count_commit(version, self.growth.skill_files);
            // Logs the warning, if this write has brought the store near its limit.
            self.store.size();
        }
        if outcome == Err(Error::Overtaken) {
            // Record the hand edit, so that the log ends on what the files hold.
            // If that fails, the next write records it.
            let catalog = self.store.mirror.catalog();
            let _ = external_edits::record_all(self.store);
            for entry in ids.iter().filter_map(|id| catalog.get(id)) {
                let _ = external_edits::record_files(self.store, &entry.meta);
            }
            // If the manifest was the edited file, new entries still need their rows.
            self.rows.retain(|row| catalog.get(&row.id).is_none());
            let _ = self.add_manifest().and_then(|()| self.flush());
        }
        outcome
    }

    fn add_manifest(&mut self) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let disk = &*self.store.disk;
        let path = layout::path(MANIFEST);
        let old = disk.read(&path).map_err(unreadable)?;
        let revision = Revision::of(&old);
        if external_edits::baseline_manifest_revision(self.store)? != Some(revision) {
            return Err(Error::Storage(
                "The manifest was edited by hand just now. Nothing was changed. Try again.".into(),
            ));
        }
        let mut manifest = Manifest::from_bytes(&old).map_err(manifest::damaged)?;
        for row in &self.rows {
            manifest.set(row);
        }
        let new = manifest.into_bytes();
        let now = self.store.now();
        let new_revision = self.add_baseline(layout::baseline_manifest(), &new, now);
        self.store.mirror.expect(ExpectedManifest {
            from: revision,
            to: new_revision,
            rows: self.rows.clone(),
        });
        // The manifest comes last, so that no reader finds a row whose file is missing.
        let file = NewFile::plain(path, Precondition::Revision(revision), new);
        self.files.push(file);
        Ok(())
    }
}

fn path_of(meta: &Metadata, target: &Target) -> Result<RelPath> {
    match (&target.file, meta.folder()) {
        (None, _) => Ok(meta.path.clone()),
        (Some(file), Some(folder)) => Ok(folder.join(file)),
        (Some(_), None) => Err(Error::refused(format!(
            "{} is not a skill with a folder.",
            meta.id
        ))),
    }
}
