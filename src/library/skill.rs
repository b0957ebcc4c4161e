//! Skills: the files that Agent Skills hosts are served, whether a skill runs code when it is
//! loaded, and what its folder may hold.

use std::collections::BTreeSet;

use super::read::no_file;
use super::write::Write;
use super::{Door, Notice, Scope};
use crate::entry::limits::Description;
use crate::entry::outline::shorten;
use crate::entry::{
    Details, Entry, EntryId, Error, Frontmatter, Metadata, RelPath, Result, SKILL_FILE, Target,
    Unportable, limits,
};
use crate::store::disk::FileKind;
use crate::text::runs::{self, RunReason};
pub use crate::text::skill_file::{Served, refusal_cause};

impl Door<'_> {
    /// The files that hosts get of a skill, in order of path.
    pub fn served_paths(&self, meta: &Metadata) -> Result<Vec<RelPath>> {
        check_servable(meta)?;
        let files = self.files(meta)?;
        // Files that were added by hand have not been checked against the limit.
        limits::skill_folder(files.len(), files.iter().map(|(_, stat)| stat.len).sum())?;
        let paths: Vec<RelPath> = files.into_iter().map(|(path, _)| path).collect();
        Ok(if paths.is_empty() {
            vec![RelPath::trusted(SKILL_FILE)]
        } else {
            paths
        })
    }

    pub fn served_file(&self, entry: &Entry, path: &RelPath) -> Result<Vec<u8>> {
        let meta = &entry.meta;
        check_servable(meta)?;
        if path.is_skill_file() {
            let served = Served::new(meta, &entry.body()?.text);
            return Ok(served.text.into_owned().into_bytes());
        }
        let stat = self.file_stat(meta, path);
        if stat.is_none_or(|stat| stat.kind != FileKind::File) {
            let target = Target::new(meta.id.clone(), Some(path.clone()));
            return Err(no_file(meta, &target));
        }
        self.file_bytes(meta, path)
    }

    /// Why the entry runs by itself now. Empty for a plain skill or a document.
    pub fn runs(&self, meta: &Metadata) -> Result<BTreeSet<RunReason>> {
        self.runs_with(meta, None, None)
    }

    pub(super) fn runs_after(&self, write: Write) -> Result<BTreeSet<RunReason>> {
        let file = write.target().file;
        let skill_md = write.content().filter(|_| file.is_none());
        self.runs_with(&write.after(), skill_md, file)
    }

    /// The same if `skill_md` replaced the stored text, and `file` were added.
    fn runs_with(
        &self,
        meta: &Metadata,
        skill_md: Option<&[u8]>,
        file: Option<RelPath>,
    ) -> Result<BTreeSet<RunReason>> {
        if !meta.is_skill() {
            return Ok(BTreeSet::new());
        }
        let entries = self.entries();
        let stored = entries.get(&meta.id).map_or("", |entry| entry.text());
        let text = skill_md.map_or(stored.into(), String::from_utf8_lossy);
        let files = self.files(meta)?;
        let paths = files.iter().map(|(path, _)| path).chain(&file);
        let mut reasons = runs::reasons(&text, paths);
        // Hosts get frontmatter that is written anew, and may hold the entry's description.
        reasons.extend(runs::reasons(&Served::new(meta, &text).text, []));
        Ok(reasons)
    }

    /// Whether the caller has a project limit, and the skill runs before or after the write.
    pub(super) fn needs_unlimited_token(&self, write: Write) -> Result<bool> {
        let only_archives = matches!(write, Write::Details { entry, new }
            if *new == Details { archived: true, ..entry.meta.details() });
        if self.caller.scope == Scope::All || only_archives {
            return Ok(false);
        }
        Ok(!self.runs(write.meta())?.is_empty() || !self.runs_after(write)?.is_empty())
    }

    /// Whether the skill's folder can take this file, with so many bytes.
    pub(super) fn check_folder(
        &self,
        skill: &Metadata,
        file: &RelPath,
        bytes: usize,
    ) -> Result<()> {
        if file.is_clutter() || file.unportable() == Some(Unportable::Git) {
            let cause = "a skill's folder cannot take that name, which Git or another tool uses";
            return Err(Error::BadPath {
                text: file.to_string(),
                cause: cause.into(),
            });
        }
        let mut others = self.files(skill)?;
        others.retain(|(path, _)| path != file);
        let other_bytes: u64 = others.iter().map(|(_, stat)| stat.len).sum();
        limits::skill_folder(others.len() + 1, other_bytes + bytes as u64)
    }

    /// A warning about the written file's name, or about two descriptions that now differ.
    pub(super) fn skill_notice(&self, write: Write) -> Result<Option<Notice>> {
        let Some(file) = write.target().file else {
            return Ok(splits_description(write).then_some(Notice::TwoDescriptions));
        };
        if let Some(cause) = file.unportable() {
            return Ok(Some(Notice::Unportable(cause)));
        }
        let folded = file.folded();
        let mut others = self.files(write.meta())?.into_iter().map(|(path, _)| path);
        let namesake = others.find(|other| *other != file && other.folded() == folded);
        Ok(namesake.map(Notice::SameName))
    }
}

/// The `description` in a skill's frontmatter, which hosts get, if it is not the entry's.
pub fn description_in_text(meta: &Metadata, text: &str) -> Option<String> {
    let front = Frontmatter::of(if meta.is_skill() { text } else { "" });
    let in_text = shorten(front.text("description")?, Description::MAX);
    let is_same = in_text
        .split_whitespace()
        .eq(meta.description.split_whitespace());
    (!is_same).then_some(in_text)
}

/// Whether a write changes one of a skill's descriptions, and leaves them different.
fn splits_description(write: Write) -> bool {
    match write {
        Write::Create { .. } => false,
        Write::Content { meta, old, new, .. } => {
            let in_text = |bytes| description_in_text(meta, str::from_utf8(bytes).ok()?);
            in_text(new).is_some_and(|after| old.and_then(in_text) != Some(after))
        }
        Write::Details { entry, new } => {
            new.description != entry.meta.description
                && description_in_text(&write.after(), entry.text()).is_some()
        }
    }
}

fn check_servable(meta: &Metadata) -> Result<()> {
    if !meta.is_skill() {
        return Err(Error::NotFound(format!("{} is not a skill.", meta.id)));
    }
    match name_warning(&meta.id) {
        Some(warning) => Err(Error::NotFound(warning)),
        None => Ok(()),
    }
}

/// Whether the skills extension lists this entry.
pub fn is_listed(meta: &Metadata) -> bool {
    meta.is_skill() && !meta.archived && meta.id.is_skill_name()
}

/// What the creator of a skill is told if hosts cannot load it natively.
pub fn name_warning(id: &EntryId) -> Option<String> {
    (!id.is_skill_name()).then(|| {
        format!(
            "{id} is not a legal Agent Skills name (at most 64 characters, no doubled or final hyphen). \
             It works as an entry, but skills/list leaves it out."
        )
    })
}
