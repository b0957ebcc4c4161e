//! Reading the history and the audit log.

use std::io;

use super::{AuditLine, Snapshot, Store, unreadable};
use crate::entry::{EntryId, Result, Revision, Target, Timestamp};

/// The newest items of a history or of the log.
pub struct Recent<T> {
    pub items: Vec<T>,
    pub has_more: bool,
    /// How many damaged items were passed over.
    pub damaged: usize,
}

impl Store {
    /// The newest snapshots, without their content.
    pub fn history(&self, target: &Target, limit: usize) -> Result<Recent<Snapshot>> {
        Recent::collect(limit, |take| {
            let take = |snapshot| {
                take(Snapshot {
                    content: Vec::new(),
                    ..snapshot
                })
            };
            self.history
                .visit(&*self.disk, self.clock.now(), target, |_| true, take)
        })
    }

    /// The newest snapshot with this revision.
    pub fn snapshot(&self, target: &Target, revision: Revision) -> Result<Option<Snapshot>> {
        let mut found = None;
        let keep = |snapshot| found.replace(snapshot).is_some();
        self.history
            .visit(
                &*self.disk,
                self.clock.now(),
                target,
                |held| held == revision,
                keep,
            )
            .map_err(unreadable)?;
        Ok(found)
    }

    /// The newest audit lines after `since` that `wanted` picks.
    pub fn changes(
        &self,
        id: Option<&EntryId>,
        since: Option<Timestamp>,
        limit: usize,
        wanted: impl Fn(&AuditLine) -> bool,
    ) -> Result<Recent<AuditLine>> {
        Recent::collect(limit, |take| {
            self.audit
                .visit(&*self.disk, id, since, |line| !wanted(&line) || take(line))
        })
    }
}

impl<T> Recent<T> {
    fn collect(
        limit: usize,
        source: impl FnOnce(&mut dyn FnMut(T) -> bool) -> io::Result<usize>,
    ) -> Result<Self> {
        let (mut items, mut has_more) = (Vec::new(), false);
        let damaged = source(&mut |item| {
            has_more = items.len() == limit;
            items.extend((!has_more).then_some(item));
            !has_more
        });
        Ok(Self {
            damaged: damaged.map_err(unreadable)?,
            items,
            has_more,
        })
    }
}
