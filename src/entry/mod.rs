//! What an entry is, and the rules its parts obey. Nothing here does I/O.

mod conflict;
mod error;
mod frontmatter;
mod id;
pub mod json;
pub mod limits;
mod metadata;
pub mod outline;
mod path;
mod portable;
mod revision;
mod shared_text;
pub mod signature;
mod time;
pub mod warning;

use std::sync::Arc;

pub use conflict::{Collision, Conflict, Credit, Stale};
pub use error::{Denial, Error, ErrorClass, Result, listed};
pub use frontmatter::Frontmatter;
pub use id::{EntryId, Project};
pub use metadata::{DOCUMENT_TYPES, Details, Extension, Kind, Metadata};
pub use path::RelPath;
pub use portable::Unportable;
pub use revision::{Revision, hex};
pub use shared_text::SharedText;
pub use time::{Clock, SystemClock, Timestamp};

/// The file that makes a folder a skill.
pub const SKILL_FILE: &str = "SKILL.md";
pub const MARKDOWN: &str = "text/markdown";
pub const JSON: &str = "application/json";
/// JSON that may have comments and trailing commas.
pub const JSONC: &str = "application/jsonc";
pub const ASCIIDOC: &str = "text/asciidoc";

#[derive(Debug, Clone)]
pub struct Entry {
    pub meta: Metadata,
    /// The content, or why its file cannot be read. A broken entry is still listed.
    pub body: Result<Arc<Body>>,
}

impl Entry {
    pub fn body(&self) -> Result<&Arc<Body>> {
        self.body.as_ref().map_err(Error::clone)
    }

    /// Empty if the file cannot be read.
    pub fn text(&self) -> &str {
        self.body.as_ref().map_or("", |body| &body.text)
    }
}

#[derive(Debug, PartialEq)]
pub struct Body {
    pub text: String,
    pub revision: Revision,
    pub updated_at: Timestamp,
}

impl AsRef<str> for Body {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Something that has revisions and a history: an entry, or one more file in a skill's folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub id: EntryId,
    pub file: Option<RelPath>,
}

impl Target {
    /// `SKILL.md` is the entry itself, so both spellings share one history.
    pub fn new(id: EntryId, file: Option<RelPath>) -> Self {
        Self {
            id,
            file: file.filter(|file| !file.is_skill_file()),
        }
    }
}

impl From<&EntryId> for Target {
    fn from(id: &EntryId) -> Self {
        Self {
            id: id.clone(),
            file: None,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}/{file}", self.id),
            None => write!(f, "{}", self.id),
        }
    }
}

/// The names under which writes without a named token are recorded.
pub mod actor {
    pub const OWNER: &str = "owner";
    pub const STDIO: &str = "stdio";
    pub const CLI: &str = "cli";
    pub const DISK: &str = "disk";
}

/// Editors on Windows start files with a byte order mark. It is kept, but not parsed.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Quotes a caller's text for a message: escaped, and short however long the input is.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
