//! A private folder that is gone afterwards.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use crate::entry::hex;

/// An error names the folder.
pub fn in_temporary_dir<T>(work: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let mut random = [0; 8];
    getrandom::fill(&mut random).map_err(|cause| io::Error::other(cause.to_string()))?;
    let dir = std::env::temp_dir().join(format!("design-mcp-{}", hex(&random)));
    let in_dir = |cause: io::Error| io::Error::other(format!("{}: {cause}", dir.display()));
    DirBuilder::new().mode(0o700).create(&dir).map_err(in_dir)?;
    let outcome = work(&dir);
    fs::remove_dir_all(&dir).and(outcome).map_err(in_dir)
}
