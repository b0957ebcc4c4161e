//! What the first release makes of limited tokens and grants.

use super::app::{App, ON};
use crate::support::*;

/// Rewrites a file as the first release does: with the fields of its fixture, and no others.
fn as_the_first_release_writes(dir: &Scratch, name: &str) -> String {
    let file = format!("data/access/{name}");
    let parse = |text: String| serde_json::from_str::<Vec<serde_json::Map<_, _>>>(&text).unwrap();
    let known = parse(dir.read(&format!("{FIXTURES}/format-1/{file}"))).remove(0);
    let mut records = parse(dir.read(&file));
    for record in &mut records {
        record.retain(|field, _| known.contains_key(field));
        assert_eq!(record.len(), known.len(), "it would miss a field");
    }
    serde_json::to_string(&records).unwrap()
}

#[test]
fn after_a_rollback_whatever_is_limited_is_unknown() {
    let server = TestServer::with(&ON);
    let app = App::new(&server, "a");
    let grant = |token: &str, access| {
        text(&app.grant(json!({ "token": token, "access": access }))["access_token"])
    };
    let full = server.add_token(&["full"]);
    let scoped = server.add_token(&["scoped", "--project", "a"]);
    let proposing = server.add_token(&["proposing", "--propose"]);
    let unlimited = [grant(&full, "write"), grant(TOKEN, "read"), full.clone()];
    let limited = [
        grant(&full, "propose"),
        grant(TOKEN, "propose"),
        grant(&scoped, "write"),
        grant(&proposing, "write"),
        scoped,
        proposing,
    ];

    // This store holds just what the first release can read.
    let rolled_back = TestServer::with(&ON);
    for name in ["tokens.json", "grants.json"] {
        let rewritten = as_the_first_release_writes(&server.dir, name);
        for dir in [&rolled_back.dir, &server.dir] {
            dir.write(&format!("data/access/{name}"), &rewritten);
        }
    }
    for token in &unlimited {
        assert_eq!(rolled_back.client(token).status(), 200);
    }
    for token in &limited {
        assert_eq!(rolled_back.client(token).status(), 401);
        // Upgraded again, it is back with its limit.
        let client = server.client(token);
        let before = client.read(DOC);
        let update = json!({ "id": DOC, "content": "neu", "expectedRevision": before["revision"] });
        let outcome = client.try_write("update_entry", update);
        assert!(outcome.is_err() || outcome.unwrap()["changed"] == false);
        assert_eq!(client.read(DOC), before);
    }
}
