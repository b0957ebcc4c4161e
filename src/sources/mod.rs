//! What `import` and `push` take from people's folders, and what they say about it.

mod exports;
mod gather;
mod read;
mod remarks;
mod report;

pub use gather::{FoundFiles, gather};
pub use read::{ImportSource, OnDisk, as_text};
pub use remarks::notes;
pub use report::FileReport;
