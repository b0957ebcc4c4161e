//! The folder `access/`: private, and shared between processes.

use std::io;
use std::sync::Arc;

use super::secret;
use crate::entry::{Clock, Error, RelPath, Result, without_bom};
use crate::store::disk::{Disk, optional};
use crate::store::layout::{self, ACCESS};
use crate::store::{LOCK_TIMEOUT, LockGuard, WriteLock, make_dir};

pub const PRIVATE: u32 = 0o600;

/// It has a lock of its own, so that a backup never holds up a sign-in.
pub struct AccessDir {
    pub(super) disk: Arc<dyn Disk>,
    pub(super) clock: Arc<dyn Clock>,
    lock: WriteLock,
}

impl AccessDir {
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
        let failed = |cause| unusable(&file, cause);
        let _held = self.lock().map_err(failed)?;
        if let Some(token) = self.existing_local_token().map_err(failed)? {
            return Ok(token);
        }
        let token = secret::random();
        let line = format!("{token}\n");
        self.replace(&file, line.as_bytes()).map_err(failed)?;
        Ok(token)
    }

    pub(super) fn existing_local_token(&self) -> io::Result<Option<String>> {
        let Some(bytes) = optional(self.disk.read(&RelPath::trusted(Self::TOKEN_FILE)))? else {
            return Ok(None);
        };
        let text = String::from_utf8(bytes).map_err(io::Error::other)?;
        Ok(Some(without_bom(&text).trim().into()))
    }

    pub(super) fn lock(&self) -> io::Result<LockGuard<'_>> {
        make_dir(&*self.disk, &layout::path(ACCESS))?;
        let held = self.lock.acquire(&*self.disk, LOCK_TIMEOUT, &|| true)?;
        held.ok_or(io::ErrorKind::ResourceBusy.into())
    }

    /// Atomic and durable. The caller holds the lock.
    pub(super) fn replace(&self, file: &RelPath, bytes: &[u8]) -> io::Result<()> {
        let new = path(".new");
        optional(self.disk.remove(&new))?;
        self.disk.write(&new, 0, bytes, PRIVATE)?;
        self.disk.sync(&new)?;
        self.disk.rename(&new, file)?;
        self.disk.sync(&layout::path(ACCESS))
    }
}

pub fn path(name: &str) -> RelPath {
    RelPath::trusted(format!("{ACCESS}/{name}"))
}

pub fn unusable(file: &RelPath, cause: io::Error) -> Error {
    Error::Storage(format!("{file} cannot be used: {cause}"))
}
