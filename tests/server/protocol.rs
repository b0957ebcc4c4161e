//! HTTP and JSON-RPC as the old server's clients know them.

mod unusual;

use crate::support::*;

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

#[test]
fn health_is_to_the_letter() {
    let server = TestServer::start();
    assert_eq!(
        server.get("/health?now=1").body,
        r#"{"status":"ok","entries":6,"writesEnabled":true}"#
    );
    let mut wire = server.wire();
    assert_eq!(wire.request("HEAD /health", &[], "").unwrap().status, 200);
    assert_eq!(wire.request("GET /health", &[], "").unwrap().status, 200);
}

#[test]
fn with_nothing_configured_there_are_no_other_routes() {
    let server = TestServer::start();
    for line in [
        "GET /nope",
        "GET /ui/",
        "POST /oauth/register",
        "GET /.well-known/oauth-authorization-server",
        "GET /docs/../Cargo.toml",
    ] {
        let reply = server.http(line, &[], "");
        assert_eq!(
            (reply.status, reply.json()["error"].is_string()),
            (404, true),
            "{line}"
        );
    }
    assert_eq!(server.get("/").header("Location"), Some("/docs/"));
}

#[test]
fn the_token_is_checked_first() {
    let server = TestServer::start();
    let (near, basic) = (format!("Bearer {TOKEN}0"), format!("Basic {TOKEN}"));
    for headers in [
        &[][..],
        &[("Authorization", &*near)],
        &[("Authorization", &basic)],
        &[("Origin", "https://evil.example")],
    ] {
        for line in [
            "POST /mcp".into(),
            "GET /mcp/".into(),
            "DELETE /mcp".into(),
            format!("POST /mcp?access_token={TOKEN}"),
        ] {
            let reply = server.http(&line, headers, "{");
            assert_eq!(
                (reply.status, &*reply.body, reply.header("WWW-Authenticate")),
                (401, r#"{"error":"unauthorized"}"#, Some("Bearer"))
            );
        }
    }
    let bearer = [("authorization", &*format!("bEARER {TOKEN}"))];
    assert_eq!(server.http("POST /mcp/", &bearer, PING).status, 200);
    for line in ["GET /mcp", "DELETE /mcp"] {
        let reply = server.http(line, &bearer, "");
        assert_eq!((reply.status, reply.header("Allow")), (405, Some("POST")));
    }
}

#[test]
fn only_known_origins_pass() {
    let server = TestServer::with(&[
        (
            "LS_DESIGN_ALLOWED_ORIGINS",
            "https://a.example, https://B.example/",
        ),
        ("LS_DESIGN_PUBLIC_URL", "https://own.example/"),
    ]);
    let status = |origin| server.owner().post(&[("Origin", origin)], PING).status;
    assert_eq!(
        [
            "https://b.example",
            "https://own.example",
            "http://localhost:3000",
            "http://[::1]",
            "https://claude.ai"
        ]
        .map(status),
        [200; 5]
    );
    assert_eq!(
        [
            "null",
            "http://own.example",
            "https://claude.ai.evil.example",
            "http://localhost.evil.example"
        ]
        .map(status),
        [403; 4]
    );
}

#[test]
fn pages_on_allowed_origins_may_call_mcp_and_the_oauth_api() {
    const OWN: &str = "https://a.example";
    const OTHER: &str = "https://other.example";
    let server = TestServer::with(&[
        ("LS_DESIGN_ALLOWED_ORIGINS", OWN),
        ("LS_DESIGN_OAUTH_ENABLED", "true"),
    ]);
    let shared_with = |reply: &Reply| {
        assert_eq!(reply.header("Access-Control-Allow-Credentials"), None);
        reply
            .header("Access-Control-Allow-Origin")
            .map(String::from)
    };
    let preflight = |origin, method, path| {
        let headers = [
            ("Origin", origin),
            ("Access-Control-Request-Method", method),
            ("Access-Control-Request-Headers", "authorization,mcp-name"),
        ];
        server.http(&format!("OPTIONS {path}"), &headers, "")
    };
    for (method, path, status) in [
        ("POST", "/mcp", 401),
        ("GET", "/.well-known/oauth-protected-resource/mcp", 200),
        ("GET", "/.well-known/oauth-authorization-server", 200),
        ("POST", "/oauth/register", 400),
        ("POST", "/oauth/token", 400),
    ] {
        let allowed = preflight(OWN, method, path);
        assert_eq!(
            (allowed.status, shared_with(&allowed)),
            (204, Some(OWN.into()))
        );
        assert_has(&allowed.head, &[method, "authorization,mcp-name"]);
        let refused = preflight(OTHER, method, path);
        assert_eq!((refused.status, shared_with(&refused)), (403, None));

        let from = |origin| server.http(&format!("{method} {path}"), &[("Origin", origin)], "");
        let reply = from(OWN);
        assert_eq!(
            (reply.status, shared_with(&reply)),
            (status, Some(OWN.into()))
        );
        let exposed = reply.header("Access-Control-Expose-Headers").unwrap();
        assert_has(exposed, &["WWW-Authenticate"]);
        assert_eq!(shared_with(&from(OTHER)), None);
    }
    let answer = server.owner().post(&[("Origin", OWN)], PING);
    assert_eq!(
        (answer.status, shared_with(&answer)),
        (200, Some(OWN.into()))
    );
    for path in ["/oauth/authorize", "/ui/", "/docs/"] {
        assert_eq!(shared_with(&preflight(OWN, "GET", path)), None, "{path}");
    }
}

#[test]
fn the_instructions_begin_with_the_call_for_the_brief() {
    let server = TestServer::start();
    let greeting = server.owner().rpc("initialize", json!({}));
    let instructions = text(&greeting["result"]["instructions"]);
    let start: String = instructions.chars().take(250).collect();
    assert_has(
        start,
        &["design_get_agent_context", "brief: true", "nextCursor"],
    );
}

#[test]
fn a_cursor_that_was_never_given_is_refused() {
    let server = TestServer::start();
    let params = json!({ "cursor": "?", "uri": format!("skill://{SKILL}") });
    for method in [
        "tools/list",
        "prompts/list",
        "resources/list",
        "resources/templates/list",
        "resources/directory/read",
        "skills/list",
    ] {
        let error = server.owner().rpc(method, params.clone())["error"].take();
        assert_eq!(error["code"], -32602, "{method}");
        assert_has(text(&error["message"]), &["cursor"]);
    }
}

#[test]
fn a_placeholder_that_the_client_left_unfilled_counts_as_absent() {
    let server = TestServer::start();
    let context = |arguments: Value| {
        let params = json!({ "name": "design_context", "arguments": arguments });
        server.owner().rpc("prompts/get", params)
    };
    let plain = context(json!({}));
    assert!(plain["result"]["messages"].is_array());
    for project in ["$1", "$ARGUMENTS", "", " "] {
        assert_eq!(context(json!({ "project": project })), plain, "{project}");
    }
    assert_eq!(
        context(json!({ "project": "a$1" }))["error"]["code"],
        -32602
    );
}

#[test]
fn the_framing_follows_accept() {
    let server = TestServer::start();
    let answer = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;
    for headers in [
        &[][..],
        &[("Accept", "*/*")],
        &[("Accept", "application/json, text/event-stream")],
    ] {
        let reply = server.owner().post(headers, PING);
        assert_eq!(
            (reply.header("Content-Type"), &reply.body),
            (
                Some("text/event-stream"),
                &format!("event: message\ndata: {answer}\n\n")
            )
        );
    }
    let reply = server
        .owner()
        .post(&[("Accept", "Application/JSON; q=0.9")], PING);
    assert_eq!(
        (reply.header("Content-Type"), &*reply.body),
        (Some("application/json"), answer)
    );
    let reply = server.owner().post(
        &[],
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
    );
    assert_eq!((reply.status, &*reply.body), (202, ""));
}

#[test]
fn versions_are_negotiated() {
    let server = TestServer::start();
    let agreed = |version| {
        text(
            &server
                .owner()
                .rpc("initialize", json!({ "protocolVersion": version }))["result"]["protocolVersion"],
        )
    };
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        assert_eq!(agreed(version), version);
    }
    assert_eq!([STATELESS, "1999"].map(agreed), ["2025-11-25"; 2]);
    assert_eq!(
        server
            .owner()
            .post(&[("MCP-Protocol-Version", "2031-01-01")], PING)
            .status,
        400
    );
}

