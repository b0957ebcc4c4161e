//! Every difference between the versions that open with `initialize` and the stateless 2026-07-28.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::error::{INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND, RpcError, Verdict};
use super::message::{self, Incoming, Message, Object, Request};
use super::payload::Payload;
use super::response::RpcResponse;
use super::{SERVER_NAME, SERVER_VERSION};
use crate::entry::quoted;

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
}

/// The same version as one of `VERSIONS`. They are dates, so they compare as text.
fn supported_version(text: &str) -> Result<&'static str, RpcError> {
    if let Some(known) = VERSIONS.into_iter().find(|known| *known == text) {
        return Ok(known);
    }
    let message = format!(
        "Unsupported protocol version {}. Use one of {}.",
        quoted(text),
        VERSIONS.join(", ")
    );
    let data = json!({ "supported": VERSIONS, "requested": format!("{text:.100}") });
    let error = RpcError::new(UNSUPPORTED_VERSION, message).with_data(data);
    Err(bad_request(error))
}

/// What `initialize` agrees to: never the stateless version.
fn negotiate(params: Object) -> Result<&'static str, RpcError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Initialize {
        protocol_version: Option<String>,
    }

    let asked = params.decode::<Initialize>()?.protocol_version;
    let known = asked.and_then(|asked| supported_version(&asked).ok());
    let agreed = known.filter(|version| *version != STATELESS);
    Ok(agreed.unwrap_or(VERSIONS[1]))
}

/// The parameters that say which era a request is of, and what its headers must repeat.
#[derive(Deserialize)]
struct CommonParams<'a> {
    #[serde(borrow, rename = "_meta")]
    meta: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    uri: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct RequestMeta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<String>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'a RawValue>,
}

impl<'a> CommonParams<'a> {
    fn meta(&self) -> Result<RequestMeta<'a>, RpcError> {
        Object::named("_meta", self.meta)?.decode()
    }
}

/// What the transport knows about a message.
#[derive(Clone, Copy)]
pub enum Envelope<'a> {
    Http(Headers<'a>),
    Stdio(Session),
}

#[derive(Clone, Copy)]
pub struct Headers<'a> {
    pub version: Option<&'a str>,
    pub method: Option<&'a str>,
    pub name: Option<&'a str>,
}

/// What the earlier messages of a client on stdio have shown.
#[derive(Clone, Copy, Default)]
pub struct Session {
    /// As `initialize` agreed.
    version: Option<&'static str>,
    /// Whether its latest request was stateless.
    is_stateless: bool,
}

impl Session {
    pub fn update(&mut self, incoming: &Incoming) {
        let Incoming::Single(Message::Request(request)) = incoming else {
            return;
        };
        if request.method == "initialize" {
            self.version = negotiate(request.params).ok().or(self.version);
        }
        self.is_stateless = matches!(Envelope::Stdio(*self).era(request), Ok(Era::Stateless));
    }
}

impl Envelope<'_> {
    /// The version that the header or the session names, if we serve it.
    pub(super) fn version(self) -> Result<&'static str, RpcError> {
        let named = match self {
            Self::Http(headers) => headers.version,
            Self::Stdio(session) => session.version,
        };
        named.map_or(Ok(LAST_WITH_BATCHES), supported_version)
    }

    pub(super) fn allow_batch(self) -> Result<(), RpcError> {
        if self.version()? <= LAST_WITH_BATCHES {
            return Ok(());
        }
        Err(RpcError::invalid_request(format!(
            "Versions after {LAST_WITH_BATCHES} have no batches. Send one by one."
        )))
    }

    /// An id that could not be read is null in JSON-RPC, and left out in the stateless version.
    pub fn refuse(self, id: Option<&RawValue>, error: &RpcError) -> RpcResponse {
        let is_stateless = match self {
            Self::Http(headers) => headers.version == Some(STATELESS),
            Self::Stdio(session) => session.is_stateless,
        };
        let unknown = (!is_stateless).then_some(RawValue::NULL);
        RpcResponse::error(id.or(unknown), error)
    }

    /// Settles a request's era, and checks what that era asks of it.
    pub(super) fn era(self, request: &Request) -> Result<Era, RpcError> {
        let params: CommonParams = request.params.decode().map_err(bad_request)?;
        let meta = params.meta().map_err(bad_request)?;
        let Some(named) = meta.version else {
            let stateless =
                self.version()? == STATELESS || STATELESS_ONLY.contains(&&*request.method);
            if stateless && request.method != "initialize" {
                return Err(missing_meta(meta::VERSION));
            }
            return Ok(Era::Handshake);
        };
        if let Self::Http(headers) = self
            && (headers.version.is_some() || named == STATELESS)
        {
            check_header("MCP-Protocol-Version", headers.version, &named)?;
        }
        if supported_version(&named)? != STATELESS {
            return Ok(Era::Handshake);
        }
        if !meta.capabilities.is_some_and(message::is_object) {
            return Err(missing_meta(meta::CLIENT_CAPABILITIES));
        }
        if let Self::Http(headers) = self {
            headers.check(&request.method, &params)?;
        }
        Ok(Era::Stateless)
    }
}

