//! Sections, and how each gets a name that no other of its text has.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::entry::outline::Heading;
use crate::entry::warning::is_invisible;
use crate::text::lines::{cut_to, line_at, single_spaced};

/// Whatever comes later or lies deeper is still text of the section around it.
const MAX_SECTIONS: usize = 50_000;
pub const MAX_DEPTH: usize = 16;
/// A long key above many short ones must not be copied into all their names.
const NAME_BYTES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    AsciiDoc,
    Json,
    Yaml,
    Css,
    Plain,
}

impl Format {
    pub fn of(mime_type: &str) -> Self {
        let essence = mime_type.split(';').next().unwrap_or_default();
        match essence.trim().to_ascii_lowercase().as_str() {
            "text/markdown" | "text/x-markdown" | "text/mdx" => Self::Markdown,
            "text/asciidoc" => Self::AsciiDoc,
            "application/json" | "application/jsonc" => Self::Json,
            "application/yaml" | "application/x-yaml" | "text/yaml" => Self::Yaml,
            "text/css" | "text/x-scss" => Self::Css,
            _ => Self::Plain,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SectionKind {
    Heading {
        level: usize,
    },
    Key,
    Rule,
    /// Of CSS or SCSS.
    Variable,
}

#[derive(Debug)]
pub struct Section {
    /// Unique in its text: `Home > Hero`, `color.brand`, or `.button [2]` among equal names.
    pub name: String,
    /// Its own heading, key or selector.
    pub label: String,
    pub range: Range<usize>,
    /// 1 at the top.
    pub depth: usize,
    /// An index into the same list.
    pub parent: Option<usize>,
    pub kind: SectionKind,
    pub has_children: bool,
    /// Whether it is a design token: one of its children is `$value`.
    pub is_token: bool,
}

impl Section {
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, SectionKind::Heading { .. })
    }

    pub fn is_variable(&self) -> bool {
        self.kind == SectionKind::Variable
    }

    /// As an outline shows it.
    pub fn printed(&self) -> String {
        match self.kind {
            SectionKind::Heading { level } => format!("{} {}", "#".repeat(level), self.label),
            SectionKind::Key | SectionKind::Rule | SectionKind::Variable => self.name.clone(),
        }
    }

    /// Where it begins, counted from 1.
    pub fn line(&self, text: &str) -> usize {
        line_at(text, self.range.start)
    }
}

/// Collects sections as a parser meets their starts and ends.
#[derive(Default)]
pub struct Tree {
    sections: Vec<Section>,
    open: Vec<usize>,
    /// How many sections past the limits are open.
    ignored: usize,
    /// The first offset at which the parser could not go on.
    pub fault: Option<usize>,
}

impl Tree {
    pub fn open(&mut self, kind: SectionKind, label: &str, start: usize) {
        if self.is_full() {
            self.ignored += 1;
            return;
        }
        let parent = self.open.last().copied();
        if let Some(parent) = parent {
            self.sections[parent].has_children = true;
            self.sections[parent].is_token |= label == "$value";
        }
        self.open.push(self.sections.len());
        self.sections.push(Section {
            name: String::new(),
            label: cut_to(label.into(), NAME_BYTES),
            range: start..start,
            depth: self.open.len(),
            parent,
            kind,
            has_children: false,
            is_token: false,
        });
    }

    /// Ends the section that was opened last.
    pub fn close(&mut self, end: usize) {
        if self.ignored > 0 {
            self.ignored -= 1;
        } else if let Some(index) = self.open.pop() {
            let range = &mut self.sections[index].range;
            range.end = end.max(range.start);
        }
    }

    /// Each heading's section runs up to the next heading of its level or a higher one.
    pub fn add_headings(&mut self, headings: Vec<Heading>, end: usize) {
        let mut open_levels: Vec<usize> = Vec::new();
        for Heading { level, text, start } in headings {
            while open_levels.pop_if(|open| *open >= level).is_some() {
                self.close(start);
            }
            self.open(SectionKind::Heading { level }, &text, start);
            open_levels.push(level);
        }
        self.close_all(end);
    }

    pub fn close_all(&mut self, end: usize) {
        self.ignored = 0;
        while !self.open.is_empty() {
            self.close(end);
        }
    }

