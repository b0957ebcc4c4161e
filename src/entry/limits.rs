//! The limits on what callers send. Nothing is cut to fit.

use super::{Error, Result};

pub const CONTENT_BYTES: usize = 1 << 20;
pub const REQUEST_BYTES: usize = 8 << 20;
pub const JSON_DEPTH: usize = 128;
/// Far more than any call needs. It keeps a small body from growing into a large tree.
pub const MESSAGE_VALUES: usize = 10_000;
/// The skills extension's bounds on one skill's folder.
pub const SKILL_FILES: usize = 512;
pub const SKILL_BYTES: usize = 16 << 20;
pub const ID_CHARS: usize = 81;
/// For each token: how many proposals may wait, and with how much content.
pub const WAITING_PROPOSALS: usize = 50;
pub const WAITING_BYTES: usize = 16 << 20;
/// For each token: its notes and their earlier versions together.
pub const NOTES_BYTES: u64 = 16 << 20;

pub type Title = Line<200>;
pub type Description = Line<1024>;
pub type Summary = Line<2000>;
pub type Query = Line<500>;

/// Text that is not blank and has at most `MAX` characters.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Line<const MAX: usize>(String);

impl<const MAX: usize> Line<MAX> {
    pub const MAX: usize = MAX;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<const MAX: usize> std::str::FromStr for Line<MAX> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.chars().count() {
            _ if text.trim().is_empty() => Err(Error::Blank),
            chars if chars > MAX => Err(Error::TooLong { chars, limit: MAX }),
            _ => Ok(Self(text.into())),
        }
    }
}

impl<const MAX: usize> TryFrom<String> for Line<MAX> {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl<const MAX: usize> From<Line<MAX>> for String {
    fn from(line: Line<MAX>) -> Self {
        line.0
    }
}

pub fn content(text: &str) -> Result<()> {
    content_bytes(text.len())
}

pub fn content_bytes(bytes: usize) -> Result<()> {
    if bytes <= CONTENT_BYTES {
        return Ok(());
    }
    Err(Error::TooLarge { bytes })
}

pub fn skill_folder(files: usize, bytes: u64) -> Result<()> {
    if files <= SKILL_FILES && bytes <= SKILL_BYTES as u64 {
        return Ok(());
    }
    Err(Error::FolderFull { files, bytes })
}
