//! Ids for the files that have no entry yet.

use std::collections::{HashMap, HashSet};

use super::found::Found;
use crate::entry::{EntryId, Project};

const MOST_FOLDERS: usize = 6;

/// What goes into an id beside the file's name.
#[derive(Clone, Copy, Default)]
struct IdStyle<'a> {
    project: Option<&'a Project>,
    folders: usize,
    extension: bool,
}

/// Completes `ids`. Each file gets the shortest id that is not `taken` and that no other wants.
pub fn name_the_rest(
    found: &[Found],
    mut ids: Vec<Option<EntryId>>,
    project: Option<&Project>,
    mut taken: HashSet<EntryId>,
) -> Vec<EntryId> {
    // Files of newer types are named last, so that the others get the same ids as in earlier releases.
    let comes_second = |at: &usize| found[*at].has_newer_type() && !found[*at].is_named;
    let (second, first): (Vec<usize>, Vec<usize>) = (0..found.len()).partition(comes_second);
    for files in [first, second] {
        let plain = files.iter().map(|at| (*at, found[*at].plain_id()));
        assign_unique(plain.collect(), &mut ids, &mut taken);
        for style in styles(project) {
            let unnamed = files.iter().filter(|at| ids[**at].is_none());
            let asked = unnamed.map(|at| (*at, styled(&found[*at], style)));
            assign_unique(asked.collect(), &mut ids, &mut taken);
        }
    }

    // What is left differs only in letter case, punctuation or a distant folder.
    let mut numbers: HashMap<EntryId, usize> = HashMap::new();
    let mut numbered = |file: &Found| loop {
        let style = IdStyle {
            project,
            ..IdStyle::default()
        };
        let base = styled(file, style);
        let number = numbers.entry(base.clone()).or_default();
        *number += 1;
        let id = EntryId::for_name(&format!("{base}-{number}"));
        if taken.insert(id.clone()) {
            return id;
        }
    };
    let files = ids.into_iter().zip(found);
    files
        .map(|(id, file)| id.unwrap_or_else(|| numbered(file)))
        .collect()
}

/// In the order in which they are tried, the shortest first.
fn styles(project: Option<&Project>) -> Vec<IdStyle<'_>> {
    let mut styles = vec![IdStyle::default()];
    for extension in [false, true] {
        styles.extend((0..=MOST_FOLDERS).map(|folders| IdStyle {
            project,
            folders,
            extension,
        }));
    }
    styles
}

/// An id that two files ask for goes to neither, so that no id depends on their order.
fn assign_unique(
    asked: Vec<(usize, EntryId)>,
    ids: &mut [Option<EntryId>],
    taken: &mut HashSet<EntryId>,
) {
    let mut wanted: HashMap<&EntryId, usize> = HashMap::new();
    for (_, id) in &asked {
        *wanted.entry(id).or_default() += 1;
    }
    for (at, id) in &asked {
        if ids[*at].is_none() && wanted[id] == 1 && !taken.contains(id) {
            ids[*at] = Some(id.clone());
        }
    }
    taken.extend(asked.into_iter().map(|(_, id)| id));
}

fn styled(file: &Found, style: IdStyle) -> EntryId {
    let (stem, extension) = file.stem_and_extension();
    // Folders above the named one differ between machines, so they stay out of the id.
    let mut folders = file.names().skip(1).take(file.depth);
    let name = if file.is_index() {
        folders.next().unwrap_or(stem)
    } else {
        stem
    };
    let mut names: Vec<&str> = folders.take(style.folders).collect();
    names.extend(style.project.map(Project::as_str));
    names.reverse();
    names.push(name);
    if style.extension {
        names.push(extension);
    }
    let names = names.into_iter().filter(|name| !name.is_empty());
    let mut parts: Vec<String> = names
        .map(|name| EntryId::for_name(name).to_string())
        .collect();
    parts.dedup();
    EntryId::for_name(&parts.join("-"))
}
