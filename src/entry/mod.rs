//! What an entry is, and the rules its parts obey. Nothing here does I/O.

mod conflict;
mod error;
mod frontmatter;
mod id;
pub mod json;
pub mod limits;
pub mod outline;
mod path;
mod revision;

mod shared_text;
mod time;
pub mod warning;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use conflict::{Conflict, Credit, Stale};
pub use error::{Denial, Error, ErrorClass, Result};
pub use frontmatter::Frontmatter;
pub use id::{EntryId, Project};
pub use path::RelPath;
pub use revision::{Revision, hex};
pub use shared_text::SharedText;
pub use time::{Clock, SystemClock, Timestamp};

/// The file that makes a folder a skill.
pub const SKILL_FILE: &str = "SKILL.md";
pub const MARKDOWN: &str = "text/markdown";
pub const JSON: &str = "application/json";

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Document,
    Skill,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Metadata {
    pub id: EntryId,
    pub kind: Kind,
    pub title: String,
    pub description: String,
    pub mime_type: String,
    pub path: RelPath,
    pub core: bool,
    pub project: Option<Project>,
    pub archived: bool,
    /// Which file `import` took it from, so that a later run finds it again.
    pub origin: Option<String>,
    /// The proposing caller that wrote this document with no review.
    pub note_by: Option<String>,
}

/// The fields of an entry that callers can change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Details {
    pub title: String,
    pub description: String,
    pub core: bool,
    pub project: Option<Project>,
    pub archived: bool,
}

impl Details {
    /// Each field that differs in `new`, as `{"from": old, "to": new}`.
    pub fn changes(&self, new: &Self) -> Map<String, Value> {
        let new = new.fields();
        let differing = self
            .fields()
            .into_iter()
            .filter(|(name, from)| new[name] != *from);
        differing
            .map(|(name, from)| {
                let change = json!({ "from": from, "to": new[&name] });
                (name, change)
            })
            .collect()
    }

    /// These, with what changed from `base` to `other`. `None` if both changed a field differently.
    pub fn merged(&self, base: &Self, other: &Self) -> Option<Self> {
        self.moved(&base.changes(other), "from", "to")
    }

    /// These, without the `changes` of an audit line. `None` if such a field has changed again.
    pub fn reverted(&self, changes: &Value) -> Option<Self> {
        self.moved(changes.as_object()?, "to", "from")
    }

    fn moved(&self, changes: &Map<String, Value>, start: &str, end: &str) -> Option<Self> {
        let mut fields = self.fields();
        for (name, change) in changes {
            let field = fields.get_mut(name)?;
            if *field != change[start] && *field != change[end] {
                return None;
            }
            field.clone_from(&change[end]);
        }
        serde_json::from_value(fields.into()).ok()
    }

    pub fn fields(&self) -> Map<String, Value> {
        match json!(self) {
            Value::Object(fields) => fields,
            _ => unreachable!("a struct is an object"),
        }
    }
}

impl Metadata {
    /// A shared Markdown entry at the usual place for its kind.
    pub fn new(id: EntryId, kind: Kind, title: String, description: String) -> Self {
        Self {
            path: usual_path(&id, kind, MARKDOWN),
            mime_type: MARKDOWN.into(),
            id,
            kind,
            title,
            description,
            core: false,
            project: None,
            archived: false,
            origin: None,
            note_by: None,
        }
    }

    /// The same new entry as another type of file.
    pub fn with_mime_type(self, mime_type: &str) -> Self {
        Self {
            path: usual_path(&self.id, self.kind, mime_type),
            mime_type: mime_type.into(),
            ..self
        }
    }

    pub fn details(&self) -> Details {
        let Self {
            title,
            description,
            core,
            project,
            archived,
            ..
        } = self.clone();
        Details {
            title,
            description,
            core,
            project,
            archived,
        }
    }

    pub fn with_details(&self, details: Details) -> Self {
        let Details {
            title,
            description,
            core,
            project,
            archived,
        } = details;
        Self {
            title,
            description,
            core,
            project,
            archived,
            ..self.clone()
        }
    }

    /// Covers the fields that can be changed, which the content's revision does not.
    pub fn revision(&self) -> Revision {
        let fields = (
            &self.id,
            &self.title,
            &self.description,
            self.core,
            &self.project,
            self.archived,
        );
        Revision::of(json::to_line(&fields).as_bytes())
    }

    pub fn is_skill(&self) -> bool {
        self.kind == Kind::Skill
    }

    /// The entry's media type, or that of a file in its folder.
    pub fn mime_type_of(&self, file: Option<&RelPath>) -> &str {
        match file {
            Some(file) => file.mime_type().unwrap_or("text/plain"),
            None => &self.mime_type,
        }
    }

    /// Whether this is a handover note, which no person has passed.
    pub fn is_note(&self) -> bool {
        self.note_by.is_some() && !self.core
    }

    pub fn is_json(&self) -> bool {
        self.mime_type
            .split(';')
            .next()
            .is_some_and(|mime| mime.trim().eq_ignore_ascii_case(JSON))
    }

    /// The folder of a skill that has one to itself.
    pub fn folder(&self) -> Option<RelPath> {
        let folder = self.path.parent()?;
        (self.is_skill() && self.path.name() == SKILL_FILE && folder.parent().is_some())
            .then_some(folder)
    }

    /// Whether `text` may become this entry's content.
    pub fn check_content(&self, text: &str) -> Result<()> {
        limits::content(text)?;
        if self.is_json() {
            json::check_document(text)
        } else {
            Ok(())
        }
    }
}

/// The types a new document can have, each with its file extension.
pub const DOCUMENT_TYPES: [(&str, &str); 6] = [
    (MARKDOWN, "md"),
    (JSON, "json"),
    ("text/css", "css"),
    ("text/plain", "txt"),
    ("application/yaml", "yaml"),
    ("text/x-scss", "scss"),
];

fn usual_path(id: &EntryId, kind: Kind, mime_type: &str) -> RelPath {
    let extension = DOCUMENT_TYPES
        .iter()
        .find(|(mime, _)| *mime == mime_type)
        .map_or("txt", |known| known.1);
    RelPath::trusted(match kind {
        Kind::Document => format!("documents/{id}.{extension}"),
        Kind::Skill => format!("skills/{id}/{SKILL_FILE}"),
    })
}

/// Something that has revisions and a history: an entry, or one more file in a skill's folder.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
