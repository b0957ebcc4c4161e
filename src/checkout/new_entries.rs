//! Makes entries of new files and skill folders, by the rules and the naming of `import`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde_json::json;

use super::layout;
use super::outbox::Outgoing;
use super::session::Checkout;
use super::state::{FileRecord, Tracked};
use super::update::HAS_MARKERS;
use crate::client::{Attempt, Row, ToolRequest};
use crate::console::remark;
use crate::entry::{EntryId, Kind, Project, RelPath, Revision, Target};
use crate::files::safe_path;
use crate::library::import::{Found, ImportItem, name_the_rest};
use crate::sources::{ImportSource, notes};
use crate::text::merge::adds_markers;

/// How often other ids are tried for one that is in use in a hidden project.
const NAMING_ROUNDS: usize = 8;

/// A document or a skill's folder that has no entry yet.
pub struct NewEntry {
    source: ImportSource,
    place: RelPath,
    main_file: RelPath,
    project: Option<Project>,
}

impl NewEntry {
    /// `path` is relative to the pulled folder.
    pub fn at(path: &Path, mut source: ImportSource) -> Attempt<Self> {
        let place = path.to_str().and_then(safe_path);
        let place = place.ok_or("It is no place for an entry, or its name is not UTF-8.")?;
        let is_skill = source.found.kind == Kind::Skill;
        if is_skill
            && layout::locate(&place).is_err()
            && layout::locate(&layout::main_file(&place, Kind::Skill)).is_ok()
        {
            return Err(
                "Its SKILL.md would make all of it one skill. Give the skill a folder of its own."
                    .into(),
            );
        }
        let (project, depth) = layout::locate(&place)?;
        source.found.depth = depth;
        let name = source.main_file.file_name().unwrap_or_default();
        let main_file = match source.found.kind {
            Kind::Document => place.clone(),
            Kind::Skill => place.join(&RelPath::trusted(name.to_string_lossy())),
        };
        Ok(Self {
            source,
            place,
            main_file,
            project,
        })
    }

    fn kind(&self) -> Kind {
        self.source.found.kind
    }

    fn read(&self, id: &EntryId) -> Attempt<ImportItem> {
        let item = self.source.read(id.clone());
        item.map_err(|error| error.to_string())
    }

    fn could_be(&self, row: &Row) -> bool {
        !row.archived && row.kind == self.kind() && row.project == self.project
    }
}

impl Checkout {
    /// With `core`, the documents join the context. Returns the further files of the skills that now exist.
    pub fn create_entries(
        &mut self,
        files: Vec<NewEntry>,
        message: &str,
        core: bool,
    ) -> Attempt<Vec<Target>> {
        let mut by_revision: HashMap<Revision, Vec<EntryId>> = HashMap::new();
        for id in self.remote.rows.keys() {
            if let Some(revision) = self.remote.revision(&id.into()) {
                by_revision.entry(revision).or_default().push(id.clone());
            }
        }
        let mut unnamed = Vec::new();
        for file in &files {
            match self.needs_entry(file, &by_revision) {
                Ok(true) => unnamed.push(file),
                Ok(false) => {}
                Err(why) => self.report.refuse(&file.place, why),
            }
        }
        if core && unnamed.iter().all(|file| file.kind() == Kind::Skill) {
            remark(
                "note: --core applies to new documents, and there is none. \
                 Make an existing one core on its Details page.",
            );
        }
        self.outbox.expected += unnamed.len();

        let mut taken: HashSet<EntryId> = self.remote.rows.keys().cloned().collect();
        for _ in 0..NAMING_ROUNDS {
            let named = self.name(&unnamed, &mut taken);
            for (id, file) in &named {
                match creation_of(file, id, message, core) {
                    Ok(write) => self.enqueue(write)?,
                    Err(why) => self.report.refuse(&file.place, why),
                }
            }
            self.flush()?;
            unnamed.clear();
            for target in std::mem::take(&mut self.outbox.unavailable) {
                self.state.entries.remove(&target.id);
                unnamed.extend(named.get(&target.id));
            }
        }
        for file in unnamed {
            self.report
                .refuse(&file.place, "No id for it is available. Rename it.");
        }
        Ok(self.files_of_skills(&files))
    }

