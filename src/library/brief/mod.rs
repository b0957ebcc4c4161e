//! The context in a form that fits every client: a table of contents, then the core documents,
//! in pages that are cut between sections.

mod contents;
mod pages;
mod role;
mod rule;
mod selection;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::history::ChangeFilter;
use super::{Context, Door, Scope, paging};
use crate::entry::{Entry, Metadata, Project, Result};
use contents::TableOfContents;
pub use pages::{BriefCursor, PAGE_BYTES};
pub use role::Role;
use rule::ShownRule;
use selection::BriefItem;
pub use selection::BriefSelection;

/// A writer is told when a brief has more pages.
const ADVISED_PAGES: usize = 3;
/// No text up to this size needs more pages, since two neighbouring pages hold more than one full page.
const ADVISED_BYTES: usize = ADVISED_PAGES.div_ceil(2) * pages::TEXT_BYTES;
const LONG_BRIEFS_NAMED: usize = 3;

/// All that a brief depends on: the entries' version, who asks for what, and their waiting proposals.
pub(super) type BriefKey = (u64, Scope, BriefSelection, usize);

pub struct Brief {
    selection: BriefSelection,
    /// The table of contents and the core documents, without the pages' closing words.
    pub context: Context,
    /// They join to exactly the text.
    pub pages: Vec<Range<usize>>,
}

pub struct BriefPage {
    /// It ends by saying whether more rules follow.
    pub text: String,
    /// Counted from 1.
    pub number: usize,
    pub next_cursor: Option<String>,
}

/// The brief of this project, or the shared one, has more than `ADVISED_PAGES`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LongBrief {
    pub project: Option<Project>,
    pub pages: usize,
}

impl Door<'_> {
    pub fn brief(&self, selection: impl Into<BriefSelection>) -> Arc<Brief> {
        let mut selection = selection.into();
        selection.project = self.project_or_default(selection.project);
        let entries = self.entries();
        let waiting = self.own_waiting_proposals();
        let scope = self.caller.scope.clone();
        let key = (entries.version(), scope, selection.clone(), waiting);
        self.library.briefs.get_or_make(key, || {
            let selected = entries
                .of_project(selection.project.as_ref())
                .filter(|entry| !selection.project_only || entry.meta.project.is_some())
                .filter(|entry| selection.with_skills || !entry.meta.is_skill());
            let items: Vec<BriefItem> = selected.map(|entry| self.item(entry)).collect();
            let contents = TableOfContents {
                items: items.iter().collect(),
                selection: &selection,
                projects: &entries.known_projects(),
                waiting_proposals: waiting,
            };
            let rules = contents.with_role(&Role::Rule);
            let bytes = rules.map(|rule| rule.entry.text().len()).sum();
            self.throttled(bytes, || Brief::new(&contents, contents.table()))
        })
    }

    /// To be asked once, after an import that wrote these entries. They are all of one project.
    pub fn briefs_too_long_with(&self, written: &[Metadata]) -> Vec<LongBrief> {
        let first = written.iter().find(|meta| is_in_briefs(meta));
        first.map(|meta| self.long_briefs(meta)).unwrap_or_default()
    }

    /// The briefs that hold this entry and are too long.
    pub(super) fn long_briefs(&self, written: &Metadata) -> Vec<LongBrief> {
        if !is_in_briefs(written) {
            return Vec::new();
        }
        let entries = self.entries();
        let mut shared = Vec::new();
        let mut by_project: BTreeMap<&Project, Vec<BriefItem>> = BTreeMap::new();
        for entry in entries.iter().filter(|entry| !entry.meta.archived) {
            match &entry.meta.project {
                None => shared.push(self.item(entry)),
                Some(_) if written.project.is_some() && written.project != entry.meta.project => {}
                Some(project) => by_project
                    .entry(project)
                    .or_default()
                    .push(self.item(entry)),
            }
        }
        let projects = entries.known_projects();
        if written.project.is_none()
            && let Some(long) = LongBrief::of(None, &shared, &[], &projects)
        {
            return vec![long];
        }
        by_project
            .iter()
            .filter_map(|(project, own)| LongBrief::of(Some(project), &shared, own, &projects))
            .take(LONG_BRIEFS_NAMED)
            .collect()
    }

    fn item<'a>(&self, entry: &'a Entry) -> BriefItem<'a> {
        BriefItem {
            entry,
            role: self.role(entry),
            shown: OnceCell::new(),
        }
    }

    /// Zero if the proposals cannot be read, which must not keep the rules from an agent.
    fn own_waiting_proposals(&self) -> usize {
        if !self.caller.may_have_proposals() {
            return 0;
        }
        let own = self.own_proposals(&ChangeFilter::default());
        let own = own.unwrap_or_default();
        own.iter().filter(|proposal| proposal.is_waiting()).count()
    }
}

