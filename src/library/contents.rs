//! The table of contents that opens a brief. It stays within one page, however many entries there are.

use super::Entries;
use crate::entry::{Metadata, Project};

const SKILLS_BYTES: usize = 9_000;
const DOCUMENTS_BYTES: usize = 4_000;
const PROJECTS_BYTES: usize = 1_000;
/// With the fixed words around the three lists.
pub const MAX_BYTES: usize = SKILLS_BYTES + DOCUMENTS_BYTES + PROJECTS_BYTES + 1_000;
/// Descriptions get shorter, down to this many bytes, before any skill goes unnamed.
const SHORTEST_DESCRIPTION: usize = 60;

/// Handover notes are left out: nothing that no person has passed may reach every agent.
pub fn table(entries: &Entries, project: Option<&Project>) -> String {
    let listed = entries
        .of_project(project)
        .map(|entry| &entry.meta)
        .filter(|meta| !meta.is_note());
    let (skills, documents): (Vec<&Metadata>, Vec<&Metadata>) = listed
        .filter(|meta| meta.is_skill() || !meta.core)
        .partition(|meta| meta.is_skill());
    let mut text = String::from(
        "# Contents\n\nThe core documents after this table are the team's binding rules. Find anything else, \
         handover notes too, with design_search, and read it with design_read_entry {\"id\": \"…\"}.",
    );
    if !skills.is_empty() {
        text += "\n\n## Skills\n\nRead a skill before a task that its description fits.\n\n";
        text += &skill_list(&skills);
    }
    if !documents.is_empty() {
        text += "\n\n## Other documents\n\n";
        text += &document_list(&documents);
    }
    let projects = entries.known_projects();
    if !projects.is_empty() {
        text += "\n\n## Projects\n\n";
        if let Some(project) = project.filter(|project| projects.contains(project)) {
            text += &format!("This is the brief of `{project}`. ");
        }
        text += "For work on a project, ask for its brief with `project`: ";
        let names = projects.iter().map(|name| format!("`{name}`"));
        text += &joined_within(names, ", ", PROJECTS_BYTES).unwrap_or_else(|| {
            format!(
                "there are {}, and design_list_entries names each entry's.",
                projects.len()
            )
        });
    }
    text
}

fn skill_list(skills: &[&Metadata]) -> String {
    let lines = |room: usize| {
        let lines = skills
            .iter()
            .map(|meta| line(meta, &meta.description, room));
        joined_within(lines, "\n", SKILLS_BYTES)
    };
    let ids: usize = skills
        .iter()
        .map(|meta| line(meta, "", 0).len() + "\n".len())
        .sum();
    let share = SKILLS_BYTES.saturating_sub(ids) / skills.len();
    let fitting = lines(usize::MAX).or_else(|| lines(share.max(SHORTEST_DESCRIPTION)));
    fitting.unwrap_or_else(|| {
        format!(
            "There are {} skills. Find the one for a task with design_search \
             {{\"kind\": \"skill\", \"query\": \"…\"}}.",
            skills.len()
        )
    })
}

/// If they are too many, the project's own are still named where they fit.
fn document_list(documents: &[&Metadata]) -> String {
    let lines = |documents: &[&Metadata]| {
        let lines = documents
            .iter()
            .map(|meta| line(meta, &meta.title, usize::MAX));
        joined_within(lines, "\n", DOCUMENTS_BYTES)
    };
    if let Some(all) = lines(documents) {
        return all;
    }
    let count = format!(
        "There are {} documents. Ask design_search a question to find the right one.",
        documents.len()
    );
    let own: Vec<&Metadata> = documents
        .iter()
        .copied()
        .filter(|meta| meta.project.is_some())
        .collect();
    match lines(&own).filter(|lines| !lines.is_empty()) {
        Some(lines) => format!("{count} The project's own:\n\n{lines}"),
        None => count,
    }
}

/// `about` on one line, cut to `room` bytes.
fn line(meta: &Metadata, about: &str, room: usize) -> String {
    let mut about = about.split_whitespace().collect::<Vec<_>>().join(" ");
    if about.len() > room {
        about.truncate(about.floor_char_boundary(room.saturating_sub('…'.len_utf8())));
        about.push('…');
    }
    format!("- `{}`: {about}", meta.id)
}

/// `None` as soon as it would be longer than `max_bytes`.
fn joined_within(
    items: impl Iterator<Item = String>,
    separator: &str,
    max_bytes: usize,
) -> Option<String> {
    let mut joined = String::new();
    for item in items {
        if !joined.is_empty() {
            joined += separator;
        }
        joined += &item;
        if joined.len() > max_bytes {
            return None;
        }
    }
    Some(joined)
}
