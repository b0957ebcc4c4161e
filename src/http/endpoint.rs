//! `/mcp`: the token, the origin, and JSON-RPC in the framing that the client accepts.

use std::fmt::{self, Display};
use std::io;
use std::time::{Duration, Instant};

use super::app::App;
use super::gate::Exchange;
use super::head::Head;
use super::origin;
use super::response::Response;
use crate::access::Digest;
use crate::library::Caller;
use crate::mcp::{self, Envelope, Headers, Incoming, RpcReply, Subscription, Verdict};

const EVENT_STREAM: &str = "text/event-stream";
const JSON: &str = "application/json";
/// How often a stream sends a comment, so that no proxy closes it as idle.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub fn admit(app: &App, head: &Head) -> Result<Caller, Response> {
    check(app, head).map_err(|refusal| origin::with_cors(&app.site, head, refusal))
}

/// The token comes first: clients look for the challenge with any method.
fn check(app: &App, head: &Head) -> Result<Caller, Response> {
    let caller = identify(app, head)?;
    if head.method() != "POST" {
        return Err(Response::error(405, "method not allowed").with("Allow", "POST"));
    }
    Ok(caller)
}

/// The caller that the bearer token stands for, if the origin is allowed too.
pub fn identify(app: &App, head: &Head) -> Result<Caller, Response> {
    let token = bearer_token(head);
    let identified = token.map_or(Ok(None), |token| app.access.identify(token));
    let caller = identified.map_err(|cause| Response::error(503, &cause.to_string()))?;
    let Some(caller) = caller else {
        let challenge = challenge(app, token.map(|_| "invalid_token"));
        return Err(Response::error(401, "unauthorized").with("WWW-Authenticate", &challenge));
    };
    origin::check(&app.site, head)?;
    Ok(caller)
}

fn bearer_token(head: &Head) -> Option<Digest> {
    let (scheme, token) = head.header("authorization")?.split_once(' ')?;
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    is_bearer.then(|| Digest::of(token.trim()))
}

fn challenge(app: &App, error: Option<&str>) -> String {
    match (&app.access.oauth, error) {
        (None, _) => "Bearer".into(),
        (Some(oauth), None) => format!("Bearer {}", oauth.challenge()),
        (Some(oauth), Some(error)) => format!("Bearer error=\"{error}\", {}", oauth.challenge()),
    }
}

pub fn serve(app: &App, head: &Head, body: Vec<u8>, exchange: Exchange) -> io::Result<()> {
    // Checked again: a token may have been revoked while its body came in.
    let caller = match admit(app, head) {
        Ok(caller) => caller,
        Err(refusal) => return exchange.respond(&refusal),
    };
    let client = exchange.client.clone();
    let caller = caller.while_waiting(move || client.is_waiting());
    let envelope = Envelope::Http(Headers {
        version: head.header("mcp-protocol-version"),
        method: head.header("mcp-method"),
        name: head.header("mcp-name"),
    });
    let reply = app.mcp.handle(&Incoming::parse(&body), &caller, envelope);
    // A stream lasts long, and must not keep the body in memory.
    drop(body);
    match reply {
        RpcReply::Silence => {
            exchange.respond(&origin::with_cors(&app.site, head, Response::empty(202)))
        }
        RpcReply::Message(message) => answer(app, head, &message, exchange),
        RpcReply::Listen(subscription) => listen(app, head, subscription, exchange),
    }
}

fn answer(
    app: &App,
    head: &Head,
    message: &mcp::RpcResponse,
    exchange: Exchange,
) -> io::Result<()> {
    let as_event = message.verdict == Verdict::Answered
        && (accepts(head, EVENT_STREAM) || !accepts(head, JSON));
    let json = |status| Response::new(status, JSON, "");
    let response = match message.verdict {
        Verdict::Answered if as_event => Response::new(200, EVENT_STREAM, ""),
        Verdict::Answered => json(200),
        Verdict::BadRequest => json(400),
        Verdict::NeedsWriteScope => json(403).with(
            "WWW-Authenticate",
            &challenge(app, Some("insufficient_scope")),
        ),
        Verdict::NoSuchMethod => json(404),
        Verdict::Busy => json(503).with("Retry-After", "10"),
    };
    let response = origin::with_cors(&app.site, head, response);
    if as_event {
        exchange.respond_with(&response, event(message))
    } else {
        exchange.respond_with(&response, message)
    }
}

fn accepts(head: &Head, content_type: &str) -> bool {
    let mut named = head.header("accept").unwrap_or_default().split([',', ';']);
    named.any(|name| name.trim().eq_ignore_ascii_case(content_type))
}

fn event(message: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "event: message\ndata: {message}\n\n"))
}

/// Streams until the client leaves, its token ends or the server stops.
fn listen(
    app: &App,
    head: &Head,
    mut subscription: Subscription,
    exchange: Exchange,
) -> io::Result<()> {
    let client = exchange.client.clone();
    let response = Response::new(200, EVENT_STREAM, "").with("X-Accel-Buffering", "no");
    let mut stream = exchange.stream(&origin::with_cors(&app.site, head, response))?;
    stream.send(event(subscription.first_message()))?;
    let mut kept_alive = Instant::now();
    while client.is_waiting() && !client.is_server_stopping() {
        std::thread::sleep(mcp::TICK);
        let Ok(caller) = check(app, head) else {
            break;
        };
        for message in app.mcp.news(&mut subscription, &caller) {
            stream.send(event(message))?;
        }
        if kept_alive.elapsed() >= KEEP_ALIVE {
            stream.send(": keep-alive\n\n")?;
            kept_alive = Instant::now();
        }
    }
    stream.send(event(subscription.last_message()))
}
