//! Files in people's own folders, as opposed to the store's.

mod folder;
mod ignore;
pub mod state_file;
mod walk;

pub use folder::{LocalFile, LockedFolder, Mode, safe_path};
pub use ignore::Glob;
pub use walk::{EXCLUDED, IGNORED_BY_GIT, Node, is_excluded, is_ignored};
