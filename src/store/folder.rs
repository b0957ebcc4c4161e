//! The real disk. Paths are opened one name at a time, so no symbolic link is ever followed.

use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, Dir, Mode, OFlags, RawMode, renameat, unlinkat};
use rustix::io::Errno;

use super::disk::{Disk, FileKind, PLAIN, Stat, parent};
use crate::entry::{RelPath, Timestamp};

/// The free space that one free inode counts as.
const BYTES_PER_INODE: u64 = 128 << 10;

pub struct Folder {
    root: PathBuf,
    /// Set when root works in another user's folder: new files go to that user.
    owner: Option<(u32, u32)>,
}

impl Folder {
    pub fn open(root: &Path) -> io::Result<Self> {
        let meta = root.metadata()?;
        if !meta.is_dir() {
            return Err(Errno::NOTDIR.into());
        }
        let foreign = rustix::process::geteuid().is_root() && meta.uid() != 0;
        Ok(Self {
            root: root.into(),
            owner: foreign.then(|| (meta.uid(), meta.gid())),
        })
    }

    /// Opens a folder to write in. A missing one is created, private to its user.
    pub fn create(root: &Path) -> io::Result<Self> {
        let root = std::path::absolute(root)?;
        let missing = root.ancestors().take_while(|dir| !dir.exists()).count();
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&root)?;
        for parent in root.ancestors().skip(1).take(missing) {
            File::open(parent)?.sync_all()?;
        }
        rustix::fs::access(&root, Access::WRITE_OK)?;
        Self::open(&root)
    }

    fn parent(&self, path: &RelPath) -> io::Result<File> {
        self.dir(&parent(path))
    }

    fn dir(&self, path: &RelPath) -> io::Result<File> {
        let mut names = path.names();
        let first = self.root.join(names.next().unwrap_or("."));
        let first = open_at(CWD, first, OFlags::DIRECTORY, 0)?;
        names.try_fold(first, |dir, name| open_at(&dir, name, OFlags::DIRECTORY, 0))
    }

    /// A regular file, with its length.
    fn file(&self, path: &RelPath, flags: OFlags, mode: u32) -> io::Result<(File, u64)> {
        let file = open_at(self.parent(path)?, path.name(), flags, mode)?;
        let meta = file.metadata()?;
        if !meta.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // With more than one link, it could be one of root's files outside the store.
        if flags.contains(OFlags::CREATE) && meta.uid() == 0 && meta.nlink() == 1 {
            self.give_to_owner(&file)?;
        }
        Ok((file, meta.len()))
    }

    fn give_to_owner(&self, file: &File) -> io::Result<()> {
        match self.owner {
            Some((user, group)) => fchown(file, Some(user), Some(group)),
            None => Ok(()),
        }
    }
}

fn open_at(dir: impl AsFd, name: impl AsRef<Path>, flags: OFlags, mode: u32) -> io::Result<File> {
    // NONBLOCK: a named pipe in a file's place must not hang the server.
    let flags = flags | OFlags::NOFOLLOW | OFlags::CLOEXEC | OFlags::NONBLOCK;
    let mode = Mode::from_bits_truncate(mode as RawMode);
    match rustix::fs::openat(dir, name.as_ref(), flags, mode) {
        Err(Errno::LOOP) => Err(io::Error::other(
            "it is a symbolic link, and links are never followed",
        )),
        Err(Errno::NOTDIR) => Err(io::Error::other(
            "a file or a symbolic link stands in the place of a folder",
        )),
        opened => Ok(opened?.into()),
    }
}

impl Disk for Folder {
    fn stat(&self, path: &RelPath) -> io::Result<Stat> {
        let meta = self.root.join(path.as_str()).symlink_metadata()?;
        let time = |seconds: i64, nanos: i64| {
            let millis = seconds.saturating_mul(1000);
            Timestamp::from_millis(millis.saturating_add(nanos / 1_000_000))
        };
        Ok(Stat {
            kind: match meta.file_type() {
                kind if kind.is_file() => FileKind::File,
                kind if kind.is_dir() => FileKind::Dir,
                _ => FileKind::Other,
            },
            len: meta.len(),
            mode: meta.mode() & 0o777,
            inode: meta.ino(),
            modified: time(meta.mtime(), meta.mtime_nsec()),
            changed: time(meta.ctime(), meta.ctime_nsec()),
        })
    }

    fn read_range(&self, path: &RelPath, range: Range<u64>) -> io::Result<Vec<u8>> {
        let (mut file, len) = self.file(path, OFlags::RDONLY, 0)?;
        let wanted = range.end.min(len).saturating_sub(range.start);
        let mut bytes = Vec::with_capacity(wanted as usize);
        if range.start > 0 {
            file.seek(SeekFrom::Start(range.start))?;
        }
        file.take(wanted).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, dir: &RelPath) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for item in Dir::new(self.dir(dir)?)? {
            names.push(item?.file_name().to_string_lossy().into_owned());
        }
        names.retain(|name| name != "." && name != "..");
        Ok(names)
    }

    fn write(&self, path: &RelPath, offset: u64, bytes: &[u8], mode: u32) -> io::Result<()> {
        let (file, _) = self.file(path, OFlags::WRONLY | OFlags::CREATE, mode)?;
        file.write_all_at(bytes, offset)
    }

    fn truncate(&self, path: &RelPath, len: u64) -> io::Result<()> {
        self.file(path, OFlags::WRONLY, 0)?.0.set_len(len)
    }

    fn make_dir(&self, path: &RelPath) -> io::Result<bool> {
        let parent = self.parent(path)?;
        let created = match rustix::fs::mkdirat(&parent, path.name(), Mode::RWXU) {
            Err(Errno::EXIST) => false,
            made => made.map(|()| true)?,
        };
        let dir = open_at(&parent, path.name(), OFlags::DIRECTORY, 0)?;
        if created {
            self.give_to_owner(&dir)?;
        }
        rustix::fs::accessat(&dir, ".", Access::WRITE_OK, AtFlags::empty())?;
        Ok(created)
    }

    fn rename(&self, from: &RelPath, to: &RelPath) -> io::Result<()> {
        let (from_dir, to_dir) = (self.parent(from)?, self.parent(to)?);
        Ok(renameat(from_dir, from.name(), to_dir, to.name())?)
    }

    fn remove(&self, path: &RelPath) -> io::Result<()> {
        let parent = self.parent(path)?;
        Ok(unlinkat(parent, path.name(), AtFlags::empty())?)
    }

    fn remove_dir(&self, path: &RelPath) -> io::Result<()> {
        let parent = self.parent(path)?;
        Ok(unlinkat(parent, path.name(), AtFlags::REMOVEDIR)?)
    }

    fn room(&self) -> io::Result<u64> {
        let free = rustix::fs::statvfs(&self.root)?;
        let bytes = free.f_bavail.saturating_mul(free.f_frsize);
        // Small files use up the inodes first, where their number is fixed.
        if free.f_files == 0 {
            return Ok(bytes);
        }
        Ok(bytes.min(free.f_favail.saturating_mul(BYTES_PER_INODE)))
    }

    fn sync(&self, path: &RelPath) -> io::Result<()> {
        let name = if path.name().is_empty() {
            "."
        } else {
            path.name()
        };
        open_at(self.parent(path)?, name, OFlags::RDONLY, 0)?.sync_all()
    }

    fn try_lock(&self, path: &RelPath) -> io::Result<Option<Box<dyn Send>>> {
        let (file, _) = self.file(path, OFlags::RDWR | OFlags::CREATE, PLAIN)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Box::new(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }
}
