//! Chooses the sections that a search quotes, within a budget of characters.

use std::ops::Range;

use super::rank::{Ranked, Ranking};
use super::segment::Segment;
use super::sentences::{SNIPPET_CHARS, trimmed};
use super::source::SourceText;

/// All excerpts of one search together have at most so many characters.
const BUDGET: usize = 4000;
const MAX_EXCERPTS: usize = 15;
/// So many passages of prose are tried, and as many of code.
const CANDIDATES: usize = 30;
/// A passage with less than this share of the best score is not worth reading.
const CUTOFF: f32 = 0.3;

/// What a passage of code counts beside one of prose.
const CODE: f32 = 0.75;
/// Prose states its rule first, and ends in details and sources. Its last passage counts so much.
const END_OF_PROSE: f32 = 0.7;

/// A piece of an entry, or of one of its files, that lies in one section.
pub struct Excerpt {
    pub source: SourceText,
    /// The section's name, as a read takes it. `None` outside all sections.
    pub section: Option<String>,
    /// Its bytes in the source's text.
    pub range: Range<usize>,
}

impl Excerpt {
    /// Leaves out the space around `range`.
    pub(super) fn new(found: &Ranked, range: Range<usize>) -> Self {
        Self {
            source: found.source.clone(),
            section: found.segment.section(found.passage).map(String::from),
            range: trimmed(found.source.text(), range).unwrap_or_default(),
        }
    }

    /// As it is stored.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }

    fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.range, &other.range);
        self.source.key() == other.source.key() && a.start < b.end && b.start < a.end
    }
}

/// The passages of `texts`, the best first.
pub fn candidates<'a>(ranking: &Ranking<'_, 'a>, texts: &[Ranked<'a>]) -> Vec<Ranked<'a>> {
    let mut prose = Vec::new();
    let mut code = Vec::new();
    for text in texts {
        let passages = ranking.passages_of(text);
        if text.source.is_code() {
            code.extend(passages.map(|found| found.times(CODE)));
        } else {
            prose.extend(passages.map(|found| found.times(position_factor(&found))));
        }
    }
    for list in [&mut prose, &mut code] {
        list.sort_unstable_by(|a, b| b.cmp(a));
        list.truncate(CANDIDATES);
    }
    // A rule that has all the words of some code comes before it, whatever their scores.
    for found in &code {
        let terms = ranking.main_terms_in(found);
        let has_all = |rule: &&mut Ranked| terms.iter().all(|term| rule.has(term));
        if let Some(rule) = prose.iter_mut().find(has_all).filter(|_| !terms.is_empty()) {
            rule.score = rule.score.max(found.score.next_up());
        }
    }
    prose.append(&mut code);
    prose.sort_unstable_by(|a, b| b.cmp(a));
    prose
}

/// 1 for a text's first passage, falling to `END_OF_PROSE`.
fn position_factor(found: &Ranked) -> f32 {
    let content = &found.segment.indexed_text(found.passage).content;
    let share_before = (found.passage - content.start) as f32 / content.len() as f32;
    1.0 - (1.0 - END_OF_PROSE) * share_before
}

/// Leaves out those that score far below one before them.
pub fn cut_off(candidates: &mut Vec<Ranked>) {
    let mut best = 0.0_f32;
    candidates.retain(|found| {
        best = best.max(found.score);
        found.score >= CUTOFF * best
    });
}

/// Quotes each candidate's whole section if there is room, else its passage, else its `snippet`.
pub fn quote(candidates: &[Ranked], snippet: impl Fn(&Ranked) -> Excerpt) -> Vec<Excerpt> {
    let mut excerpts: Vec<Excerpt> = Vec::new();
    let mut room = BUDGET;
    for found in candidates {
        let passage = Excerpt::new(found, found.range());
        let is_new = |excerpt: &Excerpt| !excerpts.iter().any(|quoted| quoted.overlaps(excerpt));
        if !is_new(&passage) {
            continue;
        }
        let fits = |excerpt: &Excerpt| excerpt.text().chars().nth(room).is_none();
        let section = Excerpt::new(found, whole_section(found.segment, found.passage));
        let excerpt = if is_new(&section) && fits(&section) {
            section
        } else if fits(&passage) {
            passage
        } else if room >= SNIPPET_CHARS {
            snippet(found)
        } else {
            continue;
        };
        if !excerpt.text().is_empty() {
            room -= excerpt.text().chars().count();
            excerpts.push(excerpt);
        }
        if excerpts.len() == MAX_EXCERPTS {
            break;
        }
    }
    excerpts
}

/// The bytes of a passage together with the other pieces of its section, without subsections.
fn whole_section(segment: &Segment, passage: usize) -> Range<usize> {
    let content = &segment.indexed_text(passage).content;
    let is_same = |other: &usize| segment.section(*other) == segment.section(passage);
    let first = (content.start..passage).rev().take_while(is_same).last();
    let last = (passage + 1..content.end).take_while(is_same).last();
    segment.range(first.unwrap_or(passage)).start..segment.range(last.unwrap_or(passage)).end
}
