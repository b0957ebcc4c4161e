//! Seeding: copies in the entries that a store lacks, and adopts files that have no manifest row.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use super::commit::{NewFile, Precondition, Transaction};
use super::disk::{Disk, EXECUTABLE, FileKind, as_text, optional};
use super::layout::{self, AUDIT, BASELINES, DOCUMENTS, MANIFEST, SKILLS};
use super::manifest::{self, ParsedManifest};
use super::{Folder, Manifest, Store, skill_files, unreadable};
use crate::entry::{EntryId, Error, Kind, Metadata, RelPath, Result, limits, outline};
use crate::sort::StableSort;

/// Bounds the memory that a large seed needs.
const FILES_AT_ONCE: usize = 256;

pub type Embedded = &'static [(&'static str, &'static str)];

/// A checked seed.
pub struct Seed {
    source: SeedSource,
    rows: Vec<Metadata>,
}

enum SeedSource {
    Embedded(Embedded),
    Folder(Folder),
}

impl SeedSource {
    fn text(&self, path: &RelPath) -> std::result::Result<String, String> {
        match self {
            Self::Folder(folder) => as_text(folder.read(path)),
            Self::Embedded(files) => {
                let found = files.iter().find(|(name, _)| *name == path.as_str());
                found
                    .map(|(_, text)| (*text).into())
                    .ok_or_else(|| "it is missing".into())
            }
        }
    }
}

/// What a start finds in a store, and what it would add.
pub(super) struct Comparison<'a> {
    /// The bytes of the store's manifest, if it has one.
    pub manifest: Option<Vec<u8>>,
    pub rows: Vec<Metadata>,
    pub additions: Vec<Addition<'a>>,
}

impl Comparison<'_> {
    pub fn is_seeded(&self) -> bool {
        self.manifest.is_some() && self.additions.is_empty()
    }
}

/// An entry that the store's manifest lacks.
pub(super) struct Addition<'a> {
    pub meta: Metadata,
    /// Its row in the seed, unless it is a skill found in the store.
    seeded: Option<&'a Metadata>,
}

impl Seed {
    /// From pairs of path and text.
    pub fn embedded(files: Embedded) -> Result<Self> {
        Self::check(SeedSource::Embedded(files), Path::new("seed"))
    }

    pub fn from_dir(dir: &Path) -> Result<Self> {
        let folder = Folder::open(dir)
            .map_err(|cause| Error::Storage(format!("{}: {cause}", dir.display())))?;
        Self::check(SeedSource::Folder(folder), dir)
    }

    fn check(source: SeedSource, dir: &Path) -> Result<Self> {
        let broken = |path: &RelPath, cause| {
            Error::Storage(format!("{}: {cause}", dir.join(path.as_str()).display()))
        };
        let path = layout::path(MANIFEST);
        let rows = source
            .text(&path)
            .and_then(|text| manifest::parse(text.as_bytes()));
        let rows = rows.map_err(|cause| broken(&path, cause))?.rows;
        for row in &rows {
            let text = source
                .text(&row.path)
                .map_err(|cause| broken(&row.path, cause))?;
            row.check_content(&text)
                .map_err(|cause| broken(&row.path, cause.to_string()))?;
            let (title, description) = (limits::Title::MAX, limits::Description::MAX);
            if row.title.chars().count() > title || row.description.chars().count() > description {
                let limit = format!(
                    "the limit is {title} characters for a title and {description} for a description"
                );
                return Err(broken(&path, format!("entry {}: {limit}", row.id)));
            }
        }
        Ok(Self { source, rows })
    }

    /// Writes the files first and the manifest last. After a crash, the next start adopts the files.
    pub(super) fn apply(&self, store: &Store) -> Result<()> {
        let disk = &*store.disk;
        let found = self.compare(disk)?;
        if found.is_seeded() {
            return Ok(());
        }
        let mut batch = Transaction::default();
        for Addition { meta, seeded } in &found.additions {
            let Some(row) = seeded else { continue };
            let files = self.missing_files(disk, row, &meta.path);
            batch.files.extend(files.map_err(unreadable)?);
            if batch.files.len() >= FILES_AT_ONCE {
                store.commit(&batch)?;
                batch.files.clear();
            }
        }
        store.commit(&batch)?;

        let path = layout::path(MANIFEST);
        let ours = self.source.text(&path).map_err(Error::Storage)?;
        let ours = Manifest::from_bytes(ours.as_bytes()).map_err(manifest::damaged)?;
        let mut manifest = match &found.manifest {
            Some(bytes) => Manifest::from_bytes(bytes).map_err(manifest::damaged)?,
            None => Manifest::default(),
        };
        for addition in &found.additions {
            manifest.copy(&addition.meta, &ours);
        }
        let expected = Precondition::content(found.manifest.as_deref());
        batch.files = vec![NewFile::plain(path, expected, manifest.into_bytes())];
        store.commit(&batch)?;
        let count = found.additions.len();
        log::info!("added {count} entries from the seed or found on disk");
        Ok(())
    }

