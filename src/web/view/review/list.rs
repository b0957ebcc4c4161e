//! The proposals that wait, by author and summary, and the last ones that were decided.

use std::slice;
use std::sync::Arc;

use super::parts::{byline, href, kind_tag, subject};
use crate::library::Proposal;
use crate::web::html::Html;
use crate::web::view::frame::{PageResult, View};
use crate::web::view::parts::{list_or, name_link, note, run_tags, warning_tags};
use crate::web::words::Word;

const DECIDED_SHOWN: usize = 20;

pub fn show(view: &View) -> PageResult {
    let groups = view.door.waiting_groups()?;
    let waiting = groups.iter().map(|group| row(view, group));
    let mut main = note(view, "lead", Word::ProposalsLead);
    main.push(list_or(view, "rows", waiting.collect(), Word::NoProposals));
    let all = view.door.proposals()?;
    let decided = all.iter().filter(|one| !one.is_waiting());
    let rows = decided.map(|one| row(view, slice::from_ref(one)));
    let decided: Html = rows.take(DECIDED_SHOWN).collect();
    if !decided.is_empty() {
        main.push(html!("<h2>{}</h2>", view.say(Word::Decided)));
        main.push(html!(r#"<ul class="rows">{}</ul>"#, decided));
    }
    Ok(view.titled_page(view.say(Word::Proposals), main))
}

fn row(view: &View, group: &[Arc<Proposal>]) -> Html {
    let names = group.iter().map(|proposal| {
        html!(
            "<p>{}{}{}{}</p>",
            name_link(&href(view, proposal, ""), &subject(view, proposal)),
            kind_tag(view, proposal),
            run_tags(view, &proposal.runs),
            warning_tags(view, &proposal.warnings)
        )
    });
    let together = html!(
        r#"<p class="actions"><a class="button" href="{}">{}</a></p>"#,
        href(view, &group[0], "/group"),
        view.fill(Word::ReviewTogether, &[&group.len()])
    );
    html!(
        "<li>{}{}{}</li>",
        Html::from_iter(names),
        byline(view, &group[0]),
        together.only_if(group.len() > 1)
    )
}
