//! Where a relative link in an entry leads: to a file of its skill, or to another entry.

use std::collections::{HashMap, HashSet};

use super::frame::View;
use crate::entry::{EntryId, Metadata, RelPath, SKILL_FILE, Target};
use crate::library::Entries;
use crate::web::markdown::Links;

pub struct EntryLinks<'a> {
    view: &'a View<'a>,
    meta: &'a Metadata,
    /// The linking file's path in the store, and the one that it was imported from.
    starts: Vec<String>,
    /// The skill's files, by their path in the store.
    files: HashMap<String, RelPath>,
    /// Every entry, by both of its paths.
    places: HashMap<&'a str, &'a EntryId>,
    ids: HashSet<&'a EntryId>,
}

impl<'a> EntryLinks<'a> {
    pub fn new(view: &'a View, entries: &'a Entries, meta: &'a Metadata, from: &Target) -> Self {
        let mut starts: Vec<String> = paths(meta).map(String::from).collect();
        if let Some(file) = &from.file {
            starts = paths(meta)
                .filter_map(|path| resolve(path, file.as_str()))
                .collect();
        }
        let files = view.door.files(meta).unwrap_or_default().into_iter();
        let files =
            files.filter_map(|(file, _)| Some((resolve(meta.path.as_str(), file.as_str())?, file)));
        let all = || entries.iter().map(|entry| &entry.meta);
        let places = all().flat_map(|meta| paths(meta).map(|path| (path, &meta.id)));
        Self {
            view,
            meta,
            starts,
            files: files.collect(),
            places: places.collect(),
            ids: all().map(|meta| &meta.id).collect(),
        }
    }

    fn resolved(&self, link: &str) -> impl Iterator<Item = String> {
        self.starts.iter().filter_map(|start| resolve(start, link))
    }

    fn file(&self, link: &str) -> Option<Target> {
        let file = self.resolved(link).find_map(|path| self.files.get(&path))?;
        Some(Target::new(self.meta.id.clone(), Some(file.clone())))
    }

    fn entry(&self, link: &str) -> Option<Target> {
        let mut paths = self.resolved(link);
        let placed = paths.find_map(|path| self.places.get(path.as_str()).copied());
        placed.or_else(|| self.named(link)).map(Target::from)
    }

    /// `farben`, `Farben.md` and `../farben/SKILL.md` all name the entry `farben`.
    fn named(&self, link: &str) -> Option<&EntryId> {
        let name = link.rsplit('/').find(|name| *name != SKILL_FILE)?;
        let id = EntryId::from_name(name.strip_suffix(".md").unwrap_or(name)).ok()?;
        self.ids.get(&id).copied()
    }
}

impl Links for EntryLinks<'_> {
    fn link(&self, path: &str) -> Option<String> {
        let target = self.file(path).or_else(|| self.entry(path))?;
        Some(self.view.target_href(&target, ""))
    }

    fn image(&self, path: &str) -> Option<String> {
        let target = self.file(path)?;
        let is_image = target.file.as_ref()?.mime_type()?.starts_with("image/");
        is_image.then(|| self.view.target_href(&target, "/download"))
    }
}

fn paths(meta: &Metadata) -> impl Iterator<Item = &str> {
    let paths = [Some(meta.path.as_str()), meta.origin.as_deref()];
    paths.into_iter().flatten()
}

/// The path that `link` means in the file at `start`. `None` if it climbs past the top.
fn resolve(start: &str, link: &str) -> Option<String> {
    let mut names: Vec<&str> = start.split('/').collect();
    names.pop();
    for name in link.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}
