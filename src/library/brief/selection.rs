//! Which entries a brief holds.

use std::cell::OnceCell;

use super::role::Role;
use super::rule::ShownRule;
use crate::entry::{Entry, Project};

#[derive(Clone, PartialEq)]
pub struct BriefSelection {
    /// Without one, only the shared entries.
    pub project: Option<Project>,
    /// Leaves out the shared entries.
    pub project_only: bool,
    pub with_skills: bool,
}

impl From<Option<Project>> for BriefSelection {
    fn from(project: Option<Project>) -> Self {
        Self {
            project,
            project_only: false,
            with_skills: true,
        }
    }
}

/// An entry of a brief. A shared one is prepared once for the briefs of all projects.
pub struct BriefItem<'a> {
    pub entry: &'a Entry,
    pub role: Role,
    pub shown: OnceCell<ShownRule>,
}

impl BriefItem<'_> {
    pub fn shown(&self) -> &ShownRule {
        self.shown.get_or_init(|| ShownRule::of(self.entry))
    }
}
