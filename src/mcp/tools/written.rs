//! What the writing tools answer, and their notices in words for an agent.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::output::{Answer, notice};
use crate::entry::{EntryId, RelPath, Revision, Timestamp};
use crate::library::{Notice, ProposalId, Written, skill};
use crate::text::runs;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// First, since it may say that the write did harm.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    id: EntryId,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_revision: Option<Revision>,
    updated_at: Timestamp,
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<ProposalId>,
    merged: bool,
    lines_added: usize,
    lines_removed: usize,
}

impl Answer for Receipt {}

impl From<Written> for Receipt {
    fn from(written: Written) -> Self {
        Self {
            notice: notices(&written),
            id: written.target.id,
            file: written.target.file,
            revision: written.revision,
            previous_revision: written.previous,
            updated_at: written.updated_at,
            changed: written.changed,
            proposal: written.proposal,
            merged: written.merged,
            lines_added: written.lines.added,
            lines_removed: written.lines.removed,
        }
    }
}

pub fn notices(written: &Written) -> Option<String> {
    let waiting = written.proposal.as_ref().map(|id| {
        format!(
            "Nothing has changed yet: this is stored as the proposal {id}, and waits for a person to review it. \
             Tell the user. design_list_changes shows what becomes of it."
        )
    });
    let others = written.notices.iter().map(|it| in_words(it, written));
    notice(waiting.into_iter().chain(others))
}

fn in_words(notice: &Notice, written: &Written) -> String {
    match notice {
        Notice::Shrunk {
            lines_before,
            lines_after,
            bytes_lost,
        } => {
            let loss = format!(
                "This update removes {bytes_lost} bytes: {lines_before} lines become {lines_after}."
            );
            if written.changed {
                format!(
                    "{loss} If you sent only a part, undo it with design_restore_entry {}.",
                    restore_arguments(written)
                )
            } else {
                format!("{loss} If you sent only a part, propose the whole text again.")
            }
        }
        Notice::Repeated { at } => format!(
            "You made the same call at {at}, and it was applied then. This one changed nothing."
        ),
        Notice::Warning(warning) => warning.to_string(),
        Notice::LongBrief(brief) => brief.to_string(),
        Notice::Findings(findings) => super::check::in_notice(findings),
        Notice::NoSkillName => skill::name_warning(&written.target.id).unwrap_or_default(),
        Notice::CoreOnSkill => {
            "core has no effect on a skill: the brief names every skill, and agents read it \
            when they need it. Put what must always hold into a core document."
                .into()
        }
        Notice::TwoDescriptions => {
            "This skill now has two descriptions: the brief gives the one in its metadata, \
            and skills/list and sync the one in its frontmatter. Change the other one too."
                .into()
        }
        Notice::Runs(reasons) => format!(
            "This skill runs by itself wherever it is synced, through {}. Tell the user. \
             Only a token without a project limit can change it, or decide a proposal for it.",
            runs::listed(reasons)
        ),
        Notice::Unportable(cause) => {
            format!("`design-mcp sync` leaves this file out: {cause}. Use another name.")
        }
        Notice::SameName(other) => {
            format!("macOS and Windows take this file and {other} for one. Use another name.")
        }
    }
}

fn restore_arguments(written: &Written) -> serde_json::Value {
    let mut arguments = json!({
        "id": written.target.id,
        "revision": written.previous,
        "expectedRevision": written.revision,
        "changeSummary": "Undo a partial update",
        "confirmation": "RESTORE_ENTRY",
    });
    if let Some(file) = &written.target.file {
        arguments["file"] = file.as_str().into();
    }
    arguments
}
