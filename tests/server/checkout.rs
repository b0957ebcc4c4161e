//! `pull` and `push`, as people use them.

mod adding;
mod hostile;
mod interrupted;
mod laptop;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;
use laptop::{Laptop, PNG, RULES, agency};

const FILE: &str = "shared/rules.md";

#[test]
fn a_pull_writes_every_entry_byte_for_byte_and_no_token() {
    let server = agency();
    let owner = server.owner();
    let windows = "\u{feff}a\u{a0}b\r\nno end";
    owner.create("create_document", "windows", windows);
    owner.create("create_document", "old", "x");
    owner.set_metadata("old", json!({ "archived": true }));
    owner.create("create_skill", "odd--name", "odd");
    owner.write(
        "write_skill_file",
        json!({ "id": "odd--name", "file": "a b.md", "content": "a" }),
    );

    let laptop = Laptop::pulled(&server, "anna", &[]);
    let mut files = laptop.tree();
    let state = String::from_utf8(files.remove(".design-mcp.json").unwrap()).unwrap();
    assert_has(&state, &[&server.url(), &sha256(RULES)]);
    assert!(!state.contains(&laptop.token));
    let expected: [(&str, &[u8]); 7] = [
        ("projects/bakery/design.css", b"a { color: navy }\n"),
        ("shared/odd--name/SKILL.md", b"odd"),
        ("shared/odd--name/a b.md", b"a"),
        ("shared/review/SKILL.md", b"Look twice.\n"),
        ("shared/review/img/Größe.png", PNG),
        (FILE, RULES.as_bytes()),
        ("shared/windows.md", windows.as_bytes()),
    ];
    assert_eq!(
        files,
        expected
            .map(|(name, bytes)| (name.into(), bytes.into()))
            .into()
    );

    laptop.before_curl("tee -a \"$HOME/sent\" | curl \"$@\"");
    assert_eq!(laptop.pull().ok(), "");
    assert!(!server.dir.read("sent").contains("resources/read"));
    assert!(!server.dir.path(".local/share").exists(), "it made a store");
}

#[test]
fn calls_that_the_server_leaves_out_of_a_batch_are_sent_again() {
    let server = agency();
    // Such a skill's files are read by tool calls, and in JSON these pass 16 MiB.
    server.owner().create("create_skill", "odd--name", "odd");
    let quotes = "\"".repeat(1_000_000);
    for number in 0..10 {
        let path = format!("data/skills/odd--name/{number}.txt");
        server.dir.write(&path, &quotes);
    }
    let laptop = Laptop::pulled(&server, "anna", &[]);
    assert!(laptop.read("shared/odd--name/9.txt") == quotes);
}

#[test]
fn a_pull_with_nothing_new_writes_no_file_and_needs_no_temporary_folder() {
    let server = agency();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    let state = laptop.path(".design-mcp.json");
    let written_at = || state.metadata().unwrap().modified().unwrap();
    let before = written_at();
    Ran::of(
        laptop
            .command(&["pull"])
            .env("TMPDIR", laptop.path("missing")),
    )
    .ok();
    assert_eq!(written_at(), before);
}

#[test]
fn project_narrows_a_pull_and_is_remembered() {
    let server = agency();
    server
        .owner()
        .set_metadata("rules", json!({ "project": "butcher" }));
    let laptop = Laptop::pulled(&server, "anna", &[]);
    assert_has(
        laptop.run(&["pull", "--project=bakry"]).failed(),
        &["bakery, butcher"],
    );
    laptop.run(&["pull", "--project=bakery"]).ok();
    laptop.pull().ok();
    assert!(!laptop.path("projects/butcher").exists());
    assert!(laptop.path("projects/bakery/design.css").exists());
    laptop.run(&["pull", "--project="]).ok();
    assert_eq!(laptop.read("projects/butcher/rules.md"), RULES);
}

