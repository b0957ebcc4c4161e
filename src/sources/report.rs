//! What a run tells the user: a line for each file, and a count at the end.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::console::{remark, say};
use crate::files::{EXCLUDED, IGNORED_BY_GIT};

/// More files of one type that are skipped for one reason share a line.
const SKIPPED_LINES: usize = 5;

#[derive(Default)]
pub struct FileReport {
    pub taken: usize,
    pub refused: usize,
    skipped: usize,
}

impl FileReport {
    pub fn line(&self, verb: &str, path: impl AsRef<Path>, detail: impl Display) {
        say(&format!("{verb:12} {}: {detail}", path.as_ref().display()));
    }

    /// A remark under a file's own line.
    pub fn note(&self, path: impl AsRef<Path>, note: impl Display) {
        self.line("  note", path, note);
    }

    pub fn take(&mut self, verb: &str, path: impl AsRef<Path>, detail: impl Display) {
        self.taken += 1;
        self.line(verb, path, detail);
    }

    pub fn refuse(&mut self, path: impl AsRef<Path>, why: impl Display) {
        self.fail("refused", path, why);
    }

    /// Counts as refused.
    pub fn fail(&mut self, verb: &str, path: impl AsRef<Path>, why: impl Display) {
        self.refused += 1;
        self.line(verb, path, why);
    }

    pub fn skip(&mut self, files: &[(PathBuf, &str)]) {
        self.skipped += files.len();
        let mut groups: BTreeMap<(String, &str), Vec<&Path>> = BTreeMap::new();
        for (path, why) in files {
            let kind = match path.extension() {
                _ if [IGNORED_BY_GIT, EXCLUDED].contains(why) => "files or folders".into(),
                Some(extension) => format!(".{} files", extension.to_string_lossy().to_lowercase()),
                None => "files with no extension".into(),
            };
            groups.entry((kind, why)).or_default().push(path);
        }
        for ((kind, why), paths) in groups {
            if paths.len() > SKIPPED_LINES {
                let others = paths.len() - 1;
                let detail = format!("{why} The same goes for {others} more {kind}.");
                self.line("skipped", paths[0], detail);
            } else {
                for path in paths {
                    self.line("skipped", path, why);
                }
            }
        }
    }

    pub fn progress(&self, done: usize, all: usize) {
        remark(&format!("{done} of {all} done"));
    }

    pub fn summary(&self, dry_run: bool) -> String {
        let mut summary = format!("{} taken, {} refused", self.taken, self.refused);
        if self.skipped > 0 {
            summary += &format!(", {} skipped", self.skipped);
        }
        if dry_run {
            summary += "; a dry run changes nothing";
        }
        summary
    }
}
