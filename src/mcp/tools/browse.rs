//! The tools that find entries.

use serde::Serialize;

use super::args::Args;
use super::output::Output;
use super::output::Shape::{Flag, Integer, List, Number, Text};
use super::param::{KIND, PROJECT, Param, Type, optional, required};
use super::{Call, Effect, Tool};
use crate::entry::limits::Query;
use crate::entry::{Body, EntryId, Error, Kind, Metadata, Project, Result, Revision, Timestamp};
use crate::library::Filter;

const WITHIN_PROJECT: Param = PROJECT.about("Only shared entries and this project's");
const ARCHIVED_TOO: Param = optional("includeArchived", Type::Flag).or("false");
/// For a cursor that comes without a limit.
const PAGE: usize = 100;

fn filter(args: &Args) -> Result<Filter> {
    Ok(Filter {
        kind: args.kind(),
        project: args.optional("project")?,
        archived_too: args.is_set("includeArchived"),
    })
}

pub const LIST: Tool = Tool {
    name: "design_list_entries",
    title: "List entries",
    description: "Lists documents and skills with their revisions, without content. Returns all of them unless \
        limit or cursor is given; then follow nextCursor. Read-only.",
    effect: Effect::Reads,
    params: &[
        KIND,
        WITHIN_PROJECT,
        ARCHIVED_TOO,
        optional("limit", Type::Integer(1, 1000)),
        optional("cursor", Type::Text),
    ],
    output: &[
        ("nextCursor?", Text),
        (
            "entries",
            List(&[
                ("id", Text),
                ("kind", Text),
                ("title", Text),
                ("description", Text),
                ("mimeType", Text),
                ("core", Flag),
                ("project?", Text),
                ("archived?", Flag),
                ("revision?", Text),
                ("metadataRevision", Text),
                ("updatedAt?", Text),
                ("bytes?", Integer),
                ("error?", Text),
            ]),
        ),
    ],
    run: list,
};

/// What is said about an entry, in a list or ahead of its content.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'a> {
    id: &'a EntryId,
    kind: Kind,
    title: &'a str,
    description: &'a str,
    pub mime_type: &'a str,
    core: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a Project>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    archived: bool,
    #[serde(flatten)]
    state: State,
    metadata_revision: Revision,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum State {
    Readable {
        revision: Revision,
        updated_at: Timestamp,
        bytes: usize,
    },
    Broken {
        error: String,
    },
}

impl<'a> Row<'a> {
    pub fn new(meta: &'a Metadata, body: std::result::Result<&Body, &Error>) -> Self {
        Self {
            id: &meta.id,
            kind: meta.kind,
            title: &meta.title,
            description: &meta.description,
            mime_type: &meta.mime_type,
            core: meta.core,
            project: meta.project.as_ref(),
            archived: meta.archived,
            state: match body {
                Ok(body) => State::Readable {
                    revision: body.revision,
                    updated_at: body.updated_at,
                    bytes: body.text.len(),
                },
                Err(error) => State::Broken {
                    error: error.to_string(),
                },
            },
            metadata_revision: meta.revision(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<&'a EntryId>,
    entries: Vec<Row<'a>>,
}

fn list(Call { library, args, .. }: &Call) -> Result<Output> {
    let (filter, cursor) = (filter(args)?, args.optional_text("cursor"));
    let limit = cursor.map_or(args.limit(), |_| args.integer("limit").unwrap_or(PAGE));
    let page = library.list(|meta| filter.admits(meta), cursor, limit)?;
    let entries = page
        .items
        .iter()
        .map(|entry| Row::new(&entry.meta, entry.body.as_deref()))
        .collect();
    Ok(Output::new(&Listing {
        next_cursor: page.next.as_ref(),
        entries,
    })
    .cacheable_if(true))
}

pub const QUERY: Param = required("query", Type::Line(Query::MAX));

pub const SEARCH: Tool = Tool {
    name: "design_search",
    title: "Search entries",
    description: "Searches all entries in German or English, ignoring case and accents, also inside compound words. \
        Finds tokens such as #0a84ff as typed; \"quotes\" make a phrase. Best matches first, with snippets. Read-only.",
    effect: Effect::Reads,
    params: &[
        QUERY,
        KIND,
        WITHIN_PROJECT,
        ARCHIVED_TOO,
        optional("limit", Type::Integer(1, 50)).or("10"),
    ],
    output: &[(
        "results",
        List(&[
            ("id", Text),
            ("kind", Text),
            ("title", Text),
            ("score", Number),
            ("snippet", Text),
            ("revision", Text),
        ]),
    )],
    run: search,
};

#[derive(Serialize)]
struct Results<'a> {
    results: Vec<Found<'a>>,
}

#[derive(Serialize)]
struct Found<'a> {
    id: &'a EntryId,
    kind: Kind,
    title: &'a str,
    score: f64,
    snippet: &'a str,
    revision: Revision,
}

fn search(Call { library, args, .. }: &Call) -> Result<Output> {
    let hits = library.search(&args.get("query")?, &filter(args)?, args.limit());
    let results = hits.iter().map(|hit| {
        let (
            Metadata {
                id, kind, title, ..
            },
            revision,
        ) = (&hit.entry.meta, hit.entry.body()?.revision);
        Ok(Found {
            id,
            kind: *kind,
            title,
            score: hit.score,
            snippet: hit.snippet(),
            revision,
        })
    });
    Ok(Output::new(&Results {
        results: results.collect::<Result<_>>()?,
    }))
}
