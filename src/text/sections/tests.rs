use super::{Format, anchor, outline_within, sections};
use crate::entry::Error;

fn section(text: &str, format: Format, wanted: &str) -> Result<&'static str, Error> {
    super::section(text, format, wanted).map(|excerpt| &*excerpt.text.leak())
}

fn outline(text: &str, format: Format) -> String {
    super::outline(text, format).text
}

fn names(text: &str, format: Format) -> Vec<String> {
    let all = sections(text, format);
    for one in &all {
        assert_eq!(
            section(text, format, &one.name),
            Ok(&text[one.range.clone()])
        );
    }
    all.into_iter().map(|section| section.name).collect()
}

fn refusal(text: &str, format: Format, wanted: &str) -> String {
    section(text, format, wanted).unwrap_err().to_string()
}

#[test]
fn twin_headings_are_told_apart_by_path_or_number() {
    let text = "# A\n## Mobile\n### Hero\neins\n# B\n## Mobile\n### Hero\nzwei\n### Fuß\n### Fuß\n";
    let format = Format::Markdown;
    assert_eq!(
        names(text, format),
        [
            "A",
            "A > Mobile",
            "A > Mobile > Hero",
            "B",
            "B > Mobile",
            "B > Mobile > Hero",
            "Fuß [1]",
            "Fuß [2]"
        ]
    );
    for wanted in ["b > hero", "# B > ## Mobile > ### Hero", "B>Mobile>Hero"] {
        assert_eq!(section(text, format, wanted), Ok("### Hero\nzwei\n"));
    }
    assert!(refusal(text, format, "Mobile > Hero").ends_with(
        "on lines 3, 7, so that is ambiguous. Ask for one of these:\nA > Mobile > Hero\nB > Mobile > Hero"
    ));
    assert!(refusal(text, format, "A > Fuß").contains("no heading"));
    assert_eq!(anchor(text, format, "B > Hero").unwrap(), "hero-1");
    assert!(refusal("## Hero\n## Home\n### Hero\n", format, "Hero").contains("ambiguous"));
}

#[test]
fn whatever_is_printed_is_accepted_back() {
    let long = "lang ".repeat(100);
    let text = format!(
        "# 1.\u{2003}Farben\n## \"A\" > `B\\`\n### C\n## Gro\u{308}\u{ad}ße\n## {long}\n## x [1]\n##\n"
    );
    let format = Format::Markdown;
    let refusal = refusal(&text, format, "nichts");
    let outline = outline(&text, format);
    let typed = ["1. farben", "Größe", "\"A\" > B\\ > C", &long];
    for wanted in refusal.lines().skip(1).chain(outline.lines()).chain(typed) {
        assert!(section(&text, format, wanted).is_ok(), "{wanted}");
    }
    assert_eq!(names(&text, format).len(), 7);
}

#[test]
fn json_goes_by_key_path() {
    let text = "\u{feff}{\"color\": {\"br\\u00e4nd\": {\"$value\": \"#00f\"}, \"0.5\": 1},\n \"fonts\": [\"a\", {\"n\": 2}]}";
    let format = Format::Json;
    assert_eq!(
        outline(text, format),
        "color\ncolor.bränd\ncolor.0.5\nfonts\nfonts.1\nfonts.1.n\n"
    );
    assert_eq!(names(text, format).len(), 7);
    for wanted in ["color.bränd", "{color.Bränd}", "bränd", "color > bränd"] {
        assert_eq!(
            section(text, format, wanted),
            Ok("\"br\\u00e4nd\": {\"$value\": \"#00f\"}")
        );
    }
    assert_eq!(section(text, format, "fonts[1].n"), Ok("\"n\": 2"));
    assert!(refusal(text, format, "color.rot").ends_with("such as:\ncolor.bränd\ncolor.0.5"));
    assert_eq!(anchor(text, format, "fonts").unwrap(), "L2");
}

#[test]
fn yaml_goes_by_key_path() {
    let text = "größe: |\r\n  äöü\r\ncolor:\r\n  brand: &b \"#00f\"\r\n  flow: {ä: 1, b: *b}\r\nlist:\r\n  - a: 1\r\n    b: 2\r\n  - a: 3\r\nend:\r\n";
    let read = |wanted| section(text, Format::Yaml, wanted).unwrap();
    assert_eq!(names(text, Format::Yaml).len(), 13);
    assert_eq!(read("größe"), "größe: |\r\n  äöü\r\n");
    assert_eq!(read("color.brand"), "  brand: &b \"#00f\"\r\n");
    assert_eq!(read("color.flow.b"), "b: *b");
    assert_eq!(read("list.0"), "  - a: 1\r\n    b: 2\r\n");
    assert_eq!(read("list.1.a"), "  - a: 3\r\n");
    assert_eq!(read("end"), "end:\r\n");
}

