//! What an import is given.

use std::collections::HashMap;

use crate::entry::{EntryId, Metadata, Project, RelPath, Revision};

pub const SUMMARY: &str = "Imported from the shell";

#[derive(Debug, Clone, Copy, Default)]
pub struct ImportOptions {
    /// Replace content that differs, through the history.
    pub update: bool,
    /// With `update`, also if that undoes another's change.
    pub force: bool,
    /// Also make existing documents core.
    pub core: bool,
    pub dry_run: bool,
}

pub struct ImportItem {
    pub meta: Metadata,
    pub text: String,
    /// The rest of a skill's folder.
    pub files: Vec<ImportFile>,
    /// Set if the file was exported from the entry with this id.
    pub exported: Option<Exported>,
}

pub struct ImportFile {
    pub path: RelPath,
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// What an export's manifest says about one entry.
#[derive(Clone)]
pub struct Exported {
    pub id: EntryId,
    pub project: Option<Project>,
    /// `None` if an earlier release made the export.
    pub revision: Option<Revision>,
    pub files: HashMap<RelPath, Revision>,
}

impl ImportItem {
    /// The entry's own content, then each of its files.
    pub fn contents(&self) -> impl Iterator<Item = (Option<&RelPath>, &[u8])> {
        let files = self
            .files
            .iter()
            .map(|file| (Some(&file.path), &*file.bytes));
        std::iter::once((None, self.text.as_bytes())).chain(files)
    }

    pub fn is_executable(&self, path: Option<&RelPath>) -> bool {
        let mut files = self.files.iter();
        files.any(|file| file.executable && Some(&file.path) == path)
    }

    pub(super) fn exported_revision(&self, file: Option<&RelPath>) -> Option<Revision> {
        let exported = self.exported.as_ref()?;
        file.map_or(exported.revision, |file| exported.files.get(file).copied())
    }
}
