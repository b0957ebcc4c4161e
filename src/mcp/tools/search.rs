//! The search tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::Within;
use super::output::Answer;
use super::{Arguments, Call, Effect, Handler, Tool};
use crate::entry::limits::Query;
use crate::entry::{EntryId, Kind, Result, Revision};
use crate::library::search::Hit;

pub const SEARCH: Tool = Tool {
    name: "design_search",
    title: "Search entries",
    description: "Searches all entries in German or English, ignoring case and accents, also inside compound words. \
        Finds tokens such as #0a84ff as typed; \"quotes\" make a phrase. Best matches first, with snippets. Read-only.",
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
            score: hit.score,
            snippet: hit.snippet().into(),
            revision: hit.entry.body()?.revision,
        })
    }
}
