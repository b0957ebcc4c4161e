//! The waiting proposals of one author with one summary, shown together and decided in one step.

use super::parts::{self, REASON};
use crate::entry::limits::Summary;
use crate::entry::{Error, ErrorClass, Revision};
use crate::library::ProposalId;
use crate::library::review::Review;
use crate::web::controls::hidden;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::view::editor;
use crate::web::view::frame::{PageResult, View};
use crate::web::view::parts::{filled_note, name_link, note};
use crate::web::words::Word;

/// The field that lists what the page showed: `id:fingerprint`, or `id` for what it can only reject.
const SHOWN: &str = "shown";
/// Past so much markup, the rest of a group waits for the next page.
const PAGE_BYTES: usize = 4 << 20;

pub fn show(view: &View, id: &ProposalId) -> PageResult {
    page(view, id, &Fields::default(), None)
}

pub fn decide(view: &View, id: &ProposalId, form: &Fields) -> PageResult {
    let door = view.door;
    let save = || {
        let shown = form.text(SHOWN).split_whitespace().map(parse_shown);
        let shown: Option<Vec<_>> = shown.collect();
        let shown = shown.filter(|shown| !shown.is_empty());
        let shown = shown.ok_or(Problem::Other(Word::BrokenForm))?.into_iter();
        if parts::accepts(form) {
            let acceptable = shown.filter(|(_, fingerprint)| fingerprint.is_some());
            let accept = |(id, shown)| door.allow_repeat(true, door.accept(&id, shown, None));
            let accepted = decide_all(acceptable.map(accept))?;
            let stays_archived = accepted.iter().any(|one| one.stays_archived);
            return Ok(parts::after_accepting(view, stays_archived));
        }
        let reason: Summary = editor::parse(REASON, form.text(REASON.name))?;
        let reject = |(id, _)| door.allow_repeat(false, door.reject(&id, reason.clone()));
        decide_all(shown.map(reject))?;
        Ok(parts::after_rejecting(view))
    };
    view.save_or_show(form, save, |problem| page(view, id, form, problem))
}

fn parse_shown(item: &str) -> Option<(ProposalId, Option<Revision>)> {
    match item.split_once(':') {
        Some((id, fingerprint)) => Some((id.parse().ok()?, Some(fingerprint.parse().ok()?))),
        None => Some((item.parse().ok()?, None)),
    }
}

/// A proposal that is refused keeps waiting, and stops no other.
fn decide_all<T>(decisions: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>, Problem> {
    let mut decided = Vec::new();
    let mut refusals = Vec::new();
    for decision in decisions {
        match decision {
            Ok(one) => decided.push(one),
            // A busy or full store would fail for each of the others too.
            Err(error) if error.class() == ErrorClass::Storage => return Err(error.into()),
            Err(refusal) => refusals.push(refusal),
        }
    }
    match refusals.first() {
        None => Ok(decided),
        Some(cause) => Err(Problem::PartlyDecided {
            decided: decided.len(),
            asked: decided.len() + refusals.len(),
            cause: cause.clone(),
        }),
    }
}

fn page(view: &View, id: &ProposalId, values: &Fields, problem: Option<&Problem>) -> PageResult {
    let group = view.door.waiting_group(id)?;
    let title = view.say(Word::Proposals);
    let mut main = html!("<h1>{}</h1>{}", title, view.alert(problem));
    main.push(match group.first() {
        Some(first) => parts::byline(view, first),
        None => note(view, "empty", Word::GroupDecided),
    });
    let mut shown = Vec::new();
    let mut acceptable = 0;
    for (index, proposal) in group.iter().enumerate() {
        if main.len() > PAGE_BYTES {
            let rest = group.len() - index;
            main.push(filled_note(view, "caution", Word::MoreInGroup, &[&rest]));
            break;
        }
        let review = view.door.review(&proposal.id)?;
        main.push(section(view, &review));
        if view.door.may_decide(&review).is_err() {
            main.push(note(view, "notice", Word::OthersDecide));
        } else if review.conflict.is_some() {
            main.push(note(view, "problem", Word::DecideAlone));
            shown.push(proposal.id.to_string());
        } else {
            acceptable += 1;
            shown.push(format!("{}:{}", proposal.id, review.fingerprint()));
        }
    }
    if shown.is_empty() {
        return Ok(view.page_with_status(title, main, problem));
    }
    let accept = (acceptable > 0).then(|| view.fill(Word::AcceptMany, &[&acceptable]));
    let reject = view.fill(Word::RejectMany, &[&shown.len()]);
    let fields = hidden(SHOWN, shown.join(" "));
    main.push(parts::decision_form(view, values, fields, accept, reject));
    Ok(view.form_page(title, main, problem))
}

fn section(view: &View, review: &Review) -> Html {
    let proposal = &review.proposal;
    let href = parts::href(view, proposal, "");
    html!(
        "<h2>{}</h2>{}",
        name_link(&href, &parts::subject(view, proposal)),
        parts::change(view, review, Html::default())
    )
}
