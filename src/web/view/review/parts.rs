//! What the review pages show of a proposal, and the form that decides.

use crate::entry::{Kind, Metadata, Target};
use crate::library::review::{ProposalEffect, Review};
use crate::library::{Decision, Proposal, Proposed};
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::view::comparison::{Comparison, field_changes, text_diff};
use crate::web::view::frame::{View, ViewReply};
use crate::web::view::parts::{
    caution_list, name, name_link, note, run_note, tag, tags, warning_notes,
};
use crate::web::view::record;
use crate::web::words::Word;

pub const REASON: Field = Field::new("reason", Word::Reason)
    .hinted(Word::ReasonHint)
    .with(r#"rows="1" required"#);

pub fn href(view: &View, proposal: &Proposal, page: &str) -> String {
    view.href(&format!("proposals/{}{page}", proposal.id))
}

pub fn subject(view: &View, proposal: &Proposal) -> String {
    let target = proposal.target();
    match (&proposal.change, view.door.entries().get(&target.id)) {
        (Proposed::Create { details, .. }, _) => details.title.clone(),
        (_, Some(entry)) => name(&entry.meta, &target),
        (_, None) => target.to_string(),
    }
}

pub fn kind_tag(view: &View, proposal: &Proposal) -> Html {
    let kind = match &proposal.change {
        Proposed::Create { kind, .. } if *kind == Kind::Skill => Word::NewSkill,
        Proposed::Create { .. } => Word::NewDocument,
        Proposed::Content { base: None, .. } => Word::AddedFile,
        Proposed::Content { .. } => Word::Content,
        Proposed::Details { .. } => Word::Details,
    };
    tag("", view.say(kind))
}

/// Why it was proposed, by whom, and what became of it.
pub fn byline(view: &View, proposal: &Proposal) -> Html {
    let time = view.time(proposal.at);
    html!(
        r#"{}<p class="quiet">{}</p>{}"#,
        Html::from_iter(proposal.given_summary().map(record::summary)),
        view.fill(Word::ProposedBy, &[&view.actor(&proposal.actor), &time]),
        Html::from_iter(proposal.decision.iter().map(|made| decision(view, made)))
    )
}

fn decision(view: &View, decision: &Decision) -> Html {
    let (class, words) = if decision.accepted {
        ("accepted", Word::WasAccepted)
    } else {
        ("rejected", Word::WasRejected)
    };
    let time = view.time(decision.at);
    let reason = decision.reason.iter();
    html!(
        r#"<p class="quiet {}">{}{}</p>"#,
        class,
        view.fill(words, &[&view.actor(&decision.reviewer), &time]),
        Html::from_iter(reason.map(|reason| html!(": {}", visible(reason))))
    )
}

/// Shows all that the review's fingerprint covers. `byline` goes below the tags.
pub fn change(view: &View, review: &Review, byline: Html) -> Html {
    let proposal = &review.proposal;
    let comparison = comparison(view, review);
    let stays_archived = proposal.is_waiting() && review.stays_archived();
    let mut shown = html!(
        r#"<div class="rows"><div><div class="spread"><p>{kind}{tags}</p>{size}</div>{byline}</div></div>{archived}{runs}{files}{warnings}{fields}{difference}"#,
        kind = kind_tag(view, proposal),
        tags = Html::from_iter(meta(review).map(|meta| tags(view, meta))),
        size = Html::from_iter(comparison.iter().map(|sides| sides.size(view))),
        byline = byline,
        archived = note(view, "caution", Word::StaysArchived).only_if(stays_archived),
        runs = run_note(view, &review.runs),
        files = files_that_start_to_run(view, review),
        warnings = warning_notes(view, &proposal.warnings),
        fields = fields(view, &review.effect),
        difference = Html::from_iter(comparison.iter().map(|sides| sides.render(view))),
    );
    if let Some(text) = review.text_brought_into_effect() {
        shown.push(note(view, "caution", Word::UnreviewedText).only_if(review.runs.is_empty()));
        shown.push(text_diff(view, "", text));
    }
    shown
}

fn files_that_start_to_run(view: &View, review: &Review) -> Html {
    let files = &review.files_that_start_to_run;
    let links = files.iter().map(|(file, revision)| {
        let target = Target::new(review.proposal.entry.clone(), Some(file.clone()));
        let href = view.version_href(&target, "", Some(*revision));
        html!("<li>{}</li>", name_link(&href, file.as_str()))
    });
    caution_list(view, Word::StartToRun, links.collect())
}

fn meta(review: &Review) -> Option<&Metadata> {
    match &review.effect {
        ProposalEffect::Create { meta, .. } => Some(meta),
        ProposalEffect::Content { .. } | ProposalEffect::Details { .. } => {
            Some(&review.entry.as_ref()?.meta)
        }
    }
}

fn comparison(view: &View, review: &Review) -> Option<Comparison> {
    let (old, new) = match &review.effect {
        ProposalEffect::Create { content, .. } => (None, content.clone().into_bytes()),
        ProposalEffect::Content { old, new } => (old.clone(), new.clone()),
        ProposalEffect::Details { .. } => return None,
    };
    Some(Comparison {
        target: review.proposal.target(),
        old,
        new,
        new_href: href(view, &review.proposal, "/download"),
    })
}

/// What the proposal says beside its content.
fn fields(view: &View, effect: &ProposalEffect) -> Html {
    match effect {
        ProposalEffect::Details { old, new } => field_changes(view, &old.changes(new)),
        ProposalEffect::Create { meta, .. } => html!(
            "<dl><dt>{}</dt><dd><code>{}</code></dd><dt>{}</dt><dd>{}</dd></dl>",
            view.say(Word::Id),
            meta.id,
            view.say(Word::Description),
            visible(&meta.description)
        ),
        ProposalEffect::Content { .. } => Html::default(),
    }
}

/// With no `accept` label it can only reject. The reason is a text area, so that Enter does not accept.
pub fn decision_form(
    view: &View,
    values: &Fields,
    fields: Html,
    accept: Option<Html>,
    reject: Html,
) -> Html {
    let accept = accept.map(|label| {
        html!(
            r#"<button class="primary" name="decision" value="accept" formnovalidate>{}</button>"#,
            label
        )
    });
    html!(
        r#"<form id="Form" method="post" action="{action}">{fields}<div class="narrow">{reason}</div>
<p class="actions">{accept}<button class="danger" name="decision" value="reject">{reject}</button></p></form>"#,
        action = view.here(),
        fields = fields,
        reason = view.controls(values).area(REASON),
        accept = Html::from_iter(accept),
        reject = reject,
    )
}

pub fn accepts(form: &Fields) -> bool {
    form.text("decision") == "accept"
}

pub fn after_accepting(view: &View, stays_archived: bool) -> ViewReply {
    let done = if stays_archived {
        "accepted-archived"
    } else {
        "accepted"
    };
    view.go_to(&view.href("proposals"), done)
}

pub fn after_rejecting(view: &View) -> ViewReply {
    view.go_to(&view.href("proposals"), "rejected")
}
