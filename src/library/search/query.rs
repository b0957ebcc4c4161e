//! What a query asks for, before any text is looked at.

use std::ops::Range;

use super::glossary::{self, Expression};
use super::value::{DesignValue, values};
use super::words::{folded_words, is_plain, is_sigil, without_sigils};

const QUOTES: [char; 6] = ['"', '„', '“', '”', '«', '»'];

/// One word, name, phrase or value of a query.
#[derive(Debug, Clone, PartialEq)]
pub enum Clause {
    Word(String),
    /// Quoted, or a token such as `--space-4` or `gray-500`: found only as typed.
    Exact(Expression),
    /// `Hero-Bild` or `8-Punkt-Raster`: best found as typed, but its words count too.
    Joined(Expression),
    /// Neighbours that the glossary knows as one, such as `line height` or `Call-to-Action`.
    Known(String),
    /// A colour, a measure or a ratio: found in any spelling.
    Value(DesignValue),
}

impl Clause {
    pub fn words(&self) -> &[String] {
        match self {
            Self::Word(word) | Self::Known(word) => std::slice::from_ref(word),
            Self::Exact(words) | Self::Joined(words) => words,
            Self::Value(_) => &[],
        }
    }
}

/// The distinct clauses of a query.
pub fn parse(query: &str) -> Vec<Clause> {
    let pieces: Vec<&str> = query.split(QUOTES).collect();
    let mut clauses = Vec::new();
    for (number, piece) in pieces.iter().enumerate() {
        // A quote that is never closed quotes nothing.
        if number % 2 == 1 && number + 1 < pieces.len() {
            clauses.push(quoted(piece.trim()));
        } else {
            add_unquoted(piece, &mut clauses);
        }
    }
    clauses.retain(|clause| *clause != Clause::Exact(Vec::new()));
    distinct(clauses)
}

pub fn distinct(clauses: Vec<Clause>) -> Vec<Clause> {
    let mut distinct = Vec::new();
    for clause in clauses {
        if !distinct.contains(&clause) {
            distinct.push(clause);
        }
    }
    distinct
}

/// The values, names and phrases among `clauses`. A lone `btn-primary` or `h1` is taken for a name.
pub fn exact_clauses(clauses: &[Clause]) -> Vec<&Clause> {
    let is_typed = |clause: &&Clause| !matches!(clause, Clause::Known(_));
    let is_alone = clauses.iter().filter(is_typed).count() == 1;
    let exact = clauses.iter().filter(|clause| match clause {
        Clause::Value(_) | Clause::Exact(_) => true,
        Clause::Word(word) => without_sigils(word) != word || (is_alone && !is_plain(word)),
        Clause::Joined(_) => is_alone,
        Clause::Known(_) => false,
    });
    exact.collect()
}

fn quoted(phrase: &str) -> Clause {
    match values(phrase).pop() {
        Some((range, value)) if range.len() == phrase.len() => Clause::Value(value),
        _ => Clause::Exact(folded_words(phrase)),
    }
}

fn add_unquoted(text: &str, clauses: &mut Vec<Clause>) {
    let tokens = |range: Range<usize>| text[range].split_whitespace().filter_map(unquoted);
    let mut done = 0;
    for (range, value) in values(text) {
        // In `--size-16px` or `p-[16px]` it is part of a name.
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let is_in_name = before.ends_with(|c: char| c.is_alphanumeric() || "-_[".contains(c))
            || after.starts_with(['-', '_']);
        if !is_in_name {
            clauses.extend(tokens(done..range.start));
            clauses.push(Clause::Value(value));
            done = range.end;
        }
    }
    clauses.extend(tokens(done..text.len()));
    clauses.extend(known_expressions(text));
}

fn unquoted(token: &str) -> Option<Clause> {
    let words = folded_words(token);
    Some(match &words[..] {
        [] => return None,
        [word] => Clause::Word(word.clone()),
        [first, ..] if first.bytes().next().is_some_and(is_sigil) => Clause::Exact(words),
        [.., last] if is_plain(without_sigils(last)) => Clause::Joined(words),
        _ => Clause::Exact(words),
    })
}

fn known_expressions(text: &str) -> Vec<Clause> {
    let words = folded_words(text);
    let neighbours = words.windows(2).chain(words.windows(3));
    let joined = neighbours.map(|words| {
        let rest = words[1..].iter().map(|word| without_sigils(word));
        words[0].clone() + &rest.collect::<String>()
    });
    let known = joined.filter(|joined| !glossary::synonyms(joined).is_empty());
    known.map(Clause::Known).collect()
}
