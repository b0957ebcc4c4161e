//! The files in `access/`: private, replaced atomically, and shared between processes.

use std::io;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::secret;
use crate::entry::{Clock, Error, RelPath, Result, without_bom};
use crate::store::disk::{Disk, Stat, optional};
use crate::store::layout::{self, ACCESS};
use crate::store::{PATIENCE, WriteLock, locked, make_dir};

const PRIVATE: u32 = 0o600;

/// The folder. It has a lock of its own, so that a backup never holds up a sign-in.
pub struct Vault {
    disk: Arc<dyn Disk>,
    pub(super) clock: Arc<dyn Clock>,
    lock: WriteLock,
}

impl Vault {
    pub const TOKEN_FILE: &str = "access/token";

    pub fn new(disk: Arc<dyn Disk>, clock: Arc<dyn Clock>) -> Arc<Self> {
        Arc::new(Self {
            disk,
            clock,
            lock: WriteLock::new(path(".lock")),
        })
    }

    /// The main token of a server that was given none. The first call makes it.
    pub fn local_token(&self) -> Result<String> {
        let file = RelPath::trusted(Self::TOKEN_FILE);
        let token = self.exclusively(|| match optional(self.disk.read(&file))? {
            Some(bytes) => String::from_utf8(bytes).map_err(io::Error::other),
            None => {
                let token = secret::random();
                self.replace(&file, format!("{token}\n").as_bytes())
                    .map(|()| token)
            }
        });
        Ok(without_bom(&token.map_err(|cause| unusable(&file, cause))?)
            .trim()
            .into())
    }

    fn exclusively<T>(&self, work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        make_dir(&*self.disk, &layout::path(ACCESS))?;
        let _held = self
            .lock
            .acquire(&*self.disk, PATIENCE)?
            .ok_or(io::ErrorKind::ResourceBusy)?;
        work()
    }

    fn replace(&self, file: &RelPath, bytes: &[u8]) -> io::Result<()> {
        let new = path(".new");
        optional(self.disk.remove(&new))?;
        self.disk.write(&new, 0, bytes, PRIVATE)?;
        self.disk.sync(&new)?;
        self.disk.rename(&new, file)?;
        self.disk.sync(&layout::path(ACCESS))
    }
}

type Loaded<T> = Result<Arc<Vec<T>>>;

/// A JSON list in the vault.
pub struct Ledger<T> {
    vault: Arc<Vault>,
    file: RelPath,
    last_read: Mutex<Option<(Stat, Loaded<T>)>>,
}

impl<T: Serialize + DeserializeOwned + Clone + PartialEq> Ledger<T> {
    pub fn new(vault: &Arc<Vault>, name: &str) -> Self {
        Self {
            vault: vault.clone(),
            file: path(name),
            last_read: Mutex::default(),
        }
    }

    /// The list as it is on disk now. It costs one `stat` while the file stays the same.
    pub fn read(&self) -> Loaded<T> {
        let stat = optional(self.vault.disk.stat(&self.file))
            .map_err(|cause| unusable(&self.file, cause))?;
        let Some(stat) = stat else {
            return Ok(Arc::default());
        };
        let mut last_read = locked(&self.last_read);
        if let Some((_, list)) = last_read.as_ref().filter(|(known, _)| *known == stat) {
            return list.clone();
        }
        let settled = stat.settled(self.vault.clock.now());
        let loaded = self.load();
        // Damage lasts until the file changes; running out of descriptors does not.
        let lasting = loaded
            .as_ref()
            .err()
            .is_none_or(|cause| cause.kind() == io::ErrorKind::InvalidData);
        let list = loaded
            .map(Arc::new)
            .map_err(|cause| unusable(&self.file, cause));
        *last_read = settled.filter(|_| lasting).map(|stat| (stat, list.clone()));
        list
    }

    /// On disk when this returns. A damaged file is never replaced.
    pub fn change<R>(&self, edit: impl FnOnce(&mut Vec<T>) -> R) -> Result<R> {
        let outcome = self.vault.exclusively(|| {
            let old = self.load()?;
            let mut new = old.clone();
            let outcome = edit(&mut new);
            if new != old {
                self.vault
                    .replace(&self.file, &serde_json::to_vec_pretty(&new)?)?;
            }
            Ok(outcome)
        });
        outcome.map_err(|cause| unusable(&self.file, cause))
    }

    fn load(&self) -> io::Result<Vec<T>> {
        let Some(bytes) = optional(self.vault.disk.read(&self.file))? else {
            return Ok(Vec::new());
        };
        serde_json::from_slice(&bytes).map_err(|cause| {
            io::Error::new(
                io::ErrorKind::InvalidData,
                format!("it is damaged at line {}", cause.line()),
            )
        })
    }
}

fn path(name: &str) -> RelPath {
    RelPath::trusted(format!("{ACCESS}/{name}"))
}

fn unusable(file: &RelPath, cause: io::Error) -> Error {
    let message = format!("{file} cannot be used: {cause}");
    log::error!("{message}");
    Error::Storage(message)
}
