use serde_json::json;

use super::*;

fn fields(yaml: &str) -> Value {
    let text = format!("---\n{yaml}\n---\nText");
    let front = Frontmatter::of(&text);
    assert_eq!(
        front.body,
        if front.fields.is_empty() {
            &text
        } else {
            "Text"
        }
    );
    front.fields.into()
}

#[test]
fn a_value_that_is_no_yaml_is_the_text_it_spells() {
    for (line, value) in [
        (
            "a: Texte prüfen. Auslöser: Ton, Anrede",
            json!("Texte prüfen. Auslöser: Ton, Anrede"),
        ),
        ("a: [page] [section]", json!("[page] [section]")),
        ("a:\tTon", json!("Ton")),
        ("a: **/*.tsx", json!("**/*.tsx")),
        ("a: {{title}}", json!("{{title}}")),
        ("a: \"Sag \"Du\": immer\"", json!("Sag \"Du\": immer")),
        ("a: Eins\n  zwei: drei", json!("Eins zwei: drei")),
        (
            "a:\n\tb: Ton: Du\n\tc: 1",
            json!({ "b": "Ton: Du", "c": 1 }),
        ),
        ("a: 1\na: 2", json!(2)),
    ] {
        let yaml = format!("# Notiz\ntools:\n- Read\n{line}\ndisable-model-invocation: true");
        let expected = json!({ "tools": ["Read"], "a": value, "disable-model-invocation": true });
        assert_eq!(fields(&yaml), expected, "{line}");
        assert_eq!(fields(&yaml.replace('\n', "\r\n")), expected, "{line}");
    }
}

#[test]
fn text_fields_keep_their_spelling() {
    assert_eq!(
        fields("name: 404\nmetadata: {version: 1.10, beta: true}\nweight: &w 1.10\nsame: *w"),
        json!({ "name": "404", "metadata": { "version": "1.10", "beta": "true" }, "weight": 1.1, "same": 1.1 })
    );
}

#[test]
fn what_would_swell_or_is_prose_is_unusable() {
    let doubling = |n: usize| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
    let deepening = |n: usize| format!("a{n}: &a{n} [*a{}]\n", n - 1);
    for yaml in [
        "? ".repeat(30) + "a",
        format!("a0: &a0 x\n{}", (1..30).map(doubling).collect::<String>()),
        format!("a0: &a0 x\n{}", (1..40).map(deepening).collect::<String>()),
        format!("a: {}{}", "[".repeat(40), "]".repeat(40)),
        format!("a: {}", "x".repeat(64 << 10)),
        "a: &a [*a]".into(),
        "Hinweis: erst lesen,\ndann bauen.".into(),
    ] {
        assert_eq!(fields(&yaml), json!({}), "{yaml:.40}");
    }
}
