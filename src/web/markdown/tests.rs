use super::*;

const SKILL: Links = Links {
    link: &|path| (path != "fehlt.md").then(|| format!("/ui/{path}")),
    image: &|path| (path == "logo.png").then(|| "/raw/logo.png".into()),
    page: "",
};

fn page(markdown: &str) -> String {
    document(markdown, &SKILL, Language::German)
        .body
        .into_string()
}

fn assert_shows(markdown: &str, markup: &str) {
    let page = page(markdown);
    assert!(page.contains(markup), "{markdown:?} gave {page}");
}

#[test]
fn a_reader_sees_everything_that_an_agent_gets() {
    for markdown in [
        "[//]: # (geheim)",
        "[a]: /eins\n[a]: /zwei \"geheim\"\n\nText",
        "- eins\n- [//]: # (geheim)\n- drei",
        "> [//]: # (geheim)\n> Text",
        "[^1]: geheim",
        "a[^1]\n\n[^1]: eins\n\n[^1]: [b]: geheim",
        "[a](b.md \"geheim\")",
        "[](#geheim)",
        "[a](javascript:geheim)",
        "![geheim](logo.png)",
        "<!-- geheim -->",
        "a <b title=geheim>",
        "```js geheim\n```",
        "| a |\n|-|\n| b | geheim |",
        "---\nnotiz: geheim\n---\n",
    ] {
        let page = page(markdown);
        let words: String = page
            .split('<')
            .filter_map(|tag| Some(tag.split_once('>')?.1))
            .collect();
        assert_eq!(
            words.matches("geheim").count(),
            1,
            "{markdown:?} gave {page}"
        );
    }
    assert_shows(
        "a\u{e0041}&#x202e;",
        r#"U+E0041</span><span class="invisible">U+202E"#,
    );
    assert_eq!(page("\u{feff}Fuß\u{ad}zeile"), "<p>Fuß\u{ad}zeile</p>\n");
}

#[test]
fn links_lead_where_they_would_on_github() {
    for (markdown, href) in [
        ("[a](#größen)", "#größen"),
        ("[a](../SKILL.md)", "/ui/../SKILL.md"),
        ("[a](gr%C3%BCn.md?raw=1#dunkel)", "/ui/grün.md#dunkel"),
        ("<a@b.example>", "mailto:a@b.example"),
        ("![a](https://b.example/c.png)", "https://b.example/c.png"),
    ] {
        assert_shows(markdown, &format!(r#"<a href="{href}" rel="noreferrer">"#));
    }
    for url in [
        "fehlt.md",
        "//b.example",
        "JaVa&#115;cript:a",
        "data:text/html,a",
    ] {
        assert!(
            !page(&format!("[a]({url}) ![a]({url})")).contains("<a"),
            "{url}"
        );
    }
    assert_shows("![Logo](logo.png)", r#"<img src="/raw/logo.png""#);
    assert_shows(
        "---\na: b\n---\n## Tasks & *Projects*",
        r#"<h2 id="tasks--projects">"#,
    );
}

#[test]
fn tables_keep_their_code_and_alignment() {
    let table = "| *Typ* | Wert |\n|:-:|-|\n| `a|b` | c |\n| d |";
    assert_shows(
        table,
        r#"<td class="center"><code>a|b</code></td><td>c</td>"#,
    );
    assert_shows(table, r#"<td class="center">d</td><td></td>"#);
    assert_shows("- [x] fertig", r#"type="checkbox" checked"#);
}

#[test]
fn only_colour_values_get_a_swatch() {
    let fills = |markdown: &str| -> Vec<String> {
        let page = page(markdown);
        let values = page.split("fill=\"").skip(1);
        values
            .map(|rest| rest[..rest.find('"').unwrap()].into())
            .collect()
    };
    assert_eq!(
        fills("**#0A84FF**, `#123`, #333 und oklch(0.7 0.1 250deg / 50%), rgba(0,0,0,.5)"),
        [
            "#0A84FF",
            "#123",
            "#333",
            "oklch(0.7 0.1 250deg / 50%)",
            "rgba(0,0,0,.5)"
        ]
    );
    assert_eq!(
        fills("#412 a#abc #abcde #fff-a rgb(var(--a)) rgb(1 2 \"x) url(1 2 3)"),
        [""; 0]
    );
}

#[test]
fn a_source_has_line_anchors_and_a_long_text_an_outline() {
    let css = format!(
        "a {{ color: #fff }}\r\n/*{}*/\nb {{}}\n<c> {{}}",
        "x".repeat(2000)
    );
    let Rendered { body, outline } = source(&css, Format::Css);
    let body = body.into_string();
    assert!(body.contains(r#"<span class="line" id="L1">a { color: <svg"#));
    assert!(body.contains(r#"id="L4">&lt;c&gt; {}</span>"#));
    assert!(
        outline
            .unwrap()
            .into_string()
            .contains(r##"<a href="#L3">b</a>"##)
    );

    let outline = |filler: usize| {
        document(
            &format!("# A\n## B\n## B\n{}", "x".repeat(filler)),
            &SKILL,
            Language::German,
        )
        .outline
    };
    assert!(outline(10).is_none());
    let links = outline(2000).unwrap().into_string();
    assert!(links.contains(r##"<li class="depth-2"><a href="#b-1">B</a>"##));
}

#[test]
fn past_the_limits_markdown_is_shown_as_typed() {
    let nested = ">".repeat(51) + " a";
    assert!(page(&nested).starts_with(r#"<pre class="source">"#));
    assert!(page(&"\n".repeat(60_000)).len() < 61_000);
}

#[test]
fn past_the_limit_hidden_characters_are_shown_without_markup() {
    let shown = visible(&"\u{202e}".repeat(10_001)).into_string();
    assert!(shown.ends_with("U+202E</span>[U+202E]"));
}
