//! The failures that a caller can be told about.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// Each message names the cause and the next step, and never a path on the server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    /// The request breaks a rule or is out of date. Nothing was changed.
    Refused(String),
    NotFound(String),
    /// The store is busy, full or damaged.
    Storage(String),
}

impl Error {
    pub fn refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Refused(message) | Self::NotFound(message) | Self::Storage(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}
