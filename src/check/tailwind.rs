//! The names that Tailwind brings with it.

use super::words::{is_listed, is_name_char, offset_in, words};

const HUES: &str = "slate gray zinc neutral stone red orange amber yellow lime green emerald teal \
    cyan sky blue indigo violet purple fuchsia pink rose taupe mauve mist olive";
const SHADES: &str = "50 100 200 300 400 500 600 700 800 900 950";
/// The first word of each utility that takes a colour.
const UTILITIES: &str = "bg text border ring outline divide from via to fill stroke shadow \
    decoration accent caret placeholder inset drop";
const THEME_GROUPS: &str = "color font font-weight text tracking leading breakpoint container \
    radius shadow inset-shadow drop-shadow text-shadow blur ease ease-in animate aspect";
const THEME_STEPS: &str = "3xs 2xs xs sm md base lg xl 2xl 3xl 4xl 5xl 6xl 7xl 8xl 9xl black white \
    sans serif mono thin extralight light normal medium semibold bold extrabold tighter tight snug \
    relaxed loose wide wider widest in out spin ping pulse bounce video";

/// Each class or variable with a stock colour, and that colour: `bg-red-500` and `red-500`.
pub fn stock_colors(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.split(|c| !is_name_char(c)).filter_map(|class| {
        let (rest, shade) = class.rsplit_once('-')?;
        let (utility, hue) = rest.rsplit_once('-')?;
        let is_stock = is_listed(SHADES, shade) && is_listed(HUES, hue);
        (is_stock && (takes_color(utility) || utility == "--color"))
            .then(|| (class, &class[offset_in(class, hue)..]))
    })
}

/// For `bg`, `border-t` or `ring-offset`.
pub fn takes_color(utility: &str) -> bool {
    let (first, rest) = utility.split_once('-').unwrap_or((utility, ""));
    is_listed(UTILITIES, first) && (rest.len() <= 1 || is_listed("offset ring shadow", rest))
}

/// The stock colours that a text names: `gray-500` for `Gray 500` or `gray.500`, and all of `gray`
/// for `gray-*`, or for the bare word in a sentence about Tailwind.
pub fn named_in(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let is_about_tailwind = text.contains("tailwind");
    let hues = words(&text).filter(|word| is_listed(HUES, word));
    let named = hues.filter_map(|hue| {
        let rest = &text[offset_in(&text, hue) + hue.len()..];
        match words(rest).next().filter(|next| is_listed(SHADES, next)) {
            Some(shade) => Some(format!("{hue}-{shade}")),
            None => (is_about_tailwind || rest.starts_with("-*")).then(|| hue.into()),
        }
    });
    named.collect()
}

/// Whether the default theme of Tailwind 4 defines this variable.
pub fn is_theme_variable(name: &str) -> bool {
    let name = name.trim_start_matches('-');
    let name = name.trim_end_matches("--line-height");
    let (group, step) = name.rsplit_once('-').unwrap_or((name, ""));
    name == "spacing"
        || name.starts_with("default-")
        || is_listed(THEME_GROUPS, group) && is_listed(THEME_STEPS, step)
}
