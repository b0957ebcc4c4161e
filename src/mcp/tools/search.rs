//! The search tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::Within;
use super::output::Answer;
use super::{Arguments, Call, Effect, Handler, Tool};
use crate::entry::limits::Query;
use crate::entry::{EntryId, Kind, Project, RelPath, Result, Revision};
use crate::library::search::Hit;

pub const SEARCH: Tool = Tool {
    name: "design_search",
    title: "Search entries",
    description: "Answers a question or keywords, in German or English, from all entries and skills' files. \
        Finds tokens such as #0a84ff as typed; \"quotes\" make a phrase. Best first, each with a snippet; \
        pass a hit's id, file and section to design_read_entry for more. Read-only.",
    effect: Effect::Reads,
    handler: Handler::of::<Search>(),
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Search {
    query: Query,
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
struct Results {
    results: Vec<Found>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Found {
    id: EntryId,
    kind: Kind,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Project>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    score: f64,
    snippet: String,
    revision: Revision,
}

impl Answer for Results {}

impl Arguments for Search {
    type Answer = Results;

    fn run(self, call: &Call) -> Result<Results> {
        let hits = call
            .door
            .search(&self.query, &self.within.into(), self.limit);
        Ok(Results {
            results: hits.iter().map(Found::of).collect::<Result<_>>()?,
        })
    }
}

impl Found {
    fn of(hit: &Hit) -> Result<Self> {
        let meta = &hit.entry.meta;
        Ok(Self {
            id: meta.id.clone(),
            kind: meta.kind,
            title: meta.title.clone(),
            project: meta.project.clone(),
            file: hit.file().cloned(),
            section: hit.section().map(String::from),
            score: hit.score,
            snippet: hit.snippet().into(),
            revision: hit.entry.body()?.revision,
        })
    }
}
