//! The two tools, with the exact names and shapes, that ChatGPT's deep research asks for.

use serde_json::{Value, json};

use super::browse::QUERY;
use super::output::Output;
use super::output::Shape::{List, Text};
use super::param::ID;
use super::{Call, Effect, Tool};
use crate::entry::Metadata;
use crate::library::Filter;

const RESULTS: usize = 20;

pub const SEARCH: Tool = Tool {
    name: "search",
    title: "Search for research",
    description: "Searches the team's design rules and skills. Returns up to 20 ids for fetch. Read-only.",
    effect: Effect::Researches,
    params: &[QUERY],
    output: &[(
        "results",
        List(&[("id", Text), ("title", Text), ("url", Text)]),
    )],
    run: |call| {
        let hits = call
            .library
            .search(&call.args.get("query")?, &Filter::default(), RESULTS);
        let results: Vec<Value> = hits
            .iter()
            .map(|hit| citation(call, &hit.entry.meta))
            .collect();
        Ok(Output::new(&json!({ "results": results })))
    },
};

pub const FETCH: Tool = Tool {
    name: "fetch",
    title: "Fetch for research",
    description: "Returns an entry's whole text. Fails for an unknown id. Read-only.",
    effect: Effect::Researches,
    params: &[ID],
    output: &[("id", Text), ("title", Text), ("url", Text), ("text", Text)],
    run: |call| {
        let entry = call.library.entry(&call.args.get("id")?)?;
        let mut document = citation(call, &entry.meta);
        document["text"] = entry.body()?.text.as_str().into();
        Ok(Output::new(&document))
    },
};

fn citation(call: &Call, meta: &Metadata) -> Value {
    let base = call.options.research_url.as_deref().unwrap_or_default();
    json!({ "id": meta.id, "title": meta.title, "url": format!("{base}{}", meta.id) })
}
