//! `export`: every entry, byte for byte, as a seed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use lexopt::Parser;

use super::{Failure, Outcome, no_more, operand, remark, storage};
use crate::entry::{Entry, Metadata, RelPath};
use crate::library::Door;
use crate::library::skill::{self, Served};
use crate::store::disk::{EXECUTABLE, PLAIN};
use crate::store::{Manifest, Seed, layout};

pub const HELP: &str = "
  export DIR                 Write all entries to a new folder, as a seed";

pub fn run(mut args: Parser) -> Outcome {
    let dir = PathBuf::from(
        operand(&mut args)?.ok_or(Failure::Usage("name the folder to export to".into()))?,
    );
    no_more(args)?;
    if fs::read_dir(&dir).is_ok_and(|mut items| items.next().is_some()) {
        return Err(Failure::Failed(format!(
            "{} is not empty, and nothing is overwritten. Name a new folder.",
            dir.display()
        )));
    }
    let library = storage::library()?;
    let operator = super::operator();
    let door = library.door(&operator);
    let (catalog, mut manifest, mut left_out) = (door.entries(), Manifest::default(), 0);
    for entry in catalog.iter() {
        if let Err(cause) = entry.body() {
            remark(&format!("left out: {cause}"));
            left_out += 1;
            continue;
        }
        manifest.set(&export(door, entry, &dir)?);
    }
    // Last, so that an export that was cut short is no seed.
    write(
        &dir,
        &layout::path(layout::MANIFEST),
        &manifest.into_bytes(),
        PLAIN,
    )?;
    remark(&format!(
        "Exported {} entries to {}.",
        catalog.iter().count() - left_out,
        dir.display()
    ));
    // Hand edits and the old server are not held to a seed's limits.
    Seed::from_dir(&dir).map_err(|cause| {
        Failure::Failed(format!("correct this before you use it as a seed: {cause}"))
    })?;
    if left_out == 0 {
        Ok(())
    } else {
        Err(Failure::Failed(format!("entries left out: {left_out}")))
    }
}

/// Returns the entry's row in the new manifest.
fn export(door: Door, entry: &Entry, dir: &Path) -> Outcome<Metadata> {
    let (stored, text) = (&entry.meta, &entry.body()?.text);
    // Clients find a skill by its folder's name.
    let meta = if stored.is_skill() {
        stored.clone().with_mime_type(&stored.mime_type)
    } else {
        stored.clone()
    };
    write(dir, &meta.path, text.as_bytes(), PLAIN)?;
    let Some(folder) = meta.folder() else {
        return Ok(meta);
    };
    for (file, stat) in door
        .files(stored)?
        .iter()
        .filter(|(file, _)| !file.is_skill_file())
    {
        write(
            dir,
            &folder.join(file),
            &door.file_bytes(stored, file)?,
            if stat.is_executable() {
                EXECUTABLE
            } else {
                PLAIN
            },
        )?;
    }
    if meta.archived {
        remark(&format!(
            "note: {folder} is archived; leave it out when you copy skills to a client"
        ));
    } else if !skill::is_listed(&meta) || !Served::new(&meta, text).is_as_stored() {
        remark(&format!(
            "note: a client may refuse {folder}: its frontmatter needs a description, and the folder's name as a legal name"
        ));
    }
    Ok(meta)
}

fn write(dir: &Path, file: &RelPath, bytes: &[u8], mode: u32) -> Outcome {
    let path = dir.join(file.as_str());
    let attempt = || -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(dir))?;
        File::options()
            .write(true)
            .create_new(true)
            .mode(mode)
            .open(&path)?
            .write_all(bytes)
    };
    attempt().map_err(|cause| Failure::Failed(format!("cannot write {}: {cause}", path.display())))
}
