//! Finding what `import` is to take, and reading it from people's folders.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::entry::limits::{self, CONTENT_BYTES, SKILL_BYTES};
use crate::entry::{
    DOCUMENT_TYPES, EntryId, Error, Frontmatter, Kind, MARKDOWN, Metadata, RelPath, Result,
    SKILL_FILE, outline,
};
use crate::library::import::{Incoming, IncomingFile};
use crate::store::{Seed, layout};

const OTHER_TYPE: &str = "It is not a Markdown, JSON, CSS or text file.";
const LINK: &str = "It is a link or a device. A link is followed only if you name it yourself.";

pub enum Source {
    Document(&'static str),
    /// With the name of its main file, in whatever letter case.
    Skill(String),
    Skipped(&'static str),
    Refused(Error),
}

/// Everything at or below `path`, in order of name.
pub fn gather(path: &Path) -> Vec<(PathBuf, Source)> {
    let mut found = Vec::new();
    match (fs::metadata(path), document_type(path)) {
        (Err(cause), _) => found.push((path.into(), Source::Refused(unreadable(cause)))),
        (Ok(stat), _) if stat.is_dir() => gather_folder(path, &mut found),
        (Ok(_), _) if is_skill_file(path) => found.push(match own_folder(path) {
            Ok(dir) => (dir, Source::Skill(name(path))),
            Err(error) => (path.into(), Source::Refused(error)),
        }),
        (Ok(stat), Some(mime_type)) if stat.is_file() => {
            found.push((path.into(), Source::Document(mime_type)))
        }
        (Ok(_), _) => found.push((path.into(), Source::Refused(Error::refused(OTHER_TYPE)))),
    }
    found
}

/// A `SKILL.md` in the downloads must not bring along all that lies beside it.
fn own_folder(main_file: &Path) -> Result<PathBuf> {
    let dir = Path::new(".").join(main_file).with_file_name("");
    if Frontmatter::of(&read_text(main_file)?).text("name") == Some(&folder_name(&dir)?) {
        return Ok(dir);
    }
    Err(Error::refused(
        "Its frontmatter does not name its folder. To take every file there, name the folder instead.",
    ))
}

fn folder_name(dir: &Path) -> Result<String> {
    let named = if dir.file_name().is_some() {
        dir.into()
    } else {
        dir.canonicalize().map_err(unreadable)?
    };
    Ok(name(&named).nfc().collect())
}

fn gather_folder(dir: &Path, found: &mut Vec<(PathBuf, Source)>) {
    let children = match children(dir) {
        Ok(children) => children,
        Err(cause) => return found.push((dir.into(), Source::Refused(unreadable(cause)))),
    };
    if let Some((main, _)) = children.iter().find(|(path, _)| is_skill_file(path)) {
        return found.push((dir.into(), Source::Skill(name(main))));
    }
    for (path, stat) in children
        .into_iter()
        .filter(|(path, _)| !name(path).starts_with('.'))
    {
        let source = match document_type(&path) {
            _ if stat.is_dir() => {
                gather_folder(&path, found);
                continue;
            }
            _ if !stat.is_file() => Source::Refused(Error::refused(LINK)),
            _ if name(&path) == layout::MANIFEST && Seed::from_dir(dir).is_ok() => {
                Source::Skipped("It is a seed's manifest.")
            }
            Some(mime_type) => Source::Document(mime_type),
            None => Source::Skipped(OTHER_TYPE),
        };
        found.push((path, source));
    }
}

/// Without clutter. Links are not followed.
fn children(dir: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    let items =
        fs::read_dir(dir)?.map(|item| item.and_then(|item| Ok((item.path(), item.metadata()?))));
    let mut children = items.collect::<io::Result<Vec<_>>>()?;
    children.retain(|(path, _)| !RelPath::trusted(name(path)).is_clutter());
    children.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(children)
}

fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn is_skill_file(path: &Path) -> bool {
    name(path).eq_ignore_ascii_case(SKILL_FILE)
}

fn document_type(path: &Path) -> Option<&'static str> {
    RelPath::trusted(name(path))
        .mime_type()
        .filter(|found| DOCUMENT_TYPES.iter().any(|(known, _)| known == found))
}

pub fn read_document(path: &Path, mime_type: &str) -> Result<Incoming> {
    let (text, stem) = (
        read_text(path)?,
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .nfc()
            .collect::<String>(),
    );
    let (title, description) =
        outline::describe(if mime_type == MARKDOWN { &text } else { "" }, &stem);
    let meta = Metadata::new(
        EntryId::from_name(&stem)?,
        Kind::Document,
        title,
        description,
    )
    .with_mime_type(mime_type);
    Ok(Incoming {
        meta,
        text,
        files: Vec::new(),
    })
}

pub fn read_skill(dir: &Path, main_file: &str) -> Result<Incoming> {
    let folder_name = folder_name(dir)?;
    let (mut files, mut dirs, mut total) = (Vec::new(), vec![dir.to_owned()], 0);
    let main = dir.join(main_file);
    let within = |path: &Path, cause: Error| {
        Error::refused(format!(
            "{}: {cause}",
            path.strip_prefix(dir).unwrap_or(path).display()
        ))
    };
    while let Some(folder) = dirs.pop() {
        for (path, stat) in children(&folder).map_err(|cause| within(&folder, unreadable(cause)))? {
            if stat.is_dir() {
                dirs.push(path);
            } else if !stat.is_file() {
                return Err(within(&path, Error::refused(LINK)));
            } else if path != main {
                total += stat.len();
                limits::skill_folder(files.len() + 1, total)?;
                files.push(read_file(dir, &path, &stat).map_err(|cause| within(&path, cause))?);
            }
        }
    }
    let text = read_text(&main).map_err(|cause| within(&main, cause))?;
    let (title, description) = outline::describe(&text, &folder_name);
    Ok(Incoming {
        meta: Metadata::new(
            EntryId::from_name(&folder_name)?,
            Kind::Skill,
            title,
            description,
        ),
        text,
        files,
    })
}

fn read_file(dir: &Path, path: &Path, stat: &fs::Metadata) -> Result<IncomingFile> {
    let relative = path
        .strip_prefix(dir)
        .ok()
        .and_then(Path::to_str)
        .ok_or(Error::refused("Its name is not UTF-8."))?;
    let executable = stat.permissions().mode() & 0o100 != 0;
    Ok(IncomingFile {
        path: relative.parse()?,
        bytes: read_at_most(path, SKILL_BYTES)?,
        executable,
    })
}

fn read_text(path: &Path) -> Result<String> {
    // UTF-16 without a mark can pass for UTF-8, but is full of zero bytes.
    let text = String::from_utf8(read_at_most(path, CONTENT_BYTES)?)
        .ok()
        .filter(|text| !text.contains('\0'));
    text.ok_or_else(|| {
        Error::refused("It is not UTF-8 text. Save it as UTF-8 and import it again.")
    })
}

fn read_at_most(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() > limit {
        Err(Error::refused(format!(
            "It is past the limit of {} MiB.",
            limit >> 20
        )))
    } else {
        Ok(bytes)
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::refused(format!("It cannot be read: {cause}."))
}
