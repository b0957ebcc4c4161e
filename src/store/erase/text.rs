//! Erasing a text. Each version that held it gets a new revision, which replaces the old one
//! in the audit log and the proposals.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::job::{Job, LineEdit, is_proposal, whole_tree};
use super::needle::Needle;
use crate::entry::{
    Error, Project, RelPath, Result, Revision, SKILL_FILE, Target, json, without_bom,
};
use crate::store::disk::{FileKind, Stat};
use crate::store::layout::{self, ACCESS, BASELINES, HISTORY, MANIFEST};
use crate::store::proposals::Proposal;
use crate::store::{Catalog, Snapshot, audit, baseline, manifest};

/// Fields whose values the store chooses. They can hold the text only by chance, and must stay valid.
const FIXED_FIELDS: &[&str] = &[
    "id",
    "entry",
    "kind",
    "action",
    "at",
    "savedAt",
    "mimeType",
    "proposal",
    "warnings",
    "runs",
    "call",
    "erasedIds",
];
const REVISION_FIELDS: &[&str] = &["revision", "fromRevision", "toRevision", "base"];

pub fn erase(job: &mut Job, catalog: &Catalog, needle: &Needle) -> Result<()> {
    let tree = whole_tree(job.disk)?;
    refuse_names(catalog, &tree, needle)?;
    let mut eraser = Eraser {
        needle,
        revisions: HashMap::new(),
    };
    let outdated = baselines_of_renamed(catalog, &tree, needle);

    let mut records = Vec::new();
    for (path, stat) in &tree {
        let top = path.names().next().unwrap_or_default();
        match top {
            _ if stat.kind == FileKind::Dir && eraser.path(path) != *path => {
                job.remove(path, stat.kind);
            }
            _ if stat.kind != FileKind::File => {}
            // Replacing bytes there would break tokens and repositories.
            _ if top == ACCESS || path.names().any(|name| name == ".git") => {
                if job.disk.read(path).is_ok_and(|bytes| needle.is_in(bytes)) {
                    job.report.left_alone.push(eraser.path(path));
                }
            }
            _ if *path == layout::baseline_manifest() => {}
            _ if top == MANIFEST || is_proposal(path, stat) => records.push((path, stat)),
            HISTORY => eraser.snapshot(job, path, stat)?,
            BASELINES if outdated.contains(path) => job.remove(path, stat.kind),
            BASELINES => eraser.baseline(job, path, stat)?,
            _ => eraser.plain_file(job, path, stat)?,
        }
    }
    // These name revisions, which are all known now.
    for (path, stat) in records {
        match path.as_str() {
            MANIFEST => eraser.manifest(job, path, stat)?,
            _ => eraser.proposal(job, path, stat)?,
        }
    }
    let mut former_id = None;
    job.rewrite_log(|line| {
        if needle.is_in(line)
            && let Some(line) = audit::parse(line)
            && needle.is_in(&line.id)
        {
            former_id = Some(line.id);
        }
        eraser
            .json(line, json::to_line)
            .map_or(LineEdit::Keep, LineEdit::Replace)
    })?;
    former_id.map_or(Ok(()), |id| Err(part_of_id(&id)))
}

/// `[erased]` is not valid in an id or a project's name, so a text that is part of one is refused.
fn refuse_names(catalog: &Catalog, tree: &[(RelPath, Stat)], needle: &Needle) -> Result<()> {
    let rows = || catalog.entries().iter().map(|entry| &entry.meta);
    let mut projects = rows().filter_map(|row| row.project.as_ref());
    if let Some(project) = projects.find(|project| needle.is_in(project.as_str())) {
        return Err(Error::refused(format!(
            "The text is part of a project's name. Nothing was erased. \
             First move its entries, or run `design-mcp erase project {project}`."
        )));
    }
    let former = tree.iter().filter_map(|(path, _)| layout::id_in(path));
    let mut ids = rows().map(|row| row.id.as_str()).chain(former);
    ids.find(|id| needle.is_in(id))
        .map_or(Ok(()), |id| Err(part_of_id(id)))
}

fn part_of_id(id: &str) -> Error {
    Error::refused(format!(
        "The text is part of an entry's id. Nothing was erased. \
         First run `design-mcp erase entry {id}`."
    ))
}

