//! Design tokens in JSON, YAML or frontmatter: plain keys, Style Dictionary's `value`, and the
//! `$value` of the Design Tokens format.

use std::collections::HashMap;

use super::facts::{Collector, Reach};
use crate::check::value::{Value, is_variable, name_key};
use crate::check::words::{has_word, is_listed};
use crate::text::color::{Literal, literals};
use crate::text::sections::{Format, Section, sections};

/// Keys of prose about a token.
const NOTES: &str = "slug name $type type $description description comment $schema";
/// What may follow a token's name in the path of its one value.
const VALUE_PATHS: [&str; 5] = [
    ".$value.hex",
    ".$value.colorSpace",
    ".$value",
    ".value",
    ".hex",
];

/// `source` is a slice of the document.
pub fn read(collector: &mut Collector, source: &str, format: Format) {
    let all = sections(source, format);
    let leaves = || all.iter().filter(|section| !section.has_children);
    let siblings: HashMap<(Option<usize>, &str), &Section> = leaves()
        .filter(|leaf| is_listed("slug name hex components", &leaf.label))
        .map(|leaf| ((leaf.parent, leaf.label.as_str()), leaf))
        .collect();
    let value_of = |leaf: &Section| {
        let member = &source[leaf.range.clone()];
        without_comment(member.split_once(':').map_or("", |(_, value)| value.trim()))
    };
    for leaf in leaves().filter(|leaf| !is_listed(NOTES, &leaf.label)) {
        let sibling = |key: &str| siblings.get(&(leaf.parent, key)).map(|it| value_of(it));
        let place = source[leaf.range.clone()].trim_start();
        let (name, reach) = token_name(leaf);
        match leaf.label.as_str() {
            "components" => {}
            "colorSpace" if sibling("hex").is_some() => {}
            "colorSpace" => {
                let color = sibling("components").and_then(|it| in_space(value_of(leaf), it));
                collector.define(place, name, color.map_or(Value::Other, Value::Color), reach);
            }
            // A list of `{"slug": "navy", "color": "#1a2744"}`, as WordPress has it.
            "color" | "hex" | "value" if sibling("slug").or(sibling("name")).is_some() => {
                let name = sibling("slug").or(sibling("name")).unwrap_or_default();
                collector.define_as(place, name.trim_matches('"'), value_of(leaf), reach);
            }
            _ if reach == Reach::Local => {
                collector.define_as(place, &leaf.name, value_of(leaf), reach)
            }
            _ => collector.define_as(place, name, value_of(leaf), reach),
        }
        if collector.facts.tokens.insert(name_key(name)) && leaf.parent.is_some()
            || is_variable(name)
        {
            let path = name.trim_start_matches(['-', '@']).replace(['.', ' '], "-");
            collector.add_variable(place, &format!("--{}", path.replace("colors-", "color-")));
        }
    }
    // Also those in prose, in comments, and in a file too large or too broken to have keys.
    for literal in literals(source, false) {
        let place = &source[literal.range.start..];
        collector.mention(place, Value::Color(literal));
    }
}

fn token_name(leaf: &Section) -> (&str, Reach) {
    let path = leaf.name.as_str();
    let whole = VALUE_PATHS.iter().find_map(|end| path.strip_suffix(end));
    let whole = whole.unwrap_or(path);
    let name = whole.split(".$").next().unwrap_or(whole);
    let is_local = name != whole || has_word(name, "components modes themes");
    match name.rsplit('.').next() {
        Some(variable) if is_variable(variable) && !has_word(name, "dark") => {
            (variable, Reach::Global(0))
        }
        Some(variable) if is_variable(variable) => (variable, Reach::Local),
        _ if is_local => (name, Reach::Local),
        _ => (name, Reach::Global(0)),
    }
}

/// A `#` at the very start is taken for a colour, as its author meant it.
fn without_comment(value: &str) -> &str {
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
    let end = match quote {
        Some(quote) => value[1..].find(quote).map(|at| at + 2),
        None => value.find(" # ").or(value.find("\n#")),
    };
    // A list of fonts may be a string with quotes in it.
    let end = end.filter(|end| !value[..*end].ends_with("\\\""));
    value[..end.unwrap_or(value.len())].trim()
}

fn in_space(space: &str, components: &str) -> Option<Literal> {
    let space = space.trim_matches(['"', '\'']);
    let components = components.replace(['[', ']', ',', '"'], " ");
    let by_function = Literal::parse(&format!("{space}({components})"));
    by_function.or_else(|| Literal::parse(&format!("color({space} {components})")))
}
