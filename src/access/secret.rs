//! Making secrets, and comparing them without keeping them.

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::entry::{Revision, hex};

/// 256 random bits as 64 hex digits.
pub fn random() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex(&bytes)
}

/// A secret's SHA-256. Secrets are long and random, so a slow hash would add nothing.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Digest(Revision);

impl Digest {
    pub fn of(secret: &str) -> Self {
        Self(Revision::of(secret.as_bytes()))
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
