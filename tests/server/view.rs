//! The pages over HTTP. `tests/clients/` drives them in Chromium.

mod changes;
mod finding;
mod limits;
mod people;
mod project;
mod reading;
mod rendering;
mod review;
pub mod visitor;
mod writing;

use crate::support::*;
use visitor::{ON, sign_in};

#[test]
fn the_manual_uses_the_public_url_and_reveals_no_entry() {
    let server = TestServer::with(&[("LS_DESIGN_PUBLIC_URL", "https://own.example")]);
    let front = server.get("/docs").body;
    assert_has(
        &front,
        &[
            "https://own.example/mcp",
            "design_update_entry",
            "mcp-remote",
            "bearer_token_env_var",
            "mcp_toolset",
        ],
    );
    let entries = server.owner().call("list_entries", json!({}))["entries"].take();
    let hidden = [
        column(&entries, "id"),
        column(&entries, "title"),
        vec![TOKEN.into(), "design-mcp.example.com".into()],
    ]
    .concat();
    let links = |page: &str| -> Vec<String> {
        page.split("href=\"/")
            .skip(1)
            .map(|rest| format!("/{}", rest.split('"').next().unwrap()))
            .collect()
    };
    for page in links(&front)
        .iter()
        .map(|link| server.get(link.split('#').next().unwrap()))
    {
        assert!(
            hidden.iter().all(|secret| !page.body.contains(secret)),
            "{}",
            page.body
        );
        for link in links(&page.body) {
            let (path, fragment) = link.split_once('#').unwrap_or((&link, ""));
            let target = server.get(path);
            assert!(
                target.status == 200
                    && (fragment.is_empty() || target.body.contains(&format!("id=\"{fragment}\""))),
                "{link}"
            );
        }
    }
}

#[test]
fn the_cookie_opens_the_view_and_nothing_else() {
    let server = TestServer::with(&[ON, ("LS_DESIGN_PUBLIC_URL", "https://own.example")]);
    let reply = server.http(
        "POST /ui/sign-in",
        &[],
        &format!("token={TOKEN}&next=//evil.example"),
    );
    assert_has(
        reply.header("Set-Cookie").unwrap(),
        &["HttpOnly", "SameSite=Lax", "Secure", "Path=/ui"],
    );
    assert!(reply.header("Location") == Some("/ui/") && !reply.head.contains(TOKEN));

    let reply = server.http(
        "POST /ui/sign-in",
        &[],
        &format!("token={TOKEN}&next=/ui/entries/sign-off"),
    );
    assert_eq!(reply.header("Location"), Some("/ui/entries/sign-off"));

    let cookie = sign_in(&server, TOKEN);
    for path in [
        "/ui",
        "/ui/search?q=vorlage",
        "/ui/context",
        "/ui/entries/project-context",
        "/ui/entries/project-context/history",
    ] {
        assert_has(
            server
                .http(
                    &format!("GET {path}"),
                    &[("Cookie", &format!("a=b; {cookie}"))],
                    "",
                )
                .body,
            &["Projektkontext"],
        );
        assert!(
            !server
                .http(
                    &format!("GET {path}"),
                    &[("Cookie", "design_mcp_session=")],
                    ""
                )
                .body
                .contains("Projektkontext")
        );
    }
    assert_eq!(
        server.http("POST /mcp", &[("Cookie", &cookie)], "").status,
        401
    );
    assert_eq!(
        server.client(cookie.split_once('=').unwrap().1).status(),
        401
    );
    assert_eq!(
        server.http("POST /ui/sign-in", &[], "token=wrong").status,
        401
    );
    assert_eq!(
        server
            .http(
                "POST /ui/sign-in",
                &[("Origin", "https://evil.example")],
                &format!("token={TOKEN}")
            )
            .status,
        403
    );
}

#[test]
fn signing_out_or_revoking_ends_a_sign_in() {
    let server = TestServer::with(&[ON]);
    let token = server.add_token(&["anna", "--read-only"]);
    let (first, second) = (sign_in(&server, &token), sign_in(&server, &token));
    let is_in = |cookie: &str| {
        server
            .http("GET /ui/", &[("Cookie", cookie)], "")
            .body
            .contains("Sign out")
    };
    server.http("POST /ui/sign-out", &[("Cookie", &first)], "");
    assert_eq!([is_in(&first), is_in(&second)], [false, true]);
    server.dir.run(&["token", "revoke", "anna"]).ok();
    assert!(!is_in(&second));
}

#[test]
fn markdown_that_would_swell_is_shown_as_typed() {
    let server = TestServer::with(&[ON]);
    let cookie = sign_in(&server, TOKEN);
    let wide_table = format!(
        "{}\n{}\n{}\n",
        "|a".repeat(500),
        "|-".repeat(500),
        "b\n".repeat(500)
    );
    for content in [wide_table.repeat(20), ">".repeat(300_000)] {
        server.owner().put(DOC, &content);
        let page = server
            .http(
                &format!("GET /ui/entries/{DOC}"),
                &[("Cookie", &cookie)],
                "",
            )
            .body;
        assert!(
            (content.len()..5 * content.len()).contains(&page.len()),
            "{}",
            page.len()
        );
    }
}
