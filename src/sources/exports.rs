//! Recognises the files of an export or a seed by the `manifest.json` above them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::entry::{EntryId, Kind, Project, RelPath, Revision, SKILL_FILE, without_bom};
use crate::library::import::Exported;

const MANIFEST: &str = "manifest.json";

/// For each folder that was looked at, the entries in its manifest, so that each is read once.
#[derive(Default)]
pub struct Exports(HashMap<PathBuf, Option<HashMap<PathBuf, Exported>>>);

#[derive(Default, Deserialize)]
struct ExportManifest {
    entries: Vec<ExportRow>,
    /// By each entry's id and file name. Earlier releases wrote none.
    #[serde(default)]
    revisions: HashMap<EntryId, HashMap<RelPath, Revision>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportRow {
    id: EntryId,
    kind: Kind,
    project: Option<Project>,
    #[serde(default)]
    relative_path: String,
}

impl Exports {
    /// `path` is the absolute one of a document, or of a skill's folder.
    pub fn find(&mut self, path: &Path) -> Option<Exported> {
        let mut folders = path.ancestors().skip(1);
        folders.find_map(|folder| self.in_folder(folder)?.get(path).cloned())
    }

    pub fn is_manifest(&mut self, path: &Path) -> bool {
        let folder = path.parent().filter(|_| path.ends_with(MANIFEST));
        folder.is_some_and(|folder| self.in_folder(folder).is_some())
    }

    fn in_folder(&mut self, folder: &Path) -> Option<&HashMap<PathBuf, Exported>> {
        let known = self.0.entry(folder.into());
        known.or_insert_with(|| read(folder)).as_ref()
    }
}

/// The exported entries by their absolute path. `None` if `folder` has no manifest of ours.
fn read(folder: &Path) -> Option<HashMap<PathBuf, Exported>> {
    let path = Some(folder.join(MANIFEST)).filter(|path| path.is_file())?;
    let text = fs::read_to_string(path).ok()?;
    let text = without_bom(&text);
    let mut manifest = match serde_json::from_str(text) {
        Ok(entries) => ExportManifest {
            entries,
            ..ExportManifest::default()
        },
        Err(_) => serde_json::from_str(text).ok()?,
    };
    let mut exported = HashMap::new();
    for row in manifest.entries {
        let mut path = folder.join(&row.relative_path);
        if row.kind == Kind::Skill && path.ends_with(SKILL_FILE) {
            path.pop();
        }
        let mut files = manifest.revisions.remove(&row.id).unwrap_or_default();
        let main_file = row.relative_path.rsplit('/').next().unwrap_or_default();
        let entry = Exported {
            id: row.id,
            project: row.project,
            revision: files.remove(&RelPath::trusted(main_file)),
            files,
        };
        exported.insert(path, entry);
    }
    Some(exported)
}
