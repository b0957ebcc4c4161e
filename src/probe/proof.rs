//! The record of a run: each assertion, and how long the whole holds.

use std::time::Duration;

use serde_json::{Value, json};

use super::client::{Attempt, CLIENT_NAME};
use super::contract::{Contract, from_json};
use crate::entry::{Error, Result, Timestamp};
use crate::mcp::SERVER_VERSION;

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// The step that it belongs to, and its name.
pub type Assertion = (u8, &'static str);

pub const IDENTITY: Assertion = (1, "identity");
pub const TRANSPORT: Assertion = (2, "transport");
pub const AUTHORIZATION: Assertion = (3, "authorization");
pub const TOOLS: Assertion = (4, "tools");
pub const CALL: Assertion = (5, "read-only call");
pub const UNKNOWN_METHOD: Assertion = (6, "unknown method");
pub const INVALID_ARGUMENTS: Assertion = (6, "invalid arguments");
pub const PAST_MAXIMUM: Assertion = (6, "limit past the maximum");
pub const NO_TOKEN: Assertion = (6, "no token");
pub const WRONG_TOKEN: Assertion = (6, "wrong token");
pub const EXPIRED_TOKEN: Assertion = (6, "expired token");
pub const MISSING_SCOPE: Assertion = (6, "missing scope");

const ALL: [Assertion; 12] = [
    IDENTITY,
    TRANSPORT,
    AUTHORIZATION,
    TOOLS,
    CALL,
    UNKNOWN_METHOD,
    INVALID_ARGUMENTS,
    PAST_MAXIMUM,
    NO_TOKEN,
    WRONG_TOKEN,
    EXPIRED_TOKEN,
    MISSING_SCOPE,
];

#[derive(Default)]
pub struct Proof {
    /// Each with its result and a detail.
    findings: Vec<(Assertion, &'static str, String)>,
    pub server: Value,
    pub tools: Vec<Value>,
}

pub struct Report {
    pub document: Value,
    pub summary: Vec<String>,
    pub has_passed: bool,
}

impl Proof {
    /// Passes on what was found, so that a failure can end the run.
    pub fn record<T>(&mut self, assertion: Assertion, outcome: Attempt<(T, String)>) -> Option<T> {
        let (result, found, detail) = match outcome {
            Ok((found, detail)) => ("passed", Some(found), detail),
            Err(why) => ("failed", None, why),
        };
        self.findings.push((assertion, result, detail));
        found
    }

    pub fn skip(&mut self, assertion: Assertion, why: &str) {
        self.findings.push((assertion, "not_tested", why.into()));
    }

    pub fn report(self, contract: &Contract, secrets: &[String], now: Timestamp) -> Report {
        let has_passed = self
            .findings
            .iter()
            .all(|(_, result, _)| *result != "failed");
        let assertions = ALL.map(|assertion @ (step, name)| {
            let found = self.findings.iter().rfind(|finding| finding.0 == assertion);
            let (result, detail) = found
                .map_or(("not_tested", "an earlier step failed"), |found| {
                    (found.1, &found.2)
                });
            json!({ "step": step, "name": name, "result": result, "detail": detail })
        });
        let mut document = contract.document.clone();
        document["proof"] = json!({
            "clientVersion": format!("{CLIENT_NAME} {SERVER_VERSION}"),
            "serverName": self.server["name"],
            "serverVersion": self.server["version"],
            "protocolVersion": contract.target.protocol_version,
            "testedAt": now,
            "expiresAt": now.plus(LIFETIME),
            "result": if has_passed { "passed" } else { "failed" },
            "assertions": assertions,
            "tools": self.tools,
        });
        secrets
            .iter()
            .for_each(|secret| redact(&mut document, secret));
        let line = |found: &Value| {
            let [name, result, detail] =
                ["name", "result", "detail"].map(|field| found[field].as_str().unwrap_or_default());
            format!("{} {result:10} {name}: {detail}", found["step"])
        };
        let summary = document["proof"]["assertions"]
            .as_array()
            .into_iter()
            .flatten()
            .map(line)
            .collect();
        Report {
            document,
            summary,
            has_passed,
        }
    }
}

/// A server may echo the token anywhere.
pub fn redact(value: &mut Value, secret: &str) {
    const MARK: &str = "[secret]";
    match value {
        // So short a text is in too many words to be told from them.
        _ if secret.len() < 5 => {}
        Value::String(text) => *text = text.replace(secret, MARK),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(item, secret)),
        Value::Object(fields) => {
            *fields = std::mem::take(fields)
                .into_iter()
                .map(|(name, value)| (name.replace(secret, MARK), value))
                .collect();
            fields.values_mut().for_each(|value| redact(value, secret));
        }
        _ => {}
    }
}

/// When a saved proof expires, if it passed and has not yet.
pub fn check_saved(text: &str, now: Timestamp) -> Result<Timestamp> {
    let proof = &from_json::<Value>(text)?["proof"];
    match proof["expiresAt"].as_str().map(str::parse).transpose()? {
        Some(end) if end <= now => Err(Error::refused(format!(
            "The proof expired at {end}. Run the probe again."
        ))),
        Some(end) if proof["result"] == "passed" => Ok(end),
        _ => Err(Error::refused(
            "It holds no proof that passed. Run the probe, and save its output.",
        )),
    }
}
