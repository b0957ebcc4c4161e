//! The state file: the server, and each file's base. It can come with a clone, so it is not trusted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layout;
use crate::client::Attempt;
use crate::entry::{EntryId, Kind, Project, RelPath, Revision, Target};
use crate::files::{LockedFolder, safe_path, state_file};

pub const STATE_FILE: &str = ".design-mcp.json";
/// Holds new contents until they replace their files.
pub const STAGING: &str = ".design-mcp-staging";
const FORMAT: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckoutState {
    format: u32,
    pub url: String,
    pub project: Option<Project>,
    pub entries: BTreeMap<EntryId, Tracked>,
}

/// An entry that has files here.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tracked {
    pub kind: Kind,
    /// Of a document, or of a skill's `SKILL.md`.
    pub path: RelPath,
    /// What `path` is about to become.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moving_to: Option<RelPath>,
    #[serde(flatten)]
    pub content: FileRecord,
    /// The rest of a skill's folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<RelPath, FileRecord>,
}

/// What is known about one file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    /// `None` until the server has the file.
    pub base: Option<Base>,
    /// What a push has sent. It becomes the base once the server is known to have taken it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<Base>,
    /// The proposal that `sent` became.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub staged: Option<Box<Staged>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub revision: Revision,
    /// Only for a text that the server may have merged, and so may never have stored as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// New content waits in `STAGING`. Once it has left there, `next` is the file's record.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Staged {
    /// The file's revision when the new content was made.
    pub replaces: Option<Revision>,
    pub next: FileRecord,
}

impl CheckoutState {
    pub fn new(url: &str) -> Self {
        Self {
            format: FORMAT,
            url: url.into(),
            project: None,
            entries: BTreeMap::new(),
        }
    }

    pub fn read(folder: &LockedFolder) -> Attempt<Option<Self>> {
        let Some(state) = state_file::read::<Self>(folder, STATE_FILE, damaged)? else {
            return Ok(None);
        };
        state_file::check_format(STATE_FILE, state.format, FORMAT)?;
        for (id, tracked) in &state.entries {
            if !tracked.is_in_bounds() {
                let cause = format!("{id} is at a place where pull does not write");
                return Err(damaged(&cause));
            }
        }
        Ok(Some(state))
    }

    /// Clears every `moving_to` and `staged`, and applies those that have happened on the disk.
    pub fn resolve_pending(&mut self, folder: &LockedFolder) {
        for (id, tracked) in &mut self.entries {
            if let Some(path) = tracked.moving_to.take()
                && !folder.has(tracked.place().as_str())
            {
                tracked.path = path;
            }
            for target in tracked.targets(id) {
                let path = tracked.path_of(&target);
                let record = tracked.record_mut(&target);
                let Some(staged) = record.staged.take() else {
                    continue;
                };
                // Someone may have cleared the staging folder, so the file must have changed too.
                let file = folder.read(path.as_str()).ok().flatten();
                let revision = file.map(|file| Revision::of(&file.bytes));
                if !folder.has(&staging_path(&target)) && revision != staged.replaces {
                    *record = staged.next;
                }
            }
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        let entries = self.entries.iter();
        entries
            .flat_map(|(id, tracked)| tracked.targets(id))
            .collect()
    }

    /// This, `record` and `record_mut` panic unless the target's entry is tracked.
    pub fn path(&self, target: &Target) -> RelPath {
        self.entries[&target.id].path_of(target)
    }

    pub fn record(&self, target: &Target) -> FileRecord {
        let tracked = &self.entries[&target.id];
        match &target.file {
            None => tracked.content.clone(),
            Some(file) => tracked.files.get(file).cloned().unwrap_or_default(),
        }
    }

    pub fn record_mut(&mut self, target: &Target) -> &mut FileRecord {
        let tracked = self.entries.get_mut(&target.id);
        tracked.expect("the entry is tracked").record_mut(target)
    }
}

impl Tracked {
    pub fn new(kind: Kind, path: RelPath) -> Self {
        Self {
            kind,
            path,
            moving_to: None,
            content: FileRecord::default(),
            files: BTreeMap::new(),
        }
    }

    /// The document, or the skill's folder.
    pub fn place(&self) -> RelPath {
        match self.kind {
            Kind::Document => self.path.clone(),
            Kind::Skill => self.path.parent().unwrap_or_else(RelPath::root),
        }
    }

    /// The entry itself first.
    pub fn targets(&self, id: &EntryId) -> Vec<Target> {
        let files = self.files.keys().cloned().map(Some);
        let all = std::iter::once(None).chain(files);
        all.map(|file| Target::new(id.clone(), file)).collect()
    }

    fn path_of(&self, target: &Target) -> RelPath {
        match &target.file {
            None => self.path.clone(),
            Some(file) => self.place().join(file),
        }
    }

    fn record_mut(&mut self, target: &Target) -> &mut FileRecord {
        match &target.file {
            None => &mut self.content,
            Some(file) => self.files.entry(file.clone()).or_default(),
        }
    }

    /// Whether all its paths are ones that `pull` may write.
    fn is_in_bounds(&self) -> bool {
        let is_safe = |path: &RelPath| safe_path(path.as_str()).is_some();
        let mut paths = [&self.path].into_iter().chain(&self.moving_to);
        self.files.keys().all(is_safe)
            && paths.all(|path| {
                let place = Self::new(self.kind, path.clone()).place();
                is_safe(path) && layout::locate(&place).is_ok()
            })
    }
}

impl FileRecord {
    /// For a file whose base is a version that the server has.
    pub fn at(revision: Revision) -> Self {
        Self {
            base: Some(Base {
                revision,
                text: None,
            }),
            ..Self::default()
        }
    }

    pub fn revision(&self) -> Option<Revision> {
        self.base.as_ref().map(|base| base.revision)
    }

    pub fn has_sent(&self, revision: Revision) -> bool {
        self.sent
            .as_ref()
            .is_some_and(|sent| sent.revision == revision)
    }

    /// The server has taken what was sent: as it is if `is_stored`, and otherwise merged.
    pub fn confirm(&mut self, is_stored: bool) {
        self.proposal = None;
        if let Some(mut sent) = self.sent.take() {
            sent.text.take_if(|_| is_stored);
            self.base = Some(sent);
        }
    }

    /// Whether the server has merged a push, and the file has yet to get the result.
    pub fn awaits_merge(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.text.is_some())
    }
}

fn damaged(cause: &str) -> String {
    format!("{STATE_FILE} is damaged: {cause}. Restore it, or delete it and pull with --url.")
}

pub fn staging_path(target: &Target) -> String {
    format!("{STAGING}/{}", Revision::of(target.to_string().as_bytes()))
}
