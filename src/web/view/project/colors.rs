//! A palette as swatches, and the pairs of its colours that may carry text.

use super::source::{capped, link_to, source_link};
use crate::check::Swatch;
use crate::sort::StableSort;
use crate::text::color::{Color, LARGE_TEXT, NORMAL_TEXT};
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::markdown::writer::swatch;
use crate::web::view::frame::View;
use crate::web::view::parts::{filled_note, list_or, note, tag};
use crate::web::words::Word;

/// The number of pairs grows with the square of this.
const MAX_PAIRED: usize = 100;
/// With more backgrounds than this, each is folded.
const MAX_UNFOLDED: usize = 14;

struct NamedColor {
    color: Color,
    name: Html,
    /// The name, leading to where the rules define the colour.
    link: Html,
}

pub fn swatches(view: &View, palette: &[Swatch]) -> Html {
    let cards = capped(view, palette, |one| {
        html!(
            r#"<li class="card">{}<strong>{}</strong><p><code>{}</code></p><p class="quiet">{}</p></li>"#,
            swatch(one.color),
            visible(&one.name),
            one.color,
            source_link(view, &one.source)
        )
    });
    list_or(view, "cards palette", cards, Word::NoColors)
}

/// Empty without a palette.
pub fn pairs(view: &View, palette: &[Swatch]) -> Html {
    if palette.is_empty() {
        return Html::default();
    }
    let colors = paired_colors(view, palette);
    let rows = colors
        .iter()
        .map(|background| on_background(view, background, &colors));
    let limit = filled_note(view, "lead", Word::PairsOfFirst, &[&MAX_PAIRED]);
    html!(
        r#"{}{}<div class="rows">{}</div>"#,
        note(view, "lead", Word::PairsLead),
        limit.only_if(palette.len() > MAX_PAIRED),
        Html::from_iter(rows)
    )
}

/// White and black are always allowed, so they are paired too.
fn paired_colors(view: &View, palette: &[Swatch]) -> Vec<NamedColor> {
    let palette = &palette[..palette.len().min(MAX_PAIRED)];
    let name_of = |color: Color, name: &str| match name {
        "" if color == Color::WHITE => view.fill(Word::White, &[]),
        "" if color == Color::BLACK => view.fill(Word::Black, &[]),
        "" => html!("{}", color),
        _ => visible(name),
    };
    let mut colors = Vec::new();
    for color in [Color::WHITE, Color::BLACK] {
        if palette.iter().all(|one| one.color != color) {
            let (name, link) = (name_of(color, ""), name_of(color, ""));
            colors.push(NamedColor { color, name, link });
        }
    }
    for one in palette {
        let color = one.color;
        let name = name_of(color, &one.name);
        let link = link_to(view, &one.source, name_of(color, &one.name));
        colors.push(NamedColor { color, name, link });
    }
    colors
}

fn on_background(view: &View, background: &NamedColor, colors: &[NamedColor]) -> Html {
    let rated = colors
        .iter()
        .map(|text| (text, text.color.contrast(background.color)));
    let mut legible: Vec<_> = rated.filter(|(_, ratio)| *ratio >= LARGE_TEXT).collect();
    legible.stable_sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let for_any_text = legible.partition_point(|(_, ratio)| *ratio >= NORMAL_TEXT);
    let samples = legible.iter().map(|(text, ratio)| {
        html!(
            r#"<li><svg class="sample" viewBox="0 0 44 30" aria-hidden="true"><rect width="44" height="30" fill="{background}"/><text x="22" y="21" fill="{text}">{letters}</text></svg><span>{name} <strong>{ratio}</strong>{large}</span></li>"#,
            background = background.color,
            text = text.color,
            letters = "Aa",
            name = text.link,
            ratio = view.language.ratio(*ratio),
            large = tag("alert", view.say(Word::LargeTextOnly)).only_if(*ratio < NORMAL_TEXT),
        )
    });
    html!(
        r#"<details{open}><summary>{swatch}<strong>{name}</strong> <span class="quiet">{counts}</span></summary><ul class="samples">{samples}</ul></details>"#,
        open = html!(" open").only_if(colors.len() <= MAX_UNFOLDED),
        swatch = swatch(background.color),
        name = view.fill(Word::OnBackground, &[&background.name]),
        counts = view.fill(
            Word::PairCounts,
            &[&for_any_text, &(legible.len() - for_any_text)]
        ),
        samples = Html::from_iter(samples),
    )
}
