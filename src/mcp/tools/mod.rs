//! The one table of tools. It feeds dispatch, `tools/list` and the manual.

mod args;
mod browse;
mod cache;
mod create;
mod output;
mod param;
mod past;
mod read;
mod research;
mod revise;

use serde_json::{Value, json};

pub use cache::Cache;

use super::fields::Fields;
use super::payload::Payload;
use super::{Options, RpcError, Server, Verdict};
use crate::entry::{Error, Result, quoted};
use crate::library::Library;
use crate::library::{Caller, Rights};
use args::Args;
use cache::Edition;
use output::{Field, Output};
use param::Param;

pub const TOOLS: [&Tool; 16] = [
    &read::CONTEXT,
    &browse::LIST,
    &read::READ,
    &browse::SEARCH,
    &revise::UPDATE,
    &past::HISTORY,
    &create::CREATE_SKILL,
    &revise::EDIT,
    &revise::RESTORE,
    &create::CREATE_DOCUMENT,
    &revise::UPDATE_METADATA,
    &create::WRITE_SKILL_FILE,
    &past::CHANGES,
    &past::DIFF,
    &research::SEARCH,
    &research::FETCH,
];

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    /// Written for a model. Every chat pays for these bytes.
    pub description: &'static str,
    pub effect: Effect,
    pub params: &'static [Param],
    output: &'static [Field],
    run: fn(&Call) -> Result<Output>,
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

struct Call<'a> {
    library: &'a Library,
    options: &'a Options,
    actor: &'a str,
    args: Args<'a>,
}

impl Tool {
    pub fn writes(&self) -> bool {
        matches!(self.effect, Effect::Adds | Effect::Replaces)
    }

    pub fn result_fields(&self) -> Vec<&str> {
        self.output.iter().map(|(name, _)| *name).collect()
    }

    fn exists(&self, options: &Options) -> bool {
        self.effect != Effect::Researches || options.research_url.is_some()
    }

    fn describe(&self) -> Value {
        let mut tool = json!({
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "inputSchema": param::schema(self.params),
            "outputSchema": output::schema(self.output),
            "annotations": {
                "title": self.title,
                "readOnlyHint": !self.writes(),
                "destructiveHint": self.effect == Effect::Replaces,
                // An edit with `merge` that appends would append again.
                "idempotentHint": self.name != revise::EDIT.name,
                "openWorldHint": false,
            },
        });
        read::client_hints(self.name)
            .into_iter()
            .for_each(|hints| tool["_meta"] = hints);
        tool
    }
}

pub fn writes(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.writes() && tool.name == name)
}

pub(super) fn list(options: &Options, caller: &Caller) -> Value {
    let may_write = options.writes_enabled && caller.rights == Rights::Write;
    let offered = TOOLS
        .iter()
        .filter(|tool| tool.exists(options) && (may_write || !tool.writes()));
    json!({ "tools": offered.map(|tool| tool.describe()).collect::<Vec<_>>() })
}

pub(super) fn call(
    server: &Server,
    params: &Fields,
    caller: &Caller,
) -> std::result::Result<Payload, RpcError> {
    let Server {
        library,
        options,
        results,
        ..
    } = server;
    let name = params.text("name")?;
    let tool = TOOLS
        .iter()
        .find(|tool| tool.name == name && tool.exists(options));
    let tool = tool.ok_or_else(|| {
        RpcError::invalid_params(format!("Unknown tool {}. See tools/list.", quoted(&name)))
    })?;
    if tool.writes() && options.writes_enabled && caller.rights == Rights::ReadScope {
        return Err(RpcError::invalid_request(
            "insufficient_scope: this grant is read-only. Connect again to write.",
        )
        .with_verdict(Verdict::NeedsWriteScope));
    }

    let edition = Edition::of(&library.catalog());
    let key = (
        tool.name,
        params.get("arguments").map_or("", |raw| raw.get()),
    );
    if let Some(result) = results.get(edition, key) {
        return Ok(result);
    }
    let arguments = params.object("arguments")?;
    let outcome = check_rights(tool, options, caller).and_then(|()| {
        (tool.run)(&Call {
            library,
            options,
            actor: &caller.actor,
            args: Args::decode(tool.params, &arguments)?,
        })
    });
    let output = outcome.unwrap_or_else(|error| Output::failure(&error));
    if output.is_cacheable {
        results.put(edition, key, &output.payload);
    }
    Ok(output.payload)
}

fn check_rights(tool: &Tool, options: &Options, caller: &Caller) -> Result<()> {
    let why = match caller.rights {
        _ if !tool.writes() => return Ok(()),
        _ if !options.writes_enabled => {
            "Writes are disabled on this server (LS_DESIGN_WRITES_ENABLED=false)."
        }
        Rights::Write => return Ok(()),
        Rights::Read | Rights::ReadScope | Rights::Propose => "Your token is read-only.",
    };
    Err(Error::refused(format!(
        "{why} Nothing was written. Show the user your change, or ask the operator."
    )))
}