    /// Whether a section opened now would be ignored.
    pub fn is_full(&self) -> bool {
        self.open.len() == MAX_DEPTH || self.sections.len() == MAX_SECTIONS
    }

    pub fn finish(self) -> Vec<Section> {
        let mut sections = self.sections;
        name_by_path(&mut sections);
        let ambiguous = qualify(&mut sections);
        mark_shadowed_keys(&mut sections);
        number_duplicates(&mut sections, &ambiguous);
        sections
    }
}

fn name_by_path(sections: &mut [Section]) {
    for index in 0..sections.len() {
        let section = &sections[index];
        let label = single_spaced(&section.label);
        let parent = section.parent.map(|parent| &sections[parent].name);
        let path = match (section.kind, parent) {
            (SectionKind::Key, Some(parent)) => format!("{parent}.{label}"),
            (SectionKind::Rule, Some(parent)) => format!("{parent} > {label}"),
            _ => label,
        };
        // A block may have no selector, and a name is trimmed when it comes back.
        sections[index].name = cut_to(path.trim().into(), NAME_BYTES);
    }
}

/// Puts as many parents before a heading or a variable as it takes to tell it from its namesakes.
/// Returns those that no path tells apart.
fn qualify(sections: &mut [Section]) -> HashSet<usize> {
    let mut ambiguous = HashSet::new();
    // Each one still to name, the outermost one that its path names so far, and that path.
    let mut paths: Vec<(usize, usize, String)> = (0..sections.len())
        .filter(|index| sections[*index].is_heading() || sections[*index].is_variable())
        .map(|index| (index, index, sections[index].name.clone()))
        .collect();
    while !paths.is_empty() {
        let is_duplicate = duplicates(paths.iter().map(|(.., path)| path.as_str()));
        let mut longer = Vec::new();
        for ((index, outermost, path), is_duplicate) in paths.into_iter().zip(is_duplicate) {
            match sections[outermost].parent {
                _ if !is_duplicate => sections[index].name = path,
                Some(parent) if sections[parent].label.len() + path.len() < NAME_BYTES => {
                    let path = single_spaced(&format!("{} > {path}", sections[parent].label));
                    longer.push((index, parent, path));
                }
                _ => {
                    ambiguous.insert(index);
                }
            }
        }
        paths = longer;
    }
    ambiguous
}

/// `colors` finds the heading Colors, so the frontmatter's key is called `colors:` beside one.
fn mark_shadowed_keys(sections: &mut [Section]) {
    let headings = sections.iter().filter(|section| section.is_heading());
    let taken: HashSet<String> = headings.map(|heading| folded(&heading.label)).collect();
    // Folding every key of a JSON file would double the time to read it.
    if taken.is_empty() {
        return;
    }
    for key in sections.iter_mut().filter(|section| !section.is_heading()) {
        if taken.contains(&folded(&key.name)) {
            key.name.push(':');
        }
    }
}

fn number_duplicates(sections: &mut [Section], ambiguous: &HashSet<usize>) {
    let is_duplicate = duplicates(sections.iter().map(|section| section.name.as_str()));
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (index, Section { name, .. }) in sections.iter_mut().enumerate() {
        // A name that looks numbered gets a number too, or it could equal one made here.
        if is_duplicate[index] || ambiguous.contains(&index) || name.is_empty() || is_numbered(name)
        {
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            *name = format!("{name} [{count}]").trim_start().into();
        }
    }
}

fn is_numbered(name: &str) -> bool {
    let last_word = name.rsplit(' ').next().unwrap_or_default();
    let number = last_word
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    number.is_some_and(|number| number.parse::<usize>().is_ok())
}

/// For each name, whether another equals it.
fn duplicates<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<bool> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for name in names.clone() {
        *counts.entry(name).or_default() += 1;
    }
    names.map(|name| counts[name] > 1).collect()
}

/// Without the differences that a reader does not see or mean.
pub fn folded(text: &str) -> String {
    let start = cut_to(text.trim().into(), NAME_BYTES);
    let visible: String = start.nfc().filter(|c| !is_invisible(*c)).collect();
    single_spaced(&visible).to_lowercase()
}
