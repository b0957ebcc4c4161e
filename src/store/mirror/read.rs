//! Reads the manifest and the entries' files into the catalog, and notes what may be a hand edit.

use std::io;
use std::sync::Arc;

use rustix::io::Errno;

use super::{ExpectedManifest, Mirror, ScanState, Suspects};
use crate::concurrency::locked;
use crate::entry::{Body, Entry, Error, Metadata, Result, Revision};
use crate::store::disk::{Stat, as_text};
use crate::store::layout::{self, MANIFEST};
use crate::store::{baseline, manifest};

impl Mirror {
    /// The positions of the entries whose files may differ from what was last read.
    pub(super) fn changed_files(&self, seen: &ScanState) -> Vec<usize> {
        let catalog = self.catalog();
        let has_changed = |at: &usize| {
            let path = &catalog.entries()[*at].meta.path;
            seen.files[*at].is_none_or(|known| self.disk.stat(path).ok() != Some(known))
        };
        (0..seen.files.len()).filter(has_changed).collect()
    }

    pub(super) fn read_manifest(&self, seen: &mut ScanState) {
        let path = layout::path(MANIFEST);
        let stat = self.disk.stat(&path).ok();
        let stat = stat.and_then(|stat| stat.settled(self.clock.now()));
        if stat.is_some() && stat == seen.manifest {
            return;
        }
        let read = self.disk.read(&path);
        if is_out_of_descriptors(&read) && seen.manifest_revision.is_some() {
            return;
        }
        let loaded = match read {
            Ok(bytes) => self.load_manifest(seen, &bytes),
            Err(cause) => Err(cause.to_string()),
        };
        seen.manifest = stat.filter(|_| loaded.is_ok());
        let was_sound = self.fault().is_none() && seen.manifest_revision.is_some();
        locked(&self.published).fault = loaded.clone().err();
        if was_sound && let Err(cause) = loaded {
            log::error!(
                "{MANIFEST} cannot be used, so writes are refused until it is mended: {cause}"
            );
        }
    }

    fn load_manifest(&self, seen: &mut ScanState, bytes: &[u8]) -> Result<(), String> {
        let revision = Revision::of(bytes);
        if seen.manifest_revision == Some(revision) {
            return Ok(());
        }
        if let Some(ExpectedManifest { from, to, rows }) = seen.expected.take()
            && (Some(from), to) == (seen.manifest_revision, revision)
        {
            self.set_rows(seen, self.rows_with(rows), revision);
            return Ok(());
        }
        let rows = manifest::parse(bytes)?.rows;
        match baseline::header(&*self.disk, &layout::baseline_manifest()) {
            Ok(Some(header)) => seen.is_manifest_suspect = header.revision != revision,
            _ if seen.manifest_revision.is_some() => {
                seen.is_manifest_suspect = true;
                seen.earlier_catalog.get_or_insert_with(|| self.catalog());
            }
            _ => {}
        }
        self.set_rows(seen, rows, revision);
        Ok(())
    }

    /// The catalog's rows, with these changed or added.
    fn rows_with(&self, changed: Vec<Metadata>) -> Vec<Metadata> {
        let catalog = self.catalog();
        let mut rows = Vec::from_iter(catalog.entries().iter().map(|entry| entry.meta.clone()));
        for row in changed {
            match catalog.position(&row.id) {
                Some(at) => rows[at] = row,
                None => rows.push(row),
            }
        }
        rows
    }

    /// Publishes the rows of the manifest with this `revision`. Reads only new and moved entries.
    fn set_rows(&self, seen: &mut ScanState, rows: Vec<Metadata>, revision: Revision) {
        let old = self.catalog();
        let mut files = Vec::with_capacity(rows.len());
        let mut entries = Vec::with_capacity(rows.len());
        for meta in rows {
            let position = old.position(&meta.id);
            let known = position.map(|at| (seen.files[at], &old.entries()[at]));
            let (stat, entry) = match known {
                Some((stat, entry)) if entry.meta == meta => (stat, entry.clone()),
                Some((stat, entry)) if entry.meta.path == meta.path => {
                    let body = entry.body.clone();
                    (stat, Arc::new(Entry { meta, body }))
                }
                _ => {
                    let (stat, body) = self.load(&meta, None, &mut seen.suspects);
                    (stat, Arc::new(Entry { meta, body }))
                }
            };
            files.push(stat);
            entries.push(entry);
        }
        drop(old);
        seen.files = files;
        seen.manifest_revision = Some(revision);
        Arc::make_mut(&mut locked(&self.published).catalog).set_all(entries);
    }

    pub(super) fn read_entry(&self, seen: &mut ScanState, at: usize) {
        let old = self.catalog().entries()[at].clone();
        let (stat, body) = self.load(&old.meta, Some(&old.body), &mut seen.suspects);
        seen.files[at] = stat;
        if body != old.body {
            let meta = old.meta.clone();
            let entry = Arc::new(Entry { meta, body });
            Arc::make_mut(&mut locked(&self.published).catalog).set(at, entry);
        }
    }

    fn load(
        &self,
        meta: &Metadata,
        before: Option<&Result<Arc<Body>>>,
        suspects: &mut Suspects,
    ) -> (Option<Stat>, Result<Arc<Body>>) {
        // Before the read, so that an edit in between shows at the next scan.
        let stat = self.disk.stat(&meta.path).ok();
        let read = self.disk.read(&meta.path);
        if let Some(known) = before.filter(|_| is_out_of_descriptors(&read)) {
            return (None, known.clone());
        }
        let text = match as_text(read) {
            Ok(text) => text,
            Err(cause) => {
                if before.is_none_or(Result::is_ok) {
                    log::error!("entry {} cannot be read: {cause}", meta.id);
                }
                let id = meta.id.clone();
                return (None, Err(Error::Unreadable { id, cause }));
            }
        };
        let revision = Revision::of(text.as_bytes());
        let mut updated_at = stat.map(|stat| stat.modified).unwrap_or_default();
        let before = before.and_then(|body| body.as_ref().ok());
        match baseline::header(&*self.disk, &layout::baseline(&(&meta.id).into())) {
            Ok(Some(header)) if header.revision == revision => {
                updated_at = header.at;
                suspects.remove(&meta.id);
            }
            Ok(Some(_)) => {
                suspects.insert(meta.id.clone(), None);
            }
            _ if before.is_some_and(|body| body.revision != revision) => {
                let earlier = suspects.entry(meta.id.clone());
                earlier.or_insert_with(|| before.cloned());
            }
            _ => {}
        }
        let body = Body {
            text,
            revision,
            updated_at,
        };
        let settled = stat.and_then(|stat| stat.settled(self.clock.now()));
        (settled, Ok(Arc::new(body)))
    }
}

/// Running out of descriptors is no fault of the file, so the catalog keeps its last content.
fn is_out_of_descriptors(read: &io::Result<Vec<u8>>) -> bool {
    matches!(
        read.as_ref().err().and_then(Errno::from_io_error),
        Some(Errno::MFILE | Errno::NFILE)
    )
}
