//! Which section a caller means.

use super::tree::{Format, MAX_DEPTH, Section, SectionKind, folded};
use crate::entry::{Error, Result, listed, quoted};

const SECTIONS_NAMED: usize = 30;

pub fn find<'a>(
    text: &str,
    format: Format,
    all: &'a [Section],
    wanted: &str,
) -> Result<&'a Section> {
    if let Some(section) = all.iter().find(|section| section.name == wanted.trim()) {
        return Ok(section);
    }
    let found = candidates(text, all, wanted);
    match found[..] {
        [section] => Ok(section),
        [] => Err(missing(format, all, wanted)),
        _ => Err(ambiguous(text, format, &found, wanted)),
    }
}

/// The sections that fit in the first way that any does.
fn candidates<'a>(text: &str, all: &'a [Section], wanted: &str) -> Vec<&'a Section> {
    let plain = folded(wanted);
    // Design tokens refer to each other as `{color.brand}`.
    let key_path = plain
        .trim_matches(['{', '}', ':'])
        .replace('[', ".")
        .replace(']', "");
    let key_ending = format!(".{key_path}");
    let steps: Vec<String> = wanted.splitn(4 * MAX_DEPTH, '>').map(folded).collect();
    let spellings: Vec<_> = all.iter().map(|section| spellings(text, section)).collect();
    let names: Vec<String> = all.iter().map(|section| folded(&section.name)).collect();
    let is_key = |index: usize| all[index].kind == SectionKind::Key;
    let ways: [&dyn Fn(usize) -> bool; 5] = [
        &|index| !is_key(index) && spellings[index].contains(&plain),
        &|index| names[index] == plain,
        &|index| is_key(index) && names[index] == key_path,
        &|index| is_key(index) && names[index].ends_with(&key_ending),
        &|index| ends_path(all, &spellings, index, &steps),
    ];
    for fits in ways {
        let fitting = (0..all.len()).filter(|index| fits(*index));
        let found: Vec<&Section> = fitting.map(|index| &all[index]).collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// A heading goes by its words, with or without its marks, or by its line as written.
/// A rule goes by its selectors, together or singly.
fn spellings(text: &str, section: &Section) -> Vec<String> {
    let mut spellings = vec![folded(&section.label)];
    match section.kind {
        SectionKind::Heading { .. } => {
            let mut lines = text[section.range.clone()].split(['\n', '\r']);
            let line = lines.next().unwrap_or_default();
            spellings.push(folded(&section.printed()));
            spellings.push(folded(line));
            spellings.push(folded(line.trim_start_matches(['#', '='])));
        }
        SectionKind::Rule if !section.label.contains('(') => {
            spellings.extend(section.label.split(',').map(folded));
        }
        SectionKind::Rule | SectionKind::Key | SectionKind::Variable => {}
    }
    spellings.dedup();
    spellings
}

/// Whether the last of `steps` is this section, and the others lie above it in that order.
fn ends_path(all: &[Section], spellings: &[Vec<String>], index: usize, steps: &[String]) -> bool {
    // How many steps are left before this section, if it fits the last ones. A heading or a
    // selector may itself hold a `>`, and so take several steps.
    let before = |index: usize, steps: &'_ [String]| {
        spellings[index].iter().find_map(|spelling| {
            let mut earlier = steps.iter().rev();
            let mut parts = spelling.rsplit('>');
            let fits = parts.all(|part| earlier.next().is_some_and(|step| step == part.trim()));
            fits.then_some(earlier.len())
        })
    };
    let Some(mut left) = before(index, steps) else {
        return false;
    };
    for ancestor in std::iter::successors(all[index].parent, |index| all[*index].parent) {
        left = before(ancestor, &steps[..left]).unwrap_or(left);
    }
    left == 0
}

fn noun(format: Format) -> &'static str {
    match format {
        Format::Markdown | Format::AsciiDoc => "heading",
        Format::Json | Format::Yaml => "key",
        Format::Css => "rule",
        Format::Plain => "section",
    }
}

/// Names stand on lines of their own, unquoted, so that they can be sent back as they are.
fn missing(format: Format, all: &[Section], wanted: &str) -> Error {
    let noun = noun(format);
    let mut message = format!("There is no {noun} {}.", quoted(wanted));
    // Of a key path, the part that exists says which keys to offer.
    let leads_there = |section: &Section| {
        let rest = wanted.strip_prefix(section.name.trim_end_matches(':'));
        section.kind == SectionKind::Key && rest.is_some_and(|rest| rest.starts_with('.'))
    };
    let parent = all.iter().rposition(leads_there);
    let is_offered = |section: &&Section| match parent {
        Some(_) => section.parent == parent,
        None => section.is_heading() || section.depth == 1,
    };
    let mut offered = all.iter().filter(is_offered).peekable();
    if all.is_empty() {
        message += " This text has no sections. Read it whole, or in pages with `maxBytes`.";
    } else if offered.peek().is_none() {
        message += " `outline: true` lists what there is.";
    } else {
        message += " `outline: true` lists what there is, such as:";
    }
    for section in offered.take(SECTIONS_NAMED) {
        message += &format!("\n{}", section.printed());
    }
    Error::NotFound(message)
}

fn ambiguous(text: &str, format: Format, found: &[&Section], wanted: &str) -> Error {
    let named = &found[..found.len().min(SECTIONS_NAMED)];
    let lines: Vec<usize> = named.iter().map(|section| section.line(text)).collect();
    let names: Vec<&str> = named.iter().map(|section| section.name.as_str()).collect();
    Error::refused(format!(
        "{} {}s are called {}, on lines {}, so that is ambiguous. Ask for one of these:\n{}",
        found.len(),
        noun(format),
        quoted(wanted),
        listed(&lines),
        names.join("\n")
    ))
}
