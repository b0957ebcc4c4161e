use super::{assert_each, guides};
use crate::check::check_rules;

fn messages(documents: &[(&str, &str)]) -> String {
    let guides = guides(documents);
    let findings = check_rules(&guides, &|_, link| {
        let target = guides.iter().find(|named| named.name == link)?;
        Some(target.guide.clone())
    });
    let messages: Vec<String> = findings.iter().map(|it| it.message()).collect();
    messages.join(" ")
}

#[test]
fn a_stated_contrast_is_computed() {
    const FALSE: &str = "The contrast of #0052cc and #ffffff is 6.82:1, not 8.6:1.";
    let cases = [
        ("- ✅ Primärblau auf Weiß: 8.6:1", FALSE),
        ("`--blue` on white has 8.6:1. Gold is for icons.", FALSE),
        ("Blau `#0052cc` auf Hell `#fff`: 8.6:1 (min. 4.5:1)", FALSE),
        (
            "| Farbe | Hex | auf Weiß |\n|-|-|-|\n| Primärblau | #0052cc | 8.6:1 |",
            FALSE,
        ),
        (
            "Gold text on a white background: 4,5 : 1",
            "The contrast of #c9a962 and #ffffff is 2.25:1, not 4,5 : 1.",
        ),
        (
            "Gold auf Weiß: 5:1",
            "The contrast of #c9a962 and #ffffff is 2.25:1, not 5:1.",
        ),
        ("Primärblau auf Weiß: 6.8:1, Gold auf Weiß: 2.2:1", ""),
        (
            "Primärblau auf Weiß erfüllt 4.5:1; Gold auf Weiß verfehlt 4.5:1",
            "",
        ),
        ("Primärblau auf Weiß: über 6.5:1", ""),
        ("Dunkles Gold auf Weiß: 5.1:1", ""),
        ("Gold hell auf Weiß: 1.4:1", ""),
        ("Gold auf Weiß bei 50 %: 1.4:1", ""),
        ("Gold auf Weiß: v8.6:1", ""),
        ("Muted text on white: 5.1:1", ""),
        ("Gold icons on white are cut 1:1", ""),
        ("Primärblau auf Weiß: ≥ 6.5:1", ""),
        ("rgba(0, 82, 204, 0.5) auf Weiß: 2.4:1", ""),
        ("Primärblau und Gold im Verhältnis 2:1, Bilder 16:10", ""),
        ("Gold auf Weiß: 8.6:1 <!-- design-mcp-ignore -->", ""),
    ];
    let colors = "## Primärblau\nHEX: #0052CC\n\n- Gold: #c9a962\n- Text: #333333\n\n";
    let tokens = ":root { --blue: var(--base); --base: #0052cc }";
    assert_each(&cases, |claim| {
        messages(&[("a.md", &format!("{colors}{claim}")), ("b.css", tokens)])
    });
}

#[test]
fn a_name_has_one_value_outside_themes() {
    let cases = [
        (
            [
                "## Blau (Brand Primary)\nHEX: #0052CC",
                ":root { --color-primary: 139 92 246 }",
            ],
            "--color-primary is #8b5cf6 here, but #0052cc in a.md:2.",
        ),
        (
            ["- Navy: #1a2744\n\n## Knöpfe\n- Navy: #000080", ""],
            "Navy is #000080 here, but #1a2744 in a.md:1.",
        ),
        (
            [
                "| `--radius` | 8px |\n| `--gap` | 1rem |",
                ":root { --radius: 12px; --gap: 16px }",
            ],
            "--radius is 12px here, but 8px in a.md:1.",
        ),
        (
            ["- Navy: #1a2744", ":root { --navy: #1a2942 }"],
            "--navy is #1a2942 here, but #1a2744 in a.md:1.",
        ),
        (
            ["- Navy: #1a2744", ":root { --header: #1a2942 }"],
            "#1a2942 is almost the #1a2744 of a.md:1: likely a slip.",
        ),
        (
            [
                "- Navy: #1a2744\n- Ink: #1a2942",
                ":root { --header: #1a2942; --navy: hsl(221 45% 18%) }",
            ],
            "",
        ),
        (
            [
                "- Primary: #0052cc\n\n## Dark mode\n- Primary: #8b5cf6",
                ".dark { --primary: red }",
            ],
            "",
        ),
        (
            [
                "## Knopf\n- Background: #0052cc\n\n## Karte\n- Background: #8b5cf6",
                "",
            ],
            "",
        ),
        (
            [
                "",
                ":root { --a: red } @media (prefers-color-scheme: dark) { :root { --a: teal } }",
            ],
            "",
        ),
        (
            [
                "- Brand Blue: #0052cc",
                ":root { --blue: teal; --accent: red; --color-accent: gold }",
            ],
            "",
        ),
        (
            ["- Navy: #1a2744", "@theme { --navy: red }"],
            "--navy is #ff0000 here, but #1a2744 in a.md:1.",
        ),
        (["- Ink: #123456\n## Dark\n- Ink: #abcdef", ""], ""),
        (["- Ink: #123456\n## Sea theme\n- Ink: #abcdef", ""], ""),
        (["---\nmodes:\n  a: red\n---\n", "$modes-a: teal;"], ""),
        (["- Paper: #ffffff", ":root { --page: #fefefe }"], ""),
    ];
    assert_each(&cases, |[guide, css]| {
        messages(&[("a.md", guide), ("b.css", css)])
    });
}

#[test]
fn a_link_leads_to_an_entry_and_a_section() {
    let cases = [
        (
            "[a](#größen) [b](b.md#do-s--don-ts) [c](#eigen) <a id=\"eigen\"></a>",
            "",
        ),
        (
            "[a](https://a.test/no.md) [b](../src/theme.css) [c](mailto:a@a.test) `[d](no.md)`",
            "",
        ),
        ("[a](/no.md) [b](#L3) [c](d.json#farbe)", ""),
        ("[a](#farben)", "The link to #farben leads to no section."),
        (
            "[a](b.md#gr%C3%B6%C3%9Fen)",
            "The link to b.md#gr%C3%B6%C3%9Fen leads to no section.",
        ),
        ("[a](c.md)", "The link to c.md leads to no entry."),
        (
            "[a](ls-design://entries/c)",
            "The link to ls-design://entries/c leads to no entry.",
        ),
    ];
    assert_each(&cases, |links| {
        messages(&[
            ("a.md", &format!("# 📐 Größen\n\n{links}")),
            ("b.md", "# Do's & Don'ts"),
            ("d.json", "{}"),
        ])
    });
}
