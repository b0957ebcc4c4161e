//! The repository's own instruction files. Each agent reads only the first of several names that
//! it finds, so a file that `sync` creates can hide one of them, or be hidden.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::destination::{AGENTS, CLAUDE};
use super::report::SyncReport;
use super::repository::Repository;
use crate::files::{Mode, Node};

/// Codex reads this in place of the `AGENTS.md` beside it.
pub const CODEX_OVERRIDE: &str = "AGENTS.override.md";
/// Where there is no `AGENTS.md`, OpenCode reads the first of these.
const OPENCODE_FALLBACKS: [&str; 2] = [CLAUDE, "CONTEXT.md"];
const NAMES: [&str; 4] = [AGENTS, CODEX_OVERRIDE, CLAUDE, "CONTEXT.md"];
/// OpenCode reads both, and joins their lists of instructions.
const OPENCODE_SETTINGS: [&str; 2] = ["opencode.json", "opencode.jsonc"];

/// What follows from the files in the synced folder, below it, and above it in the git repository.
pub struct InstructionFiles {
    /// The most that Codex reads beside the synced folder's file, and the folder in which it does.
    pub largest_codex_sum: Option<(usize, PathBuf)>,
    /// The file that OpenCode would read if `sync` had not created `AGENTS.md`.
    pub hidden_from_opencode: Option<&'static str>,
}

impl InstructionFiles {
    /// Skips hidden folders, and what git ignores, so that every checkout gets the same block.
    pub fn find(repository: &Repository) -> Self {
        let root = repository.root();
        let is_visible = |folder: &Node| !folder.name().starts_with('.');
        let tree = Node::named(root, &[]).map(|top| top.walk(is_visible));
        let files = tree.unwrap_or_default().files;
        let below = files
            .iter()
            .filter(|file| NAMES.contains(&file.name().as_str()));
        let git_top = root
            .ancestors()
            .position(|folder| folder.join(".git").exists());
        let folders_above = root.ancestors().take(git_top.unwrap_or(0) + 1);
        let above = folders_above.flat_map(|folder| NAMES.map(|name| folder.join(name)));

        // The size of Codex's file, by folder.
        let mut codex_bytes = BTreeMap::new();
        let mut names_in_use = BTreeSet::<String>::new();
        let mut has_agents_file_on_top = false;
        for path in below.map(|file| file.absolute.clone()).chain(above) {
            let folder = path.with_file_name("");
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let bytes = path.metadata().map_or(0, |stat| stat.len() as usize);
            // An override comes later, and replaces the file beside it.
            if bytes > 0 && folder != root && [AGENTS, CODEX_OVERRIDE].contains(&&*name) {
                codex_bytes.insert(folder.clone(), bytes);
            }
            if !repository.own_text(&path).trim().is_empty() {
                has_agents_file_on_top |= name == AGENTS && root.starts_with(&folder);
                names_in_use.insert(name.into());
            }
        }
        let with_sum = |folder: &PathBuf| {
            let sizes = folder.ancestors().filter_map(|it| codex_bytes.get(it));
            (sizes.sum(), folder.clone())
        };
        let mut fallbacks = OPENCODE_FALLBACKS.into_iter();
        let fallback = fallbacks.find(|name| names_in_use.contains(*name));
        Self {
            largest_codex_sum: codex_bytes.keys().map(with_sum).max(),
            hidden_from_opencode: fallback.filter(|_| !has_agents_file_on_top),
        }
    }
}

/// Names `hidden` in new settings. They are the team's from then on, since OpenCode edits them too.
pub fn show_to_opencode(hidden: &str, repository: &Repository, report: &mut SyncReport) {
    let names_it = |name: &&str| repository.own_text(name).contains(&format!("{hidden}\""));
    if OPENCODE_SETTINGS.iter().any(names_it) {
        return;
    }
    let settings = format!(
        "{{\n  \"$schema\": \"https://opencode.ai/config.json\",\n  \"instructions\": [\"{hidden}\"]\n}}\n"
    );
    let folder = &repository.folder;
    let mut free_names = OPENCODE_SETTINGS.iter().filter(|name| !folder.has(name));
    match free_names.find(|name| folder.write(name, settings.as_bytes(), Mode::Plain).is_ok()) {
        Some(name) => report.changes.push(format!("wrote {name}, so that OpenCode still reads {hidden}")),
        None => report.notes.push(format!(
            "OpenCode now reads {AGENTS} in place of {hidden}. Add \"{hidden}\" to \"instructions\" in opencode.json."
        )),
    }
}