impl Headers<'_> {
    /// A proxy may route by these headers, so they must say what the body says.
    fn check(self, method: &str, params: &CommonParams) -> Result<(), RpcError> {
        check_header("Mcp-Method", self.method, method)?;
        let named = match method {
            "tools/call" | "prompts/get" => params.name,
            "resources/read" => params.uri,
            _ => None,
        };
        let Some(named) = named.and_then(message::text) else {
            return Ok(());
        };
        let encoded = self
            .name
            .and_then(|name| name.strip_prefix("=?base64?")?.strip_suffix("?="));
        let Some(encoded) = encoded else {
            return check_header("Mcp-Name", self.name, &named);
        };
        let decoded = BASE64_STANDARD.decode(encoded).ok();
        let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
        check_header("Mcp-Name", decoded.as_deref(), &named)
    }
}

fn bad_request(error: RpcError) -> RpcError {
    error.with_verdict(Verdict::BadRequest)
}

fn check_header(header: &str, found: Option<&str>, wanted: &str) -> Result<(), RpcError> {
    if found == Some(wanted) {
        return Ok(());
    }
    let message = format!(
        "The header {header} must be there and match the body's {}.",
        quoted(wanted)
    );
    Err(bad_request(RpcError::new(HEADER_MISMATCH, message)))
}

fn missing_meta(name: &str) -> RpcError {
    let message = format!("A {STATELESS} request needs params._meta[\"{name}\"].");
    bad_request(RpcError::invalid_params(message))
}

pub fn may_be_batched(request: &Request) -> bool {
    let params = request.params.decode::<CommonParams>();
    let meta = params.and_then(|params| params.meta());
    request.method != "initialize" && meta.is_ok_and(|meta| meta.version.is_none())
}

const HANDSHAKE_ONLY: [&str; 2] = ["initialize", "ping"];
const STATELESS_ONLY: [&str; 2] = ["server/discover", "subscriptions/listen"];
const NOT_CACHEABLE: [&str; 3] = ["tools/call", "prompts/get", "completion/complete"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    Handshake,
    Stateless,
}

impl Era {
    pub fn has(self, method: &str) -> bool {
        match self {
            Self::Handshake => !STATELESS_ONLY.contains(&method),
            Self::Stateless => !HANDSHAKE_ONLY.contains(&method),
        }
    }

    /// Older clients list entries only. They can still read a `skill://` resource.
    pub fn lists_skill_files(self) -> bool {
        self == Self::Stateless
    }

    /// The answer to `initialize` or to `server/discover`.
    pub fn greeting(self, params: Object, instructions: &str) -> Result<Value, RpcError> {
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
                "protocolVersion": negotiate(params)?,
                "capabilities": capabilities,
                "serverInfo": SERVER_INFO,
                "instructions": instructions,
            }),
            Self::Stateless => json!({
                "supportedVersions": VERSIONS,
                "capabilities": capabilities,
                "instructions": instructions,
            }),
        })
    }

    /// The response, with the members that this era adds to every result.
    pub fn respond(self, request: &Request, result: Arc<Payload>) -> RpcResponse {
        if self == Self::Handshake {
            return RpcResponse::result(request.id, json!({}), Some(result));
        }
        let is_cacheable = !NOT_CACHEABLE.contains(&&*request.method);
        let common = CommonResult::new(is_cacheable.then_some(NO_CACHING), None);
        RpcResponse::result(request.id, common, Some(result))
    }

    /// The stateless version gives some errors another code or HTTP status.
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
pub fn end_of_subscription(id: &RawValue) -> RpcResponse {
    RpcResponse::result(id, CommonResult::new(None, Some(id)), None)
}

/// What every stateless result has.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CommonResult<'a> {
    result_type: &'static str,
    #[serde(flatten)]
    caching: Option<Caching>,
    #[serde(rename = "_meta")]
    meta: ResultMeta<'a>,
}

#[derive(Serialize)]
struct ResultMeta<'a> {
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    #[serde(skip_serializing_if = "Option::is_none")]
    subscription: Option<&'a RawValue>,
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server: ServerInfo,
}

impl<'a> CommonResult<'a> {
    fn new(caching: Option<Caching>, subscription: Option<&'a RawValue>) -> Self {
        Self {
            result_type: "complete",
            caching,
            meta: ResultMeta {
                subscription,
                server: SERVER_INFO,
            },
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Caching {
    ttl_ms: u32,
    cache_scope: &'static str,
}

/// Any write may outdate a result, so no client may keep one.
const NO_CACHING: Caching = Caching {
    ttl_ms: 0,
    cache_scope: "private",
};

#[derive(Serialize)]
struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

const SERVER_INFO: ServerInfo = ServerInfo {
    name: SERVER_NAME,
    version: SERVER_VERSION,
};
