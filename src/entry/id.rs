//! The names of entries and projects.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::limits::ID_CHARS;
use super::{Error, Result, Revision};

const SKILL_NAME_CHARS: usize = 64;
const HASH_CHARS: usize = 8;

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
        name.parse()
            .or_else(|invalid| slug(name).parse().or(Err(invalid)))
    }

    /// The same for any name: one that is too long, or in another script, is told apart by its hash.
    pub fn for_name(name: &str) -> Self {
        Self::from_name(name).unwrap_or_else(|_| {
            let name: String = name.nfc().collect();
            let hash = Revision::of(name.as_bytes()).to_string();
            let mut start = slug(&name);
            start.truncate(SKILL_NAME_CHARS - HASH_CHARS - 1);
            let start = match start.trim_end_matches('-') {
                "" => "entry",
                start => start,
            };
            Self(format!("{start}-{}", &hash[..HASH_CHARS]))
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Agent Skills names are stricter than ids.
    pub fn is_skill_name(&self) -> bool {
        self.0.len() <= SKILL_NAME_CHARS && !self.0.ends_with('-') && !self.0.contains("--")
    }
}

/// The Latin letters and digits of a name, in lower case, with hyphens between its words.
fn slug(name: &str) -> String {
    let lower = name.nfc().collect::<String>().to_lowercase();
    let spelled = lower
        .replace('ä', "ae")
        .replace('ö', "oe")
        .replace('ü', "ue")
        .replace('ß', "ss");
    let plain: String = spelled.nfkd().filter(|c| !is_combining_mark(*c)).collect();
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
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
        Err(Error::BadId(text))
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
