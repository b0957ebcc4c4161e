//! Every difference between the versions that open with `initialize` and the stateless 2026-07-28.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::fields::{self, Fields};
use super::payload::Payload;
use super::rpc::{INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND, Request};
use super::{Response, RpcError, SERVER_NAME, SERVER_VERSION, Verdict};
use crate::entry::{json, quoted};

pub const STATELESS: &str = "2026-07-28";
/// Newest first.
const VERSIONS: [&str; 5] = [
    STATELESS,
    "2025-11-25",
    "2025-06-18",
    LAST_WITH_BATCHES,
    "2024-11-05",
];
/// Also what a request that names no version means.
const LAST_WITH_BATCHES: &str = "2025-03-26";

const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;

/// The reserved names in `_meta`.
pub mod meta {
    pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
}

/// A version that we serve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(&'static str);

impl Default for Version {
    fn default() -> Self {
        Self(LAST_WITH_BATCHES)
    }
}

impl Version {
    fn parse(text: &str) -> Result<Self, RpcError> {
        VERSIONS
            .into_iter()
            .find(|known| *known == text)
            .map(Self)
            .ok_or_else(|| {
                let message = format!(
                    "Unsupported protocol version {}. Use one of {}.",
                    quoted(text),
                    VERSIONS.join(", ")
                );
                let data = json!({ "supported": VERSIONS, "requested": text });
                RpcError::new(UNSUPPORTED_VERSION, message)
                    .with_data(data)
                    .with_verdict(Verdict::BadRequest)
            })
    }

    /// What `initialize` agrees to: never the stateless version.
    pub(super) fn negotiate(params: &Fields) -> Result<Self, RpcError> {
        let asked = params.optional_text("protocolVersion")?;
        let known = asked
            .and_then(|asked| Self::parse(&asked).ok())
            .filter(|version| version.0 != STATELESS);
        Ok(known.unwrap_or(Self(VERSIONS[1])))
    }
}

/// What the transport knows about a message.
#[derive(Clone, Copy)]
pub enum Envelope<'a> {
    Http(Headers<'a>),
    /// With the version that `initialize` agreed on.
    Stdio(Version),
}

#[derive(Clone, Copy, Default)]
pub struct Headers<'a> {
    pub version: Option<&'a str>,
    pub method: Option<&'a str>,
    pub name: Option<&'a str>,
}

impl Envelope<'_> {
    pub(super) fn version(self) -> Result<Version, RpcError> {
        match self {
            Self::Http(headers) => headers
                .version
                .map_or(Ok(Version::default()), Version::parse),
            Self::Stdio(version) => Ok(version),
        }
    }

    pub(super) fn allow_batch(self) -> Result<(), RpcError> {
        if self.version()? <= Version(LAST_WITH_BATCHES) {
            return Ok(());
        }
        Err(RpcError::invalid_request(format!(
            "Versions after {LAST_WITH_BATCHES} have no batches. Send one by one."
        )))
    }

    /// Settles a request's era, and checks what that era asks of it.
    pub(super) fn era(self, request: &Request) -> Result<Era, RpcError> {
        let bad = |error: RpcError| error.with_verdict(Verdict::BadRequest);
        let meta = request.params.object("_meta").map_err(bad)?;
        let Some(named) = meta.optional_text(meta::VERSION).map_err(bad)? else {
            let stateless =
                self.version()?.0 == STATELESS || STATELESS_ONLY.contains(&&*request.method);
            return if stateless && request.method != "initialize" {
                Err(lacks(meta::VERSION))
            } else {
                Ok(Era::Handshake)
            };
        };
        if let Self::Http(headers) = self
            && (headers.version.is_some() || named == STATELESS)
        {
            expect("MCP-Protocol-Version", headers.version, &named)?;
        }
        if Version::parse(&named)?.0 != STATELESS {
            return Ok(Era::Handshake);
        }
        meta.get(meta::CLIENT_CAPABILITIES)
            .and_then(Fields::of)
            .ok_or_else(|| lacks(meta::CLIENT_CAPABILITIES))?;
        if let Self::Http(headers) = self {
            headers.check(request)?;
        }
        Ok(Era::Stateless)
    }
}

