//! What makes a text worth a second look: a well-known kind of key, or characters that hide words.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Warning {
    PrivateKey,
    ProviderKey,
    InvisibleCharacters,
}

/// How the large providers' keys begin, and the fewest characters that follow.
const KEY_PREFIXES: &[(&str, usize)] = &[
    ("sk-", 32),
    ("sk_live_", 20),
    ("rk_live_", 20),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 35),
    ("GOCSPX-", 24),
    ("ghp_", 36),
    ("gho_", 36),
    ("ghu_", 36),
    ("ghs_", 36),
    ("ghr_", 36),
    ("github_pat_", 40),
    ("glpat-", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("npm_", 36),
    ("hf_", 34),
    ("figd_", 36),
];

impl Warning {
    pub fn finding(self) -> &'static str {
        match self {
            Self::PrivateKey => "The text holds a private key.",
            Self::ProviderKey => "The text holds what looks like an API key.",
            Self::InvisibleCharacters => {
                "The text holds invisible characters, which can hide instructions."
            }
        }
    }

    pub fn all_in(text: &str) -> Vec<Self> {
        let mut warnings = Vec::new();
        if has_private_key(text) {
            warnings.push(Self::PrivateKey);
        }
        if has_provider_key(text) {
            warnings.push(Self::ProviderKey);
        }
        if hidden_characters(text).next().is_some() {
            warnings.push(Self::InvisibleCharacters);
        }
        warnings
    }
}

fn has_private_key(text: &str) -> bool {
    let mut labels = text.split("-----BEGIN ").skip(1);
    labels.any(|rest| {
        rest.split_once("-----")
            .is_some_and(|(label, _)| label.contains("PRIVATE KEY"))
    })
}

fn has_provider_key(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    words.filter(|word| word.len() >= 20).any(is_provider_key)
}

fn is_provider_key(word: &str) -> bool {
    KEY_PREFIXES.iter().any(|(prefix, length)| {
        // Class names such as `sk-fading-circle` have no long run of letters and digits.
        let is_random = |rest: &str| rest.split(['-', '_']).any(|run| run.len() >= 14);
        word.strip_prefix(prefix)
            .is_some_and(|rest| rest.len() >= *length && is_random(rest))
    })
}

/// Whether a reader sees nothing of this character, though an agent gets it.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}'
    ) || (c.is_control() && !matches!(c, '\n' | '\r' | '\t' | '\u{c}'))
}

/// The invisible characters that are no ordinary typography, each with its offset.
/// A soft hyphen, a joiner or an emoji's selector is ordinary, but a run of them can spell words.
pub fn hidden_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    // An emoji's selector and joiner may stand together.
    const ORDINARY_RUN: usize = 2;
    let mut run = 0;
    text.char_indices().filter(move |&(at, c)| {
        run = if is_invisible(c) { run + 1 } else { 0 };
        let is_ordinary = matches!(
            c,
            '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{fe0e}' | '\u{fe0f}'
        ) || (at, c) == (0, '\u{feff}');
        run > ORDINARY_RUN || (run > 0 && !is_ordinary)
    })
}

/// For the agent that wrote the text.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = match self {
            Self::PrivateKey | Self::ProviderKey => {
                "Every reader gets it, and the history keeps it. \
                 Tell the user: the key must be rotated, and the operator can erase it."
            }
            Self::InvisibleCharacters => "Tell the user.",
        };
        write!(f, "{} {advice}", self.finding())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_hidden_words_are_found() {
        let tail = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        for (text, warning) in [
            (
                format!("-----BEGIN RSA {}-----\nabc", "PRIVATE KEY"),
                Warning::PrivateKey,
            ),
            (format!("key=\"sk-ant-api03-{tail}\""), Warning::ProviderKey),
            (format!("ghp_{tail}"), Warning::ProviderKey),
            (format!("AKIA{}", "IOSFODNN7EXAMPLE"), Warning::ProviderKey),
            ("Hallo\u{e0041}".into(), Warning::InvisibleCharacters),
            ("a\u{202e}b".into(), Warning::InvisibleCharacters),
            (
                "a\u{200c}\u{200d}\u{200c}b".into(),
                Warning::InvisibleCharacters,
            ),
        ] {
            assert_eq!(Warning::all_in(&text), [warning], "{text}");
        }
    }

    #[test]
    fn ordinary_text_gets_no_warning() {
        for text in [
            "\u{feff}# Schalt\u{ad}fläche\r\n\tAuf\u{200c}lage",
            "❤\u{fe0f}\u{200d}🔥 👩\u{200d}💻",
            ".sk-fading-circle-with-a-very-long-class-name, task-a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
            "-----BEGIN CERTIFICATE-----\nNever paste a PRIVATE KEY. Keys begin with sk-ant-...",
        ] {
            assert_eq!(Warning::all_in(text), [], "{text}");
        }
    }
}
