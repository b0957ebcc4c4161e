//! The texts that are searched: entries, and the text files in skills' folders.

use std::collections::HashMap;
use std::sync::Arc;

use crate::entry::limits::CONTENT_BYTES;
use crate::entry::{Entry, EntryId, Metadata, RelPath};
use crate::store::disk::Stat;
use crate::store::{Catalog, Store};
use crate::text::sections::Format;

const PROSE_EXTENSIONS: [&str; 5] = ["txt", "text", "rst", "md", "adoc"];

#[derive(Clone)]
pub struct SourceText {
    pub entry: Arc<Entry>,
    /// The entry's index in the manifest.
    pub position: usize,
    pub file: Option<Arc<TextFile>>,
}

#[derive(PartialEq, Eq)]
pub struct TextFile {
    pub path: RelPath,
    text: String,
}

impl SourceText {
    pub(super) fn key(&self) -> (&EntryId, Option<&RelPath>) {
        (&self.entry.meta.id, self.path())
    }

    pub fn path(&self) -> Option<&RelPath> {
        self.file.as_ref().map(|file| &file.path)
    }

    pub fn text(&self) -> &str {
        self.file
            .as_ref()
            .map_or(self.entry.text(), |file| &file.text)
    }

    pub fn format(&self) -> Format {
        Format::of(self.entry.meta.mime_type_of(self.path()))
    }

    /// Whether it is code or data rather than prose.
    pub(super) fn is_code(&self) -> bool {
        match self.format() {
            Format::Markdown | Format::AsciiDoc => false,
            Format::Json | Format::Yaml | Format::Css => true,
            Format::Plain => {
                let name = self.path().unwrap_or(&self.entry.meta.path).name();
                let extension = name.rsplit_once('.').map(|(_, end)| end.to_lowercase());
                extension.is_some_and(|extension| !PROSE_EXTENSIONS.contains(&extension.as_str()))
            }
        }
    }

    /// The fields that are indexed as its title, and those indexed as its description.
    pub(super) fn head(&self) -> [[&str; 2]; 2] {
        let meta = &self.entry.meta;
        match self.path() {
            Some(path) => [[path.as_str(), ""], [meta.id.as_str(), ""]],
            None => [[&meta.title, meta.id.as_str()], [&meta.description, ""]],
        }
    }

    /// Whether an index of `other` holds for this too. An unchanged text stays at its place in memory.
    pub(super) fn is_indexed_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.text(), other.text())
            && self.head() == other.head()
            && self.format() == other.format()
    }
}

/// The files of all skills, as last read. The catalog does not hold them.
#[derive(Default)]
pub struct SkillFileCache(HashMap<EntryId, Vec<CachedFile>>);

#[derive(Clone)]
struct CachedFile {
    path: RelPath,
    /// `None` if it was read so soon after a write that another write could leave the stat the same.
    stat: Option<Stat>,
    /// `None` if it is no text.
    file: Option<Arc<TextFile>>,
}

impl SkillFileCache {
    /// Reads the files that changed, and says whether any did.
    pub fn refresh(&mut self, store: &Store, catalog: &Catalog) -> bool {
        let mut before = std::mem::take(&mut self.0);
        let mut has_changed = false;
        let all = catalog.entries().iter().map(|entry| &entry.meta);
        for skill in all.filter(|meta| meta.is_skill()) {
            let known = before.remove(&skill.id).unwrap_or_default();
            let found = read_folder(store, skill, &known);
            has_changed |= !files(&known).eq(files(&found));
            self.0.insert(skill.id.clone(), found);
        }
        has_changed
    }

    /// Every readable entry, each followed by its files.
    pub fn sources(&self, catalog: &Catalog) -> Vec<SourceText> {
        let mut sources = Vec::with_capacity(catalog.entries().len());
        let entries = catalog.entries().iter().enumerate();
        for (position, entry) in entries.filter(|(_, entry)| entry.body.is_ok()) {
            let cached = self.0.get(&entry.meta.id).into_iter();
            let files = cached.flat_map(|cached| files(cached)).cloned().map(Some);
            sources.extend([None].into_iter().chain(files).map(|file| SourceText {
                entry: entry.clone(),
                position,
                file,
            }));
        }
        sources
    }
}

fn files(cached: &[CachedFile]) -> impl Iterator<Item = &Arc<TextFile>> {
    cached.iter().filter_map(|cached| cached.file.as_ref())
}

/// Both `known` and the result are in order of path. What cannot be read now is tried again later.
fn read_folder(store: &Store, skill: &Metadata, known: &[CachedFile]) -> Vec<CachedFile> {
    let mut found = Vec::new();
    for (path, stat) in store.skill_files(skill).unwrap_or_default() {
        if path.is_skill_file() || stat.len > CONTENT_BYTES as u64 {
            continue;
        }
        let earlier = known.binary_search_by(|cached| cached.path.cmp(&path));
        let earlier = earlier.ok().map(|at| &known[at]);
        if let Some(unchanged) = earlier.filter(|cached| cached.stat == Some(stat)) {
            found.push(unchanged.clone());
            continue;
        }
        let stat = stat.settled(store.now());
        let Ok(Some(bytes)) = store.skill_file(skill, &path) else {
            continue;
        };
        let text = String::from_utf8(bytes).ok();
        let file = text.filter(|text| !text.contains('\0')).map(|text| {
            let path = path.clone();
            Arc::new(TextFile { path, text })
        });
        // An equal text keeps its `Arc`, and so is not indexed again.
        let file = match earlier {
            Some(earlier) if earlier.file == file => earlier.file.clone(),
            _ => file,
        };
        found.push(CachedFile { path, stat, file });
    }
    found
}
