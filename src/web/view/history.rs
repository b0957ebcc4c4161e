//! One entry's history, with its creation, content, details and files, and the page of one change.

use super::comparison::Comparison;
use super::frame::{PageResult, View};
use super::parts::{button, heading, link, list_or, may_change, note, title_bar};
use super::record;
use crate::entry::{Revision, Target};
use crate::library::history::{Change, Event, Origin, Snapshot};
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::words::Word;

/// Few, since each change on a page takes a diff.
const PAGE: usize = 10;
/// Of both versions together. A larger comparison is shown on the change's own page only.
const INLINE_BYTES: usize = 128 << 10;
/// Bookmarks name a page by `skip`, which takes reading all pages before it.
const MAX_SKIP: usize = 100_000;

pub fn show(view: &View, target: &Target) -> PageResult {
    let entry = view.door.entry(&target.id)?;
    let skip = view.parameter("skip")?.unwrap_or(0).min(MAX_SKIP);
    let cursor = record::cursor(view)?;
    let recent = view
        .door
        .timeline(&target.id, cursor.as_deref(), skip + PAGE)?;
    let events = recent.items.iter().skip(skip).map(|event| match event {
        Event::Change(change) => card(view, change, INLINE_BYTES),
        Event::Gap { target, from, to } => gap(view, target, *from, *to),
        Event::Beginning(target, origin) => beginning(view, target, *origin),
        Event::Version(version) => unlogged(view, &Target::from(&target.id), version),
    });
    let main = html!(
        "{}{}{}",
        heading(view, &entry, target, Html::default()),
        list_or(view, "feed", events.collect(), Word::NoChanges),
        record::pager(view, recent.next.as_deref(), recent.damaged)
    );
    let title = format!("{}: {}", view.say(Word::History), entry.meta.title);
    Ok(view.page(&title, main))
}

pub fn change(view: &View) -> PageResult {
    let change = view.door.change(&view.required("id")?)?;
    let subject = record::subject(view, &change);
    let title = format!("{}: {subject}", view.say(Word::Change));
    let mut buttons = Html::default();
    if let Some(target) = change.target.as_ref().filter(|_| change.entry.is_some()) {
        let history = view.entry_href(&target.id, "/history");
        buttons.push(button(view, &view.target_href(target, ""), Word::ToEntry));
        buttons.push(button(view, &history, Word::History));
    }
    let main = html!(
        r#"{}<ul class="feed">{}</ul>"#,
        title_bar(visible(&title), buttons),
        card(view, &change, usize::MAX)
    );
    Ok(view.page(&title, main))
}

fn card(view: &View, change: &Change, max_bytes: usize) -> Html {
    let comparison = record::comparison(view, change);
    let mut actions = Html::default();
    let mut difference = Html::default();
    match &comparison {
        Some(whole) if fits(whole, max_bytes) => difference = whole.render(view),
        Some(_) => {
            let href = record::href(view, "change", change);
            actions = link(view, &href, Word::ShowChange);
        }
        None if record::changes_content(change) => {
            difference = note(view, "quiet", Word::VersionLost);
        }
        None => {}
    }
    let before = change.from.filter(|_| comparison.is_some());
    if let Some((target, from)) = change.target.as_ref().zip(before) {
        actions.push(version_link(view, target, from));
    }
    let entry = change.entry.as_ref();
    if change.can_be_taken_back() && entry.is_some_and(|entry| may_change(view, &entry.meta)) {
        let href = record::href(view, "take-back", change);
        actions.push(link(view, &href, Word::TakeBack));
    }
    let file = file_name(&change.line.file);
    html!(
        r#"<li class="card">{}{}<p class="actions">{}</p></li>"#,
        record::describe(view, change, file, comparison.as_ref()),
        difference,
        actions
    )
}

/// A new text has no unchanged lines to fold away, so its limit is lower.
fn fits(comparison: &Comparison, max_bytes: usize) -> bool {
    let share = if comparison.old.is_some() { 1 } else { 64 };
    comparison.bytes() <= max_bytes / share
}

fn gap(view: &View, target: &Target, from: Revision, to: Revision) -> Html {
    let comparison = Comparison::stored(view, target, Some(from), to);
    let comparison = comparison.filter(|comparison| fits(comparison, INLINE_BYTES));
    let difference = comparison.map(|comparison| comparison.render(view));
    unrecorded(view, target, Word::Gap, Html::from_iter(difference))
}

fn beginning(view: &View, target: &Target, origin: Origin) -> Html {
    let words = match origin {
        Origin::Unrecorded => Word::NoBeginning,
        Origin::Erased => Word::HistoryErased,
        Origin::MovedIn => Word::MovedIn,
    };
    unrecorded(view, target, words, Html::default())
}

fn unrecorded(view: &View, target: &Target, words: Word, difference: Html) -> Html {
    html!(
        r#"<li class="card gap"><p class="quiet">{} {}</p>{}</li>"#,
        file_name(&target.file),
        view.say(words),
        difference
    )
}

/// A version that the old server replaced without an audit line.
fn unlogged(view: &View, target: &Target, version: &Snapshot) -> Html {
    let actor = version.actor.as_deref();
    html!(
        r#"<li class="card">{}<p class="actions">{}</p></li>"#,
        record::credited(view, &version.summary, actor, version.saved_at),
        version_link(view, target, version.revision)
    )
}

fn version_link(view: &View, target: &Target, revision: Revision) -> Html {
    let href = view.version_href(target, "", Some(revision));
    link(view, &href, Word::VersionBefore)
}

fn file_name(file: &Option<impl ToString>) -> Html {
    let name = file.iter().map(|file| visible(&file.to_string()));
    name.map(|name| html!("<code>{}</code>", name)).collect()
}
