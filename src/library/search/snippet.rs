//! The piece of an entry that shows why it was found.

use std::ops::Range;

use super::index::{Document, Terms};
use super::occurrences;
use super::query::{self, Phrase};
use super::words::{fold, spellings, words};

const CHARS: usize = 200;
const CHARS_BEFORE: usize = 50;
/// About as many words as fit after the first hit.
const WINDOW: usize = 18;
/// For each phrase. It bounds the work on a text that is all hits.
const MAX_HITS: usize = 256;

/// Around the place where most of the query's words stand together; else the start of the text.
pub fn around_best_hit(document: &Document, phrases: &[Vec<Terms>], patterns: &[Phrase]) -> Range<usize> {
    let (text, terms) = (document.text(), &document.terms[document.content_start..]);
    let mut hits: Vec<(usize, usize, u8)> = Vec::with_capacity(64);
    for (number, phrase) in phrases.iter().enumerate() {
        hits.extend(occurrences(terms, phrase).take(MAX_HITS).map(|(word, weight)| (word, number, weight)));
    }
    hits.sort_unstable();
    let merit = |at: usize| {
        let near = hits[at..].iter().take_while(|hit| hit.0 < hits[at].0 + WINDOW);
        let (seen, weight) =
            near.fold((0_u64, 0_u32), |(seen, sum), hit| (seen | 1 << (hit.1 % 64), sum + u32::from(hit.2)));
        (seen.count_ones(), weight, std::cmp::Reverse(at))
    };
    let focus = (0..hits.len()).max_by_key(|at| merit(*at)).map_or(0, |at| {
        let word = document.locate(hits[at].0);
        word.start + offset_in_long_word(&text[word], &patterns[hits[at].1])
    });
    window(text, focus)
}

/// Some scripts have no spaces, so one word can be longer than a snippet.
fn offset_in_long_word(word: &str, phrase: &Phrase) -> usize {
    let step = |offset: usize| word.floor_char_boundary(offset * CHARS_BEFORE);
    let steps = if word.len() > CHARS - CHARS_BEFORE { word.len() / CHARS_BEFORE } else { 0 };
    (0..steps).find(|at| is_hit(&word[step(*at)..step(at + 2)], &phrase[0])).map_or(0, step)
}

fn window(text: &str, focus: usize) -> Range<usize> {
    let back = |from: usize, chars: usize| text[..from].char_indices().nth_back(chars - 1).map_or(0, |(at, _)| at);
    let mut start = back(focus, CHARS_BEFORE);
    let end = text[start..].char_indices().nth(CHARS).map_or(text.len(), |(at, _)| start + at);
    if end == text.len() {
        start = back(end, CHARS);
    }
    // Whole words, where a space is near.
    let is_space = |byte: &u8| byte.is_ascii_whitespace();
    let skip = text.as_bytes()[start..focus].iter().take(20).position(is_space).filter(|_| start > 0);
    let spare = text.as_bytes()[focus..end].iter().rev().take(20).position(is_space).filter(|_| end < text.len());
    start + skip.map_or(0, |at| at + 1)..end - spare.map_or(0, |at| at + 1)
}

/// The words of `text` that answer a word of the query.
pub fn highlights(query: &str, text: &str) -> Vec<Range<usize>> {
    let phrases = query::parse(query);
    words(text, 0).filter(|word| phrases.iter().flatten().any(|pattern| is_hit(&text[word.clone()], pattern))).collect()
}

fn is_hit(word: &str, pattern: &query::Pattern) -> bool {
    let mut folded = String::new();
    fold(word, &mut folded);
    pattern.hits(spellings(&folded).join("\n").as_bytes()).next().is_some()
}
