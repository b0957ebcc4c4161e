//! Turns a query's clauses into the terms that are scored: words with their synonyms, phrases,
//! the parts of compounds, and corrections of typing errors.

use super::pattern::{Fit, Pattern};
use super::postings::Position;
use super::query::{Clause, distinct};
use super::segment::own_word;
use super::term::{FULL_WEIGHT, Term};
use super::variant::Variant;
use super::visible::{Visible, VisiblePart};
use super::words::{is_plain, spellings, without_sigils};
use super::{glossary, phrase};

/// How much each kind of term counts beside a word that was typed.
const FILLER: f32 = 0.1;
const COMPOUND_PART: f32 = 0.45;
/// For the parts of a compound that no text has whole.
const ONLY_PARTS: f32 = 0.65;
const JOINED: f32 = 0.5;
const CORRECTION: f32 = 0.7;
const DEFINITION: f32 = 2.0;
const OTHER_WORDING: f32 = 0.7;
const OTHER_SPELLING: f32 = 0.35;
/// With no other word to compete against, it can be so low that the typed spelling always wins.
const OTHER_SPELLING_ALONE: f32 = 0.05;

/// One letter more or less turns most shorter words into other words.
const SHORTEST_CORRECTED: usize = 5;
const CORRECTIONS: usize = 4;
const SHORTEST_PART: usize = 4;
/// Anything longer is no word, and is neither split nor corrected.
const LONGEST_WORD: usize = 40;

/// A clause counts once for the question and for each other wording that has it.
pub fn terms<'a>(
    visible: &Visible<'a>,
    question: &[Clause],
    wordings: impl Iterator<Item = Vec<Clause>>,
) -> Vec<Term<'a>> {
    let asked = with_parts(question).into_iter();
    let mut boosts: Vec<(Clause, f32)> = asked.map(|clause| (clause, 1.0)).collect();
    for wording in wordings {
        for clause in with_parts(&wording) {
            match boosts.iter_mut().find(|(known, _)| *known == clause) {
                Some((_, boost)) => *boost += OTHER_WORDING,
                None => boosts.push((clause, OTHER_WORDING)),
            }
        }
    }
    let other_spelling = match boosts[..] {
        [_] => OTHER_SPELLING_ALONE,
        _ => OTHER_SPELLING,
    };
    let mut terms = Vec::new();
    for (clause, boost) in boosts {
        for mut term in terms_of(visible, &clause, other_spelling) {
            term.boost *= boost;
            terms.push(term);
        }
    }
    terms
}

/// The clauses and the words of the joined ones, each once.
fn with_parts(clauses: &[Clause]) -> Vec<Clause> {
    let mut all = clauses.to_vec();
    for clause in clauses {
        if let Clause::Joined(words) = clause {
            let parts = words.iter().map(|word| without_sigils(word).into());
            all.extend(parts.map(Clause::Word));
        }
    }
    distinct(all)
}

fn terms_of<'a>(visible: &Visible<'a>, clause: &Clause, other_spelling: f32) -> Vec<Term<'a>> {
    let mut terms = match clause {
        Clause::Word(word) => word_terms(visible, word),
        Clause::Exact(words) => vec![Term::new(visible, &[Variant::exact(words)], 1.0)],
        Clause::Joined(words) => vec![Term::new(visible, &[Variant::exact(words)], JOINED)],
        Clause::Known(word) => vec![Term::new(visible, &Variant::all_of(word), JOINED)],
        Clause::Value(value) => vec![Term::of_values(visible, &value.key(), 1.0)],
    };
    if let Some(mut term) = in_any_spelling(visible, clause) {
        if terms[0].is_found(visible) {
            term.boost = other_spelling;
        }
        terms.push(term);
    }
    terms.extend(definitions(visible, clause.words()));
    terms
}

/// The typed spelling matches this term too, so it always scores more than the others.
fn in_any_spelling<'a>(visible: &Visible<'a>, clause: &Clause) -> Option<Term<'a>> {
    if let Clause::Value(value) = clause {
        return Some(Term::of_values(visible, &value.key_prefix(), 1.0));
    }
    let other = Variant::with_other_escapes(clause.words())?;
    let variants = [Variant::exact(clause.words()), other];
    Some(Term::new(visible, &variants, 1.0))
}

/// The word with its synonyms, or else its corrections, and then the parts of a compound.
fn word_terms<'a>(visible: &Visible<'a>, word: &str) -> Vec<Term<'a>> {
    let term_of = |word: &str, boost: f32| Term::new(visible, &Variant::all_of(word), boost);
    if glossary::is_filler(word) {
        return vec![term_of(word, FILLER)];
    }
    let mut terms = vec![term_of(word, 1.0)];
    if !is_plain(word) || word.len() > LONGEST_WORD {
        return terms;
    }
    let parts = compound_parts(visible, word);
    let mut part_boost = COMPOUND_PART;
    if !terms[0].is_found(visible) {
        let corrections = corrections(visible, word).into_iter();
        let variants: Vec<Variant> = corrections.flat_map(Variant::all_of).collect();
        terms[0] = Term::new(visible, &variants, CORRECTION);
        if parts.concat() == word {
            part_boost = ONLY_PARTS;
        }
    }
    terms.extend(parts.into_iter().map(|part| term_of(part, part_boost)));
    terms
}

