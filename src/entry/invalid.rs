//! Why a text is no id, path, revision or time.

use std::fmt;

use super::quoted;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Invalid {
    Id { text: String, max_chars: usize },
    Path { text: String, cause: String },
    Revision(String),
    Time(String),
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id { text, max_chars } => write!(
                f,
                "{} is not a valid id. Use 1 to {max_chars} characters from a-z, 0-9 and -, \
                 not starting with a hyphen.",
                quoted(text)
            ),
            Self::Path { text, cause } => write!(
                f,
                "{} is not a usable path: {cause}. Use a relative path such as references/colors.md.",
                quoted(text)
            ),
            Self::Revision(text) => write!(
                f,
                "{} is not a revision. Pass all 64 hex digits, as a read gives them.",
                quoted(text)
            ),
            Self::Time(text) => write!(
                f,
                "{} is not a time. Write it like 2026-01-31T09:30:00Z or 2026-01-31.",
                quoted(text)
            ),
        }
    }
}

impl std::error::Error for Invalid {}
