//! What happened: an entry's earlier versions, the feed of changes, and one history of both.
//!
//! An entry's past begins, for a caller, when it last came from a project that the caller cannot see.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::lookup::bad_cursor;
use super::{Door, Entries, Scope};
use crate::entry::{Entry, EntryId, Error, Project, Result, Revision, Target, Timestamp};
use crate::store::past::{Log, Mark, Recent};
use crate::store::{AuditLine, Snapshot};

/// How many of the old server's versions without an audit line end a history.
const UNLOGGED_VERSIONS: usize = 100;

/// The default covers every change.
#[derive(Debug, Default)]
pub struct ChangeFilter {
    pub id: Option<EntryId>,
    /// Exclusive. The time of a change stands for its place in the log, whatever the clock did.
    pub since: Option<Timestamp>,
    pub project: Option<Project>,
    /// With `project`, leaves out the shared entries.
    pub own_only: bool,
    /// Who made the change, or accepted it.
    pub actor: Option<String>,
    pub core_only: bool,
}

/// Names a change, and serves as a cursor. It tells nothing of other entries' changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangeId {
    entry: String,
    /// How many changes with this time the entry had before. Only the old server made several.
    twin: usize,
    at: Timestamp,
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
}

pub enum Event {
    Change(Box<Change>),
    /// The content became `to`, and no record says by whom. With no `from`, this is where records begin.
    Gap {
        target: Target,
        from: Option<Revision>,
        to: Revision,
    },
    /// A version from before the audit log's first line on this entry, without its content.
    Version(Snapshot),
}

impl Change {
    /// Whether agents get the entry with their context, or did until this change.
    pub fn touches_context(&self) -> bool {
        let changed = |field: &str| {
            self.line
                .metadata
                .as_ref()
                .is_some_and(|fields| fields.get(field).is_some())
        };
        let Some(entry) = self.entry.as_ref().filter(|_| self.line.file.is_none()) else {
            return false;
        };
        let meta = &entry.meta;
        (meta.core || meta.is_skill() || changed("core")) && (!meta.archived || changed("archived"))
    }

    /// A file that was added stays, since nothing is deleted.
    pub fn can_be_taken_back(&self) -> bool {
        self.entry.is_some()
            && (self.line.metadata.is_some()
                || self.line.action.starts_with("create-")
                || (self.from.is_some() && self.to.is_some()))
    }
}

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
        // This also puts fresh hand edits on record.
        let entries = self.entries();
        if let Some(id) = &filter.id {
            self.store.notice_edits(&entries.find(id)?.meta);
        }
        let log = self.store.log()?;
        let feed = Feed {
            log: &log,
            entries: &entries,
            scope: &self.caller.scope,
        };
        let end = cursor
            .map(|cursor| {
                feed.find(&cursor.parse()?)
                    .ok_or_else(|| bad_cursor(cursor))
            })
            .transpose()?;
        let mut marks = feed
            .marks(filter)
            .skip_while(|mark| end.is_some_and(|end| mark.number >= end.number));
        let mut items = Vec::new();
        for mark in marks.by_ref().take(limit) {
            items.extend(feed.read(mark)?);
        }
        let next = marks
            .next()
            .and(items.last())
            .map(|last| last.id.to_string());
        Ok(Recent {
            items,
            next,
            damaged: log.damaged(),
        })
    }

    pub fn change(&self, id: &ChangeId) -> Result<Change> {
        let entries = self.entries();
        let log = self.store.log()?;
        let feed = Feed {
            log: &log,
            entries: &entries,
            scope: &self.caller.scope,
        };
        let change = feed.find(id).map(|mark| feed.read(mark)).transpose()?;
        change
            .flatten()
            .ok_or_else(|| Error::NotFound("There is no such change.".into()))
    }

    /// Everyone who made or accepted a change that the caller can see.
    pub fn actors(&self) -> Result<std::collections::BTreeSet<String>> {
        let entries = self.entries();
        let log = self.store.log()?;
        let feed = Feed {
            log: &log,
            entries: &entries,
            scope: &self.caller.scope,
        };
        let filter = ChangeFilter::default();
        let names = feed
            .marks(&filter)
            .flat_map(|mark| [&mark.actor, &mark.reviewer])
            .flatten();
        let names: std::collections::BTreeSet<&str> = names.map(|name| &**name).collect();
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
        let filter = ChangeFilter {
            id: Some(id.clone()),
            ..ChangeFilter::default()
        };
        let Recent {
            items: changes,
            next,
            damaged,
        } = self.changes(&filter, cursor, limit)?;
        let entries = self.entries();
        let log = self.store.log()?;
        let feed = Feed {
            log: &log,
            entries: &entries,
            scope: &self.caller.scope,
        };

        let target = Target::from(id);
        let oldest_time = changes.last().map(|change| change.line.at);
        let mut items = Vec::new();
        if let (None, Ok(body)) = (cursor, &entry.body) {
            items.extend(feed.gap(&filter, &target, usize::MAX, body.revision)?);
        }
        for change in changes {
            let gap = match (&change.target, change.from, feed.find(&change.id)) {
                (Some(target), Some(from), Some(mark)) => {
                    feed.gap(&filter, target, mark.number, from)?
                }
                _ => None,
            };
            items.push(Event::Change(Box::new(change)));
            items.extend(gap);
        }
        if next.is_none() {
            let versions = self.history(&target, None, UNLOGGED_VERSIONS)?.items;
            let logged: Vec<Option<Revision>> = items
                .iter()
                .map(|event| match event {
                    Event::Change(change) => change.from,
                    _ => None,
                })
                .collect();
            let unlogged = versions.into_iter().filter(|version| {
                oldest_time.is_none_or(|oldest| version.saved_at < oldest)
                    && !logged.contains(&Some(version.revision))
            });
            items.extend(unlogged.map(Event::Version));
        }
        Ok(Recent {
            items,
            next,
            damaged,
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

    /// When the entry came from a hidden project, if it did.
    fn beginning(&self, id: &EntryId) -> Result<Option<Timestamp>> {
        if self.caller.scope == Scope::All {
            return Ok(None);
        }
        let log = self.store.log()?;
        Ok(arrival(&log, &self.caller.scope, id.as_str()).map(|mark| mark.at))
    }
}

/// The change that last brought an entry from a project outside `scope`.
fn arrival<'a>(log: &'a Log, scope: &Scope, id: &str) -> Option<&'a Mark> {
    log.moves(id)
        .find(|mark| !scope.reads(mark.moved_from.as_ref()))
}

