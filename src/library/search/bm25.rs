//! BM25 for passages, with their headings and their entry's title as further fields.

use super::segment::{IndexedText, Segment, own_word};
use super::sparse::SparseArray;
use super::term::{FULL_WEIGHT, Matches, Term};
use super::visible::{Visible, VisiblePart};

/// BM25's k1: how soon more hits of one word stop adding to the score.
const SATURATION: f32 = 0.9;
/// BM25's b: how much a passage's length counts against it.
const LENGTH_PENALTY: f32 = 0.6;

/// What a hit counts beside one in the passage itself.
const IN_PATH: u32 = 2;
const IN_TITLE: f32 = 2.0;
const IN_DESCRIPTION: f32 = 0.4;
/// What a word of the title adds beyond that: such an entry is about the word, and others use it.
const ABOUT: f32 = 0.6;

/// The scores by part and passage, and each term's boost times its inverse document frequency.
pub fn score(visible: &Visible, terms: &[Term]) -> (Vec<SparseArray<f32>>, Vec<f32>) {
    let passages: usize = visible.groups().map(|group| group.passages).sum();
    let words: usize = visible.groups().map(|group| group.words).sum();
    let penalty_per_word = LENGTH_PENALTY * passages as f32 / words.max(1) as f32;
    let parts = &visible.parts;
    let by_passage = |part: &VisiblePart| SparseArray::new(part.segment.lengths.len());
    let mut scores: Vec<_> = parts.iter().map(by_passage).collect();
    let mut weights = Vec::new();
    for term in terms {
        let in_part = |part: usize| sum_hits(parts[part].segment, term.matches(part));
        let hits: Vec<_> = (0..parts.len()).map(in_part).collect();
        let weight = term.boost * inverse_document_frequency(visible, &hits, passages);
        for ((part, hits), scores) in parts.iter().zip(&hits).zip(&mut scores) {
            let scorer = TermScorer {
                part,
                hits,
                weight,
                penalty_per_word,
            };
            scorer.add_to(scores);
        }
        weights.push(weight);
    }
    (scores, weights)
}

/// Sums the weights of a term's hits by passage. Whole numbers add up alike in any order.
#[inline(never)]
fn sum_hits(segment: &Segment, matches: &[Matches]) -> SparseArray<u32> {
    let mut hits = SparseArray::new(segment.lengths.len());
    for (positions, weight) in matches {
        let weight = u32::from(*weight);
        for position in positions.iter() {
            let factor = own_word(*position).map_or(IN_PATH, |_| 1);
            *hits.get_mut(position.passage()) += weight * factor;
        }
    }
    hits
}

/// A passage with only a weak hit counts in part.
#[inline(never)]
fn inverse_document_frequency(visible: &Visible, hits: &[SparseArray<u32>], all: usize) -> f32 {
    let full = u32::from(FULL_WEIGHT);
    let mut sum = 0;
    for (part, hits) in visible.parts.iter().zip(hits) {
        hits.for_each(|passage, hits| {
            if part.has_passage(passage) {
                sum += full.min(hits);
            }
        });
    }
    let all = all as f32;
    let having = (sum as f32 / full as f32).min(all);
    (1.0 + (all - having + 0.5) / (having + 0.5)).ln()
}

/// Scores one term in one part.
struct TermScorer<'s> {
    part: &'s VisiblePart<'s>,
    hits: &'s SparseArray<u32>,
    weight: f32,
    penalty_per_word: f32,
}

impl TermScorer<'_> {
    #[inline(never)]
    fn add_to(&self, scores: &mut SparseArray<f32>) {
        let segment = self.part.segment;
        let mut next = 0;
        self.hits.for_each(|passage, hits| {
            if passage < next || !self.part.has_passage(passage) {
                return;
            }
            if segment.is_content(passage) {
                *scores.get_mut(passage) += self.score(hits as f32, self.norm(passage));
            } else {
                let text = segment.indexed_text(passage);
                self.add_to_whole_text(text, scores);
                next = text.content.end;
            }
        });
    }

    /// Hits in a text's title and description count for each of its passages.
    fn add_to_whole_text(&self, text: &IndexedText, scores: &mut SparseArray<f32>) {
        let full_hits = |passage| self.hits.get(passage) as f32 / f32::from(FULL_WEIGHT);
        // An id mostly repeats its title.
        let in_title = full_hits(text.title).min(1.0);
        let in_head = in_title * IN_TITLE + full_hits(text.description()) * IN_DESCRIPTION;
        for passage in text.content.clone() {
            let norm = self.norm(passage);
            let hits = self.hits.get(passage) as f32 + in_head * norm;
            let score = scores.get_mut(passage);
            *score += self.weight * ABOUT * in_title;
            *score += self.score(hits, norm);
        }
    }

    /// What the hits in a passage are divided by for its length, to give the term's frequency.
    #[inline(always)]
    fn norm(&self, passage: usize) -> f32 {
        let length = f32::from(self.part.segment.lengths[passage]);
        (1.0 - LENGTH_PENALTY + self.penalty_per_word * length) * f32::from(FULL_WEIGHT)
    }

    /// BM25 for the frequency `hits / norm`.
    #[inline(always)]
    fn score(&self, hits: f32, norm: f32) -> f32 {
        self.weight * (SATURATION + 1.0) * hits / (hits + SATURATION * norm)
    }
}
