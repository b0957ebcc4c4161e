//! The tools that add entries and skill files.

use schemars::JsonSchema;
use serde::Deserialize;

use super::written::Receipt;
use super::{Arguments, Call, Effect, Handler, Tool};
use crate::entry::limits::{Description, Summary, Title};
use crate::entry::{
    DOCUMENT_TYPES, EntryId, Kind, MARKDOWN, Metadata, Project, RelPath, Result, Revision, Target,
};

pub const CREATE_SKILL: Tool = Tool {
    name: "design_create_skill",
    title: "Create a skill",
    description: "Writes: adds a skill, a reusable instruction that every agent gets with the context. content is \
        its SKILL.md (up to 1 MiB); description says when to use it. Fails if the id is in use.",
    effect: Effect::Adds,
    handler: Handler::of::<CreateSkill>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CreateSkill {
    /// a-z, 0-9 and -, up to 81
    id: EntryId,
    title: Title,
    description: Description,
    content: String,
    project: Option<Project>,
}

impl Arguments for CreateSkill {
    type Answer = Receipt;

    fn run(self, call: &Call) -> Result<Receipt> {
        let mut meta = Metadata::new(
            self.id,
            Kind::Skill,
            self.title.into(),
            self.description.into(),
        );
        meta.project = self.project;
        call.door
            .create(meta, &self.content, None)
            .map(Receipt::from)
    }
}

pub const CREATE_DOCUMENT: Tool = Tool {
    name: "design_create_document",
    title: "Create a document",
    description: "Writes: adds a document (up to 1 MiB). A core one joins the context; one with a project belongs to \
        that client only. Fails if the id is in use.",
    effect: Effect::Adds,
    handler: Handler::of::<CreateDocument>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CreateDocument {
    /// a-z, 0-9 and -, up to 81
    id: EntryId,
    title: Title,
    description: Description,
    content: String,
    #[serde(default = "markdown")]
    #[schemars(extend("enum" = DOCUMENT_TYPES.map(|(name, _)| name)))]
    mime_type: String,
    #[serde(default)]
    core: bool,
    project: Option<Project>,
}

fn markdown() -> String {
    MARKDOWN.into()
}

impl Arguments for CreateDocument {
    type Answer = Receipt;

    fn run(self, call: &Call) -> Result<Receipt> {
        let meta = Metadata::new(
            self.id,
            Kind::Document,
            self.title.into(),
            self.description.into(),
        );
        let meta = Metadata {
            core: self.core,
            project: self.project,
            ..meta.with_mime_type(&self.mime_type)
        };
        call.door
            .create(meta, &self.content, None)
            .map(Receipt::from)
    }
}

pub const WRITE_SKILL_FILE: Tool = Tool {
    name: "design_write_skill_file",
    title: "Write a skill's file",
    description: "Writes: replaces a text file (up to 1 MiB) in a skill's folder, given that file's own \
        expectedRevision. Without one it creates the file, and fails if it exists.",
    effect: Effect::Replaces,
    handler: Handler::of::<WriteSkillFile>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WriteSkillFile {
    id: EntryId,
    /// Such as references/colors.md
    file: RelPath,
    content: String,
    expected_revision: Option<Revision>,
    change_summary: Summary,
}

impl Arguments for WriteSkillFile {
    type Answer = Receipt;

    fn run(self, call: &Call) -> Result<Receipt> {
        let target = Target::new(self.id, Some(self.file));
        let written = call.door.write_skill_file(
            target,
            self.content.as_bytes(),
            self.expected_revision,
            self.change_summary,
        )?;
        Ok(written.into())
    }
}
