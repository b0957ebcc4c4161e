//! Scores passages by BM25, with their headings and their entry's title as further fields.

use super::source::Source;
use super::term::{FULL_WEIGHT, Term};
use super::view::View;
use crate::entry::Project;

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

const OWN_PROJECT: f32 = 1.75;
/// A skill's further files are references and scripts, which hold most words somewhere.
const SKILL_FILE: f32 = 0.8;

/// An entry's best passage.
#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub source: &'a Source,
    /// An index into the view's parts, and the passage's number in that part.
    pub part: usize,
    pub passage: usize,
    pub score: f32,
}

pub struct Ranking<'v, 'a> {
    view: &'v View<'a>,
    /// The number of passages that are seen.
    count: usize,
    /// By passage: what one full hit adds to a term's frequency. 0 where it is not seen.
    scales: Vec<f32>,
    /// By passage, for the term at hand. Whole numbers add up alike in any order.
    hits: Vec<u32>,
    frequencies: Vec<f32>,
    scores: Vec<f32>,
}

impl<'v, 'a> Ranking<'v, 'a> {
    pub fn new(view: &'v View<'a>) -> Self {
        let mut count = 0;
        let mut words = 0;
        for (text, _) in view.parts.iter().flat_map(|part| part.texts()) {
            count += text.content.len();
            words += text.words;
        }
        let penalty_per_word = LENGTH_PENALTY * count as f32 / words.max(1) as f32;
        let mut scales = vec![0.0; view.passages];
        for part in &view.parts {
            let scales = &mut scales[part.offset..];
            for (text, _) in part.texts() {
                scales[text.title] = IN_TITLE;
                scales[text.description()] = IN_DESCRIPTION;
                for passage in text.content.clone() {
                    let length = f32::from(part.segment.lengths[passage]);
                    scales[passage] = 1.0 / (1.0 - LENGTH_PENALTY + penalty_per_word * length);
                }
            }
        }
        Self {
            view,
            count,
            scales,
            hits: vec![0; view.passages],
            frequencies: vec![0.0; view.passages],
            scores: vec![0.0; view.passages],
        }
    }

    /// Adds a term to all scores, and returns what it is worth.
    pub fn add(&mut self, term: &Term) -> f32 {
        self.count_hits(term);
        let worth = term.importance * self.rarity();
        self.find_frequencies();
        self.add_heads(worth);
        for (score, frequency) in self.scores.iter_mut().zip(&self.frequencies) {
            *score += worth * (SATURATION + 1.0) * frequency / (frequency + SATURATION);
        }
        worth
    }

    fn count_hits(&mut self, term: &Term) {
        self.hits.fill(0);
        term.for_each_place(self.view, |passage, place, weight| {
            let factor = place.own_word().map_or(IN_PATH, |_| 1);
            self.hits[passage] += u32::from(weight) * factor;
        });
    }

    /// BM25's inverse document frequency. A passage with only a weak hit counts in part.
    fn rarity(&self) -> f32 {
        let full = u32::from(FULL_WEIGHT);
        let passages = self.hits.iter().zip(&self.scales);
        let seen = passages.map(|(hits, scale)| if *scale > 0.0 { full.min(*hits) } else { 0 });
        let count = self.count as f32;
        let having = (seen.sum::<u32>() as f32 / full as f32).min(count);
        (1.0 + (count - having + 0.5) / (having + 0.5)).ln()
    }

    fn find_frequencies(&mut self) {
        let passages = self.hits.iter().zip(&self.scales);
        for (frequency, (hits, scale)) in self.frequencies.iter_mut().zip(passages) {
            *frequency = *hits as f32 * scale / f32::from(FULL_WEIGHT);
        }
    }

    /// Counts the hits in a text's title and description for each of its passages.
    fn add_heads(&mut self, worth: f32) {
        for part in &self.view.parts {
            let frequencies = &mut self.frequencies[part.offset..];
            let scores = &mut self.scores[part.offset..];
            for (text, _) in part.texts() {
                // An id mostly repeats its title.
                let in_title = frequencies[text.title].min(IN_TITLE);
                let in_head = in_title + frequencies[text.description()];
                if in_head > 0.0 {
                    for passage in text.content.clone() {
                        frequencies[passage] += in_head;
                        scores[passage] += worth * ABOUT * in_title / IN_TITLE;
                    }
                }
            }
        }
    }

    /// Each entry once, the best first and equal ones in manifest order.
    pub fn best(&self, project: Option<&Project>, limit: usize) -> Vec<Ranked<'a>> {
        let mut by_entry: Vec<Option<Ranked>> = Vec::new();
        for found in self.best_of_each_text(project) {
            let position = found.source.position;
            if position >= by_entry.len() {
                by_entry.resize(position + 1, None);
            }
            if by_entry[position].is_none_or(|other| order(&found, &other).is_lt()) {
                by_entry[position] = Some(found);
            }
        }
        let mut best: Vec<Ranked> = by_entry.into_iter().flatten().collect();
        if best.len() > limit {
            best.select_nth_unstable_by(limit, order);
            best.truncate(limit);
        }
        best.sort_by(order);
        best
    }

    fn best_of_each_text(&self, project: Option<&Project>) -> impl Iterator<Item = Ranked<'a>> {
        let parts = self.view.parts.iter().enumerate();
        parts.flat_map(move |(number, part)| {
            let scores = &self.scores[part.offset..];
            part.texts().filter_map(move |(text, source)| {
                let passages = text.content.clone();
                let passage = passages.reduce(|a, b| if scores[b] > scores[a] { b } else { a })?;
                (scores[passage] > 0.0).then(|| Ranked {
                    source,
                    part: number,
                    passage,
                    score: scores[passage] * preference(source, project),
                })
            })
        })
    }
}

fn preference(source: &Source, project: Option<&Project>) -> f32 {
    let mut factor = 1.0;
    if project.is_some() && source.entry.meta.project.as_ref() == project {
        factor *= OWN_PROJECT;
    }
    if source.file.is_some() {
        factor *= SKILL_FILE;
    }
    factor
}

fn order(a: &Ranked, b: &Ranked) -> std::cmp::Ordering {
    let by_score = b.score.total_cmp(&a.score);
    by_score
        .then_with(|| a.source.position.cmp(&b.source.position))
        .then_with(|| a.source.path().cmp(&b.source.path()))
}
