//! `pull`: which entries come, move and go.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::layout;
use super::session::{Checkout, find_root};
use super::state::{FileRecord, Tracked};
use super::update::{ConflictHandling, HAS_MARKERS};
use crate::client::{Attempt, Row, check_project};
use crate::entry::{EntryId, Kind, Project, RelPath, Revision, Target, quoted};
use crate::files::{LockedFolder, Node};
use crate::sources::FileReport;

#[derive(Default)]
pub struct PullOptions {
    pub dir: Option<PathBuf>,
    pub url: Option<String>,
    /// `Some(None)` asks for all projects again.
    pub project: Option<Option<Project>>,
}

pub fn pull(options: &PullOptions) -> Attempt<FileReport> {
    let dir = match (&options.url, &options.dir) {
        (Some(_), Some(dir)) => dir.clone(),
        (Some(_), None) => ".".into(),
        (None, dir) => find_root(dir.as_deref())?,
    };
    let folder = LockedFolder::create(&dir)?;
    let mut checkout = Checkout::open(folder, options.url.as_deref(), false)?;
    if let Some(project) = &options.project {
        check_project(checkout.remote.rows.values(), project.as_ref())?;
        checkout.state.project.clone_from(project);
    }
    let wanted = checkout.drop_unwanted();
    checkout.place(&wanted)?;
    let mut stale = Vec::new();
    for id in &wanted {
        stale.extend(checkout.stale_files(id)?);
    }
    checkout.update(&stale, ConflictHandling::WriteMarkers)?;
    checkout.finish()?;
    Ok(checkout.report)
}

impl Checkout {
    /// Removes the entries that are gone or not asked for, unless they were edited here.
    /// Returns those that are to be kept up to date.
    fn drop_unwanted(&mut self) -> BTreeSet<EntryId> {
        let project = self.state.project.clone();
        let is_asked_for = |row: &&Row| {
            !row.archived && (project.is_none() || row.project.is_none() || row.project == project)
        };
        let asked_for = self.remote.rows.values().filter(is_asked_for);
        let mut wanted: BTreeSet<EntryId> = asked_for.map(|row| row.id.clone()).collect();
        for (id, tracked) in self.state.entries.clone() {
            let row = self.remote.rows.get(&id);
            let row = row.filter(|row| row.kind == tracked.kind);
            let is_unpushed = tracked.content.base.is_none();
            if is_unpushed || (row.is_some() && wanted.contains(&id)) {
                continue;
            }
            let is_gone = row.is_none_or(|row| row.archived);
            if !self.is_edited(&id, &tracked) {
                self.remove_entry(&id, &tracked);
            } else if is_gone {
                let why = format!(
                    "{} Your edit is only here; delete it when you are done with it.",
                    self.why_gone(&id)
                );
                self.report.fail("kept", tracked.place(), why);
                wanted.remove(&id);
            } else {
                wanted.insert(id);
            }
        }
        wanted
    }

    fn is_edited(&self, id: &EntryId, tracked: &Tracked) -> bool {
        let targets = tracked.targets(id);
        let root = self.folder.root();
        let known: HashSet<PathBuf> = targets
            .iter()
            .map(|target| root.join(self.state.path(target)))
            .collect();
        let files = self.files_at(&tracked.place());
        files.iter().any(|file| !known.contains(&file.path))
            || targets.iter().any(|target| self.is_file_edited(target))
    }

    fn is_file_edited(&self, target: &Target) -> bool {
        match self.local_revision(target) {
            Ok(Some(here)) => Some(here) != self.state.record(target).revision(),
            Ok(None) => false,
            Err(_) => true,
        }
    }

    fn remove_entry(&mut self, id: &EntryId, tracked: &Tracked) {
        // SKILL.md last, so that no run takes the rest of its folder for documents.
        let targets = tracked.targets(id);
        if targets.iter().rev().all(|target| self.remove_file(target)) {
            self.state.entries.remove(id);
        }
    }

    /// Returns whether the file is gone.
    fn remove_file(&mut self, target: &Target) -> bool {
        let path = self.state.path(target);
        if !self.folder.has(path.as_str()) {
            return true;
        }
        let top = path.names().next().unwrap_or_default();
        if let Err(cause) = self.folder.remove(path.as_str(), top) {
            let why = format!("It cannot be removed: {cause}.");
            self.report.fail("kept", &path, why);
            return false;
        }
        self.report.take("removed", &path, target);
        true
    }

