//! Reads and writes inside one folder. Each file is replaced in one step, and no link is followed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::entry::RelPath;

/// A fixed name, so that the next run removes what an interrupted one left.
const TEMPORARY_NAME: &str = ".design-mcp.tmp";

/// The paths that its methods take are relative to it.
pub struct LockedFolder {
    /// With no link in it.
    root: PathBuf,
    /// Holds off a second run, such as another agent's start-up hook.
    _lock: File,
}

pub struct LocalFile {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    /// The permissions of the file that is replaced.
    Unchanged,
}

impl Mode {
    pub fn new(is_executable: bool) -> Self {
        if is_executable {
            Self::Executable
        } else {
            Self::Plain
        }
    }
}

impl LockedFolder {
    /// Waits while another process has it open.
    pub fn open(dir: &Path) -> Result<Self, String> {
        let failed =
            |cause: io::Error| format!("Cannot open the folder {}: {cause}", dir.display());
        let root = dir.join(".").canonicalize().map_err(failed)?;
        let lock = File::open(&root).map_err(failed)?;
        // Some network file systems cannot lock a folder, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            lock.lock().map_err(failed)?;
        }
        Ok(Self { root, _lock: lock })
    }

    /// Makes the folder first, if it is not there.
    pub fn create(dir: &Path) -> Result<Self, String> {
        let created = fs::create_dir_all(dir);
        created.map_err(|cause| format!("Cannot make the folder {}: {cause}", dir.display()))?;
        Self::open(dir)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The outermost link on the way to `path`, or at it.
    pub fn first_link<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let parts = path.ancestors();
        parts
            .filter(|part| self.root.join(part).is_symlink())
            .last()
    }

    /// A folder in the way counts as no file: the run may empty it, and otherwise the write fails.
    pub fn read(&self, path: &str) -> io::Result<Option<LocalFile>> {
        let path = self.resolve(path)?;
        let is_absent = |cause: &io::Error| {
            matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        let metadata = match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => metadata,
            Ok(metadata) if metadata.is_dir() => return Ok(None),
            Ok(_) => return Err(io::Error::other("it is not a plain file")),
            Err(cause) if is_absent(&cause) => return Ok(None),
            Err(cause) => return Err(cause),
        };
        Ok(Some(LocalFile {
            bytes: fs::read(path)?,
            is_executable: metadata.permissions().mode() & 0o100 != 0,
        }))
    }

    pub fn write(&self, path: &str, bytes: &[u8], mode: Mode) -> io::Result<()> {
        let path = self.resolve(path)?;
        fs::create_dir_all(path.with_file_name(""))?;
        let temporary = path.with_file_name(TEMPORARY_NAME);
        let _ = fs::remove_file(&temporary);
        // The user's umask takes away from these.
        let bits = match mode {
            Mode::Executable => 0o777,
            Mode::Plain | Mode::Unchanged => 0o666,
        };
        let write = || {
            let mut file = File::options()
                .write(true)
                .create_new(true)
                .mode(bits)
                .open(&temporary)?;
            if let (Mode::Unchanged, Ok(old)) = (mode, path.symlink_metadata())
                && old.is_file()
            {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&temporary, &path)
        };
        write().inspect_err(|_| drop(fs::remove_file(&temporary)))
    }

    /// Moves a file or a folder in one step.
    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let to = self.resolve(to)?;
        fs::create_dir_all(to.with_file_name(""))?;
        fs::rename(self.resolve(from)?, to)
    }

    /// Whether anything is at `path`, even a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// Also removes the folders that this leaves empty, up to and including `top`.
    pub fn remove(&self, path: &str, top: &str) -> io::Result<()> {
        let path = self.resolve(path)?;
        fs::remove_file(&path)?;
        let top = self.root.join(top);
        for folder in path.ancestors().skip(1) {
            if !folder.starts_with(&top) || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// The absolute path, unless it leads out of this folder or through a link.
    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        if path.split('/').any(|name| matches!(name, "" | "." | "..")) {
            return Err(io::Error::other("it is outside the folder"));
        }
        let parent = Path::new(path).parent();
        match parent.and_then(|parent| self.first_link(parent)) {
            Some(link) => Err(io::Error::other(format!("{} is a link", link.display()))),
            None => Ok(self.root.join(path)),
        }
    }
}

/// `text` as a path, unless it has a `.git` in any letter case: git would run hooks written there.
pub fn safe_path(text: &str) -> Option<RelPath> {
    let path: RelPath = text.parse().ok()?;
    let is_in_git = path.names().any(|name| name.eq_ignore_ascii_case(".git"));
    (!is_in_git).then_some(path)
}
