//! What a page leaves out when there is too much to show, and what a browser may keep of it.

use super::rendering::create;
use super::visitor::{ON, Visitor, links};
use crate::support::*;

#[test]
fn a_large_change_is_shown_only_on_its_own_page() {
    let server = TestServer::with(&[ON]);
    let lead = Visitor::new(&server, TOKEN);
    let large = "Ein Satz.\n".repeat(300);
    server.owner().create("create_document", "lang", &large);
    let history = lead.page("entries/lang/history");
    assert!(!history.contains("Ein Satz."));
    assert_has(lead.page(&links(&history, "/change?")[0]), &["Ein Satz."]);
}

#[test]
fn a_bookmark_with_skip_still_opens_its_part_of_a_history() {
    let server = TestServer::with(&[ON]);
    let (lead, owner) = (Visitor::new(&server, TOKEN), server.owner());
    owner.create("create_document", "ton", "older\n");
    owner.put("ton", "newer\n");
    assert_has(lead.page("entries/ton/history"), &["newer"]);
    let skipped = lead.page("entries/ton/history?skip=1");
    assert!(skipped.contains("older") && !skipped.contains("newer"));
}

#[test]
fn a_huge_palette_is_listed_and_paired_in_part() {
    let server = TestServer::with(&[ON]);
    let tokens: String = (0..510).map(|n| format!("--c{n}: #00{n:04x};\n")).collect();
    let fields = json!({ "project": "meier", "core": true, "mimeType": "text/css" });
    create(&server, "farben", &format!(":root {{\n{tokens}}}"), fields);
    let page = Visitor::new(&server, TOKEN).page("projects?project=meier");
    assert_has(&page, &[">10 more<", "Only the first 100 colours"]);
    assert!(!page.contains("<details open>"));
}

#[test]
fn what_does_not_fit_on_a_groups_page_is_not_decided_there() {
    let server = TestServer::with(&[ON]);
    let lead = Visitor::new(&server, TOKEN);
    let chat = server.client(&server.add_token(&["chat", "--propose"]));
    for id in ["a", "b", "c"] {
        server.owner().create("create_document", id, "");
        chat.put(id, &"x\n".repeat(20_000));
    }
    let page = lead.page(&links(&lead.page("proposals"), "/group")[0]);
    assert_has(page, &["not decided here: 1", "Accept 2 as shown"]);
}

#[test]
fn only_a_page_with_typing_may_be_kept_for_back() {
    let server = TestServer::with(&[ON]);
    let lead = Visitor::new(&server, TOKEN);
    let read = lead.get(&format!("entries/{DOC}"));
    assert_eq!(read.header("Cache-Control"), Some("no-store"));
    assert_has(read.header("Set-Cookie").unwrap(), &["design_mcp_page="]);

    let edit = format!("/ui/entries/{DOC}/edit");
    let in_firefox = lead.get(&edit);
    assert_eq!(
        in_firefox.header("Cache-Control"),
        Some("private, no-cache")
    );
    assert_eq!(in_firefox.header("Vary"), Some("*"));
    let headers = [("Cookie", lead.cookie.as_str()), ("Sec-CH-UA", "Chromium")];
    let in_chromium = server.http(&format!("GET {edit}"), &headers, "");
    assert_eq!(in_chromium.header("Cache-Control"), Some("no-store"));
}
