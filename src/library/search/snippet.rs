//! The piece of a passage that answers the query: its best sentence, with the neighbours that fit.

use std::ops::Range;

use super::highlight::Matcher;
use super::sentences::{FRAGMENT_BYTES, SNIPPET_CHARS, fits, is_lead_in, sentences};
use super::words::words;

/// A word of the passage that matches a term of the query.
#[derive(Clone, Copy)]
pub struct Mark {
    /// The word's number in the passage.
    pub word: usize,
    pub term: usize,
    pub weight: f32,
}

pub fn snippet(text: &str, marks: Vec<Mark>, query: &str) -> Range<usize> {
    let all = sentences(text);
    let weights = weights(text, &all, marks, query);
    let better = |a: usize, b: usize| if weights[b] > weights[a] { b } else { a };
    let Some(best) = (0..all.len()).reduce(better) else {
        return 0..0;
    };
    let span = |first: usize, last: usize| all[first].start..all[last].end;
    let leads_in = |at: usize| is_lead_in(&text[all[at].clone()]);

    let mut first = best;
    let mut last = best;
    loop {
        let may_follow = last + 1 < all.len() && fits(&text[span(first, last + 1)]);
        let may_precede = first > 0 && fits(&text[span(first - 1, last)]);
        // What a heading or a key announces comes before all else.
        if (best..=last).all(leads_in) && last + 1 < all.len() && !may_follow {
            return cut_at_a_space(text, all[first].start);
        }
        let next_is_better = || leads_in(best) || weights[last + 1] >= weights[first - 1];
        if may_follow && (!may_precede || next_is_better()) {
            last += 1;
        } else if may_precede {
            first -= 1;
        } else {
            break;
        }
    }
    while last > best && leads_in(last) {
        last -= 1;
    }
    span(first, last)
}

/// By sentence: the sum of the best mark of each term.
fn weights(text: &str, sentences: &[Range<usize>], mut marks: Vec<Mark>, query: &str) -> Vec<f32> {
    let mut best_marks: Vec<Vec<Mark>> = vec![Vec::new(); sentences.len()];
    marks.sort_unstable_by_key(|mark| (mark.word, mark.term));
    let mut words = words(text).enumerate();
    for same_word in marks.chunk_by(|a, b| a.word == b.word) {
        let Some((_, word)) = words.find(|(number, _)| *number == same_word[0].word) else {
            break;
        };
        let offset = word.start + hit_in_long_word(&text[word], query);
        let at = sentences.partition_point(|sentence| sentence.end <= offset);
        let Some(best) = best_marks.get_mut(at) else {
            continue;
        };
        for mark in same_word {
            match best.iter_mut().find(|known| known.term == mark.term) {
                Some(known) => known.weight = known.weight.max(mark.weight),
                None => best.push(*mark),
            }
        }
    }
    let sum = |best: &Vec<Mark>| best.iter().map(|mark| mark.weight).sum::<f32>();
    best_marks.iter().map(sum).collect()
}

/// Some scripts have no spaces, so one word can be longer than a snippet.
fn hit_in_long_word(word: &str, query: &str) -> usize {
    if word.len() <= 2 * FRAGMENT_BYTES {
        return 0;
    }
    let matcher = Matcher::new(query);
    let at = |offset: usize| word.floor_char_boundary(offset);
    let mut starts = (0..word.len()).step_by(FRAGMENT_BYTES);
    let found =
        starts.find(|start| matcher.matches(&word[at(*start)..at(start + 2 * FRAGMENT_BYTES)]));
    found.map_or(0, |start| at(start + FRAGMENT_BYTES / 2))
}

fn cut_at_a_space(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let limit: usize = rest.chars().take(SNIPPET_CHARS).map(char::len_utf8).sum();
    let space = rest[..limit].rfind(' ').filter(|at| *at > limit / 2);
    start..start + space.unwrap_or(limit)
}
