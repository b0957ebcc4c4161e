//! One request of a signed-in person: its parameters, its links, and the menu around its answer.

use std::str::FromStr;

use crate::access::{People, Url};
use crate::entry::limits::Query;
use crate::entry::{EntryId, Project, RelPath, Revision, Target, Timestamp, actor};
use crate::library::{Door, Written};
use crate::web::controls::{Controls, hidden};
use crate::web::fields::Fields;
use crate::web::html::{Html, Markup};
use crate::web::language::Language;
use crate::web::page::{LANGUAGE_PARAMETER, Page, PageKind, count_badge, nav_link};
use crate::web::problem::Problem;
use crate::web::time::TimeZone;
use crate::web::words::Word;

/// The field, and the query parameter, with the revision that a form was filled from.
pub(super) const BASE: &str = "base";

/// The query parameter of the project filter.
pub(super) const PROJECT: &str = "project";

/// The notice on the page that follows a form, by the value of the query parameter `done`.
const NOTICES: &[(&str, Word)] = &[
    ("saved", Word::Saved),
    ("merged", Word::Merged),
    ("unchanged", Word::Unchanged),
    ("proposed", Word::Proposed),
    ("accepted", Word::Accepted),
    ("accepted-archived", Word::AcceptedArchived),
    ("rejected", Word::Rejected),
    ("revoked", Word::Revoked),
];

pub struct View<'a> {
    pub door: Door<'a>,
    /// The public URL's path.
    pub base: &'a str,
    pub admin: Option<Admin<'a>>,
    pub language: Language,
    pub time_zone: &'a TimeZone,
    /// What follows `/ui/`.
    pub path: &'a str,
    pub query: Fields,
    /// False for a script, which has no Back button and may not follow redirects.
    pub is_browser: bool,
}

/// What a sign-in with the main token has beyond any other.
#[derive(Clone, Copy)]
pub struct Admin<'a> {
    pub people: &'a People,
    pub public_url: &'a Url,
    pub has_oauth: bool,
}

pub enum ViewReply {
    Page(u16, Page),
    SeeOther(String),
    File(RelPath, Vec<u8>),
}

pub(super) type PageResult = Result<ViewReply, Problem>;

