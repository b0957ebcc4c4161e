//! The times in the audit log. They rise with each line, whatever the clock does.

use std::time::Duration;

use super::disk::Stat;
use super::{Store, audit, layout};
use crate::concurrency::locked;
use crate::entry::{Result, Target, Timestamp};

/// How long a hand edit can go unnoticed while the store is in use.
const NOTICED_WITHIN: Duration = Duration::from_secs(2);
/// A line further ahead than this came from a wrong clock, and must not date all later writes.
const MAX_LEAD: Duration = Duration::from_secs(3600);

impl Store {
    /// Makes the next write later than the log's last line. That line can be ahead of the clock,
    /// since another process's import takes one millisecond for each of its lines.
    pub(super) fn follow_logged_time(&self) {
        if let Some(at) = audit::last_time(&*self.disk)
            && at.since(self.now()) < MAX_LEAD
        {
            let mut last = locked(&self.last_write);
            *last = at.max(*last);
        }
    }

    /// `earliest`, or later if need be, so that each audit line has its own millisecond.
    pub(super) fn next_time(&self, earliest: Timestamp) -> Timestamp {
        let mut last = locked(&self.last_write);
        *last = after(Some(*last), earliest);
        *last
    }

    /// Now, or just after the target's last write if the clock has stepped back.
    pub(super) fn time_of_write(&self, target: &Target) -> Result<Timestamp> {
        let previous = self
            .baseline_header(&layout::baseline(target))?
            .map(|header| header.at);
        Ok(after(previous, self.next_time(self.now())))
    }

    /// When the file with this `stat` was saved by hand. `previous` is its last recorded write.
    pub(super) fn time_of_edit(&self, previous: Option<Timestamp>, stat: Stat) -> Timestamp {
        // `mv` and `cp -p` keep an older modification time.
        let saved = if Some(stat.modified) > previous {
            stat.modified
        } else {
            stat.changed
        };
        let mut at = saved.min(self.now());
        // A client that polls for changes since a more recent write must still get this one.
        let lead = locked(&self.last_write).since(at);
        if lead < NOTICED_WITHIN {
            at = self.next_time(at);
        }
        after(previous, at)
    }
}

/// `time`, or the millisecond after `previous` if that is later.
fn after(previous: Option<Timestamp>, time: Timestamp) -> Timestamp {
    previous.map_or(time, |previous| {
        time.max(previous.plus(Duration::from_millis(1)))
    })
}
