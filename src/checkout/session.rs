//! A pulled folder, its state and its server, opened for one run.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::outbox::Outbox;
use super::remote::Remote;
use super::state::{Base, CheckoutState, STAGING, STATE_FILE};
use crate::client::{Attempt, RemoteServer, known_servers};
use crate::console::remark;
use crate::entry::{EntryId, Revision, Target};
use crate::files::{LocalFile, LockedFolder, state_file};
use crate::sources::FileReport;
use crate::text::merge::{adds_markers, merge};

pub struct Checkout {
    pub folder: LockedFolder,
    pub state: CheckoutState,
    pub remote: Remote,
    /// Only a push uses it.
    pub outbox: Outbox,
    pub report: FileReport,
    pub dry_run: bool,
    /// What the state file holds.
    saved: Option<CheckoutState>,
}

/// The pulled folder that `path` lies in. With no `path`, also the only one directly below here.
pub fn find_root(path: Option<&Path>) -> Attempt<PathBuf> {
    let above = state_file::find_root(path.unwrap_or(Path::new(".")), STATE_FILE);
    let root = match path {
        Some(_) => above,
        None => above.or_else(only_root_below),
    };
    root.ok_or_else(not_pulled)
}

fn only_root_below() -> Option<PathBuf> {
    let children = std::env::current_dir().and_then(fs::read_dir).ok()?;
    let mut pulled: Vec<PathBuf> = children.flatten().map(|child| child.path()).collect();
    pulled.retain(|dir| dir.join(STATE_FILE).exists());
    pulled.pop().filter(|_| pulled.is_empty())
}

impl Checkout {
    /// Also finds out what became of an earlier run that was cut off.
    pub fn open(folder: LockedFolder, url: Option<&str>, dry_run: bool) -> Attempt<Self> {
        let saved = CheckoutState::read(&folder)?;
        let saved_url = saved.as_ref().map(|state| state.url.as_str());
        let url = known_servers::choose(url, saved_url, STATE_FILE)?.ok_or_else(not_pulled)?;
        let remote = Remote::list(RemoteServer::connect("design-mcp-checkout", url)?)?;
        let mut state = saved.clone().unwrap_or_else(|| CheckoutState::new(url));
        state.url = remote.server.url.clone();
        state.resolve_pending(&folder);
        if !dry_run && let Err(why) = known_servers::remember(&state.url) {
            remark(&why);
        }
        let mut checkout = Self {
            folder,
            state,
            remote,
            outbox: Outbox::default(),
            report: FileReport::default(),
            dry_run,
            saved,
        };
        checkout.confirm_earlier_pushes()?;
        checkout.finish()?;
        Ok(checkout)
    }

    pub fn save(&mut self) -> Attempt<()> {
        if self.dry_run || self.saved.as_ref() == Some(&self.state) {
            return Ok(());
        }
        state_file::write(&self.folder, STATE_FILE, &json!(self.state))?;
        self.saved = Some(self.state.clone());
        Ok(())
    }

    /// Saves a state in which nothing is staged, and clears away what was.
    pub fn finish(&mut self) -> Attempt<()> {
        self.save()?;
        if !self.dry_run {
            let _ = fs::remove_dir_all(self.folder.root().join(STAGING));
        }
        Ok(())
    }

    pub fn read(&self, target: &Target) -> Attempt<Option<LocalFile>> {
        let file = self.folder.read(self.state.path(target).as_str());
        file.map_err(|cause| format!("It cannot be read: {cause}."))
    }

    /// The revision of the file in this folder. `None` if there is no such file.
    pub fn local_revision(&self, target: &Target) -> Attempt<Option<Revision>> {
        Ok(self.read(target)?.map(|local| Revision::of(&local.bytes)))
    }

    /// `None` if the file has no base, or the server has erased it.
    pub fn base_text(&mut self, target: &Target) -> Attempt<Option<String>> {
        match self.state.record(target).base {
            Some(base) if base.text.is_none() => self.remote.text(target, base.revision),
            base => Ok(base.and_then(|base| base.text)),
        }
    }

    /// Whether `bytes` have more conflict markers than the base. A guide to git may show some.
    pub fn has_markers(&mut self, target: &Target, bytes: &[u8]) -> Attempt<bool> {
        let text = str::from_utf8(bytes).unwrap_or_default();
        if !adds_markers("", text) {
            return Ok(false);
        }
        let base = self.base_text(target)?.unwrap_or_default();
        Ok(adds_markers(&base, text))
    }

    /// Why the server offers no content for this entry.
    pub fn why_gone(&self, id: &EntryId) -> String {
        match self.remote.rows.get(id) {
            Some(row) if row.archived => format!("{id} was archived."),
            Some(_) if self.remote.targets(id).is_empty() => {
                format!("The server cannot serve {id}, and its log says why.")
            }
            _ => format!("{id} was erased, or moved to a project that this token cannot see."),
        }
    }

    /// A push that was cut off, or a proposal that was accepted, may have reached the server since.
    fn confirm_earlier_pushes(&mut self) -> Attempt<()> {
        for target in self.state.targets() {
            let record = self.state.record(&target);
            let (Some(sent), Some(current)) = (&record.sent, self.remote.revision(&target)) else {
                continue;
            };
            if current == sent.revision {
                self.state.record_mut(&target).confirm(true);
            } else if Some(current) != record.revision() {
                self.find_in_history(&target, sent)?;
            }
        }
        // Gives up an id that was picked for a new file, if someone else has used it first.
        let rows = &self.remote.rows;
        let entries = &mut self.state.entries;
        entries.retain(|id, tracked| tracked.content.base.is_some() || !rows.contains_key(id));
        Ok(())
    }

    /// Confirms `sent` if the server stored it or merged it in, and has changed again since.
    fn find_in_history(&mut self, target: &Target, sent: &Base) -> Attempt<()> {
        let mut history = self.remote.history(target)?;
        let base = self.state.record(target).revision();
        let since_base = history.iter().position(|revision| Some(*revision) == base);
        history.truncate(since_base.map_or(usize::MAX, |at| at + 1));
        if history.contains(&sent.revision) {
            self.state.record_mut(target).confirm(true);
            return Ok(());
        }
        let (Some(ours), Some(base)) = (&sent.text, self.base_text(target)?) else {
            return Ok(());
        };
        // It was merged in if merging it into one version gives the next.
        let version = |revision: &Revision| (target.clone(), *revision);
        let earlier: Vec<_> = history.iter().skip(1).map(version).collect();
        for (theirs, next) in self.remote.texts(&earlier)?.into_iter().zip(history) {
            let merged = theirs.and_then(|theirs| merge(&base, ours, &theirs).ok());
            if merged.is_some_and(|merged| Revision::of(merged.as_bytes()) == next) {
                self.state.record_mut(target).confirm(false);
                break;
            }
        }
        Ok(())
    }
}

fn not_pulled() -> String {
    format!(
        "There is no {STATE_FILE} here yet. Name the pulled folder, or run `design-mcp pull --url URL DIR` first."
    )
}
