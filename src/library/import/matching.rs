//! Finds the entries that an earlier import made of the same files, also after their tree was
//! moved or copied. No file gets an entry that came from another file, or is another project's.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::found::{Found, SourceFiles, is_in_an_export};
use crate::entry::{Entry, EntryId, Project};
use crate::library::Entries;
use crate::sort::StableSort;

/// How many entries of one name are compared with a file. It keeps a run's time linear.
const MOST_COMPARED: usize = 16;

/// For each found file, the id of its entry.
pub fn known_ids(
    found: &[Found],
    entries: &Entries,
    project: Option<&Project>,
    update: bool,
    files: &dyn SourceFiles,
) -> Vec<Option<EntryId>> {
    let mut matching = Matching {
        found,
        entries,
        project,
        files,
        ids: vec![None; found.len()],
        claimed: HashSet::new(),
    };
    matching.by_origin();
    matching.by_export(update);
    matching.by_place_in_the_tree();
    matching.by_name(update);
    matching.ids
}

struct Matching<'a> {
    found: &'a [Found],
    entries: &'a Entries,
    project: Option<&'a Project>,
    files: &'a dyn SourceFiles,
    ids: Vec<Option<EntryId>>,
    claimed: HashSet<&'a EntryId>,
}

/// A file, and an entry that came from the same place in another tree.
struct Candidate<'a> {
    file: usize,
    entry: &'a Entry,
    /// The root of that other tree.
    other_tree: &'a str,
    is_equal: bool,
    has_moved: bool,
}

impl<'a> Matching<'a> {
    fn by_origin(&mut self) {
        let mut by_origin: HashMap<&str, Vec<&Entry>> = HashMap::new();
        for entry in self.entries.iter() {
            if let Some(origin) = &entry.meta.origin {
                by_origin.entry(origin).or_default().push(entry);
            }
        }
        for (at, file) in self.found.iter().enumerate() {
            let known = by_origin.get(file.origin.as_str()).into_iter().flatten();
            // With no project named, a project's entry matches too, but is never replaced.
            let fitting = known.filter(|entry| self.is_own(entry) || self.project.is_none());
            let best = fitting
                .filter(|entry| file.could_be(&entry.meta))
                .min_by_key(|entry| !self.is_own(entry));
            if let Some(entry) = best {
                self.claim(at, entry);
            }
        }
    }

    /// Without `update`, only if the entry is as exported: the export may be another store's.
    fn by_export(&mut self, update: bool) {
        for at in self.unmatched() {
            let file = &self.found[at];
            let Some(exported) = &file.exported else {
                continue;
            };
            let Some(entry) = self.entries.get(&exported.id) else {
                continue;
            };
            let revision = entry.body.as_ref().ok().map(|body| body.revision);
            let is_related =
                update || revision == exported.revision || self.files.has_text(at, entry.text());
            let project = self.project.or(exported.project.as_ref());
            if is_related && entry.meta.project.as_ref() == project && file.could_be(&entry.meta) {
                self.claim(at, entry);
            }
        }
    }

    fn by_place_in_the_tree(&mut self) {
        let pairs = self.pairs();
        // This tree counts as a copy of one that still exists if at least half of its files are equal.
        let mut likeness: HashMap<&str, isize> = HashMap::new();
        for pair in &pairs {
            *likeness.entry(pair.other_tree).or_default() += if pair.is_equal { 1 } else { -1 };
        }
        for pair in &pairs {
            if pair.is_equal || pair.has_moved || likeness[pair.other_tree] >= 0 {
                self.claim(pair.file, pair.entry);
            }
        }
    }

