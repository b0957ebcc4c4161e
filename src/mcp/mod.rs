//! MCP: one message and its caller in, one reply out. HTTP and stdio share all of it.

mod era;
mod fields;
mod listen;
mod methods;
mod payload;
mod prompts;
mod resources;
mod rpc;
mod skills;
pub mod tools;
mod uri;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use era::{Envelope, Headers, STATELESS, Version, meta};
pub use listen::{KEEP_ALIVE, MAX_STREAMS, Subscription, TICK};
pub use rpc::{INTERNAL_ERROR, Incoming, Response, RpcError, Verdict};

use crate::library::Caller;
use crate::library::Library;
use rpc::{Message, Request};

pub const SERVER_NAME: &str = env!("CARGO_PKG_NAME");
pub const SERVER_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Bounds the memory that one batch's answers take.
const BATCH_ANSWER_BYTES: usize = 16 << 20;

pub struct Server {
    library: Arc<Library>,
    tools: tools::Tools,
    skill_files: listen::FileNames,
}

#[derive(Clone)]
pub struct Options {
    /// Where the view shows an entry, up to its id. Turns on the two research tools.
    pub research_url: Option<String>,
}

pub enum Reply {
    /// A notification has no answer.
    Silence,
    Message(Response),
    Listen(Subscription),
}

impl Server {
    pub fn new(library: Arc<Library>, options: Options) -> Self {
        Self {
            library,
            tools: tools::Tools::new(options.research_url),
            skill_files: listen::FileNames::default(),
        }
    }

    pub fn handle(&self, incoming: &Incoming, caller: &Caller, envelope: Envelope) -> Reply {
        match incoming {
            Incoming::Single(message) => self.single(message, caller, envelope),
            Incoming::Batch(messages) => match envelope.allow_batch() {
                Ok(()) => self.batch(messages, caller, envelope),
                Err(error) => Reply::Message(Response::error(None, error)),
            },
        }
    }

    fn single(&self, message: &Message, caller: &Caller, envelope: Envelope) -> Reply {
        let answer = match message {
            Message::Request(request) => self.request(request, caller, envelope),
            Message::Notification { .. } | Message::Response => {
                envelope.version().map(|_| Reply::Silence)
            }
            Message::Invalid { error, .. } => Err(error.clone()),
        };
        answer.unwrap_or_else(|error| Reply::Message(Response::error(message.id(), error)))
    }

    fn request(
        &self,
        request: &Request,
        caller: &Caller,
        envelope: Envelope,
    ) -> Result<Reply, RpcError> {
        let era = envelope.era(request)?;
        guarded(|| methods::dispatch(self, request, caller, era)).map_err(|error| era.adjust(error))
    }

    fn batch(&self, messages: &[Message], caller: &Caller, envelope: Envelope) -> Reply {
        let (mut answers, mut verdict) = (String::new(), Verdict::Answered);
        for message in messages {
            let refuse = |why: &str| {
                Reply::Message(Response::error(
                    message.id(),
                    RpcError::invalid_request(why),
                ))
            };
            let reply = match message {
                Message::Request(request) if !era::may_be_batched(request) => {
                    refuse("This cannot be part of a batch.")
                }
                Message::Request(_) if answers.len() > BATCH_ANSWER_BYTES => refuse(
                    "Not run: the batch's answers passed the limit of 16 MiB. Send it on its own.",
                ),
                _ => self.single(message, caller, envelope),
            };
            if let Reply::Message(response) = reply {
                // Only the status makes a client ask for the scope.
                if response.verdict == Verdict::NeedsWriteScope {
                    verdict = response.verdict;
                }
                answers.push(if answers.is_empty() { '[' } else { ',' });
                answers.extend(response.parts());
            }
        }
        if answers.is_empty() {
            Reply::Silence
        } else {
            Reply::Message(Response::batch(answers + "]", verdict))
        }
    }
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
        let wire = Response::error(None, error).parts().concat();
        assert!(
            wire.contains("-32603") && !wire.contains("secret"),
            "{wire}"
        );
    }
}
