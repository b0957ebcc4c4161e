//! Blanks out comments, and says of every other byte what it stands in. One lexer serves all the
//! languages, since they nest in each other and mark comments and strings alike.

use memchr::memmem;

use crate::check::words::tail;

/// Besides comments, masks and samples of code show no colour to a visitor.
const SKIPPED: [(&str, &str); 5] = [
    ("<!--", "-->"),
    ("{{--", "--}}"),
    ("<mask", "</mask>"),
    ("<code", "</code>"),
    ("<pre", "</pre>"),
];
/// From this one on, the opening tag is kept, since it has styles of its own.
const FIRST_SAMPLE: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Stylesheet,
    Php,
    /// Markup, scripts, and any mix of the two.
    Mixed,
}

impl Syntax {
    pub const EXTENSIONS: &str = "css, scss, html, svg, js, jsx, ts, tsx, vue, svelte, astro, php";

    pub fn of(file_name: &str) -> Option<Self> {
        let extension = file_name.rsplit('.').next()?.to_ascii_lowercase();
        match extension.as_str() {
            "css" | "scss" => Some(Self::Stylesheet),
            "php" => Some(Self::Php),
            "html" | "htm" | "svg" | "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts"
            | "tsx" | "vue" | "svelte" | "astro" => Some(Self::Mixed),
            _ => None,
        }
    }

    /// For a text without a file's name.
    pub fn guess(text: &str) -> Self {
        let marks = ["<", " = ", "=>", "class=", "className", "function"];
        let is_css = text.contains(':') && !marks.iter().any(|mark| text.contains(mark));
        if is_css {
            Self::Stylesheet
        } else {
            Self::Mixed
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LexicalContext {
    /// A stylesheet or a `<style>` element.
    Sheet,
    /// What comes before a `{` there.
    Selector,
    /// A string or an attribute's value, with its quotes.
    Quoted,
    /// Between backticks.
    Template,
    /// A script's code, or a page's tags and text.
    Bare,
}

struct Lexer<'a> {
    source: &'a str,
    syntax: Syntax,
    context: LexicalContext,
    /// The context around the `<style>` element that is open.
    outside_style: Option<LexicalContext>,
    /// The context around each brace of a script that is open. A `${` is in a template.
    braces: Vec<LexicalContext>,
    /// Where each closing mark stands for the last time, so that none is searched for in vain.
    last_closers: [Option<usize>; SKIPPED.len()],
    last_style_end: Option<usize>,
}

/// The text has the length of the source, so that offsets hold for both.
pub fn lex(source: &str, syntax: Syntax) -> (String, Vec<LexicalContext>) {
    let mut lexer = Lexer {
        source,
        syntax,
        context: match syntax {
            Syntax::Stylesheet => LexicalContext::Sheet,
            Syntax::Php | Syntax::Mixed => LexicalContext::Bare,
        },
        outside_style: None,
        braces: Vec::new(),
        last_closers: SKIPPED.map(|(_, closer)| source.rfind(closer)),
        last_style_end: source.rfind("</style"),
    };
    let mut text = String::with_capacity(source.len());
    let mut contexts = Vec::with_capacity(source.len());
    while text.len() < source.len() {
        let (before, rest) = source.split_at(text.len());
        let mut context = lexer.context;
        if let Some(length) = lexer.skipped(before, rest) {
            text.extend(std::iter::repeat_n(' ', length));
        } else if let Some(length) = string(before, rest) {
            text += &rest[..length];
            context = LexicalContext::Quoted;
        } else {
            text += lexer.plain(rest);
            context = lexer.context;
        }
        contexts.resize(text.len(), context);
    }
    (text, contexts)
}

impl<'a> Lexer<'a> {
    /// The length of the comment, or the like, with which `rest` starts.
    fn skipped(&self, before: &str, rest: &str) -> Option<usize> {
        let through = |closer: &str| {
            memmem::find(&rest.as_bytes()[2..], closer.as_bytes()).map(|at| 2 + at + closer.len())
        };
        let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        // `https://` and `image/*` start no comment.
        let is_apart = || {
            before.is_empty()
                || before.ends_with(|c: char| c.is_whitespace() || ";,{})".contains(c))
                || rest[2..].starts_with([' ', '*']) && !rest.starts_with("/**/")
        };
        if rest.starts_with("/*") && (self.context == LexicalContext::Sheet || is_apart()) {
            return Some(through("*/").unwrap_or(rest.len()));
        }
        if rest.starts_with("//") && is_apart() {
            return Some(line());
        }
        if rest.starts_with('#') && self.syntax == Syntax::Php {
            let starts_line = tail(before, 80)
                .trim_end_matches([' ', '\t'])
                .ends_with('\n');
            let is_comment =
                self.context == LexicalContext::Bare && (starts_line || rest.starts_with("# "));
            return is_comment.then(line);
        }
        let opens = |text: &str| SKIPPED.iter().position(|(open, _)| text.starts_with(open));
        let index = if rest.starts_with('>') && !rest.starts_with("></") {
            let tag = tail(before, 200);
            let tag = &tag[tag.rfind(['<', '>'])?..];
            opens(tag).filter(|index| *index >= FIRST_SAMPLE && !tag.ends_with(['/', '=']))?
        } else {
            opens(rest).filter(|index| *index < FIRST_SAMPLE)?
        };
        if self.last_closers[index] > Some(before.len()) {
            through(SKIPPED[index].1)
        } else {
            rest.starts_with("<!--").then_some(rest.len())
        }
    }

    /// Takes one character, and all after it that can start nothing.
    fn plain(&mut self, rest: &'a str) -> &'a str {
        use LexicalContext::{Bare, Sheet, Template};
        let at = self.source.len() - rest.len();
        let opens_style = rest.starts_with("<style") && self.last_style_end > Some(at);
        match self.context {
            Bare | Template if opens_style => {
                self.outside_style = Some(self.context);
                self.context = Sheet;
            }
            Sheet if rest.starts_with("</style") || rest.starts_with("/>") => {
                self.context = self.outside_style.take().unwrap_or(Sheet);
            }
            Template if rest.starts_with('{') && self.source[..at].ends_with('$') => {
                self.braces.push(Template);
                self.context = Bare;
            }
            Bare if rest.starts_with('{') => self.braces.push(Bare),
            Bare if rest.starts_with('}') => self.context = self.braces.pop().unwrap_or(Bare),
            Bare if rest.starts_with('`') => self.context = Template,
            Template if rest.starts_with('`') => self.context = Bare,
            _ => {}
        }
        let taken = if rest.starts_with('\\') { 2 } else { 1 };
        let mut later = rest.bytes().skip(taken);
        let plain = later.position(|byte| b"/<>{}#\"'`\\".contains(&byte));
        plain.map_or(rest, |length| &rest[..taken + length])
    }
}

/// The length of the string with which `rest` starts. Only an attribute's value may span lines.
fn string(before: &str, rest: &str) -> Option<usize> {
    let quote = rest.bytes().next().filter(|byte| b"\"'".contains(byte))?;
    // An apostrophe, as in "don't".
    if before.ends_with(char::is_alphanumeric) {
        return None;
    }
    let is_attribute = before.ends_with('=');
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'\n' | b'\r' if !is_attribute => return None,
            _ if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}
