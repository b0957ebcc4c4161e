//! Turns what a query names into what is counted: words with their synonyms, phrases,
//! the parts of compounds, and corrections of typing errors.

use super::query::{Item, Wording, without_sigils};
use super::segment::Place;
use super::term::Term;
use super::view::{PartView, View};
use super::words::{is_plain, spellings};
use super::{glossary, phrase};

/// How much each kind of term counts beside a word that was typed.
const FILLER: f32 = 0.1;
const COMPOUND_PART: f32 = 0.45;
/// The parts stand in for a compound that no text has.
const ONLY_PARTS: f32 = 0.65;
const JOINED: f32 = 0.5;
const CORRECTION: f32 = 0.7;
const DEFINITION: f32 = 2.0;

/// One letter more or less turns most shorter words into other words.
const SHORTEST_CORRECTED: usize = 5;
const CORRECTIONS: usize = 4;
const SHORTEST_PART: usize = 4;
/// Anything longer is no word, and is neither split nor corrected.
const LONGEST_WORD: usize = 40;

pub fn terms(view: &View, items: &[Item]) -> Vec<Term> {
    let mut terms = Vec::new();
    let mut words: Vec<&str> = Vec::new();
    for item in items {
        terms.extend(definitions(view, item.words()));
        match item {
            Item::Word(word) => words.push(word),
            Item::Exact(exact) => terms.push(Term::new(view, &[Wording::exact(exact)], 1.0)),
            Item::Known(known) => terms.push(Term::new(view, &Wording::all_of(known), JOINED)),
            Item::Joined(joined) => {
                terms.push(Term::new(view, &[Wording::exact(joined)], JOINED));
                words.extend(joined.iter().map(|word| without_sigils(word)));
            }
        }
    }
    words.sort_unstable();
    words.dedup();
    for word in words {
        add_word(view, word, &mut terms);
    }
    terms
}

fn add_word(view: &View, word: &str, terms: &mut Vec<Term>) {
    if glossary::is_filler(word) {
        return terms.push(Term::new(view, &Wording::all_of(word), FILLER));
    }
    let term = Term::new(view, &Wording::all_of(word), 1.0);
    if !is_plain(word) || word.len() > LONGEST_WORD {
        return terms.push(term);
    }
    let is_found = term.is_found(view);
    if is_found {
        terms.push(term);
    } else {
        let corrections = corrections(view, word).into_iter();
        let wordings: Vec<Wording> = corrections.flat_map(Wording::all_of).collect();
        terms.push(Term::new(view, &wordings, CORRECTION));
    }
    let parts = compound_parts(view, word);
    let importance = if !is_found && parts.concat() == word {
        ONLY_PARTS
    } else {
        COMPOUND_PART
    };
    for part in parts {
        terms.push(Term::new(view, &Wording::all_of(part), importance));
    }
}

/// Where a token such as `--space-4` or `color.brand` gets its value, which beats where it is used.
fn definitions(view: &View, words: &[String]) -> Option<Term> {
    let token = words.concat();
    let places: Vec<Vec<Place>> = if token.starts_with("--") || token.starts_with('$') {
        view.parts
            .iter()
            .map(|part| declarations(part, words))
            .collect()
    } else if token.starts_with(char::is_alphabetic) && token.contains('.') {
        view.parts
            .iter()
            .map(|part| sections_at(part, &token))
            .collect()
    } else {
        return None;
    };
    Some(Term::at(places, DEFINITION))
}

fn declarations(part: &PartView, variable: &[String]) -> Vec<Place> {
    let declaration = format!("{}:", variable.concat());
    let mut places = phrase::places(part.segment, &Wording::exact(variable).patterns);
    places.retain(|place| {
        let text = part.text(place.passage()).unwrap_or_default();
        text.to_ascii_lowercase().contains(&declaration)
    });
    places
}

fn sections_at(part: &PartView, key_path: &str) -> Vec<Place> {
    let passages = part.texts().flat_map(|(text, _)| text.content.clone());
    let named = passages.filter(|passage| {
        let name = part.segment.section(*passage);
        name.is_some_and(|name| name.to_lowercase().contains(key_path))
    });
    named.map(|passage| Place::new(passage, 0)).collect()
}

/// The known words that are one typing error away.
fn corrections<'a>(view: &View<'a>, word: &str) -> Vec<&'a str> {
    if word.chars().count() < SHORTEST_CORRECTED {
        return Vec::new();
    }
    let typed = spellings(word);
    let is_close = |known: &str| typed.iter().any(|typed| is_one_error_apart(typed, known));
    let mut found: Vec<&str> = glossary::spellings_that(is_close);
    found.extend(view.words(is_close));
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
fn compound_parts<'w>(view: &View, word: &'w str) -> Vec<&'w str> {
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
            && (in_glossary(part) || view.has(part))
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
