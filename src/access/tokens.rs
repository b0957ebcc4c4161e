//! Named tokens.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::records::{Record, Records};
use super::{Digest, secret};
use crate::entry::{Error, Project, Result, Timestamp, actor, quoted};
use crate::library::{Caller, Rights, Scope};

const MAX_NAME_CHARS: usize = 64;
const RESERVED_NAMES: [&str; 4] = [actor::OWNER, actor::STDIO, actor::CLI, actor::DISK];

/// An actor's name: safe in a log line, and none of the reserved ones.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TokenName(String);

impl FromStr for TokenName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = |why| Error::refused(format!("{} cannot name a token: {why}.", quoted(text)));
        let is_plain = text.starts_with(char::is_alphanumeric)
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.@".contains(c))
            && text.chars().count() <= MAX_NAME_CHARS;
        if !is_plain {
            return Err(refusal(
                "use up to 64 letters, digits and - _ . @, starting with a letter or digit",
            ));
        }
        if RESERVED_NAMES.contains(&text.to_lowercase().as_str()) {
            return Err(refusal("it is reserved"));
        }
        Ok(Self(text.into()))
    }
}

/// Letter case does not make another person.
impl PartialEq for TokenName {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_lowercase() == other.0.to_lowercase()
    }
}

impl fmt::Display for TokenName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What a token may not do. The default is no limit.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenLimits {
    pub read_only: bool,
    #[serde(default)]
    pub proposes: bool,
    pub projects: Option<BTreeSet<Project>>,
    pub expires_at: Option<Timestamp>,
}

impl TokenLimits {
    pub fn rights(&self) -> Rights {
        if self.read_only {
            Rights::Read
        } else if self.proposes {
            Rights::Propose
        } else {
            Rights::Write
        }
    }

    /// For a terminal or the log: `proposes, limited to bakery, never expires`.
    pub fn describe(&self, now: Timestamp) -> String {
        let rights = rights_name(!self.read_only, self.proposes);
        let projects = self.describe_projects();
        format!("{rights}, {projects}, {}", self.describe_expiry(now))
    }

    pub fn describe_projects(&self) -> String {
        let Some(projects) = &self.projects else {
            return "all projects".into();
        };
        let names: Vec<&str> = projects.iter().map(Project::as_str).collect();
        format!("limited to {}", names.join(" and "))
    }

    pub fn describe_expiry(&self, now: Timestamp) -> String {
        match self.expires_at {
            None => "never expires".into(),
            Some(end) if end <= now => format!("expired {end}"),
            Some(end) => format!("expires {end}"),
        }
    }
}

pub fn rights_name(may_write: bool, proposes: bool) -> &'static str {
    match (may_write, proposes) {
        (false, _) => "read-only",
        (true, true) => "proposes",
        (true, false) => "read-write",
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub name: TokenName,
    pub hash: Digest,
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub limits: TokenLimits,
}

impl Token {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.limits.expires_at.is_some_and(|end| end <= now)
    }

    pub fn caller(&self) -> Caller {
        let projects = self.limits.projects.clone();
        let scope = projects.map_or(Scope::All, Scope::Projects);
        Caller::new(self.name.to_string(), self.limits.rights(), scope)
    }
}

impl Record for Token {
    const FILE: &str = "tokens.json";
    const TOKEN_FIELD: &str = "hash";

    fn token(&self) -> Digest {
        self.hash
    }

    fn is_limited(&self) -> bool {
        self.limits.proposes || self.limits.projects.is_some()
    }
}

pub type Tokens = Records<Token>;

impl Tokens {
    /// Returns the token, which is not kept.
    pub fn add(&self, name: TokenName, limits: TokenLimits) -> Result<String> {
        self.change(|tokens| {
            if tokens.iter().any(|taken| taken.name == name) {
                return Err(Error::refused(format!(
                    "A token named {name} exists. Revoke it first, or use another name."
                )));
            }
            let token = secret::random();
            tokens.push(Token {
                name,
                hash: Digest::of(&token),
                created_at: self.now(),
                limits,
            });
            Ok(token)
        })?
    }

    /// Returns the revoked tokens. A name can stand for two tokens, if one was added during a rollback.
    pub fn revoke(&self, name: &TokenName) -> Result<Vec<Token>> {
        self.remove(|token| token.name == *name)
    }
}
