//! What to write and what to remove, from what is wanted, what is there and what the lock file says.

use std::collections::BTreeSet;

use super::content::original;
use super::destination::{Destination, LOCK_FILE, SkillFolder};
use super::lock_file::LockFile;
use super::run::SyncRun;
use crate::client::{Attempt, Resource};
use crate::entry::{EntryId, Revision};
use crate::files::LocalFile;

pub struct SyncPlan {
    /// Records what is on the disk now.
    lock: LockFile,
    removals: Vec<Destination>,
    writes: Vec<(Destination, Resource)>,
}

impl SyncPlan {
    pub fn new(run: &mut SyncRun, lock: LockFile, force: bool) -> Self {
        let mut plan = Self {
            lock,
            removals: Vec::new(),
            writes: Vec::new(),
        };
        let mut foreign_skills = BTreeSet::<SkillFolder>::new();
        for place in plan.places(run) {
            let local = match run.repository.read(&place) {
                Ok(local) => local,
                Err(why) => {
                    run.report.problem(format!("left {place} as it is: {why}"));
                    continue;
                }
            };
            let file = run.wanted.files.get(&place);
            let wanted_digest = file.map(|file| file.digest);
            let digest = local
                .as_ref()
                .and_then(|local| plan.lock.identify(&place, &local.bytes, wanted_digest));
            if local.is_none() || digest.is_some() || force {
                plan.add(place, digest, local.as_ref(), file);
            } else if plan.lock.knows(&place) {
                run.report.kept(&place, "it was edited here");
                // The kept block may still name files of rules. Those sort before it, so all are known.
                if let Destination::Block(_) = place {
                    plan.removals
                        .retain(|old| !matches!(old, Destination::Rule(_)));
                }
            } else {
                run.report.kept(&place, "sync did not write it");
                if let Destination::Skill(folder, path) = place
                    && path.is_skill_file()
                {
                    foreign_skills.insert(folder);
                }
            }
            if let (Some(local), Some(file)) = (local, file)
                && let Some(bytes) = original(&local.bytes, file.digest)
            {
                run.contents.add(bytes);
            }
        }
        // If the team has its own skill of this name, nothing in its folder is written or recorded.
        let is_foreign = |place: &Destination| match place {
            Destination::Skill(folder, _) => foreign_skills.contains(folder),
            _ => false,
        };
        plan.writes.retain(|(place, _)| !is_foreign(place));
        let recorded = plan.lock.files.clone();
        for place in recorded.keys().filter(|place| is_foreign(place)) {
            plan.lock.forget(place);
        }
        plan.lock.pending.clear();
        plan
    }

    /// The places that are wanted or in the lock file. One that is now behind a link is forgotten.
    fn places(&mut self, run: &SyncRun) -> BTreeSet<Destination> {
        let is_direct = |place: &Destination| run.repository.locate(place).as_ref() == Ok(place);
        self.lock.files.retain(|place, _| is_direct(place));
        self.lock.pending.retain(|place, _| is_direct(place));
        let is_available = |place: &&Destination| match place {
            Destination::Skill(folder, _) => !run.wanted.unavailable.contains(&folder.id),
            _ => true,
        };
        let recorded = self.lock.files.keys().chain(self.lock.pending.keys());
        let all = recorded.chain(run.wanted.files.keys());
        all.filter(is_available).cloned().collect()
    }

    /// For a place that `sync` may change. `digest` is of what is there, if `sync` knows that content.
    fn add(
        &mut self,
        place: Destination,
        digest: Option<Revision>,
        local: Option<&LocalFile>,
        file: Option<&Resource>,
    ) {
        if digest != self.lock.files.get(&place).copied() {
            self.lock.forget(&place);
            if let Some(digest) = digest {
                self.lock.files.insert(place.clone(), digest);
            }
        }
        match (local, file) {
            (Some(local), Some(file))
                if digest == Some(file.digest) && self.has_mode(&place, local, file) =>
            {
                if let Some(bytes) = original(&local.bytes, file.digest) {
                    self.lock.record(&place, &bytes, file.is_executable);
                }
            }
            (_, Some(file)) => self.writes.push((place, file.clone())),
            (Some(_), None) => self.removals.push(place),
            (None, None) => {}
        }
    }

    /// An executable bit that `sync` did not set is no reason to write.
    fn has_mode(&self, place: &Destination, local: &LocalFile, file: &Resource) -> bool {
        if file.is_executable {
            local.is_executable
        } else {
            !(local.is_executable && self.lock.was_executable(place))
        }
    }

    /// The skills of which a file is written or removed.
    pub fn changed_skills(&self) -> BTreeSet<&EntryId> {
        let written = self.writes.iter().map(|(place, _)| place);
        let skills = written
            .chain(&self.removals)
            .filter_map(|place| match place {
                Destination::Skill(folder, _) => Some(&folder.id),
                _ => None,
            });
        skills.collect()
    }

    pub fn fetch_contents(&self, run: &mut SyncRun) -> Attempt<()> {
        let files = self.writes.iter().map(|(_, file)| file);
        run.contents.fetch(&mut run.server, files)
    }

    /// Reports what `apply` would do.
    pub fn describe(self, run: &mut SyncRun) {
        let written = self.writes.into_iter().map(|(place, _)| place);
        let stale: Vec<Destination> = self.removals.into_iter().chain(written).collect();
        run.report.changed("stale:", &stale);
        if stale.is_empty() && run.saved != Some(self.lock) {
            run.report.changes.push(format!("stale: {LOCK_FILE}"));
        }
    }

    pub fn apply(self, run: &mut SyncRun) -> Attempt<()> {
        let repository = &run.repository;
        let mut lock = self.lock;
        // So that after an interruption the next run takes neither old nor new for an edit.
        for (place, file) in &self.writes {
            lock.pending.insert(place.clone(), file.digest);
        }
        if run.saved.as_ref() != Some(&lock) {
            lock.write(&repository.folder)?;
        }
        if self.removals.is_empty() && self.writes.is_empty() {
            return Ok(());
        }

        // Removals come first, since a file may take the place of a folder.
        let mut removed = Vec::new();
        for place in self.removals {
            match repository.remove(&place) {
                Ok(()) => {
                    lock.forget(&place);
                    removed.push(place);
                }
                Err(why) => run.report.problem(format!("cannot remove {place}: {why}")),
            }
        }
        let mut written = Vec::new();
        for (place, file) in self.writes {
            let bytes = run.contents.get(file.digest).expect("it was fetched");
            match repository.write(&place, bytes, file.is_executable) {
                Ok(()) => {
                    lock.record(&place, bytes, file.is_executable);
                    written.push(place);
                }
                Err(why) => run.report.problem(format!("cannot write {place}: {why}")),
            }
        }
        run.report.changed("removed", &removed);
        run.report.changed("wrote", &written);
        lock.pending.clear();
        lock.write(&repository.folder)
    }
}
