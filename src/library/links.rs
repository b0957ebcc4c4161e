//! Where a relative link in an entry leads: to an entry of the same project, else to a shared one.
//! It never leads to another project, whose files often have the same names.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{Door, Entries};
use crate::entry::{EntryId, Metadata, Project, RelPath, SKILL_FILE, Target};
use crate::sort::StableSort;

/// A link with more folders than this leads nowhere, which bounds the work for each.
const MAX_FOLDERS: usize = 32;

pub struct LinkResolver<'a> {
    door: Door<'a>,
    entries: &'a Entries,
    /// Each is made for the first link that needs it.
    indexes: RefCell<HashMap<Option<Project>, LinkIndex<'a>>>,
    skill_files: RefCell<HashMap<&'a EntryId, Vec<RelPath>>>,
}

/// The entries of one project, or the shared ones.
#[derive(Default)]
struct LinkIndex<'a> {
    /// Documents by their file, and skills by their folder.
    by_path: HashMap<&'a str, &'a Metadata>,
    by_name: HashMap<&'a str, &'a Metadata>,
}

pub enum LinkTarget {
    Text(Target),
    /// A folder in this skill.
    Folder(EntryId),
}

impl<'a> LinkResolver<'a> {
    pub fn new(door: Door<'a>, entries: &'a Entries) -> Self {
        Self {
            door,
            entries,
            indexes: RefCell::default(),
            skill_files: RefCell::default(),
        }
    }

    /// Where a link in this entry leads, or one in this file of a skill.
    pub fn find(&self, from: &Metadata, file: Option<&RelPath>, link: &str) -> Option<LinkTarget> {
        if link.split('/').count() > MAX_FOLDERS {
            return None;
        }
        let paths = candidate_paths(from, file, link);
        let mut indexes = self.indexes.borrow_mut();
        let mut projects = from.project.as_ref().map(Some).into_iter().chain([None]);
        projects.find_map(|project| {
            let index = indexes
                .entry(project.cloned())
                .or_insert_with(|| LinkIndex::new(self.entries, project));
            let placed = paths.iter().find_map(|path| self.at_path(index, path));
            placed.or_else(|| self.by_name(index, link))
        })
    }

    fn at_path(&self, index: &LinkIndex<'a>, path: &str) -> Option<LinkTarget> {
        let folder_ends = path.rmatch_indices('/').map(|(at, _)| at);
        let found = [path.len()].into_iter().chain(folder_ends).find_map(|end| {
            let meta = index.by_path.get(&path[..end])?;
            self.within(meta, path[end..].trim_start_matches('/'))
        });
        let file = |name: &str| index.by_path.get(&*format!("{path}/{name}"));
        found.or_else(|| self.within(file("README.md").or(file("index.md"))?, ""))
    }

    /// `farben`, `Farben.md` and `../farben/SKILL.md` all name the entry `farben`.
    fn by_name(&self, index: &LinkIndex<'a>, link: &str) -> Option<LinkTarget> {
        let names: Vec<&str> = link.split('/').filter(|name| !name.is_empty()).collect();
        (0..names.len()).rev().find_map(|at| {
            let name = names[at].strip_suffix(".md").unwrap_or(names[at]);
            let meta = index.by_name.get(EntryId::from_name(name).ok()?.as_str())?;
            self.within(meta, &names[at + 1..].join("/"))
        })
    }

    /// The entry itself for an empty `path`, else that file or folder of a skill.
    fn within(&self, meta: &'a Metadata, path: &str) -> Option<LinkTarget> {
        if path.is_empty() || (meta.is_skill() && path == SKILL_FILE) {
            return Some(LinkTarget::Text(Target::from(&meta.id)));
        }
        let mut skill_files = self.skill_files.borrow_mut();
        let files = skill_files.entry(&meta.id).or_insert_with(|| {
            let files = self.door.files(meta).unwrap_or_default();
            files.into_iter().map(|(file, _)| file).collect()
        });
        if let Some(file) = files.iter().find(|file| file.as_str() == path) {
            let target = Target::new(meta.id.clone(), Some(file.clone()));
            return Some(LinkTarget::Text(target));
        }
        let folder = format!("{path}/");
        let is_folder = files.iter().any(|file| file.as_str().starts_with(&folder));
        is_folder.then(|| LinkTarget::Folder(meta.id.clone()))
    }
}

impl<'a> LinkIndex<'a> {
    fn new(entries: &'a Entries, project: Option<&Project>) -> Self {
        let mut members: Vec<&Metadata> = entries.iter().map(|entry| &entry.meta).collect();
        members.retain(|meta| meta.project.as_ref() == project);
        // A later one replaces an earlier one of the same name, so archived ones come first.
        members.stable_sort_by_key(|meta| !meta.archived);
        let mut index = Self::default();
        for meta in members {
            for path in paths(meta) {
                let folder = path.strip_suffix(SKILL_FILE).filter(|_| meta.is_skill());
                let path = folder.map_or(path, |folder| folder.trim_end_matches('/'));
                index.by_path.insert(path, meta);
            }
            // An import puts the project in front of an id that is taken.
            let id = meta.id.as_str();
            index.by_name.insert(id, meta);
            let rest = project.and_then(|project| id.strip_prefix(project.as_str()));
            if let Some(short) = rest.and_then(|rest| rest.strip_prefix('-')) {
                index.by_name.insert(short, meta);
            }
        }
        index
    }
}

/// The paths that a link can mean, the likeliest first. Many are written from the root of their
/// skill or their repository, so the folders above the linking file count too.
fn candidate_paths(from: &Metadata, file: Option<&RelPath>, link: &str) -> Vec<String> {
    let mut folders = Vec::new();
    for path in paths(from) {
        let mut folder: Vec<&str> = path.split('/').collect();
        folder.pop();
        if let Some(file) = file {
            folder.extend(file.names());
            folder.pop();
        }
        folders.push(folder);
    }
    let mut starts: Vec<&[&str]> = folders.iter().map(Vec::as_slice).collect();
    if !link.starts_with("./") && !link.starts_with("../") {
        for folder in &folders {
            starts.extend((0..folder.len()).rev().map(|depth| &folder[..depth]));
        }
    }
    if link.starts_with('/') {
        starts.stable_sort_by_key(|folder| folder.len());
    }
    starts.iter().filter_map(|from| join(from, link)).collect()
}

/// The path that the entry was imported from, and its path in the store.
fn paths(meta: &Metadata) -> impl Iterator<Item = &str> {
    let paths = [meta.origin.as_deref(), Some(meta.path.as_str())];
    paths.into_iter().flatten()
}

/// `None` if the link climbs past the top.
fn join(folder: &[&str], link: &str) -> Option<String> {
    let mut names = folder.to_vec();
    for name in link.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}
