//! Prompts, which clients show as slash commands, and the completion of arguments.

use serde_json::{Value, json};

use super::RpcError;
use super::fields::Fields;
use super::methods::{PAGE, page};
use super::uri::ENTRY_TEMPLATE;
use crate::entry::{Entry, Metadata, quoted};
use crate::library::{Door, Selection};

/// No id has an underscore, so no skill can take this name.
const CONTEXT: &str = "design_context";
const CONTEXT_ABOUT: &str = "Loads the team's design rules, project context and skills.";
const MAX_COMPLETIONS: usize = 100;

fn is_prompt(meta: &Metadata) -> bool {
    meta.is_skill() && !meta.archived
}

pub fn list(door: Door, params: &Fields) -> Result<Value, RpcError> {
    let cursor = params.optional_text("cursor")?;
    let found = door.list(is_prompt, cursor.as_deref(), PAGE)?;
    let project = json!({ "name": "project", "description": "Adds this project's entries.", "required": false });
    let context = json!({ "name": CONTEXT, "title": "Design context", "description": CONTEXT_ABOUT, "arguments": [project] });
    let skills = found.items.iter().map(
        |entry| json!({ "name": entry.meta.id, "title": entry.meta.title, "description": entry.meta.description }),
    );
    Ok(page(
        "prompts",
        cursor
            .is_none()
            .then_some(context)
            .into_iter()
            .chain(skills)
            .collect(),
        found.next,
    ))
}

pub fn get(door: Door, params: &Fields) -> Result<Value, RpcError> {
    let prompt = |description: &str, text: &str| json!({ "description": description, "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] });
    let name = params.text("name")?;
    if name != CONTEXT {
        let skill = skill_named(door, &name)?;
        return Ok(prompt(&skill.meta.description, &skill.body()?.text));
    }
    let project = params
        .object("arguments")?
        .optional_text("project")?
        .filter(|name| !name.is_empty());
    let selection = Selection {
        project: project.map(|name| name.parse()).transpose()?,
        ..Selection::default()
    };
    Ok(prompt(CONTEXT_ABOUT, &door.context(&selection).text))
}

fn skill_named(door: Door, name: &str) -> Result<std::sync::Arc<Entry>, RpcError> {
    let entry = name
        .parse()
        .ok()
        .and_then(|id| door.entries().get(&id).cloned());
    entry.filter(|entry| is_prompt(&entry.meta)).ok_or_else(|| {
        RpcError::invalid_params(format!(
            "There is no prompt {}. prompts/list shows them all.",
            quoted(name)
        ))
    })
}

/// Ids for the resource template, and projects for the context prompt. Those that begin alike come first.
pub fn complete(door: Door, params: &Fields) -> Result<Value, RpcError> {
    let (reference, argument) = (params.object("ref")?, params.object("argument")?);
    let (name, typed) = (
        argument.text("name")?,
        argument.text("value")?.to_lowercase(),
    );
    let entries = door.entries();
    let live = entries
        .iter()
        .map(|entry| &entry.meta)
        .filter(|meta| !meta.archived);
    let known: Vec<&str> = match &*reference.text("type")? {
        "ref/resource" if reference.text("uri")? == ENTRY_TEMPLATE => live
            .filter(|_| name == "id")
            .map(|meta| meta.id.as_str())
            .collect(),
        "ref/prompt" if reference.text("name")? == CONTEXT => live
            .filter(|_| name == "project")
            .filter_map(|meta| Some(meta.project.as_ref()?.as_str()))
            .collect(),
        "ref/prompt" => skill_named(door, &reference.text("name")?).map(|_| Vec::new())?,
        _ => {
            return Err(RpcError::invalid_params(format!(
                "`ref` must name a prompt or {ENTRY_TEMPLATE}."
            )));
        }
    };
    let mut values: Vec<&str> = known
        .into_iter()
        .filter(|value| value.contains(&typed))
        .collect();
    values.sort_unstable();
    values.dedup();
    values.sort_by_key(|value| !value.starts_with(&typed));
    let total = values.len();
    values.truncate(MAX_COMPLETIONS);
    Ok(
        json!({ "completion": { "values": values, "total": total, "hasMore": total > MAX_COMPLETIONS } }),
    )
}
