//! What a person should know of the synced files before committing them.

use std::collections::{BTreeMap, BTreeSet};

use super::destination::{Destination, LOCK_FILE};
use super::run::SyncRun;
use crate::client::Attempt;
use crate::entry::{EntryId, RelPath};
use crate::files::is_ignored;
use crate::text::runs;

/// In one folder.
const IGNORED_FILES_NAMED: usize = 10;

/// A note for each of the `changed` skills that runs by itself, with the reason.
pub fn running_skills(run: &mut SyncRun, changed: &BTreeSet<&EntryId>) -> Attempt<Vec<String>> {
    let mut paths: BTreeMap<&EntryId, Vec<&RelPath>> = BTreeMap::new();
    let mut skill_files = BTreeMap::new();
    for (place, file) in &run.wanted.files {
        if let Destination::Skill(folder, path) = place
            && changed.contains(&folder.id)
        {
            paths.entry(&folder.id).or_default().push(path);
            if path.is_skill_file() {
                skill_files.insert(&folder.id, file);
            }
        }
    }
    let files = skill_files.values().copied();
    run.contents.fetch(&mut run.server, files)?;

    let mut notes = Vec::new();
    for (id, file) in skill_files {
        let text = String::from_utf8_lossy(run.contents.get(file.digest).unwrap_or_default());
        let reasons = runs::reasons(&text, paths[id].iter().copied());
        if !reasons.is_empty() {
            notes.push(format!(
                "the skill {id} is new or changed, and runs by itself: {}. Read it before an agent loads it.",
                runs::listed(&reasons)
            ));
        }
    }
    Ok(notes)
}

/// A note for each folder with synced files that git leaves out of a commit.
pub fn ignored_files(run: &SyncRun) -> Vec<String> {
    let places = run.wanted.files.keys();
    let synced = places.map(|place| (place.group(), place.to_string()));
    let mut ignored: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (group, path) in synced.chain([(LOCK_FILE.into(), LOCK_FILE.into())]) {
        if is_ignored(&run.repository.root().join(&path)) {
            ignored.entry(group).or_default().push(path);
        }
    }
    let note = |(group, paths): (String, Vec<String>)| {
        let mut named = paths[..paths.len().min(IGNORED_FILES_NAMED)].join(", ");
        if paths.len() > IGNORED_FILES_NAMED {
            named += &format!(" and {} more in {group}", paths.len() - IGNORED_FILES_NAMED);
        }
        format!("git ignores {named}. Use `git add --force`, or change .gitignore.")
    };
    ignored.into_iter().map(note).collect()
}
