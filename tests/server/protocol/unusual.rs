//! Requests that few clients send, each of which the server has a special case for.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use super::PING;
use crate::support::*;

#[test]
fn a_head_may_begin_with_a_blank_line_or_name_the_whole_url() {
    let server = TestServer::start();
    for line in ["\r\nGET /health", "GET http://test/health"] {
        assert_eq!(server.http(line, &[], "").status, 200, "{line}");
    }
}

#[test]
fn an_unknown_expectation_is_refused() {
    let server = TestServer::start();
    let headers = [("Expect", "100-continue"), ("Expect", "more")];
    assert_eq!(server.http("GET /health", &headers, "").status, 417);
}

#[test]
fn a_byte_order_mark_an_empty_cursor_and_null_arguments_count_as_absent() {
    let server = TestServer::start();
    for body in [
        format!("\u{feff}{PING}"),
        request("tools/list", json!({ "cursor": "" })).to_string(),
        call("list_entries", Value::Null).to_string(),
    ] {
        let answer = server.owner().post(&[], &body).json();
        assert!(answer["result"].is_object(), "{answer}");
        assert_eq!(answer["result"].get("isError"), None);
    }
}

#[test]
fn a_response_from_a_client_is_dropped() {
    let server = TestServer::start();
    let response = r#"{"jsonrpc":"2.0","id":1,"result":null}"#;
    assert_eq!(server.owner().post(&[], response).status, 202);
}

#[test]
fn neither_initialize_nor_a_stateless_request_runs_in_a_batch() {
    let server = TestServer::start();
    let batch = json!([
        request("initialize", json!({})),
        stateless("tools/list", json!({}))
    ]);
    let answers = server.owner().post(&[], &batch.to_string()).json();
    for at in 0..2 {
        assert_has(text(&answers[at]["error"]["message"]), &["part of a batch"]);
    }
}

#[test]
fn a_list_may_come_as_one_string_or_inside_a_string() {
    let server = TestServer::start();
    let owner = server.owner();
    let search = |also| owner.call("search", json!({ "query": "xyzzy", "also": also }));
    let as_list = search(json!(["Vorlage"]));
    assert!(as_list["results"][0].is_object());
    assert_eq!(search(json!("Vorlage")), as_list);
    assert_eq!(search(json!(r#"["Vorlage", " "]"#)), as_list);

    let revision = owner.put(DOC, "old");
    let edits = r#"[{"oldText": "old", "newText": "new"}]"#;
    let arguments = json!({ "id": DOC, "expectedRevision": revision, "edits": edits });
    owner.write("edit_entry", arguments);
    assert_eq!(owner.read(DOC)["content"], "new");
}

#[test]
fn half_a_surrogate_pair_is_named_as_the_fault() {
    let server = TestServer::start();
    let body = call("search", json!({ "query": "HALF" })).to_string();
    let reply = server.owner().post(&[], &body.replace("HALF", r"\ud83d"));
    assert_has(reply.body, &["`query`", "surrogate"]);
}

#[test]
fn on_stdio_an_error_without_an_id_follows_the_latest_request() {
    let dir = Scratch::new();
    let discover = stateless("server/discover", json!({}));
    dir.write("input", format!("{{\n{discover}\n{{\n"));
    let input = std::fs::File::open(dir.path("input")).unwrap();
    let output = Ran::of(dir.command(BINARY.as_str()).arg("stdio").stdin(input)).ok();
    let id = |line| {
        serde_json::from_str::<Value>(line)
            .unwrap()
            .get("id")
            .cloned()
    };
    let ids: Vec<_> = output.lines().map(id).collect();
    assert_eq!(ids, [Some(Value::Null), Some(json!(1)), None]);
}

#[test]
fn stdio_has_the_same_limit_on_subscriptions() {
    let dir = Scratch::new();
    let listen = stateless("subscriptions/listen", json!({ "notifications": {} }));
    dir.write("input", format!("{listen}\n").repeat(65));
    let input = std::fs::File::open(dir.path("input")).unwrap();
    let output = Ran::of(dir.command(BINARY.as_str()).arg("stdio").stdin(input)).ok();
    assert_eq!(output.matches("acknowledged").count(), 64);
    assert_eq!(output.matches("limit is 64").count(), 1);
}

#[test]
fn a_client_that_sends_its_whole_body_before_reading_gets_the_refusal() {
    let server = TestServer::start();
    let body = " ".repeat(8 << 20);
    assert_eq!(server.http("POST /mcp", &[], &body).status, 401);
}

#[test]
fn a_skills_executable_file_is_marked() {
    let server = TestServer::start();
    let script = format!("data/skills/{SKILL}/run.sh");
    server.dir.write(&script, "");
    std::fs::set_permissions(server.dir.path(&script), Permissions::from_mode(0o755)).unwrap();
    let skills = server.owner().rpc("skills/list", json!({})).to_string();
    assert_eq!(skills.matches(r#""design-mcp/executable":true"#).count(), 1);
}
