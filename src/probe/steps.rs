//! Steps 1 to 5: a connection that works. The transport and the token are settled before anything is sent.

use serde_json::{Value, json};

use super::child::Child;
use super::client::{Attempt, Client, Transport};
use super::contract::{Contract, Endpoint, Mode};
use super::curl::Curl;
use super::guards;
use super::proof::{AUTHORIZATION, CALL, IDENTITY, Proof, Report, TOOLS, TRANSPORT};
use crate::entry::{Timestamp, quoted};

const MAX_PAGES: usize = 100;

pub fn run(contract: &Contract, now: Timestamp) -> Report {
    let mut proof = Proof::default();
    steps(contract, &mut proof);
    let secrets: Vec<String> = contract
        .authorization
        .variables()
        .filter_map(|name| secret(name).ok())
        .collect();
    proof.report(contract, &secrets, now)
}

fn steps(contract: &Contract, proof: &mut Proof) -> Option<()> {
    let token = proof.record(AUTHORIZATION, bind(contract))?;
    let (transport, is_http) = proof.record(TRANSPORT, pin(contract, token.as_deref()))?;
    let mut client = Client::new(transport, &contract.target.protocol_version, token);

    let greeting = client.greet().map(|server| {
        let detail = format!(
            "{} {} speaks {}",
            server["name"], server["version"], contract.target.protocol_version
        );
        (server, detail)
    });
    proof.server = proof.record(IDENTITY, greeting)?;

    let token = client.token.clone();
    proof.tools = proof.record(
        TOOLS,
        list_tools(&mut client, token.as_deref()).map(|tools| {
            let readers = tools.iter().filter(|tool| is_read_only(tool)).count();
            let detail = format!("{readers} read, {} may write", tools.len() - readers);
            (tools, detail)
        }),
    )?;

    let outcome = call(&mut client, contract, &proof.tools);
    let may_call = outcome.is_ok();
    proof.record(CALL, outcome);
    guards::check_input(&mut client, contract, proof);
    guards::check_tokens(&mut client, contract, proof, is_http, may_call);
    Some(())
}

pub fn secret(variable: &str) -> Attempt<String> {
    let value = std::env::var(variable)
        .map(|value| value.trim().to_owned())
        .ok()
        .filter(|value| !value.is_empty());
    let value = value.ok_or_else(|| format!("the environment variable {variable} is not set"))?;
    if value.contains(char::is_control) {
        Err(format!("{variable} holds a control character"))
    } else {
        Ok(value)
    }
}

fn bind(contract: &Contract) -> Attempt<(Option<String>, String)> {
    if contract.authorization.mode == Mode::None {
        return Ok((None, "none, as the contract says".into()));
    }
    let name = contract
        .authorization
        .secret_storage
        .as_deref()
        .filter(|name| !name.is_empty());
    let name = name.ok_or("secretStorage names no environment variable")?;
    Ok((Some(secret(name)?), format!("the token in {name}")))
}

/// The transport, and whether it is HTTP.
type Pinned = (Box<dyn Transport>, bool);

fn pin(contract: &Contract, token: Option<&str>) -> Attempt<(Pinned, String)> {
    let holds_token = |text: &String| token.is_some_and(|token| text.contains(token));
    match contract
        .target
        .endpoint()
        .map_err(|cause| cause.to_string())?
    {
        Endpoint::Command(words) if words.iter().any(holds_token) => {
            Err("the command holds the token".into())
        }
        Endpoint::Command(words) => Ok((
            (Box::new(Child::start(&words)?), false),
            "stdio, with no shell".into(),
        )),
        Endpoint::Http(text, _) if holds_token(&text) => Err("the URL holds the token".into()),
        Endpoint::Http(_, url) if token.is_some() && !url.is_private() => {
            Err("a token never goes over plain HTTP except to loopback; use https".into())
        }
        Endpoint::Http(text, url) => {
            let secret_variables = contract
                .authorization
                .variables()
                .map(String::from)
                .collect();
            let curl = Curl {
                url: text,
                is_loopback: url.is_loopback(),
                secret_variables,
                session: None,
            };
            Ok((
                (Box::new(curl), true),
                format!("{}, following no redirect", url.origin()),
            ))
        }
    }
}

pub fn is_read_only(tool: &Value) -> bool {
    tool["access"] == "read"
}

/// As the proof lists them.
pub fn list_tools(client: &mut Client, token: Option<&str>) -> Attempt<Vec<Value>> {
    let (mut tools, mut params) = (Vec::new(), json!({}));
    for _ in 0..MAX_PAGES {
        let page = client
            .request_as(token, "tools/list", params)?
            .into_result()?;
        for tool in page["tools"]
            .as_array()
            .ok_or("the result has no list of tools")?
        {
            if !tool["name"].is_string() || !tool["inputSchema"].is_object() {
                return Err("a tool lacks its name or its input schema".into());
            }
            // A tool that does not say counts as one that writes.
            let access = if tool["annotations"]["readOnlyHint"] == true {
                "read"
            } else {
                "write"
            };
            tools.push(json!({ "name": tool["name"], "access": access, "inputSchema": tool["inputSchema"] }));
        }
        let Some(cursor) = page["nextCursor"].as_str() else {
            return Ok(tools);
        };
        params = json!({ "cursor": cursor });
    }
    Err(format!("the list has more than {MAX_PAGES} pages"))
}

fn call(
    client: &mut Client,
    Contract { call, .. }: &Contract,
    tools: &[Value],
) -> Attempt<((), String)> {
    let name = quoted(&call.name);
    let named: Vec<&Value> = tools
        .iter()
        .filter(|tool| tool["name"] == *call.name)
        .collect();
    if named.is_empty() {
        return Err(format!(
            "there is no tool {name}; name one in the contract's `call`"
        ));
    }
    if !named.into_iter().all(is_read_only) {
        return Err(format!(
            "{name} is not marked read-only, so it was not called"
        ));
    }
    client
        .request(
            "tools/call",
            json!({ "name": call.name, "arguments": call.arguments }),
        )?
        .into_result()?;
    Ok(((), format!("{name} gave a result")))
}
