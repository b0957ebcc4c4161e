//! The search, with each hit's passage rendered.

use super::filter;
use super::frame::{PROJECT, PageResult, View};
use super::parts::{list_or, name, tags};
use super::text::link_href;
use crate::entry::Target;
use crate::entry::limits::Query;
use crate::library::search::{Hit, Matcher};
use crate::library::{Filter, LinkResolver};
use crate::text::sections::anchor;
use crate::web::controls::Field;
use crate::web::html::Html;
use crate::web::markdown::{self, Links};
use crate::web::words::Word;

const HITS: usize = 50;
const QUERY: Field = Field::new("q", Word::SearchFor);

pub fn show(view: &View) -> PageResult {
    let title = view.say(Word::Search);
    let field = view.controls(&view.query).line(QUERY);
    let mut main = filter::form(view, Word::All, field);
    let Ok(Some(query)) = view.query.parse::<Query>(QUERY.name) else {
        let hint = view.fill(Word::SearchHint, &[&Query::MAX]);
        main.push(html!("<p>{}</p>", hint));
        return Ok(view.titled_page(title, main));
    };
    let filter = Filter {
        project: view.parameter(PROJECT)?,
        ..Filter::default()
    };
    let hits = view.door.search(&query, &filter, HITS);
    let count = if hits.len() == HITS {
        Word::BestFound
    } else {
        Word::Found
    };
    let entries = view.door.entries();
    let resolver = LinkResolver::new(view.door, &entries);
    let matcher = Matcher::new(query.as_str());
    let rows = hits.iter().map(|hit| row(view, &resolver, &matcher, hit));
    main.push(html!(
        r#"<p class="lead">{}</p>{}"#,
        view.fill(count, &[&hits.len(), &query.as_str()]),
        list_or(view, "rows", rows.collect(), Word::NothingFound)
    ));
    Ok(view.titled_page(title, main))
}

fn row(view: &View, resolver: &LinkResolver, matcher: &Matcher, hit: &Hit) -> Html {
    let meta = &hit.entry.meta;
    let (source, section) = (&hit.passage.source, hit.passage.section.as_deref());
    let (whole, format) = (source.text(), source.format());
    let target = Target::new(meta.id.clone(), source.path().cloned());
    let page = view.target_href(&target, "");
    let marks = |text: &str| matcher.highlights(text);
    let link = |path: &str| Some(link_href(view, resolver.find(meta, source.path(), path)?));
    let links = Links {
        page: &page,
        ..Links::new(&link)
    };
    let (anchor, passage) = view.door.throttled(whole.len(), || {
        let anchor = section.and_then(|name| anchor(whole, format, name));
        let range = hit.passage.range.clone();
        let passage = markdown::passage(whole, range, format, &marks, &links, view.language);
        (anchor, passage)
    });
    let href = anchor.map_or(page.clone(), |anchor| format!("{page}#{anchor}"));
    let mut name = name(meta, &target);
    name.extend(section.map(|section| format!(" › {section}")));
    html!(
        r#"<li><p><a class="name" href="{}">{}</a>{}</p><div class="passage">{}</div></li>"#,
        href,
        markdown::marked(&name, &marks),
        tags(view, meta),
        passage
    )
}
