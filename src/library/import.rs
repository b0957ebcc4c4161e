//! Taking in people's files, byte for byte, many in one commit.

use super::Door;
use super::write::Write;
use crate::entry::{Entry, Error, Metadata, RelPath, Result, limits};
use crate::store::{Action, Change, Remarks, Writer};

pub struct Incoming {
    pub meta: Metadata,
    pub text: String,
    /// The rest of a skill's folder.
    pub files: Vec<IncomingFile>,
}

pub struct IncomingFile {
    pub path: RelPath,
    pub bytes: Vec<u8>,
    pub executable: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ImportOptions {
    /// Replace content that differs, through the history.
    pub update: bool,
    pub dry_run: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Imported {
    Created,
    Updated,
    Unchanged,
}

impl Door<'_> {
    /// One outcome for each item, in order. Their ids must differ. On `Err`, none was written.
    pub fn import(
        &self,
        batch: &[Incoming],
        options: ImportOptions,
    ) -> Result<Vec<Result<Imported>>> {
        let writer = self.writer()?;
        let mut change = writer.change();
        let outcomes = batch
            .iter()
            .map(|item| change.all_or_none(|change| self.take(&writer, change, item, options)));
        let outcomes = outcomes.collect();
        if !options.dry_run {
            change.commit()?;
        }
        Ok(outcomes)
    }

    fn take(
        &self,
        writer: &Writer,
        change: &mut Change,
        item: &Incoming,
        options: ImportOptions,
    ) -> Result<Imported> {
        let stage = |change: &mut Change, write: Write, action| {
            let reason = self.reason(action, "Imported from the shell");
            self.stage(writer, change, write, reason, Remarks::default())
        };
        let stored = writer.entry(&item.meta.id)?;
        let meta = stored.as_ref().map_or(&item.meta, |entry| &entry.meta);
        if (meta.kind, meta.is_json()) != (item.meta.kind, item.meta.is_json()) {
            return Err(Error::refused(format!(
                "The id {} is in use by another kind of entry. Rename it.",
                meta.id
            )));
        }
        if item.meta.project.is_some() && item.meta.project != meta.project {
            let owner = meta
                .project
                .as_ref()
                .map_or("a shared entry".into(), |name| {
                    format!("the project {name}")
                });
            return Err(Error::refused(format!(
                "The id {} is in use by {owner}. Rename it.",
                meta.id
            )));
        }
        meta.check_content(&item.text)?;
        self.check_whole_folder(meta, item)?;

        let mut differs = false;
        match stored.as_deref().map(Entry::body).transpose()? {
            None => drop(stage(
                change,
                Write::Create {
                    meta,
                    content: &item.text,
                },
                Action::creating(meta),
            )?),
            Some(body) if body.text == item.text => {}
            Some(body) => {
                stage(
                    change,
                    Write::Content {
                        meta,
                        file: None,
                        old: Some(body.text.as_bytes()),
                        new: item.text.as_bytes(),
                    },
                    Action::Update,
                )?;
                differs = true;
            }
        }
        for file in &item.files {
            let old = writer.skill_file(meta, &file.path)?;
            if old.as_ref() != Some(&file.bytes) {
                stage(
                    change,
                    Write::Content {
                        meta,
                        file: Some(&file.path),
                        old: old.as_deref(),
                        new: &file.bytes,
                    },
                    Action::WriteSkillFile,
                )?;
                if file.executable {
                    change.make_executable();
                }
                differs = true;
            }
        }
        match (stored.is_some(), differs) {
            (false, _) => Ok(Imported::Created),
            (true, false) => Ok(Imported::Unchanged),
            (true, true) if options.update => Ok(Imported::Updated),
            (true, true) => Err(Error::refused(format!(
                "{} exists with other content, and was left alone. Pass --update to replace it.",
                meta.id
            ))),
        }
    }

    /// Files that the import does not bring stay, and count towards the limit.
    fn check_whole_folder(&self, meta: &Metadata, item: &Incoming) -> Result<()> {
        let stored = self.files(meta)?;
        let brought = |path: &RelPath| {
            path.is_skill_file() || item.files.iter().any(|file| file.path == *path)
        };
        let staying = stored
            .iter()
            .filter(|(path, _)| !brought(path))
            .map(|(_, stat)| stat.len);
        let sizes: Vec<u64> = staying
            .chain(item.files.iter().map(|file| file.bytes.len() as u64))
            .collect();
        limits::skill_folder(
            sizes.len() + 1,
            sizes.iter().sum::<u64>() + item.text.len() as u64,
        )
    }
}
