//! The lock file: the server, the project and what was written. It comes with a clone, so it is not trusted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::content::{original, with_crlf, with_lf};
use super::destination::{Destination, LOCK_FILE};
use crate::client::Attempt;
use crate::entry::{EntryId, Project, Revision};
use crate::files::{LockedFolder, state_file};

const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LockFile {
    format: u32,
    pub url: String,
    pub project: Option<Project>,
    pub files: BTreeMap<Destination, Revision>,
    /// Empty in memory. On disk these are apart from `files`, where earlier releases would refuse them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    claude_rules: BTreeMap<Destination, Revision>,
    /// What a run is about to write. It stays on disk only if the run is interrupted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pending: BTreeMap<Destination, Revision>,
    /// The files that `sync` made executable. The mode cannot tell, since some mounts set it on all.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    executable: BTreeSet<Destination>,
    /// The digest with LF of each file that mixes line ends, since git cannot restore such a mix.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    with_lf: BTreeMap<Destination, Revision>,
    /// Earlier releases kept none.
    pub rules: Option<Vec<RuleRecord>>,
}

/// What `check` and the next run need to know of a rule.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleRecord {
    pub id: EntryId,
    pub mime_type: String,
    pub core: bool,
    /// Where the rule is, unless `text` holds it.
    pub file: Destination,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// As stored, unless the rule has a file of its own. The block's copy is escaped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl LockFile {
    pub fn read(folder: &LockedFolder) -> Attempt<Option<Self>> {
        let Some(mut lock) = state_file::read::<Self>(folder, LOCK_FILE, damaged)? else {
            return Ok(None);
        };
        state_file::check_format(LOCK_FILE, lock.format, FORMAT)?;
        lock.files.append(&mut lock.claude_rules);
        Ok(Some(lock))
    }

    /// The files of `saved`, for this run's server, project and rules.
    pub fn carried_over(
        saved: Option<Self>,
        url: &str,
        project: Option<Project>,
        rules: Vec<RuleRecord>,
    ) -> Self {
        Self {
            format: FORMAT,
            url: url.into(),
            project,
            rules: Some(rules),
            ..saved.unwrap_or_default()
        }
    }

    pub fn knows(&self, place: &Destination) -> bool {
        self.files.contains_key(place) || self.pending.contains_key(place)
    }

    /// Which known content `bytes` are, apart from line ends: the one that `sync` wrote at `place`,
    /// the one that it was about to write, or `wanted`. `None` means that someone else wrote them.
    pub fn identify(
        &self,
        place: &Destination,
        bytes: &[u8],
        wanted: Option<Revision>,
    ) -> Option<Revision> {
        let written = self.files.get(place).copied();
        let known = [written, self.pending.get(place).copied(), wanted];
        // The exact bytes first, and then the record: the server may change only line ends.
        let exact = Revision::of(bytes);
        if known.contains(&Some(exact)) {
            return Some(exact);
        }
        let digest_with_lf = self.with_lf.get(place);
        if digest_with_lf.is_some_and(|digest| *digest == Revision::of(&with_lf(bytes))) {
            return written;
        }
        known
            .into_iter()
            .flatten()
            .find(|digest| original(bytes, *digest).is_some())
    }

    pub fn was_executable(&self, place: &Destination) -> bool {
        self.executable.contains(place)
    }

    /// Notes that `place` holds these bytes.
    pub fn record(&mut self, place: &Destination, bytes: &[u8], is_executable: bool) {
        self.forget(place);
        self.files.insert(place.clone(), Revision::of(bytes));
        if is_executable {
            self.executable.insert(place.clone());
        }
        let is_text = str::from_utf8(bytes).is_ok();
        if is_text && with_lf(bytes) != bytes && with_crlf(bytes) != bytes {
            self.with_lf
                .insert(place.clone(), Revision::of(&with_lf(bytes)));
        }
    }

    pub fn forget(&mut self, place: &Destination) {
        self.files.remove(place);
        self.executable.remove(place);
        self.with_lf.remove(place);
    }

    pub fn write(&self, folder: &LockedFolder) -> Attempt<()> {
        let mut stored = self.clone();
        let files = self.files.clone().into_iter();
        (stored.claude_rules, stored.files) =
            files.partition(|(place, _)| matches!(place, Destination::ClaudeRule(_)));
        state_file::write(folder, LOCK_FILE, &json!(stored))
    }
}

fn damaged(cause: &str) -> String {
    format!("{LOCK_FILE} is damaged: {cause}. Restore it, or delete it and run sync with --url.")
}
