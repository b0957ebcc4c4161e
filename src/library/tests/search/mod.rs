//! What a search finds, and in which order.

mod special_cases;
mod values;

use super::model::any_text;
use super::*;
use crate::entry::{JSON, MARKDOWN};
use crate::library::search::{Hit, Matcher};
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

fn hits(door: Door, query: &str) -> Vec<Hit> {
    door.search(&query.parse().unwrap(), &Filter::default(), 50)
}

fn found(library: &Library, query: &str) -> Vec<String> {
    let hits = hits(anna(library), query);
    hits.iter()
        .map(|hit| hit.entry.meta.id.to_string())
        .collect()
}

fn best(library: &Library, query: &str) -> Hit {
    hits(anna(library), query).into_iter().next().expect(query)
}

fn add(library: &Library, id: &str, project: Option<&str>, mime_type: &str, text: &str) {
    let mut meta = meta(id, Kind::Document).with_format(mime_type, None);
    meta.project = project.map(|name| name.parse().unwrap());
    anna(library).create(meta, text, None).unwrap();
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
        ("Das Bild im Hero", &["Hero-Bild", "Herobild", "Bilder"]),
        ("Die Farbe der Links", &["Linkfarbe", "link colour"]),
        (
            "Kein Schatten",
            &["shadows", "Schaten", "Schtaten", "shadwo"],
        ),
        ("Primary buttons", &["Schaltfläche", "Schaltflaechen"]),
        ("color: red", &["colour", "Farben"]),
        ("lineHeight: 1.5", &["Zeilenhöhe", "line height"]),
        ("The line-height is tight", &["Zeilenabstand"]),
        ("Der CTA ist grün", &["Call-to-Action", "call to action"]),
        (
            "Das Akkordeon klappt auf",
            &["Akordeon", "klapptt", "accordion"],
        ),
        ("主色是蓝色的", &["蓝色"]),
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
        ("1.48px", "48px"),
        ("14.5:1", "4.5:1"),
        ("#fff8e1", "#fff"),
        ("text-navy", "--navy"),
        ("#0a84fe", "#0a84ff"),
        ("a required brand", "rot Rahmen"),
        ("Das Akkordeon", "Akordeom"),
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
    let snippet = &hits[0].snippet;
    assert!(
        snippet.contains("Die ÜBERGABE im Hero") && (360..=400).contains(&snippet.chars().count()),
        "{snippet}"
    );
}

#[test]
fn a_word_that_is_found_is_not_corrected() {
    let library = library_of(&["Der Winter", "Der Winker"]);
    assert_eq!(found(&library, "Winter"), ["e0"]);
}

#[test]
fn rare_words_count_most_and_length_is_no_advantage() {
    let long = "## Seite\n\nWas ist die Seite, die der Seite folgt? Ein Wappen.\n\n".repeat(40);
    let library = library_of(&[
        "Was ist das, was die Seite ist? Wie ist die Seite der Seite?",
        &long,
        "Wappen",
        "Eine Seite",
    ]);
    assert_eq!(found(&library, "Wappen"), ["e2", "e1"]);
    let library = library_of(&[
        "Wie ist die Seite? Wie ist sie?",
        "Seite",
        "Seite",
        "Ein Wappen",
    ]);
    assert_eq!(found(&library, "Wie ist das Wappen der Seite?")[0], "e3");
}

#[test]
fn a_projects_own_entries_come_before_equal_shared_ones() {
    let library = library_of(&["Das Wappen"]);
    add(&library, "own", Some("alpha"), MARKDOWN, "Das Wappen");
    assert_eq!(found(&library, "Wappen"), ["e0", "own"]);
    let filter = Filter {
        project: "alpha".parse().ok(),
        ..Filter::default()
    };
    let asked = anna(&library).search(&"Wappen".parse().unwrap(), &filter, 5);
    let by_default = hits(library.door(&limited_to("alpha")), "Wappen");
    for hits in [asked, by_default] {
        assert_eq!(hits[0].entry.meta.id.as_str(), "own");
    }
}

fn limited_to(project: &str) -> Caller {
    let scope = Scope::Projects([project.parse().unwrap()].into());
    Caller::new("ben", Rights::Read, scope)
}

#[test]
fn hidden_entries_change_no_score_no_correction_and_no_split() {
    let library = library_of(&["Im Winter ist das Wappen klein.", "Die Fahne am Turm."]);
    add(
        &library,
        "own",
        Some("alpha"),
        MARKDOWN,
        "Das Wappen der Fahne",
    );
    let ben = limited_to("alpha");
    let answers = || {
        ["Wappen Fahne", "Winker", "Fahnenturm", "Turmwappen"].map(|query| {
            let hits = hits(library.door(&ben), query);
            assert!(!hits.is_empty(), "{query}");
            let shown = hits
                .iter()
                .map(|hit| format!("{} {}", hit.score, hit.snippet));
            shown.collect::<Vec<_>>()
        })
    };
    let before = answers();
    let secret = "Wappen Winker Fahnenturm Turmwappen Fahn Nenturm ".repeat(50);
    add(&library, "hidden", Some("beta"), MARKDOWN, &secret);
    assert_eq!(found(&library, "Winker"), ["hidden"]);
    assert_eq!(answers(), before);
}

