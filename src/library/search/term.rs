//! One thing that a search counts, and every place where the index has it.

use std::cmp::Reverse;

use super::pattern::Fit;
use super::phrase;
use super::query::Wording;
use super::segment::{Place, Segment};
use super::view::View;

/// What one hit of the very word weighs.
pub const FULL_WEIGHT: u8 = Fit::Whole as u8 * 10;

pub struct Term {
    /// How much it counts beside a word that was typed.
    pub importance: f32,
    /// For each part of the view.
    matches: Vec<Matches>,
}

/// Words of a segment by their numbers, and places of phrases, each with what a hit weighs.
#[derive(Default)]
struct Matches {
    words: Vec<(u32, u8)>,
    phrases: Vec<(Vec<Place>, u8)>,
}

impl Term {
    pub fn new(view: &View, wordings: &[Wording], importance: f32) -> Self {
        let matches = view
            .parts
            .iter()
            .map(|part| Matches::of(part.segment, wordings));
        Self {
            importance,
            matches: matches.collect(),
        }
    }

    /// With its places in each part of the view.
    pub fn at(places: Vec<Vec<Place>>, importance: f32) -> Self {
        let matches = places.into_iter().map(|places| Matches {
            words: Vec::new(),
            phrases: vec![(places, FULL_WEIGHT)],
        });
        Self {
            importance,
            matches: matches.collect(),
        }
    }

    /// Visits each place with its passage's number in the view, and its weight.
    pub fn for_each_place(&self, view: &View, mut visit: impl FnMut(usize, Place, u8)) {
        for (part, matches) in view.parts.iter().zip(&self.matches) {
            for (places, weight) in matches.places(part.segment) {
                for place in places {
                    visit(part.offset + place.passage(), *place, weight);
                }
            }
        }
    }

    pub fn is_found(&self, view: &View) -> bool {
        view.parts.iter().zip(&self.matches).any(|(part, matches)| {
            let mut places = matches.places(part.segment).flat_map(|(places, _)| places);
            places.any(|place| part.has_passage(place.passage()))
        })
    }
}

impl Matches {
    fn of(segment: &Segment, wordings: &[Wording]) -> Self {
        let mut matches = Self::default();
        for Wording { patterns, weight } in wordings {
            if let [pattern] = &patterns[..] {
                for (word, fit) in segment.words(pattern) {
                    matches.add_word(word as u32, fit as u8 * weight);
                }
            } else {
                let places = phrase::places(segment, patterns);
                matches.phrases.push((places, Fit::Whole as u8 * weight));
            }
        }
        // A word that fits in several ways counts once, with the best.
        let words = &mut matches.words;
        words.sort_unstable_by_key(|(word, weight)| (*word, Reverse(*weight)));
        words.dedup_by_key(|(word, _)| *word);
        matches
    }

    fn add_word(&mut self, word: u32, weight: u8) {
        match self.words.last_mut() {
            // One long word can have a million hits.
            Some((last, best)) if *last == word => *best = weight.max(*best),
            _ => self.words.push((word, weight)),
        }
    }

    fn places<'a>(&'a self, segment: &'a Segment) -> impl Iterator<Item = (&'a [Place], u8)> {
        let words = self.words.iter();
        let words = words.map(|(word, weight)| (segment.places(*word as usize), *weight));
        let phrases = self.phrases.iter();
        words.chain(phrases.map(|(places, weight)| (&places[..], *weight)))
    }
}
