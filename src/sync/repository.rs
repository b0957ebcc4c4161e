//! The repository's files. Each is replaced in one step, and no link is followed out of its place.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use super::block::MarkedFile;
use super::place::{LOCK_FILE, Place};
use crate::client::Attempt;

/// Always the same, so that the next run clears away what an interrupted one left.
const TEMPORARY_NAME: &str = ".design-mcp.tmp";
const MAX_LINKS: usize = 8;

pub struct Repository {
    /// With no link in it.
    root: PathBuf,
    /// Holds off a second run, such as another agent's start-up hook.
    _locked: File,
}

/// A file's content, or its block.
pub struct Local {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

#[derive(Clone, Copy)]
enum Mode {
    Plain,
    Executable,
    /// For a file that is also the team's.
    Unchanged,
}

impl Repository {
    pub fn open(dir: &Path) -> Attempt<Self> {
        let failed =
            |cause: io::Error| format!("Cannot open the folder {}: {cause}", dir.display());
        let root = dir.join(".").canonicalize().map_err(failed)?;
        let folder = File::open(&root).map_err(failed)?;
        // Some network file systems cannot lock a folder, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = folder.try_lock() {
            folder.lock().map_err(failed)?;
        }
        Ok(Self {
            root,
            _locked: folder,
        })
    }

    /// Where `place` really is. The other methods take only places that came from here.
    pub fn locate(&self, place: &Place) -> Attempt<Place> {
        let path = self.path(place);
        let Some(link) = self.first_link(&path) else {
            return Ok(place.clone());
        };
        let real = self.follow_links(path.clone());
        real.filter(|real| place.may_link_to(real)).ok_or_else(|| {
            let link = link.strip_prefix(&self.root).unwrap_or(link).display();
            format!("left {link} as it is: it is a link to a place that sync does not write")
        })
    }

    pub fn read(&self, place: &Place) -> Attempt<Option<Local>> {
        if let Place::Block(_) = place {
            let block = self.marked_file(place)?.block;
            return Ok(block.map(|bytes| Local {
                bytes,
                is_executable: false,
            }));
        }
        read_file(&self.path(place)).map_err(|cause| cause.to_string())
    }

    /// A file that is not there counts as empty.
    pub fn marked_file(&self, place: &Place) -> Attempt<MarkedFile> {
        let file = read_file(&self.path(place)).map_err(|cause| cause.to_string())?;
        MarkedFile::parse(&file.map(|file| file.bytes).unwrap_or_default())
    }

    pub fn write(&self, place: &Place, bytes: &[u8], is_executable: bool) -> Attempt<()> {
        let path = self.path(place);
        let written = match place {
            Place::Block(_) => {
                let whole = self.marked_file(place)?.with_block(bytes);
                replace(&path, &whole, Mode::Unchanged)
            }
            _ if is_executable => replace(&path, bytes, Mode::Executable),
            _ => replace(&path, bytes, Mode::Plain),
        };
        written.map_err(|cause| cause.to_string())
    }

    pub fn remove(&self, place: &Place) -> Attempt<()> {
        let path = self.path(place);
        if let Place::Block(_) = place {
            let rest = self.marked_file(place)?.without_block();
            return replace(&path, &rest, Mode::Unchanged).map_err(|cause| cause.to_string());
        }
        fs::remove_file(&path).map_err(|cause| cause.to_string())?;
        // The folders that are empty now, up to the skill's own.
        let top = self.root.join(place.group());
        for folder in path.ancestors().skip(1) {
            if !folder.starts_with(&top) || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    pub fn read_lock(&self) -> io::Result<Option<Vec<u8>>> {
        let file = read_file(&self.root.join(LOCK_FILE))?;
        Ok(file.map(|file| file.bytes))
    }

    pub fn write_lock(&self, bytes: &[u8]) -> io::Result<()> {
        replace(&self.root.join(LOCK_FILE), bytes, Mode::Unchanged)
    }

    fn path(&self, place: &Place) -> PathBuf {
        self.root.join(place.to_string())
    }

    fn first_link<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let inside = path.ancestors().take_while(|part| *part != self.root);
        inside.filter(|part| part.is_symlink()).last()
    }

    /// Unlike `canonicalize`, this works for a link to something that is yet to be written.
    fn follow_links(&self, mut path: PathBuf) -> Option<Place> {
        for _ in 0..MAX_LINKS {
            let relative = path.strip_prefix(&self.root).ok()?;
            let Some(link) = self.first_link(&path) else {
                return relative.to_str()?.parse().ok();
            };
            let target = link.with_file_name(link.read_link().ok()?);
            path = without_dots(&target.join(path.strip_prefix(link).ok()?));
        }
        None
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// A folder in the way counts as no file: the run may empty it, and otherwise the write fails.
fn read_file(path: &Path) -> io::Result<Option<Local>> {
    let metadata = match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => metadata,
        Ok(metadata) if metadata.is_dir() => return Ok(None),
        Ok(_) => return Err(io::Error::other("it is not a plain file")),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(cause) => return Err(cause),
    };
    Ok(Some(Local {
        bytes: fs::read(path)?,
        is_executable: metadata.permissions().mode() & 0o100 != 0,
    }))
}

fn replace(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    let temporary = path.with_file_name(TEMPORARY_NAME);
    let _ = fs::remove_file(&temporary);
    let write = || {
        // The user's umask takes away from these.
        let bits = if let Mode::Executable = mode {
            0o777
        } else {
            0o666
        };
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(bits)
            .open(&temporary)?;
        if let (Mode::Unchanged, Ok(old)) = (mode, path.metadata()) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&temporary, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&temporary)))
}
