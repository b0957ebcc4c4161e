//! YAML by key. It goes by the parser's events, so an alias is never expanded.

use std::ops::Range;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::Marker;

use super::tree::{Kind, Tree};

/// The parser is given up on past this nesting.
const MAX_NESTING: usize = 64;

/// A mapping or a sequence that has not ended yet.
struct Collection {
    is_mapping: bool,
    /// How many keys, values or items it has had.
    nodes: usize,
    has_open_section: bool,
}

/// Reads `block` of `text`, as far as it is valid.
pub fn read(text: &str, block: Range<usize>, tree: &mut Tree) {
    let yaml = &text[block.clone()];
    let mut parser = Parser::new_from_str(yaml);
    let mut cursor = Cursor::new(yaml);
    let mut open: Vec<Collection> = Vec::new();
    while let Ok((event, marker)) = parser.next_token() {
        if event == Event::StreamEnd || open.len() > MAX_NESTING {
            break;
        }
        let is_mapping = matches!(event, Event::MappingStart(..));
        let is_collection = is_mapping || matches!(event, Event::SequenceStart(..));
        // A block mapping's start is reported at its first colon, which is after its first key.
        let marker = match parser.peek() {
            Ok((_, next)) if is_mapping && place(*next) < place(marker) => *next,
            _ => marker,
        };
        let mut here = || block.start + cursor.boundary_at(marker);
        match (&event, open.last_mut()) {
            (Event::MappingEnd | Event::SequenceEnd, _) => {
                if open.pop().is_some_and(|ended| ended.has_open_section) {
                    tree.close(here());
                }
            }
            (_, Some(parent)) => {
                let index = parent.nodes;
                parent.nodes += 1;
                // A mapping's value belongs to the section of its key.
                if !parent.is_mapping || index % 2 == 0 {
                    let label = match event {
                        Event::Scalar(key, ..) if parent.is_mapping => Some(key),
                        _ if is_collection && !parent.is_mapping => Some(index.to_string()),
                        _ => None,
                    };
                    if parent.has_open_section {
                        tree.close(here());
                    }
                    parent.has_open_section = label.is_some();
                    if let Some(label) = label {
                        tree.open(Kind::Key, &label, here());
                    }
                }
            }
            (_, None) => {}
        }
        if is_collection {
            open.push(Collection {
                is_mapping,
                nodes: 0,
                has_open_section: false,
            });
        }
    }
    tree.close_all(block.end);
}

fn place(marker: Marker) -> (usize, usize) {
    (marker.line(), marker.col())
}

/// Turns the parser's lines and columns into offsets. Its own index counts no one unit.
struct Cursor<'a> {
    yaml: &'a str,
    line: usize,
    column: usize,
    offset: usize,
    /// Where the line began, while only indentation and dashes have followed.
    line_start: Option<usize>,
}

impl<'a> Cursor<'a> {
    fn new(yaml: &'a str) -> Self {
        Self {
            yaml,
            line: 1,
            column: 0,
            offset: 0,
            line_start: Some(0),
        }
    }

    /// Where one section ends and the next begins. It never moves back.
    fn boundary_at(&mut self, marker: Marker) -> usize {
        while (self.line, self.column) < place(marker) && self.step() {}
        self.line_start.unwrap_or(self.offset)
    }

    fn step(&mut self) -> bool {
        let rest = &self.yaml[self.offset..];
        let Some(c) = rest.chars().next() else {
            return false;
        };
        self.offset += c.len_utf8();
        self.column += 1;
        if c == '\n' || (c == '\r' && !rest.starts_with("\r\n")) {
            self.line += 1;
            self.column = 0;
            self.line_start = Some(self.offset);
        } else if !matches!(c, ' ' | '-') {
            self.line_start = None;
        }
        true
    }
}
