//! The small rules of finding and quoting, one example each.

use super::*;
use crate::library::search::Excerpt;

fn passages(library: &Library, query: &str) -> Vec<Excerpt> {
    let query = query.parse().unwrap();
    let found = anna(library).search_also(&query, &[], &Filter::default(), 5);
    found.passages
}

fn quoted_ids(library: &Library, query: &str) -> Vec<String> {
    let all = passages(library, query).into_iter();
    all.map(|it| it.source.entry.meta.id.to_string()).collect()
}

#[test]
fn unusual_words_and_values_are_found_or_kept_apart() {
    for (text, query, is_found) in [
        ("Ein ✓ genügt", "✓", true),
        ("Akkor\u{ad}deon", "\"Akkordeon\"", true),
        ("Søren Łukasz Işık ΟΔΟΣ", "\"soren lukasz isik οδος\"", true),
        ("Der Kirchturm", "Kirche", true),
        ("Der Turm", "Xyzturm", true),
        ("Der Turm", "Turmxyz", true),
        ("Der Turm", &format!("{}turm", "x".repeat(40)), false),
        ("Ticker im Hero", "\"hero ticker", true),
        ("Raster 4,8,16px", "16px", true),
        ("16px", "--size-16px", false),
        ("space and ink", "--space-ink", false),
        ("5%20b", "5%", false),
        ("1.500 px", "1.5px", false),
        ("h1:2", "1:2", false),
        ("grid12", "grid1", false),
        ("a brand", "ran", false),
        ("Ein Call to Action", "CTA", true),
        ("主色是蓝色的", "是", true),
        ("한국어가", "가", true),
        ("\u{fdfa}", "الله", false),
    ] {
        let found = found(&library_of(&[text]), query);
        assert_eq!(!found.is_empty(), is_found, "{query} in {text}");
    }
}

#[test]
fn an_empty_entry_is_found_by_its_title() {
    assert_eq!(found(&library_of(&[""]), "Title"), ["e0"]);
}

#[test]
fn a_skills_script_is_quoted_after_its_prose_and_a_binary_file_never() {
    let library = library_of(&[]);
    for (name, text) in [
        ("a.py", "Wappen"),
        ("b.txt", "Wappen"),
        ("c.txt", "Wappen\0"),
    ] {
        let (file, why) = (target("build", Some(name)), "why".parse().unwrap());
        let written = anna(&library).write_skill_file(file, text.as_bytes(), None, why);
        written.unwrap();
    }
    let all = passages(&library, "Wappen");
    let files = all.iter().map(|it| it.source.path().unwrap().as_str());
    assert_eq!(files.collect::<Vec<_>>(), ["b.txt", "a.py"]);
}

#[test]
fn a_note_scores_no_more_than_the_rule_before_it() {
    let library = library_of(&["Hier hängt auch ein Wappen."]);
    let chat = Caller::new("chat", Rights::Propose, Scope::All);
    let note = meta("wappen", Kind::Document);
    library.door(&chat).create(note, "Wappen", None).unwrap();
    assert_eq!(found(&library, "Wappen"), ["e0", "wappen"]);
    let hits = hits(anna(&library), "Wappen");
    assert!(hits[0].score >= hits[1].score);
}

#[test]
fn a_name_is_counted_only_if_it_is_the_whole_query() {
    let library = library_of(&["Nimm btn-primary."]);
    assert!(best(&library, "btn-primary").occurrences.is_some());
    assert!(best(&library, "Nimm btn-primary").occurrences.is_none());
}

#[test]
fn a_lone_heading_is_quoted_only_through_its_subsection() {
    let library = library_of(&["# Wappen\n\n## Oben\n\nEs ist rund."]);
    let all = passages(&library, "Wappen");
    let texts: Vec<&str> = all.iter().map(Excerpt::text).collect();
    assert_eq!(texts, ["## Oben\n\nEs ist rund."]);
}

#[test]
fn a_key_is_a_passage_among_very_many_but_not_inside_a_token() {
    let keys = |count: usize| String::from_iter((0..count).map(|at| format!(r#""k{at}": 0, "#)));
    for (others, section) in [
        (keys(2), "burg"),
        (keys(200), "burg.tor"),
        (keys(200) + r#""$value": 0, "#, "burg"),
    ] {
        let library = library_of(&[]);
        let json = format!(r#"{{"burg": {{"tor": "Wappen", {others}"z": 0}}}}"#);
        add(&library, "tokens", None, JSON, &json);
        assert_eq!(best(&library, "Wappen").passage.section.unwrap(), section);
    }
}

#[test]
fn very_many_tiny_sections_are_not_each_a_passage() {
    let text = "# a\n".repeat(100) + "# Wappen\n";
    let hit = best(&library_of(&[&text]), "Wappen");
    assert_ne!(hit.passage.section.as_deref(), Some("Wappen"));
}

#[test]
fn the_last_piece_of_a_long_section_is_not_tiny() {
    let text = "Füllung. ".repeat(150) + "Das Wappen.";
    assert!(best(&library_of(&[&text]), "Wappen").passage.text().len() >= 300);
}

#[test]
fn the_start_of_prose_is_quoted_before_its_end_and_before_code() {
    let (rule, other) = ("# Eins\n\nWappen\n\n", "# Zwei\n\nFahne\n\n");
    let library = library_of(&[&format!("{other}{rule}"), &format!("{rule}{other}")]);
    assert_eq!(quoted_ids(&library, "Wappen"), ["e1", "e0"]);

    let library = library_of(&[]);
    add(&library, "code", None, JSON, r#"["Zinne"]"#);
    add(&library, "prose", None, MARKDOWN, "Wappen");
    assert_eq!(quoted_ids(&library, "Zinne Wappen"), ["prose", "code"]);
}

#[test]
fn a_passage_that_no_longer_fits_is_quoted_as_its_snippet() {
    let text = "Ein Wappen. ".repeat(120);
    let all = passages(&library_of(&[&text, &text, &text]), "Wappen");
    let is_snippet = all.iter().map(|it| it.text().len() <= 400);
    assert_eq!(is_snippet.collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_weak_passage_is_quoted_only_for_an_exact_value() {
    let library = library_of(&["Das Wappen misst 48px.", "Das Tor misst 48 px."]);
    assert_eq!(found(&library, "das Wappen"), ["e0", "e1"]);
    assert_eq!(quoted_ids(&library, "das Wappen"), ["e0"]);
    assert_eq!(quoted_ids(&library, "48px"), ["e0", "e1"]);
}

#[test]
fn a_snippet_shows_what_a_heading_announces_and_does_not_end_in_one() {
    let long = format!("Es {}gilt.", "wort ".repeat(78));
    let snippet = |text: String| best(&library_of(&[&text]), "Wappen").snippet;
    assert!(snippet(format!("# Wappen\n\n{long}")).starts_with("# Wappen\n\nEs wort"));
    let before_a_list = format!("Ein Wappen.\n\nDazu gilt:\n\n{long}");
    assert_eq!(snippet(before_a_list), "Ein Wappen.");
}

#[test]
fn overlapping_occurrences_count_once_and_twenty_spellings_are_listed() {
    let counted = |text: &str, query| best(&library_of(&[text]), query).occurrences.unwrap();
    assert_eq!(counted("Rand 4px", "\"Rand 4px\" 4px").total, 1);
    let text = String::from_iter((1..=30).map(|gap| format!("Tor{}zu. ", " ".repeat(gap))));
    let many = counted(&text, "\"Tor zu\"");
    assert_eq!((many.total, many.spellings.len()), (30, 20));
}