impl View<'_> {
    pub(super) fn segments(&self) -> Vec<&str> {
        self.path.split('/').collect()
    }

    pub(super) fn target(&self, id: &str) -> Result<Target, Problem> {
        Ok(Target::new(id.parse()?, self.query.parse("file")?))
    }

    /// A parameter of our own links, which no person types.
    pub(super) fn parameter<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.query.parse(name).map_err(|_| Problem::NoSuchPage)
    }

    pub(super) fn required<T: FromStr>(&self, name: &str) -> Result<T, Problem> {
        self.parameter(name)?.ok_or(Problem::NoSuchPage)
    }

    /// The project that the filter is set to.
    pub(super) fn project(&self) -> Option<Project> {
        self.query.parse(PROJECT).ok().flatten()
    }

    pub(super) fn admin(&self) -> Result<Admin<'_>, Problem> {
        self.admin.ok_or(Problem::NotMainToken)
    }

    /// A token's name as it is. The server's own names are English words, and are translated.
    pub(super) fn actor<'n>(&self, name: &'n str) -> &'n str {
        match name {
            actor::OWNER => self.say(Word::ActorOwner),
            actor::CLI => self.say(Word::ActorCli),
            actor::DISK => self.say(Word::ActorDisk),
            _ => name,
        }
    }

    pub(super) fn time(&self, at: Timestamp) -> Html {
        self.time_zone.show(at, self.language)
    }

    pub(super) fn say(&self, word: Word) -> &'static str {
        self.language.say(word)
    }

    pub(super) fn fill(&self, word: Word, values: &[&dyn Markup]) -> Html {
        self.language.fill(word, values)
    }

    pub(super) fn controls<'f>(&self, values: &'f Fields) -> Controls<'f> {
        Controls {
            language: self.language,
            values,
        }
    }

    pub(super) fn href(&self, path: &str) -> String {
        format!("{}/ui/{path}", self.base)
    }

    /// It keeps the project filter, unless `query` sets that.
    pub(super) fn href_with(&self, path: &str, query: &Fields) -> String {
        let mut query = query.clone();
        if let Some(project) = self.project().filter(|_| !query.has(PROJECT)) {
            query.set(PROJECT, project);
        }
        self.href(path) + &query.to_query()
    }

    /// `page` is empty, or begins with a slash.
    pub(super) fn target_href(&self, target: &Target, page: &str) -> String {
        self.version_href(target, page, None)
    }

    pub(super) fn entry_href(&self, id: &EntryId, page: &str) -> String {
        self.target_href(&Target::from(id), page)
    }

    pub(super) fn version_href(
        &self,
        target: &Target,
        page: &str,
        revision: Option<Revision>,
    ) -> String {
        let mut query = Fields::default();
        if let Some(file) = &target.file {
            query.set("file", file);
        }
        if let Some(revision) = revision {
            query.set("revision", revision);
        }
        self.href_with(&format!("entries/{}{page}", target.id), &query)
    }

    /// This page's address with one parameter changed. An empty value drops it.
    pub(super) fn here_with(&self, name: &str, value: &str) -> String {
        let mut query = self.query.clone();
        for transient in ["done", LANGUAGE_PARAMETER, BASE] {
            query.set(transient, "");
        }
        self.href_with(self.path, &query.with(name, value))
    }

    pub(super) fn here(&self) -> String {
        self.here_with("done", "")
    }

    /// Shows a form that is built on one revision, at an address that names that revision.
    ///
    /// After Back or a reload, a browser fetches the page again and puts the old typing into it,
    /// but not the old hidden fields. Only the address can keep the two together.
    pub(super) fn pinned(
        &self,
        current: Revision,
        page: impl FnOnce(Revision) -> PageResult,
    ) -> PageResult {
        match self.parameter(BASE)? {
            Some(revision) => page(revision),
            None if self.is_browser => {
                let query = self.query.clone().with(BASE, current);
                Ok(ViewReply::SeeOther(self.href_with(self.path, &query)))
            }
            None => page(current),
        }
    }

    pub(super) fn go_to(&self, href: &str, done: &str) -> ViewReply {
        let separator = if href.contains('?') { '&' } else { '?' };
        ViewReply::SeeOther(format!("{href}{separator}done={done}"))
    }

    /// Leads to what was written, or to the proposal that it became.
    pub(super) fn after(&self, written: &Written) -> ViewReply {
        if let Some(proposal) = &written.proposal {
            return self.go_to(&self.href(&format!("proposals/{proposal}")), "proposed");
        }
        let done = match (written.changed, written.merged) {
            (false, _) => "unchanged",
            (true, false) => "saved",
            (true, true) => "merged",
        };
        self.go_to(&self.target_href(&written.target, ""), done)
    }

    /// Leads to a target that already is as the form wants it, as after a double click.
    pub(super) fn already_done(&self, target: &Target) -> ViewReply {
        self.go_to(&self.target_href(target, ""), "unchanged")
    }

    pub(super) fn page(&self, title: &str, main: Html) -> ViewReply {
        self.page_with_status(title, main, None)
    }

    /// A page whose title is also its heading.
    pub(super) fn titled_page(&self, title: &str, body: Html) -> ViewReply {
        self.page(title, html!("<h1>{}</h1>{}", title, body))
    }

    /// The problem only gives the status. It is for `main` to show it.
    pub(super) fn page_with_status(
        &self,
        title: &str,
        main: Html,
        problem: Option<&Problem>,
    ) -> ViewReply {
        let page = self.frame(PageKind::View, title, main);
        ViewReply::Page(problem.map_or(200, Problem::status), page)
    }

    /// A page whose form has the id `Form`. Its language switch sends that form along.
    pub(super) fn form_page(
        &self,
        title: &str,
        main: Html,
        problem: Option<&Problem>,
    ) -> ViewReply {
        let action = self.here_with(LANGUAGE_PARAMETER, self.language.other().code());
        let switch = html!(r#"formaction="{}" name="step" value="keep""#, action);
        let page = self.frame(PageKind::Editor, title, main);
        let page = page.with_switch_button(switch);
        ViewReply::Page(problem.map_or(200, Problem::status), page)
    }

    /// Saves a form, unless it was only sent to be shown again. On a problem it is shown with that.
    pub(super) fn save_or_show(
        &self,
        form: &Fields,
        save: impl FnOnce() -> PageResult,
        show: impl FnOnce(Option<&Problem>) -> PageResult,
    ) -> PageResult {
        if form.has("step") {
            return show(None);
        }
        save().or_else(|problem| show(Some(&problem)))
    }

    pub(super) fn alert(&self, problem: Option<&Problem>) -> Html {
        problem.map_or_else(Html::default, |problem| problem.alert(self.language))
    }

    pub(super) fn failure(&self, problem: &Problem) -> ViewReply {
        let title = match problem.status() {
            404 => self.say(Word::NotFound),
            _ => self.say(Word::NotPossible),
        };
        let main = html!(
            r#"<h1>{}</h1>{}<p><a href="{}">{}</a></p>"#,
            title,
            problem.alert(self.language),
            self.href(""),
            self.say(Word::ToEntries)
        );
        self.page_with_status(title, main, Some(problem))
    }

    pub(super) fn frame(&self, kind: PageKind, title: &str, main: Html) -> Page {
        let bar = html!(
            r#"<nav aria-label="{menu}">{links}</nav>
<form role="search" action="{base}/ui/search"><input type="search" name="q" value="{query}" maxlength="{limit}" placeholder="{search}" aria-label="{search}">{project}</form>
<form class="end" method="post" action="{base}/ui/sign-out"><span class="quiet">{actor}</span> <button>{sign_out}</button></form>"#,
            menu = self.say(Word::Menu),
            links = self.menu(),
            base = self.base,
            query = self.query.text("q"),
            limit = Query::MAX,
            project = Html::from_iter(self.project().map(|project| hidden(PROJECT, project))),
            search = self.say(Word::Search),
            actor = self.actor(&self.door.caller().actor),
            sign_out = self.say(Word::SignOut),
        );
        Page {
            language: self.language,
            bar,
            ..Page::new(kind, title, html!("{}{}", self.notice(), main))
        }
    }

    fn menu(&self) -> Html {
        // If they cannot be read, their own page says so.
        let proposals = self.door.proposals().unwrap_or_default();
        let waiting = proposals.iter().filter(|one| one.is_waiting()).count();
        let count = count_badge(waiting);
        let section = match self.segments()[0] {
            "entries" | "new" => "",
            "change" | "take-back" => "changes",
            section => section,
        };
        let link = |path, label: Html| {
            let href = self.href_with(path, &Fields::default());
            nav_link(&href, label, path == section)
        };
        let label = |word| self.fill(word, &[]);
        Html::from_iter([
            link("", label(Word::Entries)),
            link("projects", label(Word::Projects)),
            link("proposals", html!("{}{}", label(Word::Proposals), count)),
            link("changes", label(Word::Changes)),
            link("context", label(Word::Context)),
            link("people", label(Word::People)).only_if(self.admin.is_some()),
        ])
    }

    fn notice(&self) -> Html {
        let done = self.query.text("done");
        match NOTICES.iter().find(|(name, _)| *name == done) {
            Some((_, word)) => html!(r#"<p class="notice" role="status">{}</p>"#, self.say(*word)),
            None => Html::default(),
        }
    }
}
