//! The tools that tell what changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::output::Answer;
use super::{Arguments, CallContext, Effect, Handler, Tool};
use crate::entry::warning::Warning;
use crate::entry::{EntryId, Project, RelPath, Result, Revision, SharedText, Target, Timestamp};
use crate::library::history::{AuditLine, ChangeFilter, Recent};
use crate::library::{Proposal, ProposalId};
use crate::text::runs::RunReason;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Paging {
    has_more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Paging {
    fn of<T>(recent: &Recent<T>) -> Self {
        let damaged = recent.damaged;
        let notice = (damaged > 0).then(|| {
            format!("Damaged items left out: {damaged}. The operator can run `design-mcp verify`.")
        });
        Self {
            has_more: recent.next.is_some(),
            next_cursor: recent.next.clone(),
            notice,
        }
    }
}

fn default_limit<const LIMIT: usize>() -> usize {
    LIMIT
}

pub const HISTORY: Tool = Tool {
    name: "design_entry_history",
    title: "List earlier versions",
    description: "Lists an entry's earlier versions, newest first, each with the summary and actor of the change \
        that replaced it. Read one with design_read_entry and its revision. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<ListVersions>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListVersions {
    id: EntryId,
    /// A skill's file
    file: Option<RelPath>,
    #[serde(default = "default_limit::<10>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
    /// The last nextCursor
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VersionList {
    #[serde(flatten)]
    paging: Paging,
    history: Vec<VersionRow>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VersionRow {
    revision: Revision,
    saved_at: Timestamp,
    change_summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
}

impl Answer for VersionList {}

impl Arguments for ListVersions {
    type Answer = VersionList;

    fn run(self, call: &CallContext) -> Result<VersionList> {
        let target = Target::new(self.id, self.file);
        let cursor = self.cursor.as_deref();
        let recent = call.door.history(&target, cursor, self.limit)?;
        let paging = Paging::of(&recent);
        let versions = recent.items.into_iter().map(|snapshot| VersionRow {
            revision: snapshot.revision,
            saved_at: snapshot.saved_at,
            change_summary: snapshot.summary,
            actor: snapshot.actor,
        });
        Ok(VersionList {
            paging,
            history: versions.collect(),
        })
    }
}

pub const CHANGES: Tool = Tool {
    name: "design_list_changes",
    title: "List recent changes",
    description: "Lists who changed what and why, newest first, and what became of your proposals. Use it to catch \
        up. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<ListChanges>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListChanges {
    /// RFC 3339 time or date; to poll, the newest `at` you have
    since: Option<Timestamp>,
    id: Option<EntryId>,
    /// Only shared entries and this project's
    project: Option<Project>,
    actor: Option<String>,
    #[serde(default = "default_limit::<20>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
    /// The last nextCursor
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChangeList {
    #[serde(flatten)]
    paging: Paging,
    /// The caller's own, on the first page.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    proposals: Vec<ProposalRow>,
    changes: Vec<ChangeRow>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChangeRow {
    at: Timestamp,
    action: String,
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    from_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change_summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reviewer: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runs: Vec<RunReason>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProposalRow {
    proposal: ProposalId,
    id: EntryId,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    change_summary: String,
    status: &'static str,
    /// When it was made or decided.
    at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    reviewer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Answer for ChangeList {}

impl Arguments for ListChanges {
    type Answer = ChangeList;

    fn run(self, call: &CallContext) -> Result<ChangeList> {
        let filter = ChangeFilter {
            id: self.id,
            since: self.since,
            project: self.project,
            actor: self.actor,
            ..ChangeFilter::default()
        };
        let cursor = self.cursor.as_deref();
        let recent = call.door.changes(&filter, cursor, self.limit)?;
        let proposals = match cursor {
            None => call.door.own_proposals(&filter)?,
            Some(_) => Vec::new(),
        };
        let paging = Paging::of(&recent);
        let changes = recent.items.into_iter().map(|change| change.line.into());
        Ok(ChangeList {
            paging,
            proposals: proposals.iter().map(|one| ProposalRow::of(one)).collect(),
            changes: changes.collect(),
        })
    }
}

impl From<AuditLine> for ChangeRow {
    fn from(line: AuditLine) -> Self {
        Self {
            at: line.at,
            action: line.action.to_string(),
            id: line.id,
            from_revision: line.from_revision,
            to_revision: line.to_revision,
            change_summary: line.change_summary,
            actor: line.actor,
            file: line.file,
            metadata: line.metadata.and_then(|fields| fields.as_object().cloned()),
            proposal: line.remarks.proposal,
            reviewer: line.remarks.reviewer,
            warnings: line.remarks.warnings,
            runs: Vec::from_iter(line.remarks.runs),
        }
    }
}

impl ProposalRow {
    fn of(proposal: &Proposal) -> Self {
        let decision = proposal.decision.as_ref();
        Self {
            proposal: proposal.id.clone(),
            id: proposal.entry.clone(),
            file: proposal.target().file,
            change_summary: proposal.summary.clone(),
            status: proposal.status(),
            at: proposal.last_time(),
            reviewer: decision.map(|decision| decision.reviewer.clone()),
            reason: decision.and_then(|decision| decision.reason.clone()),
        }
    }
}

pub const DIFF: Tool = Tool {
    name: "design_diff_entry",
    title: "Compare two versions",
    description: "Returns a unified diff between two revisions of an entry, cut at 32 KB. Fails for a revision that \
        is not in its history. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<Compare>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Compare {
    id: EntryId,
    /// A skill's file
    file: Option<RelPath>,
    from_revision: Revision,
    /// Default: the current one
    to_revision: Option<Revision>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DiffAnswer {
    id: EntryId,
    from_revision: Revision,
    to_revision: Revision,
    lines_added: usize,
    lines_removed: usize,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(!skip_serializing_if, with = "String")]
    diff: Option<SharedText>,
}

impl Answer for DiffAnswer {
    fn take_text(&mut self) -> Option<(&'static str, SharedText)> {
        Some(("diff", self.diff.take()?))
    }
}

impl Arguments for Compare {
    type Answer = DiffAnswer;

    fn run(self, call: &CallContext) -> Result<DiffAnswer> {
        let target = Target::new(self.id, self.file);
        let (diff, to_revision) = call
            .door
            .diff(&target, self.from_revision, self.to_revision)?;
        Ok(DiffAnswer {
            id: target.id,
            from_revision: self.from_revision,
            to_revision,
            lines_added: diff.lines.added,
            lines_removed: diff.lines.removed,
            truncated: diff.truncated,
            diff: Some(diff.text.into()),
        })
    }
}