#[test]
fn a_tokens_definition_comes_before_its_uses() {
    let library =
        library_of(&["Nimm var(--space-4) und {color.brand}. Nur --space-4, color.brand."]);
    let css: String = (0..300)
        .map(|at| format!("  --space-{at}: {at}px;\n"))
        .collect();
    add(
        &library,
        "theme",
        None,
        "text/css",
        &format!(":root {{\n{css}}}\n"),
    );
    let json = r##"{"color": {"ink": {"$value": "#000"}, "brand": {"$value": "#f60"}}}"##;
    add(&library, "tokens", None, JSON, json);
    for (query, section, value) in [
        ("--space-4", ":root", "--space-4: 4px;"),
        ("color.brand", "color.brand", "#f60"),
    ] {
        let hit = best(&library, query);
        assert_eq!(hit.passage.section.as_deref(), Some(section));
        assert!(hit.snippet.contains(value), "{}", hit.snippet);
    }
}

#[test]
fn a_snippet_is_whole_sentences_items_or_rows_with_their_value() {
    let sentence = "Dieser Satz steht hier, z. B. am 12. Mai, nur als\nFüllung. ";
    let prose = sentence.repeat(12);
    let item = "- Ein Punkt. Er hat zwei Sätze\n".repeat(20);
    let row = "| Rand | 4px | klein |\n".repeat(25);
    for (text, value, start, end) in [
        (
            format!("{prose}Das Wappen misst 39 mm. {prose}"),
            "39 mm.",
            "D",
            ".",
        ),
        (
            format!("{item}- Wappen: 39 mm\n{item}"),
            "39 mm",
            "- ",
            "Sätze",
        ),
        (
            format!("{row}| Wappen | 39 mm |\n{row}"),
            "39 mm",
            "| ",
            " |",
        ),
        (
            format!("{prose}\n\nFür das Wappen gilt:\n\n- 39 mm\n{item}"),
            "39 mm",
            "Für",
            "Sätze",
        ),
    ] {
        for line_end in ["\n", "\r\n"] {
            let hit = best(&library_of(&[&text.replace('\n', line_end)]), "Wappen");
            let snippet = &hit.snippet;
            assert!(
                snippet.contains(value) && snippet.chars().count() <= 400,
                "{snippet}"
            );
            assert!(
                snippet.starts_with(start) && snippet.ends_with(end),
                "{snippet}"
            );
        }
    }
}

#[test]
fn a_snippet_shows_the_hit_in_a_text_with_no_spaces() {
    let filler = "这是一段很长的文字".repeat(200);
    let library = library_of(&[&format!("{filler}主色是蓝色{filler}")]);
    assert!(best(&library, "蓝色").snippet.contains("主色是蓝色"));
}

#[test]
fn a_long_phrase_of_one_word_is_found_only_whole() {
    let zeros = |count: usize| "0 ".repeat(count);
    let library = library_of(&[&format!("{}1 {}", zeros(248), zeros(248)), &zeros(249)]);
    assert_eq!(found(&library, &format!("\"{}\"", zeros(249))), ["e1"]);
}

#[test]
fn an_index_that_followed_many_writes_answers_like_a_new_one() {
    const WORDS: [&str; 6] = [
        "Wappen ",
        "Fahne ",
        "Turm. ",
        "\n## Tor\n",
        "Graben ",
        "Zinne ",
    ];
    let disk = FakeDisk::new();
    let library = open(&disk).unwrap();
    let mut dice = Dice(7);
    let mut texts: Vec<String> = Vec::new();
    for round in 0..120 {
        let words = (0..=dice.below(60)).map(|_| WORDS[dice.below(WORDS.len())]);
        let new = format!("{} {round}", words.collect::<String>());
        let at = dice.below(texts.len() + 1);
        if let Some(old) = texts.get_mut(at) {
            let intent = intent(target(&format!("e{at}"), None), old);
            anna(&library).update(&intent, &new).unwrap();
            *old = new;
        } else {
            add(&library, &format!("e{at}"), None, MARKDOWN, &new);
            texts.push(new);
        }
        let answer = |library: &Library| {
            let hits = hits(anna(library), "Torwappen \"Fahne Turm\" Zinnen");
            let shown = hits.iter().map(|hit| (hit.score, hit.snippet.to_owned()));
            shown.collect::<Vec<_>>()
        };
        assert_eq!(answer(&library), answer(&open(&disk).unwrap()), "{round}");
    }
}

#[test]
fn highlights_mark_synonyms_and_leave_fillers_alone() {
    let text = "The shadow is on the Schaltfläche";
    let marked = Matcher::new("Is the Schatten on buttons?").highlights(text);
    let marked: Vec<&str> = marked.into_iter().map(|word| &text[word]).collect();
    assert_eq!(marked, ["shadow", "Schaltfläche"]);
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
            hits[0].snippet.contains(&format!("Wort{round}x")),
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
                .all(|hit| hit.snippet.chars().count() <= 400)
        );
        let found = anna(&library).search_also(&query, &[], &Filter::default(), 5);
        assert!(found.passages.iter().all(|it| !it.text().is_empty()));
        assert!(
            Matcher::new(query.as_str())
                .highlights(&text)
                .is_sorted_by(|a, b| a.end <= b.start),
            "{query:?} in {text:?}"
        );
    }
}
