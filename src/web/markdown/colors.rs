//! Colour values in a text. What is found here is safe as an SVG's `fill`: it can name no address.

use std::ops::Range;

const FUNCTIONS: [&str; 9] = [
    "rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch",
];
const MAX_ARGUMENT_BYTES: usize = 64;

pub fn colors(text: &str, is_code: bool) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(['#', '('])
        .filter_map(move |(at, mark)| match mark {
            "#" => hex_at(text, at, is_code),
            _ => function_at(text, at),
        })
}

fn hex_at(text: &str, at: usize, is_code: bool) -> Option<Range<usize>> {
    let rest = &text[at + 1..];
    let digits = &rest[..rest.len() - rest.trim_start_matches(is_in_word).len()];
    // `page#abc` is a link, and `&#123;` a character.
    let is_apart = !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '&' || c == '/');
    let is_hex = matches!(digits.len(), 3 | 4 | 6 | 8)
        && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_apart || !is_hex {
        return None;
    }
    // In prose, `#412` is a ticket, and `#333` a grey.
    let is_grey = digits.bytes().all(|byte| byte == digits.as_bytes()[0]);
    let is_number = digits.len() <= 4 && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_code || is_grey || !is_number).then_some(at..at + 1 + digits.len())
}

/// `at` is the opening bracket.
fn function_at(text: &str, at: usize) -> Option<Range<usize>> {
    let start = text[..at].trim_end_matches(is_in_word).len();
    if !FUNCTIONS
        .iter()
        .any(|name| name.eq_ignore_ascii_case(&text[start..at]))
    {
        return None;
    }
    let rest = &text[at + 1..];
    let length = rest
        .bytes()
        .take(MAX_ARGUMENT_BYTES)
        .position(|byte| byte == b')')?;
    let values: Vec<&str> = rest[..length]
        .split([' ', ',', '/'])
        .filter(|value| !value.is_empty())
        .collect();
    let is_number = |value: &&str| {
        let number = value.trim_end_matches('%').trim_end_matches("deg");
        number.parse::<f32>().is_ok_and(f32::is_finite)
    };
    (matches!(values.len(), 3 | 4) && values.iter().all(is_number))
        .then_some(start..at + length + 2)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}