#[test]
fn pull_and_push_merge_with_a_colleagues_change() {
    let server = agency();
    let owner = server.owner();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    laptop.replace(FILE, "one", "ONE");
    owner.put("rules", &RULES.replace("three", "THREE"));
    assert_has(laptop.pull().ok(), &["merged"]);
    assert_eq!(laptop.read(FILE), "ONE\ntwo\nTHREE\nfour\nfive\n");

    owner.put("rules", "one\ntwo\nTHREE\nfour\nFIVE\n");
    let before = (laptop.tree(), server.dir.audit());
    assert_has(
        laptop.run(&["push", "--dry-run"]).ok(),
        &["would update", "\n-one\n+ONE\n"],
    );
    assert_eq!((laptop.tree(), server.dir.audit()), before);

    assert_has(laptop.push().ok(), &["merged"]);
    let all = "ONE\ntwo\nTHREE\nfour\nFIVE\n";
    assert_eq!(
        (laptop.read(FILE), text(&owner.read("rules")["content"])),
        (all.into(), all.into())
    );
    let audit = server.dir.audit();
    let last = audit.last().unwrap();
    assert_eq!([&last["actor"], &last["changeSummary"]], ["anna", "Why"]);
    assert_eq!(laptop.push().ok(), "");
    assert_eq!(server.dir.audit(), audit);
}

#[test]
fn a_conflict_is_refused_by_push_and_marked_by_pull_and_the_rest_goes_in() {
    let server = agency();
    let owner = server.owner();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    laptop.replace(FILE, "two", "mine");
    laptop.replace("projects/bakery/design.css", "navy", "teal");
    owner.put("rules", &RULES.replace("two", "theirs"));
    assert_has(
        laptop.run(&["push", "--dry-run"]).failed(),
        &["rules.md: It conflicts"],
    );
    assert_has(
        laptop.push().failed(),
        &["rules.md: It conflicts", "Changed by owner"],
    );
    assert_eq!(owner.read("design")["content"], "a { color: teal }\n");

    assert_has(laptop.pull().failed(), &["conflict", FILE]);
    let conflict = "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> server\n";
    assert_eq!(laptop.read(FILE), RULES.replace("two\n", conflict));
    assert_has(
        laptop.push().failed(),
        &["rules.md: It has conflict markers"],
    );
    laptop.pull().failed();
    laptop.replace(FILE, conflict, "both\n");
    laptop.push().ok();
    assert_eq!(owner.read("rules")["content"], RULES.replace("two", "both"));
}

#[test]
fn an_edit_outlives_its_entry_being_moved_archived_or_erased() {
    let server = agency();
    let owner = server.owner();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    laptop.replace(FILE, "one", "ONE");
    laptop.write("shared/review/new.md", "mine");
    for id in ["rules", "review"] {
        owner.set_metadata(id, json!({ "project": "bakery" }));
    }
    owner.put("rules", &RULES.replace("five", "FIVE"));
    owner.set_metadata("design", json!({ "archived": true }));
    laptop.pull().ok();
    assert!(!laptop.path(FILE).exists() && !laptop.path("projects/bakery/design.css").exists());
    let edited = "ONE\ntwo\nthree\nfour\nFIVE\n";
    assert_eq!(laptop.read("projects/bakery/rules.md"), edited);
    assert_eq!(laptop.read("projects/bakery/review/new.md"), "mine");

    let files = laptop.tree();
    owner.set_metadata("rules", json!({ "archived": true }));
    assert_has(laptop.pull().failed(), &["rules.md: rules was archived"]);
    server
        .dir
        .run(&["erase", "project", "bakery", "--yes"])
        .ok();
    assert_has(
        laptop.pull().failed(),
        &["rules was erased", "review was erased"],
    );
    assert_has(
        laptop.push().failed(),
        &["rules was erased", "new.md: review was erased"],
    );
    assert_eq!(laptop.tree(), files);
    assert_eq!(owner.call("list_entries", json!({}))["entries"], json!([]));
}

#[test]
fn without_its_base_an_edit_is_a_conflict_and_a_picture_is_kept() {
    let server = agency();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    laptop.replace(FILE, "two", "mine");
    laptop.write("shared/review/img/Größe.png", b"\xffmine");
    fs::remove_file(laptop.path(".design-mcp.json")).unwrap();
    let report = laptop.run(&["pull", "--url", &server.url()]).failed();
    assert_has(report, &["Größe.png: It changed here and on the server"]);
    let conflict = "<<<<<<< yours\nmine\n=======\ntwo\n>>>>>>> server\n";
    assert_eq!(laptop.read(FILE), RULES.replace("two\n", conflict));
    assert_eq!(laptop.tree()["shared/review/img/Größe.png"], b"\xffmine");
}

