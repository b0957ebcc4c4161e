//! The audit log as one caller may see it.

use std::sync::Arc;

use super::change::{Change, ChangeFilter, ChangeId, Event, Origin};
use crate::entry::{Entry, Metadata, Project, Result, Revision, Target};
use crate::library::{Entries, Scope};
use crate::store::Store;
use crate::store::history_pages::{IndexedLine, Log};

/// The change that created the entry, or last brought it from a project outside `scope`.
/// Lines before a creation are of an entry that had this id until it was removed by hand.
pub fn arrival<'a>(log: &'a Log, scope: &Scope, id: &str) -> Option<&'a IndexedLine> {
    log.moves(id).find(|line| {
        let left = line.replaced.as_ref().and_then(|old| old.project.as_ref());
        line.is_creation || left.is_some_and(|project| !scope.reads(project.as_ref()))
    })
}

/// An entry's project, `core` and `archived` at one time.
#[derive(Clone, Copy)]
struct Placement<'a> {
    project: Option<&'a Project>,
    core: bool,
    archived: bool,
}

pub struct Feed<'a> {
    pub store: &'a Store,
    pub log: Log<'a>,
    pub entries: Entries,
    pub scope: &'a Scope,
}

impl Feed<'_> {
    fn entry(&self, line: &IndexedLine) -> Option<&Arc<Entry>> {
        self.entries.get(&line.id.parse().ok()?)
    }

    fn shows(&self, line: &IndexedLine) -> bool {
        if *self.scope == Scope::All {
            return true;
        }
        let arrival = arrival(&self.log, self.scope, &line.id);
        self.entry(line).is_some()
            && arrival.is_none_or(|arrival| {
                line.number > arrival.number || (line.number == arrival.number && line.is_creation)
            })
    }

    pub fn lines<'f>(&'f self, filter: &'f ChangeFilter) -> impl Iterator<Item = &'f IndexedLine> {
        let last_seen = filter.since.and_then(|since| {
            self.log
                .all()
                .find(|line| line.at == since && self.shows(line))
        });
        let lines: Box<dyn Iterator<Item = &IndexedLine>> = match &filter.id {
            Some(id) => Box::new(self.log.of_entry(id)),
            None => Box::new(self.log.all()),
        };
        lines
            .take_while(move |line| last_seen.is_none_or(|seen| line.number > seen.number))
            .filter(move |line| last_seen.is_some() || Some(line.at) > filter.since)
            .filter(|line| self.shows(line) && self.matches(line, filter))
    }

    fn matches(&self, line: &IndexedLine, filter: &ChangeFilter) -> bool {
        let is_by = |name: &String| {
            [&line.actor, &line.reviewer]
                .into_iter()
                .flatten()
                .any(|actor| actor.eq_ignore_ascii_case(name))
        };
        if !filter.actor.as_ref().is_none_or(is_by) {
            return false;
        }
        if filter.project.is_none() && !filter.core_only {
            return true;
        }
        let Some(entry) = self.entry(line) else {
            return false;
        };
        self.placement(&entry.meta, line).iter().any(|placement| {
            let reaches_project = match (placement.project, &filter.project) {
                (Some(own), Some(wanted)) => own == wanted,
                (None, _) | (_, None) => true,
            };
            reaches_project && (placement.core || !filter.core_only)
        })
    }

    /// Just before and just after `line`, found by undoing the later lines.
    fn placement<'f>(&'f self, meta: &'f Metadata, line: &IndexedLine) -> [Placement<'f>; 2] {
        let mut after = Placement {
            project: meta.project.as_ref(),
            core: meta.core,
            archived: meta.archived,
        };
        let mut before = after;
        let moves = self.log.moves(&line.id);
        for later in moves.take_while(|later| later.number >= line.number) {
            if let Some(old) = &later.replaced {
                before.project = old.project.as_ref().map_or(before.project, Option::as_ref);
                before.core = old.core.unwrap_or(before.core);
                before.archived = old.archived.unwrap_or(before.archived);
            }
            if later.number > line.number {
                after = before;
            }
        }
        [before, after]
    }

    pub fn find(&self, id: &ChangeId) -> Option<&IndexedLine> {
        let oldest_first = self.log.of_id(&id.entry).rev();
        let mut simultaneous = oldest_first.filter(|line| line.at == id.at);
        let line = simultaneous.nth(id.tie_breaker)?;
        self.shows(line).then_some(line)
    }

    /// `None` if the line is no longer what was indexed.
    pub fn read(&self, line: &IndexedLine) -> Result<Option<Change>> {
        let Some(full) = self.log.read(line)? else {
            return Ok(None);
        };
        let revision = |text: &Option<String>| text.as_deref()?.parse().ok();
        let entry = self.entry(line);
        let was_in_context = entry.is_some_and(|entry| {
            let is_in = |placement: &Placement| {
                (placement.core || entry.meta.is_skill()) && !placement.archived
            };
            self.placement(&entry.meta, line).iter().any(is_in)
        });
        Ok(Some(Change {
            touches_context: was_in_context && full.file.is_none(),
            id: ChangeId {
                entry: line.id.to_string(),
                tie_breaker: line.tie_breaker,
                at: line.at,
            },
            target: full.target(),
            entry: entry.cloned(),
            from: revision(&full.from_revision),
            to: revision(&full.to_revision),
            line: full,
        }))
    }

    /// The gap in the log, if the target's last line before line `number` did not leave it at `to`.
    pub fn gap(
        &self,
        filter: &ChangeFilter,
        target: &Target,
        number: usize,
        to: Revision,
    ) -> Result<Option<Event>> {
        let file = target.file.as_ref().map(|file| file.as_str());
        let before = self
            .lines(filter)
            .find(|line| line.number < number && line.file.as_deref() == file);
        let before = before.map(|line| self.read(line)).transpose()?.flatten();
        let target = target.clone();
        Ok(match before.and_then(|change| change.to) {
            Some(from) if from == to => None,
            Some(from) => Some(Event::Gap { target, from, to }),
            None => {
                let origin = self.origin(&target);
                Some(Event::Beginning(target, origin))
            }
        })
    }

    fn origin(&self, target: &Target) -> Origin {
        let arrival = arrival(&self.log, self.scope, target.id.as_str());
        if arrival.is_some_and(|line| !line.is_creation) {
            Origin::MovedIn
        } else if self.store.has_erased_history(target) {
            Origin::Erased
        } else {
            Origin::Unrecorded
        }
    }
}
