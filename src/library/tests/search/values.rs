//! Exact values and phrases: their spellings, and their counts.

use super::*;

#[test]
fn a_value_is_found_in_each_spelling_and_first_as_typed() {
    for spellings in [
        &["4.5:1", "4,5 : 1", "4,5:1", "4.50\u{a0}:\u{a0}1"][..],
        &["48px", "48 px", "48 Pixel"],
        &["0.5rem", ".5rem", "0,5 rem"],
        &["#ffffff", "#fff", "rgb(255 255 255)", "hsl(0, 0%, 100%)"],
        &["#1a2744", "rgb(26, 39, 68)", "rgba(26,39,68,.5)"],
        &["--navy_dark", r"\-\-navy\_dark"],
        &["--navy", r"\-\-navy"],
    ] {
        let filler = "Ein Satz, der den Text nur länger macht. ".repeat(20);
        for (typed, query) in spellings.iter().enumerate() {
            // The typed spelling comes once in a long text, and the others often in short ones.
            let texts = spellings.iter().map(|value| match value == query {
                true => format!("{filler} Nimm {value}."),
                false => format!("{value} oder {value} oder {value}"),
            });
            let texts: Vec<String> = texts.collect();
            let library = library_of(&texts.iter().map(String::as_str).collect::<Vec<_>>());
            for query in [query.to_string(), format!("\"{query}\"")] {
                let found = found(&library, &query);
                assert_eq!(found.len(), spellings.len(), "{query}");
                assert_eq!(found[0], format!("e{typed}"), "{query}");
            }
        }
    }
}

#[test]
fn a_value_is_found_in_titles_headings_and_questions() {
    let library = library_of(&[
        "# Raster 48 px\n\n## Innen\n\nEng.",
        "minmax(0,1fr) 24x32px",
    ]);
    assert_eq!(
        best(&library, "Wo gelten 48px?").passage.section.as_deref(),
        Some("Innen")
    );
    assert_eq!(found(&library, "1fr"), ["e1"]);
    assert_eq!(found(&library, "32 px"), ["e1"]);
    let text = "Weiß ist rgb(255, 255, 255), nicht #eee";
    let marked = Matcher::new("#fff")
        .highlights(text)
        .into_iter()
        .map(|word| &text[word]);
    assert_eq!(marked.collect::<Vec<_>>(), ["rgb", "255", "255", "255"]);
}

#[test]
fn an_exact_value_or_phrase_is_counted_in_each_spelling() {
    let far = "Füllung. ".repeat(400);
    for (query, text, expected) in [
        (
            "#FFFFFF",
            format!("# #fff\n\n## A\n\n#fff #fff8e1 {far} #FFF rgb(255,255,255)"),
            &[("#fff", 2), ("#FFF", 1), ("rgb(255,255,255)", 1)][..],
        ),
        (
            "Wo steht 48px?",
            "48px 148px 4.48px 48 px 48pt".into(),
            &[("48px", 1), ("48 px", 1)],
        ),
        (
            "--navy",
            r"var(--navy) --navy-dark --navy_dark text-navy \-\-navy".into(),
            &[("--navy", 1), (r"\-\-navy", 1)],
        ),
        (
            "gray-500",
            "bg-gray-500 gray-500 gray 500 gray-5000".into(),
            &[("gray-500", 2)],
        ),
        (
            "\"Übergabe folgt\"",
            format!("{}Uebergabe\nfolgt", "Übergabe folgt. ".repeat(200)),
            &[("Übergabe folgt", 200), ("Uebergabe\nfolgt", 1)],
        ),
    ] {
        let occurrences = best(&library_of(&[&text]), query).occurrences.unwrap();
        let spellings = occurrences.spellings.iter();
        let counts: Vec<_> = spellings.map(|it| (it.text.as_str(), it.count)).collect();
        assert_eq!(counts, expected);
        assert_eq!(
            occurrences.total,
            counts.iter().map(|it| it.1).sum::<usize>()
        );
    }
    assert!(
        best(&library_of(&["Wappen"]), "Wappen")
            .occurrences
            .is_none()
    );
}
