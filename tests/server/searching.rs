//! A hit leads to the section that answers, and the index follows skills' files.

use std::time::{Duration, Instant};

use crate::support::*;

fn results(server: &TestServer, query: &str) -> Value {
    server.owner().call("search", json!({ "query": query }))["results"].take()
}

#[test]
fn a_hit_names_what_a_read_takes() {
    let server = TestServer::start();
    let dir = &server.dir;
    let pages = "# Start\n\n## Mobil\n\nEin Wappen.\n\n# Laden\n\n## Mobil\n\nEine Fahne.\n";
    dir.write("in/seiten.md", pages);
    dir.write(
        "in/tokens.json",
        r#"{"turm": {"zinne": {"$value": "4px"}}}"#,
    );
    dir.write("in/tokens.yml", "burg:\n  graben:\n    tiefe: 3m\n");
    dir.write("in/stil.css", "a { top: 0 }\n.zugbruecke { top: 1px }\n");
    dir.write("in/bau/SKILL.md", "Bauen.\n");
    dir.write(
        "in/bau/mehr/stein.md",
        "# Holz\n\nEiche.\n\n# Stein\n\nGranit.\n",
    );
    dir.run(&["import", "in", "--project=burg"]).ok();

    for (query, file, section) in [
        ("Fahne", None, "Laden > Mobil"),
        ("Zinne", None, "turm.zinne"),
        ("Graben", None, "burg.graben"),
        ("zugbrücke", None, ".zugbruecke"),
        ("Granit", Some("mehr/stein.md"), "Stein"),
    ] {
        let hit = results(&server, query)[0].take();
        assert_eq!(hit["project"], "burg");
        assert_eq!(hit["file"].as_str(), file);
        assert_eq!(hit["section"], section);
        let arguments = json!({ "id": hit["id"], "file": file, "section": section });
        let read = server.owner().call("read_entry", arguments);
        assert_has(text(&read["excerpt"]), &[&text(&hit["snippet"])]);
    }
}

#[test]
fn the_index_follows_a_skills_files() {
    let server = TestServer::start();
    let dir = &server.dir;
    let files = |query| column(&results(&server, query), "file");
    let file = json!({ "id": SKILL, "file": "stein.md", "content": "Granit" });
    assert_eq!(results(&server, "Granit"), json!([]));
    server.owner().try_write("write_skill_file", file).unwrap();
    assert_eq!(files("Granit"), ["stein.md"]);

    dir.write(
        &format!("in/{SKILL}/SKILL.md"),
        dir.read(&format!("data/skills/{SKILL}/SKILL.md")),
    );
    dir.write(&format!("in/{SKILL}/stein.md"), "Basalt");
    dir.run(&["import", "--update", "in"]).ok();
    assert_eq!(files("Basalt"), ["stein.md"]);
    assert_eq!(results(&server, "Granit"), json!([]));

    dir.write(&format!("data/skills/{SKILL}/stein.md"), "Marmor");
    let started = Instant::now();
    while files("Marmor").is_empty() {
        assert!(
            started.elapsed() < Duration::from_secs(30),
            "the hand edit never showed"
        );
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(results(&server, "Basalt"), json!([]));
}
