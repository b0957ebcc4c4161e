//! Accepting a proposal, as it is or as the reviewer edited it, and rejecting one.

use super::effect::{ProposalEffect, Review};
use crate::entry::limits::{self, Summary};
use crate::entry::{Denial, Error, Result, Revision};
use crate::library::brief::LongBrief;
use crate::library::read::as_text;
use crate::library::revise::stored;
use crate::library::{Door, Rights};
use crate::store::proposals::{Decision, ProposalId, Proposed};
use crate::store::{Batch, Reason, Writer};
use crate::text::merge::{Merged, adds_markers};

#[derive(Default)]
pub struct Accepted {
    pub long_briefs: Vec<LongBrief>,
    /// If so, no agent gets the change yet.
    pub stays_archived: bool,
}

/// A proposed text, merged with one version of the entry as far as it can be.
pub struct Collisions {
    /// Of that version.
    pub revision: Revision,
    pub merged: Merged,
}

/// The text in which a reviewer has resolved the [`Collisions`].
pub struct Resolution {
    /// The version that the proposal was merged with.
    pub base: Revision,
    pub text: String,
}

impl Door<'_> {
    /// Whether the caller may accept or reject this now.
    pub fn may_decide(&self, review: &Review) -> Result<()> {
        self.may_write_in(review.proposal.project.as_ref())?;
        if self.caller.rights != Rights::Write {
            return Err(Error::Denied(Denial::OnlyProposes));
        }
        if let Some(decision) = &review.proposal.decision {
            return Err(Error::AlreadyDecided {
                accepted: decision.accepted,
                reviewer: decision.reviewer.clone(),
            });
        }
        match review.write() {
            Some(write) if self.needs_unlimited_token(write)? => {
                Err(Error::Denied(Denial::SkillRuns))
            }
            _ => Ok(()),
        }
    }

    /// Merges the proposal with the version `revision`, or else with the one that it conflicts with.
    /// `None` unless all versions are text.
    pub fn collisions(&self, review: &Review, revision: Option<Revision>) -> Option<Collisions> {
        let revision = match (revision, &review.conflict) {
            (Some(revision), _) => revision,
            (None, Some(Error::Conflict(conflict))) => conflict.current,
            (None, _) => return None,
        };
        let proposal = &review.proposal;
        let ProposalEffect::Content { old, new } = self.as_proposed(proposal, &review.content)
        else {
            return None;
        };
        let current = self.read(&proposal.target(), Some(revision)).ok()?.body;
        let old = String::from_utf8(old.unwrap_or_default()).ok()?;
        let merged = Merged::new(&old, str::from_utf8(&new).ok()?, &current.text);
        Some(Collisions { revision, merged })
    }

    /// Merges with what changed meanwhile, in one commit. `shown` is the fingerprint of what the
    /// reviewer saw. A `resolution` takes the place of the proposed text.
    pub fn accept(
        &self,
        id: &ProposalId,
        shown: Option<Revision>,
        resolution: Option<Resolution>,
    ) -> Result<Accepted> {
        let writer = self.writer()?;
        let mut review = self.review_to_decide(&writer, id)?;
        if let Some(conflict) = review.conflict.take().filter(|_| resolution.is_none()) {
            return Err(conflict);
        }
        let changes_nothing = review.write().is_none() && resolution.is_none();
        if !changes_nothing && shown.is_some_and(|shown| shown != review.fingerprint()) {
            return Err(Error::NotAsShown);
        }
        let mut summary = review.proposal.summary.clone();
        if let Some(resolution) = resolution {
            review.effect = self.resolved(&review, &resolution)?;
            summary += " (edited by the reviewer)";
        }

        let mut batch = writer.batch();
        if let Some(write) = review.write() {
            let mut reason = Reason::new(write.action(), &review.proposal.actor, &summary);
            reason.remarks.proposal = Some(id.to_string());
            reason.remarks.reviewer = Some(self.caller.actor.clone());
            self.stage(&writer, &mut batch, write, reason)?;
        }
        self.commit_decision(batch, &review, None)?;
        drop(writer);
        Ok(Accepted {
            long_briefs: self.long_briefs(&self.entry(&review.proposal.entry)?.meta),
            stays_archived: review.stays_archived(),
        })
    }

    pub fn reject(&self, id: &ProposalId, reason: Summary) -> Result<()> {
        self.check_secrets(reason.as_str())?;
        let writer = self.writer()?;
        let review = self.review(id)?;
        self.may_decide(&review)?;
        self.commit_decision(writer.batch(), &review, Some(reason))
    }

    /// Takes the caller's own repeated decision, such as a double click, for a success.
    pub fn allow_repeat<T: Default>(&self, accepts: bool, decided: Result<T>) -> Result<T> {
        match decided {
            Err(Error::AlreadyDecided { accepted, reviewer })
                if accepted == accepts && reviewer == self.caller.actor =>
            {
                Ok(T::default())
            }
            decided => decided,
        }
    }

    /// Against the files as they are at this moment.
    fn review_to_decide(&self, writer: &Writer, id: &ProposalId) -> Result<Review> {
        let (proposal, content) = self.load(id)?;
        if !matches!(proposal.change, Proposed::Create { .. }) {
            let entry = self.entry_to_change(writer, &proposal.entry)?;
            if matches!(proposal.change, Proposed::Content { .. }) {
                // Reading the file records any hand edit of it in the history.
                stored(writer, &entry, &proposal.target())?;
            }
        }
        let review = self.evaluate(proposal, content)?;
        self.may_decide(&review)?;
        Ok(review)
    }

    fn resolved(&self, review: &Review, resolution: &Resolution) -> Result<ProposalEffect> {
        if !matches!(review.proposal.change, Proposed::Content { .. }) {
            return Err(Error::refused("Only a change to a text can be edited."));
        }
        let text = &resolution.text;
        limits::content(text)?;
        let target = &review.proposal.target();
        let base = self.bytes(target, Some(resolution.base))?;
        let proposed = String::from_utf8_lossy(&review.content);
        if adds_markers(as_text(target, &base)?, text) && adds_markers(&proposed, text) {
            return Err(Error::HasMarkers);
        }
        self.merged_content(target, Some(resolution.base), text.as_bytes())
    }

    /// With a `reason`, the proposal is rejected. Without one, it is accepted.
    fn commit_decision(
        &self,
        mut batch: Batch,
        review: &Review,
        reason: Option<Summary>,
    ) -> Result<()> {
        let mut proposal = review.proposal.clone();
        proposal.decision = Some(Decision {
            accepted: reason.is_none(),
            reviewer: self.caller.actor.clone(),
            at: self.store.now(),
            reason: reason.map(|reason| reason.as_str().into()),
        });
        batch.save_proposal(&proposal, &review.content);
        batch.commit()
    }
}
