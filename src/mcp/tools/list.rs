//! The list of entries, and what is said about each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::output::Answer;
use super::{Arguments, CallContext, Effect, Handler, Tool};
use crate::entry::{
    Entry, EntryId, Extension, Kind, Metadata, Project, Result, Revision, Timestamp,
};
use crate::library::Filter;
use crate::library::brief::Role;

/// For a cursor that comes without a limit.
const PAGE: usize = 100;
const NOTES: &str = "An entry with noteBy is a note that nobody reviewed. It is not a rule.";

pub const LIST: Tool = Tool {
    name: "design_list_entries",
    title: "List entries",
    description: "Lists documents and skills with their revisions, without content. Returns all of them unless \
        limit or cursor is given; then follow nextCursor. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<List>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Within {
    kind: Option<Kind>,
    /// Only shared entries and this project's
    project: Option<Project>,
    #[serde(default)]
    include_archived: bool,
}

impl From<Within> for Filter {
    fn from(within: Within) -> Self {
        Self {
            kind: within.kind,
            project: within.project,
            archived_too: within.include_archived,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct List {
    #[serde(flatten)]
    within: Within,
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListAnswer {
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<EntryId>,
    /// Where the caller's new entries go if it names no project.
    #[serde(skip_serializing_if = "Option::is_none")]
    default_project: Option<Project>,
    entries: Vec<ListedEntry>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListedEntry {
    #[serde(flatten)]
    about: About,
    #[serde(skip_serializing_if = "Option::is_none")]
    extension: Option<Extension>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<Revision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<usize>,
    /// In place of the three above: why the file cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    metadata_revision: Revision,
    /// The patterns of a rule for some files only.
    #[serde(skip_serializing_if = "Option::is_none")]
    paths: Option<Vec<String>>,
    /// A built-in template that nobody has changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    template: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct About {
    id: EntryId,
    kind: Kind,
    title: String,
    description: String,
    pub mime_type: String,
    core: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Project>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    archived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note_by: Option<String>,
}

impl From<&Metadata> for About {
    fn from(meta: &Metadata) -> Self {
        Self {
            id: meta.id.clone(),
            kind: meta.kind,
            title: meta.title.clone(),
            description: meta.description.clone(),
            mime_type: meta.mime_type.clone(),
            core: meta.core,
            project: meta.project.clone(),
            archived: meta.archived,
            note_by: meta.note_by.clone().filter(|_| meta.is_note()),
        }
    }
}

impl ListedEntry {
    fn of(entry: &Entry, role: Role) -> Self {
        let body = entry.body.as_ref();
        Self {
            about: About::from(&entry.meta),
            extension: entry.meta.own_extension(),
            revision: body.ok().map(|body| body.revision),
            updated_at: body.ok().map(|body| body.updated_at),
            bytes: body.ok().map(|body| body.text.len()),
            error: body.err().map(ToString::to_string),
            metadata_revision: entry.meta.revision(),
            template: role == Role::Template,
            paths: match role {
                Role::ScopedRule(patterns) => Some(patterns),
                _ => None,
            },
        }
    }
}

impl Answer for ListAnswer {
    fn is_cacheable(&self) -> bool {
        true
    }
}

impl Arguments for List {
    type Answer = ListAnswer;

    fn run(self, call: &CallContext) -> Result<ListAnswer> {
        let filter = Filter::from(self.within);
        let cursor = self.cursor.as_deref();
        let default_limit = if cursor.is_some() { PAGE } else { usize::MAX };
        let limit = self.limit.unwrap_or(default_limit);
        let page = call.door.list(|meta| filter.admits(meta), cursor, limit)?;
        let items = page.items.iter();
        let has_notes = items.clone().any(|entry| entry.meta.is_note());
        let entries = items.map(|entry| ListedEntry::of(entry, call.door.role(entry)));
        Ok(ListAnswer {
            notice: has_notes.then_some(NOTES),
            next_cursor: page.next,
            default_project: call.door.caller().scope.only_project().cloned(),
            entries: entries.collect(),
        })
    }
}
