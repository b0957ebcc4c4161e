//! `import`: hands people's files to the library in batches.

mod gather;
mod read;
mod report;

use std::path::{Path, PathBuf};

use lexopt::{Arg, Parser, ValueExt};

use super::{Failure, Outcome, operator, remark, storage};
use crate::entry::{EntryId, Metadata, Project};
use crate::library::import::{Found, ImportOptions, Imported, Incoming};
use crate::library::{Door, Library};
use gather::{Gathered, gather};
use read::{OnDisk, Source};
use report::Report;

pub const HELP: &str = "
  import PATH...             Take in files, folders and skill folders
      --core                   new documents join the context
      --project NAME           the entries belong to this project
      --id ID                  the id of a single file or skill
      --update                 replace content that differs, through the history
      --dry-run                only report";

/// One commit takes about this much. It bounds the memory, and how long other writers wait.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Import {
    options: ImportOptions,
    core: bool,
    project: Option<Project>,
    id: Option<EntryId>,
}

pub fn run(mut args: Parser) -> Outcome {
    let mut import = Import::default();
    let mut paths = Vec::new();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Value(path) => paths.push(PathBuf::from(path)),
            Arg::Long("core") => import.core = true,
            Arg::Long("project") => import.project = Some(args.value()?.parse()?),
            Arg::Long("id") => import.id = Some(args.value()?.parse()?),
            Arg::Long("update") => import.options.update = true,
            Arg::Long("dry-run") => import.options.dry_run = true,
            _ => return Err(arg.unexpected().into()),
        }
    }
    if paths.is_empty() {
        return Err(Failure::Usage("name the files or folders to import".into()));
    }
    let gathered = gather(&paths);
    if import.id.is_some() && gathered.sources.len() > 1 {
        let count = gathered.sources.len();
        return Err(Failure::Usage(format!(
            "--id names a single file or skill, but there are {count}"
        )));
    }
    if import.options.dry_run {
        storage::preview(|library| import.take_all(library, &gathered))
    } else {
        import.take_all(&storage::library()?, &gathered)
    }
}

impl Import {
    fn take_all(&self, library: &Library, gathered: &Gathered) -> Outcome {
        let operator = operator();
        let door = library.door(&operator);
        let mut report = Report::new(self.options.dry_run);
        report.skipped(&gathered.skipped);
        for (path, error) in &gathered.refused {
            report.refused(path, error);
        }

        let sources = &gathered.sources;
        let mut batch = Batch::default();
        let mut written = Vec::new();
        for (done, (source, id)) in (1..).zip(sources.iter().zip(self.ids(door, sources))) {
            match source.read(id) {
                Ok(mut item) => {
                    item.meta.core = self.core && !item.meta.is_skill();
                    item.meta.project = self.project.clone();
                    batch.add(&source.path, item);
                }
                Err(error) => report.refused(&source.path, &error),
            }
            if batch.is_full() {
                written.extend(self.commit(door, std::mem::take(&mut batch), &mut report)?);
                remark(&format!("{done} of {} done", sources.len()));
            }
        }
        written.extend(self.commit(door, batch, &mut report)?);
        for brief in door.briefs_too_long_with(&written) {
            remark(&format!("warning: {brief}"));
        }
        report.conclude()
    }

    fn ids(&self, door: Door, sources: &[Source]) -> Vec<EntryId> {
        if let Some(id) = &self.id {
            return vec![id.clone()];
        }
        let found: Vec<Found> = sources.iter().map(|source| source.found.clone()).collect();
        door.import_ids(
            &found,
            self.project.as_ref(),
            self.options,
            &OnDisk(sources),
        )
    }

    /// Returns the entries that were written.
    fn commit(&self, door: Door, batch: Batch, report: &mut Report) -> Outcome<Vec<Metadata>> {
        let outcomes = door.import(&batch.items, self.options)?;
        let mut written = Vec::new();
        for ((path, item), outcome) in batch.paths.iter().zip(&batch.items).zip(outcomes) {
            match outcome {
                Ok(taken) => {
                    report.taken(path, item, &taken);
                    if taken.outcome != Imported::Unchanged && !self.options.dry_run {
                        written.push(taken.meta);
                    }
                }
                Err(error) => report.refused(path, &error),
            }
        }
        Ok(written)
    }
}

#[derive(Default)]
struct Batch<'a> {
    paths: Vec<&'a Path>,
    items: Vec<Incoming>,
    files: usize,
    bytes: usize,
}

impl<'a> Batch<'a> {
    fn add(&mut self, path: &'a Path, item: Incoming) {
        let further_bytes: usize = item.files.iter().map(|file| file.bytes.len()).sum();
        self.files += 1 + item.files.len();
        self.bytes += item.text.len() + further_bytes;
        self.paths.push(path);
        self.items.push(item);
    }

    fn is_full(&self) -> bool {
        self.files >= BATCH_FILES || self.bytes >= BATCH_BYTES
    }
}
