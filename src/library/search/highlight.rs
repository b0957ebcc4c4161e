//! Finds a query's words in a text that is not indexed.

use std::ops::Range;

use super::glossary;
use super::pattern::Pattern;
use super::query::{Clause, parse};
use super::value::values;
use super::variant::Variant;
use super::words::{fold, spellings, without_sigils, words};

/// Tells without an index whether a word matches a query.
pub struct Matcher {
    patterns: Vec<Pattern>,
    /// In their canonical spelling.
    values: Vec<String>,
}

impl Matcher {
    pub fn new(query: &str) -> Self {
        let clauses = parse(query);
        let is_filler =
            |clause: &Clause| matches!(clause, Clause::Word(word) if glossary::is_filler(word));
        let has_only_fillers = clauses.iter().all(is_filler);
        let mut variants = Vec::new();
        for clause in clauses {
            match clause {
                _ if is_filler(&clause) && !has_only_fillers => {}
                Clause::Word(word) | Clause::Known(word) => variants.extend(Variant::all_of(&word)),
                Clause::Value(_) => {}
                Clause::Exact(words) => variants.push(Variant::exact(&words)),
                Clause::Joined(words) => {
                    let parts = words.iter().map(|word| without_sigils(word));
                    variants.extend(parts.flat_map(Variant::all_of));
                }
            }
        }
        let patterns = variants.into_iter().flat_map(|variant| variant.patterns);
        let values = values(query).into_iter().map(|(_, value)| value.canonical);
        Self {
            patterns: patterns.collect(),
            values: values.collect(),
        }
    }

    pub(super) fn matches(&self, word: &str) -> bool {
        let mut folded = String::new();
        fold(word, &mut folded);
        let lines = spellings(&folded).join("\n");
        let has_hit = |pattern: &Pattern| pattern.hits(&lines).next().is_some();
        self.patterns.iter().any(has_hit)
    }

    /// The words of `text` that match a word of the query, or lie in one of its values.
    pub fn highlights(&self, text: &str) -> Vec<Range<usize>> {
        let mut values = values(text);
        values.retain(|(_, value)| self.values.contains(&value.canonical));
        let is_marked = |word: &Range<usize>| {
            let next = values.partition_point(|(range, _)| range.end <= word.start);
            let is_in_value = values.get(next).is_some_and(|(it, _)| it.start < word.end);
            is_in_value || self.matches(&text[word.clone()])
        };
        words(text).filter(is_marked).collect()
    }
}
