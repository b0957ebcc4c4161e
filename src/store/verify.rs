//! Checks a store without changing or locking it.
//!
//! The audit log's end is fixed first. Whatever its lines refer to was in place before that,
//! so a write that runs meanwhile cannot look like damage.

use std::collections::{HashMap, HashSet};
use std::io;

use super::disk::{Disk, FileKind, as_text, optional, parent};
use super::history::is_snapshot_name;
use super::layout::{self, ACCESS, AUDIT, BASELINES, HISTORY, LOCK, MANIFEST, PROPOSALS, STAGING};
use super::proposals::Proposal;
use super::seed::Addition;
use super::{AuditLine, Seed, Snapshot, audit, baseline, commit, rewrite};
use crate::entry::{Metadata, RelPath, Revision, Target, json};

#[derive(Debug, Default)]
pub struct Findings {
    /// Each says what is wrong and how to mend it.
    pub damage: Vec<String>,
    pub notes: Vec<String>,
    pub entries: usize,
    pub snapshots: usize,
    pub audit_lines: usize,
}

pub fn verify(disk: &dyn Disk, seed: &Seed) -> io::Result<Findings> {
    let log_inode = || disk.stat(&layout::path(AUDIT)).ok().map(|stat| stat.inode);
    loop {
        let before = log_inode();
        if rewrite::is_unfinished(disk) {
            let problem = format!(
                "{STAGING}/ holds an unfinished erase, so nothing was checked. The server's next \
                 request finishes it, and so does `design-mcp context`. Then verify again."
            );
            return Ok(Findings {
                damage: vec![problem],
                ..Findings::default()
            });
        }
        let findings = check(disk, seed);
        // An erase replaces the log and removes files, which would look like damage.
        if !rewrite::is_unfinished(disk) && log_inode() == before {
            return findings;
        }
    }
}

fn check(disk: &dyn Disk, seed: &Seed) -> io::Result<Findings> {
    let mut check = Verifier {
        disk,
        findings: Findings::default(),
        snapshots: HashSet::new(),
        last_written: HashMap::new(),
    };
    let audit_end = commit::finished_audit_len(disk)?;
    if commit::is_pending(disk)? {
        check.note(format!(
            "{STAGING}/ holds an unfinished write. The server finishes or discards it."
        ));
    }
    let rows = check.manifest(seed);
    check.files(rows.as_deref())?;
    let log = disk.stat(&layout::path(AUDIT));
    if log.is_ok_and(|stat| stat.kind == FileKind::File) {
        let ids: Option<HashSet<&str>> = rows
            .as_ref()
            .map(|rows| rows.iter().map(|row| row.id.as_str()).collect());
        audit::scan(disk, 0..audit_end, |number, _, line| {
            check.audit_line(number, line, ids.as_ref())
        })?;
    }
    for row in rows.iter().flatten() {
        check.entry(row);
    }
    Ok(check.findings)
}

struct Verifier<'a> {
    disk: &'a dyn Disk,
    findings: Findings,
    /// The folder and revision of each sound snapshot.
    snapshots: HashSet<(RelPath, Revision)>,
    /// By id, the revision that the audit log ends on.
    last_written: HashMap<String, String>,
}

