//! What to connect to, and where its token is.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::access::Url;
use crate::entry::{Error, Result, without_bom};
use crate::mcp::STATELESS;

#[derive(Deserialize)]
pub struct Contract {
    pub target: Target,
    pub authorization: Authorization,
    #[serde(default)]
    pub call: Call,
    /// As it was written, to be printed again with the proof.
    #[serde(skip)]
    pub document: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub protocol_version: String,
    transport: Transport,
    endpoint_or_command: Words,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Transport {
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

pub enum Endpoint {
    /// As written, since a slash at the end can matter.
    Http(String, Url),
    Command(Vec<String>),
}

/// Each `…storage` is the name of an environment variable.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Authorization {
    pub mode: Mode,
    pub secret_storage: Option<String>,
    pub expired_secret_storage: Option<String>,
    pub underscoped_secret_storage: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    None,
    Environment,
    Oauth,
}

#[derive(Deserialize)]
pub struct Call {
    pub name: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

impl Default for Call {
    fn default() -> Self {
        Self {
            name: "design_list_entries".into(),
            arguments: Map::new(),
        }
    }
}

impl Contract {
    pub fn template() -> Value {
        json!({
            "target": { "protocolVersion": STATELESS, "transport": "streamable-http", "endpointOrCommand": "http://127.0.0.1:8788/mcp" },
            "authorization": { "mode": "environment", "secretStorage": "MCP_BEARER_TOKEN", "scopes": [] },
            "proof": { "clientVersion": null, "serverVersion": null, "testedAt": null, "result": "not_tested" },
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let contract = Self {
            document: from_json(text)?,
            ..from_json(text)?
        };
        // A token pasted in a name's place must not be printed with the proof.
        let is_name = |name: &str| {
            let is_usual = name.len() <= 48
                && name
                    .chars()
                    .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
            is_usual || (!name.contains(['=', '\0']) && std::env::var_os(name).is_some())
        };
        if contract.authorization.mode != Mode::None
            && !contract.authorization.variables().all(is_name)
        {
            return Err(Error::refused(
                "secretStorage must name an environment variable, such as MCP_BEARER_TOKEN.",
            ));
        }
        if !contract
            .target
            .protocol_version
            .chars()
            .all(|c| c.is_ascii_graphic())
        {
            return Err(Error::refused(format!(
                "protocolVersion must be a version such as {STATELESS}."
            )));
        }
        contract.target.endpoint().map(|_| contract)
    }
}

pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(without_bom(text))
        .map_err(|cause| Error::refused(format!("It is not a contract in JSON: {cause}.")))
}

impl Authorization {
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let all = [
            &self.secret_storage,
            &self.expired_secret_storage,
            &self.underscoped_secret_storage,
        ];
        all.into_iter()
            .filter_map(Option::as_deref)
            .filter(|name| !name.is_empty())
    }
}

impl Target {
    pub fn endpoint(&self) -> Result<Endpoint> {
        let endpoint = match (&self.transport, &self.endpoint_or_command) {
            (Transport::StreamableHttp, Words::Line(url)) => {
                Url::parse(url).map(|parsed| Endpoint::Http(url.clone(), parsed))
            }
            (Transport::StreamableHttp, Words::List(_)) => None,
            (Transport::Stdio, Words::Line(line)) => split(line).map(Endpoint::Command),
            (Transport::Stdio, Words::List(words)) => Some(Endpoint::Command(words.clone())),
        };
        endpoint.ok_or(Error::refused(
            "endpointOrCommand must be an http(s) URL without a user name, or for stdio a command with closed quotes.",
        ))
    }
}

/// Words at spaces, except within quotes. No shell sees them.
fn split(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in line.chars() {
        match (quote, c) {
            (None, '"' | '\'') => (quote, word) = (Some(c), Some(word.unwrap_or_default())),
            (Some(open), _) if open == c => quote = None,
            (None, ' ' | '\t') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