/// A baseline is named by a hash of its file's name, so those of renamed files are written
/// again after the erase.
fn baselines_of_renamed(
    catalog: &Catalog,
    tree: &[(RelPath, Stat)],
    needle: &Needle,
) -> HashSet<RelPath> {
    let paths = tree.iter().map(|(path, _)| path);
    let named: Vec<&RelPath> = paths.filter(|path| needle.is_in(path.as_str())).collect();
    let mut copies = HashSet::new();
    for entry in catalog.entries() {
        let Some(folder) = entry.meta.folder() else {
            continue;
        };
        for file in named.iter().filter_map(|path| path.below(&folder)) {
            if !file.is_skill_file() && needle.is_in(file.as_str()) {
                let target = Target::new(entry.meta.id.clone(), Some(file));
                copies.extend([layout::baseline(&target), layout::erased_history(&target)]);
            }
        }
    }
    copies
}

struct Eraser<'a> {
    needle: &'a Needle,
    /// The new revision of each content that held the text, by its old one.
    revisions: HashMap<Revision, Revision>,
}

impl Eraser<'_> {
    /// The path without the text. Standard names such as `documents` and `SKILL.md` are kept.
    fn path(&self, path: &RelPath) -> RelPath {
        match path.as_str().split_once('/') {
            Some((top, rest)) if layout::is_standard(top) => {
                RelPath::trusted(format!("{top}/{}", self.file_name(rest)))
            }
            None if layout::is_standard(path.as_str()) => path.clone(),
            _ => RelPath::trusted(self.file_name(path.as_str())),
        }
    }

    fn file_name(&self, name: &str) -> String {
        match name.strip_suffix(SKILL_FILE) {
            Some(folder) => self.needle.redact_str(folder) + SKILL_FILE,
            None => self.needle.redact_str(name),
        }
    }

    fn target(&self, target: &Target) -> Target {
        let file = target.file.as_ref();
        let file = file.map(|file| RelPath::trusted(self.file_name(file.as_str())));
        Target::new(target.id.clone(), file)
    }

    /// `None` if the content does not hold the text.
    fn content(&mut self, old: &[u8]) -> Option<Vec<u8>> {
        let new = self.needle.is_in(old).then(|| self.needle.redact(old))?;
        self.revisions.insert(Revision::of(old), Revision::of(&new));
        Some(new)
    }

    fn plain_file(&mut self, job: &mut Job, path: &RelPath, stat: &Stat) -> Result<()> {
        let to = self.path(path);
        let old = job.read(path, &to)?;
        let new = self.content(&old);
        if new.is_some() || to != *path {
            job.replace(path, to, new.as_ref().unwrap_or(&old), stat.mode)?;
            job.rewrite.guard(path.clone(), &old);
        }
        Ok(())
    }

    fn baseline(&mut self, job: &mut Job, path: &RelPath, stat: &Stat) -> Result<()> {
        let bytes = job.read(path, &self.path(path))?;
        let Some((header, old)) = baseline::decode(&bytes) else {
            return self.plain_file(job, path, stat);
        };
        let Some(new) = self.content(old) else {
            return Ok(());
        };
        let copy = baseline::encode(Revision::of(&new), header.at, &new);
        job.replace(path, path.clone(), &copy, stat.mode)
    }

    fn snapshot(&mut self, job: &mut Job, path: &RelPath, stat: &Stat) -> Result<()> {
        let bytes = job.read(path, &self.path(path))?;
        let (Some(target), Ok(old)) = (layout::history_of(path), Snapshot::decode(&bytes)) else {
            return self.damaged_record(job, path, stat);
        };
        let new_target = self.target(&target);
        let content = self.content(&old.content);
        let is_mentioned = self.json(&bytes, json::to_line).is_some();
        if content.is_none() && !is_mentioned && new_target == target {
            return Ok(());
        }
        let content = content.unwrap_or(old.content);
        let new = Snapshot {
            revision: Revision::of(&content),
            saved_at: old.saved_at,
            summary: self.needle.redact_str(&old.summary),
            actor: old.actor.map(|actor| self.needle.redact_str(&actor)),
            content,
        };
        let to = layout::snapshot(&new_target, new.saved_at, new.revision);
        job.replace(path, to, &new.encode(), stat.mode)
    }

    fn proposal(&self, job: &mut Job, path: &RelPath, stat: &Stat) -> Result<()> {
        let Some((old, content)) = job.read_proposal(path)? else {
            return self.damaged_record(job, path, stat);
        };
        let mut fields = json!(old);
        let is_mentioned = self.redact("", &mut fields);
        let project = old.project.as_ref().map_or("", Project::as_str);
        let is_named_so = self.needle.is_in(old.entry.as_str()) || self.needle.is_in(project);
        match serde_json::from_value::<Proposal>(fields) {
            Ok(_) if !is_mentioned && !is_named_so && !self.needle.is_in(&content) => Ok(()),
            Ok(mut new) if !is_named_so => {
                let content = self.needle.redact(&content);
                new.revision = Revision::of(&content);
                new.bytes = content.len();
                job.replace(path, path.clone(), &new.encode(&content), stat.mode)
            }
            // Without the text, it would propose nothing that can be stored.
            _ => {
                job.remove(path, stat.kind);
                Ok(())
            }
        }
    }

    fn damaged_record(&self, job: &mut Job, path: &RelPath, stat: &Stat) -> Result<()> {
        let to = self.path(path);
        let old = job.read(path, &to)?;
        match self.json(&old, json::to_line) {
            None if to == *path => Ok(()),
            new => job.replace(path, to, &new.unwrap_or(old), stat.mode),
        }
    }

    fn manifest(&self, job: &mut Job, path: &RelPath, stat: &Stat) -> Result<()> {
        let old = job.read(path, path)?;
        let Some(new) = self.json(&old, |value| format!("{value:#}\n")) else {
            return Ok(());
        };
        manifest::parse(&new).map_err(|cause| {
            Error::refused(format!(
                "Without the text, {MANIFEST} would be damaged: {cause}. Nothing was erased."
            ))
        })?;
        job.replace_manifest(&old, &new, stat)
    }

    /// The file without the text, or `None` if it stays as it is. What is not JSON is taken as bytes.
    fn json(&self, old: &[u8], print: impl Fn(&Value) -> String) -> Option<Vec<u8>> {
        let text = str::from_utf8(old).map(without_bom).unwrap_or_default();
        let Ok(mut value) = serde_json::from_str::<Value>(text) else {
            return self.needle.is_in(old).then(|| self.needle.redact(old));
        };
        self.redact("", &mut value)
            .then(|| print(&value).into_bytes())
    }

    /// Returns whether the value of this `field` changed.
    fn redact(&self, field: &str, value: &mut Value) -> bool {
        let mut has_changed = false;
        match value {
            _ if FIXED_FIELDS.contains(&field) => {}
            Value::String(text) => {
                let new = self.field_text(field, text);
                has_changed = new != *text;
                *text = new;
            }
            Value::Array(items) => {
                for item in items {
                    has_changed |= self.redact(field, item);
                }
            }
            Value::Object(fields) => {
                for (name, item) in fields {
                    // An audit line has each changed field as `{"from": old, "to": new}`.
                    let is_side = item.is_string() && (name == "from" || name == "to");
                    has_changed |= self.redact(if is_side { field } else { name }, item);
                }
            }
            _ => {}
        }
        has_changed
    }

    fn field_text(&self, field: &str, text: &str) -> String {
        match (field, text.parse::<Revision>()) {
            (_, Ok(old)) if REVISION_FIELDS.contains(&field) => {
                let new = self.revisions.get(&old);
                new.map_or_else(|| text.into(), Revision::to_string)
            }
            ("relativePath", _) => {
                let old = RelPath::trusted(text.trim_start_matches("./"));
                let new = self.path(&old);
                if new == old {
                    text.into()
                } else {
                    new.to_string()
                }
            }
            // Not null, which means shared: that would show the history of that time to other clients.
            ("project", _) if self.needle.is_in(text) => "erased".into(),
            ("file", _) => self.file_name(text),
            _ => self.needle.redact_str(text),
        }
    }
}
