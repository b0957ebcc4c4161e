//! A guide in Markdown or plain text, line by line: its prose, tables, samples of code and links.

use pulldown_cmark::{Event, Tag};

use super::facts::{Collector, Reach, anchor_key};
use super::labels::{Label, is_font_label, is_generic_name, is_theme};
use super::{code, ratios, tokens};
use crate::check::font;
use crate::check::syntax::Syntax;
use crate::check::value::{Value, is_variable};
use crate::check::words::{custom_properties, first_name, has_part, offset_in, tail};
use crate::entry::Frontmatter;
use crate::entry::outline::{Heading, anchors, headings, is_too_complex, parser};
use crate::text::color::{Literal, literals};
use crate::text::sections::Format;

const MAX_LINKS: usize = 1000;
const TYPOGRAPHY: &str = "font schrift typo typeface";
const KINDS_OF_TEXT: &str = "heading headline body fließtext";

struct MarkdownReader<'a, 'c> {
    collector: &'c mut Collector<'a>,
    /// The headings above the line, from the outside in.
    open: Vec<OpenHeading>,
    /// The cells of the first row, while in a table.
    header: Vec<&'a str>,
    /// The last heading, until a colour with no label of its own has taken it as its name.
    unused_heading: Option<String>,
}

struct OpenHeading {
    level: usize,
    reach: Reach,
    is_typography: bool,
}

pub fn read(collector: &mut Collector) {
    let text = collector.text;
    if let Some(block) = Frontmatter::block(text) {
        tokens::read(collector, &text[block], Format::Yaml);
    }
    let body = Frontmatter::skip(text);
    let headings = headings(text);
    read_links(collector, body, &headings);

    let mut reader = MarkdownReader {
        collector,
        open: Vec::new(),
        header: Vec::new(),
        unused_heading: None,
    };
    let mut headings = headings.into_iter().peekable();
    let mut lines = body.split_inclusive(['\n', '\r']).filter(|it| *it != "\n");
    while let Some(line) = lines.next() {
        let end = offset_in(text, line) + line.len();
        while let Some(heading) = headings.next_if(|heading| heading.start < end) {
            reader.enter(heading);
        }
        let line = line.trim();
        match ["```", "~~~"].into_iter().find(|it| line.starts_with(it)) {
            Some(fence) if !line.trim_start_matches('`').contains('`') => {
                let closing = lines.find(|line| line.trim_start().starts_with(fence));
                let sample = &text[end..closing.map_or(text.len(), |it| offset_in(text, it))];
                reader.sample(line.trim_start_matches(['`', '~', ' ']), sample);
            }
            _ => reader.line(line, false),
        }
    }
}

fn read_links(collector: &mut Collector, body: &str, headings: &[Heading]) {
    let ids = ["id=\"", "name=\"", "{#"]
        .into_iter()
        .flat_map(|mark| body.split(mark).skip(1));
    let anchors = anchors(headings.iter().map(|heading| heading.text.as_str()));
    let anchors = anchors
        .iter()
        .map(String::as_str)
        .chain(ids.map(first_name));
    collector.facts.anchors = anchors.map(anchor_key).collect();
    if is_too_complex(body) {
        return;
    }
    let links = parser(body)
        .into_offset_iter()
        .filter_map(|event| match event {
            (Event::Start(Tag::Link { dest_url, .. }), range) => {
                Some((dest_url.to_string(), collector.position(&body[range])))
            }
            _ => None,
        });
    let links = links.filter(|(url, _)| !url.starts_with("http"));
    collector.facts.links = links.take(MAX_LINKS).collect();
}

