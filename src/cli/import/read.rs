//! Reads a document or a skill from people's folders.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::entry::limits::{self, CONTENT_BYTES, SKILL_BYTES};
use crate::entry::{EntryId, Error, Kind, MARKDOWN, Metadata, RelPath, Result, outline};
use crate::library::import::{Files, Found, Incoming, IncomingFile};

pub struct Source {
    /// A file or a skill's folder, as the user knows it.
    pub path: PathBuf,
    /// The file with the entry's content.
    pub main_file: PathBuf,
    pub found: Found,
}

pub struct OnDisk<'a>(pub &'a [Source]);

impl Files for OnDisk<'_> {
    fn is_gone(&self, origin: &str) -> bool {
        fs::exists(origin).is_ok_and(|exists| !exists)
    }

    fn has_text(&self, found: usize, expected: &str) -> bool {
        text(&self.0[found].main_file).is_ok_and(|text| text == expected)
    }
}

impl Source {
    pub fn read(&self, id: EntryId) -> Result<Incoming> {
        let Found {
            kind, mime_type, ..
        } = self.found;
        let files = match kind {
            Kind::Document => Vec::new(),
            Kind::Skill => self.skill_files()?,
        };
        let text = text(&self.main_file).map_err(|cause| self.within(&self.main_file, cause))?;
        let markdown = if mime_type == MARKDOWN { &text } else { "" };
        let name: String = self.found.stem_and_extension().0.nfc().collect();
        let (title, description) = outline::describe(markdown, &name);
        let mut meta = Metadata::new(id, kind, title, description).with_mime_type(mime_type);
        meta.origin = Some(self.found.origin.clone());
        Ok(Incoming { meta, text, files })
    }

    fn skill_files(&self) -> Result<Vec<IncomingFile>> {
        let mut files = Vec::new();
        let mut bytes = 0;
        let mut folders = vec![self.path.clone()];
        while let Some(folder) = folders.pop() {
            for (path, stat) in children(&folder).map_err(|cause| self.within(&folder, cause))? {
                if stat.is_dir() {
                    folders.push(path);
                } else if !stat.is_file() {
                    return Err(self.within(&path, link()));
                } else if path != self.main_file {
                    bytes += stat.len();
                    limits::skill_folder(files.len() + 1, bytes)?;
                    let file = self.skill_file(&path, &stat);
                    files.push(file.map_err(|cause| self.within(&path, cause))?);
                }
            }
        }
        Ok(files)
    }

    fn skill_file(&self, path: &Path, stat: &fs::Metadata) -> Result<IncomingFile> {
        let relative = path.strip_prefix(&self.path).ok().and_then(Path::to_str);
        let relative = relative.ok_or(Error::refused("Its name is not UTF-8."))?;
        Ok(IncomingFile {
            path: relative.parse()?,
            bytes: read_at_most(path, SKILL_BYTES)?,
            executable: stat.permissions().mode() & 0o100 != 0,
        })
    }

    /// Says which of a skill's files is at fault.
    fn within(&self, path: &Path, cause: Error) -> Error {
        match path.strip_prefix(&self.path) {
            Ok(inner) if path != self.path => {
                Error::refused(format!("{}: {cause}", inner.display()))
            }
            _ => cause,
        }
    }
}

/// In order of name, without clutter. Links are not followed.
pub fn children(folder: &Path) -> Result<Vec<(PathBuf, fs::Metadata)>> {
    let mut children = Vec::new();
    for item in fs::read_dir(folder).map_err(unreadable)? {
        let item = item.map_err(unreadable)?;
        if !RelPath::trusted(name(&item.path())).is_clutter() {
            children.push((item.path(), item.metadata().map_err(unreadable)?));
        }
    }
    children.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(children)
}

pub fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().nfc().collect()
}

pub fn text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read_at_most(path, CONTENT_BYTES)?).ok();
    // UTF-16 without a mark can pass for UTF-8, but is full of zero bytes.
    text.filter(|text| !text.contains('\0')).ok_or_else(|| {
        Error::refused("It is not UTF-8 text. Save it as UTF-8 and import it again.")
    })
}

fn read_at_most(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() > limit {
        let mebibytes = limit >> 20;
        return Err(Error::refused(format!(
            "It is past the limit of {mebibytes} MiB."
        )));
    }
    Ok(bytes)
}

pub fn link() -> Error {
    Error::refused("It is a link or a device. A link is followed only if you name it yourself.")
}

pub fn unreadable(cause: io::Error) -> Error {
    Error::refused(format!("It cannot be read: {cause}."))
}
