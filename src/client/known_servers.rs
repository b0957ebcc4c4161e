//! The servers that this user has synced with. A cloned repository's lock file can name any URL,
//! and the token must not follow it to a stranger.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use super::transport::Attempt;
use crate::access::Url;

/// The URL from `--url`, or else the one that `file` has saved, if that server is known.
/// The first server is taken on trust, so that a bare `sync` works in a fresh clone and in CI.
pub fn choose<'a>(
    named: Option<&'a str>,
    saved: Option<&'a str>,
    file: &str,
) -> Attempt<Option<&'a str>> {
    if named.is_some() {
        return Ok(named);
    }
    let known = origins();
    match saved.and_then(origin) {
        Some(origin) if !known.is_empty() && !known.contains(&origin) => Err(format!(
            "{file} names {origin}, which you have not synced with before, so the token \
             was not sent. If that is your server, name it once with --url."
        )),
        _ => Ok(saved),
    }
}

pub fn remember(url: &str) -> Attempt<()> {
    let (Some(path), Some(origin)) = (list_path(), origin(url)) else {
        return Ok(());
    };
    if origins().contains(&origin) {
        return Ok(());
    }
    let append = || -> io::Result<()> {
        fs::create_dir_all(path.with_file_name(""))?;
        let mut file = File::options().create(true).append(true).open(&path)?;
        file.write_all(format!("{origin}\n").as_bytes())
    };
    append().map_err(|cause| format!("Cannot remember the server in {}: {cause}", path.display()))
}

/// A file with one origin on each line.
fn list_path() -> Option<PathBuf> {
    let state_home = std::env::var_os("XDG_STATE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(|| Some(std::env::home_dir()?.join(".local/state")))?;
    Some(state_home.join("design-mcp/known-servers"))
}

fn origins() -> Vec<String> {
    let text = list_path().and_then(|path| fs::read_to_string(path).ok());
    text.unwrap_or_default().lines().map(String::from).collect()
}

fn origin(url: &str) -> Option<String> {
    Some(Url::parse(url)?.origin().to_string())
}
