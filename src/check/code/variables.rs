//! Uses of `var(--x)` that have no fallback and no definition.

use std::collections::{HashMap, HashSet};

use super::fault::{Fault, fault};
use crate::check::finding::{FindingKind, Source};
use crate::check::nearest::NameIndex;
use crate::check::palette::Palette;
use crate::check::syntax::{Code, LexicalContext};
use crate::check::tailwind;
use crate::check::value::{Value, Values, is_variable, name_key};
use crate::check::words::{custom_properties, is_listed, is_name_char, tail};

const MAX_NAME_BYTES: usize = 100;
/// The first words of variables that frameworks and libraries set.
const FRAMEWORKS: &str = "tw wp bs radix reka bits kb headlessui mui joy chakra mantine ant el v p \
    q ion mat mdc md sl fa swiper splide plyr toastify rdp shiki astro vp ifm pico bulma e wc \
    woocommerce ast anchor available transform";

pub struct Variables<'a> {
    /// The value of each variable that has only one, in the rules and in all the files.
    pub values: Values,
    /// With its source, if the rules define it.
    defined: HashMap<&'a str, Option<Source>>,
    /// `--space-` for a script that sets `--space-${step}`.
    computed: HashSet<&'a str>,
    /// The names, without `--`, that Astro's `define:vars` sets.
    from_astro: HashSet<&'a str>,
    tokens: HashSet<&'a str>,
    has_tailwind: bool,
    index: NameIndex<'a>,
    nearest: HashMap<&'a str, Option<&'a str>>,
}

impl<'a> Variables<'a> {
    pub fn new(palette: &'a Palette, files: &'a [Code]) -> Self {
        let mut defined = HashMap::new();
        let mut computed = HashSet::new();
        let mut from_astro = HashSet::new();
        let mut values = Values::default();
        for named in &palette.guides {
            for (name, line) in &named.guide.facts.variables {
                let source = || Some(named.source(*line));
                defined.entry(name.as_str()).or_insert_with(source);
            }
            for (name, value) in named.guide.values.iter() {
                if is_variable(name) {
                    values.insert(name, value);
                }
            }
        }
        for code in files {
            for name in custom_properties(&code.text).filter(|name| !is_read(code, name)) {
                if is_computed(code, name) {
                    computed.insert(name);
                }
                if is_variable(name) && !name.ends_with('-') {
                    defined.entry(name).or_default();
                }
            }
            for rest in code.text.split("define:vars=").skip(1) {
                let members = rest.split("}}").next().unwrap_or_default();
                from_astro.extend(members.split(|c| !is_name_char(c)));
            }
            for declaration in code.declarations().filter(|it| is_variable(it.name)) {
                values.insert(declaration.name, &Value::parse("", declaration.value));
            }
        }
        let marks = ["tailwindcss", "@theme", "@apply", "@reference"];
        Self {
            index: NameIndex::new(defined.keys().copied().collect()),
            has_tailwind: files
                .iter()
                .any(|code| marks.iter().any(|it| code.text.contains(it))),
            tokens: palette.keys(|named| &named.guide.facts.tokens),
            nearest: HashMap::new(),
            values,
            defined,
            computed,
            from_astro,
        }
    }

    pub fn undefined(&mut self, code: &'a Code) -> Vec<Fault> {
        let mut faults = Vec::new();
        for name in custom_properties(&code.text) {
            let is_in_page_text = code.context(code.before(name).len()) == LexicalContext::Bare
                && code.after(name).starts_with(")<");
            let is_used =
                is_in_var(code, name) && code.after(name).trim_start().starts_with([')', ']']);
            if is_used && !is_in_page_text && name.len() <= MAX_NAME_BYTES && !self.is_set(name) {
                let nearest = self
                    .nearest
                    .entry(name)
                    .or_insert_with(|| self.index.nearest(name));
                let source = nearest.and_then(|name| self.defined[name].clone());
                let nearest = nearest.map(String::from);
                faults.push(fault(code, name, FindingKind::Variable { nearest, source }));
            }
        }
        faults
    }

    fn is_set(&self, name: &str) -> bool {
        let first_word = name[2..].split_once('-').map_or("", |(word, _)| word);
        let mut prefixes = name.char_indices().map(|(at, _)| &name[..at]);
        self.defined.contains_key(name)
            || self.from_astro.contains(&name[2..])
            || is_listed(FRAMEWORKS, first_word)
            || tailwind::stock_colors(name).next().is_some()
            || self.has_tailwind && tailwind::is_theme_variable(name)
            || self.tokens.contains(name_key(name).as_str())
            || prefixes.any(|prefix| self.computed.contains(prefix))
    }
}

/// Any other mention may set it: a declaration, `setProperty("--x")`, or `variable: "--x"`.
fn is_read(code: &Code, name: &str) -> bool {
    let before = code
        .before(name)
        .trim_end()
        .trim_end_matches(['"', '\'', '`']);
    is_in_var(code, name) || before.ends_with("getPropertyValue(")
}

/// Tailwind shortens `var(--x)` to `bg-(--x)` and `bg-[--x]`.
fn is_in_var(code: &Code, name: &str) -> bool {
    let before = code.before(name).trim_end();
    ["var(", "VAR(", "-(", "-["]
        .iter()
        .any(|it| before.ends_with(it))
}

fn is_computed(code: &Code, name: &str) -> bool {
    let after = code.after(name);
    let is_continued = name.ends_with('-')
        || ["${", "#{", "{{", "{$", "<?"]
            .iter()
            .any(|it| after.starts_with(it));
    // On its own, `--${flag}` is more often an option of a command.
    let is_option = name == "--"
        && !after.starts_with("#{")
        && !tail(code.before(name), 16).contains("setProperty(");
    is_continued && !is_option
}
