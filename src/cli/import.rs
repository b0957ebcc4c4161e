//! `import`: passes people's files to the library in batches.

use std::path::{Path, PathBuf};

use lexopt::{Arg, Parser, ValueExt};

use super::{Outcome, failed, operator, remark, storage, usage};
use crate::entry::{EntryId, Metadata, Project};
use crate::library::import::{Found, ImportItem, ImportOptions, ImportOutcome, ImportedEntry};
use crate::library::{Door, Library, skill};
use crate::sources::{FileReport, FoundFiles, ImportSource, OnDisk, gather, notes};
use crate::text::runs;

pub const HELP: &str = "
  import PATH...             Take in files, folders and skill folders
      --core                   the documents join the context
      --project NAME           the entries belong to this project
      --id ID                  the id of a single file or skill
      --exclude GLOB           skip what matches, as a line of .gitignore does
      --update                 replace content that differs; an export is merged
      --force                  update, also over another's change
      --dry-run                only report";

/// One commit takes about this much. It bounds the memory, and how long other writers wait.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Import {
    options: ImportOptions,
    project: Option<Project>,
    id: Option<EntryId>,
    report: FileReport,
    /// The entries that this run has changed so far.
    written: Vec<Metadata>,
}

pub fn run(mut args: Parser) -> Outcome {
    let mut import = Import::default();
    let mut paths = Vec::new();
    let mut excludes = Vec::new();
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Value(path) => paths.push(PathBuf::from(path)),
            Arg::Long("core") => import.options.core = true,
            Arg::Long("project") => import.project = Some(args.value()?.parse()?),
            Arg::Long("id") => import.id = Some(args.value()?.parse()?),
            Arg::Long("update") => import.options.update = true,
            Arg::Long("force") => (import.options.update, import.options.force) = (true, true),
            Arg::Long("exclude") => excludes.push(args.value()?.parse()?),
            Arg::Long("dry-run") => import.options.dry_run = true,
            _ => return Err(arg.unexpected().into()),
        }
    }
    if paths.is_empty() {
        return Err(usage("name the files or folders to import"));
    }
    let gathered = gather(&paths, &excludes);
    if import.id.is_some() && gathered.sources.len() > 1 {
        let count = gathered.sources.len();
        return Err(usage(format!(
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
    fn take_all(mut self, library: &Library, gathered: &FoundFiles) -> Outcome {
        let operator = operator();
        let door = library.door(&operator);
        self.report.skip(&gathered.skipped);
        for (path, error) in &gathered.refused {
            self.report.refuse(path, error);
        }

        let sources = &gathered.sources;
        let mut paths = Vec::new();
        let mut items = Vec::new();
        for (done, (source, id)) in (1..).zip(sources.iter().zip(self.ids(door, sources))) {
            match source.read(id) {
                Ok(mut item) => {
                    item.meta.core |= self.options.core && !item.meta.is_skill();
                    item.meta.project = self.project.clone();
                    paths.push(source.path.as_path());
                    items.push(item);
                }
                Err(error) => self.report.refuse(&source.path, &error),
            }
            if is_full_batch(&items) {
                self.commit(door, &paths, &items)?;
                paths.clear();
                items.clear();
                self.report.progress(done, sources.len());
            }
        }
        self.commit(door, &paths, &items)?;
        for brief in door.briefs_too_long_with(&self.written) {
            remark(&format!("warning: {brief}"));
        }
        let summary = self.report.summary(self.options.dry_run);
        match (self.report.taken, self.report.refused) {
            (0, 0) => Err(failed(
                "found no Markdown, AsciiDoc, JSON, YAML, CSS or text file, and no skill folder",
            )),
            (_, 0) => {
                remark(&summary);
                Ok(())
            }
            _ => Err(failed(summary)),
        }
    }

    fn ids(&self, door: Door, sources: &[ImportSource]) -> Vec<EntryId> {
        if let Some(id) = &self.id {
            return vec![id.clone()];
        }
        let found: Vec<Found> = sources.iter().map(|source| source.found.clone()).collect();
        let project = self.project.as_ref();
        door.import_ids(&found, project, self.options, &OnDisk(sources))
    }

    fn commit(&mut self, door: Door, paths: &[&Path], items: &[ImportItem]) -> Outcome {
        let outcomes = door.import(items, self.options)?;
        for ((path, item), outcome) in paths.iter().zip(items).zip(outcomes) {
            match outcome {
                Ok(taken) => {
                    self.describe(door, path, item, &taken);
                    let is_changed = taken.outcome != ImportOutcome::Unchanged;
                    if (is_changed || taken.is_made_core) && !self.options.dry_run {
                        self.written.push(taken.meta);
                    }
                }
                Err(error) => self.report.refuse(path, &error),
            }
        }
        Ok(())
    }

    fn describe(&mut self, door: Door, path: &Path, item: &ImportItem, taken: &ImportedEntry) {
        let (done, intended) = match taken.outcome {
            ImportOutcome::Created => ("created", "would create"),
            ImportOutcome::Updated => ("updated", "would update"),
            ImportOutcome::Merged => ("merged", "would merge"),
            ImportOutcome::Unchanged if taken.is_made_core => ("updated", "would update"),
            ImportOutcome::Unchanged => ("unchanged", "unchanged"),
        };
        let meta = &taken.meta;
        let verb = if self.options.dry_run { intended } else { done };
        let report = &mut self.report;
        report.take(verb, path, &meta.id);
        if taken.is_made_core {
            report.note(path, "It becomes a core document.");
        } else if self.options.core && meta.is_skill() {
            let note = "--core does not apply to a skill: every context has it.";
            report.note(path, note);
        }
        if self.options.core && meta.archived {
            report.note(path, "It is archived, so no context has it.");
        }
        if taken.outcome == ImportOutcome::Unchanged {
            return;
        }
        for file in &item.files {
            let size = format!("{} bytes", file.bytes.len());
            report.line("  with", path.join(file.path.as_str()), size);
        }
        for warning in &taken.warnings {
            report.line("  warning", path, warning);
        }
        if let Some(warning) = skill::name_warning(&meta.id).filter(|_| meta.is_skill()) {
            report.note(path, warning);
        }
        for note in notes(item) {
            report.note(path, note);
        }
        let reasons = door.runs(meta).unwrap_or_default();
        if !reasons.is_empty() {
            let warning = format!("This skill runs by itself: {}.", runs::listed(&reasons));
            report.line("  warning", path, warning);
        }
    }
}

fn is_full_batch(items: &[ImportItem]) -> bool {
    let contents = || items.iter().flat_map(ImportItem::contents);
    let bytes: usize = contents().map(|(_, bytes)| bytes.len()).sum();
    contents().count() >= BATCH_FILES || bytes >= BATCH_BYTES
}
