//! Finding this server's tokens in a text, though it keeps only their hashes.

use std::collections::HashSet;
use std::sync::Arc;

use super::oauth::Grants;
use super::secret::DIGITS;
use super::{AccessDir, Digest, Tokens};
use crate::library::Secrets;

pub struct LiveTokens {
    dir: Arc<AccessDir>,
    configured: Option<String>,
    named: Tokens,
    grants: Grants,
}

impl LiveTokens {
    /// `configured` is the main token from the settings.
    pub fn new(dir: &Arc<AccessDir>, configured: Option<String>) -> Self {
        Self {
            dir: dir.clone(),
            configured,
            named: Tokens::new(dir),
            grants: Grants::new(dir),
        }
    }

    /// A main token can have any form, so it is looked for as it is.
    fn main_is_in(&self, text: &str) -> bool {
        let local = self.dir.existing_local_token().unwrap_or_default();
        let mut tokens = self.configured.iter().chain(&local);
        tokens.any(|token| !token.is_empty() && text.contains(token))
    }

    /// A file that cannot be read admits nobody, and must not stop every write.
    fn hashes(&self) -> HashSet<Digest> {
        let now = self.dir.clock.now();
        let named = self.named.all().unwrap_or_default();
        let grants = self.grants.all().unwrap_or_default();
        let of_named = named.iter().filter(|token| !token.has_expired(now));
        let of_grants = grants.iter().flat_map(|grant| grant.secrets(now));
        of_named.map(|token| token.hash).chain(of_grants).collect()
    }
}

impl Secrets for LiveTokens {
    fn are_in(&self, text: &str) -> bool {
        if self.main_is_in(text) {
            return true;
        }
        if candidates(text).next().is_none() {
            return false;
        }
        let hashes = self.hashes();
        !hashes.is_empty() && candidates(text).any(|digits| hashes.contains(&Digest::of(digits)))
    }
}

/// Every stretch that is spelled like a token, also inside a longer one such as `%20<token>`.
/// That is at most one a byte, however many tokens there are.
fn candidates(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !matches!(c, '0'..='9' | 'a'..='f'))
        .flat_map(|run| (DIGITS..=run.len()).map(move |end| &run[end - DIGITS..end]))
}
