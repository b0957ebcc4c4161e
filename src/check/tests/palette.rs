use super::{assert_each, guides};
use crate::check::Palette;

/// A case is a file's name, a space and its text.
fn palette(case: &str) -> Palette {
    Palette::new(guides(&[case.split_once(' ').unwrap()]))
}

#[test]
fn colours_have_their_names_and_lines() {
    let cases = [
        (
            "a.md # A\n- **Navy** (Text): `#1a2744`\nUnsere Primärfarbe ist #0052cc.",
            "2 Navy #1a2744, 3 Primärfarbe #0052cc",
        ),
        (
            "a.md | Name | Hex |\n|-|-|\n| **Gold** | #c9a962 |",
            "3 Gold #c9a962",
        ),
        (
            "a.md ## Rot (Alert)\n```\nHEX: #d63031\nRGB: 214, 48, 49\n```",
            "3 Rot #d63031",
        ),
        (
            "a.md - `#c9a962` (Gold)\n\nSee #412 and [Add](#add).",
            "1 Gold #c9a962",
        ),
        (
            "a.md ```css\n#add { --navy: #1a2744; color: teal }\n```",
            "2 --navy #1a2744, 2  #008080",
        ),
        (
            "a.md ---\ncolors:\n  primary: \"#1c69d4\" # blau\n  ink: #262626\n---\n",
            "3 colors.primary #1c69d4, 4 colors.ink #262626",
        ),
        (
            r##"a.json {"a": {"$value": "{b.c}"}, "b": {"c": {"$type": "color", "$value": "#123"}}}"##,
            "1 a #112233",
        ),
        (
            r#"a.json {"a": {"$value": {"colorSpace": "srgb", "components": [1, 0, 0.2]}}}"#,
            "1 a #ff0033",
        ),
        (
            r##"a.json {"palette": [{"slug": "navy", "color": "#1a2744"}]}"##,
            "1 navy #1a2744",
        ),
        (
            "a.css :root { --a: 139 92 246; --b: 0 1px #123 }\na { color: #abc }",
            "1 --a #8b5cf6, 1  #112233",
        ),
        (
            "a.scss $a: teal !default;\n$all: (b: #123);",
            "1 $a #008080, 2 b #112233",
        ),
        (
            "a.ts export default { colors: { gray: { 50: '#f9fafb' } } }",
            "1 gray.50 #f9fafb",
        ),
        ("a.md on primary #1a2744", "1 primary #1a2744"),
        ("a.md - Navy (`--ink`): #1a2744", "1 --ink #1a2744"),
        ("a.css a { --a: red } :root { --b: red }", "1 --b #ff0000"),
    ];
    assert_each(&cases, |case| {
        let colors = palette(case).colors.into_iter();
        let colors = colors.map(|it| format!("{} {} {}", it.source.line, it.name, it.color));
        colors.collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn fonts_are_read_from_prose_and_from_tokens() {
    let cases = [
        (
            "a.md - **Headline-Font**: McQueen Bold\n- Überschrift: Zentriert\n- Font size: Large",
            "McQueen",
        ),
        (
            "a.md ## Typografie\n**Cormorant Garamond**\n- Fallback: Georgia\n\n❌ Comic Sans",
            "Cormorant Garamond",
        ),
        (
            "a.md | Stufe | Font |\n|-|-|\n| H1 | Degular |\n\nDie Hausschrift ist Aktiv.",
            "Degular, Aktiv",
        ),
        (
            "a.md ---\ntypography:\n  h1:\n    fontFamily: \"'BMW Type', serif\"\n---\n",
            "BMW Type",
        ),
        (
            r#"a.json {"font": {"body": {"$value": ["Lato", "serif"]}, "display": "swap"}}"#,
            "Lato",
        ),
        (
            "a.css :root { --font-a: 'Inter', serif; --font-b: system-ui, Arial; --font-weight: bold }",
            "Inter",
        ),
        (
            "a.md Headings use Playfair Display, Georgia. The body is set in Inter.",
            "Playfair Display, Inter",
        ),
        ("a.md Headings use Work Sans.", "Work Sans"),
        ("a.md Font: Lato\nFont: Lato Bold", "Lato"),
        ("a.md ```js\nfontFamily: { a: ['Lato'] }\n```", "Lato"),
        ("a.md ## Typografie\nKurze Zeilen. Große Überschriften.", ""),
    ];
    assert_each(&cases, |case| {
        let fonts = palette(case).fonts.into_iter().map(|font| font.family);
        fonts.collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn prose_alone_is_no_palette() {
    assert!(palette("a.md # Regeln\nNie mit `--force` arbeiten, siehe #412.").is_empty());
    assert!(!palette("a.md - `--radius`: 8px").is_empty());
    assert!(!palette("a.md - Font: Lato").is_empty());
    assert!(!palette("a.md Nur `gray-*`").is_empty());
}
