//! The failures that a caller can be told about, and their words for agents and commands.

use std::fmt;

use super::limits::{
    CONTENT_BYTES, ID_CHARS, NOTES_BYTES, SKILL_FILES, WAITING_BYTES, WAITING_PROPOSALS,
};
use super::{Conflict, EntryId, Project, Revision, Target, quoted};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message names the cause and the next step, and never a path on the server.
/// The pages have their own words, so whatever a person can meet there has a variant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    BadId(String),
    BadPath {
        text: String,
        cause: String,
    },
    BadJson {
        cause: String,
    },
    Blank,
    TooLong {
        chars: usize,
        limit: usize,
    },
    TooLarge {
        bytes: usize,
    },
    FolderFull {
        files: usize,
        bytes: u64,
    },
    NotText(Target),
    IdTaken {
        id: EntryId,
        archived: bool,
    },
    /// Taken by something that the caller must learn nothing about.
    IdUnavailable(EntryId),
    Conflict(Box<Conflict>),
    /// The sides of a merge collide at this line, counted from 1.
    Overlap {
        line: usize,
        cause: super::Collision,
    },
    Denied(Denial),
    HoldsToken,
    TooManyProposals,
    NotesFull,
    AlreadyDecided {
        accepted: bool,
        reviewer: String,
    },
    /// Accepting would now apply something else than the reviewer saw.
    NotAsShown,
    /// A text that was to decide a conflict still has git's markers.
    HasMarkers,
    /// Any other rule that the request breaks.
    Refused(String),

    UnknownEntry {
        id: EntryId,
        closest: Vec<EntryId>,
    },
    UnknownFile {
        target: Target,
        is_skill: bool,
    },
    UnknownRevision {
        target: Target,
        revision: Revision,
    },
    UnknownProposal,
    NotFound(String),

    Busy {
        seconds: u64,
    },
    /// Busy, and the lock is held by an erase.
    Erasing {
        seconds: u64,
    },
    StoreFull {
        limit: u64,
    },
    /// The caller left before its write began.
    Abandoned,
    DiskFull {
        cause: String,
    },
    InDoubt {
        cause: String,
    },
    /// The write is on record, but a hand edit reached the file first and was kept.
    Overtaken,
    Unreadable {
        id: EntryId,
        cause: String,
    },
    /// Any other fault of the store.
    Storage(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Denial {
    WritesOff,
    ReadOnly,
    /// An OAuth grant without `design:write`, which its client can ask for.
    ReadScope,
    /// The caller writes within these projects only.
    OutsideProjects(Vec<Project>),
    /// It takes full write rights, and the caller only proposes.
    OnlyProposes,
    /// The skill runs by itself, and the caller has a project limit.
    SkillRuns,
}

/// What a transport makes of an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorClass {
    /// The request breaks a rule or is out of date. Nothing was changed.
    Refused,
    NotFound,
    /// The store is busy, full or damaged.
    Storage,
}

