//! Search for plain questions in German and English, and for design vocabulary as typed.
//!
//! `passage` cuts texts into what is ranked, `segment` indexes that, and `index` keeps it current.
//! `expand` turns a `query` into terms, within what is `visible` to the caller. `bm25` scores
//! passages, `rank` orders them, and `snippet` and `excerpt` quote them.

mod bm25;
mod excerpt;
mod expand;
mod glossary;
mod highlight;
mod index;
mod occurrences;
mod passage;
mod pattern;
mod phrase;
mod postings;
mod query;
mod rank;
mod segment;
mod sentences;
mod snippet;
mod source;
mod sparse;
mod term;
mod value;
mod variant;
mod visible;
mod words;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

pub use excerpt::Excerpt;
pub use highlight::Matcher;
pub(super) use index::SearchIndex;
pub use occurrences::Occurrences;

use super::{Door, Filter};
use crate::entry::Entry;
use crate::entry::limits::Query;
use query::Clause;
use rank::{Ranked, Ranking};
use visible::Visible;

/// Excerpts come from so many of the best texts.
const QUOTED_TEXTS: usize = 30;

pub struct SearchResults {
    /// The best sections, in order.
    pub passages: Vec<Excerpt>,
    pub hits: Vec<Hit>,
}

/// An entry, with its best passage.
pub struct Hit {
    pub entry: Arc<Entry>,
    /// Comparable within one search only.
    pub score: f64,
    /// Up to 1,500 bytes of one section.
    pub passage: Excerpt,
    /// `None` unless the query has an exact value or phrase.
    pub occurrences: Option<Occurrences>,
    /// The best sentences of the passage.
    pub snippet: String,
}

impl Door<'_> {
    /// The best entries first, equal ones in manifest order, and notes after all others.
    pub fn search(&self, query: &Query, filter: &Filter, limit: usize) -> Vec<Hit> {
        self.search_also(query, &[], filter, limit).hits
    }

    /// The same with other wordings of the question, and with the sections that answer it.
    pub fn search_also(
        &self,
        query: &Query,
        also: &[Query],
        filter: &Filter,
        limit: usize,
    ) -> SearchResults {
        let parts = self.library.search.current(self.store);
        let entries = self.entries();
        let visible = Visible::new(&parts, |entry| {
            entries.shows(entry) && filter.admits(&entry.meta)
        });
        let question = query::parse(query.as_str());
        let wordings = also.iter().map(|wording| query::parse(wording.as_str()));
        let terms = expand::terms(&visible, &question, wordings);
        let project = self.project_or_default(filter.project.clone());
        let ranking = Ranking::new(&visible, terms, project);

        let (rules, notes) = ranking.best_texts(limit.max(QUOTED_TEXTS));
        let snippet = |found: &Ranked| snippet(&ranking, found, query);
        let exact = query::exact_clauses(&question);
        let mut candidates = Vec::new();
        for texts in [&rules, &notes] {
            let quoted = &texts[..texts.len().min(QUOTED_TEXTS)];
            candidates.extend(excerpt::candidates(&ranking, quoted));
        }
        // A query of exact values alone wants every spelling, however low it scores.
        if exact.len() < question.len() || !also.is_empty() {
            excerpt::cut_off(&mut candidates);
        }
        let best = notes_after_rules(&rules, &notes, limit);
        let hits = best.iter().map(|found| Hit {
            entry: found.source.entry.clone(),
            score: (f64::from(found.score) * 10_000.0).ceil() / 10_000.0,
            passage: Excerpt::new(found, found.range()),
            occurrences: (!exact.is_empty()).then(|| self.count(&exact, &visible, found)),
            snippet: snippet(found).text().into(),
        });
        SearchResults {
            hits: hits.collect(),
            passages: excerpt::quote(&candidates, snippet),
        }
    }

    fn count(&self, exact: &[&Clause], visible: &Visible, found: &Ranked) -> Occurrences {
        let sources = visible.sources_of_entry(found.source);
        let bytes = sources.iter().map(|source| source.text().len()).sum();
        self.throttled(bytes, || Occurrences::of(exact, &sources))
    }
}

/// Each entry once. Notes that outscore the last rules take up to a third of the list,
/// or rules with one word of the question would hide them all.
fn notes_after_rules<'a>(
    rules: &[Ranked<'a>],
    notes: &[Ranked<'a>],
    limit: usize,
) -> Vec<Ranked<'a>> {
    let [mut rules, notes] = [rules, notes].map(|texts| {
        let mut entries = HashSet::new();
        let texts = texts.iter().copied();
        let first_of_each = texts.filter(|found| entries.insert(found.source.position));
        first_of_each.take(limit).collect::<Vec<_>>()
    });
    // The first notes take the places that the rules leave free. Each further one displaces a rule.
    for note in notes.iter().take(limit / 3).skip(limit - rules.len()) {
        if rules.pop_if(|last| last.score < note.score).is_none() {
            break;
        }
    }
    // Scores never rise along the list.
    let ceiling = rules.last().map_or(f32::MAX, |last| last.score);
    let notes = notes.into_iter().map(|note| Ranked {
        score: note.score.min(ceiling),
        ..note
    });
    rules.into_iter().chain(notes).take(limit).collect()
}

/// A passage's best sentences.
fn snippet(ranking: &Ranking, found: &Ranked, query: &Query) -> Excerpt {
    let Range { start, end } = found.range();
    let passage = &found.source.text()[start..end];
    let best = snippet::snippet(passage, ranking.marks(found), query.as_str());
    Excerpt::new(found, start + best.start..start + best.end)
}
