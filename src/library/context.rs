//! The one text that every agent loads: core documents, then skills.

use std::ops::Range;
use std::sync::Arc;

use super::Door;
use crate::entry::{Entry, EntryId, Project, Revision, listed};

const PROJECTS_NAMED: usize = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SkillDetail {
    #[default]
    Full,
    /// Each skill's id and description, and how to load it.
    Index,
    Omitted,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    pub skills: SkillDetail,
    /// Without one, only the shared entries.
    pub project: Option<Project>,
}

/// Entries, joined into one text.
pub struct Context {
    pub text: String,
    pub revision: Revision,
    /// Where each entry is in the text, with its title and without the separator.
    pub parts: Vec<(EntryId, Range<usize>)>,
    /// Entries that belong in the text, but whose files cannot be read.
    pub broken: Vec<EntryId>,
}

impl AsRef<str> for Context {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Door<'_> {
    /// A notice if no entry belongs to this project, so that its context is just the shared one.
    pub fn unknown_project(&self, asked: Option<&Project>) -> Option<String> {
        let asked = asked?;
        let entries = self.entries();
        let known = entries.known_projects();
        if known.contains(asked) {
            return None;
        }
        let names = listed(&Vec::from_iter(known.iter().take(PROJECTS_NAMED)));
        let others = match known.len() {
            0 => "There are no projects.".into(),
            count if count > PROJECTS_NAMED => {
                format!("The {count} known projects begin: {names}.")
            }
            _ => format!("The known projects: {names}."),
        };
        Some(format!(
            "The project {asked} has no entries, so only the shared ones apply. {others}"
        ))
    }

    pub fn context(&self, selection: &Selection) -> Arc<Context> {
        let skills = selection.skills;
        let project = self.project_or_default(selection.project.clone());
        let selection = Selection { skills, project };
        let entries = self.entries();
        let scope = self.caller.scope.clone();
        let key = (entries.version(), scope, selection.clone());
        self.library.contexts.get_or_make(key, || {
            let all = || entries.of_project(selection.project.as_ref());
            let documents = all().filter(|entry| entry.meta.core && !entry.meta.is_skill());
            let wanted_skills =
                all().filter(|entry| entry.meta.is_skill() && skills != SkillDetail::Omitted);
            let chosen = documents.chain(wanted_skills);
            let shown = chosen.map(|entry| (&**entry, with_title(entry, skills)));
            Context::new(String::new(), shown)
        })
    }
}

fn with_title(entry: &Entry, skills: SkillDetail) -> String {
    let meta = &entry.meta;
    if !meta.is_skill() || skills != SkillDetail::Index {
        return format!("# {}\n\n{}", meta.title, entry.text());
    }
    format!(
        "# {}\n\nSkill `{id}`: {}\n\nLoad it with design_read_entry {{\"id\": \"{id}\"}}.",
        meta.title,
        meta.description,
        id = meta.id
    )
}

impl Context {
    pub const SEPARATOR: &str = "\n\n---\n\n";

    /// Appends to `text` what is shown of each entry that can be read.
    pub(super) fn new<'a>(
        mut text: String,
        entries: impl Iterator<Item = (&'a Entry, impl AsRef<str>)>,
    ) -> Self {
        let mut parts = Vec::new();
        let mut broken = Vec::new();
        for (entry, shown) in entries {
            let id = entry.meta.id.clone();
            if entry.body.is_err() {
                broken.push(id);
                continue;
            }
            if !text.is_empty() {
                text += Self::SEPARATOR;
            }
            let start = text.len();
            text += shown.as_ref();
            parts.push((id, start..text.len()));
        }
        Self {
            revision: Revision::of(text.as_bytes()),
            text,
            parts,
            broken,
        }
    }
}
