//! `/mcp`: the token, the origin, and JSON-RPC in the framing that the client accepts.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::App;
use super::head::{Head, Header};
use super::response::{Answer, Content, Outlet, Pieces, Response};
use crate::access::{Digest, Url};
use crate::library::Caller;
use crate::mcp::{self, Envelope, Headers, Incoming, Reply, Subscription, Verdict};

const KNOWN_ORIGINS: [&str; 3] = [
    "https://claude.ai",
    "https://claude.com",
    "https://chatgpt.com",
];
const EVENT_STREAM: &str = "text/event-stream";
const JSON: &str = "application/json";
const EVENT: [&str; 2] = ["event: message\ndata: ", "\n\n"];

pub fn is_meant(head: &Head) -> bool {
    matches!(head.path(), "/mcp" | "/mcp/")
}

/// The token comes first: clients look for the challenge with any method.
pub fn admit(app: &App, head: &Head) -> Result<(Digest, Caller), Response> {
    let credentials = head
        .get(Header::Authorization)
        .and_then(|value| value.split_once(' '));
    let token = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| Digest::of(token.trim()));
    let Some(admitted) = token.and_then(|token| Some((token, app.access.caller(token)?))) else {
        let error = token.map(|_| "invalid_token");
        return Err(
            Response::error(401, "unauthorized").with("WWW-Authenticate", &challenge(app, error))
        );
    };
    if head
        .get(Header::Origin)
        .is_some_and(|origin| !allows_origin(app, origin))
    {
        return Err(Response::error(
            403,
            "this origin is not allowed; see LS_DESIGN_ALLOWED_ORIGINS",
        ));
    }
    if head.method() != "POST" {
        return Err(Response::error(405, "method not allowed").with("Allow", "POST"));
    }
    Ok(admitted)
}

fn challenge(app: &App, error: Option<&str>) -> String {
    let error = error
        .map(|error| format!("error=\"{error}\", "))
        .unwrap_or_default();
    app.access.oauth.as_ref().map_or("Bearer".into(), |oauth| {
        format!("Bearer {error}{}", oauth.challenge())
    })
}

fn allows_origin(app: &App, origin: &str) -> bool {
    let more = app.site.more_origins.iter().map(String::as_str);
    KNOWN_ORIGINS
        .into_iter()
        .chain(more)
        .any(|allowed| allowed.eq_ignore_ascii_case(origin))
        || Url::parse(origin)
            .is_some_and(|url| url.is_loopback() || url == app.site.public_url.origin())
}

pub fn answer(app: Arc<App>, head: Arc<Head>, body: Vec<u8>) -> Answer {
    let incoming = Incoming::parse(&body);
    if incoming.may_wait() {
        return Answer::Later(Box::new(move || {
            serve(&app, &head, &Incoming::parse(&body))
        }));
    }
    serve(&app, &head, &incoming)
}

fn serve(app: &Arc<App>, head: &Head, incoming: &Incoming) -> Answer {
    // Again: a token may have been revoked while its body came in.
    let (token, caller) = match admit(app, head) {
        Ok(admitted) => admitted,
        Err(refusal) => return refusal.into(),
    };
    let (version, method, name) = (
        head.get(Header::McpVersion),
        head.get(Header::McpMethod),
        head.get(Header::McpName),
    );
    match app.mcp.handle(
        incoming,
        &caller,
        Envelope::Http(Headers {
            version,
            method,
            name,
        }),
    ) {
        Reply::Silence => Response::empty(202).into(),
        Reply::Message(message) => frame(app, head, message).into(),
        Reply::Listen(subscription) => match Stream::open(app, token) {
            None => frame(app, head, subscription.refuse()).into(),
            Some(stream) => Answer::Stream(
                Response::new(200, EVENT_STREAM, "").with("X-Accel-Buffering", "no"),
                Box::new(move |outlet| stream.feed(subscription, outlet)),
            ),
        },
    }
}

fn frame(app: &App, head: &Head, message: mcp::Response) -> Response {
    let accepts = |wanted: &str| {
        let mut named = head
            .get(Header::Accept)
            .unwrap_or_default()
            .split([',', ';']);
        named.any(|name| name.trim().eq_ignore_ascii_case(wanted))
    };
    let as_json = |status, message| Response::new(status, JSON, Framed(["", ""], message));
    match message.verdict {
        Verdict::Answered if accepts(EVENT_STREAM) || !accepts(JSON) => {
            Response::new(200, EVENT_STREAM, Framed(EVENT, message))
        }
        Verdict::Answered => as_json(200, message),
        Verdict::BadRequest => as_json(400, message),
        Verdict::NeedsWriteScope => as_json(403, message).with(
            "WWW-Authenticate",
            &challenge(app, Some("insufficient_scope")),
        ),
        Verdict::NoSuchMethod => as_json(404, message),
        Verdict::Busy => as_json(503, message).with("Retry-After", "10"),
    }
}

struct Framed([&'static str; 2], mcp::Response);

impl Content for Framed {
    fn pieces(&self) -> Pieces<'_> {
        let ([before, after], [a, b, c, d, e]) = (self.0, self.1.parts());
        [before, a, b, c, d, e, after]
    }
}

/// How many subscriptions are open.
#[derive(Default)]
pub struct Streams(AtomicUsize);

struct Stream {
    app: Arc<App>,
    token: Digest,
}

impl Stream {
    fn open(app: &Arc<App>, token: Digest) -> Option<Self> {
        let before = app.streams.0.fetch_add(1, Ordering::Relaxed);
        Some(Self {
            app: app.clone(),
            token,
        })
        .filter(|_| before < mcp::MAX_STREAMS)
    }

    fn feed(self, mut subscription: Subscription, outlet: &mut dyn Outlet) -> io::Result<()> {
        let event = |message: String| [EVENT[0], &message, EVENT[1]].concat();
        outlet.send(&event(subscription.first_message()))?;
        let mut kept_alive = Instant::now();
        while outlet.pause(mcp::TICK)? && self.app.access.caller(self.token).is_some() {
            subscription
                .news(&self.app.mcp)
                .into_iter()
                .try_for_each(|message| outlet.send(&event(message)))?;
            if kept_alive.elapsed() >= mcp::KEEP_ALIVE {
                outlet.send(": keep-alive\n\n")?;
                kept_alive = Instant::now();
            }
        }
        outlet.send(&event(subscription.last_message()))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.app.streams.0.fetch_sub(1, Ordering::Relaxed);
    }
}
