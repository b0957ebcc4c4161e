//! The documents that go into the repository: fetching them, and finding them there again.

use std::path::Path;

use super::content::original;
use super::destination::{Destination, LOCK_FILE};
use super::lock_file::{LockFile, RuleRecord};
use super::repository::Repository;
use super::run::SyncRun;
use crate::client::{Attempt, Resource, Row};
use crate::files::state_file;

/// A core document, or one for some files only.
pub struct Rule<'a> {
    pub row: &'a Row,
    /// The patterns of the files that it is for. Empty if it holds for all work.
    pub paths: Vec<String>,
    pub text: String,
}

impl Rule<'_> {
    pub fn place(&self) -> Destination {
        Destination::of_rule(self.row)
    }

    pub fn record(&self, has_file: bool) -> RuleRecord {
        RuleRecord {
            id: self.row.id.clone(),
            mime_type: self.row.mime_type.clone(),
            core: self.row.core,
            file: self.place(),
            paths: self.paths.clone(),
            text: (!has_file).then(|| self.text.clone()),
        }
    }
}

impl SyncRun {
    /// Fetches only what the repository lacks. A rule that the server cannot read stays as it is here.
    pub fn fetch_rules<'a>(&mut self, documents: &[&'a Row]) -> Attempt<Vec<Rule<'a>>> {
        let records = self.saved.as_ref().and_then(|lock| lock.rules.as_deref());
        let records = records.unwrap_or_default();
        let mut rules = Vec::new();
        let mut missing: Vec<(usize, Resource)> = Vec::new();
        for &row in documents {
            let record = records.iter().find(|record| record.id == row.id);
            let local_copy = || {
                let in_lock = record.and_then(|record| record.text.clone());
                in_lock.or_else(|| read_rule(&self.repository, &Destination::of_rule(row)).ok())
            };
            let Some(resource) = row.resource() else {
                if row.core || record.is_some() {
                    let id = &row.id;
                    let why = format!("left the document {id} as it is: the server cannot read it");
                    self.report.problem(why);
                }
                if let Some(record) = record
                    && let Some(text) = local_copy()
                {
                    let paths = record.paths.clone();
                    rules.push(Rule { row, paths, text });
                }
                continue;
            };
            if !row.core && row.paths.is_empty() {
                continue;
            }
            let current = local_copy().and_then(|copy| original(copy.as_bytes(), resource.digest));
            if current.is_none() {
                missing.push((rules.len(), resource));
            }
            rules.push(Rule {
                row,
                paths: row.paths.clone(),
                text: as_text(&current.unwrap_or_default()),
            });
        }
        let server = &mut self.server;
        let resources: Vec<Resource> = missing.iter().map(|(_, file)| file.clone()).collect();
        for ((index, resource), read) in missing.iter().zip(server.read_newest(&resources)?) {
            let bytes = read.map_err(|why| server.failed(&format!("{}: {why}", resource.uri)))?;
            rules[*index].text = as_text(&bytes);
        }
        Ok(rules)
    }
}

/// The core documents of the last `sync` in the repository that `dir` is in, each with its `text`.
/// `None` if nothing was synced there.
pub fn core_rules(dir: &Path) -> Attempt<Option<Vec<RuleRecord>>> {
    let Some(root) = state_file::find_root(dir, LOCK_FILE) else {
        return Ok(None);
    };
    let repository = Repository::open(&root)?;
    let Some(mut records) = LockFile::read(&repository.folder)?.and_then(|lock| lock.rules) else {
        return Err(format!(
            "{LOCK_FILE} is from an earlier release. Run `design-mcp sync` first."
        ));
    };
    records.retain(|record| record.core);
    for record in records.iter_mut().filter(|record| record.text.is_none()) {
        record.text = Some(read_rule(&repository, &record.file)?);
    }
    Ok(Some(records))
}

fn read_rule(repository: &Repository, place: &Destination) -> Attempt<String> {
    let file = repository.read(&repository.locate(place)?);
    match file.map_err(|cause| cause.to_string())? {
        Some(file) => Ok(as_text(&file.bytes)),
        None => Err(format!("{place} is missing. Run `design-mcp sync` first.")),
    }
}

fn as_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
