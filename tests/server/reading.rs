//! The context, lists and partial reads.

use crate::support::*;

const SEED: [&str; 6] = [
    "21st-design",
    "cloud-chat-context",
    "fluent-snippets",
    "design-architecture",
    DOC,
    SKILL,
];

#[test]
fn the_context_has_the_old_format_and_follows_its_text() {
    let server = TestServer::start();
    let owner = server.owner();
    let parts = SEED
        .map(|id| owner.read(id))
        .map(|entry| format!("# {}\n\n{}", text(&entry["title"]), text(&entry["content"])));
    let context = owner.call("get_agent_context", json!({}));
    assert_eq!(
        (text(&context["content"]), &context["entries"]),
        (parts.join("\n\n---\n\n"), &json!(SEED))
    );
    assert_eq!(
        owner.call("get_agent_context", json!({ "includeSkills": false }))["content"],
        parts[..5].join("\n\n---\n\n")
    );

    let known = json!({ "knownRevision": context["revision"] });
    owner.create("create_document", "aside", "not core");
    assert_eq!(
        owner.call("get_agent_context", known.clone()),
        json!({ "revision": context["revision"], "unchanged": true })
    );
    owner.put(DOC, "changed");
    assert_ne!(
        owner.call("get_agent_context", known)["revision"],
        context["revision"]
    );

    let index =
        text(&owner.call("get_agent_context", json!({ "skillDetail": "index" }))["content"]);
    assert!(
        index.contains(SKILL)
            && index.contains("design_read_entry")
            && !index.contains("Prüfliste")
    );
}

#[test]
fn the_text_block_is_complete_too() {
    let server = TestServer::start();
    for (tool, arguments) in [
        ("read_entry", json!({ "id": DOC })),
        ("get_agent_context", json!({})),
    ] {
        let result = server
            .owner()
            .post(&[], &call(tool, arguments).to_string())
            .json()["result"]
            .take();
        let block = text(&result["content"][0]["text"]);
        let (fields, content) = block.split_once("\n\n").unwrap();
        assert_eq!(
            merged(
                serde_json::from_str(fields).unwrap(),
                json!({ "content": content })
            ),
            result["structuredContent"]
        );
    }
}

#[test]
fn a_long_context_says_how_to_page_and_reports_a_change_between_pages() {
    let server = TestServer::start();
    let owner = server.owner();
    assert!(
        owner
            .call("get_agent_context", json!({}))
            .get("notice")
            .is_none()
    );
    owner.put(DOC, &"Größe 😀\n".repeat(4000));
    let whole = owner.call("get_agent_context", json!({}));
    assert_has(text(&whole["notice"]), &["maxBytes"]);
    assert_eq!(
        whole.as_object().unwrap().keys().next_back().unwrap(),
        "content"
    );

    let first = owner.call("get_agent_context", json!({ "maxBytes": 9999 }));
    let next = |page: &Value| {
        page.get("nextCursor")
            .map(|cursor| owner.call("get_agent_context", json!({ "cursor": cursor })))
    };
    let pages = std::iter::successors(Some(first.clone()), next);
    assert_eq!(
        pages.map(|page| text(&page["content"])).collect::<String>(),
        whole["content"]
    );
    owner.put(DOC, "short");
    assert_has(
        owner.refusal(
            "get_agent_context",
            json!({ "cursor": first["nextCursor"] }),
        ),
        &["changed between pages"],
    );
}

#[test]
fn a_project_adds_its_entries_to_the_shared_ones() {
    let server = TestServer::start();
    let owner = server.owner();
    for project in ["alpha", "beta"] {
        owner.write("create_document", json!({ "id": project, "title": "t", "description": "d", "content": "Zebra", "core": true, "project": project }));
    }
    let context = |arguments| owner.call("get_agent_context", arguments)["entries"].take();
    assert_eq!(context(json!({})), json!(SEED));
    assert_eq!(
        context(json!({ "project": "beta" })),
        json!([&SEED[..5], &["beta", SKILL]].concat())
    );
    assert_eq!(
        column(&owner.call("list_entries", json!({}))["entries"], "id")[6..],
        ["alpha", "beta"]
    );
    assert_eq!(
        column(
            &owner.call("list_entries", json!({ "project": "beta" }))["entries"],
            "id"
        )[5..],
        [SKILL, "beta"]
    );
    assert_eq!(
        column(
            &owner.call("search", json!({ "query": "zebra" }))["results"],
            "id"
        ),
        ["alpha", "beta"]
    );
    assert_eq!(
        column(
            &owner.call("search", json!({ "query": "zebra", "project": "alpha" }))["results"],
            "id"
        ),
        ["alpha"]
    );
}

