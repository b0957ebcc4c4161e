//! Erasing whole entries, with their files, history, audit lines and proposals.

use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::job::{Job, LineEdit, is_proposal, whole_tree};
use crate::entry::{EntryId, Error, Project, RelPath, Result, Revision};
use crate::store::disk::{Disk, parent};
use crate::store::layout::{self, DOCUMENTS, MANIFEST, SKILLS};
use crate::store::proposals::Proposed;
use crate::store::rewrite::EDITED_SUFFIX;
use crate::store::{Action, Catalog, Manifest, audit, baseline, manifest, unreadable};

/// The entry need not be in the manifest any more, and its files may be gone.
pub fn erase_entry(job: &mut Job, catalog: &Catalog, id: &EntryId) -> Result<()> {
    erase(job, catalog, std::slice::from_ref(id), None)?;
    require_match(job, &format!("an entry {id}"))
}

pub fn erase_project(job: &mut Job, catalog: &Catalog, project: &Project) -> Result<()> {
    let rows = catalog.entries().iter().map(|entry| &entry.meta);
    let own = rows.filter(|row| row.project.as_ref() == Some(project));
    let ids: Vec<EntryId> = own.map(|row| row.id.clone()).collect();
    erase(job, catalog, &ids, Some(project))?;
    require_match(job, &format!("a project {project}"))
}

fn require_match(job: &Job, subject: &str) -> Result<()> {
    if job.report.is_empty() {
        let message = format!("The store holds nothing of {subject}.");
        return Err(Error::NotFound(message));
    }
    Ok(())
}

fn erase(
    job: &mut Job,
    catalog: &Catalog,
    ids: &[EntryId],
    project: Option<&Project>,
) -> Result<()> {
    let erased_ids: HashSet<&str> = ids.iter().map(EntryId::as_str).collect();
    let unlisted: Vec<&EntryId> = ids.iter().filter(|id| catalog.get(id).is_none()).collect();
    let owners = owners(catalog);
    for (path, stat) in whole_tree(job.disk)? {
        let is_erased = if is_proposal(&path, &stat) {
            concerns(job, &path, &erased_ids, project)?
        } else {
            match owner(&owners, &path) {
                Some(id) => erased_ids.contains(id),
                None => unlisted
                    .iter()
                    .any(|id| is_leftover_of(job.disk, id, &path)),
            }
        };
        if is_erased {
            job.remove(&path, stat.kind);
        }
    }

    for id in ids {
        let title = catalog.get(id).map(|entry| entry.meta.title.clone());
        let title = title.unwrap_or_default();
        job.report.entries.push((id.clone(), title));
    }
    let is_listed = unlisted.len() < ids.len();
    if is_listed || !job.report.is_empty() {
        let path = layout::path(MANIFEST);
        let stat = job.disk.stat(&path).map_err(unreadable)?;
        let bytes = job.read(&path, &path)?;
        let old = Manifest::from_bytes(&bytes).map_err(manifest::damaged)?;
        job.replace_manifest(&bytes, &old.without(ids), &stat)?;
    }

    job.rewrite_log(|line| {
        let is_erased = match audit::parse(line) {
            Some(line) => {
                erased_ids.contains(&*line.id) && line.action.known() != Some(Action::Erase)
            }
            None => names_any(line, &erased_ids),
        };
        if is_erased {
            LineEdit::Remove
        } else {
            LineEdit::Keep
        }
    })
}

/// Whether the proposal at `path` is about one of the entries, or about the project.
fn concerns(
    job: &Job,
    path: &RelPath,
    ids: &HashSet<&str>,
    project: Option<&Project>,
) -> Result<bool> {
    let Some((proposal, _)) = job.read_proposal(path)? else {
        return Ok(names_any(&job.read(path, path)?, ids));
    };
    let moves_to = match &proposal.change {
        Proposed::Details { to, .. } => to.project.as_ref(),
        _ => None,
    };
    let is_of_project =
        project.is_some() && [proposal.project.as_ref(), moves_to].contains(&project);
    // Another project may have asked for the same id.
    let is_unaccepted_creation =
        matches!(proposal.change, Proposed::Create { .. }) && !proposal.is_accepted();
    let is_of_entry =
        ids.contains(proposal.entry.as_str()) && !(is_unaccepted_creation && project.is_some());
    Ok(is_of_project || is_of_entry)
}

/// Whether a record that is too damaged to parse has one of the ids in quotes.
fn names_any(bytes: &[u8], ids: &HashSet<&str>) -> bool {
    let is_named = |id: &&str| memmem::find(bytes, format!("\"{id}\"").as_bytes()).is_some();
    ids.iter().any(is_named)
}

/// The ids, by each entry's file and each skill's folder.
fn owners(catalog: &Catalog) -> HashMap<RelPath, &str> {
    let mut owners = HashMap::new();
    for entry in catalog.entries() {
        let id = entry.meta.id.as_str();
        owners.insert(entry.meta.path.clone(), id);
        owners.extend(entry.meta.folder().map(|folder| (folder, id)));
    }
    owners
}

/// The id of the entry that a file or folder belongs to.
fn owner<'a>(owners: &HashMap<RelPath, &'a str>, path: &'a RelPath) -> Option<&'a str> {
    let files = [path.clone(), edited_file(path)];
    let mut places = files.into_iter().chain(layout::folders_of(path));
    let owner = places.find_map(|place| owners.get(&place).copied());
    owner.or_else(|| layout::id_in(path))
}

/// Whether a file of no entry belonged to this one, whose row was removed by hand.
fn is_leftover_of(disk: &dyn Disk, id: &EntryId, path: &RelPath) -> bool {
    let has_its_content = || {
        let header = baseline::header(disk, &layout::baseline(&id.into())).ok()??;
        Some(Revision::of(&disk.read(path).ok()?) == header.revision)
    };
    match Vec::from_iter(path.names())[..] {
        [SKILLS, folder, ..] => folder == id.as_str(),
        [DOCUMENTS, name] if name.split('.').next() == Some(id.as_str()) => true,
        [DOCUMENTS, ..] => has_its_content() == Some(true),
        _ => false,
    }
}

/// The file of which this is an editor's backup or swap file, or else the path itself.
fn edited_file(path: &RelPath) -> RelPath {
    let name = path.name();
    let swapped = name
        .strip_prefix('.')
        .and_then(|name| name.strip_suffix(".swp"));
    let saved = name.strip_suffix(EDITED_SUFFIX).or(name.strip_suffix('~'));
    let original = swapped.or(saved).unwrap_or(name);
    parent(path).join(&RelPath::trusted(original))
}
