//! Step 6: what must fail, and in a controlled way. Only tools marked read-only are ever called.

use serde_json::{Map, Value, json};

use super::client::{Attempt, Client, Reply};
use super::contract::Contract;
use super::proof::{
    EXPIRED_TOKEN, INVALID_ARGUMENTS, MISSING_SCOPE, NO_TOKEN, PAST_MAXIMUM, Proof, UNKNOWN_METHOD,
    WRONG_TOKEN,
};
use super::steps::{is_read_only, list_tools, secret};

use crate::mcp::INTERNAL_ERROR;

const MAX_TRIES: usize = 5;
const MADE_UP_TOKEN: &str = "0000000000000000000000000000000000000000000000000000000000000bad";

/// A value that this schema forbids.
type Spoil = fn(&Value) -> Option<Value>;

pub fn check_input(client: &mut Client, contract: &Contract, proof: &mut Proof) {
    proof.record(
        UNKNOWN_METHOD,
        client
            .request("probe/no-such-method", json!({}))
            .and_then(refused_input),
    );

    let wrong_type = |schema: &Value| {
        schema["type"].as_str().map(|kind| {
            if kind == "object" {
                json!(1)
            } else {
                json!({ "probe": [] })
            }
        })
    };
    let too_large = |schema: &Value| {
        let maximum = schema
            .get("maximum")
            .or(schema.get("exclusiveMaximum"))?
            .as_f64()?;
        Some(json!((maximum as i64).checked_add(1)?))
    };
    let cases: [(_, Spoil, _); 2] = [
        (INVALID_ARGUMENTS, wrong_type, "a typed argument"),
        (PAST_MAXIMUM, too_large, "an argument with a maximum"),
    ];
    for (assertion, spoil, what) in cases {
        // The refusal proves something only if the same call works unspoiled.
        let works = |[sound, _]: &[Value; 2]| {
            client
                .request("tools/call", sound.clone())
                .and_then(Reply::into_result)
                .is_ok()
        };
        match calls(contract, &proof.tools, spoil)
            .into_iter()
            .take(MAX_TRIES)
            .find(works)
        {
            Some([_, call]) => {
                _ = proof.record(
                    assertion,
                    client.request("tools/call", call).and_then(refused_input),
                )
            }
            None => proof.skip(
                assertion,
                &format!("no read-only tool with {what} could be called"),
            ),
        }
    }
}

/// Pairs of calls that differ in one spoiled argument: the contract's tool, then those that require least.
fn calls(contract: &Contract, tools: &[Value], spoil: Spoil) -> Vec<[Value; 2]> {
    let is_safe = |tool: &&Value| {
        tools
            .iter()
            .filter(|other| other["name"] == tool["name"])
            .all(is_read_only)
    };
    let required = |tool: &Value| {
        tool["inputSchema"]["required"]
            .as_array()
            .cloned()
            .unwrap_or_default()
    };
    let mut readers: Vec<&Value> = tools.iter().filter(is_safe).collect();
    readers.sort_by_key(|tool| (tool["name"] != *contract.call.name, required(tool).len()));
    let pair = |tool: &Value| {
        let properties = &tool["inputSchema"]["properties"];
        let (name, value) = properties
            .as_object()?
            .iter()
            .find_map(|(name, schema)| Some((name, spoil(schema)?)))?;
        let mut arguments = if tool["name"] == *contract.call.name {
            contract.call.arguments.clone()
        } else {
            Map::new()
        };
        for name in required(tool).iter().filter_map(Value::as_str) {
            arguments
                .entry(name)
                .or_insert_with(|| example(&properties[name]));
        }
        let sound = json!({ "name": tool["name"], "arguments": arguments });
        let mut spoiled = sound.clone();
        spoiled["arguments"][name] = value;
        Some([sound, spoiled])
    };
    readers.into_iter().filter_map(pair).collect()
}

fn example(schema: &Value) -> Value {
    let given = schema["enum"].get(0).or(schema.get("minimum")).cloned();
    given.unwrap_or_else(|| match schema["type"].as_str() {
        Some("integer" | "number") => 1.into(),
        Some("boolean") => false.into(),
        _ => "probe".into(),
    })
}

/// An internal error is a crash, not a refusal.
fn refused_input(reply: Reply) -> Attempt<((), String)> {
    let is_error = reply.message["error"]["code"]
        .as_i64()
        .is_some_and(|code| code != i64::from(INTERNAL_ERROR));
    let says_no = is_error || reply.message["result"]["isError"] == true;
    verdict(
        says_no
            && reply
                .status
                .is_none_or(|status| matches!(status, 200 | 400 | 404 | 422)),
        &reply,
    )
}

fn refused_token(reply: Reply) -> Attempt<((), String)> {
    verdict(matches!(reply.status, Some(401 | 403)), &reply)
}

fn verdict(is_refused: bool, reply: &Reply) -> Attempt<((), String)> {
    if is_refused {
        Ok(((), reply.describe()))
    } else {
        Err(format!("expected a refusal, and got {}", reply.describe()))
    }
}

/// `may_call` says that the contract's call is read-only and works. A server may list its tools to anyone.
pub fn check_tokens(
    client: &mut Client,
    contract: &Contract,
    proof: &mut Proof,
    is_http: bool,
    may_call: bool,
) {
    if !is_http || client.token.is_none() {
        let why = if is_http {
            "the contract has no authorization"
        } else {
            "stdio carries no token"
        };
        return [NO_TOKEN, WRONG_TOKEN, EXPIRED_TOKEN, MISSING_SCOPE]
            .into_iter()
            .for_each(|check| proof.skip(check, why));
    }
    let call = json!({ "name": contract.call.name, "arguments": contract.call.arguments });
    let (method, params) = if may_call {
        ("tools/call", call)
    } else {
        ("tools/list", json!({}))
    };
    let ask =
        |client: &mut Client, token: Option<&str>| client.request_as(token, method, params.clone());
    proof.record(NO_TOKEN, ask(client, None).and_then(refused_token));
    proof.record(
        WRONG_TOKEN,
        ask(client, Some(MADE_UP_TOKEN)).and_then(refused_token),
    );

    let named = |variable: &Option<String>| {
        variable
            .as_deref()
            .filter(|name| !name.is_empty())
            .map(secret)
    };
    match named(&contract.authorization.expired_secret_storage) {
        None => proof.skip(EXPIRED_TOKEN, "the contract has no expiredSecretStorage"),
        Some(token) => {
            proof.record(
                EXPIRED_TOKEN,
                token
                    .and_then(|token| ask(client, Some(&token)))
                    .and_then(refused_token),
            );
        }
    }
    let Some(token) = named(&contract.authorization.underscoped_secret_storage) else {
        return proof.skip(
            MISSING_SCOPE,
            "the contract has no underscopedSecretStorage",
        );
    };
    // Trying a write could write. So the token must be refused the read, or be offered no writing tool.
    let outcome = token.and_then(|token| match ask(client, Some(&token))? {
        reply if reply.status == Some(403) => verdict(true, &reply),
        _ if !proof.tools.iter().all(is_read_only)
            && list_tools(client, Some(&token))?.iter().all(is_read_only) =>
        {
            Ok(((), "it is offered no writing tool".into()))
        }
        reply => verdict(false, &reply),
    });
    proof.record(MISSING_SCOPE, outcome);
}
