//! Revisions: what `sha256sum` prints for the content.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::{Error, Result, quoted};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Revision([u8; 32]);

impl Revision {
    pub fn of(content: &[u8]) -> Self {
        Self(Sha256::digest(content).into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The first twelve digits, as in a snapshot's file name.
    pub fn short(&self) -> String {
        hex(&self.0[..6])
    }
}

pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = String::with_capacity(2 * bytes.len());
    for byte in bytes {
        text.push(DIGITS[usize::from(byte >> 4)].into());
        text.push(DIGITS[usize::from(byte & 15)].into());
    }
    text
}

impl FromStr for Revision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits: Vec<u8> = text
            .chars()
            .take(64)
            .map_while(|c| c.to_digit(16))
            .map(|digit| digit as u8)
            .collect();
        if text.len() == 64 && digits.len() == 64 {
            return Ok(Self(std::array::from_fn(|i| {
                digits[2 * i] << 4 | digits[2 * i + 1]
            })));
        }
        Err(Error::refused(format!(
            "{} is not a revision. Pass all 64 hex digits, as a read gives them.",
            quoted(text)
        )))
    }
}

impl TryFrom<String> for Revision {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex(&self.0))
    }
}

impl fmt::Debug for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Revision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex(&self.0))
    }
}