impl Verifier<'_> {
    fn damage(&mut self, text: String) {
        self.findings.damage.push(text);
    }

    fn note(&mut self, text: String) {
        self.findings.notes.push(text);
    }

    /// The entries that a start would find. `None` if it would refuse.
    fn manifest(&mut self, seed: &Seed) -> Option<Vec<Metadata>> {
        let found = match seed.compare(self.disk) {
            Ok(found) => found,
            Err(cause) => {
                self.damage(cause.to_string());
                return None;
            }
        };
        if found.manifest.is_none() {
            self.note(format!(
                "There is no {MANIFEST}. The next start writes one."
            ));
        }
        let mut rows = found.rows;
        for Addition { meta, .. } in found.additions {
            let path = &meta.path;
            if self.disk.stat(path).is_ok() {
                self.note(format!(
                    "{path} has no manifest row. The next start adopts it."
                ));
                rows.push(meta);
            }
        }
        Some(rows)
    }

    fn files(&mut self, rows: Option<&[Metadata]>) -> io::Result<()> {
        let owned: HashSet<RelPath> = rows
            .unwrap_or_default()
            .iter()
            .map(|row| row.folder().unwrap_or_else(|| row.path.clone()))
            .collect();
        let is_owned = |path: &RelPath| {
            owned.contains(path) || layout::folders_of(path).any(|dir| owned.contains(&dir))
        };
        let ours_to_check =
            |path: &RelPath| ![ACCESS, STAGING, "lost+found"].contains(&path.as_str());
        for (path, stat) in self.disk.walk(&RelPath::root(), &ours_to_check)? {
            let name = path.as_str().escape_debug();
            match path.names().next().unwrap_or_default() {
                _ if stat.kind == FileKind::Other => self.damage(format!(
                    "{name} is a link or a special file. Remove it, or put a real file there."
                )),
                HISTORY if is_snapshot_name(path.name()) => self.snapshot(&path),
                BASELINES if !path.is_clutter() => self.baseline(&path),
                PROPOSALS if !path.is_clutter() => self.proposal(&path),
                MANIFEST | AUDIT | LOCK => {}
                _ if rows.is_none() || is_owned(&path) => {}
                _ => self.note(format!(
                    "{name} is a stray file of no entry. \
                     Add it with `design-mcp import`, or remove it."
                )),
            }
        }
        Ok(())
    }

    fn baseline(&mut self, path: &RelPath) {
        if !matches!(baseline::content(self.disk, path), Ok(Some(_))) {
            self.damage(format!(
                "{} does not match its hash. Remove it; the next write replaces it.",
                path.as_str().escape_debug()
            ));
        }
    }

    fn proposal(&mut self, path: &RelPath) {
        // A decided one can be removed at any moment.
        if let Err(cause) = optional(Proposal::read(self.disk, path)) {
            self.damage(format!(
                "{} is a damaged proposal: {cause}. Take it from a backup, or remove it.",
                path.as_str().escape_debug()
            ));
        }
    }

    fn snapshot(&mut self, path: &RelPath) {
        self.findings.snapshots += 1;
        match Snapshot::read(self.disk, path) {
            Ok(snapshot) => {
                self.snapshots.insert((parent(path), snapshot.revision));
            }
            Err(cause) => self.damage(format!(
                "{} is a damaged snapshot: {cause}. \
                 Take it from a backup, or remove it and its audit line.",
                path.as_str().escape_debug()
            )),
        }
    }

    fn audit_line(&mut self, number: usize, line: Option<AuditLine>, ids: Option<&HashSet<&str>>) {
        self.findings.audit_lines += 1;
        let target = line.as_ref().and_then(AuditLine::target);
        let (Some(line), Some(target)) = (line, target) else {
            return self.damage(format!(
                "{AUDIT} line {number} is torn or damaged. Correct it or delete it."
            ));
        };
        let replaced = line
            .from_revision
            .filter(|from| Some(from) != line.to_revision.as_ref());
        if let Some(from) = replaced.and_then(|from| from.parse::<Revision>().ok()) {
            let dir = layout::history(&target);
            if !self.snapshots.contains(&(dir.clone(), from)) {
                self.damage(format!(
                    "{AUDIT} line {number} replaced revision {} of {target}, \
                     but {dir}/ has no sound snapshot of it. Take that from a backup, or delete the line.",
                    from.short()
                ));
            }
        }
        if let (None, Some(to)) = (&target.file, line.to_revision) {
            let first_mention = self.last_written.insert(line.id, to).is_none();
            if first_mention && ids.is_some_and(|ids| !ids.contains(target.id.as_str())) {
                self.note(format!(
                    "{AUDIT} mentions {target}, which is not in {MANIFEST}. \
                     Add its row to get it back, or run `design-mcp erase entry {target}`."
                ));
            }
        }
    }

    fn entry(&mut self, row: &Metadata) {
        self.findings.entries += 1;
        let path = &row.path;
        let target = Target::from(&row.id);
        let text = match as_text(self.disk.read(path)) {
            Ok(text) => text,
            Err(cause) => {
                let copy = layout::baseline(&target);
                let mend = match baseline::content(self.disk, &copy) {
                    Ok(Some(_)) => {
                        format!("`tail -n +2 {copy}` prints its last write; save that there")
                    }
                    _ => "Put it back as UTF-8 text, from a backup or the seed".into(),
                };
                return self.damage(format!(
                    "{path}, the file of {target}, cannot be read: {cause}. {mend}. \
                     If it is meant to be gone, run `design-mcp erase entry {target}`."
                ));
            }
        };
        let revision = Revision::of(text.as_bytes()).to_string();
        if self
            .last_written
            .get(row.id.as_str())
            .is_some_and(|written| *written != revision)
        {
            self.note(format!(
                "{path} was edited by hand since its last write. The server keeps both versions."
            ));
        }
        if row.is_json() && json::check_document(&text).is_err() {
            self.note(format!(
                "{path} is not valid JSON. Correct it by hand or with an update."
            ));
        }
    }
}
