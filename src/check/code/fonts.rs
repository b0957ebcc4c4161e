//! First font families that the rules do not name.

use std::collections::HashSet;

use super::fault::{Fault, fault};
use crate::check::finding::FindingKind;
use crate::check::font;
use crate::check::palette::Palette;
use crate::check::syntax::{Code, Declaration, LexicalContext};
use crate::check::value::is_variable;
use crate::check::words::offset_in;

const FONTS_SUGGESTED: usize = 5;

pub struct Fonts<'a> {
    named: HashSet<&'a str>,
    /// Empty if the rules name no font, and then any will do.
    allowed: String,
}

impl<'a> Fonts<'a> {
    pub fn new(palette: &'a Palette) -> Self {
        let fonts = palette.fonts.iter().take(FONTS_SUGGESTED);
        let families: Vec<&str> = fonts.map(|font| font.family.as_str()).collect();
        Self {
            named: palette.keys(|named| &named.guide.facts.font_names),
            allowed: families.join(", "),
        }
    }

    pub fn unnamed(&self, code: &Code) -> Vec<Fault> {
        if self.allowed.is_empty() {
            return Vec::new();
        }
        let declared = code.declarations().filter_map(|it| family_list(code, it));
        // Tailwind's `font-['Open_Sans']`.
        let classes = code.text.split("font-[").skip(1);
        let in_classes = classes.filter_map(|rest| Some(rest.split_once(']')?.0));
        let families = declared.chain(in_classes).filter_map(font::first_family);
        let unnamed = families.filter(|family| !self.named.contains(font::key(family).as_str()));
        let problem = || FindingKind::Font {
            allowed: self.allowed.clone(),
        };
        unnamed
            .map(|family| fault(code, family, problem()))
            .collect()
    }
}

/// The list of families that a declaration sets.
fn family_list<'a>(code: &Code, declaration: Declaration<'a>) -> Option<&'a str> {
    let Declaration { name, value, .. } = declaration;
    let list = match declaration.property().as_str() {
        _ if is_variable(name) && declaration.is_css => {
            font::defined_by(name, value).map(|_| value)?
        }
        "fontfamily" => value.trim_start_matches('{'),
        "font" => after_size(value)?,
        _ if code.parent_keys(declaration).next() == Some("fontFamily") => value,
        _ => return None,
    };
    // `@font-face` only loads a font, and in a script a bare word is a variable.
    let is_font_face = code
        .preludes(declaration.block)
        .any(|it| it.contains("@font-face"));
    let first = offset_in(&code.text, font::first_family(list)?);
    let is_text =
        code.context(first) != LexicalContext::Bare || declaration.is_css && name == "font-family";
    (is_text && !is_font_face).then_some(list)
}

/// In the shorthand `font: 700 1rem/1.5 Inter, serif`, the families follow the last number.
fn after_size(shorthand: &str) -> Option<&str> {
    let first = shorthand.split(',').next()?.trim_start();
    let first = first.trim_start_matches(['"', '\'', '`']);
    let unquoted = first.split(['"', '\'']).next()?;
    let is_size = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_digit() || c == '.') || word.ends_with(')')
    };
    let size = unquoted.split_whitespace().rfind(is_size)?;
    Some(&shorthand[offset_in(shorthand, size) + size.len()..])
}