impl Headers<'_> {
    /// A proxy may route by these headers, so they must say what the body says.
    fn check(self, request: &Request) -> Result<(), RpcError> {
        expect("Mcp-Method", self.method, &request.method)?;
        let named = match &*request.method {
            "tools/call" | "prompts/get" => request.params.get("name"),
            "resources/read" => request.params.get("uri"),
            _ => None,
        };
        let Some(named) = named.and_then(fields::text) else {
            return Ok(());
        };
        let Some(encoded) = self
            .name
            .and_then(|name| name.strip_prefix("=?base64?")?.strip_suffix("?="))
        else {
            return expect("Mcp-Name", self.name.filter(|name| name.is_ascii()), &named);
        };
        let decoded = BASE64_STANDARD
            .decode(encoded)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        expect("Mcp-Name", decoded.as_deref(), &named)
    }
}

fn expect(header: &str, found: Option<&str>, wanted: &str) -> Result<(), RpcError> {
    if found == Some(wanted) {
        return Ok(());
    }
    let message = format!(
        "The header {header} must be there and match the body's {}.",
        quoted(wanted)
    );
    Err(RpcError::new(HEADER_MISMATCH, message).with_verdict(Verdict::BadRequest))
}

fn lacks(name: &str) -> RpcError {
    RpcError::invalid_params(format!(
        "A {STATELESS} request needs params._meta[\"{name}\"]."
    ))
    .with_verdict(Verdict::BadRequest)
}

pub fn may_be_batched(request: &Request) -> bool {
    request.method != "initialize"
        && request
            .params
            .object("_meta")
            .is_ok_and(|meta| meta.get(meta::VERSION).is_none())
}

const HANDSHAKE_ONLY: [&str; 2] = ["initialize", "ping"];
const STATELESS_ONLY: [&str; 2] = ["server/discover", "subscriptions/listen"];
const NOT_CACHEABLE: [&str; 4] = [
    "tools/call",
    "prompts/get",
    "completion/complete",
    "resources/directory/read",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    Handshake,
    Stateless,
}

impl Era {
    pub fn has(self, method: &str) -> bool {
        !(if self == Self::Stateless {
            HANDSHAKE_ONLY
        } else {
            STATELESS_ONLY
        })
        .contains(&method)
    }

    /// Older clients list entries only. They can still read a `skill://` resource.
    pub fn lists_skill_files(self) -> bool {
        self == Self::Stateless
    }

    /// The answer to `initialize` or to `server/discover`.
    pub fn greeting(self, params: &Fields, instructions: &str) -> Result<Value, RpcError> {
        // Only `subscriptions/listen` carries notifications.
        let notifies = self == Self::Stateless;
        let capabilities = json!({
            "tools": { "listChanged": false },
            "resources": { "subscribe": notifies, "listChanged": notifies },
            "prompts": { "listChanged": notifies },
            "completions": {},
            "extensions": { "io.modelcontextprotocol/skills": { "directoryRead": true } },
        });
        Ok(match self {
            Self::Handshake => json!({
                "protocolVersion": Version::negotiate(params)?.0,
                "capabilities": capabilities,
                "serverInfo": { "name": SERVER_NAME, "version": SERVER_VERSION },
                "instructions": instructions,
            }),
            Self::Stateless => {
                json!({ "supportedVersions": VERSIONS, "capabilities": capabilities, "instructions": instructions })
            }
        })
    }

    pub fn finish(self, request: &Request, result: Payload) -> Response {
        if self == Self::Handshake {
            return Response::result(request.id, "", result);
        }
        // Any write may outdate a result, so no client may keep one.
        let caching = if NOT_CACHEABLE.contains(&&*request.method) {
            ""
        } else {
            r#""ttlMs":0,"cacheScope":"private","#
        };
        let server = format_args!(r#"{{"name":"{SERVER_NAME}","version":"{SERVER_VERSION}"}}"#);
        let first = format!(
            r#""resultType":"complete",{caching}"_meta":{{"{}":{server}}}"#,
            meta::SERVER_INFO
        );
        Response::result(request.id, &first, result)
    }

    pub fn adjust(self, error: RpcError) -> RpcError {
        match (self, error.code) {
            (Self::Stateless, METHOD_NOT_FOUND) => error.with_verdict(Verdict::NoSuchMethod),
            (Self::Stateless, RESOURCE_NOT_FOUND) => RpcError {
                code: INVALID_PARAMS,
                ..error
            },
            _ => error,
        }
    }
}

/// The result that ends a subscription in good order.
pub fn end_of_subscription(id: &str) -> String {
    let server = json::to_line(&json!({ "name": SERVER_NAME, "version": SERVER_VERSION }));
    let meta = format!(
        r#"{{"{}":{id},"{}":{server}}}"#,
        meta::SUBSCRIPTION,
        meta::SERVER_INFO
    );
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"complete","_meta":{meta}}}}}"#)
}
