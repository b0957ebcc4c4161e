//! MCP 2026-07-28: its checks, subscriptions and the skills extension.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

const DOC_URI: &str = "ls-design://entries/project-context";

#[test]
fn only_stateless_results_carry_the_new_fields() {
    let server = TestServer::start();
    for (method, params, is_cacheable) in [
        ("tools/list", json!({}), true),
        ("prompts/list", json!({}), true),
        ("resources/list", json!({}), true),
        ("resources/templates/list", json!({}), true),
        ("resources/read", json!({ "uri": DOC_URI }), true),
        ("skills/list", json!({}), true),
        (
            "resources/directory/read",
            json!({ "uri": format!("skill://{SKILL}") }),
            true,
        ),
        (
            "tools/call",
            json!({ "name": "design_list_entries" }),
            false,
        ),
    ] {
        let new = server.owner().stateless(method, params.clone()).json()["result"].take();
        let old = server.owner().rpc(method, params)["result"].take();
        assert_eq!(
            (
                &new["resultType"],
                &new["_meta"]["io.modelcontextprotocol/serverInfo"]["name"]
            ),
            (&json!("complete"), &json!("design-mcp"))
        );
        assert_eq!(
            new["ttlMs"] == 0 && new["cacheScope"] == "private",
            is_cacheable,
            "{method}"
        );
        assert!(
            ["resultType", "ttlMs", "cacheScope", "_meta"]
                .iter()
                .all(|name| old.get(name).is_none()),
            "{method}"
        );
    }
    let found = server
        .owner()
        .stateless("server/discover", json!({}))
        .json()["result"]
        .take();
    assert_eq!(
        (
            &found["supportedVersions"][0],
            &found["capabilities"]["resources"]["subscribe"]
        ),
        (&json!(STATELESS), &json!(true))
    );
}

#[test]
fn headers_must_say_what_the_body_says() {
    let server = TestServer::start();
    let body = stateless("resources/read", json!({ "uri": DOC_URI })).to_string();
    let outcome = |values: [&str; 3], body: &str| {
        let headers: Vec<_> = ["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"]
            .into_iter()
            .zip(values)
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let reply = server.owner().post(&headers, body);
        (reply.status, reply.json()["error"]["code"].as_i64())
    };
    let good = [STATELESS, "resources/read", DOC_URI];
    assert_eq!(outcome(good, &body), (200, None));
    assert_eq!(
        outcome(
            [
                good[0],
                good[1],
                &format!("=?base64?{}?=", BASE64_STANDARD.encode(DOC_URI))
            ],
            &body
        ),
        (200, None)
    );
    for (at, value) in [
        (0, ""),
        (0, "2025-11-25"),
        (1, ""),
        (1, "tools/list"),
        (2, ""),
        (2, "other"),
        (2, "=?base64?!?="),
    ] {
        let mut values = good;
        values[at] = value;
        assert_eq!(outcome(values, &body), (400, Some(-32020)), "{values:?}");
    }
    assert_eq!(
        outcome(
            ["2031-01-01", good[1], good[2]],
            &body.replace(STATELESS, "2031-01-01")
        ),
        (400, Some(-32022))
    );
    assert_eq!(
        outcome(
            good,
            &request("resources/read", json!({ "uri": DOC_URI })).to_string()
        ),
        (400, Some(-32602))
    );
}

#[test]
fn errors_have_that_revisions_codes_and_statuses() {
    let server = TestServer::start();
    for method in ["initialize", "ping", "nope"] {
        let reply = server.owner().stateless(method, json!({}));
        assert_eq!(
            (reply.status, &reply.json()["error"]["code"]),
            (404, &json!(-32601))
        );
    }
    assert_eq!(
        server
            .owner()
            .stateless(
                "resources/read",
                json!({ "uri": "ls-design://entries/nope" })
            )
            .json()["error"]["code"],
        -32602
    );
}

#[test]
fn an_error_that_answers_no_request_has_no_id() {
    let server = TestServer::start();
    for body in ["{", "7", "[]"] {
        let error = |headers| server.owner().post(headers, body).json();
        assert_eq!(
            error(&[("MCP-Protocol-Version", STATELESS)]).get("id"),
            None
        );
        assert_eq!(error(&[]).get("id"), Some(&Value::Null));
    }
}

