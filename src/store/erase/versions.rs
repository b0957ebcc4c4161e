//! Erasing earlier versions, with the audit lines of the writes that made and replaced them.

use std::collections::{HashMap, HashSet};

use super::job::{Job, LineEdit, is_proposal, whole_tree};
use crate::entry::{EntryId, Error, RelPath, Result, Revision, Target, Timestamp, json};
use crate::sort::StableSort;
use crate::store::disk::FileKind;
use crate::store::history::{if_intact, is_snapshot_name};
use crate::store::proposals::Proposal;
use crate::store::{AuditLine, Catalog, Snapshot, audit, layout, unreadable};

/// Where a history that was shortened now begins.
#[derive(Default)]
struct Cut {
    /// When the newest erased version was replaced.
    until: Timestamp,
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

    let mut cuts = HashMap::new();
    for (target, paths) in histories {
        if paths.len() > keep {
            let cut = shorten(job, paths, keep)?;
            job.mark_erased_history(&target, cut.until)?;
            cuts.insert(target, cut);
        }
    }
    // A decided proposal holds a version too.
    for (path, stat) in tree.iter().filter(|(path, stat)| is_proposal(path, stat)) {
        if let Some((proposal, _)) =
            if_intact(Proposal::read(job.disk, path)).map_err(unreadable)?
            && let Some(cut) = cuts.get(&proposal.target())
            && !proposal.is_waiting()
            && proposal.at <= cut.until
        {
            job.remove(path, stat.kind);
        }
    }
    job.report.removed.stable_sort_by(Ord::cmp);
    job.rewrite_log(|line| {
        let Some(line) = audit::parse(line) else {
            return LineEdit::Keep;
        };
        match line.target().and_then(|target| cuts.get(&target)) {
            Some(cut) => cut.edit_for(line),
            None => LineEdit::Keep,
        }
    })
}

fn shorten(job: &mut Job, paths: Vec<RelPath>, keep: usize) -> Result<Cut> {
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
    let mut cut = Cut::default();
    for (saved_at, path, _) in old {
        job.remove(path, FileKind::File);
        cut.until = *saved_at;
    }
    cut.staying
        .extend(new.iter().map(|(.., revision)| revision));
    Ok(cut)
}

impl Cut {
    fn edit_for(&self, mut line: AuditLine) -> LineEdit {
        let is_gone =
            |revision: &String| revision.parse().is_ok_and(|it| !self.staying.contains(&it));
        let is_metadata = line.metadata.is_some();
        let lost_its_snapshot = !is_metadata && line.from_revision.as_ref().is_some_and(is_gone);
        if line.at > self.until && !lost_its_snapshot {
            return LineEdit::Keep;
        }
        // Creations and metadata changes stay: they decide how much history a limited caller sees.
        if !is_metadata && !line.action.is_creation() {
            return LineEdit::Remove;
        }
        let from = line.from_revision.take_if(|from| is_gone(from));
        let to = line
            .to_revision
            .take_if(|to| line.at < self.until && is_gone(to));
        match from.or(to) {
            Some(_) => LineEdit::Replace(json::to_line(&line).into_bytes()),
            None => LineEdit::Keep,
        }
    }
}
