//! One proposal: accepting it, editing it where it collides, or rejecting it.

use super::parts::{self, REASON};
use crate::entry::{Error, Revision};
use crate::library::ProposalId;
use crate::library::review::{Collisions, ProposalEffect, Resolution, Review};
use crate::web::controls::hidden;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::textarea;
use crate::web::view::editor::{self, CONTENT};
use crate::web::view::frame::{BASE, PageResult, View, ViewReply};
use crate::web::view::parts::{button, note, title_bar};
use crate::web::view::{base, record};
use crate::web::words::Word;

/// The field with the review's fingerprint. Its name is part of the released form.
const FINGERPRINT: &str = "seal";
/// How many are shown side by side. The text field has them all.
const COLLISIONS_SHOWN: usize = 20;

pub fn show(view: &View, id: &ProposalId) -> PageResult {
    let review = view.door.review(id)?;
    let Some(current) = view.door.collisions(&review, None) else {
        return page(view, &review, None, &Fields::default(), None);
    };
    view.pinned(current.revision, |base| {
        let text = if base == current.revision {
            with_markers(view, &current)
        } else {
            let earlier = view.door.collisions(&review, Some(base));
            with_markers(view, &earlier.ok_or(Problem::NoSuchPage)?)
        };
        let values = Fields::default().with(BASE, base);
        let values = values.with(CONTENT.name, textarea::shown(&text));
        page(view, &review, Some(&current), &values, None)
    })
}

fn with_markers(view: &View, collisions: &Collisions) -> String {
    let [proposed, current] = [Word::AsProposed, Word::AsItIsNow].map(|label| view.say(label));
    collisions.merged.with_markers(proposed, current)
}

pub fn download(view: &View, id: &ProposalId) -> PageResult {
    let review = view.door.review(id)?;
    match (review.proposal.target().file, review.effect) {
        (Some(file), ProposalEffect::Content { new, .. }) => Ok(ViewReply::File(file, new)),
        _ => Err(Problem::NoSuchPage),
    }
}

pub fn decide(view: &View, id: &ProposalId, form: &Fields) -> PageResult {
    let save = || {
        if parts::accepts(form) {
            return accept(view, id, form);
        }
        let reason = editor::parse(REASON, form.text(REASON.name))?;
        view.door
            .allow_repeat(false, view.door.reject(id, reason))?;
        Ok(parts::after_rejecting(view))
    };
    view.save_or_show(form, save, |problem| {
        let review = view.door.review(id)?;
        let collisions = view.door.collisions(&review, None);
        page(view, &review, collisions.as_ref(), form, problem)
    })
}

fn accept(view: &View, id: &ProposalId, form: &Fields) -> PageResult {
    let shown = form.text(FINGERPRINT).parse::<Revision>();
    let shown = shown.map_err(|_| Problem::Other(Word::BrokenForm))?;
    let mut resolution = None;
    if form.has(CONTENT.name) {
        let base = base::revision(form)?;
        let collisions = view.door.collisions(&view.door.review(id)?, Some(base));
        let offered = with_markers(view, &collisions.ok_or(Error::NotAsShown)?);
        let text = textarea::edited(&offered, form.text(CONTENT.name));
        resolution = Some(Resolution { base, text });
    }
    let accepted = view.door.accept(id, Some(shown), resolution);
    let accepted = view.door.allow_repeat(true, accepted)?;
    Ok(parts::after_accepting(view, accepted.stays_archived))
}

fn page(
    view: &View,
    review: &Review,
    collisions: Option<&Collisions>,
    values: &Fields,
    problem: Option<&Problem>,
) -> PageResult {
    let proposal = &review.proposal;
    let subject = parts::subject(view, proposal);
    let title = format!("{}: {subject}", view.say(Word::Proposal));
    let to_entry = review.entry.iter().map(|entry| {
        let href = view.entry_href(&entry.meta.id, "");
        button(view, &href, Word::ToEntry)
    });
    let mut main = html!(
        "{}{}{}{}",
        title_bar(visible(&title), to_entry.collect()),
        view.alert(problem),
        parts::change(view, review, parts::byline(view, proposal)),
        conflict(view, review, collisions),
    );
    if let Err(refusal) = view.door.may_decide(review) {
        if proposal.is_waiting() && problem.is_none() {
            main.push(note(view, "notice", Word::OthersDecide));
        }
        let refusal = problem.map(|_| Problem::from(refusal));
        return Ok(view.page_with_status(&title, main, refusal.as_ref()));
    }

    let mut fields = hidden(FINGERPRINT, review.fingerprint());
    let mut accept = review.conflict.is_none().then_some(Word::Accept);
    if values.has(CONTENT.name) {
        let base = values.text(BASE);
        let is_outdated = collisions.is_some_and(|now| now.revision.to_string() != base);
        fields.push(base::outdated_note(view).only_if(is_outdated));
        fields.push(hidden(BASE, base));
        fields.push(view.controls(values).area(CONTENT));
        accept = Some(Word::AcceptEdited);
    }
    let label = |word| view.fill(word, &[]);
    let form = parts::decision_form(view, values, fields, accept.map(label), label(Word::Reject));
    main.push(form);
    Ok(view.form_page(&title, main, problem))
}

/// Who changed the entry meanwhile, and each place where that collides with the proposal.
fn conflict(view: &View, review: &Review, collisions: Option<&Collisions>) -> Html {
    let Some(conflict) = &review.conflict else {
        return Html::default();
    };
    let mut shown = html!("<h2>{}</h2>", view.say(Word::ConflictHeading));
    shown.push(match collisions {
        Some(_) => note(view, "problem", Word::EditToAccept),
        None => note(view, "problem", Word::CannotAccept),
    });
    let Error::Conflict(conflict) = conflict else {
        return shown;
    };
    shown.push(record::credits(view, &conflict.changes));
    let side = |caption, text| {
        html!(
            r#"<figure><figcaption class="quiet">{}</figcaption><pre class="wrap">{}</pre></figure>"#,
            view.say(caption),
            visible(text)
        )
    };
    let places = collisions.iter().flat_map(|found| found.merged.conflicts());
    for place in places.take(COLLISIONS_SHOWN) {
        let proposed = side(Word::AsProposed, &place.ours);
        let current = side(Word::AsItIsNow, &place.theirs);
        shown.push(html!(r#"<div class="pair">{}{}</div>"#, proposed, current));
    }
    shown
}
