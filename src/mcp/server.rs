//! Which method does what.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::era::{self, Envelope, Era};
use super::error::{METHOD_NOT_FOUND, RpcError};
use super::listen::{Subscription, Subscriptions};
use super::message::{Incoming, Message, Request};
use super::payload::Payload;
use super::response::RpcResponse;
use super::tools::{self, Tools};
use super::unsent::{self, Unsent};
use super::{paging, prompts, resources, skills};
use crate::entry::quoted;
use crate::library::{Caller, Door, Library};

/// Clients cut these at 2 KB, and some show their model only the first 250 characters.
const INSTRUCTIONS: &str = "The team's design rules, project context and skills. First call \
    design_get_agent_context with brief: true, then again with each nextCursor as cursor until there is none, \
    and follow what it returns. Use design_search for the rest. Write only when the user asks: read the entry, then \
    call design_edit_entry with its revision. On \"Revisionskonflikt\", read again and reapply your change. \
    Every earlier version is kept.";

const BATCH_ANSWER_BYTES: usize = 16 << 20;
/// A batch that has run this long ends early if its client has left. A quicker one is always
/// answered whole, since a client that only closes its sending side looks the same.
const LONG_BATCH: Duration = Duration::from_secs(1);

pub struct Server {
    library: Arc<Library>,
    tools: Tools,
    unsent: Unsent,
    subscriptions: Subscriptions,
}

pub enum RpcReply {
    /// A notification has no answer.
    Silence,
    Message(RpcResponse),
    Listen(Subscription),
}

#[derive(Deserialize)]
struct ToolCall<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

impl Server {
    /// `research_url` is where the pages show an entry, up to its id. It turns on the research tools.
    pub fn new(library: Arc<Library>, research_url: Option<String>) -> Self {
        Self {
            library,
            tools: Tools::new(research_url),
            unsent: Unsent::new(unsent::ROOM_BYTES),
            subscriptions: Subscriptions::default(),
        }
    }

    pub fn handle(&self, incoming: &Incoming, caller: &Caller, envelope: Envelope) -> RpcReply {
        let door = self.library.door(caller);
        match incoming {
            Incoming::Single(message) => self.single(message, door, envelope),
            Incoming::Batch(messages) => self.batch(messages, door, envelope),
        }
    }

    /// The notifications that are due, for whoever the stream's token stands for now.
    pub fn news(&self, subscription: &mut Subscription, caller: &Caller) -> Vec<String> {
        subscription.news(self.library.door(caller), &self.subscriptions)
    }

    fn single(&self, message: &Message, door: Door, envelope: Envelope) -> RpcReply {
        let reply = match message {
            Message::Request(request) => envelope.era(request).and_then(|era| {
                guarded(|| self.dispatch(request, door, era)).map_err(|error| era.adjust(error))
            }),
            Message::Notification { .. } | Message::Response => {
                envelope.version().map(|_| RpcReply::Silence)
            }
            Message::Invalid { error, .. } => Err(error.clone()),
        };
        reply.unwrap_or_else(|error| RpcReply::Message(envelope.refuse(message.id(), &error)))
    }

    fn batch(&self, messages: &[Message], door: Door, envelope: Envelope) -> RpcReply {
        if let Err(error) = envelope.allow_batch() {
            return RpcReply::Message(envelope.refuse(None, &error));
        }
        let started = Instant::now();
        let mut responses = Vec::new();
        let mut bytes = 0;
        for message in messages {
            let refuse = |why: &str| {
                RpcReply::Message(envelope.refuse(message.id(), &RpcError::invalid_request(why)))
            };
            let reply = match message {
                Message::Request(request) if !era::may_be_batched(request) => {
                    refuse("This cannot be part of a batch.")
                }
                Message::Request(_) if bytes > BATCH_ANSWER_BYTES => refuse(
                    "Not run: the batch's answers passed the limit of 16 MiB. Send it on its own.",
                ),
                Message::Request(_)
                    if started.elapsed() > LONG_BATCH && !door.caller().is_waiting() =>
                {
                    refuse("Not run: the client has closed the connection.")
                }
                _ => self.single(message, door, envelope),
            };
            if let RpcReply::Message(response) = reply {
                bytes += response.size();
                responses.push(response);
            }
        }
        if responses.is_empty() {
            return RpcReply::Silence;
        }
        RpcReply::Message(RpcResponse::batch(responses))
    }

    fn dispatch(&self, request: &Request, door: Door, era: Era) -> Result<RpcReply, RpcError> {
        let result = match &*request.method {
            method if !era.has(method) => return Err(no_method(method)),
            "subscriptions/listen" => {
                return self.subscriptions.open(request, door).map(RpcReply::Listen);
            }
            "tools/call" => {
                let call: ToolCall = request.params.decode()?;
                let result = self.tools.call(door, &call.name, call.arguments)?;
                if tools::writes(&call.name) {
                    // The write has happened, so the limit on unsent results must not refuse its answer.
                    return Ok(RpcReply::Message(era.respond(request, Arc::new(result))));
                }
                result
            }
            _ => Payload::of(&self.plain_result(request, door, era)?),
        };
        let result = self.unsent.admit(result)?;
        Ok(RpcReply::Message(era.respond(request, result)))
    }

    /// For the methods that neither open a stream nor run a tool.
    fn plain_result(&self, request: &Request, door: Door, era: Era) -> Result<Value, RpcError> {
        let params = request.params;
        match &*request.method {
            "initialize" | "server/discover" => era.greeting(params, INSTRUCTIONS),
            "ping" => Ok(json!({})),
            "tools/list" => {
                paging::refuse_cursor(params)?;
                Ok(json!({ "tools": self.tools.list(door) }))
            }
            "resources/list" => resources::list(door, params, era.lists_skill_files()),
            "resources/read" => resources::read(door, params),
            "resources/templates/list" => resources::templates(params),
            "resources/directory/read" => skills::read_directory(door, params),
            "skills/list" => skills::list(door, params),
            "skills/get" => skills::get(door, params),
            "prompts/list" => prompts::list(door, params),
            "prompts/get" => prompts::get(door, params),
            "completion/complete" => prompts::complete(door, params),
            method => Err(no_method(method)),
        }
    }
}

fn no_method(method: &str) -> RpcError {
    let message = format!("Method not found: {}.", quoted(method));
    RpcError::new(METHOD_NOT_FOUND, message)
}

/// A panic costs one request. The panic hook has logged its text.
fn guarded<T>(handler: impl FnOnce() -> Result<T, RpcError>) -> Result<T, RpcError> {
    catch_unwind(AssertUnwindSafe(handler)).unwrap_or_else(|_| {
        Err(RpcError::internal(
            "The server failed on this request. Its log has the cause.",
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_without_its_text() {
        let error = guarded::<()>(|| panic!("/srv/secret")).unwrap_err();
        let wire = RpcResponse::error(None, &error).to_string();
        assert!(
            wire.contains("-32603") && !wire.contains("secret"),
            "{wire}"
        );
    }
}
