//! The one text that every agent loads: core documents, then skills.

use std::ops::Range;
use std::sync::Arc;

use super::Library;
use crate::entry::{Entry, EntryId, Error, Project, Result, Revision, quoted};
use crate::store::{Catalog, locked};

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

pub struct ContextPage {
    pub range: Range<usize>,
    pub next_cursor: Option<String>,
}

/// The last context, so that paging and `knownRevision` do not hash it again.
pub struct Memo {
    key: (u64, Selection),
    context: Arc<Context>,
}

impl Library {
    pub fn context(&self, selection: &Selection) -> Arc<Context> {
        let catalog = self.catalog();
        let key = (catalog.version(), selection.clone());
        if let Some(memo) = locked(&self.last_context)
            .as_ref()
            .filter(|memo| memo.key == key)
        {
            return memo.context.clone();
        }
        let context = Arc::new(Context::new(&catalog, selection));
        *locked(&self.last_context) = Some(Memo {
            key,
            context: context.clone(),
        });
        context
    }
}

impl Context {
    fn new(catalog: &Catalog, Selection { skills, project }: &Selection) -> Self {
        let visible = |entry: &&Arc<Entry>| {
            !entry.meta.archived && (entry.meta.project.is_none() || entry.meta.project == *project)
        };
        let all = || catalog.entries().iter().filter(visible);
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

    /// Pages join to exactly the whole text. The cursor carries the page size and the revision.
    pub fn page(&self, cursor: Option<&str>, max_bytes: Option<usize>) -> Result<ContextPage> {
        let (start, size) = cursor.map_or(Ok((0, usize::MAX)), |cursor| self.resume(cursor))?;
        // Four bytes hold any character, so every page moves on.
        let size = max_bytes.unwrap_or(size).max(4);
        let end = self.text.floor_char_boundary(start.saturating_add(size));
        let next_cursor =
            (end < self.text.len()).then(|| format!("{end}-{size}-{}", self.revision.short()));
        Ok(ContextPage {
            range: start..end,
            next_cursor,
        })
    }

    fn resume(&self, cursor: &str) -> Result<(usize, usize)> {
        let invalid = || {
            Error::refused(format!(
                "{} is not a cursor of this tool. Start without one.",
                quoted(cursor)
            ))
        };
        let [start, size, revision] = cursor.splitn(3, '-').collect::<Vec<_>>()[..] else {
            return Err(invalid());
        };
        let (start, size) = start
            .parse()
            .ok()
            .zip(size.parse().ok())
            .ok_or_else(invalid)?;
        if revision != self.revision.short() {
            return Err(Error::refused(format!(
                "The context changed between pages, or the other arguments did: its revision is now {}. \
                 Drop the pages you have and start again without a cursor.",
                self.revision
            )));
        }
        if self.text.is_char_boundary(start) {
            Ok((start, size))
        } else {
            Err(invalid())
        }
    }
}
