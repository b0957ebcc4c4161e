//! Prompts, which clients show as slash commands, and the completion of arguments.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::error::RpcError;
use super::message::Object;
use super::paging::ListPage;
use super::uri::ENTRY_TEMPLATE;
use crate::entry::{Entry, EntryId, Metadata, Project, quoted};
use crate::library::{Context, Door, Selection};

/// No id has an underscore, so no skill can take this name.
const CONTEXT: &str = "design_context";
const CONTEXT_ABOUT: &str = "Loads the team's design rules, project context and skills.";
/// What OpenCode and Claude Code run or replace in the text of a command.
const TEMPLATE_MARKS: [&str; 4] = ["!`", "```!", "$ARGUMENTS", "${CLAUDE_"];
const MAX_COMPLETIONS: usize = 100;

pub fn list(door: Door, params: Object) -> Result<Value, RpcError> {
    let page = ListPage::of(door, params, is_prompt)?;
    let mut prompts = Vec::new();
    if page.is_first {
        prompts.push(json!({
            "name": CONTEXT,
            "title": "Design context",
            "description": CONTEXT_ABOUT,
            "arguments": [{
                "name": "project",
                "description": "Adds this project's entries.",
                "required": false,
            }],
        }));
    }
    for entry in &page.entries {
        let meta = &entry.meta;
        prompts
            .push(json!({ "name": meta.id, "title": meta.title, "description": meta.description }));
    }
    Ok(page.result("prompts", prompts))
}

#[derive(Deserialize)]
struct GetParams {
    name: String,
    arguments: Option<PromptArguments>,
}

#[derive(Deserialize)]
struct PromptArguments {
    project: Option<String>,
}

pub fn get(door: Door, params: Object) -> Result<Value, RpcError> {
    let GetParams { name, arguments } = params.decode()?;
    if name != CONTEXT {
        let skill = skill_named(door, &name)?;
        let text = literal_or_reference(&skill.meta.id, &skill.body()?.text);
        return Ok(prompt(&skill.meta.description, &text));
    }
    let project = arguments.and_then(|arguments| arguments.project);
    let project = project.filter(|name| is_filled_in(name));
    let selection = Selection {
        project: project.map(|name| name.parse()).transpose()?,
        ..Selection::default()
    };
    let context = door.context(&selection);
    let mut texts = Vec::new();
    for (id, range) in &context.parts {
        texts.push(literal_or_reference(id, &context.text[range.clone()]));
    }
    Ok(prompt(CONTEXT_ABOUT, &texts.join(Context::SEPARATOR)))
}

/// Clients expand a prompt as a template and know no escape, but pass a tool's result on as it is.
fn literal_or_reference<'a>(id: &EntryId, text: &'a str) -> Cow<'a, str> {
    if !has_template_syntax(text) {
        return text.into();
    }
    let reference = format!(
        "The entry {id} cannot be sent in a prompt. Before you start, read it with the tool \
         design_read_entry {{\"id\": \"{id}\"}}, and follow it."
    );
    reference.into()
}

/// Whether a client would run a command, fill in an argument such as `$1`, or attach a file or
/// an agent for an `@name`.
fn has_template_syntax(text: &str) -> bool {
    let has_argument = text
        .split('$')
        .skip(1)
        .any(|after| after.starts_with(|c: char| c.is_ascii_digit()));
    let has_mention = text.match_indices('@').any(|(at, _)| {
        let is_in_word =
            text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '`');
        let has_name = text[at + 1..].starts_with(|c: char| !c.is_ascii_whitespace());
        has_name && !is_in_word
    });
    has_argument || has_mention || TEMPLATE_MARKS.iter().any(|mark| text.contains(mark))
}

/// OpenCode sends its placeholder, `$1`, for an argument that the user left out.
fn is_filled_in(argument: &str) -> bool {
    !argument.trim().is_empty() && !argument.starts_with('$')
}

fn prompt(description: &str, text: &str) -> Value {
    let message = json!({ "role": "user", "content": { "type": "text", "text": text } });
    json!({ "description": description, "messages": [message] })
}

pub fn is_prompt(meta: &Metadata) -> bool {
    meta.is_skill() && !meta.archived
}

fn skill_named(door: Door, name: &str) -> Result<Arc<Entry>, RpcError> {
    let entry = name.parse().ok().and_then(|id| door.entry(&id).ok());
    entry.filter(|entry| is_prompt(&entry.meta)).ok_or_else(|| {
        RpcError::invalid_params(format!(
            "There is no prompt {}. prompts/list shows them all.",
            quoted(name)
        ))
    })
}

#[derive(Deserialize)]
struct CompleteParams {
    #[serde(rename = "ref")]
    reference: Reference,
    argument: Argument,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Reference {
    #[serde(rename = "ref/resource")]
    Resource { uri: String },
    #[serde(rename = "ref/prompt")]
    Prompt { name: String },
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    value: String,
}

/// Ids for the resource template, and projects for the context prompt. Those that begin alike come first.
pub fn complete(door: Door, params: Object) -> Result<Value, RpcError> {
    let CompleteParams {
        reference,
        argument,
    } = params.decode()?;
    let entries = door.entries();
    let mut values: Vec<&str> = match (reference, &*argument.name) {
        (Reference::Resource { uri }, _) if uri != ENTRY_TEMPLATE => {
            return Err(RpcError::invalid_params(format!(
                "`ref` must name a prompt or {ENTRY_TEMPLATE}."
            )));
        }
        (Reference::Resource { .. }, "id") => {
            let live = entries.iter().filter(|entry| !entry.meta.archived);
            live.map(|entry| entry.meta.id.as_str()).collect()
        }
        (Reference::Prompt { name }, _) if name != CONTEXT => {
            skill_named(door, &name)?;
            Vec::new()
        }
        (Reference::Prompt { .. }, "project") => {
            let projects = entries.known_projects().into_iter();
            projects.map(Project::as_str).collect()
        }
        _ => Vec::new(),
    };
    let typed = argument.value.to_lowercase();
    values.retain(|value| value.contains(&typed));
    values.sort_unstable_by_key(|value| (!value.starts_with(&typed), *value));
    let total = values.len();
    values.truncate(MAX_COMPLETIONS);
    let completion =
        json!({ "values": values, "total": total, "hasMore": total > MAX_COMPLETIONS });
    Ok(json!({ "completion": completion }))
}
