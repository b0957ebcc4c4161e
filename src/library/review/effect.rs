//! What accepting a proposal would do to the entry as it is now.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::entry::{
    Details, Entry, Error, Metadata, RelPath, Result, Revision, Stale, Target, json,
};
use crate::library::Door;
use crate::library::conflict::merge_bytes;
use crate::library::write::Write;
use crate::store::proposals::{Proposal, Proposed};
use crate::text::diff;
use crate::text::runs::RunReason;

/// A proposal as a reviewer gets it.
pub struct Review {
    pub proposal: Proposal,
    /// As it is stored with the proposal.
    pub(super) content: Vec<u8>,
    /// The entry as it is now. `None` for one that is still to be created.
    pub entry: Option<Arc<Entry>>,
    /// What accepting would do now. With a `conflict`, or once decided, what was proposed.
    pub effect: ProposalEffect,
    /// Why it cannot be accepted as it is.
    pub conflict: Option<Error>,
    /// Why the skill would run by itself.
    pub runs: BTreeSet<RunReason>,
    /// The files of a skill that does not run yet, and would. They were written without review.
    pub files_that_start_to_run: Vec<(RelPath, Revision)>,
}

pub enum ProposalEffect {
    Create {
        meta: Metadata,
        content: String,
    },
    /// With no `old`, a skill's new file.
    Content {
        old: Option<Vec<u8>>,
        new: Vec<u8>,
    },
    Details {
        old: Details,
        new: Details,
    },
}

impl Review {
    /// For a change of details: the text of a note that would become a rule, or of a skill that would run.
    pub fn text_brought_into_effect(&self) -> Option<&str> {
        let entry = self.entry.as_ref()?;
        let ProposalEffect::Details { new, .. } = &self.effect else {
            return None;
        };
        let becomes_rule = entry.meta.is_note() && new.core;
        (becomes_rule || !self.runs.is_empty()).then(|| entry.text())
    }

    /// Whether the entry is archived and stays so, which keeps the change from agents.
    pub fn stays_archived(&self) -> bool {
        let comes_back =
            matches!(&self.effect, ProposalEffect::Details { new, .. } if !new.archived);
        !comes_back && self.entry.as_ref().is_some_and(|entry| entry.meta.archived)
    }

    /// A hash of all that the reviewer is shown. Changes to other lines of the entry do not alter it.
    pub fn fingerprint(&self) -> Revision {
        let meta = self.entry.as_ref().map(|entry| &entry.meta);
        let placement = meta.map(|meta| (meta.core, &meta.project, meta.archived));
        let change = match &self.effect {
            ProposalEffect::Create { meta, content } => json::to_line(&(meta.details(), content)),
            ProposalEffect::Details { old, new } => json::to_line(&old.changes(new)),
            ProposalEffect::Content { old, new } => {
                changed_lines(old.as_deref().unwrap_or_default(), new)
            }
        };
        let text = self.text_brought_into_effect();
        let runs = (&self.runs, &self.files_that_start_to_run);
        let shown = (&self.proposal.id, placement, change, text, runs);
        Revision::of(json::to_line(&shown).as_bytes())
    }

    /// `None` if the entry already is as proposed.
    pub(super) fn write(&self) -> Option<Write<'_>> {
        match &self.effect {
            ProposalEffect::Create { meta, content } => Some(Write::Create { meta, content }),
            ProposalEffect::Details { old, new } => {
                let entry = self.entry.as_ref()?;
                (old != new).then_some(Write::Details { entry, new })
            }
            ProposalEffect::Content { old, new } => {
                (old.as_ref() != Some(new)).then_some(Write::Content {
                    meta: &self.entry.as_ref()?.meta,
                    file: self.proposal.file(),
                    old: old.as_deref(),
                    new,
                })
            }
        }
    }
}

/// The removed and added lines without their positions, so that another append does not alter them.
/// They are sorted, since a diff may begin a passage at any of its blank lines. The proposal
/// itself fixes their order.
fn changed_lines(old: &[u8], new: &[u8]) -> String {
    let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) else {
        return Revision::of(new).to_string();
    };
    let [old, new] = [old, new].map(|text| text.lines().flat_map(|line| [line, "\n"]));
    let (old, new): (String, String) = (old.collect(), new.collect());
    let sorted = |text: &str| {
        let mut lines: Vec<&str> = text.lines().collect();
        lines.sort_unstable();
        lines.join("\n")
    };
    let changes = diff::spans(&old, &new).into_iter();
    let changes = changes.map(|span| (sorted(&old[span.old]), sorted(&new[span.new])));
    json::to_line(&changes.collect::<Vec<_>>())
}