/// The audit log as one caller may see it.
struct Feed<'a> {
    log: &'a Log<'a>,
    entries: &'a Entries,
    scope: &'a Scope,
}

impl<'a> Feed<'a> {
    fn entry(&self, mark: &Mark) -> Option<&'a Arc<Entry>> {
        self.entries.get(&mark.id.parse().ok()?)
    }

    fn shows(&self, mark: &Mark) -> bool {
        if *self.scope == Scope::All {
            return true;
        }
        let arrival = arrival(self.log, self.scope, &mark.id);
        self.entry(mark).is_some() && arrival.is_none_or(|arrival| mark.number > arrival.number)
    }

    fn marks<'f>(&'f self, filter: &'f ChangeFilter) -> impl Iterator<Item = &'a Mark> + 'f {
        let named = filter.since.and_then(|since| {
            self.log
                .all()
                .find(|mark| mark.at == since && self.shows(mark))
        });
        let marks: Box<dyn Iterator<Item = &Mark>> = match &filter.id {
            Some(id) => Box::new(self.log.of_entry(id)),
            None => Box::new(self.log.all()),
        };
        marks
            .take_while(move |mark| named.is_none_or(|named| mark.number > named.number))
            .filter(move |mark| named.is_some() || Some(mark.at) > filter.since)
            .filter(|mark| self.shows(mark) && self.matches(mark, filter))
    }

    fn matches(&self, mark: &Mark, filter: &ChangeFilter) -> bool {
        let is_by = |name: &String| {
            [&mark.actor, &mark.reviewer]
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
        let Some(entry) = self.entry(mark) else {
            return false;
        };
        let project = &entry.meta.project;
        let in_project = filter.project.is_none()
            || *project == filter.project
            || (project.is_none() && !filter.own_only);
        in_project && (entry.meta.core || !filter.core_only)
    }

    fn find(&self, id: &ChangeId) -> Option<&'a Mark> {
        let mut twins = self
            .log
            .of_id(&id.entry)
            .rev()
            .filter(|mark| mark.at == id.at);
        twins.nth(id.twin).filter(|mark| self.shows(mark))
    }

    /// `None` if the line is no longer what was indexed.
    fn read(&self, mark: &'a Mark) -> Result<Option<Change>> {
        let Some(line) = self.log.read(mark)? else {
            return Ok(None);
        };
        let revision = |text: &Option<String>| text.as_deref()?.parse().ok();
        Ok(Some(Change {
            id: ChangeId {
                entry: mark.id.to_string(),
                twin: mark.twin,
                at: mark.at,
            },
            target: line.target(),
            entry: self.entry(mark).cloned(),
            from: revision(&line.from_revision),
            to: revision(&line.to_revision),
            line,
        }))
    }

    /// A gap, unless the target's last line before the line `number` left it at `to`.
    fn gap(
        &self,
        filter: &ChangeFilter,
        target: &Target,
        number: usize,
        to: Revision,
    ) -> Result<Option<Event>> {
        let file = target.file.as_ref().map(|file| file.as_str());
        let before = self
            .marks(filter)
            .find(|mark| mark.number < number && mark.file.as_deref() == file);
        let before = before.map(|mark| self.read(mark)).transpose()?.flatten();
        let from = before.and_then(|change| change.to);
        Ok((from != Some(to)).then(|| Event::Gap {
            target: target.clone(),
            from,
            to,
        }))
    }
}

impl fmt::Display for ChangeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.at.millis(), self.twin, self.entry)
    }
}

impl FromStr for ChangeId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.splitn(3, '.');
        let mut parse = || {
            let at = Timestamp::from_millis(parts.next()?.parse().ok()?);
            let twin = parts.next()?.parse().ok()?;
            Some(Self {
                entry: parts.next()?.into(),
                twin,
                at,
            })
        };
        parse().ok_or_else(|| bad_cursor(text))
    }
}