impl Error {
    pub fn refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }

    pub fn class(&self) -> ErrorClass {
        match self {
            Self::UnknownEntry { .. }
            | Self::UnknownFile { .. }
            | Self::UnknownRevision { .. }
            | Self::UnknownProposal
            | Self::NotFound(_) => ErrorClass::NotFound,
            Self::Busy { .. }
            | Self::Erasing { .. }
            | Self::StoreFull { .. }
            | Self::Abandoned
            | Self::DiskFull { .. }
            | Self::InDoubt { .. }
            | Self::Overtaken
            | Self::Unreadable { .. }
            | Self::Storage(_) => ErrorClass::Storage,
            Self::BadId(_)
            | Self::BadPath { .. }
            | Self::BadJson { .. }
            | Self::Blank
            | Self::TooLong { .. }
            | Self::TooLarge { .. }
            | Self::FolderFull { .. }
            | Self::NotText(_)
            | Self::IdTaken { .. }
            | Self::IdUnavailable(_)
            | Self::Conflict(_)
            | Self::Overlap { .. }
            | Self::Denied(_)
            | Self::HoldsToken
            | Self::TooManyProposals
            | Self::NotesFull
            | Self::AlreadyDecided { .. }
            | Self::NotAsShown
            | Self::HasMarkers
            | Self::Refused(_) => ErrorClass::Refused,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadId(text) => write!(
                f,
                "{} is not a valid id. Use 1 to {ID_CHARS} characters from a-z, 0-9 and -, \
                 not starting with a hyphen.",
                quoted(text)
            ),
            Self::BadPath { text, cause } => write!(
                f,
                "{} is not a usable path: {cause}. Use a relative path such as references/colors.md.",
                quoted(text)
            ),
            Self::BadJson { cause } => write!(
                f,
                "The content must be valid JSON, and is not: {cause}. Correct it and try again."
            ),
            Self::Blank => write!(f, "It is empty. Write a few words."),
            Self::TooLong { chars, limit } => {
                write!(
                    f,
                    "It has {chars} characters; the limit is {limit}. Shorten it."
                )
            }
            Self::TooLarge { bytes } => write!(
                f,
                "The content has {bytes} bytes; the limit is 1 MiB ({CONTENT_BYTES} bytes). \
                 Split it into several entries."
            ),
            Self::FolderFull { files, bytes } => write!(
                f,
                "That is {files} files with {bytes} bytes; \
                 the limit for a skill is {SKILL_FILES} files and 16 MiB."
            ),
            Self::NotText(target) => write!(
                f,
                "{target} is not UTF-8 text. Read it as the resource skill://{target}; \
                 change it with `design-mcp import`."
            ),
            Self::IdTaken { id, archived } => write!(
                f,
                "The id {id} already exists: it is in use{}. \
                 Choose another id, or read and update that entry.",
                if *archived {
                    " by an archived entry"
                } else {
                    ""
                }
            ),
            Self::IdUnavailable(id) => {
                write!(f, "The id {id} is not available. Choose another id.")
            }
            Self::Conflict(conflict) => conflict.fmt(f),
            Self::Overlap { line, cause } => {
                write!(f, "Both changes touch line {line} of your revision{cause}.")
            }
            Self::Denied(denial) => write!(
                f,
                "{denial} Nothing was written. Show the user your change, or ask the operator."
            ),
            Self::HoldsToken => write!(
                f,
                "The text holds a live token of this server, which every reader would get. \
                 Nothing was written. Remove the token."
            ),
            Self::TooManyProposals => write!(
                f,
                "The limit for one token is {WAITING_PROPOSALS} waiting proposals with {} MiB of text. \
                 Nothing was stored. Ask a person to review them first.",
                WAITING_BYTES >> 20
            ),
            Self::AlreadyDecided { accepted, reviewer } => write!(
                f,
                "The proposal was already {} by {reviewer}.",
                if *accepted { "accepted" } else { "rejected" }
            ),
            Self::NotAsShown => write!(
                f,
                "The entry changed after the proposal was shown. Nothing was written. \
                 Look at the proposal again."
            ),
            Self::HasMarkers => write!(
                f,
                "The text still has conflict markers. Nothing was written. \
                 Decide each place between <<<<<<< and >>>>>>>, and remove the markers."
            ),
            Self::UnknownEntry { id, closest } => {
                write!(f, "No entry has the id {id}.")?;
                if !closest.is_empty() {
                    write!(f, " Did you mean {}?", listed(closest))?;
                }
                write!(f, " design_list_entries shows all ids.")
            }
            Self::UnknownFile { target, is_skill } => match &target.file {
                Some(file) if *is_skill => write!(
                    f,
                    "The skill {} has no file {file}. Reading the skill lists its files.",
                    target.id
                ),
                _ => write!(
                    f,
                    "{} is a document, and only skills have files. Leave out `file`.",
                    target.id
                ),
            },
            Self::UnknownRevision { target, revision } => write!(
                f,
                "{target} has no version with the revision {revision}. \
                 design_entry_history lists the earlier ones."
            ),
            Self::UnknownProposal => write!(
                f,
                "There is no such proposal. `design-mcp proposal list` shows those that wait."
            ),
            Self::Busy { seconds } => write!(
                f,
                "The store is busy: another write or a backup held its lock for {seconds} seconds. \
                 Nothing was changed. Try again shortly."
            ),
            Self::Erasing { seconds } => write!(
                f,
                "The store is busy: the operator's erase held its lock for {seconds} seconds. \
                 Nothing was changed. Try again shortly."
            ),
            Self::StoreFull { limit } => write!(
                f,
                "This would take the store past its size limit of {} MiB, which the server's \
                 memory sets. Nothing was changed. Shorter texts are still saved. \
                 Ask the operator to erase entries or to give the server more memory.",
                limit >> 20
            ),
            Self::NotesFull => write!(
                f,
                "The limit for one token's notes is {} MiB, with their earlier versions. \
                 Nothing was written. Ask the operator to erase old notes or their history.",
                NOTES_BYTES >> 20
            ),
            Self::Abandoned => write!(
                f,
                "The client left before its write began. Nothing was changed."
            ),
            Self::DiskFull { cause } => write!(
                f,
                "The server's disk is full ({cause}). Nothing was changed. \
                 Tell the operator, then try again."
            ),
            Self::InDoubt { cause } => write!(
                f,
                "The disk failed during the write ({cause}), so it may or may not have been saved. \
                 Read the entry again before you retry."
            ),
            Self::Overtaken => write!(
                f,
                "A file was edited by hand during this write. Your version is in the history, \
                 and the hand edit was kept on top of it. Read the entry again."
            ),
            Self::Unreadable { id, cause } => write!(
                f,
                "The file of {id} cannot be read: {cause}. Ask the operator to run `design-mcp verify`."
            ),
            Self::Refused(message) | Self::NotFound(message) | Self::Storage(message) => {
                f.write_str(message)
            }
        }
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WritesOff => write!(
                f,
                "Writes are disabled on this server (LS_DESIGN_WRITES_ENABLED=false)."
            ),
            Self::ReadOnly | Self::ReadScope => write!(f, "Your token is read-only."),
            Self::OutsideProjects(projects) => {
                write!(
                    f,
                    "Your token writes only within these projects: {}.",
                    listed(projects)
                )
            }
            Self::OnlyProposes => write!(f, "Your token can only propose changes."),
            Self::SkillRuns => write!(
                f,
                "This skill runs by itself, so only a token without a project limit can decide on it."
            ),
        }
    }
}

impl std::error::Error for Error {}

/// With commas between them.
pub fn listed(names: &[impl ToString]) -> String {
    let names: Vec<String> = names.iter().map(ToString::to_string).collect();
    names.join(", ")
}