impl Door<'_> {
    pub(super) fn evaluate(&self, proposal: Proposal, content: Vec<u8>) -> Result<Review> {
        let entry = self.entries().get(&proposal.entry).cloned();
        let to_change = entry.as_ref().filter(|_| proposal.is_waiting());
        let merged = to_change.map(|entry| self.merged_into(entry, &proposal, &content));
        let (effect, conflict) = match merged {
            Some(Ok(effect)) => (effect, None),
            Some(Err(conflict)) => (self.as_proposed(&proposal, &content), Some(conflict)),
            None => (self.as_proposed(&proposal, &content), None),
        };
        let mut review = Review {
            proposal,
            content,
            entry,
            effect,
            conflict,
            runs: BTreeSet::new(),
            files_that_start_to_run: Vec::new(),
        };
        if let Some(entry) = review.entry.as_ref().filter(|_| review.conflict.is_some()) {
            review.runs = self.runs(&entry.meta)?;
        }
        if let Some(write) = review.write() {
            let runs = self.runs_after(write)?;
            review.runs.extend(runs);
        }
        if let Some(entry) = review.entry.as_ref().filter(|_| !review.runs.is_empty())
            && self.runs(&entry.meta)?.is_empty()
        {
            review.files_that_start_to_run = self.file_revisions(&entry.meta)?;
        }
        Ok(review)
    }

    fn file_revisions(&self, skill: &Metadata) -> Result<Vec<(RelPath, Revision)>> {
        let files = self.files(skill)?.into_iter().map(|(file, _)| {
            let revision = Revision::of(&self.file_bytes(skill, &file)?);
            Ok((file, revision))
        });
        files.collect()
    }

    pub(super) fn as_proposed(&self, proposal: &Proposal, content: &[u8]) -> ProposalEffect {
        match &proposal.change {
            Proposed::Create {
                kind,
                mime_type,
                extension,
                details,
            } => {
                let meta =
                    Metadata::new(proposal.entry.clone(), *kind, String::new(), String::new());
                let meta = meta.with_format(mime_type, extension.as_ref());
                ProposalEffect::Create {
                    meta: meta.with_details(details.clone()),
                    content: String::from_utf8_lossy(content).into_owned(),
                }
            }
            Proposed::Details { from, to } => ProposalEffect::Details {
                old: from.clone(),
                new: to.clone(),
            },
            Proposed::Content { base, .. } => ProposalEffect::Content {
                old: base.and_then(|base| self.bytes(&proposal.target(), Some(base)).ok()),
                new: content.to_vec(),
            },
        }
    }

    /// The error is the conflict that keeps it from being accepted.
    fn merged_into(
        &self,
        entry: &Entry,
        proposal: &Proposal,
        content: &[u8],
    ) -> Result<ProposalEffect> {
        let target = &proposal.target();
        match &proposal.change {
            Proposed::Create { .. } => Err(Error::IdTaken {
                id: target.id.clone(),
                archived: entry.meta.archived,
            }),
            Proposed::Details { from, to } => {
                let old = entry.meta.details();
                // Its writer can still change a note, so all of it must be as it was proposed.
                let text = entry.text().as_bytes();
                if entry.meta.is_note() && text != content {
                    let seen = Some(proposal.revision);
                    return Err(self.conflict(target, seen, text, Stale::Content));
                }
                let new = old.merged(from, to);
                let new = new.filter(|_| !entry.meta.is_note() || old == *from);
                let new = new.ok_or_else(|| self.metadata_conflict(&entry.meta))?;
                Ok(ProposalEffect::Details { old, new })
            }
            Proposed::Content { base, .. } => self.merged_content(target, *base, content),
        }
    }

    /// The target as it is now, with what changed from the version `base` to `new`.
    pub(super) fn merged_content(
        &self,
        target: &Target,
        base: Option<Revision>,
        new: &[u8],
    ) -> Result<ProposalEffect> {
        let old = base.and_then(|base| self.bytes(target, Some(base)).ok());
        let current = match self.bytes(target, None) {
            Err(Error::UnknownFile { .. }) if base.is_none() => None,
            current => Some(current?),
        };
        let new = match (&current, old) {
            (Some(current), Some(old)) => merge_bytes(target, &old, new, current)
                .map_err(|cause| self.conflict(target, base, current, cause))?,
            (Some(current), None) if current != new => {
                return Err(self.conflict(target, base, current, Stale::Content));
            }
            _ => new.to_vec(),
        };
        Ok(ProposalEffect::Content { old: current, new })
    }
}
