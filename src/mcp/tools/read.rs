//! The tool that reads one entry: whole, in part, in pages, or as an image.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::About;
use super::output::{Answer, notice};
use super::{Arguments, CallContext, Effect, Handler, Tool};
use crate::entry::{
    EntryId, Error, Metadata, RelPath, Result, Revision, SharedText, Target, Timestamp, limits,
};
use crate::library::{Door, paging};
use crate::text::sections::{self, Format, TextPart};

/// The types that models take as images. An SVG is text, and is read as such.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

const PARTIAL: &str = "This is only an excerpt. Never send it to design_update_entry as the whole content: \
    the rest would be lost. Change it with design_edit_entry.";
const MORE: &str = "More follows: call again with nextCursor as cursor.";
const EARLIER: &str =
    "This is an earlier version, replaced at updatedAt. design_restore_entry brings it back.";

pub const READ: Tool = Tool {
    name: "design_read_entry",
    title: "Read an entry",
    description: "Reads a document or skill with the revision that a change needs. A skill lists its files; an image \
        comes as an image. outline, section and pages are only an excerpt, never to be sent back as the whole entry. \
        An unknown id fails with the closest ones. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<Read>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Read {
    id: EntryId,
    /// An earlier version
    revision: Option<Revision>,
    /// A skill's file
    file: Option<RelPath>,
    /// Only the headings, key paths or selectors
    outline: Option<bool>,
    /// A heading, a key path (color.brand) or a CSS selector
    section: Option<String>,
    /// Page size
    #[schemars(range(min = 4, max = 1 << 30))]
    max_bytes: Option<usize>,
    /// The last nextCursor
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadAnswer {
    #[serde(flatten)]
    about: About,
    revision: Revision,
    updated_at: Timestamp,
    bytes: usize,
    metadata_revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<RelPath>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<SharedText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<SharedText>,
    #[serde(skip)]
    image: Option<Vec<u8>>,
    #[serde(skip)]
    is_cacheable: bool,
}

impl Answer for ReadAnswer {
    fn take_text(&mut self) -> Option<(&'static str, SharedText)> {
        let excerpt = self.excerpt.take().map(|text| ("excerpt", text));
        excerpt.or_else(|| Some(("content", self.content.take()?)))
    }

    fn image(&self) -> Option<(&str, &[u8])> {
        Some((&self.about.mime_type, self.image.as_ref()?))
    }

    fn is_cacheable(&self) -> bool {
        self.is_cacheable
    }
}

impl Arguments for Read {
    type Answer = ReadAnswer;

    fn run(self, call: &CallContext) -> Result<ReadAnswer> {
        let target = Target::new(self.id.clone(), self.file.clone());
        let file_type = target.file.as_ref().and_then(RelPath::mime_type);
        let version = match call.door.read(&target, self.revision) {
            Err(Error::NotText(_)) if file_type.is_some_and(|name| IMAGE_TYPES.contains(&name)) => {
                return image(call.door, &target, self.revision);
            }
            other => other?,
        };
        let (meta, body) = (&version.entry.meta, version.body);
        let bytes = body.text.len();
        let mut answer = ReadAnswer::new(meta, &target, body.revision, body.updated_at, bytes);
        answer.is_cacheable = version.is_current && !meta.is_skill();
        if meta.is_skill() && target.file.is_none() {
            let files = call.door.files(meta)?;
            answer.files = Some(files.into_iter().map(|(path, _)| path).collect());
        }

        let part = self.part_of(call.door, &body.text, &answer.about.mime_type)?;
        let (text, revision) = match &part {
            Some(part) => (&part.text, Revision::of(part.text.as_bytes())),
            None => (&body.text, body.revision),
        };
        let page = paging::page(text, revision, self.cursor.as_deref(), self.max_bytes)?;
        let mut notices = Vec::from_iter(meta.note_caveat());
        if part.is_none() && page.range.len() == bytes {
            notices.extend((!version.is_current).then(|| EARLIER.into()));
            answer.content = Some(SharedText::whole(body));
        } else {
            answer.excerpt = Some(text[page.range].to_owned().into());
            notices.extend(part.into_iter().flat_map(|part| part.notices));
            notices.push(PARTIAL.into());
            notices.extend(page.next_cursor.is_some().then(|| MORE.into()));
        }
        answer.notice = notice(notices);
        answer.next_cursor = page.next_cursor;
        Ok(answer)
    }
}

impl Read {
    /// The outline or the section, if one was asked for.
    fn part_of(&self, door: Door, text: &str, mime_type: &str) -> Result<Option<TextPart>> {
        let format = Format::of(mime_type);
        let part = match (self.outline == Some(true), &self.section) {
            (false, None) => return Ok(None),
            (true, Some(_)) => {
                return Err(Error::refused("Give `outline` or `section`, not both."));
            }
            (true, None) => door.throttled(text.len(), || sections::outline(text, format)),
            (false, Some(name)) => {
                door.throttled(text.len(), || sections::section(text, format, name))?
            }
        };
        Ok(Some(part))
    }
}

fn image(door: Door, target: &Target, revision: Option<Revision>) -> Result<ReadAnswer> {
    let entry = door.entry(&target.id)?;
    let bytes = door.bytes(target, revision)?;
    if bytes.len() > limits::CONTENT_BYTES {
        return Err(Error::refused(format!(
            "{target} has {} bytes; the limit for an image is 1 MiB. Read it as the resource skill://{target}.",
            bytes.len()
        )));
    }
    let updated_at = door.updated_at(&entry.meta, target);
    let revision = Revision::of(&bytes);
    let mut answer = ReadAnswer::new(&entry.meta, target, revision, updated_at, bytes.len());
    answer.image = Some(bytes);
    Ok(answer)
}

impl ReadAnswer {
    fn new(
        meta: &Metadata,
        target: &Target,
        revision: Revision,
        updated_at: Timestamp,
        bytes: usize,
    ) -> Self {
        let mut about = About::from(meta);
        about.mime_type = meta.mime_type_of(target.file.as_ref()).into();
        Self {
            about,
            revision,
            updated_at,
            bytes,
            metadata_revision: meta.revision(),
            file: target.file.clone(),
            files: None,
            notice: None,
            next_cursor: None,
            excerpt: None,
            content: None,
            image: None,
            is_cacheable: false,
        }
    }
}
