//! Faults in code.

mod contrast;
mod fault;
mod fonts;
mod variables;

use std::collections::{HashMap, HashSet};

use super::finding::{Finding, FindingKind};
use super::palette::Palette;
use super::position::Positions;
use super::syntax::{Code, LexicalContext, Syntax};
use super::tailwind;
use crate::entry::without_bom;
use crate::sort::StableSort;
use fault::{Fault, fault};
use fonts::Fonts;
use variables::Variables;

pub struct CodeFile {
    pub name: String,
    pub syntax: Syntax,
    pub text: String,
}

/// The findings in the order of the files. A variable that one file defines holds for all.
pub fn check_code(palette: &Palette, files: &[CodeFile]) -> Vec<Finding> {
    let parse = |file: &CodeFile| Code::parse(without_bom(&file.text), file.syntax);
    let parsed: Vec<Code> = files.iter().map(parse).collect();
    let mut variables = Variables::new(palette, &parsed);
    let fonts = Fonts::new(palette);
    let redefined = redefined_stock_colors(&parsed);
    let mut stock_colors = palette.stock_colors();
    let has_colors = !palette.colors.is_empty() || !stock_colors.is_empty();
    stock_colors.extend(redefined.iter().map(String::as_str));
    // Code repeats its colours, and a search in a large palette is most of the work.
    let mut judged = HashMap::new();

    let mut findings = Vec::new();
    for (file, code) in files.iter().zip(&parsed) {
        let mut faults = Vec::new();
        if has_colors {
            faults.extend(unnamed_stock_colors(code, &stock_colors));
        }
        for literal in code.colors() {
            let known = judged.entry((literal.color, literal.is_exact));
            if let Some(problem) = known.or_insert_with(|| palette.judge(&literal)) {
                faults.push(fault(code, &code.text[literal.range], problem.clone()));
            }
        }
        faults.extend(variables.undefined(code));
        faults.extend(fonts.unnamed(code));
        faults.extend(contrast::too_low(code, &variables.values));
        faults.stable_sort_by_key(|(offset, ..)| *offset);

        let positions = Positions::of(without_bom(&file.text));
        findings.extend(faults.into_iter().filter_map(|(offset, value, problem)| {
            Finding::new(&file.name, positions.at(offset), &value, problem)
        }));
    }
    findings
}

fn unnamed_stock_colors(code: &Code, named: &HashSet<&str>) -> Vec<Fault> {
    let classes = tailwind::stock_colors(&code.text).filter(|(class, color)| {
        let before = code.before(class);
        let is_used = match code.context(before.len()) {
            LexicalContext::Selector => false,
            LexicalContext::Bare => before.ends_with("class:") || before.ends_with("class="),
            LexicalContext::Sheet | LexicalContext::Quoted | LexicalContext::Template => {
                !before.ends_with(['.', '/'])
            }
        };
        let hue = color.split('-').next().unwrap_or_default();
        is_used && !named.contains(color) && !named.contains(hue)
    });
    let faults = classes.map(|(class, _)| fault(code, class, FindingKind::StockColor));
    faults.collect()
}

/// Once a theme gives `gray-500` a value of its own, that value is checked in its place.
fn redefined_stock_colors(parsed: &[Code]) -> Vec<String> {
    let mut names = Vec::new();
    for code in parsed {
        for declaration in code.declarations() {
            if declaration.name.ends_with('0') && declaration.value.contains(['#', '(']) {
                let parent = code.parent_keys(declaration).next().unwrap_or_default();
                let path = format!("{parent} {}", declaration.name);
                names.extend(tailwind::named_in(&path));
            }
        }
    }
    names
}