#[test]
fn frontmatter_goes_by_key_path_beside_the_headings() {
    let text = "---\nname: Heritage\ndescription: Warm: immer\ncolors:\n  primary: \"#1a1c1e\"\n---\n## Colors\nInk.\n";
    let read = |wanted| section(text, Format::Markdown, wanted).unwrap();
    assert_eq!(
        outline(text, Format::Markdown),
        "colors:\ncolors.primary\n## Colors\n"
    );
    assert_eq!(read("colors.primary"), "  primary: \"#1a1c1e\"\n");
    assert_eq!(read("colors:"), "colors:\n  primary: \"#1a1c1e\"\n");
    assert_eq!(read("Colors"), "## Colors\nInk.\n");
    assert_eq!(read("colors"), [read("colors:"), read("Colors")].join("\n"));
    let old_mac = text.replace('\n', "\r");
    assert_eq!(
        names(&old_mac, Format::Markdown),
        names(text, Format::Markdown)
    );
    assert_eq!(read("name"), "name: Heritage\n");
}

#[test]
fn css_goes_by_selector() {
    let text = "@use 'x';\n// it's {\n.a,\n.b /* } */ { content: '}'; background: url(//x/;.png);\n  &-#{$n}:hover { top: 0 } }\n\
        @media (min-width: 40em) { .c > p { top: 1px } }\n.d{}.d{top:2px}";
    let format = Format::Css;
    assert_eq!(
        names(text, format),
        [
            ".a, .b",
            ".a, .b > &-#{$n}:hover",
            "@media (min-width: 40em)",
            "@media (min-width: 40em) > .c > p",
            ".d [1]",
            ".d [2]"
        ]
    );
    assert!(
        section(text, format, ".b")
            .unwrap()
            .ends_with("{ top: 0 } }")
    );
    assert_eq!(section(text, format, ".c>p"), Ok(".c > p { top: 1px }"));
    assert!(refusal(text, format, ".d").contains("2 rules"));
}

#[test]
fn a_block_without_a_selector_leaves_no_space_around_a_name() {
    let names = names("{ a {} A {} } b { {} }", Format::Css);
    assert_eq!(names, ["[1]", "> a", "> A", "b", "b >"]);
}

#[test]
fn a_long_outline_loses_levels_first_and_then_its_end() {
    let text = "# T\n## Eins\n### a\n### b\n## Zwei\n### c\n";
    let all = sections(text, Format::Markdown);
    let within = |bytes| outline_within(&all, Format::Markdown, bytes);
    assert_eq!(within(text.len()), text);
    assert_eq!(within(30), "# T\n## Eins\n## Zwei\n…\n");
    assert_eq!(within(20), "# T\n## Eins\n…\n");
    assert_eq!(within(3), "");
}

#[test]
fn variables_go_by_name_and_twins_by_their_block() {
    let text = "$gap : 4px !default;\n:root { --a: url(x;y); --b: #fff /* hell */ }\n.dark { --b: #000; top: 0 }";
    let read = |wanted| section(text, Format::Css, wanted).unwrap();
    assert_eq!(
        names(text, Format::Css),
        [
            "$gap",
            ":root",
            "--a",
            ":root > --b",
            ".dark",
            ".dark > --b"
        ]
    );
    assert_eq!(read("$gap"), "$gap : 4px !default;");
    assert_eq!(read(":root > --a"), "--a: url(x;y);");
    assert_eq!(read(":root > --b"), "--b: #fff /* hell */");
    assert!(refusal(text, Format::Css, "--b").ends_with(":root > --b\n.dark > --b"));
}

#[test]
fn asciidoc_goes_by_heading_outside_listings() {
    let text = "\u{feff}= Titel\r\n\r\n== Was?\r\n----\r\n== Code\r\n----\r\n====\r\n=== Tief\r\n==Kein\r\n== Wie\r\nso";
    assert_eq!(
        names(text, Format::AsciiDoc),
        ["Titel", "Was?", "Tief", "Wie"]
    );
    assert_eq!(
        section(text, Format::AsciiDoc, "== Wie"),
        Ok("== Wie\r\nso")
    );
    assert_eq!(anchor(text, Format::AsciiDoc, "Was?").unwrap(), "L3");
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    let text = "// Größen\n{ /* ä */ \"a\": { \"url\": \"//x\", }, // \"b\": 1\n\"c\": [1,], }";
    assert_eq!(names(text, Format::Json), ["a", "a.url", "c"]);
    assert_eq!(section(text, Format::Json, "c"), Ok("\"c\": [1,]"));
}
