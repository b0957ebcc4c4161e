//! Snapshots: the versions that writes replaced.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;

use super::disk::{Disk, FileKind, Stat, optional};
use super::{layout, locked};
use crate::entry::{RelPath, Revision, Target, Timestamp, json, without_bom};

pub struct Snapshot {
    pub revision: Revision,
    pub saved_at: Timestamp,
    /// The summary and the actor are those of the write that replaced this version.
    pub summary: String,
    pub actor: Option<String>,
    pub content: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    revision: Revision,
    saved_at: Timestamp,
    change_summary: Option<String>,
    actor: Option<String>,
    content: Option<String>,
    /// Only a skill's binary files need this.
    content_base64: Option<String>,
}

impl Snapshot {
    pub fn encode(&self) -> Vec<u8> {
        let mut record = json!({
            "revision": self.revision, "savedAt": self.saved_at, "changeSummary": self.summary, "actor": self.actor,
        });
        match str::from_utf8(&self.content) {
            Ok(text) => record["content"] = text.into(),
            Err(_) => record["contentBase64"] = BASE64_STANDARD.encode(&self.content).into(),
        }
        (json::to_line(&record) + "\n").into_bytes()
    }

    /// Damage is `InvalidData`. The message never quotes the content.
    pub fn read(disk: &dyn Disk, path: &RelPath) -> io::Result<Self> {
        let damaged = |cause: &str| io::Error::new(io::ErrorKind::InvalidData, cause);
        let text = String::from_utf8(disk.read(path)?).map_err(|_| damaged("it is not UTF-8"))?;
        let stored: Stored = serde_json::from_str(without_bom(&text))
            .map_err(|_| damaged("it is not the JSON of a snapshot"))?;
        let content = stored.content.map(String::into_bytes);
        let content = content.or_else(|| BASE64_STANDARD.decode(stored.content_base64?).ok());
        Ok(Self {
            content: content
                .filter(|content| Revision::of(content) == stored.revision)
                .ok_or_else(|| damaged("its content does not match its revision"))?,
            revision: stored.revision,
            saved_at: stored.saved_at,
            summary: stored.change_summary.unwrap_or_default(),
            actor: stored.actor,
        })
    }
}

/// The order of each history that has been asked for. File names do not tell it, since the old
/// server's are unknown; so each snapshot is read once, and its time is remembered.
#[derive(Default)]
pub struct History {
    indexes: Mutex<HashMap<Target, Index>>,
}

#[derive(Default)]
struct Index {
    dir: Option<Stat>,
    /// Oldest first.
    sound: Vec<Item>,
    damaged: HashSet<String>,
}

struct Item {
    saved_at: Timestamp,
    revision: Revision,
    name: String,
}

impl History {
    /// Hands `visit` the snapshots that `wanted` picks, newest first, until it returns false.
    /// Returns the number of damaged ones, which are passed over.
    pub fn visit(
        &self,
        disk: &dyn Disk,
        now: Timestamp,
        target: &Target,
        wanted: impl Fn(Revision) -> bool,
        mut visit: impl FnMut(Snapshot) -> bool,
    ) -> io::Result<usize> {
        let dir = layout::history(target);
        let Some(stat) = optional(disk.stat(&dir))? else {
            return Ok(0);
        };
        let mut indexes = locked(&self.indexes);
        let index = indexes.entry(target.clone()).or_default();
        if index.dir != Some(stat) || !index.damaged.is_empty() {
            index.update(disk, &dir)?;
            index.dir = stat.settled(now);
        }
        let mut damaged = index.damaged.len();
        for item in index
            .sound
            .iter()
            .rev()
            .filter(|item| wanted(item.revision))
        {
            match sound(Snapshot::read(
                disk,
                &dir.join(&RelPath::trusted(&item.name)),
            ))? {
                Some(snapshot) => {
                    if !visit(snapshot) {
                        break;
                    }
                }
                None => damaged += 1,
            }
        }
        Ok(damaged)
    }
}

/// `None` for a damaged snapshot, which costs only itself. A failing disk is an error.
fn sound(read: io::Result<Snapshot>) -> io::Result<Option<Snapshot>> {
    match optional(read) {
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => Ok(None),
        other => other,
    }
}

pub fn is_snapshot_name(name: &str) -> bool {
    name.ends_with(".json") && !name.starts_with('.')
}

impl Index {
    fn update(&mut self, disk: &dyn Disk, dir: &RelPath) -> io::Result<()> {
        let mut names: HashSet<String> = disk
            .list(dir)?
            .into_iter()
            .filter(|name| is_snapshot_name(name))
            .collect();
        self.sound.retain(|item| names.remove(&item.name));
        let reported = std::mem::take(&mut self.damaged);
        for name in names {
            let path = dir.join(&RelPath::trusted(&name));
            let is_file = disk.stat(&path)?.kind == FileKind::File;
            match if is_file {
                sound(Snapshot::read(disk, &path))?
            } else {
                None
            } {
                Some(Snapshot {
                    saved_at, revision, ..
                }) => self.sound.push(Item {
                    saved_at,
                    revision,
                    name,
                }),
                None => {
                    if !reported.contains(&name) {
                        log::warn!(
                            "the snapshot {:?} is damaged; `design-mcp verify` says more",
                            path.as_str()
                        );
                    }
                    self.damaged.insert(name);
                }
            }
        }
        self.sound
            .sort_by(|a, b| (a.saved_at, &a.name).cmp(&(b.saved_at, &b.name)));
        Ok(())
    }
}
