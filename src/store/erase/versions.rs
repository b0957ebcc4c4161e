//! Erasing earlier versions, with the audit lines of the writes that made and replaced them.

use std::collections::{HashMap, HashSet};

use super::job::{Job, LineEdit, is_proposal, whole_tree};
use crate::entry::{EntryId, Error, RelPath, Result, Revision, Target, Timestamp, json};
use crate::sort::StableSort;
use crate::store::disk::FileKind;
use crate::store::history::{if_intact, is_snapshot_name};
use crate::store::{AuditLine, Catalog, Snapshot, audit, layout, unreadable};

/// What is left of a history.
#[derive(Default)]
struct Shortened {
    /// When the newest erased version was replaced.
    erased_until: Timestamp,
    /// The revisions that still have a snapshot.
    staying: HashSet<Revision>,
}

pub fn erase(job: &mut Job, catalog: &Catalog, keep: usize, id: Option<&EntryId>) -> Result<()> {
    let mut histories: HashMap<Target, Vec<RelPath>> = HashMap::new();
    let tree = whole_tree(job.disk)?;
    for (path, stat) in &tree {
        if let Some(target) = layout::history_of(path)
            && stat.kind == FileKind::File
            && is_snapshot_name(path.name())
            && id.is_none_or(|id| *id == target.id)
        {
            histories.entry(target).or_default().push(path.clone());
        }
    }
    if let Some(id) = id
        && histories.is_empty()
        && catalog.get(id).is_none()
    {
        return Err(Error::NotFound(format!("No entry has the id {id}.")));
    }

    let mut shortened = HashMap::new();
    for (target, paths) in histories {
        if paths.len() > keep {
            let history = shorten(job, paths, keep)?;
            job.mark_erased_history(&target, history.erased_until)?;
            shortened.insert(target, history);
        }
    }
    // A decided proposal holds a version too.
    for (path, stat) in &tree {
        if is_proposal(path, stat)
            && let Some((proposal, _)) = job.read_proposal(path)?
            && let Some(history) = shortened.get(&proposal.target())
            && !proposal.is_waiting()
            && proposal.at <= history.erased_until
        {
            job.remove(path, stat.kind);
        }
    }
    job.report.removed.stable_sort_by(Ord::cmp);
    job.rewrite_log(|line| {
        let Some(line) = audit::parse(line) else {
            return LineEdit::Keep;
        };
        match line.target().and_then(|target| shortened.get(&target)) {
            Some(history) => history.edit_for(line),
            None => LineEdit::Keep,
        }
    })
}

fn shorten(job: &mut Job, paths: Vec<RelPath>, keep: usize) -> Result<Shortened> {
    let mut versions = Vec::new();
    for path in paths {
        match if_intact(Snapshot::read(job.disk, &path)).map_err(unreadable)? {
            Some(snapshot) => versions.push((snapshot.saved_at, path, snapshot.revision)),
            // A damaged snapshot has no known age, and nobody can read it.
            None => job.remove(&path, FileKind::File),
        }
    }
    versions.stable_sort_by_key(|(saved_at, path, _)| (*saved_at, path.clone()));
    let (old, new) = versions.split_at(versions.len().saturating_sub(keep));
    let mut history = Shortened::default();
    for (saved_at, path, _) in old {
        job.remove(path, FileKind::File);
        history.erased_until = *saved_at;
    }
    history
        .staying
        .extend(new.iter().map(|(.., revision)| revision));
    Ok(history)
}

impl Shortened {
    fn edit_for(&self, mut line: AuditLine) -> LineEdit {
        let is_gone =
            |revision: &String| revision.parse().is_ok_and(|it| !self.staying.contains(&it));
        let is_metadata = line.metadata.is_some();
        let lost_its_snapshot = !is_metadata && line.from_revision.as_ref().is_some_and(is_gone);
        if line.at > self.erased_until && !lost_its_snapshot {
            return LineEdit::Keep;
        }
        // Creations and metadata changes stay: they decide how much history a limited caller sees.
        if !is_metadata && !line.action.is_creation() {
            return LineEdit::Remove;
        }
        let from = line.from_revision.take_if(|from| is_gone(from));
        let to = line
            .to_revision
            .take_if(|to| line.at < self.erased_until && is_gone(to));
        match from.or(to) {
            Some(_) => LineEdit::Replace(json::to_line(&line).into_bytes()),
            None => LineEdit::Keep,
        }
    }
}
