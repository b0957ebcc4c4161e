//! The tool that every agent calls first.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::output::{Answer, notice};
use super::{Arguments, Call, Effect, Handler, Tool};
use crate::entry::{EntryId, Project, Result, Revision, SharedText};
use crate::library::{Context, Selection, SkillDetail};

/// Some clients cut results at about 40 KB.
const NOTICE_FROM_BYTES: usize = 30_000;

pub const CONTEXT: Tool = Tool {
    name: "design_get_agent_context",
    title: "Load the design context",
    description: "Call this first. Returns the team's binding design rules, project context and skills as one \
        Markdown text with its revision. Paging fails if the text changed between pages: start again. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<GetContext>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetContext {
    #[serde(default = "yes")]
    include_skills: bool,
    /// index: ids and descriptions only
    #[serde(default)]
    skill_detail: Detail,
    /// Adds this project's entries to the shared ones
    project: Option<Project>,
    /// If current, returns only unchanged: true
    known_revision: Option<Revision>,
    /// Page size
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
enum Detail {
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
}

impl Answer for ContextPage {
    fn take_text(&mut self) -> Option<(&'static str, SharedText)> {
        Some(("content", self.content.take()?))
    }

    fn is_cacheable(&self) -> bool {
        true
    }
}

impl Arguments for GetContext {
    type Answer = ContextPage;

    fn run(self, call: &Call) -> Result<ContextPage> {
        let skills = match self.skill_detail {
            _ if !self.include_skills => SkillDetail::Omitted,
            Detail::Full => SkillDetail::Full,
            Detail::Index => SkillDetail::Index,
        };
        let context = call.door.context(&Selection {
            skills,
            project: self.project,
        });
        let revision = context.revision;
        if self.cursor.is_none() && self.known_revision == Some(revision) {
            return Ok(ContextPage {
                revision,
                notice: None,
                unchanged: true,
                next_cursor: None,
                bytes: None,
                entries: None,
                content: None,
            });
        }
        let page = context.page(self.cursor.as_deref(), self.max_bytes)?;
        Ok(ContextPage {
            revision,
            notice: notices(&context, page.range.len() == context.text.len()),
            unchanged: false,
            next_cursor: page.next_cursor,
            bytes: Some(context.text.len()),
            entries: Some(context.entries.clone()),
            content: Some(SharedText::new(context, page.range)),
        })
    }
}

fn notices(context: &Context, is_whole: bool) -> Option<String> {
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
    notice(long.into_iter().chain(broken))
}
