//! Named tokens.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ledger::{Ledger, Vault};
use super::{Digest, secret};
use crate::entry::{Clock, Error, Result, Timestamp, actor, quoted};

/// An actor's name: safe in a log line, and none of the reserved ones.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Name(String);

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.@".contains(c));
        let why = if !plain || !text.starts_with(char::is_alphanumeric) || text.chars().count() > 64
        {
            "use up to 64 letters, digits and - _ . @, starting with a letter or digit"
        } else if [actor::OWNER, actor::STDIO, actor::CLI, actor::DISK]
            .contains(&&*text.to_lowercase())
        {
            "it is reserved"
        } else {
            return Ok(Self(text.into()));
        };
        Err(Error::refused(format!(
            "{} cannot name a token: {why}.",
            quoted(text)
        )))
    }
}

/// Letter case does not make another person.
impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_lowercase() == other.0.to_lowercase()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub name: Name,
    pub hash: Digest,
    pub read_only: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

impl Token {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }
}

pub struct Tokens {
    ledger: Ledger<Token>,
    clock: Arc<dyn Clock>,
}

impl Tokens {
    pub fn new(vault: &Arc<Vault>) -> Self {
        Self {
            ledger: Ledger::new(vault, "tokens.json"),
            clock: vault.clock.clone(),
        }
    }

    pub fn all(&self) -> Result<Arc<Vec<Token>>> {
        self.ledger.read()
    }

    /// Returns the token, which is not kept.
    pub fn add(&self, name: Name, read_only: bool, lifetime: Option<Duration>) -> Result<String> {
        let (token, now) = (secret::random(), self.clock.now());
        self.ledger.change(|tokens| {
            if tokens.iter().any(|taken| taken.name == name) {
                return Err(Error::refused(format!(
                    "A token named {name} exists. Revoke it first, or use another name."
                )));
            }
            let expires_at = lifetime.map(|span| now.plus(span));
            tokens.push(Token {
                name,
                hash: Digest::of(&token),
                read_only,
                created_at: now,
                expires_at,
            });
            Ok(token)
        })?
    }

    /// The token that was removed, if there was one of that name.
    pub fn revoke(&self, name: &Name) -> Result<Option<Token>> {
        self.ledger.change(|tokens| {
            tokens
                .iter()
                .position(|token| token.name == *name)
                .map(|at| tokens.remove(at))
        })
    }
}
