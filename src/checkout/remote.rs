//! What the server has: its entries, their files, and their earlier versions.

use std::collections::{BTreeMap, HashMap};
use std::iter::zip;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::client::{Attempt, RemoteServer, Resource, Row, SkillFiles, ToolRequest};
use crate::entry::{EntryId, Kind, Project, RelPath, Revision, SKILL_FILE, Target};
use crate::files::safe_path;

const READ: &str = "design_read_entry";

pub struct Remote {
    pub server: RemoteServer,
    /// With the archived ones.
    pub rows: BTreeMap<EntryId, Row>,
    /// Where the server puts what this token creates without a project.
    pub default_project: Option<Project>,
    /// The names of skills' files that cannot be fetched, or are not safe to write.
    pub left_out: HashMap<EntryId, Vec<String>>,
    /// The contents of each entry that is not archived and that the server can read.
    files: BTreeMap<Target, Resource>,
}

/// One of the token's own proposals.
#[derive(Deserialize)]
pub struct OwnProposal {
    pub proposal: String,
    pub status: String,
    pub reason: Option<String>,
}

impl Remote {
    pub fn list(mut server: RemoteServer) -> Attempt<Self> {
        let listing = server.entries()?;
        let rows = listing.entries.into_iter();
        let mut remote = Self {
            server,
            rows: rows.map(|row| (row.id.clone(), row)).collect(),
            default_project: listing.default_project,
            files: BTreeMap::new(),
            left_out: HashMap::new(),
        };
        let mut served = remote.server.skills()?;
        for row in remote.rows.values().filter(|row| !row.archived) {
            let Some(resource) = row.resource() else {
                continue;
            };
            let mut left_out = Vec::new();
            let listed = match (row.kind, served.remove(&row.id)) {
                (Kind::Document, _) => Vec::new(),
                (Kind::Skill, Some(files)) => files,
                (Kind::Skill, None) => unserved_files(&mut remote.server, &row.id, &mut left_out)?,
            };
            remote.files.insert(Target::from(&row.id), resource);
            // Agents get a SKILL.md with other frontmatter than is stored, so that is not taken from here.
            for (name, file) in listed.into_iter().filter(|(name, _)| name != SKILL_FILE) {
                if let Some(path) = safe_path(&name) {
                    let target = Target::new(row.id.clone(), Some(path));
                    remote.files.insert(target, file);
                } else {
                    left_out.push(name);
                }
            }
            remote.left_out.insert(row.id.clone(), left_out);
        }
        Ok(remote)
    }

    /// The entry itself first. Empty if it is gone, or the server cannot read it.
    pub fn targets(&self, id: &EntryId) -> Vec<Target> {
        let targets = self
            .files
            .range(Target::from(id)..)
            .map(|(target, _)| target);
        targets.take_while(|it| it.id == *id).cloned().collect()
    }

    pub fn file(&self, target: &Target) -> Option<&Resource> {
        self.files.get(target)
    }

    pub fn revision(&self, target: &Target) -> Option<Revision> {
        self.file(target).map(|file| file.digest)
    }

    /// Records the revision that a write has returned.
    pub fn set_revision(&mut self, target: &Target, revision: Revision) {
        let file = self.files.entry(target.clone());
        let file = file.or_insert_with(|| Resource::of(target, revision));
        file.digest = revision;
    }

    /// The content that each target had when it was listed. If it has changed, the history has it.
    pub fn contents(&mut self, targets: &[Target]) -> Attempt<Vec<Attempt<Vec<u8>>>> {
        let listed = targets.iter().filter_map(|target| self.file(target));
        let resources: Vec<Resource> = listed.cloned().collect();
        let mut contents = self.server.read(&resources)?;
        for ((target, resource), content) in targets.iter().zip(resources).zip(&mut contents) {
            if content.is_err()
                && let Some(text) = self.text(target, resource.digest)?
            {
                *content = Ok(text.into_bytes());
            }
        }
        Ok(contents)
    }

    /// `None` for a version that was erased, or is no text.
    pub fn texts(&mut self, versions: &[(Target, Revision)]) -> Attempt<Vec<Option<String>>> {
        let calls = versions.iter().map(|(target, revision)| {
            let arguments = json!({ "id": target.id, "file": target.file, "revision": revision });
            ToolRequest::new(READ, arguments)
        });
        let results = self.server.call_all(calls.collect())?;
        let texts = zip(results, versions).map(|(result, (_, revision))| {
            let text = result.ok()?["content"].as_str()?.to_owned();
            (Revision::of(text.as_bytes()) == *revision).then_some(text)
        });
        Ok(texts.collect())
    }

    pub fn text(&mut self, target: &Target, revision: Revision) -> Attempt<Option<String>> {
        Ok(self.texts(&[(target.clone(), revision)])?.pop().flatten())
    }

    /// The latest revisions, beginning with the listed one.
    pub fn history(&mut self, target: &Target) -> Attempt<Vec<Revision>> {
        let arguments = json!({ "id": target.id, "file": target.file, "limit": 100 });
        let result: Value = self.server.call("design_entry_history", arguments)?;
        let versions = result["history"].as_array().into_iter().flatten();
        let earlier = versions.flat_map(|version| Revision::deserialize(&version["revision"]));
        Ok(self.revision(target).into_iter().chain(earlier).collect())
    }

    pub fn own_proposals(&mut self) -> Attempt<Vec<OwnProposal>> {
        let arguments = json!({ "limit": 1 });
        let result: Value = self.server.call("design_list_changes", arguments)?;
        Ok(Vec::deserialize(&result["proposals"]).unwrap_or_default())
    }
}

/// `skills/list` leaves out a skill whose id is no legal skill name, so its files are read one by one.
/// The names of those that cannot be read go to `left_out`.
fn unserved_files(
    server: &mut RemoteServer,
    id: &EntryId,
    left_out: &mut Vec<String>,
) -> Attempt<SkillFiles> {
    let skill: Value = server.call(READ, json!({ "id": id }))?;
    let mut paths: Vec<RelPath> = server.decode(&skill["files"])?;
    paths.retain(|path| !path.is_skill_file());
    let read = |path| ToolRequest::new(READ, json!({ "id": id, "file": path }));
    let results = server.call_all(paths.iter().map(read).collect())?;
    let mut files = Vec::new();
    for (path, result) in zip(paths, results) {
        let name = path.to_string();
        let target = Target::new(id.clone(), Some(path));
        match Revision::deserialize(&result.unwrap_or_default()["revision"]) {
            Ok(revision) => files.push((name, Resource::of(&target, revision))),
            Err(_) => left_out.push(name),
        }
    }
    Ok(files)
}
