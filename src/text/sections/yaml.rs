//! YAML by key. It goes by the parser's events, so an alias is never expanded.

use std::ops::Range;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, ScanError};

use super::tree::{SectionKind, Tree};

const MAX_NESTING: usize = 64;
/// The parser holds all tokens of a list in brackets at once.
const MAX_MARKS: usize = 200_000;
/// Each may cost one more look at the rest of the text.
const MAX_FAULTS: usize = 8;

enum YamlNode<'a> {
    Scalar(&'a str),
    Collection,
    Alias,
}

/// A mapping or a sequence that has not ended yet.
struct Collection {
    is_mapping: bool,
    /// How many keys, values or items it has had.
    nodes: usize,
    has_open_section: bool,
}

/// Reads `block` of `text`. After a field that is not valid YAML it goes on with the next one.
pub fn read(text: &str, block: Range<usize>, tree: &mut Tree) {
    let marks = text[block.clone()]
        .bytes()
        .filter(|byte| b",:?[]{}&*!\"'".contains(byte));
    if marks.count() > MAX_MARKS {
        return;
    }
    let mut start = block.start;
    for _ in 0..=MAX_FAULTS {
        let mut reader = KeyReader {
            cursor: Cursor::new(&text[..block.end], start),
            open: Vec::new(),
            tree,
        };
        let Err(marker) = reader.read() else {
            break;
        };
        let reached = reader.cursor.offset;
        let fault = reader.cursor.boundary_at(marker);
        tree.fault.get_or_insert(fault);
        let Some(next) = next_field(&text[reached..block.end]) else {
            break;
        };
        start = reached + next;
        tree.close_all(start);
    }
    tree.close_all(block.end);
}

/// Where the next line begins that is not indented.
fn next_field(yaml: &str) -> Option<usize> {
    let mut line_starts = yaml.match_indices(['\n', '\r']).map(|(at, _)| at + 1);
    line_starts.find(|start| yaml[*start..].starts_with(char::is_alphanumeric))
}

struct KeyReader<'a> {
    cursor: Cursor<'a>,
    open: Vec<Collection>,
    tree: &'a mut Tree,
}

impl KeyReader<'_> {
    /// The error is the place of a fault.
    fn read(&mut self) -> Result<(), Marker> {
        let place_of = |fault: ScanError| *fault.marker();
        let mut parser = Parser::new_from_str(self.cursor.rest());
        loop {
            let (event, marker) = parser.next_token().map_err(place_of)?;
            match event {
                _ if self.open.len() > MAX_NESTING => return Err(marker),
                Event::StreamEnd => return Ok(()),
                Event::Scalar(text, ..) => self.node(marker, YamlNode::Scalar(&text)),
                Event::Alias(_) => self.node(marker, YamlNode::Alias),
                Event::SequenceStart(..) => self.begin(marker, false),
                Event::MappingStart(..) => {
                    // A block mapping is reported at its first colon, which is after its first key.
                    let (_, first_key) = parser.peek().map_err(place_of)?;
                    self.begin(
                        std::cmp::min_by_key(marker, *first_key, |at| place(*at)),
                        true,
                    );
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let ended = self.open.pop().ok_or(marker)?;
                    if ended.has_open_section {
                        self.tree.close(self.cursor.boundary_at(marker));
                    }
                }
                _ => {}
            }
        }
    }

    fn begin(&mut self, marker: Marker, is_mapping: bool) {
        self.node(marker, YamlNode::Collection);
        self.open.push(Collection {
            is_mapping,
            nodes: 0,
            has_open_section: false,
        });
    }

    /// A key begins a section, and so does a list's item that has parts of its own.
    fn node(&mut self, marker: Marker, node: YamlNode) {
        let Some(parent) = self.open.last_mut() else {
            return;
        };
        let index = parent.nodes;
        parent.nodes += 1;
        let label = match node {
            _ if parent.is_mapping && index % 2 == 1 => return,
            YamlNode::Scalar(key) if parent.is_mapping => Some(key.into()),
            YamlNode::Collection if !parent.is_mapping => Some(index.to_string()),
            _ => None,
        };
        let boundary = self.cursor.boundary_at(marker);
        if parent.has_open_section {
            self.tree.close(boundary);
        }
        parent.has_open_section = label.is_some();
        if let Some(label) = label {
            self.tree.open(SectionKind::Key, &label, boundary);
        }
    }
}

fn place(marker: Marker) -> (usize, usize) {
    (marker.line(), marker.col())
}

/// Turns the parser's lines and columns into offsets. Its own index is not always in bytes.
struct Cursor<'a> {
    yaml: &'a str,
    line: usize,
    column: usize,
    offset: usize,
    /// Where the line began, while only indentation and dashes have followed.
    line_start: Option<usize>,
}

impl<'a> Cursor<'a> {
    fn new(yaml: &'a str, start: usize) -> Self {
        Self {
            yaml,
            line: 1,
            column: 0,
            offset: start,
            line_start: Some(start),
        }
    }

    fn rest(&self) -> &'a str {
        &self.yaml[self.offset..]
    }

    /// Where one section ends and the next begins. It never moves back.
    fn boundary_at(&mut self, marker: Marker) -> usize {
        while (self.line, self.column) < place(marker) && self.step() {}
        self.line_start.unwrap_or(self.offset)
    }

    fn step(&mut self) -> bool {
        let rest = self.rest();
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
