//! What a search finds, and in which order.

use super::model::any_text;
use super::*;
use crate::library::search::highlights;
use crate::store::fake::Dice;

fn library_of(texts: &[&str]) -> Library {
    let library = open(&FakeDisk::new()).unwrap();
    for (number, text) in texts.iter().enumerate() {
        anna(&library)
            .create(meta(&format!("e{number}"), Kind::Document), text, None)
            .unwrap();
    }
    library
}

fn found(library: &Library, query: &str) -> Vec<String> {
    anna(&library)
        .search(&query.parse().unwrap(), &Filter::default(), 50)
        .iter()
        .map(|hit| hit.entry.meta.id.to_string())
        .collect()
}

#[test]
fn finds_german_and_design_vocabulary() {
    for (text, queries) in [
        (
            "Die Übergabe folgt.",
            &[
                "übergabe",
                "ubergabe",
                "uebergabe",
                "U\u{308}bergabe",
                "Übergaben",
                "ÜBERGABE",
            ][..],
        ),
        ("Die Uebergabe folgt.", &["Übergabe"]),
        ("Die U\u{308}bergabe folgt.", &["übergabe", "uebergabe"]),
        ("Straße", &["strasse", "STRASSE"]),
        ("Nach der Projektabnahme", &["abnahme", "projekt"]),
        ("Café", &["cafe"]),
        (
            "color: #0A84FF; gap: var(--space-4, 16px)",
            &["#0a84ff", "--space-4", "16px", "0a84ff"],
        ),
        (
            "Der Hero\nTicker läuft",
            &["\"hero ticker\"", "„Hero Ticker“"],
        ),
    ] {
        let library = library_of(&[text]);
        queries
            .iter()
            .for_each(|query| assert_eq!(found(&library, query), ["e0"], "{query} in {text}"));
    }
}

#[test]
fn keeps_unrelated_words_apart() {
    for (text, query) in [
        ("a blur effect", "blue"),
        ("a blue effect", "blur"),
        ("the dos and donts", "does"),
        ("a pot of tea", "poet"),
        ("shoe", "shop"),
        ("a guest", "gust"),
        ("var(--space-40)", "--space-4"),
        ("116px", "16px"),
        ("Ticker im Hero", "\"hero ticker\""),
    ] {
        assert_eq!(
            found(&library_of(&[text]), query),
            [""; 0],
            "{query} in {text}"
        );
    }
}

#[test]
fn ranks_all_words_then_the_title_then_hits() {
    let library = library_of(&[
        &"hero ".repeat(99),
        "hero ticker",
        "hero ticker ticker",
        "hero ticker",
    ]);
    anna(&library)
        .create(
            Metadata {
                title: "Hero".into(),
                ..meta("titled", Kind::Document)
            },
            "ticker",
            None,
        )
        .unwrap();
    assert_eq!(
        found(&library, "hero ticker"),
        ["titled", "e2", "e1", "e3", "e0"]
    );
}

#[test]
fn the_snippet_is_the_original_text_around_the_best_hit() {
    let filler = "Füllwörter überall. ".repeat(40);
    let text = format!("Hero {filler}Die ÜBERGABE im Hero ist wichtig. {filler}");
    let library = library_of(&[&text]);
    let hits = anna(&library).search(&"hero uebergabe".parse().unwrap(), &Filter::default(), 1);
    let snippet = hits[0].snippet();
    assert!(
        snippet.contains("Die ÜBERGABE im Hero") && (160..=200).contains(&snippet.chars().count()),
        "{snippet}"
    );
}

#[test]
fn any_unicode_can_be_searched_and_follows_updates() {
    let (library, mut dice, mut text) = (library_of(&[""]), Dice(4), String::new());
    for round in 0..1500 {
        let new = format!(
            "{} Wort{round}x {}",
            any_text(&mut dice, 150),
            any_text(&mut dice, 150)
        );
        anna(&library)
            .update(
                &intent(
                    target("e0", None),
                    &std::mem::replace(&mut text, new.clone()),
                ),
                &new,
            )
            .unwrap();
        let hits = anna(&library).search(
            &format!("wort{round}x").parse().unwrap(),
            &Filter::default(),
            5,
        );
        assert!(
            hits[0].snippet().contains(&format!("Wort{round}x")),
            "{text:?}"
        );
        assert_eq!(found(&library, &format!("wort{}x", round - 1)), [""; 0]);

        let Ok(query) = any_text(&mut dice, 4).parse() else {
            continue;
        };
        assert!(
            anna(&library)
                .search(&query, &Filter::default(), 5)
                .iter()
                .all(|hit| hit.snippet().chars().count() <= 200)
        );
        assert!(
            highlights(query.as_str(), &text).is_sorted_by(|a, b| a.end <= b.start),
            "{query:?} in {text:?}"
        );
    }
}