#[test]
fn a_deleted_file_deletes_nothing_and_a_renamed_one_keeps_its_entry() {
    let server = agency();
    let laptop = Laptop::pulled(&server, "anna", &[]);
    let audit = server.dir.audit();
    fs::remove_file(laptop.path("projects/bakery/design.css")).unwrap();
    fs::rename(laptop.path(FILE), laptop.path("shared/Regeln.md")).unwrap();
    assert_has(
        laptop.push().ok(),
        &["deleted", "design.css", "Regeln.md: rules"],
    );
    assert_eq!(server.dir.audit(), audit);
    assert_has(laptop.pull().ok(), &["restored"]);
    assert!(laptop.path("projects/bakery/design.css").exists() && !laptop.path(FILE).exists());
}

#[test]
fn a_skills_files_are_sent_merged_and_keep_their_executable_bit() {
    let server = agency();
    let [anna, ben] = ["anna", "ben"].map(|name| Laptop::pulled(&server, name, &[]));
    let large: Vec<u8> = (0..900_000).map(|at| (at % 251) as u8).collect();
    anna.write("shared/review/list.md", RULES);
    anna.write("shared/review/run.sh", "#!/bin/sh\n");
    anna.write("shared/review/empty", "");
    anna.write("shared/review/img/Größe.png", &large);
    anna.push().ok();
    ben.pull().ok();
    let mode = ben
        .path("shared/review/run.sh")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_ne!(mode & 0o100, 0);
    anna.replace("shared/review/list.md", "one", "ONE");
    ben.replace("shared/review/list.md", "five", "FIVE");
    anna.push().ok();
    ben.push().ok();
    anna.pull().ok();
    assert_eq!(
        anna.read("shared/review/list.md"),
        "ONE\ntwo\nthree\nfour\nFIVE\n"
    );
    assert!(anna.tree() == ben.tree());
}

#[test]
fn a_proposing_token_proposes_once() {
    let server = agency();
    let laptop = Laptop::pulled(&server, "chat", &["--propose"]);
    laptop.replace(FILE, "one", "ONE");
    laptop.write("shared/plan/SKILL.md", "Plan.\n");
    laptop.write("shared/plan/steps.md", "Steps.\n");
    let first = laptop.push().ok();
    assert_eq!(first.matches("proposed ").count(), 2, "{first}");
    server.owner().put("rules", &RULES.replace("five", "FIVE"));
    laptop.pull().ok();
    assert_eq!(laptop.push().ok().matches("not sent").count(), 2);
    let chat = server.client(&laptop.token);
    let proposals = || {
        column(
            &chat.call("list_changes", json!({}))["proposals"],
            "proposal",
        )
    };
    assert_eq!(proposals().len(), 2);

    for id in proposals() {
        server.dir.run(&["proposal", "accept", &id]).ok();
    }
    laptop.replace(FILE, "ONE", "EINS");
    laptop.pull().ok();
    assert_eq!(laptop.read(FILE), "EINS\ntwo\nthree\nfour\nFIVE\n");
    assert_has(laptop.push().ok(), &["plan/steps.md, as the proposal"]);
    for id in &proposals()[..2] {
        server
            .dir
            .run(&["proposal", "reject", id, "--reason=No"])
            .ok();
    }
    assert_has(laptop.push().ok(), &["rejected"]);
    assert_eq!(proposals().len(), 4);
}

#[test]
fn a_push_has_the_tokens_rights_and_every_check_of_a_write() {
    let server = agency();
    let laptop = Laptop::pulled(&server, "free", &["--project=bakery"]);
    let audit = server.dir.audit();
    laptop.replace(FILE, "one", "ONE");
    laptop.write("shared/new.md", "new");
    laptop.write("projects/butcher/new.md", "new");
    laptop.write("projects/bakery/broken.json", "{");
    laptop.write("projects/bakery/design.css", &laptop.token);
    laptop.write("projects/bakery/other.md", TOKEN);
    let report = laptop.push().failed();
    assert_has(
        &report,
        &[
            "rules.md: Your token writes only",
            "shared/new.md: Your token writes only",
            "butcher/new.md: Your token writes only",
            "valid JSON",
            "design.css: It holds your token",
            "other.md: The text holds a live token",
        ],
    );
    assert_eq!(server.dir.audit(), audit);
    assert!(!(report + &laptop.read(".design-mcp.json")).contains(&laptop.token));
}
