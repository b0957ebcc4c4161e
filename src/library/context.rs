//! The one text that every agent loads: core documents, then skills.

use std::sync::{Arc, Mutex, OnceLock};

use super::paging::{self, TextPage};
use super::{Door, Entries, Scope};
use crate::entry::{Entry, EntryId, Project, Result, Revision};
use crate::store::locked;

const SEPARATOR: &str = "\n\n---\n\n";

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
    /// Entries that belong in the text, but whose files cannot be read.
    pub broken: Vec<EntryId>,
}

impl AsRef<str> for Context {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// The last context, so that paging and `knownRevision` do not hash it again.
/// Calls that arrive together build one copy.
#[derive(Default)]
pub(super) struct Memo(Mutex<Option<(Key, Arc<OnceLock<Arc<Context>>>)>>);

type Key = (u64, Scope, Selection);

impl Door<'_> {
    pub fn context(&self, selection: &Selection) -> Arc<Context> {
        let entries = self.entries();
        let project = self.project_or_default(selection.project.clone());
        let selection = Selection {
            project,
            ..selection.clone()
        };
        let key = (
            entries.version(),
            self.caller.scope.clone(),
            selection.clone(),
        );
        let slot = self.library.contexts.slot(key);
        slot.get_or_init(|| Arc::new(Context::new(&entries, &selection)))
            .clone()
    }
}

impl Memo {
    fn slot(&self, key: Key) -> Arc<OnceLock<Arc<Context>>> {
        let mut last = locked(&self.0);
        match &*last {
            Some((known, slot)) if *known == key => slot.clone(),
            _ => last.insert((key, Arc::default())).1.clone(),
        }
    }
}

impl Context {
    fn new(all: &Entries, Selection { skills, project }: &Selection) -> Self {
        let visible = |entry: &&Arc<Entry>| {
            !entry.meta.archived && (entry.meta.project.is_none() || entry.meta.project == *project)
        };
        let all = || all.iter().filter(visible);
        let documents = all().filter(|entry| entry.meta.core && !entry.meta.is_skill());
        let chosen = documents
            .chain(all().filter(|entry| entry.meta.is_skill() && *skills != SkillDetail::Omitted));

        let (mut text, mut entries, mut broken) = (String::new(), Vec::new(), Vec::new());
        for Entry { meta, body } in chosen.map(|entry| &**entry) {
            let Ok(body) = body else {
                broken.push(meta.id.clone());
                continue;
            };
            text.extend([
                if entries.is_empty() { "" } else { SEPARATOR },
                "# ",
                &meta.title,
                "\n\n",
            ]);
            if meta.is_skill() && *skills == SkillDetail::Index {
                let (id, description) = (&meta.id, &meta.description);
                text += &format!(
                    "Skill `{id}`: {description}\n\nLoad it with design_read_entry {{\"id\": \"{id}\"}}."
                );
            } else {
                text += &body.text;
            }
            entries.push(meta.id.clone());
        }
        Self {
            revision: Revision::of(text.as_bytes()),
            text,
            entries,
            broken,
        }
    }

    pub fn page(&self, cursor: Option<&str>, max_bytes: Option<usize>) -> Result<TextPage> {
        paging::page(&self.text, self.revision, cursor, max_bytes)
    }
}
