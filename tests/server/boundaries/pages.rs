//! The same limits on the pages.

use super::agency::*;
use super::browser::Browser;
use crate::support::*;

#[test]
fn no_page_or_form_shows_or_changes_a_hidden_project() {
    let agency = Agency::new();
    let token = agency.server.add_token(&["anna", "--project", OWN]);
    let limited = Browser::sign_in(&agency.server, &token);
    let mut marked = Vec::new();
    let mut shown = Vec::new();
    let submissions = Browser::sign_in(&agency.server, TOKEN).walk(|request, page| {
        if page.contains(MARKER) {
            marked.push(request.to_owned());
        }
        if assert_tight(request, |request| limited.send(request)).starts_with("200") {
            shown.push(request.to_owned());
        }
    });
    for page in [
        "/ui/search",
        "/ui/changes",
        "/ui/context",
        "/ui/proposals",
        "/history",
    ] {
        assert_has(marked.join(" "), &[page]);
        assert_has(shown.join(" "), &[page]);
    }
    // Its own pages have links that the owner's have not.
    limited.walk(|request, _| drop(assert_tight(request, |request| limited.send(request))));

    let waiting = || agency.server.dir.run(&["proposal", "list"]).ok();
    let before = waiting();
    for request in &submissions {
        assert_tight(request, |request| limited.send(request));
    }
    assert_eq!(waiting(), before);
    agency.assert_changed_only_its_own("anna");
}

#[test]
fn no_form_lets_a_proposing_token_change_the_context_or_the_brief() {
    let agency = Agency::new();
    let token = agency.server.add_token(&["chat", "--propose"]);
    let proposer = Browser::sign_in(&agency.server, &token);
    let contexts = agency.contexts();
    let audit = agency.server.dir.audit();
    for request in Browser::sign_in(&agency.server, TOKEN).walk(|_, _| {}) {
        proposer.send(&request);
    }
    assert_eq!(agency.contexts(), contexts);
    let written = &agency.server.dir.audit()[audit.len()..];
    assert!(
        written.iter().all(|line| line["id"] == "neu"),
        "{written:?}"
    );
    assert_has(
        agency.server.dir.run(&["proposal", "list"]).ok(),
        &[" chat", "bakery-rules"],
    );
}

#[test]
fn an_entry_that_goes_into_hiding_takes_its_proposals_along() {
    let agency = Agency::without_hidden_entries();
    let token = agency
        .server
        .add_token(&["anna", "--project", OWN, "--propose"]);
    let limited = agency.server.client(&token);
    let proposals = ["eins", "zwei"]
        .map(|word| text(&agency.update(&limited, "bakery-rules", word)["proposal"]));
    let changes = || limited.call("list_changes", json!({})).to_string();
    assert_has(changes(), &[&proposals[0], "bakery-rules"]);

    agency.owner.set_metadata(
        "bakery-rules",
        json!({ "project": HIDDEN, "title": MARKER }),
    );
    agency.update(&agency.owner, "bakery-rules", MARKER);
    agency
        .server
        .dir
        .run(&["proposal", "reject", &proposals[0], "--reason", MARKER])
        .ok();
    assert_tight("", |_| changes());
    let browser = Browser::sign_in(&agency.server, &token);
    let send = |request: &str| browser.send(request);
    browser.walk(|request, _| drop(assert_tight(request, send)));
    for proposal in proposals {
        assert_has(
            assert_tight(&format!("GET /ui/proposals/{proposal}"), send),
            &["404 "],
        );
    }
}
