//! The manual over HTTP. `tests/clients/manual.test.js` drives it in Chromium.

use crate::support::*;

const BROWSER: [(&str, &str); 1] = [("Accept", "text/html,*/*;q=0.8")];

/// The values of an attribute, in a page's order.
fn attributes<'a>(page: &'a str, name: &str) -> Vec<&'a str> {
    let start = format!(" {name}=\"");
    let rests = page.split(&start).skip(1);
    rests.map(|rest| rest.split('"').next().unwrap()).collect()
}

fn pages(server: &TestServer) -> Vec<(String, String)> {
    let front = server.get("/docs/").body;
    let menu = &front[front.find("<nav").unwrap()..front.find("</nav>").unwrap()];
    let paths = attributes(menu, "href").into_iter();
    paths
        .map(|path| (path.into(), server.get(path).body))
        .collect()
}

#[test]
fn a_guessed_address_gives_the_page_or_a_way_back() {
    let server = TestServer::start();
    let reference = server.get("/docs/reference").body;
    for path in ["/docs/reference/", "/docs/Reference.md"] {
        assert_eq!(server.get(path).body, reference, "{path}");
    }
    let lost = server.http("GET /docs/nothing/here", &BROWSER, "");
    assert_eq!(lost.status, 404);
    assert!(attributes(&lost.body, "href").contains(&"/docs/reference"));
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let pages = pages(&TestServer::start());
    let mut dead = Vec::new();
    for (path, page) in &pages {
        let main = &page[page.find("<main").unwrap()..];
        for link in attributes(main, "href") {
            if link.starts_with("http") || link == "/health" {
                continue;
            }
            let (target, id) = link.split_once('#').unwrap_or((link, "Main"));
            let target = match target {
                "" => path,
                target => target,
            };
            let page = pages.iter().find(|(path, _)| path == target);
            if !page.is_some_and(|(_, page)| attributes(page, "id").contains(&id)) {
                dead.push(format!("{link} on {path}"));
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

fn field_names(schema: &Value) -> Vec<String> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let mut names: Vec<String> = Vec::new();
    for (name, field) in fields {
        names.push(name.clone());
        names.extend(field_names(field));
        names.extend(field_names(&field["items"]));
    }
    names
}

#[test]
fn each_tool_is_shown_with_all_its_fields() {
    let server = TestServer::with(&[("LS_DESIGN_RESEARCH_TOOLS", "true")]);
    let page = server.get("/docs/tools").body;
    assert_has(&page, &["edits[].oldText", "entries[].revision"]);
    let listed = server.owner().rpc("tools/list", json!({}));
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let (_, rest) = page.split_once(&format!("id={}", tool["name"])).unwrap();
        let (card, _) = rest.split_once("</details>").unwrap();
        for schema in ["inputSchema", "outputSchema"] {
            for name in field_names(&tool[schema]) {
                assert_has(card, &[&format!("{name}</code>")]);
            }
        }
    }
}

#[test]
fn no_snippet_both_adds_and_revokes_a_token() {
    let pages = pages(&TestServer::start());
    let snippets = pages
        .iter()
        .flat_map(|(_, page)| page.split("<pre").skip(1));
    let adding: Vec<&str> = snippets
        .map(|rest| rest.split("</pre>").next().unwrap())
        .filter(|snippet| snippet.contains("token add"))
        .collect();
    assert!(!adding.is_empty());
    for snippet in adding {
        assert!(!snippet.contains("token revoke"), "{snippet}");
    }
}
