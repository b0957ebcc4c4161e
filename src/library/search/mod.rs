//! Search for plain questions in German and English, and for design vocabulary as typed.
//!
//! `passage` cuts texts into what is ranked, `segment` indexes that, and `index` keeps it current.
//! `expand` turns a `query` into terms within the caller's `view`, `rank` scores, `snippet` quotes.

mod expand;
mod glossary;
mod index;
mod passage;
mod pattern;
mod phrase;
mod query;
mod rank;
mod segment;
mod sentences;
mod snippet;
mod source;
mod term;
mod view;
mod words;

use std::ops::Range;
use std::sync::Arc;

pub(super) use index::State;
pub use query::highlights;

use super::{Door, Filter};
use crate::entry::limits::Query;
use crate::entry::{Entry, Project, RelPath};
use rank::{Ranked, Ranking};
use snippet::Mark;
use source::Source;
use term::{FULL_WEIGHT, Term};
use view::View;

/// An entry, with its best passage.
pub struct Hit {
    pub entry: Arc<Entry>,
    /// Comparable within one search only.
    pub score: f64,
    source: Source,
    section: Option<String>,
    snippet: Range<usize>,
}

impl Hit {
    /// The skill's file that has the passage. `None` for the entry's own text.
    pub fn file(&self) -> Option<&RelPath> {
        self.source.path()
    }

    /// The section's name, as a read takes it. `None` outside all sections.
    pub fn section(&self) -> Option<&str> {
        self.section.as_deref()
    }

    /// A piece of the text as it is stored.
    pub fn snippet(&self) -> &str {
        &self.source.text()[self.snippet.clone()]
    }
}

impl Door<'_> {
    /// The best entries first; equal ones in manifest order.
    pub fn search(&self, query: &Query, filter: &Filter, limit: usize) -> Vec<Hit> {
        let parts = self.library.search.current(self.store);
        let entries = self.entries();
        let view = View::new(&parts, |entry| {
            entries.shows(entry) && filter.admits(&entry.meta)
        });
        let project = self.project_or_default(filter.project.clone());
        search(&view, query.as_str(), project.as_ref(), limit)
    }
}

fn search(view: &View, query: &str, project: Option<&Project>, limit: usize) -> Vec<Hit> {
    let terms = expand::terms(view, &query::parse(query));
    let mut ranking = Ranking::new(view);
    let worths: Vec<f32> = terms.iter().map(|term| ranking.add(term)).collect();
    let best = ranking.best(project, limit);
    let marks = marks(view, &best, &terms, &worths);

    let hits = best.iter().zip(marks).map(|(found, marks)| {
        let segment = view.parts[found.part].segment;
        let range = segment.range(found.passage);
        let passage = &found.source.text()[range.clone()];
        let snippet = snippet::snippet(passage, marks, query);
        Hit {
            entry: found.source.entry.clone(),
            score: (f64::from(found.score) * 10_000.0).ceil() / 10_000.0,
            source: found.source.clone(),
            section: segment.section(found.passage).map(String::from),
            snippet: range.start + snippet.start..range.start + snippet.end,
        }
    });
    hits.collect()
}

/// For each of the `best` passages, its words that answer a term.
fn marks(view: &View, best: &[Ranked], terms: &[Term], worths: &[f32]) -> Vec<Vec<Mark>> {
    let mut ranks: Vec<Option<u16>> = vec![None; view.passages];
    for (rank, found) in (0..).zip(best) {
        ranks[view.parts[found.part].offset + found.passage] = Some(rank);
    }
    let mut marks = vec![Vec::new(); best.len()];
    for (number, term) in terms.iter().enumerate() {
        term.for_each_place(view, |passage, place, weight| {
            if let Some(rank) = ranks[passage]
                && let Some(word) = place.own_word()
            {
                marks[usize::from(rank)].push(Mark {
                    word,
                    term: number,
                    worth: worths[number] * f32::from(weight) / f32::from(FULL_WEIGHT),
                });
            }
        });
    }
    marks
}
