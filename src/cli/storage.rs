//! Opening the data directory and the seed that the settings name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::{self, SEED_DIR};
use super::{Failure, Outcome};
use crate::access::Vault;
use crate::entry::SystemClock;
use crate::library::Library;
use crate::store::layout::MANIFEST;
use crate::store::{Folder, Seed, Store};

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../seed/", $path)))),*]
    };
}

const BUILT_IN_SEED: &[(&str, &str)] = embed![
    "manifest.json",
    "documents/21st-design.json",
    "documents/cloud-chat-context.md",
    "documents/fluent-snippets.md",
    "documents/design-architecture.md",
    "documents/project-context.md",
    "skills/local-solutions-website/SKILL.md",
];

pub fn seed() -> Outcome<Seed> {
    let seed = SEED_DIR
        .path()?
        .map_or_else(|| Seed::embedded(BUILT_IN_SEED), |dir| Seed::from_dir(&dir));
    seed.map_err(|cause| Failure::Failed(format!("the seed cannot be used: {cause}")))
}

pub struct DataDir {
    pub path: PathBuf,
    folder: Arc<Folder>,
}

impl DataDir {
    pub fn open() -> Outcome<Self> {
        Self::at(settings::data_dir()?)
    }

    fn at(path: PathBuf) -> Outcome<Self> {
        match Folder::create(&path) {
            Ok(folder) => Ok(Self {
                path,
                folder: Arc::new(folder),
            }),
            Err(cause) => Err(Failure::Failed(format!(
                "cannot write to the data directory {}: {cause}",
                path.display()
            ))),
        }
    }

    /// Recovers and seeds.
    pub fn library(&self) -> Outcome<Library> {
        self.seeded_from(&seed()?)
    }

    fn seeded_from(&self, seed: &Seed) -> Outcome<Library> {
        let store = Store::open(self.folder.clone(), Arc::new(SystemClock), seed);
        let store =
            store.map_err(|cause| Failure::Failed(format!("{}: {cause}", self.path.display())))?;
        Ok(Library::new(store))
    }

    pub fn vault(&self) -> Arc<Vault> {
        Vault::new(self.folder.clone(), Arc::new(SystemClock))
    }
}

/// For a command, which seeds a new store only: it may run without the server's seed, and must add no templates.
pub fn library() -> Outcome<Library> {
    let dir = DataDir::open()?;
    if has_manifest(&dir.path) {
        dir.seeded_from(&Seed::embedded(&[(MANIFEST, "[]")])?)
    } else {
        dir.library()
    }
}

/// For a dry run, which must not create the store. With none yet, `work` gets a new one that is then removed.
pub fn preview(work: impl FnOnce(&Library) -> Outcome) -> Outcome {
    if has_manifest(&settings::data_dir()?) {
        return work(&library()?);
    }
    let scratch = tempfile::tempdir()?;
    work(&DataDir::at(scratch.path().into())?.library()?)
}

fn has_manifest(dir: &Path) -> bool {
    dir.join(MANIFEST).exists()
}
