//! What a writer with a stale revision is told: who changed what, when and why.

use super::Library;
use super::text::diff::Diff;
use crate::entry::{Body, EntryId, Error, Metadata, RelPath, Revision, Target};
use crate::store::AuditLine;

/// The old server's words, which clients match on.
const OPENING: &str = "Revisionskonflikt. Aktuelle Revision:";
const DIFF_BYTES: usize = 4 << 10;
const CHANGES_SHOWN: usize = 5;

impl Library {
    /// `expected` is `None` when the caller meant to create the target.
    pub(super) fn conflict(
        &self,
        target: &Target,
        expected: Option<Revision>,
        current: &Body,
        failed_merge: Option<Error>,
    ) -> Error {
        let advice = match (expected, failed_merge) {
            (None, _) => format!(
                "{target} already exists. Read it, and pass its revision as expectedRevision."
            ),
            (_, failed_merge) => format!(
                "{target} has changed since the revision you named.{} \
                 Read it again, apply your change to the current text, and retry with the current revision.",
                failed_merge
                    .map(|cause| format!(" It could not be merged: {cause}"))
                    .unwrap_or_default()
            ),
        };
        let file = target.file.as_ref().map(RelPath::as_str);
        let mut lines = self.latest(&target.id, |line| {
            line.metadata.is_none() && line.file.as_deref() == file
        });
        let base = expected.map(|revision| revision.to_string());
        lines.truncate(
            lines
                .iter()
                .position(|line| line.from_revision == base)
                .map_or(CHANGES_SHOWN, |at| at + 1),
        );

        let mut text = format!(
            "{OPENING} {}\nNothing was written. {advice}{}",
            current.revision,
            credits(&lines)
        );
        if let Some(base) = expected.and_then(|revision| self.earlier(target, revision).ok()) {
            text += &format!(
                "\n\n{}",
                Diff::between(target, &base, current, DIFF_BYTES).text
            );
        }
        Error::Refused(text)
    }

    pub(super) fn metadata_conflict(&self, meta: &Metadata) -> Error {
        Error::Refused(format!(
            "{OPENING} {}\nNothing was written. That is the current metadataRevision of {}, and not the one you \
             named. Read the entry again and retry with it.{}",
            meta.revision(),
            meta.id,
            credits(&self.latest(&meta.id, |line| line.metadata.is_some()))
        ))
    }

    /// The conflict is reported even if the log cannot be read.
    fn latest(&self, id: &EntryId, wanted: impl Fn(&AuditLine) -> bool) -> Vec<AuditLine> {
        self.store
            .changes(Some(id), None, CHANGES_SHOWN, wanted)
            .map(|recent| recent.items)
            .unwrap_or_default()
    }
}

fn credits(lines: &[AuditLine]) -> String {
    let credit = |line: &AuditLine| {
        let actor = line.actor.as_deref().unwrap_or("an unnamed writer");
        let summary = line.change_summary.as_deref().unwrap_or_default();
        let fields = line
            .metadata
            .as_ref()
            .map(|fields| format!(" {fields}"))
            .unwrap_or_default();
        format!(
            "\nChanged by {actor} at {}: {}{fields}",
            line.at,
            serde_json::Value::from(summary)
        )
    };
    lines.iter().map(credit).collect()
}
