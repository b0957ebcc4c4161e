//! Deciding on proposals in the pages.

use super::visitor::{ON, Visitor, links};
use crate::support::*;

fn waiting(lead: &Visitor) -> String {
    lead.page(&links(&lead.page("proposals"), "/proposals/")[0])
}

#[test]
fn what_is_accepted_is_what_was_shown() {
    let server = TestServer::with(&[ON]);
    let (lead, owner) = (Visitor::new(&server, TOKEN), server.owner());
    let chat = server.client(&server.add_token(&["chat", "--propose"]));
    owner.put(DOC, "one\n\ntwo\n");
    chat.put(DOC, "ONE\u{e0041}\n\ntwo\n");
    let page = waiting(&lead);
    assert_has(
        &page,
        &[
            "by chat",
            "U+E0041",
            "invisible characters",
            "class=\"count\">1<",
        ],
    );

    owner.put(DOC, "one\n\nTWO\n");
    owner.set_metadata(DOC, json!({ "project": "shop" }));
    let again = lead.send(&page, &[("decision", "accept")]);
    assert_eq!(again.status, 409);
    assert_eq!(owner.read(DOC)["content"], "one\n\nTWO\n");
    for _ in 0..2 {
        let done = lead.follow(lead.send(&again.body, &[("decision", "accept")]));
        assert!(done.contains("now in effect") && !done.contains("class=\"count\""));
    }
    assert_eq!(owner.read(DOC)["content"], "ONE\u{e0041}\n\nTWO\n");
    assert_has(
        lead.page("changes"),
        &["by chat", "accepted by owner", "invisible characters"],
    );
}

#[test]
fn a_rejection_needs_a_reason_which_the_proposer_reads() {
    let server = TestServer::with(&[ON]);
    let token = server.add_token(&["designer", "--propose"]);
    let (lead, designer) = (Visitor::new(&server, TOKEN), Visitor::new(&server, &token));
    let before = server.owner().read(DOC);
    let typed = [("title", "Mine"), ("summary", "Shorter")];
    designer.follow(designer.fill(&format!("entries/{DOC}/details"), &typed));
    let page = waiting(&lead);
    assert_has(
        &page,
        &[
            "Shorter",
            "Title changed from “Projektkontext (Vorlage)” to “Mine”",
        ],
    );

    assert!(!waiting(&designer).contains("name=\"decision\""));
    assert_eq!(designer.send(&page, &[("decision", "accept")]).status, 403);
    assert_eq!(lead.send(&page, &[("decision", "reject")]).status, 400);
    lead.follow(lead.send(&page, &[("decision", "reject"), ("reason", "Too vague")]));
    assert_has(waiting(&designer), &["Rejected by owner", "Too vague"]);
    assert_eq!(lead.send(&page, &[("decision", "accept")]).status, 409);
    assert_eq!(server.owner().read(DOC), before);
}

#[test]
fn an_invalid_byte_hides_no_script_from_the_reviewer() {
    let server = TestServer::with(&[ON]);
    let designer = Visitor::new(&server, &server.add_token(&["designer", "--propose"]));
    let form = designer.page(&format!("entries/{SKILL}/files"));
    designer.follow(designer.upload(&form, "run.sh", b"echo surprise\n# \xff\n"));
    let page = waiting(&Visitor::new(&server, TOKEN));
    assert_has(page, &["echo surprise", "not valid text"]);
}
