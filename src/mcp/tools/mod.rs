//! The one table of tools. It feeds dispatch, `tools/list` and the manual.
//!
//! A tool is a struct of arguments and a struct for its answer. Its schemas are derived from them.

mod args;
mod cache;
mod check;
mod context;
mod create;
mod history;
mod list;
mod output;
mod read;
mod research;
mod revise;
mod schema;
mod search;
mod written;

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

pub use args::expected_form;

use super::message::Object;
use super::payload::Payload;
use super::{RpcError, Verdict};
use crate::entry::{Denial, Error, Result, quoted};
use crate::library::{Door, Rights};
use cache::Cache;
use output::{Answer, Output};

pub const TOOLS: [&Tool; 17] = [
    &context::CONTEXT,
    &list::LIST,
    &read::READ,
    &search::SEARCH,
    &revise::UPDATE,
    &history::HISTORY,
    &create::CREATE_SKILL,
    &revise::EDIT,
    &revise::RESTORE,
    &create::CREATE_DOCUMENT,
    &revise::UPDATE_METADATA,
    &create::WRITE_SKILL_FILE,
    &history::CHANGES,
    &history::DIFF,
    &check::CHECK,
    &research::SEARCH,
    &research::FETCH,
];

/// The tools whose results can be large, and mostly depend on the entries and the arguments alone.
const CACHED: [&str; 3] = [context::CONTEXT.name, list::LIST.name, read::READ.name];

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    /// Written for a model. It is part of every chat's context, so it must be short.
    pub description: &'static str,
    pub effect: Effect,
    handler: Handler,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Reads, and is offered only with the research tools on.
    Researches,
    Adds,
    Replaces,
}

impl std::fmt::Display for Effect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Reads => "reads",
            Self::Researches => "reads, with the research tools on",
            Self::Adds | Self::Replaces => "writes",
        })
    }
}

/// A tool's arguments. The doc comment of a field is its description for the model.
trait Arguments: DeserializeOwned + JsonSchema {
    type Answer: Answer;

    fn run(self, call: &CallContext) -> Result<Self::Answer>;
}

struct CallContext<'a> {
    door: Door<'a>,
    /// Where the pages show an entry, up to its id.
    entry_url: &'a str,
}

/// One type's `Arguments`, in a form that fits into the table.
struct Handler {
    input_schema: fn() -> Value,
    output_schema: fn() -> Value,
    run: fn(&CallContext, Map<String, Value>) -> Result<Output>,
}

impl Handler {
    const fn of<A: Arguments>() -> Self {
        Self {
            input_schema: schema::of_arguments::<A>,
            output_schema: schema::of_answer::<A::Answer>,
            run: |call, arguments| args::decode::<A>(arguments)?.run(call).map(Output::of),
        }
    }
}

impl Tool {
    pub fn writes(&self) -> bool {
        matches!(self.effect, Effect::Adds | Effect::Replaces)
    }

    /// A write must be confirmed with the tool's name in capitals.
    pub fn input_schema(&self) -> Value {
        let mut schema = (self.handler.input_schema)();
        if self.writes() {
            let word = self.name.trim_start_matches("design_").to_uppercase();
            schema::require(
                &mut schema,
                "confirmation",
                json!({ "type": "string", "enum": [word] }),
            );
        }
        schema
    }

    pub fn output_schema(&self) -> Value {
        (self.handler.output_schema)()
    }

    fn description_for_proposer(&self) -> String {
        let exception = match self.name {
            name if name == create::CREATE_DOCUMENT.name => {
                " (one that is not core goes live at once, as your unreviewed note)"
            }
            name if name.contains("skill") => "",
            _ => " (your own notes change at once)",
        };
        let action = self.description.trim_start_matches("Writes: ");
        format!("Only proposes, and a person must accept it{exception}: {action}")
    }

    fn describe(&self) -> Value {
        let mut tool = json!({
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "inputSchema": self.input_schema(),
            "outputSchema": self.output_schema(),
            "annotations": {
                "title": self.title,
                "readOnlyHint": !self.writes(),
                "destructiveHint": self.effect == Effect::Replaces,
                // An edit with `merge` that appends would append again after ten minutes.
                "idempotentHint": self.name != revise::EDIT.name,
                "openWorldHint": false,
            },
        });
        // Hints that only Claude Code reads.
        if self.name == context::CONTEXT.name {
            tool["_meta"]["anthropic/alwaysLoad"] = true.into();
        }
        if [context::CONTEXT.name, read::READ.name].contains(&self.name) {
            tool["_meta"]["anthropic/maxResultSizeChars"] = 500_000.into();
        }
        tool
    }
}

pub fn writes(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.writes() && tool.name == name)
}

/// The tools that one server offers.
pub struct Tools {
    offered: Vec<Offered>,
    entry_url: String,
    results: Cache,
}

struct Offered {
    tool: &'static Tool,
    /// As `tools/list` has it, made at first use.
    description: OnceLock<Value>,
}

impl Offered {
    fn description(&self) -> &Value {
        self.description.get_or_init(|| self.tool.describe())
    }
}

impl Tools {
    pub fn new(research_url: Option<String>) -> Self {
        let offered = TOOLS
            .into_iter()
            .filter(|tool| tool.effect != Effect::Researches || research_url.is_some())
            .map(|tool| Offered {
                tool,
                description: OnceLock::new(),
            });
        Self {
            offered: offered.collect(),
            entry_url: research_url.unwrap_or_default(),
            results: Cache::default(),
        }
    }

    pub fn list(&self, door: Door) -> Vec<Value> {
        let may_write = door.may_write().is_ok();
        let proposes = door.caller().rights == Rights::Propose;
        let mut listed = Vec::new();
        for offered in &self.offered {
            if offered.tool.writes() && !may_write {
                continue;
            }
            let mut tool = offered.description().clone();
            if offered.tool.writes() && proposes {
                tool["description"] = offered.tool.description_for_proposer().into();
            }
            listed.push(tool);
        }
        listed
    }

    pub fn call(
        &self,
        door: Door,
        name: &str,
        arguments: Option<&RawValue>,
    ) -> std::result::Result<Payload, RpcError> {
        let mut all = self.offered.iter();
        let Some(offered) = all.find(|offered| offered.tool.name == name) else {
            let why = format!("Unknown tool {}. See tools/list.", quoted(name));
            return Err(RpcError::invalid_params(why));
        };
        let arguments = Object::named("arguments", arguments)?.as_str();
        let run = || self.run(offered, door, arguments);
        let outcome = if CACHED.contains(&name) {
            self.results
                .get_or_make(door, offered.tool.name, arguments, run)
        } else {
            run().map(|output| output.payload)
        };
        match outcome {
            Ok(payload) => Ok(payload),
            Err(Error::Denied(Denial::ReadScope)) => {
                let why = "insufficient_scope: this grant is read-only. Connect again to write.";
                Err(RpcError::invalid_request(why).with_verdict(Verdict::NeedsWriteScope))
            }
            Err(error) => Ok(output::failure(&error)),
        }
    }

    fn run(&self, offered: &Offered, door: Door, arguments: &str) -> Result<Output> {
        // A caller who may not write should hear that before any fault in its arguments.
        if offered.tool.writes() {
            door.may_write()?;
        }
        let arguments = args::normalise(&offered.description()["inputSchema"], arguments)?;
        let call = CallContext {
            door,
            entry_url: &self.entry_url,
        };
        (offered.tool.handler.run)(&call, arguments)
    }
}
