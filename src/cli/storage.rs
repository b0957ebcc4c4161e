//! Opening the data directory and the seed that the settings name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::{self, MEMORY, SEED_DIR};
use super::{Outcome, failed, in_file, remark};
use crate::access::{AccessDir, LiveTokens};
use crate::entry::SystemClock;
use crate::library::{BUILT_IN_SEED, Library};
use crate::store::layout::{AUDIT, DOCUMENTS, MANIFEST, SKILLS};
use crate::store::{Folder, Seed, Store, memory};

pub fn seed() -> Outcome<Seed> {
    let seed = match SEED_DIR.path()? {
        Some(dir) => Seed::from_dir(&dir),
        None => Seed::embedded(BUILT_IN_SEED),
    };
    seed.map_err(|cause| failed(format!("the seed cannot be used: {cause}")))
}

pub struct DataDir {
    pub path: PathBuf,
    folder: Arc<Folder>,
    /// The bytes of memory that the store must fit into.
    memory: u64,
}

impl DataDir {
    pub fn open() -> Outcome<Self> {
        Self::at(settings::data_dir()?)
    }

    /// Commands on this store then keep to the size limit of this process.
    pub fn open_to_serve() -> Outcome<Self> {
        let dir = Self::open()?;
        let memory = settings::memory()?.unwrap_or_else(memory::available);
        if let Err(cause) = memory::record(&dir.path, memory) {
            let name = MEMORY.name;
            log::info!("commands will know the store's size limit only from {name}: {cause}");
        }
        Ok(Self { memory, ..dir })
    }

    fn at(path: PathBuf) -> Outcome<Self> {
        let memory = settings::memory()?.or_else(|| memory::recorded(&path));
        let memory = memory.unwrap_or_else(memory::available);
        match Folder::create(&path) {
            Ok(folder) => Ok(Self {
                memory,
                path,
                folder: Arc::new(folder),
            }),
            Err(cause) => Err(failed(format!(
                "cannot write to the data directory {}: {cause}",
                path.display()
            ))),
        }
    }

    /// Recovers and seeds.
    pub fn library(&self) -> Outcome<Library> {
        let is_new = !holds_store(&self.path);
        let library = self.seeded_from(&seed()?)?;
        if is_new {
            log::info!("made a new store in {}", self.path.display());
        }
        if let Some(size) = library.size() {
            log::info!(
                "the store is at {}% of its size limit of {} MiB",
                size.percent(),
                size.limit >> 20
            );
        }
        Ok(library)
    }

    fn seeded_from(&self, seed: &Seed) -> Outcome<Library> {
        let store = Store::open(self.folder.clone(), Arc::new(SystemClock), seed);
        let store = store.map_err(|cause| in_file(&self.path, cause))?;
        store.fit_into(self.memory);
        let tokens = LiveTokens::new(&self.access(), settings::token().ok().flatten());
        Ok(Library::new(store).with_secrets(Arc::new(tokens)))
    }

    pub fn access(&self) -> Arc<AccessDir> {
        AccessDir::new(self.folder.clone(), Arc::new(SystemClock))
    }
}

/// For a command, which seeds a new store only: it may run without the server's seed, and must add no templates.
pub fn library() -> Outcome<Library> {
    let dir = DataDir::open()?;
    if has_manifest(&dir.path) {
        return dir.seeded_from(&Seed::embedded(&[(MANIFEST, "[]")])?);
    }
    let seed = seed()?;
    if !holds_store(&dir.path) {
        announce_new_store(&dir.path, "Making");
    }
    dir.seeded_from(&seed)
}

/// On a laptop, a person who meant the team's server would otherwise see only success.
fn announce_new_store(dir: &Path, verb: &str) {
    let dir = std::path::absolute(dir).unwrap_or(dir.into());
    remark(&format!(
        "{verb} a new store in {}, on this machine only.",
        dir.display()
    ));
    remark(
        "To work on a server's entries, use `design-mcp pull --url URL` and `design-mcp push`. \
         A server's tokens are made on its People page, or on its host.",
    );
}

/// For a command that only reads or erases. On a new store it would show the templates as if they
/// were the team's entries.
pub fn existing_library() -> Outcome<Library> {
    let path = settings::data_dir()?;
    if !holds_store(&path) && SEED_DIR.path()?.is_none() {
        return Err(failed(format!(
            "there is no store in {}. Set LS_DESIGN_DATA_DIR to one, \
             or get a server's rules with `design-mcp sync`.",
            path.display()
        )));
    }
    library()
}

/// For the commands on tokens.
pub fn access_dir() -> Outcome<Arc<AccessDir>> {
    let dir = DataDir::open()?;
    let is_empty = dir.path.read_dir()?.next().is_none();
    if is_empty {
        announce_new_store(&dir.path, "Making");
    }
    Ok(dir.access())
}

/// For a dry run, which must not create the store.
pub fn preview(work: impl FnOnce(&Library) -> Outcome) -> Outcome {
    let path = settings::data_dir()?;
    if !holds_store(&path) {
        announce_new_store(&path, "This would make");
    }
    with_library_or_seed(work)
}

/// With no store yet, `work` gets a new one that is then removed.
pub fn with_library_or_seed(work: impl FnOnce(&Library) -> Outcome) -> Outcome {
    if has_manifest(&settings::data_dir()?) {
        return work(&library()?);
    }
    let scratch = tempfile::tempdir()?;
    work(&DataDir::at(scratch.path().into())?.seeded_from(&seed()?)?)
}

/// The old server's store may have no manifest.
fn holds_store(dir: &Path) -> bool {
    let names = [MANIFEST, AUDIT, DOCUMENTS, SKILLS];
    // A store that we may not read counts as present, so that opening it reports why.
    names
        .iter()
        .any(|name| dir.join(name).try_exists().unwrap_or(true))
}

fn has_manifest(dir: &Path) -> bool {
    dir.join(MANIFEST).exists()
}
