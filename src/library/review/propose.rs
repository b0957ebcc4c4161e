//! Storing a write as a proposal, within its token's bounds.

use std::sync::Arc;

use super::effect::ProposalEffect;
use crate::entry::limits::{WAITING_BYTES, WAITING_PROPOSALS};
use crate::entry::{Error, Result, Revision, json};
use crate::library::Door;
use crate::library::write::Write;
use crate::store::proposals::{Proposal, ProposalId, Proposed};
use crate::store::{Reason, Writer};

/// How many of a token's decided proposals are kept.
const DECIDED: usize = 50;

impl Door<'_> {
    /// Stores a write that has been checked. The same one is not stored twice while it waits.
    pub(in crate::library) fn propose(
        &self,
        writer: &Writer,
        write: Write,
        reason: Reason,
    ) -> Result<Arc<Proposal>> {
        let meta = write.meta();
        let content = match write {
            // Its writer could still change a note, so the reviewer gets its text as it is now.
            Write::Details { entry, .. } if entry.meta.is_note() => entry.text().as_bytes(),
            _ => write.content().unwrap_or_default(),
        };
        let change = match write {
            Write::Create { .. } => Proposed::Create {
                kind: meta.kind,
                mime_type: meta.mime_type.clone(),
                extension: meta.own_extension(),
                details: meta.details(),
            },
            Write::Content { file, old, .. } => Proposed::Content {
                file: file.cloned(),
                base: old.map(Revision::of),
            },
            Write::Details { new, .. } => Proposed::Details {
                from: meta.details(),
                to: new.clone(),
            },
        };
        let at = self.store.now();
        let revision = Revision::of(content);
        let actor = &self.caller.actor;

        let mut own = self.store.proposals()?;
        own.retain(|proposal| proposal.actor == *actor);
        let (waiting, decided): (Vec<_>, Vec<_>) =
            own.iter().partition(|proposal| proposal.is_waiting());
        let same = waiting.iter().find(|other| {
            other.entry == meta.id && other.change == change && other.revision == revision
        });
        // Once the entry has changed, the same change comes with another base.
        let latest = waiting
            .iter()
            .find(|other| other.target() == write.target());
        let same = same.or(latest.filter(|latest| self.has_effect(latest, write)));
        if let Some(same) = same {
            return Ok(Arc::clone(same));
        }
        let waiting_bytes: usize = waiting.iter().map(|proposal| proposal.bytes).sum();
        if waiting.len() >= WAITING_PROPOSALS || waiting_bytes + content.len() > WAITING_BYTES {
            return Err(Error::TooManyProposals);
        }

        let earlier: Vec<&ProposalId> = own.iter().map(|proposal| &proposal.id).collect();
        let proposal = Proposal {
            id: ProposalId::of(&json::to_line(&(
                at, actor, &meta.id, &change, revision, earlier,
            ))),
            at,
            actor: actor.clone(),
            summary: reason.summary.into(),
            entry: meta.id.clone(),
            project: meta.project.clone(),
            change,
            revision,
            bytes: content.len(),
            warnings: reason.remarks.warnings,
            runs: reason.remarks.runs,
            decision: None,
        };
        let mut batch = writer.batch();
        batch.save_proposal(&proposal, content);
        batch.commit()?;
        for old in decided.iter().skip(DECIDED) {
            self.store.forget_proposal(writer, &old.id);
        }
        Ok(Arc::new(proposal))
    }

    /// Whether accepting `proposal` now would store the content of `write`.
    fn has_effect(&self, proposal: &Proposal, write: Write) -> bool {
        let Ok(review) = self.review(&proposal.id) else {
            return false;
        };
        let ProposalEffect::Content { new, .. } = &review.effect else {
            return false;
        };
        review.conflict.is_none() && write.content() == Some(new)
    }
}