/// Where a token such as `--space-4` or `color.brand` gets its value, which beats where it is used.
fn definitions<'a>(visible: &Visible<'a>, words: &[String]) -> Option<Term<'a>> {
    let token = words.concat();
    let find = if token.starts_with("--") || token.starts_with('$') {
        declarations
    } else if token.starts_with(char::is_alphabetic) && token.contains('.') {
        sections_at
    } else {
        return None;
    };
    Some(Term::at(visible, DEFINITION, |part| {
        vec![(find(part, words).into(), FULL_WEIGHT)]
    }))
}

fn declarations(part: &VisiblePart, variable: &[String]) -> Vec<Position> {
    let declaration = format!("{}:", variable.concat());
    let patterns = Variant::exact(variable).patterns;
    let mut positions = phrase::positions(&part.segment.words, &patterns);
    positions.retain(|position| {
        let text = part.text(position.passage()).unwrap_or_default();
        text.to_ascii_lowercase().contains(&declaration)
    });
    positions
}

/// The passages whose section's name has this key path. Only those below its last key are tried.
fn sections_at(part: &VisiblePart, keys: &[String]) -> Vec<Position> {
    let postings = &part.segment.words;
    let last_key = keys.last().map_or("", |key| without_sigils(key));
    let pattern = Pattern::new(last_key, Fit::Fragment);
    let mut passages = Vec::new();
    for (word, _) in postings.matching(&pattern) {
        let positions = postings.positions(word).iter();
        let in_paths = positions.filter(|position| own_word(**position).is_none());
        passages.extend(in_paths.map(|position| position.passage()));
    }
    passages.sort_unstable();
    passages.dedup();

    let key_path = keys.concat();
    let named = passages.into_iter().filter(|passage| {
        let name = part.segment.section(*passage).unwrap_or_default();
        name.contains('.') && name.to_lowercase().contains(&key_path)
    });
    named.map(|passage| Position::new(passage, 0)).collect()
}

/// The known words that are one typing error away.
fn corrections<'a>(visible: &Visible<'a>, word: &str) -> Vec<&'a str> {
    if word.chars().count() < SHORTEST_CORRECTED {
        return Vec::new();
    }
    let typed = spellings(word);
    let is_close = |known: &str| typed.iter().any(|typed| is_one_error_apart(typed, known));
    let mut found: Vec<&str> = glossary::spellings_that(is_close);
    found.extend(visible.words(is_close));
    found.retain(|known| is_plain(known) && !glossary::is_filler(known));
    found.sort_unstable();
    found.dedup();
    found.truncate(CORRECTIONS);
    found
}

fn is_one_error_apart(typed: &str, known: &str) -> bool {
    // One error leaves the start or the end alone, which rules out most words cheaply.
    let shares_an_end = typed.as_bytes().first_chunk::<2>() == known.as_bytes().first_chunk()
        || typed.as_bytes().last_chunk::<2>() == known.as_bytes().last_chunk();
    let is_near = || typed.chars().count().abs_diff(known.chars().count()) <= 1;
    shares_an_end && is_near() && strsim::osa_distance(typed, known) == 1
}

/// The two known words that make up `word`, else the longest that ends it and that begins it.
fn compound_parts<'w>(visible: &Visible, word: &'w str) -> Vec<&'w str> {
    let cuts = word.char_indices().map(|(at, _)| word.split_at(at));
    let cuts: Vec<(&str, &str)> = cuts
        .filter(|(head, tail)| head.len() >= 3 && tail.len() >= 3)
        .collect();
    let in_glossary = |part: &str| !glossary::synonyms(part).is_empty();
    if let Some((head, tail)) = cuts.iter().find(|(a, b)| in_glossary(b) && in_glossary(a)) {
        return vec![head, tail];
    }
    if in_glossary(word) {
        return Vec::new();
    }
    let is_known = |part: &str| {
        part.len() >= SHORTEST_PART
            && !glossary::is_filler(part)
            && (in_glossary(part) || visible.has(part))
    };
    let mut known_tails = cuts.iter().filter(|(_, tail)| is_known(tail)).peekable();
    let longest_tail = known_tails.peek().map(|(_, tail)| *tail);
    if let Some((head, tail)) = known_tails.find(|(head, _)| is_known(head)) {
        return vec![head, tail];
    }
    let mut heads = cuts.iter().rev().map(|(head, _)| *head);
    let longest_head = heads.find(|head| is_known(head));
    longest_head.into_iter().chain(longest_tail).collect()
}
