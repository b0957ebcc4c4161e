//! `push`: finds what was edited or added, and sends each file against its base.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::new_entries::NewEntry;
use super::outbox::{CONFLICT, Outgoing};
use super::session::{Checkout, find_root};
use super::state::FileRecord;
use super::update::{ConflictHandling, HAS_MARKERS};
use crate::client::{Attempt, ToolRequest};
use crate::entry::{EntryId, Kind, Target, limits};
use crate::files::{Glob, LockedFolder, is_excluded, safe_path};
use crate::sort::StableSort;
use crate::sources::{FileReport, as_text, gather};

#[derive(Default)]
pub struct PushOptions {
    /// The pulled folder, or what of it is to be pushed.
    pub paths: Vec<PathBuf>,
    pub url: Option<String>,
    pub message: String,
    pub excludes: Vec<Glob>,
    pub core: bool,
    pub dry_run: bool,
}

pub fn push(options: &PushOptions) -> Attempt<FileReport> {
    if let Some(missing) = options.paths.iter().find(|path| !path.exists()) {
        return Err(format!("There is no {}.", missing.display()));
    }
    let root = find_root(options.paths.first().map(PathBuf::as_path))?;
    let folder = LockedFolder::open(&root)?;
    let named = options.paths.iter().map(|path| inside(&folder, path));
    let mut named = named.collect::<Attempt<Vec<PathBuf>>>()?;
    if named.is_empty() {
        named.push(folder.root().into());
    }
    let mut checkout = Checkout::open(folder, options.url.as_deref(), options.dry_run)?;
    // An earlier push may have been cut off before its file got the server's merge.
    checkout.fetch_merges()?;

    let (new_files, mut targets) = checkout.untracked(&named, &options.excludes);
    let message = &options.message;
    targets.extend(checkout.create_entries(new_files, message, options.core)?);
    let root = checkout.folder.root();
    let is_named = |target: &Target| {
        let path = root.join(checkout.state.path(target));
        let mut folders = named.iter().filter(|folder| path.starts_with(folder));
        folders.any(|folder| !is_excluded(&path, folder, &options.excludes))
    };
    let tracked = checkout.state.targets().into_iter();
    let with_base = tracked.filter(|target| checkout.state.record(target).base.is_some());
    targets.extend(with_base.filter(is_named));
    targets.stable_sort_by(Ord::cmp);
    targets.dedup();
    targets.retain(|target| checkout.differs(target));
    checkout.outbox.expected += targets.len();
    for target in targets {
        match checkout.write_of(&target, message)? {
            Ok(write) => checkout.enqueue(write)?,
            Err(why) => checkout.report.refuse(checkout.state.path(&target), why),
        }
    }
    checkout.flush()?;
    checkout.fetch_merges()?;
    checkout.finish()?;
    Ok(checkout.report)
}

/// The absolute path of something in the pulled folder that is reached without a link.
fn inside(folder: &LockedFolder, path: &Path) -> Attempt<PathBuf> {
    let failed = |why: &str| format!("Cannot push {}: {why}", path.display());
    let real = path
        .canonicalize()
        .map_err(|cause| failed(&cause.to_string()))?;
    if !real.starts_with(folder.root()) {
        return Err(failed("it is outside the pulled folder"));
    }
    if real != folder.root() && path.is_symlink() {
        return Err(failed("it is a link"));
    }
    Ok(real)
}

impl Checkout {
    /// Where the server has merged a pushed file, writes the result into that file.
    fn fetch_merges(&mut self) -> Attempt<()> {
        if self.dry_run {
            return Ok(());
        }
        let mut targets = self.state.targets();
        targets.retain(|target| {
            self.state.record(target).awaits_merge()
                && self.remote.file(target).is_some()
                && self.folder.has(self.state.path(target).as_str())
        });
        self.update(&targets, ConflictHandling::LeaveFile)
    }

