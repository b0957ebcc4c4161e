//! `check`, `design_check`, and the notice on a write that adds a finding.

use serde_json::{Value, json};

use crate::support::*;

const GUIDE: &str = "# Marke\n\n## Farben\n\n- Navy: #1a2744\n- Gold: #c9a962\n";
const STYLES: &str = "a { color: tomato }\nb { color: #1A2942; fill: rgb(26 41 66 / 50%) }\n";

fn add_rule(client: &Client, id: &str, project: Option<&str>, content: &str) -> Value {
    let rule =
        json!({ "id": id, "title": id, "description": id, "content": content, "core": true });
    let project = project.map_or(json!({}), |name| json!({ "project": name }));
    client.write("create_document", merged(rule, project))
}

fn update(client: &Client, id: &str, content: &str) -> Value {
    let revision = client.read(id)["revision"].take();
    client.write(
        "update_entry",
        json!({ "id": id, "content": content, "expectedRevision": revision }),
    )
}

#[test]
fn the_command_groups_findings_and_leaves_out_built_and_ignored_files() {
    let dir = Scratch::new();
    dir.write("marke.md", GUIDE);
    dir.write("site/.gitignore", "old.css\n");
    for name in [
        "grün.css",
        "old.css",
        "a.min.css",
        "dist/a.css",
        ".next/a.css",
        "a.txt",
    ] {
        dir.write(&format!("site/{name}"), STYLES);
    }
    let ran = dir.run(&["check", "--rules", "marke.md", "site", "site/grün.css"]);
    assert_eq!(ran.code, Some(1));
    assert_eq!(
        ran.out,
        "#1A2942 is not in the palette: likely a slip for #1a2744 (Navy). (2 places)\n  \
         site/grün.css:2:12\n  site/grün.css:2:27\n\n\
         tomato is not in the palette. The nearest is #c9a962 (Gold), but far off: \
         the rules may lack this colour. (1 place)\n  \
         site/grün.css:1:12\n\n\
         3 findings in 1 file read; skipped 4 files and 2 folders.\n"
    );

    let ran = dir.run(&["check", "--json", "--rules", "marke.md", "site/dist"]);
    assert_eq!(
        serde_json::from_str::<Value>(&ran.out).unwrap()["findings"][1],
        json!({
            "file": "site/dist/a.css", "line": 2, "column": 12, "kind": "color", "value": "#1A2942",
            "message": "#1A2942 is not in the palette: likely a slip for #1a2744 (Navy).",
            "suggestion": "#1a2744 (Navy)",
        })
    );
    dir.write("more.json", r##"{"ink": "#1a2942", "alert": "tomato"}"##);
    let passed = dir.run(&[
        "check",
        "--rules",
        "marke.md",
        "--rules",
        "more.json",
        "site",
    ]);
    assert_has(passed.ok(), &["0 findings in 1 file read"]);
}

#[test]
fn no_files_or_no_palette_is_never_a_pass() {
    let dir = Scratch::new();
    dir.write("marke.md", GUIDE);
    dir.write("ton.md", "# Ton\n\nKurze Sätze.\n");
    dir.write("docs/a.txt", "");
    dir.write("a.css", "a { top: 0 }");
    dir.write("wide.css", b"\xff\xfea\0");
    for (arguments, cause) in [
        ("check a.css", "--rules"),
        ("check --rules ton.md a.css", "no palette"),
        ("check --rules marke.md docs", "no file to check"),
        ("check --rules marke.md a.css b.css", "cannot read b.css"),
        ("check --rules marke.md wide.css", "UTF-16"),
    ] {
        let ran = dir.run(&arguments.split(' ').collect::<Vec<_>>());
        assert_eq!((ran.code, ran.out.as_str()), (Some(2), ""), "{arguments}");
        assert_has(ran.err, &[cause]);
    }
}

#[test]
fn the_tool_checks_a_text_against_the_rules_that_its_caller_sees() {
    let server = TestServer::start();
    let owner = server.owner();
    assert_has(
        owner.refusal("check", json!({ "content": STYLES })),
        &["Nothing was checked"],
    );
    add_rule(&owner, "marke", Some("nord"), GUIDE);
    add_rule(
        &owner,
        "geheim",
        Some("sued"),
        "- Geheim: #1a2942\n- Rot: #d63031\n",
    );

    let nord = server.client(&server.add_token(&["nord", "--project", "nord"]));
    let checked = nord.call("check", json!({ "content": STYLES, "filename": "a.scss" }));
    assert_eq!(
        column(&checked["findings"], "value"),
        ["tomato", "#1A2942", "rgb(26 41 66 / 50%)"]
    );
    assert_eq!(checked["findings"][0]["file"], "a.scss");
    let hidden = nord.refusal("check", json!({ "project": "sued", "content": STYLES }));
    assert_eq!(
        hidden,
        nord.refusal("check", json!({ "project": "west", "content": STYLES }))
    );

    let many = nord.call("check", json!({ "content": STYLES.repeat(50) }));
    assert_eq!(many["findings"].as_array().unwrap().len(), 100);
    assert_has(text(&many["notice"]), &["first 100 of 150"]);
    assert_has(
        nord.refusal("check", json!({ "content": "a", "filename": "a.py" })),
        &["not checked"],
    );
}

#[test]
fn a_write_tells_of_the_findings_that_it_adds_to_the_rules() {
    let server = TestServer::start();
    let owner = server.owner();
    assert_eq!(
        add_rule(&owner, "marke", Some("nord"), GUIDE)["notice"],
        Value::Null
    );
    let pairs = "Gold auf Weiß: 8.6:1. Siehe [Farben](marke.md#farben).\n";
    let written = add_rule(&owner, "paare", Some("nord"), pairs);
    assert_has(
        text(&written["notice"]),
        &["paare:1", "is 2.25:1, not 8.6:1"],
    );
    // The finding has only moved.
    assert_eq!(
        update(&owner, "paare", &format!("# Paare\n\n{pairs}"))["notice"],
        Value::Null
    );

    let renamed = update(&owner, "marke", &GUIDE.replace("Farben", "Palette"));
    assert_has(
        text(&renamed["notice"]),
        &["paare:3", "leads to no section"],
    );
    let shared = add_rule(&owner, "agentur", None, "- Navy: #000080\n");
    assert_has(
        text(&shared["notice"]),
        &["Navy is #000080 here, but #1a2744 in marke:5"],
    );

    let kinds = |project: &str| {
        column(
            &owner.call("check", json!({ "project": project }))["findings"],
            "kind",
        )
    };
    assert_eq!(kinds("nord"), ["stated-contrast", "link", "two-values"]);
    assert_eq!(kinds("sued"), [""; 0]);

    let proposer = server.client(&server.add_token(&["agent", "--propose"]));
    let proposed = update(&proposer, "agentur", "[Logo](logo.md)\n");
    assert_has(
        text(&proposed["notice"]),
        &["proposal", "logo.md leads to no entry"],
    );
    assert_eq!(kinds("sued"), [""; 0]);
}

#[test]
fn a_rule_is_read_again_when_its_type_is_changed_by_hand() {
    let server = TestServer::start();
    let owner = server.owner();
    add_rule(&owner, "marke", None, "# Marke\n\n[Logo](#logo)\n");
    let findings = || column(&owner.call("check", json!({}))["findings"], "file");
    assert_eq!(findings(), ["marke"]);

    let manifest = server.dir.read("data/manifest.json");
    let as_css = manifest.replace("text/markdown", "text/css");
    server.dir.write("data/manifest.json", as_css);
    eventually(|| owner.read("marke")["mimeType"] == "text/css");
    assert!(!findings().contains(&"marke".into()));
}
