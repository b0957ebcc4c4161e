//! What tables need before the parser sees them.

/// The parser fills short rows with empty cells, before we can count them.
const MAX_CELLS: usize = 1 << 18;
/// Stands for a bar inside backticks while the text is parsed. It is as long as one.
pub const MASKED_BAR: char = '\u{1f}';

pub fn are_affordable(markdown: &str) -> bool {
    let mut cells = 0;
    let mut columns = 0;
    for line in markdown.lines().flat_map(|line| line.split('\r')) {
        if line.is_empty() {
            columns = 0;
        } else if is_delimiter_row(line) {
            columns = columns.max(bars(line) + 1);
        }
        cells += columns;
    }
    // A cell that was typed takes at least its bar.
    cells <= MAX_CELLS.min(2 * markdown.len())
}

/// In a row with too many cells, a bar between backticks was meant as code.
pub fn mask_bars_in_code(markdown: &str) -> Option<String> {
    if markdown.contains(MASKED_BAR) {
        return None;
    }
    let mut masked = String::with_capacity(markdown.len());
    let mut expected_bars = None;
    for line in markdown.split_inclusive('\n') {
        if line.trim().is_empty() {
            expected_bars = None;
        } else if is_delimiter_row(line.trim_end()) {
            expected_bars = Some(bars(line));
        }
        let is_overfull = expected_bars.is_some_and(|expected| bars(line) > expected);
        if is_overfull && line.matches('`').count() % 2 == 0 {
            mask(line, &mut masked);
        } else {
            masked += line;
        }
    }
    masked.contains(MASKED_BAR).then_some(masked)
}

fn mask(row: &str, masked: &mut String) {
    let mut in_code = false;
    for c in row.chars() {
        in_code ^= c == '`';
        let is_masked = c == '|' && in_code && !masked.ends_with('\\');
        masked.push(if is_masked { MASKED_BAR } else { c });
    }
}

/// It may stand in a quote.
fn is_delimiter_row(line: &str) -> bool {
    let is_allowed = |c: char| "|-:>".contains(c) || c.is_whitespace();
    line.contains('|') && line.contains('-') && line.chars().all(is_allowed)
}

fn bars(line: &str) -> usize {
    line.matches('|').count() - line.matches("\\|").count()
}
