//! The table of contents that opens a brief. It stays within one page, however many entries there are.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::role::Role;
use super::selection::{BriefItem, BriefSelection};
use crate::entry::{Entry, Project};
use crate::sort::StableSort;
use crate::text::embed::size;
use crate::text::lines::{cut_to, single_spaced};

const MAX_BYTES: usize = 14_900;
const CORE_BYTES: usize = 1_000;
const SCOPED_BYTES: usize = 3_500;
const DOCUMENTS_BYTES: usize = 4_000;
const PROJECTS_BYTES: usize = 1_000;
/// Skills get this much, or what the other lists leave.
const SKILLS_BYTES: usize = 9_000;
/// Descriptions get shorter, down to this many bytes, before any skill goes unnamed.
const SHORTEST_DESCRIPTION: usize = 60;
const NOTES_NAMED: usize = 3;

const SKILLS_HEADING: &str =
    "## Skills\n\nRead a skill before a task that its description fits.\n\n";

pub struct TableOfContents<'a> {
    pub items: Vec<&'a BriefItem<'a>>,
    pub selection: &'a BriefSelection,
    /// All that the caller knows of.
    pub projects: &'a BTreeSet<&'a Project>,
    pub waiting_proposals: usize,
}

impl<'a> TableOfContents<'a> {
    pub fn with_role(&self, role: &Role) -> impl Iterator<Item = &'a BriefItem<'a>> {
        self.items
            .iter()
            .copied()
            .filter(move |item| item.role == *role)
    }

    pub fn table(&self) -> String {
        let before = [Some(self.introduction()), self.core(), self.scoped()];
        let after = [
            self.documents(),
            self.notes(),
            self.proposals(),
            self.projects(),
        ];
        let others = before.iter().chain(&after).flatten();
        let used: usize = others.map(|part| part.len() + "\n\n".len()).sum();
        let skills = self.skills(MAX_BYTES.saturating_sub(used + SKILLS_HEADING.len()));
        let parts = before.into_iter().chain([skills]).chain(after).flatten();
        parts.collect::<Vec<_>>().join("\n\n")
    }

