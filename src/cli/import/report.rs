//! What `import` tells the user: a line for each file, and a summary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cli::{Failure, Outcome, one_line, print, remark};
use crate::entry::{Error, Frontmatter, MARKDOWN};
use crate::library::import::{Imported, Incoming, Taken};
use crate::library::skill;

/// More files of one type that are skipped for one reason share a line.
const SKIPPED_LINES: usize = 5;

pub struct Report {
    dry_run: bool,
    taken: usize,
    refused: usize,
}

impl Report {
    pub fn new(dry_run: bool) -> Self {
        Self {
            dry_run,
            taken: 0,
            refused: 0,
        }
    }

    pub fn skipped(&self, files: &[(PathBuf, &str)]) {
        let mut groups: BTreeMap<(String, &str), Vec<&Path>> = BTreeMap::new();
        for (path, why) in files {
            let extension = path.extension().unwrap_or_default().to_string_lossy();
            let group = groups.entry((extension.to_lowercase(), why));
            group.or_default().push(path);
        }
        for ((extension, why), paths) in groups {
            if paths.len() <= SKIPPED_LINES {
                for path in paths {
                    line("skipped", path, why);
                }
                continue;
            }
            let others = match extension.as_str() {
                "" => format!("{} more files with no extension", paths.len() - 1),
                _ => format!("{} more .{extension} files", paths.len() - 1),
            };
            line(
                "skipped",
                paths[0],
                &format!("{why} The same goes for {others}."),
            );
        }
    }

    pub fn refused(&mut self, path: &Path, error: &Error) {
        self.refused += 1;
        line("refused", path, &error.to_string());
    }

    pub fn taken(&mut self, path: &Path, item: &Incoming, taken: &Taken) {
        self.taken += 1;
        let verb = match (taken.outcome, self.dry_run) {
            (Imported::Created, false) => "created",
            (Imported::Created, true) => "would create",
            (Imported::Updated, false) => "updated",
            (Imported::Updated, true) => "would update",
            (Imported::Unchanged, _) => "unchanged",
        };
        let meta = &taken.meta;
        line(verb, path, meta.id.as_str());
        if taken.outcome == Imported::Unchanged {
            return;
        }
        for file in &item.files {
            let size = format!("{} bytes", file.bytes.len());
            line("  with", &path.join(file.path.as_str()), &size);
        }
        for warning in &taken.warnings {
            line("  warning", path, &warning.to_string());
        }
        if let Some(warning) = skill::name_warning(&meta.id).filter(|_| meta.is_skill()) {
            line("  note", path, &warning);
        }
        if meta.mime_type == MARKDOWN && Frontmatter::is_broken(&item.text) {
            let note = if Frontmatter::of(&item.text).fields.is_empty() {
                "Its frontmatter is not valid YAML, and was ignored."
            } else {
                "Its frontmatter is not valid YAML, but was understood. Strict clients need quotes around its values."
            };
            line("  note", path, note);
        }
    }

    pub fn conclude(&self) -> Outcome {
        let mut summary = format!("{} taken, {} refused", self.taken, self.refused);
        if self.dry_run {
            summary.push_str("; a dry run changes nothing");
        }
        match (self.taken, self.refused) {
            (0, 0) => Err(Failure::Failed(
                "found no Markdown, JSON, YAML, CSS or text file, and no skill folder".into(),
            )),
            (_, 0) => {
                remark(&summary);
                Ok(())
            }
            _ => Err(Failure::Failed(summary)),
        }
    }
}

/// A reader that leaves does not stop the import halfway.
pub fn line(verb: &str, path: &Path, detail: &str) {
    let line = one_line(&format!("{verb:12} {}: {detail}", path.display()));
    let _ = print(&(line + "\n"));
}
