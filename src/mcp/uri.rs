//! The addresses of resources.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;

use crate::entry::{EntryId, RelPath, SKILL_FILE};

pub const ENTRY_TEMPLATE: &str = "ls-design://entries/{id}";
const ENTRY_PREFIX: &str = "ls-design://entries/";
const SKILL_PREFIX: &str = "skill://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The parameters of a method that is about one resource.
#[derive(Deserialize)]
pub struct UriParams {
    pub uri: String,
}

pub enum Uri {
    Entry(EntryId),
    /// A file or a folder within a skill. The root path is the skill's own folder.
    Skill(EntryId, RelPath),
}

impl Uri {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(id) = text.strip_prefix(ENTRY_PREFIX) {
            return id.parse().ok().map(Self::Entry);
        }
        let rest = text.strip_prefix(SKILL_PREFIX)?;
        let (id, path) = rest.split_once('/').unwrap_or((rest, ""));
        let path = percent_decode_str(path.strip_suffix('/').unwrap_or(path))
            .decode_utf8()
            .ok()?;
        let path = match &*path {
            "" => RelPath::root(),
            path => path.parse().ok()?,
        };
        Some(Self::Skill(id.parse().ok()?, path))
    }

    pub fn skill(id: &EntryId) -> Self {
        Self::Skill(id.clone(), RelPath::trusted(SKILL_FILE))
    }

    pub fn id(&self) -> &EntryId {
        let (Self::Entry(id) | Self::Skill(id, _)) = self;
        id
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(id) => write!(f, "{ENTRY_PREFIX}{id}"),
            Self::Skill(id, path) => write!(
                f,
                "{SKILL_PREFIX}{id}/{}",
                utf8_percent_encode(path.as_str(), ESCAPED)
            ),
        }
    }
}
