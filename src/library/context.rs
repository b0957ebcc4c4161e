//! The one text that every agent loads: core documents, then skills.

use std::sync::Arc;

use super::paging::{self, TextPage};
use super::{Door, Entries};
use crate::entry::{Entry, EntryId, Metadata, Project, Result, Revision, listed};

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

pub struct Context {
    pub text: String,
    pub revision: Revision,
    pub entries: Vec<EntryId>,
    /// The bytes that each of `entries` takes.
    pub sizes: Vec<usize>,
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
        let mut selection = selection.clone();
        selection.project = self.project_or_default(selection.project);
        let entries = self.entries();
        let scope = self.caller.scope.clone();
        let key = (entries.version(), scope, selection.clone());
        let make = || Context::new(&entries, &selection);
        self.library.contexts.get_or_make(key, make)
    }
}

impl Context {
    pub const SEPARATOR: &str = "\n\n---\n\n";

    fn new(all: &Entries, Selection { skills, project }: &Selection) -> Self {
        let of_project = || all.of_project(project.as_ref());
        let documents = of_project().filter(|entry| entry.meta.core && !entry.meta.is_skill());
        let wanted_skills =
            of_project().filter(|entry| entry.meta.is_skill() && *skills != SkillDetail::Omitted);
        let chosen = documents.chain(wanted_skills);

        let mut text = String::new();
        let mut entries = Vec::new();
        let mut sizes = Vec::new();
        let mut broken = Vec::new();
        for Entry { meta, body } in chosen.map(|entry| &**entry) {
            let Ok(body) = body else {
                broken.push(meta.id.clone());
                continue;
            };
            let start = text.len();
            if !entries.is_empty() {
                text += Self::SEPARATOR;
            }
            text += &format!("# {}\n\n", meta.title);
            if meta.is_skill() && *skills == SkillDetail::Index {
                let Metadata {
                    id, description, ..
                } = meta;
                text += &format!(
                    "Skill `{id}`: {description}\n\nLoad it with design_read_entry {{\"id\": \"{id}\"}}."
                );
            } else {
                text += &body.text;
            }
            entries.push(meta.id.clone());
            sizes.push(text.len() - start);
        }
        Self {
            revision: Revision::of(text.as_bytes()),
            text,
            entries,
            sizes,
            broken,
        }
    }

    /// Each entry's part of the text, with its title and without the separator.
    pub fn parts(&self) -> impl Iterator<Item = (&EntryId, &str)> {
        let mut rest = self.text.as_str();
        self.entries.iter().zip(&self.sizes).map(move |(id, size)| {
            let (part, after) = rest.split_at(*size);
            rest = after;
            (id, part.strip_prefix(Self::SEPARATOR).unwrap_or(part))
        })
    }

    pub fn page(&self, cursor: Option<&str>, max_bytes: Option<usize>) -> Result<TextPage> {
        paging::page(&self.text, self.revision, cursor, max_bytes)
    }
}
