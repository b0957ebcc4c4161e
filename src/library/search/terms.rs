//! Turns what a query names into what is counted: words with their synonyms, phrases,
//! the parts of compounds, and corrections of typing errors.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::pattern::Fit;
use super::query::{Item, Wording, without_sigils};
use super::segment::{Place, Segment};
use super::view::{PartView, View};
use super::words::{is_plain, spellings};
use super::{glossary, phrase};

/// What one hit of the very word weighs.
pub const FULL_WEIGHT: u8 = Fit::Whole as u8 * 10;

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

/// One thing that is counted, however a text words it.
pub struct Term<'a> {
    pub importance: f32,
    /// For each part of the view: lists of places, each with what one of them weighs.
    places: Vec<Vec<(Cow<'a, [Place]>, u8)>>,
}

pub fn terms<'a>(view: &View<'a>, items: &[Item]) -> Vec<Term<'a>> {
    let mut terms = Vec::new();
    let mut words: Vec<&str> = Vec::new();
    for item in items {
        terms.extend(definitions(view, item.words()));
        match item {
            Item::Word(word) => words.push(word),
            Item::Exact(exact) => terms.push(Term::new(view, &[Wording::exact(exact)], 1.0)),
            Item::Pair(pair) => terms.push(Term::new(view, &Wording::all_of(pair), JOINED)),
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

fn add_word<'a>(view: &View<'a>, word: &str, terms: &mut Vec<Term<'a>>) {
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
fn definitions<'a>(view: &View<'a>, words: &[String]) -> Option<Term<'a>> {
    let token = words.concat();
    let is_variable = token.starts_with("--") || token.starts_with('$');
    let is_key_path = token.starts_with(char::is_alphabetic) && token.contains('.');
    if !is_variable && !is_key_path {
        return None;
    }
    let declaration = format!("{token}:");
    let in_part = |part: &PartView<'a>| {
        let mut places = Vec::new();
        if is_variable {
            places = phrase::places(part.segment, &Wording::exact(words).patterns);
            places.retain(|place| {
                let text = part.text(place.passage()).unwrap_or_default();
                text.to_ascii_lowercase().contains(&declaration)
            });
        } else {
            let passages = part.texts().flat_map(|(text, _)| text.content.clone());
            let named = passages.filter(|passage| {
                let name = part.segment.section(*passage);
                name.is_some_and(|name| name.to_lowercase().contains(&token))
            });
            places.extend(named.map(|passage| Place::new(passage, 0)));
        }
        vec![(places.into(), FULL_WEIGHT)]
    };
    Some(Term {
        importance: DEFINITION,
        places: view.parts.iter().map(in_part).collect(),
    })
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
    // One error leaves the first or the last letter alone, which rules out most words cheaply.
    let shares_an_end = typed.chars().next() == known.chars().next()
        || typed.chars().next_back() == known.chars().next_back();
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

impl<'a> Term<'a> {
    fn new(view: &View<'a>, wordings: &[Wording], importance: f32) -> Self {
        let places = view.parts.iter().map(|part| places(part.segment, wordings));
        Self {
            importance,
            places: places.collect(),
        }
    }

    /// Visits each place with its passage's number in the view, and its weight.
    pub fn for_each_place(&self, view: &View, mut visit: impl FnMut(usize, Place, u8)) {
        for (part, lists) in view.parts.iter().zip(&self.places) {
            for (places, weight) in lists {
                for place in places.iter() {
                    visit(part.offset + place.passage(), *place, *weight);
                }
            }
        }
    }

    fn is_found(&self, view: &View) -> bool {
        view.parts.iter().zip(&self.places).any(|(part, lists)| {
            let mut places = lists.iter().flat_map(|(places, _)| places.iter());
            places.any(|place| part.has_passage(place.passage()))
        })
    }
}

fn places<'a>(segment: &'a Segment, wordings: &[Wording]) -> Vec<(Cow<'a, [Place]>, u8)> {
    let mut lists = Vec::new();
    let mut words = Vec::new();
    for Wording { patterns, weight } in wordings {
        if let [pattern] = &patterns[..] {
            let found = segment.terms(pattern);
            words.extend(found.map(|(term, fit)| (term, Reverse(fit as u8 * weight))));
        } else {
            let places = phrase::places(segment, patterns);
            lists.push((places.into(), Fit::Whole as u8 * weight));
        }
    }
    // A word that fits in several ways counts once, with the best.
    words.sort_unstable();
    words.dedup_by_key(|(term, _)| *term);
    for (term, Reverse(weight)) in words {
        lists.push((segment.places(term).into(), weight));
    }
    lists
}
