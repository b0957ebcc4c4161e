//! The lock file: the server, the project and what was written. It comes with a clone, so it is not trusted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::place::{LOCK_FILE, Place};
use super::repository::Repository;
use crate::client::Attempt;
use crate::entry::{Project, Revision, without_bom};

const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: u32,
    pub url: String,
    pub project: Option<Project>,
    pub files: BTreeMap<Place, Revision>,
    /// What a run is about to write. It outlasts only a run that was interrupted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pending: BTreeMap<Place, Revision>,
}

impl Lock {
    pub fn read(repository: &Repository) -> Attempt<Option<Self>> {
        let read = repository.read_lock();
        let Some(bytes) = read.map_err(|why| format!("Cannot read {LOCK_FILE}: {why}"))? else {
            return Ok(None);
        };
        let text = String::from_utf8_lossy(&bytes);
        let lock: Self = serde_json::from_str(without_bom(&text)).map_err(|cause| {
            format!(
                "{LOCK_FILE} is damaged: {cause}. Restore it, or delete it and run sync with --url."
            )
        })?;
        if lock.format != FORMAT {
            return Err(format!(
                "{LOCK_FILE} has format {}, and this design-mcp reads {FORMAT}. Update design-mcp.",
                lock.format
            ));
        }
        Ok(Some(lock))
    }

    /// The records of `saved`, for this run's server and project.
    pub fn carried_over(saved: Option<Self>, url: &str, project: Option<Project>) -> Self {
        Self {
            format: FORMAT,
            url: url.into(),
            project,
            ..saved.unwrap_or_default()
        }
    }

    /// Each content that `sync` may have left at `place`.
    pub fn digests(&self, place: &Place) -> Vec<Revision> {
        let digests = [self.files.get(place), self.pending.get(place)];
        digests.into_iter().flatten().copied().collect()
    }

    pub fn write(&self, repository: &Repository) -> Attempt<()> {
        let text = format!("{:#}\n", json!(self));
        let written = repository.write_lock(text.as_bytes());
        written.map_err(|why| format!("Cannot write {LOCK_FILE}: {why}"))
    }
}
