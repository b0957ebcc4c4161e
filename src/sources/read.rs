//! Reads a document or a skill from people's folders.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::remarks;
use crate::entry::limits::{self, CONTENT_BYTES, SKILL_BYTES};
use crate::entry::{
    ASCIIDOC, EntryId, Error, JSON, JSONC, MARKDOWN, Metadata, Result, json, outline,
};
use crate::files::Node;
use crate::library::import::{Found, ImportFile, ImportItem, SourceFiles};
use crate::text::scope;
use crate::text::sections::{Format, sections};

pub struct ImportSource {
    /// A file or a skill's folder, as the user knows it.
    pub path: PathBuf,
    /// The file with the entry's content.
    pub main_file: PathBuf,
    /// The document alone, or all that is in a skill's folder.
    pub files: Vec<Node>,
    pub found: Found,
}

pub struct OnDisk<'a>(pub &'a [ImportSource]);

impl SourceFiles for OnDisk<'_> {
    fn is_gone(&self, origin: &str) -> bool {
        fs::exists(origin).is_ok_and(|exists| !exists)
    }

    fn has_text(&self, found: usize, expected: &str) -> bool {
        text(&self.0[found].main_file).is_ok_and(|text| text == expected)
    }
}

impl ImportSource {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|node| node.path.as_path())
    }

    pub fn read(&self, id: EntryId) -> Result<ImportItem> {
        let found = &self.found;
        let files = self.skill_files()?;
        let text =
            text(&self.main_file).map_err(|cause| within(&self.path, &self.main_file, cause))?;
        let mime_type = match found.mime_type {
            JSON if has_comments(&text) => JSONC,
            other => other,
        };
        let markdown = if mime_type == MARKDOWN { &text } else { "" };
        let (stem, extension) = found.stem_and_extension();
        let name = asciidoc_title(&text, mime_type).unwrap_or_else(|| stem.nfc().collect());
        let (title, description) = outline::describe(markdown, &name);
        let exported = found.exported.clone().filter(|exported| exported.id == id);
        let meta = Metadata::new(id, found.kind, title, description);
        let extension = extension.to_owned().try_into().ok();
        let mut meta = meta.with_format(mime_type, extension.as_ref());
        meta.origin = Some(found.origin.clone());
        meta.core = !meta.is_skill() && scope::always_applies(markdown);
        Ok(ImportItem {
            meta,
            text,
            files,
            exported,
        })
    }

    fn skill_files(&self) -> Result<Vec<ImportFile>> {
        let mut files = Vec::new();
        let mut bytes = 0;
        for node in &self.files {
            let in_skill = |cause| within(&self.path, &node.path, cause);
            if !node.stat.is_file() {
                return Err(in_skill(link()));
            }
            if node.path != self.main_file {
                bytes += node.stat.len();
                limits::skill_folder(files.len() + 1, bytes)?;
                files.push(self.skill_file(node).map_err(in_skill)?);
            }
        }
        Ok(files)
    }

    fn skill_file(&self, node: &Node) -> Result<ImportFile> {
        let relative = node.path.strip_prefix(&self.path).ok();
        let relative = relative.and_then(Path::to_str);
        let relative = relative.ok_or(Error::refused("Its name is not UTF-8."))?;
        Ok(ImportFile {
            path: relative.parse()?,
            bytes: read_at_most(&node.path, SKILL_BYTES)?,
            executable: node.stat.permissions().mode() & 0o100 != 0,
        })
    }
}

/// Or trailing commas, and is valid JSON otherwise.
fn has_comments(text: &str) -> bool {
    json::check_document(text).is_err()
        && json::check_document(&json::without_comments(text)).is_ok()
}

fn asciidoc_title(text: &str, mime_type: &str) -> Option<String> {
    let headings = (mime_type == ASCIIDOC).then(|| sections(text, Format::AsciiDoc))?;
    headings
        .into_iter()
        .map(|heading| heading.label)
        .find(|label| !label.trim().is_empty())
}

/// Says which of a skill's files is at fault.
pub fn within(folder: &Path, file: &Path, cause: Error) -> Error {
    match file.strip_prefix(folder) {
        Ok(inner) if file != folder => Error::refused(format!("{}: {cause}", inner.display())),
        _ => cause,
    }
}

pub fn text(path: &Path) -> Result<String> {
    if let Some(advice) = remarks::not_text(&path.to_string_lossy()) {
        return Err(Error::refused(advice));
    }
    as_text(read_at_most(path, CONTENT_BYTES)?)
}

pub fn as_text(bytes: Vec<u8>) -> Result<String> {
    // UTF-16 without a mark can pass for UTF-8, but is full of zero bytes.
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'));
    text.ok_or_else(|| {
        Error::refused("It is not UTF-8 text. Save it as UTF-8, or if it is no text, put it in a skill's folder.")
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
    Error::refused(
        "It is a link or a device. Only import follows a link, and only one that you name.",
    )
}

pub fn unreadable(cause: io::Error) -> Error {
    Error::refused(format!("It cannot be read: {cause}."))
}
