//! What the steps of one run share.

use std::collections::{BTreeMap, HashSet};

use super::content::ContentCache;
use super::destination::Destination;
use super::lock_file::{LockFile, RuleRecord};
use super::report::SyncReport;
use super::repository::Repository;
use crate::client::{RemoteServer, Resource};
use crate::entry::EntryId;

pub struct SyncRun {
    pub server: RemoteServer,
    pub repository: Repository,
    /// What the lock file holds.
    pub saved: Option<LockFile>,
    pub contents: ContentCache,
    pub wanted: WantedFiles,
    pub report: SyncReport,
}

#[derive(Default)]
pub struct WantedFiles {
    /// By where they really are, once links are followed.
    pub files: BTreeMap<Destination, Resource>,
    pub rules: Vec<RuleRecord>,
    /// Skills that the server has but cannot serve just now. What is here of them stays.
    pub unavailable: HashSet<EntryId>,
    /// The team's file that a new `AGENTS.md` hides from OpenCode.
    pub newly_hidden: Option<&'static str>,
}
