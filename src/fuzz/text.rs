//! Frontmatter, Markdown and the other parsers of stored text. The fuzzer's own limits on time
//! and memory are half of the check.

use std::collections::HashSet;

use crate::check::{self, CodeFile, Guide, NamedGuide, Palette, Syntax};
use crate::entry::{Frontmatter, Kind, Metadata, outline};
use crate::library::skill::Served;
use crate::text::edit::{Edits, Replacement};
use crate::text::merge::merge;
use crate::text::sections::{self, Format};
use crate::web::Language;
use crate::web::{diff, markdown};

const FORMATS: [Format; 5] = [
    Format::Markdown,
    Format::AsciiDoc,
    Format::Json,
    Format::Yaml,
    Format::Css,
];
/// No other element may come of a stored text.
const ELEMENTS: &str = "a blockquote br code del details div em h1 h2 h3 h4 h5 h6 hr img input ins \
    li ol p pre rect span strong summary sup svg table tbody td th thead tr ul";

/// A text, and after a form feed another version of it.
pub fn check(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (text, other) = input.split_once('\u{c}').unwrap_or((&input, ""));
    check_frontmatter(text);
    for format in FORMATS {
        check_sections(text, format, other);
        check_findings(text, format, other);
    }
    check_changes(text, other);
    check_pages(text, other);
}

/// A host that parses the served file gets the fields that were listed.
fn check_frontmatter(text: &str) {
    let (title, description) = outline::describe(text, "skill");
    let id = "skill".parse().expect("a valid id");
    let served = Served::new(&Metadata::new(id, Kind::Skill, title, description), text);
    let front = Frontmatter::of(&served.text);
    assert!(front.is_standard());
    // What was repaired field by field may be too much for one reading.
    if Frontmatter::of(text).is_standard() && text.len() < 4096 {
        assert_eq!(front.fields, served.frontmatter);
    }
}

/// Names are unique and accepted back, and each section lies within its parent.
fn check_sections(text: &str, format: Format, wanted: &str) {
    let all = sections::sections(text, format);
    let mut names = HashSet::new();
    for section in &all {
        assert!(names.insert(&section.name), "{:?} twice", section.name);
        assert!(text.get(section.range.clone()).is_some());
        let outer = section
            .parent
            .map_or(0..text.len(), |parent| all[parent].range.clone());
        assert!(outer.start <= section.range.start && section.range.end <= outer.end);
    }
    if let Some(last) = all.last() {
        assert_eq!(
            sections::section(text, format, &last.name).map(|excerpt| excerpt.text),
            Ok(text[last.range.clone()].into())
        );
    }
    let _ = sections::section(text, format, wanted);
    assert!(sections::outline_within(&all, format, 100).len() <= 100);
}

/// The text is the rules and the other is the code. Each finding lies within its text.
fn check_findings(text: &str, format: Format, other: &str) {
    let guides = [(text, "rules"), (other, "code")].map(|(text, name)| NamedGuide {
        name: name.into(),
        guide: Guide::read(text, format).into(),
    });
    let mut findings = check::check_rules(&guides, &|_, _| None);
    let files = [Syntax::Stylesheet, Syntax::Php, Syntax::Mixed].map(|syntax| CodeFile {
        name: "code".into(),
        syntax,
        text: other.into(),
    });
    findings.extend(check::check_code(&Palette::new(guides[..1].into()), &files));
    for finding in findings {
        let text = if finding.file == "rules" { text } else { other };
        let text = text.replace("\r\n", "\n");
        let line = text.split(['\n', '\r']).nth(finding.line - 1);
        assert!(line.is_some_and(|line| finding.column <= line.chars().count() + 1));
    }
}

fn check_changes(text: &str, other: &str) {
    assert_eq!(merge(text, other, text).as_deref(), Ok(other));
    let thirds = [
        text,
        other,
        &text[..text.floor_char_boundary(text.len() / 2)],
    ];
    for turn in 0..3 {
        let _ = merge(thirds[turn], thirds[(turn + 1) % 3], thirds[(turn + 2) % 3]);
    }
    for everywhere in [false, true] {
        let edit = [Replacement {
            old: other,
            new: "neu\n",
            everywhere,
        }];
        let _ = Edits::new(&edit, other).and_then(|edits| edits.apply_to(text, Format::Markdown));
    }
}

fn check_pages(text: &str, other: &str) {
    let link = |path: &str| Some(format!("/ui/{path}"));
    for page in [
        markdown::document(text, &markdown::Links::new(&link), Language::English).body,
        markdown::source(text, Format::Css).body,
        diff::render(text, other, Language::English),
    ] {
        for tag in page.into_string().split('<').skip(1) {
            let name = tag.trim_start_matches('/').split([' ', '>']).next();
            assert!(
                ELEMENTS.split(' ').any(|known| Some(known) == name),
                "<{tag:.40}"
            );
        }
    }
}

/// The check slices its text by hand, next to characters of any width.
#[test]
fn the_check_reads_any_mix_of_marks() {
    const MARKS: &str = "#abc~#1a2744~%23~rgb(~1 2 3~(~)~{~}~${~#{~[~]~-[~:~=~=>~;~,~'~\"~`~\\~/*~*/~//~<~>~/>~\
        <style>~</style>~<pre>~</pre>~<!--~color~mask~font~font-family~var(~--a~$a~red~ü~€~ ~\n~\r~|~# ~\
        ```~---\n~Font~Inter~4,5~:1~ on ~. ~](#~RGB";
    let marks: Vec<&str> = MARKS.split('~').collect();
    let mut dice = crate::store::fake::Dice(7);
    let mut text = || -> String { (0..30).map(|_| marks[dice.below(marks.len())]).collect() };
    for _ in 0..500 {
        let (rules, code) = (format!("{}\n- a: #123456", text()), text());
        for format in [Format::Markdown, Format::Css, Format::Yaml] {
            check_findings(&rules, format, &code);
        }
    }
}