fn is_in_briefs(meta: &Metadata) -> bool {
    !meta.archived && (meta.core || meta.is_skill())
}

impl Brief {
    fn new(contents: &TableOfContents, table: String) -> Self {
        let rules = || contents.with_role(&Role::Rule);
        let context = Context::new(table, rules().map(|rule| (rule.entry, &rule.shown().text)));
        let readable = rules().filter(|rule| rule.entry.body.is_ok());
        let mut section_starts = Vec::new();
        for (rule, (_, part)) in readable.zip(&context.parts) {
            section_starts.push(part.start);
            section_starts.extend(rule.shown().section_starts.iter().map(|at| part.start + at));
        }
        Self {
            selection: contents.selection.clone(),
            pages: pages::cut(&context.text, &section_starts),
            context,
        }
    }

    pub fn page(&self, cursor: Option<&str>) -> Result<BriefPage> {
        let number = cursor.map_or(Ok(1), |cursor| self.page_number(cursor))?;
        let count = self.pages.len();
        let next_cursor = (number < count).then(|| {
            let next = BriefCursor {
                page: number + 1,
                revision: self.context.revision.short(),
                selection: self.selection.clone(),
            };
            next.to_string()
        });
        let closing = match &next_cursor {
            Some(cursor) => format!(
                "MORE RULES FOLLOW: call design_get_agent_context with \
                 {{\"brief\": true, \"cursor\": \"{cursor}\"}} before you start work."
            ),
            None => "End of the brief. What it only names, read when your task needs it.".into(),
        };
        let text = &self.context.text[self.pages[number - 1].clone()];
        Ok(BriefPage {
            text: format!("{text}\n\n[Page {number} of {count}. {closing}]"),
            number,
            next_cursor,
        })
    }

    fn page_number(&self, cursor: &str) -> Result<usize> {
        let revision = self.context.revision;
        match BriefCursor::parse(cursor) {
            Some(parsed) if parsed.revision != revision.short() => Err(paging::changed(revision)),
            Some(parsed) if (1..=self.pages.len()).contains(&parsed.page) => Ok(parsed.page),
            _ => Err(paging::no_cursor(cursor)),
        }
    }
}

impl LongBrief {
    /// A bound on the size comes first, so that an ordinary write parses no document.
    fn of(
        project: Option<&Project>,
        shared: &[BriefItem],
        own: &[BriefItem],
        projects: &BTreeSet<&Project>,
    ) -> Option<Self> {
        let contents = TableOfContents {
            items: shared.iter().chain(own).collect(),
            selection: &project.cloned().into(),
            projects,
            waiting_proposals: 0,
        };
        let rules = contents.with_role(&Role::Rule);
        let rule_bytes: usize = rules.map(|rule| ShownRule::max_bytes(rule.entry)).sum();
        let table = contents.table();
        if rule_bytes + table.len() <= ADVISED_BYTES {
            return None;
        }
        let pages = Brief::new(&contents, table).pages.len();
        (pages > ADVISED_PAGES).then(|| Self {
            project: project.cloned(),
            pages,
        })
    }
}

impl fmt::Display for LongBrief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.project {
            Some(project) => write!(f, "The brief of the project {project}")?,
            None => write!(f, "The shared brief")?,
        }
        write!(
            f,
            " now has {} pages, and every agent must load them all. \
             Shorten the core documents, or make some of them not core.",
            self.pages
        )
    }
}
