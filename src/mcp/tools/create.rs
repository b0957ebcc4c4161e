//! The tools that add entries and skill files.

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;

use super::written::Receipt;
use super::{Arguments, CallContext, Effect, Handler, Tool};
use crate::entry::limits::{Description, Summary, Title};
use crate::entry::{
    DOCUMENT_TYPES, EntryId, Error, Extension, Kind, MARKDOWN, Metadata, Project, RelPath, Result,
    Revision, Target,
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
    change_summary: Option<Summary>,
}

impl Arguments for CreateSkill {
    type Answer = Receipt;

    fn run(self, call: &CallContext) -> Result<Receipt> {
        let (title, description) = (self.title.into(), self.description.into());
        let mut meta = Metadata::new(self.id, Kind::Skill, title, description);
        meta.project = self.project;
        let written = call.door.create(meta, &self.content, self.change_summary)?;
        Ok(written.into())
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
    /// Of its file, if unusual: svg
    extension: Option<Extension>,
    #[serde(default)]
    core: bool,
    project: Option<Project>,
    change_summary: Option<Summary>,
}

fn markdown() -> String {
    MARKDOWN.into()
}

impl Arguments for CreateDocument {
    type Answer = Receipt;

    fn run(self, call: &CallContext) -> Result<Receipt> {
        let (title, description) = (self.title.into(), self.description.into());
        let meta = Metadata::new(self.id, Kind::Document, title, description);
        let mut meta = meta.with_format(&self.mime_type, self.extension.as_ref());
        meta.core = self.core;
        meta.project = self.project;
        let written = call.door.create(meta, &self.content, self.change_summary)?;
        Ok(written.into())
    }
}

pub const WRITE_SKILL_FILE: Tool = Tool {
    name: "design_write_skill_file",
    title: "Write a skill's file",
    description: "Writes: replaces a file (up to 1 MiB) in a skill's folder, given that file's own \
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
    #[schemars(extend("minLength" = 0))]
    content: Option<String>,
    /// Instead, for a picture
    #[schemars(extend("minLength" = 0))]
    content_base64: Option<String>,
    expected_revision: Option<Revision>,
    change_summary: Summary,
}

impl Arguments for WriteSkillFile {
    type Answer = Receipt;

    fn run(self, call: &CallContext) -> Result<Receipt> {
        let target = Target::new(self.id, Some(self.file));
        let content = file_content(self.content, self.content_base64)?;
        let written = call.door.write_skill_file(
            target,
            &content,
            self.expected_revision,
            self.change_summary,
        )?;
        Ok(written.into())
    }
}

fn file_content(text: Option<String>, base64: Option<String>) -> Result<Vec<u8>> {
    match (text, base64) {
        (Some(text), base64) if base64.as_ref().is_none_or(String::is_empty) => Ok(text.into()),
        (text, Some(mut base64)) if text.as_ref().is_none_or(String::is_empty) => {
            // The `base64` command wraps its lines.
            base64.retain(|c| !c.is_ascii_whitespace());
            BASE64_STANDARD.decode(base64).map_err(|cause| {
                Error::refused(format!(
                    "Invalid `contentBase64`: it must be standard Base64, with no data: prefix. {cause}"
                ))
            })
        }
        _ => Err(Error::refused(
            "Exactly one of the arguments `content` and `contentBase64` is required.",
        )),
    }
}
