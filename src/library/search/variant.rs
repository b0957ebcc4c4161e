//! The patterns under which a word or phrase is looked up.

use super::glossary;
use super::pattern::{Fit, Pattern};

/// What the word that was asked for counts, and what a synonym does, in tenths.
const TYPED: u8 = 10;
const SYNONYM: u8 = 9;

/// One way in which a text can match a clause: the words themselves, or a synonym.
pub struct Variant {
    /// Words that must follow each other. Mostly there is one.
    pub patterns: Vec<Pattern>,
    /// In tenths.
    pub weight: u8,
}

impl Variant {
    pub fn exact(words: &[String]) -> Self {
        let patterns = words.iter().map(|word| Pattern::new(word, Fit::Whole));
        Self {
            patterns: patterns.collect(),
            weight: TYPED,
        }
    }

    /// `--navy` as Markdown escapes it, or the reverse. `None` if the two are found alike.
    pub fn with_other_escapes(words: &[String]) -> Option<Self> {
        let is_escaped = words.iter().any(|word| word.contains('\\'));
        let respelled = words.iter().map(|word| match is_escaped {
            true => word.replace('\\', ""),
            false => word.replace("--", r"-\-").replace("__", r"_\_"),
        });
        let respelled: Vec<String> = respelled.collect();
        (respelled != words).then(|| Self::exact(&respelled))
    }

    /// The word itself and its synonyms.
    pub fn all_of(word: &str) -> Vec<Self> {
        if glossary::is_filler(word) {
            return vec![Self::exact(&[word.into()])];
        }
        let variant = |patterns, weight| Self { patterns, weight };
        let mut variants = vec![variant(vec![Pattern::new(word, Fit::Fragment)], TYPED)];
        for words in glossary::synonyms(word) {
            // Code writes two words as one: `lineHeight`.
            let joined = words.concat();
            if joined != word {
                variants.push(variant(vec![Pattern::new(&joined, Fit::Part)], SYNONYM));
            }
            if words.len() > 1 {
                let patterns = words.iter().map(|word| Pattern::new(word, Fit::Inflected));
                variants.push(variant(patterns.collect(), SYNONYM));
            }
        }
        variants
    }
}
