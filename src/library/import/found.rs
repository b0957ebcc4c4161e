//! A file or a skill's folder that an import has found, before it has an id.

use super::item::Exported;
use crate::entry::{ASCIIDOC, EntryId, JSONC, Kind, Metadata};
use crate::text::sections::Format;

#[derive(Clone)]
pub struct Found {
    /// Its absolute path, which its entry keeps.
    pub origin: String,
    /// How many names its path has below the folder that the user named. 1 if it was named itself.
    pub depth: usize,
    /// Whether the user named this very file or skill.
    pub is_named: bool,
    pub kind: Kind,
    pub mime_type: &'static str,
    pub exported: Option<Exported>,
}

/// What the matching of files to entries asks of the disk.
pub trait SourceFiles {
    fn is_gone(&self, origin: &str) -> bool;
    /// Whether the found file at this index has exactly this text.
    fn has_text(&self, found: usize, text: &str) -> bool;
}

impl Found {
    /// Its own name, then those of the folders above it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.origin.rsplit('/')
    }

    /// Its name in two parts. A folder, or a name such as `.cursorrules`, has no extension.
    pub fn stem_and_extension(&self) -> (&str, &str) {
        let name = self.names().next().unwrap_or_default();
        match name.rsplit_once('.') {
            Some((stem, extension)) if self.kind == Kind::Document && !stem.is_empty() => {
                (stem, extension)
            }
            _ => (name, ""),
        }
    }

    /// The id that it gets unless that is taken.
    pub fn plain_id(&self) -> EntryId {
        EntryId::for_name(self.stem_and_extension().0)
    }

    /// A file such as `index.md` is named after its folder.
    pub fn is_index(&self) -> bool {
        self.plain_id().as_str() == "index"
    }

    pub fn could_be(&self, entry: &Metadata) -> bool {
        let was_plain = self.has_newer_type() && entry.mime_type == "text/plain";
        entry.kind == self.kind
            && (was_plain || Format::of(&entry.mime_type) == Format::of(self.mime_type))
    }

    /// Earlier releases skipped these types in a folder, and took a named file as plain text.
    pub fn has_newer_type(&self) -> bool {
        [ASCIIDOC, JSONC].contains(&self.mime_type)
    }
}

/// Whether `origin` is where an export puts this entry. Such a copy does not become its origin.
pub fn is_in_an_export(origin: &str, entry: &Metadata) -> bool {
    let place = entry.folder().unwrap_or_else(|| entry.path.clone());
    origin.ends_with(&format!("/{place}"))
}
