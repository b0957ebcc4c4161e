//! An MCP client for both eras, over HTTP or stdio.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::child::Child;
use super::curl::Curl;
use super::secret;
use super::transport::{Attempt, ConnectOptions, Reply, Transport};
use crate::mcp::{SERVER_VERSION, STATELESS, meta};

const MAX_PAGES: usize = 1000;
/// Before the first retry. It doubles with each.
const FIRST_PAUSE: Duration = Duration::from_millis(125);

pub enum Endpoint {
    Http(String),
    /// A program and its arguments, spoken to over stdio.
    Command(Vec<String>),
}

pub struct Client {
    options: ConnectOptions,
    transport: Box<dyn Transport>,
    last_id: u64,
}

impl Client {
    /// Sends nothing yet. Refuses an endpoint that would give the token away.
    pub fn connect(endpoint: &Endpoint, options: ConnectOptions) -> Attempt<Self> {
        let transport: Box<dyn Transport> = match endpoint {
            Endpoint::Http(url) => Box::new(Curl::new(url, &options)?),
            Endpoint::Command(words) => Box::new(Child::start(words, &options)?),
        };
        Ok(Self {
            options,
            transport,
            last_id: 0,
        })
    }

    /// Returns the server's name and version, if it speaks the wanted protocol version.
    pub fn greet(&mut self) -> Attempt<Value> {
        if self.is_stateless() {
            self.discover()
        } else {
            self.initialize()
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Attempt<Reply> {
        let request = self.new_request(method, params);
        self.send(&request)
    }

    /// One request for each of `params`, sent together. Versions after 2025-03-26 have no batches.
    pub fn batch(&mut self, method: &str, params: Vec<Value>) -> Attempt<Vec<Reply>> {
        let requests: Vec<Value> = params
            .into_iter()
            .map(|params| self.new_request(method, params))
            .collect();
        let reply = self.send(&json!(requests))?;
        reply.split(&requests)
    }

    /// The items of every page of a list, which each result has in `field`.
    pub fn list(&mut self, method: &str, field: &str) -> Attempt<Vec<Value>> {
        let mut items = Vec::new();
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            let mut page = self.request(method, params)?.into_result()?;
            let Some(found) = page[field].as_array_mut() else {
                return Err(format!("the result has no list of {field}"));
            };
            items.append(found);
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(items),
            }
        }
        Err(format!("the list has more than {MAX_PAGES} pages"))
    }

    /// Runs `requests` with another token, or with none.
    pub fn with_token<T>(
        &mut self,
        token: Option<&str>,
        requests: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let own = std::mem::replace(&mut self.options.token, token.map(String::from));
        let outcome = requests(self);
        self.options.token = own;
        outcome
    }

    pub fn token(&self) -> Option<&str> {
        self.options.token.as_deref()
    }

    fn is_stateless(&self) -> bool {
        self.options.version.as_str() >= STATELESS
    }

    fn info(&self) -> Value {
        json!({ "name": self.options.name, "version": SERVER_VERSION })
    }

    fn discover(&mut self) -> Attempt<Value> {
        let wanted = json!(self.options.version);
        let found = self.request("server/discover", json!({}))?.into_result()?;
        let versions = found["supportedVersions"].as_array();
        if !versions.is_some_and(|versions| versions.contains(&wanted)) {
            return Err(format!("{wanted} is not served"));
        }
        Ok(found["_meta"][meta::SERVER_INFO].clone())
    }

    fn initialize(&mut self) -> Attempt<Value> {
        let wanted = json!(self.options.version);
        let params =
            json!({ "protocolVersion": wanted, "capabilities": {}, "clientInfo": self.info() });
        let found = self.request("initialize", params)?.into_result()?;
        let offered = &found["protocolVersion"];
        if *offered != wanted {
            return Err(format!("the server offers {offered} for {wanted}"));
        }
        self.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(found["serverInfo"].clone())
    }

    fn new_request(&mut self, method: &str, mut params: Value) -> Value {
        if self.is_stateless() {
            params["_meta"] = json!({
                meta::VERSION: self.options.version,
                meta::CLIENT_INFO: self.info(),
                meta::CLIENT_CAPABILITIES: {},
            });
        }
        self.last_id += 1;
        json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })
    }

    fn send(&mut self, message: &Value) -> Attempt<Reply> {
        let headers = self.headers(message);
        let mut reply = self.transport.send(message, &headers)?;
        for retry in 0..self.options.retries {
            if reply.status != Some(429) {
                break;
            }
            std::thread::sleep(FIRST_PAUSE * (1 << retry));
            reply = self.transport.send(message, &headers)?;
        }
        // Here, before anything shortens a text and so leaves a part of the token in it.
        if let Some(token) = self.token() {
            secret::redact(&mut reply.message, token);
        }
        Ok(reply)
    }

    fn headers(&self, message: &Value) -> Vec<String> {
        let mut headers = Vec::new();
        if let Some(token) = self.token() {
            headers.push(format!("Authorization: Bearer {token}"));
        }
        if message["method"] != "initialize" {
            headers.push(format!("MCP-Protocol-Version: {}", self.options.version));
        }
        if !self.is_stateless() {
            return headers;
        }
        if let Some(method) = message["method"].as_str() {
            headers.push(format!("Mcp-Method: {method}"));
        }
        if let Some(name) = message["params"]["name"].as_str() {
            headers.push(format!("Mcp-Name: {}", header_value(name)));
        }
        headers
    }
}

/// A server names its tools, so a name may hold anything.
fn header_value(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_ascii_graphic()) && !name.starts_with("=?");
    if is_plain {
        name.into()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(name))
    }
}
