//! The names of entries and projects.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::limits::ID_CHARS;
use super::{Error, Result, quoted};

/// Matches `^[a-z0-9][a-z0-9-]{0,80}$`, so it is safe in a path, a URL and a page.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct EntryId(String);

/// One of the agency's clients. Its name is spelled like an id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Project(EntryId);

impl EntryId {
    /// The id for a name as people write it: `Übergabe Regeln` gives `uebergabe-regeln`.
    pub fn from_name(name: &str) -> Result<Self> {
        let lower = name.nfc().collect::<String>().to_lowercase();
        let spelled = lower
            .replace('ä', "ae")
            .replace('ö', "oe")
            .replace('ü', "ue")
            .replace('ß', "ss");
        let plain: String = spelled.nfkd().filter(|c| !is_combining_mark(*c)).collect();
        let words: Vec<&str> = plain
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|w| !w.is_empty())
            .collect();
        name.parse().or_else(|_| words.join("-").to_ascii_lowercase().parse()).map_err(|_| {
            Error::refused(format!(
                "The name {} gives no id, which needs 1 to {ID_CHARS} Latin letters, digits or hyphens. Rename it.",
                quoted(name)
            ))
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Agent Skills names are stricter than ids.
    pub fn is_skill_name(&self) -> bool {
        self.0.len() <= 64 && !self.0.ends_with('-') && !self.0.contains("--")
    }
}

impl TryFrom<String> for EntryId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if (1..=ID_CHARS).contains(&text.len())
            && !text.starts_with('-')
            && text.bytes().all(allowed)
        {
            return Ok(Self(text));
        }
        Err(Error::BadId { text })
    }
}

impl FromStr for EntryId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Project {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for Project {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
