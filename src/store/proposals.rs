//! Changes that wait for a person, and the last ones that were decided: one file each.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::io;
use std::str::FromStr;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::disk::{Disk, Stat, optional};
use super::history::{Content, damaged, if_intact};
use super::layout::{self, PROPOSALS};
use super::{Batch, Store, Writer, unreadable};
use crate::concurrency::locked;
use crate::entry::warning::Warning;
use crate::entry::{
    Details, EntryId, Error, Extension, Kind, Project, RelPath, Result, Revision, Target,
    Timestamp, json,
};
use crate::sort::StableSort;
use crate::text::runs::RunReason;

/// Twelve hex digits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProposalId(String);

/// All of a proposal but its content.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub id: ProposalId,
    pub at: Timestamp,
    pub actor: String,
    pub summary: String,
    pub entry: EntryId,
    /// The entry's project when this was proposed.
    pub project: Option<Project>,
    pub change: Proposed,
    /// Of the proposed content. For a change of details that is empty, or the text of a note.
    pub revision: Revision,
    pub bytes: usize,
    pub warnings: Vec<Warning>,
    /// Why the skill would have run by itself, when this was proposed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub runs: BTreeSet<RunReason>,
    pub decision: Option<Decision>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Proposed {
    Create {
        kind: Kind,
        mime_type: String,
        /// Of a document's file, unless it is the usual one for its type.
        #[serde(skip_serializing_if = "Option::is_none")]
        extension: Option<Extension>,
        details: Details,
    },
    /// With no `base`, a skill's new file.
    Content {
        file: Option<RelPath>,
        base: Option<Revision>,
    },
    Details {
        from: Details,
        to: Details,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    pub accepted: bool,
    pub reviewer: String,
    pub at: Timestamp,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct ProposalFile {
    #[serde(flatten)]
    proposal: Proposal,
    #[serde(flatten)]
    content: Content,
}

impl Proposal {
    pub fn target(&self) -> Target {
        Target::new(self.entry.clone(), self.file().cloned())
    }

    /// The skill's file that it writes.
    pub fn file(&self) -> Option<&RelPath> {
        match &self.change {
            Proposed::Content { file, .. } => file.as_ref(),
            Proposed::Create { .. } | Proposed::Details { .. } => None,
        }
    }

    /// `None` if the server wrote the summary, as it does for a creation that came without one.
    pub fn given_summary(&self) -> Option<&str> {
        let title = self.summary.strip_prefix("Created: ");
        match &self.change {
            Proposed::Create { details, .. } if title == Some(&details.title) => None,
            _ => Some(&self.summary),
        }
    }

    /// Whether both have one author and one summary.
    pub fn is_like(&self, other: &Self) -> bool {
        self.actor == other.actor && self.given_summary() == other.given_summary()
    }

    pub fn is_waiting(&self) -> bool {
        self.decision.is_none()
    }

    pub fn is_accepted(&self) -> bool {
        self.decision
            .as_ref()
            .is_some_and(|decision| decision.accepted)
    }

    pub fn status(&self) -> &'static str {
        match &self.decision {
            None => "waiting",
            Some(decision) if decision.accepted => "accepted",
            Some(_) => "rejected",
        }
    }

    /// When it was made or decided.
    pub fn last_time(&self) -> Timestamp {
        self.decision
            .as_ref()
            .map_or(self.at, |decision| decision.at)
    }

    pub(super) fn encode(&self, content: &[u8]) -> Vec<u8> {
        let stored = ProposalFile {
            proposal: self.clone(),
            content: Content::of(content),
        };
        (json::to_line(&stored) + "\n").into_bytes()
    }

    /// With its content. Damage is `InvalidData`.
    pub(super) fn read(disk: &dyn Disk, path: &RelPath) -> io::Result<(Self, Vec<u8>)> {
        let stored: ProposalFile = serde_json::from_slice(&disk.read(path)?)
            .map_err(|_| damaged("it is not the JSON of a proposal"))?;
        if stored.proposal.id.path() != *path {
            return Err(damaged("its name does not match its id"));
        }
        let content = stored.content.checked(stored.proposal.revision)?;
        Ok((stored.proposal, content))
    }
}

/// The files as last read. Every page counts the proposals, and would otherwise parse them all.
#[derive(Default)]
pub struct ProposalCache(Mutex<HashMap<RelPath, (Stat, Arc<Proposal>)>>);

impl Store {
    /// The last one made or decided first. A damaged one is left out; `verify` names it.
    pub fn proposals(&self) -> Result<Vec<Arc<Proposal>>> {
        let files = self
            .disk
            .walk(&layout::path(PROPOSALS), &|path| !path.is_clutter())
            .map_err(unreadable)?;
        let before = locked(&self.proposals.0).clone();
        let mut known = HashMap::new();
        let mut all = Vec::new();
        for (path, stat) in files {
            let proposal = match before.get(&path) {
                Some((seen, proposal)) if *seen == stat => proposal.clone(),
                _ => match if_intact(Proposal::read(&*self.disk, &path)).map_err(unreadable)? {
                    Some((proposal, _)) => Arc::new(proposal),
                    None => continue,
                },
            };
            if stat.settled(self.now()).is_some() {
                known.insert(path, (stat, proposal.clone()));
            }
            all.push(proposal);
        }
        *locked(&self.proposals.0) = known;
        all.stable_sort_by_key(|proposal| std::cmp::Reverse(proposal.last_time()));
        Ok(all)
    }

    /// With its content.
    pub fn proposal(&self, id: &ProposalId) -> Result<Option<(Proposal, Vec<u8>)>> {
        if_intact(Proposal::read(&*self.disk, &id.path())).map_err(unreadable)
    }

    /// Removes a decided proposal. If that fails, the next proposal tries again.
    pub fn forget_proposal(&self, _lock: &Writer, id: &ProposalId) {
        if let Err(cause) = optional(self.disk.remove(&id.path())) {
            log::warn!("the decided proposal {id} cannot be removed: {cause}");
        }
    }
}

impl Batch<'_> {
    pub fn save_proposal(&mut self, proposal: &Proposal, content: &[u8]) {
        self.attach(proposal.id.path(), proposal.encode(content));
    }
}

impl ProposalId {
    pub fn of(text: &str) -> Self {
        Self(Revision::of(text.as_bytes()).short())
    }

    pub(super) fn path(&self) -> RelPath {
        RelPath::trusted(format!("{PROPOSALS}/{self}.json"))
    }
}

impl TryFrom<String> for ProposalId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let is_id = text.len() == 12
            && text
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if is_id {
            Ok(Self(text))
        } else {
            Err(Error::UnknownProposal)
        }
    }
}

impl FromStr for ProposalId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for ProposalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
