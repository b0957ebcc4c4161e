//! The piece of an entry that shows why it was found.

use std::ops::Range;

use super::index::Document;
use super::query::{self, Phrase};
use super::rank::Occurrence;
use super::words::{fold, spellings, words};

const CHARS: usize = 200;
const CHARS_BEFORE: usize = 50;
/// About as many words as fit after the first hit.
const WINDOW: usize = 18;

/// Around the place where most of the query's words stand together; else the start of the text.
pub fn around_best_hit(
    document: &Document,
    hits: &[Occurrence],
    patterns: &[Phrase],
) -> Range<usize> {
    let (mut best, mut best_merit) = (None, (0, 0));
    for (at, hit) in hits.iter().enumerate() {
        let (mut seen, mut weight) = (0_u64, 0_u32);
        for near in hits[at..]
            .iter()
            .take_while(|near| near.word < hit.word + WINDOW)
        {
            (seen, weight) = (
                seen | 1 << (near.phrase % 64),
                weight + u32::from(near.weight),
            );
        }
        if (seen.count_ones(), weight) > best_merit {
            (best, best_merit) = (Some(hit), (seen.count_ones(), weight));
        }
    }
    let focus = best.map_or(0, |hit| {
        let word = document.locate(hit.word);
        word.start + offset_in_long_word(&document.text()[word], &patterns[hit.phrase])
    });
    window(document.text(), focus)
}

/// Some scripts have no spaces, so one word can be longer than a snippet.
fn offset_in_long_word(word: &str, phrase: &Phrase) -> usize {
    let step = |offset: usize| word.floor_char_boundary(offset * CHARS_BEFORE);
    let steps = if word.len() > CHARS - CHARS_BEFORE {
        word.len() / CHARS_BEFORE
    } else {
        0
    };
    (0..steps)
        .find(|at| is_hit(&word[step(*at)..step(at + 2)], &phrase[0]))
        .map_or(0, step)
}

fn window(text: &str, focus: usize) -> Range<usize> {
    let back = |from: usize, chars: usize| {
        from - span(chars, |bytes| {
            &text[text.floor_char_boundary(from.saturating_sub(bytes))..from]
        })
    };
    let mut start = back(focus, CHARS_BEFORE);
    let end = start
        + span(CHARS, |bytes| {
            &text[start..text.ceil_char_boundary(start + bytes)]
        });
    if end == text.len() {
        start = back(end, CHARS);
    }
    // Whole words, where a space is near.
    let is_space = |byte: &u8| byte.is_ascii_whitespace();
    let skip = text.as_bytes()[start..focus]
        .iter()
        .take(20)
        .position(is_space)
        .filter(|_| start > 0);
    let spare = text.as_bytes()[focus..end]
        .iter()
        .rev()
        .take(20)
        .position(is_space)
        .filter(|_| end < text.len());
    start + skip.map_or(0, |at| at + 1)..end - spare.map_or(0, |at| at + 1)
}

/// The length of the `piece` with that many characters, or of the longest. Counting is far faster than decoding.
fn span<'a>(chars: usize, piece: impl Fn(usize) -> &'a str) -> usize {
    let mut found = "";
    loop {
        let longer = piece(found.len() + chars - found.chars().count());
        if longer.len() == found.len() {
            return found.len();
        }
        found = longer;
    }
}

/// The words of `text` that answer a word of the query.
pub fn highlights(query: &str, text: &str) -> Vec<Range<usize>> {
    let phrases = query::parse(query);
    words(text, 0)
        .filter(|word| {
            phrases
                .iter()
                .flatten()
                .any(|pattern| is_hit(&text[word.clone()], pattern))
        })
        .collect()
}

fn is_hit(word: &str, pattern: &query::Pattern) -> bool {
    let mut folded = String::new();
    fold(word, &mut folded);
    pattern
        .hits(spellings(&folded).join("\n").as_bytes())
        .next()
        .is_some()
}
