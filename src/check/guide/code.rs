//! Rules that are code: a stylesheet, Tailwind's configuration, or a sample in a guide.

use super::facts::{Collector, Reach};
use crate::check::font;
use crate::check::syntax::{Code, Declaration, Syntax};
use crate::check::value::{Value, is_variable};
use crate::check::words::{custom_properties, is_listed, offset_in};

/// Of a stylesheet only the variables count, and not the colours that its rules happen to use.
pub fn read_stylesheet(collector: &mut Collector) {
    let source = collector.text;
    let code = Code::parse(source, Syntax::Stylesheet);
    read_declarations(collector, source, &code, Reach::Global(0));
    // Outside any block, a declaration is a member of an SCSS map.
    for member in code.declarations() {
        if member.block == 0 && !is_variable(member.name) {
            let place = &source[code.before(member.name).len()..];
            collector.define_as(place, member.name, member.value, Reach::Local);
        }
    }
}

/// `source` is a slice of the document.
pub fn read_sample(collector: &mut Collector, source: &str, syntax: Syntax, reach: Reach) {
    let code = Code::parse(source, syntax);
    read_declarations(collector, source, &code, reach);
    for literal in code.colors() {
        let place = &source[literal.range.start..];
        let declaration = code.declaration_at(literal.range.start);
        match declaration.and_then(|it| name_in_theme(&code, it)) {
            Some(name) => collector.define(place, &name, Value::Color(literal), reach),
            None => collector.mention(place, Value::Color(literal)),
        }
    }
    source
        .lines()
        .for_each(|line| collector.add_stock_colors(line));
}

fn read_declarations(collector: &mut Collector, source: &str, code: &Code, reach: Reach) {
    let place = |part: &str| &source[offset_in(&code.text, part)..];
    for name in custom_properties(&code.text) {
        if !code.before(name).ends_with("var(") {
            collector.add_variable(place(name), name);
        }
    }
    for declaration in code.declarations() {
        let Declaration { name, value, .. } = declaration;
        let is_family = declaration.property() == "fontfamily"
            || code.parent_keys(declaration).next() == Some("fontFamily");
        if is_variable(name) && !declaration.is_assigned {
            let is_global = code.preludes(declaration.block).all(is_root);
            let reach = if is_global { reach } else { Reach::Local };
            collector.define_as(place(name), name, value, reach);
        } else if is_family && let Some(family) = font::first_family(value) {
            collector.mention(place(name), Value::Font(family.into()));
            collector.add_font_names(font::families(value));
        }
    }
}

fn is_root(prelude: &str) -> bool {
    let prelude = prelude.trim();
    let is_wrapper = prelude.starts_with("@theme") || prelude.starts_with("@layer");
    is_wrapper
        || prelude
            .split(',')
            .any(|it| is_listed(":root html :host", it.trim()))
}

/// `gray.50` in Tailwind's `colors: { gray: { 50: "#f9fafb" } }`.
fn name_in_theme(code: &Code, declaration: Declaration) -> Option<String> {
    let mut path = vec![declaration.name];
    for key in code.parent_keys(declaration) {
        if key == "colors" {
            path.reverse();
            return Some(path.join("."));
        }
        path.push(key);
    }
    None
}
