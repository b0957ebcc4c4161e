//! Proposals: changes that no agent sees until a person has accepted them.

use std::sync::Arc;

use super::past::ChangeFilter;
use super::revise::stored;
use super::text::diff;
use super::undo::merge_bytes;
use super::write::Write;
use super::{Door, Entries, Notice, Rights};
use crate::entry::limits::Summary;
use crate::entry::warning::Warning;
use crate::entry::{Denial, Details, Entry, Error, Metadata, Result, Revision, Stale, json};
use crate::store::proposals::{Decision, Proposal, ProposalId, Proposed};
use crate::store::{Action, Reason, Remarks, Writer};

/// For each token: how many may wait, with how much content, and how many decided ones are kept.
const WAITING: usize = 50;
const WAITING_BYTES: usize = 16 << 20;
const DECIDED: usize = 50;

/// A proposal as a reviewer gets it.
pub struct Review {
    pub proposal: Arc<Proposal>,
    /// The entry as it is now. `None` for one that is still to be created.
    pub entry: Option<Arc<Entry>>,
    /// What accepting would do now. With a `conflict`, or once decided, what was proposed.
    pub effect: Effect,
    /// Why it cannot be accepted.
    pub conflict: Option<Error>,
}

pub enum Effect {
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
    /// The text of a handover note that would become a rule. No person has passed it yet.
    pub fn unreviewed_text(&self) -> Option<&str> {
        let note = self.entry.as_ref().filter(|entry| entry.meta.is_note())?;
        let becomes_core = matches!(&self.effect, Effect::Details { new, .. } if new.core);
        becomes_core.then(|| note.text())
    }

    /// Stands for the change as shown. It holds while other lines of the entry change.
    pub fn seal(&self) -> Revision {
        let reach = self
            .entry
            .as_ref()
            .map(|entry| (entry.meta.core, &entry.meta.project));
        let change = match &self.effect {
            Effect::Create { meta, content } => json::to_line(&(meta.details(), content)),
            Effect::Details { old, new } => json::to_line(&old.changes(new)),
            Effect::Content { old, new } => changed_lines(old.as_deref().unwrap_or_default(), new),
        };
        Revision::of(json::to_line(&(&self.proposal.id, reach, change)).as_bytes())
    }
}

fn changed_lines(old: &[u8], new: &[u8]) -> String {
    let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) else {
        return Revision::of(new).to_string();
    };
    let changes = diff::spans(old, new).into_iter();
    let changes: Vec<_> = changes
        .map(|span| (&old[span.old], &new[span.new]))
        .collect();
    json::to_line(&changes)
}