#[test]
fn ids_are_echoed_exactly_and_line_separators_escaped() {
    let server = TestServer::start();
    for id in [
        "0",
        "\"\"",
        "-1.50",
        "123456789012345678901234567890",
        r#""aü""#,
    ] {
        assert_has(
            server
                .owner()
                .post(&[], &PING.replace(":1,", &format!(":{id},")))
                .body,
            &[&format!(r#""id":{id},"#)],
        );
    }
    let odd = "a\u{85}b\u{2028}c\u{2029}";
    server.owner().put(DOC, odd);
    let reply = server.owner().post(
        &[],
        &merged(
            call("read_entry", json!({ "id": DOC })),
            json!({ "id": odd }),
        )
        .to_string(),
    );
    assert!(!reply.body.contains(['\u{85}', '\u{2028}', '\u{2029}']));
    assert_eq!(reply.json()["result"]["structuredContent"]["content"], odd);
}

#[test]
fn each_kind_of_bad_message_has_its_error() {
    let server = TestServer::start();
    let nested = |depth: usize| {
        PING.replace(
            '}',
            &format!(
                r#","params":{{"a":{}{}}}}}"#,
                "[".repeat(depth - 2),
                "]".repeat(depth - 2)
            ),
        )
    };
    assert!(server.owner().post(&[], &nested(128)).json()["result"].is_object());
    for (body, code) in [
        ("{".into(), -32700),
        (String::new(), -32700),
        ("7".into(), -32600),
        ("[]".into(), -32600),
        (PING.replace("2.0", "1.0"), -32600),
        (PING.replace(":1,", ":null,"), -32600),
        (nested(129), -32600),
        (nested(1_000_000), -32600),
        (request("nope", json!({})).to_string(), -32601),
        (request("tools/call", json!([])).to_string(), -32602),
        (request("tools/call", json!({})).to_string(), -32602),
        (call("nope", json!({})).to_string(), -32602),
        (call("search", json!([])).to_string(), -32602),
        (
            request("resources/list", json!({ "cursor": "?" })).to_string(),
            -32602,
        ),
        (
            request(
                "resources/read",
                json!({ "uri": "ls-design://entries/../manifest.json" }),
            )
            .to_string(),
            -32002,
        ),
    ] {
        assert_eq!(
            server.owner().post(&[], &body).json()["error"]["code"],
            code,
            "{body:.80}"
        );
    }
}

#[test]
fn batches_are_bounded_and_only_for_early_versions() {
    let server = TestServer::start();
    let batch = format!(r#"[{PING},{{"jsonrpc":"2.0","method":"notifications/initialized"}},7]"#);
    let answers = server.owner().post(&[], &batch).json();
    assert_eq!(
        (
            answers.as_array().unwrap().len(),
            &answers[0]["result"],
            &answers[1]["error"]["code"]
        ),
        (2, &json!({}), &json!(-32600))
    );
    assert_eq!(
        server
            .owner()
            .post(&[("MCP-Protocol-Version", "2025-06-18")], &batch)
            .status,
        400
    );
    assert_has(
        server
            .owner()
            .post(&[], &format!("[{}]", [PING; 33].join(",")))
            .body,
        &["-32600", "32 messages"],
    );
}

/// To refresh the file after a change that was meant: `UPDATE_FIXTURES=1 cargo test`.
#[test]
fn the_tool_list_is_the_reviewed_one_in_both_eras() {
    let server = TestServer::with(&[("LS_DESIGN_RESEARCH_TOOLS", "on")]);
    let (tools, file) = (
        server.owner().rpc("tools/list", json!({}))["result"]["tools"].take(),
        format!("{FIXTURES}/tools.json"),
    );
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        server.dir.write(&file, format!("{tools:#}\n"));
    }
    assert_eq!(format!("{tools:#}\n"), server.dir.read(&file));
    assert_eq!(
        server.owner().stateless("tools/list", json!({})).json()["result"]["tools"],
        tools
    );

    let names = column(&tools, "name");
    assert_eq!(std::collections::HashSet::<_>::from_iter(&names).len(), 17);
    assert_has(
        include_str!("../../docs/reference.md"),
        &names.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let paid_for = |tool: &Value| json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"] });
    assert!(
        Value::from_iter(tools.as_array().unwrap().iter().map(paid_for))
            .to_string()
            .len()
            < 11_000
    );
    assert!(
        ["$schema", "$ref", "anyOf", "\"const\"", "\"type\":["]
            .iter()
            .all(|form| !tools.to_string().contains(form))
    );
}

#[test]
fn arguments_are_taken_as_real_clients_send_them() {
    let server = TestServer::start();
    let owner = server.owner();
    let loose = json!({ "query": "Vorlage", "limit": "2", "kind": "", "project": null, "includeArchived": "False", "wait_for_previous": true });
    assert_eq!(
        column(&owner.call("search", loose)["results"], "id").len(),
        2
    );
    for (arguments, words) in [
        (json!({ "query": "a", "limt": 1 }), ["limt", "limit"]),
        (json!({ "query": "a", "limit": 51 }), ["limit", "1 to 50"]),
        (json!({ "query": "a", "limit": 1.5 }), ["limit", "whole"]),
        (json!({ "query": "ä".repeat(501) }), ["query", "500"]),
        (json!({ "query": 5 }), ["query", "string"]),
        (json!({}), ["query", "required"]),
    ] {
        assert_has(owner.refusal("search", arguments), &words);
    }
}

#[test]
fn resources_are_paged_and_readable() {
    let dir = Scratch::new();
    for number in 0..120 {
        dir.write(&format!("in/n{number}.md"), "text");
    }
    dir.run(&["import", "in"]).ok();
    let server = TestServer::on(&dir, &[]);
    let first = server.owner().rpc("resources/list", json!({}))["result"].take();
    let second = server
        .owner()
        .rpc("resources/list", json!({ "cursor": first["nextCursor"] }))["result"]
        .take();
    assert_eq!(
        (
            column(&first["resources"], "uri").len(),
            column(&second["resources"], "uri").len()
        ),
        (100, 26)
    );
    assert!(second.get("nextCursor").is_none());
    let contents = server.owner().rpc(
        "resources/read",
        json!({ "uri": first["resources"][0]["uri"] }),
    )["result"]["contents"]
        .take();
    assert_eq!(
        (&contents[0]["mimeType"], text(&contents[0]["text"])),
        (
            &json!("application/json"),
            dir.read("data/documents/21st-design.json")
        )
    );
    assert_has(
        server
            .owner()
            .rpc("resources/templates/list", json!({}))
            .to_string(),
        &["ls-design://entries/{id}"],
    );
}

#[test]
fn prompts_and_completion() {
    let server = TestServer::start();
    let owner = server.owner();
    assert_eq!(
        column(
            &owner.rpc("prompts/list", json!({}))["result"]["prompts"],
            "name"
        ),
        ["design_context", SKILL]
    );
    let prompt = |name| {
        owner.rpc("prompts/get", json!({ "name": name }))["result"]["messages"][0]["content"]["text"].take()
    };
    assert_eq!(
        prompt("design_context"),
        owner.call("get_agent_context", json!({}))["content"]
    );
    assert_eq!(prompt(SKILL), owner.read(SKILL)["content"]);
    assert_eq!(
        owner.rpc("prompts/get", json!({ "name": DOC }))["error"]["code"],
        -32602
    );
    let asked = json!({ "ref": { "type": "ref/resource", "uri": "ls-design://entries/{id}" }, "argument": { "name": "id", "value": "des" } });
    assert_eq!(
        owner.rpc("completion/complete", asked)["result"]["completion"]["values"],
        json!(["design-architecture", "21st-design"])
    );
    for id in [DOC, SKILL] {
        owner.set_metadata(id, json!({ "project": "bakery" }));
    }
    let asked = json!({
        "ref": { "type": "ref/prompt", "name": "design_context" },
        "argument": { "name": "project", "value": "B" },
    });
    assert_eq!(
        owner.rpc("completion/complete", asked)["result"]["completion"]["values"],
        json!(["bakery"])
    );
}
