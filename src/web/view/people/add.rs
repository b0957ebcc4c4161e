//! The form that adds a token, and a token's limits in words.

use std::collections::BTreeSet;
use std::num::NonZeroU16;
use std::time::Duration;

use crate::access::{Token, TokenRequest};
use crate::entry::{Error, Project, Timestamp};
use crate::library::Rights;
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::view::frame::{Admin, PageResult, View, ViewReply};
use crate::web::view::parts::{note, tag};
use crate::web::words::Word;

const FORM_ID: &str = "form";
const PROJECT: &str = "project";
const NAME: Field = Field::new("name", Word::TokenName)
    .hinted(Word::TokenNameHint)
    .with(r#"required autocapitalize="none""#);
const RIGHTS: Field = Field::new("rights", Word::Rights).hinted(Word::RightsHint);
const EXPIRY: Field = Field::new("expires", Word::Expiry);

const RIGHTS_OFFERED: [(&str, Rights); 3] = [
    ("write", Rights::Write),
    ("propose", Rights::Propose),
    ("read", Rights::Read),
];
/// In days.
const LIFETIMES: [(&str, Word); 6] = [
    ("", Word::Never),
    ("1", Word::AfterDay),
    ("7", Word::AfterWeek),
    ("30", Word::After30Days),
    ("90", Word::After90Days),
    ("365", Word::AfterYear),
];
const DAY: Duration = Duration::from_secs(24 * 3600);

pub fn empty_form(admin: Admin) -> Fields {
    Fields::default().with(FORM_ID, admin.people.now().millis())
}

pub fn form(view: &View, form: &Fields) -> Html {
    let controls = view.controls(form);
    let rights = RIGHTS_OFFERED.map(|(value, rights)| (value, view.say(rights_label(rights))));
    let lifetimes = LIFETIMES.map(|(days, label)| (days, view.say(label)));
    html!(
        r#"<form id="Form" class="narrow" method="post" action="{action}">{id}{name}<div class="pair">{rights}{expiry}</div>{projects}<p class="actions"><button class="primary">{add}</button></p></form>"#,
        action = view.href("people"),
        id = controls.hidden(FORM_ID),
        name = controls.line(NAME),
        rights = controls.select(RIGHTS, rights),
        expiry = controls.select(EXPIRY, lifetimes),
        projects = project_choices(view, form),
        add = view.say(Word::AddToken),
    )
}

fn project_choices(view: &View, form: &Fields) -> Html {
    let entries = view.door.entries();
    let choices = entries.projects().into_iter().map(|project| {
        let is_ticked = ticked(form).any(|name| name == project.as_str());
        html!(
            r#"<label class="choice"><input type="checkbox" name="{name}" value="{project}"{checked}>{project}</label>"#,
            name = PROJECT,
            project = project,
            checked = html!(" checked").only_if(is_ticked),
        )
    });
    let choices: Html = choices.collect();
    let fieldset = html!(
        r#"<fieldset><legend>{}</legend>{}<div class="pair">{}</div></fieldset>"#,
        view.say(Word::OnlyProjects),
        note(view, "quiet", Word::OnlyProjectsHint),
        choices
    );
    fieldset.only_if(!choices.is_empty())
}

fn ticked(form: &Fields) -> impl Iterator<Item = &str> {
    let fields = form.all().filter(|(name, _)| *name == PROJECT);
    fields.map(|(_, value)| value)
}

/// Leads to the page that shows the token, so that a reload does not send the form again.
pub fn submit(view: &View, admin: Admin, form: &Fields) -> PageResult {
    let request = request(view, form)?;
    let query = Fields::default().with(NAME.name, &request.name);
    match admin.people.issue(request) {
        Ok(()) => Ok(ViewReply::SeeOther(view.href_with("people/added", &query))),
        Err(Error::Refused(_)) => Err(Problem::Other(Word::TokenNameTaken)),
        Err(error) => Err(error.into()),
    }
}

fn request(view: &View, form: &Fields) -> Result<TokenRequest, Problem> {
    let broken = || Problem::Other(Word::BrokenForm);
    let name = form.text(NAME.name).trim().parse();
    let mut offered = RIGHTS_OFFERED.into_iter();
    let rights = offered.find(|(value, _)| *value == form.text(RIGHTS.name));
    let days = form
        .parse::<NonZeroU16>(EXPIRY.name)
        .map_err(|_| broken())?;
    Ok(TokenRequest {
        form_id: form.text(FORM_ID).into(),
        name: name.map_err(|_| Problem::Other(Word::BadTokenName))?,
        rights: rights.ok_or_else(broken)?.1,
        projects: projects(view, form)?,
        lifetime: days.map(|days| DAY * days.get().into()),
    })
}

fn projects(view: &View, form: &Fields) -> Result<BTreeSet<Project>, Problem> {
    let entries = view.door.entries();
    let known = entries.projects();
    let find = |name| known.iter().find(|project| project.as_str() == name);
    let found = ticked(form).map(|name| find(name).copied().cloned());
    let projects: Option<_> = found.collect();
    projects.ok_or(Problem::Other(Word::ProjectGone))
}

pub fn rights_label(rights: Rights) -> Word {
    match rights {
        Rights::Write => Word::RightsWrite,
        Rights::Propose => Word::RightsPropose,
        Rights::Read | Rights::ReadScope => Word::RightsRead,
    }
}

pub fn summary(view: &View, token: &Token, now: Timestamp) -> Html {
    let limits = &token.limits;
    let projects = match &limits.projects {
        Some(projects) => projects
            .iter()
            .map(|project| tag("core", project))
            .collect(),
        None => tag("", view.say(Word::AllProjects)),
    };
    let has_expired = token.has_expired(now);
    let expiry = match limits.expires_at {
        None => view.fill(Word::NeverExpires, &[]),
        Some(end) if has_expired => view.fill(Word::ExpiredOn, &[&view.time(end)]),
        Some(end) => view.fill(Word::ExpiresOn, &[&view.time(end)]),
    };
    html!(
        r#"<p><strong>{name}</strong>{rights}{projects}{expired}</p><p class="quiet">{created} · {expiry}</p>"#,
        name = token.name,
        rights = tag("", view.say(rights_label(limits.rights()))),
        projects = projects,
        expired = tag("alert", view.say(Word::ExpiredTag)).only_if(has_expired),
        created = view.fill(Word::AddedOn, &[&view.time(token.created_at)]),
        expiry = expiry,
    )
}
