//! `import`: hands people's files to the library in batches, and reports on each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lexopt::{Arg, Parser, ValueExt};

use super::gather::{self, Source};
use super::{Failure, Outcome, one_line, print, remark, storage};
use crate::entry::{EntryId, Error, Frontmatter, MARKDOWN, Project, Result};
use crate::library::import::{ImportOptions, Imported, Incoming};
use crate::library::{Library, skill};

pub const HELP: &str = "
  import PATH...             Take in files, folders and skill folders
      --core                   new documents join the context
      --project NAME           new entries belong to this project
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
    /// Which path each id came from.
    origins: HashMap<EntryId, PathBuf>,
    batch: Vec<Incoming>,
    taken: usize,
    refused: usize,
}

pub fn run(mut args: Parser) -> Outcome {
    let (mut import, mut paths) = (Import::default(), Vec::new());
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Value(path) => paths.push(PathBuf::from(path)),
            Arg::Long("core") => import.core = true,
            Arg::Long("project") => import.project = Some(args.value()?.parse()?),
            Arg::Long("update") => import.options.update = true,
            Arg::Long("dry-run") => import.options.dry_run = true,
            _ => return Err(arg.unexpected().into()),
        }
    }
    if paths.is_empty() {
        return Err(Failure::Usage("name the files or folders to import".into()));
    }
    if import.options.dry_run {
        storage::preview(|library| import.take_all(library, &paths))
    } else {
        import.take_all(&storage::library()?, &paths)
    }
}

impl Import {
    fn take_all(mut self, library: &Library, paths: &[PathBuf]) -> Outcome {
        let sources: Vec<_> = paths.iter().flat_map(|path| gather::gather(path)).collect();
        let total = sources.len();
        for (done, (path, source)) in (1..).zip(sources) {
            self.add(path, source);
            if self.is_batch_full() {
                self.commit(library)?;
                remark(&format!("{done} of {total} done"));
            }
        }
        self.commit(library)?;
        self.conclude()
    }

    fn add(&mut self, path: PathBuf, source: Source) {
        let read = match source {
            Source::Document(mime_type) => gather::read_document(&path, mime_type),
            Source::Skill(main_file) => gather::read_skill(&path, &main_file),
            Source::Refused(error) => Err(error),
            Source::Skipped(why) => return report("skipped", &path, why),
        };
        match read.and_then(|item| self.claim(item, &path)) {
            Ok(item) => self.batch.extend(item),
            Err(error) => self.refuse(&path, &error),
        }
    }

    /// `None` if the same path was named before.
    fn claim(&mut self, mut item: Incoming, path: &Path) -> Result<Option<Incoming>> {
        let id = &item.meta.id;
        match self.origins.get(id) {
            Some(first) if first == path => return Ok(None),
            Some(first) => {
                return Err(Error::refused(format!(
                    "{} has the id {id} too. Rename one.",
                    first.display()
                )));
            }
            None => drop(self.origins.insert(id.clone(), path.into())),
        }
        (item.meta.core, item.meta.project) =
            (self.core && !item.meta.is_skill(), self.project.clone());
        Ok(Some(item))
    }

    fn is_batch_full(&self) -> bool {
        let sizes = || {
            self.batch.iter().flat_map(|item| {
                item.files
                    .iter()
                    .map(|file| file.bytes.len())
                    .chain([item.text.len()])
            })
        };
        sizes().count() >= BATCH_FILES || sizes().sum::<usize>() >= BATCH_BYTES
    }

    fn commit(&mut self, library: &Library) -> Outcome {
        let batch = std::mem::take(&mut self.batch);
        for (item, outcome) in batch.iter().zip(
            library
                .door(&super::operator())
                .import(&batch, self.options)?,
        ) {
            let path = self.origins[&item.meta.id].clone();
            let verb = match (outcome, self.options.dry_run) {
                (Ok(Imported::Created), false) => "created",
                (Ok(Imported::Created), true) => "would create",
                (Ok(Imported::Updated), false) => "updated",
                (Ok(Imported::Updated), true) => "would update",
                (Ok(Imported::Unchanged), _) => "unchanged",
                (Err(error), _) => {
                    self.refuse(&path, &error);
                    continue;
                }
            };
            self.taken += 1;
            report_taken(verb, &path, item);
        }
        Ok(())
    }

    fn refuse(&mut self, path: &Path, error: &Error) {
        self.refused += 1;
        report("refused", path, &error.to_string());
    }

    fn conclude(&self) -> Outcome {
        let dry = if self.options.dry_run {
            "; a dry run changes nothing"
        } else {
            ""
        };
        let summary = format!("{} taken, {} refused{dry}", self.taken, self.refused);
        match (self.taken, self.refused) {
            (0, 0) => Err(Failure::Failed(
                "found no Markdown, JSON, CSS or text file, and no skill folder".into(),
            )),
            (_, 0) => {
                remark(&summary);
                Ok(())
            }
            _ => Err(Failure::Failed(summary)),
        }
    }
}

fn report_taken(verb: &str, path: &Path, Incoming { meta, text, files }: &Incoming) {
    report(
        verb,
        path,
        &skill::name_warning(&meta.id)
            .filter(|_| meta.is_skill())
            .unwrap_or(meta.id.to_string()),
    );
    for file in files {
        report(
            "  with",
            &path.join(file.path.as_str()),
            &format!("{} bytes", file.bytes.len()),
        );
    }
    if meta.mime_type == MARKDOWN && Frontmatter::is_broken(text) {
        report(
            "  note",
            path,
            "Its frontmatter is not valid YAML, and gives no title. Quote values that have a colon.",
        );
    }
}

/// A reader that leaves does not stop the import halfway.
fn report(verb: &str, path: &Path, detail: &str) {
    let _ = print(&(one_line(&format!("{verb:12} {}: {detail}", path.display())) + "\n"));
}
