//! Operations on text alone: no store, no entries.

pub mod diff;
pub mod edit;
pub mod merge;
pub mod section;
pub mod sections;
