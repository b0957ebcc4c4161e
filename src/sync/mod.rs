//! `sync`: keeps a repository's rules and skills in step with a server. It uses only MCP.
//!
//! `wanted` says what the repository should hold, `plan` compares that with the disk and the lock
//! file, and nothing is written before everything that is needed has been fetched.

mod block;
mod content;
mod destination;
mod escape;
mod instructions;
mod layout;
mod lock_file;
mod notes;
mod plan;
mod report;
mod repository;
mod rules;
mod run;
mod wanted;

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

pub use lock_file::RuleRecord;
pub use report::SyncReport;
pub use rules::core_rules;

use crate::client::{Attempt, CHANGED, RemoteServer, check_project, known_servers};
use crate::entry::Project;
use crate::files::state_file;
use content::ContentCache;
use destination::LOCK_FILE;
use lock_file::LockFile;
use plan::SyncPlan;
use repository::Repository;
use run::{SyncRun, WantedFiles};

/// How often a run starts again when a file changes on the server while it is read.
const RETRIES: u32 = 7;
const RETRY_PAUSE: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct SyncOptions {
    pub dir: Option<PathBuf>,
    pub url: Option<String>,
    /// `Some(None)` asks for the shared entries alone.
    pub project: Option<Option<Project>>,
    pub check: bool,
    pub force: bool,
}

pub fn run(options: &SyncOptions) -> Attempt<SyncReport> {
    let repository = Repository::open(&folder(options))?;
    let saved = LockFile::read(&repository.folder)?;
    let saved_url = saved.as_ref().map(|lock| lock.url.as_str());
    let url = known_servers::choose(options.url.as_deref(), saved_url, LOCK_FILE)?
        .ok_or_else(|| format!("There is no {LOCK_FILE} here yet. Name the server with --url."))?;
    let mut run = SyncRun {
        server: RemoteServer::connect("design-mcp-sync", url)?,
        repository,
        saved,
        contents: ContentCache::default(),
        wanted: WantedFiles::default(),
        report: SyncReport::default(),
    };
    let mut outcome = attempt(&mut run, options);
    for retry in 1..=RETRIES {
        if outcome.as_ref().is_err_and(|why| why.ends_with(CHANGED)) {
            thread::sleep(RETRY_PAUSE * retry);
            run.wanted = WantedFiles::default();
            run.report = SyncReport::default();
            outcome = attempt(&mut run, options);
        }
    }
    outcome?;
    if !options.check {
        let remembered = known_servers::remember(&run.server.url);
        run.report.notes.extend(remembered.err());
    }
    Ok(run.report)
}

fn attempt(run: &mut SyncRun, options: &SyncOptions) -> Attempt<()> {
    let listing = run.server.entries()?;
    let project = match (&options.project, &run.saved) {
        (Some(project), _) => project.clone(),
        (None, Some(lock)) => lock.project.clone(),
        (None, None) => listing.default_project,
    };
    let mut rows = listing.entries;
    check_project(rows.iter(), project.as_ref())?;
    rows.retain(|row| row.project.is_none() || row.project == project);
    rows.retain(|row| !row.archived && !row.template);

    run.gather(&rows)?;
    let rules = run.wanted.rules.clone();
    let lock = LockFile::carried_over(run.saved.clone(), &run.server.url, project, rules);
    let plan = SyncPlan::new(run, lock, options.force);
    if !options.check {
        plan.fetch_contents(run)?;
    }
    let running = notes::running_skills(run, &plan.changed_skills())?;
    run.report.notes.extend(running);
    if options.check {
        plan.describe(run);
    } else {
        if let Some(hidden) = run.wanted.newly_hidden {
            instructions::show_to_opencode(hidden, &run.repository, &mut run.report);
        }
        plan.apply(run)?;
    }
    run.report.notes.extend(notes::ignored_files(run));
    Ok(())
}

/// A bare `sync` also works in a subfolder of the repository.
fn folder(options: &SyncOptions) -> PathBuf {
    let here = Path::new(".");
    match (&options.dir, &options.url) {
        (Some(dir), _) => dir.clone(),
        (None, Some(_)) => here.into(),
        (None, None) => state_file::find_root(here, LOCK_FILE).unwrap_or(here.into()),
    }
}
