//! The repository's files by their `Destination`. A link is followed only from one such place to another.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::block::MarkedFile;
use super::destination::Destination;
use crate::client::Attempt;
use crate::entry::without_bom;
use crate::files::{LocalFile, LockedFolder, Mode};

const MAX_LINKS: usize = 8;

pub struct Repository {
    pub folder: LockedFolder,
}

impl Repository {
    pub fn open(dir: &Path) -> Attempt<Self> {
        let folder = LockedFolder::open(dir)?;
        Ok(Self { folder })
    }

    pub fn root(&self) -> &Path {
        self.folder.root()
    }

    /// What the team wrote in a file, without our block. Empty if it cannot be read.
    /// This follows any link, which is safe because the text is never written anywhere.
    pub fn own_text(&self, name: impl AsRef<Path>) -> String {
        let path = self.root().join(name);
        if !path.is_file() {
            return String::new();
        }
        let bytes = fs::read(path).unwrap_or_default();
        let own = MarkedFile::parse(&bytes).map_or(bytes, |file| file.without_block());
        without_bom(&String::from_utf8_lossy(&own)).into()
    }

    /// Where `place` is once links are followed. The other methods take only places that came from here.
    pub fn locate(&self, place: &Destination) -> Attempt<Destination> {
        let path = PathBuf::from(place.to_string());
        let Some(link) = self.folder.first_link(&path) else {
            return Ok(place.clone());
        };
        let real = self.follow_links(path.clone());
        real.filter(|real| place.may_link_to(real)).ok_or_else(|| {
            let link = link.display();
            format!("left {link} as it is: it is a link to a place that sync does not write")
        })
    }

    /// A file's content, or its block.
    pub fn read(&self, place: &Destination) -> io::Result<Option<LocalFile>> {
        if let Destination::Block(_) = place {
            let block = self.marked_file(place)?.block;
            return Ok(block.map(|bytes| LocalFile {
                bytes,
                is_executable: false,
            }));
        }
        self.folder.read(&place.to_string())
    }

    /// A file that is not there counts as empty.
    pub fn marked_file(&self, place: &Destination) -> io::Result<MarkedFile> {
        let file = self.folder.read(&place.to_string())?;
        MarkedFile::parse(&file.map(|file| file.bytes).unwrap_or_default())
    }

    pub fn write(&self, place: &Destination, bytes: &[u8], is_executable: bool) -> io::Result<()> {
        let path = place.to_string();
        if let Destination::Block(_) = place {
            let whole = self.marked_file(place)?.with_block(bytes);
            self.folder.write(&path, &whole, Mode::Unchanged)
        } else {
            self.folder.write(&path, bytes, Mode::new(is_executable))
        }
    }

    pub fn remove(&self, place: &Destination) -> io::Result<()> {
        let path = place.to_string();
        let rest = match place {
            Destination::Block(_) => self.marked_file(place)?.without_block(),
            _ => Vec::new(),
        };
        // Even an empty `CLAUDE.md` keeps Claude Code from reading `AGENTS.md` files.
        if rest.is_empty() {
            self.folder.remove(&path, &place.group())
        } else {
            self.folder.write(&path, &rest, Mode::Unchanged)
        }
    }

    /// Unlike `canonicalize`, this works for a link to something that is yet to be written.
    fn follow_links(&self, mut path: PathBuf) -> Option<Destination> {
        let root = self.folder.root();
        for _ in 0..MAX_LINKS {
            let Some(link) = self.folder.first_link(&path) else {
                return Destination::parse(path.to_str()?);
            };
            let below_link = path.strip_prefix(link).ok()?;
            let link = root.join(link);
            let target = link.with_file_name(link.read_link().ok()?);
            let absolute = without_dots(&target.join(below_link));
            path = absolute.strip_prefix(root).ok()?.into();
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