    /// For each unmatched file, the free entry whose origin ends in the most of the same names.
    fn pairs(&self) -> Vec<Candidate<'a>> {
        let mut by_tail: HashMap<String, Vec<&Entry>> = HashMap::new();
        for entry in self.entries.iter() {
            if self.is_own(entry) && !self.claimed.contains(&entry.meta.id) {
                for tail in tails(origin(entry)) {
                    by_tail.entry(tail).or_default().push(entry);
                }
            }
        }
        let mut files = self.unmatched();
        files.stable_sort_by_key(|at| Reverse(self.found[*at].depth));
        let mut paired = HashSet::new();
        let mut pairs = Vec::new();
        for at in files {
            let file = &self.found[at];
            let shortest = file.depth.max(1 + usize::from(file.is_index()));
            let tails: Vec<String> = tails(&file.origin).skip(shortest - 1).collect();
            let mut alike = tails.iter().rev().filter_map(|tail| by_tail.get(tail));
            let best = alike.find_map(|entries| {
                let free = entries
                    .iter()
                    .filter(|entry| !paired.contains(&entry.meta.id));
                let fitting = free.filter(|entry| file.could_be(&entry.meta));
                let pairs = fitting
                    .take(MOST_COMPARED)
                    .map(|entry| self.pair(at, entry));
                pairs.min_by_key(|pair| (!pair.is_equal, !pair.has_moved, pair.other_tree.len()))
            });
            if let Some(pair) = best {
                paired.insert(&pair.entry.meta.id);
                pairs.push(pair);
            }
        }
        pairs
    }

    fn pair(&self, at: usize, entry: &'a Entry) -> Candidate<'a> {
        let file = &self.found[at];
        let other_tree = without_last(origin(entry), file.depth);
        let this_tree = format!("{}/", without_last(&file.origin, file.depth));
        // An origin that is missing from this same tree was deleted, not moved.
        let has_moved = !origin(entry).starts_with(&this_tree) && self.files.is_gone(origin(entry));
        Candidate {
            file: at,
            entry,
            other_tree,
            is_equal: self.files.has_text(at, entry.text()),
            has_moved,
        }
    }

    /// Matches by id alone. That finds entries with no origin (from the seed, an agent or an earlier
    /// release) or whose origin is gone, and with `update` those of a named or exported file.
    fn by_name(&mut self, update: bool) {
        let mut candidates = Vec::new();
        for at in self.unmatched() {
            let file = &self.found[at];
            let entry = self.entries.get(&file.plain_id());
            let Some(entry) = entry.filter(|entry| file.could_be(&entry.meta)) else {
                continue;
            };
            let is_equal = self.files.has_text(at, entry.text());
            let has_no_file = (entry.meta.origin.as_ref()).is_none_or(|at| self.files.is_gone(at));
            let fits = if self.is_own(entry) {
                let is_meant = file.is_named || is_in_an_export(&file.origin, &entry.meta);
                is_equal || has_no_file || (update && is_meant)
            } else {
                is_equal && has_no_file && self.project.is_none()
            };
            if fits {
                candidates.push((is_equal, at, entry));
            }
        }
        candidates.stable_sort_by_key(|(is_equal, at, _)| (!is_equal, self.found[*at].depth));
        for (_, at, entry) in candidates {
            self.claim(at, entry);
        }
    }

    /// Whether the entry belongs to the project of this import.
    fn is_own(&self, entry: &Entry) -> bool {
        entry.meta.project.as_ref() == self.project
    }

    fn unmatched(&self) -> Vec<usize> {
        let all = 0..self.found.len();
        all.filter(|at| self.ids[*at].is_none()).collect()
    }

    fn claim(&mut self, file: usize, entry: &'a Entry) {
        if self.claimed.insert(&entry.meta.id) {
            self.ids[file] = Some(entry.meta.id.clone());
        }
    }
}

fn origin(entry: &Entry) -> &str {
    entry.meta.origin.as_deref().unwrap_or_default()
}

/// The last name of a path, the last two, and so on. A copy from a Mac may have them decomposed.
fn tails(path: &str) -> impl Iterator<Item = String> {
    let slashes = path.rmatch_indices('/');
    slashes.map(|(at, _)| path[at..].nfc().collect())
}

fn without_last(path: &str, names: usize) -> &str {
    path.rsplitn(names + 1, '/').last().unwrap_or_default()
}
