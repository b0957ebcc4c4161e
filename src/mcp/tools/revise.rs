//! The tools that change what exists.

use serde_json::json;

use super::output::Shape::{Flag, Integer, Text};
use super::output::{Field, Output, present};
use super::param::{
    CONTENT, DESCRIPTION, EXPECTED, FILE, ID, PROJECT, Param, SUMMARY, TITLE, Type, confirmation,
    optional, required,
};
use super::{Call, Effect, Tool};
use crate::entry::{Error, Result, Target};
use crate::library::text::edit::Edits;
use crate::library::{Intent, MetadataPatch, Written};

const ON_CONFLICT: Param =
    optional("onConflict", Type::OneOf(&["reject", "merge"])).or("\"reject\"");

pub const WRITTEN: &[Field] = &[
    ("id", Text),
    ("file?", Text),
    ("revision", Text),
    ("previousRevision?", Text),
    ("updatedAt", Text),
    ("changed", Flag),
    ("merged", Flag),
    ("linesAdded", Integer),
    ("linesRemoved", Integer),
    ("notice?", Text),
];

pub fn written(target: &Target, written: &Written, notice: Option<String>) -> Output {
    Output::new(&present(json!({
        "id": target.id,
        "file": target.file,
        "revision": written.revision,
        "previousRevision": written.previous,
        "updatedAt": written.updated_at,
        "changed": written.changed(),
        "merged": written.merged,
        "linesAdded": written.lines.added,
        "linesRemoved": written.lines.removed,
        "notice": notice,
    })))
}

fn intent<'a>(Call { args, actor, .. }: &Call<'a>, expected: &str) -> Result<Intent<'a>> {
    let merge = args.optional_text("onConflict") == Some("merge");
    Ok(Intent {
        target: args.target()?,
        expected: args.get(expected)?,
        merge,
        summary: args.get("changeSummary")?,
        actor,
    })
}

pub const UPDATE: Tool = Tool {
    name: "design_update_entry",
    title: "Replace an entry's content",
    description: "Writes: replaces an entry's whole content (up to 1 MiB; JSON must stay valid). The old version \
        stays in the history. A stale expectedRevision fails with \"Revisionskonflikt\": read again and retry, or use \
        merge, which joins changes to different lines. For small changes prefer design_edit_entry.",
    effect: Effect::Replaces,
    params: &[
        ID,
        CONTENT,
        EXPECTED,
        SUMMARY,
        ON_CONFLICT,
        confirmation(&["UPDATE_ENTRY"]),
    ],
    output: WRITTEN,
    run: |call| {
        let intent = intent(call, EXPECTED.name)?;
        Ok(written(
            &intent.target,
            &call.library.update(&intent, call.args.text("content")?)?,
            None,
        ))
    },
};

pub const EDIT: Tool = Tool {
    name: "design_edit_entry",
    title: "Edit part of an entry",
    description: "Writes: replaces passages (up to 100) and/or appends text as given. Each oldText must match exactly \
        once, or nothing is written. A stale expectedRevision is a conflict; with merge, the edits apply if they still \
        match.",
    effect: Effect::Replaces,
    params: &[
        ID,
        EXPECTED,
        optional("edits", Type::Edits),
        optional("append", Type::Text),
        SUMMARY,
        ON_CONFLICT,
        confirmation(&["EDIT_ENTRY"]),
    ],
    output: WRITTEN,
    run: |call| {
        let intent = intent(call, EXPECTED.name)?;
        let edits = Edits::new(
            call.args.edits(),
            call.args.optional_text("append").unwrap_or_default(),
        )?;
        Ok(written(
            &intent.target,
            &call.library.edit(&intent, &edits)?,
            None,
        ))
    },
};

pub const RESTORE: Tool = Tool {
    name: "design_restore_entry",
    title: "Restore an earlier version",
    description: "Writes: undoes changes by making a revision from the history current again. The replaced version \
        is kept. Fails unless expectedRevision is the current one.",
    effect: Effect::Replaces,
    params: &[
        ID,
        FILE,
        required("revision", Type::Text),
        EXPECTED,
        SUMMARY,
        confirmation(&["RESTORE_ENTRY"]),
    ],
    output: WRITTEN,
    run: |call| {
        let intent = intent(call, EXPECTED.name)?;
        Ok(written(
            &intent.target,
            &call.library.restore(&intent, call.args.get("revision")?)?,
            None,
        ))
    },
};

pub const UPDATE_METADATA: Tool = Tool {
    name: "design_update_metadata",
    title: "Change an entry's metadata",
    description: "Writes: changes the given fields of an entry. Fails unless expectedMetadataRevision is its current \
        metadataRevision. Nothing is ever deleted: archived hides an entry from context, search and lists.",
    effect: Effect::Replaces,
    params: &[
        ID,
        required("expectedMetadataRevision", Type::Text),
        TITLE.or_none(),
        DESCRIPTION.or_none(),
        optional("core", Type::Flag),
        PROJECT,
        optional("clearProject", Type::Flag),
        optional("archived", Type::Flag),
        SUMMARY,
        confirmation(&["UPDATE_METADATA"]),
    ],
    output: &[
        ("id", Text),
        ("metadataRevision", Text),
        ("changed", Flag),
        ("title", Text),
        ("description", Text),
        ("core", Flag),
        ("project?", Text),
        ("archived", Flag),
    ],
    run: update_metadata,
};

fn update_metadata(call @ Call { library, args, .. }: &Call) -> Result<Output> {
    let intent = intent(call, "expectedMetadataRevision")?;
    let project = match (args.optional("project")?, args.is_set("clearProject")) {
        (Some(_), true) => {
            return Err(Error::refused(
                "Give `project` or `clearProject`, not both.",
            ));
        }
        (project, clear) => (project.is_some() || clear).then_some(project),
    };
    let (title, description) = (args.optional("title")?, args.optional("description")?);
    let patch = MetadataPatch {
        title,
        description,
        core: args.flag("core"),
        project,
        archived: args.flag("archived"),
    };
    let meta = library.update_metadata(&intent, patch)?;
    Ok(Output::new(&present(json!({
        "id": meta.id,
        "metadataRevision": meta.revision(),
        "changed": meta.revision() != intent.expected,
        "title": meta.title,
        "description": meta.description,
        "core": meta.core,
        "project": meta.project,
        "archived": meta.archived,
    }))))
}
