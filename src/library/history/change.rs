//! A change as callers get it, and how they name and choose changes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::entry::{Credit, Entry, EntryId, Error, Project, Result, Revision, Target, Timestamp};
use crate::library::lookup::bad_cursor;
use crate::store::{AuditLine, Snapshot};

/// The default covers every change.
#[derive(Debug, Default)]
pub struct ChangeFilter {
    pub id: Option<EntryId>,
    /// Exclusive. If a change has this time, all that follow it in the log count, whatever their times.
    pub since: Option<Timestamp>,
    /// Changes to entries that were shared or in this project at the time.
    pub project: Option<Project>,
    /// Who made the change, or accepted it.
    pub actor: Option<String>,
    /// Changes to entries that were core at the time.
    pub core_only: bool,
}

/// Names a change, and serves as a cursor. It tells nothing of other entries' changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangeId {
    pub(super) entry: String,
    /// How many changes with this time the entry had before. Only the old server wrote equal times.
    pub(super) tie_breaker: usize,
    pub(super) at: Timestamp,
}

pub struct Change {
    pub id: ChangeId,
    pub line: AuditLine,
    /// `None` for a line about no entry, such as an erasure.
    pub target: Option<Target>,
    /// The entry as it is now.
    pub entry: Option<Arc<Entry>>,
    pub from: Option<Revision>,
    pub to: Option<Revision>,
    /// Whether agents got what it changed with their context, just before or after it.
    pub touches_context: bool,
}

pub enum Event {
    Change(Box<Change>),
    /// The content became `to`, and no record says by whom.
    Gap {
        target: Target,
        from: Revision,
        to: Revision,
    },
    /// The caller sees no earlier change of this target's content.
    Beginning(Target, Origin),
    /// A version from before the audit log's first line on this entry, without its content.
    Version(Snapshot),
}

/// Why a history does not begin with a creation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// It was seeded, or put there by hand.
    Unrecorded,
    Erased,
    /// It came from a project that the caller cannot see.
    MovedIn,
}

impl ChangeFilter {
    pub fn of_entry(id: &EntryId) -> Self {
        Self {
            id: Some(id.clone()),
            ..Self::default()
        }
    }
}

impl Change {
    pub fn is_to_content_of(&self, target: &Target) -> bool {
        self.line.metadata.is_none() && self.target.as_ref() == Some(target)
    }

    pub fn credit(&self) -> Credit {
        Credit {
            actor: self.line.actor.clone(),
            at: self.line.at,
            summary: self.line.change_summary.clone().unwrap_or_default(),
            fields: self.line.metadata.clone(),
        }
    }

    pub fn can_be_taken_back(&self) -> bool {
        self.entry.is_some()
            && (self.line.metadata.is_some()
                || self.line.action.is_creation()
                || (self.line.file.is_some() && self.from != self.to)
                || (self.from.is_some() && self.to.is_some()))
    }
}

impl fmt::Display for ChangeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{}.{}",
            self.at.millis(),
            self.tie_breaker,
            self.entry
        )
    }
}

impl FromStr for ChangeId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.splitn(3, '.');
        let mut parse = || {
            let at = Timestamp::from_millis(parts.next()?.parse().ok()?);
            let tie_breaker = parts.next()?.parse().ok()?;
            Some(Self {
                entry: parts.next()?.into(),
                tie_breaker,
                at,
            })
        };
        parse().ok_or_else(|| bad_cursor(text))
    }
}
