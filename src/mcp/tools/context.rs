//! The tool that every agent calls first.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::output::{Answer, notice};
use super::{Arguments, CallContext, Effect, Handler, Tool};
use crate::entry::{EntryId, Error, Project, Result, Revision, SharedText};
use crate::library::brief::{self, BriefCursor, BriefSelection};
use crate::library::{Context, Door, Selection, SkillDetail, paging};

/// Some clients cut results at about 40 KB.
const NOTICE_FROM_BYTES: usize = 30_000;

pub const CONTEXT: Tool = Tool {
    name: "design_get_agent_context",
    title: "Load the design context",
    description: "Call this first, with brief: true, and again with each nextCursor until there is none. Returns the \
        team's binding design rules and a table of its skills, documents and projects. Without brief: the rules and all \
        skills as one long text. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<GetContext>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetContext {
    /// Recommended: in pages that no client cuts
    #[serde(default)]
    brief: bool,
    #[serde(default = "yes")]
    include_skills: bool,
    /// index: ids and descriptions only
    #[serde(default)]
    skill_detail: DetailArgument,
    /// Adds this project's entries to the shared ones
    project: Option<Project>,
    /// A brief without the shared part, for a second project
    #[serde(default)]
    project_only: bool,
    /// If current, returns only unchanged: true
    known_revision: Option<Revision>,
    /// Page size without brief
    #[schemars(range(min = 4, max = 1 << 30))]
    max_bytes: Option<usize>,
    /// The last nextCursor
    cursor: Option<String>,
}

fn yes() -> bool {
    true
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum DetailArgument {
    #[default]
    Full,
    Index,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ContextPage {
    revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entries: Option<Vec<EntryId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<SharedText>,
    /// A brief counts the caller's proposals, so no other caller may get it from the cache.
    #[serde(skip)]
    is_personal: bool,
}

impl Answer for ContextPage {
    fn take_text(&mut self) -> Option<(&'static str, SharedText)> {
        Some(("content", self.content.take()?))
    }

    fn is_cacheable(&self) -> bool {
        !self.is_personal
    }
}

impl Arguments for GetContext {
    type Answer = ContextPage;

    fn run(self, call: &CallContext) -> Result<ContextPage> {
        let selection = match self.cursor.as_deref().and_then(BriefCursor::parse) {
            Some(cursor) => cursor.selection,
            None if self.brief || self.project_only => BriefSelection {
                project: self.project.clone(),
                project_only: self.project_only,
                with_skills: self.include_skills,
            },
            None => return self.whole(call.door),
        };
        let mut page = self.brief(call.door, selection)?;
        page.is_personal = call.door.caller().may_have_proposals();
        Ok(page)
    }
}

impl GetContext {
    fn brief(&self, door: Door, selection: BriefSelection) -> Result<ContextPage> {
        let project = door.project_or_default(selection.project.clone());
        if selection.project_only && project.is_none() {
            return Err(Error::refused("projectOnly needs a project."));
        }
        let unknown = door.unknown_project(selection.project.as_ref());
        let brief = door.brief(selection);
        if self.knows(&brief.context) {
            return Ok(ContextPage::unchanged(&brief.context, unknown));
        }
        let page = brief.page(self.cursor.as_deref())?;
        let more = page.next_cursor.as_ref().map(|_| {
            format!(
                "Page {} of {}. More rules follow: call again with nextCursor as cursor.",
                page.number,
                brief.pages.len()
            )
        });
        let mut answer = ContextPage::of(&brief.context, more, unknown);
        if page.number > 1 {
            answer.entries = None;
        }
        answer.next_cursor = page.next_cursor;
        answer.content = Some(page.text.into());
        Ok(answer)
    }

    fn whole(&self, door: Door) -> Result<ContextPage> {
        let skills = match self.skill_detail {
            _ if !self.include_skills => SkillDetail::Omitted,
            DetailArgument::Full => SkillDetail::Full,
            DetailArgument::Index => SkillDetail::Index,
        };
        let unknown = door.unknown_project(self.project.as_ref());
        let context = door.context(&Selection {
            skills,
            project: self.project.clone(),
        });
        if self.knows(&context) {
            return Ok(ContextPage::unchanged(&context, unknown));
        }
        let cursor = self.cursor.as_deref();
        let page = paging::page(&context.text, context.revision, cursor, self.max_bytes)?;
        let bytes = context.text.len();
        let long = (page.range.len() == bytes && bytes > NOTICE_FROM_BYTES).then(|| {
            format!(
                "This context has {bytes} bytes, and many clients cut it. Call again with brief: true, \
                 or with maxBytes: {}, and pass each nextCursor as cursor.",
                brief::PAGE_BYTES
            )
        });
        let mut answer = ContextPage::of(&context, long, unknown);
        answer.next_cursor = page.next_cursor;
        answer.content = Some(SharedText::new(context, page.range));
        Ok(answer)
    }

    fn knows(&self, context: &Context) -> bool {
        self.cursor.is_none() && self.known_revision == Some(context.revision)
    }
}

impl ContextPage {
    fn unchanged(context: &Context, notice: Option<String>) -> Self {
        Self {
            revision: context.revision,
            notice,
            unchanged: true,
            next_cursor: None,
            bytes: None,
            entries: None,
            content: None,
            is_personal: false,
        }
    }

    /// Still without its content. Both texts are notices.
    fn of(context: &Context, paging: Option<String>, unknown_project: Option<String>) -> Self {
        let mut notices = Vec::from_iter(paging.into_iter().chain(unknown_project));
        for id in &context.broken {
            notices.push(format!(
                "{id} is left out, since its file cannot be read. Tell the user."
            ));
        }
        Self {
            unchanged: false,
            bytes: Some(context.text.len()),
            entries: Some(context.parts.iter().map(|(id, _)| id.clone()).collect()),
            ..Self::unchanged(context, notice(notices))
        }
    }
}
