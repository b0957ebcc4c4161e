//! `export`: entries, byte for byte, as a seed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use lexopt::{Arg, Parser, ValueExt};
use serde_json::json;

use super::{Outcome, failed, operator, remark, storage, usage};
use crate::entry::{Entry, Metadata, Project, RelPath, Revision, listed};
use crate::files::{LockedFolder, Mode};
use crate::library::Door;
use crate::library::skill;
use crate::store::{Manifest, Seed, layout};

pub const HELP: &str = "
  export DIR                 Write all entries to a new folder, as a seed
      --project NAME           only this project's own, with no shared ones";

pub fn run(mut args: Parser) -> Outcome {
    let mut dir = None;
    let mut project: Option<Project> = None;
    while let Some(arg) = args.next()? {
        match arg {
            Arg::Value(path) if dir.is_none() => dir = Some(PathBuf::from(path)),
            Arg::Long("project") => project = Some(args.value()?.parse()?),
            _ => return Err(arg.unexpected().into()),
        }
    }
    let dir = dir.ok_or(usage("name the folder to export to"))?;
    if fs::read_dir(&dir).is_ok_and(|mut items| items.next().is_some()) {
        return Err(failed(format!(
            "{} is not empty, and nothing is overwritten. Name a new folder.",
            dir.display()
        )));
    }

    let library = storage::existing_library()?;
    let operator = operator();
    let door = library.door(&operator);
    let entries = door.entries();
    let wanted = entries.iter().map(AsRef::as_ref);
    let wanted: Vec<&Entry> = wanted
        .filter(|entry| project.is_none() || entry.meta.project == project)
        .collect();
    if let Some(project) = project.filter(|_| wanted.is_empty()) {
        let known = listed(&Vec::from_iter(entries.projects()));
        return Err(failed(format!(
            "no entry belongs to the project {project}. The projects are: [{known}]"
        )));
    }
    export_all(door, &wanted, &dir)
}

fn export_all(door: Door, entries: &[&Entry], dir: &Path) -> Outcome {
    let folder = LockedFolder::create(dir).map_err(failed)?;
    let mut rows = Vec::new();
    let mut revisions = BTreeMap::new();
    let mut left_out = 0;
    for entry in entries {
        if let Err(cause) = entry.body() {
            remark(&format!("left out: {cause}"));
            left_out += 1;
        } else {
            let files = revisions.entry(&entry.meta.id).or_default();
            rows.push(export(door, entry, &folder, files)?);
        }
    }
    // Beside the rows, since a store that is seeded copies all that is in them.
    let head = json!({ "revisions": revisions, "entries": [] }).to_string();
    let mut manifest = Manifest::from_bytes(head.as_bytes()).map_err(failed)?;
    for row in &rows {
        manifest.set(row);
    }
    // Last, so that an export that was cut short is no seed.
    let manifest_path = layout::path(layout::MANIFEST);
    write(&folder, &manifest_path, &manifest.into_bytes(), Mode::Plain)?;
    let count = entries.len() - left_out;
    remark(&format!("Exported {count} entries to {}.", dir.display()));

    // Hand edits and the old server are not held to a seed's limits.
    Seed::from_dir(dir)
        .map_err(|cause| failed(format!("correct this before you use it as a seed: {cause}")))?;
    match left_out {
        0 => Ok(()),
        _ => Err(failed(format!("entries left out: {left_out}"))),
    }
}

/// Returns the entry's row in the new manifest, and adds each file's name and revision to `revisions`.
fn export(
    door: Door,
    entry: &Entry,
    dir: &LockedFolder,
    revisions: &mut BTreeMap<String, Revision>,
) -> Outcome<Metadata> {
    let stored = &entry.meta;
    let text = &entry.body()?.text;
    let mut meta = stored.clone();
    // An export must not reveal paths on this machine.
    meta.origin = None;
    if meta.is_skill() {
        // Clients find a skill by its folder's name.
        meta = meta.with_format(&stored.mime_type, None);
    }
    write(dir, &meta.path, text.as_bytes(), Mode::Plain)?;
    revisions.insert(meta.path.name().into(), Revision::of(text.as_bytes()));
    let Some(folder) = meta.folder() else {
        return Ok(meta);
    };
    for (file, stat) in door.files(stored)? {
        if !file.is_skill_file() {
            let bytes = door.file_bytes(stored, &file)?;
            let mode = Mode::new(stat.is_executable());
            write(dir, &folder.join(&file), &bytes, mode)?;
            revisions.insert(file.to_string(), Revision::of(&bytes));
        }
    }
    if meta.archived {
        remark(&format!(
            "note: {folder} is archived; leave it out when you copy skills to a client"
        ));
    } else if let Some(cause) = skill::refusal_cause(&meta, text) {
        remark(&format!("note: a client may refuse {folder}: {cause}"));
    }
    Ok(meta)
}

fn write(dir: &LockedFolder, file: &RelPath, bytes: &[u8], mode: Mode) -> Outcome {
    dir.write(file.as_str(), bytes, mode).map_err(|cause| {
        let path = dir.root().join(file.as_str());
        failed(format!("cannot write {}: {cause}", path.display()))
    })
}
