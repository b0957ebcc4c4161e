//! The tools that return content: the context, and one entry.

use serde::Serialize;
use serde_json::{Value, json};

use super::browse::Row;
use super::output::Shape::{Flag, Integer, Text, Texts};
use super::output::{Output, present};
use super::param::{FILE, ID, PROJECT, Type, optional};
use super::{Call, Effect, Tool};
use crate::entry::{Error, RelPath, Result};
use crate::library::text::section;
use crate::library::{Context, Selection, SkillDetail, Version};

/// Some clients cut results at about 40 KB.
const NOTICE_FROM_BYTES: usize = 30_000;

pub const CONTEXT: Tool = Tool {
    name: "design_get_agent_context",
    title: "Load the design context",
    description: "Call this first. Returns the team's binding design rules, project context and skills as one \
        Markdown text with its revision. Paging fails if the text changed between pages: start again. Read-only.",
    effect: Effect::Reads,
    params: &[
        optional("includeSkills", Type::Flag).or("true"),
        optional("skillDetail", Type::OneOf(&["full", "index"]))
            .or("\"full\"")
            .about("index: ids and descriptions only"),
        PROJECT.about("Adds this project's entries to the shared ones"),
        optional("knownRevision", Type::Text).about("If current, returns only unchanged: true"),
        optional("maxBytes", Type::Integer(4, 1 << 30)).about("Page size"),
        optional("cursor", Type::Text).about("The last nextCursor"),
    ],
    output: &[
        ("revision", Text),
        ("notice?", Text),
        ("unchanged?", Flag),
        ("nextCursor?", Text),
        ("bytes?", Integer),
        ("entries?", Texts),
        ("content?", Text),
    ],
    run: context,
};

fn context(Call { library, args, .. }: &Call) -> Result<Output> {
    let skills = match args.optional_text("skillDetail") {
        _ if !args.is_set("includeSkills") => SkillDetail::Omitted,
        Some("index") => SkillDetail::Index,
        _ => SkillDetail::Full,
    };
    let (cursor, known) = (
        args.optional_text("cursor"),
        args.optional("knownRevision")?,
    );
    let context = library.context(&Selection {
        skills,
        project: args.optional("project")?,
    });
    if cursor.is_none() && known == Some(context.revision) {
        return Ok(Output::new(
            &json!({ "revision": context.revision, "unchanged": true }),
        ));
    }
    let page = context.page(cursor, args.integer("maxBytes"))?;
    let content = &context.text[page.range];
    let fields = present(json!({
        "revision": context.revision,
        "notice": notice(&context, content.len() == context.text.len()),
        "nextCursor": page.next_cursor,
        "bytes": context.text.len(),
        "entries": context.entries,
    }));
    Ok(Output::with_text(&fields, "content", content).cacheable_if(true))
}

fn notice(context: &Context, is_whole: bool) -> Option<String> {
    let long = (is_whole && context.text.len() > NOTICE_FROM_BYTES).then(|| {
        format!(
            "This context has {} bytes. If your client cut it, call again with maxBytes: 20000 and pass each \
             nextCursor as cursor, or use skillDetail: \"index\".",
            context.text.len()
        )
    });
    let broken = context
        .broken
        .iter()
        .map(|id| format!("{id} is left out, since its file cannot be read. Tell the user."));
    long.into_iter()
        .chain(broken)
        .reduce(|all, next| format!("{all} {next}"))
}

pub const READ: Tool = Tool {
    name: "design_read_entry",
    title: "Read an entry",
    description: "Reads a document or skill with the revision that a change needs. A skill lists its files. outline \
        or section return only an excerpt, never to be sent back as the whole entry. An unknown id fails with the \
        closest ones. Read-only.",
    effect: Effect::Reads,
    params: &[
        ID,
        optional("revision", Type::Text).about("An earlier version"),
        FILE,
        optional("outline", Type::Flag).about("Only the headings"),
        optional("section", Type::Text).about("A Markdown heading"),
    ],
    output: &[
        ("id", Text),
        ("kind", Text),
        ("title", Text),
        ("description", Text),
        ("mimeType", Text),
        ("core", Flag),
        ("project?", Text),
        ("archived?", Flag),
        ("revision", Text),
        ("metadataRevision", Text),
        ("updatedAt", Text),
        ("bytes", Integer),
        ("file?", Text),
        ("files?", Texts),
        ("notice?", Text),
        ("excerpt?", Text),
        ("content?", Text),
    ],
    run: read,
};

#[derive(Serialize)]
struct Reading<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<RelPath>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'static str>,
}

const PARTIAL: &str = "This is only an excerpt. Never send it to design_update_entry as the whole content: \
    the rest would be lost. Change it with design_edit_entry.";
const EARLIER: &str =
    "This is an earlier version, replaced at updatedAt. design_restore_entry brings it back.";

fn read(Call { library, args, .. }: &Call) -> Result<Output> {
    let target = args.target()?;
    let Version {
        entry,
        body,
        is_current,
    } = library.read(&target, args.optional("revision")?)?;
    let excerpt = match (args.is_set("outline"), args.optional_text("section")) {
        (true, Some(_)) => return Err(Error::refused("Give `outline` or `section`, not both.")),
        (true, None) => Some(section::outline(&body.text)),
        (false, Some(heading)) => Some(section::section(&body.text, heading)?.into()),
        (false, None) => None,
    };
    let (meta, file) = (&entry.meta, target.file.as_ref());
    let files = (meta.is_skill() && file.is_none())
        .then(|| library.files(meta))
        .transpose()?;
    let mut row = Row::new(meta, Ok(&body));
    file.into_iter()
        .for_each(|file| row.mime_type = file.mime_type().unwrap_or("text/plain"));
    let reading = Reading {
        row,
        file,
        files: files.map(|files| files.into_iter().map(|(path, _)| path).collect()),
        notice: if excerpt.is_some() {
            Some(PARTIAL)
        } else {
            (!is_current).then_some(EARLIER)
        },
    };
    let (name, text) = excerpt
        .as_ref()
        .map_or(("content", &body.text), |excerpt| ("excerpt", excerpt));
    Ok(Output::with_text(&reading, name, text).cacheable_if(is_current && !meta.is_skill()))
}

/// What Claude Code reads in a tool's `_meta`.
pub fn client_hints(tool: &str) -> Option<Value> {
    let hints = json!({
        "anthropic/alwaysLoad": (tool == CONTEXT.name).then_some(true),
        "anthropic/maxResultSizeChars": 500_000,
    });
    [CONTEXT.name, READ.name]
        .contains(&tool)
        .then(|| present(hints))
}
