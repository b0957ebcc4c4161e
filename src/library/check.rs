//! Checks code against a project's rules, and the rules themselves.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use super::links::{LinkResolver, LinkTarget};
use super::{Door, Entries};
use crate::check::{self, CodeFile, Finding, Guide, NamedGuide, Palette};
use crate::concurrency::locked;
use crate::entry::{Entry, EntryId, Error, Metadata, Project, Result, Revision, Target, limits};
use crate::text::sections::Format;

/// What was last read of each document, so that a write reads only the text that it changes.
#[derive(Default)]
pub(super) struct GuideCache(Mutex<HashMap<EntryId, CachedGuide>>);

/// With what it was read from. A hand edit of the manifest can change the format alone.
type CachedGuide = ((Revision, Format), Arc<Guide>);

/// The documents of one project, or the shared ones.
type Guides<'a> = BTreeMap<Option<&'a Project>, Vec<NamedGuide>>;

impl Door<'_> {
    /// What the shared core documents and those of this project allow.
    pub fn palette(&self, project: Option<&Project>) -> Palette {
        Palette::new(self.guides(&self.entries(), project))
    }

    /// The findings in those documents. The `file` of each is an entry's id.
    pub fn check_rules(&self, project: Option<&Project>) -> Vec<Finding> {
        let entries = self.entries();
        let links = LinkResolver::new(*self, &entries);
        check::check_rules(&self.guides(&entries, project), &|from, link| {
            let from = &entries.get(&from.parse().ok()?)?.meta;
            Some(self.linked_guide(&entries, links.find(from, None, link)?))
        })
    }

    pub fn check_code(&self, project: Option<&Project>, file: CodeFile) -> Result<Vec<Finding>> {
        limits::content(&file.text)?;
        let palette = self.palette(project);
        if palette.is_empty() {
            return Err(Error::refused(
                "Nothing was checked: the core documents name no colour, variable or font. \
                 Pass the `project` whose rules apply. An unchanged template is no rule.",
            ));
        }
        Ok(self.throttled(file.text.len(), || check::check_code(&palette, &[file])))
    }

    /// The findings that the rules get if an entry of `before` comes to have this metadata and text.
    pub(super) fn added_findings(
        &self,
        before: &Entries,
        meta: &Metadata,
        text: Option<&str>,
    ) -> Vec<Finding> {
        if !is_rule(meta) {
            return Vec::new();
        }
        let old = before.get(&meta.id);
        let text = text.or(old.map(|old| old.text())).unwrap_or_default();
        let old = old.filter(|old| self.is_rule(old) && old.meta.project == meta.project);
        let old = old.map(|old| self.guide(old));
        let new = self.read_guide(meta, Revision::of(text.as_bytes()), text);
        let neighbours = self.neighbours(before, meta);
        let now = self.entries();
        let links = LinkResolver::new(*self, &now);

        let findings = |own: Option<Arc<Guide>>| {
            let find_linked = |from: &str, link: &str| {
                let from = before
                    .get(&from.parse().ok()?)
                    .map_or(meta, |from| &from.meta);
                match links.find(from, None, link)? {
                    LinkTarget::Text(target) if target.id == meta.id && own.is_some() => {
                        own.clone()
                    }
                    target => Some(self.linked_guide(&now, target)),
                }
            };
            let named = own.clone().map(|guide| named(meta, guide));
            let each = neighbours.values().flat_map(|others| {
                let guides: Vec<NamedGuide> = others.iter().chain(&named).cloned().collect();
                check::check_rules(&guides, &find_linked)
            });
            each.collect::<Vec<Finding>>()
        };
        check::added_findings(&findings(old), findings(Some(new)))
    }

    /// The other rules that apply together with this one. For a shared one, each project's are
    /// taken apart from the shared ones, which would otherwise be compared once for each project.
    fn neighbours<'a>(&self, entries: &'a Entries, meta: &Metadata) -> Guides<'a> {
        self.forget_removed_guides();
        let mut groups = Guides::from([(None, Vec::new())]);
        let others = entries
            .iter()
            .filter(|entry| self.is_rule(entry) && entry.meta.id != meta.id);
        for entry in others {
            let group = match (&meta.project, &entry.meta.project) {
                (None, project) => project.as_ref(),
                (Some(own), Some(other)) if own != other => continue,
                (Some(_), _) => None,
            };
            groups
                .entry(group)
                .or_default()
                .push(named(&entry.meta, self.guide(entry)));
        }
        groups
    }

    fn guides(&self, entries: &Entries, project: Option<&Project>) -> Vec<NamedGuide> {
        self.forget_removed_guides();
        let project = self.project_or_default(project.cloned());
        let rules = entries
            .of_project(project.as_ref())
            .filter(|entry| self.is_rule(entry));
        rules
            .map(|entry| named(&entry.meta, self.guide(entry)))
            .collect()
    }

    /// A skill's files count as empty: only an entry's sections are checked.
    fn linked_guide(&self, entries: &Entries, target: LinkTarget) -> Arc<Guide> {
        let entry = match target {
            LinkTarget::Text(Target { id, file: None }) => entries.get(&id),
            LinkTarget::Text(_) | LinkTarget::Folder(_) => None,
        };
        entry.map_or_else(
            || Arc::new(Guide::read("", Format::Plain)),
            |entry| self.guide(entry),
        )
    }

    fn is_rule(&self, entry: &Entry) -> bool {
        is_rule(&entry.meta) && !self.is_template(entry)
    }

    fn guide(&self, entry: &Entry) -> Arc<Guide> {
        let revision = entry
            .body()
            .map_or_else(|_| Revision::of(b""), |body| body.revision);
        self.read_guide(&entry.meta, revision, entry.text())
    }

    fn read_guide(&self, meta: &Metadata, revision: Revision, text: &str) -> Arc<Guide> {
        let cache = &self.library.guides.0;
        let format = Format::of(&meta.mime_type);
        if let Some((known, guide)) = locked(cache).get(&meta.id)
            && *known == (revision, format)
        {
            return guide.clone();
        }
        let guide = Arc::new(self.throttled(text.len(), || Guide::read(text, format)));
        locked(cache).insert(meta.id.clone(), ((revision, format), guide.clone()));
        guide
    }

    fn forget_removed_guides(&self) {
        let catalog = self.store.catalog();
        locked(&self.library.guides.0).retain(|id, _| catalog.get(id).is_some());
    }
}

fn is_rule(meta: &Metadata) -> bool {
    meta.core && !meta.archived && !meta.is_skill()
}

fn named(meta: &Metadata, guide: Arc<Guide>) -> NamedGuide {
    NamedGuide {
        name: meta.id.to_string(),
        guide,
    }
}
