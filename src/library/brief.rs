//! The context in a form that fits every client.

use super::{Door, Notice};
use crate::entry::Metadata;

impl Door<'_> {
    pub(super) fn long_briefs(&self, _written: &Metadata) -> Vec<Notice> {
        Vec::new()
    }
}

/// The brief of this project, or the shared one, has more pages than agents read willingly.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LongBrief {
    pub project: Option<crate::entry::Project>,
    pub pages: usize,
}

impl std::fmt::Display for LongBrief {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.project {
            Some(project) => write!(f, "The brief of the project {project}")?,
            None => write!(f, "The shared brief")?,
        }
        write!(
            f,
            " now has {} pages, which every agent loads first. \
             Shorten the core documents, or make some of them not core.",
            self.pages
        )
    }
}
