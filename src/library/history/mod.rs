//! An entry's earlier versions, the list of all changes, and a timeline that combines the two.
//!
//! If an entry was moved out of a project that the caller cannot see, its history starts at the move.

mod change;
mod feed;

use std::collections::{BTreeSet, HashSet};

use super::lookup::bad_cursor;
use super::{Door, Scope};
use crate::entry::{EntryId, Error, Result, Revision, Target, Timestamp};

pub use crate::store::history_pages::Recent;
pub use crate::store::{Action, AuditLine, Snapshot};
pub use change::{Change, ChangeFilter, ChangeId, Event, Origin};
use feed::{Feed, arrival};

/// The old server left versions without an audit line. A timeline ends with up to this many.
const UNLOGGED_VERSIONS: usize = 100;

impl Door<'_> {
    /// Earlier versions without their content, newest first. The cursor is the last page's `next`.
    pub fn history(
        &self,
        target: &Target,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Recent<Snapshot>> {
        self.store.notice_edits(&self.entry(&target.id)?.meta);
        let history = self
            .store
            .versions(target, self.beginning(&target.id)?, cursor, limit)?;
        history.ok_or_else(|| bad_cursor(cursor.unwrap_or_default()))
    }

    /// Newest first, in the log's order. The cursor is the last page's `next`.
    pub fn changes(
        &self,
        filter: &ChangeFilter,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Recent<Change>> {
        if let Some(id) = &filter.id {
            self.store.notice_edits(&self.entry(id)?.meta);
        }
        let feed = self.feed()?;
        let mut end = usize::MAX;
        if let Some(cursor) = cursor {
            let last_shown = feed.find(&cursor.parse()?);
            end = last_shown.ok_or_else(|| bad_cursor(cursor))?.number;
        }
        let mut lines = feed.lines(filter).skip_while(|line| line.number >= end);
        let mut items = Vec::new();
        for line in lines.by_ref().take(limit) {
            items.extend(feed.read(line)?);
        }
        let last = items.last().filter(|_| lines.next().is_some());
        Ok(Recent {
            next: last.map(|last| last.id.to_string()),
            items,
            damaged: feed.log.damaged(),
        })
    }

    pub fn change(&self, id: &ChangeId) -> Result<Change> {
        let feed = self.feed()?;
        let change = feed.find(id).map(|line| feed.read(line)).transpose()?;
        change
            .flatten()
            .ok_or_else(|| Error::NotFound("There is no such change.".into()))
    }

    /// About how many bytes the two versions of a change have together. Neither is read.
    pub fn compared_bytes(&self, change: &Change) -> u64 {
        let (Some(entry), Some(target)) = (&change.entry, &change.target) else {
            return 0;
        };
        let current = match &target.file {
            Some(file) => self.file_stat(&entry.meta, file).map_or(0, |stat| stat.len),
            None => entry.text().len() as u64,
        };
        let versions = [change.from, change.to].into_iter().flatten();
        versions
            .map(|revision| self.store.snapshot_len(target, revision).unwrap_or(current))
            .sum()
    }

    /// Everyone who made or accepted a change that the caller can see.
    pub fn actors(&self) -> Result<BTreeSet<String>> {
        let feed = self.feed()?;
        let filter = ChangeFilter::default();
        let names = feed
            .lines(&filter)
            .flat_map(|line| [&line.actor, &line.reviewer])
            .flatten();
        let names: HashSet<&str> = names.map(|name| &**name).collect();
        Ok(names.into_iter().map(String::from).collect())
    }

    /// An entry's creation, content, metadata and files, newest first, with each gap in its place.
    pub fn timeline(
        &self,
        id: &EntryId,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Recent<Event>> {
        let entry = self.entry(id)?;
        let filter = ChangeFilter::of_entry(id);
        let page = self.changes(&filter, cursor, limit)?;
        let feed = self.feed()?;

        let target = Target::from(id);
        let oldest_time = page.items.last().map(|change| change.line.at);
        let logged: Vec<Revision> = page.items.iter().filter_map(|change| change.from).collect();
        let mut items = Vec::new();
        if let (None, Ok(body)) = (cursor, &entry.body) {
            items.extend(feed.gap(&filter, &target, usize::MAX, body.revision)?);
        }
        for change in page.items {
            let gap = match (&change.target, change.from, feed.find(&change.id)) {
                (Some(target), Some(from), Some(line)) => {
                    feed.gap(&filter, target, line.number, from)?
                }
                _ => None,
            };
            items.push(Event::Change(Box::new(change)));
            items.extend(gap);
        }
        if page.next.is_none() {
            let versions = self.history(&target, None, UNLOGGED_VERSIONS)?.items;
            let unlogged = versions.into_iter().filter(|version| {
                oldest_time.is_none_or(|oldest| version.saved_at < oldest)
                    && !logged.contains(&version.revision)
            });
            items.extend(unlogged.map(Event::Version));
        }
        Ok(Recent {
            items,
            next: page.next,
            damaged: page.damaged,
        })
    }

    pub(super) fn snapshot(&self, target: &Target, revision: Revision) -> Result<Snapshot> {
        let beginning = self.beginning(&target.id)?;
        let snapshot = self.store.snapshot(target, revision)?;
        let visible = snapshot.filter(|snapshot| Some(snapshot.saved_at) > beginning);
        visible.ok_or_else(|| Error::UnknownRevision {
            target: target.clone(),
            revision,
        })
    }

    fn feed(&self) -> Result<Feed<'_>> {
        // This records new hand edits, so it must come before the log is opened.
        let entries = self.entries();
        Ok(Feed {
            store: self.store,
            log: self.store.log()?,
            entries,
            scope: &self.caller.scope,
        })
    }

    /// The time before which the caller may see none of the entry's history.
    fn beginning(&self, id: &EntryId) -> Result<Option<Timestamp>> {
        if self.caller.scope == Scope::All {
            return Ok(None);
        }
        let log = self.store.log()?;
        Ok(arrival(&log, &self.caller.scope, id.as_str()).map(|line| line.at))
    }
}