impl Door<'_> {
    /// Newest first, decided ones too: the caller's own, and those that it has the rights to decide.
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
            proposal.actor == self.caller.actor
                && filter.id.as_ref().is_none_or(|id| *id == proposal.entry)
                && (proposal.is_waiting() || Some(proposal.last_time()) > filter.since)
        });
        Ok(all)
    }

    /// Whether the caller may accept or reject this now.
    pub fn may_decide(&self, proposal: &Proposal) -> Result<()> {
        self.may_write_in(proposal.project.as_ref())?;
        if self.caller.rights != Rights::Write {
            return Err(Error::Denied(Denial::OnlyProposes));
        }
        match &proposal.decision {
            None => Ok(()),
            Some(decision) => Err(Error::AlreadyDecided {
                accepted: decision.accepted,
                reviewer: decision.reviewer.clone(),
            }),
        }
    }

    pub fn review(&self, id: &ProposalId) -> Result<Review> {
        let (proposal, content) = self.load(id)?;
        let entry = self.entries().get(&proposal.entry).cloned();
        let current = self.bytes(&proposal.target(), None).ok();
        Ok(self.weigh(proposal, content, entry, current))
    }

    /// Merges with what changed meanwhile, in one commit. `shown` is the seal of what the reviewer saw.
    pub fn accept(&self, id: &ProposalId, shown: Option<Revision>) -> Result<Vec<Notice>> {
        let writer = self.writer()?;
        let (proposal, content) = self.load(id)?;
        self.may_decide(&proposal)?;
        let target = proposal.target();
        let entry = match proposal.change {
            Proposed::Create { .. } => None,
            _ => Some(self.entry_to_change(&writer, &target.id)?),
        };
        let current = match (&entry, &proposal.change) {
            (Some(entry), Proposed::Content { .. }) => stored(&writer, entry, &target)?,
            _ => None,
        };
        let review = self.weigh(proposal.clone(), content.clone(), entry, current);
        if let Some(conflict) = review.conflict {
            return Err(conflict);
        }
        if shown.is_some_and(|shown| shown != review.seal()) {
            return Err(Error::NotAsShown);
        }

        let mut change = writer.change();
        if let Some((write, action)) = review.write() {
            let reason = Reason {
                action,
                actor: &proposal.actor,
                summary: &proposal.summary,
            };
            let remarks = Remarks {
                proposal: Some(id.to_string()),
                reviewer: Some(self.caller.actor.clone()),
                ..Remarks::default()
            };
            self.stage(&writer, &mut change, write, reason, remarks)?;
        }
        change.save_proposal(&self.decided(&proposal, true, None), &content);
        change.commit()?;
        drop(writer);
        Ok(self.long_briefs(&self.entry(&target.id)?.meta))
    }

    pub fn reject(&self, id: &ProposalId, reason: Summary) -> Result<()> {
        self.check_secrets(reason.as_str())?;
        let writer = self.writer()?;
        let (proposal, content) = self.load(id)?;
        self.may_decide(&proposal)?;
        let mut change = writer.change();
        change.save_proposal(
            &self.decided(&proposal, false, Some(reason.into())),
            &content,
        );
        change.commit()
    }

    /// Stores a write that has been checked. The same one is not stored twice while it waits.
    pub(super) fn propose(
        &self,
        writer: &Writer,
        write: Write,
        summary: &str,
        warnings: Vec<Warning>,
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
        if let Some(same) = same {
            return Ok(Arc::clone(same));
        }
        let waiting_bytes: usize = waiting.iter().map(|proposal| proposal.bytes).sum();
        if waiting.len() >= WAITING || waiting_bytes + content.len() > WAITING_BYTES {
            return Err(Error::TooManyProposals {
                count: WAITING,
                bytes: WAITING_BYTES,
            });
        }

        let earlier: Vec<&ProposalId> = own.iter().map(|proposal| &proposal.id).collect();
        let proposal = Proposal {
            id: ProposalId::of(&json::to_line(&(
                at, actor, &meta.id, &change, revision, earlier,
            ))),
            at,
            actor: actor.clone(),
            summary: summary.into(),
            entry: meta.id.clone(),
            project: meta.project.clone(),
            change,
            revision,
            bytes: content.len(),
            warnings,
            decision: None,
        };
        let mut change = writer.change();
        change.save_proposal(&proposal, content);
        change.commit()?;
        for old in decided.iter().skip(DECIDED) {
            self.store.forget_proposal(writer, &old.id);
        }
        Ok(Arc::new(proposal))
    }

    fn sees(&self, entries: &Entries, proposal: &Proposal) -> bool {
        let scope = &self.caller.scope;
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
        let is_own = proposal.actor == self.caller.actor;
        let decides = self.caller.rights == Rights::Write;
        projects
            .into_iter()
            .all(|project| (is_own && scope.reads(project)) || (decides && scope.writes(project)))
    }

    fn load(&self, id: &ProposalId) -> Result<(Arc<Proposal>, Vec<u8>)> {
        let found = self
            .store
            .proposal(id)?
            .filter(|(proposal, _)| self.sees(&self.entries(), proposal));
        let (proposal, content) = found.ok_or(Error::UnknownProposal)?;
        Ok((Arc::new(proposal), content))
    }

    fn decided(&self, proposal: &Proposal, accepted: bool, reason: Option<String>) -> Proposal {
        let decision = Decision {
            accepted,
            reviewer: self.caller.actor.clone(),
            at: self.store.now(),
            reason,
        };
        Proposal {
            decision: Some(decision),
            ..proposal.clone()
        }
    }

    /// What a proposal means for the entry and the `current` content of its target.
    fn weigh(
        &self,
        proposal: Arc<Proposal>,
        content: Vec<u8>,
        entry: Option<Arc<Entry>>,
        current: Option<Vec<u8>>,
    ) -> Review {
        let target = proposal.target();
        let (proposed, merged) = match &proposal.change {
            Proposed::Create {
                kind,
                mime_type,
                details,
            } => {
                let meta = Metadata::new(target.id.clone(), *kind, String::new(), String::new());
                let meta = meta.with_mime_type(mime_type).with_details(details.clone());
                let content = String::from_utf8_lossy(&content).into_owned();
                let taken = entry.as_ref().map(|taken| {
                    Err(Error::IdTaken {
                        id: target.id.clone(),
                        archived: taken.meta.archived,
                    })
                });
                (Effect::Create { meta, content }, taken)
            }
            Proposed::Details { from, to } => {
                let merged = entry.as_ref().map(|entry| {
                    if entry.meta.is_note() && entry.text().as_bytes() != content {
                        let seen = Some(proposal.revision);
                        return Err(self.conflict(
                            &target,
                            seen,
                            entry.text().as_bytes(),
                            Stale::Content,
                        ));
                    }
                    let old = entry.meta.details();
                    let new = old
                        .merged(from, to)
                        .ok_or_else(|| self.metadata_conflict(&entry.meta))?;
                    Ok(Effect::Details { old, new })
                });
                (
                    Effect::Details {
                        old: from.clone(),
                        new: to.clone(),
                    },
                    merged,
                )
            }
            Proposed::Content { base, .. } => {
                let old = base.and_then(|base| self.bytes(&target, Some(base)).ok());
                let merged = current.map(|current| {
                    let new = match &old {
                        Some(old) => merge_bytes(&target, old.clone(), content.clone(), &current)
                            .map_err(|cause| Stale::Unmergeable(cause.to_string())),
                        None if current == content => Ok(content.clone()),
                        None => Err(Stale::Content),
                    };
                    let new =
                        new.map_err(|cause| self.conflict(&target, *base, &current, cause))?;
                    Ok(Effect::Content {
                        old: Some(current),
                        new,
                    })
                });
                let vanished = base.map(|_| {
                    Err(Error::UnknownFile {
                        target: target.clone(),
                        is_skill: true,
                    })
                });
                (Effect::Content { old, new: content }, merged.or(vanished))
            }
        };
        let (effect, conflict) = match merged.filter(|_| proposal.is_waiting()) {
            None => (proposed, None),
            Some(Ok(effect)) => (effect, None),
            Some(Err(conflict)) => (proposed, Some(conflict)),
        };
        Review {
            proposal,
            entry,
            effect,
            conflict,
        }
    }
}

impl Review {
    /// `None` if the entry already is as proposed.
    fn write(&self) -> Option<(Write<'_>, Action)> {
        match (&self.effect, &self.proposal.change) {
            (Effect::Create { meta, content }, _) => {
                Some((Write::Create { meta, content }, Action::creating(meta)))
            }
            (Effect::Details { old, new }, _) if old != new => Some((
                Write::Details {
                    entry: self.entry.as_ref()?,
                    new,
                },
                Action::UpdateMetadata,
            )),
            (Effect::Content { old, new }, Proposed::Content { file, .. })
                if old.as_ref() != Some(new) =>
            {
                let meta = &self.entry.as_ref()?.meta;
                let action = if file.is_some() {
                    Action::WriteSkillFile
                } else {
                    Action::Update
                };
                Some((
                    Write::Content {
                        meta,
                        file: file.as_ref(),
                        old: old.as_deref(),
                        new,
                    },
                    action,
                ))
            }
            _ => None,
        }
    }
}
