//! Where things are in the data directory.

use crate::entry::{RelPath, Revision, Target, Timestamp};

pub const MANIFEST: &str = "manifest.json";
pub const AUDIT: &str = "audit.ndjson";
pub const DOCUMENTS: &str = "documents";
pub const SKILLS: &str = "skills";
pub const HISTORY: &str = "history";
pub const ACCESS: &str = "access";
pub const PROPOSALS: &str = ".proposals";
pub const KEPT: &str = ".kept";
pub const STAGING: &str = ".staging";
pub const LOCK: &str = ".lock";

pub fn path(name: &'static str) -> RelPath {
    RelPath::trusted(name)
}

/// Whether the store keeps its own files there, so that no entry may.
pub fn is_reserved(path: &RelPath) -> bool {
    let first = path.names().next().unwrap_or_default();
    [
        MANIFEST, AUDIT, HISTORY, ACCESS, PROPOSALS, KEPT, STAGING, LOCK,
    ]
    .iter()
    .any(|name| name.eq_ignore_ascii_case(first))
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

pub fn kept(Target { id, file }: &Target) -> RelPath {
    RelPath::trusted(match file {
        Some(file) => format!("{KEPT}/{id}.{}", Revision::of(file.as_str().as_bytes())),
        None => format!("{KEPT}/{id}"),
    })
}