    /// False if an entry has exactly this text, and either a similar name or a file that is
    /// missing here, which means that it was renamed.
    fn needs_entry(
        &mut self,
        file: &NewEntry,
        by_revision: &HashMap<Revision, Vec<EntryId>>,
    ) -> Attempt<bool> {
        let found = &file.source.found;
        let plain_id = found.plain_id();
        let revision = Revision::of(file.read(&plain_id)?.text.as_bytes());
        let equal = by_revision.get(&revision).into_iter().flatten();
        let rows = equal.map(|id| &self.remote.rows[id]);
        for row in rows.filter(|row| file.could_be(row)) {
            let is_namesake = found.is_index() || row.id.as_str().contains(plain_id.as_str());
            match self.state.entries.get_mut(&row.id) {
                Some(tracked) if !self.folder.has(tracked.place().as_str()) => {
                    tracked.path = file.main_file.clone();
                    tracked.content = FileRecord::at(revision);
                }
                Some(tracked) if is_namesake && tracked.place() == layout::usual_place(row, 1) => {
                    let why = format!("It is a copy of {}. Edit that one.", tracked.place());
                    self.report.line("skipped", &file.place, why);
                    return Ok(false);
                }
                None if is_namesake => {
                    let mut tracked = Tracked::new(row.kind, file.main_file.clone());
                    tracked.content = FileRecord::at(revision);
                    self.state.entries.insert(row.id.clone(), tracked);
                }
                _ => continue,
            }
            self.report.take("unchanged", &file.place, &row.id);
            return Ok(false);
        }
        let namesake = self.remote.rows.get(&plain_id);
        let has_namesake = namesake.is_some_and(|row| file.could_be(row));
        if has_namesake && !self.state.entries.contains_key(&plain_id) {
            return Err(format!("{plain_id} exists with other content. Pull first."));
        }
        match (&file.project, &self.remote.default_project) {
            (None, Some(own)) => Err(format!("Your token writes only in projects/{own}/.")),
            _ => Ok(true),
        }
    }

    /// Tracks each file under a free id, or under the one that an earlier push picked for it.
    fn name<'f>(
        &mut self,
        files: &[&'f NewEntry],
        taken: &mut HashSet<EntryId>,
    ) -> BTreeMap<EntryId, &'f NewEntry> {
        let (folder, entries) = (&self.folder, &mut self.state.entries);
        entries.retain(|_, tracked| {
            tracked.content.base.is_some() || folder.has(tracked.path.as_str())
        });
        taken.extend(entries.keys().cloned());
        let picked: HashMap<RelPath, EntryId> = entries
            .iter()
            .map(|(id, tracked)| (tracked.path.clone(), id.clone()))
            .collect();
        let mut by_project: BTreeMap<Option<&Project>, Vec<&NewEntry>> = BTreeMap::new();
        for file in files {
            let project = file.project.as_ref();
            by_project.entry(project).or_default().push(file);
        }
        let mut named = BTreeMap::new();
        for (project, files) in by_project {
            let found: Vec<Found> = files.iter().map(|file| file.source.found.clone()).collect();
            let known = files
                .iter()
                .map(|file| picked.get(&file.main_file).cloned())
                .collect();
            let ids = name_the_rest(&found, known, project, taken.clone());
            for (id, file) in ids.into_iter().zip(files) {
                let tracked = Tracked::new(file.kind(), file.main_file.clone());
                entries.entry(id.clone()).or_insert(tracked);
                taken.insert(id.clone());
                named.insert(id, file);
            }
        }
        named
    }

    /// The files beside `SKILL.md`, of those new skills that the server now has.
    fn files_of_skills(&mut self, files: &[NewEntry]) -> Vec<Target> {
        let mut targets = Vec::new();
        for file in files.iter().filter(|file| file.source.files.len() > 1) {
            let source = &file.source;
            let mut entries = self.state.entries.iter();
            let Some((id, tracked)) = entries.find(|(_, tracked)| tracked.path == file.main_file)
            else {
                continue;
            };
            if tracked.content.proposal.is_some() {
                let why = "Its other files follow with a push after the skill is accepted.";
                self.report.note(&file.place, why);
            } else if tracked.content.base.is_some() || self.dry_run {
                let others = source.paths().filter(|path| *path != source.main_file);
                targets.extend(self.skill_targets(&id.clone(), &source.path, others));
            }
        }
        targets
    }
}

fn creation_of(file: &NewEntry, id: &EntryId, message: &str, core: bool) -> Attempt<Outgoing> {
    let item = file.read(id)?;
    let notes = notes(&item);
    let ImportItem { meta, text, .. } = item;
    if adds_markers("", &text) {
        return Err(format!("{HAS_MARKERS} If they are meant, indent them."));
    }
    let mut arguments = json!({
        "id": id,
        "title": meta.title,
        "description": meta.description,
        "content": text,
        "project": file.project,
        "changeSummary": message,
    });
    let call = match meta.kind {
        Kind::Skill => ToolRequest::write("design_create_skill", arguments),
        Kind::Document => {
            arguments["mimeType"] = json!(meta.mime_type);
            arguments["extension"] = json!(meta.own_extension());
            arguments["core"] = json!(meta.core || core);
            ToolRequest::write("design_create_document", arguments)
        }
    };
    Ok(Outgoing {
        target: id.into(),
        bytes: text.into_bytes(),
        call,
        notes,
    })
}
