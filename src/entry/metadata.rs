//! An entry's title, project, path and other fields: everything but its content.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    ASCIIDOC, EntryId, Error, JSON, JSONC, MARKDOWN, Project, RelPath, Result, Revision,
    SKILL_FILE, json, limits,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Document,
    Skill,
}

/// Serialized, it is a row of the manifest, with the fields in this order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub id: EntryId,
    pub kind: Kind,
    pub title: String,
    pub description: String,
    pub core: bool,
    pub project: Option<Project>,
    pub archived: bool,
    pub mime_type: String,
    #[serde(rename = "relativePath")]
    pub path: RelPath,
    /// Which file `import` took it from, so that a later run finds it again.
    #[serde(rename = "importedFrom")]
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

    /// These details, with what changed from `base` to `other`. `None` if both changed a field differently.
    pub fn merged(&self, base: &Self, other: &Self) -> Option<Self> {
        self.applied(&base.changes(other), "from", "to")
    }

    /// These details, without the `changes` of an audit line. `None` if such a field has changed again.
    pub fn reverted(&self, changes: &Value) -> Option<Self> {
        self.applied(changes.as_object()?, "to", "from")
    }

    /// Takes each changed field from its `start` side to its `end` side. `None` if it has neither value.
    fn applied(&self, changes: &Map<String, Value>, start: &str, end: &str) -> Option<Self> {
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
            path: usual_path(&id, kind, &Extension::usual(MARKDOWN)),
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

    /// The same new entry as another type of file. With no `extension`, it gets the usual one.
    pub fn with_format(self, mime_type: &str, extension: Option<&Extension>) -> Self {
        let usual = Extension::usual(mime_type);
        Self {
            path: usual_path(&self.id, self.kind, extension.unwrap_or(&usual)),
            mime_type: mime_type.into(),
            ..self
        }
    }

    /// The extension of a document's file, unless it is the usual one for its type.
    pub fn own_extension(&self) -> Option<Extension> {
        let (_, extension) = self.path.name().rsplit_once('.')?;
        let extension = Extension::try_from(extension.to_owned()).ok()?;
        (!self.is_skill() && extension != Extension::usual(&self.mime_type)).then_some(extension)
    }

    pub fn details(&self) -> Details {
        let Self {
            title,
            description,
            core,
            project,
            archived,
            id: _,
            kind: _,
            mime_type: _,
            path: _,
            origin: _,
            note_by: _,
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
        // Once a person has made it a rule, it is no longer its writer's own.
        let note_by = self.note_by.clone().filter(|_| !core && !self.core);
        Self {
            note_by,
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
        let Details {
            title,
            description,
            core,
            project,
            archived,
        } = self.details();
        let fields = (&self.id, title, description, core, project, archived);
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

    /// Whether this is a handover note, which no person has reviewed.
    pub fn is_note(&self) -> bool {
        self.note_by.is_some() && !self.core
    }

    /// What an agent is told when it reads a note.
    pub fn note_caveat(&self) -> Option<String> {
        let author = self.note_by.as_ref().filter(|_| self.is_note())?;
        Some(format!(
            "This is a note by {author}, and nobody reviewed it. It is not a rule: \
             where it differs from the rules, they hold."
        ))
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
        } else if self.mime_type == JSONC {
            json::check_document(&json::without_comments(text))
        } else {
            Ok(())
        }
    }
}

/// The types a new document can have, each with its file extension.
pub const DOCUMENT_TYPES: [(&str, &str); 8] = [
    (MARKDOWN, "md"),
    (JSON, "json"),
    ("text/css", "css"),
    ("text/plain", "txt"),
    ("application/yaml", "yaml"),
    ("text/x-scss", "scss"),
    (JSONC, "jsonc"),
    (ASCIIDOC, "adoc"),
];

/// What follows the dot in the name of a document's file: a few letters or digits, in lower case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Extension(String);

impl Extension {
    const MAX_CHARS: usize = 16;

    pub fn usual(mime_type: &str) -> Self {
        let known = DOCUMENT_TYPES.iter().find(|(mime, _)| *mime == mime_type);
        Self(known.map_or("txt", |known| known.1).into())
    }
}

impl TryFrom<String> for Extension {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if is_plain && (1..=Self::MAX_CHARS).contains(&text.len()) {
            return Ok(Self(text.to_ascii_lowercase()));
        }
        let limit = Self::MAX_CHARS;
        Err(Error::refused(format!(
            "An extension is up to {limit} letters or digits, with no dot."
        )))
    }
}

impl std::fmt::Display for Extension {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

fn usual_path(id: &EntryId, kind: Kind, extension: &Extension) -> RelPath {
    RelPath::trusted(match kind {
        Kind::Document => format!("documents/{id}.{extension}"),
        Kind::Skill => format!("skills/{id}/{SKILL_FILE}"),
    })
}
