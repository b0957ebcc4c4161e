//! The changes to all entries, newest first.

use super::filter;
use super::frame::{PROJECT, PageResult, View};
use super::parts::{list_or, name_link};
use super::record;
use crate::library::history::{Change, ChangeFilter};
use crate::web::controls::Field;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::words::Word;

const PAGE: usize = 30;
/// Counting a change's lines takes a diff. Past this size of both versions, only its own page does that.
const COUNTED_BYTES: u64 = 64 << 10;

const PERSON: Field = Field::new("person", Word::Person);
const CORE: Field = Field::new("core", Word::OnlyCore);

pub fn show(view: &View) -> PageResult {
    let filter = ChangeFilter {
        project: view.parameter(PROJECT)?,
        actor: view.parameter(PERSON.name)?,
        core_only: view.query.is_checked(CORE.name),
        ..ChangeFilter::default()
    };
    let cursor = record::cursor(view)?;
    let recent = view.door.changes(&filter, cursor.as_deref(), PAGE)?;
    let rows = recent.items.iter().map(|change| row(view, change));
    let main = html!(
        "{}{}{}",
        filters(view)?,
        list_or(view, "rows", rows.collect(), Word::NoChanges),
        record::pager(view, recent.next.as_deref(), recent.damaged)
    );
    Ok(view.titled_page(view.say(Word::Changes), main))
}

fn filters(view: &View) -> Result<Html, Problem> {
    let controls = view.controls(&view.query);
    let actors = view.door.actors()?;
    let names = actors.iter().map(|name| (name.as_str(), view.actor(name)));
    let people = [("", view.say(Word::All))].into_iter().chain(names);
    let other = html!(
        "{}{}",
        controls.select(PERSON, people),
        controls.checkbox(CORE)
    );
    Ok(filter::form(view, Word::All, other))
}

fn row(view: &View, change: &Change) -> Html {
    let href = record::href(view, "change", change);
    let name = name_link(&href, &record::subject(view, change));
    let is_small = view.door.compared_bytes(change) <= COUNTED_BYTES;
    let comparison = is_small.then(|| record::comparison(view, change)).flatten();
    let described = record::describe(view, change, name, comparison.as_ref());
    html!("<li>{}</li>", described)
}