#[test]
fn lists_filter_and_page_and_an_unknown_id_gets_suggestions() {
    let server = TestServer::start();
    let owner = server.owner();
    let first = owner.call("list_entries", json!({ "limit": 4 }));
    let rest = owner.call("list_entries", json!({ "cursor": first["nextCursor"] }));
    assert_eq!(
        [
            column(&first["entries"], "id"),
            column(&rest["entries"], "id")
        ]
        .concat(),
        SEED
    );
    assert_eq!(
        column(
            &owner.call("list_entries", json!({ "kind": "skill" }))["entries"],
            "id"
        ),
        [SKILL]
    );
    let file = server.dir.read("data/documents/21st-design.json");
    assert_eq!(
        (
            text(&first["entries"][0]["revision"]),
            &first["entries"][0]["bytes"]
        ),
        (sha256(&file), &json!(file.len()))
    );
    assert_has(
        owner.refusal("read_entry", json!({ "id": "design-architektur" })),
        &["Did you mean design-architecture"],
    );
}

#[test]
fn a_partial_read_is_an_excerpt_with_a_warning() {
    let server = TestServer::start();
    let owner = server.owner();
    owner.put(
        DOC,
        "# A\n```\n# code\n```\n## Übergabe\ntext\n### Deep\nmore\n## C\nend\n",
    );
    let outline = owner.call("read_entry", json!({ "id": DOC, "outline": true }));
    let section = owner.call("read_entry", json!({ "id": DOC, "section": "übergabe" }));
    assert_eq!(outline["excerpt"], "# A\n## Übergabe\n### Deep\n## C\n");
    assert_eq!(section["excerpt"], "## Übergabe\ntext\n### Deep\nmore\n");
    assert!([outline, section].iter().all(
        |read| read.get("content").is_none() && text(&read["notice"]).contains("Never send it")
    ));
    assert_has(
        owner.refusal("read_entry", json!({ "id": DOC, "section": "D" })),
        &["no heading", "## C"],
    );
}

#[test]
fn the_research_tools_cite_the_view() {
    assert_eq!(
        TestServer::start()
            .owner()
            .rpc("tools/call", json!({ "name": "search" }))["error"]["code"],
        -32602
    );
    let server = TestServer::with(&[
        ("LS_DESIGN_RESEARCH_TOOLS", "yes"),
        ("LS_DESIGN_PUBLIC_URL", "https://own.example"),
    ]);
    let call = |name, arguments| {
        let result = server.owner().rpc(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        )["result"]
            .take();
        assert_eq!(
            text(&result["content"][0]["text"]),
            result["structuredContent"].to_string()
        );
        result["structuredContent"].clone()
    };
    let hit = call("search", json!({ "query": "Hero Ticker" }))["results"][0].take();
    assert_eq!(
        hit["url"],
        "https://own.example/ui/entries/design-architecture"
    );
    assert_eq!(
        call("fetch", json!({ "id": hit["id"] })),
        merged(
            hit,
            json!({ "text": server.owner().read("design-architecture")["content"] })
        )
    );
}

#[test]
fn a_long_entry_is_read_in_pages_that_are_excerpts() {
    let server = TestServer::start();
    let owner = server.owner();
    let content = "Größe 😀\n".repeat(300);
    owner.put(DOC, &content);
    let read = |more| owner.try_call("read_entry", merged(json!({ "id": DOC }), more));
    let first = read(json!({ "maxBytes": 1001 })).unwrap();
    let next = |page: &Value| read(json!({ "cursor": page.get("nextCursor")? })).ok();
    let mut joined = String::new();
    for page in std::iter::successors(Some(first.clone()), next) {
        assert!(page.get("content").is_none() && text(&page["excerpt"]).len() <= 1001);
        assert_has(text(&page["notice"]), &["only an excerpt"]);
        joined += &text(&page["excerpt"]);
    }
    assert_eq!(joined, content);
    assert_eq!(
        read(json!({ "maxBytes": 99_999 })).unwrap()["content"],
        content
    );
    owner.put(DOC, "short");
    assert_has(
        read(json!({ "cursor": first["nextCursor"] })).unwrap_err(),
        &["changed between pages"],
    );
}

#[test]
fn a_skills_image_comes_as_an_image() {
    let server = TestServer::start();
    server
        .dir
        .write(&format!("data/skills/{SKILL}/logo.png"), b"\x89PNG\r\n");
    server.dir.write(
        &format!("data/skills/{SKILL}/big.png"),
        vec![0x89; (1 << 20) + 1],
    );
    let read = call("read_entry", json!({ "id": SKILL, "file": "logo.png" }));
    let result = server.owner().post(&[], &read.to_string()).json()["result"].take();
    assert_eq!(
        result["content"][1],
        json!({ "type": "image", "data": "iVBORw0K", "mimeType": "image/png" })
    );
    assert_eq!(
        result["structuredContent"]["revision"],
        sha256(b"\x89PNG\r\n")
    );
    assert_has(
        server
            .owner()
            .refusal("read_entry", json!({ "id": SKILL, "file": "big.png" })),
        &["1 MiB"],
    );
}
