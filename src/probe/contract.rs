//! What to connect to, and where its token is.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use crate::access::Url;
use crate::client::secret::TOKEN_VARIABLE;
use crate::client::{Attempt, Client, Endpoint, Reply};
use crate::entry::without_bom;
use crate::mcp::STATELESS;

#[derive(Deserialize)]
pub struct Contract {
    pub target: ProbeTarget,
    pub authorization: Authorization,
    #[serde(default)]
    pub call: Call,
    /// As it was written, to be printed again with the proof.
    #[serde(skip)]
    pub document: Value,
}

impl Contract {
    pub fn template(url: &str) -> Value {
        // On the server's own host, the token is in the server's setting.
        let variable = match std::env::var_os(TOKEN_VARIABLE) {
            Some(_) => TOKEN_VARIABLE,
            None => "MCP_BEARER_TOKEN",
        };
        json!({
            "target": { "protocolVersion": STATELESS, "transport": "streamable-http", "endpointOrCommand": url },
            "authorization": { "mode": "environment", "secretStorage": variable, "scopes": [] },
            "proof": { "clientVersion": null, "serverVersion": null, "testedAt": null, "result": "not_tested" },
        })
    }

    pub fn parse(text: &str) -> Attempt<Self> {
        let mut contract: Self = from_json(text)?;
        contract.document = from_json(text)?;
        let authorization = &contract.authorization;
        // A token pasted in a name's place must not be printed with the proof.
        let has_only_names = authorization.variables().all(|name| is_variable(name));
        if authorization.mode != AuthorizationMode::None && !has_only_names {
            return Err(format!(
                "secretStorage must name an environment variable, such as {TOKEN_VARIABLE}."
            ));
        }
        Ok(contract)
    }
}

fn is_variable(name: &str) -> bool {
    let is_usual = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let looks_like_one = name.len() <= 48 && name.chars().all(is_usual);
    looks_like_one || std::env::vars_os().any(|(set, _)| set == name)
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Attempt<T> {
    serde_json::from_str(without_bom(text))
        .map_err(|cause| format!("It is not a contract in JSON: {cause}."))
}

#[derive(Deserialize)]
#[serde(try_from = "WrittenTarget")]
pub struct ProbeTarget {
    pub protocol_version: String,
    pub endpoint: Endpoint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenTarget {
    protocol_version: String,
    transport: TransportKind,
    endpoint_or_command: Words,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum TransportKind {
    Stdio,
    StreamableHttp,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "endpointOrCommand as a string or a list of strings"
)]
enum Words {
    Line(String),
    List(Vec<String>),
}

impl TryFrom<WrittenTarget> for ProbeTarget {
    type Error = String;

    fn try_from(written: WrittenTarget) -> Attempt<Self> {
        let protocol_version = written.protocol_version;
        if !protocol_version.chars().all(|c| c.is_ascii_graphic()) {
            return Err(format!(
                "protocolVersion must be a version such as {STATELESS}"
            ));
        }
        let endpoint = match (written.transport, written.endpoint_or_command) {
            (TransportKind::StreamableHttp, Words::Line(url)) => {
                Url::parse(&url).map(|_| Endpoint::Http(url))
            }
            (TransportKind::StreamableHttp, Words::List(_)) => None,
            (TransportKind::Stdio, Words::Line(line)) => shlex::split(&line).map(Endpoint::Command),
            (TransportKind::Stdio, Words::List(words)) => Some(Endpoint::Command(words)),
        };
        let endpoint = endpoint.ok_or(
            "endpointOrCommand must be an http(s) URL without a user name, \
             or for stdio a command with closed quotes",
        )?;
        Ok(Self {
            protocol_version,
            endpoint,
        })
    }
}

/// Each `…storage` is the name of an environment variable.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Authorization {
    pub mode: AuthorizationMode,
    #[serde(default, deserialize_with = "unless_empty")]
    pub secret_storage: Option<String>,
    #[serde(default, deserialize_with = "unless_empty")]
    pub expired_secret_storage: Option<String>,
    #[serde(default, deserialize_with = "unless_empty")]
    pub underscoped_secret_storage: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AuthorizationMode {
    None,
    Environment,
    Oauth,
}

impl Authorization {
    pub fn variables(&self) -> impl Iterator<Item = &String> {
        let all = [
            &self.secret_storage,
            &self.expired_secret_storage,
            &self.underscoped_secret_storage,
        ];
        all.into_iter().flatten()
    }
}

fn unless_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.filter(|text| !text.is_empty()))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

impl Call {
    pub fn send(&self, client: &mut Client) -> Attempt<Reply> {
        client.request("tools/call", json!(self))
    }
}

impl Default for Call {
    fn default() -> Self {
        Self {
            name: "design_list_entries".into(),
            arguments: Map::new(),
        }
    }
}