    fn entries(&self, role: &Role) -> Vec<&'a Entry> {
        self.with_role(role).map(|item| item.entry).collect()
    }

    fn introduction(&self) -> String {
        let mut text = String::from(
            "# Contents\n\nWhere rules disagree, a project's rule wins over a shared one, and a core \
             document wins over any other. Find more with design_search, and read it with \
             design_read_entry {\"id\": \"…\"}: a large document by its `outline`, then a `section`.",
        );
        if self.selection.project_only {
            text += "\n\nThe shared rules and skills are left out here. They still apply.";
        }
        if self.with_role(&Role::Template).next().is_some() {
            text += "\n\nBuilt-in templates that nobody has changed are no rules, and are left out. \
                To begin, the team fills one in (design_list_entries marks them), or adds its own \
                rules with design_create_document and `core: true`, or with `design-mcp push --core`.";
        }
        if let Some(project) = &self.selection.project
            && self.project_lacks_core_document()
        {
            text += &format!(
                "\n\nThe project `{project}` has documents but no core document, so none of its own \
                 rules are in this brief. Read its documents before you start."
            );
        }
        text
    }

    fn project_lacks_core_document(&self) -> bool {
        let own = self
            .items
            .iter()
            .filter(|item| item.entry.meta.project.is_some());
        let mut documents = own
            .filter(|item| matches!(item.role, Role::Rule | Role::ScopedRule(_) | Role::Document))
            .peekable();
        documents.peek().is_some() && documents.all(|item| !item.entry.meta.core)
    }

    /// By id alone, since each follows under its title.
    fn core(&self) -> Option<String> {
        let mut rules = self.entries(&Role::Rule);
        rules.retain(|rule| rule.body.is_ok());
        if rules.is_empty() {
            return Some("No core document follows this table.".into());
        }
        let lines = rules
            .iter()
            .map(|rule| format!("- `{}` {}", rule.meta.id, facts(rule)));
        let list = lines_within(lines, CORE_BYTES, "They follow too.");
        Some(format!(
            "## Core documents\n\nThese are binding, and follow this table.\n\n{list}"
        ))
    }

    fn scoped(&self) -> Option<String> {
        let mut lines = Vec::new();
        for BriefItem { entry, role, .. } in &self.items {
            if let Role::ScopedRule(patterns) = role {
                lines.push(format!(
                    "{}, for `{}`",
                    document_line(entry),
                    patterns.join("`, `")
                ));
            }
        }
        if lines.is_empty() {
            return None;
        }
        let rest = "design_list_entries gives their `paths`.";
        let list = lines_within(lines.into_iter(), SCOPED_BYTES, rest);
        Some(format!(
            "## Rules for some files only\n\nRead each before you touch a file that matches its patterns.\n\n{list}"
        ))
    }

    fn skills(&self, room: usize) -> Option<String> {
        let skills = self.entries(&Role::Skill);
        if skills.is_empty() {
            return None;
        }
        let room = room.min(SKILLS_BYTES);
        let lines = |longest: usize| {
            let lines = skills
                .iter()
                .map(|skill| line(skill, &skill.meta.description, longest));
            joined_within(lines, "\n", room)
        };
        let ids: usize = skills
            .iter()
            .map(|skill| line(skill, "", 0).len() + "\n".len())
            .sum();
        let share = room.saturating_sub(ids) / skills.len();
        let fitting = lines(usize::MAX).or_else(|| lines(share.max(SHORTEST_DESCRIPTION)));
        let list = fitting.unwrap_or_else(|| {
            format!(
                "There are {} skills. Find the one for a task with design_search \
                 {{\"kind\": \"skill\", \"query\": \"…\"}}.",
                skills.len()
            )
        });
        Some(format!("{SKILLS_HEADING}{list}"))
    }

    /// If they are too many, the project's own are still named as far as they fit.
    fn documents(&self) -> Option<String> {
        let mut documents = self.entries(&Role::Document);
        if documents.is_empty() {
            return None;
        }
        let lines = documents.iter().map(|document| document_line(document));
        if let Some(all) = joined_within(lines, "\n", DOCUMENTS_BYTES) {
            return Some(format!("## Other documents\n\n{all}"));
        }
        let mut text = format!(
            "## Other documents\n\nThere are {} documents. Ask design_search a question to find the right one.",
            documents.len()
        );
        documents.retain(|document| document.meta.project.is_some());
        if !documents.is_empty() {
            let lines = documents.into_iter().map(document_line);
            text += " The project's own:\n\n";
            text += &lines_within(lines, DOCUMENTS_BYTES, "design_list_entries names them.");
        }
        Some(text)
    }

    /// Without titles or descriptions: no unreviewed sentence may reach every agent.
    fn notes(&self) -> Option<String> {
        let mut notes = Vec::new();
        for Entry { meta, body } in self.entries(&Role::Note) {
            if let (Some(author), Ok(body)) = (&meta.note_by, body) {
                notes.push((body.updated_at, &meta.id, author));
            }
        }
        if notes.is_empty() {
            return None;
        }
        notes.stable_sort_by_key(|(written, ..)| Reverse(*written));
        let mut text = format!(
            "## Handover notes\n\nThese are unreviewed, and no rules. The newest of {}:\n",
            notes.len()
        );
        for (written, id, author) in notes.into_iter().take(NOTES_NAMED) {
            let time = written.to_string();
            let date = time.split('T').next().unwrap_or_default();
            text += &format!("\n- `{id}` by {author}, {date}");
        }
        Some(text)
    }

    fn proposals(&self) -> Option<String> {
        let waiting = match self.waiting_proposals {
            0 => return None,
            1 => "1 proposal of yours waits".into(),
            count => format!("{count} proposals of yours wait"),
        };
        Some(format!(
            "## Your proposals\n\n{waiting} for review, with no effect yet. See design_list_changes."
        ))
    }

    fn projects(&self) -> Option<String> {
        if self.projects.is_empty() {
            return None;
        }
        let mut text = String::from("## Projects\n\n");
        match &self.selection.project {
            Some(project) if self.projects.contains(project) => {
                text += &format!("This is the brief of `{project}`. ");
            }
            _ => text += "This brief holds no project's rules. ",
        }
        text += "For work on a project, ask for its brief with `project`, \
            and with `projectOnly` once you have the shared part: ";
        let names = self.projects.iter().map(|name| format!("`{name}`"));
        text += &joined_within(names, ", ", PROJECTS_BYTES).unwrap_or_else(|| {
            let count = self.projects.len();
            format!("there are {count}, and design_list_entries names each entry's.")
        });
        Some(text)
    }
}

fn document_line(document: &Entry) -> String {
    let named = line(document, &document.meta.title, usize::MAX);
    format!("{named} {}", facts(document))
}

/// The size, and whose it is, which decides a disagreement.
fn facts(document: &Entry) -> String {
    let size = size(document.text().len());
    match &document.meta.project {
        Some(_) => format!("({size}, the project's)"),
        None => format!("({size})"),
    }
}

/// `about` on one line, cut to `longest` bytes.
fn line(entry: &Entry, about: &str, longest: usize) -> String {
    let about = cut_to(single_spaced(about), longest);
    format!("- `{}`: {about}", entry.meta.id)
}

/// The lines that fit, then a count of the others and where to find them.
fn lines_within(lines: impl Iterator<Item = String>, max_bytes: usize, advice: &str) -> String {
    let mut list = String::new();
    let mut left_out = 0;
    for line in lines {
        if list.len() + line.len() < max_bytes {
            list += &line;
            list += "\n";
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        list += &format!("- And {left_out} more. {advice}");
    }
    list.trim_end().into()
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
