//! Which method does what.

use serde_json::{Value, json};

use super::era::Era;
use super::payload::Payload;
use super::rpc::{METHOD_NOT_FOUND, Request};
use super::{Reply, RpcError, Server, Subscription, prompts, resources, skills};
use crate::entry::{EntryId, quoted};
use crate::library::Caller;

/// Clients cut these at 2 KB, and some read only the first 512 characters.
const INSTRUCTIONS: &str = "The team's design rules, project context and skills. Call design_get_agent_context first \
    and follow what it returns; use design_search for the rest. Write only when the user asks: read the entry, then \
    call design_edit_entry with its revision. On \"Revisionskonflikt\", read again and reapply your change. \
    Every earlier version is kept.";

/// How many entries one page of a list covers.
pub const PAGE: usize = 100;

pub fn dispatch(
    server: &Server,
    request: &Request,
    caller: &Caller,
    era: Era,
) -> Result<Reply, RpcError> {
    let door = server.library.door(caller);
    let params = &request.params;
    let unknown = || {
        RpcError::new(
            METHOD_NOT_FOUND,
            format!("Method not found: {}.", quoted(&request.method)),
        )
    };
    let result = match &*request.method {
        method if !era.has(method) => return Err(unknown()),
        "tools/call" => {
            return Ok(Reply::Message(
                era.finish(
                    request,
                    server
                        .tools
                        .call(door, &params.text("name")?, params.get("arguments"))?,
                ),
            ));
        }
        "subscriptions/listen" => {
            return Subscription::open(server, caller, request).map(Reply::Listen);
        }
        "initialize" | "server/discover" => era.greeting(params, INSTRUCTIONS)?,
        "ping" => json!({}),
        "tools/list" => json!({ "tools": server.tools.list(door) }),
        "resources/list" => resources::list(door, params, era.lists_skill_files())?,
        "resources/read" => resources::read(door, params)?,
        "resources/templates/list" => resources::templates(),
        "resources/directory/read" => skills::read_directory(door, params)?,
        "skills/list" => skills::list(door, params)?,
        "skills/get" => skills::get(door, params)?,
        "prompts/list" => prompts::list(door, params)?,
        "prompts/get" => prompts::get(door, params)?,
        "completion/complete" => prompts::complete(door, params)?,
        _ => return Err(unknown()),
    };
    Ok(Reply::Message(era.finish(request, Payload::of(&result))))
}

/// One page of a list, with the cursor for the next.
pub fn page(name: &str, items: Vec<Value>, next: Option<EntryId>) -> Value {
    let mut page = json!({ name: items });
    next.into_iter()
        .for_each(|next| page["nextCursor"] = json!(next));
    page
}
