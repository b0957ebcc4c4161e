//! One term of the score, such as a word with its synonyms, and its positions in the index.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::pattern::Fit;
use super::phrase;
use super::postings::{Position, Postings, in_passage};
use super::variant::Variant;
use super::visible::{Visible, VisiblePart};

/// What one hit of the very word weighs.
pub const FULL_WEIGHT: u8 = Fit::Whole as u8 * 10;

/// Sorted positions, and what a hit at one of them weighs.
pub type Matches<'a> = (Cow<'a, [Position]>, u8);

pub struct Term<'a> {
    /// How much it counts beside a word that was typed.
    pub boost: f32,
    /// By part.
    matches: Vec<Vec<Matches<'a>>>,
}

impl<'a> Term<'a> {
    pub fn new(visible: &Visible<'a>, variants: &[Variant], boost: f32) -> Self {
        Self::at(visible, boost, |part| {
            matches(&part.segment.words, variants)
        })
    }

    /// The values whose keys begin with `prefix`.
    pub fn of_values(visible: &Visible<'a>, prefix: &str, boost: f32) -> Self {
        Self::at(visible, boost, |part| {
            let values = &part.segment.values;
            let found = values.starting_with(prefix);
            let matches = found.map(|value| (values.positions(value).into(), FULL_WEIGHT));
            matches.collect()
        })
    }

    pub fn at(
        visible: &Visible<'a>,
        boost: f32,
        find: impl Fn(&VisiblePart<'a>) -> Vec<Matches<'a>>,
    ) -> Self {
        Self {
            boost,
            matches: visible.parts.iter().map(find).collect(),
        }
    }

    /// Hidden texts have some of these too.
    pub fn matches(&self, part: usize) -> &[Matches<'a>] {
        &self.matches[part]
    }

    /// Its positions in one passage, each with its weight.
    pub fn hits_in(&self, part: usize, passage: usize) -> impl Iterator<Item = (Position, u8)> {
        let matches = self.matches(part).iter();
        matches.flat_map(move |(positions, weight)| {
            in_passage(positions, passage).map(move |position| (position, *weight))
        })
    }

    pub fn is_found(&self, visible: &Visible) -> bool {
        let mut parts = visible.parts.iter().zip(&self.matches);
        parts.any(|(part, matches)| {
            let mut positions = matches.iter().flat_map(|(positions, _)| positions.iter());
            positions.any(|position| part.has_passage(position.passage()))
        })
    }
}

fn matches<'a>(postings: &'a Postings, variants: &[Variant]) -> Vec<Matches<'a>> {
    let mut matches: Vec<Matches> = Vec::new();
    let mut words: Vec<(usize, u8)> = Vec::new();
    for Variant { patterns, weight } in variants {
        let [pattern] = &patterns[..] else {
            let positions = phrase::positions(postings, patterns);
            matches.push((positions.into(), Fit::Whole as u8 * weight));
            continue;
        };
        for (word, fit) in postings.matching(pattern) {
            let weight = fit as u8 * weight;
            match words.last_mut() {
                // One long word can have a million hits.
                Some((last, best)) if *last == word => *best = weight.max(*best),
                _ => words.push((word, weight)),
            }
        }
    }
    // A word that fits in several ways counts once, with the best.
    words.sort_unstable_by_key(|(word, weight)| (*word, Reverse(*weight)));
    words.dedup_by_key(|(word, _)| *word);
    for (word, weight) in words {
        matches.push((postings.positions(word).into(), weight));
    }
    matches
}
