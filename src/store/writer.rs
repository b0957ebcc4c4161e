//! The holder of the write lock: sees what is on disk now, and puts hand edits on record.

use std::sync::Arc;
use std::time::Duration;

use super::change::{Action, Change, Reason};
use super::lock::Held;
use super::{Catalog, Store, audit, kept, locked, unreadable};
use crate::entry::{Entry, EntryId, Error, Metadata, RelPath, Result, Revision, Target, actor};

/// A line further ahead than this came from a wrong clock, and must not date all later writes.
const MAX_LEAD: Duration = Duration::from_secs(3600);

pub struct Writer<'a> {
    store: &'a Store,
    _held: Held<'a>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(store: &'a Store, patience: Duration) -> Result<Self> {
        let writer = Self {
            store,
            _held: store.lock(patience)?,
        };
        store.mirror.refresh();
        store.mirror.reread(&[]);
        if store.mirror.fault().is_some() {
            return Err(Error::Storage(
                "The store's manifest is damaged or missing, so nothing can be written. \
                 Ask the operator to run `design-mcp verify`."
                    .into(),
            ));
        }
        // Each line has its own millisecond, so another process's import may have run ahead of the clock.
        if let Some(at) =
            audit::last_time(&*store.disk).filter(|at| at.since(store.clock.now()) < MAX_LEAD)
        {
            let mut last = locked(&store.last_write);
            *last = at.max(*last);
        }
        for id in store.mirror.suspects() {
            // One entry's trouble must not stop writes to the others. Its own next write reports it.
            let _ = writer.entry(&id);
        }
        Ok(writer)
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        self.store.mirror.catalog()
    }

    /// The entry as its file is at this moment.
    pub fn entry(&self, id: &EntryId) -> Result<Option<Arc<Entry>>> {
        let mirror = &self.store.mirror;
        mirror.reread(std::slice::from_ref(id));
        if let Some(Ok(body)) = self.catalog().get(id).map(|entry| entry.body.clone()) {
            let earlier = mirror.earlier_body(id);
            let earlier = earlier.as_ref().map(|body| body.text.as_bytes());
            if self.record_hand_edit(&id.into(), earlier, body.text.as_bytes())? {
                return self.entry(id);
            }
        }
        mirror.clear_suspect(id);
        Ok(self.catalog().get(id).cloned())
    }

    /// A skill's file as it is at this moment. `None` if there is none.
    pub fn skill_file(&self, skill: &Metadata, file: &RelPath) -> Result<Option<Vec<u8>>> {
        let content = self.store.skill_file(skill, file)?;
        if let Some(content) = &content {
            self.record_hand_edit(
                &Target::new(skill.id.clone(), Some(file.clone())),
                None,
                content,
            )?;
        }
        Ok(content)
    }

    pub fn change(&self) -> Change<'_> {
        Change::new(self.store)
    }

    /// If `found` is not what was last written, makes a snapshot of that and says so.
    /// `earlier` stands in for an entry that came from the seed or the old server and has no kept copy.
    fn record_hand_edit(
        &self,
        target: &Target,
        earlier: Option<&[u8]>,
        found: &[u8],
    ) -> Result<bool> {
        let disk = &*self.store.disk;
        if kept::label(disk, target)
            .map_err(unreadable)?
            .is_some_and(|label| label.revision == Revision::of(found))
        {
            return Ok(false);
        }
        let kept = kept::content(disk, target).map_err(unreadable)?;
        let Some(lost) = kept.as_deref().or(earlier).filter(|lost| *lost != found) else {
            return Ok(false);
        };
        let mut change = self.change();
        let reason = Reason {
            action: Action::Update,
            actor: actor::DISK,
            summary: "Edited by hand on disk",
        };
        change.record(target, Some(lost), found, reason)?;
        change.commit().map(|()| true)
    }
}
