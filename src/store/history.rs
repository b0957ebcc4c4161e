//! Snapshots: the versions that writes replaced.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::disk::{Disk, FileKind, Stat, optional};
use super::{Store, layout};
use crate::concurrency::locked;
use crate::entry::{RelPath, Revision, Target, Timestamp, json, without_bom};
use crate::sort::StableSort;

pub struct Snapshot {
    pub revision: Revision,
    pub saved_at: Timestamp,
    /// The summary and the actor are those of the write that replaced this version.
    pub summary: String,
    pub actor: Option<String>,
    pub content: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SnapshotFile {
    revision: Revision,
    saved_at: Timestamp,
    change_summary: Option<String>,
    actor: Option<String>,
    #[serde(flatten)]
    content: Content,
}

/// Content within a JSON file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
    /// Only a skill's binary files need this.
    #[serde(skip_serializing_if = "Option::is_none")]
    content_base64: Option<String>,
}

impl Content {
    pub fn of(bytes: &[u8]) -> Self {
        let text = str::from_utf8(bytes).ok();
        Self {
            content: text.map(String::from),
            content_base64: text.is_none().then(|| BASE64_STANDARD.encode(bytes)),
        }
    }

    /// The bytes, if they have this revision.
    pub fn checked(self, revision: Revision) -> io::Result<Vec<u8>> {
        let bytes = match self.content {
            Some(text) => Some(text.into_bytes()),
            None => self
                .content_base64
                .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok()),
        };
        let matching = bytes.filter(|bytes| Revision::of(bytes) == revision);
        matching.ok_or_else(|| damaged("its content does not match its revision"))
    }
}

impl Snapshot {
    pub fn encode(&self) -> Vec<u8> {
        let stored = SnapshotFile {
            revision: self.revision,
            saved_at: self.saved_at,
            change_summary: Some(self.summary.clone()),
            actor: self.actor.clone(),
            content: Content::of(&self.content),
        };
        (json::to_line(&stored) + "\n").into_bytes()
    }

    /// Damage is `InvalidData`. The message never quotes the content.
    pub fn read(disk: &dyn Disk, path: &RelPath) -> io::Result<Self> {
        if disk.stat(path)?.kind != FileKind::File {
            return Err(damaged("it is not a regular file"));
        }
        Self::decode(&disk.read(path)?)
    }

    pub fn decode(bytes: &[u8]) -> io::Result<Self> {
        let text = str::from_utf8(bytes).map_err(|_| damaged("it is not UTF-8"))?;
        let stored: SnapshotFile = serde_json::from_str(without_bom(text))
            .map_err(|_| damaged("it is not the JSON of a snapshot"))?;
        Ok(Self {
            content: stored.content.checked(stored.revision)?,
            revision: stored.revision,
            saved_at: stored.saved_at,
            summary: stored.change_summary.unwrap_or_default(),
            actor: stored.actor,
        })
    }
}

pub fn damaged(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

/// `None` for a missing or damaged file, so that callers can skip it. A failing disk is an error.
pub fn if_intact<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match optional(read) {
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => Ok(None),
        other => other,
    }
}

pub fn is_snapshot_name(name: &str) -> bool {
    name.ends_with(".json") && !name.starts_with('.')
}

/// A history's snapshots in order of time. Our file names hold that time. The old server's may not,
/// so each of those snapshots is read once.
#[derive(Default)]
pub struct Order {
    dir: Option<Stat>,
    /// Newest first.
    pub items: Vec<SnapshotName>,
    /// The names of damaged snapshots that have no place in the order.
    pub damaged: HashSet<String>,
}

#[derive(Clone)]
pub struct SnapshotName {
    pub saved_at: Timestamp,
    /// The revision's first twelve digits.
    pub revision: String,
    pub name: String,
}

impl Store {
    /// Cached. The cache is not locked while files are read, so that a long history blocks no other.
    pub(super) fn order(&self, target: &Target) -> io::Result<Arc<Order>> {
        let disk = &*self.disk;
        let now = self.now();
        let dir = layout::history(target);
        let Some(stat) = optional(disk.stat(&dir))? else {
            locked(&self.orders).remove(target);
            return Ok(Arc::default());
        };
        let known = locked(&self.orders).get(target).cloned();
        let known = known.unwrap_or_default();
        if known.dir == Some(stat) && known.damaged.is_empty() {
            return Ok(known);
        }
        let order = Arc::new(Order {
            dir: stat.settled(now),
            ..known.updated(disk, &dir)?
        });
        locked(&self.orders).insert(target.clone(), order.clone());
        Ok(order)
    }
}

impl Order {
    fn updated(&self, disk: &dyn Disk, dir: &RelPath) -> io::Result<Self> {
        let mut names = HashSet::<String>::from_iter(disk.list(dir)?);
        names.retain(|name| is_snapshot_name(name));
        let mut items = self.items.clone();
        items.retain(|item| names.remove(&item.name));
        let mut damaged = HashSet::new();
        for name in names {
            if let Some(item) = SnapshotName::from_name(&name) {
                items.push(item);
                continue;
            }
            let path = dir.join(&RelPath::trusted(&name));
            match if_intact(Snapshot::read(disk, &path))? {
                Some(found) => items.push(SnapshotName {
                    saved_at: found.saved_at,
                    revision: found.revision.short(),
                    name,
                }),
                None => {
                    if !self.damaged.contains(&name) {
                        log::warn!(
                            "the snapshot {:?} is damaged; `design-mcp verify` says more",
                            path.as_str()
                        );
                    }
                    damaged.insert(name);
                }
            }
        }
        items.stable_sort_by(|a, b| (b.saved_at, &b.name).cmp(&(a.saved_at, &a.name)));
        Ok(Self {
            dir: None,
            items,
            damaged,
        })
    }
}

impl SnapshotName {
    /// For a name as we write it: `2026-01-31T09-30-00-000Z-<revision12>.json`.
    fn from_name(name: &str) -> Option<Self> {
        let (time, revision) = name.strip_suffix(".json")?.split_once("Z-")?;
        let (date, time) = time.split_once('T')?;
        let saved_at = format!(
            "{date}T{}Z",
            time.replacen('-', ":", 2).replacen('-', ".", 1)
        );
        let is_ours = saved_at.len() == "2026-01-31T09:30:00.000Z".len() && revision.len() == 12;
        Some(Self {
            saved_at: saved_at.parse().ok().filter(|_| is_ours)?,
            revision: revision.into(),
            name: name.into(),
        })
    }
}