pub fn listen(client: &Client, notifications: Value) -> Wire {
    let mut wire = client.send_stateless(
        "subscriptions/listen",
        json!({ "notifications": notifications }),
    );
    assert_eq!(wire.head().unwrap().header("X-Accel-Buffering"), Some("no"));
    let first = wire.event().unwrap();
    assert_eq!(
        (&first["method"], &first["params"]["notifications"]),
        (
            &json!("notifications/subscriptions/acknowledged"),
            &notifications
        )
    );
    wire
}

#[test]
fn a_listener_hears_what_it_follows_from_any_process() {
    let mut server = TestServer::start();
    let other = TestServer::on(&server.dir, &[]);
    let mut follower = listen(
        &server.owner(),
        json!({ "resourceSubscriptions": [DOC_URI] }),
    );
    let mut lists = listen(
        &server.owner(),
        json!({ "promptsListChanged": true, "resourcesListChanged": true }),
    );
    let updated =
        json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": 1 }, "uri": DOC_URI });
    other.owner().put("fluent-snippets", "not followed");
    other.owner().put(DOC, "by a process");
    assert_eq!(follower.event().unwrap()["params"], updated);
    server
        .dir
        .write("data/documents/project-context.md", "by hand");
    assert_eq!(follower.event().unwrap()["params"], updated);

    other.owner().create("create_skill", "neu", "");
    assert_eq!(
        [(); 2].map(|()| text(&lists.event().unwrap()["method"])),
        [
            "notifications/resources/list_changed",
            "notifications/prompts/list_changed"
        ]
    );
    other.owner().write(
        "write_skill_file",
        json!({ "id": "neu", "file": "a.md", "content": "" }),
    );
    assert_eq!(
        lists.event().unwrap()["method"],
        "notifications/resources/list_changed"
    );
    other
        .owner()
        .put("neu", "---\nname: neu\ndescription: Anders\n---\n");
    assert_eq!(
        lists.event().unwrap()["method"],
        "notifications/resources/list_changed"
    );

    server.signal("TERM");
    assert_eq!(lists.event().unwrap()["result"]["resultType"], "complete");
    assert_eq!(lists.event(), None);
    drop((lists, follower));
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_listener_hears_nothing_of_projects_that_it_cannot_see() {
    let server = TestServer::start();
    let owner = server.owner();
    let create = |id: &str, project: &str| {
        let skill =
            json!({ "id": id, "title": id, "description": "d", "content": "", "project": project });
        owner.write("create_skill", skill);
    };
    create("hidden", "beta");
    let anna = server.client(&server.add_token(&["anna", "--project", "alpha"]));
    let followed = ["ls-design://entries/hidden", "skill://hidden/a.md", DOC_URI];
    let all = json!({ "promptsListChanged": true, "resourcesListChanged": true, "resourceSubscriptions": followed });
    let mut limited = listen(&anna, all);
    let mut unlimited = listen(&owner, json!({ "resourcesListChanged": true }));

    // Once the owner has heard of the file, every stream can know of it.
    owner.write(
        "write_skill_file",
        json!({ "id": "hidden", "file": "a.md", "content": "a" }),
    );
    unlimited.event().unwrap();
    owner.put("hidden", "changed");
    create("hidden-too", "beta");
    for content in ["one", "two"] {
        owner.put(DOC, content);
        assert_eq!(limited.event().unwrap()["params"]["uri"], DOC_URI);
    }

    server.dir.run(&["token", "revoke", "anna"]).ok();
    assert_eq!(limited.event().unwrap()["result"]["resultType"], "complete");
}

#[test]
fn streams_are_capped_and_starve_nobody() {
    let server = TestServer::start();
    let mut streams: Vec<Wire> = (0..64)
        .map(|_| listen(&server.owner(), json!({})))
        .collect();
    let one_more = || {
        server
            .owner()
            .stateless("subscriptions/listen", json!({ "notifications": {} }))
    };
    assert_has(one_more().body, &["limit is 64"]);
    assert_eq!(server.owner().put(DOC, "still"), sha256("still"));
    streams.pop();
    eventually(|| one_more().status == 200);
}

#[test]
fn skills_are_served_with_digests_that_match() {
    let server = TestServer::start();
    let owner = server.owner();
    server.dir.write(
        "in/bilder/SKILL.md",
        "---\nname: bilder\ndescription: >\n  Zwei\n  Zeilen\nmetadata: {v: 1}\n---\nText",
    );
    server
        .dir
        .write("in/bilder/assets/grün 1.png", [0xff, 0, 1]);
    server.dir.run(&["import", "in"]).ok();
    let bomb = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect::<String>();
    owner.create("create_skill", "plain", "Nur Text");
    owner.create(
        "create_skill",
        "bomb",
        &format!("---\nname: bomb\na0: &a0 x\n{bomb}---\n"),
    );
    assert_has(
        text(&owner.create("create_skill", "no--name", "")["notice"]),
        &["skills/list leaves it out"],
    );

    let result = |method, params| owner.stateless(method, params).json()["result"].take();
    let skills = result("skills/list", json!({}))["skills"].take();
    assert_eq!(
        column(&skills, "uri"),
        [SKILL, "bilder", "plain", "bomb"].map(|name| format!("skill://{name}/SKILL.md"))
    );
    assert_eq!(
        skills[1]["frontmatter"],
        json!({ "name": "bilder", "description": "Zwei Zeilen\n", "metadata": { "v": "1" } })
    );
    assert_eq!(
        skills[2]["frontmatter"],
        json!({ "name": "plain", "description": "About it" })
    );
    assert_eq!(owner.read("plain")["revision"], sha256("Nur Text"));
    for skill in skills.as_array().unwrap() {
        assert_eq!(
            result("skills/get", json!({ "uri": skill["uri"] }))["skill"],
            *skill
        );
        for file in skill["resources"].as_array().unwrap() {
            let read =
                result("resources/read", json!({ "uri": file["uri"] }))["contents"][0].take();
            let bytes = read["text"].as_str().map_or_else(
                || BASE64_STANDARD.decode(text(&read["blob"])).unwrap(),
                Vec::from,
            );
            assert_eq!(
                (format!("sha256:{}", sha256(&bytes)), json!(bytes.len())),
                (text(&file["digest"]), file["size"].clone())
            );
        }
    }
    let children = |uri| {
        column(
            &result("resources/directory/read", json!({ "uri": uri }))["resources"],
            "uri",
        )
    };
    assert_eq!(
        children("skill://bilder"),
        ["skill://bilder/SKILL.md", "skill://bilder/assets"]
    );
    assert_eq!(
        children("skill://bilder/assets"),
        ["skill://bilder/assets/gr%C3%BCn%201.png"]
    );
    for (method, uri) in [
        ("skills/get", "skill://no--name/SKILL.md"),
        ("resources/directory/read", "skill://bilder/SKILL.md"),
        ("resources/read", "skill://bilder/%2e%2e/plain/SKILL.md"),
    ] {
        assert_eq!(
            owner.stateless(method, json!({ "uri": uri })).json()["error"]["code"],
            -32602,
            "{uri}"
        );
    }
}

#[test]
fn a_subscription_cannot_multiply_its_own_text() {
    let server = TestServer::start();
    let twice = json!({ "notifications": { "resourceSubscriptions": [DOC_URI, DOC_URI] } });
    let mut wire = server
        .owner()
        .send_stateless("subscriptions/listen", twice.clone());
    wire.head().unwrap();
    assert_eq!(
        wire.event().unwrap()["params"]["notifications"]["resourceSubscriptions"],
        json!([DOC_URI])
    );
    let long_id = merged(
        stateless("subscriptions/listen", twice),
        json!({ "id": "x".repeat(300) }),
    );
    let headers = [
        ("MCP-Protocol-Version", STATELESS),
        ("Mcp-Method", "subscriptions/listen"),
    ];
    assert_has(
        server.owner().post(&headers, &long_id.to_string()).body,
        &["256 bytes"],
    );
}

#[test]
fn a_folder_filled_past_the_limit_by_hand_costs_only_its_skill() {
    let server = TestServer::start();
    server.owner().create("create_skill", "full", "");
    for number in 0..512 {
        server.dir.write(&format!("data/skills/full/{number}"), "");
    }
    let ask = |method, params| server.owner().stateless(method, params).json();
    assert_eq!(
        column(&ask("skills/list", json!({}))["result"]["skills"], "uri"),
        [format!("skill://{SKILL}/SKILL.md")]
    );
    assert_eq!(
        column(
            &ask("resources/list", json!({}))["result"]["resources"],
            "uri"
        )
        .len(),
        8
    );
    assert_has(
        ask("skills/get", json!({ "uri": "skill://full/SKILL.md" })).to_string(),
        &["512 files"],
    );
}
