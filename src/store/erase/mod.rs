//! Erasing: removes a text, entries or old versions from every file of the store, in one step.

mod entries;
mod job;
mod needle;
mod text;
mod versions;

pub use job::Erased;
pub use needle::Needle;

use super::rewrite::Rewrite;
use super::{Action, Catalog, LONG_LOCK_TIMEOUT, Reason, Store, commit, external_edits};
use super::{in_doubt, unwritable};
use crate::entry::{EntryId, Project, Result, Target, actor};
use job::Job;

/// The `id` of an erase's audit line, which must not name what was erased.
const NO_ID: &str = "erased";

pub enum Erasure {
    Text(Needle),
    Entry(EntryId),
    Project(Project),
    /// All but the newest `keep` earlier versions of each file, of one entry or of all.
    History {
        keep: usize,
        id: Option<EntryId>,
    },
}

/// What the audit line of an erase says that it removed.
#[derive(Debug, Clone, Copy)]
pub enum ErasureKind {
    Text,
    Entry,
    Project,
    History,
}

impl ErasureKind {
    /// Reads an audit line's summary: who erased what.
    pub fn in_summary(summary: &str) -> Option<(&str, Self)> {
        let (person, what) = summary.split_once(" erased ")?;
        let mut kinds = [Self::Text, Self::Entry, Self::Project, Self::History].into_iter();
        Some((person, kinds.find(|kind| what.starts_with(kind.words()))?))
    }

    fn words(self) -> &'static str {
        match self {
            Self::Text => "a text",
            Self::Entry => "an entry",
            Self::Project => "a project",
            Self::History => "earlier versions",
        }
    }
}

impl Store {
    /// What `erase` would do. It takes no lock, so writes go on meanwhile.
    pub fn preview_erase(&self, erasure: &Erasure) -> Result<Erased> {
        let catalog = self.catalog();
        let mut job = Job::new(&*self.disk, Rewrite::preview(&*self.disk));
        erasure.run(&mut job, &catalog)?;
        Ok(job.report)
    }

    /// The audit line names the `person` at the shell. Works on a disk too full for writes.
    pub fn erase(&self, erasure: &Erasure, person: &str) -> Result<Erased> {
        let writer = self.writer_within(LONG_LOCK_TIMEOUT)?;
        // Without a baseline, a running server would take the erase for a hand edit, and write
        // the erased text from its memory into the history.
        external_edits::add_missing_baselines(self)?;
        external_edits::begin_baselines(self)?;
        for entry in writer.catalog().entries() {
            external_edits::record_files(self, &entry.meta)?;
        }

        let staged = self.stage(erasure, person);
        let job = staged.inspect_err(|_| {
            // Frees the space now. What this cannot clear, the next recovery will.
            let _ = commit::recover(&*self.disk);
        })?;
        if job.report.is_empty() {
            commit::recover(&*self.disk).map_err(unwritable)?;
            return Ok(job.report);
        }
        let outcome = job.rewrite.commit().map_err(in_doubt);
        outcome.inspect_err(|error| self.remember_doubt(error))?;
        self.mirror.announce(&[]);
        if matches!(erasure, Erasure::Text(_)) {
            // Renamed skill files need new baselines. If that fails, the erase still stands.
            let _ = external_edits::add_missing_baselines(self);
        }
        self.mirror.expire();
        Ok(job.report)
    }

    /// With nothing to erase, nothing is prepared. The caller holds the lock.
    fn stage(&self, erasure: &Erasure, person: &str) -> Result<Job<'_>> {
        let rewrite = Rewrite::begin(&*self.disk).map_err(unwritable)?;
        let mut job = Job::new(&*self.disk, rewrite);
        erasure.run(&mut job, &self.mirror.catalog())?;
        if job.report.is_empty() {
            return Ok(job);
        }
        let mut summary = format!("{person} erased {}", erasure.describe(&job.report));
        if let Erasure::Text(needle) = erasure {
            summary = needle.redact_str(&summary);
        }
        let reason = Reason::new(Action::Erase, actor::CLI, &summary);
        let target = Target::new(NO_ID.parse()?, None);
        job.prepare(&reason.line(&target, self.next_time(self.now())))?;
        Ok(job)
    }
}

impl Erasure {
    fn run(&self, job: &mut Job, catalog: &Catalog) -> Result<()> {
        match self {
            Self::Text(needle) => text::erase(job, catalog, needle),
            Self::Entry(id) => entries::erase_entry(job, catalog, id),
            Self::Project(project) => entries::erase_project(job, catalog, project),
            Self::History { keep, id } => versions::erase(job, catalog, *keep, id.as_ref()),
        }
    }

    fn describe(&self, report: &Erased) -> String {
        let (kind, detail) = match self {
            Self::Text(_) => (ErasureKind::Text, String::new()),
            Self::Entry(_) => (ErasureKind::Entry, String::new()),
            Self::Project(_) => (
                ErasureKind::Project,
                format!(" (entries: {})", report.entries.len()),
            ),
            Self::History { keep, .. } => (
                ErasureKind::History,
                format!(", keeping {keep} of each file"),
            ),
        };
        format!("{}{detail}", kind.words())
    }
}