    /// Gives new entries a place, and moves those that changed their project, with any edits.
    fn place(&mut self, wanted: &BTreeSet<EntryId>) -> Attempt<()> {
        // In lower case, since some file systems ignore case.
        let mut taken = HashSet::new();
        for tracked in self.state.entries.values() {
            let paths = std::iter::successors(Some(tracked.path.clone()), RelPath::parent);
            taken.extend(paths.map(|path| path.as_str().to_lowercase()));
        }
        let mut moves = Vec::new();
        for id in wanted {
            let row = &self.remote.rows[id];
            let old = self.state.entries.get(id).map(Tracked::place);
            let project = old.as_ref().and_then(|old| layout::locate(old).ok());
            if project.is_some_and(|(project, _)| project == row.project) {
                continue;
            }
            // A file of the same name is merged with a new entry, but never replaced by a move.
            let is_free = |place: &RelPath| {
                let is_alike = old.is_none()
                    && (row.kind == Kind::Document
                        || self.folder.has(layout::main_file(place, row.kind).as_str()));
                !taken.contains(place.as_str()) && (is_alike || self.files_at(place).is_empty())
            };
            let mut places = (1..).map(|number| layout::usual_place(row, number));
            let place = places.find(is_free).expect("the numbers do not end");
            let path = layout::main_file(&place, row.kind);
            let tracked = self.state.entries.entry(id.clone());
            let tracked = tracked.or_insert_with(|| Tracked::new(row.kind, path));
            if let Some(old) = old {
                tracked.moving_to = Some(match tracked.path.below(&old) {
                    Some(main_file) => place.join(&main_file),
                    None => place.clone(),
                });
                moves.push((old, place));
            }
        }
        self.save()?;
        for (from, to) in moves {
            match self.folder.rename(from.as_str(), to.as_str()) {
                Ok(()) => self.report.take("moved", from, format!("to {to}")),
                Err(_) if !self.folder.has(from.as_str()) => {}
                Err(cause) => {
                    let why = format!("It cannot be moved: {cause}.");
                    self.report.fail("kept", from, why);
                }
            }
        }
        self.state.resolve_pending(&self.folder);
        self.save()
    }

    /// The files at or below `place`. An empty folder, which an interrupted run may leave, is none.
    fn files_at(&self, place: &RelPath) -> Vec<Node> {
        let node = Node::named(&self.folder.root().join(place), &[]);
        node.map_or(Vec::new(), |node| node.walk(|_| true).files)
    }

    /// Returns the entry's files that need the server's content. Removes those that the skill no
    /// longer has, and reports those that cannot be updated.
    fn stale_files(&mut self, id: &EntryId) -> Attempt<Vec<Target>> {
        let on_server = self.remote.targets(id);
        let tracked = self.state.entries[id].clone();
        if on_server.is_empty() {
            self.report.fail("kept", tracked.place(), self.why_gone(id));
            return Ok(Vec::new());
        }
        let left_out = self.remote.left_out.remove(id).unwrap_or_default();
        for name in left_out.iter().map(|name| quoted(name)) {
            let why = format!("Its file {name} cannot be fetched, or has an unsafe name.");
            self.report.line("skipped", tracked.place(), why);
        }
        for target in tracked.targets(id) {
            let name = target.file.as_ref().map(RelPath::to_string);
            let is_left_out = name.is_some_and(|name| left_out.contains(&name));
            let is_listed = is_left_out || self.remote.file(&target).is_some();
            if !is_listed && self.state.record(&target).base.is_some() {
                self.drop_skill_file(&target);
            }
        }
        let mut stale = Vec::new();
        for target in on_server {
            let path = self.state.path(&target);
            let local = match self.read(&target) {
                Ok(Some(local)) => local.bytes,
                Ok(None) => {
                    stale.push(target);
                    continue;
                }
                Err(why) => {
                    self.report.fail("kept", path, why);
                    continue;
                }
            };
            let (here, there) = (Revision::of(&local), self.remote.revision(&target));
            let base = self.state.record(&target).revision();
            if Some(here) == there {
                *self.state.record_mut(&target) = FileRecord::at(here);
            } else if Some(here) != base && self.has_markers(&target, &local)? {
                self.report.fail("conflict", path, HAS_MARKERS);
            } else if base != there {
                stale.push(target);
            }
        }
        Ok(stale)
    }

    fn drop_skill_file(&mut self, target: &Target) {
        if self.is_file_edited(target) {
            let why = "The skill no longer has this file. A push would add yours again.";
            self.report.fail("kept", self.state.path(target), why);
        } else if !self.remove_file(target) {
            return;
        }
        if let (Some(tracked), Some(file)) = (self.state.entries.get_mut(&target.id), &target.file)
        {
            tracked.files.remove(file);
        }
    }
}