    /// What would become new entries, and the new files of skills that are tracked.
    fn untracked(&mut self, named: &[PathBuf], excludes: &[Glob]) -> (Vec<NewEntry>, Vec<Target>) {
        let root = self.folder.root().to_owned();
        let relative = |path: &Path| PathBuf::from(path.strip_prefix(&root).unwrap_or(path));
        let mut tracked = HashSet::new();
        let mut skills = HashMap::new();
        for (id, entry) in &self.state.entries {
            if entry.content.base.is_none() {
                continue;
            }
            let targets = entry.targets(id).into_iter();
            let with_base = targets.filter(|target| self.state.record(target).base.is_some());
            tracked.extend(with_base.map(|target| root.join(self.state.path(&target))));
            if entry.kind == Kind::Skill {
                skills.insert(root.join(entry.place()), id.clone());
            }
        }

        let mut gathered = gather(named, excludes);
        gathered.skipped.retain(|(path, _)| !tracked.contains(path));
        gathered.refused.retain(|(path, _)| !tracked.contains(path));
        for (path, _) in &mut gathered.skipped {
            *path = relative(path);
        }
        self.report.skip(&gathered.skipped);
        for (path, error) in &gathered.refused {
            self.report.refuse(relative(path), error);
        }
        let mut new_files = Vec::new();
        let mut new_in_skills = Vec::new();
        for source in gathered.sources {
            let mut folders = source.path.ancestors();
            if let Some((folder, id)) = folders.find_map(|folder| skills.get_key_value(folder)) {
                let paths = source.paths().filter(|path| !tracked.contains(*path));
                new_in_skills.extend(self.skill_targets(id, folder, paths));
            } else if !tracked.contains(&source.path) {
                let path = relative(&source.path);
                let is_top_file =
                    source.found.kind == Kind::Document && source.path.parent() == Some(&root);
                match NewEntry::at(&path, source) {
                    Ok(file) => new_files.push(file),
                    // A README beside the two folders is not meant for the server.
                    Err(why) if is_top_file => self.report.line("skipped", path, why),
                    Err(why) => self.report.refuse(path, why),
                }
            }
        }
        (new_files, new_in_skills)
    }

    /// The targets for files in a skill's `folder`. It refuses those whose name cannot be stored.
    pub fn skill_targets<'p>(
        &mut self,
        id: &EntryId,
        folder: &Path,
        paths: impl Iterator<Item = &'p Path>,
    ) -> Vec<Target> {
        let mut targets = Vec::new();
        for path in paths {
            let name = path.strip_prefix(folder).ok().and_then(Path::to_str);
            match name.and_then(safe_path) {
                Some(file) => targets.push(Target::new(id.clone(), Some(file))),
                None => {
                    let path = path.strip_prefix(self.folder.root()).unwrap_or(path);
                    self.report
                        .refuse(path, "A skill's file cannot have this name.");
                }
            }
        }
        targets
    }

    /// Whether there is something to send, or to refuse.
    fn differs(&mut self, target: &Target) -> bool {
        let here = match self.local_revision(target) {
            Ok(Some(here)) => here,
            Ok(None) => {
                let why = "That deletes nothing, and pull brings it back. To retire an entry, archive it.";
                self.report.line("deleted", self.state.path(target), why);
                return false;
            }
            Err(_) => return true,
        };
        if Some(here) == self.remote.revision(target) {
            *self.state.record_mut(target) = FileRecord::at(here);
        }
        Some(here) != self.state.record(target).revision()
    }

    /// The inner error is why this file is refused.
    fn write_of(&mut self, target: &Target, message: &str) -> Attempt<Attempt<Outgoing>> {
        let local = match self.read(target) {
            Ok(Some(local)) => local,
            Ok(None) => return Ok(Err("It was deleted during this run.".into())),
            Err(why) => return Ok(Err(why)),
        };
        if self.has_markers(target, &local.bytes)? {
            return Ok(Err(HAS_MARKERS.into()));
        }
        let call = self.call_for(target, &local.bytes, message);
        Ok(call.map(|call| Outgoing {
            target: target.clone(),
            bytes: local.bytes,
            call,
            notes: Vec::new(),
        }))
    }

    fn call_for(&self, target: &Target, bytes: &[u8], message: &str) -> Attempt<ToolRequest> {
        let record = self.state.record(target);
        let is_new_entry = self.state.entries[&target.id].content.base.is_none();
        if !is_new_entry && self.remote.file(&Target::from(&target.id)).is_none() {
            return Err(format!(
                "{} To keep your text as a new entry, rename it.",
                self.why_gone(&target.id)
            ));
        }
        if record.awaits_merge() && !self.dry_run {
            return Err(CONFLICT.into());
        }
        limits::content_bytes(bytes.len()).map_err(|error| error.to_string())?;
        let mut arguments = json!({
            "id": target.id,
            "file": target.file,
            "expectedRevision": record.revision(),
            "changeSummary": message,
        });
        let file = target.file.as_ref();
        let is_stale = record.base.is_some() && record.revision() != self.remote.revision(target);
        match as_text(bytes.into()) {
            Ok(text) if file.is_none() || is_stale => {
                arguments["content"] = text.into();
                arguments["onConflict"] = "merge".into();
                Ok(ToolRequest::write("design_update_entry", arguments))
            }
            Err(error) if file.is_none() => Err(error.to_string()),
            _ => {
                arguments["contentBase64"] = BASE64_STANDARD.encode(bytes).into();
                Ok(ToolRequest::write("design_write_skill_file", arguments))
            }
        }
    }
}