impl<'a> MarkdownReader<'a, '_> {
    fn enter(&mut self, Heading { level, text, start }: Heading) {
        self.open.retain(|open| open.level < level);
        let is_local = self.reach() == Reach::Local || is_theme(&text, level);
        self.open.push(OpenHeading {
            level,
            reach: if is_local {
                Reach::Local
            } else {
                Reach::Global(start)
            },
            is_typography: self.is_typography() || has_part(&text, TYPOGRAPHY),
        });
        self.unused_heading = Some(text);
    }

    fn reach(&self) -> Reach {
        self.open.last().map_or(Reach::Global(0), |open| open.reach)
    }

    fn is_typography(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_typography)
    }

    fn sample(&mut self, info: &str, sample: &'a str) {
        let reach = self.reach();
        let name = first_name(info).to_ascii_lowercase();
        let syntax = match name.as_str() {
            "json" => return tokens::read(self.collector, sample, Format::Json),
            "yaml" | "yml" => return tokens::read(self.collector, sample, Format::Yaml),
            "javascript" | "typescript" => Some(Syntax::Mixed),
            "" if sample.contains('{') && sample.contains(';') => Some(Syntax::Stylesheet),
            name => Syntax::of(name),
        };
        let Some(syntax) = syntax else {
            return sample.lines().for_each(|line| self.line(line.trim(), true));
        };
        code::read_sample(self.collector, sample, syntax, reach);
        // In a guide, even a comment counts: `--navy /* #1a2744 */`.
        for literal in literals(sample, false) {
            let place = &sample[literal.range.start..];
            if literal.range.len() > "#abcd".len() {
                self.collector.mention(place, Value::Color(literal));
            }
        }
    }

    fn line(&mut self, line: &'a str, is_code: bool) {
        let cells: Vec<&str> = line.trim_matches('|').split('|').map(str::trim).collect();
        let is_row =
            !is_code && (line.starts_with('|') || line.contains('|') && !self.header.is_empty());
        if !is_row {
            self.header.clear();
            ratios::read_prose(self.collector, line);
        } else if self.header.is_empty() {
            self.header.clone_from(&cells);
        } else {
            ratios::read_row(self.collector, &cells, &self.header);
        }
        let row = if is_row { &cells[..] } else { &[] };
        self.colors(line, row, is_code || is_row || line.contains("`#"));
        self.variables(line);
        if self.is_typography()
            || has_part(line, TYPOGRAPHY)
            || has_part(line, KINDS_OF_TEXT)
            || self.header.iter().take(16).any(|it| is_font_label(it))
        {
            self.fonts(line, row);
        }
        self.collector.add_stock_colors(line);
    }

    fn colors(&mut self, line: &'a str, row: &[&str], is_code: bool) {
        let mut done = 0;
        for literal in literals(line, is_code) {
            let (before, place) = line.split_at(literal.range.start);
            // A link to a heading, or a word such as `#face`.
            if before.ends_with("](") || !is_code && literal.range.len() == "#face".len() {
                continue;
            }
            let label = match row {
                [] => self.label_in_prose(&before[done..], &line[literal.range.end..], done == 0),
                _ if done == 0 => label_in_row(row),
                _ => Label::default(),
            };
            done = literal.range.end;
            if label.names.is_empty() {
                self.collector.mention(place, Value::Color(literal.clone()));
            }
            for name in &label.names {
                let reach = match label.is_alone {
                    false => Reach::Mention,
                    true if is_generic_name(name) => Reach::Local,
                    true => self.reach(),
                };
                self.collector
                    .define(place, name, Value::Color(literal.clone()), reach);
            }
        }
        if done == 0
            && let Some(literal) = bare_channels(line)
        {
            let label = self.unused_heading.take().map(|it| Label::before(&it));
            let name = label.and_then(|it| it.names.into_iter().next());
            let name = name.unwrap_or_default();
            self.collector
                .define(line, &name, Value::Color(literal), Reach::Mention);
        }
    }

    /// The words before the colour; or else those after it, or the heading.
    fn label_in_prose(&mut self, before: &str, after: &str, is_first: bool) -> Label {
        let heading = self.unused_heading.take();
        let mut label = Label::before(before);
        label.is_alone &= is_first || tail(before, 8).contains(':');
        if !label.names.is_empty() || !label.is_alone {
            return label;
        }
        let after = after.trim_start_matches(|c: char| c.is_whitespace() || "`*(:–—-=".contains(c));
        let after = &after[..after.floor_char_boundary(60)];
        let after = after.split([')', '(', ',', ':', '|', '.', '#']).next();
        let mut label = Label::before(after.unwrap_or_default());
        if !label.is_alone || label.names.is_empty() {
            return Label::before(&heading.unwrap_or_default());
        }
        label.is_alone = false;
        label
    }

    /// Collects each `--name`. One that starts the line may define a value other than a colour.
    fn variables(&mut self, line: &'a str) {
        if line.contains("\\-\\-") {
            for name in custom_properties(&line.replace('\\', "")) {
                self.collector.add_variable(line, name);
            }
        }
        for name in custom_properties(line) {
            self.collector.add_variable(name, name);
        }
        let start = line.trim_start_matches(['|', '`', '*', ' ']);
        let start = start.strip_prefix("- ").unwrap_or(start);
        let start = start.trim_start_matches(['`', '*']);
        let name = first_name(start);
        let value = start[name.len()..].trim_start_matches(['`', '*', ':', '|', '=', ' ']);
        let value = value.split([';', '|', '`']).next().unwrap_or_default();
        let is_value = || !matches!(Value::parse(name, value), Value::Other);
        if is_variable(name) && literals(line, true).next().is_none() && is_value() {
            self.collector.define_as(name, name, value, self.reach());
        }
    }

    fn fonts(&mut self, line: &'a str, row: &[&'a str]) {
        if line.contains('❌') {
            return;
        }
        self.collector.add_font_names(font::names_in(line));
        if has_part(line, "fallback system ersatz") && !has_part(line, "font-family") {
            return;
        }
        let columns = self.header.iter().zip(row);
        let mut values = columns.filter(|(column, cell)| is_font_label(column) && column != cell);
        let mut signs = [":", " is ", " ist "]
            .into_iter()
            .filter_map(|it| line.split_once(it));
        let labelled = signs.find(|(label, _)| is_font_label(label));
        let value = values
            .next()
            .map(|(_, cell)| *cell)
            .or(labelled.map(|(_, value)| value));
        let family = value.and_then(font::after_label);
        for family in family.into_iter().chain(font::well_known_in(line)) {
            self.collector.mention(family, Value::Font(family.into()));
        }
    }
}

/// The first cell with words, and any cell that is a variable.
fn label_in_row(row: &[&str]) -> Label {
    let cells = row
        .iter()
        .take(16)
        .filter(|cell| literals(cell, true).next().is_none());
    let mut labels = cells
        .map(|cell| Label::before(cell))
        .filter(|it| !it.names.is_empty());
    let mut label = labels.next().unwrap_or_default();
    let variables = labels
        .flat_map(|it| it.names)
        .filter(|name| is_variable(name));
    label.names.extend(variables);
    // A table of pairs repeats its names.
    label.is_alone &= !row.iter().any(|cell| cell.contains(":1"));
    label
}

/// `RGB: 26, 39, 68`.
fn bare_channels(line: &str) -> Option<Literal> {
    let (_, rest) = line.split_once("RGB")?;
    let rest = rest.trim_start_matches([':', '*', ' ']);
    let mut numbers = rest.split([' ', ',', '/']).filter(|it| !it.is_empty());
    let mut channel = || numbers.next()?.parse::<u8>().ok();
    let (red, green, blue) = (channel()?, channel()?, channel()?);
    Literal::parse(&format!("rgb({red} {green} {blue})"))
}
