//! The JSON file in which `sync` or `pull` keeps what it knows of a folder.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::folder::{LockedFolder, Mode};
use crate::entry::without_bom;

/// The nearest folder at or above `dir` that has the file.
pub fn find_root(dir: &Path, name: &str) -> Option<PathBuf> {
    let dir = dir.canonicalize().ok()?;
    let root = dir.ancestors().find(|above| above.join(name).exists());
    root.map(PathBuf::from)
}

/// `damaged` words the error for a file that is no `T`.
pub fn read<T: DeserializeOwned>(
    folder: &LockedFolder,
    name: &str,
    damaged: fn(&str) -> String,
) -> Result<Option<T>, String> {
    let read = folder.read(name);
    let Some(file) = read.map_err(|why| format!("Cannot read {name}: {why}"))? else {
        return Ok(None);
    };
    let text = String::from_utf8_lossy(&file.bytes);
    let state = serde_json::from_str(without_bom(&text));
    state.map(Some).map_err(|cause| damaged(&cause.to_string()))
}

pub fn check_format(name: &str, found: u32, known: u32) -> Result<(), String> {
    if found == known {
        return Ok(());
    }
    Err(format!(
        "{name} has format {found}, and this design-mcp reads {known}. Update design-mcp."
    ))
}

pub fn write(folder: &LockedFolder, name: &str, state: &Value) -> Result<(), String> {
    let written = folder.write(name, format!("{state:#}\n").as_bytes(), Mode::Unchanged);
    written.map_err(|why| format!("Cannot write {name}: {why}"))
}
