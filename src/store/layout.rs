//! Where things are in the data directory.

use super::disk::Disk;
use crate::entry::{Metadata, RelPath, Revision, Target, Timestamp};

pub const MANIFEST: &str = "manifest.json";
pub const AUDIT: &str = "audit.ndjson";
pub const DOCUMENTS: &str = "documents";
pub const SKILLS: &str = "skills";
pub const HISTORY: &str = "history";
pub const ACCESS: &str = "access";
pub const PROPOSALS: &str = ".proposals";
pub const BASELINES: &str = ".kept";
pub const STAGING: &str = ".staging";
pub const LOCK: &str = ".lock";

pub fn path(name: &'static str) -> RelPath {
    RelPath::trusted(name)
}

pub fn staged(name: &str) -> RelPath {
    RelPath::trusted(format!("{STAGING}/{name}"))
}

/// Whether the store keeps its own files there, so that no entry may.
pub fn is_reserved(path: &RelPath) -> bool {
    let first = path.names().next().unwrap_or_default();
    [
        MANIFEST, AUDIT, HISTORY, ACCESS, PROPOSALS, BASELINES, STAGING, LOCK,
    ]
    .iter()
    .any(|name| name.eq_ignore_ascii_case(first))
}

/// Whether every store may have this name at its top.
pub fn is_standard(name: &str) -> bool {
    [DOCUMENTS, SKILLS].contains(&name) || is_reserved(&RelPath::trusted(name))
}

/// The target in whose history the file lies.
pub fn history_of(file: &RelPath) -> Option<Target> {
    let folder = file.parent()?.below(&path(HISTORY))?;
    let (id, file) = match folder.as_str().split_once('/') {
        Some((id, rest)) => (id, Some(rest.strip_prefix("files/")?.parse().ok()?)),
        None => (folder.as_str(), None),
    };
    Some(Target::new(id.parse().ok()?, file))
}

/// The id in the path of a snapshot or a baseline, or of their folders.
pub fn id_in(path: &RelPath) -> Option<&str> {
    let mut names = path.names();
    match (names.next()?, names.next()?) {
        (HISTORY, id) => Some(id),
        (BASELINES, MANIFEST) => None,
        (BASELINES, name) => name.split('.').next(),
        _ => None,
    }
}

pub fn history(Target { id, file }: &Target) -> RelPath {
    RelPath::trusted(match file {
        Some(file) => format!("{HISTORY}/{id}/files/{file}"),
        None => format!("{HISTORY}/{id}"),
    })
}

pub fn snapshot(target: &Target, saved_at: Timestamp, revision: Revision) -> RelPath {
    let time = saved_at.to_string().replace([':', '.'], "-");
    RelPath::trusted(format!(
        "{}/{time}-{}.json",
        history(target),
        revision.short()
    ))
}

pub fn baseline(Target { id, file }: &Target) -> RelPath {
    RelPath::trusted(match file {
        Some(file) => format!(
            "{BASELINES}/{id}.{}",
            Revision::of(file.as_str().as_bytes())
        ),
        None => format!("{BASELINES}/{id}"),
    })
}

/// Exists once earlier versions of the target have been erased. It is a baseline with no content.
pub fn erased_history(target: &Target) -> RelPath {
    RelPath::trusted(format!("{}.erased", baseline(target)))
}

/// No id has a dot, so no entry's baseline has this name.
pub fn baseline_manifest() -> RelPath {
    RelPath::trusted(format!("{BASELINES}/{MANIFEST}"))
}

/// The folders on the way to `path`, innermost first, without the root.
pub fn folders_of(path: &RelPath) -> impl Iterator<Item = RelPath> + use<> {
    std::iter::successors(path.parent(), RelPath::parent)
}

/// A path for a new entry that overwrites nothing. A document can take another file name; a skill cannot.
pub(super) fn free_path(
    disk: &dyn Disk,
    meta: &Metadata,
    is_taken: impl Fn(&RelPath) -> bool,
) -> Option<RelPath> {
    let usual = meta.path.as_str();
    let (stem, extension) = usual.rsplit_once('.').unwrap_or((usual, "txt"));
    let last = if meta.is_skill() { 1 } else { 99 };
    let mut candidates = (1..=last).map(|number| match number {
        1 => meta.path.clone(),
        _ => RelPath::trusted(format!("{stem}-{number}.{extension}")),
    });
    candidates.find(|path| !is_taken(path) && disk.stat(path).is_err())
}
