//! An MCP client for both eras, over either transport.

use std::time::Duration;

use serde_json::{Value, json};

use super::proof::redact;
use crate::entry::quoted;
use crate::mcp::{SERVER_VERSION, STATELESS, meta};

/// For each request.
pub const TIMEOUT: Duration = Duration::from_secs(10);
pub const MAX_REPLY_BYTES: u64 = 32 << 20;
pub const CLIENT_NAME: &str = "design-mcp-probe";

/// The error says in a few words why there was no reply.
pub type Attempt<T> = Result<T, String>;

pub trait Transport {
    fn send(
        &mut self,
        message: &Value,
        headers: &[(&str, String)],
        token: Option<&str>,
    ) -> Attempt<Reply>;
}

#[derive(Default)]
pub struct Reply {
    /// Only HTTP has one.
    pub status: Option<u16>,
    /// Null if the reply holds no response to the request.
    pub message: Value,
}

impl Reply {
    pub fn is_response_to(message: &Value, request: &Value) -> bool {
        message.get("method").is_none()
            && (message["id"] == request["id"]
                || message["id"].is_null() && message["error"].is_object())
    }

    pub fn into_result(mut self) -> Attempt<Value> {
        let is_ok =
            self.status.is_none_or(|status| status == 200) && self.message["result"].is_object();
        if is_ok && self.message["result"]["isError"] != true {
            Ok(self.message["result"].take())
        } else {
            Err(self.describe())
        }
    }

    pub fn describe(&self) -> String {
        let (error, result) = (&self.message["error"], &self.message["result"]);
        let said = |text: &Value| quoted(text.as_str().unwrap_or_default());
        let what = match self.status {
            Some(300..=399) => "a redirect, which is not followed".into(),
            _ if error.is_object() => {
                format!("error {} {}", error["code"], said(&error["message"]))
            }
            _ if result["isError"] == true => {
                format!("tool error {}", said(&result["content"][0]["text"]))
            }
            _ if result.is_object() => "a result".into(),
            _ => "no JSON-RPC response".into(),
        };
        self.status
            .map_or(what.clone(), |status| format!("HTTP {status} with {what}"))
    }
}

pub struct Client {
    transport: Box<dyn Transport>,
    version: String,
    pub token: Option<String>,
    last_id: u64,
}

impl Client {
    pub fn new(transport: Box<dyn Transport>, version: &str, token: Option<String>) -> Self {
        Self {
            transport,
            version: version.into(),
            token,
            last_id: 0,
        }
    }

    fn is_stateless(&self) -> bool {
        *self.version >= *STATELESS
    }

    /// Returns the server's name and version, if it speaks the wanted protocol version.
    pub fn greet(&mut self) -> Attempt<Value> {
        let wanted = json!(self.version);
        if self.is_stateless() {
            let found = self.request("server/discover", json!({}))?.into_result()?;
            let is_served = found["supportedVersions"]
                .as_array()
                .is_some_and(|versions| versions.contains(&wanted));
            return if is_served {
                Ok(found["_meta"][meta::SERVER_INFO].clone())
            } else {
                Err(format!("{wanted} is not served"))
            };
        }
        let params =
            json!({ "protocolVersion": wanted, "capabilities": {}, "clientInfo": client_info() });
        let found = self.request("initialize", params)?.into_result()?;
        if found["protocolVersion"] != wanted {
            return Err(format!(
                "the server offers {} for {wanted}",
                found["protocolVersion"]
            ));
        }
        let (message, token) = (
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            self.token.clone(),
        );
        self.send(&message, token.as_deref())
            .map(|_| found["serverInfo"].clone())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Attempt<Reply> {
        self.request_as(self.token.clone().as_deref(), method, params)
    }

    pub fn request_as(
        &mut self,
        token: Option<&str>,
        method: &str,
        mut params: Value,
    ) -> Attempt<Reply> {
        if self.is_stateless() {
            params["_meta"] = json!({ meta::VERSION: self.version, meta::CLIENT_INFO: client_info(), meta::CLIENT_CAPABILITIES: {} });
        }
        self.last_id += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }),
            token,
        )
    }

    fn send(&mut self, message: &Value, token: Option<&str>) -> Attempt<Reply> {
        let mut headers = Vec::new();
        if message["method"] != "initialize" {
            headers.push(("MCP-Protocol-Version", self.version.clone()));
        }
        if self.is_stateless() {
            headers.extend(
                message["method"]
                    .as_str()
                    .map(|method| ("Mcp-Method", method.into())),
            );
            headers.extend(
                message["params"]["name"]
                    .as_str()
                    .map(|name| ("Mcp-Name", header_value(name))),
            );
        }
        let mut reply = self.transport.send(message, &headers, token)?;
        // At once, since a text that is shortened later could keep a part of it.
        token
            .into_iter()
            .for_each(|token| redact(&mut reply.message, token));
        Ok(reply)
    }
}

fn client_info() -> Value {
    json!({ "name": CLIENT_NAME, "version": SERVER_VERSION })
}

/// A server names its tools, so a name may hold anything.
fn header_value(name: &str) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let is_plain = name.chars().all(|c| c.is_ascii_graphic()) && !name.starts_with("=?");
    if is_plain {
        name.into()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(name))
    }
}
