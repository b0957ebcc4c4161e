//! The search tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::Within;
use super::output::Answer;
use super::{Arguments, CallContext, Effect, Handler, Tool};
use crate::entry::limits::Query;
use crate::entry::{EntryId, Kind, Metadata, Project, RelPath, Result, Revision};
use crate::library::search::{Excerpt, Hit, Occurrences};

pub const SEARCH: Tool = Tool {
    name: "design_search",
    title: "Search entries",
    description: "Answers a question or keywords from all entries and skills' files. Read passages first: \
        the best sections. results has each entry once; design_read_entry takes id, file and section. \
        A value such as #0a84ff or a \"quoted phrase\" is found and counted in all spellings. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<Search>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Search {
    query: Query,
    /// Always add up to five other wordings: synonyms, the field's terms, German and English
    #[schemars(length(max = 5))]
    also: Option<Vec<Query>>,
    #[serde(flatten)]
    within: Within,
    #[serde(default = "ten")]
    #[schemars(range(min = 1, max = 50))]
    limit: usize,
}

fn ten() -> usize {
    10
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SearchAnswer {
    passages: Vec<PassageRow>,
    results: Vec<HitRow>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PassageRow {
    id: EntryId,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Project>,
    #[serde(flatten)]
    note: NoteMark,
    text: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HitRow {
    id: EntryId,
    kind: Kind,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Project>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    #[serde(flatten)]
    note: NoteMark,
    score: f64,
    snippet: String,
    revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    occurrences: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spellings: Option<Vec<SpellingRow>>,
}

#[derive(Serialize, JsonSchema)]
struct SpellingRow {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    text: String,
    count: usize,
}

/// Says that a text is from a note, which nobody reviewed. Empty for any other entry.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NoteMark {
    #[serde(skip_serializing_if = "Option::is_none")]
    note_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Answer for SearchAnswer {}

impl Arguments for Search {
    type Answer = SearchAnswer;

    fn run(self, call: &CallContext) -> Result<SearchAnswer> {
        let also = self.also.unwrap_or_default();
        let filter = self.within.into();
        let found = call
            .door
            .search_also(&self.query, &also, &filter, self.limit);
        Ok(SearchAnswer {
            passages: found.passages.iter().map(PassageRow::of).collect(),
            results: found.hits.iter().map(HitRow::of).collect::<Result<_>>()?,
        })
    }
}

impl PassageRow {
    fn of(excerpt: &Excerpt) -> Self {
        let meta = &excerpt.source.entry.meta;
        Self {
            id: meta.id.clone(),
            file: excerpt.source.path().cloned(),
            section: excerpt.section.clone(),
            project: meta.project.clone(),
            note: NoteMark::of(meta),
            text: excerpt.text().into(),
        }
    }
}

impl HitRow {
    fn of(hit: &Hit) -> Result<Self> {
        let meta = &hit.entry.meta;
        let occurrences = hit.occurrences.as_ref();
        Ok(Self {
            id: meta.id.clone(),
            kind: meta.kind,
            title: meta.title.clone(),
            project: meta.project.clone(),
            file: hit.passage.source.path().cloned(),
            section: hit.passage.section.clone(),
            note: NoteMark::of(meta),
            score: hit.score,
            snippet: hit.snippet.clone(),
            revision: hit.entry.body()?.revision,
            occurrences: occurrences.map(|occurrences| occurrences.total),
            spellings: occurrences.map(spelling_rows),
        })
    }
}

fn spelling_rows(occurrences: &Occurrences) -> Vec<SpellingRow> {
    let rows = occurrences.spellings.iter().map(|spelling| SpellingRow {
        file: spelling.file.clone(),
        text: spelling.text.clone(),
        count: spelling.count,
    });
    rows.collect()
}

impl NoteMark {
    pub fn of(meta: &Metadata) -> Self {
        Self {
            note_by: meta.note_by.clone().filter(|_| meta.is_note()),
            notice: meta.note_caveat(),
        }
    }
}