    /// Fails if a start must refuse the store.
    pub(super) fn compare(&self, disk: &dyn Disk) -> Result<Comparison<'_>> {
        let bytes = optional(disk.read(&layout::path(MANIFEST))).map_err(manifest::damaged)?;
        let stored = match &bytes {
            Some(bytes) => manifest::parse(bytes).map_err(manifest::damaged)?,
            None => ParsedManifest::default(),
        };
        let mut ids: HashSet<&EntryId> = stored.rows.iter().map(|row| &row.id).collect();
        let mut paths: HashSet<RelPath> = stored.rows.iter().map(|row| row.path.clone()).collect();
        let mut additions = Vec::new();
        for row in &self.rows {
            if stored.was_erased(&row.id) || !ids.insert(&row.id) {
                continue;
            }
            let path = if paths.contains(&row.path) {
                layout::free_path(disk, row, |path| paths.contains(path))
            } else {
                Some(row.path.clone())
            };
            let Some(path) = path else {
                log::warn!(
                    "the seed's {} is left out: another entry has its folder",
                    row.id
                );
                continue;
            };
            paths.insert(path.clone());
            let mut meta = row.clone();
            meta.path = path;
            let seeded = Some(row);
            additions.push(Addition { meta, seeded });
        }
        if bytes.is_none() {
            refuse_lost_manifest(disk)?;
            refuse_unnamed_documents(disk, &paths)?;
        }
        let mut folders = disk.list(&layout::path(SKILLS)).unwrap_or_default();
        folders.stable_sort_by(Ord::cmp);
        let named = folders.iter().flat_map(|name| name.parse::<EntryId>());
        for id in named.filter(|id| !ids.contains(id)) {
            let mut meta = Metadata::new(id, Kind::Skill, String::new(), String::new());
            if !paths.contains(&meta.path) && disk.read_range(&meta.path, 0..0).is_ok() {
                let text = as_text(disk.read(&meta.path)).unwrap_or_default();
                (meta.title, meta.description) = outline::describe(&text, meta.id.as_str());
                additions.push(Addition { meta, seeded: None });
            }
        }
        Ok(Comparison {
            manifest: bytes,
            rows: stored.rows,
            additions,
        })
    }

    /// The files of the seed's `row` that the store lacks. The entry's own goes to `path`.
    fn missing_files(
        &self,
        disk: &dyn Disk,
        row: &Metadata,
        path: &RelPath,
    ) -> io::Result<Vec<NewFile>> {
        let mut files = Vec::new();
        if let (SeedSource::Folder(source), Some(folder)) = (&self.source, row.folder()) {
            for (file, stat) in skill_files(source, row)? {
                if file.is_skill_file() {
                    continue;
                }
                let to = folder.join(&file);
                let bytes = source.read(&to)?;
                let mut new = NewFile::plain(to, Precondition::Nothing, bytes);
                if stat.is_executable() {
                    new.mode = EXECUTABLE;
                }
                files.push(new);
            }
        }
        let text = self.source.text(&row.path).map_err(io::Error::other)?;
        let own = NewFile::plain(path.clone(), Precondition::Nothing, text.into());
        files.push(own);
        files.retain(|file| disk.stat(&file.to).is_err());
        Ok(files)
    }
}

/// A store that has been written to had a manifest. A new one would lose projects and titles.
fn refuse_lost_manifest(disk: &dyn Disk) -> Result<()> {
    let baselines = optional(disk.list(&layout::path(BASELINES))).map_err(unreadable)?;
    let log = optional(disk.stat(&layout::path(AUDIT))).map_err(unreadable)?;
    if log.is_some() && baselines.is_some_and(|names| !names.is_empty()) {
        return Err(manifest::damaged(
            "it is missing, though the store has been written to",
        ));
    }
    Ok(())
}

/// The old server's store may have no manifest. Seeding it with the templates would hide its documents.
fn refuse_unnamed_documents(disk: &dyn Disk, named: &HashSet<RelPath>) -> Result<()> {
    let found = disk
        .walk(&layout::path(DOCUMENTS), &|path| !path.is_clutter())
        .map_err(unreadable)?;
    let unnamed = found
        .iter()
        .filter(|(path, stat)| stat.kind == FileKind::File && !named.contains(path));
    let unnamed: Vec<&str> = unnamed.map(|(path, _)| path.as_str()).collect();
    if unnamed.is_empty() {
        return Ok(());
    }
    Err(Error::Storage(format!(
        "There is no {MANIFEST}, and the seed does not name these files: {unnamed:?}. \
         Point LS_DESIGN_SEED_DIR at the old server's seed/ folder."
    )))
}
