//! A recorded change in words: what kind it is, who made it, and why.

use serde_json::Value;

use super::comparison::{Comparison, field_changes};
use super::frame::View;
use super::parts::{button, filled_note, name, note, run_tags, tag, warning_tags};
use crate::entry::{Credit, Timestamp, actor};
use crate::library::erase::ErasureKind;
use crate::library::history::{Action, Change, ChangeId};
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::language::Language;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::words::Word;

/// The title of what was changed, or its id if that is all that is left.
pub fn subject(view: &View, change: &Change) -> String {
    match (&change.entry, &change.target) {
        (Some(entry), Some(target)) => name(&entry.meta, target),
        _ if kind(change) == Word::Erased => view.say(Word::Store).into(),
        _ => change.line.id.clone(),
    }
}

pub fn href(view: &View, page: &str, change: &Change) -> String {
    view.href_with(page, &Fields::default().with("id", &change.id))
}

pub fn changes_content(change: &Change) -> bool {
    change.line.metadata.is_none() && change.to.is_some() && change.from != change.to
}

/// `None` if the content stayed, or a version is no longer kept.
pub fn comparison(view: &View, change: &Change) -> Option<Comparison> {
    let target = change.target.as_ref().filter(|_| changes_content(change))?;
    Comparison::stored(view, target, change.from, change.to?)
}

/// `subject` begins the first line. `comparison` gives the change's size.
pub fn describe(
    view: &View,
    change: &Change,
    subject: Html,
    comparison: Option<&Comparison>,
) -> Html {
    let line = &change.line;
    let in_context = tag("core", view.say(Word::InContext));
    let reviewer = line.remarks.reviewer.as_deref();
    let fields = line.metadata.as_ref().and_then(Value::as_object);
    html!(
        r#"<div class="spread"><p>{subject}{kind}{in_context}{runs}{warnings}</p>{size}</div>{why}{undoes}{fields}{credit}"#,
        subject = subject,
        kind = tag("", view.say(kind(change))),
        in_context = in_context.only_if(change.touches_context),
        runs = run_tags(view, &line.remarks.runs),
        warnings = warning_tags(view, &line.remarks.warnings),
        size = Html::from_iter(comparison.map(|comparison| comparison.size(view))),
        why = Html::from_iter(erasure(view, change).or_else(|| why(view, change))),
        undoes = note(view, "caution", Word::UndoesPrevious).only_if(line.remarks.undoes_previous),
        fields = Html::from_iter(fields.map(|fields| field_changes(view, fields))),
        credit = credit(view, line.actor.as_deref(), reviewer, line.at),
    )
}

pub fn kind(change: &Change) -> Word {
    let line = &change.line;
    match line.action.known() {
        Some(Action::Erase) => Word::Erased,
        Some(Action::CreateDocument | Action::CreateSkill) => Word::Created,
        Some(Action::Restore) if line.file.is_some() && change.to.is_none() => Word::FileRemoved,
        Some(Action::Restore) => Word::Restored,
        Some(Action::UpdateMetadata) => Word::DetailsChanged,
        Some(Action::Update | Action::Edit | Action::WriteSkillFile) | None => {
            match (&line.file, change.from) {
                (None, _) => Word::Edited,
                (Some(_), None) => Word::FileAdded,
                (Some(_), Some(_)) => Word::FileChanged,
            }
        }
    }
}

/// `None` where the server wrote it, in English: for a hand edit, or a creation that came with none.
pub fn given_summary(change: &Change) -> Option<&str> {
    let line = &change.line;
    let summary = line.change_summary.as_deref()?;
    let is_automatic = line.actor.as_deref() == Some(actor::DISK)
        || (line.action.is_creation() && summary.starts_with("Created: "));
    (!is_automatic).then_some(summary)
}

/// An erase's summary in the page's language. The server wrote it in English.
fn erasure(view: &View, change: &Change) -> Option<Html> {
    let line = &change.line;
    let is_erase = line.action.known() == Some(Action::Erase);
    let summary = line.change_summary.as_deref().filter(|_| is_erase)?;
    let (person, kind) = ErasureKind::in_summary(summary)?;
    let words = match kind {
        ErasureKind::Text => Word::ErasedText,
        ErasureKind::Entry => Word::ErasedEntry,
        ErasureKind::Project => Word::ErasedProject,
        ErasureKind::History => Word::ErasedVersions,
    };
    Some(html!("<p>{}</p>", view.fill(words, &[&visible(person)])))
}

/// An import's fixed summary is translated. Any other is its writer's text.
fn why(view: &View, change: &Change) -> Option<Html> {
    let mut text = given_summary(change)?;
    if text == Language::English.say(Word::Imported) {
        text = view.say(Word::Imported);
    }
    Some(summary(text))
}

pub fn summary(text: &str) -> Html {
    html!("<p><bdi>{}</bdi></p>", visible(text))
}

/// A summary, and below it who wrote it and when.
pub fn credited(view: &View, text: &str, actor: Option<&str>, at: Timestamp) -> Html {
    html!("{}{}", summary(text), credit(view, actor, None, at))
}

pub fn credits(view: &View, changes: &[Credit]) -> Html {
    let show = |one: &Credit| credited(view, &one.summary, one.actor.as_deref(), one.at);
    changes.iter().map(show).collect()
}

fn credit(view: &View, actor: Option<&str>, reviewer: Option<&str>, at: Timestamp) -> Html {
    let who = match actor {
        None => view.say(Word::Unnamed),
        Some(actor::DISK) => view.say(Word::ByHand),
        Some(name) => view.actor(name),
    };
    let mut credit = view.fill(Word::ByOn, &[&who, &view.time(at)]);
    if let Some(reviewer) = reviewer {
        let accepted = view.fill(Word::AcceptedBy, &[&view.actor(reviewer)]);
        credit.push(html!(" · {}", accepted));
    }
    html!(r#"<p class="quiet">{}</p>"#, credit)
}

/// What ends a page of changes: a warning about damaged records, and links to other pages.
pub fn pager(view: &View, next: Option<&str>, damaged: usize) -> Html {
    let link = |cursor, label| {
        let query = view.query.clone().with("skip", "").with("cursor", cursor);
        button(view, &view.href_with(view.path, &query), label)
    };
    let damage = filled_note(view, "caution", Word::Damaged, &[&damaged]);
    html!(
        r#"{}<p class="actions">{}{}</p>"#,
        damage.only_if(damaged > 0),
        link("", Word::Newest).only_if(view.query.has("cursor")),
        Html::from_iter(next.map(|cursor| link(cursor, Word::Older)))
    )
}

pub fn cursor(view: &View) -> Result<Option<String>, Problem> {
    let cursor: Option<ChangeId> = view.parameter("cursor")?;
    Ok(cursor.map(|cursor| cursor.to_string()))
}
