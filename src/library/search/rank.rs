//! Puts the scored passages in order.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;

use super::bm25;
use super::segment::{Segment, own_word};
use super::snippet::Mark;
use super::source::SourceText;
use super::sparse::SparseArray;
use super::term::{FULL_WEIGHT, Term};
use super::visible::Visible;
use crate::entry::{Metadata, Project};

const OWN_PROJECT: f32 = 1.75;
/// A skill's further files are references and scripts, which hold most words somewhere.
const SKILL_FILE: f32 = 0.8;

/// Terms with a lower boost are filler words and other spellings.
const MAIN_BOOST: f32 = 0.4;

/// A passage with its score. The better one is the greater; of equal ones, the first in the manifest.
#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub source: &'a SourceText,
    pub segment: &'a Segment,
    /// An index into the visible parts, and the passage's number in that part.
    pub part: usize,
    pub passage: usize,
    pub score: f32,
}

impl Ranked<'_> {
    /// Its bytes in the source's text.
    pub fn range(&self) -> Range<usize> {
        self.segment.range(self.passage)
    }

    pub fn times(self, factor: f32) -> Self {
        let score = self.score * factor;
        Self { score, ..self }
    }

    pub fn has(&self, term: &Term) -> bool {
        term.hits_in(self.part, self.passage).next().is_some()
    }
}

/// The scores of all passages that match a query.
pub struct Ranking<'v, 'a> {
    visible: &'v Visible<'a>,
    /// Each with its weight: its boost times its inverse document frequency.
    terms: Vec<(Term<'a>, f32)>,
    /// The project whose own entries come first.
    project: Option<Project>,
    /// By part and passage.
    scores: Vec<SparseArray<f32>>,
}

impl<'v, 'a> Ranking<'v, 'a> {
    pub fn new(visible: &'v Visible<'a>, terms: Vec<Term<'a>>, project: Option<Project>) -> Self {
        let (scores, weights) = bm25::score(visible, &terms);
        Self {
            visible,
            terms: terms.into_iter().zip(weights).collect(),
            project,
            scores,
        }
    }

    /// The best passage of each text, the best first, for up to so many entries: rules, and notes.
    pub fn best_texts(&self, entries: usize) -> (Vec<Ranked<'a>>, Vec<Ranked<'a>>) {
        let mut rules = TopTexts::new(entries);
        let mut notes = TopTexts::new(entries);
        for (number, part) in self.visible.parts.iter().enumerate() {
            let scores = &self.scores[number];
            best_of_each_text(part.segment, scores).for_each(|text, best| {
                let Some((group, source)) = part.group(text).zip(part.source(text)) else {
                    return;
                };
                // The group's entry is in the processor's cache, and the source's is not.
                let meta = &group.example.meta;
                let list = if meta.is_note() {
                    &mut notes
                } else {
                    &mut rules
                };
                let score = best * self.preference(meta, source);
                let mut content = part.segment.texts[text].content.clone();
                if score >= list.threshold
                    && let Some(passage) = content.find(|passage| scores.get(*passage) == best)
                {
                    list.push(Ranked {
                        source,
                        segment: part.segment,
                        part: number,
                        passage,
                        score,
                    });
                }
            });
        }
        (rules.into_sorted(), notes.into_sorted())
    }

    /// All passages that match in the text of `found`.
    pub fn passages_of(&self, found: &Ranked<'a>) -> impl Iterator<Item = Ranked<'a>> {
        let preference = self.preference(&found.source.entry.meta, found.source);
        let content = found.segment.indexed_text(found.passage).content.clone();
        let all = content.map(move |passage| Ranked {
            passage,
            score: self.scores[found.part].get(passage) * preference,
            ..*found
        });
        all.filter(|found| found.score > 0.0)
    }

    pub fn main_terms_in(&self, found: &Ranked) -> Vec<&Term<'a>> {
        let terms = self.terms.iter().map(|(term, _)| term);
        let main = terms.filter(|term| term.boost >= MAIN_BOOST && found.has(term));
        main.collect()
    }

    /// The words of a passage that match a term.
    pub fn marks(&self, found: &Ranked) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (number, (term, weight)) in self.terms.iter().enumerate() {
            for (position, fit) in term.hits_in(found.part, found.passage) {
                marks.extend(own_word(position).map(|word| Mark {
                    word,
                    term: number,
                    weight: weight * f32::from(fit) / f32::from(FULL_WEIGHT),
                }));
            }
        }
        marks
    }

    fn preference(&self, meta: &Metadata, source: &SourceText) -> f32 {
        let mut factor = 1.0;
        if self.project.is_some() && meta.project == self.project {
            factor *= OWN_PROJECT;
        }
        if source.file.is_some() {
            factor *= SKILL_FILE;
        }
        factor
    }
}

/// By text: the score of its best passage.
#[inline(never)]
fn best_of_each_text(segment: &Segment, scores: &SparseArray<f32>) -> SparseArray<f32> {
    let mut best = SparseArray::new(segment.texts.len());
    scores.for_each(|passage, score| {
        let best: &mut f32 = best.get_mut(segment.text_of(passage));
        // `f32::max` is slower, since it looks for NaN.
        *best = if score > *best { score } else { *best };
    });
    best
}

/// Collects the best texts of so many entries, without keeping the others.
struct TopTexts<'a> {
    entries: usize,
    texts: Vec<Ranked<'a>>,
    /// Enough entries have this score or a better one.
    threshold: f32,
}

impl<'a> TopTexts<'a> {
    fn new(entries: usize) -> Self {
        Self {
            entries,
            texts: Vec::with_capacity(4 * entries),
            threshold: 0.0,
        }
    }

    fn push(&mut self, found: Ranked<'a>) {
        if self.texts.len() == self.texts.capacity() {
            self.prune();
            self.texts.reserve(self.texts.len());
        }
        self.texts.push(found);
    }

    fn prune(&mut self) {
        self.texts.sort_unstable_by(|a, b| b.cmp(a));
        let mut seen = HashSet::new();
        let last = self.texts.iter().position(|found| {
            seen.insert(found.source.position);
            seen.len() == self.entries
        });
        if let Some(last) = last {
            self.threshold = self.texts[last].score;
            self.texts.truncate(last + 1);
        }
    }

    fn into_sorted(mut self) -> Vec<Ranked<'a>> {
        self.prune();
        self.texts
    }
}

impl Ord for Ranked<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let order = |of: &Self| (of.source.position, of.source.path(), of.passage);
        let by_score = self.score.total_cmp(&other.score);
        by_score.then_with(|| order(other).cmp(&order(self)))
    }
}

impl PartialOrd for Ranked<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked<'_> {}
