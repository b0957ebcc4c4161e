//! Proposals: changes that no agent sees until a person has accepted them.

mod decide;
mod effect;
mod propose;

use std::sync::Arc;

use super::history::ChangeFilter;
use super::{Door, Entries, Rights};
use crate::entry::{Error, Project, Result};
use crate::store::proposals::{Proposal, ProposalId, Proposed};

pub use decide::{Collisions, Resolution};
pub use effect::{ProposalEffect, Review};

impl Door<'_> {
    /// Newest first, decided ones too: the caller's own, and those in the projects that it writes.
    pub fn proposals(&self) -> Result<Vec<Arc<Proposal>>> {
        let entries = self.entries();
        let mut all = self.store.proposals()?;
        all.retain(|proposal| self.sees(&entries, proposal));
        Ok(all)
    }

    /// Those that the caller made. One that waits is listed however old it is.
    pub fn own_proposals(&self, filter: &ChangeFilter) -> Result<Vec<Arc<Proposal>>> {
        let mut all = self.proposals()?;
        all.retain(|proposal| {
            self.made(proposal)
                && filter.id.as_ref().is_none_or(|id| *id == proposal.entry)
                && (proposal.is_waiting() || Some(proposal.last_time()) > filter.since)
        });
        Ok(all)
    }

    /// The waiting ones by author and summary: the newest group first, and each in the order made.
    pub fn waiting_groups(&self) -> Result<Vec<Vec<Arc<Proposal>>>> {
        let mut groups: Vec<Vec<Arc<Proposal>>> = Vec::new();
        for proposal in self.proposals()?.into_iter().filter(|one| one.is_waiting()) {
            match groups.iter_mut().find(|group| group[0].is_like(&proposal)) {
                Some(group) => group.insert(0, proposal),
                None => groups.push(vec![proposal]),
            }
        }
        Ok(groups)
    }

    /// The waiting ones with the author and summary of this one, which may be decided.
    pub fn waiting_group(&self, id: &ProposalId) -> Result<Vec<Arc<Proposal>>> {
        let (member, _) = self.load(id)?;
        let mut groups = self.waiting_groups()?.into_iter();
        let group = groups.find(|group| group[0].is_like(&member));
        Ok(group.unwrap_or_default())
    }

    /// How many wait in the caller's projects. A read-only caller may know that too.
    pub fn waiting_count(&self) -> Result<usize> {
        let entries = self.entries();
        let in_scope = |project: Option<&Project>| self.caller.scope.writes(project);
        let mut all = self.store.proposals()?;
        all.retain(|proposal| proposal.is_waiting() && is_within(&entries, proposal, in_scope));
        Ok(all.len())
    }

    pub fn review(&self, id: &ProposalId) -> Result<Review> {
        let (proposal, content) = self.load(id)?;
        self.evaluate(proposal, content)
    }

    /// A proposing grant has its token's name, but a token that never proposes is not the proposer.
    fn made(&self, proposal: &Proposal) -> bool {
        self.caller.may_have_proposals() && proposal.actor == self.caller.actor
    }

    fn sees(&self, entries: &Entries, proposal: &Proposal) -> bool {
        let scope = &self.caller.scope;
        let is_own = self.made(proposal);
        let decides = self.caller.rights == Rights::Write;
        is_within(entries, proposal, |project| {
            (is_own && scope.reads(project)) || (decides && scope.writes(project))
        })
    }

    /// With its content.
    fn load(&self, id: &ProposalId) -> Result<(Proposal, Vec<u8>)> {
        let found = self.store.proposal(id)?;
        let found = found.filter(|(proposal, _)| self.sees(&self.entries(), proposal));
        found.ok_or(Error::UnknownProposal)
    }
}

/// Whether `allowed` holds for every project that the entry had, has or would get.
fn is_within(
    entries: &Entries,
    proposal: &Proposal,
    allowed: impl Fn(Option<&Project>) -> bool,
) -> bool {
    let mut projects = vec![proposal.project.as_ref()];
    if let Proposed::Details { to, .. } = &proposal.change {
        projects.push(to.project.as_ref());
    }
    if !matches!(proposal.change, Proposed::Create { .. }) || proposal.is_accepted() {
        let Some(entry) = entries.get(&proposal.entry) else {
            return false;
        };
        projects.push(entry.meta.project.as_ref());
    }
    projects.into_iter().all(allowed)
}
