//! The built-in word lists: design words that mean the same, and filler words.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::words::{folded_words, spellings};
use crate::sort::StableSort;

/// The endings of plurals and adjectives. With those of verbs, `header` would match `heading`.
const ENDINGS: [&str; 9] = ["", "s", "n", "e", "en", "er", "es", "em", "ern"];

/// One or more folded words.
pub type Expression = Vec<String>;

struct Glossary {
    meanings: Vec<Vec<Expression>>,
    /// By each spelling of an expression, with no spaces.
    by_spelling: HashMap<String, Vec<usize>>,
}

static GLOSSARY: LazyLock<Glossary> = LazyLock::new(|| {
    let meanings: Vec<Vec<Expression>> = rows(include_str!("glossary.txt"))
        .map(|row| row.split(',').map(folded_words).collect())
        .collect();
    let mut by_spelling: HashMap<String, Vec<usize>> = HashMap::new();
    for (number, meaning) in meanings.iter().enumerate() {
        for spelling in meaning.iter().flat_map(|words| spellings(&words.concat())) {
            by_spelling.entry(spelling).or_default().push(number);
        }
    }
    Glossary {
        meanings,
        by_spelling,
    }
});

static FILLERS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let words = rows(include_str!("fillers.txt")).flat_map(folded_words);
    words.flat_map(|word| spellings(&word)).collect()
});

fn rows(file: &str) -> impl Iterator<Item = &str> {
    file.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn is_filler(folded: &str) -> bool {
    spellings(folded).iter().any(|word| FILLERS.contains(word))
}

/// The expressions that mean the same as this word, itself among them. Most words have none.
pub fn synonyms(folded: &str) -> Vec<&'static Expression> {
    let mut found: Vec<&Expression> = Vec::new();
    for word in spellings(folded) {
        let forms = ENDINGS.iter().filter_map(|end| word.strip_suffix(end));
        let meanings = forms.filter_map(|form| GLOSSARY.by_spelling.get(form));
        found.extend(meanings.flatten().flat_map(|at| &GLOSSARY.meanings[*at]));
    }
    found.stable_sort_by(Ord::cmp);
    found.dedup();
    found
}

/// The wanted spellings of all expressions, in no order.
pub fn spellings_that(is_wanted: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let all = GLOSSARY.by_spelling.keys().map(String::as_str);
    all.filter(|spelling| is_wanted(spelling)).collect()
}
