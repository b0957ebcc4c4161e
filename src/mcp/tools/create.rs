//! The tools that add entries and skill files.

use super::output::Output;
use super::param::{
    CONTENT, DESCRIPTION, EXPECTED, ID, NEW_ID, PROJECT, SUMMARY, TITLE, Type, confirmation,
    optional, required,
};
use super::revise::{WRITTEN, written};
use super::{Call, Effect, Tool};
use crate::entry::limits::{Description, Title};
use crate::entry::{DOCUMENT_TYPES, Kind, MARKDOWN, Metadata, Result, Target};
use crate::library::skill;

pub const CREATE_SKILL: Tool = Tool {
    name: "design_create_skill",
    title: "Create a skill",
    description: "Writes: adds a skill, a reusable instruction that every agent gets with the context. content is \
        its SKILL.md (up to 1 MiB); description says when to use it. Fails if the id is in use.",
    effect: Effect::Adds,
    params: &[
        NEW_ID,
        TITLE,
        DESCRIPTION,
        CONTENT,
        PROJECT,
        confirmation(&["CREATE_SKILL"]),
    ],
    output: WRITTEN,
    run: |call| create(call, Kind::Skill),
};

pub const CREATE_DOCUMENT: Tool = Tool {
    name: "design_create_document",
    title: "Create a document",
    description: "Writes: adds a document (up to 1 MiB). A core one joins the context; one with a project belongs to \
        that client only. Fails if the id is in use.",
    effect: Effect::Adds,
    params: &[
        NEW_ID,
        TITLE,
        DESCRIPTION,
        CONTENT,
        optional("mimeType", Type::OneOf(&MIME_TYPES)).or("\"text/markdown\""),
        optional("core", Type::Flag).or("false"),
        PROJECT,
        confirmation(&["CREATE_DOCUMENT"]),
    ],
    output: WRITTEN,
    run: |call| create(call, Kind::Document),
};

const MIME_TYPES: [&str; 4] = [
    DOCUMENT_TYPES[0].0,
    DOCUMENT_TYPES[1].0,
    DOCUMENT_TYPES[2].0,
    DOCUMENT_TYPES[3].0,
];

fn create(
    Call {
        library,
        args,
        actor,
        ..
    }: &Call,
    kind: Kind,
) -> Result<Output> {
    let (title, description) = (
        args.get::<Title>("title")?,
        args.get::<Description>("description")?,
    );
    let meta = Metadata {
        core: args.is_set("core"),
        project: args.optional("project")?,
        ..Metadata::new(args.get("id")?, kind, title.into(), description.into())
            .with_mime_type(args.optional_text("mimeType").unwrap_or(MARKDOWN))
    };
    let (target, notice) = (
        Target::from(&meta.id),
        skill::name_warning(&meta.id).filter(|_| meta.is_skill()),
    );
    Ok(written(
        &target,
        &library.create(meta, args.text("content")?, actor)?,
        notice,
    ))
}

pub const WRITE_SKILL_FILE: Tool = Tool {
    name: "design_write_skill_file",
    title: "Write a skill's file",
    description: "Writes: replaces a text file (up to 1 MiB) in a skill's folder, given that file's own \
        expectedRevision. Without one it creates the file, and fails if it exists.",
    effect: Effect::Replaces,
    params: &[
        ID,
        required("file", Type::Text).about("Such as references/colors.md"),
        CONTENT,
        EXPECTED.or_none(),
        SUMMARY,
        confirmation(&["WRITE_SKILL_FILE"]),
    ],
    output: WRITTEN,
    run: |Call {
              library,
              args,
              actor,
              ..
          }| {
        let (target, expected, summary) = (
            args.target()?,
            args.optional(EXPECTED.name)?,
            args.get(SUMMARY.name)?,
        );
        let outcome = library.write_skill_file(
            target.clone(),
            args.text("content")?,
            expected,
            summary,
            actor,
        )?;
        Ok(written(&target, &outcome, None))
    },
};
