//! Making secrets, and comparing them without keeping them.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::entry::{Revision, hex, without_bom};

/// The length of every secret that the server makes.
pub const DIGITS: usize = 64;

/// 256 random bits as hex digits.
pub fn random() -> String {
    let mut bytes = [0; DIGITS / 2];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex(&bytes)
}

/// A secret's SHA-256. Secrets are long and random, so a slow hash would add nothing.
#[derive(Debug, Clone, Copy, Eq, Serialize, Deserialize)]
pub struct Digest(Revision);

impl Digest {
    pub fn of(secret: &str) -> Self {
        Self(Revision::of(secret.as_bytes()))
    }

    /// Of a token that a person copied, perhaps with the header that it stood in.
    pub fn of_pasted(text: &str) -> Self {
        let mut token = without_bom(text).trim();
        for word in ["Authorization:", "Bearer "] {
            if let Some((start, rest)) = token.split_at_checked(word.len())
                && start.eq_ignore_ascii_case(word)
            {
                token = rest.trim_start();
            }
        }
        Self::of(token)
    }

    /// No secret has this one.
    pub(super) fn zeros() -> Self {
        Self("0".repeat(64).parse().expect("these are 64 hex digits"))
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl PartialEq for Digest {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes().ct_eq(other.as_bytes()).into()
    }
}

impl Hash for Digest {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
